//! Memory accesses, checks and intrinsics.

use super::control::{Data, View};
use super::{Datum, Interpreter, Result, Stop, VolatileAccess, defined, undefined, word};
use crate::{AtomicOp, BinOp, Counted, Flags, Inst, Int, Intrinsic, Loc, Op, Type, Value, eval};

impl Interpreter<'_> {
    /// Runs an instruction that is not pure, and neither a call nor a terminator.
    pub(super) fn act(&mut self, view: &View, inst: Inst) -> Result<()> {
        let (func, to) = (view.func, view.at(inst.value()));
        let ty = func.ty(inst.value());
        match *func.op(inst) {
            Op::Alloca { size, .. } => self.cells[to] = word(self.allocate_in_frame(size)?),
            Op::Load { address, volatile } => {
                let address = self.address(view, address)?;
                for lane in 0..ty.member_count() {
                    let from = address.wrapping_add(lane as u64 * ty.lane().bytes());
                    self.cells[to + lane] = self.memory.load(from, ty.bits())?;
                }
                if volatile {
                    self.volatile_accesses.push(VolatileAccess::Load(self.cells[to]));
                    self.record("volatile load", &[word(address)]);
                }
            }
            Op::Store { args: [address, value], volatile } => {
                let (address, ty) = (self.address(view, address)?, func.ty(value));
                let (first, size) = (view.at(value), ty.lane().bytes());
                for lane in 0..ty.member_count() {
                    let to = address.wrapping_add(lane as u64 * size);
                    self.memory.store(to, size, self.cells[first + lane])?;
                }
                if volatile {
                    self.volatile_accesses.push(VolatileAccess::Store(self.cells[first]));
                    self.record("volatile store", &[word(address), self.cells[first]]);
                }
            }
            Op::Check(kind, args) => {
                let [a, b] = args.map(|arg| defined(self.cells[view.at(arg)], "a checked value"));
                let (a, b) = (a?, b?);
                if !kind.test().passes(a, b) {
                    let (position, message) = (self.position(func.loc(inst)), kind.message(a, b));
                    return Err(Stop::Trap(format!("{position}runtime error: {message}")));
                }
            }
            Op::Assume(condition) => {
                if defined(self.cells[view.at(condition)], "an assumption")?.is_zero() {
                    return undefined("an assumption is false");
                }
            }
            Op::Intrinsic(which, ref args) => {
                let results = self.intrinsic(view, which, args, ty)?;
                self.set(to, &results[..ty.member_count()]);
            }
            ref op => unreachable!("{op:?} is run elsewhere"),
        }
        Ok(())
    }

    /// `file:line:column: `, or nothing.
    pub(super) fn position(&self, loc: Loc) -> String {
        let file = self.module.files.get(loc.file).filter(|_| loc.is_known());
        file.map_or_default(|file| format!("{file}:{}:{}: ", loc.line, loc.column))
    }

    #[inline]
    fn address(&self, view: &View, value: Value) -> Result<u64> {
        Ok(defined(self.cells[view.at(value)], "an address or a size")?.unsigned() as u64)
    }

    fn intrinsic(
        &mut self,
        view: &View,
        which: Intrinsic,
        args: &[Value],
        ty: Type,
    ) -> Result<Data> {
        let data: Data = args.iter().map(|&arg| self.cells[view.at(arg)]).collect();
        let number = |index: usize| self.address(view, args[index]);
        match which {
            Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset if number(2)? == 0 => {}
            Intrinsic::Memcpy if (1..number(2)?).contains(&number(0)?.abs_diff(number(1)?)) => {
                return undefined("a `memcpy` between ranges that overlap");
            }
            Intrinsic::Memcpy | Intrinsic::Memmove => {
                self.memory.copy(number(0)?, number(1)?, number(2)?)?;
            }
            Intrinsic::Memset => {
                self.memory.fill(
                    number(0)?,
                    number(2)?,
                    data[1].map(|byte| byte.unsigned() as u8),
                )?;
            }
            Intrinsic::Count { of: Counted::Votes, .. } => {}
            Intrinsic::Count { .. } => {
                let counter = number(0)?.wrapping_add(number(1)?.wrapping_mul(8));
                self.atomic(AtomicOp::Modify(BinOp::Add), counter, 64, &data[2..])?;
            }
            Intrinsic::VaStart => self.start_argument_list(number(0)?)?,
            Intrinsic::FrameAddress | Intrinsic::ReturnAddress => {
                return Ok(Data::from(&[word(self.allocate_in_frame(16)?)]));
            }
            Intrinsic::Trap => return Err(Stop::Abort),
            Intrinsic::Atomic(AtomicOp::Fence) => {}
            Intrinsic::Atomic(op) => {
                let width = args.get(1).map_or(ty, |&value| view.func.ty(value)).bits();
                return self.atomic(op, number(0)?, width, &data[1..]);
            }
        }
        Ok(Data::new())
    }

    fn atomic(&mut self, op: AtomicOp, address: u64, width: u32, args: &[Datum]) -> Result<Data> {
        let old = self.memory.load(address, width)?;
        let is_equal = old.zip(args.first().copied().flatten()).map(|(old, other)| old == other);
        let new = match op {
            AtomicOp::Load | AtomicOp::Fence => return Ok(Data::from(&[old])),
            AtomicOp::Store | AtomicOp::Exchange => args[0],
            AtomicOp::Modify(op) => {
                old.zip(args[0]).and_then(|(a, b)| eval::binary(op, Flags::empty(), a, b).ok())
            }
            AtomicOp::CompareExchange => {
                is_equal.and_then(|equal| if equal { args[1] } else { old })
            }
        };
        self.memory.store(address, (width / 8).into(), new)?;
        Ok(Data::from(&[old, is_equal.map(Int::from_bool)]))
    }
}
