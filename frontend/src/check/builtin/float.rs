//! Built-ins that make, classify and compare floating values.

use super::Call;
use crate::check::Checker;
use crate::tree::{Builtin, CompareOp, ExprId, ExprKind, UnaryOp};
use crate::types::{FloatKind, Type};

/// A floating built-in.
#[derive(Clone, Copy)]
pub(super) enum Operation {
    Infinity(FloatKind),
    Nan { kind: FloatKind, is_quiet: bool },
    Abs(FloatKind),
    CopySign(FloatKind),
    Test(Test),
    Compare(CompareOp),
    LessOrGreater,
    Unordered,
    Classify,
}

/// A question about one value of any floating type.
#[derive(Clone, Copy)]
pub(super) enum Test {
    Nan,
    Infinite,
    /// -1 or 1 for an infinity, else 0.
    InfinitySign,
    Finite,
    Normal,
    Negative,
}

impl Operation {
    pub fn named(name: &str) -> Option<Self> {
        let spellings = [
            (Some(name), FloatKind::Double),
            (name.strip_suffix('f'), FloatKind::Float),
            (name.strip_suffix('l'), FloatKind::LongDouble),
        ];
        spellings.into_iter().find_map(|(stem, kind)| {
            Some(match stem? {
                "inf" | "huge_val" => Self::Infinity(kind),
                "nan" => Self::Nan { kind, is_quiet: true },
                "nans" => Self::Nan { kind, is_quiet: false },
                "fabs" => Self::Abs(kind),
                "copysign" => Self::CopySign(kind),
                "isnan" => Self::Test(Test::Nan),
                "isinf" => Self::Test(Test::Infinite),
                "finite" => Self::Test(Test::Finite),
                "signbit" => Self::Test(Test::Negative),
                _ if kind != FloatKind::Double => return None,
                "isinf_sign" => Self::Test(Test::InfinitySign),
                "isfinite" => Self::Test(Test::Finite),
                "isnormal" => Self::Test(Test::Normal),
                "isless" => Self::Compare(CompareOp::Less),
                "islessequal" => Self::Compare(CompareOp::LessEqual),
                "isgreater" => Self::Compare(CompareOp::Greater),
                "isgreaterequal" => Self::Compare(CompareOp::GreaterEqual),
                "islessgreater" => Self::LessOrGreater,
                "isunordered" => Self::Unordered,
                "fpclassify" => Self::Classify,
                _ => return None,
            })
        })
    }
}

impl Checker<'_> {
    pub(super) fn float_builtin(&mut self, operation: Operation, call: Call) -> Option<ExprId> {
        let mut setup = Vec::new();
        let result = match operation {
            Operation::Infinity(kind) => {
                self.exactly::<0>(call)?;
                self.float(
                    self.format_of(Type::float(kind))?.infinity(),
                    Type::float(kind),
                    call.span,
                )
            }
            Operation::Nan { kind, is_quiet } => self.nan(call, Type::float(kind), is_quiet)?,
            Operation::Abs(kind) => self.simple_builtin(
                call,
                Builtin::FloatAbs,
                [Type::float(kind)],
                Type::float(kind),
            )?,
            Operation::CopySign(kind) => self.simple_builtin(
                call,
                Builtin::CopySign,
                [Type::float(kind); 2],
                Type::float(kind),
            )?,
            Operation::Test(test) => {
                let [x] = self.values(call)?;
                let x = self.floating_operand(call, x, &mut setup)?;
                self.test_float(test, x)?
            }
            Operation::Compare(op) => {
                let (a, b) = self.floating_pair(call, &mut setup)?;
                self.compare(op, a, b)
            }
            Operation::LessOrGreater => {
                let (a, b) = self.floating_pair(call, &mut setup)?;
                let (less, greater) =
                    (self.compare(CompareOp::Less, a, b), self.compare(CompareOp::Greater, a, b));
                self.logical(false, less, greater)
            }
            Operation::Unordered => {
                let (a, b) = self.floating_pair(call, &mut setup)?;
                let (a, b) = (self.test_float(Test::Nan, a)?, self.test_float(Test::Nan, b)?);
                self.logical(false, a, b)
            }
            Operation::Classify => self.classify(call, &mut setup)?,
        };
        Some(self.after(setup, result))
    }

    fn nan(&mut self, call: Call, ty: Type, is_quiet: bool) -> Option<ExprId> {
        let [text] = self.values(call)?;
        let payload = match self.string_pointed_to(text) {
            Some([]) => Some(0),
            text => text
                .and_then(|text| jib_syntax::literal::integer(text).ok())
                .map(|number| number.value),
        };
        let Some(payload) = payload else {
            return self.bad_argument(
                call,
                text,
                "a string literal that is empty or spells an integer",
            );
        };
        Some(self.float(self.format_of(ty)?.nan(payload.into(), is_quiet), ty, call.span))
    }

    fn floating_operand(
        &mut self,
        call: Call,
        x: ExprId,
        setup: &mut Vec<ExprId>,
    ) -> Option<ExprId> {
        match self.types.float_kind(self.body[x].ty) {
            Some(_) => Some(self.reusable(x, setup)),
            None => self.bad_argument(call, x, "a floating value"),
        }
    }

    fn floating_pair(&mut self, call: Call, setup: &mut Vec<ExprId>) -> Option<(ExprId, ExprId)> {
        let [mut a, mut b] = self.values(call)?;
        if self.types.is_arithmetic(self.body[a].ty) && self.types.is_arithmetic(self.body[b].ty) {
            (a, b) = self.balance(a, b);
        }
        Some((self.floating_operand(call, a, setup)?, self.floating_operand(call, b, setup)?))
    }

    fn test_float(&mut self, test: Test, x: ExprId) -> Option<ExprId> {
        let (ty, span) = (self.body[x].ty, self.body[x].span);
        let format = self.format_of(ty)?;
        let compare_magnitude = |checker: &mut Self, op, bits| {
            let (magnitude, limit) =
                (checker.builtin(Builtin::FloatAbs, &[x], ty, span), checker.float(bits, ty, span));
            checker.compare(op, magnitude, limit)
        };
        Some(match test {
            Test::Nan => self.compare(CompareOp::NotEqual, x, x),
            Test::Infinite => compare_magnitude(self, CompareOp::Equal, format.infinity()),
            Test::Finite => compare_magnitude(self, CompareOp::Less, format.infinity()),
            Test::Normal => {
                let is_large =
                    compare_magnitude(self, CompareOp::GreaterEqual, format.smallest_normal());
                let is_finite = self.test_float(Test::Finite, x)?;
                self.logical(true, is_large, is_finite)
            }
            Test::InfinitySign => {
                let (is_infinite, is_negative) =
                    (self.test_float(Test::Infinite, x)?, self.test_float(Test::Negative, x)?);
                let negated = self.unary(UnaryOp::Negate, is_infinite, span);
                self.select(is_negative, negated, is_infinite)
            }
            Test::Negative => {
                let (x, integer) = match self.types.float_kind(ty)? {
                    FloatKind::Float => (x, Type::INT),
                    _ => (self.convert(x, Type::DOUBLE), Type::LONG),
                };
                let (bits, zero) = (
                    self.fold(ExprKind::FloatBits(x), &[x], integer, span),
                    self.int(0, integer, span),
                );
                self.compare(CompareOp::Less, bits, zero)
            }
        })
    }

    fn classify(&mut self, call: Call, setup: &mut Vec<ExprId>) -> Option<ExprId> {
        let [nan, infinite, normal, subnormal, zero, x] = self.values(call)?;
        let x = self.floating_operand(call, x, setup)?;
        let (subnormal, zero) =
            (self.pass_as(subnormal, Type::INT)?, self.pass_as(zero, Type::INT)?);
        let mut class = self.select(x, subnormal, zero);
        for (test, answer) in [(Test::Normal, normal), (Test::Infinite, infinite), (Test::Nan, nan)]
        {
            let (holds, answer) = (self.test_float(test, x)?, self.pass_as(answer, Type::INT)?);
            class = self.select(holds, answer, class);
        }
        Some(class)
    }
}
