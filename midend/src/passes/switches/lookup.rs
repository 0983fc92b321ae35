//! Replaces a switch that only picks constants by arithmetic, a bit field or a table.
//!
//! ```text
//! switch (month) {                     month - 1 <u 12 ? days[month - 1] : 0
//!     case 1: return 31; ...     =>
//!     default: return 0; }
//! ```

use jib_ir::{
    Attributes, BinOp, Block, Builder, Const, Edge, Flags, Function, Initializer, Inst, Int,
    IntPred, Linkage, Module, Op, Relocation, Symbol, SymbolData, SymbolKind, Type, Value,
    Variable,
};

use super::switch_blocks;
use crate::transform::weights_of;
use crate::{Event, Pass, PassContext, Runner};

pub(crate) const PASS: Pass = Pass::module("switch-to-lookup", run);

/// With fewer cases, comparing is as fast.
const MIN_CASES: usize = 3;
/// A table may have this many entries for each case, and this many in all.
const MAX_SPREAD: u128 = 8;
const MAX_ENTRIES: u128 = 4096;
/// How many phis are served.
const MAX_PHIS: usize = 4;

/// A switch whose cases all go to one block.
struct Plan {
    block: Block,
    /// The lowest case, and the number of values from there to the highest.
    first: Int,
    length: usize,
    /// For each phi of the target, how its input follows from the index.
    columns: Vec<(Inst, Column)>,
}

enum Column {
    Same(Value),
    /// `start + index * step`.
    Linear {
        start: i128,
        step: i128,
    },
    /// The fields of `width` bits in a word.
    Packed {
        word: u64,
        width: u32,
    },
    /// A variable with these contents, once the module has it.
    Table {
        entries: Vec<Const>,
        symbol: Option<Symbol>,
    },
}

fn run(module: &mut Module, runner: &mut Runner) {
    let with_switches = module.functions().filter(|func| !switch_blocks(func).is_empty());
    let symbols: Vec<Symbol> = with_switches.map(Function::symbol).collect();
    let found = runner.edit_functions(module, &symbols, |func, cx| {
        let plans = switch_blocks(func).into_iter().filter_map(|block| plan(func, cx, block));
        plans.collect::<Vec<Plan>>()
    });
    for (function, plans) in found {
        for mut plan in plans {
            for (phi, column) in &mut plan.columns {
                if let Column::Table { entries, symbol } = column {
                    let ty = module.body(function).expect("it has a body").ty(phi.value());
                    *symbol = Some(add_table(module, ty, entries));
                }
            }
            apply(module.body_mut(function).expect("it has a body"), &plan);
        }
    }
}

fn plan(func: &Function, cx: &mut PassContext, block: Block) -> Option<Plan> {
    let Op::Switch(_, cases) = func.op(func.terminator(block)) else { return None };
    let target = func.succs(block).nth(1)?;
    let first = cases.iter().copied().min_by_key(|case| case.signed())?;
    let span = cases.iter().map(|case| case.signed().abs_diff(first.signed())).max()?;
    let is_dense = span < MAX_ENTRIES.min(cases.len() as u128 * MAX_SPREAD)
        && span < Int::all_ones(first.width()).unsigned();
    let phis: Vec<Inst> = func.phis(target).collect();
    if cases.len() < MIN_CASES || !is_dense || func.succs(block).skip(1).any(|succ| succ != target)
    {
        return None;
    }
    // A gap stands for the default, which must then pick a constant too, or never be taken.
    let default = Edge::new(block, 0);
    let is_never_taken = *func.op(func.first_non_phi(func.target(default))) == Op::Unreachable;
    let filler = if is_never_taken { Edge::new(block, 1) } else { default };
    let mut edges = vec![filler; span as usize + 1];
    for (case, edge) in cases.iter().zip(func.edges(block).skip(1)) {
        edges[case.signed().abs_diff(first.signed()) as usize] = edge;
    }
    if edges.iter().any(|&edge| func.target(edge) != target) {
        return None;
    }
    let column_for = |&phi: &Inst| {
        let inputs: Vec<Value> = edges.iter().map(|&edge| func.phi_input(phi, edge)).collect();
        Some((phi, Column::new(func, cx.module, &inputs)?))
    };
    let columns: Vec<(Inst, Column)> = phis.iter().map(column_for).collect::<Option<_>>()?;
    let varying = columns.iter().filter(|(_, column)| !matches!(column, Column::Same(_))).count();
    let is_permitted = (1..=MAX_PHIS).contains(&varying)
        && cx.permit(Event::Other("switches made lookups"), func.loc(func.terminator(block)));
    is_permitted.then_some(Plan { block, first, length: edges.len(), columns })
}

impl Column {
    fn new(func: &Function, module: &Module, inputs: &[Value]) -> Option<Self> {
        if inputs.iter().all(|&input| input == inputs[0]) {
            return Some(Self::Same(inputs[0]));
        }
        let ty = func.ty(inputs[0]);
        if ty.is_int() && ty.bits() <= 64 {
            let numbers: Vec<Int> =
                inputs.iter().map(|&input| func.as_int(input)).collect::<Option<_>>()?;
            if let Some(column) = Self::linear(&numbers).or_else(|| Self::packed(&numbers)) {
                return Some(column);
            }
        }
        let fits_in_table = |constant: &Const| match *constant {
            Const::Bits(_) => true,
            Const::Symbol(symbol) => {
                !module.symbols[symbol].attributes.contains(Attributes::PRIVATE_ADDRESS)
                    && !module.symbols.is_thread_local(symbol)
            }
            Const::Poison => false,
        };
        let entries = inputs
            .iter()
            .map(|&input| func.as_const(input).filter(fits_in_table))
            .collect::<Option<_>>()?;
        (matches!(ty, Type::Scalar(_)) && ty != Type::I1)
            .then_some(Self::Table { entries, symbol: None })
    }

    fn linear(numbers: &[Int]) -> Option<Self> {
        let (start, step) = (numbers[0].signed(), numbers[1].signed() - numbers[0].signed());
        let fits = |(index, &number): (i128, &Int)| {
            Int::new(number.width(), start + index * step) == number
        };
        (0..).zip(numbers).all(fits).then_some(Self::Linear { start, step })
    }

    fn packed(numbers: &[Int]) -> Option<Self> {
        let largest = numbers.iter().map(|number| number.unsigned()).max()?;
        let width = largest.bit_width().next_power_of_two();
        let word = || {
            numbers
                .iter()
                .rev()
                .fold(0, |word: u64, number| word << width | number.unsigned() as u64)
        };
        (width as usize * numbers.len() <= 64).then(|| Self::Packed { word: word(), width })
    }

    /// The input for an `i64` index that is in range.
    fn build(&self, builder: &mut Builder, index: Value, ty: Type) -> Value {
        match *self {
            Self::Same(value) => value,
            Self::Linear { start, step } => {
                let index = builder.resize(index, ty, false);
                let scaled = builder.binary_imm(BinOp::Mul, index, step);
                builder.binary_imm(BinOp::Add, scaled, start)
            }
            Self::Packed { word, width } => {
                let shift = builder.binary_imm(BinOp::Shl, index, width.ilog2().into());
                let word = builder.int(Type::I64, word.into());
                let shifted = builder.binary(BinOp::LShr, word, shift);
                let field = builder.binary_imm(BinOp::And, shifted, (1 << width) - 1);
                builder.resize(field, ty, false)
            }
            Self::Table { symbol, .. } => {
                let base = builder.func.address_of(symbol.expect("the table has been added"));
                let address = builder.ptr_add(base, index, ty.bytes(), Flags::INBOUNDS);
                builder.load(ty, address)
            }
        }
    }
}

fn add_table(module: &mut Module, ty: Type, entries: &[Const]) -> Symbol {
    let mut contents = Initializer::default();
    for entry in entries {
        let offset = contents.bytes.len() as u64;
        let bits = if let Const::Bits(bits) = entry { bits.unsigned() } else { 0 };
        contents.bytes.extend(&bits.to_le_bytes()[..ty.bytes() as usize]);
        if let Const::Symbol(symbol) = *entry {
            contents.relocations.push(Relocation { offset, symbol, addend: 0 });
        }
    }
    let variable = Variable {
        size: contents.bytes.len() as u64,
        align: ty.bytes() as u32,
        constant: true,
        thread_local: false,
        initializer: Some(contents),
    };
    let mut data = SymbolData::new(SymbolKind::Variable(variable), Linkage::Internal);
    data.attributes = Attributes::UNNAMED_ADDRESS;
    module.symbols.add("switch.table", data)
}

fn apply(func: &mut Function, plan: &Plan) {
    let block = plan.block;
    let (value, weights) = (func.operands(func.terminator(block))[0], weights_of(func, block));
    let inside = func.split_edge(Edge::new(block, 1));
    let mut builder = Builder::at_end(func, block);
    let offset = builder.binary_imm(BinOp::Add, value, plan.first.signed().wrapping_neg());
    let is_inside = builder.icmp_imm(IntPred::Ult, offset, plan.length as i128);
    builder.switch_to(inside);
    let index = builder.resize(offset, Type::I64, false);
    for (phi, column) in &plan.columns {
        let ty = builder.func.ty(phi.value());
        let input = column.build(&mut builder, index, ty);
        builder.func.set_phi_input(*phi, Edge::new(inside, 0), input);
    }
    func.reshape_terminator(block, Op::Branch(is_inside), &[1, 0].map(|k| Edge::new(block, k)));
    if let Some(weights) = weights {
        func.set_weights(block, &[weights[1..].iter().sum(), weights[0]]);
    }
}
