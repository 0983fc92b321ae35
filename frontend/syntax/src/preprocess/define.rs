//! `#define` and `#undef`: macros, with their bodies parsed once into pieces to substitute.

use super::Preprocessor;
use super::builtin::Builtin;
use super::token::{self, Kind, PpToken};
use crate::{Diagnostic, Name, Punct, Span};
use std::rc::Rc;

/// What a name means to the preprocessor.
#[derive(Clone, Default)]
pub(super) enum Binding {
    #[default]
    Undefined,
    Builtin(Builtin),
    Macro(Rc<Macro>),
}

pub(super) struct Macro {
    pub name: Span,
    /// From the name to the end of the body.
    pub extent: Span,
    /// `None` for an object-like macro. The variadic parameter counts.
    pub parameters: Option<Vec<Name>>,
    pub is_variadic: bool,
    /// The body as it was written.
    pub body: Vec<PpToken>,
    /// `None` if the body is simply copied, as that of most macros is.
    pub pieces: Option<Vec<Piece>>,
}

/// An operand of `##`, or anything that could be one.
pub(super) struct Piece {
    pub token: PpToken,
    pub role: Role,
    /// Whether `##` comes before it.
    pub is_pasted: bool,
}

pub(super) enum Role {
    /// Stands for itself.
    Plain,
    /// An argument, after its own macros have expanded.
    Expanded(usize),
    /// An argument next to `##`.
    Unexpanded(usize),
    /// `#parameter`.
    Stringified(usize),
    /// The variadic argument in GNU's `, ## __VA_ARGS__`.
    AfterComma(usize),
    /// `__VA_OPT__(...)`.
    Optional(Vec<Piece>),
    /// `#__VA_OPT__(...)`.
    StringifiedOptional(Vec<Piece>),
}

impl Macro {
    /// C17 6.10.3p2.
    fn is_same_as(&self, other: &Self) -> bool {
        let key = |token: &PpToken| (token.kind, token.has_space);
        (&self.parameters, self.is_variadic) == (&other.parameters, other.is_variadic)
            && self.body.iter().map(key).eq(other.body.iter().map(key))
    }
}

impl Preprocessor<'_> {
    /// ```text
    /// # define identifier replacement-list
    /// # define identifier( parameters ) replacement-list
    /// ```
    pub(super) fn define(&mut self) -> Result<(), Diagnostic> {
        let (name, span) = self.macro_name()?;
        if name == self.known.defined {
            return Err(Diagnostic::error(span, "'defined' cannot be the name of a macro"));
        }
        let mut token = self.lex();
        let (mut parameters, mut is_variadic) = (None, false);
        if token.is(Punct::LeftParen) && !token.has_space {
            is_variadic = self.parameters(parameters.insert(Vec::new()))?;
            token = self.lex();
        }
        token.has_space = false;
        let mut body = Vec::new();
        while token.kind != Kind::End {
            body.push(token);
            token = self.lex();
        }
        let extent = span.to(body.last().map_or(span, |last| last.span));
        let mut definition =
            Macro { name: span, extent, parameters, is_variadic, body, pieces: None };
        if definition.parameters.is_some()
            || definition.body.iter().any(|token| token.is(Punct::HashHash))
        {
            definition.pieces = Some(self.pieces(&definition, &definition.body, false)?);
        }
        self.warn_of_redefinition(name, &definition);
        self.print_definition(name, Some(&definition));
        self.macros[name] = Binding::Macro(Rc::new(definition));
        Ok(())
    }

    pub(super) fn undefine(&mut self) -> Result<(), Diagnostic> {
        let (name, _) = self.macro_name()?;
        self.macros[name] = Binding::Undefined;
        self.print_definition(name, None);
        self.expect_line_end("undef");
        Ok(())
    }

    pub(super) fn is_defined(&self, name: Name) -> bool {
        !matches!(self.macros[name], Binding::Undefined)
    }

    pub(super) fn macro_name(&mut self) -> Result<(Name, Span), Diagnostic> {
        let token = self.lex();
        let name = token
            .name()
            .ok_or_else(|| Diagnostic::error(token.span, "expected the name of a macro"))?;
        Ok((name, token.span))
    }

    /// The line that would define the macro.
    pub(super) fn definition_text(&self, name: Name, definition: &Macro) -> Vec<u8> {
        let mut text = format!("#define {}", self.names.text(name));
        if let Some(parameters) = &definition.parameters {
            let written =
                |&name| if name == self.known.va_args { "" } else { self.names.text(name) };
            let list: Vec<_> = parameters.iter().map(written).collect();
            text +=
                &format!("({}{})", list.join(","), if definition.is_variadic { "..." } else { "" });
        }
        [text.as_bytes(), b" ", &token::join(&definition.body, &self.names)].concat()
    }

    /// Reads the parameters and their closing parenthesis, and tells whether the last is variadic.
    fn parameters(&mut self, parameters: &mut Vec<Name>) -> Result<bool, Diagnostic> {
        loop {
            let mut token = self.lex();
            match token.name() {
                Some(name) if parameters.contains(&name) => {
                    let message = format!("duplicate macro parameter '{}'", self.names.text(name));
                    return Err(Diagnostic::error(token.span, message));
                }
                Some(name) => {
                    parameters.push(name);
                    token = self.lex();
                }
                None if token.is(Punct::Ellipsis) => parameters.push(self.known.va_args),
                None if token.is(Punct::RightParen) && parameters.is_empty() => {}
                None => {
                    return Err(Diagnostic::error(token.span, "expected the name of a parameter"));
                }
            }
            let is_variadic = token.is(Punct::Ellipsis);
            if is_variadic {
                token = self.lex();
            }
            if token.is(Punct::RightParen) {
                return Ok(is_variadic);
            }
            if is_variadic || !token.is(Punct::Comma) {
                return Err(Diagnostic::error(
                    token.span,
                    "expected ')' after the macro's parameters",
                ));
            }
        }
    }

    fn pieces(
        &self,
        definition: &Macro,
        mut rest: &[PpToken],
        is_optional: bool,
    ) -> Result<Vec<Piece>, Diagnostic> {
        let mut pieces: Vec<Piece> = Vec::with_capacity(rest.len());
        let mut paste = None;
        while let [token, tail @ ..] = rest {
            rest = tail;
            if token.is(Punct::HashHash) {
                let left = pieces.last_mut().ok_or_else(|| misplaced_paste(token))?;
                if let Role::Expanded(index) = left.role {
                    left.role = Role::Unexpanded(index);
                }
                paste = Some(token);
                continue;
            }
            let is_pasted = paste.take().is_some();
            let role = match self.role(definition, token, &mut rest, is_optional)? {
                Role::Expanded(index) if is_pasted => {
                    let is_rest = definition.is_variadic
                        && definition.parameters.as_ref().is_some_and(|all| index + 1 == all.len());
                    let follows_comma =
                        pieces.last().is_some_and(|left| left.token.is(Punct::Comma));
                    if is_rest && follows_comma {
                        Role::AfterComma(index)
                    } else {
                        Role::Unexpanded(index)
                    }
                }
                role => role,
            };
            pieces.push(Piece { token: *token, role, is_pasted });
        }
        paste.map_or(Ok(pieces), |token| Err(misplaced_paste(token)))
    }

    /// The role of `token`, which takes what else belongs to it from `rest`.
    fn role(
        &self,
        definition: &Macro,
        token: &PpToken,
        rest: &mut &[PpToken],
        is_optional: bool,
    ) -> Result<Role, Diagnostic> {
        let Some(parameters) = &definition.parameters else { return Ok(Role::Plain) };
        if token.is(Punct::Hash) {
            let operand = rest.split_off_first().filter(|operand| operand.name().is_some());
            return match operand
                .map(|operand| self.role(definition, operand, rest, is_optional))
                .transpose()?
            {
                Some(Role::Expanded(index)) => Ok(Role::Stringified(index)),
                Some(Role::Optional(pieces)) => Ok(Role::StringifiedOptional(pieces)),
                _ => Err(Diagnostic::error(token.span, "'#' is not followed by a macro parameter")),
            };
        }
        let Some(name) = token.name() else { return Ok(Role::Plain) };
        if name == self.known.va_opt && definition.is_variadic {
            if is_optional {
                return Err(Diagnostic::error(token.span, "'__VA_OPT__' cannot be nested"));
            }
            let inside = take_parenthesised(rest).ok_or_else(|| {
                Diagnostic::error(token.span, "expected '(...)' after '__VA_OPT__'")
            })?;
            return Ok(Role::Optional(self.pieces(definition, inside, true)?));
        }
        Ok(parameters.iter().position(|&other| other == name).map_or(Role::Plain, Role::Expanded))
    }

    fn warn_of_redefinition(&mut self, name: Name, new: &Macro) {
        let text = self.names.text(name);
        let warning = match &self.macros[name] {
            Binding::Macro(old) if !old.is_same_as(new) => {
                Diagnostic::warning("macro-redefined", new.name, format!("'{text}' is redefined"))
                    .with_label(old.name, "the previous definition is here")
            }
            Binding::Builtin(_) => {
                let message = format!("the built-in macro '{text}' is redefined");
                Diagnostic::warning("builtin-macro-redefined", new.name, message)
            }
            Binding::Macro(_) | Binding::Undefined => return,
        };
        self.report(warning);
    }
}

fn misplaced_paste(token: &PpToken) -> Diagnostic {
    Diagnostic::error(token.span, "'##' needs an operand on each side")
}

/// Takes balanced parentheses off the start of `tokens`, and returns what is between them.
fn take_parenthesised<'a>(tokens: &mut &'a [PpToken]) -> Option<&'a [PpToken]> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += i32::from(token.is(Punct::LeftParen)) - i32::from(token.is(Punct::RightParen));
        depth <= 0
    })?;
    tokens.split_off(..=close)?.get(1..close)
}
