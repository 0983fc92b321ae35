//! `switch` and its labels (C17 6.8.4.2).

use jib_syntax::{Span, ast};

use super::jump::GuardId;
use crate::check::Checker;
use crate::check::constant::integer;
use crate::tree::{Case, ExprKind, LabelId, StmtId, StmtKind, Switch};
use crate::types::{EnumId, IntRange, Type, TypeKind};

/// The `switch` whose body is being checked.
pub(super) struct OpenSwitch {
    /// The values of its promoted type.
    range: IntRange,
    guard: GuardId,
    cases: Vec<(Case, Span)>,
    default: Option<(LabelId, Span)>,
}

impl Checker<'_> {
    pub fn switch(&mut self, subject: ast::ExprId, body: ast::StmtId, span: Span) -> StmtId {
        let value = self
            .integer_value(subject, "the value of a 'switch'")
            .unwrap_or_else(|| self.invalid(span));
        let range = self
            .types
            .int_range(self.body[value].ty)
            .unwrap_or(IntRange { bits: 64, signed: true });
        let target = self.new_target();
        let jumps = &mut self.function.jumps;
        let open = OpenSwitch { range, guard: jumps.guard, cases: Vec::new(), default: None };
        let outer = (jumps.switch.replace(open), jumps.break_target.replace(target));
        self.function.is_reachable = false;
        let body = self.substatement(body);
        let jumps = &mut self.function.jumps;
        let open =
            std::mem::replace(&mut jumps.switch, outer.0).expect("this switch is still open");
        jumps.break_target = outer.1;

        let cases = self.sorted_cases(open.cases, range);
        let is_cast =
            matches!(self.tree[self.without_parentheses(subject)].kind, ast::ExprKind::Cast { .. });
        let unpromoted = match self.body[value].kind {
            ExprKind::Convert(inner) if !is_cast => self.body[inner].ty,
            _ => Type::INT,
        };
        let is_exhaustive = open.default.is_some()
            || match self.types.kind(unpromoted) {
                TypeKind::Enum(id) => self.covers_enum(id, &cases, self.tree[subject].span),
                _ => false,
            };
        self.function.is_reachable |= !is_exhaustive || self.is_jumped_to(target);
        let default = open.default.map_or(target.label, |(label, _)| label);
        self.stmt(
            StmtKind::Switch(Box::new(Switch {
                value,
                cases,
                default,
                body,
                break_label: target.label,
            })),
            span,
        )
    }

    /// Adds a `case` or `default` that leads to `target`.
    pub fn switch_label(&mut self, label: ast::Label, target: LabelId, span: Span) {
        let Some(OpenSwitch { guard, range, .. }) = self.function.jumps.switch else {
            return self.error(span, "'case' and 'default' are allowed only in a 'switch'");
        };
        self.verify_jump(guard, self.function.jumps.guard, span);
        let case = match label {
            ast::Label::Case { low, high, .. } => {
                let first = self.integer_constant(low);
                let last = high.map_or(first, |high| self.integer_constant(high));
                let Some((first, last)) = first.zip(last) else { return };
                Some((
                    Case { low: range.wrap(first), high: range.wrap(last), label: target },
                    self.tree[low].span,
                ))
            }
            _ => None,
        };
        let Some(open) = &mut self.function.jumps.switch else { return };
        match case {
            Some((case, span)) if integer::compare(case.low, case.high, range).is_gt() => {
                self.warn("empty-case-range", span, "the range of this 'case' is empty");
            }
            Some(case) => open.cases.push(case),
            None => {
                if let Some((_, earlier)) = open.default.replace((target, span)) {
                    self.conflict(
                        span,
                        "a 'switch' can have only one 'default'".into(),
                        earlier,
                        "the earlier one",
                    );
                }
            }
        }
    }

    fn sorted_cases(&mut self, mut cases: Vec<(Case, Span)>, range: IntRange) -> Vec<Case> {
        cases.sort_by(|(a, _), (b, _)| integer::compare(a.low, b.low, range));
        for [(first, earlier), (second, span)] in cases.array_windows() {
            if integer::compare(second.low, first.high, range).is_le() {
                self.conflict(
                    *span,
                    format!("duplicate case value {}", second.low),
                    *earlier,
                    "the other case",
                );
            }
        }
        cases.into_iter().map(|(case, _)| case).collect()
    }

    /// Whether each constant of the enumeration has a case; warns otherwise.
    fn covers_enum(&mut self, id: EnumId, cases: &[Case], span: Span) -> bool {
        const MOST_LISTED: usize = 3;
        let has_case = |value: i128| {
            cases
                .get(cases.partition_point(|case| case.high < value))
                .is_some_and(|case| case.low <= value)
        };
        let missing = self.types[id].constants.iter().filter(|&&(_, value)| !has_case(value));
        let mut missing: Vec<_> = missing
            .take(MOST_LISTED + 1)
            .map(|&(name, _)| format!("'{}'", self.text(name)))
            .collect();
        if let Some(last) = missing.get_mut(MOST_LISTED) {
            *last = "...".to_owned();
        }
        if !missing.is_empty() {
            self.warn(
                "switch",
                span,
                format!("the 'switch' has no case for {}", missing.join(", ")),
            );
        }
        missing.is_empty()
    }
}
