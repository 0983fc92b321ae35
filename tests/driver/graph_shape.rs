//! A profile is matched on the front end's control-flow graphs, so neither the target nor the
//! checks may change them.

use jib_frontend::syntax::SourceFile;
use jib_frontend::syntax::preprocess::{self, Architecture, preprocess};
use jib_frontend::{Checks, Options, Target};
use jib_ir::{Block, Function};

fn graphs(source: &str, options: &Options) -> Vec<Vec<(Block, Vec<Block>)>> {
    let settings = preprocess::Options {
        architecture: options.target.architecture,
        builtin_headers: jib_runtime::HEADERS,
        ..Default::default()
    };
    let path = format!("{}/tests/programs/{source}", env!("CARGO_MANIFEST_DIR"));
    let file = SourceFile::new(&path, std::fs::read(&path).unwrap());
    let input = preprocess(file, &settings, jib_frontend::supports);
    let (module, errors) =
        jib_frontend::compile(input.tokens, input.names, &input.sources, options);
    let module = module.unwrap_or_else(|| panic!("{errors:?}"));
    let graph =
        |func: &Function| func.blocks().map(|block| (block, func.succs(block).collect())).collect();
    module.functions().map(graph).collect()
}

#[test]
fn graphs_depend_on_the_source_alone() {
    let aarch64 = Target { architecture: Architecture::Aarch64, char_is_signed: false };
    let variants = [
        Options { target: aarch64, ..Options::default() },
        Options { checks: Checks::all(false), ..Options::default() },
        Options { wrapping: true, ..Options::default() },
    ];
    for source in [
        "language/variadic.c",
        "language/records.c",
        "checks/arithmetic.c",
        "checks/bounds.c",
        "checks/unreachable.c",
    ] {
        let expected = graphs(source, &Options::default());
        assert!(expected.iter().any(|graph| graph.len() > 1));
        for options in &variants {
            assert_eq!(graphs(source, options), expected, "{source} with {options:?}");
        }
    }
}
