//! Built-ins that merely name a function of the C library, and what its names imply.

use jib_ir::Attributes as Flags;
use jib_syntax::Span;

use crate::check::Checker;
use crate::check::attribute::Format;
use crate::tree::{Linkage, PlaceId, PlaceKind, SymbolId};
use crate::types::{IntKind, Parameter, Qualifiers, Signature, Type};

/// The result and parameters of a library function, a letter each as in [`Checker::coded_type`],
/// and a final `.` if it is variadic.
fn prototype(name: &str) -> Option<&'static str> {
    Some(match name {
        "memcpy" | "memmove" | "mempcpy" => "ppPz",
        "memset" => "ppiz",
        "memcmp" | "bcmp" => "iPPz",
        "memchr" => "pPiz",
        "bzero" => "vpz",
        "bcopy" => "vPpz",
        "__memcpy_chk" | "__memmove_chk" | "__mempcpy_chk" => "ppPzz",
        "__memset_chk" => "ppizz",
        "__strcpy_chk" | "__stpcpy_chk" | "__strcat_chk" => "ssSz",
        "__strncpy_chk" | "__strncat_chk" => "ssSzz",
        "__clear_cache" => "vpp",
        "strlen" => "zS",
        "strnlen" => "zSz",
        "strcmp" | "strcasecmp" => "iSS",
        "strncmp" | "strncasecmp" => "iSSz",
        "strcpy" | "stpcpy" | "strcat" => "ssS",
        "strncpy" | "stpncpy" | "strncat" => "ssSz",
        "strchr" | "strrchr" => "sSi",
        "strstr" | "strpbrk" => "sSS",
        "strspn" | "strcspn" => "zSS",
        "strdup" => "sS",
        "strndup" => "sSz",
        "malloc" => "pz",
        "calloc" | "aligned_alloc" => "pzz",
        "realloc" => "ppz",
        "free" => "vp",
        "abort" => "v",
        "exit" | "_exit" | "_Exit" => "vi",
        "abs" | "putchar" | "toupper" | "tolower" | "isdigit" | "isxdigit" | "isalpha"
        | "isalnum" | "isspace" | "isupper" | "islower" | "isprint" | "ispunct" => "ii",
        "labs" => "ll",
        "llabs" => "LL",
        "puts" => "iS",
        "fputs" => "iSp",
        "fputc" | "putc" => "iip",
        "fwrite" => "zPzzp",
        "printf" => "iS.",
        "fprintf" => "ipS.",
        "sprintf" => "isS.",
        "snprintf" => "iszS.",
        _ => {
            let single = || Some(math_prototype(name.strip_suffix('f')?)?.1);
            return math_prototype(name).map(|(double, _)| double).or_else(single);
        }
    })
}

/// The prototypes of a function of `math.h` and of its `float` version.
fn math_prototype(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "sqrt" | "cbrt" | "exp" | "exp2" | "expm1" | "log" | "log2" | "log10" | "log1p" | "sin"
        | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "floor"
        | "ceil" | "trunc" | "round" | "rint" | "nearbyint" | "asinh" | "acosh" | "atanh"
        | "erf" | "erfc" | "lgamma" | "tgamma" | "logb" => ("dd", "ff"),
        "pow" | "fmod" | "atan2" | "hypot" | "fmin" | "fmax" | "remainder" | "nextafter"
        | "fdim" => ("ddd", "fff"),
        "fma" => ("dddd", "ffff"),
        "ldexp" | "scalbn" => ("ddi", "ffi"),
        "frexp" | "modf" => ("ddp", "ffp"),
        "ilogb" => ("id", "if"),
        "lrint" | "lround" => ("ld", "lf"),
        "llrint" | "llround" => ("Ld", "Lf"),
        _ => return None,
    })
}

pub(super) fn exists(name: &str) -> bool {
    name.strip_prefix("__builtin_").and_then(prototype).is_some()
}

impl<'a> Checker<'a> {
    /// The library function that `name` stands for, if it is such a built-in.
    pub fn library_builtin(&mut self, name: &'a str, span: Span) -> Option<PlaceId> {
        let name = name.strip_prefix("__builtin_")?;
        let symbol = match self.library.get(name) {
            Some(&symbol) => symbol,
            None => self.declare_library_function(name, prototype(name)?),
        };
        Some(self.place(PlaceKind::Symbol(symbol), self.symbols[symbol].ty, span))
    }

    fn declare_library_function(&mut self, name: &'a str, prototype: &str) -> SymbolId {
        let codes = prototype.trim_end_matches('.').as_bytes();
        let parameter = |&code| Parameter {
            ty: self.coded_type(code),
            name: None,
            span: Span::default(),
            stated_length: None,
        };
        let parameters = codes[1..].iter().map(parameter).collect();
        let result = self.coded_type(codes[0]);
        let ty = self.types.function(Signature {
            result,
            parameters,
            variadic: prototype.ends_with('.'),
            has_prototype: true,
        });
        let symbol = self.new_symbol(None, ty, Span::default(), Linkage::External);
        self.symbols[symbol].link_name = name.to_owned();
        self.recognize_library_function(symbol, name);
        self.library.insert(name, symbol);
        symbol
    }

    fn coded_type(&mut self, code: u8) -> Type {
        match code {
            b'v' => Type::VOID,
            b'i' => Type::INT,
            b'l' => Type::LONG,
            b'L' => Type::int(IntKind::LongLong),
            b'z' => Type::ULONG,
            b'f' => Type::FLOAT,
            b'd' => Type::DOUBLE,
            b'p' => Type::VOID_POINTER,
            b'P' => self.types.pointer_to(Type::VOID.with(Qualifiers::CONST)),
            b's' => self.types.pointer_to(Type::CHAR),
            b'S' => self.types.pointer_to(Type::CHAR.with(Qualifiers::CONST)),
            _ => unreachable!("the tables above use no other letter"),
        }
    }

    /// Adds what glibc's headers leave for the compiler to know.
    pub fn recognize_library_function(&mut self, id: SymbolId, name: &str) {
        let symbol = &mut self.symbols[id];
        if symbol.linkage != Linkage::External || !self.types.is_function(symbol.ty) {
            return;
        }
        let format = |is_scanf, position| Some(Format { is_scanf, position });
        match name {
            "setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp" | "vfork" | "getcontext" => {
                symbol.attributes |= Flags::RETURNS_TWICE;
            }
            _ if self.options.no_builtins => {}
            "abort" | "exit" | "_exit" | "_Exit" => symbol.attributes |= Flags::NORETURN,
            // A program that declares one of these itself may define it, with other results.
            "rand" | "getchar" | "getc" | "fgetc" | "tolower" | "toupper"
                if !self.sources.is_in_system_header(symbol.span) =>
            {
                symbol.attributes |= Flags::NO_BUILTIN;
            }
            "printf" => self.notes[id].format = format(false, 0),
            "fprintf" | "sprintf" => self.notes[id].format = format(false, 1),
            "snprintf" => self.notes[id].format = format(false, 2),
            "scanf" => self.notes[id].format = format(true, 0),
            "fscanf" | "sscanf" => self.notes[id].format = format(true, 1),
            _ => {}
        }
    }
}
