//! What the front end is told.

use jib_ir::Arch;
use jib_syntax::Visibility;
use jib_syntax::preprocess::{Architecture, Standard};

/// The settings that change what a program means.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The machine that the program is for.
    pub target: Target,
    /// The edition of C.
    pub standard: Standard,
    /// The checks of functions that do not opt out.
    pub checks: Checks,
    /// `-fwrapv`: signed arithmetic wraps, whatever [`Checks::overflow`] says.
    pub wrapping: bool,
    /// `-fcommon`: tentative definitions are merged across units.
    pub common: bool,
    /// `-fgnu89-inline`: `inline` means what it did in GNU C before C99.
    pub gnu89_inline: bool,
    /// `-fno-builtin` or `-ffreestanding`: a library function's name implies nothing.
    pub no_builtins: bool,
    /// `-fvisibility`: that of definitions which state none.
    pub visibility: Option<Visibility>,
    /// `-g`: variables and types are described for debuggers.
    pub debug_info: bool,
    /// The text of each checked operation is kept, for remarks.
    pub keeps_wording: bool,
}

/// What layout and arithmetic depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The processor.
    pub architecture: Architecture,
    /// Whether plain `char` has negative values.
    pub char_is_signed: bool,
}

impl Default for Target {
    fn default() -> Self {
        Self { architecture: Architecture::X86_64, char_is_signed: true }
    }
}

impl Target {
    /// The processor, as the IR names it.
    pub fn arch(self) -> Arch {
        match self.architecture {
            Architecture::X86_64 => Arch::X86_64,
            Architecture::Aarch64 => Arch::Aarch64,
        }
    }

    /// Whether the processor is AArch64.
    pub fn is_aarch64(self) -> bool {
        self.architecture == Architecture::Aarch64
    }
}

/// Which run-time checks are on. Without its check, a fault is undefined behaviour as in plain C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checks {
    /// An index is within the length that its array's type states.
    pub bounds: bool,
    /// With `bounds`: the length in a parameter `T a[n]` counts.
    pub parameter_bounds: bool,
    /// With `bounds`: the length of a last member with two or more elements counts.
    pub trailing_bounds: bool,
    /// Signed arithmetic does not overflow.
    pub overflow: bool,
    /// A divisor is not zero.
    pub division: bool,
    /// A shift count is below the width and not negative.
    pub shift: bool,
    /// `__builtin_unreachable()` is not reached, and a `noreturn` function does not return.
    pub unreachable: bool,
}

impl Checks {
    /// The names of the checks, for messages.
    pub const NAMES: &str =
        "bounds, parameter-bounds, trailing-bounds, overflow, division, shift and unreachable";

    /// Every check on, or every check off.
    pub const fn all(on: bool) -> Self {
        Self {
            bounds: on,
            parameter_bounds: on,
            trailing_bounds: on,
            overflow: on,
            division: on,
            shift: on,
            unreachable: on,
        }
    }

    /// The checks that are on in both.
    pub fn intersection(self, other: Self) -> Self {
        Self {
            bounds: self.bounds && other.bounds,
            parameter_bounds: self.parameter_bounds && other.parameter_bounds,
            trailing_bounds: self.trailing_bounds && other.trailing_bounds,
            overflow: self.overflow && other.overflow,
            division: self.division && other.division,
            shift: self.shift && other.shift,
            unreachable: self.unreachable && other.unreachable,
        }
    }

    /// Turns the check `name` on or off, and returns whether there is one of that name. The names
    /// that gcc and clang give to the matching sanitizers are accepted too.
    pub fn set(&mut self, name: &str, on: bool) -> bool {
        match name {
            "all" | "undefined" => *self = Self::all(on),
            "bounds" | "array-bounds" | "bounds-strict" => self.bounds = on,
            "parameter-bounds" => self.parameter_bounds = on,
            "trailing-bounds" => self.trailing_bounds = on,
            "overflow" | "signed-integer-overflow" => self.overflow = on,
            "division" | "integer-divide-by-zero" => self.division = on,
            "shift" | "shift-exponent" => self.shift = on,
            "unreachable" => self.unreachable = on,
            "integer" => (self.overflow, self.division, self.shift) = (on, on, on),
            _ => return false,
        }
        true
    }
}

impl Default for Checks {
    fn default() -> Self {
        Self::all(true)
    }
}
