//! Any bytes are preprocessed or diagnosed, both for the parser and for `-E`.
#![no_main]

use jib_frontend::supports;
use jib_frontend::syntax::preprocess::{TextOptions, preprocess, preprocess_to_text};
use jib_fuzz::{options_for, render, source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = options_for(bytes);
    let unit = if bytes.len() % 5 < 2 {
        let form = TextOptions { keeps_definitions: bytes.len() % 7 == 0, ..Default::default() };
        preprocess_to_text(source(bytes), &options, supports, form).1
    } else {
        preprocess(source(bytes), &options, supports)
    };
    render(&unit.diagnostics, &unit.sources);
});
