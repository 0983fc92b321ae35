//! The IR's own tools: its reader, printer, verifier and interpreter.

mod interpreter;
mod text;
mod verifier;

use jib_ir::Module;

/// A module whose function `@f(i32 %x, ptr %p)` has this body, which starts on line 3.
fn function(body: &str) -> String {
    format!("define i32 @f(i32 %x, ptr %p) {{\nentry:\n{body}\n}}\n")
}

#[track_caller]
fn read(source: &str) -> Module {
    jib_ir::text::read(source).unwrap_or_else(|error| panic!("{error}\n{source}"))
}
