//! Blocks and edges. Two things need more blocks in text than in memory: a check, which becomes a
//! test and a branch to a trap, and a second edge between two blocks that feeds a phi another
//! input, which gets a forwarding block.

use std::fmt::{self, Display};

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::names::literal;
use super::{Names, Printer, Style, list, quoted};
use crate::text::spelling::{Spelled, TRAP, suffix};
use crate::{
    Block, CheckKind, CheckTest, Edge, Function, InlineSite, Inst, Int, Loc, Op, Scalar, Type,
    Value,
};

pub(super) struct BodyPrinter<'p, 'm> {
    pub(super) printer: &'p mut Printer<'m>,
    pub(super) names: &'p Names<'p>,
    pub(super) func: &'p Function,
    /// Each block's place in the text.
    ranks: SecondaryMap<Block, usize>,
    /// For a block with checks, the label after the last one.
    last_labels: SecondaryMap<Block, Option<String>>,
    forwarded: FxHashMap<Edge, String>,
    /// The checks so far, whose traps follow the last block.
    checks: Vec<Inst>,
    site_nodes: SecondaryMap<InlineSite, Option<usize>>,
    pub(super) splat_count: usize,
}

impl<'p, 'm> BodyPrinter<'p, 'm> {
    pub(super) fn new(printer: &'p mut Printer<'m>, names: &'p Names<'p>) -> Self {
        let (ranks, last_labels, forwarded, checks, site_nodes, splat_count) = Default::default();
        let func = names.func;
        Self {
            printer,
            names,
            func,
            ranks,
            last_labels,
            forwarded,
            checks,
            site_nodes,
            splat_count,
        }
    }

    pub(super) fn blocks(&mut self) {
        self.plan_labels();
        let (names, func) = (self.names, self.func);
        for &block in &names.order {
            let gap = if block == func.entry() { "" } else { "\n" };
            put!(self.printer.out, "{gap}{}:\n", names.block(block));
            for inst in func.insts(block) {
                match *func.op(inst) {
                    Op::Check(kind, args) if self.printer.style == Style::Llvm => {
                        self.test_and_branch(inst, kind, args);
                    }
                    _ => {
                        self.operation(inst);
                        self.end_line(inst);
                    }
                }
            }
            for edge in func.edges(block) {
                if let Some(label) = self.forwarded.get(&edge) {
                    let target = names.block(func.target(edge));
                    put!(self.printer.out, "\n{label}:\n  br label %{target}, !forward !{{}}\n");
                }
            }
        }
        for (number, check) in std::mem::take(&mut self.checks).into_iter().enumerate() {
            self.trap(number, check);
        }
    }

    fn plan_labels(&mut self) {
        let (names, func) = (self.names, self.func);
        let mut checks = 0;
        for (rank, &block) in names.order.iter().enumerate() {
            self.ranks[block] = rank;
            let own = func.insts(block).filter(|&i| matches!(func.op(i), Op::Check(..))).count();
            checks += own;
            if own > 0 && self.printer.style == Style::Llvm {
                self.last_labels[block] = Some(names.auxiliary("checked", checks - 1));
            }
            let mut first_edges: FxHashMap<Block, Edge> = FxHashMap::default();
            for edge in func.edges(block).filter(|_| func.edges(block).len() > 1) {
                let first = *first_edges.entry(func.target(edge)).or_insert(edge);
                if first != edge && func.edge_inputs(first) != func.edge_inputs(edge) {
                    self.forwarded.insert(edge, names.auxiliary("edge", self.forwarded.len()));
                }
            }
        }
    }

    pub(super) fn phi(&mut self, phi: Inst, inputs: &[Value]) {
        let preds = self.func.preds(self.func.block_of(phi));
        let mut entries: Vec<(&Edge, &Value)> = preds.iter().zip(inputs).collect();
        entries.sort_by_key(|(edge, _)| (self.ranks[edge.from], edge.index));
        let (names, forwarded, last_labels) = (self.names, &self.forwarded, &self.last_labels);
        let entries = entries.iter().map(|&(edge, &input)| {
            let label = forwarded.get(edge).or(last_labels[edge.from].as_ref());
            fmt::from_fn(move |f| match label {
                Some(label) => write!(f, "[ {}, %{label} ]", names.value(input)),
                None => write!(f, "[ {}, %{} ]", names.value(input), names.block(edge.from)),
            })
        });
        put!(self.printer.out, "phi {} {}", self.func.ty(phi.value()), list(entries));
    }

    pub(super) fn terminator(&mut self, inst: Inst) {
        let (names, func, forwarded) = (self.names, self.func, &self.forwarded);
        let block = func.block_of(inst);
        let label = |index: usize| {
            fmt::from_fn(move |f| match func.edges(block).nth(index) {
                Some(edge) => match forwarded.get(&edge) {
                    Some(label) => write!(f, "label %{label}"),
                    None => write!(f, "label %{}", names.block(func.target(edge))),
                },
                None => f.write_str("label %missing"),
            })
        };
        let mut out = &mut self.printer.out;
        match func.op(inst) {
            Op::Jump => put!(out, "br {}", label(0)),
            Op::Branch(test) => put!(out, "br {}, {}, {}", names.typed(*test), label(0), label(1)),
            Op::Switch(value, cases) => {
                put!(out, "switch {}, {} [\n", names.typed(*value), label(0));
                for (index, &case) in cases.iter().enumerate() {
                    put!(out, "    {}, {}\n", typed_int(case), label(index + 1));
                }
                out.push_str("  ]");
            }
            Op::Return(Some(value)) => put!(out, "ret {}", names.typed(*value)),
            Op::Return(None) => out.push_str("ret void"),
            _ => out.push_str("unreachable"),
        }
    }

    fn test_and_branch(&mut self, check: Inst, kind: CheckKind, [first, second]: [Value; 2]) {
        let (names, number, ty) = (self.names, self.checks.len(), self.func.ty(first));
        self.checks.push(check);
        let name = |stem| names.auxiliary(stem, number);
        let (test, mut targets) = (name("test"), [name("checked"), name("trap")]);
        let (a, b) = (names.typed(first), names.typed(second));
        match kind.test() {
            CheckTest::Holds(pred) => {
                put!(self.printer.out, "  %{test} = icmp {pred} {a}, {}\n", names.value(second));
            }
            CheckTest::Fits(op) => {
                let (pair, pair_type) = (name("pair"), Type::Pair(ty.lane(), Scalar::I1));
                put!(self.printer.out, "  %{pair} = ");
                self.helper_call(pair_type, op.spelling(), &[ty], &[first, second], None);
                put!(self.printer.out, "\n  %{test} = extractvalue {pair_type} %{pair}, 1\n");
                targets.reverse();
            }
            CheckTest::QuotientFits => {
                let (left, right) = (name("left"), name("right"));
                let min = Int::signed_min(ty.bits()).signed();
                put!(self.printer.out, "  %{left} = icmp ne {a}, {min}\n");
                put!(self.printer.out, "  %{right} = icmp ne {b}, -1\n");
                put!(self.printer.out, "  %{test} = or i1 %{left}, %{right}\n");
            }
        }
        let [if_true, if_false] = targets;
        put!(self.printer.out, "  br i1 %{test}, label %{if_true}, label %{if_false}\n");
        put!(self.printer.out, "{}:\n", name("checked"));
    }

    fn trap(&mut self, number: usize, check: Inst) {
        let Op::Check(kind, [first, second]) = *self.func.op(check) else { return };
        let (names, ty) = (self.names, self.func.ty(first));
        let callee = format!("@{TRAP}{}.{}", kind.spelling(), suffix(ty));
        let (label, a, b) =
            (names.auxiliary("trap", number), names.typed(first), names.typed(second));
        put!(self.printer.out, "\n{label}:\n  call void {callee}({a}, {b})");
        self.end_line(check);
        self.printer.out.push_str("  unreachable\n");
        // A body that the linker may replace can be run, yet LLVM will not change its parameters.
        self.printer.helper(|| "declare void @llvm.trap()".into());
        self.printer.helper(|| {
            format!(
                "define linkonce void {callee}({ty} %a, {ty} %b) cold noinline nomerge noreturn \
                 nounwind {{\n  call void @llvm.trap()\n  unreachable\n}}"
            )
        });
    }

    fn end_line(&mut self, inst: Inst) {
        let (func, block) = (self.func, self.func.block_of(inst));
        if func.op(inst).is_terminator() && func.has_weights(block) {
            let weights: Vec<u32> = func.edges(block).filter_map(|e| func.weight(e)).collect();
            let weights = list(weights.iter().map(|weight| format!("i32 {weight}")));
            let node = self.printer.node(format!("!\"branch_weights\", {weights}"));
            put!(self.printer.out, ", !prof !{node}");
        }
        if func.op(inst).is_terminator() && func.is_cold(block) {
            self.printer.out.push_str(", !cold !{}");
        }
        if let Op::PtrAdd { limit: Some(limit), .. } = func.op(inst) {
            put!(self.printer.out, ", !limit !{{i64 {limit}}}");
        }
        if self.printer.shows(func.loc(inst)) {
            let position = self.position(func.loc(inst));
            put!(self.printer.out, ", !loc {position}");
        }
        self.printer.out.push('\n');
    }

    fn position(&mut self, loc: Loc) -> impl Display + use<> {
        let site = loc.inlined.map(|site| self.site_node(site));
        self.printer.position(loc, site)
    }

    /// The node `!{callee, position}` of an inlined call.
    fn site_node(&mut self, site: InlineSite) -> usize {
        let node = self.site_nodes[site].unwrap_or_else(|| {
            let call = self.func.inlined_call(site);
            let position = self.position(call.call);
            let callee = quoted(self.names.module.symbols.name(call.callee).as_bytes());
            self.printer.node(format!("!{callee}, {position}"))
        });
        self.site_nodes[site] = Some(node);
        node
    }
}

fn typed_int(value: Int) -> impl Display {
    let ty = Scalar::int(value.width()).unwrap_or(Scalar::I128);
    fmt::from_fn(move |f| write!(f, "{ty} {}", literal(ty, value)))
}
