//! The counts that are rebuilt from an optimised program's few counters are the interpreter's.

use std::path::Path;

use jib_ir::interp::{Interpreter, Stop};
use jib_ir::text;
use jib_midend::profile::{self, FunctionProfile};
use rayon::prelude::*;

use crate::folder::Folder;
use crate::support::{Run, directive_words, files_under, jibc, root};

/// Arguments that keep an example short enough to interpret. Any other runs with its defaults.
pub fn small_input(example: &Path) -> &'static [&'static str] {
    match example.file_stem().unwrap().to_str().unwrap() {
        "align" | "big_numbers" | "knapsack" => &["40", "50"],
        "audio_filter" | "clusters" | "tree_map" | "word_count" | "sort" => &["200", "9"],
        "calculator" => &["x<y?x*y%7:x-1", "9"],
        "coroutine" | "lz_pack" => &["1", "16"],
        "distances" | "sha256" | "queens" => &["6"],
        "edge_detect" | "matrix_power" | "ray_tracer" => &["16", "10", "1"],
        "gunzip" => &[concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/licence.gz"), "1"],
        "heat" | "json_scan" | "orbits" | "routes" => &["10", "8"],
        "life" | "sudoku" => &["1"],
        "sieve" | "stack_machine" => &["100"],
        _ => &[],
    }
}

#[test]
fn every_edge_of_every_example_has_the_interpreters_count() {
    files_under(&root().join("examples"), "c").par_iter().for_each(|path| compare(path));
}

/// Most of these inputs end in a failed check, in the middle of a vector loop or of an inlined call.
#[test]
fn optimised_loops_count_what_plain_ones_do() {
    files_under(&root().join("tests/programs/loops"), "c").par_iter().for_each(|path| {
        let (folder, source) = (Folder::with(&[]), std::fs::read_to_string(path).unwrap());
        let (path, flags) = (path.display(), directive_words(&source, "flags").join(" "));
        for level in ["O0", "O2"] {
            folder.run(&format!(
                "jibc -{level} {flags} -fprofile-generate={level}.counts '{path}' -lm -o {level}"
            ));
        }
        let traps =
            source.lines().filter_map(|line| line.split_once("// trap ")?.1.split_once(':'));
        for word in [""].into_iter().chain(traps.map(|(word, _)| word)) {
            let [plain, optimised] = ["O0", "O2"].map(|level| {
                let ends_normally = folder.try_run(&format!("./{level} {word}")).0 == Some(0);
                let profile = folder.profile(&format!("{level}.counts"));
                folder.run(&format!("rm {level}.counts"));
                let counts = |it: &FunctionProfile| {
                    (
                        it.outline.name.clone(),
                        it.entry_count,
                        ends_normally.then(|| it.edge_counts.clone()),
                    )
                };
                profile.functions().map(counts).collect::<Vec<_>>()
            });
            assert_eq!(plain.len(), optimised.len());
            plain.iter().zip(&optimised).for_each(|(a, b)| assert_eq!(a, b, "{path} {word}"));
        }
    });
}

fn compare(source: &Path) {
    let (folder, name) = (Folder::with(&[]), source.file_stem().unwrap().to_str().unwrap());
    // Both sides start from the text, so that they number the blocks alike.
    let ir = jibc().arg("--emit=ir").arg(source).succeed().unwrap().stdout;
    folder.write("a.ll", &ir);
    folder.run("jibc -O2 -fprofile-generate=counts a.ll -lm");
    let native = folder.command("./a.out").args(small_input(source)).succeed().unwrap();

    let module = text::read(&ir).unwrap();
    let mut machine = Interpreter::new(&module);
    assert_eq!(machine.run_main(small_input(source)), Stop::Exit(0), "{name}");
    assert_eq!(String::from_utf8_lossy(machine.stdout()), native.stdout, "{name}");

    let mut recorded = profile::counts_for(&module, &folder.profile("counts"));
    for func in module.functions() {
        let place = format!("{} in {name}", module.symbols.name(func.symbol()));
        let (expected, actual) = (machine.counts(func.symbol()), recorded.remove(&func.symbol()));
        let actual = actual.unwrap_or_else(|| panic!("{place} does not match"));
        let edges = func.blocks().flat_map(|block| func.edges(block));
        assert_eq!(actual.entry_count, expected.entries, "{place}");
        assert_eq!(
            actual.edge_counts,
            edges.map(|it| expected.edge(it)).collect::<Vec<_>>(),
            "{place}"
        );
    }
}
