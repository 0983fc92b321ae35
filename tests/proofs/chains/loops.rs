//! Loops with two variables.

use super::{Shape, Writer};

impl Writer {
    /// A loop with two variables, which is tested at its top, at its bottom or at both.
    pub(super) fn cycle(&mut self, depth: u32) {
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
        let is_used_up = self.rng.u32(..4) == 0;
        let tests = if is_used_up && self.rng.bool() { 0 } else { tests };
        self.probes(Shape::Loops);
        if tests & 1 != 0 {
            let (more, body) =
                (self.define(&format!("icmp {pred} i8 {}, {other}", phis[0])), self.name("b"));
            self.line(&format!("br i1 {more}, label %{body}, label %{exit}"));
            self.start(&body);
        }
        if is_used_up {
            let (has_rest, body) =
                (self.define(&format!("icmp ne i8 {}, 0", phis[1])), self.name("b"));
            self.line(&format!("br i1 {has_rest}, label %{body}, label %{exit}"));
            self.start(&body);
        }
        self.probes(Shape::Loops);
        for _ in (0..self.rng.u32(..3)).filter(|_| tests != 0) {
            self.step(Shape::Loops, depth + 1);
        }
        for (index, phi) in phis.iter().enumerate() {
            if tests == 0 && index == 0 {
                self.line(&format!("{phi}.next = add nsw i8 {phi}, 1"));
                continue;
            }
            let op = if is_rising == (index == 0 || self.rng.bool()) { "add" } else { "sub" };
            let amount = if self.rng.u32(..6) == 0 {
                self.value()
            } else {
                self.pick(&["1", "1", "1", "2", "3", "4"]).into()
            };
            let flag = self.flag();
            let moved = self.define(&format!("{op} {flag} i8 {phi}, {amount}"));
            let next = match self.rng.u32(..if index == 0 { 12 } else { 4 }) {
                _ if is_used_up && index == 1 => self.shrunk(phi),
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
        // A sweep finds a bound on the counter that is off by one.
        for bound in (1..9).filter(|_| is_used_up) {
            let is_below = self.define(&format!("icmp slt i8 {}, {bound}", phis[0]));
            self.probe(&is_below);
        }
    }

    /// A loop with a bare header, which compares a value with what that was a round before.
    pub(super) fn trailing_cycle(&mut self) {
        let [header, body, exit] = [(); 3].map(|()| self.name("b"));
        let (start, first, preheader) = (self.value(), self.value(), self.block.clone());
        let (pred, mask) = (self.predicate(), self.rng.u32(1..8));
        self.line(&format!("br label %{header}"));
        self.start(&header);
        let counter =
            self.define(&format!("phi i8 [ {start}, %{preheader} ], [ %{body}.next, %{body} ]"));
        let before =
            self.define(&format!("phi i8 [ {first}, %{preheader} ], [ %{body}.now, %{body} ]"));
        self.line(&format!("%{body}.now = xor i8 {counter}, {mask}"));
        let more = self.define(&format!("icmp {pred} i8 %{body}.now, {before}"));
        self.line(&format!("br i1 {more}, label %{body}, label %{exit}"));
        self.start(&body);
        self.probe(&more);
        self.line(&format!("%{body}.next = add i8 {counter}, 1"));
        self.line(&format!("br label %{header}"));
        self.start(&exit);
    }

    fn shrunk(&mut self, phi: &str) -> String {
        match self.rng.u32(..4) {
            0 => format!("and i8 {phi}, {}", self.define(&format!("add i8 {phi}, -1"))),
            _ => format!(
                "{} i8 {phi}, {}",
                self.pick(&["udiv", "sdiv", "lshr", "ashr"]),
                self.rng.u32(2..6)
            ),
        }
    }
}
