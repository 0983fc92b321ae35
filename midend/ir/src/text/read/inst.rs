//! Instructions other than phis and calls. The verifier checks their types afterwards.

use super::attributes::skip_modifiers;
use super::body::BodyReader;
use super::constants::{Literal, aggregate};
use super::types::Shape;
use super::{Cursor, Result, Token};
use crate::text::spelling::{FLAGS, Spelled};
use crate::{
    AtomicOp, BinOp, CastOp, Flags, FloatPred, IntPred, Intrinsic, Op, Scalar, Type, UnOp, Value,
};

impl<'s> BodyReader<'_, 's> {
    /// Reads from the operation's word up to any metadata, and gives the result.
    pub(super) fn instruction(&mut self, at: &mut Cursor<'s>) -> Result<Option<Value>> {
        let start = *at;
        let word = at.take(Token::Word, "an instruction")?;
        let flags = flags(at);
        let (op, ty) = match word {
            "call" => return self.call(at),
            "tail" | "notail" => return at.expect("call").and_then(|()| self.call(at)),
            "br" | "switch" | "ret" | "unreachable" => {
                return self.terminator(word, at).map(|()| None);
            }
            "getelementptr" => return self.address(at, flags).map(Some),
            "fcmp" => return self.float_comparison(at).map(Some),
            "icmp" => {
                let pred = at.choose("a comparison", IntPred::from_spelling)?;
                let (args, ty) = self.two_operands(at)?;
                (Op::Icmp(pred, args), ty.with_lane(Scalar::I1))
            }
            "select" => {
                let args = self.typed_values(at)?;
                (Op::Select(args), self.func.ty(args[1]))
            }
            "freeze" | "fneg" => {
                let value = self.typed_value(at)?;
                let op =
                    if word == "fneg" { Op::Unary(UnOp::FNeg, value) } else { Op::Freeze(value) };
                (op, self.func.ty(value))
            }
            "extractvalue" | "extractelement" => {
                let whole = self.typed_value(at)?;
                let (index, member) = self.member_index(at, whole)?;
                (Op::Extract(whole, index), member.into())
            }
            "insertvalue" | "insertelement" => {
                let args: [Value; 2] = self.typed_values(at)?;
                (Op::Insert(args, self.member_index(at, args[0])?.0), self.func.ty(args[0]))
            }
            "shufflevector" => self.shuffle(at)?,
            "alloca" => self.alloca(at)?,
            "load" | "store" | "atomicrmw" | "cmpxchg" | "fence" => self.access(word, at)?,
            "phi" => return Err(start.error("phis must come first in their block")),
            _ => match (BinOp::from_spelling(word), cast_named(word)) {
                (Some(op), _) => {
                    self.two_operands(at).map(|(args, ty)| (Op::Binary(op, args), ty))?
                }
                (_, Some(op)) => {
                    let value = self.typed_value(at)?;
                    at.expect("to")?;
                    (Op::Cast(op, value), self.reader.value_type(at)?)
                }
                _ => return Err(start.unsupported(&format!("the instruction `{word}`"))),
            },
        };
        Ok(Some(self.emit_with(op, flags, ty)))
    }

    /// `T a, b`.
    fn two_operands(&mut self, at: &mut Cursor<'s>) -> Result<([Value; 2], Type)> {
        let ty = self.reader.value_type(at)?;
        let first = self.value(at, ty)?;
        at.expect(",")?;
        Ok(([first, self.value(at, ty)?], ty))
    }

    /// `T a, U b, ...`.
    fn typed_values<const N: usize>(&mut self, at: &mut Cursor<'s>) -> Result<[Value; N]> {
        let mut values = [self.typed_value(at)?; N];
        for value in &mut values[1..] {
            at.expect(",")?;
            *value = self.typed_value(at)?;
        }
        Ok(values)
    }

    fn float_comparison(&mut self, at: &mut Cursor<'s>) -> Result<Value> {
        let constant = matches!(at.text, "true" | "false").then(|| at.advance() == "true");
        let pred = match constant {
            Some(_) => FloatPred::Ord,
            None => at.choose("a comparison", FloatPred::from_spelling)?,
        };
        let (args, ty) = self.two_operands(at)?;
        let ty = ty.with_lane(Scalar::I1);
        Ok(match constant {
            Some(holds) => self.func.int(ty, holds.into()),
            None => self.emit(Op::Fcmp(pred, args), ty),
        })
    }

    /// `, 1` or `, i64 1`, with the type of that member of `whole`.
    fn member_index(&mut self, at: &mut Cursor<'s>, whole: Value) -> Result<(u8, Scalar)> {
        at.expect(",")?;
        let start = *at;
        let index = match at.token {
            Token::Integer => at.number()?,
            _ => self.reader.typed_integer(at)?.unsigned(),
        };
        let index = u8::try_from(index).unwrap_or(u8::MAX);
        let member = self.func.ty(whole).member(index.into());
        Ok((index, member.ok_or_else(|| start.error("there is no such member"))?))
    }

    fn shuffle(&mut self, at: &mut Cursor<'s>) -> Result<(Op, Type)> {
        let args: [Value; 2] = self.typed_values(at)?;
        at.expect(",")?;
        let start = *at;
        let (Type::Vector(lane, _), Type::Vector(Scalar::I32, count)) =
            (self.func.ty(args[0]), self.reader.value_type(at)?)
        else {
            return Err(start.error("a shuffle takes vectors"));
        };
        // Any lane will do in place of poison.
        let index = |literal| match literal {
            Literal::Bits(bits) => {
                u8::try_from(bits.unsigned()).map_err(|_| start.error("no such lane"))
            }
            Literal::Address(..) | Literal::Poison => Ok(0),
        };
        let mut lanes = Vec::new();
        if at.eat("zeroinitializer") || at.eat("undef") || at.eat("poison") {
            lanes.resize(count.into(), 0);
        } else if at.eat("splat") {
            lanes.resize(count.into(), index(self.reader.splat(at, Scalar::I32)?)?);
        } else {
            aggregate(at, count.into(), |at| {
                lanes.push(index(self.reader.typed_literal(at)?)?);
                Ok(())
            })?;
        }
        Ok((Op::Shuffle(args, lanes.into()), Type::Vector(lane, count)))
    }

    /// A `getelementptr`, as one step for each variable index and for each run of constant ones.
    fn address(&mut self, at: &mut Cursor<'s>, flags: Flags) -> Result<Value> {
        let mut layout = self.reader.layout(at)?;
        at.expect(",")?;
        at.expect("ptr")?;
        let base = self.value(at, Type::PTR)?;
        let mut steps: Vec<(Value, u64)> = Vec::new();
        while at.text == "," && at.next().token != Token::Metadata {
            at.advance();
            let (start, index) = (*at, self.typed_value(at)?);
            let index = self.resize(start, index, Type::I64, CastOp::SExt)?;
            if steps.is_empty() {
                steps.push((index, layout.size));
                continue;
            }
            let constant = self.func.as_int(index).map(|index| index.signed() as i64);
            let step = match (constant, &layout.shape) {
                (Some(constant), _) => layout
                    .member(constant)
                    .map(|(offset, member)| ((self.func.int(Type::I64, offset.into()), 1), member)),
                (None, Shape::Struct(_)) => None,
                (None, _) => layout.element().map(|element| ((index, element.size), element)),
            };
            let (step, member) = step.ok_or_else(|| start.error("there is no such member"))?;
            layout = member;
            steps.push(step);
            self.merge_last_steps(&mut steps);
        }
        Ok(steps.into_iter().fold(base, |base, (index, scale)| {
            self.emit_with(Op::PtrAdd { args: [base, index], scale, limit: None }, flags, Type::PTR)
        }))
    }

    fn merge_last_steps(&mut self, steps: &mut Vec<(Value, u64)>) {
        let [.., first, second] = steps[..] else { return };
        let bytes = |(index, scale): (Value, u64)| {
            self.func.as_int(index).map(|index| (index.signed() as i64).wrapping_mul(scale as i64))
        };
        let merged = match (bytes(first), bytes(second)) {
            (Some(0), _) => second,
            (_, Some(0)) => first,
            (Some(a), Some(b)) => (self.func.int(Type::I64, a.wrapping_add(b).into()), 1),
            _ => return,
        };
        steps.splice(steps.len() - 2.., [merged]);
    }

    /// An integer at another width.
    pub(super) fn resize(
        &mut self,
        at: Cursor,
        value: Value,
        to: Type,
        extend: CastOp,
    ) -> Result<Value> {
        let from = self.func.ty(value);
        if !from.is_int() {
            return Err(at.unexpected("an integer"));
        }
        let op = if from.bits() > to.bits() { CastOp::Trunc } else { extend };
        let cast = Op::Cast(op, value);
        Ok(match crate::eval::fold(&self.func, &cast, Flags::empty(), to) {
            _ if from == to => value,
            Some(constant) => self.func.constant(to, constant),
            None => self.emit(cast, to),
        })
    }

    fn alloca(&mut self, at: &mut Cursor<'s>) -> Result<(Op, Type)> {
        let (start, layout) = (*at, self.reader.layout(at)?);
        let mut size = u128::from(layout.size);
        if at.text == "," && at.next().token == Token::Word && at.next().text != "align" {
            at.advance();
            size = size.saturating_mul(self.reader.typed_integer(at)?.unsigned());
        }
        let size = size.try_into().map_err(|_| start.error("this slot is too large"))?;
        let align = alignment(at)?.unwrap_or(layout.align);
        Ok((Op::Alloca { size, align, local: None }, Type::PTR))
    }

    fn access(&mut self, word: &str, at: &mut Cursor<'s>) -> Result<(Op, Type)> {
        let is_atomic = at.eat("atomic");
        at.eat("weak");
        let volatile = at.eat("volatile");
        let atomic = |op, args: &[Value]| Op::Intrinsic(Intrinsic::Atomic(op), args.to_vec());
        let access = match word {
            "load" => {
                let ty = self.reader.value_type(at)?;
                at.expect(",")?;
                let address = self.typed_value(at)?;
                let plain = Op::Load { address, volatile };
                (if is_atomic { atomic(AtomicOp::Load, &[address]) } else { plain }, ty)
            }
            "store" => {
                let [value, address] = self.typed_values(at)?;
                let plain = Op::Store { args: [address, value], volatile };
                (
                    if is_atomic { atomic(AtomicOp::Store, &[address, value]) } else { plain },
                    Type::Void,
                )
            }
            "atomicrmw" => {
                let op =
                    at.choose("`xchg`, `add`, `sub`, `and`, `or` or `xor`", |word| match word {
                        "xchg" => Some(AtomicOp::Exchange),
                        _ => BinOp::from_spelling(word).map(AtomicOp::Modify),
                    })?;
                let args: [Value; 2] = self.typed_values(at)?;
                (atomic(op, &args), self.func.ty(args[1]))
            }
            "cmpxchg" => {
                let args: [Value; 3] = self.typed_values(at)?;
                let old = self.func.ty(args[1]).member(0).unwrap_or(Scalar::I1);
                (atomic(AtomicOp::CompareExchange, &args), Type::Pair(old, Scalar::I1))
            }
            _ => (atomic(AtomicOp::Fence, &[]), Type::Void),
        };
        // Every ordering is strengthened to sequential consistency.
        while let "syncscope" | "unordered" | "monotonic" | "acquire" | "release" | "acq_rel"
        | "seq_cst" = at.text
        {
            at.advance();
            at.skip_parentheses()?;
        }
        alignment(at).map(|_| access)
    }

    fn terminator(&mut self, word: &str, at: &mut Cursor<'s>) -> Result<()> {
        let (op, targets) = match word {
            "unreachable" => (Op::Unreachable, Vec::new()),
            "ret" if at.eat("void") => (Op::Return(None), Vec::new()),
            "ret" => (Op::Return(Some(self.typed_value(at)?)), Vec::new()),
            "br" if at.text == "label" => (Op::Jump, vec![self.label(at)?]),
            _ => {
                let value = self.typed_value(at)?;
                at.expect(",")?;
                let (mut targets, mut cases) = (vec![self.label(at)?], Vec::new());
                if word == "br" {
                    at.expect(",")?;
                    targets.push(self.label(at)?);
                    (Op::Branch(value), targets)
                } else {
                    at.expect("[")?;
                    while !at.eat("]") {
                        cases.push(self.reader.typed_integer(at)?);
                        at.expect(",")?;
                        targets.push(self.label(at)?);
                    }
                    (Op::Switch(value, cases), targets)
                }
            }
        };
        self.terminate(op, &targets);
        Ok(())
    }
}

fn flags(at: &mut Cursor) -> Flags {
    let mut found = Flags::empty();
    skip_modifiers(at);
    loop {
        match FLAGS.iter().find(|(_, word)| *word == at.text) {
            Some((flag, _)) => found |= *flag,
            None if at.text == "nusw" => {}
            None => return found,
        }
        at.advance();
    }
}

/// Out of range LLVM's plain conversions give poison, for which ours may give a limit.
fn cast_named(word: &str) -> Option<CastOp> {
    match word {
        "fptosi" => Some(CastOp::FpToSi),
        "fptoui" => Some(CastOp::FpToUi),
        "ptrtoaddr" => Some(CastOp::PtrToInt),
        _ => CastOp::from_spelling(word),
    }
}

fn alignment(at: &mut Cursor) -> Result<Option<u32>> {
    if at.text != "," || at.next().text != "align" {
        return Ok(None);
    }
    *at = at.next().next();
    at.alignment().map(Some)
}
