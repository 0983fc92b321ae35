//! The C code that runs inside users' programs.

/// A source file that is compiled into each object that needs it. It includes no header, and what
/// it exports is weak and hidden, so that one copy serves a whole program or shared library.
/// The reporters of checks have no state and are local, so objects need not agree on their arguments.
#[derive(Clone, Copy, Debug)]
pub struct Piece {
    /// The file's name.
    pub name: &'static str,
    /// Its text.
    pub source: &'static str,
    /// An object that refers to one of these symbols needs this piece.
    pub provides: &'static [&'static str],
    /// Whether it runs so often that its variables belong in registers.
    pub is_busy: bool,
}

/// All pieces.
pub const PIECES: &[Piece] = &[
    Piece {
        name: "check.c",
        source: include_str!("../c/check.c"),
        provides: &["__jib_check_failed"],
        is_busy: false,
    },
    Piece {
        name: "wide_check.c",
        source: concat!(include_str!("../c/check.c"), include_str!("../c/wide_check.c")),
        provides: &["__jib_wide_check_failed"],
        is_busy: false,
    },
    Piece {
        name: "profile.c",
        source: include_str!("../c/profile.c"),
        provides: &["__jib_profile_add"],
        is_busy: true,
    },
    Piece {
        name: "side_stack.c",
        source: include_str!("../c/side_stack.c"),
        provides: &["__jib_stack_allocate", "__jib_stack_top"],
        is_busy: false,
    },
];
