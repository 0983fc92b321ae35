//! Calls.

use cranelift_codegen::ir::{self as clif, AbiParam, ArgumentPurpose, InstBuilder, types};
use cranelift_codegen::isa::CallConv;
use jib_ir::abi::{Allocation, Location, integer_registers};
use jib_ir::{Arch, Call, Inst, Intrinsic, Param, Passing, Scalar, Type, Value};
use smallvec::SmallVec;

use super::memory::{Operand, PLAIN};
use super::values::Parts;
use super::{Translator, abi};
use crate::link::{Stub, Target};

/// Arguments with their descriptions; none stands for filler.
type Slots = SmallVec<Option<(AbiParam, clif::Value)>, 8>;

/// The arguments of one call, sorted by where they go.
#[derive(Default)]
struct Arguments {
    allocation: Allocation,
    integers: Slots,
    others: Slots,
    stack: Slots,
    /// The bytes that `stack` fills.
    stack_bytes: u32,
}

impl Translator<'_> {
    pub(super) fn call(&mut self, inst: Inst, call: &Call) {
        let mut arguments = Arguments::default();
        for (&arg, &param) in call.args().iter().zip(&call.signature.params) {
            self.pass(&mut arguments, inst, arg, param);
        }
        let needs_stub = self.arch == Arch::X86_64 && call.signature.variadic_after.is_some();
        let target = match self.func.as_symbol(call.callee()) {
            Some(symbol) if needs_stub => Some(Target::Stub(Stub::Variadic(symbol))),
            Some(symbol) => Some(Target::Symbol(symbol)),
            None if needs_stub => {
                let (offset, callee) = (arguments.stack_bytes, self.value(call.callee()));
                arguments.push_word(offset, AbiParam::new(types::I64), callee);
                Some(Target::Stub(Stub::VariadicPointer(offset)))
            }
            None => None,
        };
        let (params, args) = self.line_up(arguments);
        let returns = abi::result_registers(&call.signature).to_vec();
        let signature =
            self.signature(clif::Signature { params, returns, call_conv: CallConv::SystemV });
        let instruction = match target {
            Some(target) => self.call_target(target, signature, &args),
            None => {
                let callee = self.value(call.callee());
                self.ins().call_indirect(signature, callee, &args)
            }
        };
        self.nearby_constants.clear();
        let registers: Parts = self.builder.inst_results(instruction).into();
        let mut registers = registers.into_iter();
        let result = call.signature.result;
        let parts: Parts = result
            .ty
            .members()
            .map(|member| self.received(member, result.passing, &mut registers))
            .collect();
        match *parts {
            [only] => self.define_arrived(inst.value(), only),
            _ => self.define_parts(inst.value(), &parts),
        }
    }

    fn pass(&mut self, arguments: &mut Arguments, call: Inst, arg: Value, param: Param) {
        let location = arguments.allocation.next(self.arch, param);
        if let (Passing::ByValue { size, .. }, Location::Stack(offset)) = (param.passing, location)
        {
            let from = self.memory_operand(arg);
            return self.pass_bytes(arguments, offset, from, size);
        }
        let value = self.operand_for(call, arg);
        for (index, mut word) in (0..).zip(self.words(param.ty.lane(), param.passing, value)) {
            let ty = self.type_of(word);
            match location {
                Location::Integer(first) => {
                    arguments.integers.resize((first + index) as usize, None);
                    arguments.integers.push(Some((AbiParam::new(ty), word)));
                }
                Location::Float(_) => arguments.others.push(Some((AbiParam::new(ty), word))),
                Location::ResultRegister => {
                    arguments.others.push(Some((abi::result_register(), word)));
                }
                Location::Stack(offset) => {
                    if ty.is_float() {
                        word = self.ins().bitcast(ty.as_int(), clif::MemFlagsData::new(), word);
                    }
                    arguments.push_word(offset + 8 * index, AbiParam::new(ty.as_int()), word);
                }
            }
        }
    }

    /// Copies bytes to the stack word by word, without reading past their end.
    fn pass_bytes(&mut self, arguments: &mut Arguments, offset: u32, from: Operand, size: u32) {
        let (whole, word) = (size & !7, AbiParam::new(types::I64));
        if size > Intrinsic::MAX_INLINE_BYTES && self.arch == Arch::X86_64 {
            let block = AbiParam::special(types::I64, ArgumentPurpose::StructArgument(whole));
            arguments.push_word(offset, block, self.displaced(from.0, from.1));
            arguments.stack_bytes = offset + whole;
        } else {
            for at in (0..whole).step_by(8) {
                let value = self.ins().load(types::I64, PLAIN, from.0, from.1 + at as i32);
                arguments.push_word(offset + at, word, value);
            }
        }
        if size > whole {
            let tail = self.new_slot(8, 8);
            let tail = self.address_value(tail);
            self.copy_inline((tail, 0), (from.0, from.1 + whole as i32), size - whole);
            arguments.push_word(offset + whole, word, self.ins().load(types::I64, PLAIN, tail, 0));
        }
    }

    /// The order in which Cranelift assigns these very locations.
    fn line_up(&mut self, mut arguments: Arguments) -> (Vec<AbiParam>, SmallVec<clif::Value, 8>) {
        if !arguments.stack.is_empty() {
            arguments.integers.resize(integer_registers(self.arch) as usize, None);
        }
        let slots = arguments.integers.into_iter().chain(arguments.others).chain(arguments.stack);
        let mut filler = || (AbiParam::new(types::I64), self.int(types::I64, 0));
        slots.map(|slot| slot.unwrap_or_else(&mut filler)).unzip()
    }

    /// A scalar as the registers that carry it to or from a function.
    pub(super) fn words(&mut self, scalar: Scalar, passing: Passing, value: clif::Value) -> Parts {
        if scalar == Scalar::I128 {
            let (low, high) = self.ins().isplit(value);
            return SmallVec::from([low, high]);
        }
        SmallVec::from([match passing {
            Passing::SignExtended | Passing::ZeroExtended if scalar.bits() < 32 => {
                self.extend(scalar, value, types::I32, passing == Passing::SignExtended)
            }
            _ => value,
        }])
    }

    /// The inverse of [`words`](Self::words), for registers of the scalar's own type.
    pub(super) fn received(
        &mut self,
        scalar: Scalar,
        passing: Passing,
        registers: &mut impl Iterator<Item = clif::Value>,
    ) -> clif::Value {
        let mut next = || registers.next().expect("the signature has a register for each word");
        let first = next();
        match Type::from(scalar) {
            Type::I128 => self.ins().iconcat(first, next()),
            _ if passing == Passing::ZeroExtended => first,
            _ => self.normalized(scalar, first),
        }
    }

    /// Calls a function of a library whose arguments all fit in registers.
    pub(super) fn call_library(
        &mut self,
        name: &'static str,
        args: &[clif::Value],
        results: &[clif::Type],
    ) -> Parts {
        let signature = self.signature_for(args, results, CallConv::SystemV);
        let call = self.call_target(Target::Library(name), signature, args);
        self.nearby_constants.clear();
        self.builder.inst_results(call).into()
    }

    /// The signature that passes these registers plainly.
    pub(super) fn signature_for(
        &mut self,
        args: &[clif::Value],
        results: &[clif::Type],
        call_conv: CallConv,
    ) -> clif::SigRef {
        let params = args.iter().map(|&arg| AbiParam::new(self.type_of(arg))).collect();
        let returns = results.iter().map(|&ty| AbiParam::new(ty)).collect();
        self.signature(clif::Signature { params, returns, call_conv })
    }

    fn signature(&mut self, signature: clif::Signature) -> clif::SigRef {
        let entry = self.signatures.entry(signature);
        *entry.or_insert_with_key(|signature| self.builder.import_signature(signature.clone()))
    }

    pub(super) fn call_target(
        &mut self,
        target: Target,
        signature: clif::SigRef,
        args: &[clif::Value],
    ) -> clif::Inst {
        let name = self.name(target);
        let callee = *self.callees.entry((target, signature)).or_insert_with(|| {
            // Every call is direct; the linker adds a detour to another shared object.
            let data = clif::ExtFuncData { name, signature, colocated: true, patchable: false };
            self.builder.import_function(data)
        });
        self.ins().call(callee, args)
    }
}

impl Arguments {
    fn push_word(&mut self, offset: u32, param: AbiParam, word: clif::Value) {
        let gap = (offset - self.stack_bytes) / 8;
        self.stack.extend((0..gap).map(|_| None));
        self.stack.push(Some((param, word)));
        self.stack_bytes = offset + 8;
    }
}
