//! `asm` statements. Only those that compute nothing are understood: each is a barrier to the
//! optimiser that is shown its operands, and no more.

use jib_syntax::{Span, ast};

use crate::check::Checker;
use crate::check::expr::Operand;
use crate::tree::{Builtin, Expr, ExprId, Node, PlaceId, StmtId};
use crate::types::{Qualifiers, Type};

impl Checker<'_> {
    pub fn asm(&mut self, asm: &ast::Asm, span: Span) -> StmtId {
        let template = self.string_text(asm.template).unwrap_or_default();
        let mut is_understood = self.only_tunes(&template);
        let mut effects = Vec::new();
        let outputs: Vec<_> =
            asm.outputs.iter().map(|&output| self.asm_output(output, &mut effects)).collect();
        let mut copies = Vec::new();
        for input in &asm.inputs {
            let operand = self.operand(input.value);
            let constraint = self.string_text(input.constraint).unwrap_or_default();
            // A number puts the input in the register of that output, where it stays.
            if let Some(&Some(output)) =
                constraint.parse().ok().and_then(|at: usize| outputs.get(at))
            {
                let (value, ty) = (self.load(operand), self.body[output].ty);
                let ranges = [ty, self.body[value].ty].map(|ty| self.types.int_range(ty));
                is_understood &= ranges.iter().all(Option::is_some)
                    || self.types.compatible_unqualified(ty, self.body[value].ty);
                let value = self.convert(value, ty);
                let value = self.reusable(value, &mut effects);
                effects.extend(self.show_operand(Operand::Value(value), &constraint));
                copies.push(self.write(output, value));
            } else {
                is_understood &=
                    !constraint.contains(|letter: char| letter == '[' || letter.is_ascii_digit());
                effects.extend(self.show_operand(operand, &constraint));
            }
        }
        if !is_understood {
            let refusal = self.refuse(Type::VOID, span, "inline assembly");
            return self.expr_stmt(refusal);
        }
        let barrier = self.builtin(Builtin::CompilerBarrier, &[], Type::VOID, span);
        let statement = self.after(effects.into_iter().chain(copies), barrier);
        self.expr_stmt(statement)
    }

    /// Whether `template` holds nothing but comments, spin-wait hints and the alignment of code.
    /// A `nop` is padding in a function that aligns its code; elsewhere it may be a delay.
    fn only_tunes(&mut self, template: &str) -> bool {
        let lines = template.lines().filter(|line| !line.trim_start().starts_with('#'));
        lines.flat_map(|line| line.split(';')).all(|instruction| {
            match instruction.split_whitespace().next() {
                None | Some("pause" | "yield") => true,
                Some("nop") => self.function.aligns_code,
                Some(".p2align" | ".balign" | ".align") => {
                    self.function.aligns_code = true;
                    true
                }
                Some(_) => false,
            }
        })
    }

    /// The place of an output, which can be used again without repeating its effects.
    fn asm_output(
        &mut self,
        output: ast::AsmOperand,
        effects: &mut Vec<ExprId>,
    ) -> Option<PlaceId> {
        let constraint = self.string_text(output.constraint).unwrap_or_default();
        let operand = self.operand(output.value);
        // An array stands for the memory that the instructions write.
        let is_array = self.types.is_array(self.type_of_operand(operand));
        let mut place = match operand {
            Operand::Place(place) if is_array => place,
            _ => self.modifiable(operand, false)?,
        };
        if self.body.has_effects(Node::Place(place)) {
            let address = self.address_of(operand, self.body[place].span);
            let address = self.reusable(address, effects);
            place = self.object_at(address, self.body[place].ty);
        }
        if constraint.contains('+') || is_in_memory(&constraint) {
            effects.extend(self.show_operand(Operand::Place(place), &constraint));
        }
        Some(place)
    }

    /// Stores a value, or the address of an operand in memory, in a volatile temporary. The barrier
    /// then counts as reading what that points to, so a `memset` that wipes a secret stays.
    fn show_operand(&mut self, operand: Operand, constraint: &str) -> Option<ExprId> {
        let ty = self.type_of_operand(operand);
        let is_scalar = self.types.scalar(ty).is_some();
        let value = match operand {
            Operand::Place(place)
                if (is_in_memory(constraint) || !is_scalar) && self.bit_field(place).is_none() =>
            {
                self.address_or_end(place, ty, self.body[place].span)
            }
            _ if is_scalar => self.load(operand),
            _ => return self.effects_of(operand),
        };
        let Expr { ty, span, .. } = self.body[value];
        let temporary = self.new_local(None, ty.with(Qualifiers::VOLATILE), span);
        Some(self.assign_local(temporary, value))
    }
}

/// Whether a constraint allows memory and no register.
fn is_in_memory(constraint: &str) -> bool {
    constraint.contains(['m', 'o', 'Q']) && !constraint.contains('r')
}
