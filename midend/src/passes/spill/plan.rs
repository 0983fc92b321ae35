//! Decides which values are in registers at each point.
//!
//! Within a block, the value whose next read is furthest makes room. A join starts with what its
//! likelier predecessors end with, and the other edges load or store the difference. A first walk
//! has to guess at loop headers; the second one knows what comes round the back edges.

use cranelift_entity::SecondaryMap;
use jib_ir::{Block, Dominators, Edge, Function, Inst, Value};
use smallvec::SmallVec;

use super::Capacity;
use super::code::{Class, Code, Step};
use super::liveness::{Liveness, distance_of};
use super::variables::Variables;
use crate::analysis::Frequencies;

/// A value that would have to be stored counts as read this much sooner.
const STORE_DISTANCE: f32 = 30.0;
/// A loop starts by loading a value only if that is at least this urgent.
const WORTH_PRELOADING: f32 = 0.08;

/// All that a plan is made from.
pub(super) struct Facts<'a> {
    pub(super) func: &'a Function,
    pub(super) dominators: &'a Dominators,
    pub(super) code: &'a Code<'a>,
    pub(super) liveness: &'a Liveness,
    pub(super) variables: &'a Variables,
    pub(super) frequencies: &'a Frequencies,
    pub(super) capacity: Capacity,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Before(Inst),
    On(Edge),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    /// The value leaves its register, and its slot may be out of date.
    Evict,
    Reload,
    /// The value is a phi that starts in its slot, so the edge must put its input there.
    Arrive,
}

#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub(super) place: Place,
    pub(super) direction: Direction,
    pub(super) value: Value,
}

/// Where values move. Whenever a value is in no register, these keep its slot valid.
#[derive(Default)]
pub(super) struct Plan {
    /// Those at one place are in the order in which they run.
    pub(super) transfers: Vec<Transfer>,
}

/// A value in a register.
#[derive(Clone, Copy)]
struct Held {
    value: Value,
    /// The position of its next read, counted from the start of the block.
    next_read: f32,
    /// Whether its slot is valid too.
    is_clean: bool,
}

type Registers = SmallVec<Held, 16>;

fn find(registers: &Registers, value: Value) -> Option<&Held> {
    registers.iter().find(|held| held.value == value)
}

pub(super) fn make(facts: &Facts) -> Plan {
    let mut walk = Walk::new(facts);
    let has_guessed = walk.all_blocks();
    walk.all_edges();
    if has_guessed && !walk.plan.transfers.is_empty() {
        walk.plan.transfers.clear();
        walk.all_blocks();
        walk.all_edges();
    }
    walk.plan
}

struct Walk<'a> {
    facts: &'a Facts<'a>,
    at_start: SecondaryMap<Block, Registers>,
    at_end: SecondaryMap<Block, Option<Registers>>,
    /// For each of [`Code::reads`], the position of the value's next read; infinite if it dies.
    after_read: Vec<f32>,
    /// Likewise for the result of each step.
    after_step: Vec<f32>,
    /// Scratch: the first read of each value that is live at the start of the block.
    first_read: SecondaryMap<Value, f32>,
    plan: Plan,
}

impl<'a> Walk<'a> {
    fn new(facts: &'a Facts<'a>) -> Self {
        let (mut at_start, mut at_end) = (SecondaryMap::new(), SecondaryMap::new());
        let mut first_read = SecondaryMap::with_default(f32::INFINITY);
        at_start.resize(facts.func.block_capacity());
        at_end.resize(facts.func.block_capacity());
        first_read.resize(facts.func.value_capacity());
        Self {
            facts,
            at_start,
            at_end,
            after_read: vec![0.0; facts.code.reads.len()],
            after_step: vec![0.0; facts.code.steps.len()],
            first_read,
            plan: Plan::default(),
        }
    }

    /// Says whether some predecessor had not been walked yet.
    fn all_blocks(&mut self) -> bool {
        let Facts { func, code, liveness, .. } = *self.facts;
        let mut has_guessed = false;
        for &block in code.order {
            has_guessed |= func.preds(block).iter().any(|edge| self.at_end[edge.from].is_none());
            self.find_next_reads(block);
            let mut registers = self.starting_registers(block);
            registers.iter_mut().for_each(|held| held.next_read = self.first_read[held.value]);
            liveness.at_start[block]
                .iter()
                .for_each(|&(value, _)| self.first_read[value] = f32::INFINITY);
            self.at_start[block] = Registers::from(&registers[..]);
            for index in code.span(block) {
                self.step(&mut registers, index);
            }
            self.at_end[block] = Some(registers);
        }
        has_guessed
    }

    fn find_next_reads(&mut self, block: Block) {
        let Facts { code, liveness, .. } = *self.facts;
        for &(value, urgency) in &liveness.at_end[block] {
            self.first_read[value] = code.length(block) + distance_of(urgency);
        }
        for index in code.span(block).rev() {
            let step = &code.steps[index];
            self.after_step[index] =
                std::mem::replace(&mut self.first_read[step.inst.value()], f32::INFINITY);
            for read in step.reads.clone() {
                self.after_read[read] =
                    std::mem::replace(&mut self.first_read[code.reads[read]], step.position);
            }
        }
    }

    fn starting_registers(&self, block: Block) -> Registers {
        let Facts { func, code, liveness, capacity, .. } = *self.facts;
        let mut wanted: SmallVec<(f32, Held), 32> = SmallVec::new();
        for &(value, urgency) in &liveness.at_start[block] {
            if let Some(is_clean) = self.starts_in_register(block, value, urgency) {
                wanted.push((urgency, Held { value, next_read: 0.0, is_clean }));
            }
        }
        // Only on an edge into a join can anything be put.
        if func.preds(block).len() > 1
            && wanted.len() > capacity.anywhere[0].min(capacity.anywhere[1])
        {
            wanted.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut room = capacity.anywhere;
            wanted.retain(|(_, held)| {
                let room = &mut room[code.class(held.value).map_or(0, |class| class as usize)];
                room.checked_sub(1).inspect(|&less| *room = less).is_some()
            });
        }
        wanted.into_iter().map(|(_, held)| held).collect()
    }

    /// Whether a value is clean at the start of a block, if it is to be in a register there.
    fn starts_in_register(&self, block: Block, value: Value, urgency: f32) -> Option<bool> {
        let Facts { func, dominators, code, variables, frequencies, .. } = *self.facts;
        let (mut all, mut missing, mut is_clean) = (0.0, 0.0, !func.preds(block).is_empty());
        let (mut is_guess, mut is_brought_in) = (false, false);
        for &edge in func.preds(block) {
            let is_backwards = dominators.rank(edge.from) >= dominators.rank(block);
            is_clean &= !is_backwards;
            let Some(registers) = &self.at_end[edge.from] else {
                is_guess = true;
                continue;
            };
            let source = func.value_on_edge(value, edge);
            let held = find(registers, source);
            let is_at_hand = held.is_some() || code.class(source).is_none();
            let weight = frequencies.edge(edge).max(f64::MIN_POSITIVE);
            (all, missing) = (all + weight, missing + if is_at_hand { 0.0 } else { weight });
            is_clean &=
                variables.is_passed_on(source, value) && held.is_none_or(|held| held.is_clean);
            is_brought_in |= is_at_hand && !is_backwards;
        }
        let is_wanted = match func.preds(block) {
            _ if is_guess => is_brought_in || urgency >= WORTH_PRELOADING,
            _ if missing == 0.0 => true,
            _ if !is_brought_in && urgency < WORTH_PRELOADING => false,
            _ if !is_clean && self.changes_often(value, block) => missing < 0.6 * all,
            _ => missing < f64::from(urgency.min(0.5)) * all,
        };
        is_wanted.then_some(is_clean)
    }

    /// Whether storing a value where it is computed costs about as much as storing it here.
    fn changes_often(&self, value: Value, block: Block) -> bool {
        let Facts { variables, frequencies, .. } = *self.facts;
        variables.write_frequency[variables.of(value)] > 0.5 * frequencies.block(block)
    }

    fn step(&mut self, registers: &mut Registers, index: usize) {
        let Facts { code, capacity, .. } = *self.facts;
        let step = &code.steps[index];
        let first_reload = registers.len();
        for &value in &code.reads[step.reads.clone()] {
            if find(registers, value).is_none() {
                registers.push(Held { value, next_read: step.position, is_clean: true });
            }
        }
        let reloads: SmallVec<Value, 4> =
            registers[first_reload..].iter().map(|held| held.value).collect();
        if !step.is_call {
            let room = capacity.without(Class::Integer, step.temporaries);
            self.make_room(registers, step, room, Some(step.position));
        }
        reloads
            .into_iter()
            .for_each(|value| self.add(Place::Before(step.start), Direction::Reload, value));
        for read in step.reads.clone() {
            let held = registers.iter_mut().find(|held| held.value == code.reads[read]);
            held.expect("an operand stays in its register").next_read = self.after_read[read];
        }
        registers.retain(|held| held.next_read.is_finite());
        if step.is_call {
            self.make_room(registers, step, capacity.across_calls, None);
        }
        let (value, next_read) = (step.inst.value(), self.after_step[index]);
        if let Some(class) = code.class(value).filter(|_| next_read.is_finite()) {
            self.make_room(registers, step, capacity.without(class, 1), None);
            registers.push(Held { value, next_read, is_clean: false });
        }
    }

    /// Evicts values until the rest fit, but none that is read at the position `now`.
    fn make_room(
        &mut self,
        registers: &mut Registers,
        step: &Step,
        room: [usize; Class::COUNT],
        now: Option<f32>,
    ) {
        let Facts { func, code, .. } = *self.facts;
        for class in Class::ALL {
            if registers.len() <= room[class as usize] {
                continue;
            }
            let block = func.block_of(step.inst);
            let is_of_class = |held: &Held| code.class(held.value) == Some(class);
            for _ in room[class as usize]..registers.iter().filter(|held| is_of_class(held)).count()
            {
                let remoteness = |held: &Held| {
                    let needs_store = !held.is_clean && self.changes_often(held.value, block);
                    held.next_read - if needs_store { STORE_DISTANCE } else { 0.0 }
                };
                let candidates = registers
                    .iter()
                    .enumerate()
                    .filter(|(_, held)| is_of_class(held) && Some(held.next_read) != now);
                let Some((victim, _)) =
                    candidates.max_by(|a, b| remoteness(a.1).total_cmp(&remoteness(b.1)))
                else {
                    break;
                };
                let victim = registers.remove(victim);
                if !victim.is_clean {
                    self.add(Place::Before(step.start), Direction::Evict, victim.value);
                }
            }
        }
    }

    fn all_edges(&mut self) {
        let Facts { func, code, liveness, variables, .. } = *self.facts;
        let mut transfers = std::mem::take(&mut self.plan.transfers);
        for &block in code.order {
            for &edge in func.preds(block) {
                let before = self.at_end[edge.from].as_ref().expect("all blocks were walked");
                let mut add = |direction, value| {
                    transfers.push(Transfer { place: Place::On(edge), direction, value })
                };
                for &(value, _) in &liveness.at_start[block] {
                    let source = func.value_on_edge(value, edge);
                    let (held, is_wanted) =
                        (find(before, source), find(&self.at_start[block], value).is_some());
                    let is_copy = !variables.is_passed_on(source, value);
                    match held {
                        None if code.class(source).is_some() && (is_wanted || is_copy) => {
                            add(Direction::Reload, source)
                        }
                        Some(held) if !held.is_clean && !is_wanted && !is_copy => {
                            add(Direction::Evict, source)
                        }
                        _ => {}
                    }
                    if is_copy && !is_wanted {
                        add(Direction::Arrive, value);
                    }
                }
            }
        }
        self.plan.transfers = transfers;
    }

    fn add(&mut self, place: Place, direction: Direction, value: Value) {
        self.plan.transfers.push(Transfer { place, direction, value });
    }
}
