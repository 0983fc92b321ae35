//! What can be decided only at the end of the unit: tentative and inline definitions, aliases,
//! which symbols are needed, their names, and whether anything that Jib leaves out can run.

use std::mem::replace;

use cranelift_entity::EntitySet;
use jib_ir::Attributes as Flags;
use jib_syntax::ast::Identifier;
use jib_syntax::{Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use crate::tree::{
    Body, Builtin, Data, Definition, ExprId, ExprKind, Linkage, Node, PlaceKind, Symbol, SymbolId,
    Unit,
};
use crate::types::{Length, Type};

/// Records up to this size may travel in registers, where an opaque member would need its own rules.
const LARGEST_RECORD_IN_REGISTERS: u64 = 64;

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

    /// Assembler labels and built-ins let several declarations denote one symbol.
    fn merge_by_link_name(&mut self) -> FxHashMap<SymbolId, SymbolId> {
        let is_defined = |id: SymbolId| {
            let symbol = &self.symbols[id];
            !matches!(symbol.definition, Definition::None) && symbol.linkage != Linkage::InlineOnly
                || self.notes[id].alias.is_some()
        };
        let mut chosen: FxHashMap<&str, SymbolId> = FxHashMap::default();
        let (mut claims, mut clashes) = (Vec::new(), Vec::new());
        for (id, symbol) in self.symbols.iter().filter(|(_, symbol)| !symbol.link_name.is_empty()) {
            let label = symbol.link_name.as_str();
            let namesake =
                self.names.find(label).and_then(|name| self.linked[name]).filter(|&other| {
                    let other = &self.symbols[other];
                    other.link_name.is_empty()
                        && (other.linkage == Linkage::External || symbol.name.is_some())
                });
            for claimant in namesake.into_iter().chain([id]) {
                let holder = chosen.entry(label).or_insert(claimant);
                if is_defined(claimant)
                    && *holder != claimant
                    && is_defined(replace(holder, claimant))
                {
                    clashes.push((
                        self.symbols[claimant].span,
                        format!("the symbol '{label}' is defined twice"),
                    ));
                }
                claims.push((claimant, label));
            }
        }
        let merged = claims.into_iter().map(|(id, label)| (id, chosen[label]));
        let merged = merged.filter(|(id, holder)| id != holder).collect();
        for (span, message) in clashes {
            self.error(span, message);
        }
        merged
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
                let symbol = &mut self.symbols[id];
                if symbol.linkage == Linkage::InlineOnly
                    && symbol.attributes.contains(Flags::ALWAYS_INLINE)
                    && !search.merged.values().any(|&holder| holder == id)
                {
                    symbol.linkage = Linkage::Internal;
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
        let result = self.types.signature(self.symbols[id].ty).map(|signature| signature.result);
        let mut passed = body.parameters.iter().map(|&local| body[local].ty).chain(result);
        let mut refusals =
            Vec::from_iter(passed.find_map(|ty| self.refuse_passing(ty, self.symbols[id].span)));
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
        // One mention of each missing feature is enough for a function.
        refusals.sort_by_key(|refusal| refusal.primary.span.start);
        let mut said = FxHashSet::default();
        for refusal in refusals {
            if said.insert(refusal.message.clone()) {
                self.report(refusal);
            }
        }
    }

    /// Why `expr` cannot be compiled, if it cannot.
    fn refusal(&self, function: SymbolId, body: &Body, expr: ExprId) -> Option<Diagnostic> {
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

    /// Names that C cannot spell contain a dot, so that they clash with none that it can.
    fn assign_link_names(&mut self, needed: &[SymbolId]) {
        let mut uses: FxHashMap<String, u32> = FxHashMap::default();
        let mut numbered = |stem: String| {
            let count = uses.entry(stem.clone()).or_default();
            *count += 1;
            if *count == 1 { stem } else { format!("{stem}.{count}") }
        };
        for &id in needed {
            let symbol = &self.symbols[id];
            if !symbol.link_name.is_empty() {
                continue;
            }
            let owner = symbol.owner.and_then(|owner| self.symbols[owner].name);
            self.symbols[id].link_name = match (symbol.name, owner) {
                (Some(name), Some(owner)) => {
                    numbered(format!("{}.{}", self.text(owner), self.text(name)))
                }
                (Some(name), None)
                    if self.library.contains_key(self.text(name))
                        && symbol.linkage == Linkage::Internal =>
                {
                    format!("{}.static", self.text(name))
                }
                (Some(name), None) => self.text(name).to_owned(),
                (None, _) => numbered(".Lconstant".to_owned()),
            };
        }
    }
}
