//! Compatible and composite types (C17 6.2.7).

use super::{Length, Parameter, Signature, Type, TypeKind, Types};

impl Types {
    /// Whether `a` and `b` are compatible, qualifiers included.
    pub fn compatible(&self, a: Type, b: Type) -> bool {
        (a.qualifiers() == b.qualifiers() || self.is_error(a) || self.is_error(b))
            && self.compatible_unqualified(a, b)
    }

    /// Whether `a` and `b` are compatible but for their outermost qualifiers.
    pub fn compatible_unqualified(&self, a: Type, b: Type) -> bool {
        match (self.kind(a), self.kind(b)) {
            (a, b) if a == b => true,
            (TypeKind::Error, _) | (_, TypeKind::Error) => true,
            (TypeKind::Enum(id), TypeKind::Int(kind))
            | (TypeKind::Int(kind), TypeKind::Enum(id)) => self[id].representation == kind,
            (TypeKind::Pointer(a), TypeKind::Pointer(b)) => self.compatible(a, b),
            (TypeKind::Vector(a, a_size), TypeKind::Vector(b, b_size)) => {
                a_size == b_size && self.compatible(a, b)
            }
            (TypeKind::Array(a, a_length), TypeKind::Array(b, b_length)) => {
                !matches!((a_length, b_length), (Length::Fixed(m), Length::Fixed(n)) if m != n)
                    && self.compatible(a, b)
            }
            (TypeKind::Function(a), TypeKind::Function(b)) => {
                self.compatible_signatures(&self[a], &self[b])
            }
            _ => false,
        }
    }

    /// C17 6.7.6.3p15.
    fn compatible_signatures(&self, a: &Signature, b: &Signature) -> bool {
        let callable_without_prototype = |signature: &Signature| {
            let survives_promotion =
                |p: &Parameter| self.compatible_unqualified(p.ty, self.promoted_argument(p.ty));
            !signature.variadic && signature.parameters.iter().all(survives_promotion)
        };
        self.compatible(a.result, b.result)
            && match (a.has_prototype, b.has_prototype) {
                (true, true) => {
                    let mut pairs = a.parameters.iter().zip(&b.parameters);
                    a.variadic == b.variadic
                        && a.parameters.len() == b.parameters.len()
                        && pairs.all(|(a, b)| self.compatible_parameters(a.ty, b.ty))
                }
                (true, false) => callable_without_prototype(a),
                (false, _) => callable_without_prototype(b),
            }
    }

    /// A transparent union also agrees with each of its members.
    fn compatible_parameters(&self, a: Type, b: Type) -> bool {
        let has_member = |union: Type, member: Type| {
            self.record(union).is_some_and(|record| {
                record.transparent
                    && record.fields.iter().any(|f| self.compatible_unqualified(f.ty, member))
            })
        };
        self.compatible_unqualified(a, b) || has_member(a, b) || has_member(b, a)
    }

    /// The type that has all that is known from two compatible ones. It is `a` unless `b` adds
    /// something.
    pub fn composite(&mut self, a: Type, b: Type) -> Type {
        match (self.kind(a), self.kind(b)) {
            (a_kind, b_kind) if a_kind == b_kind => a,
            (TypeKind::Pointer(a_pointee), TypeKind::Pointer(b_pointee)) => {
                let pointee = self.composite(a_pointee, b_pointee);
                if pointee == a_pointee { a } else { self.pointer_to(pointee).with(a.qualifiers()) }
            }
            (TypeKind::Array(a_element, a_length), TypeKind::Array(b_element, b_length)) => {
                let element = self.composite(a_element, b_element);
                let length = match (a_length, b_length) {
                    (_, Length::Fixed(_)) | (Length::Unknown, _) => b_length,
                    (Length::Unspecified, Length::Variable(_)) => b_length,
                    _ => a_length,
                };
                if (element, length) == (a_element, a_length) {
                    return a;
                }
                self.array_of(element, length).with(a.qualifiers())
            }
            (TypeKind::Function(a_id), TypeKind::Function(b_id)) => {
                if self[a_id].has_prototype || !self[b_id].has_prototype { a } else { b }
            }
            _ => a,
        }
    }
}
