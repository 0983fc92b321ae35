//! The flags and the variables of the environment that steer the preprocessor.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use jib_frontend::syntax::preprocess::{self, Prelude, Standard};

use super::Goal;
use crate::cli::{BuildFlags, Ordered};

pub(super) fn options(build: &BuildFlags, goal: Goal) -> Result<preprocess::Options> {
    let (flags, own) = (&build.flags, &build.flags.preprocessor);
    let (standard, is_strict) =
        flags.standard.as_deref().map_or(Ok(Default::default()), standard)?;
    let macros = build.ordered.iter().filter_map(|item| match item {
        Ordered::Define(text) => Some(Prelude::Define(text.to_string_lossy().into())),
        Ordered::Undefine(text) => Some(Prelude::Undefine(text.to_string_lossy().into())),
        _ => None,
    });
    let with_environment = |given: &[PathBuf], variable| {
        let list = std::env::var_os(variable).filter(|list| !list.is_empty());
        given.iter().cloned().chain(list.iter().flat_map(std::env::split_paths)).collect()
    };
    let timestamp = std::env::var("SOURCE_DATE_EPOCH").ok().filter(|text| !text.is_empty());
    Ok(preprocess::Options {
        standard,
        is_strict,
        prelude: macros.chain(own.include.iter().cloned().map(Prelude::Include)).collect(),
        quote_directories: own.iquote.clone(),
        user_directories: with_environment(&flags.include_directories, "CPATH"),
        system_directories: with_environment(&own.isystem, "C_INCLUDE_PATH"),
        last_directories: own.idirafter.clone(),
        sysroot: flags.sysroot.clone(),
        no_standard_directories: own.nostdinc,
        builtin_headers: jib_runtime::HEADERS,
        lists_missing_headers: flags.dependencies.generated && goal == Goal::Dependencies,
        timestamp: timestamp
            .map(|text| text.parse())
            .transpose()
            .context("SOURCE_DATE_EPOCH is not a number")?,
        ..Default::default()
    })
}

/// The edition that `-std=` names, and whether it is the strict one.
fn standard(name: &str) -> Result<(Standard, bool)> {
    let edition = ["gnu", "c", "iso9899:"].iter().find_map(|prefix| name.strip_prefix(prefix));
    let standard = match edition.unwrap_or_default() {
        "89" | "90" | "1990" | "199409" => Standard::C89,
        "99" | "9x" | "1999" => Standard::C99,
        "11" | "1x" | "2011" => Standard::C11,
        "17" | "18" | "2017" | "2018" => Standard::C17,
        "23" | "2x" | "2024" => Standard::C23,
        _ => bail!(
            "unknown standard '-std={name}'; Jib knows c89, c99, c11, c17, c23 and their gnu forms"
        ),
    };
    Ok((standard, !name.starts_with("gnu")))
}
