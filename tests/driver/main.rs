//! The `jibc` command as users and their build systems call it.

mod build_systems;
mod dependencies;
mod encodings;
mod failures;
mod flags;
mod folder;
mod graph_shape;
mod includes;
mod limits;
#[path = "../support/mod.rs"]
pub mod support;
mod whole_program;
