//! Reads text into a module.
//!
//! Anything may be named before it is defined, so a first scan only notes where each top-level
//! item starts. Symbols are then declared, and last come initialisers and bodies. Types, attribute
//! groups and metadata are read when they are asked for.

mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod inst;
mod metadata;
mod operands;
mod refold;
mod symbols;
mod types;

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use cursor::{Cursor, Token};

use super::spelling::Spelled;
use crate::{Arch, FileId, Module, Signature};

/// How deeply types, constants and metadata may nest.
const NESTING_LIMIT: u32 = 128;

/// Why a text is no module.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct ReadError {
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1.
    pub column: usize,
    /// What is wrong there.
    pub message: String,
}

type Result<T> = std::result::Result<T, ReadError>;

/// Reads and [verifies](crate::verify) a module.
///
/// Attributes and metadata that only make promises are dropped if the IR has no place for them,
/// `undef` is read as zero, and functions named `llvm.*` or `jib.*` need no declaration.
pub fn read(source: &str) -> Result<Module> {
    read_for(source, Arch::default())
}

/// Like [`read`], with the target of a text that has no `target triple`.
pub fn read_for(source: &str, arch: Arch) -> Result<Module> {
    let mut reader = Reader { module: Module::new(arch), ..Reader::default() };
    let mut definitions = Vec::new();
    for item in reader.outline(Cursor::new(source))? {
        let mut at = item.start;
        match reader.declare(&mut at)? {
            Some(definition) => definitions.push((definition, at, item)),
            None => item.expect_end(at)?,
        }
    }
    for (definition, mut at, item) in definitions {
        reader.define(definition, &mut at, &item.labels)?;
        item.expect_end(at)?;
    }
    Ok(reader.module)
}

#[derive(Default)]
struct Reader<'s> {
    module: Module,
    /// What follows the `=` of each named type, attribute group and metadata node.
    named: FxHashMap<&'s str, Cursor<'s>>,
    layouts: FxHashMap<&'s str, types::Layout>,
    files: FxHashMap<Cow<'s, str>, FileId>,
    signatures: FxHashSet<Arc<Signature>>,
    depth: u32,
}

/// A function, a variable, an alias or the target.
struct Item<'s> {
    start: Cursor<'s>,
    end: usize,
    labels: Vec<Cursor<'s>>,
}

impl Item<'_> {
    fn expect_end(&self, at: Cursor) -> Result<()> {
        (at.offset == self.end).ok_or_else(|| at.unexpected("the next definition"))
    }
}

impl<'s> Reader<'s> {
    fn outline(&mut self, mut at: Cursor<'s>) -> Result<Vec<Item<'s>>> {
        let mut items = Vec::new();
        while at.token != Token::End {
            let start = at;
            if !starts_item(at) {
                return Err(at.unexpected("a definition or a declaration"));
            }
            let labels = skip_item(&mut at)?;
            let mut rest = start;
            rest.eat("attributes");
            match rest.token {
                Token::Local | Token::Metadata | Token::Hash => {
                    if self.named.insert(rest.text, rest.next().next()).is_some() {
                        return Err(rest.error(format!("`{}` is defined twice", rest.text)));
                    }
                }
                Token::Comdat => {}
                _ if rest.text == "source_filename" => {}
                _ if rest.text == "target" => self.target(rest.next())?,
                _ => items.push(Item { start, end: at.offset, labels }),
            }
        }
        Ok(items)
    }

    fn target(&mut self, mut at: Cursor<'s>) -> Result<()> {
        let is_triple = at.advance() == "triple";
        at.expect("=")?;
        let text = { at }.string()?;
        let mut parts = text.split('-');
        if is_triple {
            let arch = parts.next().and_then(Arch::from_spelling);
            self.module.arch = arch.ok_or_else(|| at.unsupported("this target"))?;
        } else if parts.any(|part| part == "E" || part.starts_with("p:32")) {
            return Err(at.unsupported("this data layout"));
        }
        Ok(())
    }

    /// Runs one level of a recursion whose depth the text decides.
    fn nested<T>(&mut self, at: Cursor, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == NESTING_LIMIT {
            return Err(at.error(format!("this nests more than {NESTING_LIMIT} levels deep")));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// The definition of the type, attribute group or node that is named here.
    fn look_up(&self, name: Cursor<'s>) -> Result<Cursor<'s>> {
        let found = self.named.get(name.text).copied();
        found.ok_or_else(|| name.error(format!("`{}` is not defined", name.text)))
    }

    fn intern(&mut self, signature: Signature) -> Arc<Signature> {
        self.signatures.get(&signature).cloned().unwrap_or_else(|| {
            let signature = Arc::new(signature);
            self.signatures.insert(signature.clone());
            signature
        })
    }
}

fn starts_item(at: Cursor) -> bool {
    match at.token {
        Token::Global | Token::Local | Token::Metadata | Token::Comdat => at.next().text == "=",
        _ => matches!(at.text, "define" | "declare" | "attributes" | "target" | "source_filename"),
    }
}

/// Moves to the next item, and gives the labels that stand directly within braces.
fn skip_item<'s>(at: &mut Cursor<'s>) -> Result<Vec<Cursor<'s>>> {
    let (mut labels, mut open) = (Vec::new(), Vec::<Cursor>::new());
    loop {
        at.advance();
        match at.token {
            Token::Open => open.push(*at),
            Token::Close => drop(open.pop()),
            Token::Label if matches!(open[..], [bracket] if bracket.text == "{") => {
                labels.push(*at)
            }
            Token::Invalid => return Err(at.unexpected("a word, a name or a number")),
            Token::End => break,
            _ if open.is_empty() && starts_item(*at) => break,
            _ => {}
        }
    }
    open.pop().map_or(Ok(labels), |bracket| Err(bracket.error("this bracket is never closed")))
}
