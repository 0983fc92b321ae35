//! Building a workload in one way, with training if that needs a profile.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use rayon::prelude::*;

use crate::compilers::{Build, Compiler, Profile};
use crate::measure::{progress_bar, succeed};
use crate::support::tool;
use crate::workload::Workload;

/// A workload, to be compiled in one way, and the folder for all that comes of it.
pub struct Job<'a> {
    pub workload: &'a Workload,
    pub build: Build,
    folder: PathBuf,
}

impl<'a> Job<'a> {
    /// The folder's name covers all that a peer's output depends on.
    pub fn new(workload: &'a Workload, build: Build) -> Self {
        let mut hasher = DefaultHasher::new();
        let command = build.command(Path::new(""));
        (format!("{command:?}"), build.compiler.version()).hash(&mut hasher);
        (&workload.flags, &workload.training).hash(&mut hasher);
        workload.sources.iter().for_each(|source| fs::read(source).unwrap().hash(&mut hasher));
        let name = format!("builds/{}-{:?}-{:x}", workload.name, build.compiler, hasher.finish());
        Self { workload, build, folder: Path::new(env!("CARGO_TARGET_TMPDIR")).join(name) }
    }

    /// The command that runs the [program](Self::make_program).
    pub fn run(&self, arguments: &[String]) -> Command {
        let mut command = Command::new(self.folder.join("program"));
        command.args(arguments).current_dir(&self.workload.folder);
        command
    }

    /// Compiles and links all sources with one command, as a user would.
    pub fn make_program(&self) -> Result<()> {
        self.once("linked", || {
            // Counts from an earlier run would be added to.
            fs::remove_dir_all(&self.folder)?;
            fs::create_dir_all(&self.folder)?;
            if self.build.profile == Profile::Use {
                self.train()?;
            }
            self.link(self.build)
        })
    }

    /// The object of each source, under the name for which gcc's profile is stored.
    pub fn objects(&self) -> impl Iterator<Item = PathBuf> {
        let stems = self.workload.sources.iter().map(|source| source.file_stem().unwrap());
        stems.map(|stem| self.folder.join(format!("program-{}.o", stem.display())))
    }

    /// The commands that make the [objects](Self::objects), after the program if it has a profile.
    pub fn compile_commands(&self) -> Result<Vec<Command>> {
        fs::create_dir_all(&self.folder)?;
        let commands = self.workload.sources.iter().zip(self.objects()).map(|(source, object)| {
            let mut command = self.build.command(&self.folder);
            command.args(&self.workload.flags).arg("-c").arg(source).arg("-o").arg(object);
            command
        });
        Ok(commands.collect())
    }

    pub fn make_objects(&self) -> Result<()> {
        self.once("compiled", || {
            self.compile_commands()?.iter_mut().try_for_each(|it| succeed(it).map(drop))
        })
    }

    /// Takes a step unless a peer has taken it in an earlier run. `jibc` always starts afresh.
    fn once(&self, step: &str, take: impl FnOnce() -> Result<()>) -> Result<()> {
        let stamp = self.folder.join(step);
        if self.build.compiler != Compiler::Jibc && stamp.exists() {
            return Ok(());
        }
        fs::create_dir_all(&self.folder)?;
        take()?;
        Ok(fs::write(stamp, "")?)
    }

    fn link(&self, build: Build) -> Result<()> {
        succeed(&mut build.link(self.workload, &self.workload.sources, &self.folder)).map(drop)
    }

    fn train(&self) -> Result<()> {
        self.link(self.build.with_profile(Profile::Generate))?;
        succeed(&mut self.run(&self.workload.training))?;
        if self.build.compiler == Compiler::Clang {
            let mut merge = tool("llvm-profdata-22");
            succeed(merge.args(["merge", "raw", "-o", "profile"]).current_dir(&self.folder))?;
        }
        Ok(())
    }
}

/// Takes a step of each job, on all cores.
pub fn prepare<'a>(jobs: &[&Job<'a>], step: impl Fn(&Job<'a>) -> Result<()> + Sync) -> Result<()> {
    let bar = progress_bar("building", jobs.len());
    jobs.iter().par_bridge().try_for_each(|job| step(job).map(|()| bar.inc(1)))
}
