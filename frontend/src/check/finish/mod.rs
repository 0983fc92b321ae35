//! What can be decided only at the end of the unit: tentative and inline definitions, aliases,
//! which symbols are needed, their names, and whether anything that Jib leaves out can run.

mod link_names;
mod refusals;

use std::mem::replace;

use cranelift_entity::EntitySet;
use jib_ir::Attributes as Flags;
use jib_syntax::Diagnostic;
use jib_syntax::ast::Identifier;
use rustc_hash::FxHashMap;

use super::Checker;
use crate::tree::{Body, Data, Definition, Linkage, Node, PlaceKind, Symbol, SymbolId, Unit};
use crate::types::Length;

/// The search for the symbols that the object file needs.
#[derive(Default)]
struct Search {
    found: EntitySet<SymbolId>,
    pending: Vec<SymbolId>,
    /// For a symbol that shares its name in the object file with another, that other one.
    merged: FxHashMap<SymbolId, SymbolId>,
}

impl Search {
    fn resolve(&self, id: SymbolId) -> SymbolId {
        self.merged.get(&id).copied().unwrap_or(id)
    }

    fn need(&mut self, id: SymbolId) {
        let id = self.resolve(id);
        if self.found.insert(id) {
            self.pending.push(id);
        }
    }
}

impl Checker<'_> {
    pub fn finish(mut self) -> (Option<Unit>, Vec<Diagnostic>) {
        for &name in &self.weak_names {
            if let Some(id) = self.linked[name] {
                self.symbols[id].weak |= self.symbols[id].linkage == Linkage::External;
            }
        }
        for id in self.symbols.keys() {
            self.settle_definition(id);
        }
        let mut search = Search { merged: self.merge_by_link_name(), ..Search::default() };
        for id in self.symbols.keys() {
            self.resolve_alias(id);
            self.warn_if_unused(id);
            if self.is_root(id) {
                search.need(id);
            }
        }
        if self.error_count > 0 {
            return (None, self.diagnostics);
        }
        while let Some(id) = search.pending.pop() {
            self.visit(id, &mut search);
        }
        let needed: Vec<_> = self.symbols.keys().filter(|&id| search.found.contains(id)).collect();
        self.assign_link_names(&needed);
        let unit = Unit { types: self.types, symbols: self.symbols, needed };
        ((self.error_count == 0).then_some(unit), self.diagnostics)
    }

    fn settle_definition(&mut self, id: SymbolId) {
        let (symbol, notes) = (&mut self.symbols[id], &self.notes[id]);
        if matches!(symbol.definition, Definition::Function(_))
            && symbol.linkage == Linkage::External
        {
            let is_gnu = notes.gnu_inline || self.options.gnu89_inline;
            if !(if is_gnu { notes.has_gnu_definition } else { notes.has_external_declaration }) {
                symbol.linkage = Linkage::InlineOnly;
            }
        }
        if (notes.is_defined || notes.is_tentative) && symbol.linkage == Linkage::External {
            symbol.visibility = symbol.visibility.or(self.options.visibility);
        }
        if notes.is_tentative && !notes.is_defined {
            self.define_as_zero(id);
        }
    }

    /// C17 6.9.2p2.
    fn define_as_zero(&mut self, id: SymbolId) {
        let Symbol { name: Some(name), mut ty, span, linkage, thread_local, weak, .. } =
            self.symbols[id]
        else {
            return;
        };
        if let Some((element, Length::Unknown)) = self.types.element(ty) {
            let message = format!("the array '{}' is assumed to have one element", self.text(name));
            self.warn("tentative-definition-array", span, message);
            ty = self.types.array_of(element, Length::Fixed(1));
            self.symbols[id].ty = ty;
        }
        self.require_complete_variable(ty, Identifier { name, span });
        let is_plain = linkage == Linkage::External
            && !thread_local
            && !weak
            && self.symbols[id].section.is_none();
        let common = is_plain && self.notes[id].common.unwrap_or(self.options.common);
        self.set_data(id, Data { common, ..Data::default() });
    }

    fn resolve_alias(&mut self, id: SymbolId) {
        let mut target = id;
        // A chain that visits more symbols than there are is a cycle.
        for _ in 0..=self.symbols.len() {
            let Some(name) = &self.notes[target].alias else { break };
            let by_name = self.names.find(name).and_then(|name| self.linked[name]);
            let by_label =
                || self.symbols.keys().find(|&other| *self.symbols[other].link_name == **name);
            let Some(next) = by_name.or_else(by_label) else { break };
            target = next;
        }
        let Some(name) = &self.notes[id].alias else { return };
        let symbol = &self.symbols[target];
        if matches!(symbol.definition, Definition::Function(_) | Definition::Data(_))
            && symbol.linkage != Linkage::InlineOnly
        {
            self.symbols[id].definition = Definition::Alias(target);
            self.notes[target].is_referenced = true;
        } else {
            self.error(
                self.symbols[id].span,
                format!("the alias target '{name}' is not defined in this file"),
            );
        }
    }

    fn is_root(&self, id: SymbolId) -> bool {
        let symbol = &self.symbols[id];
        !matches!(symbol.definition, Definition::None)
            && (symbol.linkage == Linkage::External
                || symbol.attributes.contains(Flags::USED)
                || symbol.constructor.or(symbol.destructor).is_some()
                || symbol.section.is_some() && symbol.linkage == Linkage::Internal)
    }

    fn warn_if_unused(&mut self, id: SymbolId) {
        let (symbol, notes) = (&self.symbols[id], &self.notes[id]);
        let (Some(name), Linkage::Internal) = (symbol.name, symbol.linkage) else { return };
        let (text, span) = (self.text(name), symbol.span);
        let is_function = self.types.is_function(symbol.ty);
        if notes.is_referenced && is_function && !notes.is_defined {
            self.warn(
                "undefined-internal",
                span,
                format!("the static function '{text}' is used but not defined"),
            );
        }
        let (symbol, notes) = (&self.symbols[id], &self.notes[id]);
        let is_excused = symbol.attributes.contains(Flags::INLINE_HINT)
            || symbol.ty.is_const() && symbol.owner.is_none();
        if notes.is_referenced || notes.maybe_unused || is_excused || self.is_root(id) {
            return;
        }
        match is_function {
            true => self.warn("unused-function", span, format!("unused function '{text}'")),
            false => self.warn("unused-variable", span, format!("unused variable '{text}'")),
        }
    }

    fn visit(&mut self, id: SymbolId, search: &mut Search) {
        let mut definition = replace(&mut self.symbols[id].definition, Definition::None);
        match &mut definition {
            // No other unit can define it either, which the linker will say.
            Definition::None => self.symbols[id].linkage = Linkage::External,
            Definition::Alias(target) => search.need(*target),
            Definition::Data(data) => {
                for relocation in &mut data.relocations {
                    relocation.target = search.resolve(relocation.target);
                    search.need(relocation.target);
                }
            }
            Definition::Function(body) => {
                // No other unit need define it, and without optimisation nothing is inlined.
                if link_names::must_be_inlined(&self.symbols[id]) {
                    self.symbols[id].linkage = Linkage::Internal;
                }
                self.visit_body(id, body, search);
                for place in body.places.values_mut() {
                    if let PlaceKind::Symbol(symbol) = &mut place.kind {
                        *symbol = search.resolve(*symbol);
                    }
                }
            }
        }
        self.symbols[id].definition = definition;
    }

    fn visit_body(&mut self, id: SymbolId, body: &Body, search: &mut Search) {
        let mut refusals = Vec::new();
        for node in body.walk(body.statements.iter().copied().map(Node::Stmt)) {
            match node {
                Node::Expr(expr) => refusals.extend(self.refusal(id, body, expr)),
                Node::Place(place) => {
                    let PlaceKind::Symbol(symbol) = body[place].kind else { continue };
                    search.need(symbol);
                    if self.symbols[symbol].attributes.contains(Flags::RETURNS_TWICE) {
                        self.symbols[id].attributes |= Flags::CALLS_RETURNS_TWICE;
                    }
                }
                Node::Stmt(_) => {}
            }
        }
        self.report_refusals(id, body, refusals);
    }
}
