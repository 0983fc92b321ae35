//! A call through a constant table of small functions becomes a switch of direct calls, which the
//! inliner can then take.
//!
//! ```text
//! handlers[op](vm);     =>     switch (op) { case 0: add(vm); break; case 1: ... }
//! ```
//!
//! A profile gives the cases their weights: such functions are seldom called in any other way.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use jib_ir::{Attributes, Block, Builder, Function, Inst, Int, Module, Op, Symbol, Value};
use rustc_hash::FxHashMap;

use super::table_operand::Table;
use crate::analysis::cost;
use crate::pattern::Pattern;
use crate::transform::{Variants, set_shares};
use crate::{Event, Pass, PassContext, Runner, Threshold};

pub(crate) const PASS: Pass = Pass::module("table-calls", run).with_thresholds(&[SIZE]);

/// The largest function that counts as small.
const SIZE: Threshold = Threshold { name: "table-calls-size", default: 60 };
/// The calls that must go to small functions.
const MIN_SMALL_SHARE: f64 = 0.6;
const MAX_TARGETS: usize = 64;

/// A function that a table holds, while its body is out of the module.
#[derive(Clone, Copy)]
struct Target {
    size: u32,
    entry_count: Option<u64>,
}

/// A call through a table.
struct Site {
    call: Inst,
    index: Value,
    /// Each function that fits the call, with the indices at which it stands.
    cases: IndexMap<Symbol, Vec<Int>>,
}

fn run(module: &mut Module, runner: &mut Runner) {
    if runner.options.optimize_size {
        return;
    }
    let mut targets: SecondaryMap<Symbol, Option<Target>> = SecondaryMap::new();
    let mut callers = Vec::new();
    for func in module.functions().filter(|func| func.entry_count != Some(0)) {
        let sites = sites(func, module);
        callers.extend((!sites.is_empty()).then(|| func.symbol()));
        for &symbol in sites.iter().flat_map(|site| site.cases.keys()) {
            let is_kept = module.symbols[symbol].attributes.contains(Attributes::NO_INLINE);
            targets[symbol] = targets[symbol].or_else(|| {
                let body = module.body(symbol)?;
                let size = if is_kept { u32::MAX } else { cost::function_size(body) };
                Some(Target { size, entry_count: body.entry_count })
            });
        }
    }
    runner.edit_functions(module, &callers, |func, cx| {
        let weigh = |site: Site| Some((shares(func, cx, &targets, &site)?, site));
        let plans: Vec<_> = sites(func, cx.module).into_iter().filter_map(weigh).collect();
        // Last first, because a rewrite gives its call's result a new name.
        for (shares, site) in plans.into_iter().rev() {
            if cx.permit(Event::Other("table calls made switches"), func.loc(site.call)) {
                rewrite(func, &site, &shares);
            }
        }
    });
}

/// The calls through tables, each after those that may compute its index.
fn sites(func: &Function, module: &Module) -> Vec<Site> {
    let site = |call: Inst| {
        let Op::Call(details) = func.op(call) else { return None };
        let (table, index) = Table::read_by(func, details.callee())?;
        let (contents, offsets) = table.offsets(func, module)?;
        let mut cases: IndexMap<Symbol, Vec<Int>> = IndexMap::new();
        for (position, offset) in (0..).zip(offsets) {
            let found = contents.relocations.binary_search_by_key(&offset, |at| at.offset);
            if let Ok(entry) = found.map(|found| contents.relocations[found])
                && entry.addend == 0
                && module.symbols[entry.symbol].signature() == Some(&details.signature)
            {
                let case = Int::new(func.ty(index).bits(), position);
                cases.entry(entry.symbol).or_default().push(case);
            }
        }
        (1..=MAX_TARGETS).contains(&cases.len()).then_some(Site { call, index, cases })
    };
    let mut sites: Vec<Site> = func.all_insts().filter_map(site).collect();
    if sites.len() > 1 {
        let rank: FxHashMap<Block, usize> = func.reverse_postorder().into_iter().zip(0..).collect();
        sites.sort_by_key(|site| rank.get(&func.block_of(site.call)));
    }
    sites
}

/// How often each function is called relative to the others, if the switch would pay.
fn shares(
    func: &Function,
    cx: &PassContext,
    targets: &SecondaryMap<Symbol, Option<Target>>,
    site: &Site,
) -> Option<Vec<f64>> {
    let frequencies = cx.frequencies(func);
    frequencies.is_hot(func, func.block_of(site.call)).then_some(())?;
    // A target that was promoted is tested for ahead of the call, and no longer gets here.
    let tests =
        func.users(func.operands(site.call)[0]).filter_map(|user| func.as_icmp(user.value()));
    let promoted: Vec<Symbol> = tests.filter_map(|(_, [_, other])| func.as_symbol(other)).collect();
    let share = |symbol: &Symbol| match targets[*symbol].and_then(|target| target.entry_count) {
        _ if func.entry_count.is_none() => 1.0,
        _ if promoted.contains(symbol) => 0.0,
        count => count.unwrap_or(1) as f64,
    };
    let is_small =
        |symbol: &&Symbol| targets[**symbol].is_some_and(|it| it.size <= cx.threshold(SIZE));
    let small: f64 = site.cases.keys().filter(is_small).map(share).sum();
    let shares: Vec<f64> = site.cases.keys().map(share).collect();
    (small > MIN_SMALL_SHARE * shares.iter().sum::<f64>()).then_some(shares)
}

fn rewrite(func: &mut Function, site: &Site, shares: &[f64]) {
    let variants = Variants::of(func, site.call);
    let (mut cases, mut edge_shares) = (Vec::new(), vec![0.0]);
    for ((&symbol, indices), share) in site.cases.iter().zip(shares) {
        let callee = func.address_of(symbol);
        let block = variants.add(func, 0, callee);
        cases.extend(indices.iter().map(|&index| (index, block)));
        edge_shares.extend(indices.iter().map(|_| share / indices.len() as f64));
    }
    // Only the general call still needs the entry, unless something else reads it too.
    if let Some(load) = func.as_inst(func.operands(site.call)[0])
        && func.use_count(load.value()) == 1
    {
        func.move_before(load, site.call);
    }
    let loc = func.loc(site.call);
    let mut builder = Builder::at_end(func, variants.head);
    builder.loc = loc;
    builder.switch(site.index, variants.general, &cases);
    set_shares(func, variants.head, &edge_shares);
}
