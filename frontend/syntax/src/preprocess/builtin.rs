//! The macros whose value is computed: `__LINE__`, `__has_include` and their kin.

use super::token::{self, Kind, PpToken};
use super::{Capability, Preprocessor, clock};
use crate::{Diagnostic, Punct, unadorned};
use std::ffi::CStr;

#[derive(Clone, Copy)]
pub(super) enum Builtin {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Timestamp,
    /// Runs only when it reaches the output, so that an argument runs it once per use.
    Pragma,
    HasInclude {
        is_next: bool,
    },
    Has(Capability),
    HasStandardAttribute,
}

pub(super) const BUILTINS: &[(&str, Builtin)] = &[
    ("__FILE__", Builtin::File),
    ("__FILE_NAME__", Builtin::FileName),
    ("__BASE_FILE__", Builtin::BaseFile),
    ("__LINE__", Builtin::Line),
    ("__COUNTER__", Builtin::Counter),
    ("__INCLUDE_LEVEL__", Builtin::IncludeLevel),
    ("__DATE__", Builtin::Date),
    ("__TIME__", Builtin::Time),
    ("__TIMESTAMP__", Builtin::Timestamp),
    ("_Pragma", Builtin::Pragma),
    ("__has_include", Builtin::HasInclude { is_next: false }),
    ("__has_include_next", Builtin::HasInclude { is_next: true }),
    ("__has_builtin", Builtin::Has(Capability::Builtin)),
    ("__has_attribute", Builtin::Has(Capability::Attribute)),
    ("__has_feature", Builtin::Has(Capability::Feature)),
    ("__has_extension", Builtin::Has(Capability::Feature)),
    ("__has_c_attribute", Builtin::HasStandardAttribute),
];

impl Preprocessor<'_> {
    /// Makes the value of `builtin` the next token, and tells whether it has one.
    pub(super) fn expand_builtin(&mut self, builtin: Builtin, token: PpToken) -> bool {
        let file = || self.sources.location(token.span).file;
        let kind = match builtin {
            Builtin::Pragma => return false,
            Builtin::File => self.string(self.options.prefix_map.apply(file())),
            Builtin::FileName => self.string(file().rsplit('/').next().unwrap_or("").into()),
            Builtin::BaseFile => {
                let main = self.files.main().path();
                self.string(self.options.prefix_map.apply(&main.to_string_lossy()))
            }
            Builtin::Line => self.number(self.sources.location(token.span).line),
            Builtin::Counter => {
                self.counter += 1;
                self.number(self.counter - 1)
            }
            Builtin::IncludeLevel => self.number(self.files.depth() as u32),
            Builtin::Date => self.time(c"%b %e %Y"),
            Builtin::Time => self.time(c"%H:%M:%S"),
            Builtin::Timestamp => self.time(c"%a %b %e %H:%M:%S %Y"),
            Builtin::HasInclude { is_next } => self.query(token, |this, operand| {
                let mut expanded = Vec::new();
                let is_literal = operand.first().is_some_and(|first| first.name().is_none());
                if !is_literal {
                    this.expand_alone(operand, &mut expanded);
                }
                let name = token::join(if is_literal { operand } else { &expanded }, &this.names);
                this.has_include(&name, is_next).map(u32::from)
            }),
            Builtin::Has(capability) => self.query(token, |this, operand| {
                let mut expanded = Vec::new();
                // As in gcc, the name of an attribute may come from a macro.
                let operand = if capability == Capability::Attribute {
                    this.expand_alone(operand, &mut expanded);
                    &expanded
                } else {
                    operand
                };
                let name = this.names.text(operand.last()?.name()?);
                let name = if capability == Capability::Builtin { name } else { unadorned(name) };
                Some((this.supports)(capability, name).into())
            }),
            Builtin::HasStandardAttribute => self.query(token, Self::standard_attribute),
        };
        self.unread(PpToken { kind, ..token });
        true
    }

    /// Reads `( tokens )` after `operator`, without expanding them.
    pub(super) fn operand(&mut self, operator: PpToken) -> Result<Vec<PpToken>, Diagnostic> {
        let (mut tokens, mut depth) = (Vec::new(), 0);
        loop {
            let token = self.next_unexpanded();
            depth += i32::from(token.is(Punct::LeftParen));
            if depth == 0 || matches!(token.kind, Kind::End | Kind::Directive) {
                self.unread(token);
                let message = format!("expected '(...)' after '{}'", operator.display(&self.names));
                return Err(Diagnostic::error(operator.span, message));
            }
            depth -= i32::from(token.is(Punct::RightParen));
            if depth == 0 {
                self.spend(tokens.len());
                return Ok(tokens.split_off(1));
            }
            tokens.push(token);
        }
    }

    /// Reads an operand and has `answer` judge it, which gives `None` if it is malformed.
    fn query(
        &mut self,
        operator: PpToken,
        answer: impl FnOnce(&mut Self, &[PpToken]) -> Option<u32>,
    ) -> Kind {
        let value = self.operand(operator).and_then(|operand| {
            answer(self, &operand).ok_or_else(|| {
                let message = format!("invalid operand of '{}'", operator.display(&self.names));
                Diagnostic::error(operator.span, message)
            })
        });
        let value = value.unwrap_or_else(|error| {
            self.report(error);
            0
        });
        self.number(value)
    }

    /// The value of `__has_c_attribute`, for `name` or `gnu::name`.
    fn standard_attribute(&mut self, operand: &[PpToken]) -> Option<u32> {
        let word = |token: &PpToken| Some(unadorned(self.names.text(token.name()?)));
        let is_supported = (self.supports)(Capability::Attribute, word(operand.last()?)?);
        Some(match operand {
            [name] => match word(name)? {
                "deprecated" | "fallthrough" | "maybe_unused" | "nodiscard" | "noreturn"
                    if is_supported =>
                {
                    202311
                }
                _ => 0,
            },
            _ => (is_supported && word(&operand[0])? == "gnu").into(),
        })
    }

    fn time(&mut self, format: &CStr) -> Kind {
        let now = self.now.get_or_insert_with(|| clock::calendar_time(self.options.timestamp));
        let text = clock::format(now, format);
        self.string(text)
    }

    fn string(&mut self, text: String) -> Kind {
        Kind::String(self.names.intern_spelling(&token::quote(text.as_bytes())))
    }

    pub(super) fn number(&mut self, value: u32) -> Kind {
        Kind::Number(self.names.intern_spelling(value.to_string().as_bytes()))
    }
}
