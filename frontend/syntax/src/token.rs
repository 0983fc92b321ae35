//! The tokens that the preprocessor hands to the parser.

use crate::{Name, Span, Spelling};

/// A token and where it came from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Where it was written, or the macro expansion that made it.
    pub span: Span,
}

/// What a token is. Literals are not decoded, and adjacent strings are not yet joined.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TokenKind {
    /// An identifier that is not a keyword.
    Identifier(Name),
    /// A keyword, in any of its spellings.
    Keyword(Keyword),
    /// A punctuator.
    Punct(Punct),
    /// A preprocessing number (C17 6.4.8), which may turn out to be malformed.
    Number(Spelling),
    /// A character constant.
    Character(Spelling),
    /// A string literal.
    String(Spelling),
    /// A pragma that changes the meaning of the program.
    Pragma(Pragma),
}

/// A pragma with a meaning. The preprocessor keeps the stacks, so each states the new setting.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Pragma {
    /// `#pragma pack`: the largest alignment of a member from here on, in bytes.
    Pack(Option<u8>),
    /// `#pragma GCC visibility`: the visibility of declarations from here on.
    Visibility(Option<Visibility>),
    /// `#pragma weak NAME`.
    Weak(Name),
}

/// Who outside a shared object can see a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Visibility {
    /// Exported, and may be interposed.
    Default,
    /// Not exported; also stands for `internal`.
    Hidden,
    /// Exported, but not interposed.
    Protected,
}

impl Visibility {
    /// The visibility that a pragma, an attribute or a flag calls `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        match name {
            "default" => Some(Self::Default),
            "hidden" | "internal" => Some(Self::Hidden),
            "protected" => Some(Self::Protected),
            _ => None,
        }
    }
}

/// Defines an enum of fixed tokens with their spellings, which `logos` sees if `$is_lexed`.
macro_rules! fixed_tokens {
    ($(#[$doc:meta])* $kind:ident, is_lexed = $is_lexed:tt:
     $($variant:ident = $text:literal $(| $other:literal)*,)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum $kind {
            $(
                #[doc = concat!("`", $text, "`")]
                #[cfg_attr($is_lexed, token($text) $(, token($other))*)]
                $variant,
            )*
        }

        impl $kind {
            /// Every spelling; the usual one of each comes first.
            pub(crate) const SPELLINGS: &[(&str, Self)] =
                &[$(($text, Self::$variant), $(($other, Self::$variant),)*)*];

            /// The usual spelling.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

fixed_tokens! {
    /// A keyword of C or of its GNU dialect.
    ///
    /// C23's `bool`, `true`, `false`, `nullptr`, `alignas`, `alignof`, `static_assert`,
    /// `thread_local` and `typeof_unqual` are identifiers before C23, where programs define them;
    /// so are `asm` and `typeof` in the strict standards, and `inline` and `restrict` in C89.
    Keyword, is_lexed = false:
    Alignas = "_Alignas" | "alignas",
    Alignof = "_Alignof" | "alignof" | "__alignof" | "__alignof__",
    Asm = "__asm__" | "__asm" | "asm",
    Atomic = "_Atomic",
    Attribute = "__attribute__" | "__attribute",
    Auto = "auto",
    AutoType = "__auto_type",
    Bool = "_Bool" | "bool",
    Break = "break",
    Case = "case",
    Char = "char",
    Complex = "_Complex" | "__complex" | "__complex__",
    Const = "const" | "__const" | "__const__",
    Continue = "continue",
    Default = "default",
    Do = "do",
    Double = "double",
    Else = "else",
    Enum = "enum",
    Extension = "__extension__",
    Extern = "extern",
    False = "false",
    Float = "float",
    For = "for",
    Generic = "_Generic",
    Goto = "goto",
    If = "if",
    Imag = "__imag__" | "__imag",
    Inline = "inline" | "__inline" | "__inline__",
    Int = "int",
    Int128 = "__int128",
    Label = "__label__",
    Long = "long",
    Noreturn = "_Noreturn",
    Nullptr = "nullptr" | "__nullptr",
    Real = "__real__" | "__real",
    Register = "register",
    Restrict = "restrict" | "__restrict" | "__restrict__",
    Return = "return",
    Short = "short",
    Signed = "signed" | "__signed" | "__signed__",
    Sizeof = "sizeof",
    Static = "static",
    StaticAssert = "_Static_assert" | "static_assert",
    Struct = "struct",
    Switch = "switch",
    ThreadLocal = "_Thread_local" | "thread_local" | "__thread",
    True = "true",
    Typedef = "typedef",
    Typeof = "typeof" | "__typeof" | "__typeof__",
    TypeofUnqual = "typeof_unqual" | "__typeof_unqual" | "__typeof_unqual__",
    Union = "union",
    Unsigned = "unsigned",
    Void = "void",
    Volatile = "volatile" | "__volatile" | "__volatile__",
    While = "while",
}

fixed_tokens! {
    /// A punctuator (C17 6.4.6).
    // As wide as the other payloads of a token, which can then be moved as two words.
    #[repr(u32)]
    #[derive(logos::Logos)]
    #[logos(utf8 = false)]
    Punct, is_lexed = true:
    LeftParen = "(",
    RightParen = ")",
    LeftBracket = "[" | "<:",
    RightBracket = "]" | ":>",
    LeftBrace = "{" | "<%",
    RightBrace = "}" | "%>",
    Dot = ".",
    Arrow = "->",
    PlusPlus = "++",
    MinusMinus = "--",
    Amp = "&",
    Star = "*",
    Plus = "+",
    Minus = "-",
    Tilde = "~",
    Bang = "!",
    Slash = "/",
    Percent = "%",
    ShiftLeft = "<<",
    ShiftRight = ">>",
    Less = "<",
    Greater = ">",
    LessEqual = "<=",
    GreaterEqual = ">=",
    EqualEqual = "==",
    BangEqual = "!=",
    Caret = "^",
    Pipe = "|",
    AmpAmp = "&&",
    PipePipe = "||",
    Question = "?",
    Colon = ":",
    Semicolon = ";",
    Ellipsis = "...",
    Equal = "=",
    StarEqual = "*=",
    SlashEqual = "/=",
    PercentEqual = "%=",
    PlusEqual = "+=",
    MinusEqual = "-=",
    ShiftLeftEqual = "<<=",
    ShiftRightEqual = ">>=",
    AmpEqual = "&=",
    CaretEqual = "^=",
    PipeEqual = "|=",
    Comma = ",",
    Hash = "#" | "%:",
    HashHash = "##" | "%:%:",
}
