//! Whether two accesses may touch the same memory.
//!
//! Two tests keep accesses apart: their pointers come from different objects, or their addresses
//! are sums over one base that cannot meet. Types prove nothing.
//!
//! A value that occurs in both locations is taken to be the same in both. That holds within one
//! round of every loop that defines it; across rounds, ask with [`Location::throughout`].

mod address;
mod objects;

use std::cell::RefCell;
use std::rc::Rc;

use jib_ir::{
    ArgumentSet, Attributes, Call, Edge, Function, Inst, Intrinsic, Linkage, Module, Op, Reach,
    Type, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use address::{Address, Overlap, Term};
pub use objects::{
    Origin, call_effects, captures, escapes, final_uses, origins, slot_size, will_return,
};

/// The size of an access that runs on for an unknown length; no object is as large.
const UNBOUNDED: u64 = 1 << 62;
/// The size of `errno`.
const ERRNO_BYTES: u64 = 4;

/// Some bytes of memory.
#[derive(Clone, Debug)]
pub struct Location {
    pointer: Rc<Pointer>,
    /// How many bytes, if that is known.
    pub size: Option<u64>,
}

#[derive(Clone, Debug)]
struct Pointer {
    address: Address,
    origins: SmallVec<Origin, 2>,
    /// False if the location may lie anywhere in its objects.
    is_placed: bool,
}

impl Location {
    /// Where it starts.
    pub fn address(&self) -> &Address {
        &self.pointer.address
    }

    /// The objects that it may lie in.
    pub fn origins(&self) -> &[Origin] {
        &self.pointer.origins
    }

    /// All that this access touches in any round of a loop, given what the loop leaves unchanged.
    pub fn throughout(&self, is_invariant: impl Fn(Value) -> bool) -> Self {
        let mut pointer = Pointer::clone(&self.pointer);
        pointer.is_placed &= is_invariant(pointer.address.base);
        pointer.address.terms.iter_mut().for_each(|term| term.stable &= is_invariant(term.index));
        Self { pointer: Rc::new(pointer), size: self.size }
    }

    /// The least size of an object that holds this location.
    fn least_object_size(&self) -> u64 {
        let (size, address) = (self.size.unwrap_or(0), self.address());
        let offset = address.constant_offset().filter(|_| address.in_bounds && size > 0);
        size.saturating_add(offset.map_or(0, |offset| offset.max(0) as u64))
    }
}

/// Answers questions about the memory of one function, and remembers what it worked out. It stays
/// right while values are replaced by equal ones, but not once an address gains a new way out.
pub struct Aliases<'m> {
    module: &'m Module,
    pointers: RefCell<FxHashMap<Value, Rc<Pointer>>>,
    escaped: RefCell<FxHashMap<Value, bool>>,
}

impl<'m> Aliases<'m> {
    /// Starts with nothing worked out.
    pub fn new(module: &'m Module) -> Self {
        Self { module, pointers: RefCell::default(), escaped: RefCell::default() }
    }

    /// The bytes from an address on: this many, or an unknown number.
    pub fn location(&self, func: &Function, address: Value, size: Option<u64>) -> Location {
        let is_replaced =
            |part: Value| func.as_inst(part).is_some_and(|inst| func.is_removed(inst));
        let mut pointers = self.pointers.borrow_mut();
        if let Some(pointer) = pointers.get(&address)
            && !pointer.address.parts().any(is_replaced)
        {
            return Location { pointer: pointer.clone(), size };
        }
        let location = self.place(func, Address::of(func, address), size);
        pointers.insert(address, location.pointer.clone());
        location
    }

    /// A location at the start of a block, as it is known at the end of an edge into it.
    pub fn on_edge(&self, func: &Function, location: &Location, edge: Edge) -> Location {
        self.place(func, location.address().on_edge(func, edge), location.size)
    }

    fn place(&self, func: &Function, address: Address, size: Option<u64>) -> Location {
        let origins = match func.as_int(address.base) {
            Some(_) if !address.terms.is_empty() => SmallVec::from([Origin::Unknown]),
            _ => origins(func, self.module, address.base),
        };
        Location { pointer: Rc::new(Pointer { address, origins, is_placed: true }), size }
    }

    /// Drops what was worked out from flags; call it after removing any.
    pub fn forget_addresses(&mut self) {
        // Clearing would take time in proportion to the largest size that the table has had.
        self.pointers.take();
    }

    /// What a load reads, or what a store, `memset`, `memcpy` or `memmove` writes.
    pub fn accessed(&self, func: &Function, inst: Inst) -> Option<Location> {
        let (address, size) = match *func.op(inst) {
            Op::Load { address, .. } => (address, Some(func.ty(inst.value()).bytes())),
            Op::Store { args: [address, value], .. } => (address, Some(func.ty(value).bytes())),
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset, ref args) => {
                (args[0], constant_size(func, args[2]))
            }
            _ => return None,
        };
        Some(self.location(func, address, size))
    }

    /// What a `memcpy` or `memmove` reads.
    pub fn copied(&self, func: &Function, inst: Inst) -> Option<Location> {
        let Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove, args) = func.op(inst) else {
            return None;
        };
        Some(self.location(func, args[1], constant_size(func, args[2])))
    }

    /// How two locations lie relative to each other.
    pub fn overlap(&self, func: &Function, first: &Location, second: &Location) -> Overlap {
        let (one, other) = (first.address(), second.address());
        if one.base == other.base && first.pointer.is_placed && second.pointer.is_placed {
            let size = |location: &Location| location.size.unwrap_or(UNBOUNDED);
            return match one.overlap(size(first), other, size(second)) {
                Overlap::At(_) if first.size.is_none() || second.size.is_none() => Overlap::Maybe,
                overlap => overlap,
            };
        }
        let fits = |location: &Location, origin: Origin| {
            origin.size(func, self.module).is_none_or(|size| location.least_object_size() <= size)
        };
        let may_meet = first.origins().iter().any(|&one| {
            (second.origins().iter()).any(|&other| {
                self.may_coincide(func, one, other) && fits(first, other) && fits(second, one)
            })
        });
        if may_meet { Overlap::Maybe } else { Overlap::No }
    }

    /// Whether two locations may share a byte.
    pub fn may_alias(&self, func: &Function, first: &Location, second: &Location) -> bool {
        self.overlap(func, first, second) != Overlap::No
    }

    /// Whether an instruction may change a location, or let another thread's change be seen.
    pub fn may_write(&self, func: &Function, inst: Inst, location: &Location) -> bool {
        if !func.op(inst).may_write() || self.is_constant(location) {
            return false;
        }
        match func.op(inst) {
            Op::Call(call) => {
                self.reaches(func, call, call_effects(func, self.module, inst).writes, location)
            }
            _ => match self.accessed(func, inst) {
                Some(written) => self.may_alias(func, &written, location),
                None => self.intrinsic_reaches(func, inst, location),
            },
        }
    }

    /// Whether an instruction may read a location, or let another thread read it.
    pub fn may_read(&self, func: &Function, inst: Inst, location: &Location) -> bool {
        let meets = |read: Location| self.may_alias(func, &read, location);
        match func.op(inst) {
            Op::Load { .. } => self.accessed(func, inst).is_some_and(meets),
            Op::Intrinsic(Intrinsic::Memset, _) => false,
            Op::Intrinsic(..) => match self.copied(func, inst) {
                Some(read) => meets(read),
                None => self.intrinsic_reaches(func, inst, location),
            },
            Op::Call(call) => {
                let mut reach = call_effects(func, self.module, inst).reads;
                for (position, param) in call.signature.params.iter().enumerate() {
                    if param.passing.is_by_value() {
                        reach.arguments.0 |= ArgumentSet::of(position).0;
                    }
                }
                // After a `longjmp`, the callers read freely what a `noalias` parameter points to.
                let is_restricted = |origin: &Origin| matches!(origin, Origin::Restricted(_));
                let may_jump = reach.shared && !will_return(func, self.module, inst);
                may_jump && location.origins().iter().any(is_restricted)
                    || self.reaches(func, call, reach, location)
            }
            _ => false,
        }
    }

    /// Whether a location lies in variables that never change.
    pub fn is_constant(&self, location: &Location) -> bool {
        location.origins().iter().all(|origin| {
            matches!(*origin, Origin::Global(symbol)
                if self.module.symbols[symbol].variable().is_some_and(|variable| variable.constant))
        })
    }

    /// Whether a pointer that was loaded, or one in another function or thread, may point into
    /// an object. A callee can also reach a private variable by its name.
    pub fn is_shared(&self, func: &Function, origin: Origin) -> bool {
        match (origin, origin.local()) {
            (_, Some(pointer)) => *(self.escaped.borrow_mut().entry(pointer))
                .or_insert_with(|| escapes(func, self.module, pointer)),
            (Origin::Global(symbol), _) => {
                !self.module.symbols[symbol].attributes.contains(Attributes::PRIVATE_ADDRESS)
            }
            _ => true,
        }
    }

    fn may_coincide(&self, func: &Function, first: Origin, second: Origin) -> bool {
        match (first, second) {
            (Origin::Unknown, _) | (_, Origin::Unknown) => true,
            (Origin::Loaded, other) | (other, Origin::Loaded) => self.is_shared(func, other),
            (Origin::Parameter(_), other) | (other, Origin::Parameter(_)) => {
                other.local().is_none() && self.is_shared(func, other)
            }
            _ => first == second,
        }
    }

    fn reaches(&self, func: &Function, call: &Call, reach: Reach, location: &Location) -> bool {
        let is_reached = |origin: Origin| match origin {
            Origin::Unknown => !reach.is_empty(),
            Origin::Global(symbol) if !self.is_shared(func, origin) => {
                reach.private & Reach::private_bit(symbol) != 0
            }
            Origin::Loaded | Origin::Parameter(_) | Origin::Restricted(_)
                if reach.errno && location.least_object_size() <= ERRNO_BYTES =>
            {
                self.is_shared(func, origin)
            }
            _ => reach.shared && self.is_shared(func, origin),
        };
        location.origins().iter().copied().any(is_reached)
            || call.args().iter().enumerate().any(|(position, &arg)| {
                reach.arguments.contains(position) && self.points_near(func, arg, location)
            })
    }

    fn intrinsic_reaches(&self, func: &Function, inst: Inst, location: &Location) -> bool {
        let is_visible =
            |&origin: &Origin| origin.local().is_none() || self.is_shared(func, origin);
        matches!(func.op(inst), Op::Intrinsic(Intrinsic::Atomic(_), _))
            && location.origins().iter().any(is_visible)
            || func.operands(inst).first().is_some_and(|&arg| self.points_near(func, arg, location))
    }

    /// Whether a value may point into an object that holds a location.
    fn points_near(&self, func: &Function, value: Value, location: &Location) -> bool {
        func.ty(value) == Type::PTR
            && func.as_int(value).is_none_or(|bits| !bits.is_zero())
            && self.location(func, value, None).origins().iter().any(|&one| {
                location.origins().iter().any(|&other| self.may_coincide(func, one, other))
            })
    }
}

/// The number of bytes that a constant operand of a block operation stands for.
pub fn constant_size(func: &Function, size: Value) -> Option<u64> {
    func.as_int(size).map(|size| size.unsigned() as u64).filter(|&size| size < UNBOUNDED)
}

/// Whether `size` bytes at an address can be loaded wherever the address is available: they lie in
/// a slot or a variable for any value of its indices. A check on an index does not count, since it
/// holds only after it has run.
pub fn is_readable(func: &Function, module: &Module, pointer: Value, size: u64) -> bool {
    let address = Address::of(func, pointer);
    let object_size = object_size(func, module, address.base);
    // A variable index may be poison even if it is masked, so only constant ones qualify.
    let offset = address.constant_offset().and_then(|offset| u64::try_from(offset).ok());
    offset.zip(object_size).is_some_and(|(offset, whole)| offset.saturating_add(size) <= whole)
}

/// How many bytes can surely be read from a pointer that is a slot or a variable.
pub fn object_size(func: &Function, module: &Module, base: Value) -> Option<u64> {
    match func.as_symbol(base).map(|symbol| &module.symbols[symbol]) {
        Some(data) if data.linkage == Linkage::Weak => None,
        Some(data) => data.variable().map(|variable| variable.size),
        None => slot_size(func, base),
    }
}
