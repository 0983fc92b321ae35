//! Attributes of parameters, results and functions.

use super::{Cursor, Reader, Result, Token};
use crate::text::spelling::{ATTRIBUTES, OWN_ATTRIBUTE, cannot_print};
use crate::{Attributes, ParamFacts, Passing};

/// What the attributes of a parameter, an argument or a result say.
#[derive(Clone, Copy, Default)]
pub(super) struct ValueAttributes {
    pub(super) passing: Passing,
    pub(super) facts: ParamFacts,
}

impl<'s> Reader<'s> {
    pub(super) fn value_attributes(&mut self, at: &mut Cursor<'s>) -> Result<ValueAttributes> {
        let (mut found, mut stated_align) = (ValueAttributes::default(), None);
        loop {
            let mut rest = at.next();
            match at.text {
                "signext" => found.passing = Passing::SignExtended,
                "zeroext" => found.passing = Passing::ZeroExtended,
                "sret" => found.passing = Passing::ResultAddress,
                "noalias" => found.facts |= ParamFacts::NOALIAS,
                "nonnull" => found.facts |= ParamFacts::NONNULL,
                "align" if rest.text != "(" => stated_align = Some(rest.alignment()?),
                "byval" => {
                    rest.expect("(")?;
                    let layout = self.layout(&mut rest)?;
                    rest.expect(")")?;
                    let size = layout.size.try_into().map_err(|_| at.error("this is too large"))?;
                    found.passing = Passing::ByValue { size, align: layout.align };
                }
                "inreg" | "inalloca" | "preallocated" | "nest" | "byref" | "swiftself" => {
                    return Err(at.unsupported(&format!("the attribute `{}`", at.text)));
                }
                word if is_value_promise(word) => {}
                _ => break,
            }
            rest.skip_parentheses()?;
            *at = rest;
        }
        if let (Passing::ByValue { align, .. }, Some(stated)) = (&mut found.passing, stated_align) {
            *align = stated;
        }
        Ok(found)
    }

    /// The attributes after the parameters of a function or the arguments of a call.
    pub(super) fn function_attributes(&mut self, at: &mut Cursor<'s>) -> Result<Attributes> {
        let (mut found, mut will_return) = (Attributes::empty(), false);
        gather_attributes(at, &mut found, &mut will_return)?;
        while at.token == Token::Hash && !at.text.starts_with("#dbg") {
            let mut group = self.look_up(*at)?;
            group.expect("{")?;
            gather_attributes(&mut group, &mut found, &mut will_return)?;
            group.expect("}")?;
            at.advance();
            gather_attributes(at, &mut found, &mut will_return)?;
        }
        if will_return && cannot_print(found) {
            found |= Attributes::WILL_RETURN;
        }
        Ok(found)
    }
}

/// Reads attributes up to the name of a group, or to whatever else follows.
fn gather_attributes(
    at: &mut Cursor,
    found: &mut Attributes,
    will_return: &mut bool,
) -> Result<()> {
    loop {
        let mut rest = at.next();
        match (at.token, at.text) {
            (Token::String, _) => {
                let key = { *at }.string()?;
                let own = key.strip_prefix(OWN_ATTRIBUTE).map(str::to_uppercase);
                found.extend(own.and_then(|name| Attributes::from_name(&name)));
            }
            (_, "willreturn") => *will_return = true,
            (_, "readnone") => *found |= Attributes::NO_READ | Attributes::NO_WRITE,
            (_, "readonly") => *found |= Attributes::NO_WRITE,
            (_, "memory") => *found |= memory_effects(&mut rest)?,
            (_, "naked" | "null_pointer_is_valid" | "strictfp" | "convergent" | "noduplicate") => {
                return Err(at.unsupported(&format!("the attribute `{}`", at.text)));
            }
            (_, word) if is_function_hint(word) => {}
            (_, word) => match ATTRIBUTES.iter().find(|(_, spelling)| *spelling == word) {
                Some((attribute, _)) => *found |= *attribute,
                None => return Ok(()),
            },
        }
        rest.skip_parentheses()?;
        if rest.eat("=") {
            rest.advance();
        }
        *at = rest;
    }
}

/// `(read, argmem: readwrite)`, after `memory`.
fn memory_effects(at: &mut Cursor) -> Result<Attributes> {
    let mut found = Attributes::NO_READ | Attributes::NO_WRITE;
    let (mut names_arguments, mut touches_more) = (false, false);
    at.expect("(")?;
    at.list(")", |at| {
        let is_arguments = at.token == Token::Label && at.advance() == "argmem:";
        let lost = at.choose("a kind of access", |word| match word {
            "none" => Some(Attributes::empty()),
            "read" => Some(Attributes::NO_READ),
            "write" => Some(Attributes::NO_WRITE),
            "readwrite" => Some(Attributes::NO_READ | Attributes::NO_WRITE),
            _ => None,
        })?;
        found -= lost;
        names_arguments |= is_arguments;
        touches_more |= !is_arguments && !lost.is_empty();
        Ok(())
    })?;
    found.set(Attributes::ARGUMENT_MEMORY, names_arguments && !touches_more);
    Ok(found)
}

/// Passes calling conventions that only this module's own functions use, and fast-math flags.
pub(super) fn skip_modifiers(at: &mut Cursor) {
    const WORDS: &str = "ccc fastcc coldcc fast nnan ninf nsz arcp contract afn reassoc";
    while at.token == Token::Word && is_listed(WORDS, at.text) {
        at.advance();
    }
}

fn is_listed(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

#[rustfmt::skip]
fn is_value_promise(word: &str) -> bool {
    matches!(word,
        "align" | "alignstack" | "allocalign" | "allocptr" | "captures" | "dead_on_return"
        | "dead_on_unwind" | "dereferenceable" | "dereferenceable_or_null" | "immarg"
        | "initializes" | "nocapture" | "noext" | "nofpclass" | "nofree" | "noundef" | "range"
        | "readnone" | "readonly" | "returned" | "writable" | "writeonly")
}

#[rustfmt::skip]
fn is_function_hint(word: &str) -> bool {
    matches!(word,
        "allockind" | "allocsize" | "argmemonly" | "builtin" | "minsize" | "mustprogress"
        | "nocallback" | "nocreateundeforpoison" | "nofree" | "noimplicitfloat"
        | "nomerge" | "nonlazybind" | "noprofile" | "norecurse" | "noredzone" | "nosync"
        | "nounwind" | "optdebug" | "optnone" | "optsize" | "speculatable" | "ssp" | "sspreq"
        | "sspstrong" | "uwtable" | "vscale_range" | "writeonly")
}
