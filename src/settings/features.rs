//! The `-f` flags.

use std::mem::discriminant;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jib_frontend::Checks;
use jib_frontend::syntax::Visibility;

use super::{DEFAULT_PROFILE, Profiling, Settings};
use crate::messages;

/// Flags that tune another compiler, or permit what Jib need not do, with or without `no-`.
/// A final `*` stands for anything.
const TUNING: &[&str] = &[
    "align-*",
    "associative-math",
    "asynchronous-unwind-tables",
    "builtin",
    "caret-diagnostics",
    "crossjumping",
    "cx-limited-range",
    "debug-types-section",
    "diagnostics-*",
    "dollars-in-identifiers",
    "dwarf2-cfi-asm",
    "eliminate-unused-*",
    "exceptions",
    "excess-precision",
    "expensive-optimizations",
    "fat-lto-objects",
    "finite-math-only",
    "float-store",
    "fp-contract",
    "gcse*",
    "graphite*",
    "guess-branch-probability",
    "ident",
    "if-conversion*",
    "inline*",
    "ipa-*",
    "ivopts",
    "jump-tables",
    "keep-inline-functions",
    "loop-*",
    "lto*",
    "merge-*",
    "message-length",
    "modulo-sched*",
    "omit-frame-pointer",
    "optimize-strlen",
    "optimize-sibling-calls",
    "peel-loops",
    "peephole*",
    "plt",
    "predictive-commoning",
    "prefetch-loop-arrays",
    "profile-correction",
    "profile-reorder-functions",
    "profile-values",
    "random-seed",
    "reciprocal-math",
    "record-gcc-switches",
    "rename-registers",
    "reorder-*",
    "sanitize-trap",
    "sched-*",
    "schedule-*",
    "show-column",
    "signed-zeros",
    "slp-vectorize",
    "split-loops",
    "split-paths",
    "strength-reduce",
    "strict-aliasing",
    "tls-model",
    "tracer",
    "trapping-math",
    "tree-*",
    "unit-at-a-time",
    "unroll-*",
    "unsafe-math-optimizations",
    "unswitch-loops",
    "unwind-tables",
    "use-linker-plugin",
    "var-tracking*",
    "vect-cost-model",
    "vectorize",
    "verbose-asm",
    "web",
    "whole-program",
    "working-directory",
    "zero-initialized-in-bss",
];

/// Protections and guarantees that Jib lacks. The program is right without them.
const NOT_PROVIDED: &[&str] = &[
    "cf-protection",
    "hardened",
    "permissive",
    "rounding-math",
    "semantic-interposition",
    "signaling-nans",
    "stack-check",
    "stack-clash-protection",
    "stack-protector*",
    "strict-flex-arrays",
    "trivial-auto-var-init",
    "zero-call-used-regs",
];

/// Changes of meaning that Jib cannot make.
const REFUSED: &[&str] = &[
    "instrument-functions",
    "ms-extensions",
    "openmp*",
    "pack-struct",
    "profile-arcs",
    "short-enums",
    "short-wchar",
    "single-precision-constant",
    "test-coverage",
    "unsigned-bitfields",
];

impl Settings {
    /// Takes in what follows `-f`.
    pub(super) fn set_feature(&mut self, feature: &str) -> Result<()> {
        let (name, is_on) =
            feature.strip_prefix("no-").map_or((feature, true), |name| (name, false));
        let (name, value) =
            name.split_once('=').map_or((name, None), |(name, value)| (name, Some(value)));
        let invalid = || format!("invalid value in '-f{feature}'");
        match (name, value) {
            ("checks", kinds) => {
                for kind in kinds.unwrap_or("all").split(',') {
                    ensure!(
                        self.frontend.checks.set(kind, is_on),
                        "there is no check called '{kind}'; there are {}",
                        Checks::NAMES
                    );
                }
            }
            ("sanitize", Some(kinds)) => {
                kinds.split(',').try_for_each(|kind| self.set_sanitizer(kind, is_on))?
            }
            ("sanitize-recover", _) if !is_on => {}
            ("profile-generate" | "profile-instr-generate", path) => {
                self.set_profiling(Profiling::Generate(profile_path(path)), is_on)?
            }
            ("profile-use" | "profile-instr-use", path) => {
                self.set_profiling(Profiling::Use(profile_path(path)), is_on)?
            }
            ("profile-update", Some("atomic" | "prefer-atomic")) => self.counts_atomically = true,
            ("profile-partial-training", None) => self.optimizer.is_training_partial = is_on,
            ("profile-update", Some("single")) => self.counts_atomically = false,
            ("wrapv", None) => self.frontend.wrapping = is_on,
            ("strict-overflow", None) => self.frontend.wrapping = !is_on,
            ("trapv", None) if is_on => {
                (self.frontend.wrapping, self.frontend.checks.overflow) = (false, true)
            }
            ("trapv", None) => {}
            ("signed-char", None) => self.preprocessor.signed_char = Some(is_on),
            ("unsigned-char", None) => self.preprocessor.signed_char = Some(!is_on),
            ("signed-bitfields", None) if is_on => {}
            ("common", None) => self.frontend.common = is_on,
            ("gnu89-inline", None) => self.preprocessor.gnu89_inline = is_on,
            (_, None) if !is_on && name.starts_with("builtin") => self.frontend.no_builtins = true,
            ("freestanding", None) => self.preprocessor.is_freestanding = is_on,
            ("hosted", None) => self.preprocessor.is_freestanding = !is_on,
            ("visibility", Some(value)) => {
                self.frontend.visibility = Some(Visibility::from_name(value).with_context(invalid)?)
            }
            // The goal and the predefined macros take these from the flags themselves.
            ("syntax-only" | "PIC" | "pic" | "PIE" | "pie", None) => {}
            ("function-sections", None) => self.backend.function_sections = is_on,
            ("data-sections", None) => self.backend.data_sections = is_on,
            ("preprocessed", None) => self.preprocessor.is_preprocessed = is_on,
            ("file-prefix-map" | "macro-prefix-map" | "debug-prefix-map", Some(value)) => {
                let (old, new) = value.split_once('=').with_context(invalid)?;
                if name != "debug-prefix-map" {
                    self.preprocessor.prefix_map.add(old, new);
                }
                if name != "macro-prefix-map" {
                    self.debug_prefixes.add(old, new);
                }
            }
            ("inline", None) if !is_on => {
                self.optimizer.disabled.extend(["inline".into(), "inline-recursion".into()])
            }
            ("math-errno", None) => self.optimizer.sets_no_math_errno = !is_on,
            ("fast-math", None) => self.optimizer.sets_no_math_errno = is_on,
            ("input-charset" | "exec-charset", Some("UTF-8" | "utf-8" | "utf8")) => {}
            ("time-report", None) => self.reports_time = is_on,
            ("max-errors" | "error-limit", Some(count)) => {
                let count = count.parse().ok().with_context(invalid)?;
                self.max_errors = if count == 0 { usize::MAX } else { count };
            }
            ("diagnostics-color" | "color-diagnostics", _) => {
                self.use_color = is_on
                    && value.is_none_or(|when| {
                        when == "always" || (when == "auto" && messages::wants_color())
                    });
            }
            ("delete-null-pointer-checks", None) if is_on => {}
            ("delete-null-pointer-checks", None) => self.warn_of_no_effect(&format!("-f{feature}")),
            _ if is_listed(TUNING, name) => {}
            _ if is_listed(NOT_PROVIDED, name) && is_on && value != Some("none") => {
                self.warn_of_no_effect(&format!("-f{feature}"))
            }
            _ if is_listed(REFUSED, name) && is_on => bail!("'-f{feature}' is not supported"),
            _ if is_listed(NOT_PROVIDED, name) || is_listed(REFUSED, name) => {}
            _ => bail!("unknown flag '-f{feature}'"),
        }
        Ok(())
    }

    fn set_profiling(&mut self, wanted: Profiling, is_on: bool) -> Result<()> {
        let is_other = |current: &Profiling| discriminant(current) != discriminant(&wanted);
        if self.profiling.as_ref().is_some_and(is_other) {
            ensure!(!is_on, "'-fprofile-generate' and '-fprofile-use' exclude each other");
        } else {
            self.profiling = is_on.then_some(wanted);
        }
        Ok(())
    }

    /// The sanitizers that match one of Jib's checks are other names for it.
    fn set_sanitizer(&mut self, kind: &str, is_on: bool) -> Result<()> {
        let is_broader = matches!(kind, "all" | "undefined" | "integer");
        if is_broader && !is_on {
            return Ok(());
        }
        ensure!(
            self.frontend.checks.set(kind, is_on) || !is_on,
            "'-fsanitize={kind}' is not supported"
        );
        if is_broader {
            self.warn(format!("'-fsanitize={kind}' gives only the checks that Jib has by default"));
        }
        Ok(())
    }
}

/// gcc and clang take a directory here, so one is accepted too.
fn profile_path(given: Option<&str>) -> PathBuf {
    match given.unwrap_or_default() {
        path if path.is_empty() || path.ends_with('/') || Path::new(path).is_dir() => {
            Path::new(path).join(DEFAULT_PROFILE)
        }
        path => path.into(),
    }
}

fn is_listed(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|&pattern| {
        pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
    })
}
