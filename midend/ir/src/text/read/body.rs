//! The blocks of a function, and the names that they define.

use std::borrow::Cow;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::attributes::skip_modifiers;
use super::cursor::name_of;
use super::metadata::{Attachments, Sites};
use super::refold::{self, Scaffolding};
use super::{Cursor, Reader, Result, Token};
use crate::{Block, Flags, Function, Inst, Loc, Op, Type, Value, VerifyError, verify};

pub(super) struct BodyReader<'r, 's> {
    pub(super) reader: &'r mut Reader<'s>,
    pub(super) func: Function,
    /// The block that is being read.
    pub(super) block: Block,
    pub(super) scaffolding: Scaffolding,
    pub(super) values: FxHashMap<Cow<'s, str>, Value>,
    blocks: FxHashMap<Cow<'s, str>, Block>,
    /// For each name that was used before its definition, a `freeze` that stands in for it.
    pub(super) undefined: FxHashMap<Cow<'s, str>, (Inst, Cursor<'s>)>,
    pub(super) stand_ins: Vec<Inst>,
    /// Each phi and where its inputs are, which are read once all edges exist.
    phis: Vec<(Inst, Cursor<'s>)>,
    /// The instructions that the current line has given.
    line: Vec<Inst>,
    offsets: SecondaryMap<Inst, usize>,
    sites: Sites,
    /// The number that the next value or block without a name has.
    next_number: u64,
}

impl<'s> Reader<'s> {
    pub(super) fn body(
        &mut self,
        at: &mut Cursor<'s>,
        func: Function,
        params: &[Option<Cursor<'s>>],
        labels: &[Cursor<'s>],
    ) -> Result<()> {
        let mut body = BodyReader {
            reader: self,
            block: func.entry(),
            func,
            scaffolding: Scaffolding::default(),
            values: FxHashMap::default(),
            blocks: FxHashMap::default(),
            undefined: FxHashMap::default(),
            stand_ins: Vec::new(),
            phis: Vec::new(),
            line: Vec::new(),
            offsets: SecondaryMap::with_default(at.offset),
            sites: Sites::default(),
            next_number: 0,
        };
        for (index, &name) in params.iter().enumerate() {
            body.bind(name, body.func.param(index), true)?;
        }
        at.expect("{")?;
        body.add_blocks(*at, labels)?;
        loop {
            body.read_block(at)?;
            if at.token != Token::Label {
                break;
            }
        }
        if !at.eat("}") {
            return Err(at.unexpected("a label or `}`"));
        }
        for &label in labels {
            if body.func.try_terminator(body.block_named(label)?).is_none() {
                return Err(label.error("this label starts no block of a function"));
            }
        }
        let func = body.finish(*at)?;
        self.module.define(func);
        Ok(())
    }
}

impl<'s> BodyReader<'_, 's> {
    /// Makes all blocks first, so that they keep the order of the text.
    fn add_blocks(&mut self, first: Cursor<'s>, labels: &[Cursor<'s>]) -> Result<()> {
        let entry = self.func.entry();
        self.func.set_block_name(entry, "entry");
        if first.token != Token::Label {
            self.blocks.insert(self.next_number.to_string().into(), entry);
            self.next_number += 1;
        }
        for label in labels {
            let block = if label.offset == first.offset { entry } else { self.func.add_block() };
            let name = name_of(label.text);
            match number_in(label.text) {
                Some(number) => self.func.set_block_name(block, &format!("bb{number}")),
                None => self.func.set_block_name(block, &name),
            }
            if self.blocks.insert(name, block).is_some() {
                return Err(label.error("this label is defined twice"));
            }
        }
        Ok(())
    }

    fn read_block(&mut self, at: &mut Cursor<'s>) -> Result<()> {
        if at.token == Token::Label {
            self.block = self.block_named(*at)?;
            self.count_past(at.advance());
        }
        self.read_phis(at)?;
        while self.func.try_terminator(self.block).is_none() {
            if at.token == Token::Hash {
                at.advance();
                at.skip()?;
                continue;
            }
            let (start, name) = (*at, result_name(at)?);
            let result = self.instruction(at)?;
            let is_own = self.line.last().map(|inst| inst.value()) == result;
            let attachments = self.reader.attachments(at)?;
            self.annotate(start, &attachments)?;
            match (name, result.filter(|&value| self.func.ty(value) != Type::Void)) {
                (_, Some(value)) => self.bind(name, value, is_own)?,
                (Some(name), None) => return Err(name.error("this instruction has no result")),
                (None, None) => {}
            }
        }
        Ok(())
    }

    fn read_phis(&mut self, at: &mut Cursor<'s>) -> Result<()> {
        let mut found = Vec::new();
        loop {
            let mut rest = *at;
            let name = result_name(&mut rest)?;
            if !rest.eat("phi") {
                break;
            }
            skip_modifiers(&mut rest);
            let ty = self.reader.value_type(&mut rest)?;
            let inputs = rest;
            while rest.text == "[" || rest.text == "," && rest.next().text == "[" {
                rest.skip()?;
            }
            found.push((*at, name, ty, inputs, self.reader.attachments(&mut rest)?));
            *at = rest;
        }
        // Each phi goes to the front of its block.
        let phis: Vec<Inst> =
            found.iter().rev().map(|f| self.func.add_phi(self.block, f.2)).collect();
        for ((start, name, _, inputs, attachments), phi) in
            found.into_iter().zip(phis.into_iter().rev())
        {
            self.phis.push((phi, inputs));
            self.line.push(phi);
            self.annotate(start, &attachments)?;
            self.bind(name, phi.value(), true)?;
        }
        Ok(())
    }

    /// Applies a line's metadata to the instructions that it gave.
    fn annotate(&mut self, start: Cursor<'s>, attachments: &Attachments<'s>) -> Result<()> {
        let loc = match attachments.position {
            Some(node) => self.reader.inlined_position(node, &mut self.func, &mut self.sites)?,
            None => Loc::default(),
        };
        let last = self.line.last().copied();
        for inst in self.line.drain(..) {
            self.offsets[inst] = start.offset;
            self.func.set_loc(inst, loc);
        }
        let Some(last) = last else { return Ok(()) };
        match *self.func.op(last) {
            Op::PtrAdd { args, scale, .. } if attachments.limit.is_some() => {
                let flags = self.func.flags(last.value());
                self.func.replace_op(last, Op::PtrAdd { args, scale, limit: attachments.limit });
                self.func.set_flags(last, flags);
            }
            ref op if op.is_terminator() => {
                self.func.set_cold(self.block, attachments.cold);
                if attachments.forwards {
                    self.scaffolding.forwarding_blocks.push(self.block);
                }
                if let Some(weights) = &attachments.weights {
                    if weights.len() != self.func.edges(self.block).len() {
                        return Err(start.error("this needs one weight for each of its edges"));
                    }
                    self.func.set_weights(self.block, weights);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self, end: Cursor<'s>) -> Result<Function> {
        // Constants that take instructions are computed where they dominate every edge.
        self.block = self.func.entry();
        for (phi, inputs) in std::mem::take(&mut self.phis) {
            self.read_phi_inputs(phi, inputs)?;
        }
        if let Some((_, name)) = self.undefined.values().min_by_key(|(_, name)| name.offset) {
            return Err(name.error(format!("`{}` is not defined", name.text)));
        }
        for stand_in in self.stand_ins {
            self.func.replace_inst(stand_in, self.func.operands(stand_in)[0]);
        }
        if let Err(VerifyError { block, inst, message }) = verify(&self.func) {
            let inst = inst.unwrap_or_else(|| self.func.terminator(block));
            return Err(end.error_at(self.offsets[inst], message));
        }
        refold::refold(&mut self.func, &self.scaffolding);
        Ok(self.func)
    }

    fn read_phi_inputs(&mut self, phi: Inst, mut at: Cursor<'s>) -> Result<()> {
        let start = at;
        let mut inputs: FxHashMap<Block, (Value, bool)> = FxHashMap::default();
        while at.eat("[") {
            self.line.clear();
            let value = self.value(&mut at, self.func.ty(phi.value()))?;
            at.expect(",")?;
            let earlier = inputs.insert(self.block_named(at)?, (value, false));
            if earlier.is_some_and(|(other, _)| other != value && self.line.is_empty()) {
                return Err(at.error("a phi has two different inputs for this block"));
            }
            at.advance();
            at.expect("]")?;
            at.eat(",");
        }
        for edge in self.func.preds(self.func.block_of(phi)).to_vec() {
            let Some((value, is_used)) = inputs.get_mut(&edge.from) else {
                let name = self.func.block_name(edge.from).unwrap_or_default();
                return Err(start.error(format!("this phi has no input for `%{name}`")));
            };
            *is_used = true;
            self.func.set_phi_input(phi, edge, *value);
        }
        let are_all_used = inputs.values().all(|&(_, is_used)| is_used);
        are_all_used
            .ok_or_else(|| start.error("this phi has an input for a block that is no predecessor"))
    }

    /// Makes a name, or else the next number, mean `value`, which may take the name for its own.
    fn bind(&mut self, name: Option<Cursor<'s>>, value: Value, is_own: bool) -> Result<()> {
        let key = name.map_or_else(|| self.next_number.to_string().into(), |n| name_of(n.text));
        match name {
            Some(name) if is_own && number_in(name.text).is_none() => {
                self.func.set_value_name(value, &key);
            }
            Some(name) => self.count_past(name.text),
            None => self.next_number += 1,
        }
        if let Some((stand_in, usage)) = self.undefined.remove(&key) {
            self.expect_type(usage, value, self.func.ty(stand_in.value()))?;
            self.func.set_operand(stand_in, 0, value);
        }
        match (self.values.insert(key, value), name) {
            (Some(_), Some(name)) => Err(name.error(format!("`{}` is defined twice", name.text))),
            _ => Ok(()),
        }
    }

    fn count_past(&mut self, name: &str) {
        self.next_number = number_in(name).map_or(self.next_number, |number| u64::from(number) + 1);
    }

    /// `label %name`.
    pub(super) fn label(&mut self, at: &mut Cursor<'s>) -> Result<Block> {
        at.expect("label")?;
        let block = self.block_named(*at)?;
        at.take(Token::Local, "a label").map(|_| block)
    }

    fn block_named(&self, name: Cursor) -> Result<Block> {
        let is_name = matches!(name.token, Token::Local | Token::Label);
        let block = is_name.then(|| self.blocks.get(&*name_of(name.text))).flatten();
        block.copied().ok_or_else(|| name.unexpected("a label of this function"))
    }

    pub(super) fn emit(&mut self, op: Op, ty: Type) -> Value {
        self.emit_with(op, Flags::empty(), ty)
    }

    pub(super) fn emit_with(&mut self, op: Op, flags: Flags, ty: Type) -> Value {
        let inst = self.func.append(self.block, op, ty, Loc::default());
        self.func.set_flags(inst, flags);
        self.line.push(inst);
        inst.value()
    }

    pub(super) fn terminate(&mut self, op: Op, targets: &[Block]) {
        self.line.push(self.func.set_terminator(self.block, op, targets, Loc::default()));
    }
}

/// Passes `%name =`, if it is there.
fn result_name<'s>(at: &mut Cursor<'s>) -> Result<Option<Cursor<'s>>> {
    if at.token != Token::Local {
        return Ok(None);
    }
    let name = std::mem::replace(at, at.next());
    at.expect("=").map(|()| Some(name))
}

/// The number in `%7` or `7:`.
fn number_in(name: &str) -> Option<u32> {
    name.trim_matches(['%', ':']).parse().ok()
}
