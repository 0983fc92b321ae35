//! Comparisons of integers and pointers.

use jib_ir::{
    Attributes, BinOp, CastOp, Flags, Int, IntPred, Linkage, Op, OverflowOp, SymbolKind, Type,
    Value, eval,
};

use super::{NONE, Rewrite, Rules, binary, icmp};
use crate::analysis::alias::{Address, Origin, slot_size};
use crate::analysis::{known_bits, range_of};
use crate::pattern::Pattern;

impl Rules<'_> {
    pub(super) fn icmp(&mut self, pred: IntPred, a: Value, b: Value) -> Option<Rewrite> {
        if self.is_backwards(a, b) {
            return icmp(pred.swapped(), b, a);
        }
        let func = self.func();
        if func.ty(a) == Type::PTR {
            return self.compare_pointers(pred, a, b);
        }
        if let Some(holds) = range_of(func, a).compare(pred, range_of(func, b)) {
            return self.replace_by_int(holds.into());
        }
        match func.as_int(b) {
            Some(constant) => self.compare_with_constant(pred, a, constant),
            None => self.compare_like_operands(pred, a, b),
        }
    }

    fn compare_with_constant(&mut self, pred: IntPred, a: Value, constant: Int) -> Option<Rewrite> {
        use IntPred::*;
        let func = self.func();
        let (value, width) = (constant.signed(), constant.width());
        let of_condition = |[if_true, if_false]: [i128; 2]| {
            [if_true, if_false].map(|known| eval::compare(pred, Int::new(width, known), constant))
        };
        if let Some((condition, arms)) = self.as_two_constants(a) {
            return match of_condition(arms) {
                [true, false] => Some(Rewrite::Value(condition)),
                [false, true] => self.binary_imm(BinOp::Xor, NONE, condition, -1),
                [same, _] => self.replace_by_int(same.into()),
            };
        }
        // No constant here is at the end of its type, since that comparison would have been decided.
        match pred {
            Sle | Ule => self.icmp_imm(Slt.with_signedness(pred == Sle), a, value.wrapping_add(1)),
            Sge | Uge => self.icmp_imm(Sgt.with_signedness(pred == Sge), a, value.wrapping_sub(1)),
            Ult if value == 1 => self.icmp_imm(Eq, a, 0),
            Ugt if value == 0 => self.icmp_imm(Ne, a, 0),
            Ugt if constant == Int::signed_max(width) => self.icmp_imm(Slt, a, 0),
            Ult if constant == Int::signed_min(width) => self.icmp_imm(Sgt, a, -1),
            _ if func.as_extension(a).is_some() => self.narrow_comparison(pred, a, constant),
            Eq | Ne => self
                .equality(pred, a, constant)
                .or_else(|| self.library_equality(pred, a, constant)),
            Slt | Sgt | Ult | Ugt => self.ordering(pred, a, constant),
        }
    }

    /// The condition that picks a value, and the constants that it gives if true and if false.
    fn as_two_constants(&self, value: Value) -> Option<(Value, [i128; 2])> {
        let func = self.func();
        if let Some([condition, yes, no]) = func.as_select(value) {
            return Some((condition, [func.as_int(yes)?.signed(), func.as_int(no)?.signed()]));
        }
        let (condition, signed) = func.as_extension(value).unwrap_or((value, true));
        (func.ty(condition) == Type::I1).then_some((condition, [if signed { -1 } else { 1 }, 0]))
    }

    /// Whether to compare what an extension extends. A byte that is needed at full width anyway is
    /// compared there, so that its load and its extension stay one instruction.
    fn is_worth_narrowing(&self, wide: Value, narrow: Value) -> bool {
        self.func().ty(narrow).bits() >= 32 || self.func().has_one_use(wide)
    }

    fn narrow_comparison(&mut self, pred: IntPred, wide: Value, constant: Int) -> Option<Rewrite> {
        let (narrow, signed) = self.narrow_reading(pred, wide)?;
        let short = Int::new(self.func().ty(narrow).bits(), constant.signed());
        let fits = if signed {
            short.signed() == constant.signed()
        } else {
            short.unsigned() == constant.unsigned()
        };
        let pred = if signed { pred } else { pred.with_signedness(false) };
        (fits && self.is_worth_narrowing(wide, narrow))
            .then(|| self.icmp_imm(pred, narrow, short.signed()))?
    }

    /// The operand of an extension and whether to read it as signed, as the comparison prefers.
    fn narrow_reading(&self, pred: IntPred, wide: Value) -> Option<(Value, bool)> {
        let (narrow, signed) = self.func().as_extension(wide)?;
        Some((narrow, signed || pred.is_signed() && self.func().flags(wide).contains(Flags::NNEG)))
    }

    fn equality(&mut self, pred: IntPred, a: Value, constant: Int) -> Option<Rewrite> {
        let func = self.func();
        if let Some(pointer) = func.as_cast(a, CastOp::PtrToInt).filter(|_| constant.width() == 64)
        {
            return self.icmp_imm(pred, pointer, constant.signed());
        }
        let &Op::Binary(op, [x, y]) = func.as_op(a)? else { return None };
        if constant.unsigned() & !known_bits(func, a).possible_ones() != 0 {
            return self.replace_by_int((pred == IntPred::Ne).into());
        }
        let (value, operand, flags) = (constant.signed(), func.as_int(y), func.flags(a));
        let single_bit = operand.and_then(Int::exact_log2);
        match (op, operand) {
            (BinOp::And, Some(mask)) if single_bit.is_some() && mask == constant => {
                self.icmp_imm(pred.negated(), a, 0)
            }
            // A loop's stepped counter has more uses. Testing the old one would keep both alive.
            _ if !func.has_one_use(a) => None,
            (BinOp::Add, Some(addend)) => {
                self.icmp_imm(pred, x, value.wrapping_sub(addend.signed()))
            }
            (BinOp::Xor, Some(bits)) => self.icmp_imm(pred, x, value ^ bits.signed()),
            _ if value != 0 => None,
            (BinOp::Sub | BinOp::Xor, _) => icmp(pred, x, y),
            (BinOp::Shl | BinOp::LShr | BinOp::AShr | BinOp::SDiv | BinOp::UDiv, _)
                if !flags.is_empty() =>
            {
                self.icmp_imm(pred, x, 0)
            }
            (BinOp::And, _) if single_bit == Some(constant.width() - 1) => {
                self.icmp_imm(if pred == IntPred::Eq { IntPred::Sge } else { IntPred::Slt }, x, 0)
            }
            (BinOp::And, Some(mask)) => {
                // `(z >> k) & m` is clear when `z & (m << k)` is; the new mask must fit an immediate.
                let (z, count) =
                    func.as_binary_imm(x, BinOp::LShr).filter(|_| func.has_one_use(x))?;
                let moved = eval::binary(BinOp::Shl, Flags::NUW, mask, count)
                    .ok()
                    .filter(|moved| moved.unsigned() < 1 << 31)?;
                let bits = self.build.binary_imm(BinOp::And, z, moved.signed());
                self.icmp_imm(pred, bits, 0)
            }
            (BinOp::SRem, Some(divisor)) if single_bit.is_some() => {
                let bits = self.build.binary_imm(BinOp::And, x, divisor.signed().wrapping_sub(1));
                self.icmp_imm(pred, bits, 0)
            }
            _ => None,
        }
    }

    fn ordering(&mut self, pred: IntPred, a: Value, constant: Int) -> Option<Rewrite> {
        let func = self.func();
        let &Op::Binary(op, [x, y]) = func.as_op(a).filter(|_| func.has_one_use(a))? else {
            return None;
        };
        let undo = if pred.is_signed() { OverflowOp::SSub } else { OverflowOp::USub };
        let is_exact = func.flags(a).contains(undo.flag());
        // The comparison as one with zero.
        let sign_test = match (pred, constant.signed()) {
            (IntPred::Slt | IntPred::Sgt, 0) => Some(pred),
            (IntPred::Slt, 1) => Some(IntPred::Sle),
            (IntPred::Sgt, -1) => Some(IntPred::Sge),
            _ => None,
        };
        match op {
            BinOp::Add if is_exact => {
                let moved =
                    eval::binary(BinOp::Sub, undo.flag(), constant, func.as_int(y)?).ok()?;
                self.icmp_imm(pred, x, moved.signed())
            }
            BinOp::Sub if is_exact => icmp(sign_test?, x, y),
            BinOp::Shl if is_exact => self.icmp_imm(sign_test?, x, 0),
            BinOp::AShr if func.flags(a).contains(Flags::EXACT) => self.icmp_imm(sign_test?, x, 0),
            _ => None,
        }
    }

    /// Both sides come from the same operation.
    fn compare_like_operands(&mut self, pred: IntPred, a: Value, b: Value) -> Option<Rewrite> {
        let func = self.func();
        if func.ty(a) == Type::I1 && pred == IntPred::Ne {
            return binary(BinOp::Xor, NONE, a, b);
        }
        if let Some(((x, x_signed), (y, y_signed))) = func.as_extension(a).zip(func.as_extension(b))
        {
            let reads_signed =
                |wide: Value, signed: bool| signed || func.flags(wide).contains(Flags::NNEG);
            let pred = match (reads_signed(a, x_signed), reads_signed(b, y_signed)) {
                (true, true) => pred,
                _ if !x_signed && !y_signed => pred.with_signedness(false),
                _ => return None,
            };
            let is_worth = self.is_worth_narrowing(a, x) && self.is_worth_narrowing(b, y);
            return icmp(pred, x, y).filter(|_| func.ty(x) == func.ty(y) && is_worth);
        }
        if let Some((p, q)) =
            func.as_cast(a, CastOp::PtrToInt).zip(func.as_cast(b, CastOp::PtrToInt))
        {
            return icmp(pred, p, q).filter(|_| func.ty(a) == Type::I64 && !pred.is_signed());
        }
        let no_wrap = if pred.is_signed() { Flags::NSW } else { Flags::NUW };
        let addends = |sum: Value| {
            func.as_binary(sum, BinOp::Add)
                .filter(|_| pred.is_equality() || func.flags(sum).contains(no_wrap))
        };
        match (addends(a), addends(b)) {
            (Some([x, y]), _) if x == b => self.icmp_imm(pred, y, 0),
            (_, Some([x, y])) if x == a => self.icmp_imm(pred.swapped(), y, 0),
            (Some([x, c]), Some([y, d])) if x == y => icmp(pred, c, d),
            (Some([x, c]), Some([y, d]))
                if c == d && func.has_one_use(a) && func.has_one_use(b) =>
            {
                icmp(pred, x, y)
            }
            _ => None,
        }
    }

    fn compare_pointers(&mut self, pred: IntPred, a: Value, b: Value) -> Option<Rewrite> {
        let func = self.func();
        let (first, second) = (Address::of(func, a), Address::of(func, b));
        // Addresses within one object are ordered as their offsets are.
        let is_ordered =
            pred.is_equality() || !pred.is_signed() && first.in_bounds && second.in_bounds;
        if let Some(distance) = second.distance_to(&first).filter(|_| is_ordered) {
            let holds = eval::compare(
                pred.with_signedness(true),
                Int::new(64, distance.into()),
                Int::new(64, 0),
            );
            return self.replace_by_int(holds.into());
        }
        let is_inside = |address: &Address| {
            let offset = address.constant_offset().and_then(|offset| u64::try_from(offset).ok());
            offset.zip(self.object_size(address.base)).is_some_and(|(offset, size)| offset < size)
        };
        let differ = || match func.is_int(b, 0) {
            true => first.in_bounds && self.is_object(first.base),
            false => first.base != second.base && is_inside(&first) && is_inside(&second),
        };
        (pred.is_equality() && differ())
            .then(|| self.replace_by_int((pred == IntPred::Ne).into()))?
    }

    /// Whether a value is the address of a slot, or of a symbol that surely exists.
    fn is_object(&self, base: Value) -> bool {
        match self.func().as_symbol(base) {
            Some(symbol) => self.module.symbols[symbol].linkage != Linkage::Weak,
            None => slot_size(self.func(), base).is_some(),
        }
    }

    /// The size of an object whose address no other object has.
    fn object_size(&self, base: Value) -> Option<u64> {
        let Some(symbol) = self.func().as_symbol(base) else { return slot_size(self.func(), base) };
        let data = &self.module.symbols[symbol];
        match data.kind {
            _ if data.attributes.contains(Attributes::UNNAMED_ADDRESS) => None,
            SymbolKind::Function { .. } => (data.linkage == Linkage::Internal).then_some(1),
            _ => Origin::Global(symbol).size(self.func(), self.module),
        }
    }
}
