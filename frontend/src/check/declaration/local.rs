//! Automatic variables.

use jib_syntax::ast::{Identifier, StorageClass};
use jib_syntax::{Name, Span};

use super::Declared;
use crate::check::Checker;
use crate::check::expr::Operand;
use crate::check::scope::Entity;
use crate::limits;
use crate::tree::{ExprId, Initializer, Local, LocalId, StmtId, StmtKind};
use crate::types::{Length, Type};

/// What the checker remembers about a local, beyond what lowering needs.
#[derive(Clone, Default)]
pub(in crate::check) struct LocalNotes {
    /// How often its name is used.
    pub references: u32,
    /// How many of those uses merely assign to it.
    pub assignments: u32,
    /// It is assigned to or updated after its declaration.
    pub is_modified: bool,
    /// Declared without an initialiser when this many jump targets had been passed.
    pub unset_since: Option<u32>,
    pub maybe_unused: bool,
    pub is_register: bool,
    pub is_written_as_array: bool,
    /// For a parameter written as an array, the length that indices are checked against.
    pub bound: Option<Length>,
    /// For a `const` scalar, the constant that it starts with.
    pub constant: Option<ExprId>,
}

impl<'a> Checker<'a> {
    pub fn new_local(&mut self, name: Option<Name>, ty: Type, span: Span) -> LocalId {
        let alignment = self.types.alignment(ty);
        let scope = self.function.scope;
        self.body.locals.push(Local { name, ty, alignment, span, scope, address_taken: false })
    }

    pub(super) fn declare_automatic(&mut self, declared: &Declared<'a>, out: &mut Vec<StmtId>) {
        let Declared { name, mut ty, specifiers, ref attributes, .. } = *declared;
        if specifiers.is_thread_local {
            self.error(
                name.span,
                "a '_Thread_local' variable in a block must be 'static' or 'extern'",
            );
        }
        if declared.asm_label.is_some() {
            self.error(name.span, "variables in named registers are not supported");
        }
        let is_sized_later = declared.initializer.is_some() && self.types.is_array(ty);
        if !is_sized_later && !self.require_complete_variable(ty, name) {
            ty = Type::ERROR;
        }
        let local = self.new_local(Some(name.name), ty, name.span);
        self.bind(name, Entity::Local(local));
        let alignment = &mut self.body.locals[local].alignment;
        *alignment = attributes.alignment.map_or(*alignment, |wanted| wanted.max(*alignment));
        let notes = &mut self.function.locals[local];
        notes.maybe_unused = attributes.maybe_unused;
        notes.is_register = specifiers.storage == Some(StorageClass::Register);
        notes.unset_since = declared.initializer.is_none().then_some(self.function.targets_passed);

        let initializer =
            declared.initializer.map(|initializer| self.initialize_local(local, initializer));
        self.note_constant(local, initializer);
        self.verify_local_size(local);
        out.push(self.stmt(StmtKind::Declare(local, initializer), name.span));
        if self.types.has_variable_size(ty) {
            let release = self.stmt(StmtKind::Release(local), name.span);
            self.open_guard(name.span, "a variable-length array", Some(release));
        }
        if let Some(function) = attributes.cleanup {
            self.schedule_cleanup(local, function);
        }
    }

    pub fn verify_local_size(&mut self, local: LocalId) {
        let Local { ty, span, .. } = self.body[local];
        if self.types.size(ty).is_some_and(|size| size > limits::LOCAL_OBJECT_SIZE) {
            let limit = limits::LOCAL_OBJECT_SIZE >> 30;
            self.error(
                span,
                format!("the object is larger than the limit of {limit} GiB for the stack"),
            );
        }
    }

    /// Like clang, we let `const int n = 4;` serve where a constant is needed.
    fn note_constant(&mut self, local: LocalId, initializer: Option<Initializer>) {
        let ty = self.body[local].ty;
        if ty.is_const()
            && !ty.is_volatile()
            && self.types.is_arithmetic(ty)
            && let Some([store]) = initializer.map(|initializer| self.body.stores(initializer))
        {
            let value = store.value;
            self.function.locals[local].constant = self.folded(value);
        }
    }

    fn schedule_cleanup(&mut self, local: LocalId, function: Identifier) {
        let callee = self.identifier(function, true);
        let callee = self.load(callee);
        let variable = self.local_place(local, function.span);
        let argument = self.address_of(Operand::Place(variable), function.span);
        let call = self.call_with(callee, &[argument], function.span);
        let call = self.expr_stmt(call);
        self.function.locals[local].maybe_unused = true;
        self.open_guard(self.body[local].span, "a variable with a 'cleanup' attribute", Some(call));
    }

    pub(super) fn warn_of_unused_locals(&mut self) {
        for local in self.body.locals.keys() {
            let Local { name: Some(name), ty, span, .. } = self.body[local] else { continue };
            let notes = &self.function.locals[local];
            if notes.maybe_unused || notes.references > notes.assignments || ty.is_volatile() {
                continue;
            }
            let text = self.text(name);
            let is_parameter = local.as_u32() < self.function.parameter_locals;
            let (warning, message) = match (is_parameter, notes.assignments) {
                (true, 0) => ("unused-parameter", format!("unused parameter '{text}'")),
                (true, _) => continue,
                (false, 0) => ("unused-variable", format!("unused variable '{text}'")),
                (false, _) => {
                    ("unused-but-set-variable", format!("variable '{text}' set but not used"))
                }
            };
            self.warn(warning, span, message);
        }
    }
}
