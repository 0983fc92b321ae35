//! The metadata that has a meaning here: positions, weights, counts and limits.

use std::borrow::Cow;
use std::num::NonZeroU32;

use rustc_hash::FxHashMap;

use super::{Cursor, Reader, Result, Token};
use crate::{FileId, Function, InlineSite, InlinedCall, Linkage, Loc, Signature, SymbolData, Type};

/// What is attached to an instruction or a symbol.
#[derive(Default)]
pub(super) struct Attachments<'s> {
    /// Where the node of `!loc` stands.
    pub(super) position: Option<Cursor<'s>>,
    pub(super) weights: Option<Vec<u64>>,
    pub(super) entry_count: Option<u64>,
    pub(super) limit: Option<NonZeroU32>,
    pub(super) cold: bool,
    pub(super) forwards: bool,
}

/// The inlined call of each node, by where the node's members start.
pub(super) type Sites = FxHashMap<usize, InlineSite>;

impl<'s> Reader<'s> {
    /// Reads `, !name node` as often as it comes.
    pub(super) fn attachments(&mut self, at: &mut Cursor<'s>) -> Result<Attachments<'s>> {
        let mut found = Attachments::default();
        while at.eat(",") {
            self.attachment(at, &mut found)?;
        }
        Ok(found)
    }

    pub(super) fn attachment(
        &self,
        at: &mut Cursor<'s>,
        found: &mut Attachments<'s>,
    ) -> Result<()> {
        let name = at.take(Token::Metadata, "metadata")?;
        match name {
            "!loc" => found.position = Some(*at),
            "!prof" => self.profile(*at, found)?,
            "!limit" => found.limit = Some(typed_number(&mut self.members(*at)?)?),
            "!cold" => found.cold = true,
            "!forward" => found.forwards = true,
            _ => {}
        }
        skip_node(at)
    }

    fn profile(&self, node: Cursor<'s>, found: &mut Attachments) -> Result<()> {
        let mut at = self.members(node)?;
        let kind = metadata_string(&mut at)?;
        if kind == "function_entry_count" {
            at.expect(",")?;
            found.entry_count = typed_number::<i128>(&mut at)?.try_into().ok();
        } else if kind == "branch_weights" {
            let weights = found.weights.insert(Vec::new());
            while at.eat(",") {
                match at.text {
                    "!" => drop(metadata_string(&mut at)?),
                    _ => weights.push((typed_number::<i64>(&mut at)? as u32).into()),
                }
            }
        }
        Ok(())
    }

    /// The position in `!{file, line, column}`, and the node of an inlined call if that follows.
    pub(super) fn position(&mut self, node: Cursor<'s>) -> Result<(Loc, Option<Cursor<'s>>)> {
        let mut at = self.members(node)?;
        let file = self.file(at)?;
        skip_node(&mut at)?;
        at.expect(",")?;
        let line = typed_number(&mut at)?;
        at.expect(",")?;
        let column = typed_number(&mut at)?;
        Ok((Loc::new(file, line, column), at.eat(",").then_some(at)))
    }

    /// The position of an instruction, whose inlined calls are entered in its function.
    pub(super) fn inlined_position(
        &mut self,
        node: Cursor<'s>,
        func: &mut Function,
        sites: &mut Sites,
    ) -> Result<Loc> {
        let (loc, site_node) = self.position(node)?;
        let Some(site_node) = site_node else { return Ok(loc) };
        let mut at = self.members(site_node)?;
        let key = at.offset;
        if !sites.contains_key(&key) {
            let name = metadata_string(&mut at)?;
            at.expect(",")?;
            let call = self.nested(at, |reader| reader.inlined_position(at, func, sites))?;
            let callee = self.module.symbols.find(&name).unwrap_or_else(|| {
                let signature = self.intern(Signature::new(&[], Type::Void));
                self.module.symbols.add(&name, SymbolData::function(signature, Linkage::Internal))
            });
            sites.insert(key, func.add_inlined_call(InlinedCall { callee, call }));
        }
        Ok(Loc { inlined: sites[&key].into(), ..loc })
    }

    fn file(&mut self, node: Cursor<'s>) -> Result<FileId> {
        let name = metadata_string(&mut self.members(node)?)?;
        let files = &mut self.module.files;
        Ok(*self.files.entry(name).or_insert_with_key(|name| files.push(name.to_string())))
    }

    /// Where the members of a node start, whether it is written out here or has a number.
    fn members(&self, node: Cursor<'s>) -> Result<Cursor<'s>> {
        let mut at = if node.token == Token::Metadata { self.look_up(node)? } else { node };
        at.eat("distinct");
        at.expect("!")?;
        at.expect("{").map(|()| at)
    }
}

/// Passes `!7`, `!{...}` or `!Name(...)`.
fn skip_node(at: &mut Cursor) -> Result<()> {
    if at.eat("!") {
        return at.skip();
    }
    at.take(Token::Metadata, "a metadata node")?;
    at.skip_parentheses()
}

fn metadata_string<'s>(at: &mut Cursor<'s>) -> Result<Cow<'s, str>> {
    at.expect("!")?;
    at.string()
}

fn typed_number<T: std::str::FromStr>(at: &mut Cursor) -> Result<T> {
    at.take(Token::Word, "an integer type")?;
    at.number()
}
