//! `--target` and the `-m` flags.

use anyhow::{Context, Result, bail};
use jib_backend::Level;
use jib_frontend::syntax::preprocess::Architecture;
use jib_midend::VectorUnit;

use super::Settings;
use crate::cli::Flags;

/// Flags that tune, or that allow instructions which Jib is free not to use.
const HARMLESS: &[&str] = &[
    "64",
    "abi=lp64",
    "little-endian",
    "cmodel=small",
    "fpmath=sse",
    "tune=",
    "cpu=",
    "omit-leaf-frame-pointer",
    "no-omit-leaf-frame-pointer",
    "red-zone",
    "no-red-zone",
    "outline-atomics",
    "no-outline-atomics",
    "tls-dialect=",
    "branch-protection=none",
    "prefer-vector-width=",
    "mmx",
    "sse",
    "ssse3",
    "avx",
    "no-avx",
    "bmi",
    "popcnt",
    "lzcnt",
    "fma",
    "f16c",
    "aes",
    "pclmul",
    "sha",
    "crc32",
    "cx16",
    "movbe",
];

impl Settings {
    pub(super) fn set_target(&mut self, flags: &Flags) -> Result<()> {
        let architecture = match &flags.target {
            Some(triple) => architecture(triple).with_context(|| {
                format!("unknown target '{triple}'; Jib has x86_64-linux-gnu and aarch64-linux-gnu")
            })?,
            None => Architecture::HOST
                .context("this machine is not a target of Jib; choose one with '--target'")?,
        };
        self.preprocessor.architecture = architecture;
        for flag in &flags.machine {
            match flag.strip_prefix("arch=") {
                Some(name) => self.backend.level = level(name, architecture)?,
                None if HARMLESS.iter().any(|harmless| flag.starts_with(harmless)) => {}
                None if flag.starts_with("branch-protection=") || flag == "shstk" => {
                    self.warn_of_no_effect(&format!("-m{flag}"));
                }
                None => bail!("'-m{flag}' is not supported"),
            }
        }
        self.optimizer.vectors = match (architecture, self.backend.level) {
            (Architecture::Aarch64, _) => VectorUnit::Neon,
            (_, Level::Baseline) => VectorUnit::Sse2,
            (_, Level::V2 | Level::V3 | Level::Native) => VectorUnit::Sse4,
        };
        Ok(())
    }
}

fn architecture(triple: &str) -> Option<Architecture> {
    match triple.split('-').collect::<Vec<_>>()[..] {
        [name] | [name, "linux"] | [name, "linux", "gnu"] | [name, _, "linux", "gnu"] => match name
        {
            "x86_64" | "amd64" => Some(Architecture::X86_64),
            "aarch64" | "arm64" => Some(Architecture::Aarch64),
            _ => None,
        },
        _ => None,
    }
}

fn level(name: &str, architecture: Architecture) -> Result<Level> {
    Ok(match (architecture, name) {
        (_, "native") if Some(architecture) == Architecture::HOST => Level::Native,
        (Architecture::Aarch64, _) if name.starts_with("armv8") || name.starts_with("armv9") => {
            Level::Baseline
        }
        (Architecture::X86_64, "x86-64" | "core2" | "nocona" | "k8") => Level::Baseline,
        (
            Architecture::X86_64,
            "x86-64-v2" | "nehalem" | "westmere" | "sandybridge" | "ivybridge",
        ) => Level::V2,
        (
            Architecture::X86_64,
            "x86-64-v3" | "x86-64-v4" | "haswell" | "broadwell" | "sapphirerapids",
        ) => Level::V3,
        (Architecture::X86_64, _) if name.starts_with("znver") || name.contains("lake") => {
            Level::V3
        }
        _ => bail!("'-march={name}' is not supported on {}", architecture.triple()),
    })
}
