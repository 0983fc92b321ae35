//! Promotions, casts, and conversion as if by assignment (C17 6.3, 6.5.4, 6.5.16.1).

use jib_syntax::{Diagnostic, Span, ast};

use crate::check::Checker;
use crate::tree::{Expr, ExprId, ExprKind, PlaceKind, Store};
use crate::types::{BitField, IntKind, Qualifiers, RecordKind, Type, TypeKind};

/// Why a value is converted, for messages.
#[derive(Clone, Copy)]
pub(in crate::check) enum Purpose {
    Assignment,
    Initialization,
    Return,
    /// For the parameter declared here, if it has a declaration.
    Argument(Option<Span>),
}

/// What is wrong with an implicit conversion.
enum Flaw {
    /// It is allowed, with the named warning.
    Dubious(&'static str, String),
    Impossible,
}

impl Checker<'_> {
    /// The integer promotions (C17 6.3.1.1p2).
    pub fn promote(&mut self, value: ExprId) -> ExprId {
        self.promote_as(value, self.source_bit_field(value))
    }

    pub fn promote_as(&mut self, value: ExprId, bits: Option<BitField>) -> ExprId {
        let ty = self.body[value].ty;
        let promoted = match bits.map(|bits| bits.width) {
            Some(32) if !self.types.is_signed(ty) => Type::UINT,
            Some(..=32) => Type::INT,
            _ => self.types.promoted(ty),
        };
        self.convert(value, promoted)
    }

    fn source_bit_field(&self, mut value: ExprId) -> Option<BitField> {
        while let ExprKind::Comma(_, last) = self.body[value].kind {
            value = last;
        }
        match self.body[value].kind {
            ExprKind::Load(place) | ExprKind::Assign(place, _) | ExprKind::Update { place, .. } => {
                self.bit_field(place)
            }
            _ => None,
        }
    }

    /// The usual arithmetic conversions (C17 6.3.1.8).
    pub fn balance(&mut self, left: ExprId, right: ExprId) -> (ExprId, ExprId) {
        let (left, right) = (self.promote(left), self.promote(right));
        let ty = self.types.common_type(self.body[left].ty, self.body[right].ty);
        (self.convert(left, ty), self.convert(right, ty))
    }

    /// C17 6.3.2.3p3.
    pub fn is_null(&self, value: ExprId) -> bool {
        let ty = self.body[value].ty;
        let is_plain_void =
            |pointee: Type| self.types.is_void(pointee) && pointee.qualifiers() == Qualifiers::NONE;
        self.types.kind(ty) == TypeKind::NullPointer
            || self.body.int_value(value) == Some(0)
                && self.types.pointee(ty).is_none_or(is_plain_void)
    }

    /// `value` converted to `ty` as if by assignment.
    pub fn coerce(&mut self, value: ExprId, ty: Type, purpose: Purpose) -> ExprId {
        let Expr { ty: from, span, .. } = self.body[value];
        if self.types.is_error(from) || self.types.is_error(ty) {
            return self.invalid(span);
        }
        let Some(flaw) = self.flaw_of(value, ty) else {
            self.warn_if_constant_changes(value, ty);
            return self.convert(value, ty);
        };
        let (to_text, from_text) = (self.quoted(ty.unqualified()), self.quoted(from));
        let action = match purpose {
            Purpose::Assignment => format!("assigning {from_text} to {to_text}"),
            Purpose::Initialization => format!("initializing {to_text} with {from_text}"),
            Purpose::Return => format!("returning {from_text} as {to_text}"),
            Purpose::Argument(_) => format!("passing {from_text} to a parameter of type {to_text}"),
        };
        let (mut diagnostic, result) = match flaw {
            Flaw::Dubious(name, effect) => (
                Diagnostic::warning(name, span, format!("{action} {effect}")),
                self.convert(value, ty),
            ),
            Flaw::Impossible => {
                (Diagnostic::error(span, format!("{action} is not allowed")), self.invalid(span))
            }
        };
        if self.types.pointee(ty).is_some_and(|to| self.types.compatible_unqualified(to, from))
            && !self.is_literal(value)
        {
            diagnostic = diagnostic.with_help("take its address with '&'");
        } else if self
            .types
            .pointee(from)
            .is_some_and(|from| self.types.compatible_unqualified(ty, from))
        {
            diagnostic = diagnostic.with_help("dereference it with '*'");
        }
        if let Purpose::Argument(Some(parameter)) = purpose {
            diagnostic = diagnostic.with_label(parameter, "the parameter");
        }
        self.report(diagnostic);
        result
    }

    fn flaw_of(&self, value: ExprId, to: Type) -> Option<Flaw> {
        let from = self.body[value].ty;
        let types = &self.types;
        let dubious = |name, effect: &str| Some(Flaw::Dubious(name, effect.to_owned()));
        match (types.kind(to), types.kind(from)) {
            _ if types.is_arithmetic(to) && types.is_arithmetic(from) => None,
            (TypeKind::Pointer(_) | TypeKind::NullPointer, _) if self.is_null(value) => None,
            (TypeKind::Pointer(to), TypeKind::Pointer(from)) => self.pointer_flaw(to, from),
            (TypeKind::Int(IntKind::Bool), _) if types.is_pointer(from) => None,
            (TypeKind::Pointer(_), _) if types.is_integer(from) => {
                dubious("int-conversion", "makes a pointer from an integer")
            }
            (_, TypeKind::Pointer(_)) if types.is_integer(to) => {
                dubious("int-conversion", "makes an integer from a pointer")
            }
            (TypeKind::Record(_) | TypeKind::Vector(..), _)
                if types.compatible_unqualified(to, from) =>
            {
                None
            }
            _ => Some(Flaw::Impossible),
        }
    }

    /// What is wrong with taking a pointer to `from` for a pointer to `to`.
    fn pointer_flaw(&self, to: Type, from: Type) -> Option<Flaw> {
        let types = &self.types;
        if !types.is_void(to) && !types.is_void(from) && !types.compatible_unqualified(to, from) {
            let unsigned = |ty| types.int_kind(ty).map(IntKind::to_unsigned);
            return Some(match unsigned(to).is_some() && unsigned(to) == unsigned(from) {
                true => Flaw::Dubious(
                    "pointer-sign",
                    "changes the signedness of what is pointed to".into(),
                ),
                false => Flaw::Dubious(
                    "incompatible-pointer-types",
                    "mixes incompatible pointer types".into(),
                ),
            });
        }
        let lost =
            from.qualifiers().without(to.qualifiers() | Qualifiers::ATOMIC | Qualifiers::RESTRICT);
        (lost != Qualifiers::NONE).then(|| {
            Flaw::Dubious("discarded-qualifiers", format!("discards '{}'", lost.spelling()))
        })
    }

    /// The member of the union `ty` that takes `value` without complaint.
    pub fn fitting_member(&self, ty: Type, value: ExprId) -> Option<Type> {
        let mut members = self.types.record(ty)?.fields.iter().map(|field| field.ty);
        members.find(|&member| self.flaw_of(value, member).is_none())
    }

    pub fn cast(&mut self, ty: ast::TypeNameId, operand: ast::ExprId, span: Span) -> ExprId {
        let (ty, lengths) = self.evaluated_type_name(ty);
        let operand = self.operand(operand);
        let value = if self.types.is_void(ty) { self.discard(operand) } else { self.load(operand) };
        let from = self.body[value].ty;
        let types = &self.types;
        let is_float = |ty| types.is_arithmetic(ty) && !types.is_integer(ty);
        let is_vector = |ty| matches!(types.kind(ty), TypeKind::Vector(..));
        let mixes_kinds =
            is_float(ty) && types.is_pointer(from) || types.is_pointer(ty) && is_float(from);
        let result = if types.is_error(ty) || types.is_error(from) {
            self.invalid(span)
        } else if !types.is_scalar(ty) && types.compatible_unqualified(ty, from) {
            value
        } else if types.is_void(ty) || types.is_scalar(ty) && types.is_scalar(from) && !mixes_kinds
        {
            self.warn_if_cast_truncates(value, ty, span);
            self.fold(ExprKind::Convert(value), &[value], ty, span)
        } else if is_vector(ty) || is_vector(from) {
            self.refuse(ty, span, "vector arithmetic")
        } else if types.record(ty).is_some_and(|record| {
            record.kind == RecordKind::Union
                && record.fields.iter().any(|field| types.compatible_unqualified(field.ty, from))
        }) {
            self.union_holding(ty, value, span)
        } else {
            self.fail(span, format!("cannot cast {} to {}", self.quoted(from), self.quoted(ty)))
        };
        self.after(lengths, result)
    }

    /// A union of type `ty` whose member is `value`.
    pub fn union_holding(&mut self, ty: Type, value: ExprId, span: Span) -> ExprId {
        let local = self.new_local(None, ty, span);
        let has_gap = self.types.size(self.body[value].ty) != self.types.size(ty);
        let initializer = self.store_list(has_gap, [Store { offset: 0, bits: None, value }]);
        let place = self.place(PlaceKind::Literal(local, initializer), ty, span);
        self.read(place)
    }
}
