//! Types are laid out as gcc lays them out: those of the system's headers, and random ones.

#[path = "../support/mod.rs"]
pub mod support;

use std::fmt::Write;
use std::fs;
use std::process::Command;

use fastrand::Rng;
use jib_frontend::syntax::ast::{self, ExternalDeclaration, MemberDeclaration, TypeSpecifier};
use jib_frontend::syntax::{self, Names, SourceFile, preprocess};
use support::{Run, Target};

const PROBES: &str = r#"
int printf(const char *, ...);
#define TYPE(T) printf("%s: %zu %zu\n", #T, sizeof(T), _Alignof(T));
#define MEMBER(T, m) printf("%s.%s: %zu\n", #T, #m, __builtin_offsetof(T, m));
#define BITS(T, m) { \
    static union { unsigned char bytes[sizeof(T)]; T value; } given = {.value.m = -1}, set; \
    set.value.m = -1; \
    printf("%s.%s:", #T, #m); \
    for (unsigned i = 0; i < sizeof(T); i++) printf(" %x/%x", given.bytes[i], set.bytes[i]); \
    printf("\n"); \
}
"#;

/// Statements that print the layout of each struct and union that `text` defines at file scope.
fn probes_for(text: String) -> String {
    let file = SourceFile::new("preprocessed.i", text.into_bytes());
    let options = preprocess::Options { is_preprocessed: true, ..Default::default() };
    let unit = preprocess::preprocess(file, &options, jib_frontend::supports);
    let (ast::TranslationUnit { tree, items }, _) =
        syntax::parse(unit.tokens, &unit.names, &unit.sources);
    let mut probes = String::new();
    for item in &items {
        let ExternalDeclaration::Declaration(declaration) = item else { continue };
        let TypeSpecifier::Record(id) = declaration.specifiers.ty else { continue };
        let plain =
            declaration.declarators.first().filter(|it| it.declarator.derivations.is_empty());
        let name = match (tree[id].tag, plain.and_then(|it| it.declarator.name)) {
            (Some(tag), _) => format!(
                "{} {}",
                if tree[id].is_union { "union" } else { "struct" },
                unit.names.text(tag.name)
            ),
            (None, Some(typedef)) => format!("__typeof__({})", unit.names.text(typedef.name)),
            (None, None) => continue,
        };
        // gcc's own headers define these in other ways.
        if let Some(members) = tree[id].members.as_ref().filter(|_| !name.contains("atomic_flag")) {
            writeln!(probes, "TYPE({name})").unwrap();
            if !name.contains("max_align_t") {
                probe_members(&name, members, &unit.names, &mut probes);
            }
        }
    }
    probes
}

fn probe_members(ty: &str, members: &[MemberDeclaration], names: &Names, probes: &mut String) {
    for member in members {
        let MemberDeclaration::Members { declarators, .. } = member else { continue };
        for ast::MemberDeclarator { declarator, width } in declarators {
            let Some(name) = declarator.name.map(|name| names.text(name.name)) else { continue };
            let probe = if width.is_some() { "BITS" } else { "MEMBER" };
            writeln!(probes, "#undef {name}\n{probe}({ty}, {name})").unwrap();
        }
    }
}

/// Requires jibc and gcc to agree on the records in `source`, and returns how much was compared.
fn compare(target: Target, source: &str, flags: &[&str]) -> usize {
    let scratch = tempfile::tempdir().unwrap();
    let (file, program) = (scratch.path().join("layout.c"), scratch.path().join("layout"));
    fs::write(&file, source).unwrap();
    let probes =
        probes_for(target.jibc().args(flags).arg("-E").arg(&file).succeed().unwrap().stdout);
    fs::write(&file, format!("{source}{PROBES}int main(void) {{\n{probes}}}\n")).unwrap();
    let [ours, theirs] = [target.jibc(), target.gcc()].map(|mut compiler: Command| {
        compiler.args(flags).arg("-w").arg(&file).arg("-o").arg(&program).succeed().unwrap();
        target.program(&program).succeed().unwrap().stdout
    });
    for (ours, theirs) in ours.lines().zip(theirs.lines()) {
        let tag = ours.split([':', '.']).next().unwrap();
        let definition = source.lines().find(|line| line.contains(&format!("/* {tag} */")));
        assert_eq!(ours, theirs, "on {target:?} with {flags:?}: {}", definition.unwrap_or(tag));
    }
    assert_eq!(ours.len(), theirs.len());
    ours.lines().count()
}

#[test]
fn system_headers() {
    for target in Target::ALL {
        for flags in [&[][..], &["-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64"]] {
            assert!(compare(target, include_str!("headers.h"), flags) > 1000);
        }
    }
}

fn random_member(random: &mut Rng, record: usize, position: usize) -> String {
    const INTEGERS: [(&str, u32); 7] = [
        ("_Bool", 1),
        ("char", 8),
        ("short", 16),
        ("unsigned", 32),
        ("int", 32),
        ("long", 64),
        ("__int128", 128),
    ];
    const OTHERS: [&str; 6] = ["float", "double", "long double", "void *", "loose", "enum small"];
    let (integer, bits) = random.choice(INTEGERS).unwrap();
    let attribute = match random.u32(..16) {
        0 => " __attribute__((packed))".to_owned(),
        1 => format!(" __attribute__((aligned({})))", 1 << random.u32(..6)),
        _ => String::new(),
    };
    match random.u32(..12) {
        0 => format!("{integer} : 0;"),
        1 => format!("{integer} : {};", random.u32(1..=bits)),
        2..=6 => format!("{integer} m{position} : {}{attribute};", random.u32(1..=bits)),
        7 => format!("{} m{position}{attribute};", random.choice(OTHERS).unwrap()),
        8 if record > 0 => format!("t{} m{position}{attribute};", random.usize(..record.min(20))),
        9 => format!("{integer} m{position}[{}]{attribute};", random.u32(..4)),
        _ => format!("{integer} m{position}{attribute};"),
    }
}

fn random_record(random: &mut Rng, record: usize) -> String {
    let keyword = if random.u32(..6) == 0 { "union" } else { "struct" };
    let members: String =
        (0..random.usize(..8)).map(|position| random_member(random, record, position)).collect();
    let attributes = ["", "", "", "", "packed", "packed", "aligned(8)", "packed, aligned(4)"];
    let attribute = random.choice(attributes).unwrap();
    let cap = random.choice(["", "", "", "", "", "", "", "1", "2", "4", "8"]).unwrap();
    format!(
        "_Pragma(\"pack({cap})\") typedef {keyword} r{record} {{ {members} }} \
         __attribute__(({attribute})) t{record}; _Pragma(\"pack()\") /* {keyword} r{record} */\n"
    )
}

#[test]
fn random_records() {
    let mut source = "typedef long loose __attribute__((aligned(2)));\n\
                      enum __attribute__((packed)) small { LARGEST = 300 };\n"
        .to_owned();
    let mut random = Rng::with_seed(1);
    source.extend((0..600).map(|record| random_record(&mut random, record)));
    for target in Target::ALL {
        assert!(compare(target, &source, &[]) > 2000);
    }
}
