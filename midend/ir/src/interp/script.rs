//! A stand-in for the world outside a module: seeded arguments, and external functions that do
//! all that their attributes allow, while what they see is written down.

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use super::control::Data;
use super::memory::{Kind, object_start};
use super::{Datum, Interpreter, Result, Stop, word};
use crate::{
    Attributes, Const, Function, Int, Linkage, Op, ParamFacts, Passing, Scalar, Signature, Symbol,
    Type,
};

/// Each pointer argument has this many bytes before it, and seven times as many after it.
const MARGIN: u64 = 256;

/// Something that the outside saw.
#[derive(Clone, Debug)]
pub(super) struct Event {
    pub(super) what: String,
    pub(super) values: Vec<Datum>,
    /// A hash of the memory that it could read, or poison if any of that is.
    pub(super) memory: Option<u64>,
}

pub(super) struct Script {
    rng: Rng,
    /// Numbers that matter to the function.
    numbers: Vec<i128>,
    /// Whether all numbers are small, so that loops end and indices are valid.
    is_tame: bool,
    /// The objects that the outside has pointers to, in the order in which it got them.
    known: Vec<u64>,
    pub(super) events: Vec<Event>,
}

impl Script {
    fn number(&mut self, ty: Scalar) -> Int {
        let (rng, width) = (&mut self.rng, ty.bits());
        let value = match if self.is_tame { rng.u8(..5) } else { rng.u8(..10) } {
            _ if ty == Scalar::I1 => rng.bool().into(),
            9 if ty.is_float() => {
                let special = [f64::NAN, f64::INFINITY, -0.0, 1e30];
                return Int::from_float(width, special[rng.usize(..special.len())]);
            }
            _ if ty.is_float() => return Int::from_float(width, f64::from(rng.i8(..)) / 4.0),
            0 | 1 => rng.i128(0..4),
            2 => rng.i128(0..12),
            3 => rng.i128(0..40),
            4..=6 => {
                let step = [-1, 0, 0, 1][rng.usize(..4)];
                self.numbers[rng.usize(..self.numbers.len())].wrapping_add(step)
            }
            7 => rng.i128(-9..0),
            8 => Int::signed_min(width).signed().wrapping_add(rng.i128(-3..3)),
            _ => rng.i128(..),
        };
        Int::new(width, value)
    }
}

impl Interpreter<'_> {
    /// Lets a seed decide what the outside does, and gives the arguments that it calls `func` with.
    pub(super) fn start_script(&mut self, func: &Function, seed: u64) -> Result<Vec<Datum>> {
        let (rng, numbers) = (Rng::with_seed(seed), numbers_in(func));
        let shared = self.module.symbols.iter().filter(|(_, data)| {
            data.linkage != Linkage::Internal && data.variable().is_some_and(|v| !v.constant)
        });
        let known = shared.map(|(symbol, _)| self.addresses[symbol]).collect();
        let is_tame = seed.is_multiple_of(2);
        self.script = Some(Script { rng, numbers, is_tame, known, events: Vec::new() });
        let (mut args, mut last_shared) = (Vec::new(), None);
        for (param, facts) in func.signature().params.iter().zip(&func.param_facts) {
            if param.ty != Type::PTR {
                args.extend(self.invent(param.ty)?);
                continue;
            }
            let is_plain = param.passing == Passing::Plain;
            let may_alias = is_plain && !facts.contains(ParamFacts::NOALIAS);
            let address = match (self.script().rng.u8(..12), last_shared) {
                (0, _) if is_plain && !is_tame && !facts.contains(ParamFacts::NONNULL) => 0,
                (1..=3, Some(other)) if may_alias => {
                    other + [0, 0, 4, 8][self.script().rng.usize(..4)]
                }
                _ => self.new_buffer()?,
            };
            if may_alias && address != 0 {
                last_shared = Some(address);
            }
            args.push(word(address));
        }
        Ok(args)
    }

    fn script(&mut self) -> &mut Script {
        self.script.as_mut().expect("a script has been started")
    }

    fn invent(&mut self, ty: Type) -> Result<Data> {
        ty.members()
            .map(|member| match member {
                Scalar::Ptr => self.new_buffer().map(word),
                _ => Ok(Some(self.script().number(member))),
            })
            .collect()
    }

    /// An object that is full of one kind of thing: integers of some width, floats or pointers.
    fn new_buffer(&mut self) -> Result<u64> {
        use Scalar::*;
        let start = self.memory.allocate(8 * MARGIN, Kind::Static)?;
        let script = self.script();
        script.known.push(start);
        let ty = [I8, I32, I32, I32, I64, I64, F64, Ptr, Ptr][script.rng.usize(..9)];
        let mut pattern = Vec::new();
        // A prime length keeps the pattern out of step with any stride.
        for _ in 0..23 {
            let bits = match ty {
                Ptr if script.rng.u8(..8) == 0 => 0,
                Ptr => (start + MARGIN + 8 * script.rng.u64(..32)).into(),
                _ => script.number(ty).unsigned(),
            };
            pattern.extend_from_slice(&bits.to_le_bytes()[..ty.bytes() as usize]);
        }
        let contents = pattern.repeat((8 * MARGIN as usize).div_ceil(pattern.len()));
        self.memory.write(start, &contents[..8 * MARGIN as usize])?;
        Ok(start + MARGIN)
    }

    /// Notes, if a script runs, something observable that sees no other memory.
    pub(super) fn record(&mut self, what: &str, values: &[Datum]) {
        if self.script.is_some() {
            let values = values.iter().map(|&value| self.disclose(value)).collect();
            self.script().events.push(Event { what: what.into(), values, memory: Some(0) });
        }
    }

    /// Notes something observable that sees all memory that the outside knows of.
    pub(super) fn record_with_memory(&mut self, what: &str, values: &[Datum]) {
        self.record(what, values);
        let known = self.script().known.clone();
        let memory = self.hash_objects(&known);
        self.script().events.last_mut().into_iter().for_each(|event| event.memory = memory);
    }

    /// Tells the outside of a value. Passes add and remove objects, so an address that is made at
    /// run time is given relative to the objects that the outside knows.
    fn disclose(&mut self, value: Datum) -> Datum {
        let address = value?.unsigned() as u64;
        if value?.width() != 64
            || !matches!(self.memory.kind(address), Kind::Static | Kind::Stack | Kind::Heap)
        {
            return value;
        }
        let known = &mut self.script().known;
        let number = known.iter().position(|&o| o == object_start(address)).unwrap_or_else(|| {
            known.push(object_start(address));
            known.len() - 1
        });
        word((number as u64) << 32 | address & 0xffff_ffff)
    }

    fn hash_objects(&self, objects: &[u64]) -> Option<u64> {
        // Slots are left out, since inlining lets one outlive its function.
        let seen =
            objects.iter().filter(|&&o| !matches!(self.memory.kind(o), Kind::Dead | Kind::Stack));
        let contents = seen.map(|&object| self.contents(object)).collect::<Option<Vec<_>>>()?;
        Some(FxBuildHasher.hash_one(contents))
    }

    fn contents(&self, object: u64) -> Option<&[u8]> {
        self.memory.try_read(object, self.memory.room(object).unwrap_or(0)).unwrap_or(Some(&[]))
    }

    pub(super) fn call_scripted(
        &mut self,
        callee: Symbol,
        signature: &Signature,
        args: &[Datum],
    ) -> Result<Data> {
        let (name, attributes) =
            (self.module.symbols.name(callee), self.module.symbols[callee].attributes);
        let pointers = signature.params.iter().zip(args).filter(|(param, _)| param.ty == Type::PTR);
        let pointers: Vec<u64> =
            pointers.filter_map(|(_, &arg)| Some(arg?.unsigned() as u64)).collect();
        let mut reachable = pointers.clone();
        if !attributes.contains(Attributes::ARGUMENT_MEMORY) {
            let known = self.script().known.clone();
            reachable.extend(known.iter().filter(|&&o| self.memory.kind(o) == Kind::Static));
        }
        let objects = reachable.iter().filter(|_| !attributes.contains(Attributes::NO_READ));
        let contents: Option<Vec<_>> = objects.map(|&a| self.contents(object_start(a))).collect();
        let memory = contents.map(|contents| FxBuildHasher.hash_one(contents));
        if attributes.contains(Attributes::NO_WRITE) && !attributes.contains(Attributes::NORETURN) {
            // Such calls may be merged or dropped, so a result follows from what the call sees.
            let numbers: Vec<_> = args.iter().filter(|_| pointers.is_empty()).collect();
            let seed = FxBuildHasher.hash_one((name, numbers, memory));
            let saved = std::mem::replace(&mut self.script().rng, Rng::with_seed(seed));
            let results = self.invent(signature.result.ty);
            self.script().rng = saved;
            return results;
        }
        self.record(&format!("call @{name}"), args);
        self.script().events.last_mut().into_iter().for_each(|event| event.memory = memory);
        if attributes.contains(Attributes::NORETURN) {
            return Err(Stop::Abort);
        }
        for address in reachable {
            let byte = self.script().rng.u8(..8);
            // What is constant, dead or too small is left alone.
            let _ = self.memory.write(address, &[byte & 3][..usize::from(byte < 4)]);
        }
        self.invent(signature.result.ty)
    }
}

fn numbers_in(func: &Function) -> Vec<i128> {
    let mut numbers = vec![0];
    for inst in func.all_insts() {
        if let Op::Switch(_, cases) = func.op(inst) {
            numbers.extend(cases.iter().map(|case| case.signed()));
        }
        for &operand in func.operands(inst).iter().filter(|&&operand| func.ty(operand).is_int()) {
            if let Some(Const::Bits(bits)) = func.as_const(operand) {
                numbers.push(bits.signed());
            }
        }
    }
    numbers
}
