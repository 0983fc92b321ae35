//! The particular integer registers that instructions ask for.

use jib_ir::abi::{Allocation, Location};
use jib_ir::{Arch, BinOp, CheckKind, Function, Inst, Intrinsic, Op, Param, Type, Value};
use smallvec::SmallVec;

use crate::machine::Machine;

/// A set of registers. The lowest bits are those for arguments, in their order.
pub(super) type Registers = u16;

const RDX: Registers = 1 << 2;
const RCX: Registers = 1 << 3;
const RAX: Registers = 1 << 8;

/// What one instruction asks for.
#[derive(Default)]
pub(super) struct Demand {
    pub(super) operands: SmallVec<(Value, Registers), 4>,
    pub(super) result: Registers,
    pub(super) clobbers: Registers,
}

pub(super) fn demand(func: &Function, machine: &Machine, inst: Inst) -> Option<Demand> {
    let is_x86 = machine.arch == Arch::X86_64;
    let result = if is_x86 { RAX } else { 1 };
    let call = |operands| Demand { operands, result, clobbers: Registers::MAX };
    let in_pair = |first: Value, result| Demand {
        operands: [(first, RAX)].into(),
        result,
        clobbers: RAX | RDX,
    };
    let single =
        |value, register| Demand { operands: [(value, register)].into(), ..Demand::default() };
    Some(match *func.op(inst) {
        Op::Call(ref target) => {
            let registers = argument_registers(machine.arch, &target.signature.params);
            call(target.args().iter().copied().zip(registers).collect())
        }
        Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset, ref args)
            if func.inline_size(inst).is_none() =>
        {
            call(args.iter().copied().zip([1, 2, 4]).collect())
        }
        Op::Return(Some(value)) => single(value, result),
        Op::Binary(op, [a, b]) if is_x86 && is_word(func.ty(a)) => match op {
            BinOp::SDiv | BinOp::UDiv => in_pair(a, RAX),
            BinOp::SRem | BinOp::URem => in_pair(a, RDX),
            BinOp::SMulHigh | BinOp::UMulHigh if func.ty(a) == Type::I64 => in_pair(a, RDX),
            _ if func.as_const(b).is_some() => return None,
            BinOp::Shl | BinOp::LShr | BinOp::AShr if !machine.features.bmi2 => single(b, RCX),
            BinOp::Rotl => single(b, RCX),
            // The factors live on into the failing path.
            BinOp::Mul
                if matches!(func.op(func.prev_inst(inst)?), Op::Check(CheckKind::Mul, _)) =>
            {
                Demand { operands: SmallVec::new(), ..in_pair(a, RAX) }
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// The register of each parameter, if it has an integer one.
pub(super) fn argument_registers(arch: Arch, params: &[Param]) -> impl Iterator<Item = Registers> {
    let mut allocation = Allocation::default();
    params.iter().map(move |&param| match allocation.next(arch, param) {
        Location::Integer(index) => 1 << index,
        _ => 0,
    })
}

pub(super) fn is_word(ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::I64 | Type::PTR)
}
