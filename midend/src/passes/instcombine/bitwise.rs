//! And, or, exclusive or, shifts and rotations.

use jib_ir::{BinOp, CastOp, Flags, Int, Op, Type, Value, eval};

use super::{NONE, Rewrite, Rules, binary, cast, icmp};
use crate::analysis::{KnownBits, known_bits};
use crate::pattern::Pattern;

impl Rules<'_> {
    pub(super) fn logic(&mut self, op: BinOp, a: Value, b: Value) -> Option<Rewrite> {
        if self.ty == Type::I1 {
            return match op {
                BinOp::Xor if self.func().is_int(b, -1) => self.negate_condition(a),
                BinOp::Xor => None,
                _ => self.merge_conditions(op, a, b).or_else(|| self.merge_zero_tests(op, a, b)),
            };
        }
        let found = match (op, self.func().as_int(b)) {
            (BinOp::And, Some(mask)) => self.mask(a, b, mask),
            (BinOp::And, None) | (_, Some(_)) => None,
            (_, None) => self.rotation(op, a, b).or_else(|| self.rotation(op, b, a)),
        };
        found
            .or_else(|| self.logic_of_conditions(op, a, b))
            .or_else(|| self.factor(op, a, b))
            .or_else(|| {
                (op == BinOp::Or).then(|| self.assembled_bytes().or_else(|| self.or(a, b)))?
            })
    }

    fn mask(&mut self, a: Value, b: Value, mask: Int) -> Option<Rewrite> {
        let known = known_bits(self.func(), a);
        if known.possible_ones() & !mask.unsigned() == 0 {
            return Some(Rewrite::Value(a));
        }
        if let Some(result) = known.and(KnownBits::constant(mask)).as_constant() {
            return self.replace_by_int(result.signed());
        }
        binary(BinOp::And, NONE, self.demand(a, mask.unsigned())?, b)
    }

    fn or(&mut self, a: Value, b: Value) -> Option<Rewrite> {
        let func = self.func();
        // The flag lets the prover and address analysis read this as a sum.
        let constant = func.as_int(b).filter(|_| !self.flags.contains(Flags::DISJOINT))?;
        match known_bits(func, a).possible_ones() & constant.unsigned() {
            0 => binary(BinOp::Or, Flags::DISJOINT, a, b),
            _ => binary(BinOp::Or, NONE, self.demand(a, !constant.unsigned())?, b),
        }
    }

    /// `zext(c) op zext(d)` is `zext(c op d)`, and `zext(c) ^ 1` is `zext(!c)`.
    fn logic_of_conditions(&mut self, op: BinOp, a: Value, b: Value) -> Option<Rewrite> {
        let func = self.func();
        let condition = |value: Value| {
            func.as_cast(value, CastOp::ZExt)
                .filter(|&c| func.ty(c) == Type::I1 && func.has_one_use(value))
        };
        let first = condition(a)?;
        let second = if func.is_int(b, 1) { self.build.func.bool(true) } else { condition(b)? };
        cast(CastOp::ZExt, NONE, self.build.binary(op, first, second))
    }

    /// `(x & c) | (x & d)` is `x & (c | d)`, and `~x & ~y` is `~(x | y)`.
    fn factor(&mut self, op: BinOp, a: Value, b: Value) -> Option<Rewrite> {
        let func = self.func();
        if let Some(((x, c), (y, d))) =
            func.as_binary_imm(a, BinOp::And).zip(func.as_binary_imm(b, BinOp::And))
            && x == y
        {
            let mask = eval::binary(op, NONE, c, d).ok()?;
            return self.binary_imm(BinOp::And, NONE, x, mask.signed());
        }
        let (x, y) = func.as_not(a).zip(func.as_not(b))?;
        let dual = match op {
            BinOp::Xor => return binary(op, NONE, x, y),
            _ if !func.has_one_use(a) || !func.has_one_use(b) => return None,
            BinOp::And => BinOp::Or,
            _ => BinOp::And,
        };
        let inner = self.build.binary(dual, x, y);
        self.binary_imm(BinOp::Xor, NONE, inner, -1)
    }

    fn negate_condition(&mut self, condition: Value) -> Option<Rewrite> {
        match *self.func().as_op(condition).filter(|_| self.func().has_one_use(condition))? {
            Op::Icmp(pred, [a, b]) => icmp(pred.negated(), a, b),
            Op::Fcmp(pred, args) => Some(Rewrite::Op(Op::Fcmp(pred.negated(), args), NONE)),
            _ => None,
        }
    }

    /// `x << n | x >> (width - n)`, with the counts masked or not.
    fn rotation(&mut self, op: BinOp, high: Value, low: Value) -> Option<Rewrite> {
        let func = self.func();
        let ([x, left], [y, right]) =
            func.as_binary(high, BinOp::Shl).zip(func.as_binary(low, BinOp::LShr))?;
        let width = i128::from(self.ty.bits());
        if x != y || width > 64 {
            return None;
        }
        if let Some((up, down)) = func.as_int(left).zip(func.as_int(right)) {
            return binary(BinOp::Rotl, NONE, x, left)
                .filter(|_| up.signed() + down.signed() == width);
        }
        // A count modulo the width, which is a power of two.
        let residue = |mut count: Value| loop {
            count = match (func.as_extension(count), func.as_cast(count, CastOp::Trunc)) {
                (Some((narrow, _)), _) if func.ty(narrow) != Type::I1 => narrow,
                (_, Some(wide)) => wide,
                _ => match func.as_binary_imm(count, BinOp::And) {
                    Some((unmasked, mask)) if mask.signed() == width - 1 => unmasked,
                    _ => return count,
                },
            };
        };
        let is_opposite = |first: Value, second: Value| {
            func.as_binary(residue(first), BinOp::Sub).is_some_and(|[whole, part]| {
                func.as_int(whole).is_some_and(|whole| whole.signed() % width == 0)
                    && residue(part) == residue(second)
            })
        };
        // With both counts zero, only `or` gives `x`.
        binary(BinOp::Rotl, NONE, x, left)
            .filter(|_| op == BinOp::Or && (is_opposite(left, right) || is_opposite(right, left)))
    }

    pub(super) fn shift(&mut self, op: BinOp, a: Value, b: Value) -> Option<Rewrite> {
        if op == BinOp::AShr && self.is_non_negative(a) {
            return binary(BinOp::LShr, self.flags, a, b);
        }
        let count = self.func().as_int(b)?;
        self.shift_of_shift(op, a, count).or_else(|| {
            let all = Int::all_ones(count.width()).unsigned();
            let kept = if op == BinOp::Shl {
                all >> count.unsigned()
            } else {
                all << count.unsigned() & all
            };
            if op == BinOp::LShr && known_bits(self.func(), a).possible_ones() & kept == 0 {
                return self.replace_by_int(0);
            }
            // The flags speak of the bits that are shifted out, and are worth more.
            self.flags.is_empty().then(|| binary(op, NONE, self.demand(a, kept)?, b))?
        })
    }

    fn shift_of_shift(&mut self, op: BinOp, a: Value, count: Int) -> Option<Rewrite> {
        use BinOp::{AShr, And, LShr, Mul, Shl};
        let func = self.func();
        let &Op::Binary(inner, [x, operand]) = func.as_op(a)? else { return None };
        let (operand, inner_flags, is_only_use) =
            (func.as_int(operand)?, func.flags(a), func.has_one_use(a));
        if (inner, op) == (Mul, Shl) && is_only_use {
            return self.scale_factor(x, operand, count, self.flags & inner_flags);
        }
        let width = i128::from(count.width());
        let (first, second) =
            (Some(operand.signed()).filter(|first| (0..width).contains(first))?, count.signed());
        let all = Int::all_ones(count.width()).unsigned();
        let is_lossless = inner_flags.contains(if op == AShr { Flags::NSW } else { Flags::NUW });
        match (inner, op) {
            (Shl, Shl) | (LShr, LShr) if first + second >= width => self.replace_by_int(0),
            (AShr, AShr) if first + second >= width => self.binary_imm(op, NONE, x, width - 1),
            (Shl, Shl) | (LShr, LShr) | (AShr, AShr) => {
                self.binary_imm(op, self.flags & inner_flags, x, first + second)
            }
            (Shl, LShr | AShr) if is_lossless && first > second => {
                self.binary_imm(Shl, inner_flags, x, first - second)
            }
            (Shl, LShr | AShr) if is_lossless => self.binary_imm(op, self.flags, x, second - first),
            (Shl, LShr) if first == second => self.binary_imm(And, NONE, x, (all >> first) as i128),
            (LShr | AShr, Shl) if first == second => {
                self.binary_imm(And, NONE, x, (all << first) as i128)
            }
            (Shl, AShr) if first == second && is_only_use => {
                let narrow =
                    Type::int((width - first) as u32).filter(|&narrow| narrow != Type::I1)?;
                cast(CastOp::SExt, NONE, self.build.cast(CastOp::Trunc, x, narrow))
            }
            _ => None,
        }
    }
}
