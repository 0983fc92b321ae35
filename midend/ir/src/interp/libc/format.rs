//! The format strings of `printf` and `scanf`. The host's `snprintf` does each conversion.

use std::ffi::CString;

use super::string::Number;
use super::{Interpreter, Result, Stop, defined};
use crate::interp::varargs::ArgumentList;
use crate::{Int, Type};

/// One `%...` of a format.
struct Conversion {
    /// Flags, width and precision, as written.
    options: String,
    /// The width in bits that the length modifier gives an integer.
    bits: u32,
    letter: u8,
}

/// Takes the conversion that `format` starts with, after its `%`.
fn conversion(format: &mut &[u8]) -> Conversion {
    let mut take = |set: &[u8]| {
        let (taken, rest) = format.split_at(format.iter().take_while(|b| set.contains(b)).count());
        *format = rest;
        taken
    };
    let options = String::from_utf8_lossy(take(b"-+ #0123456789.*")).into();
    let bits = match take(b"hlzjt") {
        b"" => 32,
        b"h" => 16,
        b"hh" => 8,
        _ => 64,
    };
    Conversion { options, bits, letter: format.split_off_first().copied().unwrap_or(0) }
}

fn unsupported<T>(conversion: &Conversion) -> Result<T> {
    Err(Stop::Unsupported(format!("the conversion `%{}`", conversion.letter.escape_ascii())))
}

/// What the host prints for one conversion of one value.
macro_rules! host_format {
    ($format:expr, $value:expr) => {{
        let (format, value) = (CString::new($format).unwrap_or_default(), $value);
        // SAFETY: the format holds one conversion, of the value's type, and the size is the buffer's.
        let print = |buffer: &mut [u8]| unsafe {
            libc::snprintf(buffer.as_mut_ptr().cast(), buffer.len(), format.as_ptr(), value)
        };
        let mut buffer = vec![0; print(&mut []).max(0) as usize + 1];
        print(&mut buffer);
        buffer.pop();
        buffer
    }};
}

impl Interpreter<'_> {
    fn next_argument(&self, list: &mut ArgumentList, bits: u32, is_float: bool) -> Result<Int> {
        let slot = if is_float { Type::F64 } else { Type::I64 };
        let address = list.next(self.module.arch, slot.into()).expect("it is no result's address");
        defined(self.memory.load(address, bits)?, "a value that is printed")
    }

    fn next_pointer(&self, list: &mut ArgumentList) -> Result<u64> {
        Ok(self.next_argument(list, 64, false)?.unsigned() as u64)
    }

    pub(super) fn format(&self, format: u64, mut list: ArgumentList) -> Result<Vec<u8>> {
        let (mut format, mut out) = (self.memory.read_string(format, u64::MAX)?, Vec::new());
        while let Some(&byte) = format.split_off_first() {
            match byte {
                b'%' => out.extend(self.convert_argument(conversion(&mut format), &mut list)?),
                _ => out.push(byte),
            }
        }
        Ok(out)
    }

    fn convert_argument(&self, conversion: Conversion, list: &mut ArgumentList) -> Result<Vec<u8>> {
        let mut options = conversion.options.clone();
        while options.contains('*') {
            let number = self.next_argument(list, 32, false)?.signed();
            options = options.replacen('*', &number.to_string(), 1);
        }
        // A negative precision counts as none.
        let options = options.split(".-").next().unwrap_or_default();
        let (letter, bits) = (char::from(conversion.letter), conversion.bits);
        let (plain, long) = (format!("%{options}{letter}"), format!("%{options}ll{letter}"));
        Ok(match letter {
            '%' => vec![b'%'],
            'c' => host_format!(plain, self.next_argument(list, 32, false)?.signed() as i32),
            'd' | 'i' => host_format!(long, self.next_argument(list, bits, false)?.signed() as i64),
            'u' | 'x' | 'X' | 'o' => {
                host_format!(long, self.next_argument(list, bits, false)?.unsigned() as u64)
            }
            'p' => host_format!(plain, self.next_pointer(list)?),
            'f' | 'F' | 'e' | 'E' | 'g' | 'G' | 'a' | 'A' => {
                host_format!(plain, self.next_argument(list, 64, true)?.float())
            }
            's' => {
                let precision =
                    options.split_once('.').map(|(_, digits)| digits.parse().unwrap_or(0));
                let text = self
                    .memory
                    .read_string(self.next_pointer(list)?, precision.unwrap_or(u64::MAX))?;
                let text = CString::new(text).unwrap_or_default();
                host_format!(plain, text.as_ptr())
            }
            _ => return unsupported(&conversion),
        })
    }

    /// Gives `scanf`'s result, and the number of bytes that were consumed.
    pub(super) fn scan(
        &mut self,
        input: &[u8],
        format: u64,
        mut list: ArgumentList,
    ) -> Result<(u64, usize)> {
        let format = self.memory.read_string(format, u64::MAX)?.to_vec();
        let (mut format, mut rest, mut assigned) = (&format[..], input, 0);
        while let Some(&byte) = format.split_off_first() {
            if byte.is_ascii_whitespace() {
                rest = rest.trim_ascii_start();
            } else if byte != b'%' {
                let Some(after) = rest.strip_prefix(&[byte]) else { break };
                rest = after;
            } else {
                let conversion = conversion(&mut format);
                let Some(bytes) = scan_field(&conversion, &mut rest)? else { break };
                if !conversion.options.starts_with('*') {
                    let address = self.next_pointer(&mut list)?;
                    self.memory.write(address, &bytes)?;
                    assigned += 1;
                }
            }
        }
        let is_at_end = assigned == 0 && rest.is_empty();
        Ok((if is_at_end { u64::MAX } else { assigned }, input.len() - rest.len()))
    }
}

/// The bytes to store for the field that `rest` starts with, if it matches.
fn scan_field(conversion: &Conversion, rest: &mut &[u8]) -> Result<Option<Vec<u8>>> {
    let is_char = conversion.letter == b'c';
    if !is_char {
        *rest = rest.trim_ascii_start();
    }
    let width = conversion.options.trim_start_matches('*').parse().ok();
    let field = &rest[..width.unwrap_or(if is_char { 1 } else { usize::MAX }).min(rest.len())];
    let number = |syntax: Number| {
        let (mut bits, length) = syntax.parse(field);
        if matches!(syntax, Number::Float) && conversion.bits == 32 {
            bits = (f64::from_bits(bits) as f32).to_bits().into();
        }
        (bits.to_le_bytes()[..conversion.bits as usize / 8].to_vec(), length)
    };
    let (bytes, length) = match conversion.letter {
        b'c' => (field.to_vec(), field.len()),
        b's' => {
            let length = field.iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
            ([&field[..length], &[0]].concat(), length)
        }
        b'd' => number(Number::Signed(10)),
        b'i' => number(Number::Signed(0)),
        b'u' => number(Number::Unsigned(10)),
        b'x' => number(Number::Unsigned(16)),
        b'f' | b'e' | b'g' => number(Number::Float),
        _ => return unsupported(conversion),
    };
    *rest = &rest[length..];
    Ok((length > 0).then_some(bytes))
}
