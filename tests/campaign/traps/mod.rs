//! Generates programs that live at the edge of their checks: about half of them trap on some input.
//!
//! A program is one kernel, a function of loops over arrays, and a `main` that makes its inputs
//! from a number. Everything that could go wrong is checked, so each run has one right output.
//! Several programs share a file, which saves linking; the first argument picks one.

mod branchy;
mod expressions;
mod hazards;
mod loops;

use std::fmt::Write;

use fastrand::Rng;

pub use hazards::least_volatile_accesses;

/// The element types, each with a pool that the arrays of that type are cut from.
const TYPES: [&str; 9] =
    ["int", "int", "unsigned char", "short", "long", "unsigned", "signed char", "float", "double"];

/// What all programs share. Lengths stay below 80, and plain pointers have room on either side.
const PRELUDE: &str = include_str!("prelude.c");

/// A file with a program for each seed. Run it as `./file SEED INPUT`.
pub fn source(seeds: std::ops::Range<u64>) -> String {
    let mut text = PRELUDE.to_owned();
    for (position, seed) in seeds.clone().enumerate() {
        let generator = Generator::new(seed);
        text += &match seed % 3 {
            2 => generator.hazardous_program(position),
            _ => generator.program(position),
        };
    }
    text += "int main(int argc, char **argv) {\n  if (argc != 3) return 2;\n";
    text += "  long which = atol(argv[1]);\n  state = which * 977 + atol(argv[2]);\n";
    for (position, seed) in seeds.enumerate() {
        writeln!(text, "  if (which == {seed}) program{position}();").unwrap();
    }
    text + "  return 0;\n}\n"
}

/// An array that the kernel can index.
#[derive(Clone)]
struct Array {
    name: &'static str,
    ty: &'static str,
    /// The length of each dimension; one of a plain pointer is only what it has room for.
    lengths: Vec<&'static str>,
    is_checked: bool,
}

/// A loop counter, which stays in `low..length - margin` unless the loop is off by one.
#[derive(Clone)]
struct Counter {
    name: String,
    length: &'static str,
    low: i32,
    margin: i32,
    /// Whether it may run far past its length, so that only checked arrays may be indexed by it.
    is_wild: bool,
}

struct Generator {
    rng: Rng,
    text: String,
    arrays: Vec<Array>,
    counters: Vec<Counter>,
    /// Scalars that can be read and assigned, with their types.
    variables: Vec<(&'static str, &'static str)>,
    /// Whether to keep to what a vectoriser can handle.
    is_regular: bool,
    names: u32,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let main_type = *rng.choice(&TYPES).unwrap();
        let mut array = |name, lengths: &[&'static str], is_checked| {
            let ty = if rng.u8(..4) == 0 { *rng.choice(&TYPES).unwrap() } else { main_type };
            Array { name, ty, lengths: lengths.to_vec(), is_checked }
        };
        let mut arrays = vec![
            array("a", &["n"], true),
            array("b", &["m"], true),
            array("c", &["n"], true),
            array("p", &["n"], false),
            array("g", &["h", "n"], true),
            array("t", &["h", "m"], true),
        ];
        arrays.push(Array { name: "table", ty: "int", lengths: vec!["80"], is_checked: true });
        arrays.push(Array { name: "box->data", ty: "int", lengths: vec!["n"], is_checked: false });
        arrays.push(Array {
            name: "list->items",
            ty: "short",
            lengths: vec!["n"],
            is_checked: true,
        });
        let variables =
            vec![("s", "int"), ("u", "unsigned"), ("l", "long"), ("f", "double"), ("v", main_type)];
        let is_regular = rng.u8(..3) > 0;
        Self {
            rng,
            text: String::new(),
            arrays,
            counters: Vec::new(),
            variables,
            is_regular,
            names: 0,
        }
    }

    fn program(mut self, position: usize) -> String {
        let [a, b, c, p, g, t] = std::array::from_fn(|index| self.arrays[index].ty);
        let attribute = if self.one_in(3) { "" } else { "__attribute__((noinline)) " };
        self.line(&format!(
            "{attribute}static void kernel{position}(int n, int m, int h, {a} a[n], {b} b[m], {c} c[n], {p} *p,\n    \
             {g} g[h][n], {t} t[h][m], struct box *box, struct list *list, int *cell, int x) {{"
        ));
        let start = self.pick(&["0", "0", "x", "1"]);
        self.line(&format!(
            "int s = {start}; unsigned u = x; long l = x; double f = 0; {} v = 1;",
            self.variables[4].1
        ));
        for _ in 0..self.rng.u8(1..=3) {
            match self.rng.u8(..if self.is_regular { 1 } else { 3 }) {
                0 => self.counted_loop(),
                _ => self.branchy(),
            }
        }
        self.line("printf(\"%d %u %ld %lu %lu\\n\", s, u, l, bits(f), bits(v));\n}");

        self.line(&format!("static void program{position}(void) {{\nchoose();"));
        let pools = [
            ("a", a, "n"),
            ("b", b, "m"),
            ("c", c, "n"),
            ("p", p, "n"),
            ("g", g, "h * n"),
            ("t", t, "h * m"),
        ];
        for (slot, (name, ty, length)) in pools.into_iter().enumerate() {
            let pool = ty.replace(' ', "_");
            self.line(&format!("{ty} *{name} = cut_{pool}({slot}, {length});"));
        }
        let x = if self.one_in(4) { "3" } else { "x" };
        self.line(&format!(
            "kernel{position}(n, m, h, a, b, c, p, (void *)g, (void *)t, &box, list, cell, {x});"
        ));
        for (name, ty, length) in pools.into_iter().chain([
            ("box.data", "int", "n"),
            ("table", "int", "80"),
            ("list->items", "short", "n"),
            ("cell", "int", "1"),
        ]) {
            self.line(&format!("show_{}({name}, {length});", ty.replace(' ', "_")));
        }
        self.line("}");
        self.text
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.rng.u32(..odds) == 0
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    /// Makes the choices in a template, each of which is written between backquotes, with bars
    /// between its options. One in `odds` is free, and the others take the first option.
    fn fill_in(&mut self, template: &str, odds: u32) -> String {
        let mut text = String::new();
        for (position, piece) in template.split('`').enumerate() {
            let options: Vec<&str> = piece.split('|').collect();
            text += match position % 2 {
                0 => piece,
                _ if self.one_in(odds) => self.pick(&options),
                _ => options[0],
            };
        }
        text
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }
}
