//! What to say about a name that nothing declares.

use jib_syntax::ast::Identifier;
use jib_syntax::{Diagnostic, Name, Span, spelling_distance};

use super::Checker;
use super::scope::Entity;

/// A search reads every name in scope, so a flood of errors goes without.
const MOST_SEARCHES: usize = 50;

/// The commonest names of the standard headers.
const HEADERS: &[(&str, &str)] = &[
    (
        "stdio.h",
        "printf fprintf sprintf snprintf vprintf vfprintf vsnprintf scanf fscanf sscanf puts fputs \
         putchar putc fputc getchar getc fgetc fgets fopen fclose fread fwrite fflush fseek ftell \
         feof ferror perror stdin stdout stderr EOF",
    ),
    (
        "stdlib.h",
        "malloc calloc realloc free exit abort atoi atol atof strtol strtoul strtod qsort bsearch \
         abs labs rand srand getenv system atexit EXIT_SUCCESS EXIT_FAILURE RAND_MAX",
    ),
    (
        "string.h",
        "memcpy memmove memset memcmp memchr strlen strcpy strncpy strcat strncat strcmp strncmp \
         strchr strrchr strstr strdup strtok strerror strspn strcspn",
    ),
    ("math.h", "sqrt pow sin cos tan atan2 exp log log2 log10 floor ceil round fabs fmod M_PI"),
    ("ctype.h", "isalpha isdigit isalnum isspace isupper islower isprint toupper tolower"),
    ("stddef.h", "NULL offsetof"),
    ("stdarg.h", "va_start va_arg va_end va_copy"),
    ("limits.h", "INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX LLONG_MAX CHAR_BIT"),
    ("stdint.h", "SIZE_MAX INT32_MAX INT32_MIN UINT32_MAX INT64_MAX INT64_MIN UINT64_MAX"),
    ("assert.h", "assert"),
    ("errno.h", "errno"),
    ("time.h", "time clock clock_gettime CLOCKS_PER_SEC"),
    ("unistd.h", "read write close sleep usleep fork getpid"),
    ("alloca.h", "alloca"),
];

impl Checker<'_> {
    /// Reports that nothing declares `name`, once for each scope.
    pub fn undeclared(&mut self, name: Identifier, is_called: bool) {
        let text = self.text(name.name);
        let is_builtin = text.starts_with("__builtin_");
        let message = match is_called {
            true if is_builtin => format!("'{text}' is not supported"),
            true => format!("call to undeclared function '{text}'"),
            false => format!("use of undeclared identifier '{text}'"),
        };
        let error = Diagnostic::error(name.span, message);
        let header = HEADERS.iter().find(|(_, names)| names.split(' ').any(|known| known == text));
        let error = match header {
            Some((header, _)) => error.with_help(format!("add '#include <{header}>'")),
            None => {
                let candidates = self.scopes.ordinary.visible().filter(|(_, binding)| {
                    !matches!(binding.meaning, Entity::Typedef(_) | Entity::Error)
                });
                let candidates = candidates.map(|(name, binding)| (name, binding.span));
                self.with_suggestion(error, name.name, candidates)
            }
        };
        let error = match error.help {
            None if is_called && !is_builtin => {
                error.with_note("a function must be declared before it is called")
            }
            _ => error,
        };
        self.report(error);
        self.scopes.ordinary.declare(name.name, name.span, Entity::Error);
    }

    /// Points `error` at the candidate that `misspelt` was probably meant to be.
    pub fn with_suggestion(
        &self,
        error: Diagnostic,
        misspelt: Name,
        candidates: impl Iterator<Item = (Name, Span)>,
    ) -> Diagnostic {
        if self.error_count >= MOST_SEARCHES {
            return error;
        }
        let wanted = self.text(misspelt);
        // Of equally close names, the one declared last is the nearest.
        let best = candidates
            .filter_map(|(name, span)| {
                Some((spelling_distance(wanted, self.text(name))?, name, span))
            })
            .min_by_key(|&(distance, name, span)| (distance, !span.start, name));
        let Some((_, name, span)) = best else { return error };
        let text = self.text(name);
        let error = error.with_help(format!("did you mean '{text}'?"));
        if self.sources.is_in_system_header(span) {
            return error;
        }
        error.with_label(span, format!("'{text}' is declared here"))
    }
}
