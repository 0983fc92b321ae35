//! Shows the copies, as no-op casts in a scratch function.

use std::fmt::Write;

use jib_ir::text::{Names, print_inst};
use jib_ir::{CastOp, Edge, Function, Inst, Module, Op, Use, Value};
use rustc_hash::FxHashMap;

use super::{Constraint, Copy, Name, PredicateInfo};
use crate::analysis::Claim;

impl PredicateInfo {
    /// The function's blocks, with each copy that a use needs under a line that says what it knows.
    pub fn print(&self, func: &Function, module: &Module) -> String {
        let mut shown =
            Shown { info: self, func, scratch: func.clone(), casts: FxHashMap::default() };
        shown.rename_uses();
        let copy_of: FxHashMap<Inst, Name> =
            shown.casts.iter().map(|(&name, &cast)| (cast, name)).collect();
        let (names, mut text) = (Names::new(module, &shown.scratch), String::new());
        for &block in names.blocks() {
            _ = writeln!(text, "{}:", names.block(block));
            for inst in shown.scratch.insts(block) {
                if let Some(copy) = copy_of.get(&inst).and_then(|&name| self.as_copy(name)) {
                    let (origin, constraint) =
                        (shown.origin(&names, copy), shown.constraint(&names, copy));
                    _ = writeln!(text, "  ; {origin}: {} {constraint}", names.value(copy.original));
                }
                _ = writeln!(text, "  {}", print_inst(&names, inst));
            }
        }
        text
    }
}

struct Shown<'a> {
    info: &'a PredicateInfo,
    func: &'a Function,
    scratch: Function,
    casts: FxHashMap<Name, Inst>,
}

impl Shown<'_> {
    fn rename_uses(&mut self) {
        let (info, func) = (self.info, self.func);
        let mut renamed: Vec<(Use, Name)> = Vec::new();
        let mut is_needed = vec![false; info.copies.len()];
        for user in info.facts.blocks().iter().flat_map(|&block| func.insts(block)) {
            for (index, &value) in (0..).zip(func.operands(user)) {
                let usage = Use { user, index };
                let Some(position) = info.facts.of_use(func, usage) else { continue };
                if let Some(copy) = info.timeline.top(value, position) {
                    is_needed[copy] = true;
                    renamed.push((usage, info.name_of_copy(copy)));
                }
            }
        }
        for (index, copy) in info.copies.iter().enumerate().rev() {
            if let Some(previous) = info.copy_index(copy.previous) {
                is_needed[previous] |= is_needed[index];
            }
        }
        let mut counts: FxHashMap<Value, u32> = FxHashMap::default();
        for (index, copy) in info.copies.iter().enumerate().filter(|&(index, _)| is_needed[index]) {
            let (cast, count) = (self.insert_cast(copy), counts.entry(copy.original).or_default());
            if let Some(name) = func.value_name(copy.original) {
                self.scratch.set_value_name(cast.value(), &format!("{name}.{count}"));
            }
            *count += 1;
            self.casts.insert(info.name_of_copy(index), cast);
        }
        for (usage, name) in renamed {
            self.scratch.set_use(usage, self.casts[&name].value());
        }
    }

    /// A copy goes before the terminator that taught its fact, and after any other instruction.
    fn insert_cast(&mut self, copy: &Copy) -> Inst {
        let (func, fact) = (self.func, self.info.fact_of(copy));
        let next =
            func.next_inst(fact.origin).filter(|_| !fact.is_from_callers()).unwrap_or(fact.origin);
        let previous = self.casts.get(&copy.previous).map_or(copy.original, |cast| cast.value());
        self.scratch.insert_before(
            next,
            Op::Cast(CastOp::Bitcast, previous),
            func.ty(copy.original),
            func.loc(next),
        )
    }

    fn origin(&self, names: &Names, copy: &Copy) -> String {
        let (func, fact) = (self.func, self.info.fact_of(copy));
        let edge = || {
            let edge = Edge::new(func.block_of(fact.origin), fact.edge);
            let scope = if fact.end == fact.start + 1 { ", for its phis only" } else { "" };
            format!("edge to %{}{scope}", names.block(func.target(edge)))
        };
        match *func.op(fact.origin) {
            _ if fact.is_from_callers() => "every call".into(),
            Op::Branch(tested) => {
                format!("branch on {}, {} {}", names.value(tested), fact.edge == 0, edge())
            }
            Op::Switch(tested, _) => format!("switch on {}, {}", names.value(tested), edge()),
            Op::Assume(condition) => format!("assume of {}", names.value(condition)),
            Op::Check(..) => "passed check".into(),
            _ => "access".into(),
        }
    }

    fn constraint(&self, names: &Names, copy: &Copy) -> String {
        let other = |a: Value, b: Value| names.value(if a == copy.original { b } else { a });
        let lowercase = |word: &dyn std::fmt::Debug| format!("{word:?}").to_lowercase();
        match (copy.constraint, &self.info.fact_of(copy).claim) {
            (Constraint::Yields(result), _) => {
                format!("yields {}", names.value(self.info.original(result)))
            }
            (Constraint::Compares(pred, other), _) => {
                format!("{} {}", lowercase(&pred), names.value(self.info.original(other)))
            }
            (_, &Claim::Compare(pred, a, b)) => format!("{} {}", lowercase(&pred), other(a, b)),
            (_, &Claim::CompareFloats(pred, a, b)) => {
                format!("{} {}", lowercase(&pred), other(a, b))
            }
            (_, &Claim::Fits(op, a, b)) => format!("fits {} with {}", lowercase(&op), other(a, b)),
            (_, Claim::Within(_, range)) => match range.as_constant() {
                Some(truth) if range.width() == 1 => format!("is {}", !truth.is_zero()),
                Some(constant) => format!("eq {}", constant.signed()),
                None => format!("is in {range:?}"),
            },
            (_, Claim::Among(_, cases)) => format!("is one of {cases:?}"),
            (_, Claim::Outside(_, cases)) => format!("is none of {cases:?}"),
        }
    }
}
