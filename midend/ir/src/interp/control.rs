//! Frames, calls and edges. The stack is our own, so a program's recursion is not the host's.

use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::memory::Kind;
use super::varargs::ArgumentList;
use super::{Datum, Interpreter, Result, Stop, defined, undefined, word};
use crate::{
    Call, Const, Edge, Function, Inst, Int, Op, ParamFacts, Passing, Signature, Symbol, Type, Value,
};

/// More cells or frames than this mean runaway recursion.
const CELL_LIMIT: usize = 1 << 24;
const FRAME_LIMIT: usize = 1 << 18;

pub(super) type Data = SmallVec<Datum, 4>;

/// Where a function's values lie in its frame.
pub(super) struct Plan {
    offsets: SecondaryMap<Value, usize>,
    /// A new frame, which holds the constants.
    template: Vec<Datum>,
}

pub(super) struct Frame<'m> {
    view: View<'m>,
    /// The instruction that is running; in all frames but the last, a call.
    pub(super) inst: Inst,
    /// The objects that die with the frame.
    pub(super) objects: Vec<u64>,
    /// The unnamed arguments, in a variadic function.
    pub(super) rest: Option<ArgumentList>,
}

/// The way to the values of one frame.
#[derive(Clone)]
pub(super) struct View<'m> {
    pub(super) func: &'m Function,
    plan: Rc<Plan>,
    base: usize,
}

impl View<'_> {
    /// The index of a value's first cell.
    #[inline]
    pub(super) fn at(&self, value: Value) -> usize {
        self.base + self.plan.offsets[value]
    }
}

impl<'m> Interpreter<'m> {
    #[inline]
    pub(super) fn members(&self, view: &View, value: Value) -> &[Datum] {
        &self.cells[view.at(value)..][..view.func.ty(value).member_count()]
    }

    pub(super) fn frame(&mut self) -> &mut Frame<'m> {
        self.frames.last_mut().expect("a function is running")
    }

    pub(super) fn call_address(&mut self, address: u64, args: &[Datum]) -> Result<Vec<Datum>> {
        let callee = self.function_at(address)?;
        let Some(func) = self.module.body(callee) else {
            let signature = self.module.symbols[callee].signature().cloned();
            let signature = signature.unwrap_or_else(|| Signature::new(&[], Type::Void).into());
            return self.call_external(callee, &signature, args).map(SmallVec::into_vec);
        };
        let floor = self.frames.len();
        let result = self.enter(func, args).and_then(|()| self.run(floor));
        let result = result.map_err(|stop| self.with_place(stop, floor));
        while self.frames.len() > floor {
            self.leave()?;
        }
        result.map(SmallVec::into_vec)
    }

    /// Runs until the frame with index `floor` returns.
    fn run(&mut self, floor: usize) -> Result<Data> {
        loop {
            let Frame { view, inst, .. } = self.frame();
            let (view, mut inst) = (view.clone(), *inst);
            let outcome = self.run_within(&view, &mut inst);
            self.frame().inst = inst;
            outcome?;
            let results = match view.func.op(inst) {
                Op::Call(call) => match self.start_call(&view, call)? {
                    Some(results) => results,
                    None => continue,
                },
                _ => self.finish_call(&view, inst)?,
            };
            if self.frames.len() <= floor {
                return Ok(results);
            }
            self.resume(&results);
        }
    }

    /// Runs up to the next call or return.
    fn run_within(&mut self, view: &View, inst: &mut Inst) -> Result<()> {
        let func = view.func;
        loop {
            self.steps_left = self.steps_left.checked_sub(1).ok_or(Stop::OutOfSteps)?;
            *inst = match *func.op(*inst) {
                Op::Call(_) | Op::Return(_) => return Ok(()),
                Op::Unreachable => return undefined("reaching `unreachable`"),
                Op::Jump => self.follow(view, Edge::new(func.block_of(*inst), 0)),
                Op::Branch(value) | Op::Switch(value, _) => {
                    let value = defined(self.cells[view.at(value)], "the operand of a branch")?;
                    self.follow(view, func.edge_taken(func.block_of(*inst), value))
                }
                ref op => {
                    if op.is_pure() { self.compute(view, *inst) } else { self.act(view, *inst) }?;
                    func.next_inst(*inst).expect("a block ends in a terminator")
                }
            };
        }
    }

    /// Takes an edge, and gives the first instruction after its target's phis.
    fn follow(&mut self, view: &View, edge: Edge) -> Inst {
        let (func, target) = (view.func, view.func.target(edge));
        let counts = &mut self.counts[func.symbol()].edges[edge.from];
        counts.resize(func.edges(edge.from).len(), 0);
        counts[edge.index as usize] += 1;
        // Phis assign simultaneously, so their inputs wait on top of the stack.
        let top = self.cells.len();
        for input in func.phis(target).map(|phi| func.phi_input(phi, edge)) {
            let start = view.at(input);
            self.cells.extend_from_within(start..start + func.ty(input).member_count());
        }
        let mut waiting = top;
        for phi in func.phis(target).map(Inst::value) {
            let count = func.ty(phi).member_count();
            self.cells.copy_within(waiting..waiting + count, view.at(phi));
            waiting += count;
        }
        self.cells.truncate(top);
        func.first_non_phi(target)
    }

    /// Enters the callee, or if it is external gives its results.
    fn start_call(&mut self, view: &View, call: &Call) -> Result<Option<Data>> {
        let address = defined(self.cells[view.at(call.callee())], "a callee")?;
        let callee = self.function_at(address.unsigned() as u64)?;
        let mut args = Data::new();
        for (index, &arg) in call.args().iter().enumerate() {
            let is_nonnull = call.is_nonnull(index);
            let kept = |datum: &Datum| datum.filter(|bits| !(is_nonnull && bits.is_zero()));
            args.extend(self.members(view, arg).iter().map(kept));
        }
        let Some(func) = self.module.body(callee) else {
            return self.call_external(callee, &call.signature, &args).map(Some);
        };
        self.enter(func, &args)?;
        if let Some(named) = func.signature().variadic_after {
            self.frame().rest = Some(self.argument_list(&call.signature, named, &args)?);
        }
        Ok(None)
    }

    fn finish_call(&mut self, view: &View, ret: Inst) -> Result<Data> {
        let returned = view.func.operands(ret).first();
        let results = returned.map_or(&[][..], |&value| self.members(view, value)).into();
        self.leave().map(|()| results)
    }

    /// Gives the call that the last frame waits at its results, and moves past it.
    fn resume(&mut self, results: &[Datum]) {
        let Frame { view, inst, .. } = self.frame();
        let (view, call) = (view.clone(), *inst);
        *inst = view.func.next_inst(call).expect("a block ends in a terminator");
        self.assign(&view, call.value(), &mut results.iter().copied());
    }

    /// Sets a value's members, at their own widths: old C may call a function by another type.
    fn assign(&mut self, view: &View, value: Value, data: &mut impl Iterator<Item = Datum>) {
        for (index, member) in view.func.ty(value).members().enumerate() {
            let resize = |bits: Int| Int::from_bits(member.bits(), bits.unsigned());
            self.cells[view.at(value) + index] = data.next().flatten().map(resize);
        }
    }

    fn function_at(&self, address: u64) -> Result<Symbol> {
        match self.memory.kind(address) {
            Kind::Code(symbol) if self.addresses[symbol] == address => Ok(symbol),
            _ => undefined("a call of something that is no function"),
        }
    }

    fn enter(&mut self, func: &'m Function, args: &[Datum]) -> Result<()> {
        if self.cells.len() > CELL_LIMIT || self.frames.len() > FRAME_LIMIT {
            return Err(Stop::OutOfSteps);
        }
        let view = View { func, plan: self.plan(func), base: self.cells.len() };
        self.cells.extend_from_slice(&view.plan.template);
        self.counts[func.symbol()].entries += 1;
        let inst = func.first_non_phi(func.entry());
        self.frames.push(Frame { view: view.clone(), inst, objects: Vec::new(), rest: None });
        let mut args = args.iter().copied();
        for (index, param) in func.params().enumerate() {
            self.assign(&view, param, &mut args);
            let cell = view.at(param);
            if func.param_facts[index].contains(ParamFacts::NONNULL) {
                self.cells[cell] = self.cells[cell].filter(|bits| !bits.is_zero());
            }
            if let Passing::ByValue { size, .. } = func.signature().params[index].passing {
                let original = defined(self.cells[cell], "an address")?.unsigned() as u64;
                let copy = self.allocate_in_frame(size.into())?;
                self.memory.copy(copy, original, size.into())?;
                self.cells[cell] = word(copy);
            }
        }
        Ok(())
    }

    pub(super) fn leave(&mut self) -> Result<()> {
        let Some(frame) = self.frames.pop() else { return Ok(()) };
        self.cells.truncate(frame.view.base);
        frame.objects.into_iter().try_for_each(|object| self.memory.free(object, Kind::Stack))
    }

    pub(super) fn allocate_in_frame(&mut self, size: u64) -> Result<u64> {
        let address = self.memory.allocate(size, Kind::Stack)?;
        self.frame().objects.push(address);
        Ok(address)
    }

    fn plan(&mut self, func: &Function) -> Rc<Plan> {
        let addresses = &self.addresses;
        let plan = self.plans[func.symbol()].get_or_insert_with(|| {
            let mut plan = Plan { offsets: SecondaryMap::new(), template: Vec::new() };
            for value in (0..func.value_capacity()).map(Value::new) {
                if func.as_inst(value).is_some_and(|inst| func.is_removed(inst)) {
                    continue;
                }
                let datum = match func.as_const(value) {
                    Some(Const::Bits(bits)) => Some(bits),
                    Some(Const::Symbol(symbol)) => word(addresses[symbol]),
                    Some(Const::Poison) | None => None,
                };
                plan.offsets[value] = plan.template.len();
                plan.template.extend(std::iter::repeat_n(datum, func.ty(value).member_count()));
            }
            plan.into()
        });
        plan.clone()
    }

    /// Says where undefined behaviour happened.
    fn with_place(&self, stop: Stop, floor: usize) -> Stop {
        match (stop, self.frames[floor.min(self.frames.len())..].last()) {
            (Stop::Undefined(what), Some(Frame { view, inst, .. })) => {
                let names = crate::text::Names::new(self.module, view.func);
                let text = crate::text::print_inst(&names, *inst);
                let function = self.module.symbols.name(view.func.symbol());
                let position = self.position(view.func.loc(*inst));
                Stop::Undefined(format!("{what}, at {position}`{text}` in @{function}"))
            }
            (stop, _) => stop,
        }
    }
}
