//! Writes random functions in which guards follow each other, with probes of nearby conditions.

mod calls;
mod loops;
mod terms;

use std::fmt::Write;

use fastrand::Rng;

const ORDERINGS: [&str; 8] = ["slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// No cycles, over integers of any width and pointers.
    Chain,
    /// Loops, over three bytes.
    Loops,
    /// An internal function and its caller, over three bytes and an internal array.
    Calls,
}

/// A module with one function for each seed.
pub fn module(seeds: &[u64], shape: Shape) -> String {
    let write = |&seed: &u64| match shape {
        Shape::Calls => calls::module(seed),
        _ => Writer::function(&format!("@f{seed}"), seed, shape),
    };
    let functions: String = seeds.iter().map(write).collect();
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
    may_call: bool,
}

impl Writer {
    fn function(name: &str, seed: u64, shape: Shape) -> String {
        let mut rng = Rng::with_seed(seed);
        let width =
            if shape != Shape::Chain { 8 } else { [8, 8, 8, 8, 16, 32, 64][rng.usize(..7)] };
        let (is_signed, values) = (rng.bool(), ["%a", "%b", "%c"].map(String::from).into());
        let text = format!(
            "define i{width} {name}(i{width} %a, i{width} %b, i{width} %c, ptr %base) {{\nentry:\n"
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
            may_call: name == calls::CALLER,
        };
        for _ in 0..writer.rng.u32(1..6) {
            writer.step(shape, 0);
        }
        if shape == Shape::Loops {
            writer.cycle(0);
            if writer.rng.bool() {
                writer.trailing_cycle();
            }
        }
        writer.probes(shape);
        let result = writer.value();
        format!("{}  ret i{width} {result}\nout:\n  ret i{width} 1\n}}\n\n", writer.text)
    }

    fn step(&mut self, shape: Shape, depth: u32) {
        for _ in 0..self.rng.u32(..3) {
            let term = self.term();
            self.values.push(term);
        }
        if shape == Shape::Calls {
            self.exchange();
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
            6 => self.check_step(),
            7 => self.scaled_guard(),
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

    /// Checks a sum with a constant, and probes for the last operands that pass.
    fn check_step(&mut self) {
        let (value, step, ty) = (self.value(), self.rng.i128(1..4), format!("i{}", self.width));
        let (kind, max) = (self.pick(&["add", "sub"]), (1i128 << (self.width - 1)) - 1);
        self.line(&format!("call void @jib.check.{kind}.{ty}({ty} {value}, {ty} {step})"));
        for last in [max - step, step - max - 1] {
            let is_last = self.define(&format!("icmp eq {ty} {value}, {last}"));
            self.probe(&is_last);
        }
    }

    /// Compares equal multiples of two values, and probes for how the values themselves compare.
    fn scaled_guard(&mut self) {
        let (pair, factor, ty) =
            ([self.value(), self.value()], self.rng.u32(2..5), format!("i{}", self.width));
        let (sign, flag) = if self.is_signed { ('s', "nsw") } else { ('u', "nuw") };
        let [a, b] =
            pair.clone().map(|value| self.define(&format!("mul {flag} {ty} {value}, {factor}")));
        let condition = self.define(&format!("icmp {sign}le {ty} {a}, {b}"));
        self.guard(&condition, "out");
        for pred in ["lt", "le"] {
            let order = self.define(&format!("icmp {sign}{pred} {ty} {}, {}", pair[0], pair[1]));
            self.probe(&order);
        }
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
                3 if self.rng.bool() => self.twins([a, b]),
                _ => self.compare([a, b]),
            };
            self.probe(&condition);
        }
    }

    fn probe(&mut self, condition: &str) {
        self.line(&format!("call void @probe(i32 {}, i1 {condition})", self.names));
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
