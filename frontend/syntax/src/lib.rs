//! Jib's preprocessor and C parser: bytes in, a syntax tree out.
//!
//! It knows neither C's types nor the IR.
