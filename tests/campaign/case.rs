//! One generated file: its builds, its runs, and the comparison of what they print.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use tempfile::TempDir;

use crate::behaviour::{Behaviour, compare, interpret};
use crate::support::{Run, Target};
use crate::{csmith, traps};

/// The inputs that each of our programs gets. Only the first trains it, so its profile misleads.
const INPUTS: u64 = 4;
/// When a reference run of Csmith's counts as endless, and any other as hung.
const REFERENCE_TIME: Duration = Duration::from_millis(150);
const TEST_TIME: Duration = Duration::from_secs(60);
/// Settings under which rare transformations become common.
const STRESS: &[&str] = &[
    "-O2",
    "-march=native",
    "--verify-each",
    "--threshold=spill-scratch-registers=10",
    "--threshold=if-conversion-miss-cost=300",
    "--threshold=loop-unroll-partial-size=400",
    "--threshold=loop-unroll-partial-rounds=1",
];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    /// Our own programs, about half of which fail a check
    Traps,
    /// Csmith's programs
    Csmith,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Traps => "traps",
            Self::Csmith => "csmith",
        }
    }

    pub fn programs_per_file(self) -> u64 {
        match self {
            Self::Traps => 12,
            Self::Csmith => 1,
        }
    }
}

/// A way to build a file.
#[derive(Clone, Copy)]
pub struct Build {
    pub name: &'static str,
    target: Target,
    flags: &'static [&'static str],
    profile: Profile,
}

#[derive(Clone, Copy, PartialEq)]
enum Profile {
    None,
    Own,
    /// From another file, whose functions have the same names.
    Stale,
}

/// What has been compared.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub programs: u64,
    /// Those that trap on some input.
    trapped: u64,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, more: Self) {
        self.programs += more.programs;
        self.trapped += more.trapped;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} programs, of which {} trap", self.programs, self.trapped)
    }
}

/// A disagreement, with the build and the arguments that show it if it has them.
pub struct Failure {
    pub what: String,
    pub witness: Option<(Build, Vec<String>)>,
}

impl From<String> for Failure {
    fn from(what: String) -> Self {
        Self { what, witness: None }
    }
}

pub struct Case {
    pub kind: Kind,
    pub seed: u64,
    folder: TempDir,
}

impl Case {
    pub fn new(kind: Kind, seed: u64) -> Result<Self, String> {
        let case = Self::empty(kind, seed);
        let text = match kind {
            Kind::Traps => traps::source(seed..seed + kind.programs_per_file()),
            Kind::Csmith => csmith::source(seed, case.folder.path())?,
        };
        std::fs::write(case.source(), text).unwrap();
        Ok(case)
    }

    pub fn empty(kind: Kind, seed: u64) -> Self {
        Self { kind, seed, folder: TempDir::new().unwrap() }
    }

    pub fn source(&self) -> PathBuf {
        self.path("case.c")
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn builds(&self) -> Vec<Build> {
        let (host, other) = (Target::HOST, Target::OTHER);
        let build = |name, target, flags, profile| Build { name, target, flags, profile };
        let turn = (self.seed / self.kind.programs_per_file()) as usize;
        let mut builds = vec![
            build("O2", host, &["-O2", "--verify-each"][..], Profile::None),
            build("pgo", host, &["-O2", "-march=native"], Profile::Own),
        ];
        // The slower builds take turns.
        builds.extend(match self.kind {
            Kind::Traps => vec![
                [
                    build("cross", other, &["-O2"], Profile::None),
                    build("stale", host, &["-O2", "-w"], Profile::Stale),
                    build("stress", host, STRESS, Profile::None),
                    build("stress-pgo", host, STRESS, Profile::Own),
                ][turn % 4],
            ],
            Kind::Csmith => vec![
                build("O0", host, &["-O0"], Profile::None),
                [
                    build("unchecked", host, &["-O2", "-fno-checks"], Profile::None),
                    build("stress", host, STRESS, Profile::None),
                ][turn % 2],
                [
                    build("cross", other, &["-O2"], Profile::None),
                    build("cross-O0", other, &["-O0"], Profile::None),
                ][usize::from(turn.is_multiple_of(4))],
            ],
        });
        builds
    }

    /// The arguments of each run.
    fn runs(&self, inputs: u64) -> Vec<Vec<String>> {
        let seeds = self.seed..self.seed + self.kind.programs_per_file();
        match self.kind {
            Kind::Traps => seeds
                .flat_map(|seed| {
                    (0..inputs).map(move |input| vec![seed.to_string(), input.to_string()])
                })
                .collect(),
            Kind::Csmith => vec![Vec::new()],
        }
    }

    pub fn check(&self) -> Result<Tally, Failure> {
        let runs = self.runs(INPUTS);
        let Some(expected) = self.expected(&runs)? else { return Ok(Tally::default()) };
        if self.kind == Kind::Traps {
            self.check_in_interpreter(&runs, &expected)?;
        }
        for build in self.builds() {
            let witness = |args: &[String]| Some((build, args.to_vec()));
            let program = self
                .build(build, &[])
                .map_err(|what| Failure { what, witness: witness(&runs[0]) })?;
            // Starting the emulator takes longer than compiling a program.
            let step = if build.target == Target::HOST { 1 } else { INPUTS as usize - 1 };
            for (args, expected) in runs.iter().zip(&expected).step_by(step) {
                let actual = self.run(build, &program, args)?;
                compare(build.name, args, &actual, expected)
                    .map_err(|what| Failure { what, witness: witness(args) })?;
            }
        }
        let trapped = expected
            .chunks(INPUTS as usize)
            .filter(|runs| runs.iter().any(Behaviour::traps))
            .count() as u64;
        Ok(Tally { programs: self.kind.programs_per_file(), trapped })
    }

    /// The interpreter sees what machine code hides: a stray read that does not fault, and a
    /// volatile access that is lost, repeated or moved.
    fn check_in_interpreter(
        &self,
        runs: &[Vec<String>],
        expected: &[Behaviour],
    ) -> Result<(), String> {
        let (plain, optimised) = (self.module("-O0")?, self.module("-O2")?);
        for (args, expected) in runs.iter().zip(expected).step_by(INPUTS as usize / 2) {
            let (behaviour, accesses) = interpret(&plain, args)?;
            compare("the interpreter", args, &behaviour, expected)?;
            if accesses.len() < traps::least_volatile_accesses(behaviour.output()) {
                return Err(format!("only {} accesses are volatile on {args:?}", accesses.len()));
            }
            let after =
                interpret(&optimised, args).map_err(|error| format!("after -O2, {error}"))?;
            compare("the interpreter after -O2", args, &after, &(behaviour, accesses))?;
        }
        Ok(())
    }

    /// What the reference does in each run, unless a program of Csmith's runs for too long.
    pub fn expected(&self, runs: &[Vec<String>]) -> Result<Option<Vec<Behaviour>>, String> {
        let (mut compiler, limit) = match self.kind {
            Kind::Traps => (Target::HOST.jibc(), TEST_TIME),
            Kind::Csmith => (Target::HOST.gcc(), REFERENCE_TIME),
        };
        self.compile(compiler.arg("-O0"), "reference").succeed()?;
        let run = |args: &Vec<String>| {
            self.observe(Target::HOST.program(&self.path("reference")), args, limit)
        };
        let behaviours: Option<Vec<Behaviour>> = runs.iter().map(run).collect::<Result<_, _>>()?;
        let behaviours = match (behaviours, self.kind) {
            (Some(behaviours), _) => behaviours,
            (None, Kind::Csmith) => return Ok(None),
            (None, Kind::Traps) => return Err("the reference does not end".into()),
        };
        match behaviours.iter().position(|run| !run.succeeds() && !run.traps()) {
            Some(odd) => {
                Err(format!("the reference ends oddly on {:?}: {:?}", runs[odd], behaviours[odd]))
            }
            None => Ok(Some(behaviours)),
        }
    }

    fn compile<'c>(&self, compiler: &'c mut Command, output: &str) -> &'c mut Command {
        let flags = if self.kind == Kind::Csmith { csmith::flags() } else { vec!["-w".into()] };
        compiler.current_dir(self.folder.path()).args(flags).args(["case.c", "-o", output])
    }

    pub fn module(&self, level: &str) -> Result<jib_ir::Module, String> {
        self.compile(Target::HOST.jibc().args([level, "--emit=ir"]), "case.ll").succeed()?;
        jib_ir::text::read(&std::fs::read_to_string(self.path("case.ll")).unwrap())
            .map_err(|error| error.to_string())
    }

    /// The program, and what the compiler said while building it.
    pub fn build_with_messages(
        &self,
        build: Build,
        extra: &[String],
    ) -> Result<(PathBuf, String), String> {
        let mut compiler = build.target.jibc();
        if build.profile != Profile::None {
            self.train(build.profile)?;
            compiler.arg("-fprofile-use");
        }
        let outcome = self.compile(compiler.args(build.flags).args(extra), build.name).succeed()?;
        Ok((self.path(build.name), outcome.stderr))
    }

    pub fn build(&self, build: Build, extra: &[String]) -> Result<PathBuf, String> {
        Ok(self.build_with_messages(build, extra)?.0)
    }

    fn train(&self, profile: Profile) -> Result<(), String> {
        let other =
            (profile == Profile::Stale).then(|| Self::new(self.kind, self.seed + 1)).transpose()?;
        let (teacher, file) = (other.as_ref().unwrap_or(self), self.path("default.jibprof"));
        _ = std::fs::remove_file(&file);
        teacher
            .compile(Target::HOST.jibc().args(["-O2", "-fprofile-generate"]), "training")
            .succeed()?;
        for args in teacher.runs(1) {
            let mut command = Command::new(teacher.path("training"));
            command.args(args).env("JIB_PROFILE_FILE", &file).outcome()?;
        }
        Ok(())
    }

    pub fn run(&self, build: Build, program: &Path, args: &[String]) -> Result<Behaviour, String> {
        let behaviour = self.observe(build.target.program(program), args, TEST_TIME)?;
        behaviour.ok_or_else(|| format!("{} does not end on {args:?}", build.name))
    }

    /// What a run shows, if it ends in time.
    fn observe(
        &self,
        mut program: Command,
        args: &[String],
        limit: Duration,
    ) -> Result<Option<Behaviour>, String> {
        program.args(args).current_dir(self.folder.path());
        Ok(program.outcome_within(limit)?.map(Behaviour::of))
    }
}
