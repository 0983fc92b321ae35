//! Finds the accesses of a slot, and cuts the slot wherever one of them starts or ends.

use std::ops::Range;

use jib_ir::{Function, Inst, Intrinsic, Op, Type, Value};

use crate::analysis::alias::{constant_size, slot_size};

/// The most pieces into which one block operation is expanded.
const MAX_PIECES_PER_COPY: usize = 40;
/// The longest run of bytes that becomes registers although it is only ever copied.
const MAX_UNTYPED_BYTES: u64 = 32;

/// One use of some bytes of a slot.
pub(super) struct Access {
    pub(super) inst: Inst,
    pub(super) bytes: Range<u64>,
    /// The type that is loaded or stored; none for a block operation.
    pub(super) ty: Option<Type>,
    pub(super) reads: bool,
}

/// The accesses of a slot, unless its address has some other use.
pub(super) fn accesses_of(func: &Function, slot: Value) -> Option<Vec<Access>> {
    let slot_size = slot_size(func, slot)?;
    let mut accesses = Vec::new();
    let mut pending: Vec<(Value, i64)> = vec![(slot, 0)];
    while let Some((pointer, offset)) = pending.pop() {
        for usage in func.uses(pointer) {
            let inst = usage.user;
            let (size, ty, reads) = match *func.op(inst) {
                Op::PtrAdd { .. } if func.use_count(inst.value()) == 0 => continue,
                Op::PtrAdd { args: [_, index], scale, .. } => {
                    let step = (func.as_int(index)?.signed() as i64).checked_mul(scale as i64)?;
                    pending.push((inst.value(), offset.checked_add(step)?));
                    continue;
                }
                Op::Load { volatile: false, .. } => {
                    let ty = func.ty(inst.value());
                    (ty.bytes(), Some(ty), true)
                }
                Op::Store { args: [_, value], volatile: false } if usage.index == 0 => {
                    (func.ty(value).bytes(), Some(func.ty(value)), false)
                }
                Op::Intrinsic(
                    Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset,
                    ref args,
                ) => (constant_size(func, args[2])?, None, usage.index == 1),
                _ => return None,
            };
            let start = u64::try_from(offset).ok().filter(|start| start + size <= slot_size)?;
            accesses.push(Access { inst, bytes: start..start + size, ty, reads });
        }
    }
    Some(accesses)
}

/// Bytes that every access covers entirely or not at all.
pub(super) struct Piece {
    pub(super) bytes: Range<u64>,
    /// What it is held as; none for a long run that stays in memory.
    pub(super) ty: Option<Type>,
    pub(super) is_read: bool,
    /// Its own slot, if it has a type and is read.
    pub(super) slot: Option<Value>,
}

impl Piece {
    pub(super) fn size(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }
}

/// The pieces of one slot, in order.
pub(super) struct Pieces(Vec<Piece>);

impl Pieces {
    /// Cuts a slot, unless that would gain nothing or bloat its block operations.
    pub(super) fn cut(accesses: &[Access]) -> Option<Self> {
        let mut pieces = Self::between_ends(accesses);
        for access in accesses {
            let covered = pieces.indices(&access.bytes);
            match (access.ty, &mut pieces.0[covered]) {
                (None, covered) if covered.len() > MAX_PIECES_PER_COPY => return None,
                // An integer is often just how a copy or the ABI carries a float or a pointer.
                (Some(ty), [only]) if only.ty.is_some_and(Type::is_int) && ty != Type::I1 => {
                    only.ty = Some(ty);
                }
                _ => {}
            }
        }
        let keeps_vector = |access: &Access| {
            access.ty.is_none_or(|ty| {
                let covered = pieces.within(access);
                let has_vector = covered.iter().any(|piece| piece.ty.is_some_and(Type::is_vector));
                !ty.is_vector() && !has_vector || matches!(covered, [only] if only.ty == Some(ty))
            })
        };
        let copies_vector = || {
            accesses.iter().any(|access| access.ty.is_none())
                && accesses.iter().any(|access| access.ty.is_some_and(Type::is_vector))
        };
        let gains = pieces.0.iter().any(|piece| piece.ty.is_some() || !piece.is_read);
        (gains && accesses.iter().all(keeps_vector) && !copies_vector()).then_some(pieces)
    }

    /// Cuts at the ends of all accesses, and then into sizes that integers have.
    fn between_ends(accesses: &[Access]) -> Self {
        // Each end with its change in the number of all accesses, of reads and of typed accesses.
        let mut ends: Vec<(u64, [i32; 3])> = Vec::with_capacity(2 * accesses.len());
        for access in accesses {
            let counts = [1, access.reads.into(), access.ty.is_some().into()];
            ends.extend([(access.bytes.start, counts), (access.bytes.end, counts.map(|n| -n))]);
        }
        ends.sort_unstable_by_key(|&(offset, _)| offset);
        let (mut pieces, mut open) = (Vec::new(), [0; 3]);
        for (&(mut start, change), &(end, _)) in ends.iter().zip(ends.iter().skip(1)) {
            open.iter_mut().zip(change).for_each(|(count, change)| *count += change);
            let [is_used, is_read, is_typed] = open.map(|count| count > 0);
            let has_registers = is_typed || end - start <= MAX_UNTYPED_BYTES;
            while is_used && start < end {
                let widest = if is_typed { 16 } else { 8 };
                let size = if has_registers {
                    widest.min(1 << (end - start).ilog2())
                } else {
                    end - start
                };
                let ty = has_registers.then(|| Type::int(8 * size as u32)).flatten();
                pieces.push(Piece { bytes: start..start + size, ty, is_read, slot: None });
                start += size;
            }
        }
        Self(pieces)
    }

    /// Gives a slot to each piece that needs one.
    pub(super) fn allocate(&mut self, func: &mut Function) {
        for piece in self.0.iter_mut().filter(|piece| piece.ty.is_some() && piece.is_read) {
            piece.slot = Some(func.add_alloca(piece.size(), piece.size() as u32));
        }
    }

    /// The pieces that make up an access.
    pub(super) fn within(&self, access: &Access) -> &[Piece] {
        &self.0[self.indices(&access.bytes)]
    }

    fn indices(&self, bytes: &Range<u64>) -> Range<usize> {
        let first_from = |offset: u64| self.0.partition_point(|piece| piece.bytes.start < offset);
        first_from(bytes.start)..first_from(bytes.end)
    }
}
