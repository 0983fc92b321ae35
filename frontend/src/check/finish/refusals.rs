//! Refuses what Jib leaves out of C, in the functions that the object file needs.

use jib_syntax::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use crate::check::Checker;
use crate::tree::{Body, Builtin, ExprId, ExprKind, SymbolId};
use crate::types::Type;

/// Records up to this size may travel in registers, where an opaque member has rules of its own.
const LARGEST_RECORD_IN_REGISTERS: u64 = 64;

impl Checker<'_> {
    /// Reports `refusals`, and any that the parameters or the result of a function draw. One mention
    /// of each missing feature is enough for a function.
    pub(super) fn report_refusals(
        &mut self,
        id: SymbolId,
        body: &Body,
        mut refusals: Vec<Diagnostic>,
    ) {
        let symbol = &self.symbols[id];
        let result = self.types.signature(symbol.ty).map(|signature| signature.result);
        let mut passed = body.parameters.iter().map(|&local| body[local].ty).chain(result);
        refusals.extend(passed.find_map(|ty| self.refuse_passing(ty, symbol.span)));
        refusals.sort_by_key(|refusal| refusal.primary.span.start);
        let mut said = FxHashSet::default();
        for refusal in refusals {
            if said.insert(refusal.message.clone()) {
                self.report(refusal);
            }
        }
    }

    /// Why `expr` cannot be compiled, if it cannot.
    pub(super) fn refusal(
        &self,
        function: SymbolId,
        body: &Body,
        expr: ExprId,
    ) -> Option<Diagnostic> {
        let node = body[expr];
        match node.kind {
            ExprKind::Invalid => {
                Some(self.refusals.get(&(function, expr)).cloned().unwrap_or_else(|| {
                    Diagnostic::error(node.span, "this expression cannot be evaluated")
                }))
            }
            ExprKind::Call(_, arguments) | ExprKind::Builtin(Builtin::VaArg, arguments) => {
                let mut passed = body
                    .exprs(arguments)
                    .iter()
                    .map(|&argument| body[argument].ty)
                    .chain([node.ty]);
                passed.find_map(|ty| self.refuse_passing(ty, node.span))
            }
            _ => self.refuse_computing(node.ty, node.span),
        }
    }

    pub fn refuse_computing(&self, ty: Type, span: Span) -> Option<Diagnostic> {
        let name = self.types.opaque_name(ty)?;
        let error = Diagnostic::error(span, format!("{name} arithmetic is not supported"));
        Some(
            error.with_note(
                "the type may be declared, but code that can run may not use its values",
            ),
        )
    }

    fn refuse_passing(&self, ty: Type, span: Span) -> Option<Diagnostic> {
        let Some(record) = self.types.record(ty) else { return self.refuse_computing(ty, span) };
        (record.has_opaque_member && record.size <= LARGEST_RECORD_IN_REGISTERS).then(|| {
            let error = Diagnostic::error(
                span,
                format!("passing {} by value is not supported", self.quoted(ty)),
            );
            error.with_note("it holds a 'long double', a '_Complex' or a vector")
        })
    }
}
