//! Calls, and the operations that are written as calls.

use super::attributes::skip_modifiers;
use super::body::BodyReader;
use super::cursor::name_of;
use super::{Cursor, Result, Token};
use crate::text::spelling::{CHECK, REDUCE, Spelled, TRAP, without_suffixes};
use crate::{
    Arch, Attributes, BinOp, Call, CastOp, CheckKind, Counted, Flags, IntPred, Intrinsic, Op,
    OverflowOp, Param, ParamFacts, Scalar, Signature, Type, UnOp, Value,
};

/// Whether a function of this name stands for an operation, and so is no symbol.
pub(super) fn is_helper(name: &str) -> bool {
    name.starts_with("llvm.")
        || name.starts_with("jib.") && {
            let stem = without_suffixes(name);
            Counted::from_spelling(stem).is_some()
                || check_named(stem).is_some()
                || BinOp::from_spelling(stem).is_some()
        }
}

fn check_named(stem: &str) -> Option<CheckKind> {
    CheckKind::from_spelling(stem.strip_prefix(CHECK).or(stem.strip_prefix(TRAP))?)
}

/// Whether an intrinsic only gives hints, or does nothing on our targets.
fn is_idle(stem: &str) -> bool {
    const PREFIXES: [&str; 3] = ["llvm.lifetime.", "llvm.dbg.", "llvm.experimental.noalias."];
    PREFIXES.iter().any(|prefix| stem.starts_with(prefix))
        || matches!(stem, "llvm.va_end" | "llvm.prefetch" | "llvm.donothing" | "llvm.sideeffect")
}

impl<'s> BodyReader<'_, 's> {
    /// Reads what follows `call`.
    pub(super) fn call(&mut self, at: &mut Cursor<'s>) -> Result<Option<Value>> {
        skip_modifiers(at);
        let passing = self.reader.value_attributes(at)?.passing;
        let result = Param { ty: self.reader.result_type(at)?, passing };
        let mut signature = Signature { params: Vec::new(), result, variadic_after: None };
        if at.eat("(") {
            let mut named = 0;
            at.list(")", |at| match at.eat("...") {
                true => {
                    signature.variadic_after = Some(named);
                    Ok(())
                }
                false => self.reader.value_type(at).map(|_| named += 1),
            })?;
        }
        let callee = *at;
        if callee.text == "asm" {
            return Err(callee.unsupported("inline assembly"));
        }
        let name = if callee.token == Token::Global { name_of(callee.text) } else { "".into() };
        let stem = is_helper(&name).then(|| without_suffixes(&name));
        let mut operands = Vec::new();
        match stem {
            Some(_) => drop(at.advance()),
            None => operands.push(self.value(at, Type::PTR)?),
        }
        if stem.is_some_and(is_idle) {
            at.skip()?;
            return self.reader.function_attributes(at).map(|_| None);
        }
        let nonnull = self.arguments(at, &mut signature, &mut operands)?;
        self.reader.function_attributes(at)?;
        match (at.text, stem) {
            ("[", Some("llvm.assume")) => at.skip()?,
            ("[", _) => return Err(at.unsupported("an operand bundle")),
            _ => {}
        }
        if let Some(stem) = stem {
            return self.operation(callee, stem, &operands, result.ty).map(Some);
        }
        let symbols = &mut self.reader.module.symbols;
        let target = self.func.as_symbol(operands[0]);
        if target
            .is_some_and(|target| symbols[target].attributes.contains(Attributes::RETURNS_TWICE))
        {
            symbols[self.func.symbol()].attributes |= Attributes::CALLS_RETURNS_TWICE;
        }
        let call = Call { operands, signature: self.reader.intern(signature), nonnull };
        Ok(Some(self.emit(Op::Call(call.into()), result.ty)))
    }

    /// Reads `(T a, ...)`, and gives a bit for each argument that is `nonnull`.
    fn arguments(
        &mut self,
        at: &mut Cursor<'s>,
        signature: &mut Signature,
        operands: &mut Vec<Value>,
    ) -> Result<u64> {
        let mut nonnull = 0;
        at.expect("(")?;
        at.list(")", |at| {
            let (ty, attributes) = (self.reader.value_type(at)?, self.reader.value_attributes(at)?);
            if attributes.facts.contains(ParamFacts::NONNULL) {
                nonnull |= Call::nonnull_bit(signature.params.len());
            }
            signature.params.push(Param { ty, passing: attributes.passing });
            self.value(at, ty).map(|value| operands.push(value))
        })?;
        Ok(nonnull)
    }

    fn operation(&mut self, callee: Cursor, stem: &str, args: &[Value], ty: Type) -> Result<Value> {
        if let Some(value) = self.expansion(stem, args, ty) {
            return Ok(value);
        }
        let is_set = |flag: Value| self.func.as_int(flag).is_some_and(|flag| !flag.is_zero());
        let intrinsic = |which, args: &[Value]| Some(Op::Intrinsic(which, args.to_vec()));
        let mut flags = Flags::empty();
        let op = match (stem, args) {
            ("llvm.assume", &[condition]) => Some(Op::Assume(condition)),
            ("llvm.trap", []) | ("llvm.ubsantrap", [_]) => intrinsic(Intrinsic::Trap, &[]),
            (_, &[ref args @ .., atomic]) if let Some(of) = Counted::from_spelling(stem) => {
                intrinsic(Intrinsic::Count { of, atomic: is_set(atomic) }, args)
            }
            ("llvm.va_start", _) => intrinsic(Intrinsic::VaStart, args),
            ("llvm.frameaddress", &[up]) if !is_set(up) => intrinsic(Intrinsic::FrameAddress, &[]),
            ("llvm.returnaddress", &[up]) if !is_set(up) => {
                intrinsic(Intrinsic::ReturnAddress, &[])
            }
            ("llvm.va_copy", &[to, from]) => {
                let size = if self.reader.module.arch == Arch::X86_64 { 24 } else { 32 };
                intrinsic(Intrinsic::Memcpy, &[to, from, self.func.int(Type::I64, size)])
            }
            (_, &[to, from, size, volatile]) if !is_set(volatile) => {
                let args = [to, from, self.resize(callee, size, Type::I64, CastOp::ZExt)?];
                match stem.trim_end_matches(".inline") {
                    "llvm.memcpy" => intrinsic(Intrinsic::Memcpy, &args),
                    "llvm.memmove" => intrinsic(Intrinsic::Memmove, &args),
                    "llvm.memset" => intrinsic(Intrinsic::Memset, &args),
                    _ => None,
                }
            }
            ("llvm.abs" | "llvm.ctlz" | "llvm.cttz", &[value, gives_poison]) => {
                flags.set(Flags::NSW, stem == "llvm.abs" && is_set(gives_poison));
                UnOp::from_spelling(stem).map(|op| Op::Unary(op, value))
            }
            (_, &[value]) => (UnOp::from_spelling(stem).map(|op| Op::Unary(op, value)))
                .or(CastOp::from_spelling(stem).map(|op| Op::Cast(op, value)))
                .or(reduction_named(stem).map(|op| Op::Reduce(op, value))),
            (_, &[a, b]) => (BinOp::from_spelling(stem).map(|op| Op::Binary(op, [a, b])))
                .or(OverflowOp::from_spelling(stem).map(|op| Op::Overflowing(op, [a, b])))
                .or(check_named(stem).map(|kind| Op::Check(kind, [a, b]))),
            _ => None,
        };
        let op =
            op.ok_or_else(|| callee.unsupported(&format!("this call of `{}`", callee.text)))?;
        let value = self.emit_with(op, flags, ty);
        if stem.starts_with(TRAP) {
            self.scaffolding.traps.extend(self.func.as_inst(value));
        }
        Ok(value)
    }

    /// An intrinsic that is no operation of ours, spelt out in those that are.
    fn expansion(&mut self, stem: &str, args: &[Value], ty: Type) -> Option<Value> {
        if !matches!(ty, Type::Scalar(_) | Type::Vector(..)) {
            return None;
        }
        Some(match (stem, args) {
            ("llvm.ssa.copy" | "llvm.threadlocal.address", &[value])
            | ("llvm.expect", &[value, _])
            | ("llvm.expect.with.probability", &[value, _, _]) => value,
            ("llvm.is.constant", [_]) => self.func.int(ty, 0),
            ("llvm.fmuladd", &[a, b, c]) => {
                let product = self.binary(BinOp::FMul, a, b, ty);
                self.binary(BinOp::FAdd, product, c, ty)
            }
            ("llvm.fshl" | "llvm.fshr", &[high, low, count]) => {
                self.funnel_shift(stem == "llvm.fshl", [high, low, count], ty)
            }
            ("llvm.scmp" | "llvm.ucmp", &[a, b]) => {
                let [above, below] = [IntPred::Sgt, IntPred::Slt].map(|pred| {
                    let test = Op::Icmp(pred.with_signedness(stem == "llvm.scmp"), [a, b]);
                    let holds = self.emit(test, ty.with_lane(Scalar::I1));
                    self.emit(Op::Cast(CastOp::ZExt, holds), ty)
                });
                self.binary(BinOp::Sub, above, below, ty)
            }
            _ => return None,
        })
    }

    fn funnel_shift(&mut self, left: bool, [high, low, count]: [Value; 3], ty: Type) -> Value {
        let [zero, one, mask] = [0, 1, ty.bits() - 1].map(|n| self.func.int(ty, n.into()));
        if high == low {
            let count = if left { count } else { self.binary(BinOp::Sub, zero, count, ty) };
            return self.binary(BinOp::Rotl, high, count, ty);
        }
        // The far operand moves in two steps, so that no count reaches the width.
        let near_count = self.binary(BinOp::And, count, mask, ty);
        let far_count = self.binary(BinOp::Xor, near_count, mask, ty);
        let [(near_op, near), (far_op, far)] = match left {
            true => [(BinOp::Shl, high), (BinOp::LShr, low)],
            false => [(BinOp::LShr, low), (BinOp::Shl, high)],
        };
        let near = self.binary(near_op, near, near_count, ty);
        let far = self.binary(far_op, far, one, ty);
        let far = self.binary(far_op, far, far_count, ty);
        self.binary(BinOp::Or, near, far, ty)
    }

    fn binary(&mut self, op: BinOp, a: Value, b: Value, ty: Type) -> Value {
        self.emit(Op::Binary(op, [a, b]), ty)
    }
}

fn reduction_named(stem: &str) -> Option<BinOp> {
    let word = stem.strip_prefix(REDUCE)?;
    BinOp::from_spelling(word).or_else(|| BinOp::from_spelling(&format!("llvm.{word}")))
}
