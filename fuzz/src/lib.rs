//! What the targets that read C share.

use std::sync::Once;

use jib_frontend::syntax::preprocess::{Architecture, Options, Standard};
use jib_frontend::syntax::{Diagnostic, SourceFile, SourceMap};

/// The input as a source file.
pub fn source(bytes: &[u8]) -> SourceFile {
    SourceFile::new("fuzz.c", bytes.to_vec())
}

/// Settings that vary with the input's length, so that every seed stays plain C.
///
/// The system's headers are out of reach, since reading them would take most of the time.
pub fn options_for(bytes: &[u8]) -> Options {
    let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/programs");
    Options {
        architecture: [Architecture::X86_64, Architecture::Aarch64][bytes.len() % 2],
        standard: [Standard::C17, Standard::C17, Standard::C23][bytes.len() % 3],
        quote_directories: vec![format!("{tests}/language").into()],
        sysroot: Some(env!("CARGO_MANIFEST_DIR").into()),
        builtin_headers: jib_runtime::HEADERS,
        timestamp: Some(0),
        // Defining the predefined macros is most of the work on a small input.
        is_preprocessed: !bytes.windows(2).any(|pair| matches!(pair, b"__" | b"_P" | b"<s")),
        ..Options::default()
    }
}

/// Renders the first few diagnostics, whose spans must all be valid.
pub fn render(diagnostics: &[Diagnostic], sources: &SourceMap) {
    for diagnostic in diagnostics.iter().take(3) {
        assert!(!diagnostic.render(sources, false).is_empty());
    }
}

/// Keeps all work on this thread, so that coverage depends on the input alone.
pub fn use_one_thread() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    });
}
