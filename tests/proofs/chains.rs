//! Writes random functions in which guards follow each other, with probes of nearby conditions.

use std::fmt::Write;

use fastrand::Rng;

const ORDERINGS: [&str; 8] = ["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// No cycles, over integers of any width and pointers.
    Chain,
    /// Loops, over three bytes.
    Loops,
}

/// A module with one function for each seed.
pub fn module(seeds: &[u64], shape: Shape) -> String {
    let functions: String = seeds.iter().map(|&seed| Writer::function(seed, shape)).collect();
    functions + "declare void @probe(i32, i1)\n"
}

/// A small number, or now and then one near a limit of its type.
pub fn telling_number(rng: &mut Rng, width: u32) -> i128 {
    let half = 1i128 << (width - 1);
    match rng.u32(..16) {
        0 => half - rng.i128(1..4),
        1 => -half + rng.i128(0..3),
        2 => rng.i128(-128..128),
        3..6 => rng.i128(-4..0),
        6..12 => rng.i128(0..4),
        _ => rng.i128(0..20),
    }
}

struct Writer {
    rng: Rng,
    text: String,
    width: u32,
    /// Whether most comparisons and flags are signed, so that facts build on each other.
    is_signed: bool,
    /// The integers that are available, of which the latest are favoured.
    values: Vec<String>,
    /// The pairs of integers that have been compared or are otherwise related.
    pairs: Vec<[String; 2]>,
    block: String,
    names: u32,
}

impl Writer {
    fn function(seed: u64, shape: Shape) -> String {
        let mut rng = Rng::with_seed(seed);
        let width =
            if shape == Shape::Loops { 8 } else { [8, 8, 8, 8, 16, 32, 64][rng.usize(..7)] };
        let (is_signed, values) = (rng.bool(), ["%a", "%b", "%c"].map(String::from).into());
        let text = format!(
            "define void @f{seed}(i{width} %a, i{width} %b, i{width} %c, ptr %base) {{\nentry:\n"
        );
        let mut writer = Self {
            rng,
            text,
            width,
            is_signed,
            values,
            pairs: Vec::new(),
            block: "entry".into(),
            names: 0,
        };
        for _ in 0..writer.rng.u32(1..6) {
            writer.step(shape, 0);
        }
        if shape == Shape::Loops {
            writer.cycle(0);
        }
        writer.probes(shape);
        writer.text + "  br label %out\nout:\n  ret void\n}\n\n"
    }

    fn step(&mut self, shape: Shape, depth: u32) {
        for _ in 0..self.rng.u32(..3) {
            let term = self.term();
            self.values.push(term);
        }
        let ty = format!("i{}", self.width);
        match self.rng.u32(..16) {
            0 if shape == Shape::Chain => {
                let condition = self.comparison();
                self.line(&format!("call void @llvm.assume(i1 {condition})"));
            }
            1 => {
                let ([a, b], kind) =
                    (self.operands(), self.pick(&["index", "endindex", "add", "sub"]));
                self.line(&format!("call void @jib.check.{kind}.{ty}({ty} {a}, {ty} {b})"));
            }
            2 => {
                let (value, next, case) = (self.value(), self.name("b"), self.rng.i32(-2..6));
                let [default, first, second] =
                    [(); 3].map(|()| if self.rng.bool() { &*next } else { "out" });
                let other = case + self.rng.i32(1..3);
                self.line(&format!(
                    "switch {ty} {value}, label %{default} [ {ty} {case}, label %{first} {ty} {other}, label %{second} {ty} 9, label %{next} ]"
                ));
                self.start(&next);
            }
            3 | 4 => self.diamond(),
            5 if shape == Shape::Loops && depth == 1 => self.cycle(depth),
            _ => {
                let condition = self.condition();
                self.guard(&condition, "out");
            }
        }
        self.probes(shape);
    }

    /// Goes on if a condition has one of its truths, and else to `exit`.
    fn guard(&mut self, condition: &str, exit: &str) {
        let next = self.name("b");
        let (yes, no) = if self.rng.u32(..3) > 0 { (&*next, exit) } else { (exit, &*next) };
        self.line(&format!("br i1 {condition}, label %{yes}, label %{no}"));
        self.start(&next);
    }

    fn diamond(&mut self) {
        let (condition, join, head) = (self.comparison(), self.name("b"), self.block.clone());
        let (skipped, pairs) = (self.value(), self.pairs.len());
        self.guard(&condition, &join);
        let (changed, side) = (self.term(), self.block.clone());
        self.line(&format!("br label %{join}"));
        self.start(&join);
        let phi = self
            .define(&format!("phi i{} [ {skipped}, %{head} ], [ {changed}, %{side} ]", self.width));
        self.pairs.truncate(pairs);
        self.pairs.push([phi.clone(), skipped]);
        self.values.push(phi);
    }

    /// A loop with two variables, which is tested at its top, at its bottom or at both.
    fn cycle(&mut self, depth: u32) {
        let [header, latch, exit] = [(); 3].map(|()| self.name("b"));
        let (limit, preheader) = (self.value(), self.block.clone());
        self.line(&format!("br label %{header}"));
        self.start(&header);
        let starts = [(); 2]
            .map(|()| if self.rng.bool() { self.value() } else { self.rng.i32(0..3).to_string() });
        let phis = starts.map(|start| {
            let phi = format!("%{}", self.name("v"));
            self.line(&format!(
                "{phi} = phi i8 [ {start}, %{preheader} ], [ {phi}.next, %{latch} ]"
            ));
            self.pairs.extend([[phi.clone(), limit.clone()], [phi.clone(), start]]);
            phi
        });
        self.pairs.push(phis.clone());
        self.values.extend(phis.clone());
        let (values, pairs, tests) = (self.values.len(), self.pairs.len(), self.rng.u32(1..4));
        let (is_rising, other) =
            (self.rng.u32(..3) > 0, if self.rng.u32(..4) == 0 { &phis[1] } else { &limit });
        let sign = if self.is_signed { 's' } else { 'u' };
        let pred = match self.rng.u32(..4) {
            0 => "ne".into(),
            strictness => format!(
                "{sign}{}{}",
                if is_rising { 'l' } else { 'g' },
                if strictness == 1 { 'e' } else { 't' }
            ),
        };
        self.probes(Shape::Loops);
        if tests & 1 != 0 {
            let (more, body) =
                (self.define(&format!("icmp {pred} i8 {}, {other}", phis[0])), self.name("b"));
            self.line(&format!("br i1 {more}, label %{body}, label %{exit}"));
            self.start(&body);
        }
        self.probes(Shape::Loops);
        for _ in 0..self.rng.u32(..3) {
            self.step(Shape::Loops, depth + 1);
        }
        for (index, phi) in phis.iter().enumerate() {
            let op = if is_rising == (index == 0 || self.rng.bool()) { "add" } else { "sub" };
            let amount = if self.rng.u32(..6) == 0 {
                self.value()
            } else {
                self.pick(&["1", "1", "1", "2", "3", "4"]).into()
            };
            let flag = self.flag();
            let moved = self.define(&format!("{op} {flag} i8 {phi}, {amount}"));
            let next = match self.rng.u32(..if index == 0 { 12 } else { 4 }) {
                0 => format!("select i1 {}, i8 {moved}, i8 {phi}", self.comparison()),
                1 => format!("select i1 {}, i8 {moved}, i8 {}", self.comparison(), self.value()),
                _ => format!("{op} {flag} i8 {phi}, {amount}"),
            };
            self.line(&format!("{phi}.next = {next}"));
        }
        self.line(&format!("br label %{latch}"));
        self.start(&latch);
        let jump = match tests & 2 {
            0 => format!("br label %{header}"),
            _ => format!(
                "br i1 {}, label %{header}, label %{exit}",
                self.define(&format!("icmp {pred} i8 {}.next, {other}", phis[0]))
            ),
        };
        self.line(&jump);
        self.start(&exit);
        self.values.truncate(values);
        self.pairs.truncate(pairs);
    }

    fn probes(&mut self, shape: Shape) {
        for _ in 0..self.rng.u32(2..5) {
            let [mut a, mut b] = self.related();
            if self.rng.u32(..3) == 0 {
                let (flag, offset) = (self.flag(), self.rng.i32(-2..3));
                a = self.define(&format!("add {flag} i{} {a}, {offset}", self.width));
            }
            if self.rng.u32(..4) == 0 {
                b = self.number();
            }
            let condition = match self.rng.u32(..12) {
                0 if shape == Shape::Chain && self.width > 8 => self.compare_addresses([a, b]),
                1 if self.width < 64 => {
                    let [a, b] = [a, b].map(|value| self.extended(&value, 2 * self.width));
                    let pred = self.predicate();
                    self.define(&format!("icmp {pred} i{} {a}, {b}", 2 * self.width))
                }
                2 => {
                    let (op, ty) =
                        (self.pick(&["sadd", "ssub", "uadd", "usub"]), format!("i{}", self.width));
                    let pair = self.define(&format!(
                        "call {{ {ty}, i1 }} @llvm.{op}.with.overflow.{ty}({ty} {a}, {ty} {b})"
                    ));
                    self.define(&format!("extractvalue {{ {ty}, i1 }} {pair}, 1"))
                }
                _ => self.compare([a, b]),
            };
            self.line(&format!("call void @probe(i32 {}, i1 {condition})", self.names));
        }
    }

    fn compare_addresses(&mut self, indices: [String; 2]) -> String {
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

    fn extended(&mut self, value: &str, width: u32) -> String {
        let cast =
            if self.leans_signed() { "sext" } else { self.pick(&["zext", "zext", "zext nneg"]) };
        self.define(&format!("{cast} i{} {value} to i{width}", self.width))
    }

    fn term(&mut self) -> String {
        let (a, b, ty, flag) =
            (self.value(), self.value(), format!("i{}", self.width), self.flag());
        let sign = if self.leans_signed() { 's' } else { 'u' };
        let definition = match self.rng.u32(..24) {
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

    fn condition(&mut self) -> String {
        let first = self.comparison();
        if self.rng.u32(..3) > 0 {
            return first;
        }
        let second = self.condition();
        let junction = match self.rng.u32(..4) {
            0 => format!("and i1 {first}, {second}"),
            1 => format!("or i1 {first}, {second}"),
            2 => format!("select i1 {first}, i1 {second}, i1 false"),
            _ => format!("select i1 {first}, i1 true, i1 {second}"),
        };
        self.define(&junction)
    }

    fn comparison(&mut self) -> String {
        let operands = self.operands();
        self.compare(operands)
    }

    fn operands(&mut self) -> [String; 2] {
        let (a, mut b) = (self.value(), self.value());
        if a == b || self.rng.u32(..4) == 0 {
            b = self.number();
        }
        self.pairs.push([a.clone(), b.clone()]);
        [a, b]
    }

    fn compare(&mut self, [a, b]: [String; 2]) -> String {
        let (pred, flag) =
            (self.predicate(), if self.rng.u32(..16) == 0 { "samesign" } else { "" });
        self.define(&format!("icmp {flag} {pred} i{} {a}, {b}", self.width))
    }

    /// Two integers that are linked by one pair, or by two.
    fn related(&mut self) -> [String; 2] {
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

    fn predicate(&mut self) -> &'static str {
        match (self.rng.u32(..6), self.leans_signed()) {
            (0, _) => self.pick(&["eq", "ne"]),
            (_, true) => self.pick(&ORDERINGS[..4]),
            (_, false) => self.pick(&ORDERINGS[4..]),
        }
    }

    fn flag(&mut self) -> &'static str {
        match (self.rng.u32(..6), self.leans_signed()) {
            (0 | 1, _) => "",
            (2, _) if self.rng.bool() => "nuw nsw",
            (_, true) => "nsw",
            (_, false) => "nuw",
        }
    }

    fn leans_signed(&mut self) -> bool {
        self.is_signed != (self.rng.u32(..6) == 0)
    }

    fn value(&mut self) -> String {
        let index = self.recent(self.values.len());
        self.values[index].clone()
    }

    fn recent(&mut self, count: usize) -> usize {
        self.rng.usize(..count).max(self.rng.usize(..count))
    }

    fn number(&mut self) -> String {
        telling_number(&mut self.rng, self.width).to_string()
    }

    fn pick(&mut self, words: &[&'static str]) -> &'static str {
        words[self.rng.usize(..words.len())]
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn define(&mut self, definition: &str) -> String {
        let name = format!("%{}", self.name("v"));
        self.line(&format!("{name} = {definition}"));
        name
    }

    fn start(&mut self, block: &str) {
        self.block = block.into();
        writeln!(self.text, "{block}:").unwrap();
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "  {line}").unwrap();
    }
}
