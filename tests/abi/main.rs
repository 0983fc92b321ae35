//! Functions with generated signatures call correctly from jibc's code to gcc's and back.
//!
//! The setting `JIB_ABI_SEEDS` runs that many programs instead of one.

mod generate;
#[path = "../support/mod.rs"]
pub mod support;

use std::{env, fs};

use support::{Run, Target};

const FUNCTIONS: usize = 120;

fn agrees_with_gcc(target: Target) {
    let seeds = env::var("JIB_ABI_SEEDS").map_or(1, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let program = generate::program(seed, FUNCTIONS);
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        fs::write(folder.join("caller.c"), program.caller).unwrap();
        fs::write(folder.join("callee.c"), program.callee).unwrap();
        target
            .gcc()
            .current_dir(folder)
            .args(["-w", "-c", "caller.c", "callee.c"])
            .succeed()
            .unwrap();

        for level in ["-O0", "-O2"] {
            for inputs in [["caller.c", "callee.o"], ["callee.c", "caller.o"]] {
                let built = target.jibc().current_dir(folder).arg(level).args(inputs).succeed();
                let ran = built.and_then(|_| target.program(&folder.join("a.out")).succeed());
                let output = ran.map_or_else(|error| error, |outcome| outcome.stdout);
                if output != "done\n" {
                    panic!("seed {seed}, {level} {inputs:?} in {:?}:\n{output}", scratch.keep());
                }
            }
        }
    }
}

#[test]
fn x86_64() {
    agrees_with_gcc(Target::X86_64);
}

#[test]
fn aarch64() {
    agrees_with_gcc(Target::Aarch64);
}
