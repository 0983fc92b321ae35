//! The machine code of each [`Stub`]. Cranelift has no tail calls under the C convention, and no
//! way to set `al`.

use jib_ir::{Arch, CheckKind, FileId};
use object::write::SymbolId;
use object::{SectionKind, elf};

use super::{Place, Writer};
use crate::link::{REPORTER, Stub, Target};

/// `mov al, 8`.
const ALL_VECTOR_REGISTERS: [u8; 2] = [0xb0, 8];
/// `jmp rel32`.
const JUMP: [u8; 5] = [0xe9, 0, 0, 0, 0];
/// `jmp [rsp + disp32]`, without the displacement.
const JUMP_THROUGH_STACK: [u8; 3] = [0xff, 0xa4, 0x24];
/// `lea r9, [rip + rel32]`.
const ADDRESS_TO_SIXTH_ARGUMENT: [u8; 7] = [0x4c, 0x8d, 0x0d, 0, 0, 0, 0];
/// `adrp x5, 0`, `add x5, x5, 0` and `b 0`.
const AARCH64_REPORT: [u32; 3] = [0x9000_0005, 0x9100_00a5, 0x1400_0000];

impl Writer<'_> {
    /// The symbol of a stub, which is written when it is first needed.
    pub(super) fn stub(&mut self, module: usize, stub: Stub) -> SymbolId {
        if let Some(&id) = self.stubs.get(&(module, stub)) {
            return id;
        }
        let (place, size) = match stub {
            Stub::Variadic(callee) => {
                let callee = self.symbol(module, callee);
                self.add_x86_jump(&ALL_VECTOR_REGISTERS, callee)
            }
            Stub::VariadicPointer(offset) => {
                let past_return_address = (offset + 8).to_le_bytes();
                let code = [&ALL_VECTOR_REGISTERS[..], &JUMP_THROUGH_STACK, &past_return_address];
                self.add_code(&code.concat())
            }
            Stub::Report { file, kind, width } => {
                let texts = self.add_report_texts(module, file, kind, width);
                self.add_report_jump(texts)
            }
        };
        let name = Target::Stub(stub).name(self.modules[module]);
        let id = self.define_local_code(&name, place, size);
        self.stubs.insert((module, stub), id);
        id
    }

    /// Adds the reporter's last argument: a letter for how to read the operands, the message and
    /// the file's name.
    fn add_report_texts(
        &mut self,
        module: usize,
        file: Option<FileId>,
        kind: CheckKind,
        width: u32,
    ) -> Place {
        let reading = match (kind.shows_signed(), width > 64) {
            (true, false) => 's',
            (false, false) => 'u',
            (true, true) => 'S',
            (false, true) => 'U',
        };
        let file = file.and_then(|file| self.modules[module].files.get(file));
        let file = file.map_or("<unknown>", String::as_str);
        let texts = format!("{reading}{}\0{file}\0", kind.template(width));
        let section = self.section(".rodata", SectionKind::ReadOnlyData);
        self.append(section, texts.as_bytes(), 1)
    }

    fn add_report_jump(&mut self, texts: Place) -> (Place, u64) {
        let reporter = self.global(REPORTER);
        match self.machine.arch {
            Arch::X86_64 => {
                let (start, size) = self.add_x86_jump(&ADDRESS_TO_SIXTH_ARGUMENT, reporter);
                self.relocate_to_place(start.plus(3), elf::R_X86_64_PC32, texts, -4);
                (start, size)
            }
            Arch::Aarch64 => {
                let (start, size) =
                    self.add_code(AARCH64_REPORT.map(u32::to_le_bytes).as_flattened());
                self.relocate_to_place(start, elf::R_AARCH64_ADR_PREL_PG_HI21, texts, 0);
                self.relocate_to_place(start.plus(4), elf::R_AARCH64_ADD_ABS_LO12_NC, texts, 0);
                self.relocate(start.plus(8), elf::R_AARCH64_JUMP26, reporter, 0);
                (start, size)
            }
        }
    }

    fn add_x86_jump(&mut self, before: &[u8], target: SymbolId) -> (Place, u64) {
        let (start, size) = self.add_code(&[before, &JUMP].concat());
        self.relocate(start.plus(size - 4), elf::R_X86_64_PLT32, target, -4);
        (start, size)
    }

    fn add_code(&mut self, bytes: &[u8]) -> (Place, u64) {
        // In a shared section, one live stub would keep the targets of all from being collected.
        let section = match self.options.function_sections {
            true => self.section(&format!(".text.stub.{}", self.stubs.len()), SectionKind::Text),
            false => self.section(".text", SectionKind::Text),
        };
        (self.append(section, bytes, 4), bytes.len() as u64)
    }
}
