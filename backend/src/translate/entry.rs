//! The function's side of a call: its parameters, its variable arguments and its result.

use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, types};
use cranelift_codegen::isa::CallConv;
use jib_ir::abi::{Allocation, FLOAT_REGISTERS, Location, integer_registers};
use jib_ir::{Arch, Inst, Param, Passing, Scalar, Type, Value};

use super::address::{Address, STACK_ALIGNMENT};
use super::memory::PLAIN;
use super::values::{Parts, register_type};
use super::{Translator, abi};

/// From the frame pointer to the first stack argument: the saved pointer and the return address.
const FRAME_RECORD_SIZE: i32 = 16;

/// What a function keeps in its frame for the sake of the ABI.
#[derive(Default)]
pub(super) struct Frame {
    /// Whether the code reads the frame pointer.
    pub(super) is_read: bool,
    /// What the named parameters take.
    named: Allocation,
    /// In a variadic function, all argument registers: the integers, then 16 bytes for each float.
    saved_registers: Option<Address>,
    /// On x86-64, the address of the result, which is also returned.
    result_address: Option<Address>,
}

impl Translator<'_> {
    /// Gives the function its signature, and each parameter its value.
    pub(super) fn receive_arguments(&mut self) {
        let signature = self.func.signature();
        self.builder.func.signature.call_conv = CallConv::SystemV;
        let mut named = Allocation::default();
        let mut integers = 0;
        // Cranelift wants all parameters before the first instruction.
        let mut arrivals = Vec::with_capacity(signature.params.len());
        for &param in &signature.params {
            let (location, mut registers) = (named.next(self.arch, param), Parts::new());
            let ty = register_type(param.ty.lane());
            match location {
                Location::Integer(first) => {
                    self.add_params(types::I64, first - integers);
                    registers = match ty {
                        types::I128 => self.add_params(types::I64, 2),
                        _ => self.add_params(ty, 1),
                    };
                    integers = named.integers;
                }
                Location::Float(_) => registers = self.add_params(ty, 1),
                Location::ResultRegister => registers.push(self.add_param(abi::result_register())),
                Location::Stack(_) => {}
            }
            arrivals.push((param, location, registers));
        }
        self.frame.named = named;
        if signature.variadic_after.is_some() {
            self.save_argument_registers(integers);
        }
        for (value, (param, location, registers)) in self.func.params().zip(arrivals) {
            let register = match location {
                Location::Stack(offset) => self.stack_argument(param, offset),
                _ => self.received(param.ty.lane(), param.passing, &mut registers.into_iter()),
            };
            self.define_arrived(value, register);
            if param.passing == Passing::ResultAddress && self.arch == Arch::X86_64 {
                let address = self.value(value);
                self.keep_result_address(address);
            }
        }
        self.builder.func.signature.returns = self.returned_registers();
    }

    fn add_param(&mut self, param: AbiParam) -> clif::Value {
        self.builder.func.signature.params.push(param);
        let entry = self.blocks[self.func.entry()].unwrap();
        self.builder.append_block_param(entry, param.value_type)
    }

    fn add_params(&mut self, ty: clif::Type, count: u32) -> Parts {
        (0..count).map(|_| self.add_param(AbiParam::new(ty))).collect()
    }

    pub(super) fn frame_pointer(&mut self) -> clif::Value {
        self.frame.is_read = true;
        self.ins().get_frame_pointer(types::I64)
    }

    fn stack_argument(&mut self, param: Param, offset: u32) -> clif::Value {
        let (frame, offset) = (self.frame_pointer(), FRAME_RECORD_SIZE + offset as i32);
        let Passing::ByValue { size, align } = param.passing else {
            let scalar = param.ty.lane();
            let value = self.ins().load(register_type(scalar), PLAIN, frame, offset);
            return self.normalized(scalar, value);
        };
        let address = self.displaced(frame, offset);
        if align <= STACK_ALIGNMENT {
            return address;
        }
        // Our own calls align the stack no further, whatever an argument asks for.
        let copy = self.new_slot(size, align);
        let args = [self.address_value(copy), address, self.int(types::I64, size.into())];
        self.call_library("memcpy", &args, &[]);
        args[0]
    }

    /// Stores the registers after the first `declared` integers and the named floats.
    fn save_argument_registers(&mut self, declared: u32) {
        let (integer_count, named_floats) = (integer_registers(self.arch), self.frame.named.floats);
        let integers = self.add_params(types::I64, integer_count - declared);
        // Whole registers: on AArch64 a `long double` may pass through to `vprintf`.
        let floats = self.add_params(types::I8X16, FLOAT_REGISTERS - named_floats);
        let area = self.new_slot(8 * integer_count + 16 * FLOAT_REGISTERS, 16);
        self.frame.saved_registers = Some(area);
        let area = self.address_value(area);
        let integer_offsets = (declared..).map(|number| 8 * number);
        let float_offsets = (named_floats..).map(|number| 8 * integer_count + 16 * number);
        let integers = integers.into_iter().zip(integer_offsets);
        for (register, offset) in integers.chain(floats.into_iter().zip(float_offsets)) {
            self.ins().store(PLAIN, register, area, offset as i32);
        }
    }

    /// Fills in a `va_list`: section 3.5.7 of the System V ABI, or the appendix of AAPCS64.
    pub(super) fn va_start(&mut self, list: Value) {
        let named = self.frame.named;
        let area = self.frame.saved_registers.expect("only a variadic function starts a list");
        let (area, frame) = (self.address_value(area), self.frame_pointer());
        let stack = self.displaced(frame, FRAME_RECORD_SIZE + named.stack as i32);
        let integer_bytes = 8 * integer_registers(self.arch) as i32;
        let float_bytes = 16 * FLOAT_REGISTERS as i32;
        let (used_integers, used_floats) = (8 * named.integers as i32, 16 * named.floats as i32);
        let fields: &[clif::Value] = match self.arch {
            Arch::X86_64 => &[
                self.int(types::I32, used_integers.into()),
                self.int(types::I32, (integer_bytes + used_floats).into()),
                stack,
                area,
            ],
            Arch::Aarch64 => &[
                stack,
                self.displaced(area, integer_bytes),
                self.displaced(area, integer_bytes + float_bytes),
                self.int(types::I32, (used_integers - integer_bytes).into()),
                self.int(types::I32, (used_floats - float_bytes).into()),
            ],
        };
        let (base, mut offset) = self.memory_operand(list);
        for &field in fields {
            self.ins().store(PLAIN, field, base, offset);
            offset += self.type_of(field).bytes() as i32;
        }
    }

    /// In a slot the address takes no register, and survives a `longjmp`.
    fn keep_result_address(&mut self, address: clif::Value) {
        let slot = self.new_slot(8, 8);
        self.frame.result_address = Some(slot);
        let slot = self.address_value(slot);
        self.ins().store(PLAIN, address, slot, 0);
    }

    fn returned_registers(&self) -> Vec<AbiParam> {
        let signature = self.func.signature();
        let is_extended = signature.result.passing != Passing::Plain;
        match signature.result.ty {
            Type::Void if self.frame.result_address.is_some() => vec![AbiParam::new(types::I64)],
            Type::Scalar(Scalar::I1 | Scalar::I8 | Scalar::I16) if is_extended => {
                vec![AbiParam::new(types::I32)]
            }
            _ => abi::result_registers(signature).to_vec(),
        }
    }

    pub(super) fn ret(&mut self, inst: Inst, value: Option<Value>) {
        let result = self.func.signature().result;
        let mut registers = Parts::new();
        if let Some(value) = value {
            let parts = match result.ty {
                Type::Scalar(_) => [self.operand_for(inst, value)].into(),
                _ => self.parts(value),
            };
            for (member, part) in result.ty.members().zip(parts) {
                registers.extend(self.words(member, result.passing, part));
            }
        } else if let Some(slot) = self.frame.result_address {
            let slot = self.address_value(slot);
            registers.push(self.ins().load(types::I64, PLAIN, slot, 0));
        }
        self.ins().return_(&registers);
    }
}
