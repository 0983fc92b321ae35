//! Function calls (C17 6.5.2.2).

use cranelift_entity::EntityList;
use jib_syntax::ast::{self, Identifier};
use jib_syntax::{Diagnostic, Span};
use smallvec::SmallVec;

use super::{Operand, Purpose};
use crate::check::Checker;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Parameter, SignatureId, TypeKind};

impl Checker<'_> {
    pub fn call(&mut self, callee: ast::ExprId, arguments: &[ast::ExprId], span: Span) -> Operand {
        let callee = self.without_parentheses(callee);
        let callee = match self.tree[callee].kind {
            ast::ExprKind::Identifier(name) => {
                let name = Identifier { name, span: self.tree[callee].span };
                if let Some(result) = self.builtin_call(name, arguments, span) {
                    return result;
                }
                self.identifier(name, true)
            }
            _ => self.operand(callee),
        };
        let callee = self.load(callee);
        let arguments: SmallVec<_, 8> =
            arguments.iter().map(|&argument| self.value(argument)).collect();
        Operand::Value(self.call_with(callee, &arguments, span))
    }

    pub fn without_parentheses(&self, mut expr: ast::ExprId) -> ast::ExprId {
        while let ast::ExprKind::Parenthesized(inner) = self.tree[expr].kind {
            expr = inner;
        }
        expr
    }

    pub fn call_with(&mut self, callee: ExprId, arguments: &[ExprId], span: Span) -> ExprId {
        let ty = self.body[callee].ty;
        let Some(TypeKind::Function(signature)) =
            self.types.pointee(ty).map(|ty| self.types.kind(ty))
        else {
            return match self.types.is_error(ty) {
                true => self.invalid(span),
                false => self.fail(
                    self.body[callee].span,
                    format!("a value of type {} cannot be called", self.quoted(ty)),
                ),
            };
        };
        let result = self.types[signature].result;
        if !self.types.is_complete(result) && !self.types.is_void(result) {
            self.incomplete(result, span, "the function returns the");
            return self.invalid(span);
        }
        if !self.verify_argument_count(callee, signature, arguments, span) {
            return self.invalid(span);
        }
        self.warn_of_call(callee, signature, arguments);
        let mut passed = SmallVec::<_, 8>::new();
        for (position, &argument) in arguments.iter().enumerate() {
            passed.push(match self.types[signature].parameters.get(position) {
                Some(&parameter) => self.pass(argument, parameter),
                None => self.pass_promoted(argument),
            });
        }
        let list = EntityList::from_slice(&passed, &mut self.body.expr_lists);
        self.node(ExprKind::Call(callee, list), result, span)
    }

    fn verify_argument_count(
        &mut self,
        callee: ExprId,
        id: SignatureId,
        arguments: &[ExprId],
        span: Span,
    ) -> bool {
        let signature = &self.types[id];
        let (expected, given) = (signature.parameters.len(), arguments.len());
        if !signature.has_prototype || given == expected || given > expected && signature.variadic {
            return true;
        }
        let (amount, place) = match arguments.get(expected) {
            Some(&extra) => ("many", self.spanning(extra, arguments[given - 1])),
            None => ("few", span),
        };
        let at_least = if signature.variadic { "at least " } else { "" };
        let symbol = self.body.direct_callee(callee).map(|symbol| &self.symbols[symbol]);
        let declared = symbol.and_then(|symbol| Some((self.text(symbol.name?), symbol.span)));
        let function = declared.map_or("the function".to_owned(), |(name, _)| format!("'{name}'"));
        let error = Diagnostic::error(
            place,
            format!(
                "too {amount} arguments to {function}: expected {at_least}{expected}, have {given}"
            ),
        );
        self.report(match declared {
            Some((_, declared)) => {
                error.with_label(declared, format!("{function} is declared here"))
            }
            None => error,
        });
        false
    }

    fn pass(&mut self, argument: ExprId, parameter: Parameter) -> ExprId {
        let Parameter { ty, span, .. } = parameter;
        if self.types.record(ty).is_some_and(|record| record.transparent)
            && let Some(member) = self.fitting_member(ty, argument)
        {
            let value = self.convert(argument, member);
            return self.union_holding(ty, value, self.body[argument].span);
        }
        self.coerce(
            argument,
            ty,
            Purpose::Argument(Some(span).filter(|&span| span != Span::default())),
        )
    }

    fn pass_promoted(&mut self, argument: ExprId) -> ExprId {
        if self.types.is_void(self.body[argument].ty) {
            return self.fail(self.body[argument].span, "an argument cannot have the type 'void'");
        }
        if let Some(refusal) =
            self.refuse_variable_argument(self.body[argument].ty, self.body[argument].span)
        {
            return refusal;
        }
        let argument = self.promote(argument);
        self.convert(argument, self.types.promoted_argument(self.body[argument].ty))
    }
}
