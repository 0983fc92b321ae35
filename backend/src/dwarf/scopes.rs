//! The tree inside a function: inlined calls, blocks and their variables.

use std::collections::BTreeMap;
use std::iter::successors;

use gimli::constants as dw;
use gimli::write::{AttributeValue as Attr, Expression, Range, UnitEntryId};
use jib_ir::debug::{Frame, Local};
use jib_ir::{Arch, Function, InlineSite, Loc, Symbol};

use super::types::Context;
use super::{CALLED_AT, DECLARED_AT, Layout, Unit, address};

/// Offsets into a function's code, rising and apart.
#[derive(Clone, Default)]
struct Stretches(Vec<std::ops::Range<u64>>);

impl Stretches {
    fn add(&mut self, next: std::ops::Range<u64>) {
        match self.0.last_mut() {
            Some(last) if last.end == next.start => last.end = next.end,
            _ => self.0.push(next),
        }
    }
}

impl Unit<'_> {
    pub(super) fn inlined_calls(
        &mut self,
        function: UnitEntryId,
        func: &Function,
        layout: &Layout,
        length: u64,
    ) {
        let parent_of = |site: InlineSite| func.inlined_call(site).call.inlined.expand();
        let mut sites: BTreeMap<InlineSite, Stretches> = BTreeMap::new();
        for (stretch, loc) in layout.stretches(length) {
            for site in successors(loc.inlined.expand(), |&site| parent_of(site)) {
                sites.entry(site).or_default().add(stretch.clone());
            }
        }
        // A site is numbered after the one that it lies in.
        let mut entries: BTreeMap<InlineSite, UnitEntryId> = BTreeMap::new();
        for (site, stretches) in sites {
            let (call, parent) = (
                func.inlined_call(site),
                parent_of(site).map_or(function, |outer| entries[&outer]),
            );
            let (entry, origin) =
                (self.add(parent, dw::DW_TAG_inlined_subroutine), self.origin(call.callee));
            self.set(entry, dw::DW_AT_abstract_origin, Attr::UnitRef(origin));
            self.set_position(entry, call.call, CALLED_AT);
            self.set_stretches(entry, func.symbol(), stretches);
            entries.insert(site, entry);
        }
    }

    fn origin(&mut self, callee: Symbol) -> UnitEntryId {
        self.origins.get(&callee).copied().unwrap_or_else(|| {
            let entry = self.subprogram(callee);
            self.set(entry, dw::DW_AT_inline, Attr::Inline(dw::DW_INL_inlined));
            self.origins.insert(callee, entry);
            entry
        })
    }

    fn set_stretches(&mut self, entry: UnitEntryId, function: Symbol, stretches: Stretches) {
        let pairs = stretches
            .0
            .into_iter()
            .map(|stretch| Range::OffsetPair { begin: stretch.start, end: stretch.end });
        self.set_ranges(
            entry,
            [Range::BaseAddress { address: address(function) }].into_iter().chain(pairs).collect(),
        );
    }

    pub(super) fn locals(
        &mut self,
        function: UnitEntryId,
        func: &Function,
        layout: &Layout,
        length: u64,
    ) {
        let (Some(frame), Some(declaration)) = (&func.frame, self.declaration(func.symbol()))
        else {
            return;
        };
        let mut base = Expression::new();
        base.op_reg(match self.module.arch {
            Arch::X86_64 => gimli::X86_64::RBP,
            Arch::Aarch64 => gimli::AArch64::X29,
        });
        self.set(function, dw::DW_AT_frame_base, Attr::Exprloc(base));

        let mut has_variables = vec![false; frame.scopes.len()];
        let named = || frame.locals.iter().filter(|local| local.name.is_some());
        named().for_each(|local| has_variables[local.scope] = true);
        // A block that has no variables, or no code of its own, gives them to the one around it.
        let mut entries: Vec<UnitEntryId> = Vec::new();
        for (index, stretches) in scope_stretches(frame, layout, length).into_iter().enumerate() {
            let parent = frame.scopes[index].parent.map(|parent| entries[parent]);
            entries.push(match parent {
                Some(parent) if has_variables[index] && !stretches.0.is_empty() => {
                    let entry = self.add(parent, dw::DW_TAG_lexical_block);
                    self.set_stretches(entry, func.symbol(), stretches);
                    entry
                }
                _ => parent.unwrap_or(function),
            });
        }
        let context = Context { types: &declaration.types, frame: Some((function, frame, layout)) };
        for local in named() {
            let entry = match local.is_param {
                true => self.add(function, dw::DW_TAG_formal_parameter),
                false => self.add(entries[local.scope], dw::DW_TAG_variable),
            };
            self.set_text(entry, dw::DW_AT_name, local.name.as_deref().unwrap_or_default());
            self.set_position(entry, local.loc, DECLARED_AT);
            self.set_type(entry, &context, local.ty);
            if let Some(location) = location(local, layout) {
                self.set(entry, dw::DW_AT_location, Attr::Exprloc(location));
            }
        }
    }
}

/// The code of each scope, found from the positions that lie in its text.
fn scope_stretches(frame: &Frame, layout: &Layout, length: u64) -> Vec<Stretches> {
    let place = |loc: Loc| (loc.file, loc.line, loc.column);
    let mut by_start: Vec<usize> = (0..frame.scopes.len()).collect();
    by_start.sort_by_key(|&index| place(frame.scopes[index].start));
    let mut stretches = vec![Stretches::default(); frame.scopes.len()];
    for (stretch, loc) in layout.stretches(length) {
        let started =
            by_start.partition_point(|&index| place(frame.scopes[index].start) <= place(loc));
        let latest = started.checked_sub(1).map(|position| by_start[position]);
        let around = successors(latest, |&index| frame.scopes[index].parent);
        for index in around.skip_while(|&index| place(frame.scopes[index].end) < place(loc)) {
            stretches[index].add(stretch.clone());
        }
    }
    stretches
}

/// Computes a local's address.
pub(super) fn location(local: &Local, layout: &Layout) -> Option<Expression> {
    let place = layout.slot(local.slot?)?;
    let mut expression = Expression::new();
    if place.align > crate::translate::STACK_ALIGNMENT {
        expression.op_fbreg(place.offset + i64::from(place.align) - 1);
        expression.op_consts(-i64::from(place.align));
        expression.op(dw::DW_OP_and);
    } else {
        expression.op_fbreg(place.offset);
    }
    if local.is_indirect {
        expression.op_deref();
    }
    Some(expression)
}
