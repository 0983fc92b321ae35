//! The tree inside a function: inlined calls, blocks and their variables.

use std::collections::BTreeMap;
use std::iter::successors;

use gimli::constants as dw;
use gimli::write::{AttributeValue as Attr, Expression, Range, UnitEntryId};
use jib_ir::debug::{Frame, Types};
use jib_ir::{Arch, FileId, Function, InlineSite, InlinedCall, Loc, Symbol};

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

/// The code of a function or of an inlined call. That of a call inside it has the call's position.
type Pieces = Vec<(std::ops::Range<u64>, Loc)>;

/// The variables of a function, or of one inlined call of it.
pub(super) struct Instance<'a> {
    pub(super) entry: UnitEntryId,
    pub(super) frame: &'a Frame,
    site: Option<InlineSite>,
    layout: &'a Layout,
}

/// Finds the blocks of a frame that lie around a position.
struct ScopeFinder<'a> {
    frame: &'a Frame,
    by_start: Vec<usize>,
}

impl Unit<'_> {
    pub(super) fn body(
        &mut self,
        function: UnitEntryId,
        func: &Function,
        layout: &Layout,
        length: u64,
    ) {
        let mut base = Expression::new();
        base.op_reg(match self.module.arch {
            Arch::X86_64 => gimli::X86_64::RBP,
            Arch::Aarch64 => gimli::AArch64::X29,
        });
        self.set(function, dw::DW_AT_frame_base, Attr::Exprloc(base));

        let mut sites: BTreeMap<Option<InlineSite>, Pieces> = BTreeMap::new();
        for (stretch, loc) in layout.stretches(length) {
            for loc in [loc].into_iter().chain(func.inlined_calls(loc).map(|outer| outer.call)) {
                sites.entry(loc.inlined.expand()).or_default().push((stretch.clone(), loc));
            }
        }
        // A site is numbered after the one that it lies in.
        let mut written: BTreeMap<_, (UnitEntryId, ScopeFinder, Vec<UnitEntryId>)> =
            BTreeMap::new();
        let no_variables = Frame::default();
        for (site, pieces) in sites {
            let (entry, symbol) = match site.map(|site| func.inlined_call(site)) {
                None => (function, func.symbol()),
                Some(inlined) => {
                    let (caller, finder, blocks) = &written[&inlined.call.inlined.expand()];
                    let parent = finder.around(inlined.call).next().map_or(*caller, |i| blocks[i]);
                    (self.inlined_call(parent, func.symbol(), inlined, &pieces), inlined.callee)
                }
            };
            let declaration = self.declaration(symbol);
            let frame = declaration.map_or(&no_variables, |declaration| &declaration.frame);
            let (instance, finder) =
                (Instance { entry, frame, site, layout }, ScopeFinder::new(frame));
            let stretches = finder.stretches(&pieces);
            let blocks = self.blocks(&instance, func.symbol(), &stretches);
            if let Some(declaration) = declaration {
                self.locals(&instance, &declaration.types, &blocks, &stretches);
            }
            written.insert(site, (entry, finder, blocks));
        }
    }

    fn inlined_call(
        &mut self,
        parent: UnitEntryId,
        function: Symbol,
        inlined: InlinedCall,
        pieces: &Pieces,
    ) -> UnitEntryId {
        let entry = self.add(parent, dw::DW_TAG_inlined_subroutine);
        let origin = self.origin(inlined.callee);
        self.set(entry, dw::DW_AT_abstract_origin, Attr::UnitRef(origin));
        self.set_position(entry, inlined.call, CALLED_AT);
        let mut stretches = Stretches::default();
        pieces.iter().for_each(|(stretch, _)| stretches.add(stretch.clone()));
        self.set_stretches(entry, function, &stretches);
        entry
    }

    fn origin(&mut self, callee: Symbol) -> UnitEntryId {
        self.origins.get(&callee).copied().unwrap_or_else(|| {
            let entry = self.subprogram(callee);
            self.set(entry, dw::DW_AT_inline, Attr::Inline(dw::DW_INL_inlined));
            self.origins.insert(callee, entry);
            entry
        })
    }

    fn set_stretches(&mut self, entry: UnitEntryId, function: Symbol, stretches: &Stretches) {
        let pairs = stretches
            .0
            .iter()
            .map(|stretch| Range::OffsetPair { begin: stretch.start, end: stretch.end });
        self.set_ranges(
            entry,
            [Range::BaseAddress { address: address(function) }].into_iter().chain(pairs).collect(),
        );
    }

    /// The entry of each block. One without variables or code shares that of the one around it.
    fn blocks(
        &mut self,
        instance: &Instance,
        function: Symbol,
        stretches: &[Stretches],
    ) -> Vec<UnitEntryId> {
        let Frame { scopes, locals } = instance.frame;
        let mut has_variables = vec![false; scopes.len()];
        locals.iter().for_each(|local| has_variables[local.scope] |= local.name.is_some());
        let mut entries: Vec<UnitEntryId> = Vec::new();
        for (index, stretches) in stretches.iter().enumerate() {
            let parent = scopes[index].parent.map(|parent| entries[parent]);
            entries.push(match parent {
                Some(parent) if has_variables[index] && !stretches.0.is_empty() => {
                    let entry = self.add(parent, dw::DW_TAG_lexical_block);
                    self.set_stretches(entry, function, stretches);
                    entry
                }
                _ => parent.unwrap_or(instance.entry),
            });
        }
        entries
    }

    fn locals(
        &mut self,
        instance: &Instance,
        types: &Types,
        blocks: &[UnitEntryId],
        stretches: &[Stretches],
    ) {
        let context = Context { types, instance: Some(instance) };
        for (index, local) in instance.frame.locals.iter().enumerate() {
            let (Some(name), location) = (&local.name, instance.location(index)) else { continue };
            let is_outermost = instance.frame.scopes[local.scope].parent.is_none();
            let entry = match local.is_param {
                true => self.add(instance.entry, dw::DW_TAG_formal_parameter),
                // Of a block that is gone, it could only hide a namesake in the one around it.
                false
                    if !is_outermost
                        && stretches[local.scope].0.is_empty()
                        && location.is_none() =>
                {
                    continue;
                }
                false => self.add(blocks[local.scope], dw::DW_TAG_variable),
            };
            self.set_text(entry, dw::DW_AT_name, name);
            self.set_position(entry, local.loc, DECLARED_AT);
            self.set_type(entry, &context, local.ty);
            if let Some(location) = location {
                self.set(entry, dw::DW_AT_location, Attr::Exprloc(location));
            }
        }
    }
}

impl<'a> ScopeFinder<'a> {
    fn new(frame: &'a Frame) -> Self {
        let mut by_start: Vec<usize> = (0..frame.scopes.len()).collect();
        by_start.sort_by_key(|&index| place(frame.scopes[index].start));
        Self { frame, by_start }
    }

    /// The innermost comes first.
    fn around(&self, loc: Loc) -> impl Iterator<Item = usize> {
        let scopes = &self.frame.scopes;
        let started =
            self.by_start.partition_point(|&index| place(scopes[index].start) <= place(loc));
        let latest = started.checked_sub(1).map(|position| self.by_start[position]);
        successors(latest, |&index| scopes[index].parent)
            .skip_while(move |&index| place(scopes[index].end) < place(loc))
    }

    /// The code of each block, found from the positions that lie in its text.
    fn stretches(&self, pieces: &Pieces) -> Vec<Stretches> {
        let mut stretches = vec![Stretches::default(); self.frame.scopes.len()];
        for (stretch, loc) in pieces {
            self.around(*loc).for_each(|index| stretches[index].add(stretch.clone()));
        }
        stretches
    }
}

fn place(loc: Loc) -> (FileId, u32, u32) {
    (loc.file, loc.line, loc.column)
}

impl Instance<'_> {
    /// Computes the address of the local with this index.
    pub(super) fn location(&self, local: usize) -> Option<Expression> {
        let place = self.layout.slot(self.site, local)?;
        let mut expression = Expression::new();
        if place.align > crate::translate::STACK_ALIGNMENT {
            expression.op_fbreg(place.offset + i64::from(place.align) - 1);
            expression.op_consts(-i64::from(place.align));
            expression.op(dw::DW_OP_and);
        } else {
            expression.op_fbreg(place.offset);
        }
        if self.frame.locals[local].is_indirect {
            expression.op_deref();
        }
        Some(expression)
    }
}
