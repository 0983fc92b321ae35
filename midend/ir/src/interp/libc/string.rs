//! `string.h`, and conversions from text.

use std::ffi::CString;

use super::{Arguments, Interpreter, Kind, Result, Served, word};

impl Interpreter<'_> {
    pub(super) fn string(&mut self, args: &Arguments) -> Served {
        let memory = &self.memory;
        let text = |index| memory.read_string(args.get(index)?, u64::MAX);
        let prefix = |index| memory.read_string(args.get(index)?, args.get(2)?);
        let block = |index| memory.read(args.get(index)?, args.get(2)?);
        let found =
            |offset: Option<usize>| args.get(0).map(|s| offset.map_or(0, |at| s + at as u64));
        Ok(Some(match args.name {
            "strlen" => text(0)?.len() as u64,
            "strnlen" => memory.read_string(args.get(0)?, args.get(1)?)?.len() as u64,
            "strcmp" | "strcoll" => difference(text(0)?, text(1)?),
            "strncmp" => difference(prefix(0)?, prefix(1)?),
            "memcmp" | "bcmp" => difference(block(0)?, block(1)?),
            "strchr" | "strrchr" if args.get(1)? as u8 == 0 => found(Some(text(0)?.len()))?,
            "strchr" | "strrchr" | "memchr" => {
                let wanted = args.get(1)? as u8;
                let mut bytes = if args.name == "memchr" { block(0)? } else { text(0)? }.iter();
                let is_wanted = |&byte| byte == wanted;
                found(if args.name == "strrchr" {
                    bytes.rposition(is_wanted)
                } else {
                    bytes.position(is_wanted)
                })?
            }
            "strstr" => {
                let (haystack, needle) = (text(0)?, text(1)?);
                found((0..=haystack.len()).find(|&at| haystack[at..].starts_with(needle)))?
            }
            "strspn" | "strcspn" | "strpbrk" => {
                let (string, set) = (text(0)?, text(1)?);
                let end =
                    string.iter().position(|byte| set.contains(byte) != (args.name == "strspn"));
                if args.name == "strpbrk" {
                    found(end)?
                } else {
                    end.unwrap_or(string.len()) as u64
                }
            }
            _ => return self.write_string(args),
        }))
    }

    fn write_string(&mut self, args: &Arguments) -> Served {
        let text =
            |index, limit| self.memory.read_string(args.get(index)?, limit).map(<[u8]>::to_vec);
        match args.name {
            "memcpy" | "memmove" => self.memory.copy(args.get(0)?, args.get(1)?, args.get(2)?)?,
            "memset" => self.memory.fill(args.get(0)?, args.get(2)?, Some(args.get(1)? as u8))?,
            "strcpy" | "strcat" | "strncat" => {
                let kept = if args.name == "strcpy" { 0 } else { text(0, u64::MAX)?.len() as u64 };
                let added = text(1, if args.name == "strncat" { args.get(2)? } else { u64::MAX })?;
                self.write_terminated(args.get(0)? + kept, &added)?;
            }
            "strncpy" => {
                let copied = text(1, args.get(2)?)?;
                self.memory.fill(args.get(0)?, args.get(2)?, Some(0))?;
                self.memory.write(args.get(0)?, &copied)?;
            }
            "strdup" => {
                return self.memory.allocate_string(&text(0, u64::MAX)?, Kind::Heap).map(Some);
            }
            _ => return self.convert(args),
        }
        args.get(0).map(Some)
    }

    pub(super) fn write_terminated(&mut self, address: u64, text: &[u8]) -> Result<()> {
        self.memory.write(address, text)?;
        self.memory.write(address + text.len() as u64, &[0])
    }

    fn convert(&mut self, args: &Arguments) -> Served {
        let (syntax, has_end) = match args.name {
            "atoi" | "atol" | "atoll" => (Number::Signed(10), false),
            "atof" => (Number::Float, false),
            "strtol" | "strtoll" => (Number::Signed(args.get(2)? as i32), true),
            "strtoul" | "strtoull" => (Number::Unsigned(args.get(2)? as i32), true),
            "strtod" => (Number::Float, true),
            _ => return Ok(None),
        };
        let (bits, length) =
            syntax.parse(self.memory.read_string(args.get(0)?, Number::LONGEST as u64)?);
        if has_end && args.get(1)? != 0 {
            self.memory.store(args.get(1)?, 8, word(args.get(0)? + length as u64))?;
        }
        Ok(Some(bits))
    }
}

/// How a number is written; integers have a base.
#[derive(Clone, Copy)]
pub(super) enum Number {
    Signed(i32),
    Unsigned(i32),
    Float,
}

impl Number {
    /// No more of a text than this is looked at, so that reading many numbers takes linear time.
    const LONGEST: usize = 1024;

    /// The bits of the number that a text starts with, and how many bytes it takes.
    pub(super) fn parse(self, text: &[u8]) -> (u64, usize) {
        let bytes: Vec<u8> =
            text.iter().copied().take_while(|&b| b != 0).take(Self::LONGEST).collect();
        let text = CString::new(bytes).unwrap_or_default();
        let (start, mut end) = (text.as_ptr(), std::ptr::null_mut());
        // SAFETY: the text ends in a zero, and `end` is valid for the one write.
        let bits = unsafe {
            match self {
                Self::Signed(base) => libc::strtoll(start, &mut end, base) as u64,
                Self::Unsigned(base) => libc::strtoull(start, &mut end, base),
                Self::Float => libc::strtod(start, &mut end).to_bits(),
            }
        };
        (bits, end.addr().saturating_sub(start.addr()))
    }
}

/// What glibc's comparisons give: the difference of the first bytes that differ.
fn difference(a: &[u8], b: &[u8]) -> u64 {
    let at = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let byte = |text: &[u8]| u64::from(text.get(at).copied().unwrap_or(0));
    byte(a).wrapping_sub(byte(b))
}
