//! The preprocessor: translation phases 1 to 4.
//!
//! ```text
//! bytes -> lexer -> directives -> macro expansion -> tokens for the parser, or the text of -E
//! ```
//!
//! It goes on after most errors. After a missing header or at one of its `limits` it *stops*:
//! every file seems to end at once.

mod builtin;
mod clock;
mod conditional;
mod convert;
mod define;
mod directive;
mod expand;
mod expression;
mod include;
mod lexeme;
mod lexer;
mod limits;
mod options;
mod pragma;
mod predefined;
mod print;
mod search;
mod substitute;
mod token;

pub use options::{Architecture, Capability, Options, PrefixMap, Prelude, Standard};
pub use print::TextOptions;

use crate::source::Region;
use crate::{Diagnostic, Keyword, Name, Names, SourceFile, SourceMap, Span, Token, WarningPragmas};
use cranelift_entity::SecondaryMap;
use define::Binding;
use print::{Printer, Transition};
use search::{Found, Header};
use std::path::PathBuf;
use token::{Kind, PpToken};

/// Answers `__has_builtin` and its kin, for which only the type checker has the knowledge.
pub type Supports = fn(Capability, &str) -> bool;

/// A translation unit after preprocessing.
#[derive(Debug)]
pub struct Preprocessed {
    /// The tokens. They are not worth parsing if `diagnostics` holds an error.
    pub tokens: Vec<Token>,
    /// The text behind the tokens.
    pub names: Names,
    /// The meaning of the spans.
    pub sources: SourceMap,
    /// Errors, and warnings that no [`WarningPolicy`](crate::WarningPolicy) has seen yet.
    pub diagnostics: Vec<Diagnostic>,
    /// Where the source turns warnings on and off.
    pub warning_pragmas: WarningPragmas,
    /// The headers that were read from disk, each once.
    pub dependencies: Vec<Dependency>,
}

/// A header on which a translation unit depends.
#[derive(Debug)]
pub struct Dependency {
    /// The path by which it was first opened.
    pub path: PathBuf,
    /// Whether `-MM` leaves it out.
    pub is_system: bool,
}

/// Preprocesses `file` for the parser.
pub fn preprocess(file: SourceFile, options: &Options, supports: Supports) -> Preprocessed {
    let mut preprocessor = Preprocessor::new(options, supports);
    preprocessor.run(file);
    preprocessor.finish()
}

/// Preprocesses `file` to text, as `-E` does. No tokens are returned.
pub fn preprocess_to_text(
    file: SourceFile,
    options: &Options,
    supports: Supports,
    text_options: TextOptions,
) -> (Vec<u8>, Preprocessed) {
    let mut preprocessor = Preprocessor::new(options, supports);
    preprocessor.printer = Some(Printer::new(text_options));
    preprocessor.run(file);
    (preprocessor.finish_text(), preprocessor.finish())
}

/// What is looked for too often to be compared as text.
struct Known {
    defined: Name,
    pragma: Name,
    static_assert: Name,
    va_args: Name,
    va_opt: Name,
    /// The numbers 0 and 1.
    truth: [Kind; 2],
}

/// The state of one run. Each module adds the methods for its own part.
struct Preprocessor<'a> {
    options: &'a Options,
    supports: Supports,
    names: Names,
    known: Known,
    keywords: Vec<Option<Keyword>>,
    sources: SourceMap,
    search: search::Search<'a>,
    files: include::Files,
    macros: SecondaryMap<Name, Binding>,
    expansions: expand::Expansions,
    pragmas: pragma::Pragmas,
    /// The next value of `__COUNTER__`.
    counter: u32,
    /// The clock is read once, and only if the source asks.
    now: Option<libc::tm>,
    /// Set for `-E`, which leaves `output` empty.
    printer: Option<Printer>,
    output: Vec<Token>,
    diagnostics: Vec<Diagnostic>,
    errors: usize,
    is_stopped: bool,
}

impl<'a> Preprocessor<'a> {
    fn new(options: &'a Options, supports: Supports) -> Self {
        let mut names = Names::default();
        let known = Known {
            defined: names.intern("defined"),
            pragma: names.intern("_Pragma"),
            static_assert: names.intern("static_assert"),
            va_args: names.intern("__VA_ARGS__"),
            va_opt: names.intern("__VA_OPT__"),
            truth: [b"0", b"1"].map(|digit| Kind::Number(names.intern_spelling(digit))),
        };
        Self {
            options,
            supports,
            names,
            known,
            keywords: convert::keywords(options),
            sources: SourceMap::default(),
            search: search::Search::new(options),
            files: include::Files::new(),
            macros: SecondaryMap::new(),
            expansions: expand::Expansions::default(),
            pragmas: pragma::Pragmas::default(),
            counter: 0,
            now: None,
            printer: None,
            output: Vec::new(),
            diagnostics: Vec::new(),
            errors: 0,
            is_stopped: false,
        }
    }

    fn run(&mut self, file: SourceFile) {
        self.enter_main(file);
        if !self.options.is_preprocessed {
            self.run_prelude();
        }
        self.read_file();
    }

    /// Defines the predefined macros, and then those of `-D`, before any `-include`.
    fn run_prelude(&mut self) {
        for &(name, builtin) in builtin::BUILTINS {
            self.macros[self.names.intern(name)] = Binding::Builtin(builtin);
        }
        self.read_text("<built-in>", predefined::text(self.options));
        for step in &self.options.prelude {
            let line = match step {
                Prelude::Define(definition) => {
                    let (name, body) = definition.split_once('=').unwrap_or((definition, "1"));
                    format!("#define {name} {body}")
                }
                Prelude::Undefine(name) => format!("#undef {name}"),
                Prelude::Include(_) => continue,
            };
            self.read_text("<command-line>", line.replace(['\r', '\n'], " "));
        }
        for step in &self.options.prelude {
            if let Prelude::Include(path) = step {
                self.force_include(path);
                if self.files.depth() > 0 {
                    self.read_file();
                    self.print_transition(Transition::Return);
                }
            }
        }
    }

    fn read_text(&mut self, name: &str, text: String) {
        let header = Header::new(SourceFile::new(name, text.into_bytes()), None);
        self.enter(Found { header, next_directory: None, is_system: false }, None);
        self.read_file();
    }

    /// Reads the current file to its end, with all that it includes.
    fn read_file(&mut self) {
        let depth = self.files.depth();
        loop {
            let token = self.next_expanded();
            match token.kind {
                Kind::Directive => self.directive(token),
                Kind::End => {
                    let is_last = self.files.depth() <= depth;
                    self.leave();
                    if is_last {
                        return;
                    }
                    self.print_transition(Transition::Return);
                }
                Kind::Identifier(name) if name == self.known.pragma => {
                    if let Err(diagnostic) = self.pragma_operator(token) {
                        self.report(diagnostic);
                    }
                }
                _ if self.printer.is_some() => self.print_token(token),
                _ => self.emit(token),
            }
        }
    }

    fn finish(self) -> Preprocessed {
        Preprocessed {
            tokens: self.output,
            names: self.names,
            sources: self.sources,
            diagnostics: self.diagnostics,
            warning_pragmas: self.pragmas.warnings,
            dependencies: self.files.dependencies,
        }
    }

    /// The next token of the current file.
    #[inline]
    fn lex(&mut self) -> PpToken {
        if self.is_stopped {
            return PpToken::new(Kind::End, Span::default());
        }
        self.files.lexer.next(&mut self.names)
    }

    fn has_digit_separators(&self) -> bool {
        self.options.standard >= Standard::C23
    }

    /// Returns the first position of the new region.
    fn add_region(&mut self, region: Region, length: u32) -> u32 {
        self.sources.add(region, length).unwrap_or_else(|| {
            let message = "the source, with its headers and macros, exceeds the limit of 4 GiB";
            self.stop(Diagnostic::error(self.expansions.origin, message));
            0
        })
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if !self.is_stopped {
            self.errors += usize::from(diagnostic.is_error());
            self.is_stopped = self.errors == limits::MAX_ERRORS;
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports an error after which nothing more is read.
    fn stop(&mut self, error: Diagnostic) {
        self.report(error);
        self.is_stopped = true;
    }
}
