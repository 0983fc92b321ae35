//! The operating system: files, signals, threads and other programs.

pub mod cleanup;
pub mod emulator;
pub mod input;
mod link_hints;
pub mod linkage;
pub mod linker;
pub mod output;
pub mod threads;
