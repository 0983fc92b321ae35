//! Decides which loops get values of their own, and which constants are loaded ahead of them.

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use jib_ir::{Arch, BinOp, Block, Const, Def, Function, Op, Scalar, Type, Use, Value};
use rustc_hash::FxBuildHasher;

use super::pressure::{Class, Pressure, Registers, base_of, takes_registers};
use crate::analysis::{Cycle, Cycles, Frequencies};

/// A value is set up ahead of a loop if it is then read this many times as often.
const MIN_REUSE: f64 = 2.0;

/// Loops are looked into this many times over at most, however deeply they nest.
const VISITS_PER_BLOCK: usize = 8;

/// What is to be done for one loop.
#[derive(Clone)]
pub(super) struct Plan {
    pub(super) cycle: Cycle,
    /// Whether the values that it carries are copied on the way in and out.
    pub(super) is_isolated: bool,
    /// The values from outside that it reads through a copy.
    pub(super) copied: Vec<Value>,
    /// Whether it has a call that destroys registers.
    pub(super) calls: bool,
}

/// What a loop learns from those around it.
#[derive(Clone, Default)]
struct Surroundings {
    /// Whether the ranges of the values that reach it pass through a crowded block.
    is_crowded: bool,
    /// The constants that are in registers already.
    pinned: Vec<Value>,
}

/// Decides for each hot loop, from the outside in.
pub(super) fn plan(
    func: &Function,
    cycles: &Cycles,
    frequencies: &Frequencies,
    pressure: &Pressure,
) -> Vec<Plan> {
    let is_crowded = func.blocks().any(|block| pressure.blocks[block].is_crowded);
    let outermost = Surroundings { is_crowded, pinned: Vec::new() };
    let mut inside: SecondaryMap<Cycle, Surroundings> = SecondaryMap::new();
    let mut budget = VISITS_PER_BLOCK * func.block_capacity();
    let mut plans = Vec::new();
    for cycle in cycles.inner_to_outer().rev() {
        let mut around = cycles.parent(cycle).map_or(&outermost, |parent| &inside[parent]).clone();
        let header = cycles.header(cycle);
        if cycles.is_reducible(cycle)
            && !func.is_cold(header)
            && let Some(left) = budget.checked_sub(cycles.blocks(cycle).len())
        {
            budget = left;
            let entries = frequencies.block(header) / frequencies.trip_count(header);
            let survey = Survey::of(func, cycles, cycle, frequencies, pressure, &around.pinned);
            plans.push(survey.decide(func, cycles, cycle, entries, pressure.arch, &mut around));
        }
        inside[cycle] = around;
    }
    plans
}

/// What a loop asks of the registers.
#[derive(Default)]
struct Survey {
    /// How often it reads each value from outside, constants that take an instruction included.
    reads: IndexMap<Value, f64, FxBuildHasher>,
    /// The most that it needs at once, without what merely passes through.
    peak: Registers,
    calls: bool,
    has_crowded_call: bool,
    rounds: f64,
}

impl Survey {
    fn of(
        func: &Function,
        cycles: &Cycles,
        cycle: Cycle,
        frequencies: &Frequencies,
        pressure: &Pressure,
        pinned: &[Value],
    ) -> Self {
        let mut survey =
            Self { rounds: frequencies.block(cycles.header(cycle)), ..Self::default() };
        for &block in cycles.blocks(cycle) {
            let demand = &pressure.blocks[block];
            survey.peak = survey.peak.max(demand.peak);
            survey.calls |= demand.calls;
            survey.has_crowded_call |= demand.calls && demand.is_crowded;
            for (usage, value) in outside_reads(func, cycles, cycle, block) {
                if takes_registers(func, value)
                    || is_costly_constant(func, pressure.arch, usage, value)
                {
                    *survey.reads.entry(value).or_default() += frequencies.block(block);
                }
            }
        }
        for &value in &pressure.blocks[cycles.header(cycle)].live_in {
            if !survey.reads.contains_key(&value) {
                survey.peak -= Registers::for_type(func.ty(value));
            }
        }
        for &value in pinned.iter().filter(|&value| survey.reads.contains_key(value)) {
            survey.peak += constant_registers(func, value);
        }
        survey
    }

    fn decide(
        mut self,
        func: &Function,
        cycles: &Cycles,
        cycle: Cycle,
        entries: f64,
        arch: Arch,
        around: &mut Surroundings,
    ) -> Plan {
        let mut free = Registers::available(arch);
        let is_crowded = self.has_crowded_call || self.peak.exceeds(free);
        free -= self.peak;
        // Where registers run short all the same, they are better spent on the loops inside.
        let is_isolated = around.is_crowded
            && self.rounds >= MIN_REUSE * entries
            && (!is_crowded || cycles.children(cycle).is_empty());
        around.is_crowded &= !is_isolated;

        self.reads.retain(|_, reads| *reads >= MIN_REUSE * entries);
        self.reads.sort_by(|_, first, _, second| second.total_cmp(first));
        let mut copied = Vec::new();
        for &value in self.reads.keys() {
            let class = Class::of(func.ty(value));
            if takes_registers(func, value) || around.pinned.contains(&value) {
                copied.extend((is_isolated && can_copy(func.ty(value))).then_some(value));
            } else if !self.calls && !around.is_crowded && free[class] > 0 {
                free[class] -= 1;
                copied.push(value);
                around.pinned.push(value);
            }
        }
        Plan { cycle, is_isolated, copied, calls: self.calls }
    }
}

/// The operands in a block of a loop that come from outside it, phis aside. For an address at a
/// constant distance from a pointer, that pointer is given.
pub(super) fn outside_reads(
    func: &Function,
    cycles: &Cycles,
    cycle: Cycle,
    block: Block,
) -> impl Iterator<Item = (Use, Value)> {
    let readers = func.insts(block).filter(|&inst| !func.op(inst).is_phi());
    let uses = readers.flat_map(|user| {
        (0..).zip(func.operands(user)).map(move |(index, &value)| (Use { user, index }, value))
    });
    let outside = uses.filter(move |&(_, value)| cycles.is_invariant(func, cycle, value));
    outside.map(|(usage, value)| (usage, base_of(func, value)))
}

/// Whether a constant or a slot's address must be put into a register for this use.
pub(super) fn is_costly_constant(func: &Function, arch: Arch, usage: Use, value: Value) -> bool {
    let (user, ty) = (func.op(usage.user), func.ty(value));
    let is_indexed =
        matches!(*user, Op::PtrAdd { args: [_, index], .. } if func.as_int(index).is_none());
    match *func.def(value) {
        Def::Inst(_) => is_indexed,
        Def::Const(Const::Symbol(_)) => {
            is_indexed || matches!(user, Op::Load { .. } | Op::Store { .. }) && usage.index == 0
        }
        // The back end picks its instructions by these constants.
        Def::Const(Const::Bits(_))
            if matches!(
                user,
                Op::Binary(BinOp::Shl | BinOp::LShr | BinOp::AShr | BinOp::Rotl, _)
            ) =>
        {
            false
        }
        Def::Const(Const::Bits(bits)) => match (ty, user) {
            (Type::Vector(Scalar::I1, _), _)
            | (Type::Vector(Scalar::I64, _), Op::Binary(BinOp::Mul, _)) => false,
            (Type::Vector(..), Op::Binary(BinOp::SMin | BinOp::SMax | BinOp::UMin, _))
                if matches!(bits.signed(), 0 | 255) =>
            {
                false
            }
            (Type::Vector(..), Op::Select(_)) => !bits.is_zero(),
            (Type::Vector(..), _) => true,
            (Type::F32 | Type::F64, _) => !matches!(user, Op::Store { .. }),
            (Type::I32 | Type::I64, Op::Binary(..) | Op::Icmp(..)) => match arch {
                Arch::X86_64 => i32::try_from(bits.signed()).is_err(),
                Arch::Aarch64 => {
                    i16::try_from(bits.signed()).is_err() && bits.exact_log2().is_none()
                }
            },
            _ => false,
        },
        Def::Const(Const::Poison) | Def::Param(_) => false,
    }
}

/// A constant vector is the same in all its registers.
fn constant_registers(func: &Function, value: Value) -> Registers {
    let mut registers = Registers::default();
    registers[Class::of(func.ty(value))] = 1;
    registers
}

pub(super) fn can_copy(ty: Type) -> bool {
    match ty {
        Type::Vector(lane, _) => lane != Scalar::I1,
        _ => matches!(ty, Type::Scalar(_)),
    }
}
