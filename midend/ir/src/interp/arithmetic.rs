//! Pure operations: how poison and lanes travel around the scalar rules of [`eval`].

use super::control::{Data, View};
use super::memory::object_start;
use super::{Datum, Interpreter, Result, undefined, word};
use crate::eval::{self, Fault};
use crate::{BinOp, CastOp, Flags, Inst, Int, Op, Type};

impl Interpreter<'_> {
    pub(super) fn compute(&mut self, view: &View, inst: Inst) -> Result<()> {
        let (func, to) = (view.func, view.at(inst.value()));
        let (op, ty, flags) = (func.op(inst), func.ty(inst.value()), func.flags(inst.value()));
        let get = |value| self.cells[view.at(value)];
        let members = |value| self.members(view, value).iter().copied();
        self.cells[to] = match *op {
            Op::PtrAdd { args: [base, index], scale, limit } => {
                let index =
                    get(index).filter(|i| limit.is_none_or(|n| i.unsigned() < n.get().into()));
                get(base)
                    .zip(index)
                    .and_then(|(base, index)| self.offset(base, index, scale, flags))
            }
            Op::Extract(whole, index) => self.cells[view.at(whole) + usize::from(index)],
            Op::Reduce(op, vector) => {
                let combine = |a: Datum, b: Datum| eval::binary(op, Flags::empty(), a?, b?).ok();
                members(vector).reduce(combine).flatten()
            }
            Op::Cast(CastOp::Bitcast, value) if ty.is_vector() || func.ty(value).is_vector() => {
                let data = regroup(self.members(view, value), func.ty(value).bits(), ty);
                self.set(to, &data);
                return Ok(());
            }
            Op::Binary(..) | Op::Unary(..) | Op::Cast(..) | Op::Icmp(..) | Op::Fcmp(..) => {
                let args = op.operands();
                let (first, last) = (view.at(args[0]), view.at(args[args.len() - 1]));
                for lane in 0..ty.member_count() {
                    let (a, b) = (self.cells[first + lane], self.cells[last + lane]);
                    self.cells[to + lane] = apply(op, flags, ty.bits(), a, b)?;
                }
                return Ok(());
            }
            _ => {
                let data = self.rearrange(view, op, ty);
                self.set(to, &data);
                return Ok(());
            }
        };
        Ok(())
    }

    pub(super) fn set(&mut self, first_cell: usize, data: &[Datum]) {
        self.cells[first_cell..][..data.len()].copy_from_slice(data);
    }

    fn rearrange(&mut self, view: &View, op: &Op, ty: Type) -> Data {
        let get = |value, index: usize| self.cells[view.at(value) + index];
        let indices = 0..ty.member_count();
        match *op {
            Op::Select([condition, if_true, if_false]) => {
                let step = usize::from(view.func.ty(condition).is_vector());
                let chosen =
                    |i| Some(if get(condition, i * step)?.is_zero() { if_false } else { if_true });
                indices.map(|index| get(chosen(index)?, index)).collect()
            }
            Op::Freeze(value) => {
                self.froze_poison |= indices.clone().any(|index| get(value, index).is_none());
                let zero = |index| ty.member(index).map(|member| Int::new(member.bits(), 0));
                indices.map(|index| get(value, index).or(zero(index))).collect()
            }
            Op::Overflowing(op, [a, b]) => {
                let args = get(a, 0).zip(get(b, 0));
                let wrapped =
                    args.and_then(|(a, b)| eval::binary(op.wrapping(), Flags::empty(), a, b).ok());
                Data::from(&[wrapped, args.map(|(a, b)| Int::from_bool(eval::overflows(op, a, b)))])
            }
            Op::Insert([whole, member], at) => indices
                .map(|i| if i == at.into() { get(member, 0) } else { get(whole, i) })
                .collect(),
            Op::Splat(value) => indices.map(|_| get(value, 0)).collect(),
            Op::Shuffle(args, ref lanes) => {
                let count = view.func.ty(args[0]).member_count();
                lanes
                    .iter()
                    .map(|&l| get(args[usize::from(l) / count], usize::from(l) % count))
                    .collect()
            }
            _ => unreachable!("{op:?} is not pure"),
        }
    }

    fn offset(&self, base: Int, index: Int, scale: u64, flags: Flags) -> Datum {
        let (base, distance) = (base.unsigned() as u64, index.signed() * i128::from(scale as i64));
        let result = base.wrapping_add(distance as u64);
        let is_inside = |address| self.memory.room(address).is_some();
        let stays_inside = distance.unsigned_abs() < 1 << 32
            && object_start(base) == object_start(result)
            && is_inside(base)
            && is_inside(result);
        let wraps = (index.unsigned() * u128::from(scale)).saturating_add(base.into()) >> 64 != 0;
        let is_broken = flags.contains(Flags::INBOUNDS) && distance != 0 && !stays_inside
            || flags.contains(Flags::NUW) && wraps;
        word(result).filter(|_| !is_broken)
    }
}

/// One lane of an operation; with one operand, `a` and `b` are both that.
#[inline]
fn apply(op: &Op, flags: Flags, width: u32, a: Datum, b: Datum) -> Result<Datum> {
    let Some((a, b)) = a.zip(b) else {
        let may_fault = |op: BinOp| {
            let is_signed = matches!(op, BinOp::SDiv | BinOp::SRem);
            op.is_division() && b.is_none_or(|b| b.is_zero() || is_signed && b.is_all_ones())
        };
        return match *op {
            Op::Binary(op, _) if may_fault(op) => undefined("a division that involves poison"),
            _ => Ok(None),
        };
    };
    match eval::apply(op, flags, width, &[a, b][..op.operands().len()]) {
        Some(Ok(bits)) => Ok(Some(bits)),
        Some(Err(Fault::Poison)) | None => Ok(None),
        Some(Err(Fault::Undefined)) => undefined("a division by zero, or one that overflows"),
    }
}

/// The same bits, lowest first, in the lanes of another type.
fn regroup(lanes: &[Datum], width: u32, to: Type) -> Data {
    let bit = |index: u32| Some(lanes[(index / width) as usize]?.unsigned() >> (index % width) & 1);
    let lane = |index: u32| {
        let bits = (0..to.bits()).map(|place| Some(bit(index * to.bits() + place)? << place));
        Some(Int::from_bits(to.bits(), bits.sum::<Option<u128>>()?))
    };
    (0..to.member_count() as u32).map(lane).collect()
}
