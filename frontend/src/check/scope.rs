//! What each name means at the current point (C17 6.2.1, 6.2.3).

use cranelift_entity::SecondaryMap;
use jib_syntax::{Name, Span};

use crate::tree::{LocalId, SymbolId, Wide};
use crate::types::Type;

/// What an ordinary identifier denotes.
#[derive(Clone, Copy)]
pub(super) enum Entity {
    Local(LocalId),
    Symbol(SymbolId),
    Typedef(Type),
    Enumerator(Wide, Type),
    /// A parameter of a mere prototype, which has no storage, and its position.
    PrototypeParameter(Type, u32),
    /// Already reported as undeclared or ill-formed.
    Error,
}

/// One declaration of a name.
#[derive(Clone, Copy)]
pub(super) struct Binding<T> {
    pub meaning: T,
    pub span: Span,
    depth: u32,
}

/// One name space. A lookup is one array access; leaving a scope replays an undo log.
pub(super) struct Namespace<T: Copy> {
    bindings: SecondaryMap<Name, Option<Binding<T>>>,
    hidden: Vec<(Name, Option<Binding<T>>)>,
    /// The length of `hidden` at the start of each open scope.
    marks: Vec<usize>,
}

impl<T: Copy> Default for Namespace<T> {
    fn default() -> Self {
        Self { bindings: SecondaryMap::new(), hidden: Vec::new(), marks: Vec::new() }
    }
}

impl<T: Copy> Namespace<T> {
    pub fn find(&self, name: Name) -> Option<Binding<T>> {
        self.bindings[name]
    }

    /// The declaration of `name` in the innermost scope itself.
    pub fn find_here(&self, name: Name) -> Option<Binding<T>> {
        self.find(name).filter(|binding| binding.depth as usize == self.marks.len())
    }

    pub fn declare(&mut self, name: Name, span: Span, meaning: T) {
        let depth = self.marks.len() as u32;
        let hidden = self.bindings[name].replace(Binding { meaning, span, depth });
        if depth > 0 {
            self.hidden.push((name, hidden));
        }
    }

    /// Every name in scope.
    pub fn visible(&self) -> impl Iterator<Item = (Name, Binding<T>)> {
        self.bindings.iter().filter_map(|(name, binding)| Some((name, (*binding)?)))
    }

    fn enter(&mut self) {
        self.marks.push(self.hidden.len());
    }

    fn leave(&mut self) {
        let mark = self.marks.pop().expect("a scope is open");
        for (name, hidden) in self.hidden.drain(mark..).rev() {
            self.bindings[name] = hidden;
        }
    }

    /// Leaves the innermost scope, and returns its declarations for [`Self::resume`].
    pub fn suspend(&mut self) -> Vec<(Name, Binding<T>)> {
        let declared = self.hidden[self.marks.last().copied().unwrap_or(0)..].iter();
        let declared = declared.filter_map(|&(name, _)| Some((name, self.find(name)?))).collect();
        self.leave();
        declared
    }

    pub fn resume(&mut self, declared: Vec<(Name, Binding<T>)>) {
        self.enter();
        for (name, binding) in declared {
            self.declare(name, binding.span, binding.meaning);
        }
    }
}

/// The name spaces that follow block structure.
#[derive(Default)]
pub(super) struct Scopes {
    pub ordinary: Namespace<Entity>,
    pub tags: Namespace<Type>,
    /// Labels declared by `__label__`; others belong to the whole function.
    pub local_labels: Namespace<crate::tree::LabelId>,
}

impl Scopes {
    pub fn enter(&mut self) {
        self.ordinary.enter();
        self.tags.enter();
        self.local_labels.enter();
    }

    pub fn leave(&mut self) {
        self.ordinary.leave();
        self.tags.leave();
        self.local_labels.leave();
    }

    pub fn is_file_scope(&self) -> bool {
        self.ordinary.marks.is_empty()
    }

    pub fn entity(&self, name: Name) -> Option<Entity> {
        self.ordinary.find(name).map(|binding| binding.meaning)
    }
}
