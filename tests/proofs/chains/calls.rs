//! Values that pass through the parameters and the result of an internal function, and through an
//! internal array.

use super::{Shape, Writer};

pub const CALLER: &str = "@caller";
const CALLEE: &str = "@callee";

pub fn module(seed: u64) -> String {
    let callee = Writer::function(CALLEE, !seed, Shape::Calls).replace("define", "define internal");
    // The callee may take one parameter for the length of an array that another one indexes.
    let check = "entry:\n  call void @jib.check.index.i8(i8 %a, i8 %b)\n";
    let callee =
        if seed.is_multiple_of(3) { callee.replacen("entry:\n", check, 1) } else { callee };
    let cells = "@cells = internal global [5 x i8] c\"\\00\\01\\02\\01\\00\"\n";
    format!("{}{callee}{cells}", Writer::function(CALLER, seed, Shape::Calls))
}

impl Writer {
    /// Some writes, calls and reads.
    pub(super) fn exchange(&mut self) {
        for _ in 0..self.rng.u32(1..4) {
            let value = self.small_value();
            match self.rng.u32(..10) {
                0..3 => {
                    let cell = self.cell();
                    self.line(&format!("store i8 {value}, ptr {cell}"));
                }
                3 => {
                    let (cell, number) = (self.cell(), self.number());
                    let write = match self.rng.bool() {
                        true => format!("store i16 {number}, ptr {cell}"),
                        false => format!(
                            "call void @llvm.memset.p0.i64(ptr {cell}, i8 {number}, i64 2, i1 false)"
                        ),
                    };
                    self.line(&write);
                }
                4..7 if self.may_call => {
                    let [a, b] = if self.rng.bool() {
                        self.related()
                    } else {
                        [self.small_value(), self.small_value()]
                    };
                    let result = self.define(&format!(
                        "call i8 {CALLEE}(i8 {a}, i8 {b}, i8 {value}, ptr %base)"
                    ));
                    self.receive(result);
                }
                7 | 8 if self.may_call => self.call_after_join(),
                _ => self.read(),
            }
        }
        // A check after a store bounds what is stored, unless something reads it in between.
        if self.rng.u32(..3) == 0 {
            let (value, cell) = (self.value(), self.cell());
            self.line(&format!("store i8 {value}, ptr {cell}"));
            if self.rng.bool() {
                let loaded = self.define(&format!("load i8, ptr {cell}"));
                let is_below = self.define(&format!("icmp ult i8 {loaded}, 8"));
                self.probe(&is_below);
            }
            self.line(&format!("call void @jib.check.index.i8(i8 {value}, i8 8)"));
        }
    }

    /// A call whose ways in know different things about its arguments.
    fn call_after_join(&mut self) {
        let (value, other, join, head) =
            (self.value(), self.value(), self.name("b"), self.block.clone());
        let (pred, number) = (self.pick(&["eq", "ne"]), self.rng.u32(..3));
        let condition = self.define(&format!("icmp {pred} i8 {value}, {number}"));
        self.guard(&condition, &join);
        let side = self.block.clone();
        self.line(&format!("br label %{join}"));
        self.start(&join);
        let phi = self.define(&format!("phi i8 [ {other}, %{head} ], [ 5, %{side} ]"));
        let result =
            self.define(&format!("call i8 {CALLEE}(i8 {value}, i8 {phi}, i8 {value}, ptr %base)"));
        self.receive(result);
    }

    fn read(&mut self) {
        let cell = self.cell();
        let loaded = self.define(&format!("load i8, ptr {cell}"));
        self.receive(loaded);
    }

    fn receive(&mut self, value: String) {
        for bound in [2, 3, 4, 8] {
            let is_below = self.define(&format!("icmp ult i8 {value}, {bound}"));
            self.probe(&is_below);
        }
        self.values.push(value);
    }

    /// The address of one of the first four cells.
    fn cell(&mut self) -> String {
        let index = match self.rng.u32(..3) {
            0 => {
                let value = self.value();
                let low = self.define(&format!("and i8 {value}, 3"));
                self.define(&format!("zext i8 {low} to i64"))
            }
            _ => self.rng.u32(..4).to_string(),
        };
        self.define(&format!("getelementptr inbounds i8, ptr @cells, i64 {index}"))
    }

    fn small_value(&mut self) -> String {
        match self.rng.u32(..4) {
            0 => self.value(),
            1 => self.rng.u32(..6).to_string(),
            _ => {
                let (value, mask) = (self.value(), self.pick(&["1", "3", "7"]));
                self.define(&format!("and i8 {value}, {mask}"))
            }
        }
    }
}
