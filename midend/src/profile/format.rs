//! The file, as `docs/pgo.md` describes it and the runtime writes it.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::flow::{self, Arc};
use super::values::{self, CANDIDATE, SLOT_WORDS};
use super::{BlockOutline, FunctionProfile, Outline, Profile};

const MAGIC: &[u8; 8] = b"JIBPROF\0";
const VERSION: u64 = 1;
const FILE_HEADER: u64 = 24;
const BLOCK_HEADER: u64 = 32;
const UNIT_HEADER: u64 = 24;

/// Why bytes are no profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    /// They are something else.
    #[error("it is not a Jib profile")]
    Foreign,
    /// A later release wrote them.
    #[error("it has format version {0}, but this jibc reads only up to version {VERSION}")]
    Newer(u64),
    /// Their end is missing.
    #[error("it is truncated")]
    Truncated,
    /// They contradict themselves.
    #[error("it is damaged")]
    Damaged,
}

type Result<T> = std::result::Result<T, FormatError>;

/// The functions of one object, and the bytes that their counters take.
struct Unit {
    functions: Vec<(Outline, Vec<Arc>)>,
    size: u64,
}

impl Profile {
    /// Reads a file's contents.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        if !bytes.iter().zip(MAGIC).all(|(byte, expected)| byte == expected) {
            return Err(FormatError::Foreign);
        }
        let mut header = Input(bytes.get(8..FILE_HEADER as usize).ok_or(FormatError::Truncated)?);
        match header.word()? {
            VERSION => {}
            0 => return Err(FormatError::Damaged),
            later => return Err(FormatError::Newer(later)),
        }
        let mut rest = Input(bytes).take(header.word()?).map_err(|_| FormatError::Truncated)?;
        rest.take(FILE_HEADER)?;
        let (mut profile, mut programs) = (Self::default(), FxHashMap::default());
        while !rest.0.is_empty() {
            let mut block = rest;
            let (program, size, counters_start, unit_count) =
                (block.word()?, block.word()?, block.word()?, block.word()?);
            let mut counters = rest.take(size.max(BLOCK_HEADER))?;
            let mut units = Input(
                counters.take(counters_start)?.0.get(BLOCK_HEADER as usize..).unwrap_or_default(),
            );
            if unit_count > 0 {
                programs.insert(
                    program,
                    (0..unit_count).map(|_| units.unit()).collect::<Result<Vec<_>>>()?,
                );
            }
            for unit in programs.get(&program).ok_or(FormatError::Damaged)? {
                let (words, _) = counters.take(unit.size)?.0.as_chunks::<8>();
                let mut words = words.iter().map(|&word| u64::from_le_bytes(word));
                for (outline, arcs) in &unit.functions {
                    profile
                        .insert(counts_of(outline, arcs, &mut words).ok_or(FormatError::Damaged)?);
                }
            }
        }
        Ok(profile)
    }

    /// The contents of a file with these counts, to which later runs can add.
    pub fn to_bytes(&self) -> Vec<u8> {
        let all_counted = |function: &FunctionProfile| {
            let arcs = flow::arcs(&function.outline, []).into_iter();
            arcs.map(|arc| Arc { is_counted: true, ..arc }).collect::<Vec<_>>()
        };
        let arcs: Vec<Vec<Arc>> = self.functions().map(all_counted).collect();
        let mut descriptor =
            describe(self.functions().zip(&arcs).map(|(f, arcs)| (&f.outline, &arcs[..])));
        let (length, checksum) = (descriptor.len() as u64, hash(&descriptor));
        descriptor.resize(descriptor.len().next_multiple_of(8), 0);
        let mut counters = Vec::new();
        for FunctionProfile { outline, entry_count, edge_counts, values } in self.functions() {
            counters.extend([entry_count].into_iter().chain(edge_counts));
            for (values, &slots) in values.iter().zip(&outline.slots) {
                let padded =
                    values.iter().copied().chain(std::iter::repeat((0, 0))).take(slots as usize);
                counters.extend(padded.flat_map(|(value, lead)| [value | CANDIDATE, lead]));
            }
        }
        let (start, size) =
            (BLOCK_HEADER + UNIT_HEADER + descriptor.len() as u64, 8 * counters.len() as u64);
        let headers = [
            VERSION,
            FILE_HEADER + start + size,
            0,
            start + size,
            start,
            1,
            checksum,
            length,
            size,
        ];
        let bytes =
            |words: &[u64]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
        [MAGIC.to_vec(), bytes(&headers), descriptor, bytes(&counters)].concat()
    }
}

pub(super) fn hash(descriptor: &[u8]) -> u64 {
    xxh3_64(descriptor)
}

/// How many words a function's counters and slots take.
pub(super) fn counter_words(outline: &Outline, arcs: &[Arc]) -> u64 {
    let slots: u64 = outline.slots.iter().copied().map(u64::from).sum();
    arcs.iter().filter(|arc| arc.is_counted).count() as u64 + SLOT_WORDS * slots
}

fn counts_of(
    outline: &Outline,
    arcs: &[Arc],
    words: &mut impl Iterator<Item = u64>,
) -> Option<FunctionProfile> {
    let flows = flow::solve(outline.blocks.len() + 1, arcs, words)?;
    let edges: usize = outline.blocks.iter().map(|block| block.successors.len()).sum();
    let site = |&slots: &u32| {
        let slot = |_| Some((words.next()? & !CANDIDATE, words.next()?));
        let mut values = (0..slots).map(slot).collect::<Option<Vec<_>>>()?;
        values::tally(&mut values);
        Some(values)
    };
    let values = outline.slots.iter().map(site).collect::<Option<_>>()?;
    Some(FunctionProfile {
        outline: outline.clone(),
        entry_count: flows[0],
        edge_counts: flows[1..=edges].into(),
        values,
    })
}

/// The descriptor of a unit with these functions.
pub(super) fn describe<'a>(functions: impl Iterator<Item = (&'a Outline, &'a [Arc])>) -> Vec<u8> {
    let mut out = Output(Vec::new());
    for (outline, arcs) in functions {
        out.text(&outline.name);
        out.text(&outline.file);
        out.number(outline.line.into());
        out.number(outline.checksum);
        out.number(outline.blocks.len() as u64);
        for block in &outline.blocks {
            out.number(block.size.into());
            out.list(&block.lines);
            out.list(&block.successors);
        }
        out.list(&outline.slots);
        let exits = arcs.iter().filter(|arc| arc.to as usize == outline.blocks.len());
        out.list(&exits.map(|arc| arc.from).collect::<Vec<_>>());
        arcs.iter().for_each(|arc| out.number(arc.is_counted.into()));
    }
    out.0
}

struct Output(Vec<u8>);

impl Output {
    fn number(&mut self, number: u64) {
        leb128::write::unsigned(&mut self.0, number).expect("a vector has room");
    }

    fn text(&mut self, text: &str) {
        self.number(text.len() as u64);
        self.0.extend(text.as_bytes());
    }

    fn list(&mut self, numbers: &[u32]) {
        self.number(numbers.len() as u64);
        numbers.iter().for_each(|&number| self.number(number.into()));
    }
}

#[derive(Clone, Copy)]
struct Input<'a>(&'a [u8]);

impl Input<'_> {
    fn take(&mut self, size: u64) -> Result<Self> {
        self.0.split_off(..size as usize).map(Self).ok_or(FormatError::Damaged)
    }

    fn word(&mut self) -> Result<u64> {
        self.take(8)?.0.try_into().map(u64::from_le_bytes).map_err(|_| FormatError::Damaged)
    }

    fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let number = leb128::read::unsigned(&mut self.0).ok();
        number.and_then(|number| number.try_into().ok()).ok_or(FormatError::Damaged)
    }

    fn text(&mut self) -> Result<String> {
        let length = self.number()?;
        Ok(String::from_utf8_lossy(self.take(length)?.0).into())
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.number::<u32>()?).map(|_| item(self)).collect()
    }

    fn unit(&mut self) -> Result<Unit> {
        let (checksum, length, size) = (self.word()?, self.word()?, self.word()?);
        let mut descriptor = self.take(length)?;
        self.take(length.wrapping_neg() % 8)?;
        if hash(descriptor.0) != checksum {
            return Err(FormatError::Damaged);
        }
        let mut functions = Vec::new();
        while !descriptor.0.is_empty() {
            functions.push(descriptor.function()?);
        }
        Ok(Unit { functions, size })
    }

    fn function(&mut self) -> Result<(Outline, Vec<Arc>)> {
        let outline = Outline {
            name: self.text()?,
            file: self.text()?,
            line: self.number()?,
            checksum: self.number()?,
            blocks: self.list(Self::block)?,
            slots: self.list(Self::number)?,
        };
        let exits: Vec<u32> = self.list(Self::number)?;
        let mut indices =
            outline.blocks.iter().flat_map(|block| &block.successors).chain(&exits).chain(&[0]);
        if indices.any(|&index| index as usize >= outline.blocks.len()) {
            return Err(FormatError::Damaged);
        }
        let mut arcs = flow::arcs(&outline, exits);
        for arc in &mut arcs {
            arc.is_counted = self.number::<u8>()? != 0;
        }
        Ok((outline, arcs))
    }

    fn block(&mut self) -> Result<BlockOutline> {
        Ok(BlockOutline {
            size: self.number()?,
            lines: self.list(Self::number)?,
            successors: self.list(Self::number)?,
        })
    }
}
