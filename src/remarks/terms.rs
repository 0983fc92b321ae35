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

    /// An operand as it reads ahead of its statement, where `i++` is just `i`.
    pub(super) fn value(&self, index: usize) -> &str {
        let operand = self.operand(index);
        operand.strip_suffix("++").or(operand.strip_suffix("--")).unwrap_or(operand)
    }

    /// If an operand is a remainder, what is divided.
    pub(super) fn dividend(&self, index: usize) -> Option<&str> {
        let operand = self.operand(index);
        let mut operators = outer_operators(operand);
        let (at, last) = operators.pop()?;
        let binds_as_tightly = operators.iter().all(|(_, operator)| "*/%".contains(*operator));
        (last == '%' && binds_as_tightly).then(|| operand[..at].trim_end())
    }

    /// Whether the operation stores its result in its first operand.
    pub(super) fn is_update(&self) -> bool {
        let rest = self.whole.as_ref().map(|whole| whole.replacen(&self.operands[0], "", 1));
        let operators = ["++", "--", "+=", "-=", "*="];
        rest.is_some_and(|rest| operators.iter().any(|op| rest.trim_start().starts_with(op)))
    }

    /// `template` with the operands in place of `$1` and `$2`.
    pub(super) fn fill(&self, template: &str) -> String {
        substitute(template, self.operands.each_ref().map(|operand| grouped(operand, template)))
    }

    /// The same for a statement about the operands' [values](Self::value).
    pub(super) fn fill_fact(&self, template: &str) -> String {
        if self.operands[0].is_empty() {
            return template.into();
        }
        substitute(template, [0, 1].map(|index| grouped(self.value(index), template)))
    }

    /// The same for a condition to add, which must not repeat the effects of an operand.
    pub(super) fn fill_condition(&self, template: &str) -> String {
        let mut preface = String::new();
        let operands = [("$1", 0, "x"), ("$2", 1, "y")].map(|(mark, index, variable)| {
            let operand = self.value(index);
            if !(template.contains(mark) && has_effects(operand)) {
                return grouped(operand, template);
            }
            preface += &format!("put '{operand}' in a variable '{variable}'; ");
            variable.into()
        });
        preface + &substitute(template, operands)
    }
}

fn substitute(template: &str, [first, second]: [String; 2]) -> String {
    let pieces: Vec<_> = template.split("$1").map(|rest| rest.replace("$2", &second)).collect();
    pieces.join(&first)
}

/// Whether the text seems to step a variable or to call a function.
fn has_effects(operand: &str) -> bool {
    let is_call = |(at, _)| operand[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    operand.contains("++") || operand.contains("--") || operand.match_indices('(').any(is_call)
}

/// An operand that is fit for `template`: in parentheses, if an operator there would tear it apart.
fn grouped(operand: &str, template: &str) -> String {
    let computes = ["$1 +", "$1 -", "$1 *", "$1 /", "$1 %", "$1 & ", "-$"];
    let is_only_compared = !computes.iter().any(|piece| template.contains(piece));
    let is_weaker = |operator: char| !is_only_compared || !"+-*/%".contains(operator);
    let is_loose = outer_operators(operand).into_iter().any(|(_, operator)| is_weaker(operator));
    if is_loose { format!("({operand})") } else { operand.into() }
}

/// The characters of the binary operators outside all brackets, with their offsets.
fn outer_operators(operand: &str) -> Vec<(usize, char)> {
    let text = operand.replace("->", "..").replace("++", "..").replace("--", "..");
    let mut depth = 0;
    let is_outer = |&(at, character): &(usize, char)| {
        depth += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        depth == 0 && at > 0 && "<>=&|^?,+-*/%".contains(character)
    };
    text.char_indices().filter(is_outer).collect()
}
