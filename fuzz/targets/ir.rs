//! Any text is refused, or else read as a module whose printed form reads back.
#![no_main]

use jib_ir::text::{Style, print, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = read(&String::from_utf8_lossy(bytes)) else { return };
    for style in [Style::Brief, Style::Llvm] {
        let text = print(&module, style);
        if let Err(error) = read(&text) {
            panic!("{error}\n{text}");
        }
    }
});
