//! The values of integer, character and string literals, for `#if` and for the type checker.
//!
//! Each function takes a token's spelling. An error is a message for the user.

/// An integer constant (C17 6.4.4.1), before it has a type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Integer {
    /// Its value.
    pub value: u64,
    /// Whether it is written in base 10, which keeps it signed.
    pub is_decimal: bool,
    /// Whether it has the suffix `u`.
    pub is_unsigned: bool,
    /// How many `l`s its suffix has.
    pub longs: u8,
}

/// Whether a number is meant as a floating constant.
pub fn is_floating(spelling: &[u8]) -> bool {
    let exponent = if matches!(spelling, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    spelling.iter().any(|&byte| byte == b'.' || byte.to_ascii_lowercase() == exponent)
}

/// Decodes a number that is not [floating](is_floating).
pub fn integer(spelling: &[u8]) -> Result<Integer, String> {
    let (radix, mut rest) = match spelling {
        [b'0', b'x' | b'X', first, ..] if first.is_ascii_hexdigit() => (16, &spelling[2..]),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, &spelling[2..]),
        [b'0', ..] => (8, spelling),
        _ => (10, spelling),
    };
    let mut value = 0u64;
    while let [b'\'', byte, tail @ ..] | [byte, tail @ ..] = rest
        && let Some(digit) = char::from(*byte).to_digit(radix.max(10))
    {
        if digit >= radix {
            let base = if radix == 8 { "octal" } else { "binary" };
            return Err(format!("invalid digit '{digit}' in {base} constant"));
        }
        value = value
            .checked_mul(radix.into())
            .and_then(|value| value.checked_add(digit.into()))
            .ok_or("integer constant is too large for any integer type")?;
        rest = tail;
    }
    let (is_unsigned, size) = match rest {
        [b'u' | b'U', size @ ..] | [size @ .., b'u' | b'U'] => (true, size),
        size => (false, size),
    };
    let longs = match size {
        b"" => 0,
        b"l" | b"L" => 1,
        b"ll" | b"LL" => 2,
        _ => {
            let suffix = String::from_utf8_lossy(rest);
            return Err(format!("invalid suffix '{suffix}' on integer constant"));
        }
    };
    Ok(Integer { value, is_decimal: radix == 10, is_unsigned, longs })
}

/// The prefix of a character constant or a string literal.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Encoding {
    /// No prefix: the bytes of the source.
    Plain,
    /// `u8`
    Utf8,
    /// `u`
    Utf16,
    /// `U`
    Utf32,
    /// `L`
    Wide,
}

impl Encoding {
    /// The prefix of `spelling`.
    pub fn of(spelling: &[u8]) -> Self {
        match spelling {
            [b'u', b'8', ..] => Self::Utf8,
            [b'u', ..] => Self::Utf16,
            [b'U', ..] => Self::Utf32,
            [b'L', ..] => Self::Wide,
            _ => Self::Plain,
        }
    }

    /// The size of a code unit in bytes.
    pub fn unit_size(self) -> u32 {
        match self {
            Self::Plain | Self::Utf8 => 1,
            Self::Utf16 => 2,
            Self::Utf32 | Self::Wide => 4,
        }
    }

    fn encode(self, character: char, units: &mut Vec<u32>) {
        match self.unit_size() {
            1 => units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
            2 => units.extend(character.encode_utf16(&mut [0; 2]).iter().copied().map(u32::from)),
            _ => units.push(character.into()),
        }
    }
}

/// The value of a character constant.
pub fn character(
    spelling: &[u8],
    char_is_signed: bool,
    wchar_is_signed: bool,
) -> Result<i64, String> {
    let encoding = Encoding::of(spelling);
    let mut units = Vec::new();
    append_string(spelling, encoding, &mut units)?;
    match (encoding, units.as_slice()) {
        (_, []) => Err("empty character constant".into()),
        (Encoding::Plain, &[unit]) if char_is_signed => Ok((unit as i8).into()),
        (Encoding::Wide, &[unit]) if wchar_is_signed => Ok((unit as i32).into()),
        (_, &[unit]) => Ok(unit.into()),
        (Encoding::Plain, units) => {
            Ok((units.iter().fold(0, |value, unit| value << 8 | unit) as i32).into())
        }
        _ => Err("character constant does not fit in one code unit".into()),
    }
}

/// Appends the code units of a string literal, without a terminator.
///
/// `encoding` is that of the whole run of adjacent literals to which this one belongs.
pub fn append_string(
    spelling: &[u8],
    encoding: Encoding,
    units: &mut Vec<u32>,
) -> Result<(), String> {
    let mut rest = between_quotes(spelling);
    loop {
        let (text, tail) = rest.split_at(memchr::memchr(b'\\', rest).unwrap_or(rest.len()));
        if encoding.unit_size() == 1 {
            units.extend(text.iter().copied().map(u32::from));
        } else {
            let text = str::from_utf8(text).map_err(|_| "a wide literal must be valid UTF-8")?;
            text.chars().for_each(|character| encoding.encode(character, units));
        }
        rest = match tail {
            [_, escape @ ..] => append_escape(escape, encoding, units)?,
            [] => return Ok(()),
        };
    }
}

/// A character constant or a string literal without its prefix and quotes.
pub(crate) fn between_quotes(spelling: &[u8]) -> &[u8] {
    let open = spelling.iter().position(|byte| matches!(byte, b'"' | b'\''));
    open.and_then(|open| spelling.get(open + 1..spelling.len() - 1)).unwrap_or_default()
}

/// Decodes what follows a backslash (C17 6.4.4.4), and returns the rest.
fn append_escape<'a>(
    text: &'a [u8],
    encoding: Encoding,
    units: &mut Vec<u32>,
) -> Result<&'a [u8], String> {
    let (value, rest) = match text {
        [b'0'..=b'7', ..] => digits(text, 8, 3),
        [b'x', first, ..] if first.is_ascii_hexdigit() => digits(&text[1..], 16, usize::MAX),
        [b'x', ..] => return Err("'\\x' is not followed by hexadecimal digits".into()),
        [b'u' | b'U', ..] => {
            let (character, rest) =
                universal_character(text).ok_or("invalid universal character name")?;
            encoding.encode(character, units);
            return Ok(rest);
        }
        [b'a', rest @ ..] => (0x07, rest),
        [b'b', rest @ ..] => (0x08, rest),
        [b't', rest @ ..] => (0x09, rest),
        [b'n', rest @ ..] => (0x0A, rest),
        [b'v', rest @ ..] => (0x0B, rest),
        [b'f', rest @ ..] => (0x0C, rest),
        [b'r', rest @ ..] => (0x0D, rest),
        [b'e' | b'E', rest @ ..] => (0x1B, rest),
        // Any other character stands for itself, as in gcc.
        [byte, rest @ ..] if byte.is_ascii() => ((*byte).into(), rest),
        _ => return Ok(text),
    };
    if value >> (8 * encoding.unit_size()) != 0 {
        return Err("escape sequence is out of range for the character type".into());
    }
    units.push(value as u32);
    Ok(rest)
}

/// Decodes `uXXXX` or `UXXXXXXXX`, and returns the rest.
pub(crate) fn universal_character(text: &[u8]) -> Option<(char, &[u8])> {
    let (letter, text) = text.split_first()?;
    let count = if *letter == b'u' { 4 } else { 8 };
    let (value, rest) = digits(text, 16, count);
    (text.len() - rest.len() == count).then_some((char::from_u32(value as u32)?, rest))
}

/// Reads at most `limit` digits, saturating.
fn digits(text: &[u8], radix: u32, limit: usize) -> (u64, &[u8]) {
    let digits = text.iter().take(limit).map_while(|&byte| char::from(byte).to_digit(radix));
    digits.fold((0, text), |(value, rest), digit| {
        (value.saturating_mul(radix.into()).saturating_add(digit.into()), &rest[1..])
    })
}
