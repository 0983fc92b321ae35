//! `-g`, as gdb, addr2line and LLVM's verifier read it.

use crate::folder::{Folder, assert_in_order, line_with};
use crate::support::{Library, Run, Target, root};

const SHAPES: &str = include_str!("samples/shapes.c");

/// What gdb prints for these commands on `shapes.c`.
fn gdb(level: &str, commands: &[&str]) -> String {
    let folder = Folder::with(&[("shapes.c", SHAPES), ("script", &commands.join("\n"))]);
    folder.run(&format!(
        "jibc -g {level} shapes.c -o shapes
         gdb -nx -batch -iex 'set debuginfod enabled off' -x script ./shapes 2>&1"
    ))
}

fn place(comment: &str) -> String {
    format!("shapes.c:{}", line_with(SHAPES, comment))
}

#[test]
fn gdb_stops_steps_and_prints_a_struct() {
    let stop = format!("break {}", place("// measures"));
    let commands = [&stop, "run", "print box", "step", "print copy.corners[1]", "next", "next"];
    let output = gdb("-O0", &[&commands[..], &["info locals", "finish"]].concat());
    assert_in_order(
        &output,
        &[
            "Breakpoint 1, main (argc=1, argv=0x",
            "\"box\", corners = {{x = 1, y = 2}, {x = 4, y = 6}}, colour = BLUE, sides = 4, ",
            "tilt = -3, is_filled = true, {whole = 8, part = ",
            "next = 0x0, measure = 0x",
            &format!("area (copy=...) at {}", place("// area starts")),
            "= {x = 4, y = 6}",
            "return width * height;",
            "width = 3\nheight = 4",
            "Value returned is $3 = 12",
        ],
    );
}

#[test]
fn gdb_finds_every_kind_of_variable_in_its_scope() {
    let stops = ["// calls pick_next", "// sum ends"].map(|line| format!("tbreak {}", place(line)));
    let first = [&stops[0], &stops[1], "run", "info locals", "continue", "info locals"];
    let output = gdb("-O0", &[&first[..], &["print table", "next"]].concat());
    let (inside, after) = output.split_once("breakpoint 2, sum (count=3)").expect(&output);
    assert_in_order(inside, &["total_before = 0\ni = 0\n"]);
    assert_in_order(
        after,
        &[
            "aligned = 99\nsquares = {0, 1, 4}\ntotal = 180\ncalls = 1\n",
            "{10, 20, 30, 40}",
            "main (",
        ],
    );
    assert!(!after.contains("total_before"), "{after}");
}

#[test]
fn gdb_shows_the_failing_line_and_its_callers() {
    for level in ["-O0", "-O2"] {
        let output = gdb(level, &["run 4", "backtrace"]);
        let frames = [
            ("pick", "// fails"),
            ("pick_next", "// calls pick\n"),
            ("sum", "// calls pick_next"),
            ("main", "// calls sum"),
        ];
        let shown: Vec<&str> = output
            .lines()
            .filter(|line| line.starts_with('#') && line.contains("shapes.c"))
            .collect();
        assert_eq!(shown.len(), frames.len(), "{output}");
        for (line, (function, comment)) in shown.iter().zip(frames) {
            assert_in_order(line, &[&format!(" {function} ("), &place(comment)]);
        }
    }
}

#[test]
fn optimised_code_shows_what_is_in_memory_and_names_the_rest() {
    let library = "struct pair { int key; long values[2]; };
        long write(int, const void *, unsigned long);
        static inline int pick(struct pair *from, int index) {
            int weights[3] = {5, 6, 7};
            write(-1, weights, sizeof weights);
            return from->values[index];
        }
        int outer(int index) {
            struct pair pair = {1, {2, 3}};
            write(-1, &pair, sizeof pair);
            for (int round = 0; round < 2; round++) {
                struct pair pair = {4, {8, 9}};
                write(-1, &pair, sizeof pair);
                index += pick(&pair, index);
            }
            return index;
        }";
    let main = "int outer(int); int main(int argc, char **argv) { return outer(argc + 1); }";
    let script =
        "run\nframe function __jib_check_failed\nup\nprint weights\nup\nprint pair\nwhatis round";
    let folder = Folder::with(&[("main.c", main), ("library.c", library), ("script", script)]);
    for linking in ["", "-Wl,--defsym=apart=0"] {
        let output = folder.run(&format!(
            "jibc -g -O2 main.c library.c {linking}
             gdb -nx -batch -iex 'set debuginfod enabled off' -x script ./a.out 2>&1"
        ));
        assert_in_order(
            &output,
            &[
                "pick (from=<optimized out>, index=<optimized out>) at library.c:6",
                "= {5, 6, 7}",
                "outer (index=<optimized out>) at library.c:14",
                "= {key = 4, values = {8, 9}}",
                "type = int",
            ],
        );
    }
}

#[test]
fn addr2line_names_inlined_frames() {
    let folder = Folder::with(&[("shapes.c", SHAPES)]);
    let output = folder.run(
        "jibc -g -O2 -rdynamic shapes.c -o shapes
         set -- $(readelf -sW shapes | awk '$8 == \"sum\" { print $2, $3; exit }')
         seq $((0x$1)) $((0x$1 + $2 - 1)) | xargs printf '%x\\n' | addr2line -fips -e shapes",
    );
    let chain = format!(
        "pick at {}\n (inlined by) pick_next at {}\n (inlined by) sum at {}\n",
        place("// fails"),
        place("// calls pick\n"),
        place("// calls pick_next")
    );
    assert!(output.contains(&chain) && !output.contains('?'), "{output}");
}

/// Builds with and without `-g`: the information must be valid, and all else the same.
fn check_objects(target: Target, level: &str, flags: &[String], sources: &[std::path::PathBuf]) {
    let folder = Folder::with(&[]);
    let objcopy = match target {
        Target::HOST => "objcopy".into(),
        _ => format!("{}-objcopy", target.triple()),
    };
    for source in sources {
        for (object, debug) in [("plain.o", "-g0"), ("debug.o", "-g")] {
            let mut jibc = target.jibc();
            jibc.args([level, debug, "-c"]).args(flags).arg(source);
            jibc.arg("-o").arg(folder.path(object)).succeed().unwrap();
        }
        folder.run(&format!(
            "# {source:?} for {target:?} at {level}
             llvm-dwarfdump-22 --verify debug.o
             readelf -S debug.o | grep -q debug_line
             {objcopy} --strip-debug plain.o; {objcopy} --strip-debug debug.o
             cmp plain.o debug.o"
        ));
    }
}

#[test]
fn the_information_is_valid_and_changes_no_code() {
    let sources =
        ["tests/driver/samples/shapes.c", "examples/edge_detect.c", "examples/calculator.c"];
    for target in Target::ALL {
        for level in ["-O0", "-O2"] {
            check_objects(target, level, &[], &sources.map(|source| root().join(source)));
        }
    }
}

/// Hot functions are placed by the same marks on their code that give it positions.
#[test]
fn the_same_holds_with_a_profile() {
    let (folder, source) = (Folder::with(&[]), root().join("examples/queens.c"));
    folder.run(&format!("jibc -g -O2 -fprofile-generate '{}'; ./a.out 8", source.display()));
    let profile = format!("-fprofile-use={}", folder.path("default.jibprof").display());
    check_objects(Target::HOST, "-O2", &[profile, "-Werror".into()], &[source]);
}

#[test]
fn the_same_holds_of_luas_interpreter() {
    let lua = Library::all().unwrap().into_iter().find(|library| library.name == "lua").unwrap();
    let mut sources = lua.sources;
    sources.retain(|source| source.ends_with("lvm.c") || source.ends_with("ldo.c"));
    assert_eq!(sources.len(), 2);
    check_objects(Target::X86_64, "-O0", &lua.flags, &sources);
    check_objects(Target::Aarch64, "-O2", &lua.flags, &sources);
}
