//! The functions that the compiler provides.
//!
//! Each becomes a constant, a plain expression, a call to the C library, or one of the few
//! operations in [`Builtin`].

mod atomic;
mod float;
mod integer;
mod library;
mod variadic;

use jib_syntax::Span;
use jib_syntax::ast::{self, Identifier};

pub(super) use variadic::define_va_list;

use super::Checker;
use super::expr::{Operand, Purpose};
use super::scope::Entity;
use crate::tree::{Builtin, Definition, ExprId, Linkage, Node};
use crate::types::{IntKind, RecordKind, Type, TypeKind};

/// One call of a built-in.
#[derive(Clone, Copy)]
struct Call<'c> {
    name: &'c str,
    arguments: &'c [ast::ExprId],
    span: Span,
}

/// The families of built-in.
enum Family {
    General(fn(&mut Checker, Call) -> Option<ExprId>),
    /// `__builtin_choose_expr`, which alone can give a place.
    Choice,
    Integer(integer::Operation),
    Float(float::Operation),
    Atomic(atomic::Operation),
}

fn family(name: &str) -> Option<Family> {
    let Some(name) = name.strip_prefix("__builtin_") else {
        return atomic::Operation::named(name).map(Family::Atomic);
    };
    Some(Family::General(match name {
        "choose_expr" => return Some(Family::Choice),
        "expect" | "expect_with_probability" => |c, call| c.expect(call),
        "assume" => |c, call| c.assume(call),
        "unreachable" => |c, call| c.simple_builtin(call, Builtin::Unreachable, [], Type::VOID),
        "trap" => |c, call| c.simple_builtin(call, Builtin::Trap, [], Type::VOID),
        "alloca" => {
            |c, call| c.simple_builtin(call, Builtin::Alloca, [Type::ULONG], Type::VOID_POINTER)
        }
        "frame_address" => |c, call| c.caller_address(call, Builtin::FrameAddress),
        "return_address" => |c, call| c.caller_address(call, Builtin::ReturnAddress),
        "constant_p" => |c, call| c.is_constant(call),
        "classify_type" => |c, call| c.classify_type(call),
        "object_size" | "dynamic_object_size" => |c, call| c.object_size(call),
        "prefetch" | "va_end" => |c, call| c.hint(call, Type::VOID),
        "assume_aligned" | "extract_return_addr" => |c, call| c.hint(call, Type::VOID_POINTER),
        "unpredictable" => |c, call| c.hint(call, Type::LONG),
        "strlen" => |c, call| c.string_length(call),
        "va_start" => |c, call| c.va_start(call),
        "va_copy" => |c, call| c.va_copy(call),
        "LINE" => {
            |c, call| Some(c.int(c.sources.location(call.span).line.into(), Type::INT, call.span))
        }
        "FUNCTION" => |c, call| {
            let name = c.function_name(call.span);
            Some(c.load(name))
        },
        _ => {
            let integer = integer::Operation::named(name).map(Family::Integer);
            return integer.or_else(|| float::Operation::named(name).map(Family::Float));
        }
    }))
}

pub(super) fn exists(name: &str) -> bool {
    family(name).is_some()
        || library::exists(name)
        || matches!(
            name,
            "__builtin_va_arg" | "__builtin_offsetof" | "__builtin_types_compatible_p"
        )
}

impl Checker<'_> {
    /// Checks a call of `name`, unless that is no built-in or merely names a library function.
    pub fn builtin_call(
        &mut self,
        name: Identifier,
        arguments: &[ast::ExprId],
        span: Span,
    ) -> Option<Operand> {
        let text = match self.text(name.name) {
            "alloca" if self.is_library_function(name) => "__builtin_alloca",
            // gcc and clang take the length of a literal for a constant.
            "strlen" if self.needs_constant() && self.is_library_function(name) => {
                "__builtin_strlen"
            }
            text if text.starts_with("__") => text,
            _ => return None,
        };
        let call = Call { name: text, arguments, span };
        let result = match family(text)? {
            Family::Choice => self.choose(call),
            Family::General(check) => check(self, call).map(Operand::Value),
            Family::Integer(operation) => self.integer_builtin(operation, call).map(Operand::Value),
            Family::Float(operation) => self.float_builtin(operation, call).map(Operand::Value),
            Family::Atomic(operation) => self.atomic_builtin(operation, call).map(Operand::Value),
        };
        Some(result.unwrap_or_else(|| Operand::Value(self.invalid(span))))
    }

    fn is_library_function(&self, name: Identifier) -> bool {
        let Some(Entity::Symbol(id)) = self.scopes.entity(name.name) else { return false };
        let symbol = &self.symbols[id];
        symbol.linkage == Linkage::External
            && matches!(symbol.definition, Definition::None)
            && self.types.is_function(symbol.ty)
    }

    /// The arguments of a call that must have `N`.
    fn exactly<const N: usize>(&mut self, call: Call) -> Option<[ast::ExprId; N]> {
        let arguments = call.arguments.try_into().ok();
        if arguments.is_none() {
            self.wrong_count(call, N);
        }
        arguments
    }

    fn wrong_count(&mut self, call: Call, expected: usize) {
        let (name, given) = (call.name, call.arguments.len());
        let amount = if given < expected { "few" } else { "many" };
        self.error(
            call.span,
            format!("too {amount} arguments to '{name}': expected {expected}, have {given}"),
        );
    }

    fn values<const N: usize>(&mut self, call: Call) -> Option<[ExprId; N]> {
        let values = self.exactly::<N>(call)?.map(|argument| self.value(argument));
        values.iter().all(|&value| !self.is_invalid(value)).then_some(values)
    }

    /// The arguments, as if passed to parameters of these types.
    fn passed<const N: usize>(&mut self, call: Call, types: [Type; N]) -> Option<[ExprId; N]> {
        let mut values = self.values::<N>(call)?;
        for (value, ty) in values.iter_mut().zip(types) {
            *value = self.pass_as(*value, ty)?;
        }
        Some(values)
    }

    fn pass_as(&mut self, value: ExprId, ty: Type) -> Option<ExprId> {
        Some(self.coerce(value, ty, Purpose::Argument(None)))
            .filter(|&value| !self.is_invalid(value))
    }

    fn bad_argument<T>(&mut self, call: Call, argument: ExprId, expected: &str) -> Option<T> {
        let given = self.quoted(self.body[argument].ty);
        self.error(
            self.body[argument].span,
            format!("'{}' needs {expected} here, not {given}", call.name),
        );
        None
    }

    fn simple_builtin<const N: usize>(
        &mut self,
        call: Call,
        builtin: Builtin,
        parameters: [Type; N],
        result: Type,
    ) -> Option<ExprId> {
        let arguments = self.passed(call, parameters)?;
        Some(self.builtin(builtin, &arguments, result, call.span))
    }

    /// The first argument as a `ty`. The others are advice, and evaluated only for their effects.
    fn hint(&mut self, call: Call, ty: Type) -> Option<ExprId> {
        let Some((&first, advice)) = call.arguments.split_first() else {
            return self.exactly::<1>(call).and(None);
        };
        let first = self.operand(first);
        let value = if self.types.is_void(ty) { self.discard(first) } else { self.load(first) };
        // A pointer may have any qualifiers.
        let is_pointer = self.types.is_pointer(ty) && self.types.is_pointer(self.body[value].ty);
        let value = match self.types.is_void(ty) || is_pointer {
            true => self.convert(value, ty),
            false => self.pass_as(value, ty)?,
        };
        let effects = self.effects_of_all(advice);
        Some(self.after(effects, value))
    }

    fn effects_of_all(&mut self, arguments: &[ast::ExprId]) -> Vec<ExprId> {
        let effects = |&argument: &ast::ExprId| {
            let operand = self.operand(argument);
            self.effects_of(operand)
        };
        arguments.iter().filter_map(effects).collect()
    }

    fn expect(&mut self, call: Call) -> Option<ExprId> {
        let has_probability = call.name.ends_with("probability") && call.arguments.len() == 3;
        let arguments = &call.arguments[..call.arguments.len() - usize::from(has_probability)];
        let [value, expected] = self.passed(Call { arguments, ..call }, [Type::LONG; 2])?;
        Some(match self.truth(expected) {
            Some(_) if has_probability => value,
            Some(nonzero) => {
                self.builtin(Builtin::Expect { nonzero }, &[value], Type::LONG, call.span)
            }
            None => {
                let effects = self.effects_of(Operand::Value(expected));
                self.after(effects, value)
            }
        })
    }

    /// The condition is not evaluated, so one with effects promises nothing.
    fn assume(&mut self, call: Call) -> Option<ExprId> {
        let [condition] = self.exactly(call)?;
        let condition = self.condition(condition);
        if self.body.has_effects(Node::Expr(condition)) {
            self.warn(
                "assume",
                self.body[condition].span,
                "the assumption has side effects, so it is ignored",
            );
            return Some(self.nothing(call.span));
        }
        Some(self.builtin(Builtin::Assume, &[condition], Type::VOID, call.span))
    }

    fn caller_address(&mut self, call: Call, builtin: Builtin) -> Option<ExprId> {
        let [level] = self.exactly(call)?;
        Some(match self.integer_constant(level)? {
            0 => self.builtin(builtin, &[], Type::VOID_POINTER, call.span),
            _ => self.refuse(Type::VOID_POINTER, call.span, "looking into the frames of callers"),
        })
    }

    fn choose(&mut self, call: Call) -> Option<Operand> {
        let [condition, then, otherwise] = self.exactly(call)?;
        let holds = self.integer_constant(condition)? != 0;
        let then = self.maybe_dead(!holds, |checker| checker.operand(then));
        let otherwise = self.maybe_dead(holds, |checker| checker.operand(otherwise));
        Some(if holds { then } else { otherwise })
    }

    fn is_constant(&mut self, call: Call) -> Option<ExprId> {
        let [value] = self.unevaluated(|checker| checker.values(call))?;
        let is_constant = self.is_literal(value) || self.string_pointed_to(value).is_some();
        Some(self.int(is_constant.into(), Type::INT, call.span))
    }

    /// The numbers are gcc's.
    fn classify_type(&mut self, call: Call) -> Option<ExprId> {
        let [value] = self.unevaluated(|checker| checker.values(call))?;
        let class = match self.types.kind(self.body[value].ty) {
            TypeKind::Void => 0,
            TypeKind::Int(_) | TypeKind::Enum(_) => 1,
            TypeKind::Pointer(_) | TypeKind::NullPointer => 5,
            TypeKind::Float(_) => 8,
            TypeKind::Complex(_) => 9,
            TypeKind::Record(id) if self.types[id].kind == RecordKind::Struct => 12,
            TypeKind::Record(_) => 13,
            _ => -1,
        };
        Some(self.int(class, Type::INT, call.span))
    }

    /// "Unknown" is always a valid answer: the largest size for an upper bound, else zero.
    fn object_size(&mut self, call: Call) -> Option<ExprId> {
        let [pointer, mode] = self.exactly(call)?;
        self.unevaluated(|checker| checker.operand(pointer));
        let size = if self.integer_constant(mode)? & 2 == 0 { u64::MAX } else { 0 };
        Some(self.int(size.into(), Type::int(IntKind::UnsignedLong), call.span))
    }

    fn string_length(&mut self, call: Call) -> Option<ExprId> {
        let [string] = self.values(call)?;
        if let Some(length) = self.string_pointed_to(string).map(<[u8]>::len) {
            return Some(self.int(length as i128, Type::ULONG, call.span));
        }
        let function = self.library_builtin("__builtin_strlen", call.span)?;
        let function = self.load(Operand::Place(function));
        Some(self.call_with(function, &[string], call.span))
    }
}
