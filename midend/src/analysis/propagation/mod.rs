//! Finds a set of possible values for every name, and the edges that can be taken.
//!
//! The search is optimistic: a set starts empty and an edge untaken. Sets may then grow and shrink
//! in any order, which is sound because at rest each one covers what follows from its inputs. A phi
//! that closes a cycle is widened when it keeps growing, and may shrink again a few times, so that
//! a counter gets the bound of its exit test back.

mod estimates;
mod ranges;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{EntityRef, SecondaryMap};
use jib_ir::{BinOp, Block, Const, Edge, Function, Inst, Int, IntPred, Module, Op, Type, Value};

pub(crate) use estimates::Estimate;

use super::facts::{Claim, Position};
use super::predicate_info::{Copy, Name, PredicateInfo};
use crate::pattern::Pattern;

/// After this many changes a name may have any value, which keeps the work linear.
const MAX_CHANGES: u8 = 48;
/// After this many changes a phi that closes a cycle no longer shrinks.
const MAX_NARROWING_CHANGES: u8 = 16;

/// How many stops are tried in one function. Each may cost every loop another visit.
const MAX_STOPS: usize = 3;
/// How many instructions after a store are searched for checks.
const MAX_STORE_DELAY: usize = 8;

/// A description of the values that something may have when it is not poison.
pub(crate) trait ValueSet: Clone + PartialEq {
    /// How often a phi that is no counter may grow around its cycle before it is widened.
    const PATIENCE: u8;

    /// Whether values of a type are described at all.
    fn describes(ty: Type) -> bool;
    /// The empty set.
    fn nothing(ty: Type) -> Self;
    /// All values of a type.
    fn anything(ty: Type) -> Self;
    /// The values of a constant.
    fn of_constant(module: &Module, ty: Type, constant: Const) -> Self;
    /// The results of an instruction that is no phi, load or call.
    fn of_result(func: &Function, value: Value, operand: impl FnMut(Value) -> Self) -> Self;
    /// The values of a copy, given a way to get those of other names.
    fn of_copy(subject: Subject, copy: &Copy, set: impl Fn(Name) -> Self) -> Self;
    /// A set that covers both.
    fn union(&self, other: &Self) -> Self;
    /// A set that covers both, in which each end that has moved goes on to a stop or to its limit.
    fn widened(&self, next: &Self, stops: &[i64]) -> Self;
    /// Whether a value is in the set.
    fn contains(&self, value: Int) -> bool;
    /// Whether some value is none of these distinct ones.
    fn exceeds(&self, cases: &[Int]) -> bool;
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    is_reached: bool,
    is_queued: bool,
    /// The last block with an edge that closes a cycle here, if there is one.
    last_latch: Option<Position>,
    first_copy: u32,
    first_edge: u32,
}

#[derive(Clone, Copy, Default)]
struct NameState {
    /// Whether its set follows from the present sets of its inputs.
    is_settled: bool,
    /// Whether it is an instruction whose operands are wanted outside.
    is_watched: bool,
    changes: u8,
}

/// The sets of one function, which can be brought up to date when a source's set has grown.
pub(crate) struct Propagation<S> {
    sets: Vec<Option<S>>,
    names: Vec<NameState>,
    blocks: SecondaryMap<Block, BlockState>,
    taken: Vec<bool>,
    readers: RefCell<Readers>,
    queue: BinaryHeap<Reverse<(Position, Block)>>,
    /// The position that is being worked on.
    cursor: Position,
    /// The watched instructions that have been visited in this settling.
    stirred: Vec<Inst>,
    /// The numbers at which a test or a check may stop a rising counter, in rising order.
    stops: Vec<i64>,
}

/// For each name, a linked list of the names that have read it since it last changed.
struct Readers {
    heads: Vec<u32>,
    /// A reader and the next link. Link 0 ends a list.
    links: Vec<(Name, u32)>,
}

/// A function with its names.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) func: &'a Function,
    pub(crate) module: &'a Module,
    pub(crate) info: &'a PredicateInfo,
}

impl<S: ValueSet> Propagation<S> {
    /// A state in which only the entry block is reached, and nothing is worked out yet.
    pub(crate) fn new(subject @ Subject { func, info, .. }: Subject) -> Self {
        let mut blocks: SecondaryMap<Block, BlockState> = SecondaryMap::new();
        blocks.resize(func.block_capacity());
        let (mut copies, mut edges) = (0, 0);
        for &block in info.facts.blocks() {
            let entry = info.facts.entry_of(block);
            let is_earlier = |copy: &&Copy| info.fact_of(copy).learnt < entry;
            copies += info.copies()[copies as usize..].iter().take_while(is_earlier).count() as u32;
            (blocks[block].first_copy, blocks[block].first_edge) = (copies, edges);
            for edge in func.edges(block) {
                edges += 1;
                if !info.facts.is_forward(func, edge) {
                    blocks[func.target(edge)].last_latch = Some(entry);
                }
            }
        }
        let capacity = info.name_capacity();
        let mut readers =
            Readers { heads: vec![0; capacity], links: Vec::with_capacity(2 * capacity) };
        readers.links.push((Name::new(0), 0));
        let mut state = Self {
            sets: vec![None; capacity],
            names: vec![NameState::default(); capacity],
            blocks,
            taken: vec![false; edges as usize],
            readers: RefCell::new(readers),
            queue: BinaryHeap::new(),
            cursor: 0,
            stirred: Vec::new(),
            stops: stops(subject),
        };
        state.blocks[func.entry()].is_reached = true;
        state.enqueue(subject, func.entry());
        state
    }

    /// Asks to be told when an instruction is reached, and whenever its operands' sets change.
    pub(crate) fn watch(&mut self, inst: Inst) {
        self.names[inst.value().index()].is_watched = true;
    }

    /// Works until every set is settled, and gives the watched instructions that have news.
    /// `source` gives the set of a parameter, a load or a call.
    pub(crate) fn settle(
        &mut self,
        subject: Subject,
        source: &mut impl FnMut(Value) -> S,
    ) -> Vec<Inst> {
        self.cursor = 0;
        for param in subject.func.params().filter(|&param| S::describes(subject.func.ty(param))) {
            let set = source(param);
            self.update(subject, param.into(), set);
        }
        while let Some(Reverse((_, block))) = self.queue.pop() {
            self.visit(subject, block, source);
        }
        std::mem::take(&mut self.stirred)
    }

    /// The values of a name.
    #[inline]
    pub(crate) fn set_of(&self, Subject { func, module, info }: Subject, name: Name) -> S {
        if let Some(set) = &self.sets[name.index()] {
            return set.clone();
        }
        let value = info.original(name);
        match func.as_const(value) {
            Some(constant) => S::of_constant(module, func.ty(value), constant),
            None => S::nothing(func.ty(value)),
        }
    }

    /// The values of a value at a position.
    #[inline]
    pub(crate) fn set_at(&self, subject: Subject, value: Value, position: Position) -> S {
        self.set_of(subject, subject.info.name_at(value, position))
    }

    /// The values that a [watched](Self::watch) instruction passes on in one of its operands.
    pub(crate) fn passed_on(&self, subject: Subject, inst: Inst, operand: Value) -> S {
        Self::afresh(subject, operand, position_of_effect(subject, inst), |name| {
            self.set_of(subject, name)
        })
    }

    /// The values of a value at a position. An offset is worked out anew if more has been learnt of
    /// its operand since, as in `stack[top++]`.
    #[inline]
    fn afresh(
        Subject { func, info, .. }: Subject,
        value: Value,
        position: Position,
        set: impl Fn(Name) -> S,
    ) -> S {
        let name = info.name_at(value, position);
        if name == value.into()
            && let Some(&Op::Binary(BinOp::Add | BinOp::Sub, [operand, offset])) = func.as_op(value)
            && func.as_int(offset).is_some()
            && info.name_at(operand, position) != operand.into()
        {
            return S::of_result(func, value, |operand| set(info.name_at(operand, position)));
        }
        set(name)
    }

    /// A set that covers both, such that repeating this soon comes to rest.
    pub(crate) fn widened(&self, old: &S, new: &S) -> S {
        old.widened(new, &self.stops)
    }

    /// Whether a block may run.
    pub(crate) fn is_reached(&self, block: Block) -> bool {
        self.blocks[block].is_reached
    }

    /// Whether an edge from a later position enters a block.
    #[inline]
    pub(crate) fn closes_cycle(&self, block: Block) -> bool {
        self.blocks[block].last_latch.is_some()
    }

    /// Whether an edge may be taken.
    pub(crate) fn is_taken(&self, edge: Edge) -> bool {
        let from = &self.blocks[edge.from];
        from.is_reached && self.taken[(from.first_edge + edge.index) as usize]
    }

    /// Notes that a name has to be worked out again.
    pub(crate) fn unsettle(&mut self, subject @ Subject { func, info, .. }: Subject, name: Name) {
        let state = &mut self.names[name.index()];
        if state.is_settled && (state.changes < MAX_CHANGES || state.is_watched) {
            state.is_settled = false;
            let block = match info.as_copy(name) {
                Some(copy) => info.facts.block_of(func, info.fact_of(copy)),
                None => func.def_block(info.original(name)).expect("only instructions read"),
            };
            self.enqueue(subject, block);
        }
    }

    fn enqueue(&mut self, subject: Subject, block: Block) {
        let (state, entry) = (&mut self.blocks[block], subject.info.facts.entry_of(block));
        if !std::mem::replace(&mut state.is_queued, true) {
            // A header waits until all its back edges have had their turn.
            let latch = state.last_latch.filter(|_| entry <= self.cursor);
            self.queue.push(Reverse((latch.map_or(entry, |latch| latch + 1), block)));
        }
    }

    fn visit(&mut self, subject: Subject, block: Block, source: &mut impl FnMut(Value) -> S) {
        let Subject { func, info, .. } = subject;
        self.cursor = info.facts.entry_of(block);
        self.blocks[block].is_queued = false;
        let mut next_copy = self.blocks[block].first_copy as usize;
        let learnt = |index| {
            info.copies().get(index).map_or(Position::MAX, |copy| info.fact_of(copy).learnt)
        };
        let mut next_learnt = learnt(next_copy);
        for (position, inst) in (self.cursor + 1..).zip(func.insts(block)) {
            if next_learnt <= position {
                next_copy = self.visit_copies(subject, next_copy, position);
                next_learnt = learnt(next_copy);
            }
            if !std::mem::replace(&mut self.names[inst.value().index()].is_settled, true) {
                self.visit_inst(subject, inst, source);
            }
        }
        let last_edge = info.facts.end_of(block) + func.edges(block).len() as Position;
        if next_learnt <= last_edge {
            self.visit_copies(subject, next_copy, last_edge);
        }
    }

    /// Visits the copies from `next` on that are made up to a position, and gives the first other.
    #[inline]
    fn visit_copies(&mut self, subject: Subject, mut next: usize, last: Position) -> usize {
        let Subject { func, info, .. } = subject;
        while let Some(copy) = info.copies().get(next).filter(|c| info.fact_of(c).learnt <= last) {
            let name = info.name_of_copy(next);
            let was_settled = std::mem::replace(&mut self.names[name.index()].is_settled, true);
            if !was_settled && S::describes(func.ty(copy.original)) {
                let set = S::of_copy(subject, copy, |input| self.read(subject, name, input));
                self.update(subject, name, set);
            }
            next += 1;
        }
        next
    }

    fn visit_inst(&mut self, subject: Subject, inst: Inst, source: &mut impl FnMut(Value) -> S) {
        let Subject { func, info, .. } = subject;
        let (value, position) = (inst.value(), info.facts.before(inst));
        let excludes =
            |value, constant| info.excludes(func, info.name_at(value, position), constant);
        if self.names[value.index()].is_watched {
            let (position, reader) = (position_of_effect(subject, inst), value.into());
            for &operand in func.operands(inst).iter().filter(|&&arg| func.as_const(arg).is_none())
            {
                if S::describes(func.ty(operand)) {
                    Self::afresh(subject, operand, position, |name| {
                        self.read(subject, reader, name)
                    });
                }
            }
            self.stirred.push(inst);
        }
        let operand = |operand| self.read(subject, value.into(), info.name_at(operand, position));
        let set = match *func.op(inst) {
            Op::Jump => return self.take(subject, Edge::new(func.block_of(inst), 0)),
            Op::Branch(tested) | Op::Switch(tested, _) => {
                return self
                    .visit_test(subject, inst, &operand(tested), |case| excludes(tested, case));
            }
            _ if !S::describes(func.ty(value)) => return,
            Op::Phi(_) => self.merged(subject, inst),
            Op::Load { .. } | Op::Call(_) => source(value),
            Op::Icmp(pred, [a, b])
                if pred.is_equality()
                    && [(a, b), (b, a)].into_iter().any(|(tested, other)| {
                        func.as_int(other).is_some_and(|other| excludes(tested, other))
                    }) =>
            {
                S::of_constant(
                    subject.module,
                    Type::I1,
                    Const::Bits(Int::from_bool(pred == IntPred::Ne)),
                )
            }
            _ => S::of_result(func, value, operand),
        };
        self.update(subject, value.into(), set);
    }

    fn visit_test(
        &mut self,
        subject: Subject,
        terminator: Inst,
        tested: &S,
        excludes: impl Fn(Int) -> bool,
    ) {
        for edge in subject.func.edges(subject.func.block_of(terminator)) {
            let may_be_taken = match (subject.func.op(terminator), edge.index as usize) {
                (Op::Switch(_, cases), 0) => tested.exceeds(cases),
                (Op::Switch(_, cases), index) => {
                    tested.contains(cases[index - 1]) && !excludes(cases[index - 1])
                }
                (_, index) => tested.contains(Int::from_bool(index == 0)),
            };
            if may_be_taken {
                self.take(subject, edge);
            }
        }
    }

    fn take(&mut self, subject: Subject, edge: Edge) {
        let index = self.blocks[edge.from].first_edge + edge.index;
        if std::mem::replace(&mut self.taken[index as usize], true) {
            return;
        }
        let target = subject.func.target(edge);
        if std::mem::replace(&mut self.blocks[target].is_reached, true) {
            subject.func.phis(target).for_each(|phi| self.unsettle(subject, phi.value().into()));
        } else {
            self.enqueue(subject, target);
        }
    }

    /// The values of a phi, widened if they keep growing around a cycle.
    fn merged(&self, subject @ Subject { func, info, .. }: Subject, phi: Inst) -> S {
        let (block, name) = (func.block_of(phi), Name::from(phi.value()));
        let mut entering = S::nothing(func.ty(phi.value()));
        let mut returning = entering.clone();
        let mut is_counter = false;
        for (&edge, &input) in func.preds(block).iter().zip(func.operands(phi)) {
            if self.is_taken(edge) && func.as_const(input) != Some(Const::Poison) {
                let position = info.facts.on_edge(func, edge);
                let set =
                    Self::afresh(subject, input, position, |input| self.read(subject, name, input));
                if info.facts.is_forward(func, edge) {
                    entering = entering.union(&set);
                } else {
                    returning = returning.union(&set);
                    is_counter |=
                        matches!(func.as_op(input), Some(Op::Binary(BinOp::Add | BinOp::Sub, _)));
                }
            }
        }
        let exact = entering.union(&returning);
        if !self.closes_cycle(block) {
            return exact;
        }
        let Some(old) = &self.sets[name.index()] else { return exact };
        let (kept, changes) = (old.union(&entering), self.names[name.index()].changes);
        let grown = kept.union(&returning);
        if grown != kept && (is_counter || changes > S::PATIENCE) {
            // Reading itself brings the phi back for a chance to shrink.
            self.read(subject, name, name);
            self.widened(&kept, &grown)
        } else if changes < MAX_NARROWING_CHANGES && grown == kept {
            exact
        } else {
            grown
        }
    }

    /// The values of a name. The reader is worked out again when they change.
    #[inline]
    fn read(&self, subject: Subject, reader: Name, name: Name) -> S {
        let set = &self.sets[name.index()];
        if set.is_some() || subject.func.as_const(subject.info.original(name)).is_none() {
            let Readers { heads, links } = &mut *self.readers.borrow_mut();
            let next = std::mem::replace(&mut heads[name.index()], links.len() as u32);
            links.push((reader, next));
        }
        set.clone().unwrap_or_else(|| self.set_of(subject, name))
    }

    fn update(&mut self, subject: Subject, name: Name, mut set: S) {
        let changes = &mut self.names[name.index()].changes;
        if self.sets[name.index()].as_ref() == Some(&set) || *changes == MAX_CHANGES {
            return;
        }
        *changes += 1;
        if *changes == MAX_CHANGES {
            set = S::anything(subject.func.ty(subject.info.original(name)));
        }
        self.sets[name.index()] = Some(set);
        let mut link = std::mem::take(&mut self.readers.get_mut().heads[name.index()]);
        while link != 0 {
            let (reader, next) = self.readers.get_mut().links[link as usize];
            self.unsettle(subject, reader);
            link = next;
        }
    }
}

/// Where an instruction takes effect. Nothing can read what a store has written if a check right
/// after it fails.
fn position_of_effect(Subject { func, info, .. }: Subject, inst: Inst) -> Position {
    let is_blind =
        |next: &Inst| matches!(func.op(*next), Op::Check(..)) || func.op(*next).is_pure();
    let delay = if matches!(func.op(inst), Op::Store { .. }) { MAX_STORE_DELAY } else { 0 };
    let following = std::iter::successors(func.next_inst(inst), |&next| func.next_inst(next));
    match following.take(delay).take_while(is_blind).last() {
        Some(last) => info.facts.before(last) + 1,
        None => info.facts.before(inst),
    }
}

/// The positive constants that stop a value which is counted up: it is known to differ from them, or
/// is checked against them once it has been counted.
fn stops(Subject { func, info, .. }: Subject) -> Vec<i64> {
    let increment = |value: Value| {
        func.users(value).take(16).find(|&user| {
            matches!(*func.op(user), Op::Binary(BinOp::Add, [_, step]) if func.is_int(step, 1))
        })
    };
    let mut stops = Vec::new();
    for fact in info.facts.all() {
        if let Claim::Compare(pred, value, limit) = fact.claim
            && (pred == IntPred::Ne || matches!(func.op(fact.origin), Op::Check(..)))
            && let Some(stop @ 2..) =
                func.as_int(limit).and_then(|limit| i64::try_from(limit.signed()).ok())
            && stops.len() < MAX_STOPS
            && !stops.contains(&stop)
            && increment(value)
                .is_some_and(|step| pred == IntPred::Ne || info.facts.before(step) < fact.learnt)
        {
            stops.push(stop);
        }
    }
    stops.sort_unstable();
    stops
}
