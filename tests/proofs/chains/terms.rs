//! Integers and conditions.

use super::{ORDERINGS, Writer};

impl Writer {
    pub(super) fn compare_addresses(&mut self, indices: [String; 2]) -> String {
        let element = self.pick(&["i8", "i32"]);
        let [a, b] = indices.map(|index| {
            let index = if self.width < 64 { self.extended(&index, 64) } else { index };
            let flag = self.pick(&["inbounds", "inbounds", "nuw", ""]);
            self.define(&format!("getelementptr {flag} {element}, ptr %base, i64 {index}"))
        });
        let (pred, b) =
            (self.pick(&ORDERINGS[4..]), if self.rng.u32(..3) == 0 { "%base".into() } else { b });
        self.define(&format!("icmp {pred} ptr {a}, {b}"))
    }

    pub(super) fn extended(&mut self, value: &str, width: u32) -> String {
        let cast =
            if self.leans_signed() { "sext" } else { self.pick(&["zext", "zext", "zext nneg"]) };
        self.define(&format!("{cast} i{} {value} to i{width}", self.width))
    }

    pub(super) fn term(&mut self) -> String {
        let (a, b, ty, flag) =
            (self.value(), self.value(), format!("i{}", self.width), self.flag());
        let sign = if self.leans_signed() { 's' } else { 'u' };
        let definition = match self.rng.u32(..26) {
            24 | 25 => format!("and {ty} {a}, {b}"),
            0..6 => format!("add {flag} {ty} {a}, {}", self.number()),
            6..9 => format!("add {flag} {ty} {a}, {b}"),
            9..12 => format!("sub {flag} {ty} {a}, {b}"),
            12 => format!("mul {flag} {ty} {a}, {}", self.rng.i32(-2..6)),
            13 => format!("shl {flag} {ty} {a}, {}", self.rng.u32(1..4)),
            14 => format!("{} {ty} {a}, {}", self.pick(&["lshr", "ashr"]), self.rng.u32(1..4)),
            15 => format!(
                "{} {ty} {a}, {}",
                self.pick(&["and", "or", "or disjoint", "xor"]),
                self.pick(&["1", "3", "-4", "6", "-1"])
            ),
            16 if self.width == 8 => {
                format!("{sign}{} {ty} {a}, {}", self.pick(&["div", "rem"]), self.rng.u32(2..6))
            }
            17 if self.width == 8 => format!(
                "{} {ty} {a}, {b}",
                self.pick(&[
                    "urem", "srem", "udiv", "sdiv", "and", "or", "mul nsw", "mul nuw", "lshr"
                ])
            ),
            18 => format!("call {ty} @llvm.abs.{ty}({ty} {a}, i1 {})", self.rng.bool()),
            19 => format!(
                "call {ty} @llvm.{sign}{}.sat.{ty}({ty} {a}, {ty} {b})",
                self.pick(&["add", "sub"])
            ),
            20 => format!("select i1 {}, {ty} {a}, {ty} {b}", self.comparison()),
            21 if self.width > 8 => {
                let narrow = self.define(&format!("trunc {flag} {ty} {a} to i8"));
                format!("{} i8 {narrow} to {ty}", if sign == 's' { "sext" } else { "zext" })
            }
            _ => format!(
                "call {ty} @llvm.{sign}{}.{ty}({ty} {a}, {ty} {b})",
                self.pick(&["min", "max"])
            ),
        };
        let term = self.define(&definition);
        self.pairs.push([term.clone(), if self.rng.bool() { a } else { b }]);
        term
    }

    pub(super) fn condition(&mut self) -> String {
        let first = self.comparison();
        if self.rng.u32(..3) > 0 {
            return first;
        }
        let second = match self.rng.u32(..3) {
            0 => self.compare(self.pairs[self.pairs.len() - 1].clone()),
            _ => self.condition(),
        };
        self.junction(&first, &second)
    }

    /// A junction of a comparison and its mirror image, each of which decides the other.
    pub(super) fn twins(&mut self, [a, b]: [String; 2]) -> String {
        let (index, ty) = (self.rng.usize(..ORDERINGS.len()), format!("i{}", self.width));
        let first = self.define(&format!("icmp {} {ty} {a}, {b}", ORDERINGS[index]));
        let second = self.define(&format!("icmp {} {ty} {b}, {a}", ORDERINGS[index ^ 2]));
        self.junction(&first, &second)
    }

    fn junction(&mut self, first: &str, second: &str) -> String {
        let junction = match self.rng.u32(..4) {
            0 => format!("and i1 {first}, {second}"),
            1 => format!("or i1 {first}, {second}"),
            2 => format!("select i1 {first}, i1 {second}, i1 false"),
            _ => format!("select i1 {first}, i1 true, i1 {second}"),
        };
        self.define(&junction)
    }

    pub(super) fn comparison(&mut self) -> String {
        let operands = self.operands();
        self.compare(operands)
    }

    pub(super) fn operands(&mut self) -> [String; 2] {
        let (a, mut b) = (self.value(), self.value());
        if a == b || self.rng.u32(..4) == 0 {
            b = self.number();
        }
        self.pairs.push([a.clone(), b.clone()]);
        [a, b]
    }

    pub(super) fn compare(&mut self, [a, b]: [String; 2]) -> String {
        let (pred, flag) =
            (self.predicate(), if self.rng.u32(..16) == 0 { "samesign" } else { "" });
        self.define(&format!("icmp {flag} {pred} i{} {a}, {b}", self.width))
    }

    /// Two integers that are linked by one pair, or by two.
    pub(super) fn related(&mut self) -> [String; 2] {
        if self.pairs.is_empty() {
            return [self.value(), self.value()];
        }
        let index = self.recent(self.pairs.len());
        let [a, b] = self.pairs[index].clone();
        let onward: Vec<&String> = self
            .pairs
            .iter()
            .filter(|pair| pair.contains(&b))
            .flatten()
            .filter(|&end| *end != b)
            .collect();
        let far = self.rng.choice(onward).filter(|&far| *far != a).unwrap_or(&b).clone();
        [a, far]
    }
}
