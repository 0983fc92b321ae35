//! Words that are put together from bytes: one load, or one byte swap.
//!
//! ```text
//! p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]      =>      bswap(load i32 p)
//! ```

use jib_ir::{BinOp, Builder, CastOp, Function, Inst, Op, Type, UnOp, Value};

use super::{Rewrite, Rules};
use crate::analysis::alias::Address;

/// The operations that are looked through for one word.
const STEP_BUDGET: u32 = 48;
/// The instructions that may lie between the first load and the word.
const MAX_DISTANCE: usize = 64;

/// For each byte of a word, lowest first, the value and the byte of it that it is; none for zero.
type Bytes = [Option<(Value, u8)>; 8];

impl Rules<'_> {
    /// Tries the `or` that is being visited.
    pub(super) fn assembled_bytes(&mut self) -> Option<Rewrite> {
        let func = self.func();
        if self.ty.bits() > 64 {
            return None;
        }
        let bytes = bytes_of(func, self.value, &mut { STEP_BUDGET });
        let lowest = bytes.iter().position(Option::is_some)?;
        let parts: Vec<(Value, u8)> = bytes[lowest..].iter().map_while(|&byte| byte).collect();
        let word = Type::int(8 * parts.len() as u32).filter(|_| parts.len() > 1)?;
        if bytes.iter().flatten().count() != parts.len() || parts[0].0 == self.value {
            return None;
        }
        let whole = if parts.iter().all(|part| part.0 == parts[0].0) {
            self.reordered(&parts, word)?
        } else {
            self.loaded(&parts, word)?
        };
        let wide = self.build.resize(whole, self.ty, false);
        Some(Rewrite::Value(self.build.binary_imm(BinOp::Shl, wide, 8 * lowest as i128)))
    }

    /// The bytes of one value, in order or reversed.
    fn reordered(&mut self, parts: &[(Value, u8)], word: Type) -> Option<Value> {
        let positions: Vec<i64> = parts.iter().map(|&(_, byte)| byte.into()).collect();
        let (first, is_swapped) = run_of(&positions)?;
        let shifted = self.build.binary_imm(BinOp::LShr, parts[0].0, (8 * first).into());
        let part = self.build.resize(shifted, word, false);
        Some(if is_swapped { self.build.unary(UnOp::Bswap, part) } else { part })
    }

    /// Neighbouring bytes of memory, as one load where the last of them was loaded.
    fn loaded(&mut self, parts: &[(Value, u8)], word: Type) -> Option<Value> {
        let func = self.func();
        let address_of = |load: Value| match *func.as_op(load)? {
            Op::Load { address, volatile: false } => Some(address),
            _ => None,
        };
        let anchor = address_of(parts[0].0)?;
        let origin = Address::of(func, anchor);
        let position = |&(load, byte): &(Value, u8)| {
            origin.distance_to(&Address::of(func, address_of(load)?))?.checked_add(byte.into())
        };
        let (first, is_swapped) =
            run_of(&parts.iter().map(position).collect::<Option<Vec<i64>>>()?)?;
        let last_load = last_of_undisturbed(func, func.as_inst(self.value)?, parts)?;
        let after = func.next_inst(last_load)?;
        let build = &mut Builder::before(self.build.func, after);
        let address = build.offset(anchor, first);
        let whole = build.load(word, address);
        Some(if is_swapped { build.unary(UnOp::Bswap, whole) } else { whole })
    }
}

/// The least of positions that rise or fall by one, and whether they fall.
fn run_of(positions: &[i64]) -> Option<(i64, bool)> {
    let steps_by =
        |step: i64| positions.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == step);
    (steps_by(1) || steps_by(-1))
        .then(|| (positions[0].min(positions[positions.len() - 1]), !steps_by(1)))
}

/// The last of some loads shortly before `user`, if nothing between them may write.
fn last_of_undisturbed(func: &Function, user: Inst, parts: &[(Value, u8)]) -> Option<Inst> {
    let (mut missing, mut last) = (parts.len(), None);
    for inst in std::iter::successors(Some(user), |&inst| func.prev_inst(inst)).take(MAX_DISTANCE) {
        let supplied = parts.iter().filter(|part| part.0 == inst.value()).count();
        missing -= supplied;
        if supplied > 0 {
            last = last.or(Some(inst));
        }
        if missing == 0 {
            return last;
        }
        if last.is_some() && func.op(inst).may_write() {
            break;
        }
    }
    None
}

/// Where each byte of an integer of at most 64 bits comes from; at worst, from the integer itself.
fn bytes_of(func: &Function, value: Value, budget: &mut u32) -> Bytes {
    let size = func.ty(value).bytes() as usize;
    let mut bytes = traced(func, value, budget)
        .unwrap_or_else(|| std::array::from_fn(|index| Some((value, index as u8))));
    bytes[size..].fill(None);
    bytes
}

fn traced(func: &Function, value: Value, budget: &mut u32) -> Option<Bytes> {
    *budget = budget.checked_sub(1)?;
    let whole_bytes = |count: Value| {
        let count = func.as_int(count)?.unsigned();
        (count % 8 == 0 && count < 64).then_some(count as usize / 8)
    };
    match *func.as_op(value)? {
        Op::Cast(CastOp::ZExt | CastOp::Trunc, from)
            if (8..=64).contains(&func.ty(from).bits()) =>
        {
            Some(bytes_of(func, from, budget))
        }
        Op::Unary(UnOp::Bswap, from) => {
            let mut bytes = bytes_of(func, from, budget);
            bytes[..func.ty(from).bytes() as usize].reverse();
            Some(bytes)
        }
        Op::Binary(BinOp::Or, [a, b]) => {
            let mut bytes = bytes_of(func, a, budget);
            for (byte, other) in bytes.iter_mut().zip(bytes_of(func, b, budget)) {
                if byte.is_some() && other.is_some() {
                    return None;
                }
                *byte = byte.or(other);
            }
            Some(bytes)
        }
        Op::Binary(BinOp::Shl, [from, count]) => {
            let (count, bytes) = (whole_bytes(count)?, bytes_of(func, from, budget));
            Some(std::array::from_fn(|index| bytes[index.checked_sub(count)?]))
        }
        Op::Binary(BinOp::LShr, [from, count]) => {
            let (count, bytes) = (whole_bytes(count)?, bytes_of(func, from, budget));
            Some(std::array::from_fn(|index| *bytes.get(index + count)?))
        }
        Op::Binary(BinOp::And, [from, mask]) => {
            let mask = (func.as_int(mask)?.unsigned() as u64).to_le_bytes();
            mask.iter().all(|byte| matches!(byte, 0 | 0xff)).then(|| {
                let bytes = bytes_of(func, from, budget);
                std::array::from_fn(|index| bytes[index].filter(|_| mask[index] != 0))
            })
        }
        _ => None,
    }
}
