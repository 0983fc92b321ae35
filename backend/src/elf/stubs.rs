//! The machine code of each [`Stub`]. Cranelift has no tail calls under the C convention, and no
//! way to set `al`.

use jib_ir::{Arch, CheckKind, FileId};
use object::write::SymbolId;
use object::{SectionKind, elf};

use super::{Place, Writer};
use crate::link::{Reporter, Stub, Target};

/// `mov al, 8`.
const ALL_VECTOR_REGISTERS: [u8; 2] = [0xb0, 8];
/// `jmp rel32`.
const JUMP: [u8; 5] = [0xe9, 0, 0, 0, 0];
/// `jmp [rsp + disp32]`, without the displacement.
const JUMP_THROUGH_STACK: [u8; 3] = [0xff, 0xa4, 0x24];
/// `lea rcx, [rip + rel32]`, and the same for `r9`.
const ADDRESS_TO_FOURTH_ARGUMENT: [u8; 7] = [0x48, 0x8d, 0x0d, 0, 0, 0, 0];
const ADDRESS_TO_SIXTH_ARGUMENT: [u8; 7] = [0x4c, 0x8d, 0x0d, 0, 0, 0, 0];
/// `adrp x3, 0`, `add x3, x3, 0` and `b 0`, and the same for `x5`.
const AARCH64_REPORT: [u32; 3] = [0x9000_0003, 0x9100_0063, 0x1400_0000];
const AARCH64_WIDE_REPORT: [u32; 3] = [0x9000_0005, 0x9100_00a5, 0x1400_0000];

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
                let format = self.add_report_format(module, file, kind, width);
                self.add_report_jump(Reporter::of(width), format)
            }
        };
        let name = Target::Stub(stub).name(self.modules[module]);
        let id = self.define_local_code(&name, place, size);
        self.stubs.insert((module, stub), id);
        id
    }

    /// Adds the reporter's last argument, the whole message as a format for `printf`.
    fn add_report_format(
        &mut self,
        module: usize,
        file: Option<FileId>,
        kind: CheckKind,
        width: u32,
    ) -> Place {
        let (letter, operand) = match (Reporter::of(width), kind.shows_signed()) {
            (Reporter::Plain, true) => ("", "%ld"),
            (Reporter::Plain, false) => ("", "%lu"),
            (Reporter::Wide, true) => ("s", "%s"),
            (Reporter::Wide, false) => ("u", "%s"),
        };
        let literal = |text: &str| text.replace('%', "%%").replace('\0', "");
        let file = file.and_then(|file| self.modules[module].files.get(file));
        let file = literal(file.map_or("<unknown>", String::as_str));
        let message = literal(&kind.template(width)).replace("$1", operand).replace("$2", operand);
        let format = format!("{letter}{file}:%u:%lu: runtime error: {message}\n\0");
        let section = self.section(".rodata", SectionKind::ReadOnlyData);
        self.append(section, format.as_bytes(), 1)
    }

    fn add_report_jump(&mut self, reporter: Reporter, format: Place) -> (Place, u64) {
        let (x86, aarch64) = match reporter {
            Reporter::Plain => (ADDRESS_TO_FOURTH_ARGUMENT, AARCH64_REPORT),
            Reporter::Wide => (ADDRESS_TO_SIXTH_ARGUMENT, AARCH64_WIDE_REPORT),
        };
        let reporter = self.runtime_function(reporter.name());
        match self.machine.arch {
            Arch::X86_64 => {
                let (start, size) = self.add_x86_jump(&x86, reporter);
                self.relocate_to_place(start.plus(3), elf::R_X86_64_PC32, format, -4);
                (start, size)
            }
            Arch::Aarch64 => {
                let (start, size) = self.add_code(aarch64.map(u32::to_le_bytes).as_flattened());
                self.relocate_to_place(start, elf::R_AARCH64_ADR_PREL_PG_HI21, format, 0);
                self.relocate_to_place(start.plus(4), elf::R_AARCH64_ADD_ABS_LO12_NC, format, 0);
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
