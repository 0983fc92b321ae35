//! The expansion of division by a constant.

use jib_ir::{BinOp, Const, Flags, Function, Int, IntPred, Op, Scalar, Type};

use crate::lane::{Case, edge_cases};
use crate::template::function;

const DIVISIONS: [BinOp; 4] = [BinOp::SDiv, BinOp::UDiv, BinOp::SRem, BinOp::URem];

fn divisions(func: &Function) -> usize {
    let divides = |op: &Op| matches!(op, Op::Binary(op, _) if op.is_division());
    func.all_insts().filter(|&inst| divides(func.op(inst))).count()
}

/// Checks all forms of division by one constant, of dividends that keep only the bits of `mask`.
fn check(ty: Type, divisor: Int, mask: i128, dividends: &[Int]) {
    let plain = DIVISIONS.map(|op| (op, Flags::empty(), false));
    let special = [
        (BinOp::SDiv, Flags::EXACT, false),
        (BinOp::UDiv, Flags::EXACT, false),
        (BinOp::URem, Flags::empty(), true),
    ];
    for (op, flags, is_tested) in plain.into_iter().chain(special) {
        let module =
            function(&[ty], if is_tested { ty.with_lane(Scalar::I1) } else { ty }, |builder| {
                let dividend = builder.binary_imm(BinOp::And, builder.func.param(0), mask);
                let divisor = builder.func.constant(ty, Const::Bits(divisor));
                let result = builder.binary_with(op, flags, dividend, divisor);
                if is_tested { builder.icmp_imm(IntPred::Eq, result, 0) } else { result }
            });
        let case = Case::new(module, "expand-division");
        assert!(
            divisions(case.result()) == 0 || ty.bits() > 64,
            "{op:?} by {divisor:?} is still there"
        );
        dividends.iter().for_each(|&dividend| case.compare(&[dividend]));
    }
}

#[test]
fn every_byte_by_every_byte() {
    let all: Vec<Int> = (0..256).map(|value| Int::new(8, value)).collect();
    for ty in [Type::I8, Type::Vector(Scalar::I8, 16)] {
        all[1..].iter().for_each(|&divisor| check(ty, divisor, -1, &all));
    }
}

#[test]
fn wider_types_near_the_multiples_that_matter() {
    let mut random = fastrand::Rng::with_seed(3);
    let vectors = [Type::Vector(Scalar::I16, 8), Type::Vector(Scalar::I32, 4)];
    for ty in [Type::I16, Type::I32, Type::I64, Type::I128].into_iter().chain(vectors) {
        let width = ty.bits();
        let mut any = || Int::new(width, random.i128(..) >> random.u32(128 - width..128));
        let divisors: Vec<Int> =
            edge_cases(width).into_iter().take(24).chain((0..60).map(|_| any())).collect();
        for divisor in divisors.into_iter().filter(|divisor| !divisor.is_zero()) {
            for mask in [-1, any().signed()] {
                // A reciprocal errs first just below the multiples that are furthest from zero.
                let ends = [
                    Int::new(width, mask),
                    Int::signed_max(width),
                    Int::signed_min(width),
                    any(),
                    divisor,
                ];
                let multiples = ends.into_iter().flat_map(|end| {
                    let signed =
                        end.signed().wrapping_sub(end.signed().wrapping_rem(divisor.signed()));
                    [
                        end.signed(),
                        signed,
                        (end.unsigned() - end.unsigned() % divisor.unsigned()) as i128,
                    ]
                });
                let near = multiples
                    .flat_map(|at| [-1, 0, 1].map(|step| Int::new(width, at.wrapping_add(step))));
                check(ty, divisor, mask, &near.collect::<Vec<Int>>());
            }
        }
    }
}

#[test]
fn a_quotient_and_a_remainder_share_one_division() {
    for (first, second) in [(0, 2), (2, 0), (1, 3), (3, 1)] {
        let module = function(&[Type::I8, Type::I8], Type::I8, |builder| {
            let (x, y) = (builder.func.param(0), builder.func.param(1));
            let [a, b] = [first, second].map(|index| builder.binary(DIVISIONS[index], x, y));
            let moved = builder.binary_imm(BinOp::Rotl, a, 3);
            builder.binary(BinOp::Xor, moved, b)
        });
        let case = Case::new(module, "expand-division");
        assert_eq!(divisions(case.result()), 1);
        for y in edge_cases(8) {
            (0..256).for_each(|x| case.compare(&[Int::new(8, x), y]));
        }
    }
}
