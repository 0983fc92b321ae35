//! Joins modules into one, as the system's linker would join their objects.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Attributes, FileId, Linkage, Loc, Module, Structor, Symbol, SymbolData, SymbolKind, Visibility,
};

/// Why modules do not fit together.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LinkError(String);

/// Of two symbols with one name, the stronger is kept, or else the earlier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    WeakReference,
    Reference,
    InlineBody,
    WeakDefinition,
    Common,
    Definition,
}

impl Module {
    /// Takes in all of `other`. Exported symbols are matched by name; internal ones are renamed
    /// where they clash. After an error, the module is fit for nothing.
    pub fn link(&mut self, mut other: Module) -> Result<(), LinkError> {
        if self.arch != other.arch {
            return Err(LinkError("the inputs are for different targets".into()));
        }
        let files = self.adopt_files(&other);
        let relocate =
            |loc: Loc| if loc.is_known() { Loc { file: files[loc.file], ..loc } } else { loc };
        let (our_aliased, their_aliased) = (self.aliased_symbols(), other.aliased_symbols());

        // `names` is what a reference means now; `homes` is where a definition goes, if it is kept.
        let (mut names, mut homes) = (Vec::new(), Vec::new());
        let mut displaced = FxHashMap::default();
        for (theirs, data) in other.symbols.iter() {
            let name = other.symbols.name(theirs);
            let declaration = data.declaration.as_ref().map(|old| old.relocated(relocate).into());
            let data = SymbolData { loc: relocate(data.loc), declaration, ..data.clone() };
            let Some(ours) = self.claim_name(name, data.linkage) else {
                let added = self.symbols.add(name, data);
                names.push(added);
                homes.push(Some(added));
                continue;
            };
            names.push(ours);
            let is_stronger = self.is_displaced_by(ours, &data, other.strength(theirs))?;
            let (mut kept, mut lost) = (self.symbols[ours].clone(), data);
            if is_stronger {
                std::mem::swap(&mut kept, &mut lost);
            }
            merge(&mut kept, &lost);
            self.symbols[ours] = kept;
            // An alias goes on meaning the weak definition beside it, even one that is overridden.
            let is_aliased = if is_stronger {
                our_aliased.contains(&ours)
            } else {
                their_aliased.contains(&theirs)
            };
            let refuge = is_aliased
                .then(|| self.symbols.add(name, SymbolData { linkage: Linkage::Internal, ..lost }));
            if is_stronger {
                let body = self.take_body(ours);
                displaced.extend(refuge.map(|refuge| (ours, refuge)));
                if let (Some(mut body), Some(refuge)) = (body, refuge) {
                    body.transplant(refuge, |symbol| symbol, |loc| loc);
                    self.define(body);
                }
            }
            homes.push(if is_stronger { Some(ours) } else { refuge });
        }

        let arrivals: FxHashSet<Symbol> = homes.iter().flatten().copied().collect();
        for symbol in self.symbols.keys().filter(|symbol| !arrivals.contains(symbol)) {
            if let SymbolKind::Alias(target) = &mut self.symbols[symbol].kind {
                *target = displaced.get(target).copied().unwrap_or(*target);
            }
        }
        let rename = |symbol: Symbol| names[symbol.as_u32() as usize];
        for (theirs, &home) in other.symbols.keys().zip(&homes) {
            let Some(home) = home else { continue };
            match &mut self.symbols[home].kind {
                SymbolKind::Alias(target) => {
                    *target = homes[target.as_u32() as usize].expect("it is aliased")
                }
                SymbolKind::Variable(variable) => {
                    let relocations =
                        variable.initializer.iter_mut().flat_map(|data| &mut data.relocations);
                    relocations
                        .for_each(|relocation| relocation.symbol = rename(relocation.symbol));
                }
                SymbolKind::Function { .. } => {
                    if let Some(mut body) = other.take_body(theirs) {
                        body.transplant(home, rename, relocate);
                        self.define(body);
                    }
                }
            }
        }
        let wordings = std::mem::take(&mut other.wordings).into_iter();
        self.wordings.extend(wordings.map(|((loc, op), wording)| ((relocate(loc), op), wording)));
        let adopt =
            |structor: &Structor| Structor { function: rename(structor.function), ..*structor };
        self.constructors.extend(other.constructors.iter().map(adopt));
        self.destructors.extend(other.destructors.iter().map(adopt));
        Ok(())
    }

    /// Makes every definition internal, except those whose names `is_needed` outside the module.
    pub fn internalize(&mut self, is_needed: impl Fn(&str) -> bool) {
        for symbol in self.symbols.keys() {
            if self.strength(symbol) >= Strength::WeakDefinition
                && self.symbols[symbol].linkage != Linkage::Internal
                && !is_needed(self.symbols.name(symbol))
            {
                let data = &mut self.symbols[symbol];
                (data.linkage, data.visibility) = (Linkage::Internal, Visibility::Default);
                // What has a section of its own is found through the section's bounds.
                if data.section.is_some() {
                    data.attributes |= Attributes::USED;
                }
            }
        }
    }

    fn adopt_files(&mut self, other: &Module) -> SecondaryMap<FileId, FileId> {
        let mut known: FxHashMap<String, FileId> =
            self.files.iter().map(|(id, name)| (name.clone(), id)).collect();
        let mut files = SecondaryMap::new();
        for (id, name) in &other.files {
            files[id] = *known.entry(name.clone()).or_insert_with(|| self.files.push(name.clone()));
        }
        files
    }

    fn aliased_symbols(&self) -> FxHashSet<Symbol> {
        self.symbols.iter().filter_map(|(_, data)| data.alias_target()).collect()
    }

    /// The symbol that an arriving one is the same as. An internal namesake makes way.
    fn claim_name(&mut self, name: &str, linkage: Linkage) -> Option<Symbol> {
        let holder = self.symbols.find(name).filter(|_| linkage != Linkage::Internal)?;
        if self.symbols[holder].linkage != Linkage::Internal {
            return Some(holder);
        }
        self.symbols.rename(holder, &format!("{name}.{}", holder.as_u32()));
        None
    }

    fn strength(&self, symbol: Symbol) -> Strength {
        match (self.symbols[symbol].linkage, self.is_defined(symbol)) {
            (Linkage::Weak, false) => Strength::WeakReference,
            (_, false) => Strength::Reference,
            (Linkage::AvailableExternally, true) => Strength::InlineBody,
            (Linkage::Weak, true) => Strength::WeakDefinition,
            (Linkage::Common, true) => Strength::Common,
            (Linkage::External | Linkage::Internal, true) => Strength::Definition,
        }
    }

    /// Whether `theirs`, which has the same name, takes the place of `ours`.
    fn is_displaced_by(
        &self,
        ours: Symbol,
        theirs: &SymbolData,
        strength: Strength,
    ) -> Result<bool, LinkError> {
        let is_thread_local =
            |data: &SymbolData| data.variable().map(|variable| variable.thread_local);
        let problem = match (is_thread_local(&self.symbols[ours]), is_thread_local(theirs)) {
            _ if strength.min(self.strength(ours)) == Strength::Definition => "is defined twice",
            (Some(one), Some(other)) if one != other => "is thread-local in only one of two files",
            _ => return Ok(strength > self.strength(ours)),
        };
        let places = [self.symbols[ours].loc, theirs.loc].into_iter().filter(|loc| loc.is_known());
        let places: String = places
            .map(|loc| format!("\n  at {}:{}:{}", self.files[loc.file], loc.line, loc.column))
            .collect();
        Err(LinkError(format!("'{}' {problem}{places}", self.symbols.name(ours))))
    }
}

/// Carries over what the linker takes from every symbol of a name, not only from the strongest.
fn merge(kept: &mut SymbolData, lost: &SymbolData) {
    if kept.visibility == Visibility::Default || lost.visibility == Visibility::Hidden {
        kept.visibility = lost.visibility;
    }
    kept.attributes |=
        lost.attributes & (Attributes::USED | Attributes::RETURNS_TWICE | Attributes::NO_BUILTIN);
    if let (SymbolKind::Variable(variable), Some(other)) = (&mut kept.kind, lost.variable()) {
        if (kept.linkage, lost.linkage) == (Linkage::Common, Linkage::Common) {
            variable.size = variable.size.max(other.size);
            variable.align = variable.align.max(other.align);
        } else if variable.initializer.is_none() {
            variable.constant &= other.constant;
        }
    }
}
