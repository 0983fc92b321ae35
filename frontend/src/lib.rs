//! Jib's front end: checked C to IR.
