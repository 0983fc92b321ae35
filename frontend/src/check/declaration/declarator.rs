//! The types that specifiers and declarators spell (C17 6.7.2, 6.7.6, 6.7.7).

use jib_syntax::Span;
use jib_syntax::ast::{self, ArrayLength, BasicType, Derivation, TypeOrExpr, TypeSpecifier};

use crate::check::Checker;
use crate::check::attribute::Attributes;
use crate::check::scope::Entity;
use crate::limits;
use crate::tree::{ExprId, StmtId};
use crate::types::{
    FloatKind, IntKind, Length, Parameter, Qualifiers, Signature, StatedLength, Type, TypeKind,
};

/// A parameter, and what only the function's definition needs to know about it.
pub(super) struct CheckedParameter {
    pub parameter: Parameter,
    /// The length that indices are checked against.
    pub bound: Option<Length>,
    pub is_written_as_array: bool,
    pub maybe_unused: bool,
}

impl<'a> Checker<'a> {
    pub fn type_name(&mut self, id: ast::TypeNameId) -> Type {
        let name = &self.tree[id];
        let base = self.specified_type(&name.specifiers);
        let (ty, attributes) = self.declared_type(&name.specifiers, base, &name.declarator);
        attributes.alignment.map_or(ty, |alignment| self.types.aligned(ty, alignment))
    }

    /// The type, and what must be evaluated to give its variable-length arrays their lengths.
    pub fn evaluated_type_name(&mut self, id: ast::TypeNameId) -> (Type, Vec<ExprId>) {
        let mark = self.function.pending_lengths.len();
        let ty = self.type_name(id);
        (ty, self.function.pending_lengths.split_off(mark))
    }

    /// Turns the lengths of the declarator just checked into statements.
    pub(super) fn flush_lengths(&mut self, out: &mut Vec<StmtId>) {
        for length in std::mem::take(&mut self.function.pending_lengths) {
            out.push(self.expr_stmt(length));
        }
    }

    pub(super) fn specified_type(&mut self, specifiers: &'a ast::Specifiers) -> Type {
        let ty = match specifiers.ty {
            TypeSpecifier::Basic(basic) => self.basic_type(basic),
            TypeSpecifier::Complex(basic) => match self.types.float_kind(self.basic_type(basic)) {
                Some(kind) => self.types.intern(TypeKind::Complex(kind)),
                None => self.bad_type(specifiers.span, "complex integers are not supported"),
            },
            TypeSpecifier::TypedefName(name) => match self.scopes.entity(name.name) {
                Some(Entity::Typedef(ty)) => ty,
                None if self.text(name.name) == "bool" => Type::BOOL,
                _ => self
                    .bad_type(name.span, format!("'{}' is not a type here", self.text(name.name))),
            },
            TypeSpecifier::Record(id) => self.record_type(&self.tree[id], false),
            TypeSpecifier::Enum(id) => self.enum_type(&self.tree[id]),
            TypeSpecifier::Atomic(id) => {
                let ty = self.type_name(id);
                let atomic = ast::Qualifiers { is_atomic: true, ..ast::Qualifiers::default() };
                self.qualified(ty, atomic, specifiers.span)
            }
            TypeSpecifier::TypeOf(operand) => self.type_of(operand),
            TypeSpecifier::TypeOfUnqualified(operand) => self.type_of(operand).unqualified(),
            TypeSpecifier::Inferred => {
                self.bad_type(specifiers.span, "a type cannot be inferred here")
            }
            TypeSpecifier::Error => {
                self.error_count += 1;
                Type::ERROR
            }
        };
        self.qualified(ty, specifiers.qualifiers, specifiers.span)
    }

    fn basic_type(&self, basic: BasicType) -> Type {
        Type::int(match basic {
            BasicType::Void => return Type::VOID,
            BasicType::Float => return Type::FLOAT,
            BasicType::Double => return Type::DOUBLE,
            BasicType::LongDouble => return Type::float(FloatKind::LongDouble),
            BasicType::VaList => return self.va_list,
            BasicType::Bool => IntKind::Bool,
            BasicType::Char => IntKind::Char,
            BasicType::SignedChar => IntKind::SignedChar,
            BasicType::UnsignedChar => IntKind::UnsignedChar,
            BasicType::Short => IntKind::Short,
            BasicType::UnsignedShort => IntKind::UnsignedShort,
            BasicType::Int => IntKind::Int,
            BasicType::UnsignedInt => IntKind::UnsignedInt,
            BasicType::Long => IntKind::Long,
            BasicType::UnsignedLong => IntKind::UnsignedLong,
            BasicType::LongLong => IntKind::LongLong,
            BasicType::UnsignedLongLong => IntKind::UnsignedLongLong,
            BasicType::Int128 => IntKind::Int128,
            BasicType::UnsignedInt128 => IntKind::UnsignedInt128,
        })
    }

    /// The operand is evaluated only if its type is variably modified.
    fn type_of(&mut self, operand: TypeOrExpr) -> Type {
        let operand = match operand {
            TypeOrExpr::Type(id) => return self.type_name(id),
            TypeOrExpr::Expr(expr) => self.unevaluated(|checker| checker.operand(expr)),
        };
        let ty = self.type_of_operand(operand);
        if self.types.is_variably_modified(ty) && self.prototype_depth == 0 {
            let effects = self.effects_of(operand);
            self.function.pending_lengths.extend(effects);
        }
        ty
    }

    pub(super) fn qualified(&mut self, ty: Type, written: ast::Qualifiers, span: Span) -> Type {
        if written == ast::Qualifiers::default() || self.types.is_function(ty) {
            return ty;
        }
        if written.is_atomic && self.types.is_array(ty) {
            return self.bad_type(span, "an array type cannot be '_Atomic'");
        }
        let element = self.types.innermost_element(ty);
        if written.is_restrict && !self.types.is_pointer(element) && !self.types.is_error(element) {
            return self
                .bad_type(span, format!("'restrict' needs a pointer, not {}", self.quoted(ty)));
        }
        let flag = |is_set, qualifier| if is_set { qualifier } else { Qualifiers::NONE };
        ty.with(
            flag(written.is_const, Qualifiers::CONST)
                | flag(written.is_volatile, Qualifiers::VOLATILE)
                | flag(written.is_restrict, Qualifiers::RESTRICT)
                | flag(written.is_atomic, Qualifiers::ATOMIC),
        )
    }

    /// The type and the attributes that `declarator` gives to its name.
    pub(super) fn declared_type(
        &mut self,
        specifiers: &'a ast::Specifiers,
        base: Type,
        declarator: &'a ast::Declarator,
    ) -> (Type, Attributes) {
        let attributes = self.specified_attributes(specifiers, &declarator.attributes);
        let base = self.apply_type_attributes(base, &attributes);
        (self.derived_type(base, &declarator.derivations, declarator.span), attributes)
    }

    pub(super) fn derived_type(
        &mut self,
        base: Type,
        derivations: &[Derivation],
        span: Span,
    ) -> Type {
        let mut ty = base;
        for &derivation in derivations.iter().rev() {
            if self.types.depth(ty) >= limits::TYPE_DEPTH {
                let limit = limits::TYPE_DEPTH;
                return self.bad_type(
                    span,
                    format!("the type is nested more deeply than the limit of {limit} levels"),
                );
            }
            ty = match derivation {
                Derivation::Pointer(_) if self.types.is_error(ty) => ty,
                Derivation::Pointer(qualifiers) => {
                    let pointer = self.types.pointer_to(ty);
                    self.qualified(pointer, qualifiers, span)
                }
                Derivation::Array { length, span, .. } => self.array_type(ty, length, span),
                Derivation::Function(id) => self.prototype(ty, &self.tree[id], span),
            };
        }
        ty
    }

    fn array_type(&mut self, element: Type, length: ArrayLength, span: Span) -> Type {
        let length = match length {
            ArrayLength::Unspecified => Some(Length::Unknown),
            ArrayLength::Star if self.prototype_depth > 0 => Some(Length::Unspecified),
            ArrayLength::Star => {
                return self.bad_type(span, "'[*]' is allowed only in a prototype");
            }
            ArrayLength::Given(expr) => self.array_length(expr),
        };
        let Some(length) = length.filter(|_| !self.types.is_error(element)) else {
            return Type::ERROR;
        };
        if self.types.is_function(element) {
            return self.bad_type(span, "an array cannot hold functions, only pointers to them");
        }
        if !self.types.is_complete(element) {
            self.incomplete(element, span, "array has elements of");
            return Type::ERROR;
        }
        if self
            .types
            .size(element)
            .is_some_and(|size| size % u64::from(self.types.alignment(element)) != 0)
        {
            return self.bad_type(
                span,
                "the size of the array's elements is not a multiple of their alignment",
            );
        }
        let ty = self.types.array_of(element, length);
        self.within_size_limit(ty, span)
    }

    pub(super) fn within_size_limit(&mut self, ty: Type, span: Span) -> Type {
        if self.types.size(ty).is_some_and(|size| size > limits::TYPE_SIZE) {
            return self.bad_type(
                span,
                format!("the type is larger than the limit of {} bytes", limits::TYPE_SIZE),
            );
        }
        ty
    }

    fn array_length(&mut self, expr: ast::ExprId) -> Option<Length> {
        let span = self.tree[expr].span;
        let value = self.integer_value(expr, "the length of an array")?;
        if let Some(length) = self.evaluate_int(value) {
            if length < 0 {
                self.error(span, format!("the length of an array is negative ({length})"));
                return None;
            }
            return Some(Length::Fixed(u64::try_from(length).unwrap_or(u64::MAX)));
        }
        if self.prototype_depth > 0 {
            return Some(Length::Unspecified);
        }
        if self.scopes.is_file_scope() {
            self.error(span, "the length of an array at file scope must be a constant");
            return None;
        }
        let (local, assignment) = self.save(value);
        self.function.pending_lengths.push(assignment);
        Some(Length::Variable(local))
    }

    fn prototype(&mut self, result: Type, list: &'a ast::Parameters, span: Span) -> Type {
        let ast::Parameters::Prototype { parameters, is_variadic } = list else {
            if let ast::Parameters::Names(names) = list
                && let Some(name) = names.first()
            {
                let text = self.text(name.name);
                return self.bad_type(name.span, format!("the parameter '{text}' has no type"));
            }
            return self.function_type(result, None, false, span);
        };
        self.scopes.enter();
        self.prototype_depth += 1;
        let parameters = self.parameter_list(parameters, |checker, checked, position| {
            let Parameter { name, ty, span, .. } = checked.parameter;
            if let Some(name) = name {
                checker
                    .bind(ast::Identifier { name, span }, Entity::PrototypeParameter(ty, position));
            }
        });
        self.prototype_depth -= 1;
        self.scopes.leave();
        self.function_type(result, Some(parameters), *is_variadic, span)
    }

    pub(super) fn function_type(
        &mut self,
        mut result: Type,
        parameters: Option<Vec<Parameter>>,
        variadic: bool,
        span: Span,
    ) -> Type {
        if self.types.is_array(result) || self.types.is_function(result) {
            let what = if self.types.is_array(result) { "array" } else { "function" };
            let message =
                format!("a function cannot return the {what} type {}", self.quoted(result));
            result = self.bad_type(span, message);
        }
        self.types.function(Signature {
            result: result.unqualified(),
            has_prototype: parameters.is_some(),
            parameters: parameters.unwrap_or_default().into(),
            variadic,
        })
    }

    /// Checks each parameter in turn, and lets `declare` bring it into scope for the next.
    pub(super) fn parameter_list(
        &mut self,
        list: &'a [ast::Parameter],
        declare: impl Fn(&mut Self, &CheckedParameter, u32),
    ) -> Vec<Parameter> {
        let mut parameters = Vec::with_capacity(list.len());
        for (ast::Parameter { specifiers, declarator }, position) in list.iter().zip(0..) {
            let base = self.specified_type(specifiers);
            if list.len() == 1
                && declarator.name.is_none()
                && declarator.derivations.is_empty()
                && self.types.is_void(base)
            {
                break;
            }
            let checked = self.parameter(specifiers, base, declarator);
            declare(self, &checked, position);
            parameters.push(checked.parameter);
        }
        parameters
    }

    /// Arrays and functions become pointers (C17 6.7.6.3p7).
    pub(super) fn parameter(
        &mut self,
        specifiers: &'a ast::Specifiers,
        base: Type,
        declarator: &'a ast::Declarator,
    ) -> CheckedParameter {
        let span = declarator.name.map_or(specifiers.span, |name| name.span);
        if specifiers.storage.is_some_and(|storage| storage != ast::StorageClass::Register) {
            self.error(specifiers.span, "a parameter can have no storage class but 'register'");
        }
        let (mut ty, attributes) = self.declared_type(specifiers, base, declarator);
        let (mut bound, mut stated_length) = (None, None);
        if let Some((element, length)) = self.types.element(ty) {
            ty = self.types.pointer_to(element);
            bound = Some(length);
            if let Length::Fixed(length) = length {
                stated_length = Some(StatedLength::Fixed(length));
            }
            if let Some(&Derivation::Array { length, qualifiers, is_static, .. }) =
                declarator.derivations.first()
            {
                ty = self.qualified(ty, qualifiers, span);
                stated_length = stated_length.or_else(|| self.length_parameter(length));
                bound = bound.filter(|_| !is_static);
            }
        } else if self.types.is_function(ty) {
            ty = self.types.pointer_to(ty);
        } else if self.types.is_void(ty) {
            ty = self.bad_type(span, "'void' must be the only parameter, and have no name");
        }
        let name = declarator.name.map(|name| name.name);
        let parameter = Parameter { ty, name, span, stated_length };
        let is_written_as_array =
            matches!(declarator.derivations.first(), Some(Derivation::Array { .. }));
        CheckedParameter {
            parameter,
            bound,
            is_written_as_array,
            maybe_unused: attributes.maybe_unused,
        }
    }

    /// The parameter that `length` consists of.
    fn length_parameter(&self, length: ArrayLength) -> Option<StatedLength> {
        let ArrayLength::Given(expr) = length else { return None };
        let ast::ExprKind::Identifier(name) = self.tree[expr].kind else { return None };
        let position = match self.scopes.ordinary.find_here(name)?.meaning {
            Entity::PrototypeParameter(_, position) => position,
            Entity::Local(local) => self.body.parameters.iter().position(|&p| p == local)? as u32,
            _ => return None,
        };
        Some(StatedLength::Parameter(position))
    }

    pub(super) fn bad_type(&mut self, span: Span, message: impl Into<String>) -> Type {
        self.error(span, message);
        Type::ERROR
    }
}
