//! The vector form of each pure operation. None keeps its flags, as a lane may be masked off.

use jib_ir::{BinOp, CastOp, Flags, Inst, IntPred, Op, Type, UnOp, Value};

use super::Emitter;
use super::lanes::{Lanes, has_lanes, width_for};
use crate::analysis::Range;

impl Emitter<'_, '_> {
    pub(super) fn compute(&mut self, inst: Inst) -> Option<Lanes> {
        let (value, mut op) = (inst.value(), self.b.func.op(inst).clone());
        let ty = self.b.func.ty(value);
        let is_supported = |&operand: &Value| has_lanes(self.b.func.ty(operand));
        (has_lanes(ty) && op.operands().iter().all(is_supported)).then_some(())?;
        self.note_range(value);
        let is_number = |ty: Type| ty.is_int() && ty != Type::I1;
        let from = self.b.func.ty(*op.operands().first()?);
        match op {
            Op::Binary(op, args) if is_number(ty) => return self.integer_binary(op, args, value),
            Op::Icmp(pred, args) if is_number(from) => return self.compare(pred, args),
            Op::Select([condition, a, b]) => {
                let mask = self.own_lanes(condition)?;
                return self.blend(value, &[(Some(mask), a), (None, b)]);
            }
            Op::Cast(op @ (CastOp::ZExt | CastOp::SExt), operand) => {
                return self.extend(op, operand, value);
            }
            Op::Cast(CastOp::Trunc, operand) if is_number(ty) => {
                let lanes = self.own_lanes(operand)?;
                let width = self.b.func.ty(lanes.value).bits().min(ty.bits());
                return Some(Lanes { value: self.at_width(operand, width)?, ..lanes });
            }
            Op::Cast(CastOp::SiToFp | CastOp::UiToFp, operand) if is_number(from) => {
                let signed = matches!(op, Op::Cast(CastOp::SiToFp, _));
                let (low, high) = self.range(operand).bounds(signed);
                if i32::try_from(low).is_ok() && i32::try_from(high).is_ok() {
                    let narrow = self.at_width(operand, from.bits().min(32))?;
                    let int = self.b.resize(narrow, self.int_vector(32), signed);
                    return Some(Lanes::whole(self.b.cast(
                        CastOp::SiToFp,
                        int,
                        self.vector_of(ty),
                    )));
                }
            }
            Op::Unary(UnOp::Abs, operand) => {
                let width =
                    width_for(self.range(operand), true).max(self.present_width(&[operand]));
                let narrow = self.at_width(operand, width)?;
                return Some(Lanes {
                    signed: false,
                    ..Lanes::whole(self.b.unary(UnOp::Abs, narrow))
                });
            }
            Op::Binary(op, _) if op.is_division() => return None,
            Op::Binary(..)
            | Op::Unary(..)
            | Op::Cast(..)
            | Op::Icmp(..)
            | Op::Fcmp(..)
            | Op::Freeze(_) => {}
            _ => return None,
        }
        let mask_width = match from {
            Type::I1 => self.own_lanes(op.operands()[0])?.mask_width,
            _ => from.bits(),
        };
        for operand in op.operands_mut() {
            *operand = self.full(*operand)?;
        }
        Some(Lanes {
            value: self.b.compute(op, Flags::empty(), self.vector_of(ty)),
            signed: true,
            mask_width,
        })
    }

    fn integer_binary(&mut self, op: BinOp, [a, b]: [Value; 2], result: Value) -> Option<Lanes> {
        use BinOp::*;
        let full = self.b.func.ty(result).bits();
        let constant = self.b.func.as_int(b);
        let is_shift = matches!(op, Shl | LShr | AShr);
        if op.is_division()
            && !self.b.func.as_inst(result).is_some_and(|inst| self.b.func.is_speculatable(inst))
        {
            return None;
        }
        let inputs = if is_shift { &[a][..] } else { &[a, b][..] };
        let ranges: Vec<Range> =
            inputs.iter().chain([&result]).map(|&value| self.range(value)).collect();
        let is_natural = ranges.iter().all(|range| range.is_non_negative());
        let (op, needed, signed) = match op {
            // The low bits of these depend only on the low bits of their operands.
            Add | Sub | Mul | And | Or | Xor | Shl => {
                let signed = !self.range(result).is_non_negative();
                (op, width_for(self.range(result), signed), signed)
            }
            LShr | UDiv | URem | UMin | UMax => (op, widest(&ranges, false), false),
            AShr | SDiv | SRem | SMin | SMax
                if is_natural && widest(&ranges, false) < widest(&ranges, true) =>
            {
                (unsigned_twin(op), widest(&ranges, false), false)
            }
            AShr | SDiv | SRem | SMin | SMax => (op, widest(&ranges, true), true),
            _ => (op, full, true),
        };
        let least = match constant {
            Some(count) if is_shift => {
                (count.unsigned().min(64) as u32 + 1).next_power_of_two().max(16)
            }
            None if is_shift => full,
            _ if op == Mul || op.is_division() => 16,
            _ => 8,
        };
        let width = needed.max(least).max(self.present_width(inputs)).min(full);
        let (left, right) = (self.at_width(a, width)?, self.at_width(b, width)?);
        Some(Lanes { signed, ..Lanes::whole(self.b.binary(op, left, right)) })
    }

    fn compare(&mut self, pred: IntPred, [a, b]: [Value; 2]) -> Option<Lanes> {
        let ranges = [self.range(a), self.range(b)];
        let width_as = |signed: bool| widest(&ranges, signed).max(self.present_width(&[a, b]));
        let is_natural = ranges.iter().all(|range| range.is_non_negative());
        // x86-64 compares only signed lanes directly.
        let signed = match is_natural || pred.is_equality() {
            true => width_as(true) <= width_as(false),
            false => pred.is_signed(),
        };
        let mask_width = width_as(signed);
        let (left, right) = (self.at_width(a, mask_width)?, self.at_width(b, mask_width)?);
        Some(Lanes {
            value: self.b.icmp(pred.with_signedness(signed), left, right),
            signed,
            mask_width,
        })
    }

    /// An extension costs nothing until wider lanes are asked for.
    fn extend(&mut self, op: CastOp, operand: Value, result: Value) -> Option<Lanes> {
        let (lanes, from, signed) =
            (self.own_lanes(operand)?, self.b.func.ty(operand), op == CastOp::SExt);
        if from == Type::I1 {
            let ty = self.int_vector(lanes.mask_width.min(self.b.func.ty(result).bits()));
            return Some(Lanes { value: self.b.cast(op, lanes.value, ty), signed, ..lanes });
        }
        let is_narrow = self.b.func.ty(lanes.value).bits() < from.bits();
        if is_narrow && (signed || !lanes.signed) {
            return Some(lanes);
        }
        Some(Lanes { value: self.full(operand)?, signed, ..lanes })
    }

    /// Gives a phi, in each lane, the input of the edge that the lane took.
    pub(super) fn merge(&mut self, phi: Value, arms: &[(Option<Lanes>, Value)]) {
        if !self.plan.varying.contains(&phi) {
            self.shared.insert(phi, self.scalar(arms[0].1));
            return;
        }
        if self.b.func.ty(phi).is_int() {
            let range = arms.iter().map(|&(_, arm)| self.range(arm)).reduce(Range::union);
            self.ranges.extend(range.map(|range| (phi, range)));
        }
        let result = has_lanes(self.b.func.ty(phi)).then(|| self.blend(phi, arms)).flatten();
        self.vectors.extend(result.map(|lanes| (phi, lanes)));
    }

    /// In each lane, the first arm whose mask is set, or else the last arm.
    fn blend(&mut self, result: Value, arms: &[(Option<Lanes>, Value)]) -> Option<Lanes> {
        let ty = self.b.func.ty(result);
        let values: Vec<Value> = arms.iter().map(|&(_, arm)| arm).collect();
        let mask_width = arms.iter().find_map(|(mask, _)| *mask).map_or(8, |mask| mask.mask_width);
        let (mut width, mut signed) = (None, true);
        if ty.is_int() && ty != Type::I1 {
            signed = !self.range(result).is_non_negative();
            let needed = width_for(self.range(result), signed).max(self.present_width(&values));
            width = Some(needed.max(mask_width).min(ty.bits()));
        }
        let mut blended: Option<Value> = None;
        for &(mask, arm) in arms.iter().rev() {
            let arm = match width {
                Some(width) => self.at_width(arm, width)?,
                None => self.full(arm)?,
            };
            blended = Some(
                blended
                    .zip(mask)
                    .map_or(arm, |(others, mask)| self.b.select(mask.value, arm, others)),
            );
        }
        Some(Lanes { value: blended?, signed, mask_width })
    }
}

fn widest(ranges: &[Range], signed: bool) -> u32 {
    ranges.iter().map(|&range| width_for(range, signed)).max().unwrap_or(8)
}

/// The operation that agrees with a signed one where nothing is negative.
fn unsigned_twin(op: BinOp) -> BinOp {
    match op {
        BinOp::AShr => BinOp::LShr,
        BinOp::SDiv => BinOp::UDiv,
        BinOp::SRem => BinOp::URem,
        BinOp::SMin => BinOp::UMin,
        BinOp::SMax => BinOp::UMax,
        _ => op,
    }
}
