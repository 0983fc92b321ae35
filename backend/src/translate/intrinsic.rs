//! The operations with effects that are neither plain accesses nor calls.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, AtomicRmwOp, InstBuilder, MemFlagsData, types};
use jib_ir::{AtomicOp, BinOp, Inst, Intrinsic, Value};

use super::Translator;
use super::control::STOP;
use super::values::{Parts, register_type};

impl Translator<'_> {
    pub(super) fn intrinsic(&mut self, inst: Inst, which: Intrinsic, args: &[Value]) {
        match which {
            Intrinsic::Memcpy => self.copy_bytes(inst, "memcpy", args),
            Intrinsic::Memmove => self.copy_bytes(inst, "memmove", args),
            Intrinsic::Memset => self.fill_bytes(inst, args),
            Intrinsic::Count { .. } => unreachable!("`limits` refuses counts"),
            Intrinsic::VaStart => self.va_start(args[0]),
            Intrinsic::FrameAddress => {
                let frame = self.frame_pointer();
                self.define(inst.value(), frame);
            }
            Intrinsic::ReturnAddress => {
                self.frame.is_read = true;
                let address = self.ins().get_return_address(types::I64);
                self.define(inst.value(), address);
            }
            // Unlike `trap`, this does not end the block.
            Intrinsic::Trap => {
                let always = self.int(types::I8, 1);
                self.ins().trapnz(always, STOP);
            }
            Intrinsic::Atomic(op) => self.atomic(inst, op, args),
        }
    }

    fn copy_bytes(&mut self, inst: Inst, function: &'static str, args: &[Value]) {
        if let Some(size) = self.func.inline_size(inst) {
            let (to, from) = (self.memory_operand(args[0]), self.memory_operand(args[1]));
            return self.copy_inline(to, from, size);
        }
        let args = [args[0], args[1], args[2]].map(|arg| self.operand_for(inst, arg));
        self.call_library(function, &args, &[]);
    }

    fn fill_bytes(&mut self, inst: Inst, args: &[Value]) {
        if let Some((size, byte)) = self.func.inline_size(inst).zip(self.func.as_int(args[1])) {
            let to = self.memory_operand(args[0]);
            return self.fill_inline(to, byte.unsigned() as u8, size);
        }
        let [to, byte, size] = [args[0], args[1], args[2]].map(|arg| self.operand_for(inst, arg));
        let byte = self.ins().uextend(types::I32, byte);
        self.call_library("memset", &[to, byte, size], &[]);
    }

    fn atomic(&mut self, inst: Inst, op: AtomicOp, args: &[Value]) {
        let (result, flags) = (inst.value(), MemFlagsData::new());
        let args: Parts = args.iter().map(|&arg| self.value(arg)).collect();
        let modify = |translator: &mut Self, op: AtomicRmwOp| -> clif::Value {
            let ty = translator.type_of(args[1]);
            translator.ins().atomic_rmw(ty, flags, op, args[0], args[1])
        };
        let value = match op {
            AtomicOp::Load => {
                let ty = register_type(self.func.ty(result).lane());
                self.ins().atomic_load(ty, flags, args[0])
            }
            AtomicOp::Store => {
                self.ins().atomic_store(flags, args[1], args[0]);
                return;
            }
            AtomicOp::Fence => {
                self.ins().fence();
                return;
            }
            AtomicOp::Exchange => modify(self, AtomicRmwOp::Xchg),
            AtomicOp::Modify(BinOp::Add) => modify(self, AtomicRmwOp::Add),
            AtomicOp::Modify(BinOp::Sub) => modify(self, AtomicRmwOp::Sub),
            AtomicOp::Modify(BinOp::And) => modify(self, AtomicRmwOp::And),
            AtomicOp::Modify(BinOp::Or) => modify(self, AtomicRmwOp::Or),
            AtomicOp::Modify(BinOp::Xor) => modify(self, AtomicRmwOp::Xor),
            AtomicOp::Modify(other) => unreachable!("{other:?} is not atomic"),
            AtomicOp::CompareExchange => {
                let old = self.ins().atomic_cas(flags, args[0], args[1], args[2]);
                let replaced = self.ins().icmp(IntCC::Equal, old, args[1]);
                return self.define_parts(result, &[old, replaced]);
            }
        };
        self.define(result, value);
    }
}
