//! The state of the function that is being written: its variables, its labels and its end.

use fastrand::Rng;
use jib_ir::{
    BinOp, Block, Builder, CastOp, Edge, Function, IntPred, Loc, Module, Op, Symbol, Type, Value,
};
use jib_midend::transform::remove_trivial_phis;

use super::World;
use super::memory::Array;

/// The indices of the variables. The integers come first.
pub const INTEGERS: usize = 5;
pub const FLAG: usize = INTEGERS;
pub const FLOAT: usize = INTEGERS + 1;
/// Null, or the address of four `i32`.
pub const POINTER: usize = INTEGERS + 2;
/// How many more times a `goto` may be tried.
pub const FUEL: usize = INTEGERS + 3;

/// A block that has a phi for each of the first variables.
#[derive(Clone, Copy)]
pub struct Label(pub Block);

pub struct Writer<'a> {
    pub build: Builder<'a>,
    pub module: &'a Module,
    pub world: &'a World,
    pub rng: Rng,
    /// What each variable holds now. A loop adds its counter, which nothing else assigns.
    pub variables: Vec<Value>,
    pub arrays: Vec<Array>,
    /// The slots of variables in memory.
    pub cells: Vec<Value>,
    /// Comparisons of a variable that were made before, to be made again.
    pub earlier_tests: Vec<(usize, IntPred, i128)>,
    /// The targets of `goto` that have been placed, and those still to come.
    pub labels_behind: Vec<Label>,
    pub labels_ahead: Vec<Label>,
    /// The targets of `break` and `continue`.
    pub loop_labels: Vec<[Label; 2]>,
    /// How many more statements may be written.
    pub fuel: u32,
    /// The chance in a hundred that an operation is allowed to trap or to give poison.
    pub daring: u32,
    exit: Option<Label>,
}

impl<'a> Writer<'a> {
    pub fn new(
        func: &'a mut Function,
        module: &'a Module,
        world: &'a World,
        mut rng: Rng,
        size: u32,
    ) -> Self {
        let entry = func.entry();
        Self {
            build: Builder::at_end(func, entry),
            daring: [0, 3, 10, 30][rng.usize(..4)],
            module,
            world,
            rng,
            variables: Vec::new(),
            arrays: Vec::new(),
            cells: Vec::new(),
            earlier_tests: Vec::new(),
            labels_behind: Vec::new(),
            labels_ahead: Vec::new(),
            loop_labels: Vec::new(),
            fuel: size,
            exit: None,
        }
    }

    pub fn write_body(mut self) {
        self.new_position();
        self.declare_variables();
        self.declare_arrays();
        let exit = self.new_label();
        self.exit = Some(exit);
        if self.chance(40) {
            self.labels_ahead = (0..self.rng.usize(1..5)).map(|_| self.new_label()).collect();
        }
        if self.is_helper() && self.chance(70) {
            self.earlier_tests.push((0, IntPred::Eq, 0));
            let leaves_early = self.condition(1);
            self.jump_if(leaves_early, exit);
        }
        while self.fuel > 0 || !self.labels_ahead.is_empty() {
            self.statement(0);
        }
        self.fall_into(exit);
        self.write_exit();
        let func = self.build.func;
        func.remove_unreachable_blocks();
        for _ in 0..self.rng.usize(1..5) {
            func.reverse_postorder().into_iter().for_each(|block| remove_trivial_phis(func, block));
        }
        let values: Vec<Value> = func.all_insts().map(|inst| inst.value()).collect();
        values.into_iter().for_each(|value| func.remove_if_dead(value));
    }

    fn is_helper(&self) -> bool {
        self.build.func.ty(self.build.func.param(2)) == Type::PTR
    }

    fn declare_variables(&mut self) {
        let usual = self.pick(&[Type::I8, Type::I32, Type::I32, Type::I32, Type::I64]);
        for index in 0..INTEGERS {
            let ty = if self.chance(80) { usual } else { self.integer_type() };
            let is_param = index < if self.is_helper() { 2 } else { 3 };
            let value = if is_param { self.build.func.param(index) } else { self.constant(ty) };
            let value = self.build.resize(value, ty, true);
            self.variables.push(value);
        }
        let func = &mut *self.build.func;
        let pointer = if func.ty(func.param(2)) == Type::PTR {
            func.param(2)
        } else {
            func.int(Type::PTR, 0)
        };
        let others =
            [func.bool(false), func.float(Type::F64, 1.5), pointer, func.int(Type::I32, 12)];
        self.variables.extend(others);
    }

    /// Shows the variables and the arrays, and returns. A helper may call itself instead.
    fn write_exit(&mut self) {
        if self.is_helper() {
            if self.chance(25) {
                self.call_itself();
            }
        } else {
            for index in 1..=FLAG {
                if self.chance(70) {
                    self.note(self.variables[index]);
                }
            }
            let float = self.build.cast(CastOp::FpToSi, self.variables[FLOAT], Type::I64);
            self.note(float);
            self.note_arrays();
        }
        let result = self.build.resize(self.variables[0], Type::I32, true);
        let result = self.build.freeze(result);
        self.build.ret(Some(result));
    }

    /// Recurses while the first parameter counts down from a small number.
    fn call_itself(&mut self) {
        let (again, done) = (self.build.func.add_block(), self.build.func.add_block());
        let depth = self.build.binary_imm(BinOp::Add, self.build.func.param(0), -1);
        let goes_on = self.build.icmp_imm(IntPred::Ult, depth, 4);
        self.build.branch(goes_on, again, done);
        self.build.switch_to(again);
        let other = self.expression(Type::I32, 1);
        let mut result =
            self.call(self.build.func.symbol(), &[depth, other, self.variables[POINTER]]);
        if self.chance(50) {
            let op = self.pick(&[BinOp::Add, BinOp::Mul, BinOp::Xor, BinOp::Sub]);
            result = self.build.binary(op, other, result);
        }
        self.build.ret(Some(result));
        self.build.switch_to(done);
    }

    pub fn exit(&self) -> Label {
        self.exit.expect("the body is being written")
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    pub fn dares(&mut self) -> bool {
        self.chance(self.daring)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn integer_type(&mut self) -> Type {
        self.pick(&[Type::I8, Type::I16, Type::I32, Type::I32, Type::I64])
    }

    pub fn ty(&self, value: Value) -> Type {
        self.build.func.ty(value)
    }

    /// Moves to the next line, so that each check has a message of its own.
    pub fn new_position(&mut self) {
        let column = self.build.func.symbol().as_u32();
        self.build.loc = Loc::new(Default::default(), self.build.loc.line + 1, column);
    }

    pub fn call(&mut self, callee: Symbol, args: &[Value]) -> Value {
        let signature = self.module.symbols[callee].signature().expect("it is a function").clone();
        let callee = self.build.func.address_of(callee);
        self.build.call(callee, signature, args)
    }

    /// Shows a value, in 32 bits: the interpreter would take some wider numbers for addresses.
    pub fn note(&mut self, mut value: Value) {
        if self.ty(value) == Type::I64 {
            let upper = self.build.binary_imm(BinOp::LShr, value, 31);
            value = self.build.binary(BinOp::Add, value, upper);
        }
        let shown = self.build.resize(value, Type::I32, true);
        self.call(self.world.note, &[shown]);
    }

    pub fn new_label(&mut self) -> Label {
        let func = &mut *self.build.func;
        let block = func.add_block();
        for &variable in self.variables.iter().rev() {
            func.add_phi(block, func.ty(variable));
        }
        Label(block)
    }

    /// Ends the block. The variables that a target has no phi for go out of scope, and those that
    /// only the target has, the counters of loops that are entered from the side, start at zero.
    pub fn terminate(&mut self, op: Op, targets: &[Label]) {
        let blocks: Vec<Block> = targets.iter().map(|label| label.0).collect();
        self.build.terminate(op, &blocks);
        let (from, func) = (self.build.block(), &mut *self.build.func);
        for edge in func.edges(from) {
            for (index, phi) in func.phis(func.target(edge)).enumerate().collect::<Vec<_>>() {
                let ty = func.ty(phi.value());
                let input =
                    self.variables.get(index).copied().filter(|&value| func.ty(value) == ty);
                let input = input.unwrap_or_else(|| func.int(ty, 0));
                func.set_phi_input(phi, edge, input);
            }
        }
    }

    /// Changes what one edge of the block that has just ended passes for a variable.
    pub fn pass_on_edge(&mut self, index: u32, variable: usize, value: Value) {
        let (edge, func) = (Edge::new(self.build.block(), index), &mut *self.build.func);
        let phi = func.phis(func.target(edge)).nth(variable).expect("every label has the variable");
        func.set_phi_input(phi, edge, value);
    }

    pub fn jump(&mut self, label: Label) {
        self.terminate(Op::Jump, &[label]);
    }

    /// Continues at a label.
    pub fn enter(&mut self, label: Label) {
        self.build.switch_to(label.0);
        self.variables = self.build.func.phis(label.0).map(|phi| phi.value()).collect();
    }

    pub fn fall_into(&mut self, label: Label) {
        self.jump(label);
        self.enter(label);
    }

    /// Goes to a label if a condition holds, and else continues.
    pub fn jump_if(&mut self, condition: Value, label: Label) {
        let rest = self.new_label();
        self.terminate(Op::Branch(condition), &[label, rest]);
        self.enter(rest);
    }
}
