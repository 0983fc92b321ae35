//! Builds functions from the notation of `rules.txt`.

use std::collections::HashMap;
use std::iter::Peekable;
use std::sync::Arc;

use fastrand::Rng;
use jib_ir::{
    BinOp, Builder, CastOp, Flags, Function, IntPred, Linkage, Module, Op, Signature, SymbolData,
    Type, UnOp, Value,
};

use crate::lane::edge_cases;

/// A module with one function, whose body `build` writes from the parameters.
pub fn function(
    params: &[Type],
    result: Type,
    build: impl FnOnce(&mut Builder) -> Value,
) -> Module {
    let (mut module, signature) = (Module::default(), Arc::new(Signature::new(params, result)));
    let symbol =
        module.symbols.add("f", SymbolData::function(signature.clone(), Linkage::External));
    let mut func = Function::new(symbol, signature);
    let entry = func.entry();
    let builder = &mut Builder::at_end(&mut func, entry);
    let result = build(builder);
    builder.ret(Some(result));
    module.define(func);
    module
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Tree {
    head: String,
    args: Vec<Tree>,
}

impl Tree {
    fn parse<'a>(words: &mut Peekable<impl Iterator<Item = &'a str>>) -> Self {
        let is_list = words.next_if_eq(&"(").is_some();
        let mut tree = Self { head: words.next().unwrap().into(), args: Vec::new() };
        while is_list && words.next_if_eq(&")").is_none() {
            tree.args.push(Self::parse(words));
        }
        tree
    }

    /// The type, unless it is a constant's and follows from its neighbours.
    fn ty(&self) -> Option<Type> {
        match (self.head.split_once('.'), self.head.as_str()) {
            (Some((_, bits)), _) => Type::int(bits.parse().unwrap()),
            (_, "x" | "y") => Some(Type::I8),
            (_, "c") => Some(Type::I1),
            (_, head) if !predicates(head).is_empty() => Some(Type::I1),
            (_, head) => self.args.iter().skip((head == "select").into()).find_map(Self::ty),
        }
    }
}

/// One function of the template's shape, with random constants, flags and choices.
pub fn instantiate(text: &str, random: &mut Rng) -> Module {
    let spaced = text.replace('(', "( ").replace(')', " )");
    let tree = Tree::parse(&mut spaced.split_whitespace().peekable());
    let ty = tree.ty().unwrap_or(Type::I8);
    function(&[Type::I8, Type::I8, Type::I1], ty, |builder| {
        Instance { builder, random, made: HashMap::new() }.value(&tree, ty)
    })
}

struct Instance<'a, 'f> {
    builder: &'a mut Builder<'f>,
    random: &'a mut Rng,
    made: HashMap<(Tree, Type), Value>,
}

impl Instance<'_, '_> {
    fn value(&mut self, tree: &Tree, ty: Type) -> Value {
        if let Some(&value) = self.made.get(&(tree.clone(), ty)) {
            return value;
        }
        let value =
            if tree.args.is_empty() { self.leaf(&tree.head, ty) } else { self.operation(tree, ty) };
        self.made.insert((tree.clone(), ty), value);
        value
    }

    fn leaf(&mut self, name: &str, ty: Type) -> Value {
        let constant = match name {
            "x" | "y" | "c" => return self.builder.func.param("xyc".find(name).unwrap()),
            "K" | "L" => self.random.u32(0..ty.bits()).into(),
            "P" => 1 << self.random.u32(0..ty.bits()),
            "A" | "B" | "C" | "D" if ty == Type::I1 || self.random.u8(0..4) == 0 => {
                self.random.i128(-300..300)
            }
            "A" | "B" | "C" | "D" => self.random.choice(edge_cases(ty.bits())).unwrap().signed(),
            number => number.parse().unwrap(),
        };
        self.builder.int(ty, constant)
    }

    fn operation(&mut self, tree: &Tree, ty: Type) -> Value {
        let name = tree.head.split('.').next().unwrap();
        let name = self.random.choice(name.split('|').collect::<Vec<_>>()).unwrap();
        let common = if name == "select" {
            ty
        } else {
            tree.args.iter().find_map(Tree::ty).unwrap_or(Type::I8)
        };
        let common = if binary(name).is_some() || name == "abs" { ty } else { common };
        let args: Vec<Value> = (tree.args.iter().enumerate())
            .map(|(index, arg)| {
                self.value(arg, if (name, index) == ("select", 0) { Type::I1 } else { common })
            })
            .collect();
        let wraps = Flags::NSW | Flags::NUW;
        let (op, allowed) = match (name, &args[..]) {
            ("select", &[c, yes, no]) => (Op::Select([c, yes, no]), Flags::empty()),
            ("abs", &[a]) => (Op::Unary(UnOp::Abs, a), Flags::NSW),
            ("zext", &[a]) => (Op::Cast(CastOp::ZExt, a), Flags::NNEG),
            ("sext", &[a]) => (Op::Cast(CastOp::SExt, a), Flags::empty()),
            ("trunc", &[a]) => (Op::Cast(CastOp::Trunc, a), wraps),
            (_, &[a, b]) => match binary(name) {
                Some((op, allowed)) => (Op::Binary(op, [a, b]), allowed),
                None => (
                    Op::Icmp(self.random.choice(predicates(name)).unwrap(), [a, b]),
                    Flags::empty(),
                ),
            },
            _ => panic!("unknown operation {name}"),
        };
        let inst = self.builder.insert(op, ty);
        self.builder.func.set_flags(inst, allowed & Flags::from_bits_truncate(self.random.u8(..)));
        inst.value()
    }
}

fn binary(name: &str) -> Option<(BinOp, Flags)> {
    use BinOp::*;
    let (wraps, none) = (Flags::NSW | Flags::NUW, Flags::empty());
    let groups: [(&[BinOp], Flags); 4] = [
        (&[Add, Sub, Mul, Shl], wraps),
        (&[SDiv, UDiv, LShr, AShr], Flags::EXACT),
        (&[Or], Flags::DISJOINT),
        (&[SRem, URem, And, Xor, Rotl, SMin, SMax, UMin, UMax], none),
    ];
    let mut all =
        groups.into_iter().flat_map(|(ops, flags)| ops.iter().map(move |&op| (op, flags)));
    all.find(|(op, _)| format!("{op:?}").eq_ignore_ascii_case(name))
}

fn predicates(names: &str) -> Vec<IntPred> {
    use IntPred::*;
    let is_named = |pred: &IntPred| {
        names.split('|').any(|name| name == "cmp" || format!("{pred:?}").eq_ignore_ascii_case(name))
    };
    [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge].into_iter().filter(is_named).collect()
}

/// A template of any shape whose result has 1, 8 or 16 bits.
pub fn random(rng: &mut Rng, bits: u32, depth: u32) -> String {
    const COMMON: &str = "add|sub|mul|and|or|xor";
    const ANY: &str = "add|sub|mul|and|or|xor|smin|smax|umin|umax|sdiv|udiv|srem|urem";
    if depth == 0 {
        let leaf = rng.choice(["x", "x", "y"]).unwrap();
        return match bits {
            1 => "c".into(),
            8 => leaf.into(),
            _ => format!("(zext|sext.16 {leaf})"),
        };
    }
    let (shape, constant, compared) =
        (rng.u8(0..10), rng.choice(["A", "B", "P", "0", "1", "-1"]).unwrap(), 8 << rng.u8(0..2));
    let mut inner = |bits: u32| {
        let depth = rng.u32(depth.saturating_sub(2)..depth);
        random(rng, bits, depth)
    };
    match (bits, shape) {
        (1, 0..4) => format!("(cmp {} {constant})", inner(compared)),
        (1, 4..7) => format!("(cmp {} {})", inner(compared), inner(compared)),
        (1, _) => format!("(and|or|xor {} {})", inner(1), inner(1)),
        (_, 0 | 1) => format!("({COMMON} {} {})", inner(bits), inner(bits)),
        (_, 2 | 3) => format!("({ANY} {} {constant})", inner(bits)),
        (_, 4) => format!("({ANY} {constant} {})", inner(bits)),
        (_, 5 | 6) => format!("(shl|lshr|ashr {} K)", inner(bits)),
        (_, 7) => format!("(select {} {} {})", inner(1), inner(bits), inner(bits)),
        (_, 8) => format!("(zext|sext.{bits} {})", inner(1)),
        (8, _) => format!("(trunc.8 {})", inner(16)),
        _ => format!("(zext|sext.16 {})", inner(8)),
    }
}
