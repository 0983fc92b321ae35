//! Variables, aliases and the heads of functions.

use super::attributes::skip_modifiers;
use super::constants::Literal;
use super::cursor::name_of;
use super::metadata::Attachments;
use super::types::Layout;
use super::{Cursor, Reader, Result, Token, calls};
use crate::{
    Attributes, Function, Initializer, Linkage, Param, ParamFacts, Signature, Structor, Symbol,
    SymbolData, SymbolKind, Variable, Visibility,
};

/// What is left to read of an item once all symbols are known.
pub(super) enum Definition<'s> {
    Body(Box<Function>, Vec<Option<Cursor<'s>>>),
    Initializer(Symbol, Layout),
    Alias(Symbol),
    /// One of LLVM's variables that list symbols.
    List(&'s str, Layout),
    /// A function that stands for an operation.
    Helper,
}

/// The words before a symbol's type.
struct Prefix {
    linkage: Linkage,
    visibility: Visibility,
    attributes: Attributes,
    is_declaration: bool,
    thread_local: bool,
}

impl<'s> Reader<'s> {
    /// Reads as much of an item as refers to no other symbol.
    pub(super) fn declare(&mut self, at: &mut Cursor<'s>) -> Result<Option<Definition<'s>>> {
        if at.token == Token::Global { self.variable_head(at) } else { self.function_head(at) }
    }

    pub(super) fn define(
        &mut self,
        definition: Definition<'s>,
        at: &mut Cursor<'s>,
        labels: &[Cursor<'s>],
    ) -> Result<()> {
        match definition {
            Definition::Body(func, params) => self.body(at, *func, &params, labels),
            Definition::Initializer(symbol, layout) => {
                let mut contents = Initializer::default();
                self.initialize(at, &layout, 0, &mut contents)?;
                if let SymbolKind::Variable(variable) = &mut self.module.symbols[symbol].kind {
                    variable.initializer = Some(contents);
                }
                self.variable_tail(at, symbol)
            }
            Definition::Alias(symbol) => match (*at, self.typed_literal(at)?) {
                (_, Literal::Address(target, 0))
                    if self.module.symbols.resolve(target) != symbol =>
                {
                    self.module.symbols[symbol].kind = SymbolKind::Alias(target);
                    Ok(())
                }
                (start, _) => Err(start.unsupported("an alias of anything but another symbol")),
            },
            Definition::List(name, layout) => self.special_list(at, name, &layout),
            Definition::Helper => {
                while at.token != Token::End && !super::starts_item(*at) {
                    at.skip()?;
                }
                Ok(())
            }
        }
    }

    fn variable_head(&mut self, at: &mut Cursor<'s>) -> Result<Option<Definition<'s>>> {
        let name = *at;
        *at = name.next().next();
        let prefix = prefix(at)?;
        let word = *at;
        if !(at.eat("global") || at.eat("constant") || at.eat("alias")) {
            return Err(at.unexpected("`global`, `constant` or `alias`"));
        }
        let layout = self.layout(at)?;
        if name.text.starts_with("@llvm.") && word.text == "global" && !prefix.is_declaration {
            return Ok(Some(Definition::List(name.text, layout)));
        }
        let variable = Variable {
            size: layout.size,
            align: layout.align,
            constant: word.text == "constant",
            thread_local: prefix.thread_local,
            initializer: None,
        };
        let symbol = self.add_symbol(name, SymbolKind::Variable(variable), &prefix)?;
        if word.text == "alias" {
            at.skip_parentheses()?;
            at.expect(",").map(|()| Some(Definition::Alias(symbol)))
        } else if prefix.is_declaration {
            self.variable_tail(at, symbol).map(|()| None)
        } else {
            Ok(Some(Definition::Initializer(symbol, layout)))
        }
    }

    fn variable_tail(&mut self, at: &mut Cursor<'s>, symbol: Symbol) -> Result<()> {
        let mut attachments = Attachments::default();
        while at.eat(",") {
            if !self.property(at, symbol, &mut attachments)? {
                return Err(at.unexpected("an alignment, a section or metadata"));
            }
        }
        self.function_attributes(at)?;
        self.place_symbol(symbol, &attachments)
    }

    fn special_list(&mut self, at: &mut Cursor<'s>, name: &str, layout: &Layout) -> Result<()> {
        let (start, mut contents) = (*at, Initializer::default());
        self.initialize(at, layout, 0, &mut contents)?;
        if at.eat(",") {
            at.expect("section")?;
            at.string()?;
        }
        // An entry is `{ i32 priority, ptr function, ptr data }`.
        let functions =
            contents.relocations.iter().filter(|relocation| relocation.offset % 24 == 8);
        let structors = functions.map(|relocation| {
            let entry = &contents.bytes[relocation.offset as usize - 8..];
            Structor {
                function: relocation.symbol,
                priority: u16::from_le_bytes([entry[0], entry[1]]),
            }
        });
        match name {
            "@llvm.global_ctors" => self.module.constructors.extend(structors),
            "@llvm.global_dtors" => self.module.destructors.extend(structors),
            "@llvm.used" | "@llvm.compiler.used" => {
                for relocation in &contents.relocations {
                    self.module.symbols[relocation.symbol].attributes |= Attributes::USED;
                }
            }
            _ => return Err(start.unsupported(&format!("the variable `{name}`"))),
        }
        Ok(())
    }

    fn function_head(&mut self, at: &mut Cursor<'s>) -> Result<Option<Definition<'s>>> {
        let mut name = *at;
        while !matches!(name.token, Token::Global | Token::End) {
            name.advance();
        }
        let has_body = at.advance() == "define";
        if name.token == Token::Global && calls::is_helper(&name_of(name.text)) {
            return Ok(Some(Definition::Helper));
        }
        let mut attachments = Attachments::default();
        while at.token == Token::Metadata {
            self.attachment(at, &mut attachments)?;
        }
        let mut head = prefix(at)?;
        skip_modifiers(at);
        let returned = self.value_attributes(at)?;
        let result = Param { ty: self.result_type(at)?, passing: returned.passing };
        at.take(Token::Global, "the name of a function")?;
        let (signature, facts, names) = self.parameters(at, result)?;
        head.attributes |= prefix(at)?.attributes | self.function_attributes(at)?;
        head.attributes.set(Attributes::FRESH_RESULT, returned.facts.contains(ParamFacts::NOALIAS));
        let signature = self.intern(signature);
        let kind = SymbolKind::Function { signature: signature.clone() };
        let symbol = self.add_symbol(name, kind, &head)?;
        while !super::starts_item(*at) && self.property(at, symbol, &mut attachments)? {}
        self.place_symbol(symbol, &attachments)?;
        Ok(has_body.then(|| {
            let mut func = Function::new(symbol, signature);
            (func.param_facts, func.entry_count) = (facts, attachments.entry_count);
            Definition::Body(func.into(), names)
        }))
    }

    fn parameters(
        &mut self,
        at: &mut Cursor<'s>,
        result: Param,
    ) -> Result<(Signature, Vec<ParamFacts>, Vec<Option<Cursor<'s>>>)> {
        let mut signature = Signature { params: Vec::new(), result, variadic_after: None };
        let (mut facts, mut names) = (Vec::new(), Vec::new());
        at.expect("(")?;
        at.list(")", |at| {
            if at.text == "..." && at.next().text == ")" {
                signature.variadic_after = Some(signature.params.len());
                return at.expect("...");
            }
            let (ty, attributes) = (self.value_type(at)?, self.value_attributes(at)?);
            signature.params.push(Param { ty, passing: attributes.passing });
            facts.push(attributes.facts);
            names.push((at.token == Token::Local).then(|| std::mem::replace(at, at.next())));
            Ok(())
        })?;
        Ok((signature, facts, names))
    }

    /// Reads an alignment, a section, a comdat or an attachment, if one comes next.
    fn property(
        &mut self,
        at: &mut Cursor<'s>,
        symbol: Symbol,
        attachments: &mut Attachments<'s>,
    ) -> Result<bool> {
        let data = &mut self.module.symbols[symbol];
        if at.eat("align") {
            let align = at.alignment()?;
            match &mut data.kind {
                SymbolKind::Variable(variable) => variable.align = align,
                _ => data.code_align = Some(align),
            }
        } else if at.eat("section") {
            data.section = Some(at.string()?.into());
        } else if at.eat("comdat") {
            at.skip_parentheses()?;
        } else if at.token == Token::Metadata {
            self.attachment(at, attachments)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn place_symbol(&mut self, symbol: Symbol, attachments: &Attachments<'s>) -> Result<()> {
        if let Some(node) = attachments.position {
            self.module.symbols[symbol].loc = self.position(node)?.0;
        }
        Ok(())
    }

    fn add_symbol(&mut self, name: Cursor, kind: SymbolKind, prefix: &Prefix) -> Result<Symbol> {
        if self.module.symbols.find(&name_of(name.text)).is_some() {
            return Err(name.error(format!("`{}` is declared twice", name.text)));
        }
        let Prefix { linkage, visibility, attributes, .. } = *prefix;
        let data = SymbolData { visibility, attributes, ..SymbolData::new(kind, linkage) };
        Ok(self.module.symbols.add(&name_of(name.text), data))
    }
}

fn prefix(at: &mut Cursor) -> Result<Prefix> {
    let mut found = Prefix {
        linkage: Linkage::External,
        visibility: Visibility::Default,
        attributes: Attributes::empty(),
        is_declaration: false,
        thread_local: false,
    };
    loop {
        match at.text {
            "internal" | "private" => found.linkage = Linkage::Internal,
            "weak" | "weak_odr" | "linkonce" | "linkonce_odr" => found.linkage = Linkage::Weak,
            "extern_weak" => (found.linkage, found.is_declaration) = (Linkage::Weak, true),
            "external" => found.is_declaration = true,
            "common" => found.linkage = Linkage::Common,
            "available_externally" => found.linkage = Linkage::AvailableExternally,
            "hidden" => found.visibility = Visibility::Hidden,
            "protected" => found.visibility = Visibility::Protected,
            "unnamed_addr" => found.attributes |= Attributes::UNNAMED_ADDRESS,
            "thread_local" => found.thread_local = true,
            "appending" | "default" | "dso_local" | "dso_preemptable" | "local_unnamed_addr" => {}
            _ => return Ok(found),
        }
        at.advance();
        at.skip_parentheses()?;
    }
}
