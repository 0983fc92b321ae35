//! Expressions (C17 6.5): the dispatch on their form, names, and the step from lvalue to value.

mod address;
mod assignment;
mod build;
mod call;
mod conversion;
mod element;
mod literal;
mod member;
mod operator;
mod unevaluated;

use jib_syntax::Span;
use jib_syntax::ast::{self, Identifier};

pub(super) use conversion::Purpose;

use super::Checker;
use super::scope::Entity;
use crate::tree::{ExprId, ExprKind, Node, Place, PlaceId, PlaceKind};
use crate::types::{Type, TypeKind};
use crate::with_stack;

/// A checked expression, before it is known how it will be used.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Value(ExprId),
    Place(PlaceId),
}

impl Checker<'_> {
    pub fn value(&mut self, expr: ast::ExprId) -> ExprId {
        let operand = self.operand(expr);
        self.load(operand)
    }

    pub fn operand(&mut self, expr: ast::ExprId) -> Operand {
        with_stack(|| self.operand_here(expr))
    }

    fn operand_here(&mut self, expr: ast::ExprId) -> Operand {
        use ast::ExprKind as Syntax;
        let ast::Expr { ref kind, span } = self.tree[expr];
        Operand::Value(match *kind {
            Syntax::Identifier(name) => return self.identifier(Identifier { name, span }, false),
            Syntax::Parenthesized(inner) => return self.operand(inner),
            Syntax::String(ref pieces) => return self.string_literal(pieces, span),
            Syntax::Index { base, index, bracket } => {
                return self.index(base, index, bracket, span);
            }
            Syntax::Member { base, member, arrow } => {
                return self.member_access(base, member, arrow, span);
            }
            Syntax::Unary { op, operand, operator } => {
                return self.unary_operator(op, operand, operator, span);
            }
            Syntax::Call { callee, ref arguments } => return self.call(callee, arguments, span),
            Syntax::CompoundLiteral { ty, initializer } => {
                return self.compound_literal(ty, initializer, span);
            }
            Syntax::Generic { control, ref associations } => {
                return self.generic(control, associations, span);
            }
            Syntax::Number(spelling) => self.number(spelling, span),
            Syntax::Character(spelling) => self.character(spelling, span),
            Syntax::Bool(value) => self.int(value.into(), Type::BOOL, span),
            Syntax::Nullptr => self.int(0, Type::NULLPTR, span),
            Syntax::Binary { op, left, right, operator } => {
                self.binary_operator(op, left, right, operator)
            }
            Syntax::Assign { op, target, value, operator } => {
                self.assignment(op, target, value, operator)
            }
            Syntax::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise, span)
            }
            Syntax::Comma(ref operands) => self.comma(operands, span),
            Syntax::Cast { ty, operand } => self.cast(ty, operand, span),
            Syntax::SizeOf(operand) => self.size_of(operand, span),
            Syntax::AlignOf(operand) => self.align_of(operand, span),
            Syntax::Statements(ref statements) => self.statement_expression(statements, span),
            Syntax::LabelAddress(label) => self.label_address(label, span),
            Syntax::VaArg { list, ty } => self.va_arg(list, ty, span),
            Syntax::OffsetOf { ty, ref path } => self.offset_of(ty, path, span),
            Syntax::TypesCompatible(first, second) => {
                let (first, second) =
                    (self.evaluated_type_name(first).0, self.evaluated_type_name(second).0);
                self.int(self.types.compatible_unqualified(first, second).into(), Type::INT, span)
            }
            Syntax::Error => {
                self.error_count += 1;
                self.invalid(span)
            }
        })
    }

    pub fn identifier(&mut self, name: Identifier, is_called: bool) -> Operand {
        let span = name.span;
        Operand::Value(match self.scopes.entity(name.name) {
            Some(Entity::Local(local)) => {
                self.function.locals[local].references += 1;
                return Operand::Place(self.local_place(local, span));
            }
            Some(Entity::Symbol(symbol)) => {
                self.note_reference(symbol, name);
                return Operand::Place(self.place(
                    PlaceKind::Symbol(symbol),
                    self.symbols[symbol].ty,
                    span,
                ));
            }
            Some(Entity::PrototypeParameter(ty, _)) => {
                let nowhere = self.node(ExprKind::Invalid, Type::VOID_POINTER, span);
                return Operand::Place(self.object_at(nowhere, ty));
            }
            Some(Entity::Enumerator(value, ty)) => self.node(ExprKind::Int(value), ty, span),
            Some(Entity::Typedef(_)) => {
                self.fail(span, format!("'{}' is a type, not a value", self.text(name.name)))
            }
            Some(Entity::Error) => self.invalid(span),
            None => return self.predeclared(name, is_called),
        })
    }

    /// A name that the program does not declare. Before C23, its constants are such names.
    fn predeclared(&mut self, name: Identifier, is_called: bool) -> Operand {
        let span = name.span;
        Operand::Value(match self.text(name.name) {
            "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => return self.function_name(span),
            truth @ ("true" | "false") => self.int((truth == "true").into(), Type::BOOL, span),
            "nullptr" => self.int(0, Type::NULLPTR, span),
            text => {
                if let Some(function) = self.library_builtin(text, span) {
                    return Operand::Place(function);
                }
                self.undeclared(name, is_called);
                self.invalid(span)
            }
        })
    }

    pub fn type_of_operand(&self, operand: Operand) -> Type {
        match operand {
            Operand::Value(value) => self.body[value].ty,
            Operand::Place(place) => self.body[place].ty,
        }
    }

    /// The value of an operand: a place is read, and an array or function decays (C17 6.3.2.1).
    pub fn load(&mut self, operand: Operand) -> ExprId {
        let place = match operand {
            Operand::Value(value) => return value,
            Operand::Place(place) => place,
        };
        let Place { ty, span, .. } = self.body[place];
        match self.types.kind(ty) {
            TypeKind::Array(element, _) => {
                self.address_or_end(place, element.with(ty.qualifiers()), span)
            }
            TypeKind::Function(_) => self.address(place, ty, span),
            TypeKind::Error => self.invalid(span),
            TypeKind::Void => {
                let address = self.address_or_end(place, ty, span);
                self.convert(address, Type::VOID)
            }
            _ if !self.types.is_complete(ty) => {
                self.incomplete(ty, span, "the value has");
                self.invalid(span)
            }
            _ if self.is_atomic_aggregate(ty) => self.atomic_read(place),
            _ => {
                self.warn_if_unset(place);
                self.read(place)
            }
        }
    }

    /// An operand whose value is not wanted.
    pub fn discard(&mut self, operand: Operand) -> ExprId {
        match operand {
            // `(void)x` must not count as a use of a `long double`, or of an unset variable.
            Operand::Place(place)
                if matches!(self.body[place].kind, PlaceKind::Local(_))
                    && !self.body[place].ty.is_volatile() =>
            {
                self.nothing(self.body[place].span)
            }
            _ => self.load(operand),
        }
    }

    /// What evaluating `operand` does, if it does anything.
    pub fn effects_of(&mut self, operand: Operand) -> Option<ExprId> {
        let root = match operand {
            Operand::Value(value) => Node::Expr(value),
            Operand::Place(place) => Node::Place(place),
        };
        self.body.has_effects(root).then(|| self.load(operand))
    }

    /// A promoted integer; reports that `subject` is anything else.
    pub fn integer_value(&mut self, expr: ast::ExprId, subject: &str) -> Option<ExprId> {
        let value = self.value(expr);
        let ty = self.body[value].ty;
        if self.types.is_integer(ty) {
            return Some(self.promote(value));
        }
        if !self.types.is_error(ty) {
            self.error(
                self.tree[expr].span,
                format!("{subject} must be an integer, not {}", self.quoted(ty)),
            );
        }
        None
    }

    /// A scalar that is tested against zero.
    pub fn condition(&mut self, expr: ast::ExprId) -> ExprId {
        let value = self.value(expr);
        let ty = self.body[value].ty;
        if self.types.is_scalar(ty) || self.types.is_error(ty) {
            return value;
        }
        self.fail(
            self.tree[expr].span,
            format!("a condition must be a number or a pointer, not {}", self.quoted(ty)),
        )
    }

    fn comma(&mut self, operands: &[ast::ExprId], span: Span) -> ExprId {
        let Some((&last, others)) = operands.split_last() else { return self.invalid(span) };
        let effects: Vec<_> = others.iter().map(|&operand| self.discarded(operand)).collect();
        let value = self.value(last);
        self.after(effects, value)
    }
}
