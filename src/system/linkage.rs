//! What the link can see of the sources, which decides how far they are optimised as one program.

use std::ffi::{CStr, CString};

use super::linker::DRIVER_VARIABLE;
use crate::settings::{Input, Settings};

/// Flags that bring in no code but the C library's, and that export nothing.
const CLOSED_FLAGS: &[&str] =
    &["-lm", "-lc", "-lpthread", "-pthread", "-ldl", "-lrt", "-pie", "-no-pie", "-s"];

/// Options of the linker that change which definition a name means.
const REBINDING_OPTIONS: &[&str] = &["wrap", "defsym", "allow-multiple-definition", "muldefs"];

/// Whether the linker may bind names in its own way, and so must see each source's object.
pub fn rebinds_names(settings: &Settings) -> bool {
    let rebinds = |word: &str| {
        let option = word.strip_prefix("-z").unwrap_or(word).trim_start_matches('-');
        // The linker's own response file may hold any option.
        word.starts_with('@')
            || option.split('=').next().is_some_and(|name| REBINDING_OPTIONS.contains(&name))
    };
    settings.inputs.iter().any(|input| {
        matches!(input, Input::LinkerFlag(flag) if flag.to_string_lossy().split(',').any(rebinds))
    })
}

/// If the sources and the C library are the whole program, a test of whether anything outside
/// the sources may name a symbol of theirs.
///
/// The C library does name some: a program can replace `malloc`, or define `opterr`. All of those
/// are reserved names or ones that the library itself exports, as the copy on this machine tells.
pub fn outside_names(settings: &Settings) -> Option<impl Fn(&str) -> bool> {
    if !is_closed(settings) {
        return None;
    }
    // A search in libm covers libc too.
    let is_exported = exports(c"libm.so.6")?;
    Some(move |name: &str| name == "main" || name.starts_with('_') || is_exported(name))
}

/// A test of whether this machine's copy of a part of the C library, or one that it needs, has a name.
pub(super) fn exports(part: &'static CStr) -> Option<impl Fn(&str) -> bool> {
    // SAFETY: loading a part of the C library has no effect on this program.
    let library = unsafe { libc::dlopen(part.as_ptr(), libc::RTLD_LAZY) };
    (!library.is_null()).then_some(move |name: &str| {
        // SAFETY: the handle is never closed, and the address is not used.
        let is_exported = |name: CString| unsafe { !libc::dlsym(library, name.as_ptr()).is_null() };
        CString::new(name).map_or(true, is_exported)
    })
}

/// Whether the sources and the system's usual C library are the whole program.
pub(super) fn is_closed(settings: &Settings) -> bool {
    let adds_nothing = |input: &Input| match input {
        Input::Source(_) => true,
        Input::Object(_) => false,
        Input::LinkerFlag(flag) => CLOSED_FLAGS.iter().any(|closed| flag == closed),
    };
    settings.inputs.iter().all(adds_nothing)
        && settings.preprocessor.sysroot.is_none()
        && std::env::var_os(DRIVER_VARIABLE).is_none()
}
