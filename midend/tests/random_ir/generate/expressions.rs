//! Values and conditions.

use jib_ir::{
    BinOp, CastOp, CheckKind, Flags, FloatPred, Int, IntPred, Op, OverflowOp, Scalar, Type, UnOp,
    Value,
};

use super::writer::{FLAG, FLOAT, FUEL, INTEGERS, POINTER, Writer};

const PREDICATES: [IntPred; 12] = {
    use IntPred::*;
    [Eq, Eq, Ne, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge]
};

impl Writer<'_> {
    /// Mostly a small number, else one near the end of a type.
    pub fn number(&mut self, ty: Type) -> i128 {
        let near = self.rng.i128(-1..=1);
        match self.rng.u32(..20) {
            0 => Int::signed_max(ty.bits()).signed() + near,
            1 => (1 << self.rng.u32(..ty.bits())) + near,
            2..=4 => self.rng.i128(-20..50),
            _ => self.rng.i128(-1..5),
        }
    }

    pub fn constant(&mut self, ty: Type) -> Value {
        let number = self.number(ty);
        self.build.int(ty, number)
    }

    /// An integer variable, or the counter of a loop.
    pub fn variable(&mut self, ty: Type) -> Value {
        let has_counter = self.variables.len() > FUEL + 1;
        let index = match has_counter && self.chance(30) {
            true => self.rng.usize(FUEL + 1..self.variables.len()),
            false => self.rng.usize(..INTEGERS),
        };
        self.convert(self.variables[index], ty)
    }

    pub fn convert(&mut self, value: Value, ty: Type) -> Value {
        let signed = self.rng.bool();
        self.build.resize(value, ty, signed)
    }

    pub fn expression(&mut self, ty: Type, depth: u32) -> Value {
        if depth == 0 {
            return if self.chance(35) { self.constant(ty) } else { self.variable(ty) };
        }
        let depth = self.rng.u32(..depth);
        match self.rng.u32(..24) {
            0..=4 => self.wrapping_operation(ty, depth),
            5..=8 => self.checked_operation(ty, depth),
            9 => self.division(ty, depth),
            10 => self.shift(ty, depth),
            11 | 12 => self.choice(ty, depth),
            13 => self.poison_in_check(ty, depth),
            14 => {
                let (op, operand) = (
                    self.pick(&[UnOp::Abs, UnOp::Ctpop, UnOp::Ctlz, UnOp::Cttz]),
                    self.expression(ty, depth),
                );
                self.build.unary(op, operand)
            }
            15 => {
                let other = self.integer_type();
                let operand = self.expression(other, depth + 1);
                self.convert(operand, ty)
            }
            16 => {
                let condition = self.condition(depth);
                self.convert(condition, ty)
            }
            17..=20 => self.load(ty),
            21 => {
                let input = self.call(self.world.next, &[]);
                self.convert(input, ty)
            }
            _ => self.call_helper(ty),
        }
    }

    fn operands(&mut self, ty: Type, depth: u32) -> [Value; 2] {
        let first = if depth == 0 { self.variable(ty) } else { self.expression(ty, depth) };
        [first, self.expression(ty, depth)]
    }

    fn wrapping_operation(&mut self, ty: Type, depth: u32) -> Value {
        use BinOp::*;
        let op = self
            .pick(&[Add, Add, Add, Sub, Sub, Mul, And, And, Or, Xor, SMin, SMax, UMin, UMax, Rotl]);
        let [a, b] = self.operands(ty, depth);
        self.build.binary(op, a, b)
    }

    pub fn check(&mut self, kind: CheckKind, a: Value, b: Value) {
        self.new_position();
        self.build.check(kind, a, b);
    }

    /// Signed arithmetic as the front end writes it.
    pub fn checked(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        let kind = match op {
            BinOp::Add => CheckKind::Add,
            BinOp::Sub if self.build.func.as_int(a).is_some_and(Int::is_zero) => CheckKind::Neg,
            BinOp::Sub => CheckKind::Sub,
            _ => CheckKind::Mul,
        };
        self.check(kind, a, b);
        self.build.binary_with(op, Flags::NSW, a, b)
    }

    /// Checks are of at least 32 bits, so narrower operands are promoted.
    fn checked_operation(&mut self, ty: Type, depth: u32) -> Value {
        let op = self.pick(&[BinOp::Add, BinOp::Add, BinOp::Sub, BinOp::Mul]);
        let promoted = ty.max(Type::I32);
        let operands = self.operands(ty, depth).map(|value| self.convert(value, promoted));
        let [a, b] = operands.map(|value| {
            if self.chance(self.daring * 2 + 40) {
                value
            } else {
                self.build.binary_imm(BinOp::And, value, 1023)
            }
        });
        let result = self.checked(op, a, b);
        self.build.resize(result, ty, true)
    }

    fn division(&mut self, ty: Type, depth: u32) -> Value {
        let op = self.pick(&[BinOp::SDiv, BinOp::UDiv, BinOp::SRem, BinOp::URem]);
        let promoted = ty.max(Type::I32);
        let [a, mut b] = self.operands(promoted, depth);
        if !self.dares() {
            let number = self.number(promoted);
            b = if self.rng.bool() {
                self.build.int(promoted, number.max(2))
            } else {
                self.build.binary_imm(BinOp::Or, b, 1)
            };
        }
        let zero = self.build.int(promoted, 0);
        self.check(CheckKind::ZeroDivisor, b, zero);
        match op {
            BinOp::SDiv => self.check(CheckKind::Div, a, b),
            BinOp::SRem => self.check(CheckKind::Rem, a, b),
            _ => {}
        }
        let result = self.build.binary(op, a, b);
        self.build.resize(result, ty, true)
    }

    fn shift(&mut self, ty: Type, depth: u32) -> Value {
        let op = self.pick(&[BinOp::Shl, BinOp::LShr, BinOp::AShr]);
        let [a, mut count] = self.operands(ty, depth);
        if !self.dares() {
            count = self.build.binary_imm(BinOp::And, count, (ty.bits() - 1).into());
        }
        let width = self.build.int(ty, ty.bits().into());
        self.check(CheckKind::Shift { signed: true }, count, width);
        self.build.binary(op, a, count)
    }

    fn choice(&mut self, ty: Type, depth: u32) -> Value {
        let condition = self.condition(depth);
        let [a, b] = if self.chance(40) {
            [self.constant(ty), self.constant(ty)]
        } else {
            self.operands(ty, depth)
        };
        self.build.select(condition, a, b)
    }

    /// An operation that may give poison, in a select that takes it only if it does not. The
    /// select may also depend on a comparison of the poison that another operand overrules.
    fn poison_in_check(&mut self, ty: Type, depth: u32) -> Value {
        use OverflowOp::*;
        let op = self.pick(&[SAdd, UAdd, SSub, USub, SMul, UMul]);
        let [a, b] = self.operands(ty, depth);
        let risky = self.build.binary_with(op.wrapping(), op.flag(), a, b);
        if self.dares() && self.chance(20) {
            return risky;
        }
        let pair =
            self.build.insert(Op::Overflowing(op, [a, b]), Type::Pair(ty.lane(), Scalar::I1));
        let mut is_refused = self.build.extract(pair.value(), 1);
        if self.rng.bool() {
            let (pred, other, yes) =
                (self.pick(&PREDICATES), self.expression(ty, 0), self.build.func.bool(true));
            let comparison = self.build.icmp(pred, risky, other);
            is_refused = self.build.select(is_refused, yes, comparison);
        }
        let fallback = if self.rng.bool() {
            self.build.extract(pair.value(), 0)
        } else {
            self.expression(ty, 0)
        };
        self.build.select(is_refused, fallback, risky)
    }

    pub fn call_helper(&mut self, ty: Type) -> Value {
        if self.world.helpers.is_empty() {
            return self.variable(ty);
        }
        let helper = self.pick(&self.world.helpers);
        let args =
            [self.expression(Type::I32, 0), self.expression(Type::I32, 0), self.variables[POINTER]];
        let result = self.call(helper, &args);
        self.convert(result, ty)
    }

    pub fn float_expression(&mut self) -> Value {
        let (old, integer) = (self.variables[FLOAT], self.expression(Type::I8, 1));
        let other = self.build.cast(CastOp::SiToFp, integer, Type::F64);
        let op = self.pick(&[BinOp::FAdd, BinOp::FSub, BinOp::FMul, BinOp::FDiv]);
        self.build.binary(op, old, other)
    }

    pub fn condition(&mut self, depth: u32) -> Value {
        match self.rng.u32(..if depth == 0 { 17 } else { 22 }) {
            0..=8 => self.test_of_variable(),
            9 | 10 => self.variables[FLAG],
            11 => {
                let pred = self.pick(&[IntPred::Eq, IntPred::Ne]);
                self.build.icmp_imm(pred, self.variables[POINTER], 0)
            }
            12 if self.chance(40) => {
                use FloatPred::*;
                let (pred, other) =
                    (self.pick(&[Oeq, Une, Olt, Ogt, Uge, Ole]), self.float_expression());
                self.build.fcmp(pred, self.variables[FLOAT], other)
            }
            12..=16 => {
                let ty = self.ty(self.variables[0]);
                let (pred, [a, b]) = (self.pick(&PREDICATES), self.operands(ty, depth));
                self.build.icmp(pred, a, b)
            }
            17 => {
                let (loaded, pred) = (self.load(Type::I32), self.pick(&PREDICATES));
                let bound = self.constant(Type::I32);
                self.build.icmp(pred, loaded, bound)
            }
            _ => self.combination(depth - 1),
        }
    }

    /// Compares a variable with a constant, often much as it was compared before.
    fn test_of_variable(&mut self) -> Value {
        let (mut index, mut pred) = (self.rng.usize(..INTEGERS), self.pick(&PREDICATES));
        let mut bound = self.number(self.ty(self.variables[index]));
        if !self.earlier_tests.is_empty() && self.chance(60) {
            let earlier = self.earlier_tests[self
                .rng
                .usize(self.earlier_tests.len().saturating_sub(3)..self.earlier_tests.len())];
            (index, bound) = (earlier.0, earlier.2 + self.pick(&[0, 0, 0, 1, -1]));
            pred = if self.rng.bool() { earlier.1 } else { pred };
        }
        self.earlier_tests.push((index, pred, bound));
        self.build.icmp_imm(pred, self.variables[index], bound)
    }

    fn combination(&mut self, depth: u32) -> Value {
        let (a, b) = (self.condition(depth), self.condition(depth));
        let (yes, no) = (self.build.func.bool(true), self.build.func.bool(false));
        match self.rng.u32(..7) {
            0 => self.build.binary(BinOp::And, a, b),
            1 => self.build.binary(BinOp::Or, a, b),
            2 => self.build.binary(BinOp::Xor, a, b),
            3 => self.build.select(a, b, no),
            4 => self.build.select(a, yes, b),
            5 => self.build.freeze(a),
            _ => self.build.not(a),
        }
    }
}
