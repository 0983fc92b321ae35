//! Statements, branches, switches and `goto`.

use jib_ir::{BinOp, Int, IntPred, Op, Type, Value};

use super::writer::{FLAG, FLOAT, FUEL, INTEGERS, Label, POINTER, Writer};

const MAX_DEPTH: u32 = 4;

impl Writer<'_> {
    pub fn statements(&mut self, depth: u32) {
        for _ in 0..self.pick(&[0, 1, 1, 1, 2, 3]) {
            self.statement(depth);
        }
    }

    pub fn statement(&mut self, depth: u32) {
        self.new_position();
        if self.chance(15)
            && let Some(label) = self.labels_ahead.pop()
        {
            self.place(label);
        }
        let may_nest = self.fuel > 0 && depth < MAX_DEPTH;
        self.fuel = self.fuel.saturating_sub(1);
        match self.rng.u32(..if may_nest { 45 } else { 20 }) {
            0..=9 => self.assign(),
            10..=12 => {
                let value = self.expression(Type::I32, 1);
                self.note(value);
            }
            13..=15 => self.store(),
            16 => self.change_memory_or_pointer(),
            17 | 18 => self.go_to(),
            19 => _ = self.call_helper(Type::I32),
            20..=28 => self.if_statement(depth + 1),
            29 | 30 => self.small_choice(),
            31 | 32 => self.switch_statement(depth + 1),
            33 => self.state_machine(depth + 1),
            34 | 35 => self.counted_loop(depth + 1),
            36 | 37 => self.array_loop(),
            38 => self.assume(),
            39 | 40 => self.call_at_join(),
            41 => self.twin_arms(),
            42 | 43 => self.shaped_loop(),
            _ => self.go_to(),
        }
    }

    /// Continues at a target of `goto`, which has no phis for the counters of the loops around it.
    fn place(&mut self, label: Label) {
        let with_counters = self.new_label();
        self.jump(with_counters);
        self.enter(label);
        self.fall_into(with_counters);
        self.labels_behind.push(label);
    }

    pub fn assign(&mut self) {
        let index = self.rng.usize(..INTEGERS + 2);
        self.variables[index] = match index {
            FLAG if self.chance(50) => self.build.func.bool(self.rng.bool()),
            FLAG => self.condition(1),
            FLOAT => self.float_expression(),
            _ if self.chance(35) => {
                let constant = self.number(self.ty(self.variables[index]));
                self.earlier_tests.push((index, IntPred::Eq, constant));
                self.build.int(self.ty(self.variables[index]), constant)
            }
            _ => self.expression(self.ty(self.variables[index]), 3),
        };
    }

    fn if_statement(&mut self, depth: u32) {
        let (then, join, has_else) = (self.new_label(), self.new_label(), self.rng.bool());
        let otherwise = if has_else { self.new_label() } else { join };
        while self.chance(25) {
            let (condition, target) = (self.condition(0), self.pick(&[then, otherwise]));
            self.jump_if(condition, target);
        }
        let condition = self.condition(2);
        self.terminate(Op::Branch(condition), &[then, otherwise]);
        for arm in [then].into_iter().chain(has_else.then_some(otherwise)) {
            self.enter(arm);
            self.statements(depth);
            self.jump(join);
        }
        self.enter(join);
    }

    /// A branch that only updates one variable, perhaps on the edges of the branch itself.
    pub fn small_choice(&mut self) {
        let index = self.rng.usize(..INTEGERS);
        let (old, join) = (self.variables[index], self.new_label());
        let other = self.expression(self.ty(old), 1);
        let pred = self.pick(&[IntPred::Slt, IntPred::Sgt, IntPred::Ult]);
        let condition =
            if self.rng.bool() { self.build.icmp(pred, other, old) } else { self.condition(0) };
        if self.chance(30) {
            self.terminate(Op::Branch(condition), &[join, join]);
            if self.chance(70) {
                self.pass_on_edge(0, index, other);
            }
            return self.enter(join);
        }
        self.jump_if(condition, join);
        let op = self.pick(&[BinOp::Add, BinOp::Sub, BinOp::Mul]);
        self.variables[index] = match self.rng.u32(..3) {
            0 if self.ty(old) >= Type::I32 => self.checked(op, old, other),
            1 if self.ty(old) >= Type::I32 => {
                let zero = self.build.int(self.ty(old), 0);
                self.checked(BinOp::Sub, zero, other)
            }
            _ => other,
        };
        self.fall_into(join);
    }

    /// Calls a helper where ways meet that have tested or set its arguments.
    fn call_at_join(&mut self) {
        let (join, index) = (self.new_label(), self.rng.usize(..INTEGERS));
        for _ in 0..self.rng.u32(1..4) {
            if self.chance(30) {
                self.variables[index] = self.constant(self.ty(self.variables[index]));
            }
            self.earlier_tests.push((index, IntPred::Eq, 0));
            let condition = self.condition(1);
            self.jump_if(condition, join);
        }
        self.fall_into(join);
        for _ in 0..self.rng.u32(1..3).min(self.world.helpers.len() as u32) {
            let helper = self.pick(&self.world.helpers);
            let [a, b] =
                [self.variables[index], self.variables[0]].map(|v| self.convert(v, Type::I32));
            let result = self.call(helper, &[a, b, self.variables[POINTER]]);
            self.variables[0] = self.convert(result, self.ty(self.variables[0]));
        }
    }

    /// Two arms that do much the same.
    fn twin_arms(&mut self) {
        let (condition, labels) = (self.condition(0), [(); 3].map(|()| self.new_label()));
        self.terminate(Op::Branch(condition), &labels[..2]);
        let (common, entry_values) = (self.rng.fork(), self.variables.clone());
        for &arm in &labels[..2] {
            self.enter(arm);
            self.variables = entry_values.clone();
            let own = std::mem::replace(&mut self.rng, common.clone());
            self.variables[0] = self.expression(self.ty(entry_values[0]), 2);
            let (array, op) = (self.writable_array(), self.pick(&[BinOp::Add, BinOp::Xor]));
            self.rng = own;
            let other = self.expression(self.ty(entry_values[0]), 1);
            self.variables[0] = self.build.binary(op, self.variables[0], other);
            if self.chance(60) {
                let value = self.convert(self.variables[0], array.element);
                self.build.store(array.base, value);
            }
            self.jump(labels[2]);
        }
        self.enter(labels[2]);
    }

    /// Ends the block with a switch whose cases are spread over the targets, the first of which
    /// is also the default.
    fn switch_on(&mut self, value: Value, targets: &[Label]) {
        let (first, spread) = (self.rng.i128(-2..2), self.pick(&[1, 1, 1, 3]));
        let cases: Vec<Int> = (0..self.rng.i128(1..9))
            .map(|k| Int::new(self.ty(value).bits(), first + k * spread))
            .collect();
        let mut labels = vec![targets[0]];
        labels.extend(cases.iter().map(|_| self.pick(targets)));
        self.terminate(Op::Switch(value, cases), &labels);
    }

    fn switch_statement(&mut self, depth: u32) {
        let index = self.rng.usize(..INTEGERS);
        let value = match self.rng.u32(..4) {
            0 => self.load_from_table(),
            1 => self.expression(Type::I32, 1),
            _ => self.variables[index],
        };
        let join = self.new_label();
        if self.chance(25) {
            self.switch_on(value, &[join]);
            for edge in self.build.func.edges(self.build.block()) {
                let constant = self.constant(self.ty(self.variables[index]));
                self.pass_on_edge(edge.index, index, constant);
            }
            return self.enter(join);
        }
        let mut arms: Vec<Label> = (0..self.rng.usize(1..6)).map(|_| self.new_label()).collect();
        arms.push(join);
        self.switch_on(value, &arms);
        for &[arm, next_arm] in arms.array_windows() {
            self.enter(arm);
            self.statements(depth);
            let next = if self.chance(20) { next_arm } else { join };
            self.jump(next);
        }
        self.enter(join);
    }

    /// A loop around a switch on a variable that the cases set.
    fn state_machine(&mut self, depth: u32) {
        let (index, states) = (self.rng.usize(..INTEGERS), self.rng.i128(2..6));
        let ty = self.ty(self.variables[index]);
        if self.chance(70) {
            self.variables[index] = self.build.int(ty, 0);
        }
        self.repeat(|writer, [exit, latch]| {
            if writer.chance(40) {
                writer.statement(depth + 1);
            }
            let arms: Vec<Label> = (0..states).map(|_| writer.new_label()).collect();
            let cases = (0..states).map(|state| Int::new(ty.bits(), state)).collect();
            let default = writer.pick(&[exit, latch]);
            writer.terminate(
                Op::Switch(writer.variables[index], cases),
                &[&[default], &arms[..]].concat(),
            );
            for (number, &arm) in arms.iter().enumerate() {
                writer.enter(arm);
                writer.change_state(index, states, latch, depth);
                if number + 1 < arms.len() {
                    writer.jump(latch);
                }
            }
        });
    }

    fn change_state(&mut self, index: usize, states: i128, latch: Label, depth: u32) {
        let ty = self.ty(self.variables[index]);
        if self.chance(50) {
            self.statement(depth + 1);
        }
        let [first, second] = [(); 2].map(|()| self.build.func.int(ty, self.rng.i128(0..=states)));
        let input = self.call(self.world.next, &[]);
        let condition = self.build.icmp_imm(IntPred::Sgt, input, 1);
        if self.chance(60) {
            self.variables[index] = first;
        }
        if self.chance(30) {
            self.variables[index] = self.build.select(condition, self.variables[index], second);
        } else if self.chance(70) {
            self.jump_if(condition, latch);
            self.variables[index] = second;
        }
    }

    /// A `goto`, `break`, `continue` or `return` under a condition.
    fn go_to(&mut self) {
        let mut condition = self.condition(1);
        let labels = [&self.labels_behind[..], &self.labels_ahead[..]].concat();
        let target = if !labels.is_empty() && self.chance(75) {
            // Even a jump forwards may restart a loop's counter.
            self.variables[FUEL] = self.build.binary_imm(BinOp::Add, self.variables[FUEL], -1);
            let has_fuel = self.build.icmp_imm(IntPred::Sgt, self.variables[FUEL], 0);
            condition = self.build.binary(BinOp::And, has_fuel, condition);
            self.pick(&labels)
        } else if let Some(&labels) = self.loop_labels.last() {
            self.pick(&labels)
        } else if self.chance(30) {
            self.exit()
        } else {
            return;
        };
        self.jump_if(condition, target);
    }

    /// Assumes a condition that follows from one that has just been tested.
    fn assume(&mut self) {
        let (value, join) = (self.variable(Type::I32), self.new_label());
        let bound = self.rng.i128(-5..20);
        let is_large = self.build.icmp_imm(IntPred::Sge, value, bound);
        self.jump_if(is_large, join);
        let is_small = self.build.icmp_imm(IntPred::Slt, value, bound + self.rng.i128(0..3));
        self.build.insert(Op::Assume(is_small), Type::Void);
        self.statement(MAX_DEPTH);
        self.fall_into(join);
    }
}
