//! The programs that are measured: the examples, and workloads for real libraries.

use std::fs;
use std::path::PathBuf;

use crate::support::{Library, directive_words, files_under, root};

/// A program with its two inputs.
pub struct Workload {
    pub name: String,
    pub is_library: bool,
    /// Where it runs.
    pub folder: PathBuf,
    pub sources: Vec<PathBuf>,
    /// Definitions and include folders.
    pub flags: Vec<String>,
    /// The arguments for gathering a profile.
    pub training: Vec<String>,
    /// The arguments for timing.
    pub timing: Vec<String>,
}

impl Workload {
    pub fn all() -> Result<Vec<Self>, String> {
        let examples = files_under(&root().join("examples"), "c").into_iter().map(Self::example);
        Ok(examples.chain(Library::all()?.into_iter().map(Self::library)).collect())
    }

    fn library(library: Library) -> Self {
        Self {
            name: library.name.into(),
            is_library: true,
            folder: Library::folder(),
            sources: [library.sources.clone(), vec![library.workload()]].concat(),
            flags: library.flags,
            training: Library::TRAINING.map(String::from).into(),
            timing: Library::TIMING.map(String::from).into(),
        }
    }

    fn example(path: PathBuf) -> Self {
        let source = fs::read_to_string(&path).unwrap();
        let words = |key| directive_words(&source, key).into_iter().map(String::from).collect();
        Self {
            name: path.file_stem().unwrap().to_string_lossy().into(),
            is_library: false,
            folder: path.parent().unwrap().into(),
            flags: words("flags"),
            training: words("train"),
            timing: words("time"),
            sources: vec![path],
        }
    }

    /// The group that it is reported in.
    pub fn group(&self) -> &'static str {
        if self.is_library { "libraries" } else { "examples" }
    }

    /// Whether a word of the command line selects it.
    pub fn answers_to(&self, word: &str) -> bool {
        word == self.name || word == self.group()
    }
}
