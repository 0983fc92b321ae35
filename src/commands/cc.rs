//! `jibc [flags] FILE...`: what `cc` does.

use anyhow::{Result, ensure};

use super::query;
use crate::cli::BuildFlags;
use crate::compile;
use crate::settings::{Input, Settings};

pub fn execute(build: &BuildFlags) -> Result<()> {
    let settings = Settings::new(build, "0")?;
    if query::answer(&build.flags, &settings)? {
        return Ok(());
    }
    if settings.is_verbose {
        query::describe(&settings);
    }
    let has_work = settings.inputs.iter().any(Input::is_work);
    if !has_work {
        ensure!(settings.is_verbose, "no input files; 'jibc --help' shows how to start");
        return Ok(());
    }
    compile::build(&settings)
}
