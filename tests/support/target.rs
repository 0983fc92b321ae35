//! The two targets: one is this machine, and the other runs under `qemu-user`.

use std::env;
use std::path::Path;
use std::process::Command;

use super::{jibc, tool};

/// A processor to build for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    X86_64,
    Aarch64,
}

impl Target {
    pub const ALL: [Self; 2] = [Self::X86_64, Self::Aarch64];

    /// The processor of this machine.
    pub const HOST: Self = if cfg!(target_arch = "aarch64") { Self::Aarch64 } else { Self::X86_64 };

    /// The processor that is emulated.
    pub const OTHER: Self =
        if cfg!(target_arch = "aarch64") { Self::X86_64 } else { Self::Aarch64 };

    /// `x86_64` or `aarch64`.
    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::Aarch64 => "aarch64",
        }
    }

    /// The argument of `--target`.
    pub fn triple(self) -> String {
        format!("{}-linux-gnu", self.name())
    }

    /// The compiler under test, set to this target.
    pub fn jibc(self) -> Command {
        let mut command = jibc();
        command.arg(format!("--target={}", self.triple()));
        command
    }

    /// The system's gcc for this target.
    pub fn gcc(self) -> Command {
        if self == Self::HOST { tool("gcc") } else { tool(&format!("{}-gcc", self.triple())) }
    }

    /// A command that starts a program of this target. The emulator takes the C library from the
    /// setting `QEMU_LD_PREFIX`, or else from where Debian puts it.
    pub fn program(self, path: &Path) -> Command {
        if self == Self::HOST {
            return Command::new(path);
        }
        let mut command = tool(&format!("qemu-{}", self.name()));
        if env::var_os("QEMU_LD_PREFIX").is_none() {
            command.arg("-L").arg(format!("/usr/{}", self.triple()));
        }
        command.arg(path);
        command
    }
}
