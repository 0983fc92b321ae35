//! Statements.

use jib_ir::{BinOp, Block, CastOp, CheckKind, Edge, Int, IntPred, Op, Type as IrType, Value};

use super::abi::Class;
use super::function::{Lowering, Setting};
use super::place::Location;
use super::with_stack;
use crate::tree::{Case, ExprId, Initializer, LabelId, LocalId, StmtId, StmtKind, Switch};

/// A `case` range of up to this many values is listed value by value, as a byte's would be.
const LISTED_RANGE: u128 = 256;

impl Lowering<'_> {
    pub fn statement(&mut self, id: StmtId) {
        with_stack(|| self.statement_in_place(id));
    }

    fn statements(&mut self, statements: &[StmtId]) {
        statements.iter().for_each(|&statement| self.statement(statement));
    }

    fn statement_in_place(&mut self, id: StmtId) {
        let body = self.body;
        if !matches!(body[id].kind, StmtKind::Block(_) | StmtKind::Label(_)) {
            self.reopen();
            // A debugger should not step back to the declaration of an array that ends.
            if !matches!(body[id].kind, StmtKind::Release(_)) {
                self.at(body[id].span);
            }
        }
        match body[id].kind {
            StmtKind::Expr(expr) => self.discard(expr),
            StmtKind::Declare(local, initializer) => self.declare(local, initializer),
            StmtKind::Release(local) => self.release_array(local),
            StmtKind::Block(statements) => self.statements(body.stmts(statements)),
            StmtKind::If(condition, then, otherwise) => {
                self.if_statement(condition, then, otherwise)
            }
            StmtKind::Loop { condition, test_first, body, step, continue_label, break_label } => {
                let (top, exit) = (self.new_block(), self.label_block(break_label));
                self.fall_into(top);
                if let Some(condition) = condition.filter(|_| test_first) {
                    let inside = self.new_block();
                    self.test(condition, inside, exit);
                    self.begin(inside);
                }
                self.statement(body);
                if let Some(next_round) = self.labels[continue_label] {
                    self.fall_into(next_round);
                }
                self.end_loop(step, condition.filter(|_| !test_first), top, exit);
            }
            StmtKind::Switch(ref switch) => self.switch(switch),
            StmtKind::Label(label) => {
                self.labels_passed += 1;
                let block = self.label_block(label);
                self.fall_into(block);
            }
            StmtKind::Goto { label, cleanups } => {
                self.statements(body.stmts(cleanups));
                let target = self.label_block(label);
                self.jump(target);
            }
            StmtKind::IndirectGoto(address) => self.computed_goto(address),
            StmtKind::Return { value, cleanups } => {
                self.return_statement(value, body.stmts(cleanups))
            }
        }
    }

    fn label_block(&mut self, label: LabelId) -> Block {
        *self.labels[label].get_or_insert_with(|| self.ir.func.add_block())
    }

    fn declare(&mut self, local: LocalId, initializer: Option<Initializer>) {
        let ty = self.body[local].ty;
        if self.types.has_variable_size(ty) {
            self.allocate_array(local);
        }
        if !self.is_scalar(ty) {
            return initializer.into_iter().for_each(|parts| self.initialize(local, parts));
        }
        let is_sure_to_run = self.ir.block() == self.ir.func.entry();
        let address = self.slot(local);
        self.note_setting(local, Setting::NotYet);
        let value = match initializer.and_then(|parts| self.body.stores(parts).last()) {
            Some(store) => self.scalar(store.value),
            None => self.ir.int(self.ir_type(ty), 0),
        };
        self.store(Location { address, ty, bits: None }, value);
        let setting = Setting::UpToLabel(self.labels_passed);
        self.note_setting(local, if is_sure_to_run { Setting::Always } else { setting });
    }

    /// Branches on the condition of a statement.
    fn test(&mut self, condition: ExprId, if_true: Block, if_false: Block) {
        self.at(self.body[condition].span);
        self.branch(condition, if_true, if_false);
    }

    fn if_statement(&mut self, condition: ExprId, then: StmtId, otherwise: Option<StmtId>) {
        let (if_true, if_false) = (self.new_block(), self.new_block());
        self.test(condition, if_true, if_false);
        self.begin(if_true);
        self.statement(then);
        let Some(otherwise) = otherwise else { return self.fall_into(if_false) };
        let join = (!self.has_left).then(|| self.new_block());
        join.into_iter().for_each(|join| self.jump(join));
        self.begin(if_false);
        self.statement(otherwise);
        join.into_iter().for_each(|join| self.fall_into(join));
    }

    /// What follows a loop's body: the step, and the test of a `do`.
    fn end_loop(&mut self, step: Option<ExprId>, test: Option<ExprId>, top: Block, exit: Block) {
        if !self.has_left {
            if let Some(step) = step {
                self.at(self.body[step].span);
                self.discard(step);
            }
            match test {
                Some(condition) => self.test(condition, top, exit),
                None => self.jump(top),
            }
        }
        self.begin(exit);
    }

    fn switch(&mut self, switch: &Switch) {
        let value = self.scalar(switch.value);
        let width = self.ir.func.ty(value).bits();
        let (mut listed, mut wide) = (Vec::with_capacity(switch.cases.len()), Vec::new());
        for case in &switch.cases {
            let (target, spread) = (self.label_block(case.label), case.high.wrapping_sub(case.low));
            if (spread as u128) < LISTED_RANGE {
                let values = (0..=spread).map(|step| Int::new(width, case.low.wrapping_add(step)));
                listed.extend(values.map(|value| (value, target)));
            } else {
                wide.push(case);
            }
        }
        let default = self.label_block(switch.default);
        let rest = if wide.is_empty() { default } else { self.new_block() };
        self.ir.switch(value, rest, &listed);
        if !wide.is_empty() {
            self.begin(rest);
            wide.into_iter().for_each(|case| self.test_range(value, case));
            self.jump(default);
        }
        self.has_left = true;
        self.statement(switch.body);
        let exit = self.label_block(switch.break_label);
        self.fall_into(exit);
    }

    fn test_range(&mut self, value: Value, case: &Case) {
        let (target, next) = (self.label_block(case.label), self.new_block());
        let distance = self.ir.binary_imm(BinOp::Sub, value, case.low);
        let is_inside = self.ir.icmp_imm(IntPred::Ule, distance, case.high.wrapping_sub(case.low));
        self.ir.branch(is_inside, target, next);
        self.begin(next);
    }

    /// The "address" of a label is its number, and one switch on that serves every `goto *`.
    fn computed_goto(&mut self, address: ExprId) {
        let address = self.scalar(address);
        let number = self.ir.cast(CastOp::PtrToInt, address, IrType::I64);
        let from = self.ir.block();
        let phi = self.dispatch.unwrap_or_else(|| {
            let (dispatch, invalid) = (self.new_block(), self.new_block());
            let phi = self.ir.func.add_phi(dispatch, IrType::I64);
            let targets = (1..).zip(&self.body.indirect_targets);
            let cases: Vec<_> = targets
                .map(|(number, &label)| (Int::new(64, number), self.label_block(label)))
                .collect();
            self.begin(dispatch);
            self.ir.switch(phi.value(), invalid, &cases);
            self.begin(invalid);
            self.leave(Op::Unreachable);
            self.begin(from);
            *self.dispatch.insert(phi)
        });
        self.jump(self.ir.func.block_of(phi));
        self.ir.func.set_phi_input(phi, Edge::new(from, 0), number);
    }

    pub fn return_statement(&mut self, value: Option<ExprId>, cleanups: &[StmtId]) {
        let loc = self.ir.loc;
        let result = self.result(value);
        self.statements(cleanups);
        self.reopen();
        self.ir.loc = loc;
        if self.is_noreturn {
            return self.never_reached(CheckKind::Returned);
        }
        self.leave(Op::Return(result));
    }

    /// Evaluates the result and puts it where the caller looks for it.
    fn result(&mut self, value: Option<ExprId>) -> Option<Value> {
        let ty = self.result_type;
        match (self.result_class.clone(), value) {
            (Class::Scalar(_), Some(value)) => Some(self.scalar(value)),
            (Class::Scalar(scalar), None) => Some(self.ir.int(scalar, 0)),
            (Class::Pieces(pieces), Some(value)) if pieces.is_empty() => {
                self.discard(value);
                None
            }
            (Class::Pieces(pieces), _) => {
                let address = value.map(|value| self.in_memory(value));
                let values = pieces.iter().map(|&piece| match address {
                    Some(address) => self.load_piece(address, piece),
                    None => self.ir.int(piece.ty, 0),
                });
                let values: Vec<Value> = values.collect();
                self.join_results(&values)
            }
            (Class::Stack | Class::Indirect, _) => {
                let destination = self.ir.func.param(0);
                match value {
                    Some(value) => self.evaluate_into(destination, value),
                    None => self.clear(destination, ty),
                }
                None
            }
        }
    }

    /// The one value that stands for a result in any number of registers.
    fn join_results(&mut self, values: &[Value]) -> Option<Value> {
        if values.len() < 2 {
            return values.first().copied();
        }
        let ty = self.ir.func.signature().result.ty;
        let empty = self.ir.func.poison(ty);
        Some((0..).zip(values).fold(empty, |whole, (index, &value)| {
            self.ir.insert(Op::Insert([whole, value], index), ty).value()
        }))
    }

    /// Ends the block with a check that always fails or, if that is off, with a promise.
    pub fn never_reached(&mut self, kind: CheckKind) {
        if self.body.checks.unreachable {
            let zero = self.ir.int(IrType::I32, 0);
            self.ir.check(kind, zero, zero);
        }
        self.leave(Op::Unreachable);
    }
}
