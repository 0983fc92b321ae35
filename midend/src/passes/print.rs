//! Passes that write an analysis down, and change nothing.

use std::fmt::Write;

use jib_ir::Function;
use jib_ir::text::Names;

use crate::analysis::predicate_info::PredicateInfo;
use crate::analysis::{Cycle, Facts};
use crate::{Pass, PassContext};

pub(crate) const DOMINATORS: Pass = Pass::function("print<domtree>", dominators);
pub(crate) const CYCLES: Pass = Pass::function("print<cycles>", cycles);
pub(crate) const FREQUENCIES: Pass = Pass::function("print<block-freq>", frequencies);
pub(crate) const PREDICATES: Pass = Pass::function("print<predicateinfo>", predicates);

/// Deeper levels are told by their numbers alone, which keeps the text linear in size.
const MAX_INDENT: usize = 32;

fn heading(what: &str, func: &Function, cx: &mut PassContext) {
    _ = writeln!(cx.log.printed, "{what} of @{}:", cx.module.symbols.name(func.symbol()));
}

fn indent(depth: u32) -> String {
    "  ".repeat(MAX_INDENT.min(depth as usize))
}

fn dominators(func: &mut Function, cx: &mut PassContext) {
    let (tree, names) = (cx.dominators(func), Names::new(cx.module, func));
    heading("Dominator tree", func, cx);
    for block in tree.preorder() {
        let depth = tree.depth(block) + 1;
        _ = writeln!(cx.log.printed, "{}[{depth}] %{}", indent(depth), names.block(block));
    }
}

fn cycles(func: &mut Function, cx: &mut PassContext) {
    let (cycles, names) = (cx.cycles(func), Names::new(cx.module, func));
    heading("Cycles", func, cx);
    let mut pending: Vec<Cycle> =
        cycles.inner_to_outer().filter(|&c| cycles.parent(c).is_none()).collect();
    while let Some(cycle) = pending.pop() {
        let is_entry =
            |block: &_| func.preds(*block).iter().any(|edge| !cycles.contains(cycle, edge.from));
        let (entries, others): (Vec<_>, Vec<_>) =
            cycles.ordered_blocks(cycle).into_iter().partition(is_entry);
        let [entries, others] = [entries, others].map(|blocks| {
            blocks.into_iter().map(|block| format!(" %{}", names.block(block))).collect::<String>()
        });
        let depth = cycles.depth(cycle);
        _ = writeln!(
            cx.log.printed,
            "{}depth={depth}: entries({}){others}",
            indent(depth),
            entries.trim()
        );
        pending.extend(cycles.children(cycle));
    }
}

fn predicates(func: &mut Function, cx: &mut PassContext) {
    let info = PredicateInfo::new(func, Facts::new(func, cx.module, cx.dominators(func)));
    heading("PredicateInfo", func, cx);
    cx.log.printed += &info.print(func, cx.module);
}

fn frequencies(func: &mut Function, cx: &mut PassContext) {
    let (frequencies, names) = (cx.frequencies(func), Names::new(cx.module, func));
    heading("Block frequencies", func, cx);
    let out = &mut cx.log.printed;
    for &block in names.blocks() {
        _ = write!(out, "  %{}: frequency = {:.4}", names.block(block), frequencies.block(block));
        if let Some(count) = frequencies.count(func, block) {
            _ = write!(out, ", count = {count}");
        }
        for edge in func.edges(block).filter(|_| func.edges(block).len() > 1) {
            _ = write!(
                out,
                ", {:.1}% to %{}",
                100.0 * frequencies.probability(edge),
                names.block(func.target(edge))
            );
        }
        out.push('\n');
    }
}
