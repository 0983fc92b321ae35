//! Calls to the C library whose results are known, or cheaper to compute in line.

use jib_ir::{BinOp, Builder, Const, Inst, Int, IntPred, Intrinsic, Op, Type, UnOp, Value, Values};

use super::{NONE, Rewrite, Rules, binary, icmp};
use crate::analysis::alias::{call_effects, constant_size};
use crate::passes::infer_library::library_call;
use crate::pattern::Pattern;

/// The longest constant that is searched or compared while compiling.
const MAX_FOLDED_BYTES: u64 = 4096;

impl<'a> Rules<'a> {
    fn as_library_call(&self, inst: Inst) -> Option<(&'a str, Values)> {
        library_call(self.func(), self.module, inst).map(|(name, args)| (name, args.into()))
    }

    pub(super) fn library_call(&mut self, inst: Inst) -> Option<Rewrite> {
        let (name, args) = self.as_library_call(inst)?;
        let unary = |op: UnOp, operand: Value| Some(Rewrite::Op(Op::Unary(op, operand), NONE));
        match (name, &args[..]) {
            ("strlen", &[text]) => self.replace_by_int(self.string(text)?.len() as i128),
            ("strcmp", &[a, b]) => {
                self.replace_by_int(self.string(a)?.cmp(self.string(b)?) as i128)
            }
            ("memcmp", &[a, b, size]) => {
                let size = constant_size(self.func(), size)? as usize;
                self.replace_by_int(
                    self.bytes(a)?.get(..size)?.cmp(self.bytes(b)?.get(..size)?) as i128
                )
            }
            ("strcpy", &[to, from]) => {
                let size = self.build.int(Type::I64, self.string(from)?.len() as i128 + 1);
                self.build.intrinsic(Intrinsic::Memcpy, &[to, from, size], Type::Void);
                Some(Rewrite::Value(to))
            }
            ("memcpy", &[to, from, size]) => self.block_call(Intrinsic::Memcpy, [to, from, size]),
            ("memmove", &[to, from, size]) => self.block_call(Intrinsic::Memmove, [to, from, size]),
            ("memset", &[to, byte, size]) => {
                let byte = self.build.resize(byte, Type::I8, false);
                self.block_call(Intrinsic::Memset, [to, byte, size])
            }
            ("fabs" | "fabsf", &[operand]) => unary(UnOp::FAbs, operand),
            ("floor" | "floorf", &[operand]) => unary(UnOp::Floor, operand),
            ("ceil" | "ceilf", &[operand]) => unary(UnOp::Ceil, operand),
            ("trunc" | "truncf", &[operand]) => unary(UnOp::FTrunc, operand),
            ("copysign" | "copysignf", &[a, b]) => binary(BinOp::CopySign, NONE, a, b),
            ("sqrt" | "sqrtf", &[operand]) => {
                let sets_errno = !call_effects(self.func(), self.module, inst).writes.is_empty();
                unary(UnOp::Sqrt, operand).filter(|_| !sets_errno || !self.may_be_negative(operand))
            }
            ("abs" | "labs" | "llabs", &[operand]) => unary(UnOp::Abs, operand),
            ("pow" | "powf", &[base, exponent]) => {
                let Const::Bits(exponent) = self.func().as_const(exponent)? else { return None };
                binary(BinOp::FMul, NONE, base, base).filter(|_| exponent.float() == 2.0)
            }
            _ => None,
        }
    }

    fn block_call(&mut self, which: Intrinsic, args: [Value; 3]) -> Option<Rewrite> {
        self.build.intrinsic(which, &args, Type::Void);
        Some(Rewrite::Value(args[0]))
    }

    /// `memcmp(a, b, 4) == 0` is a comparison of two words.
    pub(super) fn library_equality(
        &mut self,
        pred: IntPred,
        result: Value,
        constant: Int,
    ) -> Option<Rewrite> {
        let call = self
            .func()
            .as_inst(result)
            .filter(|_| constant.is_zero() && self.func().has_one_use(result))?;
        let ("memcmp", args) = self.as_library_call(call)? else { return None };
        let size = constant_size(self.func(), args[2]).filter(|&size| size <= 8)?;
        let word = Type::int(8 * size as u32)?;
        let at_call = &mut Builder::before(self.build.func, call);
        icmp(pred, at_call.load(word, args[0]), at_call.load(word, args[1]))
    }

    /// The first stored bytes of a constant that holds no address.
    fn bytes(&self, pointer: Value) -> Option<&'a [u8]> {
        let (contents, offset, _) = self.constant_memory(pointer)?;
        let rest =
            contents.bytes.get(offset as usize..).filter(|_| contents.relocations.is_empty())?;
        Some(&rest[..rest.len().min(MAX_FOLDED_BYTES as usize)])
    }

    /// A constant string, without its terminator.
    fn string(&self, pointer: Value) -> Option<&'a [u8]> {
        let (bytes, (.., room)) = self.bytes(pointer).zip(self.constant_memory(pointer))?;
        // The zeros at the end of a constant need not be stored.
        let ends_in_zero = (bytes.len() as u64) < room.min(MAX_FOLDED_BYTES);
        let length =
            bytes.iter().position(|&byte| byte == 0).or(ends_in_zero.then_some(bytes.len()))?;
        Some(&bytes[..length])
    }
}
