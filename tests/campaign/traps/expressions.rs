//! Indices, values and conditions.

use super::{Array, Counter, Generator};

fn is_float(ty: &str) -> bool {
    matches!(ty, "float" | "double")
}

impl Generator {
    /// An element of some array, and its type.
    pub(super) fn element(&mut self) -> (String, &'static str) {
        let has_row = self.counters.iter().any(|counter| counter.length == "h");
        let is_wild = self.counters.iter().any(|counter| counter.is_wild);
        let fits = |array: &&Array| {
            (array.is_checked || !is_wild) && (array.lengths.len() == 1 || has_row)
        };
        let mut options: Vec<Array> = self.arrays.iter().filter(fits).cloned().collect();
        options.extend(options.clone().into_iter().filter(|array| array.name.len() == 1));
        let array = self.pick(&options);
        let mut text = array.name.to_owned();
        for length in &array.lengths {
            text += &format!("[{}]", self.index(length, array.is_checked));
        }
        (text, array.ty)
    }

    fn index(&mut self, length: &str, is_checked: bool) -> String {
        let suits = |counter: &&Counter| (counter.length == "h") == (length == "h");
        let counters: Vec<Counter> = self.counters.iter().filter(suits).cloned().collect();
        let Some(innermost) = counters.last().cloned() else { return self.rng.u8(..4).to_string() };
        let Counter { name, low, margin, .. } =
            if self.one_in(4) { self.pick(&counters) } else { innermost };
        let slip = i32::from(self.one_in(40));
        let offset = self.rng.i32(-low - slip..=margin + slip);
        let near = self.rng.i32(-2..=2);
        match self.rng.u8(..if self.is_regular { 40 } else { 20 }) {
            0 => self.rng.u8(..4).to_string(),
            1 | 2 => format!("{length} - 1 - (int){name}"),
            3 => format!("MIN(MAX((int){name} + {near}, 0), {length} - 1)"),
            4 => format!(
                "((int){name} + {near} < 0 ? 0 : (int){name} + {near} >= {length} ? {length} - 1 : (int){name} + {near})"
            ),
            5 if is_checked => format!("({name} * 7 + 3) % {length}"),
            6 if is_checked => format!("{name} / 2"),
            7 if is_checked => format!("list->items[{name}] & 3"),
            8 if !is_checked => format!("{name} * {} + {}", self.rng.u8(2..=4), self.rng.u8(..2)),
            9 if !is_checked => format!(
                "{} * m + {name}",
                self.counters.first().filter(|c| c.length == "h").map_or("1", |c| &c.name)
            ),
            _ if offset == 0 => name,
            _ => format!("(int){name} + {offset}")
                .replace("(int)", if offset > 0 { "" } else { "(long)" }),
        }
    }

    /// A value, and whether it is a float.
    pub(super) fn value(&mut self, depth: u32) -> (String, bool) {
        if depth == 0 || self.one_in(5) {
            return self.leaf();
        }
        let ((a, a_float), (b, b_float)) = (self.value(depth - 1), self.value(depth - 1));
        let either = a_float || b_float;
        let constant = self.pick(&[1, 2, 3, 4, 7, 9, 16, 100, 255, 1000, 40000]);
        match self.rng.u8(..20) {
            0..=5 => (format!("({a} + {b})"), either),
            6 | 7 => (format!("({a} - {b})"), either),
            8 | 9 => (format!("({a} * {b})"), either),
            10 => (format!("({a} * {constant})"), a_float),
            11 => (format!("({a} / {constant})"), a_float),
            12 => (format!("{}({a}, {b})", self.pick(&["MIN", "MAX"])), either),
            13 => (format!("({} ? {a} : {b})", self.condition()), either),
            14 => {
                let ty = self.pick(&super::TYPES);
                (format!("({ty}){a}"), is_float(ty))
            }
            15 => (format!("({a} < 0 ? -{a} : {a})"), a_float),
            _ if either => (format!("({a} * 0.5f - {b})"), true),
            16 => (format!("({a} {} {b})", self.pick(&["&", "|", "^", "<", "=="])), false),
            17 => (
                format!(
                    "({a} {} {})",
                    self.pick(&["<<", ">>", ">>"]),
                    self.pick(&["1", "3", "8", "17", "x"])
                ),
                false,
            ),
            18 => (format!("({a} % {constant})"), false),
            _ if self.is_regular => (format!("({a} & {constant})"), false),
            _ => (format!("({a} {} ({b} | {}))", self.pick(&["/", "%"]), self.rng.u8(..2)), false),
        }
    }

    fn leaf(&mut self) -> (String, bool) {
        match self.rng.u8(..12) {
            0 => (self.pick(&["1", "2", "5", "127", "(-3)"]).to_owned(), false),
            1 => (self.pick(&["x", "x", "n", "(*cell)", "box->count"]).to_owned(), false),
            2 if !self.counters.is_empty() => (self.pick(&self.counters.clone()).name, false),
            3 if !self.is_regular => {
                let (name, ty) = self.pick(&self.variables.clone());
                (name.to_owned(), is_float(ty))
            }
            _ => {
                let (element, ty) = self.element();
                (element, is_float(ty))
            }
        }
    }

    pub(super) fn condition(&mut self) -> String {
        let relation = self.pick(&["<", ">", "<=", ">=", "==", "!="]);
        match (self.rng.u8(..8), self.counters.last().cloned()) {
            (0, Some(counter)) => format!(
                "{} {relation} {}",
                counter.name,
                self.pick(&["0", "1", "n - 1", "n - 2", "x", "m / 2"])
            ),
            (1, _) => format!("x {relation} 3"),
            (2, _) => {
                format!("({} {} {})", self.condition(), self.pick(&["&&", "||"]), self.condition())
            }
            (3 | 4, _) => format!("{} {relation} {}", self.element().0, self.rng.u8(..24)),
            _ => format!("{} {relation} {}", self.value(1).0, self.leaf().0),
        }
    }
}
