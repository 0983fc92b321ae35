//! The three compilers, and the flags that make each do the same job.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Run, Target, find_tool, jibc_path, tool};
use crate::workload::Workload;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compiler {
    Jibc,
    Gcc,
    Clang,
}

static NEWEST_GCC: LazyLock<PathBuf> = LazyLock::new(|| {
    let numbered = (12..=20).rev().find_map(|version| find_tool(&format!("gcc-{version}")));
    let chosen = std::env::var_os("JIB_GCC").map(PathBuf::from);
    chosen.or(numbered).unwrap_or_else(|| tool("gcc").get_program().into())
});

static VERSIONS: LazyLock<[String; 3]> = LazyLock::new(|| {
    Compiler::ALL.map(|compiler| {
        let outcome = compiler.command().arg("--version").succeed().unwrap();
        outcome.stdout.lines().next().unwrap_or_default().into()
    })
});

impl Compiler {
    pub const ALL: [Self; 3] = [Self::Jibc, Self::Gcc, Self::Clang];

    pub fn command(self) -> Command {
        match self {
            Self::Jibc => Command::new(jibc_path()),
            Self::Gcc => Command::new(&*NEWEST_GCC),
            Self::Clang => tool("clang-22"),
        }
    }

    pub fn version(self) -> &'static str {
        &VERSIONS[self as usize]
    }
}

/// How hard a compiler tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effort {
    /// `-O0`.
    None,
    /// `-O2`, for the same processors whatever the compiler.
    Common,
    /// `-O3`, for this very processor.
    Native,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Profile {
    None,
    Generate,
    Use,
}

/// One way of compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Build {
    pub compiler: Compiler,
    pub target: Target,
    pub checked: bool,
    pub effort: Effort,
    pub profile: Profile,
    /// A pass of `jibc` that is switched off.
    pub without: Option<&'static str>,
}

impl Build {
    /// `jibc -O2` for this machine, from which the others are derived.
    pub const JIBC: Self = Self {
        compiler: Compiler::Jibc,
        target: Target::HOST,
        checked: true,
        effort: Effort::Common,
        profile: Profile::None,
        without: None,
    };

    pub const fn unchecked(self) -> Self {
        Self { checked: false, ..self }
    }

    pub const fn with_profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    pub const fn with_effort(self, effort: Effort) -> Self {
        Self { effort, ..self }
    }

    pub const fn by(self, compiler: Compiler) -> Self {
        Self { compiler, ..self }
    }

    /// The compiler with its flags. Any profile is in `folder`.
    pub fn command(self, folder: &Path) -> Command {
        let mut command = self.compiler.command();
        if self.target != Target::HOST {
            command.arg(format!("--target={}", self.target.triple()));
        }
        command.args(self.effort_flags()).args(self.check_flags()).args(self.profile_flags(folder));
        command.args(self.without.map(|pass| format!("--disable-pass={pass}"))).arg("-w");
        command
    }

    /// Builds `program` in `folder` from a workload's sources, or from what was made of them.
    pub fn link(self, workload: &Workload, sources: &[PathBuf], folder: &Path) -> Command {
        let mut command = self.command(folder);
        command.args(&workload.flags).args(sources).args(["-lm", "-o"]).arg(folder.join("program"));
        command
    }

    fn effort_flags(self) -> &'static [&'static str] {
        // Fused multiplications would change the output; `jibc` never makes them.
        match (self.effort, self.target) {
            (Effort::None, _) => &["-O0", "-ffp-contract=off"],
            (Effort::Common, Target::X86_64) => &["-O2", "-march=x86-64-v2"],
            (Effort::Common, Target::Aarch64) => &["-O2", "-ffp-contract=off"],
            (Effort::Native, _) => &["-O3", "-march=native", "-ffp-contract=off"],
        }
    }

    fn check_flags(self) -> &'static [&'static str] {
        const ARITHMETIC: &str =
            "-fsanitize=signed-integer-overflow,shift-exponent,integer-divide-by-zero";
        match (self.compiler, self.checked) {
            (Compiler::Jibc, false) => &["-fno-checks"],
            (Compiler::Gcc, true) => {
                &[ARITHMETIC, "-fsanitize=bounds", "-fsanitize-undefined-trap-on-error"]
            }
            (Compiler::Clang, true) => {
                &[ARITHMETIC, "-fsanitize=array-bounds", "-fsanitize-trap=all"]
            }
            (Compiler::Jibc, true) | (_, false) => &[],
        }
    }

    fn profile_flags(self, folder: &Path) -> Option<String> {
        let file = |name: &str| folder.join(name).display().to_string();
        Some(match (self.compiler, self.profile) {
            (_, Profile::None) => return None,
            (Compiler::Jibc, Profile::Generate) => {
                format!("-fprofile-generate={}", file("profile"))
            }
            (Compiler::Clang, Profile::Generate) => format!("-fprofile-generate={}", file("raw")),
            // gcc keeps its counts beside the output.
            (Compiler::Gcc, Profile::Generate) => "-fprofile-generate".into(),
            (Compiler::Gcc, Profile::Use) => "-fprofile-use".into(),
            (_, Profile::Use) => format!("-fprofile-use={}", file("profile")),
        })
    }
}
