//! Copies a chain's tests into one straight line, with one branch at its end.

use jib_ir::{
    BinOp, Block, Builder, CheckTest, CopyMap, Edge, Flags, Function, Inst, Op, Scalar, Type, Value,
};

use super::{Chain, links};
use crate::passes::if_conversion::conditions::condition_of;
use crate::passes::if_conversion::step::add_dummy_slot;
use crate::transform::{repair_ssa, set_shares};

/// How much likelier a check is to pass than to fail.
const PASSING_ODDS: u64 = 20_000;

impl Chain {
    pub(super) fn merge(&self, func: &mut Function) {
        let (first, links) = (self.pairs[0].onward, links(&self.pairs).collect::<Vec<Block>>());
        let (head, copy) = (first.from, func.clone_blocks(&links));
        let copies: Vec<Block> = links.iter().map(|&link| copy.block(link)).collect();
        let bodies: Vec<Vec<Inst>> = copies.iter().map(|&link| func.body(link).collect()).collect();
        let first_passes = passes(func, first);
        let original = func.split_block_before(func.terminator(head));
        func.redirect_edge(Edge::new(head, 0), copies[0], &[]);
        let reached = self.join_tests(func, &copy, first_passes);
        repair_ssa(func, &links, &[&copy]);
        self.freeze_untrusted(func, head, &copies);

        let redirected: Vec<Value> =
            self.redirected.iter().map(|load| copy.value(load.value())).collect();
        for (body, is_reached) in bodies.into_iter().zip(reached) {
            for inst in body {
                let guard = redirected.contains(&inst.value()).then_some(is_reached);
                run_ahead(func, inst, guard, original);
            }
        }
    }

    /// Lets only the last copy branch, on all tests. Gives for each link whether it would be reached.
    fn join_tests(&self, func: &mut Function, copy: &CopyMap, mut passed: Value) -> Vec<Value> {
        let mut reached = Vec::new();
        for pair in &self.pairs {
            reached.push(passed);
            let (through, shared) = (copy.edge(pair.through), copy.edge(pair.shared));
            let both = Op::Binary(BinOp::And, [passed, passes(func, through)]);
            passed = Builder::at_end(func, through.from).insert(both, Type::I1).value();
            if reached.len() < self.pairs.len() {
                func.keep_only_edge(through);
            } else {
                func.reshape_terminator(through.from, Op::Branch(passed), &[through, shared]);
                set_shares(func, through.from, &[self.through, 1.0 - self.through]);
            }
        }
        reached
    }

    fn freeze_untrusted(&self, func: &mut Function, head: Block, copies: &[Block]) {
        let mut builder = Builder::at_end(func, head);
        let frozen: Vec<Value> =
            self.untrusted.iter().map(|&value| builder.freeze(value)).collect();
        for inst in copies.iter().flat_map(|&link| func.insts(link)).collect::<Vec<Inst>>() {
            for index in 0..func.operands(inst).len() {
                if let Ok(place) = self.untrusted.binary_search(&func.operands(inst)[index]) {
                    func.set_operand(inst, index, frozen[place]);
                }
            }
        }
    }
}

/// Whether a branch takes an edge.
fn passes(func: &mut Function, edge: Edge) -> Value {
    let condition = condition_of(func, edge);
    if edge.index == 0 { condition } else { Builder::at_end(func, edge.from).not(condition) }
}

/// Makes a copied instruction safe where the original would not have run. A load with a guard reads
/// its own address only if that holds.
fn run_ahead(func: &mut Function, inst: Inst, guard: Option<Value>, original: Block) {
    func.set_flags(inst, Flags::empty());
    match *func.op(inst) {
        Op::Check(kind, operands) => leave_on_failure(func, inst, kind.test(), operands, original),
        Op::PtrAdd { args, scale, .. } => {
            func.replace_op(inst, Op::PtrAdd { args, scale, limit: None })
        }
        Op::Load { address, .. } => {
            if let Some(guard) = guard {
                let dummy = add_dummy_slot(func);
                let address = Builder::before(func, inst).select(guard, address, dummy);
                func.set_operand(inst, 0, address);
            }
            freeze_result(func, inst);
        }
        Op::Binary(BinOp::Shl | BinOp::LShr | BinOp::AShr, _) => freeze_result(func, inst),
        _ => {}
    }
}

fn freeze_result(func: &mut Function, inst: Inst) {
    let next = func.next_inst(inst).expect("a terminator follows");
    let frozen = Builder::before(func, next).freeze(inst.value());
    func.replace_uses(inst.value(), frozen);
    func.set_operand(func.as_inst(frozen).expect("it is a freeze"), 0, inst.value());
}

/// Replaces a check by a branch to the original tests.
fn leave_on_failure(
    func: &mut Function,
    check: Inst,
    test: CheckTest,
    [a, b]: [Value; 2],
    original: Block,
) {
    let (block, rest) = (func.block_of(check), func.split_block_before(check));
    let next = func.next_inst(check).expect("a terminator follows");
    let mut builder = Builder::at_end(func, block);
    let fails = match test {
        CheckTest::Holds(pred) => builder.icmp(pred.negated(), a, b),
        CheckTest::Fits(op) => {
            let ty = Type::Pair(builder.func.ty(a).lane(), Scalar::I1);
            let pair = builder.insert(Op::Overflowing(op, [a, b]), ty).value();
            let result = builder.extract(pair, 0);
            if *builder.func.op(next) == Op::Binary(op.wrapping(), [a, b]) {
                builder.func.replace_uses(next.value(), result);
            }
            builder.extract(pair, 1)
        }
        CheckTest::QuotientFits => unreachable!("a chain holds no division by a variable"),
    };
    builder.branch(fails, original, rest);
    func.set_weights(block, &[1, PASSING_ODDS]);
    func.remove_inst(check);
}
