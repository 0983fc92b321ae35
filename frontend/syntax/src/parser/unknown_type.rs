//! The message for a name that is used as a type but is none.

use super::state::State;
use crate::ast::Identifier;
use crate::{Diagnostic, closest_spelling};

const TYPE_KEYWORDS: [&str; 14] = [
    "char", "const", "double", "extern", "float", "int", "long", "short", "signed", "static",
    "struct", "typedef", "unsigned", "void",
];

impl State<'_> {
    /// Reports the identifier at `position`.
    #[cold]
    pub fn unknown_type(&mut self, identifier: Identifier, position: usize) {
        let names = self.source.names;
        let text = names.text(identifier.name);
        let mut error = Diagnostic::error(identifier.span, format!("unknown type name '{text}'"));
        error.help = if let Some(keyword) = self.scopes.tag_keyword(identifier.name) {
            Some(format!("write '{} {text}'", keyword.as_str()))
        } else if let Some(header) = declaring_header(text) {
            Some(format!("add '#include <{header}>'"))
        } else {
            let typedefs = self.scopes.typedefs(self.offset + position);
            let candidates = typedefs.map(|name| names.text(name)).chain(TYPE_KEYWORDS);
            let candidates = candidates.chain(["return"]);
            closest_spelling(text, candidates).map(|closest| format!("did you mean '{closest}'?"))
        };
        self.report(position, error);
    }
}

/// The standard header for the types that people most often forget to include.
fn declaring_header(name: &str) -> Option<&'static str> {
    let unsigned_or_not = name.strip_prefix('u').unwrap_or(name);
    Some(match name {
        "bool" => "stdbool.h",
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
