//! GNU and C23 attributes. Each is honoured, refused, or known to be only advice.

use jib_ir::Attributes as Flags;
use jib_syntax::ast::{self, Identifier};
use jib_syntax::{Diagnostic, Span, Visibility, unadorned};

use super::Checker;
use crate::types::{FloatKind, IntKind, Type, TypeKind};
use crate::{Checks, limits};

/// What a list of attributes asks for. Each kind of declaration takes what applies to it.
#[derive(Default)]
pub(super) struct Attributes {
    pub flags: Flags,
    pub packed: bool,
    pub transparent_union: bool,
    pub weak: bool,
    pub gnu_inline: bool,
    pub maybe_unused: bool,
    pub deprecated: bool,
    pub must_use: bool,
    pub common: Option<bool>,
    pub alignment: Option<u32>,
    pub mode: Option<Identifier>,
    pub vector_size: Option<(u32, Span)>,
    pub cleanup: Option<Identifier>,
    pub counted_by: Option<Identifier>,
    pub alias: Option<String>,
    pub section: Option<String>,
    pub visibility: Option<Visibility>,
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    /// The checks that the function does not opt out of.
    pub checks: Checks,
    pub format: Option<Format>,
}

/// Says that one argument is a format for those at the end.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub is_scanf: bool,
    /// The position of the format, from zero.
    pub position: u8,
}

/// How an attribute is treated.
#[derive(Clone, Copy)]
enum Treatment {
    Flag(Flags),
    Read(for<'a> fn(&mut Checker<'a>, &'a ast::Attribute, &mut Attributes)),
    /// Nothing that a correct program can observe depends on it.
    Advice,
    /// Likewise, but a program that asks for it by `__has_attribute` counts on its effect.
    Tolerated,
    /// It changes layout, calling convention or behaviour in a way that we do not.
    Refused,
}

fn treatment(name: &str) -> Option<Treatment> {
    use Treatment::{Advice, Flag, Read, Refused, Tolerated};
    Some(match name {
        "nothrow"
        | "leaf"
        | "nonnull"
        | "returns_nonnull"
        | "access"
        | "alloc_size"
        | "alloc_align"
        | "format_arg"
        | "sentinel"
        | "nonstring"
        | "artificial"
        | "may_alias"
        | "fallthrough"
        | "noclone"
        | "no_icf"
        | "externally_visible"
        | "assume_aligned"
        | "no_instrument_function"
        | "no_profile_instrument_function"
        | "no_stack_protector"
        | "no_sanitize_address"
        | "no_address_safety_analysis"
        | "no_sanitize_thread"
        | "no_sanitize_memory"
        | "no_split_stack"
        | "nodebug"
        | "designated_init"
        | "tls_model"
        | "flatten"
        | "noplt"
        | "no_reorder"
        | "sysv_abi"
        | "cdecl"
        | "stdcall"
        | "fastcall"
        | "regparm"
        | "force_align_arg_pointer"
        | "gcc_struct"
        | "unsequenced"
        | "reproducible"
        | "flag_enum"
        | "noescape"
        | "uninitialized"
        | "null_terminated_string_arg" => Advice,
        "target" | "target_clones" | "optimize" | "simd" | "warning" | "error" | "unavailable"
        | "retain" | "minsize" | "optnone" => Tolerated,
        "ms_abi"
        | "ms_struct"
        | "naked"
        | "interrupt"
        | "ifunc"
        | "weakref"
        | "symver"
        | "copy"
        | "scalar_storage_order"
        | "ext_vector_type"
        | "neon_vector_type"
        | "overloadable"
        | "musttail"
        | "address_space"
        | "preserve_most"
        | "preserve_all"
        | "preserve_none"
        | "vectorcall"
        | "no_caller_saved_registers"
        | "aarch64_vector_pcs"
        | "noinit"
        | "zero_call_used_regs"
        | "stack_protect"
        | "patchable_function_entry"
        | "counted_by_or_null"
        | "sized_by"
        | "sized_by_or_null" => Refused,
        "noreturn" | "Noreturn" | "_Noreturn" => Flag(Flags::NORETURN),
        "returns_twice" => Flag(Flags::RETURNS_TWICE),
        "always_inline" => Flag(Flags::ALWAYS_INLINE),
        "noinline" | "noipa" => Flag(Flags::NO_INLINE),
        "cold" => Flag(Flags::COLD),
        "hot" => Flag(Flags::HOT),
        "used" => Flag(Flags::USED),
        "pure" => Flag(Flags::NO_WRITE),
        "const" => Flag(Flags::NO_WRITE.union(Flags::NO_READ)),
        "checks_proved" => Flag(Flags::DEMANDS_NO_CHECKS),
        // With arguments it only names the matching deallocator.
        "malloc" => Read(|_, a, out| {
            if a.arguments.is_empty() {
                out.flags |= Flags::FRESH_RESULT;
            }
        }),
        "packed" => Read(|_, _, out| out.packed = true),
        "transparent_union" => Read(|_, _, out| out.transparent_union = true),
        "weak" => Read(|_, _, out| out.weak = true),
        "gnu_inline" => Read(|_, _, out| out.gnu_inline = true),
        "unused" | "maybe_unused" => Read(|_, _, out| out.maybe_unused = true),
        "deprecated" => Read(|_, _, out| out.deprecated = true),
        "warn_unused_result" | "nodiscard" => Read(|_, _, out| out.must_use = true),
        "common" => Read(|_, _, out| out.common = Some(true)),
        "nocommon" => Read(|_, _, out| out.common = Some(false)),
        "aligned" => Read(|c, a, out| out.alignment = out.alignment.max(c.aligned_argument(a))),
        "mode" => Read(|c, a, out| out.mode = c.name_argument(a)),
        "vector_size" => {
            Read(|c, a, out| out.vector_size = c.aligned_argument(a).zip(Some(a.name.span)))
        }
        "cleanup" => Read(|c, a, out| out.cleanup = c.name_argument(a)),
        "counted_by" => Read(|c, a, out| out.counted_by = c.name_argument(a)),
        "alias" => Read(|c, a, out| out.alias = c.string_argument(a)),
        "section" => Read(|c, a, out| out.section = c.string_argument(a)),
        "visibility" => Read(|c, a, out| out.visibility = c.visibility_argument(a)),
        "constructor" => Read(|c, a, out| out.constructor = c.priority_argument(a)),
        "destructor" => Read(|c, a, out| out.destructor = c.priority_argument(a)),
        "format" => Read(|c, a, out| out.format = c.format_arguments(a)),
        "no_checks" => Read(|c, a, out| c.opt_out(a, &mut out.checks, true)),
        "no_sanitize" | "no_sanitize_undefined" => {
            Read(|c, a, out| c.opt_out(a, &mut out.checks, false))
        }
        _ => return None,
    })
}

pub(super) fn is_supported(name: &str) -> bool {
    matches!(treatment(name), Some(Treatment::Flag(_) | Treatment::Read(_) | Treatment::Advice))
}

impl<'a> Checker<'a> {
    pub fn attributes(&mut self, list: impl IntoIterator<Item = &'a ast::Attribute>) -> Attributes {
        let mut attributes = Attributes::default();
        for attribute in list {
            let (name, span) = (unadorned(self.text(attribute.name.name)), attribute.name.span);
            let is_ours = attribute.namespace.is_none_or(|namespace| {
                matches!(unadorned(self.text(namespace.name)), "gnu" | "clang" | "jib")
            });
            match treatment(name).filter(|_| is_ours) {
                Some(Treatment::Flag(flags)) => attributes.flags |= flags,
                Some(Treatment::Read(read)) => read(self, attribute, &mut attributes),
                Some(Treatment::Advice | Treatment::Tolerated) => {}
                Some(Treatment::Refused) => {
                    self.error(span, format!("the attribute '{name}' is not supported"));
                }
                None => {
                    self.warn(
                        "unknown-attributes",
                        span,
                        format!("unknown attribute '{name}' ignored"),
                    );
                }
            }
        }
        attributes
    }

    /// `ty` as `mode` and `vector_size` change it.
    pub fn apply_type_attributes(&mut self, mut ty: Type, attributes: &Attributes) -> Type {
        if let Some(mode) = attributes.mode {
            ty = self.with_mode(ty, mode).with(ty.qualifiers());
        }
        let Some((size, span)) = attributes.vector_size else { return ty };
        if !self.types.is_arithmetic(ty) {
            self.error(span, format!("there is no vector of {}", self.quoted(ty)));
            return Type::ERROR;
        }
        self.types.intern(TypeKind::Vector(ty.unqualified(), size)).with(ty.qualifiers())
    }

    pub fn with_mode(&mut self, ty: Type, mode: Identifier) -> Type {
        let name = unadorned(self.text(mode.name));
        let integer = |size| IntKind::of_size(size, self.types.is_signed(ty)).map(Type::int);
        let long_double = if self.options.target.is_aarch64() { "TF" } else { "XF" };
        let result = match (self.types.kind(ty), name) {
            (TypeKind::Error, _) => Some(ty),
            (TypeKind::Int(_) | TypeKind::Enum(_), _) => match name {
                "QI" | "byte" => integer(1),
                "HI" => integer(2),
                "SI" => integer(4),
                "DI" | "word" | "pointer" | "unwind_word" => integer(8),
                "TI" => integer(16),
                _ => None,
            },
            (TypeKind::Pointer(_), "DI" | "pointer") => Some(ty),
            (TypeKind::Float(_), "SF") => Some(Type::FLOAT),
            (TypeKind::Float(_), "DF") => Some(Type::DOUBLE),
            (TypeKind::Float(_), _) if name == long_double => {
                Some(Type::float(FloatKind::LongDouble))
            }
            _ => None,
        };
        result.unwrap_or_else(|| {
            self.error(
                mode.span,
                format!("the mode '{name}' is not supported for {}", self.quoted(ty)),
            );
            Type::ERROR
        })
    }

    /// The value of `expr` as an alignment. Zero asks for nothing.
    pub fn alignment_value(&mut self, expr: ast::ExprId) -> Option<u32> {
        let value = self.integer_constant(expr)?;
        let span = self.tree[expr].span;
        if value > limits::ALIGNMENT.into() {
            self.error(
                span,
                format!("the alignment exceeds the limit of {} bytes", limits::ALIGNMENT),
            );
            return None;
        }
        let alignment = u32::try_from(value).ok().filter(|value| value.is_power_of_two());
        if alignment.is_none() && value != 0 {
            self.error(span, format!("the requested size {value} is not a power of two"));
        }
        alignment
    }

    fn aligned_argument(&mut self, attribute: &ast::Attribute) -> Option<u32> {
        const LARGEST_USEFUL: u32 = 16;
        attribute.arguments.first().map_or(Some(LARGEST_USEFUL), |&expr| self.alignment_value(expr))
    }

    fn name_argument(&mut self, attribute: &ast::Attribute) -> Option<Identifier> {
        if let [argument] = attribute.arguments[..]
            && let ast::ExprKind::Identifier(name) = self.tree[argument].kind
        {
            return Some(Identifier { name, span: self.tree[argument].span });
        }
        self.bad_arguments(attribute, "one name")
    }

    fn string_argument(&mut self, attribute: &ast::Attribute) -> Option<String> {
        match attribute.arguments[..] {
            [argument] => self.string_text(argument),
            _ => self.bad_arguments(attribute, "one string"),
        }
    }

    fn visibility_argument(&mut self, attribute: &ast::Attribute) -> Option<Visibility> {
        Visibility::from_name(&self.string_argument(attribute)?).or_else(|| {
            self.bad_arguments(attribute, r#""default", "hidden", "internal" or "protected""#)
        })
    }

    fn priority_argument(&mut self, attribute: &ast::Attribute) -> Option<u16> {
        let Some(&argument) = attribute.arguments.first() else { return Some(u16::MAX) };
        let priority = u16::try_from(self.integer_constant(argument)?).ok();
        priority.or_else(|| self.bad_arguments(attribute, "a priority from 0 to 65535"))
    }

    /// Formats of other families, and those whose arguments come as a `va_list`, go unchecked.
    fn format_arguments(&mut self, attribute: &ast::Attribute) -> Option<Format> {
        let [family, position, first] = attribute.arguments[..] else {
            return self.bad_arguments(attribute, "three arguments");
        };
        let ast::ExprKind::Identifier(family) = self.tree[family].kind else { return None };
        let is_scanf = match unadorned(self.text(family)) {
            "printf" | "gnu_printf" => false,
            "scanf" | "gnu_scanf" => true,
            _ => return None,
        };
        let position = u8::try_from(self.integer_constant(position)?).ok()?.checked_sub(1)?;
        (self.integer_constant(first)? != 0).then_some(Format { is_scanf, position })
    }

    /// Turns off the checks that the arguments name, or all if there are none. `no_sanitize` also
    /// names sanitizers that we lack, so only our own attribute is `strict`.
    fn opt_out(&mut self, attribute: &ast::Attribute, checks: &mut Checks, strict: bool) {
        if attribute.arguments.is_empty() {
            *checks = Checks::all(false);
        }
        for &argument in &attribute.arguments {
            let Some(list) = self.string_text(argument) else { continue };
            for name in list.split(',').map(str::trim) {
                if !checks.set(name, false) && strict {
                    let error = Diagnostic::error(
                        self.tree[argument].span,
                        format!("there is no check named '{name}'"),
                    );
                    self.report(error.with_note(format!("the checks are {}", Checks::NAMES)));
                }
            }
        }
    }

    fn bad_arguments<T>(&mut self, attribute: &ast::Attribute, expected: &str) -> Option<T> {
        let name = unadorned(self.text(attribute.name.name));
        self.error(attribute.name.span, format!("the attribute '{name}' takes {expected}"));
        None
    }
}
