//! The names of symbols in the object file.

use std::mem::replace;

use jib_ir::Attributes;
use rustc_hash::FxHashMap;

use crate::check::Checker;
use crate::tree::{Definition, Linkage, Symbol, SymbolId};

impl Checker<'_> {
    /// Assembler labels and built-ins let several declarations denote one symbol.
    ///
    /// An inline definition often wraps the function of its own name, which it reaches in one of
    /// these ways. That call must not come back to it: if it has to be inlined it takes another
    /// name, and otherwise it is dropped.
    pub(super) fn merge_by_link_name(&mut self) -> FxHashMap<SymbolId, SymbolId> {
        let is_defined = |id: SymbolId| {
            let symbol = &self.symbols[id];
            !matches!(symbol.definition, Definition::None) && symbol.linkage != Linkage::InlineOnly
                || self.notes[id].alias.is_some()
        };
        let mut chosen: FxHashMap<&str, SymbolId> = FxHashMap::default();
        let (mut claims, mut clashes, mut wrappers) = (Vec::new(), Vec::new(), Vec::new());
        for (id, symbol) in self.symbols.iter().filter(|(_, symbol)| !symbol.link_name.is_empty()) {
            let label = symbol.link_name.as_str();
            let namesake =
                self.names.find(label).and_then(|name| self.linked[name]).filter(|&other| {
                    let other = &self.symbols[other];
                    other.link_name.is_empty()
                        && (other.linkage != Linkage::Internal || symbol.name.is_some())
                });
            for claimant in namesake.into_iter().chain([id]) {
                if must_be_inlined(&self.symbols[claimant]) {
                    wrappers.push((claimant, format!("{label}.inline")));
                    continue;
                }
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
        let merged: FxHashMap<_, _> = merged.filter(|(id, holder)| id != holder).collect();
        for (wrapper, name) in wrappers {
            self.symbols[wrapper].link_name = name;
        }
        for &holder in merged.values() {
            if self.symbols[holder].linkage == Linkage::InlineOnly {
                self.symbols[holder].definition = Definition::None;
            }
        }
        for (span, message) in clashes {
            self.error(span, message);
        }
        merged
    }

    /// Names that C cannot spell contain a dot, so that they clash with none that it can.
    pub(super) fn assign_link_names(&mut self, needed: &[SymbolId]) {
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

/// Whether every call must go to this unit's inline definition, and not to the external one.
pub(super) fn must_be_inlined(symbol: &Symbol) -> bool {
    symbol.linkage == Linkage::InlineOnly && symbol.attributes.contains(Attributes::ALWAYS_INLINE)
}
