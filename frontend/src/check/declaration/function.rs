//! Function definitions (C17 6.9.1).

use std::mem::take;

use cranelift_entity::SecondaryMap;
use jib_ir::Attributes as Flags;
use jib_syntax::ast::{self, Derivation, Identifier};
use jib_syntax::{Diagnostic, Name};
use rustc_hash::FxHashMap;

use super::Declared;
use super::declarator::CheckedParameter;
use super::local::LocalNotes;
use crate::check::Checker;
use crate::check::scope::Entity;
use crate::check::stmt::Jumps;
use crate::tree::{
    Body, Definition, ExprId, LocalId, PlaceId, PlaceKind, Scope, ScopeId, StmtId, SymbolId,
};
use crate::types::{Parameter, Type};

/// What the checker keeps while it is in one function.
#[derive(Default)]
pub(in crate::check) struct FunctionState {
    /// `None` at file scope.
    pub symbol: Option<SymbolId>,
    pub scope: ScopeId,
    pub locals: SecondaryMap<LocalId, LocalNotes>,
    /// How many locals the parameter list made.
    pub parameter_locals: u32,
    /// Assignments that give variable-length arrays their lengths, not yet in a statement.
    pub pending_lengths: Vec<ExprId>,
    /// Elements checked against the length of a parameter, which may yet be modified.
    pub parameter_elements: Vec<(PlaceId, LocalId)>,
    /// Elements whose index and length are both constants.
    pub constant_elements: Vec<PlaceId>,
    pub jumps: Jumps,
    /// Whether control can get to the current point.
    pub is_reachable: bool,
    /// How many labels and loop heads precede the current point.
    pub targets_passed: u32,
    /// Whether an `asm` statement has asked for alignment.
    pub aligns_code: bool,
}

impl<'a> Checker<'a> {
    pub fn function_definition(&mut self, definition: &'a ast::FunctionDefinition) {
        let ast::FunctionDefinition { specifiers, declarator, .. } = definition;
        let (Some(name), [Derivation::Function(list), outer @ ..]) =
            (declarator.name, &declarator.derivations[..])
        else {
            return self.error(declarator.span, "only a function can have a body");
        };
        let base = self.specified_type(specifiers);
        let attributes = self.specified_attributes(specifiers, &declarator.attributes);
        let mut result = self.derived_type(base, outer, declarator.span);
        if !self.types.is_complete(result) && self.types.record(result).is_some() {
            self.incomplete(result, name.span, "function returns");
            result = Type::ERROR;
        }

        self.body = Body { end: definition.body.end, ..Body::default() };
        let scope =
            self.body.scopes.push(Scope { parent: None, span: name.span.to(definition.body.end) });
        self.function = FunctionState { scope, is_reachable: true, ..FunctionState::default() };
        let mut statements = Vec::new();
        self.scopes.enter();
        let (parameters, variadic) = match &self.tree[*list] {
            ast::Parameters::Prototype { parameters, is_variadic } => {
                (Some(self.parameter_list(parameters, Self::declare_parameter)), *is_variadic)
            }
            ast::Parameters::Names(names) => self.old_style_parameters(
                name,
                names,
                &definition.old_style_parameters,
                &mut statements,
            ),
        };
        self.flush_lengths(&mut statements);
        self.function.parameter_locals = self.body.locals.len() as u32;
        let ty = self.function_type(result, parameters, variadic, declarator.span);

        // The function's own name belongs to the scope around its parameters.
        let parameter_scope = self.scopes.ordinary.suspend();
        let declared =
            Declared { name, ty, specifiers, attributes, asm_label: None, initializer: None };
        let had_gnu_definition =
            self.linked[name.name].is_some_and(|id| self.notes[id].has_gnu_definition);
        let id = self.declare_linked(&declared, true);
        self.scopes.ordinary.resume(parameter_scope);
        // A real definition may follow a GNU `extern inline` one.
        let notes = &mut self.notes[id];
        notes.is_defined &= had_gnu_definition || !(notes.gnu_inline || self.options.gnu89_inline);
        self.begin_definition(id, name);
        self.function.symbol = Some(id);
        self.body.checks = self.options.checks.intersection(self.notes[id].checks);
        self.function_body(&definition.body, statements);
        self.scopes.leave();
        self.finish_function(id, name);
    }

    fn declare_parameter(&mut self, checked: &CheckedParameter, _position: u32) {
        let local = self.parameter_local(checked);
        self.body.parameters.push(local);
    }

    fn parameter_local(&mut self, checked: &CheckedParameter) -> LocalId {
        let Parameter { name, mut ty, span, .. } = checked.parameter;
        if !self.types.is_complete(ty) {
            self.incomplete(ty, span, "parameter has");
            ty = Type::ERROR;
        }
        let local = self.new_local(name, ty, span);
        self.function.locals[local].bound = checked.bound;
        self.function.locals[local].is_written_as_array = checked.is_written_as_array;
        self.function.locals[local].maybe_unused = checked.maybe_unused;
        if let Some(name) = name {
            self.bind(Identifier { name, span }, Entity::Local(local));
        }
        local
    }

    /// Declares the parameters of a K&R definition. They arrive promoted, unless an earlier
    /// prototype says otherwise; then its parameters, and whether it is variadic, are returned.
    fn old_style_parameters(
        &mut self,
        function: Identifier,
        names: &[Identifier],
        declarations: &'a [ast::Declaration],
        prologue: &mut Vec<StmtId>,
    ) -> (Option<Vec<Parameter>>, bool) {
        let mut locals = self.old_style_declarations(declarations);
        let earlier =
            self.linked[function.name].and_then(|id| self.types.signature(self.symbols[id].ty));
        let prototype = earlier.filter(|signature| signature.has_prototype).cloned();
        let mut passed = Vec::new();
        for (position, &name) in names.iter().enumerate() {
            let local = locals.remove(&name.name).unwrap_or_else(|| {
                let message = format!("the parameter '{}' has no type", self.text(name.name));
                let error = Diagnostic::error(name.span, message);
                self.report(error.with_note("implicit 'int' is not supported"));
                self.scopes.ordinary.declare(name.name, name.span, Entity::Error);
                self.new_local(None, Type::ERROR, name.span)
            });
            let declared = self.body[local].ty;
            let expected =
                prototype.as_ref().and_then(|prototype| prototype.parameters.get(position));
            let ty = match expected {
                Some(expected) if self.types.compatible_unqualified(expected.ty, declared) => {
                    declared
                }
                _ => self.types.promoted_argument(declared),
            };
            passed.push(Parameter {
                ty,
                name: Some(name.name),
                span: name.span,
                stated_length: None,
            });
            self.receive_as(local, ty, prologue);
        }
        if let Some(&stray) = locals.values().min_by_key(|local| local.as_u32()) {
            self.error(self.body[stray].span, "this name is not in the list of parameters");
        }
        prototype.map_or((None, false), |prototype| (Some(passed), prototype.variadic))
    }

    fn old_style_declarations(
        &mut self,
        declarations: &'a [ast::Declaration],
    ) -> FxHashMap<Name, LocalId> {
        let mut locals = FxHashMap::default();
        for ast::Declaration { specifiers, declarators } in declarations {
            let base = self.specified_type(specifiers);
            for item in declarators {
                let checked = self.parameter(specifiers, base, &item.declarator);
                let local = self.parameter_local(&checked);
                locals.extend(checked.parameter.name.zip(Some(local)));
            }
        }
        locals
    }

    /// Makes `local` the next parameter, for an argument that is passed as `passed`.
    fn receive_as(&mut self, local: LocalId, passed: Type, prologue: &mut Vec<StmtId>) {
        let (ty, span) = (self.body[local].ty, self.body[local].span);
        if self.types.compatible_unqualified(ty, passed) {
            return self.body.parameters.push(local);
        }
        let incoming = self.new_local(None, passed, span);
        self.body.parameters.push(incoming);
        let value = self.load_local(incoming, span);
        let value = self.convert(value, ty);
        let assignment = self.assign_local(local, value);
        prologue.push(self.expr_stmt(assignment));
    }

    fn function_body(&mut self, body: &'a ast::Body, mut statements: Vec<StmtId>) {
        let unit_tree = std::mem::replace(&mut self.tree, &body.tree);
        for &statement in &body.statements {
            self.statement(statement, &mut statements);
        }
        self.close_guards(None, &mut statements);
        self.tree = unit_tree;
        self.body.statements = statements;
    }

    fn finish_function(&mut self, id: SymbolId, name: Identifier) {
        self.resolve_gotos();
        self.drop_lengths_of_modified_parameters();
        self.warn_of_constant_indices();
        self.warn_of_unused_locals();
        let result = self.result_type();
        if self.function.is_reachable {
            let text = self.text(name.name);
            if self.symbols[id].attributes.contains(Flags::NORETURN) {
                self.warn(
                    "invalid-noreturn",
                    self.body.end,
                    format!("'{text}' is declared not to return, but can"),
                );
            } else if !self.types.is_void(result) && !self.types.is_error(result) && text != "main"
            {
                self.warn(
                    "return-type",
                    self.body.end,
                    format!("'{text}' can reach its end without returning a value"),
                );
            }
        }
        self.function = FunctionState::default();
        self.symbols[id].definition = Definition::Function(Box::new(take(&mut self.body)));
    }

    /// A parameter that may point elsewhere by now states no length.
    fn drop_lengths_of_modified_parameters(&mut self) {
        for (element, parameter) in take(&mut self.function.parameter_elements) {
            if (self.function.locals[parameter].is_modified || self.body[parameter].address_taken)
                && let PlaceKind::Element { length, .. } = &mut self.body.places[element].kind
            {
                *length = None;
            }
        }
    }

    /// The return type of the current function.
    pub fn result_type(&self) -> Type {
        let signature =
            self.function.symbol.and_then(|id| self.types.signature(self.symbols[id].ty));
        signature.map_or(Type::ERROR, |signature| signature.result)
    }
}
