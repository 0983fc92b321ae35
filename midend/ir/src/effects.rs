//! What a call may do to memory, in more detail than [`Attributes`] can say.

use std::ops::{BitAnd, BitOr};

use crate::{Attributes, Symbol, SymbolData};

/// A set of argument positions. The last bit stands for all positions from 63 on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ArgumentSet(pub u64);

impl ArgumentSet {
    /// Every argument.
    pub const ALL: Self = Self(u64::MAX);

    /// The set of one position.
    pub fn of(position: usize) -> Self {
        Self(1 << position.min(63))
    }

    /// Whether a position is in the set.
    pub fn contains(self, position: usize) -> bool {
        self.0 & Self::of(position).0 != 0
    }
}

/// A part of memory, as a caller sees it. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reach {
    /// The objects that these arguments point into.
    pub arguments: ArgumentSet,
    /// Variables with a [private address](Attributes::PRIVATE_ADDRESS), hashed to one bit each.
    pub private: u64,
    /// `errno`.
    pub errno: bool,
    /// Whatever a pointer of unknown origin may point to.
    pub shared: bool,
}

impl Reach {
    /// All memory.
    pub const ALL: Self =
        Self { arguments: ArgumentSet::ALL, private: u64::MAX, errno: true, shared: true };

    /// Only what these arguments point into.
    pub fn arguments(arguments: ArgumentSet) -> Self {
        Self { arguments, ..Self::default() }
    }

    /// A variable's bit in [`private`](Self::private).
    pub fn private_bit(symbol: Symbol) -> u64 {
        // Neighbouring symbols get distinct bits, and are the most likely to meet.
        1 << (symbol.as_u32() % 64)
    }

    /// Whether this is no memory at all.
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }
}

impl BitOr for Reach {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            arguments: ArgumentSet(self.arguments.0 | other.arguments.0),
            private: self.private | other.private,
            errno: self.errno || other.errno,
            shared: self.shared || other.shared,
        }
    }
}

impl BitAnd for Reach {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self {
            arguments: ArgumentSet(self.arguments.0 & other.arguments.0),
            private: self.private & other.private,
            errno: self.errno && other.errno,
            shared: self.shared && other.shared,
        }
    }
}

/// The most that a function does to memory. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// What it may read.
    pub reads: Reach,
    /// What it may change. Output, volatile and atomic accesses count as changing all.
    pub writes: Reach,
    /// The pointer arguments that it may store, return or turn into integers.
    pub captures: ArgumentSet,
}

impl Effects {
    /// The effects of an unknown function.
    pub const ANY: Self =
        Self { reads: Reach::ALL, writes: Reach::ALL, captures: ArgumentSet::ALL };
}

impl SymbolData {
    /// What a call may do, by the function's attributes and by what has been inferred.
    pub fn effects(&self) -> Effects {
        let mut effects = self.inferred.unwrap_or(Effects::ANY);
        if self.attributes.contains(Attributes::ARGUMENT_MEMORY) {
            effects.reads = effects.reads & Reach::arguments(ArgumentSet::ALL);
            effects.writes = effects.writes & Reach::arguments(ArgumentSet::ALL);
        }
        if self.attributes.contains(Attributes::NO_READ) {
            effects.reads = Reach::default();
        }
        if self.attributes.contains(Attributes::NO_WRITE) {
            effects.writes = Reach::default();
        }
        effects
    }
}
