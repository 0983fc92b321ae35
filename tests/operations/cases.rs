//! The operations to try, and arguments that are likely to find their faults.

use fastrand::Rng;
use jib_ir::interp::Datum;
use jib_ir::{
    BinOp, Builder, CastOp, CheckKind, CheckTest, FloatPred, Int, IntPred, Op, OverflowOp, Scalar,
    Type, UnOp, Value,
};

type Body = dyn Fn(&mut Builder, &[Value]) -> Value + Send + Sync;

/// A small function.
pub struct Case {
    pub name: String,
    pub params: Vec<Type>,
    pub result: Type,
    pub body: Box<Body>,
}

const INTEGERS: [Scalar; 6] =
    [Scalar::I1, Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64, Scalar::I128];
const FLOATS: [Scalar; 2] = [Scalar::F32, Scalar::F64];
const LANES: [Scalar; 6] =
    [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64, Scalar::F32, Scalar::F64];
const CONSTANTS: [i128; 14] = [0, 1, -1, 2, -2, 3, 7, 9, 10, 17, 24, 100, -1000, 0x7fff_ffff];

#[derive(Default)]
struct Cases(Vec<Case>);

/// Every case.
pub fn all() -> Vec<Case> {
    let mut cases = Cases::default();
    for lane in INTEGERS.into_iter().chain(FLOATS) {
        for ty in shapes(lane) {
            cases.arithmetic(ty);
            cases.comparisons(ty);
            cases.casts(ty);
            if ty.is_vector() {
                cases.lane_moves(ty);
            }
        }
    }
    for ty in INTEGERS.map(Type::from) {
        cases.overflows(ty);
        cases.switches(ty);
    }
    for ty in [Type::I32, Type::I64, Type::I128] {
        cases.checks(ty);
    }
    for count in [2, 4, 16] {
        cases.masks(count);
        cases.idioms(count);
    }
    cases.0
}

/// The scalar, and vectors from a fraction of a register to several.
fn shapes(lane: Scalar) -> Vec<Type> {
    let counts: &[u8] = if lane == Scalar::I128 { &[] } else { &[1, 2, 4, 8, 16] };
    counts.iter().map(|&count| Type::Vector(lane, count)).chain([lane.into()]).collect()
}

fn emit(builder: &mut Builder, op: Op, ty: Type) -> Value {
    builder.insert(op, ty).value()
}

/// `if_true` or `if_false`, by a branch and a phi; `likely` is the heavier edge.
fn diamond(builder: &mut Builder, condition: Value, arms: [Value; 2], likely: usize) -> Value {
    let (from, join) = (builder.block(), builder.func.add_block());
    builder.branch(condition, join, join);
    builder.func.set_weights(from, &[[9, 1], [1, 9]][likely]);
    builder.switch_to(join);
    builder.func.add_phi_of(join, builder.func.ty(arms[0]), arms.to_vec()).value()
}

impl Cases {
    fn add(
        &mut self,
        what: String,
        params: &[Type],
        result: Type,
        body: impl Fn(&mut Builder, &[Value]) -> Value + Send + Sync + 'static,
    ) {
        let name = format!("{what} of {} to {result}", params[0]);
        self.0.push(Case { name, params: params.to_vec(), result, body: Box::new(body) });
    }

    fn arithmetic(&mut self, ty: Type) {
        use BinOp::*;
        use UnOp::*;
        let (mut binary, mut unary) =
            (vec![FAdd, FSub, FMul, FDiv, CopySign], vec![FNeg, FAbs, Sqrt, Floor, Ceil, FTrunc]);
        if ty.lane().is_int() {
            binary = vec![Add, Sub, Mul, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, LShr, AShr];
            binary.extend([Rotl, SMin, SMax, UMin, UMax, SAddSat, UAddSat, SSubSat, USubSat]);
            binary
                .extend([SMulHigh, UMulHigh].into_iter().filter(|_| (8..=64).contains(&ty.bits())));
            unary = vec![Abs, Ctlz, Cttz, Ctpop];
            unary.extend((ty.bits() >= 16).then_some(Bswap));
        }
        for op in unary {
            self.add(format!("{op:?}"), &[ty], ty, move |b, x| b.unary(op, x[0]));
        }
        for op in binary {
            self.add(format!("{op:?}"), &[ty, ty], ty, move |b, x| b.binary(op, x[0], x[1]));
            let constants = if op == Mul && !ty.is_vector() { &CONSTANTS[..] } else { &[3] };
            for &constant in constants {
                self.add(format!("{op:?} {constant}"), &[ty], ty, move |b, x| {
                    b.binary_imm(op, x[0], constant)
                });
            }
            if ty.is_vector() && matches!(op, Shl | LShr | AShr | Rotl) {
                self.add(format!("{op:?} splat"), &[ty, ty.lane().into()], ty, move |b, x| {
                    let count = emit(b, Op::Splat(x[1]), ty);
                    b.binary(op, x[0], count)
                });
            }
            if ty.is_vector() && op.is_associative() {
                let lane = ty.lane().into();
                self.add(format!("reduce {op:?}"), &[ty], lane, move |b, x| {
                    emit(b, Op::Reduce(op, x[0]), lane)
                });
            }
        }
    }

    fn comparisons(&mut self, ty: Type) {
        if ty.lane().is_int() {
            use IntPred::*;
            for pred in [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge] {
                self.conditions(format!("{pred:?}"), ty, move |b, x| b.icmp(pred, x[0], x[1]));
            }
        } else {
            use FloatPred::*;
            for pred in [Oeq, One, Olt, Ole, Ogt, Oge, Ord, Ueq, Une, Ult, Ule, Ugt, Uge, Uno] {
                self.conditions(format!("{pred:?}"), ty, move |b, x| b.fcmp(pred, x[0], x[1]));
            }
        }
    }

    /// A comparison as a value, under a select, and under branches that lean each way.
    fn conditions(
        &mut self,
        what: String,
        ty: Type,
        compare: impl Fn(&mut Builder, &[Value]) -> Value + Copy + Send + Sync + 'static,
    ) {
        self.add(what.clone(), &[ty, ty], ty.with_lane(Scalar::I1), compare);
        self.add(format!("select {what}"), &[ty, ty], ty, move |b, x| {
            let condition = compare(b, x);
            b.select(condition, x[0], x[1])
        });
        for likely in (0..2).filter(|_| ty.member_count() <= 2) {
            self.add(format!("branch {likely} {what}"), &[ty, ty], ty, move |b, x| {
                let mut condition = compare(b, x);
                if ty.is_vector() {
                    condition = emit(b, Op::Reduce(BinOp::Or, condition), Type::I1);
                }
                let (condition, zero) = (b.not(condition), b.int(ty, 0));
                diamond(b, condition, [x[0], zero], likely)
            });
        }
    }

    fn casts(&mut self, from: Type) {
        let lanes = INTEGERS.into_iter().chain(FLOATS);
        for lane in lanes.filter(|&lane| lane != Scalar::I128 || !from.is_vector()) {
            let is_wider = lane.bits() > from.bits();
            let mut ops = match (from.lane().is_int(), lane.is_int()) {
                _ if lane == from.lane() => vec![],
                (true, true) if is_wider => vec![CastOp::ZExt, CastOp::SExt],
                (true, true) => vec![CastOp::Trunc],
                (true, false) => vec![CastOp::SiToFp, CastOp::UiToFp],
                (false, true) => vec![CastOp::FpToSi, CastOp::FpToUi],
                (false, false) if is_wider => vec![CastOp::FpExt],
                (false, false) => vec![CastOp::FpTrunc],
            };
            ops.extend(
                (lane != from.lane() && lane.bits() == from.bits()).then_some(CastOp::Bitcast),
            );
            let to = from.with_lane(lane);
            for op in ops {
                self.add(format!("{op:?}"), &[from], to, move |b, x| b.cast(op, x[0], to));
                // A load does an extension itself.
                if matches!(op, CastOp::ZExt | CastOp::SExt) {
                    self.add(format!("{op:?} in registers"), &[from], to, move |b, x| {
                        let computed = b.not(x[0]);
                        b.cast(op, computed, to)
                    });
                }
            }
        }
    }

    fn lane_moves(&mut self, ty: Type) {
        let (lane, count) = (Type::from(ty.lane()), ty.member_count() as u8);
        self.add("splat".into(), &[lane], ty, move |b, x| emit(b, Op::Splat(x[0]), ty));
        self.add("choose".into(), &[ty, ty, Type::I1], ty, move |b, x| b.select(x[2], x[0], x[1]));
        for at in [0, count - 1] {
            self.add(format!("extract {at}"), &[ty], lane, move |b, x| b.extract(x[0], at));
            self.add(format!("insert {at}"), &[ty, lane], ty, move |b, x| {
                emit(b, Op::Insert([x[0], x[1]], at), ty)
            });
        }
        if let Some(whole) = Type::int(8 * ty.bytes() as u32).filter(|_| lane != Type::I1) {
            self.add("pack".into(), &[ty], whole, move |b, x| b.cast(CastOp::Bitcast, x[0], whole));
            self.add("unpack".into(), &[whole], ty, move |b, x| b.cast(CastOp::Bitcast, x[0], ty));
        }
        let mut random = Rng::with_seed(count.into());
        let shuffles: [Box<[u8]>; 7] = [
            (0..count).rev().collect(),
            (0..count).map(|at| 2 * at + 1).collect(),
            (count - 1..2 * count - 1).collect(),
            (count / 2..count).collect(),
            (0..2 * count).collect(),
            (0..2 * count).map(|at| at / 2 + at % 2 * count).collect(),
            (0..count).map(|_| random.u8(..2 * count)).collect(),
        ];
        for lanes in shuffles {
            let to = Type::Vector(ty.lane(), lanes.len() as u8);
            self.add(format!("shuffle {lanes:?}"), &[ty, ty], to, move |b, x| {
                emit(b, Op::Shuffle([x[0], x[1]], lanes.clone()), to)
            });
        }
    }

    /// Masks of one width that meet masks and lanes of another.
    fn masks(&mut self, count: u8) {
        for first in LANES[..4].iter().map(|&lane| Type::Vector(lane, count)) {
            for second in LANES.map(|lane| Type::Vector(lane, count)) {
                self.add("mixed masks".into(), &[first, second, second], second, move |b, x| {
                    let negative = b.icmp_imm(IntPred::Slt, x[0], 0);
                    let less = match second.lane().is_int() {
                        true => b.icmp(IntPred::Ult, x[1], x[2]),
                        false => b.fcmp(FloatPred::Olt, x[1], x[2]),
                    };
                    let (differ, zero) = (b.binary(BinOp::Xor, negative, less), b.int(second, 0));
                    let any = emit(b, Op::Reduce(BinOp::Or, differ), Type::I1);
                    let kept = b.select(negative, zero, x[2]);
                    let carried = diamond(b, any, [differ, less], 0);
                    b.select(carried, x[1], kept)
                });
            }
        }
    }

    /// The combinations that have instructions of their own.
    fn idioms(&mut self, count: u8) {
        let (bytes, longs) = (Type::Vector(Scalar::I8, count), Type::Vector(Scalar::I64, count));
        for ty in [Scalar::I16, Scalar::I32].map(|lane| Type::Vector(lane, count)) {
            let (floor, cap) = ((BinOp::SMax, 0), (BinOp::SMin, 255));
            for steps in [[floor, cap], [cap, floor], [floor, (BinOp::UMin, 255)]] {
                self.add(format!("clamp {steps:?}"), &[ty], bytes, move |b, x| {
                    let clamped =
                        steps.iter().fold(x[0], |x, &(op, limit)| b.binary_imm(op, x, limit));
                    b.cast(CastOp::Trunc, clamped, bytes)
                });
            }
            for signs in [[false, false], [false, true], [true, true]] {
                self.add(
                    format!("product {signs:?}"),
                    &[ty, ty, ty.lane().into()],
                    longs,
                    move |b, x| {
                        let (first, second) =
                            (b.resize(x[0], longs, signs[0]), b.resize(x[1], longs, signs[1]));
                        let factor = b.resize(x[2], Type::I64, signs[1]);
                        let factors = [
                            second,
                            emit(b, Op::Splat(factor), longs),
                            b.int(longs, -7),
                            b.int(longs, 1 << 31),
                        ];
                        factors.into_iter().fold(first, |sum, factor| {
                            let product = b.binary(BinOp::Mul, first, factor);
                            b.binary(BinOp::Add, sum, product)
                        })
                    },
                );
            }
        }
    }

    fn overflows(&mut self, ty: Type) {
        use OverflowOp::*;
        for op in [SAdd, UAdd, SSub, USub, SMul, UMul] {
            for (member, result) in [(0, ty), (1, Type::I1)] {
                self.add(format!("{op:?} member {member}"), &[ty, ty], result, move |b, x| {
                    let pair = emit(
                        b,
                        Op::Overflowing(op, [x[0], x[1]]),
                        Type::Pair(ty.lane(), Scalar::I1),
                    );
                    b.extract(pair, member)
                });
            }
        }
    }

    /// Each check with the operation that it guards, on variables and with a constant on each side.
    fn checks(&mut self, ty: Type) {
        use CheckKind::*;
        for kind in
            [Index { signed: true }, EndIndex { signed: false }, Add, Sub, Mul, Div, ZeroDivisor]
        {
            let constants = CONSTANTS.into_iter().chain([Int::signed_min(ty.bits()).signed()]);
            let fixed = constants.flat_map(|constant| [Some((0, constant)), Some((1, constant))]);
            for fixed in fixed.chain([None]) {
                self.add(format!("check {kind:?} {fixed:?}"), &[ty, ty], ty, move |b, x| {
                    let mut args = [x[0], x[1]];
                    if let Some((side, constant)) = fixed {
                        args[side] = b.int(ty, constant);
                    }
                    b.check(kind, args[0], args[1]);
                    match kind.test() {
                        CheckTest::Fits(op) => b.binary(op.wrapping(), args[0], args[1]),
                        _ => args[0],
                    }
                });
            }
        }
    }

    fn switches(&mut self, ty: Type) {
        for seed in 0..60 {
            self.add(format!("switch {seed}"), &[ty], Type::I32, move |b, x| {
                let mut random = Rng::with_seed(seed);
                let (from, join) = (b.block(), b.func.add_block());
                let mut cases: Vec<Int> = Vec::new();
                for _ in 0..random.usize(..[4, 12, 60][seed as usize % 3]) {
                    let case = sample(&mut random, ty.lane());
                    cases.extend((!cases.contains(&case)).then_some(case));
                }
                b.switch(x[0], join, &cases.iter().map(|&case| (case, join)).collect::<Vec<_>>());
                let weights: Vec<u64> = (0..=cases.len()).map(|_| 1 << random.u32(..9)).collect();
                b.func.set_weights(from, &weights);
                let outcomes = random.i128(2..9);
                let inputs =
                    weights.iter().map(|_| b.int(Type::I32, random.i128(0..outcomes))).collect();
                b.switch_to(join);
                b.func.add_phi_of(join, Type::I32, inputs).value()
            });
        }
    }
}

impl Case {
    /// A datum for each lane of each parameter.
    pub fn arguments(&self, random: &mut Rng) -> Vec<Datum> {
        // With one zero among its divisors, a vector would teach nothing.
        let divides = self.name.contains("Div of <") || self.name.contains("Rem of <");
        let lanes = self.params.iter().flat_map(|ty| vec![ty.lane(); ty.member_count()]);
        let mut draw = |lane| {
            let mut samples = std::iter::repeat_with(|| sample(random, lane));
            samples.find(|int| !divides || !int.is_zero())
        };
        lanes.map(&mut draw).collect()
    }
}

fn sample(random: &mut Rng, lane: Scalar) -> Int {
    let width = lane.bits();
    let sign = if random.bool() { 1 } else { -1 };
    if lane.is_float() {
        let size = match random.u8(..5) {
            0 => random.choice([0.0, 0.5, 1.0, f64::INFINITY, f64::NAN]).unwrap(),
            1 => 2f64.powi(random.choice([7, 8, 15, 16, 31, 32, 63, 64, 127, 128]).unwrap()),
            2 => random.f64() * 2f64.powi(random.i32(0..130)),
            _ => f64::from(random.u32(..1200)) / 4.0,
        };
        return Int::from_float(width, size * f64::from(sign));
    }
    let near = match random.u8(..6) {
        0 => random.i128(..),
        1 => 1 << random.u32(..width),
        2 => Int::signed_max(width).signed() / random.choice([1, 1, 2, 3, 7, 10]).unwrap(),
        3 => 0,
        _ => return Int::new(width, random.i128(0..width.max(2).into())),
    };
    Int::new(width, near.wrapping_mul(sign.into()).wrapping_add(random.i128(-2..=2)))
}
