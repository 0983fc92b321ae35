//! Constants, as operands and as the contents of variables.

use super::cursor::{name_of, string_bytes};
use super::types::{Layout, Shape};
use super::{Cursor, Reader, Result, Token};
use crate::{Initializer, Int, Relocation, Scalar, Symbol};

/// No byte of an initialiser that lies this far in may be other than zero.
const INITIALIZER_LIMIT: u64 = 1 << 30;

/// A scalar constant.
#[derive(Clone, Copy)]
pub(super) enum Literal {
    Bits(Int),
    /// An address, or in an `i64` its bits, this many bytes into a symbol.
    Address(Symbol, i64),
    Poison,
}

impl<'s> Reader<'s> {
    pub(super) fn literal(&mut self, at: &mut Cursor<'s>, ty: Scalar) -> Result<Literal> {
        let start = *at;
        at.advance();
        let bits = |value: i128| Ok(Literal::Bits(Int::new(ty.bits(), value)));
        let mismatch = || start.unexpected(&format!("a constant of type {ty}"));
        match (start.token, start.text) {
            (Token::Integer, text) if ty.is_int() => {
                integer(text, ty.bits()).map(Literal::Bits).ok_or_else(mismatch)
            }
            (Token::Float, text) if ty.is_float() => {
                float(text, ty.bits()).map(Literal::Bits).ok_or_else(mismatch)
            }
            (Token::Global, _) if ty == Scalar::Ptr => Ok(Literal::Address(self.symbol(start)?, 0)),
            (_, "true" | "false") if ty == Scalar::I1 => bits((start.text == "true").into()),
            (_, "null") if ty == Scalar::Ptr => bits(0),
            (_, "undef" | "zeroinitializer") => bits(0),
            (_, "poison") => Ok(Literal::Poison),
            (_, "getelementptr") if ty == Scalar::Ptr => {
                self.nested(start, |reader| reader.constant_address(at))
            }
            (_, "inttoptr" | "ptrtoint") if !ty.is_float() => {
                self.nested(start, |reader| reader.constant_cast(at, ty))
            }
            (Token::Word, word) if at.text == "(" => {
                Err(start.unsupported(&format!("a constant `{word}`")))
            }
            _ => Err(mismatch()),
        }
    }

    pub(super) fn typed_literal(&mut self, at: &mut Cursor<'s>) -> Result<Literal> {
        let start = *at;
        match self.layout(at)?.shape {
            Shape::Scalar(ty) => self.literal(at, ty),
            _ => Err(start.unexpected("a scalar type")),
        }
    }

    pub(super) fn typed_integer(&mut self, at: &mut Cursor<'s>) -> Result<Int> {
        let start = at.next();
        if start.token == Token::Local {
            return Err(start.unsupported("a variable in this place"));
        }
        match self.typed_literal(at)? {
            Literal::Bits(bits) => Ok(bits),
            Literal::Address(..) | Literal::Poison => Err(start.unexpected("a number")),
        }
    }

    pub(super) fn symbol(&self, name: Cursor) -> Result<Symbol> {
        let found = self.module.symbols.find(&name_of(name.text));
        found.ok_or_else(|| name.error(format!("`{}` is not declared", name.text)))
    }

    /// `getelementptr (T, ptr base, index...)`, after its first word.
    fn constant_address(&mut self, at: &mut Cursor<'s>) -> Result<Literal> {
        while at.eat("inbounds") || at.eat("nuw") || at.eat("nusw") {}
        at.expect("(")?;
        let mut layout = self.layout(at)?;
        at.expect(",")?;
        at.expect("ptr")?;
        let base = self.literal(at, Scalar::Ptr)?;
        let mut offset: i64 = 0;
        if at.eat(",") {
            offset = (self.typed_integer(at)?.signed() as i64).wrapping_mul(layout.size as i64);
        }
        while at.eat(",") {
            let start = *at;
            let member = layout.member(self.typed_integer(at)?.signed() as i64);
            let (step, member) = member.ok_or_else(|| start.error("there is no such member"))?;
            (offset, layout) = (offset.wrapping_add(step), member);
        }
        at.expect(")")?;
        Ok(match base {
            Literal::Bits(bits) => Literal::Bits(Int::new(64, bits.signed() + i128::from(offset))),
            Literal::Address(symbol, addend) => {
                Literal::Address(symbol, addend.wrapping_add(offset))
            }
            Literal::Poison => Literal::Poison,
        })
    }

    /// `(T value to U)`, between integers and pointers.
    fn constant_cast(&mut self, at: &mut Cursor<'s>, to: Scalar) -> Result<Literal> {
        let start = *at;
        at.expect("(")?;
        let value = self.typed_literal(at)?;
        at.expect("to")?;
        at.expect(&to.to_string())?;
        at.expect(")")?;
        match value {
            Literal::Bits(bits) => Ok(Literal::Bits(Int::from_bits(to.bits(), bits.unsigned()))),
            Literal::Address(..) if to.bits() != 64 => Err(start.unsupported("part of an address")),
            Literal::Address(..) | Literal::Poison => Ok(value),
        }
    }

    /// Reads a constant of this layout into `contents`, at `offset`.
    pub(super) fn initialize(
        &mut self,
        at: &mut Cursor<'s>,
        layout: &Layout,
        offset: u64,
        contents: &mut Initializer,
    ) -> Result<()> {
        let start = *at;
        if at.eat("zeroinitializer") || at.eat("undef") || at.eat("poison") {
            return Ok(());
        }
        match layout.shape {
            Shape::Scalar(ty) => store(start, self.literal(at, ty)?, offset, contents),
            Shape::Vector(lane, count) if at.eat("splat") => {
                let value = self.splat(at, lane)?;
                let mut offsets = (0..count.into()).map(|index: u64| offset + index * lane.bytes());
                offsets.try_for_each(|offset| store(start, value, offset, contents))
            }
            Shape::Array(..) if at.token == Token::String => match string_bytes(at.advance()) {
                bytes if bytes.len() as u64 == layout.size => put(start, &bytes, offset, contents),
                _ => Err(start.error("the length of this string is not that of its type")),
            },
            _ => {
                let mut index = 0;
                aggregate(at, layout.member_count(), |at| {
                    let (start, written) = (*at, self.layout(at)?);
                    let member = layout.member(index).filter(|(_, m)| m.size == written.size);
                    let (step, _) =
                        member.ok_or_else(|| start.error("this member does not fit"))?;
                    index += 1;
                    let offset = offset + step as u64;
                    self.nested(start, |reader| reader.initialize(at, &written, offset, contents))
                })
            }
        }
    }

    /// `(T value)`, after `splat`.
    pub(super) fn splat(&mut self, at: &mut Cursor<'s>, lane: Scalar) -> Result<Literal> {
        at.expect("(")?;
        at.expect(&lane.to_string())?;
        let value = self.literal(at, lane)?;
        at.expect(")").map(|()| value)
    }
}

/// Reads exactly `count` members in any kind of brackets.
pub(super) fn aggregate<'s>(
    at: &mut Cursor<'s>,
    count: u64,
    mut member: impl FnMut(&mut Cursor<'s>) -> Result<()>,
) -> Result<()> {
    let start = *at;
    let is_packed = at.text == "<" && at.next().text == "{" && at.eat("<");
    let close = at.choose("a constant", |open| match open {
        "[" => Some("]"),
        "{" => Some("}"),
        "<" => Some(">"),
        _ => None,
    })?;
    let miscounted = || start.error(format!("expected {count} members"));
    let mut missing = count;
    at.list(close, |at| {
        missing = missing.checked_sub(1).ok_or_else(miscounted)?;
        member(at)
    })?;
    if is_packed {
        at.expect(">")?;
    }
    (missing == 0).ok_or_else(miscounted)
}

fn store(at: Cursor, value: Literal, offset: u64, contents: &mut Initializer) -> Result<()> {
    match value {
        Literal::Bits(bits) => {
            let size = bits.width().div_ceil(8) as usize;
            put(at, &bits.unsigned().to_le_bytes()[..size], offset, contents)
        }
        Literal::Address(symbol, addend) => {
            contents.relocations.push(Relocation { offset, symbol, addend });
            put(at, &[0; 8], offset, contents)
        }
        Literal::Poison => Ok(()),
    }
}

fn put(at: Cursor, bytes: &[u8], offset: u64, contents: &mut Initializer) -> Result<()> {
    if offset > INITIALIZER_LIMIT {
        return Err(at.error(format!("this lies over {INITIALIZER_LIMIT} bytes into its variable")));
    }
    contents.bytes.resize(offset as usize, 0);
    contents.bytes.extend_from_slice(bytes);
    Ok(())
}

/// A number that fits the width in its signed or its unsigned reading.
fn integer(text: &str, width: u32) -> Option<Int> {
    if text.starts_with('-') {
        let value: i128 = text.parse().ok()?;
        Some(Int::new(width, value)).filter(|int| int.signed() == value)
    } else {
        let value: u128 = text.parse().ok()?;
        Some(Int::from_bits(width, value)).filter(|int| int.unsigned() == value)
    }
}

fn float(text: &str, width: u32) -> Option<Int> {
    let Some(digits) = text.strip_prefix("0x") else {
        return Some(Int::from_float(width, text.parse().ok()?));
    };
    let raw = u64::from_str_radix(digits, 16).ok()?;
    Some(match width {
        64 => Int::from_bits(64, raw.into()),
        // Converting would disturb the payload.
        _ if f64::from_bits(raw).is_nan() => {
            Int::from_bits(32, ((raw >> 63) << 31 | 0xff << 23 | raw >> 29 & 0x7f_ffff).into())
        }
        _ => Int::from_float(32, f64::from_bits(raw)),
    })
}
