//! Counted loops, and the statements inside them.

use super::{Counter, Generator};

impl Generator {
    pub(super) fn counted_loop(&mut self) {
        let length = match self.counters.iter().any(|counter| counter.length == "h") {
            false if self.one_in(3) => "h",
            _ => self.pick(&["n", "n", "n", "m"]),
        };
        let name = self.fresh("i");
        let (low, margin) = (self.pick(&[0, 0, 0, 1, 2]), self.pick(&[0, 0, 0, 1, 2]));
        let mut counter = Counter { name, length, low, margin, is_wild: false };
        let head = self.loop_head(&mut counter);
        self.line(&format!("{head} {{"));
        if counter.is_wild {
            self.line(&format!("u += a[{}] > 0;", counter.name));
        }
        self.counters.push(counter);
        let wants_inner = self.counters.len() < 3
            && (length == "h" && !self.one_in(4) || self.counters.len() == 1 && self.one_in(3));
        if wants_inner {
            self.inner_loop();
        }
        for _ in 0..self.rng.u8(u8::from(!wants_inner)..=2) {
            self.statement(2);
        }
        self.counters.pop();
        self.line("}");
    }

    fn loop_head(&mut self, counter: &mut Counter) -> String {
        let (i, low, length) = (counter.name.clone(), counter.low, counter.length);
        let ty = self.pick(&["int", "int", "int", "int", "long", "unsigned", "unsigned long"]);
        let cut = counter.margin - i32::from(self.one_in(25));
        let end = if cut == 0 {
            length.to_owned()
        } else {
            format!("{length} - {cut}").replace("- -", "+ ")
        };
        let outer = self
            .counters
            .last()
            .filter(|outer| outer.length != "h" && length != "h" && !outer.is_wild);
        match (self.rng.u8(..20), outer.map(|outer| outer.name.clone())) {
            (0, _) => format!("for ({ty} {i} = {low}; {i} <= {end} - 1; {i}++)"),
            (1, _) => format!("for ({ty} {i} = {low}; {i} != {end}; {i}++)"),
            (2 | 3, _) => format!("for (int {i} = {end} - 1; {i} >= {low}; {i}--)"),
            (4, _) => format!("for ({ty} {i} = {end}; {i}-- > {low};)"),
            (5, _) => format!("for ({ty} {i} = {low}; {i} < {end}; {i} += {})", self.rng.u8(2..=4)),
            (6, _) => format!("for (int {i} = {low}; {i} < {end}; {i} += (x & 3) + 1)"),
            (7, _) if length == "n" => {
                format!("for ({ty} {i} = {low}; {i} < box->count - {cut}; {i}++)")
            }
            (8, _) if length == "n" => {
                counter.is_wild = true;
                format!("for (int {i} = {low}; {i} < *cell - {cut}; {i}++)")
            }
            (9, _) if length != "h" => {
                format!("for (int {i} = {low}; {i} < {}; {i}++)", self.pick(&[3, 4, 4, 16]))
            }
            (10..=12, Some(outer)) => {
                format!("for ({ty} {i} = {low}; {i} < {outer} && {i} < {end}; {i}++)")
            }
            (13 | 14, Some(outer)) => {
                format!("for ({ty} {i} = {outer} + {low} + 1; {i} < {end}; {i}++)")
            }
            _ => format!("for ({ty} {i} = {low}; {i} < {end}; {i}++)"),
        }
    }

    /// A loop in a loop: free, or one that sums up for an element as a matrix product or a filter does.
    fn inner_loop(&mut self) {
        let outer = self.counters.last().cloned().expect("an outer loop");
        if outer.length == "h" || outer.is_wild || self.one_in(3) {
            return self.counted_loop();
        }
        let (sum, k) = (self.fresh("sum"), self.fresh("k"));
        let (target, ty) = self.element();
        let in_memory = self.one_in(3);
        let total = if in_memory { &target } else { &sum };
        self.line(&format!("{} {sum} = 0;", if ty.contains("char") { "int" } else { ty }));
        if self.one_in(2) {
            let (matrix, weight) = (
                self.pick(&["g", "t"]),
                self.pick(&["table[K]", "b[K]", "g[K][0]", "x"]).replace('K', &k),
            );
            self.line(&format!(
                "for (int {k} = 0; {k} < h; {k}++) {total} += {weight} * {matrix}[{k}][{}];",
                outer.name
            ));
        } else {
            let (radius, source, at) =
                (self.pick(&["1", "2", "(x & 3)"]), self.pick(&["a", "c", "p"]), self.fresh("at"));
            self.line(&format!(
                "for (int {k} = -{radius}; {k} <= {radius}; {k}++) {{\nint {at} = {} + {k};",
                outer.name
            ));
            let border = self.pick(&[
                "if (AT < 0) AT = 0; if (AT >= n) AT = n - 1;",
                "if (AT < 0 || AT >= n) continue;",
                "if (AT < 0 || AT > n) continue;",
            ]);
            self.line(&format!(
                "{}\n{total} += {source}[{at}] * table[{k} + 3];\n}}",
                border.replace("AT", &at)
            ));
        }
        if !in_memory {
            let scaling = self.pick(&["", " / 9"]);
            self.line(&format!("{target} = {sum}{scaling};"));
        }
    }

    pub(super) fn statement(&mut self, depth: u32) {
        let depth_of_value = self.rng.u32(..3);
        let (value, is_float) = self.value(depth_of_value);
        let line = match self.rng.u8(..if self.is_regular { 14 } else { 20 }) {
            0..=3 => format!("{} = {value};", self.element().0),
            4 | 5 => {
                format!("{} {} {value};", self.element().0, self.pick(&["+=", "+=", "-=", "*="]))
            }
            6..=8 => format!(
                "{} {} {value};",
                self.pick(&["s", "s", "s", "l", "u", "v", "f", "*cell"]),
                self.pick(&["+=", "+=", "-="])
            ),
            9 if !is_float => format!(
                "{} {} {value};",
                self.pick(&["s", "u", "l"]),
                self.pick(&["^=", "|=", "&="])
            ),
            9 | 10 => {
                let (best, relation) = (self.pick(&["s", "u", "l", "v"]), self.pick(&["<", ">"]));
                format!("if ({value} {relation} {best}) {best} = {value};")
            }
            11 => format!("{} = {};", self.element().0, self.pick(&["0", "-1", "x"])),
            12..=15 if depth > 0 => return self.conditional(depth - 1),
            16 => format!(
                "if ({}) {};",
                self.condition(),
                self.pick(&["break", "continue", "return"])
            ),
            17 => format!("if ({}) printf(\"%lu\\n\", bits({value}));", self.condition()),
            18 => format!("{} = {value};", self.pick(&["s", "l", "v"])),
            _ => format!("s += {};", self.condition()),
        };
        self.line(&line);
    }

    fn conditional(&mut self, depth: u32) {
        let condition = self.condition();
        self.line(&format!("if ({condition}) {{"));
        self.statement(depth);
        if self.one_in(2) {
            self.line("} else {");
            self.statement(depth);
        }
        self.line("}");
    }
}
