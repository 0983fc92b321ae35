//! The `jibc` command as users and their build systems call it.

mod advice;
mod barriers;
mod browser;
mod build_systems;
mod debugging;
mod dependencies;
mod encodings;
mod failing_checks;
mod failures;
mod flags;
mod folder;
mod graph_shape;
mod includes;
mod installing;
mod ir_text;
mod limits;
mod machine_code;
mod manual;
mod opt;
mod profiles;
mod remarks;
mod report;
#[path = "../support/mod.rs"]
pub mod support;
mod whole_program;
