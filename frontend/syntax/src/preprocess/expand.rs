//! Macro expansion (C17 6.10.3): finding calls, collecting arguments and rescanning.
//!
//! A replacement is pushed, reversed, on one stack of pending tokens, which is read before the
//! file is. The macro stays disabled until a read goes below the height that the stack had before.

use super::Preprocessor;
use super::define::{Binding, Macro};
use super::limits::{MAX_NESTING, MAX_WORK, MAX_WORK_PER_CALL};
use super::token::{Kind, PpToken};
use crate::source::{Expansion, Region};
use crate::{Diagnostic, Name, Punct, Span};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use std::ops::Range;

/// The state of the expansions that are under way.
#[derive(Default)]
pub(super) struct Expansions {
    /// The next token is the last.
    pending: Vec<PpToken>,
    /// Each disabled macro, with the height of `pending` below its replacement.
    active: Vec<(Name, usize)>,
    is_disabled: SecondaryMap<Name, bool>,
    /// Empty vectors that kept their capacity.
    spare: Vec<Vec<PpToken>>,
    nesting: usize,
    work: usize,
    work_before_call: usize,
    /// The token in the file that is being output or expanded.
    pub origin: Span,
}

/// The arguments of one call. Each is expanded when it is first needed.
#[derive(Default)]
pub(super) struct Arguments {
    pub tokens: Vec<PpToken>,
    pub written: SmallVec<Range<usize>, 4>,
    pub expanded: SmallVec<Option<Range<usize>>, 4>,
    /// Whether the call lacks even the comma before the variadic argument.
    pub omits_variadic: bool,
}

impl Preprocessor<'_> {
    /// The next token that is not a macro call.
    #[inline(always)]
    pub(super) fn next_expanded(&mut self) -> PpToken {
        let mut has_space = false;
        loop {
            let Expansions { pending, active, nesting, .. } = &self.expansions;
            let is_from_file = pending.is_empty() || (active.is_empty() && *nesting == 0);
            let mut token = self.next_unexpanded();
            token.has_space |= has_space;
            if is_from_file {
                self.expansions.origin = token.span;
                self.expansions.work_before_call = self.expansions.work;
            }
            match token.kind {
                Kind::Identifier(name)
                    if !token.is_painted && self.is_defined(name) && self.expand(name, token) =>
                {
                    has_space = token.has_space;
                }
                _ => return token,
            }
        }
    }

    #[inline(always)]
    pub(super) fn next_unexpanded(&mut self) -> PpToken {
        let state = &mut self.expansions;
        while let Some((name, _)) = state.active.pop_if(|(_, floor)| *floor >= state.pending.len())
        {
            state.is_disabled[name] = false;
        }
        match state.pending.pop() {
            Some(mut token) if !self.is_stopped => {
                token.is_painted |= token.name().is_some_and(|name| state.is_disabled[name]);
                token
            }
            _ => self.lex(),
        }
    }

    /// Makes `token` the next one again.
    pub(super) fn unread(&mut self, token: PpToken) {
        self.expansions.pending.push(token);
    }

    /// Drops what is left of the expansions in a directive.
    pub(super) fn discard_pending(&mut self) {
        self.expansions.pending.clear();
    }

    /// Expands `tokens` as if nothing followed them, and appends the result to `output`.
    pub(super) fn expand_alone(&mut self, tokens: &[PpToken], output: &mut Vec<PpToken>) {
        self.unread(PpToken::new(Kind::End, Span::default()));
        self.expansions.pending.extend(tokens.iter().rev());
        self.nested(|this| {
            loop {
                match this.next_expanded() {
                    PpToken { kind: Kind::End, .. } => return,
                    token => output.push(token),
                }
            }
        });
    }

    /// Runs `step`, which recurses, unless that would go too deep.
    pub(super) fn nested<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        if self.expansions.nesting == MAX_NESTING {
            let message = format!("macro calls are nested deeper than the limit of {MAX_NESTING}");
            self.stop(Diagnostic::error(self.expansions.origin, message));
            return T::default();
        }
        self.expansions.nesting += 1;
        let result = step(self);
        self.expansions.nesting -= 1;
        result
    }

    /// Counts work towards the limits, and tells whether preprocessing goes on.
    #[inline]
    pub(super) fn spend(&mut self, work: usize) -> bool {
        let state = &mut self.expansions;
        state.work += work;
        if state.work - state.work_before_call > MAX_WORK_PER_CALL || state.work > MAX_WORK {
            self.stop_expanding();
        }
        !self.is_stopped
    }

    #[cold]
    fn stop_expanding(&mut self) {
        let message = if self.expansions.work > MAX_WORK {
            format!("the macro expansions in this file exceed the limit of {MAX_WORK} tokens")
        } else {
            format!("this macro's expansion exceeds the limit of {MAX_WORK_PER_CALL} tokens")
        };
        self.stop(Diagnostic::error(self.expansions.origin, message));
    }

    pub(super) fn take_buffer(&mut self) -> Vec<PpToken> {
        self.expansions.spare.pop().unwrap_or_default()
    }

    pub(super) fn return_buffer(&mut self, mut buffer: Vec<PpToken>) {
        buffer.clear();
        self.expansions.spare.push(buffer);
    }

    /// Replaces the call that starts with `token`, and tells whether there is one.
    #[inline(never)]
    fn expand(&mut self, name: Name, token: PpToken) -> bool {
        let definition = match self.macros[name].clone() {
            Binding::Undefined => return false,
            Binding::Builtin(builtin) => return self.expand_builtin(builtin, token),
            Binding::Macro(definition) => definition,
        };
        let mut arguments = Arguments::default();
        let mut call_end = token.span.end;
        if definition.parameters.is_some() {
            let next = self.next_unexpanded();
            if !next.is(Punct::LeftParen) {
                self.unread(next);
                return false;
            }
            arguments.tokens = self.take_buffer();
            match self.collect_arguments(name, token.span, &definition, &mut arguments) {
                Ok(close) => call_end = close.end,
                Err(error) => {
                    self.report(error);
                    return true;
                }
            }
        }
        let Span { start, end } = definition.extent;
        let region = Region::Macro(Expansion { name: token.span, call_end, definition: start });
        let shift = self.add_region(region, end - start).wrapping_sub(start);
        self.push_replacement(name, &definition, &mut arguments, shift);
        if definition.parameters.is_some() {
            self.return_buffer(arguments.tokens);
        }
        true
    }

    fn push_replacement(
        &mut self,
        name: Name,
        definition: &Macro,
        arguments: &mut Arguments,
        shift: u32,
    ) {
        let floor = self.expansions.pending.len();
        match &definition.pieces {
            None => {
                self.spend(definition.body.len() + 1);
                let body = definition.body.iter().rev();
                self.expansions.pending.extend(body.map(|&token| moved(token, shift)));
            }
            Some(pieces) => {
                let mut replacement = self.take_buffer();
                let ends_in_space = self.substitute(pieces, arguments, shift, &mut replacement);
                if let Some(next) = self.expansions.pending.last_mut() {
                    next.has_space |= ends_in_space;
                }
                self.expansions.pending.extend(replacement.iter().rev());
                self.return_buffer(replacement);
            }
        }
        self.expansions.active.push((name, floor));
        self.expansions.is_disabled[name] = true;
    }

    /// Reads up to the closing parenthesis, and returns its span.
    fn collect_arguments(
        &mut self,
        name: Name,
        call: Span,
        definition: &Macro,
        arguments: &mut Arguments,
    ) -> Result<Span, Diagnostic> {
        let count = definition.parameters.as_ref().map_or(0, Vec::len);
        let Arguments { tokens, written, .. } = arguments;
        let (mut depth, mut start) = (0u32, 0);
        let close = loop {
            let token = self.next_unexpanded();
            match token.kind {
                Kind::End => {
                    self.unread(token);
                    let name = self.names.text(name);
                    let message =
                        format!("the arguments of the macro '{name}' have no closing ')'");
                    return Err(Diagnostic::error(call, message));
                }
                Kind::Directive => {
                    let origin = self.expansions.origin;
                    self.nested(|this| this.directive(token));
                    self.expansions.origin = origin;
                    continue;
                }
                Kind::Punct(Punct::RightParen) if depth == 0 => break token.span,
                Kind::Punct(Punct::Comma)
                    if depth == 0 && !(definition.is_variadic && written.len() + 1 == count) =>
                {
                    written.push(start..tokens.len());
                    start = tokens.len();
                    continue;
                }
                Kind::Punct(Punct::LeftParen) => depth += 1,
                Kind::Punct(Punct::RightParen) => depth -= 1,
                _ => {}
            }
            tokens.push(token);
        };
        // `f()` has one empty argument, unless `f` names none.
        let is_bare = tokens.is_empty() && written.is_empty();
        if !(is_bare && count == usize::from(definition.is_variadic)) {
            written.push(start..tokens.len());
        }
        let given = written.len();
        arguments.omits_variadic = definition.is_variadic && given + 1 == count;
        if given != count && !arguments.omits_variadic {
            let (name, wanted) =
                (self.names.text(name), count - usize::from(definition.is_variadic));
            let at_least = if definition.is_variadic { "at least " } else { "" };
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!(
                "the macro '{name}' takes {at_least}{wanted} argument{plural}, not {given}"
            );
            return Err(Diagnostic::error(call.to(close), message)
                .with_label(definition.name, "defined here"));
        }
        written.resize(count, 0..0);
        arguments.expanded.resize(count, None);
        self.spend(arguments.tokens.len() + 1);
        Ok(close)
    }
}

/// A token of a macro's body, at its position in one expansion.
pub(super) fn moved(token: PpToken, shift: u32) -> PpToken {
    let Span { start, end } = token.span;
    PpToken {
        span: Span { start: start.wrapping_add(shift), end: end.wrapping_add(shift) },
        ..token
    }
}
