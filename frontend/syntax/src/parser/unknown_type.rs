//! The message for a name that is used as a type but is none.

use super::scope::FileScope;
use super::state::{State, SyntaxError};
use crate::ast::Identifier;
use crate::{Diagnostic, Name, Names, spelling_distance};

/// How many errors get advice. Each costs a search of all typedef names.
const ADVISED_ERRORS: usize = 50;

/// The keywords that can stand before a name.
const KEYWORDS: [&str; 16] = [
    "char", "const", "double", "extern", "float", "goto", "int", "long", "return", "short",
    "signed", "static", "struct", "typedef", "unsigned", "void",
];

impl State<'_> {
    /// Reports the identifier at `position`.
    #[cold]
    pub fn unknown_type(&mut self, Identifier { name, span }: Identifier, position: usize) {
        let message = format!("unknown type name '{}'", self.source.names.text(name));
        let (position, diagnostic) = (self.offset + position, Diagnostic::error(span, message));
        self.errors.push(SyntaxError { position, diagnostic, unknown_type: Some(name) });
    }
}

/// Says what the first unknown types were probably meant to be.
pub(super) fn advise(errors: &mut [SyntaxError], scope: &FileScope, names: &Names) {
    for error in errors.iter_mut().take(ADVISED_ERRORS) {
        if let Some(name) = error.unknown_type {
            error.diagnostic.help = advice(name, error.position, scope, names);
        }
    }
}

fn advice(name: Name, position: usize, scope: &FileScope, names: &Names) -> Option<String> {
    let text = names.text(name);
    if let Some(keyword) = scope.tag_keyword(name) {
        return Some(format!("write '{} {text}'", keyword.as_str()));
    }
    if let Some(header) = declaring_header(text) {
        return Some(format!("add '#include <{header}>'"));
    }
    let typedefs = scope.typedefs(position).filter(|&typedef| typedef != name);
    let candidates = typedefs.map(|name| names.text(name)).chain(KEYWORDS);
    let (_, closest) = candidates
        .filter_map(|word| Some((spelling_distance(text, word)?, word)))
        .min_by_key(|&(distance, _)| distance)?;
    Some(format!("did you mean '{closest}'?"))
}

/// The standard header for the types that people most often forget to include.
fn declaring_header(name: &str) -> Option<&'static str> {
    let unsigned_or_not = name.strip_prefix('u').unwrap_or(name);
    Some(match name {
        "size_t" | "ptrdiff_t" | "wchar_t" | "max_align_t" => "stddef.h",
        "FILE" => "stdio.h",
        "va_list" => "stdarg.h",
        "jmp_buf" => "setjmp.h",
        "time_t" | "clock_t" => "time.h",
        "ssize_t" | "off_t" | "pid_t" => "sys/types.h",
        _ => match unsigned_or_not {
            "int8_t" | "int16_t" | "int32_t" | "int64_t" | "intptr_t" | "intmax_t" => "stdint.h",
            _ => return None,
        },
    })
}
