//! Names a check and its operands as the source does.

use jib_ir::wording::{Operation, Wording};
use jib_ir::{CheckKind, Module};
use jib_midend::Finding;

/// The words for one check.
#[derive(Default)]
pub(super) struct Terms {
    whole: Option<String>,
    /// The operands of the check instruction, which `$1` and `$2` stand for.
    operands: [String; 2],
}

impl Terms {
    pub(super) fn of(module: &Module, finding: &Finding) -> Self {
        let Some(kind) = finding.event.check() else { return Self::default() };
        let wording = Operation::of(kind).and_then(|op| module.wordings.get(&(finding.loc, op)));
        let Wording { whole, operands: [first, second] } = wording.cloned().unwrap_or_default();
        let or = |text: Option<String>, role: &str| text.unwrap_or_else(|| role.into());
        let operands = match kind {
            CheckKind::Index { .. } | CheckKind::EndIndex { .. } => {
                [or(first, "INDEX"), or(second, "LENGTH")]
            }
            CheckKind::Shift { .. } => [or(first, "COUNT"), or(second, "WIDTH")],
            CheckKind::ZeroDivisor => [or(second, "DIVISOR"), "0".into()],
            _ => [or(first, "LEFT"), or(second, "RIGHT")],
        };
        Self { whole, operands }
    }

    /// Such as `bounds check in 'a[i]'`.
    pub(super) fn subject(&self, kind: CheckKind) -> String {
        let name = match kind {
            CheckKind::Index { .. } | CheckKind::EndIndex { .. } => "bounds check",
            CheckKind::ZeroDivisor => "division check",
            CheckKind::Shift { .. } => "shift check",
            CheckKind::Unreachable | CheckKind::Returned => "check that this is never reached",
            _ => "overflow check",
        };
        self.whole.as_ref().map_or_else(|| name.into(), |whole| format!("{name} in '{whole}'"))
    }

    pub(super) fn operand(&self, index: usize) -> &str {
        &self.operands[index]
    }

    /// `template` with the operands in place of `$1` and `$2`.
    pub(super) fn fill(&self, template: &str) -> String {
        if self.operands[0].is_empty() {
            return template.into();
        }
        let [first, second] = self.operands.each_ref().map(|operand| grouped(operand));
        let pieces: Vec<_> = template.split("$1").map(|rest| rest.replace("$2", &second)).collect();
        pieces.join(&first)
    }
}

/// An operand that is fit to stand beside any operator: in parentheses, if it has one of its own.
fn grouped(operand: &str) -> String {
    let mut depth = 0;
    let is_loose = operand.replace("->", ".").char_indices().any(|(at, character)| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        depth == 0 && at > 0 && "+-*/%<>=&|^?,".contains(character)
    });
    if is_loose { format!("({operand})") } else { operand.into() }
}
