//! `ctype.h` in the C locale, with the tables that glibc's macros and the optimiser read.

use super::{Arguments, Interpreter, Kind, Result, Served};

type Membership = fn(&u8) -> bool;

/// The classes of `ctype.h`, in the order of glibc's bits.
const CLASSES: [(&str, Membership); 12] = [
    ("isupper", u8::is_ascii_uppercase),
    ("islower", u8::is_ascii_lowercase),
    ("isalpha", u8::is_ascii_alphabetic),
    ("isdigit", u8::is_ascii_digit),
    ("isxdigit", u8::is_ascii_hexdigit),
    ("isspace", |&byte| matches!(byte, b' ' | b'\t'..=b'\r')),
    ("isprint", |&byte| matches!(byte, b' '..=b'~')),
    ("isgraph", u8::is_ascii_graphic),
    ("isblank", |&byte| matches!(byte, b' ' | b'\t')),
    ("iscntrl", u8::is_ascii_control),
    ("ispunct", u8::is_ascii_punctuation),
    ("isalnum", u8::is_ascii_alphanumeric),
];

impl Interpreter<'_> {
    pub(super) fn ctype(&mut self, args: &Arguments) -> Served {
        let code = || args.get(0).map(|bits| bits as i32);
        Ok(Some(match args.name {
            "tolower" => lower(code()?) as u64,
            "toupper" => upper(code()?) as u64,
            "__ctype_tolower_loc" => self.table(args.name, |code| lower(code).to_le_bytes())?,
            "__ctype_toupper_loc" => self.table(args.name, |code| upper(code).to_le_bytes())?,
            "__ctype_b_loc" => self.table(args.name, |code| class_bits(code).to_be_bytes())?,
            name => match CLASSES.iter().find(|(class, _)| *class == name) {
                Some((_, contains)) => contains(&(code()? as u8)).into(),
                None => return Ok(None),
            },
        }))
    }

    /// The address of a pointer to the entry for 0, in a table that starts at -128.
    fn table<const SIZE: usize>(
        &mut self,
        name: &str,
        entry: fn(i32) -> [u8; SIZE],
    ) -> Result<u64> {
        self.static_object(name, |machine| {
            let entries: Vec<u8> = (-128..256).flat_map(entry).collect();
            let start = machine.memory.allocate_string(&entries, Kind::Static)?;
            Ok((start + 128 * SIZE as u64).to_le_bytes().into())
        })
    }
}

fn class_bits(code: i32) -> u16 {
    let classes = CLASSES.iter().zip(0..).filter(|((_, contains), _)| contains(&(code as u8)));
    classes.map(|(_, bit)| 1 << bit).sum()
}

fn lower(code: i32) -> i32 {
    as_byte(code).map_or(code, |byte| byte.to_ascii_lowercase().into())
}

fn upper(code: i32) -> i32 {
    as_byte(code).map_or(code, |byte| byte.to_ascii_uppercase().into())
}

/// The byte that a `char` or an `unsigned char` holds, unless it reads as `EOF`.
fn as_byte(code: i32) -> Option<u8> {
    matches!(code, -128..=-2 | 0..=255).then_some(code as u8)
}
