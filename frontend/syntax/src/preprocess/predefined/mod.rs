//! The macros that describe the compiler and the target.
//!
//! Jib calls itself GNU C 4.2.1, as clang does. Without `__GNUC__`, glibc's headers erase
//! attributes and so change layouts silently; a later version would make them use `__float128`.
//! `__OPTIMIZE__` and `__SSE2__` stay undefined, which keeps out inline bodies and intrinsics.

use super::{Architecture, Options, Standard};
use std::fmt::Write;

const COMMON: &str = include_str!("common.h");

/// An integer type of LP64.
#[derive(Clone, Copy)]
struct Integer {
    bits: u32,
    is_signed: bool,
}

impl Integer {
    fn name(self) -> &'static str {
        match (self.bits, self.is_signed) {
            (8, true) => "signed char",
            (8, false) => "unsigned char",
            (16, true) => "short int",
            (16, false) => "short unsigned int",
            (32, true) => "int",
            (32, false) => "unsigned int",
            (_, true) => "long int",
            (_, false) => "long unsigned int",
        }
    }

    fn suffix(self) -> &'static str {
        match (self.bits, self.is_signed) {
            (32, false) => "U",
            (64, true) => "L",
            (64, false) => "UL",
            _ => "",
        }
    }
}

/// The text of a header that defines them all.
pub(super) fn text(options: &Options) -> String {
    let mut text = String::from(COMMON);
    let mut define = |name: std::fmt::Arguments, value: &dyn std::fmt::Display| {
        _ = writeln!(text, "#define {name} {value}");
    };
    for (name, integer) in integer_types(options.architecture) {
        let max = u64::MAX >> (64 - integer.bits + u32::from(integer.is_signed));
        define(format_args!("__{name}_TYPE__"), &integer.name());
        define(format_args!("__{name}_MAX__"), &format_args!("{max:#x}{}", integer.suffix()));
        if integer.is_signed || name == "SIZE" || name.starts_with('W') {
            define(format_args!("__{name}_WIDTH__"), &integer.bits);
        }
        if name.ends_with("MAX") || (name.contains("INT") && !name.contains(['_', 'P', 'W'])) {
            let paste = if integer.suffix().is_empty() { "" } else { " ## " };
            define(format_args!("__{name}_C(c)"), &format_args!("c{paste}{}", integer.suffix()));
        }
    }
    let version = env!("CARGO_PKG_VERSION");
    define(format_args!("__VERSION__"), &format_args!("\"Jib {version}\""));
    define(format_args!("__JIB_MAJOR__"), &env!("CARGO_PKG_VERSION_MAJOR"));
    define(format_args!("__JIB_MINOR__"), &env!("CARGO_PKG_VERSION_MINOR"));
    if let Some(version) = standard_version(options.standard) {
        define(format_args!("__STDC_VERSION__"), &version);
    }
    define(format_args!("__STDC_HOSTED__"), &u8::from(!options.is_freestanding));
    let flags = [
        ("__STRICT_ANSI__", options.is_strict),
        ("linux", !options.is_strict),
        ("unix", !options.is_strict),
        ("__CHAR_UNSIGNED__", !options.char_is_signed()),
        ("__GNUC_GNU_INLINE__", options.has_gnu89_inline()),
        ("__GNUC_STDC_INLINE__", !options.has_gnu89_inline()),
    ];
    for (name, _) in flags.into_iter().filter(|&(_, is_set)| is_set) {
        define(format_args!("{name}"), &1);
    }
    text + match options.architecture {
        Architecture::X86_64 => include_str!("x86_64.h"),
        Architecture::Aarch64 => include_str!("aarch64.h"),
    }
}

/// The types of `stdint.h` and `stddef.h`, as glibc has them.
fn integer_types(architecture: Architecture) -> Vec<(String, Integer)> {
    let mut types = Vec::new();
    let mut add = |name: String, bits, is_signed| types.push((name, Integer { bits, is_signed }));
    for (sign, is_signed) in [("", true), ("U", false)] {
        for bits in [8, 16, 32, 64] {
            add(format!("{sign}INT{bits}"), bits, is_signed);
            add(format!("{sign}INT_LEAST{bits}"), bits, is_signed);
            add(format!("{sign}INT_FAST{bits}"), if bits == 8 { 8 } else { 64 }, is_signed);
        }
        add(format!("{sign}INTPTR"), 64, is_signed);
        add(format!("{sign}INTMAX"), 64, is_signed);
    }
    add("SIZE".into(), 64, false);
    add("PTRDIFF".into(), 64, true);
    add("WCHAR".into(), 32, architecture == Architecture::X86_64);
    add("WINT".into(), 32, false);
    add("SIG_ATOMIC".into(), 32, true);
    types
}

fn standard_version(standard: Standard) -> Option<&'static str> {
    match standard {
        Standard::C89 => None,
        Standard::C99 => Some("199901L"),
        Standard::C11 => Some("201112L"),
        Standard::C17 => Some("201710L"),
        Standard::C23 => Some("202311L"),
    }
}
