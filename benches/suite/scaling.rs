//! How the time and the memory of `jibc -O2 -c` grow when an input of one shape grows tenfold.

use std::fs;

use anyhow::Result;

use crate::Suite;
use crate::compilers::Build;
use crate::measure::progress_bar;
use crate::table::{Table, Unit};

/// Writes a source with this many units.
type Generator = fn(usize) -> String;

const LARGE: &[usize] = &[500, 5_000, 50_000];
const SMALL: &[usize] = &[100, 1_000];

const SHAPES: &[(&str, Generator, &[usize])] = &[
    ("functions", functions, LARGE),
    ("guards with checks", guards, LARGE),
    ("switch state machine", state_machine, LARGE),
    ("tangle of gotos", gotos, LARGE),
    ("consecutive loops", loops, LARGE),
    ("initialiser", initializer, LARGE),
    ("nested conditions", nested_conditions, SMALL),
    ("live variables", live_variables, SMALL),
];

const COLUMNS: [(&str, Unit); 4] = [
    ("time", Unit::Seconds),
    ("growth", Unit::Ratio),
    ("MB", Unit::Count),
    ("growth", Unit::Ratio),
];

pub fn tables(suite: &Suite) -> Result<Vec<Table>> {
    let scratch = tempfile::tempdir()?;
    let mut table = Table::new("Growth of compile time and memory at -O2", &COLUMNS);
    let bar = progress_bar("scaling", SHAPES.len());
    for &(shape, generate, sizes) in SHAPES {
        let mut commands = Vec::new();
        for &size in sizes {
            let source = scratch.path().join(format!("{size}.c"));
            fs::write(&source, generate(size))?;
            let mut command = Build::JIBC.command(scratch.path());
            command.arg("-c").arg(&source).arg("-o").arg(source.with_extension("o"));
            commands.push(vec![command]);
        }
        let samples = suite.timer.race(&mut commands, &bar)?;
        for ([from, to], [small, large]) in sizes.array_windows().zip(samples.array_windows()) {
            let [before, after] = [small, large].map(|sample| suite.timer.seconds(sample));
            let row = vec![after, after / before, large.memory, large.memory / small.memory];
            table.push(&format!("{shape}, {from} to {to}"), row);
        }
    }
    Ok(vec![table])
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn function(body: String) -> String {
    format!("int f(int n, int a[n], int x) {{\nint sum = 0;\n{body}return sum;\n}}\n")
}

/// A number below `count` that follows no simple pattern.
fn scatter(index: usize, count: usize) -> usize {
    fastrand::Rng::with_seed(index as u64).usize(..count)
}

fn functions(count: usize) -> String {
    lines(count, |i| {
        let rest = if i == 0 { "0".into() } else { format!("f{}(n - 1, a)", scatter(i, i)) };
        format!("int f{i}(int n, int a[n]) {{ return n > {} ? a[n / 2] + {rest} : {i}; }}", i % 7)
    })
}

fn guards(count: usize) -> String {
    function(lines(count, |i| format!("if (x + {i} >= n) return sum;\nsum += a[x + {i}];")))
}

fn state_machine(count: usize) -> String {
    let cases = lines(count, |i| {
        let [yes, no] = [2 * i, 2 * i + 1].map(|edge| scatter(edge, count));
        format!("case {i}: if (a[i] > {}) x = {yes}; else sum += {i}, x = {no}; break;", i % 100)
    });
    function(format!("for (int i = 0; i < n; i++) switch (x) {{\n{cases}}}\n"))
}

fn gotos(count: usize) -> String {
    function(lines(count, |i| {
        format!("l{i}: sum ^= {i}; if (a[x++] > {}) goto l{};", i % 100, scatter(i, count))
    }))
}

fn loops(count: usize) -> String {
    function(lines(count, |i| format!("for (int i = {}; i < x; i++) sum += a[i] & {i};", i % 5)))
}

fn initializer(count: usize) -> String {
    let rows =
        lines(count, |i| format!("{{{i}, \"row {i}\", &rows[{}], {i}.5}},", scatter(i, count)));
    format!(
        "struct row {{ int id; const char *name; struct row *next; double size; }} rows[{count}] = {{\n{rows}}};\n"
    )
}

fn nested_conditions(count: usize) -> String {
    let opening = lines(count, |i| format!("if (a[{i}] > x) {{ sum += a[{i}];"));
    function(opening + &lines(count, |i| format!("}} else sum -= {i};")))
}

fn live_variables(count: usize) -> String {
    let declarations = lines(count, |i| format!("int v{i} = a[{i}];"));
    let steps = lines(count, |i| format!("if (v{} > i) v{i} += x;", scatter(i, count)));
    let total = lines(count, |i| format!("sum ^= v{i};"));
    function(format!("{declarations}for (int i = 0; i < n; i++) {{\n{steps}}}\n{total}"))
}
