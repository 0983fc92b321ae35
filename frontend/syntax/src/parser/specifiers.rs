//! Declaration specifiers (C17 6.7.1 to 6.7.5): the words before a declarator, in any order.

use chumsky::prelude::*;

use super::attribute::attributes;
use super::declarator::type_name;
use super::expression::type_or_expression;
use super::lookahead::is_type_keyword;
use super::rule::{Cursor, Parsed, Rule, Steps};
use super::state::State;
use super::tags::{enum_specifier, record_specifier};
use crate::ast::{BasicType, Identifier, Qualifiers, Specifiers, StorageClass, TypeSpecifier};
use crate::{Diagnostic, Keyword, Punct, Span, TokenKind};

/// Reads specifiers, and reports a missing type. `what` names the construct that they begin.
pub(super) fn specifiers<'a>(what: &'static str) -> impl Rule<'a, Specifiers> {
    custom(move |cursor: &mut Cursor<'a, '_>| {
        let start = cursor.position();
        let mut reader = Reader::new();
        while reader.read_one(cursor)? {}
        let end = cursor.position();
        Ok(reader.finish(cursor.state(), start, end, what))
    })
}

/// Adds the qualifier that `keyword` is, if it is one.
pub(super) fn add_qualifier(qualifiers: &mut Qualifiers, keyword: Keyword) -> bool {
    *match keyword {
        Keyword::Const => &mut qualifiers.is_const,
        Keyword::Volatile => &mut qualifiers.is_volatile,
        Keyword::Restrict => &mut qualifiers.is_restrict,
        Keyword::Atomic => &mut qualifiers.is_atomic,
        _ => return false,
    } = true;
    true
}

struct Reader {
    specifiers: Specifiers,
    words: TypeWords,
    /// A type specifier that can be combined with no other.
    whole_type: Option<TypeSpecifier>,
    has_conflict: bool,
}

impl Reader {
    fn new() -> Self {
        let specifiers = Specifiers {
            ty: TypeSpecifier::Error,
            qualifiers: Qualifiers::default(),
            storage: None,
            is_thread_local: false,
            is_inline: false,
            is_noreturn: false,
            alignments: Vec::new(),
            attributes: Vec::new(),
            span: Span::default(),
        };
        Self { specifiers, words: TypeWords::default(), whole_type: None, has_conflict: false }
    }

    fn has_type(&self) -> bool {
        self.whole_type.is_some() || self.words != TypeWords::default()
    }

    /// Reads one specifier, if one is next.
    fn read_one(&mut self, cursor: &mut Cursor) -> Parsed<bool> {
        let position = cursor.position();
        if cursor.state().starts_attributes(position) {
            self.specifiers.attributes.extend(cursor.parse(attributes())?);
            return Ok(true);
        }
        match cursor.upcoming() {
            Some(TokenKind::Keyword(keyword)) => self.read_keyword(cursor, keyword),
            Some(TokenKind::Identifier(name)) if !self.has_type() => {
                let state = cursor.state();
                let identifier = Identifier { name, span: state.span_at(position) };
                self.whole_type = named_type(state, identifier, position);
                if self.whole_type.is_some() {
                    cursor.skip();
                }
                Ok(self.whole_type.is_some())
            }
            _ => Ok(false),
        }
    }

    fn read_keyword(&mut self, cursor: &mut Cursor, keyword: Keyword) -> Parsed<bool> {
        let position = cursor.position();
        let state: &mut State = cursor.state();
        if !state.starts_specifiers(position) || self.has_type() && lacks_semicolon(state, position)
        {
            return Ok(false);
        }
        let has_operand = state.is_punct(position + 1, Punct::LeftParen);
        let ty = match keyword {
            Keyword::Struct | Keyword::Union => {
                TypeSpecifier::Record(cursor.parse(record_specifier())?)
            }
            Keyword::Enum => TypeSpecifier::Enum(cursor.parse(enum_specifier())?),
            _ => {
                cursor.skip();
                match keyword {
                    Keyword::Atomic if has_operand => {
                        TypeSpecifier::Atomic(cursor.parse(type_name().operands())?)
                    }
                    Keyword::Typeof => {
                        TypeSpecifier::TypeOf(cursor.parse(type_or_expression().operands())?)
                    }
                    Keyword::TypeofUnqual => TypeSpecifier::TypeOfUnqualified(
                        cursor.parse(type_or_expression().operands())?,
                    ),
                    Keyword::AutoType => TypeSpecifier::Inferred,
                    Keyword::Alignas => {
                        self.specifiers
                            .alignments
                            .push(cursor.parse(type_or_expression().operands())?);
                        return Ok(true);
                    }
                    _ => {
                        self.add_word(cursor.state(), keyword, position);
                        return Ok(true);
                    }
                }
            }
        };
        if self.has_type() {
            self.conflict(cursor.state(), keyword, position);
        }
        self.whole_type = Some(ty);
        Ok(true)
    }

    /// Adds a keyword that has no operand.
    fn add_word(&mut self, state: &mut State, keyword: Keyword, position: usize) {
        let specifiers = &mut self.specifiers;
        let mut set_storage = |class| specifiers.storage.replace(class).is_none();
        let fits = match keyword {
            Keyword::Typedef => set_storage(StorageClass::Typedef),
            Keyword::Extern => set_storage(StorageClass::Extern),
            Keyword::Static => set_storage(StorageClass::Static),
            Keyword::Auto => set_storage(StorageClass::Auto),
            Keyword::Register => set_storage(StorageClass::Register),
            Keyword::ThreadLocal | Keyword::Inline | Keyword::Noreturn => {
                specifiers.is_thread_local |= keyword == Keyword::ThreadLocal;
                specifiers.is_inline |= keyword == Keyword::Inline;
                specifiers.is_noreturn |= keyword == Keyword::Noreturn;
                true
            }
            _ if add_qualifier(&mut specifiers.qualifiers, keyword) => true,
            _ => self.whole_type.is_none() && self.words.add(keyword),
        };
        if !fits {
            self.conflict(state, keyword, position);
        }
    }

    fn conflict(&mut self, state: &mut State, keyword: Keyword, position: usize) {
        let is_unknown = matches!(self.whole_type, Some(TypeSpecifier::Error));
        if !std::mem::replace(&mut self.has_conflict, true) && !is_unknown {
            let message =
                format!("'{}' cannot be combined with the specifiers before it", keyword.as_str());
            state.report(position, Diagnostic::error(state.span_at(position), message));
        }
    }

    fn finish(self, state: &mut State, start: usize, end: usize, what: &str) -> Specifiers {
        let ty = if self.has_conflict {
            TypeSpecifier::Error
        } else if self.has_type() {
            self.whole_type.or_else(|| self.words.resolve()).unwrap_or(TypeSpecifier::Error)
        } else if self.specifiers.storage == Some(StorageClass::Auto) {
            TypeSpecifier::Inferred
        } else {
            report_missing_type(state, start, end, what);
            TypeSpecifier::Error
        };
        Specifiers { ty, span: state.span_of(start..end), ..self.specifiers }
    }
}

/// After `struct s { ... }`, a second type means that a `;` was forgotten.
fn lacks_semicolon(state: &State, position: usize) -> bool {
    let keywords = (position..).map_while(|position| match state.kind_at(position) {
        Some(TokenKind::Keyword(keyword)) => Some(keyword),
        _ => None,
    });
    state.is_punct(position - 1, Punct::RightBrace) && keywords.into_iter().any(is_type_keyword)
}

/// The type that an identifier names, or `None` if it must be the name that is being declared.
fn named_type(state: &mut State, identifier: Identifier, position: usize) -> Option<TypeSpecifier> {
    if state.is_typedef(identifier.name, position) {
        let builtin = state.source.builtins.type_named(identifier.name);
        return Some(builtin.map_or(TypeSpecifier::TypedefName(identifier), TypeSpecifier::Basic));
    }
    let next = position + 1;
    let is_declared_name = match state.kind_at(next) {
        Some(TokenKind::Punct(Punct::LeftParen)) => !state.is_punct(next + 1, Punct::Star),
        Some(TokenKind::Punct(Punct::Equal | Punct::Semicolon | Punct::LeftBracket)) => true,
        _ => false,
    };
    (!is_declared_name).then(|| {
        state.unknown_type(identifier, position);
        TypeSpecifier::Error
    })
}

fn report_missing_type(state: &mut State, start: usize, end: usize, what: &str) {
    if start == end && !state.is_identifier(end) {
        return state.expected(what, end);
    }
    let error = Diagnostic::error(state.span_at(end), "the type is missing from this declaration");
    state.report(end, error.with_note("implicit 'int' is not supported").with_help("write 'int'"));
}

/// The keywords that name a basic type together.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct TypeWords {
    base: Option<Keyword>,
    sign: Option<Keyword>,
    shorts: u8,
    longs: u8,
    is_complex: bool,
}

impl TypeWords {
    /// Adds a keyword, unless no type could result.
    fn add(&mut self, keyword: Keyword) -> bool {
        let mut words = *self;
        let is_repeated = match keyword {
            Keyword::Signed | Keyword::Unsigned => words.sign.replace(keyword).is_some(),
            Keyword::Complex => std::mem::replace(&mut words.is_complex, true),
            Keyword::Short | Keyword::Long => {
                words.shorts += u8::from(keyword == Keyword::Short);
                words.longs += u8::from(keyword == Keyword::Long);
                false
            }
            _ => words.base.replace(keyword).is_some(),
        };
        let fits = !is_repeated && words.resolve().is_some();
        if fits {
            *self = words;
        }
        fits
    }

    /// C17 6.7.2p2.
    fn resolve(self) -> Option<TypeSpecifier> {
        use BasicType::*;
        let is_unsigned = self.sign == Some(Keyword::Unsigned);
        let by_sign = |signed, unsigned| if is_unsigned { unsigned } else { signed };
        let basic = match (self.base, self.sign, self.shorts, self.longs) {
            (None, None, 0, 0) => Double,
            (None | Some(Keyword::Int), _, 0, 0) => by_sign(Int, UnsignedInt),
            (None | Some(Keyword::Int), _, 1, 0) => by_sign(Short, UnsignedShort),
            (None | Some(Keyword::Int), _, 0, 1) => by_sign(Long, UnsignedLong),
            (None | Some(Keyword::Int), _, 0, 2) => by_sign(LongLong, UnsignedLongLong),
            (Some(Keyword::Int128), _, 0, 0) => by_sign(Int128, UnsignedInt128),
            (Some(Keyword::Char), None, 0, 0) => Char,
            (Some(Keyword::Char), _, 0, 0) => by_sign(SignedChar, UnsignedChar),
            (Some(Keyword::Void), None, 0, 0) => Void,
            (Some(Keyword::Bool), None, 0, 0) => Bool,
            (Some(Keyword::Float), None, 0, 0) => Float,
            (Some(Keyword::Double), None, 0, 0) => Double,
            (Some(Keyword::Double), None, 0, 1) => LongDouble,
            _ => return None,
        };
        match basic {
            _ if !self.is_complex => Some(TypeSpecifier::Basic(basic)),
            Void | Bool => None,
            _ => Some(TypeSpecifier::Complex(basic)),
        }
    }
}
