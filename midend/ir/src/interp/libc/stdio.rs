//! `stdio.h`. Streams are held in memory; the host's files can be read, but never written.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::{Arguments, Interpreter, Kind, Result, Served, Stop, undefined, word};
use crate::interp::varargs::ArgumentList;

const STDIN: usize = 0;
const STDOUT: usize = 1;
const STDERR: usize = 2;
const EOF: u64 = u64::MAX;

#[derive(Default)]
pub(super) struct Stream {
    /// The `FILE *`.
    handle: u64,
    bytes: Vec<u8>,
    position: usize,
    hit_end: bool,
}

impl Stream {
    fn rest(&self) -> &[u8] {
        self.bytes.get(self.position..).unwrap_or_default()
    }

    fn take(&mut self, wanted: usize) -> Vec<u8> {
        let taken = self.rest()[..wanted.min(self.rest().len())].to_vec();
        self.position += taken.len();
        self.hit_end |= taken.len() < wanted;
        taken
    }
}

impl Interpreter<'_> {
    /// What the program has written to its standard output.
    pub fn stdout(&self) -> &[u8] {
        &self.libc.streams[STDOUT].bytes
    }

    /// What the program has written to its standard error, which a [`Stop::Trap`] would follow.
    pub fn stderr(&self) -> &[u8] {
        &self.libc.streams[STDERR].bytes
    }

    pub(in crate::interp) fn start_libc(&mut self) {
        for name in ["stdin", "stdout", "stderr"] {
            let handle = self.open(Vec::new());
            let symbol = self.module.symbols.find(name).filter(|&s| !self.module.is_defined(s));
            // A function of that name has no room for the handle, and needs none.
            let _ = symbol.map(|symbol| self.memory.store(self.addresses[symbol], 8, word(handle)));
        }
    }

    fn open(&mut self, bytes: Vec<u8>) -> u64 {
        let handle = self.memory.allocate(0, Kind::Constant).unwrap_or(0);
        self.libc.streams.push(Stream { handle, bytes, ..Stream::default() });
        handle
    }

    fn stream_index(&self, handle: u64) -> Result<usize> {
        let found = self.libc.streams.iter().position(|stream| stream.handle == handle);
        found.map_or_else(|| undefined("a use of something that is no stream"), Ok)
    }

    fn stream(&mut self, handle: u64) -> Result<&mut Stream> {
        self.stream_index(handle).map(|index| &mut self.libc.streams[index])
    }

    pub(super) fn stdio(&mut self, args: &Arguments) -> Served {
        let text = |index| self.memory.read_string(args.get(index)?, u64::MAX);
        let stream = |index| self.stream_index(args.get(index)?);
        let (stream, bytes, result) = match args.name {
            "putchar" => (STDOUT, vec![args.get(0)? as u8], args.get(0)? & 0xff),
            "putc" | "fputc" => (stream(1)?, vec![args.get(0)? as u8], args.get(0)? & 0xff),
            "puts" => (STDOUT, [text(0)?, b"\n"].concat(), text(0)?.len() as u64 + 1),
            "fputs" => (stream(1)?, text(0)?.to_vec(), 1),
            "perror" => (STDERR, [text(0)?, b"\n"].concat(), 0),
            "fwrite" => {
                let bytes =
                    self.memory.read(args.get(0)?, args.get(1)?.saturating_mul(args.get(2)?))?;
                (stream(3)?, bytes.to_vec(), args.get(2)?)
            }
            "printf" | "vprintf" | "fprintf" | "vfprintf" => {
                let is_to_file = args.name.contains("fp");
                let stream = if is_to_file { stream(0)? } else { STDOUT };
                let bytes = self.formatted(args, is_to_file.into())?;
                let length = bytes.len() as u64;
                (stream, bytes, length)
            }
            "sprintf" | "vsprintf" | "snprintf" | "vsnprintf" => {
                return self.print_to_string(args).map(Some);
            }
            _ => return self.read_stream(args),
        };
        self.libc.streams[stream].bytes.extend(bytes);
        Ok(Some(result))
    }

    fn print_to_string(&mut self, args: &Arguments) -> Result<u64> {
        let is_bounded = args.name.contains("sn");
        let bytes = self.formatted(args, 1 + usize::from(is_bounded))?;
        let room = if is_bounded { args.get(1)? as usize } else { usize::MAX };
        if room > 0 {
            self.write_terminated(args.get(0)?, &bytes[..bytes.len().min(room - 1)])?;
        }
        Ok(bytes.len() as u64)
    }

    fn formatted(&mut self, args: &Arguments, format: usize) -> Result<Vec<u8>> {
        self.with_list(args, format, |machine, list| machine.format(args.get(format)?, list))
    }

    /// Gives `consume` the arguments after the format, which may come as a `va_list`.
    fn with_list<T>(
        &mut self,
        args: &Arguments,
        format: usize,
        consume: impl FnOnce(&mut Self, ArgumentList) -> Result<T>,
    ) -> Result<T> {
        if args.name.starts_with('v') {
            let list = self.read_argument_list(args.get(format + 1)?)?;
            return consume(self, list);
        }
        let list = self.argument_list(args.signature, format + 1, args.data)?;
        let result = consume(self, list);
        let area = self.frame().objects.pop();
        area.into_iter().try_for_each(|area| self.memory.free(area, Kind::Stack)).and(result)
    }

    fn read_stream(&mut self, args: &Arguments) -> Served {
        let stdin = self.libc.streams[STDIN].handle;
        let byte = |stream: &mut Stream| stream.take(1).first().map_or(EOF, |&byte| byte.into());
        Ok(Some(match args.name {
            "fopen" => self.open_file(args)?,
            "fflush" | "fclose" | "ferror" | "setvbuf" => 0,
            "getchar" => byte(self.stream(stdin)?),
            "getc" | "fgetc" => byte(self.stream(args.get(0)?)?),
            "feof" => self.stream(args.get(0)?)?.hit_end.into(),
            "ftell" => self.stream(args.get(0)?)?.position as u64,
            "ungetc" if args.get(0)? == EOF => EOF,
            "ungetc" => {
                let stream = self.stream(args.get(1)?)?;
                (stream.position, stream.hit_end) = (stream.position.saturating_sub(1), false);
                let pushed = args.get(0)? as u8;
                stream.bytes.get_mut(stream.position).map_or(EOF, |last| {
                    *last = pushed;
                    pushed.into()
                })
            }
            "fseek" | "rewind" => {
                let stream = self.stream(args.get(0)?)?;
                let origins = [0, stream.position, stream.bytes.len()];
                let origin = origins.get(args.get(2).unwrap_or(0) as usize).copied().unwrap_or(0);
                stream.position = origin.wrapping_add(args.get(1).unwrap_or(0) as usize);
                stream.hit_end = false;
                0
            }
            "fread" => {
                let size = args.get(1)?.saturating_mul(args.get(2)?);
                let bytes = self.stream(args.get(3)?)?.take(size as usize);
                self.memory.write(args.get(0)?, &bytes)?;
                bytes.len() as u64 / args.get(1)?.max(1)
            }
            "fgets" => self.read_line(args.get(0)?, args.get(1)? as usize, args.get(2)?)?,
            "scanf" => self.scan_stream(stdin, args, 0)?,
            "fscanf" => self.scan_stream(args.get(0)?, args, 1)?,
            "sscanf" => {
                let input = self.memory.read_string(args.get(0)?, u64::MAX)?.to_vec();
                self.with_list(args, 1, |machine, list| machine.scan(&input, args.get(1)?, list))?.0
            }
            _ => return Ok(None),
        }))
    }

    fn open_file(&mut self, args: &Arguments) -> Result<u64> {
        let text = |index| self.memory.read_string(args.get(index)?, u64::MAX);
        if !matches!(text(1)?, b"r" | b"rb") {
            return Err(Stop::Unsupported("files to write to".into()));
        }
        Ok(std::fs::read(OsStr::from_bytes(text(0)?)).map_or(0, |bytes| self.open(bytes)))
    }

    fn read_line(&mut self, buffer: u64, room: usize, handle: u64) -> Result<u64> {
        let (stream, most) = (self.stream(handle)?, room.saturating_sub(1));
        let newline = stream.rest().iter().take(most).position(|&byte| byte == b'\n');
        let line = stream.take(newline.map_or(most, |at| at + 1));
        if line.is_empty() { Ok(0) } else { self.write_terminated(buffer, &line).map(|()| buffer) }
    }

    fn scan_stream(&mut self, handle: u64, args: &Arguments, format: usize) -> Result<u64> {
        let index = self.stream_index(handle)?;
        let mut stream = std::mem::take(&mut self.libc.streams[index]);
        let scanned = self.with_list(args, format, |this, list| {
            this.scan(stream.rest(), args.get(format)?, list)
        });
        stream.position += scanned.as_ref().map_or(0, |&(_, consumed)| consumed);
        stream.hit_end |= stream.rest().is_empty();
        self.libc.streams[index] = stream;
        scanned.map(|(result, _)| result)
    }
}
