//! The rules for make that `-M` and its kin write.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use jib_frontend::syntax::preprocess::Dependency;

use crate::cli::DependencyFlags;
use crate::settings::{Goal, Settings, Source};

/// What the rule holds, and where it goes.
#[derive(Clone)]
pub struct DependencyOptions {
    lists_system_headers: bool,
    has_phony_targets: bool,
    file: Option<PathBuf>,
    targets: Vec<OsString>,
    quoted_targets: Vec<PathBuf>,
}

impl DependencyOptions {
    /// `None` if no rule is wanted.
    pub fn new(flags: &DependencyFlags) -> Option<Self> {
        let lists_system_headers = flags.only || flags.also;
        (lists_system_headers || flags.only_user || flags.also_user).then(|| Self {
            lists_system_headers,
            has_phony_targets: flags.phony_targets,
            file: flags.file.clone(),
            targets: flags.targets.clone(),
            quoted_targets: flags.quoted_targets.clone(),
        })
    }

    /// The file for the rule of `source`; `-` is standard output.
    pub fn path(&self, source: &Source, settings: &Settings) -> PathBuf {
        self.file.clone().unwrap_or_else(|| match (&settings.output, settings.goal) {
            (Some(output), Goal::Dependencies) => output.clone(),
            (None, Goal::Dependencies) => "-".into(),
            (Some(output), _) => output.with_extension("d"),
            (None, _) => source.derived_name("d"),
        })
    }

    /// The rule for `source`.
    pub fn rule(
        &self,
        source: &Source,
        headers: &[Dependency],
        settings: &Settings,
    ) -> Result<Vec<u8>> {
        let mut targets: Vec<_> =
            self.targets.iter().map(|target| target.as_bytes().to_vec()).collect();
        for target in &self.quoted_targets {
            targets.push(quote(target, Role::Target)?);
        }
        if targets.is_empty() {
            let output = settings
                .output
                .clone()
                .filter(|_| !matches!(settings.goal, Goal::Dependencies | Goal::Text(_)));
            targets.push(quote(&output.unwrap_or_else(|| source.derived_name("o")), Role::Target)?);
        }
        let mut rule = targets.join(&b' ');
        rule.push(b':');
        if !source.is_standard_input() {
            rule.push(b' ');
            rule.extend(quote(&source.path, Role::Prerequisite)?);
        }
        let headers =
            headers.iter().filter(|header| self.lists_system_headers || !header.is_system);
        for header in headers.clone() {
            rule.extend(b" \\\n ");
            rule.extend(quote(
                &header.path,
                if self.has_phony_targets { Role::Both } else { Role::Prerequisite },
            )?);
        }
        rule.push(b'\n');
        for header in headers.filter(|_| self.has_phony_targets) {
            rule.extend(quote(&header.path, Role::Target)?);
            rule.extend(b":\n");
        }
        Ok(rule)
    }
}

/// Where a name stands in the rules.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Target,
    Prerequisite,
    /// A prerequisite that must match a target.
    Both,
}

/// A path as make must see it to take it for nothing but a name.
fn quote(path: &Path, role: Role) -> Result<Vec<u8>> {
    let path = path.strip_prefix(".").unwrap_or(path);
    let mut quoted = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'\n' => bail!("make cannot read the name {path:?}, which holds a line break"),
            b'$' => quoted.push(b'$'),
            b'%' if role != Role::Target => {}
            b'=' if role == Role::Prerequisite => {}
            b' ' | b'\t' | b'#' | b':' | b'%' => {
                // Backslashes are special only in front of such a character.
                let backslashes = quoted.iter().rev().take_while(|&&byte| byte == b'\\').count();
                quoted.extend(std::iter::repeat_n(b'\\', backslashes + 1));
            }
            // No escape keeps these from starting a recipe or an assignment, but a wildcard does.
            b';' | b'|' | b'=' => {
                quoted.push(b'?');
                continue;
            }
            _ => {}
        }
        quoted.push(byte);
    }
    Ok(quoted)
}
