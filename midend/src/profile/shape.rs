//! What identifies a function across builds.
//!
//! The checksum covers the graph and what each branch tests, so an inverted condition changes it.
//! It leaves out all that flags and targets decide: checks, widths, signedness and offsets. Stored
//! profiles hold checksums, so nothing here may change what a given function hashes to.

use std::cmp::Ordering;

use cranelift_entity::SecondaryMap;
use jib_ir::{
    BinOp, Block, Const, Def, FloatPred, Function, Int, IntPred, Module, Op, Symbol, Value,
};
use xxhash_rust::xxh3::xxh3_64;

use super::values::{self, Site};
use super::{BlockOutline, Outline};

/// How many operations of a condition are looked at, from the branch downwards.
const CONDITION_DEPTH: u32 = 8;

/// A function's outline, and what its parts stand for.
pub(super) struct Shape {
    pub(super) outline: Outline,
    pub(super) blocks: Vec<Block>,
    pub(super) sites: Vec<Site>,
}

impl Shape {
    pub(super) fn of(module: &Module, func: &Function) -> Self {
        let blocks: Vec<Block> = func.blocks().collect();
        let mut indices: SecondaryMap<Block, u32> = SecondaryMap::new();
        (0..).zip(&blocks).for_each(|(index, &block)| indices[block] = index);
        let definition = module.symbols[func.symbol()].loc;
        let outline_of = |&block: &Block| {
            let locs = func.insts(block).map(|inst| func.loc(inst));
            let own = locs.filter(|loc| loc.is_known() && loc.file == definition.file);
            let mut lines: Vec<u32> = own.map(|loc| loc.line).collect();
            lines.sort_unstable();
            lines.dedup();
            let successors = func.succs(block).map(|target| indices[target]).collect();
            BlockOutline { size: func.insts(block).count() as u32, lines, successors }
        };
        let sites = values::sites(func);
        let mut outline = Outline {
            name: source_name(module, func.symbol()).into(),
            file: module.files.get(definition.file).cloned().unwrap_or_default(),
            line: definition.line,
            checksum: 0,
            blocks: blocks.iter().map(outline_of).collect(),
            slots: sites.iter().map(|site| site.slots()).collect(),
        };
        outline.checksum = checksum(module, func, &blocks, &outline);
        Self { outline, blocks, sites }
    }
}

/// A name without the numbers that keep the statics of joined files apart.
pub(super) fn source_name(module: &Module, symbol: Symbol) -> &str {
    let mut name = module.symbols.name(symbol);
    while let Some((stem, number)) = name.rsplit_once('.')
        && number.bytes().all(|byte| byte.is_ascii_digit())
    {
        name = stem;
    }
    name
}

fn checksum(module: &Module, func: &Function, blocks: &[Block], outline: &Outline) -> u64 {
    let mut writer =
        Conditions { module, func, bytes: Vec::new(), variables: Vec::new(), offset: 0 };
    for (&block, BlockOutline { successors, .. }) in blocks.iter().zip(&outline.blocks) {
        writer.number(b'{', successors.len() as u64);
        successors.iter().for_each(|&target| writer.number(b'>', target.into()));
        let terminator = func.op(func.terminator(block));
        if let Op::Branch(value) | Op::Switch(value, _) = *terminator {
            writer.value(value, CONDITION_DEPTH);
        }
        if let Op::Switch(_, cases) = terminator {
            cases.iter().for_each(|case| writer.number(b':', case.signed() as u64));
        }
    }
    // A variable goes by its rank among those that conditions read, which temporaries do not move.
    let mut ranked = writer.variables.clone();
    ranked.sort_unstable();
    ranked.dedup();
    for variable in std::mem::take(&mut writer.variables) {
        writer.number(b'v', ranked.partition_point(|&other| other < variable) as u64);
    }
    outline.slots.iter().for_each(|&slots| writer.number(b's', slots.into()));
    xxh3_64(&writer.bytes)
}

/// Writes conditions down as bytes to hash.
struct Conditions<'a> {
    module: &'a Module,
    func: &'a Function,
    bytes: Vec<u8>,
    /// The slots and parameters that were met, in order.
    variables: Vec<Value>,
    /// The sum of the constant offsets that were passed over.
    offset: i128,
}

impl Conditions<'_> {
    fn number(&mut self, tag: u8, number: u64) {
        self.bytes.push(tag);
        self.bytes.extend(number.to_le_bytes());
    }

    fn word(&mut self, word: &str) {
        self.number(b'"', xxh3_64(word.as_bytes()));
    }

    fn value(&mut self, value: Value, depth: u32) {
        let func = self.func;
        let op = match func.def(value) {
            Def::Const(Const::Bits(bits)) => return self.number(b'#', bits.signed() as u64),
            Def::Const(Const::Symbol(symbol)) => {
                return self.word(source_name(self.module, *symbol));
            }
            Def::Param(_) | Def::Inst(Op::Alloca { .. }) => return self.variables.push(value),
            Def::Inst(op) if depth > 0 => op,
            Def::Inst(_) | Def::Const(Const::Poison) => return self.word("?"),
        };
        match *op {
            Op::Cast(_, inner) | Op::Load { address: inner, .. } => self.value(inner, depth - 1),
            Op::PtrAdd { args: [base, index], scale, .. } => {
                self.value(base, depth - 1);
                match func.as_int(index) {
                    Some(index) => {
                        self.offset = self.offset.wrapping_add(index.signed() * i128::from(scale))
                    }
                    None => self.value(index, depth - 1),
                }
            }
            Op::Icmp(pred, args) => self.operation(int_relation(pred), args, depth),
            Op::Fcmp(pred, args) => self.operation(float_relation(pred), args, depth),
            // `-fwrapv` spells a signed division differently if its divisor could be -1.
            Op::Binary(op, [_, divisor])
                if op.is_division() && func.as_int(divisor).is_none_or(Int::is_all_ones) =>
            {
                self.word("?")
            }
            Op::Binary(op, args) if let Some(sign) = operator(op) => {
                self.operation(sign, args, depth)
            }
            Op::Call(ref call) => self.value(call.callee(), depth - 1),
            _ => self.word("?"),
        }
    }

    /// Offsets differ between targets, but their order tells `p->a < p->b` from `p->b < p->a`.
    fn operation(&mut self, sign: &str, args: [Value; 2], depth: u32) {
        self.word(sign);
        let [left, right] = args.map(|arg| {
            let (start, outer) = (self.bytes.len(), std::mem::take(&mut self.offset));
            self.value(arg, depth - 1);
            (xxh3_64(&self.bytes[start..]), std::mem::replace(&mut self.offset, outer))
        });
        let order = if left.0 == right.0 { left.1.cmp(&right.1) } else { Ordering::Equal };
        self.number(b')', order as u64);
    }
}

fn int_relation(pred: IntPred) -> &'static str {
    use IntPred::*;
    match pred {
        Eq => "==",
        Ne => "!=",
        Slt | Ult => "<",
        Sle | Ule => "<=",
        Sgt | Ugt => ">",
        Sge | Uge => ">=",
    }
}

fn float_relation(pred: FloatPred) -> &'static str {
    use FloatPred::*;
    match pred {
        Oeq | Ueq => "==",
        One | Une => "!=",
        Olt | Ult => "<",
        Ole | Ule => "<=",
        Ogt | Ugt => ">",
        Oge | Uge => ">=",
        Ord => "ordered",
        Uno => "unordered",
    }
}

fn operator(op: BinOp) -> Option<&'static str> {
    use BinOp::*;
    Some(match op {
        Add | FAdd => "+",
        Sub | FSub => "-",
        Mul | FMul => "*",
        SDiv | UDiv | FDiv => "/",
        SRem | URem => "%",
        And => "&",
        Or => "|",
        Xor => "^",
        Shl => "<<",
        LShr | AShr => ">>",
        _ => return None,
    })
}
