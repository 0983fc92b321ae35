//! Interned spellings of identifiers and literals.

use crate::Keyword;
use cranelift_entity::entity_impl;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// An identifier. Names are dense indices, so they can key a `SecondaryMap`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);
entity_impl!(Name, "name");

/// A literal as it was written, with its prefix, quotes and suffix. It need not be UTF-8.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Spelling(u32);

/// The text behind the [`Name`]s and [`Spelling`]s of one translation unit.
#[derive(Debug)]
pub struct Names {
    identifiers: IndexSet<Box<str>, FxBuildHasher>,
    literals: IndexSet<Box<[u8]>, FxBuildHasher>,
}

impl Default for Names {
    /// Keywords come first, so that a name's index tells which keyword it is.
    fn default() -> Self {
        let mut identifiers = IndexSet::with_capacity_and_hasher(4096, FxBuildHasher);
        identifiers.extend(Keyword::SPELLINGS.iter().map(|&(text, _)| Box::from(text)));
        Self { identifiers, literals: IndexSet::default() }
    }
}

impl Names {
    /// The name spelled `text`.
    pub fn intern(&mut self, text: &str) -> Name {
        self.find(text).unwrap_or_else(|| Name(self.identifiers.insert_full(text.into()).0 as u32))
    }

    /// Like [`intern`](Self::intern), without the cost of decoding.
    #[inline]
    pub(crate) fn intern_ascii(&mut self, text: &[u8]) -> Name {
        assert!(text.is_ascii());
        // SAFETY: ASCII is UTF-8.
        self.intern(unsafe { str::from_utf8_unchecked(text) })
    }

    /// The name spelled `text`, if it has been seen.
    pub fn find(&self, text: &str) -> Option<Name> {
        self.identifiers.get_index_of(text).map(|index| Name(index as u32))
    }

    /// How `name` is spelled.
    pub fn text(&self, name: Name) -> &str {
        &self.identifiers[name.0 as usize]
    }

    /// Stores the bytes of a literal.
    pub(crate) fn intern_spelling(&mut self, bytes: &[u8]) -> Spelling {
        let known = self.literals.get_index_of(bytes);
        Spelling(known.unwrap_or_else(|| self.literals.insert_full(bytes.into()).0) as u32)
    }

    /// The bytes of a literal, without line splices.
    pub fn spelling(&self, spelling: Spelling) -> &[u8] {
        &self.literals[spelling.0 as usize]
    }
}

/// The name of an attribute or a feature, without the `__` that may stand on both sides.
pub fn unadorned(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}
