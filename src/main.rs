//! The `jibc` command.

fn main() {}
