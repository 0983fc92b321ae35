//! `jibc report`: optimises a program, and writes a page that shows what happened.

use anyhow::{Result, ensure};

use crate::cli::BuildFlags;
use crate::compile;
use crate::settings::{Goal, Settings};

pub fn execute(build: &BuildFlags) -> Result<()> {
    let mut settings = Settings::new(build, "2")?;
    ensure!(settings.goal == Goal::Program, "a report cannot stop at an earlier stage");
    ensure!(settings.optimizes, "there is nothing to report at -O0");
    ensure!(!settings.sources().is_empty(), "no source files");
    settings.goal = Goal::Report;
    (settings.optimizer.remarks, settings.frontend.keeps_wording) = (true, true);
    settings.output.get_or_insert_with(|| "report.html".into());
    compile::build(&settings)
}
