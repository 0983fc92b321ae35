//! Adds up counts before they go to memory.
//!
//! ```text
//! count(k, 1); count(k, 1)       =>      count(k, 2)
//! loop { count(k, x) }           =>      t = 0; loop { t += x }; count(k, t)
//! ```
//!
//! Only a trap or a signal can end a loop without calls other than by its exits. It then loses what
//! it holds, which is right only for a call that is still running: so a loop that starts inlined
//! calls holds nothing but votes.

use indexmap::IndexMap;
use jib_ir::{BinOp, Block, Builder, Counted, Edge, Function, Inst, Op, Type};

use super::counter::{AMOUNT, Counter, counts_call};
use super::placement::Point;
use crate::analysis::{Cycle, Cycles, Frequencies};
use crate::passes::sroa;
use crate::{Event, Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("gather-counts", run);

/// A loop keeps no more counts than this in registers.
const MAX_HELD: usize = 4;
/// Each exit of such a loop gets code for each of them.
const MAX_EXITS: usize = 6;

/// A loop, and the counts that it will hold.
struct Holder {
    entries: Vec<Edge>,
    exits: Vec<Edge>,
    held: Vec<(Counter, Vec<Inst>)>,
}

fn run(func: &mut Function, cx: &mut PassContext) {
    if !func.all_insts().any(|inst| func.op(inst).is_count()) {
        return;
    }
    for block in func.blocks().collect::<Vec<Block>>() {
        merge_within(func, block);
    }
    let (cycles, frequencies) = (cx.cycles(func), cx.frequencies(func));
    let innermost = cycles.inner_to_outer().filter(|&cycle| cycles.children(cycle).is_empty());
    let holders: Vec<Holder> =
        innermost.filter_map(|cycle| Holder::plan(func, &cycles, &frequencies, cycle)).collect();
    for holder in holders {
        if cx.permit(Event::Other("loops that hold counts"), func.loc(holder.held[0].1[0])) {
            holder.apply(func);
        }
    }
    cx.run(func, &[&sroa::MEM2REG]);
}

fn merge_within(func: &mut Function, block: Block) {
    let mut latest: IndexMap<Counter, Inst> = IndexMap::new();
    for inst in func.body(block).collect::<Vec<Inst>>() {
        if func.op(inst).is_observable() {
            latest.clear();
        } else if let Some((counter, amount)) = Counter::of(func, inst)
            && let Some(earlier) = latest.insert(counter, inst)
        {
            let so_far = func.operands(earlier)[AMOUNT];
            let total = Builder::before(func, inst).binary(BinOp::Add, so_far, amount);
            func.set_operand(inst, AMOUNT, total);
            func.remove_inst(earlier);
        }
    }
}

impl Holder {
    fn plan(
        func: &Function,
        cycles: &Cycles,
        frequencies: &Frequencies,
        cycle: Cycle,
    ) -> Option<Self> {
        let insts = || cycles.insts(func, cycle);
        let is_quiet = |op: &Op| !op.is_observable() || matches!(op, Op::Check(..));
        let exits: Vec<Edge> = cycles.exit_edges(func, cycle).collect();
        ((1..=MAX_EXITS).contains(&exits.len()) && insts().all(|inst| is_quiet(func.op(inst))))
            .then_some(())?;
        let starts_calls = insts().any(|inst| counts_call(func.op(inst)));
        let mut counts: IndexMap<Counter, Vec<Inst>> = IndexMap::new();
        for inst in insts() {
            if let Some((counter, _)) = Counter::of(func, inst)
                && (!starts_calls || counter.of == Counted::Votes)
                && counter.place.iter().all(|&value| cycles.is_invariant(func, cycle, value))
            {
                counts.entry(counter).or_default().push(inst);
            }
        }
        let runs = |counts: &[Inst]| -> f64 {
            counts.iter().map(|&count| frequencies.block(func.block_of(count))).sum()
        };
        let mut held: Vec<(Counter, Vec<Inst>)> = counts.into_iter().collect();
        held.sort_by(|a, b| runs(&b.1).total_cmp(&runs(&a.1)));
        held.truncate(MAX_HELD);
        let entries = cycles.entry_edges(func, cycle).collect();
        (!held.is_empty()).then_some(Self { entries, exits, held })
    }

    fn apply(self, func: &mut Function) {
        let zero = func.int(Type::I64, 0);
        for (counter, counts) in self.held {
            let slot = func.add_alloca(8, 8);
            for &edge in &self.entries {
                Point::Edge(edge).builder(func).store(slot, zero);
            }
            for count in counts {
                let amount = func.operands(count)[AMOUNT];
                let mut builder = Builder::before(func, count);
                let so_far = builder.load(Type::I64, slot);
                let total = builder.binary(BinOp::Add, so_far, amount);
                builder.store(slot, total);
                func.remove_inst(count);
            }
            for &edge in &self.exits {
                let mut builder = Point::Edge(edge).builder(func);
                let total = builder.load(Type::I64, slot);
                counter.add(&mut builder, total);
            }
        }
    }
}
