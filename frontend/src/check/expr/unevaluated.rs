//! The operators that want only the type of an operand: `sizeof`, `_Alignof` and `_Generic`.

use jib_syntax::Span;
use jib_syntax::ast::{self, TypeOrExpr};

use super::Operand;
use crate::check::Checker;
use crate::tree::{ExprId, ExprKind, PlaceId, PlaceKind};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn size_of(&mut self, operand: TypeOrExpr, span: Span) -> ExprId {
        let Some((ty, place, effects)) = self.measured(operand, "sizeof", span) else {
            return self.invalid(span);
        };
        if let Some(place) = place {
            self.warn_if_array_parameter(place, span);
        }
        if let Some(size) = self.types.size(ty) {
            return self.int(size.into(), Type::ULONG, span);
        }
        let size = self.node(ExprKind::SizeOf(ty), Type::ULONG, span);
        self.after(effects, size)
    }

    pub(super) fn align_of(&mut self, operand: TypeOrExpr, span: Span) -> ExprId {
        let Some((ty, place, _)) = self.measured(operand, "_Alignof", span) else {
            return self.invalid(span);
        };
        let declared = place.and_then(|place| match self.body[place].kind {
            PlaceKind::Local(local) => Some(self.body[local].alignment),
            PlaceKind::Symbol(symbol) => self.symbols[symbol].alignment,
            _ => self.field_of(place).map(|(field, _)| field.alignment),
        });
        self.int(declared.unwrap_or(self.types.alignment(ty)).into(), Type::ULONG, span)
    }

    /// The operand of `sizeof` or `_Alignof`: its type, its place if it is one, and what must be
    /// evaluated if the type is a variable-length array.
    fn measured(
        &mut self,
        operand: TypeOrExpr,
        operator: &str,
        span: Span,
    ) -> Option<(Type, Option<PlaceId>, Vec<ExprId>)> {
        let (ty, place, effects) = match operand {
            TypeOrExpr::Type(id) => {
                let (ty, lengths) = self.evaluated_type_name(id);
                (ty, None, lengths)
            }
            TypeOrExpr::Expr(expr) => match self.unevaluated(|checker| checker.operand(expr)) {
                Operand::Value(value) => (self.body[value].ty, None, Vec::new()),
                operand @ Operand::Place(place)
                    if self.types.has_variable_size(self.body[place].ty) =>
                {
                    (self.body[place].ty, Some(place), Vec::from_iter(self.effects_of(operand)))
                }
                Operand::Place(place) => (self.body[place].ty, Some(place), Vec::new()),
            },
        };
        if place.is_some_and(|place| self.bit_field(place).is_some()) {
            self.error(span, format!("'{operator}' cannot be applied to a bit-field"));
        } else if !self.types.is_complete(ty)
            && !self.types.is_void(ty)
            && !self.types.is_function(ty)
        {
            self.incomplete(ty, span, &format!("'{operator}' is applied to the"));
        } else if !self.types.is_error(ty) {
            return Some((ty, place, effects));
        }
        None
    }

    /// C17 6.5.1.1.
    pub(super) fn generic(
        &mut self,
        control: TypeOrExpr,
        associations: &[ast::GenericAssociation],
        span: Span,
    ) -> Operand {
        let ty = self.unevaluated(|checker| match control {
            TypeOrExpr::Type(id) => checker.type_name(id),
            TypeOrExpr::Expr(expr) => {
                let value = checker.value(expr);
                checker.body[value].ty
            }
        });
        if self.types.is_error(ty) {
            return Operand::Value(self.invalid(span));
        }
        let mut chosen = None;
        for association in associations {
            let Some(name) = association.ty else { continue };
            let candidate = self.type_name(name);
            if self.types.compatible(candidate, ty)
                && chosen.replace(association.value).is_some()
                && !self.types.is_error(candidate)
            {
                self.error(
                    self.tree[name].span,
                    format!("two associations match {}", self.quoted(ty)),
                );
            }
        }
        let default = associations.iter().find(|association| association.ty.is_none());
        let chosen = chosen.or(default.map(|association| association.value));
        let mut result = None;
        for association in associations {
            let is_chosen = Some(association.value) == chosen;
            let operand = self.maybe_dead(!is_chosen, |checker| checker.operand(association.value));
            result = result.or(is_chosen.then_some(operand));
        }
        result.unwrap_or_else(|| {
            Operand::Value(
                self.fail(
                    span,
                    format!("no association of '_Generic' matches {}", self.quoted(ty)),
                ),
            )
        })
    }
}
