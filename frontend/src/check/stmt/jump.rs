//! Labels and jumps, and the clean-ups of the scopes that a jump leaves (C17 6.8.6).
//!
//! A declaration that may not be jumped past opens a *guard*, which lasts to the end of its block.
//! Guards form a tree. A jump may only go up that tree, and runs the clean-ups on its way.

use std::collections::BTreeSet;
use std::mem::take;

use cranelift_entity::{EntityList, SecondaryMap};
use jib_syntax::ast::{self, Identifier};
use jib_syntax::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;

use super::switch::OpenSwitch;
use crate::check::Checker;
use crate::check::expr::Purpose;
use crate::tree::{ExprId, LabelId, StmtId, StmtKind};
use crate::types::{Qualifiers, Type};

/// The innermost guard at some point, as a position in [`Jumps::guards`]. Inner guards come later.
pub(in crate::check) type GuardId = Option<usize>;

struct Guard {
    outer: GuardId,
    span: Span,
    /// What opened it, for messages.
    what: &'static str,
    cleanup: Option<StmtId>,
}

/// Where `break` or `continue` goes.
#[derive(Clone, Copy)]
pub(in crate::check) struct Target {
    pub label: LabelId,
    pub guard: GuardId,
}

#[derive(Clone, Default)]
struct LabelNotes {
    /// Where it stands, once that is known.
    definition: Option<(Span, GuardId)>,
    first_use: Option<Span>,
    /// Its value as `&&label`.
    address: Option<usize>,
}

/// The jumps of the current function.
#[derive(Default)]
pub(in crate::check) struct Jumps {
    pub guard: GuardId,
    pub break_target: Option<Target>,
    pub continue_target: Option<Target>,
    pub(super) switch: Option<OpenSwitch>,
    /// How many labels of any kind have been passed.
    pub labels_placed: u32,
    guards: Vec<Guard>,
    named: FxHashMap<Name, LabelId>,
    notes: SecondaryMap<LabelId, LabelNotes>,
    /// Each `goto` with the guard at it, to be completed when all labels are known.
    gotos: Vec<(StmtId, GuardId)>,
}

impl Checker<'_> {
    pub fn open_guard(&mut self, span: Span, what: &'static str, cleanup: Option<StmtId>) {
        let jumps = &mut self.function.jumps;
        jumps.guards.push(Guard { outer: jumps.guard, span, what, cleanup });
        jumps.guard = Some(jumps.guards.len() - 1);
    }

    /// Ends the guards opened since `outer`, and appends their clean-ups to `out`.
    pub fn close_guards(&mut self, outer: GuardId, out: &mut Vec<StmtId>) {
        out.extend(
            self.guards_left(self.function.jumps.guard, outer).filter_map(|guard| guard.cleanup),
        );
        self.function.jumps.guard = outer;
    }

    /// The guards from `from` outwards, as long as they were opened after `to`.
    fn guards_left(&self, mut from: GuardId, to: GuardId) -> impl Iterator<Item = &Guard> {
        std::iter::from_fn(move || {
            let guard = &self.function.jumps.guards[from.filter(|_| from > to)?];
            from = guard.outer;
            Some(guard)
        })
    }

    pub fn cleanups_between(&mut self, from: GuardId, to: GuardId) -> EntityList<StmtId> {
        let cleanups: Vec<_> =
            self.guards_left(from, to).filter_map(|guard| guard.cleanup).collect();
        self.stmt_list(&cleanups)
    }

    /// Reports a jump at `span` that would enter a guard.
    pub fn verify_jump(&mut self, from: GuardId, to: GuardId, span: Span) {
        let reached = self.guards_left(from, to).last().map_or(from, |guard| guard.outer);
        if let Some(entered) = to.filter(|_| reached != to) {
            let Guard { span: declared, what, .. } = self.function.jumps.guards[entered];
            self.conflict(
                span,
                format!("the jump enters the scope of {what}"),
                declared,
                "the scope begins here",
            );
        }
    }

    pub fn new_target(&mut self) -> Target {
        Target { label: self.body.labels.push(None), guard: self.function.jumps.guard }
    }

    pub fn is_jumped_to(&self, target: Target) -> bool {
        self.function.jumps.notes[target.label].first_use.is_some()
    }

    pub fn declare_local_labels(&mut self, names: &[Identifier]) {
        for name in names {
            let label = self.body.labels.push(Some(name.name));
            self.scopes.local_labels.declare(name.name, name.span, label);
        }
    }

    fn label_named(&mut self, name: Name) -> LabelId {
        match self.scopes.local_labels.find(name) {
            Some(local) => local.meaning,
            None => *self
                .function
                .jumps
                .named
                .entry(name)
                .or_insert_with(|| self.body.labels.push(Some(name))),
        }
    }

    fn use_label(&mut self, name: Identifier) -> LabelId {
        let label = self.label_named(name.name);
        self.function.jumps.notes[label].first_use.get_or_insert(name.span);
        label
    }

    pub fn labels(&mut self, labels: &[ast::Label], out: &mut Vec<StmtId>) {
        self.function.jumps.labels_placed += 1;
        self.function.targets_passed += 1;
        self.function.is_reachable = true;
        let mut shared = None;
        for &label in labels {
            let (label, span) = match label {
                ast::Label::Named(name) => (self.define_label(name), name.span),
                ast::Label::Case { span, .. } | ast::Label::Default(span) => {
                    let is_first = shared.is_none();
                    let target = *shared.get_or_insert_with(|| self.body.labels.push(None));
                    self.switch_label(label, target, span);
                    if !is_first {
                        continue;
                    }
                    (target, span)
                }
            };
            out.push(self.stmt(StmtKind::Label(label), span));
        }
    }

    fn define_label(&mut self, name: Identifier) -> LabelId {
        let label = self.label_named(name.name);
        let jumps = &mut self.function.jumps;
        if let Some((earlier, _)) = jumps.notes[label].definition.replace((name.span, jumps.guard))
        {
            let message = format!("redefinition of label '{}'", self.text(name.name));
            self.conflict(name.span, message, earlier, "the earlier definition");
        }
        label
    }

    pub fn goto(&mut self, name: Identifier, span: Span) -> StmtId {
        let label = self.use_label(name);
        self.pending_jump(StmtKind::Goto { label, cleanups: EntityList::new() }, span)
    }

    pub fn computed_goto(&mut self, target: ast::ExprId, span: Span) -> StmtId {
        let target = self.value(target);
        let ty = self.types.pointer_to(Type::VOID.with(Qualifiers::CONST));
        let target = self.coerce(target, ty, Purpose::Argument(None));
        self.pending_jump(StmtKind::IndirectGoto(target), span)
    }

    fn pending_jump(&mut self, kind: StmtKind, span: Span) -> StmtId {
        let statement = self.stmt(kind, span);
        let jumps = &mut self.function.jumps;
        jumps.gotos.push((statement, jumps.guard));
        self.function.is_reachable = false;
        statement
    }

    /// `continue` or `break`.
    pub fn leave(&mut self, is_continue: bool, span: Span) -> StmtId {
        let jumps = &mut self.function.jumps;
        let target = if is_continue { jumps.continue_target } else { jumps.break_target };
        let Some(Target { label, guard }) = target else {
            self.error(
                span,
                if is_continue {
                    "'continue' is not in a loop"
                } else {
                    "'break' is not in a loop or a 'switch'"
                },
            );
            return self.sequence(&[], span);
        };
        if take(&mut self.function.is_reachable) {
            jumps.notes[label].first_use = Some(span);
        }
        let cleanups = self.cleanups_between(self.function.jumps.guard, guard);
        self.stmt(StmtKind::Goto { label, cleanups }, span)
    }

    pub fn label_address(&mut self, name: Identifier, span: Span) -> ExprId {
        if self.function.symbol.is_none() {
            return self.fail(span, "the address of a label can be taken only inside its function");
        }
        let label = self.use_label(name);
        let address = *self.function.jumps.notes[label].address.get_or_insert_with(|| {
            self.body.indirect_targets.push(label);
            self.body.indirect_targets.len()
        });
        self.int(address as i128, Type::VOID_POINTER, span)
    }

    pub fn resolve_gotos(&mut self) {
        self.verify_labels();
        let guard_at = |checker: &Self, label| {
            checker.function.jumps.notes[label].definition.map(|(_, guard)| guard)
        };
        let indirect_guards: BTreeSet<_> =
            self.body.indirect_targets.iter().filter_map(|&label| guard_at(self, label)).collect();
        for (statement, from) in take(&mut self.function.jumps.gotos) {
            let span = self.body[statement].span;
            if let StmtKind::Goto { label, .. } = self.body[statement].kind {
                let Some(to) = guard_at(self, label) else { continue };
                self.verify_jump(from, to, span);
                let cleanups = self.cleanups_between(from, to);
                self.body.stmts[statement].kind = StmtKind::Goto { label, cleanups };
            } else {
                self.verify_computed_goto(from, &indirect_guards, span);
            }
        }
    }

    /// It may go to any label whose address is taken, and can run no clean-up on the way.
    fn verify_computed_goto(&mut self, from: GuardId, targets: &BTreeSet<GuardId>, span: Span) {
        let errors = self.error_count;
        for &to in targets {
            self.verify_jump(from, to, span);
            if self.guards_left(from, to).any(|guard| guard.cleanup.is_some()) {
                let message = "a computed 'goto' cannot leave the scope of a variable-length array \
                               or of a 'cleanup' variable";
                self.error(span, message);
            }
            if self.error_count > errors {
                return;
            }
        }
    }

    fn verify_labels(&mut self) {
        for label in self.body.labels.keys() {
            let Some(name) = self.body.labels[label] else { continue };
            let (notes, text) = (&self.function.jumps.notes, self.text(name));
            match (notes[label].definition, notes[label].first_use) {
                (Some((span, _)), None) => {
                    self.warn("unused-label", span, format!("unused label '{text}'"))
                }
                (None, Some(span)) => {
                    let defined = self
                        .body
                        .labels
                        .iter()
                        .filter_map(|(label, &name)| Some((name?, notes[label].definition?.0)));
                    let error =
                        Diagnostic::error(span, format!("use of undeclared label '{text}'"));
                    self.report(self.with_suggestion(error, name, defined));
                }
                _ => {}
            }
        }
    }
}
