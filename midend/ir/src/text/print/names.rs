//! What the values and blocks of one function are called in text.

use std::fmt::{self, Display};

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::{global, identifier};
use crate::{Block, Const, Function, Inst, Int, Module, Scalar, Type, Value};

/// A unique name for each value and block of a function, as the printer shows them.
pub struct Names<'a> {
    pub(super) module: &'a Module,
    pub(super) func: &'a Function,
    /// The blocks in the order of the text.
    pub(super) order: Vec<Block>,
    values: SecondaryMap<Value, Name>,
    blocks: SecondaryMap<Block, String>,
    taken: FxHashSet<String>,
}

#[derive(Clone, Default)]
enum Name {
    #[default]
    Removed,
    Number(u32),
    Text(String),
}

impl<'a> Names<'a> {
    /// Keeps the names that were given, as far as they are unique, and numbers all else.
    pub fn new(module: &'a Module, func: &'a Function) -> Self {
        let (values, blocks, taken) = Default::default();
        let mut names = Self { module, func, order: text_order(func), values, blocks, taken };
        let order = names.order.clone();
        let results = order.iter().flat_map(|&block| func.insts(block)).map(Inst::value);
        let mut numbers = 0..;
        for value in func.params().chain(results).filter(|&value| func.ty(value) != Type::Void) {
            names.values[value] = match func.value_name(value) {
                Some(name) => Name::Text(names.claim(name)),
                None => Name::Number(numbers.next().unwrap_or_default()),
            };
        }
        for (block, name) in order.iter().filter_map(|&b| Some((b, func.block_name(b)?))) {
            names.blocks[block] = names.claim(name);
        }
        for (index, &block) in order.iter().enumerate() {
            if func.block_name(block).is_none() {
                let wanted = if index == 0 { "entry".into() } else { format!("bb{index}") };
                names.blocks[block] = names.claim(&wanted);
            }
        }
        names
    }

    /// Names that stay the same from one edit to the next, but that LLVM would not accept.
    pub fn by_index(module: &'a Module, func: &'a Function) -> Self {
        let (values, blocks, taken) = Default::default();
        let mut names = Self { module, func, order: text_order(func), values, blocks, taken };
        for value in func.params().chain(func.all_insts().map(Inst::value)) {
            names.values[value] = Name::Number(value.as_u32());
        }
        func.blocks().for_each(|block| names.blocks[block] = format!("bb{}", block.as_u32()));
        names
    }

    /// A value as an operand, without its type: `%sum`, `7` or `@table`.
    pub fn value(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| match (self.func.as_const(value), &self.values[value]) {
            (Some(Const::Poison), _) => f.write_str("poison"),
            (Some(Const::Symbol(symbol)), _) => global(self.module, symbol).fmt(f),
            (Some(Const::Bits(bits)), _) => match self.func.ty(value) {
                Type::Scalar(scalar) => literal(scalar, bits).fmt(f),
                _ if bits.is_zero() => f.write_str("zeroinitializer"),
                ty => write!(f, "splat ({} {})", ty.lane(), literal(ty.lane(), bits)),
            },
            (None, Name::Number(number)) => write!(f, "%{number}"),
            (None, Name::Text(name)) => write!(f, "%{}", identifier(name)),
            (None, Name::Removed) => write!(f, "%removed.{value}"),
        })
    }

    /// A value as an operand, after its type.
    pub fn typed(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| write!(f, "{} {}", self.func.ty(value), self.value(value)))
    }

    /// A block's label, without `%`.
    pub fn block(&self, block: Block) -> impl Display {
        identifier(&self.blocks[block])
    }

    /// The blocks in the order of the text.
    pub fn blocks(&self) -> &[Block] {
        &self.order
    }

    /// The name `stem.N` for something that exists only in text; each call needs another number.
    pub(super) fn auxiliary(&self, stem: &str, number: usize) -> String {
        let mut name = format!("{stem}.{number}");
        while self.taken.contains(&name) {
            name.push('_');
        }
        name
    }

    fn claim(&mut self, wanted: &str) -> String {
        let mut name = wanted.to_owned();
        while self.taken.contains(&name) {
            name = format!("{name}.{}", self.taken.len());
        }
        self.taken.insert(name.clone());
        name
    }
}

/// A function that came from text keeps its order; any other reads best in reverse postorder.
fn text_order(func: &Function) -> Vec<Block> {
    if func.block_name(func.entry()).is_some() {
        return func.blocks().collect();
    }
    let mut order = func.reverse_postorder();
    let reachable: FxHashSet<Block> = order.iter().copied().collect();
    order.extend(func.blocks().filter(|block| !reachable.contains(block)));
    order
}

pub(super) fn literal(ty: Scalar, bits: Int) -> impl Display {
    fmt::from_fn(move |f| match ty {
        Scalar::I1 => (!bits.is_zero()).fmt(f),
        Scalar::Ptr if bits.is_zero() => f.write_str("null"),
        Scalar::Ptr => write!(f, "inttoptr (i64 {} to ptr)", bits.signed()),
        Scalar::F32 | Scalar::F64 => {
            let short = format!("{:?}", bits.float());
            match short.contains('.') && short.len() <= 12 {
                true => f.write_str(&short),
                false => write!(f, "0x{:016X}", as_double(bits)),
            }
        }
        _ => bits.signed().fmt(f),
    })
}

/// LLVM writes a float as the double of equal value. Converting would disturb a NaN's payload.
fn as_double(bits: Int) -> u64 {
    let raw = bits.unsigned() as u64;
    match bits.width() {
        32 if bits.float().is_nan() => (raw >> 31) << 63 | 0x7ff << 52 | (raw & 0x7f_ffff) << 29,
        32 => bits.float().to_bits(),
        _ => raw,
    }
}
