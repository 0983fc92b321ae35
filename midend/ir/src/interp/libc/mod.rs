//! As much of the C library as examples and generated programs use.

mod ctype;
mod format;
mod math;
mod stdio;
mod string;

use std::cmp::Ordering;

use super::control::Data;
use super::memory::Kind;
use super::{Datum, Interpreter, Result, Stop, defined, undefined, word};
use crate::{Inst, Int, Signature, Symbol};

#[derive(Default)]
pub(super) struct State {
    pub(super) exit_handlers: Vec<u64>,
    streams: Vec<stdio::Stream>,
    /// Objects that the library hands out again and again, by the function that does.
    statics: Vec<(String, u64)>,
    /// For each `setjmp`, the number of frames and the call.
    jump_targets: Vec<(usize, Inst)>,
}

/// The bits of a result, or none if the function belongs to another part of the library.
type Served = Result<Option<u64>>;

/// A call of the library.
struct Arguments<'a> {
    name: &'a str,
    signature: &'a Signature,
    data: &'a [Datum],
}

impl Arguments<'_> {
    fn bits(&self, index: usize) -> Result<Int> {
        defined(self.data.get(index).copied().flatten(), "an argument of the C library")
    }

    /// A pointer, a size, or an `int` with its sign extended.
    fn get(&self, index: usize) -> Result<u64> {
        self.bits(index).map(|bits| bits.signed() as u64)
    }
}

impl Interpreter<'_> {
    pub(super) fn call_external(
        &mut self,
        callee: Symbol,
        signature: &Signature,
        data: &[Datum],
    ) -> Result<Data> {
        let name = self.module.symbols.name(callee);
        // glibc's headers redirect some functions to the version of one standard.
        let plain_name = name.trim_prefix("__isoc99_").trim_prefix("__isoc23_");
        let args = Arguments { name: plain_name, signature, data };
        for library in [Self::stdio, Self::string, Self::ctype, Self::math, Self::stdlib] {
            if let Some(result) = library(self, &args)? {
                return Ok(Data::from(&[word(result)]));
            }
        }
        match self.script {
            Some(_) => self.call_scripted(callee, signature, data),
            None => Err(Stop::Unsupported(format!("the function `{name}`"))),
        }
    }

    fn stdlib(&mut self, args: &Arguments) -> Served {
        Ok(Some(match args.name {
            // The runtime's stack for variable-length arrays is never unwound here.
            "malloc" | "__jib_stack_allocate" => self.allocate_or_null(args.get(0)?),
            "calloc" => self.allocate_or_null(args.get(0)?.saturating_mul(args.get(1)?)),
            "aligned_alloc" => self.allocate_or_null(args.get(1)?),
            "realloc" => self.reallocate(args.get(0)?, args.get(1)?)?,
            "free" if args.get(0)? == 0 => 0,
            "free" => self.memory.free(args.get(0)?, Kind::Heap).map(|()| 0)?,
            "exit" => return Err(Stop::Exit(args.get(0)? as i32)),
            "abort" | "__assert_fail" => return Err(Stop::Abort),
            "atexit" => {
                self.libc.exit_handlers.push(args.get(0)?);
                0
            }
            "abs" | "labs" | "llabs" => args.bits(0)?.signed().unsigned_abs() as u64,
            "qsort" => self.sort(args.get(0)?, args.get(1)?, args.get(2)?, args.get(3)?)?,
            "bsearch" => self.search(args)?,
            "getenv" | "clock" | "time" => 0,
            "__errno_location" => self.static_object(args.name, |_| Ok(vec![0; 4]))?,
            "setjmp" | "_setjmp" | "__sigsetjmp" => {
                let target = (self.frames.len(), self.frame().inst);
                let targets = &mut self.libc.jump_targets;
                let number =
                    targets.iter().position(|&known| known == target).unwrap_or_else(|| {
                        targets.push(target);
                        targets.len() - 1
                    });
                self.memory.store(args.get(0)?, 8, word(number as u64)).map(|()| 0)?
            }
            "longjmp" | "_longjmp" | "siglongjmp" => {
                self.unwind_to(args.get(0)?)?;
                if args.get(1)? == 0 { 1 } else { args.get(1)? }
            }
            _ => return Ok(None),
        }))
    }

    fn allocate_or_null(&mut self, size: u64) -> u64 {
        self.memory.allocate(size, Kind::Heap).unwrap_or(0)
    }

    fn reallocate(&mut self, old: u64, size: u64) -> Result<u64> {
        let new = self.allocate_or_null(size);
        if old != 0 && new != 0 {
            self.memory.copy(new, old, size.min(self.memory.room(old).unwrap_or(0)))?;
            self.memory.free(old, Kind::Heap)?;
        }
        Ok(new)
    }

    /// The one object that a function returns, made on first use.
    fn static_object(
        &mut self,
        name: &str,
        contents: impl FnOnce(&mut Self) -> Result<Vec<u8>>,
    ) -> Result<u64> {
        if let Some(&(_, address)) = self.libc.statics.iter().find(|(known, _)| known == name) {
            return Ok(address);
        }
        let contents = contents(self)?;
        let address = self.memory.allocate_string(&contents, Kind::Static)?;
        self.libc.statics.push((name.into(), address));
        Ok(address)
    }

    /// Makes the `setjmp` that filled a buffer the call that is running.
    fn unwind_to(&mut self, buffer: u64) -> Result<()> {
        let number = defined(self.memory.load(buffer, 64)?, "a `jmp_buf`")?.unsigned() as usize;
        let Some(&(depth, call)) =
            self.libc.jump_targets.get(number).filter(|t| t.0 <= self.frames.len())
        else {
            return undefined("a `longjmp` to a function that has returned");
        };
        while self.frames.len() > depth {
            self.leave()?;
        }
        self.frame().inst = call;
        Ok(())
    }

    fn order(&mut self, comparison: u64, a: u64, b: u64) -> Result<Ordering> {
        let result = self.call_address(comparison, &[word(a), word(b)])?;
        Ok(defined(result.first().copied().flatten(), "a comparison's result")?.signed().cmp(&0))
    }

    /// Sorts by merging, like glibc, so that equal elements keep their order.
    fn sort(&mut self, base: u64, count: u64, size: u64, comparison: u64) -> Result<u64> {
        if count > 1 {
            let (middle, end) = (base + count / 2 * size, base + count * size);
            self.sort(base, count / 2, size, comparison)?;
            self.sort(middle, count - count / 2, size, comparison)?;
            let merged = self.memory.allocate(count * size, Kind::Heap)?;
            let (mut left, mut right) = (base, middle);
            for index in 0..count {
                let takes_left =
                    right == end || left < middle && self.order(comparison, left, right)?.is_le();
                let next = if takes_left { &mut left } else { &mut right };
                self.memory.copy(merged + index * size, *next, size)?;
                *next += size;
            }
            self.memory.copy(base, merged, count * size)?;
            self.memory.free(merged, Kind::Heap)?;
        }
        Ok(0)
    }

    fn search(&mut self, args: &Arguments) -> Result<u64> {
        let (mut low, mut high) = (0, args.get(2)?);
        while low < high {
            let middle = low.midpoint(high);
            let element = args.get(1)? + middle * args.get(3)?;
            match self.order(args.get(4)?, args.get(0)?, element)? {
                Ordering::Less => high = middle,
                Ordering::Greater => low = middle + 1,
                Ordering::Equal => return Ok(element),
            }
        }
        Ok(0)
    }
}
