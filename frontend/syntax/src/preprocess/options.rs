//! What the preprocessor is told.

use std::path::PathBuf;

/// The processor of the target, which is always LP64 Linux with glibc.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Architecture {
    /// x86-64.
    #[default]
    X86_64,
    /// AArch64, where `char` and `wchar_t` are unsigned.
    Aarch64,
}

impl Architecture {
    /// The processor that this program runs on, if Jib targets it.
    pub const HOST: Option<Self> = if cfg!(target_arch = "x86_64") {
        Some(Self::X86_64)
    } else if cfg!(target_arch = "aarch64") {
        Some(Self::Aarch64)
    } else {
        None
    };

    /// The name of the target in the paths and tools of a GNU system.
    pub fn triple(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64-linux-gnu",
            Self::Aarch64 => "aarch64-linux-gnu",
        }
    }
}

/// An edition of the C standard.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub enum Standard {
    /// `-std=c89`
    C89,
    /// `-std=c99`
    C99,
    /// `-std=c11`
    C11,
    /// `-std=c17`
    #[default]
    C17,
    /// `-std=c23`
    C23,
}

/// Something to do before the main file is read.
#[derive(Clone, Debug)]
pub enum Prelude {
    /// `-D NAME` or `-D NAME=BODY`.
    Define(String),
    /// `-U NAME`.
    Undefine(String),
    /// `-include FILE`.
    Include(PathBuf),
}

/// A question that source can ask about the compiler.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Capability {
    /// `__has_builtin(NAME)`.
    Builtin,
    /// `__has_attribute(NAME)`; the name comes without surrounding underscores.
    Attribute,
    /// `__has_feature(NAME)` and `__has_extension(NAME)`; likewise.
    Feature,
}

/// New starts for paths, which keep a build independent of the folder that it runs in.
#[derive(Clone, Debug, Default)]
pub struct PrefixMap(Vec<(String, String)>);

impl PrefixMap {
    /// Adds a rule, which comes before the earlier ones.
    pub fn add(&mut self, old: &str, new: &str) {
        self.0.push((old.into(), new.into()));
    }

    /// `path` after the rule that matches it, if one does.
    pub fn apply(&self, path: &str) -> String {
        let mut rules = self.0.iter().rev();
        let mapped = rules.find_map(|(old, new)| Some(format!("{new}{}", path.strip_prefix(old)?)));
        mapped.unwrap_or_else(|| path.into())
    }
}

/// The settings of the preprocessor.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Decides the predefined macros and the system's include directories.
    pub architecture: Architecture,
    /// Decides `__STDC_VERSION__` and the keywords.
    pub standard: Standard,
    /// `-std=c17` rather than `-std=gnu17`.
    pub is_strict: bool,
    /// `-fsigned-char` or `-funsigned-char`; see [`Options::char_is_signed`].
    pub signed_char: Option<bool>,
    /// `-fgnu89-inline`; see [`Options::has_gnu89_inline`].
    pub gnu89_inline: bool,
    /// `-ffreestanding`.
    pub is_freestanding: bool,
    /// `-D`, `-U` and `-include`, in order.
    pub prelude: Vec<Prelude>,
    /// `-iquote`.
    pub quote_directories: Vec<PathBuf>,
    /// `-I`.
    pub user_directories: Vec<PathBuf>,
    /// `-isystem`.
    pub system_directories: Vec<PathBuf>,
    /// `-idirafter`.
    pub last_directories: Vec<PathBuf>,
    /// `--sysroot`.
    pub sysroot: Option<PathBuf>,
    /// `-nostdinc`.
    pub no_standard_directories: bool,
    /// The names and texts of the headers that the compiler supplies.
    pub builtin_headers: &'static [(&'static str, &'static str)],
    /// The input went through a preprocessor already, so no macro is predefined.
    pub is_preprocessed: bool,
    /// `-MG`: a header that does not exist is a dependency, not an error.
    pub lists_missing_headers: bool,
    /// `-fmacro-prefix-map`, for `__FILE__`.
    pub prefix_map: PrefixMap,
    /// Seconds since 1970, for `__DATE__` and `__TIME__` to give in UTC instead of the local time.
    pub timestamp: Option<i64>,
}

impl Options {
    /// Whether `inline` means what it did in GNU C before C99.
    pub fn has_gnu89_inline(&self) -> bool {
        self.gnu89_inline || self.standard == Standard::C89
    }

    /// Whether plain `char` is signed.
    pub fn char_is_signed(&self) -> bool {
        self.signed_char.unwrap_or(self.architecture == Architecture::X86_64)
    }
}
