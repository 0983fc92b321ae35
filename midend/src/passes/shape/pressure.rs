//! How many values are alive where, and which of them compete for too few registers.

use std::ops::{AddAssign, Index, IndexMut, SubAssign};

use cranelift_entity::{EntitySet, SecondaryMap};
use jib_ir::{Arch, Block, Def, Function, Inst, Intrinsic, Op, Type, Value};

use crate::analysis::Cycles;

/// Liveness gives up beyond this many pairs of a value and a block for each instruction.
const STEPS_PER_INST: usize = 100;

/// The longest copy or fill that the back end does without a call.
const MAX_INLINE_BYTES: u128 = 128;

/// A kind of register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Integer,
    Float,
}

/// A number of registers of each class.
#[derive(Clone, Copy, Default)]
pub(super) struct Registers([i32; 2]);

impl Registers {
    /// What values may take, short of a spare one for the back end's own sequences.
    pub(super) fn available(arch: Arch) -> Self {
        match arch {
            Arch::X86_64 => Self([13, 15]),
            Arch::Aarch64 => Self([24, 30]),
        }
    }

    /// What a call preserves.
    fn preserved(arch: Arch) -> Self {
        match arch {
            Arch::X86_64 => Self([5, 0]),
            Arch::Aarch64 => Self([10, 8]),
        }
    }

    /// What a value of a type takes.
    pub(super) fn for_type(ty: Type) -> Self {
        let mut registers = Self::default();
        registers[Class::of(ty)] = match ty {
            Type::Vector(..) => ty.bytes().div_ceil(16) as i32,
            Type::I128 => 2,
            _ => ty.member_count() as i32,
        };
        registers
    }

    pub(super) fn max(self, other: Self) -> Self {
        Self([0, 1].map(|class| self.0[class].max(other.0[class])))
    }

    /// Whether there are more than `limit` of any class.
    pub(super) fn exceeds(self, limit: Self) -> bool {
        self.0[0] > limit.0[0] || self.0[1] > limit.0[1]
    }
}

impl Class {
    pub(super) fn of(ty: Type) -> Self {
        if ty.is_vector() || ty.is_float() { Self::Float } else { Self::Integer }
    }
}

impl Index<Class> for Registers {
    type Output = i32;

    fn index(&self, class: Class) -> &i32 {
        &self.0[class as usize]
    }
}

impl IndexMut<Class> for Registers {
    fn index_mut(&mut self, class: Class) -> &mut i32 {
        &mut self.0[class as usize]
    }
}

impl AddAssign for Registers {
    fn add_assign(&mut self, other: Self) {
        self.0 = [0, 1].map(|class| self.0[class] + other.0[class]);
    }
}

impl SubAssign for Registers {
    fn sub_assign(&mut self, other: Self) {
        self.0 = [0, 1].map(|class| self.0[class] - other.0[class]);
    }
}

/// The demand for registers in one block.
#[derive(Clone, Default)]
pub(super) struct Demand {
    /// The values that are alive at its start, its phis aside.
    pub(super) live_in: Vec<Value>,
    /// The most that is alive at once.
    pub(super) peak: Registers,
    /// Whether it has a call that destroys registers.
    pub(super) calls: bool,
    /// Whether more is alive than fits, at some point or across some call.
    pub(super) is_crowded: bool,
}

/// The demand for registers in a function.
pub(super) struct Pressure {
    pub(super) arch: Arch,
    pub(super) blocks: SecondaryMap<Block, Demand>,
    /// The values that are alive across a call.
    pub(super) across_calls: EntitySet<Value>,
}

impl Pressure {
    /// Measures it, unless there is nothing to shape or that would take too long.
    pub(super) fn new(func: &Function, arch: Arch, cycles: &Cycles) -> Option<Self> {
        if cycles.is_empty() && !func.all_insts().any(|inst| destroys_registers(func, inst)) {
            return None;
        }
        let mut pressure =
            Self { arch, blocks: SecondaryMap::new(), across_calls: EntitySet::new() };
        let live_out = pressure.find_live_ranges(func)?;
        let mut live = LiveSet::default();
        for block in func.blocks() {
            live.clear();
            live_out[block].iter().for_each(|&value| live.insert(func, value));
            pressure.sweep(func, block, &mut live);
        }
        Some(pressure)
    }

    /// Walks back from each use to the definition. Gives what is alive at the end of each block.
    fn find_live_ranges(&mut self, func: &Function) -> Option<SecondaryMap<Block, Vec<Value>>> {
        let mut live_out: SecondaryMap<Block, Vec<Value>> = SecondaryMap::new();
        let mut budget = STEPS_PER_INST * func.inst_count();
        let mut ends = Vec::new();
        let values = func.params().chain(func.all_insts().map(Inst::value));
        for value in values.filter(|&value| takes_registers(func, value)) {
            let home = func.def_block(value).unwrap_or(func.entry());
            let mut enter = |block: Block, ends: &mut Vec<Block>| {
                if block != home && self.blocks[block].live_in.last() != Some(&value) {
                    self.blocks[block].live_in.push(value);
                    ends.extend(func.preds(block).iter().map(|edge| edge.from));
                }
            };
            for usage in func.uses(value) {
                match func.use_edge(usage) {
                    Some(edge) => ends.push(edge.from),
                    None => enter(func.block_of(usage.user), &mut ends),
                }
            }
            while let Some(block) = ends.pop() {
                budget = budget.checked_sub(1)?;
                if live_out[block].last() != Some(&value) {
                    live_out[block].push(value);
                    enter(block, &mut ends);
                }
            }
        }
        Some(live_out)
    }

    fn sweep(&mut self, func: &Function, block: Block, live: &mut LiveSet) {
        let demand = &mut self.blocks[block];
        for inst in func.insts_reversed(block).take_while(|&inst| !func.op(inst).is_phi()) {
            demand.peak = demand.peak.max(live.registers);
            live.remove(func, inst.value());
            if destroys_registers(func, inst) {
                demand.calls = true;
                demand.is_crowded |= live.registers.exceeds(Registers::preserved(self.arch));
                for value in live.drain_news() {
                    self.across_calls.insert(value);
                }
            }
            for &operand in func.operands(inst) {
                if takes_registers(func, operand) {
                    live.insert(func, operand);
                }
            }
        }
        demand.peak = demand.peak.max(live.registers);
        demand.is_crowded |= demand.peak.exceeds(Registers::available(self.arch));
    }
}

/// The values that are alive at one point of a backward sweep.
#[derive(Default)]
struct LiveSet {
    /// The sweep in which a value is alive.
    marks: SecondaryMap<Value, u32>,
    sweep: u32,
    registers: Registers,
    /// Those that came alive since the last call, and may have died again.
    news: Vec<Value>,
}

impl LiveSet {
    fn clear(&mut self) {
        self.sweep += 1;
        self.registers = Registers::default();
        self.news.clear();
    }

    fn insert(&mut self, func: &Function, value: Value) {
        if std::mem::replace(&mut self.marks[value], self.sweep) != self.sweep {
            self.registers += Registers::for_type(func.ty(value));
            self.news.push(value);
        }
    }

    fn remove(&mut self, func: &Function, value: Value) {
        if std::mem::take(&mut self.marks[value]) == self.sweep {
            self.registers -= Registers::for_type(func.ty(value));
        }
    }

    fn drain_news(&mut self) -> impl Iterator<Item = Value> {
        self.news.drain(..).filter(|&value| self.marks[value] == self.sweep)
    }
}

/// The pointer that an address lies a constant distance from; any other value itself.
pub(super) fn base_of(func: &Function, value: Value) -> Value {
    match func.as_op(value) {
        Some(&Op::PtrAdd { args: [base, index], .. }) if func.as_int(index).is_some() => base,
        _ => value,
    }
}

/// Whether a value is kept in registers, rather than worked out again wherever it is used.
pub(super) fn takes_registers(func: &Function, value: Value) -> bool {
    !matches!(func.def(base_of(func, value)), Def::Const(_) | Def::Inst(Op::Alloca { .. }))
}

/// Whether an instruction is a call after which only the preserved registers are left.
pub(super) fn destroys_registers(func: &Function, inst: Inst) -> bool {
    match func.op(inst) {
        Op::Call(_) => true,
        Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset, args) => {
            func.as_int(args[2]).is_none_or(|size| size.unsigned() > MAX_INLINE_BYTES)
        }
        _ => false,
    }
}
