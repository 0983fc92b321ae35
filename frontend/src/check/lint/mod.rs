//! Warnings about valid code that is probably wrong. They bear clang's names, and change nothing.

mod call;
mod syntax;

use jib_syntax::ast::Identifier;
use jib_syntax::{Diagnostic, Span};

use super::Checker;
use crate::tree::{BinaryOp, ExprId, ExprKind, Local, PlaceId, PlaceKind, SymbolId};
use crate::types::{IntKind, IntRange, Type};

impl Checker<'_> {
    pub fn note_reference(&mut self, symbol: SymbolId, name: Identifier) {
        let notes = &mut self.notes[symbol];
        notes.is_referenced |= self.function.symbol != Some(symbol);
        if notes.deprecated
            && !self.function.symbol.is_some_and(|function| self.notes[function].deprecated)
        {
            let message = format!("'{}' is deprecated", self.text(name.name));
            let warning = Diagnostic::warning("deprecated-declarations", name.span, message);
            self.report(warning.with_label(self.symbols[symbol].span, "declared here"));
        }
    }

    /// Only a read that no assignment can precede, since no loop or label lies in between.
    pub fn warn_if_unset(&mut self, place: PlaceId) {
        let PlaceKind::Local(local) = self.body[place].kind else { return };
        let Local { name: Some(name), ty, span, address_taken: false, .. } = self.body[local]
        else {
            return;
        };
        let notes = &mut self.function.locals[local];
        if notes.unset_since == Some(self.function.targets_passed)
            && !notes.is_modified
            && self.dead_depth == 0
            && self.types.is_scalar(ty)
        {
            notes.unset_since = None;
            let message = format!("'{}' is read before it is set", self.text(name));
            let warning = Diagnostic::warning("uninitialized", self.body[place].span, message);
            self.report(
                warning
                    .with_label(span, "declared here")
                    .with_note("it is zero in Jib, but indeterminate in C"),
            );
        }
    }

    pub fn warn_if_array_parameter(&mut self, place: PlaceId, span: Span) {
        if let PlaceKind::Local(local) = self.body[place].kind
            && self.function.locals[local].is_written_as_array
        {
            let message = format!(
                "'sizeof' of an array parameter gives the size of the pointer {}",
                self.quoted(self.body[local].ty)
            );
            self.report(
                Diagnostic::warning("sizeof-array-argument", span, message)
                    .with_label(self.body[local].span, "declared here"),
            );
        }
    }

    pub fn warn_of_right_operand(&mut self, op: BinaryOp, ty: Type, right: ExprId, operator: Span) {
        let Some((value, IntRange { bits, .. })) =
            self.body.int_value(right).zip(self.types.int_range(ty))
        else {
            return;
        };
        match op {
            BinaryOp::Divide | BinaryOp::Remainder if value == 0 => {
                self.warn_if_live("division-by-zero", operator, "division by zero")
            }
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight if !(0..bits.into()).contains(&value) => {
                let name = if value < 0 { "shift-count-negative" } else { "shift-count-overflow" };
                self.warn_if_live(
                    name,
                    operator,
                    format!("shift count {value} is out of range for {}", self.quoted(ty)),
                );
            }
            _ => {}
        }
    }

    /// Runs when the function is complete, and it is known which elements are only addressed.
    pub fn warn_of_constant_indices(&mut self) {
        for place in std::mem::take(&mut self.function.constant_elements) {
            let PlaceKind::Element { index, length: Some(length), end_allowed, .. } =
                self.body[place].kind
            else {
                continue;
            };
            let Some((position, length)) =
                self.body.int_value(index).zip(self.body.int_value(length))
            else {
                continue;
            };
            if !(0..length + i128::from(end_allowed)).contains(&position) {
                let message = format!("index {position} is out of bounds for length {length}");
                self.warn("array-bounds", self.body[index].span, message);
            }
        }
    }

    /// A constant that fits neither the signed nor the unsigned type of this width loses bits.
    pub fn warn_if_constant_changes(&mut self, value: ExprId, ty: Type) {
        let Some((number, range)) = self.body.int_value(value).zip(self.types.int_range(ty)) else {
            return;
        };
        let fits = |number, signed| IntRange { signed, ..range }.contains(number);
        let Some(from) = self
            .types
            .int_range(self.body[value].ty)
            .filter(|from| from.bits > range.bits && range.bits > 1)
        else {
            return;
        };
        // `~MASK` has ones in all the bits that are lost.
        let as_signed = IntRange { signed: true, ..from }.wrap(number);
        if !fits(number, false) && !fits(as_signed, true) && !fits(!as_signed, false) {
            let message = format!(
                "the conversion to {} changes {number} to {}",
                self.quoted(ty.unqualified()),
                range.wrap(number)
            );
            self.warn_if_live("constant-conversion", self.body[value].span, message);
        }
    }

    pub fn warn_if_cast_truncates(&mut self, value: ExprId, to: Type, span: Span) {
        let from = self.body[value].ty;
        let is_narrow =
            self.types.int_kind(to).is_some_and(|kind| kind.size() < 8 && kind != IntKind::Bool);
        if self.types.is_pointer(from) && is_narrow && self.evaluate_int(value).is_none() {
            self.warn(
                "pointer-to-int-cast",
                span,
                format!(
                    "the cast from {} to {} loses part of the address",
                    self.quoted(from),
                    self.quoted(to)
                ),
            );
        }
    }

    pub fn warn_of_mixed_signs(&mut self, left: ExprId, right: ExprId, operator: Span) {
        let types = &self.types;
        let (a, b) = (self.body[left].ty, self.body[right].ty);
        let (signed, unsigned) = if types.is_signed(a) { (left, b) } else { (right, a) };
        let Some(unsigned) =
            types.int_range(unsigned).filter(|range| !range.signed && range.bits >= 32)
        else {
            return;
        };
        let is_widened = types
            .int_range(self.body[signed].ty)
            .is_none_or(|range| !range.signed || range.bits > unsigned.bits);
        let is_enum = |ty| matches!(types.kind(ty), crate::types::TypeKind::Enum(_));
        if !is_widened
            && !is_enum(a)
            && !is_enum(b)
            && self.bit_field_operand(left).or(self.bit_field_operand(right)).is_none()
            && self.may_be_negative(signed, 8)
        {
            let message = format!(
                "comparison of integers of different signs ({} and {})",
                self.quoted(a),
                self.quoted(b)
            );
            self.warn_if_live("sign-compare", operator, message);
        }
    }

    fn bit_field_operand(&self, value: ExprId) -> Option<crate::types::BitField> {
        let ExprKind::Load(place) = self.body[value].kind else { return None };
        self.bit_field(place)
    }

    /// A guess from the form of the expression, which looks `depth` levels down.
    fn may_be_negative(&self, value: ExprId, depth: u32) -> bool {
        let Some(depth) = depth.checked_sub(1) else { return false };
        let negative = |value| self.may_be_negative(value, depth);
        match self.body[value].kind {
            ExprKind::Int(value) => value.get() < 0,
            ExprKind::Compare(..)
            | ExprKind::And(..)
            | ExprKind::Or(..)
            | ExprKind::Unary(crate::tree::UnaryOp::Not, _) => false,
            ExprKind::Convert(inner)
                if self.types.size(self.body[inner].ty) < self.types.size(self.body[value].ty) =>
            {
                negative(inner)
            }
            ExprKind::Binary { op: BinaryOp::BitAnd, left, right, .. } => {
                negative(left) && negative(right)
            }
            ExprKind::Binary {
                op: BinaryOp::ShiftRight | BinaryOp::ShiftLeft | BinaryOp::Remainder,
                left,
                ..
            } => negative(left),
            ExprKind::Binary { op, left, right, .. } if op != BinaryOp::Subtract => {
                negative(left) || negative(right)
            }
            ExprKind::Conditional(_, then, otherwise) => negative(then) || negative(otherwise),
            _ => self.types.is_signed(self.body[value].ty),
        }
    }

    pub fn warn_of_string_comparison(&mut self, left: ExprId, right: ExprId, operator: Span) {
        let compares_text =
            |string, other| self.string_pointed_to(string).is_some() && !self.is_literal(other);
        if (compares_text(left, right) || compares_text(right, left))
            && !self.sources.is_from_macro(operator)
        {
            let warning = Diagnostic::warning(
                "string-compare",
                operator,
                "this compares the address of a string literal, not its text",
            );
            self.report(warning.with_help("use 'strcmp'"));
        }
    }

    pub fn warn_if_local_escapes(&mut self, value: ExprId) {
        if let Some(place) = self.place_pointed_to(value)
            && let PlaceKind::Local(local) = self.body[self.whole_object(place)].kind
            && let Local { name: Some(name), span, .. } = self.body[local]
        {
            let message =
                format!("the address of the local variable '{}' is returned", self.text(name));
            let warning =
                Diagnostic::warning("return-stack-address", self.body[value].span, message);
            self.report(warning.with_label(span, "it ceases to exist when the function returns"));
        }
    }
}
