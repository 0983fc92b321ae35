//! Types as C spells them, for messages.

use jib_syntax::{Name, Names};

use super::{Length, Qualifiers, Signature, Type, TypeKind, Types};

/// Typedefs let a short program name a type whose spelling is exponentially long.
const LONGEST_SPELLING: usize = 400;

impl Qualifiers {
    /// The keywords, with spaces between them.
    pub fn spelling(self) -> String {
        let keywords = [
            (Self::CONST, "const"),
            (Self::VOLATILE, "volatile"),
            (Self::RESTRICT, "restrict"),
            (Self::ATOMIC, "_Atomic"),
        ];
        let present = keywords.into_iter().filter(|&(qualifier, _)| self.contains(qualifier));
        present.map(|(_, keyword)| keyword).collect::<Vec<_>>().join(" ")
    }
}

impl Types {
    /// `ty` in quotes, and what its typedef names stand for: `'size_t' (aka 'unsigned long')`.
    pub fn quoted(&self, ty: Type, names: &Names) -> String {
        let spell = |expand| Speller { types: self, names, expand }.spell(ty, String::new());
        let (written, expanded) = (spell(false), spell(true));
        if written == expanded {
            format!("'{written}'")
        } else {
            format!("'{written}' (aka '{expanded}')")
        }
    }
}

#[derive(Clone, Copy)]
struct Speller<'a> {
    types: &'a Types,
    names: &'a Names,
    /// Whether to look through typedefs.
    expand: bool,
}

impl Speller<'_> {
    /// Declarators read inside out, so each derivation wraps what has been written so far.
    fn spell(self, mut ty: Type, mut declarator: String) -> String {
        let base = loop {
            if declarator.len() > LONGEST_SPELLING {
                break "...".to_owned();
            }
            if let Some(name) = self.typedef_name(ty) {
                break self.names.text(name).to_owned();
            }
            let kind = self.types.kind(ty);
            if matches!(kind, TypeKind::Array(..) | TypeKind::Function(_))
                && declarator.starts_with('*')
            {
                declarator = format!("({declarator})");
            }
            ty = match kind {
                TypeKind::Pointer(pointee) => {
                    declarator = format!("*{}", spaced(&ty.qualifiers().spelling(), &declarator));
                    pointee
                }
                TypeKind::Array(element, length) => {
                    declarator += &match length {
                        Length::Fixed(length) => format!("[{length}]"),
                        Length::Unknown => "[]".to_owned(),
                        Length::Variable(_) | Length::Unspecified => "[*]".to_owned(),
                    };
                    element.with(ty.qualifiers())
                }
                TypeKind::Function(id) => {
                    declarator += &self.parameters(&self.types[id]);
                    self.types[id].result
                }
                TypeKind::Error => break "<error>".to_owned(),
                TypeKind::Void => break "void".to_owned(),
                TypeKind::NullPointer => break "nullptr_t".to_owned(),
                TypeKind::Int(kind) => break kind.spelling().to_owned(),
                TypeKind::Float(kind) => break kind.spelling().to_owned(),
                TypeKind::Complex(kind) => break format!("_Complex {}", kind.spelling()),
                TypeKind::Vector(element, size) => {
                    break self.spell(element, format!("__attribute__((vector_size({size})))"));
                }
                TypeKind::Record(id) => {
                    break self.tagged(self.types[id].kind.keyword(), self.types[id].tag);
                }
                TypeKind::Enum(id) => break self.tagged("enum", self.types[id].tag),
            };
        };
        let base = spaced(&ty.qualifiers().spelling(), &base);
        if declarator.starts_with('[') { base + &declarator } else { spaced(&base, &declarator) }
    }

    /// A struct or enumeration without a tag has no better name than its typedef's.
    fn typedef_name(self, ty: Type) -> Option<Name> {
        let is_unnamed = match self.types.kind(ty) {
            TypeKind::Record(id) => self.types[id].tag.is_none(),
            TypeKind::Enum(id) => self.types[id].tag.is_none(),
            _ => false,
        };
        self.types.alias(ty).filter(|_| is_unnamed || !self.expand).map(|alias| alias.name)
    }

    fn tagged(self, keyword: &str, tag: Option<Name>) -> String {
        spaced(keyword, tag.map_or("(unnamed)", |tag| self.names.text(tag)))
    }

    fn parameters(self, signature: &Signature) -> String {
        let as_written = Self { expand: false, ..self };
        let types = signature.parameters.iter().map(|parameter| parameter.ty.unqualified());
        let mut list: Vec<_> = types.map(|ty| as_written.spell(ty, String::new())).collect();
        if signature.variadic {
            list.push("...".to_owned());
        } else if list.is_empty() && signature.has_prototype {
            list.push("void".to_owned());
        }
        format!("({})", list.join(", "))
    }
}

fn spaced(first: &str, second: &str) -> String {
    let space = if first.is_empty() || second.is_empty() { "" } else { " " };
    format!("{first}{space}{second}")
}
