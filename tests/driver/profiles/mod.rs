//! Profile-guided builds, as `docs/pgo.md` describes them.

mod commands;
mod effects;
mod endings;
mod exactness;
mod files;
mod staleness;

pub use exactness::small_input;
use jib_midend::profile::{FunctionProfile, Profile};

use crate::folder::Folder;

const DEFAULT: &str = "default.jibprof";

/// Calls `step` as often as its argument says, and `rare` in every tenth of those calls.
const STEPS: &str = "int atoi(const char *), printf(const char *, ...);
static int total;
static void rare(void) { total += 100; }
static void step(int i) {
    if (i % 10 == 0)
        rare();
    total++;
}
int main(int argc, char **argv) {
    for (int i = 0, n = atoi(argv[1]); i < n; i++)
        step(i);
    printf(\"%d\", total);
}
";

impl Folder {
    #[track_caller]
    fn profile(&self, name: &str) -> Profile {
        Profile::read(&std::fs::read(self.path(name)).unwrap()).unwrap()
    }

    /// The entry counts of some functions.
    #[track_caller]
    fn calls<const N: usize>(&self, profile: &str, names: [&str; N]) -> [u64; N] {
        let profile = self.profile(profile);
        names.map(|name| function(&profile, name).entry_count)
    }

    fn size(&self, name: &str) -> u64 {
        self.path(name).metadata().unwrap().len()
    }

    /// The standard error of a script that must succeed.
    #[track_caller]
    fn messages(&self, script: &str) -> String {
        let (status, _, stderr) = self.try_run(script);
        assert_eq!(status, Some(0), "{script}\n{stderr}");
        stderr
    }
}

#[track_caller]
fn function<'p>(profile: &'p Profile, name: &str) -> &'p FunctionProfile {
    let found: Vec<_> = profile.functions().filter(|it| it.outline.name == name).collect();
    assert_eq!(found.len(), 1, "the records of {name}");
    found[0]
}

/// How often the busiest block of a function's line ran.
#[track_caller]
fn line_count(profile: &Profile, name: &str, line: u32) -> u64 {
    let function = function(profile, name);
    let blocks = function.outline.blocks.iter().zip(function.block_counts());
    blocks.filter(|(block, _)| block.lines.contains(&line)).map(|(_, count)| count).max().unwrap()
}
