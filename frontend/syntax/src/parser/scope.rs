//! Which names are typedef names: the one thing that C's grammar needs to know about meaning.

use std::borrow::Cow;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::{Keyword, Name};

/// What file scope declares. Each typedef has its positions, so one table serves every body.
#[derive(Clone)]
pub(super) struct FileScope {
    typedefs: SecondaryMap<Name, Range<usize>>,
    tags: FxHashMap<Name, Keyword>,
}

impl FileScope {
    /// A scope with the typedef names that need no declaration.
    pub fn with_typedefs(names: impl Iterator<Item = Name>) -> Self {
        let mut typedefs = SecondaryMap::new();
        names.for_each(|name| typedefs[name] = 0..usize::MAX);
        Self { typedefs, tags: FxHashMap::default() }
    }

    /// The typedef names that are declared before `position`.
    pub fn typedefs(&self, position: usize) -> impl Iterator<Item = Name> {
        self.typedefs
            .iter()
            .filter(move |(_, extent)| extent.contains(&position))
            .map(|(name, _)| name)
    }

    /// `struct`, `union` or `enum`, if `name` is a tag.
    pub fn tag_keyword(&self, name: Name) -> Option<Keyword> {
        self.tags.get(&name).copied()
    }
}

/// The scopes that are open at some point of the source.
pub(super) struct Scopes<'a> {
    file: Cow<'a, FileScope>,
    /// Whether a name is a typedef name, where an inner scope has changed the answer.
    overrides: FxHashMap<Name, bool>,
    /// The entries that `overrides` had before.
    undo: Vec<(Name, Option<bool>)>,
    /// The length of `undo` at the start of each inner scope.
    marks: Vec<usize>,
}

impl<'a> Scopes<'a> {
    pub fn new(file: Cow<'a, FileScope>) -> Self {
        Self { file, overrides: FxHashMap::default(), undo: Vec::new(), marks: Vec::new() }
    }

    pub fn file(&self) -> &FileScope {
        &self.file
    }

    pub fn enter(&mut self) {
        self.marks.push(self.undo.len());
    }

    pub fn leave(&mut self) {
        let mark = self.marks.pop().expect("a scope is open");
        for (name, earlier) in self.undo.drain(mark..).rev() {
            match earlier {
                Some(is_typedef) => self.overrides.insert(name, is_typedef),
                None => self.overrides.remove(&name),
            };
        }
    }

    pub fn is_typedef(&self, name: Name, position: usize) -> bool {
        let inner = self.overrides.get(&name).copied();
        inner.unwrap_or_else(|| self.file.typedefs[name].contains(&position))
    }

    /// Declares `name` in the innermost scope, from `position` on.
    pub fn declare(&mut self, name: Name, is_typedef: bool, position: usize) {
        if self.is_typedef(name, position) == is_typedef {
            return;
        }
        if !self.marks.is_empty() {
            self.undo.push((name, self.overrides.insert(name, is_typedef)));
        } else if is_typedef {
            self.file.to_mut().typedefs[name] = position..usize::MAX;
        } else if self.file.typedefs[name].start == 0 {
            // A name that needs no declaration gives way to the program's own.
            self.file.to_mut().typedefs[name].end = position;
        }
    }

    /// Remembers a tag at file scope, for the message when its keyword is forgotten.
    pub fn note_tag(&mut self, tag: Name, keyword: Keyword) {
        if self.marks.is_empty() {
            self.file.to_mut().tags.insert(tag, keyword);
        }
    }
}
