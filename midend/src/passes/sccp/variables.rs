//! Channels through the fields and elements of variables whose writes are all in sight.
//!
//! Each set of pieces that some load reads is a channel. It starts with the pieces' first contents
//! and gets what any store may put there, whenever that runs.

use cranelift_entity::EntitySet;
use indexmap::IndexMap;
use jib_ir::{
    Footprint, Function, Initializer, Inst, Int, Intrinsic, Module, Op, Symbol, Type, Use, Value,
};
use num_integer::gcd;

use super::channels::{Channels, Part, is_carried, is_followed};
use crate::analysis::alias::{self, Address};
use crate::analysis::footprint::{Contact, contact, footprint, may_cut, stride};
use crate::analysis::propagation::{Estimate, ValueSet};
use crate::analysis::{Range, known_bits};

/// The most channels through one variable.
const MAX_CHANNELS: usize = 32;
/// The most pieces whose first contents are read for one channel.
const MAX_PIECES: u64 = 1 << 14;

type Load<'m> = (&'m Function, Value);

/// The accesses to one variable.
#[derive(Default)]
struct Accesses<'m> {
    loads: Vec<(Footprint, Type, Vec<Load<'m>>)>,
    writes: Vec<Write<'m>>,
    /// Whether something may write anywhere.
    is_exposed: bool,
}

enum Write<'m> {
    Store(Footprint, &'m Function, Inst, Value),
    /// A run of bytes between these offsets, which are all the same if that byte is given. Each of
    /// its ends is at an offset plus some multiple of a stride.
    Run {
        span: (u64, u64),
        byte: Option<u8>,
        ends: [(i128, u64); 2],
    },
}

impl Channels {
    /// Adds the channels through all variables. A `pinned` one may be written out of sight.
    pub(super) fn add_variables(&mut self, module: &Module, pinned: &EntitySet<Symbol>) {
        let mut variables: IndexMap<Symbol, Accesses> = IndexMap::new();
        for func in module.functions() {
            for (symbol, base) in func.used_addresses() {
                let data = &module.symbols[symbol];
                let Some(variable) = data.variable().filter(|v| v.initializer.is_some()) else {
                    continue;
                };
                let is_constant = data.constant_contents().is_some();
                if !is_constant && (pinned.contains(symbol) || data.section.is_some()) {
                    continue;
                }
                let accesses = variables.entry(symbol).or_default();
                let object = Object { module, func, base, size: variable.size };
                for usage in alias::final_uses(func, base) {
                    accesses.add_load(&object, usage.user);
                    accesses.is_exposed |=
                        !is_constant && accesses.add_write(&object, usage).is_none();
                    if accesses.is_exposed {
                        break;
                    }
                }
            }
        }
        for (symbol, accesses) in variables.into_iter().filter(|(_, accesses)| !accesses.is_exposed)
        {
            let contents = module.symbols[symbol].variable().and_then(|v| v.initializer.as_ref());
            for (pieces, ty, loads) in accesses.loads {
                let first =
                    contents.and_then(|contents| first_contents(module, contents, pieces, ty));
                let Some(initial) =
                    first.and_then(|first| with_runs(first, &accesses.writes, pieces, ty))
                else {
                    continue;
                };
                let channel = self.add(symbol, Part::Pieces(pieces), initial);
                loads.into_iter().for_each(|(func, load)| self.add_reader(channel, func, load));
                for write in &accesses.writes {
                    if let &Write::Store(stored, func, inst, value) = write
                        && contact(pieces, stored) == Contact::Aligned
                    {
                        self.add_writer(channel, func, inst, value);
                    }
                }
            }
        }
    }
}

/// A variable, as one function sees it.
struct Object<'m> {
    module: &'m Module,
    func: &'m Function,
    base: Value,
    size: u64,
}

impl Object<'_> {
    /// An address, if it is certain to lie in the variable.
    fn address(&self, pointer: Value) -> Option<Address> {
        Some(Address::of(self.func, pointer)).filter(|address| address.base == self.base)
    }
}

impl<'m> Accesses<'m> {
    fn add_load(&mut self, object: &Object<'m>, inst: Inst) {
        let (func, ty) = (object.func, object.func.ty(inst.value()));
        if let Op::Load { address, volatile: false } = *func.op(inst)
            && is_carried(ty)
            && let Some(address) = object.address(address)
            && let Some(pieces) = footprint(&address, ty.bytes(), object.size)
        {
            match self.loads.iter().position(|known| (known.0, known.1) == (pieces, ty)) {
                Some(index) => self.loads[index].2.push((func, inst.value())),
                None if self.loads.len() < MAX_CHANNELS => {
                    self.loads.push((pieces, ty, vec![(func, inst.value())]))
                }
                None => {}
            }
        }
    }

    /// Notes what a use of an address in the variable writes, unless that is out of sight.
    fn add_write(&mut self, object: &Object<'m>, usage: Use) -> Option<()> {
        let Object { module, func, size: whole, .. } = *object;
        if alias::captures(func, module, usage) {
            return None;
        }
        let write = match *func.op(usage.user) {
            Op::Call(_) => {
                let written = alias::call_effects(func, module, usage.user).writes.arguments;
                return (!written.contains((usage.index as usize).checked_sub(1)?)).then_some(());
            }
            Op::Load { volatile: false, .. } | Op::Icmp(..) | Op::Cast(..) => return Some(()),
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, _) if usage.index == 1 => {
                return Some(());
            }
            Op::Store { args: [pointer, value], volatile: false } if is_followed(module, func) => {
                let pieces = footprint(&object.address(pointer)?, func.ty(value).bytes(), whole)?;
                Write::Store(pieces, func, usage.user, value)
            }
            Op::Intrinsic(
                which @ (Intrinsic::Memset | Intrinsic::Memcpy | Intrinsic::Memmove),
                ref args,
            ) => {
                let (address, length) =
                    (object.address(args[0])?, alias::constant_size(func, args[2]));
                let (starts, start) =
                    (footprint(&address, 0, whole)?, (address.offset.into(), stride(&address)));
                let end = match length {
                    Some(length) => (start.0 + i128::from(length), start.1),
                    None => (
                        start.0,
                        gcd(start.1, 1 << known_bits(func, args[2]).trailing_zeros().min(32)),
                    ),
                };
                let byte = func.as_int(args[1]).filter(|_| which == Intrinsic::Memset);
                let span = (starts.first, length.map_or(whole, |length| starts.last + length));
                Write::Run {
                    span,
                    byte: byte.map(|byte| byte.unsigned() as u8),
                    ends: [start, end],
                }
            }
            _ => return None,
        };
        self.writes.push(write);
        Some(())
    }
}

/// What some pieces hold when the program starts.
fn first_contents(
    module: &Module,
    contents: &Initializer,
    pieces: Footprint,
    ty: Type,
) -> Option<Estimate> {
    let mut set = Estimate::nothing(ty);
    for offset in (pieces.first..=pieces.last).step_by(pieces.stride.max(1) as usize) {
        let address = || {
            let index = contents.relocations.binary_search_by_key(&offset, |at| at.offset).ok()?;
            let relocation =
                Some(contents.relocations[index]).filter(|at| at.addend == 0 && ty == Type::PTR)?;
            Some(Estimate::of_symbol(module, relocation.symbol))
        };
        let bits =
            contents.read(offset, ty.bits()).map(|bits| Estimate::Bits(Range::constant(bits)));
        set = set.union(&bits.or_else(address)?);
        if offset >= contents.bytes.len() as u64 {
            break;
        }
        if offset - pieces.first > MAX_PIECES * pieces.stride || set.range().is_full() {
            return None;
        }
    }
    Some(set)
}

/// Adds what runs of bytes put into some pieces, unless a write may leave anything there.
fn with_runs(first: Estimate, writes: &[Write], pieces: Footprint, ty: Type) -> Option<Estimate> {
    writes.iter().try_fold(first, |set, write| match *write {
        Write::Store(stored, func, _, value) => match contact(pieces, stored) {
            Contact::Apart => Some(set),
            Contact::Aligned => (func.ty(value) == ty).then_some(set),
            Contact::Tangled => None,
        },
        Write::Run { span: (start, end), .. }
            if end <= pieces.first || pieces.last + pieces.size <= start =>
        {
            Some(set)
        }
        Write::Run { ends, .. }
            if ends.iter().any(|&(offset, stride)| may_cut(pieces, offset, stride)) =>
        {
            None
        }
        Write::Run { byte, .. } => {
            let bits = Int::from_bits(ty.bits(), u128::from_le_bytes([byte?; 16]));
            Some(set.union(&Estimate::Bits(Range::constant(bits))))
        }
    })
}
