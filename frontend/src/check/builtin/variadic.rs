//! `va_list` and its operations (C17 7.16).

use jib_syntax::{Names, Span, ast};

use super::Call;
use crate::check::Checker;
use crate::check::expr::Operand;
use crate::tree::{Builtin, ExprId};
use crate::types::{
    Field, FieldRequest, Length, Packing, Record, RecordKind, Type, TypeKind, Types,
};

/// `__builtin_va_list`, as the target's ABI defines it.
pub(in crate::check) fn define_va_list(types: &mut Types, names: &mut Names) -> Type {
    const POINTER: Type = Type::VOID_POINTER;
    let is_aarch64 = types.target().is_aarch64();
    let (tag, members): (_, &[_]) = match is_aarch64 {
        true => (
            "__va_list",
            &[
                ("__stack", POINTER),
                ("__gr_top", POINTER),
                ("__vr_top", POINTER),
                ("__gr_offs", Type::INT),
                ("__vr_offs", Type::INT),
            ],
        ),
        false => (
            "__va_list_tag",
            &[
                ("gp_offset", Type::UINT),
                ("fp_offset", Type::UINT),
                ("overflow_arg_area", POINTER),
                ("reg_save_area", POINTER),
            ],
        ),
    };
    let request = |&(name, ty)| {
        let field = Field::unplaced(Some(names.intern(name)), ty, Span::default());
        FieldRequest { field, width: None, alignment: None, packed: false }
    };
    let requests: Vec<_> = members.iter().map(request).collect();
    let id = types.new_record(Record::incomplete(
        RecordKind::Struct,
        Some(names.intern(tag)),
        Span::default(),
    ));
    types.lay_out(id, &requests, Packing::default());
    let record = types.intern(TypeKind::Record(id));
    if is_aarch64 { record } else { types.array_of(record, Length::Fixed(1)) }
}

impl Checker<'_> {
    /// The address of the ABI's record, from an argument of type `va_list`.
    fn va_list_address(&mut self, list: ast::ExprId) -> Option<ExprId> {
        let record = self.types.innermost_element(self.va_list);
        let operand = self.operand(list);
        let address = match operand {
            Operand::Place(place) if record == self.va_list => {
                self.address(place, self.body[place].ty, self.body[place].span)
            }
            _ => self.load(operand),
        };
        self.note_access_through(address);
        let ty = self.body[address].ty;
        if self
            .types
            .pointee(ty)
            .is_some_and(|pointee| self.types.compatible_unqualified(pointee, record))
        {
            return Some(address);
        }
        if !self.types.is_error(ty) {
            self.error(
                self.tree[list].span,
                format!("expected a 'va_list', not {}", self.quoted(self.type_of_operand(operand))),
            );
        }
        None
    }

    pub(super) fn va_start(&mut self, call: Call) -> Option<ExprId> {
        let [list, last] = self.exactly(call)?;
        self.unevaluated(|checker| checker.operand(last));
        let list = self.va_list_address(list)?;
        let signature =
            self.function.symbol.and_then(|symbol| self.types.signature(self.symbols[symbol].ty));
        if !signature.is_some_and(|signature| signature.variadic) {
            return Some(self.fail(
                call.span,
                "'va_start' is used in a function whose parameters do not end in '...'",
            ));
        }
        Some(self.builtin(Builtin::VaStart, &[list], Type::VOID, call.span))
    }

    pub(super) fn va_copy(&mut self, call: Call) -> Option<ExprId> {
        let [to, from] = self.exactly(call)?.map(|list| self.va_list_address(list));
        let record = self.types.innermost_element(self.va_list);
        let (to, from) = (self.object_at(to?, record), self.object_at(from?, record));
        let value = self.read(from);
        let copy = self.write(to, value);
        Some(self.convert(copy, Type::VOID))
    }

    /// On x86-64 `va_arg` finds a record by its alignment, and our calls align the stack to 16.
    pub fn refuse_variable_argument(&mut self, ty: Type, span: Span) -> Option<ExprId> {
        let is_overaligned = self.types.record(ty).is_some_and(|record| record.alignment > 16);
        (is_overaligned && !self.options.target.is_aarch64()).then(|| {
            self.refuse(ty, span, "a variable argument that is aligned to more than 16 bytes")
        })
    }

    pub fn va_arg(&mut self, list: ast::ExprId, ty: ast::TypeNameId, span: Span) -> ExprId {
        let list = self.va_list_address(list);
        let (ty, lengths) = self.evaluated_type_name(ty);
        let Some(list) = list else { return self.invalid(span) };
        if !self.types.is_complete(ty) || self.types.is_array(ty) {
            return self.fail(span, format!("no argument can have the type {}", self.quoted(ty)));
        }
        if let Some(refusal) = self.refuse_variable_argument(ty, span) {
            return refusal;
        }
        let passed = self.types.promoted_argument(ty);
        if self.types.size(passed) != self.types.size(ty) {
            self.warn(
                "varargs",
                span,
                format!(
                    "an argument of type {} is passed as {}",
                    self.quoted(ty),
                    self.quoted(passed)
                ),
            );
        }
        let argument = self.builtin(Builtin::VaArg, &[list], passed, span);
        let argument = self.convert(argument, ty);
        self.after(lengths, argument)
    }
}
