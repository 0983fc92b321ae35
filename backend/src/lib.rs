//! Jib's back end: IR to ELF objects through Cranelift.
