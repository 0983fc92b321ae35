//! Simpler values for a user that looks at only some bits.

use jib_ir::{BinOp, CastOp, Int, Op, Value};

use super::Rules;
use crate::analysis::known_bits;
use crate::pattern::Pattern;

/// Enough to get from the read of a bit-field to the value that was put into it.
const MAX_DEPTH: u32 = 3;

impl Rules<'_> {
    /// A simpler value that agrees with this one in the bits of `mask`.
    pub(super) fn demand(&mut self, value: Value, mask: u128) -> Option<Value> {
        self.demand_within(value, mask, MAX_DEPTH)
    }

    fn demand_within(&mut self, value: Value, mask: u128, depth: u32) -> Option<Value> {
        let func = self.func();
        let ty = func.ty(value);
        let all = Int::all_ones(ty.bits()).unsigned();
        let (mask, may_rebuild) = (mask & all, depth > 0 && func.has_one_use(value));
        let (op, a, b) = match *func.as_op(value)? {
            Op::Cast(CastOp::SExt, narrow)
                if may_rebuild && mask >> func.ty(narrow).bits() == 0 =>
            {
                return Some(self.build.cast(CastOp::ZExt, narrow, ty));
            }
            Op::Binary(op, [a, b]) => (op, a, b),
            _ => return None,
        };
        // A carry reaches only higher bits.
        let up_to_highest = u128::MAX.checked_shr(mask.leading_zeros()).unwrap_or(0);
        let constant = func.as_int(b).map(Int::unsigned);
        let count = constant.filter(|&count| count < ty.bits().into());
        let is_clear = |operand: Value| known_bits(func, operand).possible_ones() & mask == 0;
        let inner_mask = match (op, constant) {
            (BinOp::And, Some(bits)) if mask & !bits == 0 => return Some(a),
            (BinOp::Add, Some(bits)) if bits & up_to_highest == 0 => return Some(a),
            (BinOp::Or | BinOp::Xor, _) if is_clear(b) => return Some(a),
            (BinOp::Or | BinOp::Xor, None) if is_clear(a) => return Some(b),
            _ if !may_rebuild => return None,
            (BinOp::AShr, _) if mask & !(all >> count?) == 0 => {
                return Some(self.build.binary(BinOp::LShr, a, b));
            }
            (BinOp::And, Some(bits)) => mask & bits,
            (BinOp::And | BinOp::Or | BinOp::Xor, _) => mask,
            (BinOp::Shl, _) if func.flags(value).is_empty() => mask >> count?,
            (BinOp::LShr, _) => mask << count?,
            _ => return None,
        };
        if let Some(simpler) = self.demand_within(a, inner_mask, depth - 1) {
            return Some(self.build.binary(op, simpler, b));
        }
        let simpler = self.demand_within(b, inner_mask, depth - 1)?;
        Some(self.build.binary(op, a, simpler))
    }
}
