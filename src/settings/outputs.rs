//! Which files a build writes.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::{Goal, Input, Profiling, Settings, Source};
use crate::system::output;

impl Settings {
    /// Where a program or a report goes.
    pub fn program_path(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("a.out"))
    }

    /// Where the result of `source` goes; `-` is standard output.
    pub fn output_for(&self, source: &Source) -> PathBuf {
        match (&self.output, self.output_extension) {
            (Some(path), _) => path.clone(),
            _ if self.goal == Goal::Program => self.program_path().into(),
            (None, Some(extension)) => source.derived_name(extension),
            (None, None) => "-".into(),
        }
    }

    /// Refuses, before any work is done, one `-o` for several results, or a result over an input.
    pub fn check_outputs(&self) -> Result<()> {
        let Settings { goal, inputs, output, .. } = self;
        let sources = self.sources();
        ensure!(
            sources.len() <= 1
                || output.is_none()
                || matches!(goal, Goal::Program | Goal::Report | Goal::Check),
            "'-o' names one file, but each of the {} sources has its own output",
            sources.len()
        );
        let outputs = sources.iter().map(|source| self.output_for(source)).chain(output.clone());
        let profile =
            self.profiling.iter().map(|(Profiling::Generate(path) | Profiling::Use(path))| &**path);
        output::ensure_distinct(outputs, inputs.iter().filter_map(Input::path).chain(profile))?;
        // `jibc -o main.c util.c` is a slip of the tab key.
        if let (Some(path), Goal::Objects | Goal::Program | Goal::Report) = (output, goal) {
            let is_source =
                path.extension().is_some_and(|extension| extension == "c" || extension == "h");
            ensure!(
                !(is_source && path.is_file()),
                "the output would overwrite the source '{}'",
                path.display()
            );
        }
        Ok(())
    }
}
