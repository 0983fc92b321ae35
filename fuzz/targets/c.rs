//! Any source is diagnosed, or else parsed, checked and lowered to valid IR.
#![no_main]

use jib_frontend::syntax::Diagnostic;
use jib_frontend::syntax::preprocess::preprocess;
use jib_frontend::{Options, Target, compile, supports};
use jib_fuzz::{options_for, render, source, use_one_thread};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    use_one_thread();
    let settings = options_for(bytes);
    let unit = preprocess(source(bytes), &settings, supports);
    if unit.diagnostics.iter().any(Diagnostic::is_error) {
        return;
    }
    let options = Options {
        target: Target {
            architecture: settings.architecture,
            char_is_signed: settings.char_is_signed(),
        },
        standard: settings.standard,
        debug_info: bytes.len() % 5 == 0,
        ..Options::default()
    };
    let (module, diagnostics) = compile(unit.tokens, unit.names, &unit.sources, &options);
    render(&diagnostics, &unit.sources);
    assert_eq!(module.is_none(), diagnostics.iter().any(Diagnostic::is_error));
    for function in module.iter().flat_map(|module| module.functions()) {
        jib_ir::verify(function).unwrap();
    }
});
