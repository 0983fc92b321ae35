//! The operands of instructions: names, which may come before their definitions, and constants.

use super::body::BodyReader;
use super::constants::{Literal, aggregate};
use super::cursor::name_of;
use super::{Cursor, Result, Token};
use crate::{CastOp, Const, Loc, Op, Scalar, Type, Value};

impl<'s> BodyReader<'_, 's> {
    pub(super) fn typed_value(&mut self, at: &mut Cursor<'s>) -> Result<Value> {
        let ty = self.reader.value_type(at)?;
        self.value(at, ty)
    }

    pub(super) fn value(&mut self, at: &mut Cursor<'s>, ty: Type) -> Result<Value> {
        match ty {
            _ if at.token == Token::Local => self.local(std::mem::replace(at, at.next()), ty),
            Type::Scalar(scalar) => {
                let literal = self.reader.literal(at, scalar)?;
                Ok(self.scalar_constant(literal, scalar))
            }
            _ if at.eat("poison") => Ok(self.func.poison(ty)),
            _ => self.compound_constant(at, ty),
        }
    }

    fn local(&mut self, name: Cursor<'s>, ty: Type) -> Result<Value> {
        let key = name_of(name.text);
        let value = match self.values.get(&key) {
            Some(&value) => value,
            None => {
                let (func, stand_ins) = (&mut self.func, &mut self.stand_ins);
                let entry = self.undefined.entry(key).or_insert_with(|| {
                    let op = Op::Freeze(func.poison(ty));
                    stand_ins.push(func.append(func.entry(), op, ty, Loc::default()));
                    (stand_ins[stand_ins.len() - 1], name)
                });
                entry.0.value()
            }
        };
        self.expect_type(name, value, ty).map(|()| value)
    }

    pub(super) fn expect_type(&self, name: Cursor, value: Value, ty: Type) -> Result<()> {
        match self.func.ty(value) {
            actual if actual == ty => Ok(()),
            actual => Err(name.error(format!("`{}` has type {actual}, not {ty}", name.text))),
        }
    }

    fn scalar_constant(&mut self, literal: Literal, ty: Scalar) -> Value {
        match literal {
            Literal::Bits(bits) => self.func.constant(ty.into(), Const::Bits(bits)),
            Literal::Poison => self.func.poison(ty.into()),
            Literal::Address(symbol, offset) => {
                let mut address = self.func.address_of(symbol);
                if offset != 0 {
                    let args = [address, self.func.int(Type::I64, offset.into())];
                    address = self.emit(Op::PtrAdd { args, scale: 1, limit: None }, Type::PTR);
                }
                match ty {
                    Scalar::Ptr => address,
                    _ => self.emit(Op::Cast(CastOp::PtrToInt, address), ty.into()),
                }
            }
        }
    }

    /// A vector, a pair or an array. Unless all its lanes are equal, it is built member by member.
    fn compound_constant(&mut self, at: &mut Cursor<'s>, ty: Type) -> Result<Value> {
        let types = ty.members();
        let members: Vec<Value> = if at.eat("zeroinitializer") || at.eat("undef") {
            types.map(|member| self.func.int(member.into(), 0)).collect()
        } else if ty.is_vector() && at.eat("splat") {
            let literal = self.reader.splat(at, ty.lane())?;
            vec![self.scalar_constant(literal, ty.lane()); ty.member_count()]
        } else {
            let (mut types, mut members) = (types, Vec::new());
            aggregate(at, ty.member_count() as u64, |at| {
                let member = types.next().unwrap_or(Scalar::I8);
                at.expect(&member.to_string())?;
                let literal = self.reader.literal(at, member)?;
                members.push(self.scalar_constant(literal, member));
                Ok(())
            })?;
            members
        };
        if let Some(bits @ Const::Bits(_)) = self.func.as_const(members[0])
            && ty.is_vector()
            && members.iter().all(|&member| member == members[0])
        {
            return Ok(self.func.constant(ty, bits));
        }
        let empty = self.func.poison(ty);
        let indexed = members.into_iter().zip(0..);
        Ok(indexed.fold(empty, |whole, (member, i)| self.emit(Op::Insert([whole, member], i), ty)))
    }
}
