//! How arguments and results travel, by the System V x86-64 ABI and by AAPCS64.
//!
//! The IR passes only scalars, each in the next register of its bank or else in the next eight
//! bytes of stack. So a small record is cut into [`Piece`]s, and where an ABI skips a register or
//! a stack slot, a dummy parameter takes it.

mod aarch64;
mod leaves;
mod x86_64;

use jib_ir::{Param, Passing, Signature, Type as IrType};
use smallvec::SmallVec;

use super::{int_type, scalar_type};
use crate::tree::Body;
use crate::types::{Type, Types};

/// The part of a value that one register carries.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub offset: u64,
    /// At most the size of `ty`, and less only for an integer.
    pub bytes: u64,
    pub ty: IrType,
}

impl Piece {
    fn int(offset: u64, bytes: u64) -> Self {
        Self { offset, bytes, ty: int_type(8 * bytes) }
    }

    fn whole(offset: u64, ty: IrType) -> Self {
        Self { offset, bytes: ty.bytes(), ty }
    }
}

pub(super) type Pieces = SmallVec<Piece, 2>;

/// How a value travels.
#[derive(Clone)]
pub(super) enum Class {
    /// As it is, in one register.
    Scalar(IrType),
    /// In this many registers, which is none for `void` or an empty record.
    Pieces(Pieces),
    /// Copied onto the stack. As a result, like `Indirect`.
    Stack,
    /// As the address of memory that the caller provides.
    Indirect,
}

impl Class {
    /// How a value of `ty` travels while registers last.
    pub fn of(types: &Types, ty: Type) -> Self {
        match scalar_type(types, ty) {
            Some(IrType::I128) => {
                Self::Pieces(SmallVec::from([Piece::int(0, 8), Piece::int(8, 8)]))
            }
            Some(scalar) => Self::Scalar(scalar),
            None if types.is_void(ty) || size(types, ty) == 0 => Self::Pieces(Pieces::new()),
            None if types.target().is_aarch64() => aarch64::classify(types, ty),
            None => x86_64::classify(types, ty),
        }
    }

    /// What goes into registers.
    pub fn pieces(&self) -> Pieces {
        match self {
            Self::Scalar(ty) => SmallVec::from([Piece::whole(0, *ty)]),
            Self::Pieces(pieces) => pieces.clone(),
            Self::Stack => Pieces::new(),
            Self::Indirect => SmallVec::from([Piece::whole(0, IrType::PTR)]),
        }
    }
}

/// The size of an argument. One of an incomplete type can be declared but never passed.
fn size(types: &Types, ty: Type) -> u64 {
    types.size(ty).unwrap_or(0)
}

/// The alignment of an argument on the stack. A typedef's own `aligned` has no say in it.
pub(super) fn stack_alignment(types: &Types, ty: Type) -> u32 {
    match types.record(ty) {
        Some(record) if types.target().is_aarch64() => record.natural_alignment.clamp(8, 16),
        Some(record) => record.alignment.max(8),
        None if size(types, ty) == 16 => 16,
        None => 8,
    }
}

/// One argument's place in a [`Convention`].
pub(super) struct Argument {
    pub class: Class,
    /// Its first IR parameter. Any between the argument before and this one are dummies.
    pub first: usize,
}

/// The IR signature of a function or a call, and how C's values map onto it.
pub(super) struct Convention {
    pub signature: Signature,
    pub result: Class,
    pub arguments: SmallVec<Argument, 4>,
}

impl Convention {
    /// `named` is the number of arguments before the `...`, if there is one.
    pub fn new(
        types: &Types,
        result: Type,
        arguments: impl ExactSizeIterator<Item = Type>,
        named: Option<usize>,
    ) -> Self {
        let mut list = ParameterList::new(types, arguments.len());
        let (result, result_param) = list.add_result(result);
        let mut variadic_after = named.map(|_| list.params.len());
        let arguments = arguments.enumerate().map(|(index, ty)| {
            let argument = list.add(ty);
            if named == Some(index + 1) {
                variadic_after = Some(list.params.len());
            }
            argument
        });
        let arguments = arguments.collect();
        let signature = Signature { params: list.params, result: result_param, variadic_after };
        Self { signature, result, arguments }
    }

    /// That of a function of the type `function`. An old-style definition has parameters that its
    /// type does not list, so those of its `body` count.
    pub fn of_function(types: &Types, function: Type, body: Option<&Body>) -> Self {
        let signature = types.signature(function).expect("a function has a signature");
        let parameters: SmallVec<Type, 8> = match body {
            Some(body) => body.parameters.iter().map(|&local| body[local].ty).collect(),
            None => signature.parameters.iter().map(|parameter| parameter.ty).collect(),
        };
        let named = signature.variadic.then_some(parameters.len());
        Self::new(types, signature.result, parameters.into_iter(), named)
    }
}

/// IR parameters, and what they have used up.
struct ParameterList<'a> {
    types: &'a Types,
    params: Vec<Param>,
    free_ints: usize,
    free_floats: usize,
    /// Counted for AArch64 only.
    stack_slots: usize,
}

impl<'a> ParameterList<'a> {
    fn new(types: &'a Types, capacity: usize) -> Self {
        let free_ints = if types.target().is_aarch64() { 8 } else { 6 };
        let params = Vec::with_capacity(capacity);
        Self { types, params, free_ints, free_floats: 8, stack_slots: 0 }
    }

    fn add_result(&mut self, ty: Type) -> (Class, Param) {
        let class = Class::of(self.types, ty);
        let param = match &class {
            Class::Scalar(scalar) => self.scalar_param(ty, *scalar),
            Class::Pieces(pieces) => Param::from(match pieces[..] {
                [] => IrType::Void,
                [only] => only.ty,
                [first, second] => IrType::Pair(first.ty.lane(), second.ty.lane()),
                [first, ..] => IrType::Array(first.ty.lane(), pieces.len() as u8),
            }),
            Class::Stack | Class::Indirect => {
                // AArch64 has a register for this alone.
                self.free_ints -= usize::from(!self.types.target().is_aarch64());
                self.params.push(Param { ty: IrType::PTR, passing: Passing::ResultAddress });
                return (Class::Indirect, IrType::Void.into());
            }
        };
        (class, param)
    }

    fn add(&mut self, ty: Type) -> Argument {
        let class = match Class::of(self.types, ty) {
            Class::Pieces(pieces) if self.types.target().is_aarch64() => {
                aarch64::place(self, ty, pieces)
            }
            Class::Pieces(pieces) if !self.has_room_for(&pieces) => Class::Stack,
            class => class,
        };
        let first = self.params.len();
        match &class {
            Class::Scalar(scalar) => self.push(self.scalar_param(ty, *scalar)),
            Class::Pieces(pieces) => pieces.iter().for_each(|piece| self.push(piece.ty.into())),
            Class::Indirect => self.push(IrType::PTR.into()),
            Class::Stack => {
                let (size, align) = (size(self.types, ty) as u32, stack_alignment(self.types, ty));
                let passing = Passing::ByValue { size, align };
                self.params.push(Param { ty: IrType::PTR, passing });
            }
        }
        Argument { class, first }
    }

    /// The x86-64 ABI does not ask for narrow integers to be extended, but clang relies on it.
    fn scalar_param(&self, ty: Type, scalar: IrType) -> Param {
        let passing = match scalar {
            _ if self.types.target().is_aarch64() => Passing::Plain,
            IrType::I8 | IrType::I16 if self.types.is_signed(ty) => Passing::SignExtended,
            IrType::I8 | IrType::I16 => Passing::ZeroExtended,
            _ => Passing::Plain,
        };
        Param { ty: scalar, passing }
    }

    fn has_room_for(&self, pieces: &[Piece]) -> bool {
        let floats = pieces.iter().filter(|piece| piece.ty.is_float()).count();
        floats <= self.free_floats && pieces.len() - floats <= self.free_ints
    }

    fn push(&mut self, param: Param) {
        match if param.ty.is_float() { &mut self.free_floats } else { &mut self.free_ints } {
            0 => self.stack_slots += 1,
            free => *free -= 1,
        }
        self.params.push(param);
    }
}
