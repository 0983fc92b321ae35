//! LLVM's types, of which aggregates matter only for their layout.

use std::rc::Rc;

use super::{Cursor, Reader, Result, Token};
use crate::text::spelling::Spelled;
use crate::{Scalar, Type};

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub(super) shape: Shape,
    pub(super) size: u64,
    pub(super) align: u32,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    Array(Rc<Layout>, u64),
    /// Each member with its offset.
    Struct(Rc<[(u64, Layout)]>),
}

impl Layout {
    const VOID: Self = Self { shape: Shape::Void, size: 0, align: 1 };

    fn scalar(scalar: Scalar) -> Self {
        Self { shape: Shape::Scalar(scalar), size: scalar.bytes(), align: scalar.bytes() as u32 }
    }

    fn as_scalar(&self) -> Option<Scalar> {
        if let Shape::Scalar(scalar) = self.shape { Some(scalar) } else { None }
    }

    /// The type of a value with this layout, if values can have it.
    pub(super) fn as_type(&self) -> Option<Type> {
        match &self.shape {
            Shape::Void => Some(Type::Void),
            Shape::Scalar(scalar) => Some(Type::Scalar(*scalar)),
            Shape::Vector(lane, count) => Some(Type::Vector(*lane, *count)),
            Shape::Array(member, count @ 1..=4) => {
                Some(Type::Array(member.as_scalar()?, *count as u8))
            }
            Shape::Array(..) => None,
            Shape::Struct(members) => match &members[..] {
                [(_, first), (_, second)] => {
                    Some(Type::Pair(first.as_scalar()?, second.as_scalar()?))
                }
                _ => None,
            },
        }
    }

    /// The layout of any element of an array or a vector.
    pub(super) fn element(&self) -> Option<Layout> {
        match &self.shape {
            Shape::Array(element, _) => Some(Layout::clone(element)),
            Shape::Vector(lane, _) => Some(Self::scalar(*lane)),
            Shape::Void | Shape::Scalar(_) | Shape::Struct(_) => None,
        }
    }

    pub(super) fn member_count(&self) -> u64 {
        match &self.shape {
            Shape::Void | Shape::Scalar(_) => 0,
            Shape::Vector(_, count) => (*count).into(),
            Shape::Array(_, count) => *count,
            Shape::Struct(members) => members.len() as u64,
        }
    }

    /// The offset and the layout of a field, or of an element even if that is out of bounds.
    pub(super) fn member(&self, index: i64) -> Option<(i64, Layout)> {
        if let Shape::Struct(members) = &self.shape {
            let (offset, member) = members.get(usize::try_from(index).ok()?)?;
            return Some((*offset as i64, member.clone()));
        }
        self.element().map(|element| (index.wrapping_mul(element.size as i64), element))
    }
}

/// Keeps sums of sizes far from overflow.
const SIZE_LIMIT: u64 = 1 << 60;

impl<'s> Reader<'s> {
    /// The type of a value, or `void`.
    pub(super) fn result_type(&mut self, at: &mut Cursor<'s>) -> Result<Type> {
        let start = *at;
        self.layout(at)?.as_type().ok_or_else(|| start.unsupported("a value of this type"))
    }

    pub(super) fn value_type(&mut self, at: &mut Cursor<'s>) -> Result<Type> {
        let start = *at;
        match self.result_type(at)? {
            Type::Void => Err(start.unexpected("the type of a value")),
            ty => Ok(ty),
        }
    }

    pub(super) fn layout(&mut self, at: &mut Cursor<'s>) -> Result<Layout> {
        let start = *at;
        at.advance();
        let layout = match Scalar::from_spelling(start.text) {
            Some(scalar) => Layout::scalar(scalar),
            None => self.nested(start, |reader| reader.compound_layout(start, at))?,
        };
        match at.text {
            "addrspace" => Err(at.unsupported("an address space")),
            "*" => Err(at.unsupported("a typed pointer")),
            _ if layout.size > SIZE_LIMIT => Err(start.error("this type is too large")),
            _ => Ok(layout),
        }
    }

    fn compound_layout(&mut self, start: Cursor<'s>, at: &mut Cursor<'s>) -> Result<Layout> {
        match start.text {
            "void" | "opaque" => Ok(Layout::VOID),
            "{" => self.struct_layout(at, false),
            "<" if at.eat("{") => {
                let layout = self.struct_layout(at, true)?;
                at.expect(">").map(|()| layout)
            }
            "<" | "[" => {
                let count: u64 = at.number()?;
                at.expect("x")?;
                let element = self.layout(at)?;
                let (size, align) = (element.size.saturating_mul(count), element.align);
                if start.text == "[" {
                    at.expect("]")?;
                    return Ok(Layout { shape: Shape::Array(element.into(), count), size, align });
                }
                at.expect(">")?;
                let (Some(lane), 1..=128) = (element.as_scalar(), count) else {
                    return Err(start.unsupported("this vector type"));
                };
                let size = size.next_power_of_two();
                Ok(Layout { shape: Shape::Vector(lane, count as u8), size, align: size as u32 })
            }
            _ if start.token == Token::Local => self.named_layout(start),
            _ if is_foreign_type(start.text) => {
                Err(start.unsupported(&format!("the type `{}`", start.text)))
            }
            _ => Err(start.unexpected("a type")),
        }
    }

    fn struct_layout(&mut self, at: &mut Cursor<'s>, packed: bool) -> Result<Layout> {
        let (mut members, mut size, mut align) = (Vec::new(), 0u64, 1);
        at.list("}", |at| {
            let member = self.layout(at)?;
            let member_align = if packed { 1 } else { member.align };
            let offset = size.next_multiple_of(member_align.into());
            (size, align) = ((offset + member.size).min(2 * SIZE_LIMIT), align.max(member_align));
            members.push((offset, member));
            Ok(())
        })?;
        let size = size.next_multiple_of(align.into());
        Ok(Layout { shape: Shape::Struct(members.into()), size, align })
    }

    fn named_layout(&mut self, name: Cursor<'s>) -> Result<Layout> {
        if let Some(layout) = self.layouts.get(name.text) {
            return Ok(layout.clone());
        }
        let mut definition = self.look_up(name)?;
        definition.expect("type")?;
        let layout = self.layout(&mut definition)?;
        self.layouts.insert(name.text, layout.clone());
        Ok(layout)
    }
}

fn is_foreign_type(word: &str) -> bool {
    word.strip_prefix('i').is_some_and(|width| width.parse::<u32>().is_ok())
        || matches!(word, "half" | "bfloat" | "fp128" | "x86_fp80" | "token" | "metadata" | "label")
}
