//! Calls.

use std::sync::Arc;

use jib_ir::{Attributes, CheckKind, Op, Signature, Value, Values};

use super::abi::{Argument, Class, Convention};
use super::function::Lowering;
use crate::tree::{Definition, Expr, ExprId, ExprKind, Symbol};

impl Lowering<'_> {
    /// Gives a scalar result. A record goes to `destination`, if it is wanted.
    pub fn call(&mut self, id: ExprId, destination: Option<Value>) -> Option<Value> {
        let Expr { kind: ExprKind::Call(callee, arguments), ty, span } = self.body[id] else {
            unreachable!("the expression is a call")
        };
        let arguments = self.body.exprs(arguments);
        let symbol = self.body.direct_callee(callee).map(|id| &self.context.unit.symbols[id]);
        let attributes = symbol.map_or(Attributes::empty(), |symbol| symbol.attributes);
        let convention = self.convention(id, callee, arguments, symbol);

        let target = self.scalar(callee);
        let mut values = Values::new();
        let mut memory = destination;
        if matches!(convention.result, Class::Indirect) {
            values.push(*memory.get_or_insert_with(|| self.temporary(ty)));
        }
        for (index, argument) in convention.arguments.iter().enumerate() {
            let dummies = &convention.signature.params[values.len()..argument.first];
            values.extend(dummies.iter().map(|dummy| self.ir.int(dummy.ty, 0)));
            self.pass(arguments[index], argument, index + 1 == arguments.len(), &mut values);
        }

        self.at(span);
        let signature = self.shared_signature(target, convention.signature);
        let mark = attributes.contains(Attributes::RETURNS_TWICE).then(|| self.side_stack_mark());
        let result = self.ir.call(target, signature, &values);
        if let Some(mark) = mark {
            self.release_side_stack(mark);
        }
        if let Some(symbol) = symbol.filter(|_| attributes.contains(Attributes::NORETURN)) {
            self.after_noreturn_call(symbol);
        }

        match convention.result {
            Class::Scalar(_) => Some(result),
            // An `__int128` comes in two pieces, like a record.
            Class::Pieces(pieces) if memory.is_some() || self.is_scalar(ty) => {
                let address = memory.unwrap_or_else(|| self.temporary(ty));
                for (index, &piece) in (0..).zip(&pieces) {
                    let value =
                        if pieces.len() == 1 { result } else { self.ir.extract(result, index) };
                    self.store_piece(address, piece, value);
                }
                self.is_scalar(ty).then(|| self.ir.load(self.ir_type(ty), address))
            }
            Class::Pieces(_) | Class::Stack | Class::Indirect => None,
        }
    }

    fn convention(
        &self,
        call: ExprId,
        callee: ExprId,
        arguments: &[ExprId],
        symbol: Option<&Symbol>,
    ) -> Convention {
        let declared = self.types.signature(self.pointee(callee)).expect("a function is called");
        let types = arguments.iter().map(|&argument| self.body[argument].ty);
        let named = declared.variadic.then_some(declared.parameters.len());
        let mut convention = Convention::new(self.types, self.body[call].ty, types, named);

        // Without a prototype the callee may be variadic, and then looks for floating arguments
        // only if it is told that there are some.
        let is_defined =
            symbol.is_some_and(|symbol| matches!(symbol.definition, Definition::Function(_)));
        let params = &convention.signature.params;
        if !declared.has_prototype && !is_defined && params.iter().any(|param| param.ty.is_float())
        {
            convention.signature.variadic_after = Some(params.len());
        }
        convention
    }

    fn pass(&mut self, id: ExprId, argument: &Argument, is_last: bool, values: &mut Values) {
        match &argument.class {
            Class::Scalar(_) => values.push(self.scalar(id)),
            Class::Pieces(pieces) => {
                let address = self.in_memory(id);
                values.extend(pieces.iter().map(|&piece| self.load_piece(address, piece)));
            }
            // The call copies it, which is soon enough if no other argument is evaluated first.
            Class::Stack if is_last => values.push(self.in_memory(id)),
            Class::Stack | Class::Indirect => values.push(self.private_copy(id)),
        }
    }

    /// Most calls have the signature of their callee, and can share its memory.
    fn shared_signature(&self, target: Value, signature: Signature) -> Arc<Signature> {
        let callee = self.ir.func.as_symbol(target).map(|symbol| &self.context.symbols[symbol]);
        match callee.and_then(|callee| callee.signature()) {
            Some(declared) if **declared == signature => declared.clone(),
            _ => Arc::new(signature),
        }
    }

    /// A definition here checks for itself that it does not return, and the C library is trusted.
    fn after_noreturn_call(&mut self, callee: &Symbol) {
        let is_trusted = !matches!(callee.definition, Definition::None)
            || self.context.positions.sources.location(callee.span).is_system;
        if is_trusted {
            self.leave(Op::Unreachable)
        } else {
            self.never_reached(CheckKind::Returned)
        }
        self.reopen();
    }
}
