//! Counted loops, and loops over arrays whose bounds are sometimes off by one.

use jib_ir::{BinOp, Flags, IntPred, Op, Type, Value};

use super::memory::Array;
use super::writer::{INTEGERS, Label, Writer};

/// `for (i = start; i pred limit; i += step)`.
#[derive(Clone, Copy)]
pub struct Counter {
    pub start: Value,
    pub pred: IntPred,
    pub limit: Value,
    pub step: i128,
}

impl Writer<'_> {
    /// Writes a loop. The body gets the labels of `break` and `continue`, and finds the counter as
    /// the last variable. `limit` must be a constant if a `goto` may enter the body.
    pub fn write_loop(&mut self, counter: Counter, body: impl FnOnce(&mut Self, [Label; 2])) {
        let exit = self.new_label();
        self.variables.push(counter.start);
        let index = self.variables.len() - 1;
        let (header, latch, is_rotated) = (self.new_label(), self.new_label(), self.chance(35));
        let test = |writer: &mut Self, if_true: Label| {
            let goes_on = writer.build.icmp(counter.pred, writer.variables[index], counter.limit);
            writer.terminate(Op::Branch(goes_on), &[if_true, exit]);
        };
        if is_rotated {
            test(self, header);
            self.enter(header);
        } else {
            self.fall_into(header);
            let start = self.new_label();
            test(self, start);
            self.enter(start);
        }
        self.loop_labels.push([exit, latch]);
        body(self, [exit, latch]);
        self.loop_labels.pop();
        self.fall_into(latch);
        let (old, step) =
            (self.variables[index], self.build.int(self.ty(counter.start), counter.step));
        self.variables[index] = match self.rng.u32(..3) {
            0 => self.build.binary(BinOp::Add, old, step),
            1 => self.build.binary_with(BinOp::Add, Flags::NSW, old, step),
            _ => self.checked(BinOp::Add, old, step),
        };
        if is_rotated {
            test(self, header)
        } else {
            self.jump(header)
        }
        self.enter(exit);
    }

    /// A loop of a few rounds, which a `goto` may enter anywhere.
    pub fn repeat(&mut self, body: impl FnOnce(&mut Self, [Label; 2])) {
        let (start, limit) =
            (self.build.int(Type::I32, 0), self.build.func.int(Type::I32, self.rng.i128(1..9)));
        self.write_loop(Counter { start, pred: IntPred::Slt, limit, step: 1 }, body);
    }

    pub fn counted_loop(&mut self, depth: u32) {
        if self.rng.bool() {
            return self.repeat(|writer, _| (0..2).for_each(|_| writer.statements(depth)));
        }
        let length = self.pick(&[4, 8]);
        let counter = self.counter_below(length);
        self.without_labels(|writer| {
            writer.write_loop(counter, |writer, _| (0..2).for_each(|_| writer.statements(depth)))
        });
    }

    /// Keeps `goto` from entering code that reads values other than the variables.
    fn without_labels(&mut self, write: impl FnOnce(&mut Self)) {
        let ahead = std::mem::take(&mut self.labels_ahead);
        write(self);
        self.labels_ahead = ahead;
    }

    /// A counter that mostly stays below `length`, and not below zero.
    fn counter_below(&mut self, length: u64) -> Counter {
        let ty = self.pick(&[Type::I32, Type::I32, Type::I64]);
        let slack = if self.dares() { self.rng.i128(1..3) } else { 0 };
        let mut high = self.build.int(ty, i128::from(length) + slack);
        if self.rng.bool() {
            let (wanted, op) = (self.variable(ty), self.pick(&[BinOp::SMin, BinOp::UMin]));
            high = self.build.binary(op, wanted, high);
        }
        let (low, step) = (self.pick(&[0, 0, 0, 1, 2]), self.pick(&[1, 1, 1, 1, 2, 3]));
        let is_constant = self.build.func.as_int(high).is_some();
        let low = self.build.int(ty, low);
        if self.chance(25) {
            let start = self.build.binary_imm(BinOp::SMax, high, 0);
            let start = self.build.binary_imm(BinOp::Add, start, -1);
            let pred = self.pick(&[IntPred::Sge, IntPred::Sgt]);
            return Counter { start, pred, limit: low, step: -step };
        }
        let pred = match self.rng.u32(..4) {
            0 if step == 1 && is_constant => IntPred::Ne,
            1 if is_constant => IntPred::Ult,
            2 if self.dares() => IntPred::Sle,
            _ => IntPred::Slt,
        };
        Counter { start: low, pred, limit: high, step }
    }

    /// A loop, or a nest of two, that maps, reduces or searches arrays.
    pub fn array_loop(&mut self) {
        let arrays = [self.any_array(), self.any_array(), self.writable_array()];
        let length = arrays.iter().map(|array| array.length).min().expect("there are arrays");
        if self.chance(25) && length >= 8 {
            let (rows, columns) = (self.counter_below(length / 4), self.counter_below(4));
            return self.write_loop(rows, |writer, _| {
                writer.write_loop(columns, |writer, labels| {
                    let [row, column] =
                        [2, 1].map(|back| writer.variables[writer.variables.len() - back]);
                    let [row, column] =
                        [row, column].map(|value| writer.build.resize(value, Type::I32, true));
                    let width = writer.build.int(Type::I32, 4);
                    let start = writer.checked(BinOp::Mul, row, width);
                    let index = writer.checked(BinOp::Add, start, column);
                    writer.array_round(arrays, index, 0, labels);
                });
            });
        }
        let margin = self.pick(&[0, 0, 1, 2]);
        let counter = self.counter_below(length - margin);
        self.write_loop(counter, |writer, labels| {
            let index = writer.variables[writer.variables.len() - 1];
            writer.array_round(arrays, index, margin, labels);
        });
    }

    /// One round, which may reach up to `margin` elements past `index`.
    fn array_round(
        &mut self,
        [first, second, output]: [Array; 3],
        index: Value,
        margin: u64,
        labels: [Label; 2],
    ) {
        let sum = self.rng.usize(..INTEGERS);
        let ty = if self.rng.bool() {
            self.ty(self.variables[sum])
        } else {
            output.element.max(Type::I32)
        };
        let element = |writer: &mut Self, array: Array| {
            let offset = writer.build.func.int(writer.ty(index), writer.rng.u64(..=margin).into());
            let index = if margin == 0 { index } else { writer.checked(BinOp::Add, index, offset) };
            writer.element_address(array, index)
        };
        let [a, b] = [first, second].map(|array| {
            let address = element(self, array);
            let loaded = self.build.load(array.element, address);
            self.convert(loaded, ty)
        });
        let b = if self.chance(30) { self.expression(ty, 0) } else { b };
        let value = self.combine(a, b);
        if self.chance(25) {
            let bound = self.constant(ty);
            let (is_skipped, target) =
                (self.build.icmp(IntPred::Slt, value, bound), self.pick(&labels));
            self.jump_if(is_skipped, target);
        }
        if self.chance(60) {
            let (address, narrow) = (element(self, output), self.convert(value, output.element));
            self.build.store(address, narrow);
        }
        if self.chance(60) {
            let value = self.convert(value, self.ty(self.variables[sum]));
            self.variables[sum] = self.combine(self.variables[sum], value);
        }
        if self.chance(15) {
            self.small_choice();
        }
    }

    /// A loop that fills, copies, carries a value through memory, clamps its index, or branches on
    /// something that it does not change.
    pub fn shaped_loop(&mut self) {
        let (to, from) = (self.writable_array(), self.any_array());
        let length = to.length.min(from.length);
        let (counter, shape) = (self.counter_below(length - 1), self.rng.u32(..5));
        let (invariant, choice) = (self.expression(to.element, 0), self.condition(0));
        self.write_loop(counter, |writer, [_, latch]| {
            let index = writer.variables[writer.variables.len() - 1];
            let read = |writer: &mut Self, array: Array, index: Value| {
                let address = writer.element_address(array, index);
                let loaded = writer.build.load(array.element, address);
                writer.convert(loaded, to.element)
            };
            let one = writer.build.int(writer.ty(index), 1);
            let (mut target, mut value) = (index, invariant);
            match shape {
                0 if writer.rng.bool() => {
                    value = writer.build.func.int(to.element, writer.rng.i128(-1..1))
                }
                0 => {}
                1 => value = read(writer, from, index),
                2 => {
                    let (last, other) = (read(writer, to, index), read(writer, from, index));
                    (value, target) =
                        (writer.combine(last, other), writer.checked(BinOp::Add, index, one));
                }
                3 => {
                    let (before, after) = (
                        writer.checked(BinOp::Sub, index, one),
                        writer.checked(BinOp::Add, index, one),
                    );
                    let before = writer.build.binary_imm(BinOp::SMax, before, 0);
                    let after = writer.build.binary_imm(BinOp::SMin, after, i128::from(length) - 3);
                    let (before, after) = (read(writer, from, before), read(writer, from, after));
                    value = writer.combine(before, after);
                }
                _ => {
                    value = read(writer, from, index);
                    writer.variables[0] = writer.convert(value, writer.ty(writer.variables[0]));
                    writer.jump_if(choice, latch);
                }
            }
            let address = writer.element_address(to, target);
            writer.build.store(address, value);
        });
    }

    fn combine(&mut self, a: Value, b: Value) -> Value {
        use BinOp::*;
        let op = self.pick(&[Add, Add, Add, Sub, Mul, Xor, And, SMax, SMin, UMax]);
        let may_check = matches!(op, Add | Sub | Mul) && self.ty(a) >= Type::I32;
        if may_check && self.chance(30 + self.daring * 2) {
            self.checked(op, a, b)
        } else {
            self.build.binary(op, a, b)
        }
    }
}
