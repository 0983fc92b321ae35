//! Works out all tests of a chain and branches once, where a profile shows the whole to be easier
//! to predict than its parts.
//!
//! ```text
//! if (a[i] || (check(j < 32), b[j]))          if (j >= 32) the original tests
//!     continue;                         =>    else if (a[i] | b[j]) continue;
//! ```
//!
//! The copy has no effect and no flags. A check that would fail in it may never have been reached,
//! so the original decides. A load stays inside its object whatever the earlier tests say, or else
//! reads a dummy slot once one of them has failed.

use cranelift_entity::EntitySet;
use jib_ir::{
    BinOp, Block, Builder, CastOp, CheckTest, Edge, Flags, Function, Inst, Op, Type, Value,
};
use rustc_hash::FxHashMap;

use super::MISS_COST;
use super::conditions::{Pair, condition_of};
use super::odds::{measured_chance, miss_rate};
use super::speculation::DUMMY_BYTES;
use crate::analysis::alias::object_size;
use crate::analysis::{Effort, Place, Prover, Range, cost};
use crate::transform::{repair_ssa, set_shares};
use crate::{Event, Pass, PassContext};

pub(crate) const PASS: Pass = Pass::function("merge-test-chains", run);

const MAX_LINKS: usize = 5;
const MAX_LINK_INSTS: usize = 16;
/// No later round waits for the needless work, so it costs only this part of its instructions.
const EXPOSED: f64 = 0.5;
/// What it takes to join one more condition, and to choose a load's address.
const JOINING_COST: f64 = 1.0;
const REDIRECTING_COST: f64 = 5.0;
/// The instructions that merging must save, since a predictor does better than the bias suggests.
const MIN_GAIN: f64 = 4.0;
/// How many steps of an address, and of an index, are looked through.
const MAX_DEPTH: u32 = 6;
/// How much likelier a check is to pass than to fail.
const PASSING_ODDS: u64 = 20_000;

/// Branches in a row, each of which may leave for one shared target.
struct Chain {
    pairs: Vec<Pair>,
    /// The chance of passing them all.
    through: f64,
    /// The loads that may be outside their objects.
    redirected: Vec<Inst>,
    /// The values from before the chain that may be poison.
    untrusted: Vec<Value>,
}

fn run(func: &mut Function, cx: &mut PassContext) {
    if func.entry_count.is_none() || cx.options.optimize_size {
        return;
    }
    let (frequencies, mut prover) = (cx.frequencies(func), None);
    let (mut chains, mut taken): (Vec<Chain>, EntitySet<Block>) = Default::default();
    for head in func.reverse_postorder() {
        if taken.contains(head) || !frequencies.is_hot(func, head) {
            continue;
        }
        let pairs = pairs_from(func, head);
        if best_prefix(func, cx, &pairs, &[]).is_none() {
            continue;
        }
        let prover = prover.get_or_insert_with(|| Prover::new(func, cx, Effort::Glance));
        let mut reach = Reach { func, prover, head, checked: FxHashMap::default() };
        let redirected = reach.unsafe_loads(cx, &pairs);
        let Some((length, through)) = best_prefix(func, cx, &pairs, &redirected) else { continue };
        let pairs = pairs[..length].to_vec();
        taken.extend(links(&pairs));
        let untrusted = reach.untrusted(&pairs);
        chains.push(Chain { pairs, through, redirected, untrusted });
    }
    drop(prover);
    // A later chain may read what an earlier one defines, by a name that merging would change.
    for chain in chains.iter().rev() {
        let branch = func.terminator(chain.pairs[0].onward.from);
        if cx.permit(Event::Other("chains of tests merged"), func.loc(branch)) {
            chain.merge(func);
        }
    }
}

fn links(pairs: &[Pair]) -> impl Iterator<Item = Block> {
    pairs.iter().map(|pair| pair.through.from)
}

fn pairs_from(func: &Function, head: Block) -> Vec<Pair> {
    let can_run_ahead = |inst: Inst| match *func.op(inst) {
        Op::Load { volatile, .. } => !volatile && matches!(func.ty(inst.value()), Type::Scalar(_)),
        Op::Check(kind, _) => kind.test() != CheckTest::QuotientFits,
        _ => func.is_speculatable(inst),
    };
    let can_be_copied = |pair: &Pair| {
        let mut insts = func.body(pair.through.from);
        insts.by_ref().take(MAX_LINK_INSTS).all(can_run_ahead) && insts.next().is_none()
    };
    let next =
        |last: &Pair| Pair::at(func, last.through.from).filter(|it| it.onward == last.through);
    std::iter::successors(Pair::at(func, head), next)
        .take(MAX_LINKS)
        .take_while(can_be_copied)
        .collect()
}

/// How many links are best merged, if any, and the chance of passing them.
fn best_prefix(
    func: &Function,
    cx: &PassContext,
    pairs: &[Pair],
    redirected: &[Inst],
) -> Option<(usize, f64)> {
    let mut reached = measured_chance(func, pairs.first()?.onward)?;
    let (mut misses, mut waste, mut best) = (miss_rate(reached), 0.0, (MIN_GAIN, None));
    for (length, pair) in (1..).zip(pairs) {
        let Some(chance) = measured_chance(func, pair.through) else { break };
        let link = pair.through.from;
        let redirections = func.body(link).filter(|inst| redirected.contains(inst)).count();
        waste += f64::from(cost::block_size(func, link)) * (1.0 - reached) * EXPOSED
            + JOINING_COST
            + REDIRECTING_COST * redirections as f64;
        misses += reached * miss_rate(chance);
        reached *= chance;
        let gain = (misses - miss_rate(reached)) * f64::from(cx.threshold(MISS_COST)) - waste;
        if gain > best.0 {
            best = (gain, Some((length, reached)));
        }
    }
    best.1
}

/// What holds in the copy, where the chain's own branches and flags say nothing.
struct Reach<'a> {
    func: &'a Function,
    prover: &'a Prover<'a>,
    head: Block,
    /// What the checks so far have shown.
    checked: FxHashMap<Value, Range>,
}

impl Reach<'_> {
    fn unsafe_loads(&mut self, cx: &PassContext, pairs: &[Pair]) -> Vec<Inst> {
        let (func, inside) = (self.func, links(pairs).collect::<Vec<Block>>());
        let mut loads = Vec::new();
        for inst in inside.iter().flat_map(|&link| func.body(link)) {
            match *func.op(inst) {
                Op::Check(kind, [a, b]) if let CheckTest::Holds(pred) = kind.test() => {
                    let [index, length] = [a, b].map(|it| self.range(&inside, it, MAX_DEPTH));
                    self.checked.insert(a, index.refined(pred, length));
                }
                Op::Load { address, .. } => {
                    let is_inside = self.offsets(&inside, address, MAX_DEPTH).is_some_and(
                        |(base, low, high)| {
                            let size = object_size(func, cx.module, base).unwrap_or(0);
                            low >= 0
                                && high + i128::from(func.ty(inst.value()).bytes()) <= size.into()
                        },
                    );
                    loads.extend((!is_inside).then_some(inst));
                }
                _ => {}
            }
        }
        loads
    }

    fn is_trusted(&self, value: Value) -> bool {
        self.prover.is_trusted(Place::End(self.head), value)
    }

    fn untrusted(&self, pairs: &[Pair]) -> Vec<Value> {
        let (func, inside) = (self.func, links(pairs).collect::<Vec<Block>>());
        let insts = inside.iter().flat_map(|&link| func.insts(link));
        let mut values: Vec<Value> = insts.flat_map(|inst| func.operands(inst)).copied().collect();
        values.retain(|&value| !is_defined_in(func, &inside, value) && !self.is_trusted(value));
        values.sort_unstable();
        values.dedup();
        values
    }

    /// An address as a base, and its least and greatest offset from that.
    fn offsets(&self, inside: &[Block], address: Value, depth: u32) -> Option<(Value, i128, i128)> {
        let Some(&Op::PtrAdd { args: [base, index], scale, .. }) = self.func.as_op(address) else {
            return Some((address, 0, 0));
        };
        (is_defined_in(self.func, inside, address) || self.is_trusted(address)).then_some(())?;
        let (base, low, high) = self.offsets(inside, base, depth.checked_sub(1)?)?;
        let range = Some(self.range(inside, index, MAX_DEPTH)).filter(|range| !range.is_empty())?;
        let ((least, most), scale) = (range.bounds(true), i128::from(u32::try_from(scale).ok()?));
        Some((base, low + least * scale, high + most * scale))
    }

    fn range(&self, inside: &[Block], value: Value, depth: u32) -> Range {
        use BinOp::{AShr, LShr, Shl};
        let (func, full) = (self.func, Range::full(self.func.ty(value).bits()));
        let of = |operand: Value| self.range(inside, operand, depth - 1);
        match func.as_op(value) {
            _ if let Some(&range) = self.checked.get(&value) => range,
            _ if !is_defined_in(func, inside, value) => match self.is_trusted(value) {
                true => self.prover.range(Place::End(self.head), value),
                false => full,
            },
            _ if depth == 0 => full,
            Some(&Op::Binary(Shl | LShr | AShr, [_, count])) if func.as_int(count).is_none() => {
                full
            }
            Some(&Op::Binary(op, [a, b])) => of(a).binary(op, Flags::empty(), of(b)),
            Some(&Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt), from))
                if func.ty(from).is_int() =>
            {
                of(from).cast(op, Flags::empty(), full.width())
            }
            _ => full,
        }
    }
}

fn is_defined_in(func: &Function, blocks: &[Block], value: Value) -> bool {
    func.def_block(value).is_some_and(|block| blocks.contains(&block))
}

impl Chain {
    fn merge(&self, func: &mut Function) {
        let (first, links) = (self.pairs[0].onward, links(&self.pairs).collect::<Vec<Block>>());
        let (head, copy) = (first.from, func.clone_blocks(&links));
        let mut passed = passes(func, first);
        let original = func.split_block_before(func.terminator(head));
        func.redirect_edge(Edge::new(head, 0), copy.block(links[0]), &[]);
        let frozen: Vec<Value> = (self.untrusted.iter())
            .map(|&value| Builder::at_end(func, head).freeze(value))
            .collect();
        let mut steps: Vec<(Vec<Inst>, Value)> = Vec::new();
        for (index, pair) in self.pairs.iter().enumerate() {
            let through = copy.edge(pair.through);
            let body: Vec<Inst> = func.body(through.from).collect();
            let passes = passes(func, through);
            let branch = func.terminator(through.from);
            let all = Builder::before(func, branch)
                .insert(Op::Binary(BinOp::And, [passed, passes]), Type::I1);
            steps.push((body, std::mem::replace(&mut passed, all.value())));
            func.reshape_terminator(
                through.from,
                Op::Branch(passed),
                &[through, copy.edge(pair.shared)],
            );
            set_shares(func, through.from, &[self.through, 1.0 - self.through]);
            if index + 1 < self.pairs.len() {
                func.keep_only_edge(Edge::new(through.from, 0));
            }
        }
        repair_ssa(func, &links, &[&copy]);

        for inst in
            links.iter().flat_map(|&link| func.insts(copy.block(link))).collect::<Vec<Inst>>()
        {
            for (index, operand) in func.operands(inst).to_vec().into_iter().enumerate() {
                if let Ok(place) = self.untrusted.binary_search(&operand) {
                    func.set_operand(inst, index, frozen[place]);
                }
            }
        }
        let redirected: Vec<Value> =
            self.redirected.iter().map(|load| copy.value(load.value())).collect();
        for (body, is_reached) in steps {
            for inst in body {
                let is_reached = redirected.contains(&inst.value()).then_some(is_reached);
                run_ahead(func, inst, is_reached, original);
            }
        }
    }
}

/// Whether a branch takes an edge.
fn passes(func: &mut Function, edge: Edge) -> Value {
    let (condition, branch) = (condition_of(func, edge), func.terminator(edge.from));
    if edge.index == 0 { condition } else { Builder::before(func, branch).not(condition) }
}

/// Makes a copied instruction safe where the original would not have run.
fn run_ahead(func: &mut Function, inst: Inst, is_reached: Option<Value>, original: Block) {
    func.set_flags(inst, Flags::empty());
    let may_be_poison = match *func.op(inst) {
        Op::Check(kind, operands) => {
            return leave_on_failure(func, inst, kind.test(), operands, original);
        }
        Op::PtrAdd { args, scale, .. } => {
            return func.replace_op(inst, Op::PtrAdd { args, scale, limit: None });
        }
        Op::Load { address, .. } => {
            if let Some(is_reached) = is_reached {
                let dummy = func.add_alloca(DUMMY_BYTES, DUMMY_BYTES as u32);
                let address = Builder::before(func, inst).select(is_reached, address, dummy);
                func.set_operand(inst, 0, address);
            }
            true
        }
        Op::Binary(BinOp::Shl | BinOp::LShr | BinOp::AShr, _) => true,
        _ => false,
    };
    if may_be_poison {
        let next = func.next_inst(inst).expect("a terminator follows");
        let frozen = Builder::before(func, next).freeze(inst.value());
        func.replace_uses(inst.value(), frozen);
        func.set_operand(func.as_inst(frozen).expect("it is a freeze"), 0, inst.value());
    }
}

fn leave_on_failure(
    func: &mut Function,
    check: Inst,
    test: CheckTest,
    [a, b]: [Value; 2],
    original: Block,
) {
    let (block, rest) = (func.block_of(check), func.split_block_before(check));
    let mut builder = Builder::at_end(func, block);
    let fails = match test {
        CheckTest::Holds(pred) => builder.icmp(pred.negated(), a, b),
        CheckTest::Fits(op) => {
            let ty = builder.func.ty(a);
            let pair = builder
                .insert(Op::Overflowing(op, [a, b]), Type::Pair(ty.lane(), jib_ir::Scalar::I1));
            let result = builder.extract(pair.value(), 0);
            let next = builder.func.next_inst(check).expect("a terminator follows");
            let fails = builder.extract(pair.value(), 1);
            if *builder.func.op(next) == Op::Binary(op.wrapping(), [a, b]) {
                builder.func.replace_uses(next.value(), result);
            }
            fails
        }
        CheckTest::QuotientFits => unreachable!("a chain holds no division by a variable"),
    };
    builder.branch(fails, original, rest);
    func.set_weights(block, &[1, PASSING_ODDS]);
    func.remove_inst(check);
}
