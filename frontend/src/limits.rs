//! The sizes beyond which a program is refused. The manual lists them.

/// How many pointer, array and function derivations one type may have.
pub(crate) const TYPE_DEPTH: u32 = 1024;

/// The size of a type in bytes, so that the distance between two of its parts fits `ptrdiff_t`.
pub(crate) const TYPE_SIZE: u64 = i64::MAX as u64;

/// The size of a static object in bytes.
pub(crate) const STATIC_OBJECT_SIZE: u64 = 64 << 30;

/// The size of an automatic object in bytes.
pub(crate) const LOCAL_OBJECT_SIZE: u64 = 1 << 30;

/// How far into an object an initialiser may reach, in bytes.
pub(crate) const INITIALIZED_SIZE: u64 = 256 << 20;

/// How many elements the range designators of one automatic object may set.
pub(crate) const REPEATED_STORES: u64 = 1 << 20;

/// The alignment of anything, in bytes.
pub(crate) const ALIGNMENT: u32 = 1 << 28;
