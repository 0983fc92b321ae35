//! What would be left of a body, given what a call knows about its arguments.

use cranelift_entity::{EntitySet, SecondaryMap};
use jib_ir::{BinOp, Block, Const, Edge, Function, Inst, Int, IntPred, Op, Type, Value, eval};
use smallvec::SmallVec;

use crate::analysis::alias::Address;
use crate::analysis::cost;

/// What is known about a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Known {
    #[default]
    Nothing,
    Bits(Int),
    /// The address of a symbol.
    Symbol,
    /// A fixed place in one of the caller's slots, which may well end up in a register.
    Slot,
    NotNull,
}

impl Known {
    /// What a caller knows about one of its values.
    pub(super) fn of(func: &Function, value: Value) -> Self {
        match func.as_const(value) {
            Some(Const::Bits(bits)) if !func.ty(value).is_vector() => Self::Bits(bits),
            Some(Const::Symbol(_)) => Self::Symbol,
            _ if func.ty(value) != Type::PTR => Self::Nothing,
            _ => {
                let address = Address::of(func, value);
                let is_fixed = func.is_slot(address.base) && address.terms.is_empty();
                if is_fixed { Self::Slot } else { Self::Nothing }
            }
        }
    }

    fn bits(self) -> Option<Int> {
        if let Self::Bits(bits) = self { Some(bits) } else { None }
    }
}

/// A body after constant propagation.
pub(super) struct Estimate {
    /// The size of what is still reached and not folded.
    pub(super) size: u32,
    /// The work that goes in each call, as sizes weighted by `frequency`.
    pub(super) saving: f64,
}

/// The work saved by a call that becomes direct, by a constant divisor, and by a constant bound or
/// factor.
const DIRECT_CALL_SAVING: u32 = 20;
const DIVISION_SAVING: u32 = 10;
const BOUND_SAVING: u32 = 1;
/// The work saved in each round of a loop that gets a bound of at most so many rounds. It can be
/// unrolled, which takes its counter, its test and its exit's mispredictions away.
const UNROLLING_SAVING: u32 = 6;
const FEW_ROUNDS: u128 = 12;

/// Walks a body once, taking only the edges that these arguments allow.
pub(super) fn estimate(
    body: &Function,
    args: &[Known],
    frequency: impl Fn(Block) -> f64,
) -> Estimate {
    let mut walk = Walk {
        body,
        known: SecondaryMap::new(),
        done: EntitySet::new(),
        taken: SecondaryMap::new(),
    };
    walk.known.resize(body.value_capacity());
    body.params().zip(args).for_each(|(param, &known)| walk.known[param] = known);
    let mut estimate = Estimate { size: 0, saving: 0.0 };
    let mut reached = EntitySet::new();
    reached.insert(body.entry());
    let order = body.reverse_postorder();
    for &block in &order {
        if reached.contains(block) {
            for inst in body.insts(block) {
                let (size, saving) = match walk.fold(inst) {
                    true => (0, cost::size(body, inst)),
                    false => (cost::size(body, inst), walk.cheapening(inst)),
                };
                estimate.size += size;
                estimate.saving += f64::from(saving) * frequency(block);
            }
            let taken = body.edges(block).filter(|&edge| walk.may_take(edge));
            reached.extend(taken.map(|edge| body.target(edge)));
        } else {
            walk.taken[block] = Some(NO_EDGE);
        }
        walk.done.insert(block);
    }
    estimate
}

/// What a block that is never reached takes.
const NO_EDGE: u32 = u32::MAX;

struct Walk<'f> {
    body: &'f Function,
    known: SecondaryMap<Value, Known>,
    done: EntitySet<Block>,
    /// The index of the only edge that a block takes, if it is known.
    taken: SecondaryMap<Block, Option<u32>>,
}

impl Walk<'_> {
    fn get(&self, value: Value) -> Known {
        match self.body.as_const(value) {
            Some(_) => Known::of(self.body, value),
            None => self.known[value],
        }
    }

    fn may_take(&self, edge: Edge) -> bool {
        self.taken[edge.from].is_none_or(|index| index == edge.index)
    }

    /// Records what is known about a result, and says whether the instruction goes.
    fn fold(&mut self, inst: Inst) -> bool {
        let (body, op) = (self.body, self.body.op(inst));
        let block = body.block_of(inst);
        let first = op.operands().first().map_or(Known::Nothing, |&operand| self.get(operand));
        let constants = || {
            op.operands()
                .iter()
                .map(|&operand| self.get(operand).bits())
                .collect::<Option<SmallVec<Int, 3>>>()
        };
        let result = match (op, first) {
            (Op::Phi(inputs), _) => self.merge(block, inputs),
            (_, Known::Nothing) => return false,
            (Op::Branch(_) | Op::Switch(..), Known::Bits(bits)) => {
                self.taken[block] = Some(body.edge_taken(block, bits).index);
                return true;
            }
            (Op::Check(..), _) => return constants().is_some(),
            (Op::Load { .. } | Op::Store { .. }, known) => return known == Known::Slot,
            (&Op::Select([_, yes, no]), Known::Bits(bits)) => {
                self.known[inst.value()] = self.get(if bits.is_zero() { no } else { yes });
                return true;
            }
            (&Op::PtrAdd { args: [_, index], .. }, Known::Slot)
                if self.get(index).bits().is_some() =>
            {
                Known::Slot
            }
            (&Op::Icmp(pred, [_, null]), Known::Slot | Known::Symbol | Known::NotNull)
                if pred.is_equality() && self.get(null).bits().is_some_and(Int::is_zero) =>
            {
                Known::Bits(Int::from_bool(pred == IntPred::Ne))
            }
            (Op::Binary(..) | Op::Unary(..) | Op::Cast(..) | Op::Icmp(..) | Op::Fcmp(..), _)
                if !body.ty(inst.value()).is_vector() =>
            {
                let width = body.ty(inst.value()).bits();
                let folded = constants()
                    .and_then(|args| eval::apply(op, Default::default(), width, &args)?.ok());
                folded.map_or(Known::Nothing, Known::Bits)
            }
            _ => Known::Nothing,
        };
        self.known[inst.value()] = result;
        result != Known::Nothing
    }

    fn merge(&self, block: Block, inputs: &[Value]) -> Known {
        let on_edge = |(edge, &input): (&Edge, &Value)| match self.done.contains(edge.from) {
            true => self.get(input),
            false => Known::Nothing,
        };
        let edges = self.body.preds(block).iter().zip(inputs);
        let mut open = edges.filter(|&(&edge, _)| self.may_take(edge)).map(on_edge);
        let first = open.next().unwrap_or_default();
        if first.bits().is_some() && open.all(|known| known == first) {
            first
        } else {
            Known::Nothing
        }
    }

    /// What an instruction that stays gains from an operand that has become constant.
    fn cheapening(&self, inst: Inst) -> u32 {
        let became_constant =
            |value: Value| matches!(self.known[value], Known::Bits(_) | Known::Symbol);
        match *self.body.op(inst) {
            Op::Call(ref call) if became_constant(call.callee()) => DIRECT_CALL_SAVING,
            Op::Binary(op, [_, divisor]) if op.is_division() && became_constant(divisor) => {
                DIVISION_SAVING
            }
            Op::Check(_, args) | Op::Binary(BinOp::Mul, args)
                if args.into_iter().any(became_constant) =>
            {
                BOUND_SAVING
            }
            Op::Icmp(_, [a, b]) if self.ends_short_loop(a, b) || self.ends_short_loop(b, a) => {
                UNROLLING_SAVING
            }
            _ => 0,
        }
    }

    /// Whether `counter` starts a loop as a constant, and `bound` has become a constant near that.
    fn ends_short_loop(&self, counter: Value, bound: Value) -> bool {
        let (Some(Op::Phi(inputs)), Some(header), Known::Bits(bound)) =
            (self.body.as_op(counter), self.body.def_block(counter), self.known[bound])
        else {
            return false;
        };
        let is_back_edge = |edge: &Edge| edge.from == header || !self.done.contains(edge.from);
        let (&[first, second], &[a, b]) = (self.body.preds(header), &inputs[..]) else {
            return false;
        };
        let start = match (is_back_edge(&first), is_back_edge(&second)) {
            (false, true) => a,
            (true, false) => b,
            _ => return false,
        };
        self.get(start).bits().is_some_and(|it| it.signed().abs_diff(bound.signed()) <= FEW_ROUNDS)
    }
}
