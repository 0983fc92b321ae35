//! Collects the text of each checked operation, for remarks.

use jib_ir::wording::{Operation, Wording, Wordings};
use jib_syntax::Span;

use super::Context;
use crate::tree::{BinaryOp, Body, Expr, ExprId, ExprKind, PlaceKind, UnaryOp};

/// Adds the operations of one function.
pub(super) fn collect(context: &Context, body: &Body, wordings: &mut Wordings) {
    let quoter = Quoter { context, body };
    let mut add = |site: Span, operation: Operation, wording: Wording| {
        let key = (context.positions.loc(site), operation);
        let known = wordings.entry(key).or_insert_with(|| wording.clone());
        let parts = known.operands.iter_mut().zip(wording.operands);
        for (part, other) in parts.chain([(&mut known.whole, wording.whole)]) {
            part.take_if(|part| Some(&*part) != other.as_ref());
        }
    };
    for (id, place) in &body.places {
        if let PlaceKind::Element { index, length: Some(length), .. } = place.kind {
            let bracket = Span { start: place.span.end.saturating_sub(1), end: place.span.end };
            let operands = [quoter.operand(index), quoter.length(length)];
            let wording = Wording { whole: quoter.whole(place.span, bracket), operands };
            add(body.index_site(id), Operation::Index, wording);
        }
    }
    for expr in body.exprs.values() {
        if let Some((site, operation, operands)) = quoter.arithmetic(expr) {
            add(
                site,
                operation,
                Wording { whole: quoter.whole(quoter.extent(expr), site), operands },
            );
        }
    }
}

struct Quoter<'a> {
    context: &'a Context<'a>,
    body: &'a Body,
}

impl Quoter<'_> {
    /// Where the checks of an operation on integers are reported, which it is, and its operands.
    fn arithmetic(&self, expr: &Expr) -> Option<(Span, Operation, [Option<String>; 2])> {
        let is_signed = self.context.unit.types.int_range(expr.ty)?.signed;
        match expr.kind {
            ExprKind::Unary(UnaryOp::Negate, operand) if is_signed => {
                Some((expr.span, Operation::Negate, [Some("0".into()), self.operand(operand)]))
            }
            ExprKind::Binary { op, left, right, operator } => {
                let operation = match op {
                    BinaryOp::Add if is_signed => Operation::Add,
                    BinaryOp::Subtract if is_signed => Operation::Subtract,
                    BinaryOp::Multiply if is_signed => Operation::Multiply,
                    BinaryOp::Divide | BinaryOp::Remainder => Operation::Divide,
                    BinaryOp::ShiftLeft | BinaryOp::ShiftRight => Operation::Shift,
                    _ => return None,
                };
                let operands = match operation {
                    Operation::Shift => {
                        let width = 8 * self.context.unit.types.size(expr.ty)?;
                        [self.operand(right), Some(width.to_string())]
                    }
                    _ => [self.operand(left), self.operand(right)],
                };
                Some((operator, operation, operands))
            }
            _ => None,
        }
    }

    /// The node for the sum in `++x` spans from `x` to the operator, which is backwards.
    fn extent(&self, expr: &Expr) -> Span {
        match expr.kind {
            ExprKind::Binary { left, right, operator, .. }
                if self.body[right].span == operator && operator.start < expr.span.start =>
            {
                operator.to(self.body[left].span)
            }
            _ => expr.span,
        }
    }

    /// The text of an operation, or of the macro call that its operator comes from.
    fn whole(&self, span: Span, operator: Span) -> Option<String> {
        let sources = self.context.positions.sources;
        self.text(if sources.is_from_macro(operator) { sources.in_file(operator) } else { span })
    }

    fn operand(&self, id: ExprId) -> Option<String> {
        let text = self.text(self.body[id].span);
        // The 1 of `x++` stands where the operator does.
        let is_spelt = |text: &String| !matches!(&**text, "++" | "--");
        text.filter(is_spelt).or_else(|| Some(self.body.int_value(id)?.to_string()))
    }

    /// The node of a length has the span of the array, so the text is sought at its source.
    fn length(&self, id: ExprId) -> Option<String> {
        let place = match self.body[id].kind {
            ExprKind::Convert(inner) => return self.length(inner),
            ExprKind::Load(place) => self.body[place].kind,
            _ => return Some(self.body.int_value(id)?.to_string()),
        };
        match place {
            PlaceKind::Local(local) => self.text(self.body[local].span),
            PlaceKind::Member { base, field, .. } => {
                let record = self.context.unit.types.record(self.body[base].ty)?;
                let count = self.context.names.text(record.fields[field as usize].name?);
                let array = self.text(self.body[id].span).unwrap_or_default();
                let holder = array.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
                Some(format!("{holder}{count}"))
            }
            _ => None,
        }
    }

    fn text(&self, span: Span) -> Option<String> {
        self.context.positions.sources.quote(span)
    }
}
