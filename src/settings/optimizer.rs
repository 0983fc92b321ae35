//! The flags that steer passes, which builds and `jibc opt` share.

use anyhow::{Context, Result, ensure};
use jib_midend::{Options, find_pass, find_threshold};

use crate::cli::OptimizerFlags;

const HINT: &str = "'jibc opt --print-passes' lists them";

pub fn optimizer_options(flags: &OptimizerFlags) -> Result<Options> {
    require_passes(&flags.disable_pass)?;
    Ok(Options {
        disabled: flags.disable_pass.clone(),
        thresholds: flags.threshold.iter().map(|it| threshold(it)).collect::<Result<_>>()?,
        rewrite_limit: flags.rewrite_limit,
        verify_each: flags.verify_each,
        ..Options::default()
    })
}

/// Fails unless each of `names` is that of a pass.
pub fn require_passes(names: &[String]) -> Result<()> {
    for name in names {
        ensure!(find_pass(name).is_some(), "unknown pass `{name}`; {HINT}");
    }
    Ok(())
}

/// The name and the value in the argument of `--threshold`.
fn threshold(setting: &str) -> Result<(String, u32)> {
    let (name, value) = setting
        .split_once('=')
        .with_context(|| format!("the threshold `{setting}` needs a value"))?;
    ensure!(find_threshold(name).is_some(), "unknown threshold `{name}`; {HINT}");
    let value = value.parse().with_context(|| format!("invalid value for the threshold `{name}`"));
    Ok((name.into(), value?))
}
