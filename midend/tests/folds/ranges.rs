//! Each rule for ranges and known bits against the evaluator, on every member of its operands: for
//! all ranges of three bits, and for a sample of those of eight.

use fastrand::Rng;
use jib_ir::{BinOp, CastOp, CheckTest, Flags, Int, IntPred, OverflowOp, UnOp, eval};
use jib_midend::analysis::{KnownBits, Range};
use rayon::prelude::*;

const SAMPLED_PAIRS: usize = 400;

const PREDICATES: [IntPred; 10] = {
    use IntPred::*;
    [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge]
};

fn binary_operations() -> Vec<(BinOp, Flags)> {
    use BinOp::*;
    let wrapping =
        [Add, Sub, Mul, Shl].into_iter().flat_map(|op| no_wrap_flags().map(|flags| (op, flags)));
    let plain = [SDiv, UDiv, SRem, URem, And, Or, Xor, LShr, AShr, Rotl, SMin, SMax, UMin, UMax]
        .into_iter()
        .chain([SAddSat, UAddSat, SSubSat, USubSat, SMulHigh, UMulHigh]);
    wrapping.chain(plain.map(|op| (op, Flags::empty()))).chain([(Or, Flags::DISJOINT)]).collect()
}

fn no_wrap_flags() -> [Flags; 4] {
    [Flags::empty(), Flags::NSW, Flags::NUW, Flags::NSW | Flags::NUW]
}

/// A range, with its members as the test counts them.
#[derive(Clone)]
struct Set {
    range: Range,
    members: Vec<Int>,
}

impl Set {
    fn new(width: u32, negative: (i128, i128), natural: (i128, i128)) -> Self {
        let range = Range::signed(width, negative.0, negative.1)
            .union(Range::signed(width, natural.0, natural.1));
        let members =
            (negative.0..=negative.1).chain(natural.0..=natural.1).map(|n| Int::new(width, n));
        Self { range, members: members.collect() }
    }

    fn bits(&self) -> KnownBits {
        self.members
            .iter()
            .map(|&member| KnownBits::constant(member))
            .reduce(KnownBits::either)
            .unwrap()
    }
}

fn pairs() -> Vec<(Set, Set)> {
    let spans = |start: i128| {
        (start..start + 4)
            .flat_map(move |low| (low..start + 4).map(move |high| (low, high)))
            .chain([(1, 0)])
    };
    let narrow =
        spans(-4).flat_map(|negative| spans(0).map(move |natural| Set::new(3, negative, natural)));
    let narrow: Vec<Set> = narrow.collect();
    let mut rng = Rng::with_seed(8);
    let mut span = |start: i128| {
        let length = [-1, 0, 1, 7, 40, 127][rng.usize(..6)].min(rng.i128(0..128));
        let low = start + [0, 127 - length, rng.i128(0..=127 - length)][rng.usize(..3)];
        (low, low + length)
    };
    let mut byte = || Set::new(8, span(-128), span(0));
    let all = narrow.iter().flat_map(|a| narrow.iter().map(|b| (a.clone(), b.clone())));
    let mut pairs: Vec<(Set, Set)> =
        all.chain((0..SAMPLED_PAIRS).map(|_| (byte(), byte()))).collect();
    pairs.retain(|(a, b)| !a.members.is_empty() && !b.members.is_empty());
    pairs
}

fn has_bits(known: KnownBits, value: Int) -> bool {
    known.zeros & value.unsigned() == 0 && known.ones & !value.unsigned() == 0
}

fn members<'s>(a: &'s Set, b: &'s Set) -> impl Iterator<Item = (Int, Int)> + 's {
    a.members.iter().flat_map(|&x| b.members.iter().map(move |&y| (x, y)))
}

#[test]
fn results_of_two_operands_lie_in_their_range_and_have_their_bits() {
    let operations = binary_operations();
    pairs().par_iter().for_each(|(a, b)| {
        for &(op, flags) in &operations {
            let (range, bits) =
                (a.range.binary(op, flags, b.range), a.bits().binary(op, flags, b.bits()));
            for result in members(a, b).filter_map(|(x, y)| eval::binary(op, flags, x, y).ok()) {
                let is_covered = range.contains(result) && has_bits(bits, result);
                assert!(
                    is_covered,
                    "{op:?} {flags:?} of {:?} and {:?} gives {result:?}",
                    a.range, b.range
                );
            }
        }
    });
}

#[test]
fn tests_are_decided_only_if_all_members_agree_and_refining_keeps_those_that_pass() {
    use OverflowOp::*;
    let overflows = [SAdd, UAdd, SSub, USub, SMul, UMul].map(CheckTest::Fits);
    let tests =
        [&PREDICATES.map(CheckTest::Holds)[..], &overflows, &[CheckTest::QuotientFits]].concat();
    pairs().par_iter().for_each(|(a, b)| {
        for &test in &tests {
            let verdict = a.range.passes(test, b.range);
            let refined = if let CheckTest::Holds(pred) = test {
                a.range.refined(pred, b.range)
            } else {
                a.range
            };
            for (x, y) in members(a, b) {
                let passes = test.passes(x, y);
                let is_right = verdict != Some(!passes) && (!passes || refined.contains(x));
                assert!(is_right, "{test:?} of {x:?} in {:?} and {y:?} in {:?}", a.range, b.range);
            }
        }
        let (widened, common) = (a.range.widened(b.range), a.range.intersect(b.range));
        assert!(a.members.iter().chain(&b.members).all(|&member| widened.contains(member)));
        assert!(
            a.members.iter().all(|member| common.contains(*member) == b.members.contains(member))
        );
    });
}

#[test]
fn results_of_one_operand_lie_in_their_range() {
    let plain = [UnOp::Abs, UnOp::Ctlz, UnOp::Cttz, UnOp::Ctpop].map(|op| (op, Flags::empty()));
    for (Set { range, members }, _) in pairs() {
        let width = range.width();
        let extensions = [
            (CastOp::SExt, Flags::empty()),
            (CastOp::ZExt, Flags::empty()),
            (CastOp::ZExt, Flags::NNEG),
        ];
        let casts = no_wrap_flags().map(|flags| (CastOp::Trunc, flags, width / 2 + 1));
        for member in members {
            for (op, flags) in plain.into_iter().chain([(UnOp::Abs, Flags::NSW)]) {
                let result = eval::unary(op, flags, member);
                assert!(
                    result.is_err() || range.unary(op, flags).contains(result.unwrap()),
                    "{op:?} of {member:?} in {range:?}"
                );
            }
            for (op, flags, to) in
                casts.into_iter().chain(extensions.map(|(op, flags)| (op, flags, 2 * width)))
            {
                let result = eval::cast(op, flags, member, to);
                assert!(
                    result.is_err() || range.cast(op, flags, to).contains(result.unwrap()),
                    "{op:?} {flags:?} of {member:?} in {range:?}"
                );
            }
            assert!(
                has_bits(KnownBits::of_range(range), member)
                    && KnownBits::of_range(range).range().contains(member)
            );
        }
    }
}
