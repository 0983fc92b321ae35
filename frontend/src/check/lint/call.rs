//! Warnings about arguments: arrays that are too short, and values that do not match a format.

use jib_syntax::Diagnostic;

use crate::check::Checker;
use crate::tree::{ExprId, ExprKind, PlaceKind};
use crate::types::{FloatKind, IntKind, Length, Parameter, SignatureId, StatedLength, Type};

/// One argument that a format asks for.
struct Demand {
    /// The directive, as written.
    directive: String,
    expected: Expected,
}

#[derive(Clone, Copy)]
enum Expected {
    /// A number of this type; signedness may differ.
    Number(Type),
    PointerTo(Type),
    AnyPointer,
}

/// The arguments that `format` asks for, or `None` if it has a directive that we do not know.
fn demands(format: &[u8], is_scanf: bool) -> Option<Vec<Demand>> {
    let mut demands = Vec::new();
    let mut rest = format;
    while let Some(start) = rest.iter().position(|&byte| byte == b'%') {
        let directive = &rest[start..];
        let run = |from: usize, set: &[u8]| {
            from + directive[from..].iter().take_while(|byte| set.contains(byte)).count()
        };
        let flags_end = run(1, b"-+ #'0123456789.*");
        let length_end = run(flags_end, b"hlLqjzt");
        let conversion = *directive.get(length_end)?;
        let mut end = length_end + 1;
        if conversion == b'[' {
            // A `]` that comes first belongs to the set.
            let first = run(end, b"^") + 1;
            end = first + directive.get(first..)?.iter().position(|&byte| byte == b']')? + 1;
        }
        rest = &directive[end..];
        let stars = directive[..flags_end].iter().filter(|&&byte| byte == b'*').count();
        if conversion == b'%' || is_scanf && stars > 0 || !is_scanf && conversion == b'm' {
            continue;
        }
        let expected = expected(conversion, &directive[flags_end..length_end], is_scanf)?;
        let all = std::iter::repeat_n(Expected::Number(Type::INT), stars).chain([expected]);
        let text = String::from_utf8_lossy(&directive[..end]);
        demands
            .extend(all.map(|expected| Demand { directive: text.clone().into_owned(), expected }));
    }
    Some(demands)
}

fn expected(conversion: u8, length: &[u8], is_scanf: bool) -> Option<Expected> {
    let integer = match length {
        b"hh" => IntKind::SignedChar,
        b"h" => IntKind::Short,
        b"" => IntKind::Int,
        b"ll" | b"L" | b"q" => IntKind::LongLong,
        _ => IntKind::Long,
    };
    let ty = match conversion {
        b'd' | b'i' => Type::int(integer),
        b'u' | b'o' | b'x' | b'X' => Type::int(integer.to_unsigned()),
        b'n' => return Some(Expected::PointerTo(Type::int(integer))),
        b'p' => return Some(Expected::AnyPointer),
        b'c' if !is_scanf => Type::INT,
        b'c' | b's' | b'[' => {
            return Some(Expected::PointerTo(if length == b"l" { Type::INT } else { Type::CHAR }));
        }
        b'a' | b'e' | b'f' | b'g' | b'A' | b'E' | b'F' | b'G' => match length {
            b"L" => Type::float(FloatKind::LongDouble),
            b"" if is_scanf => Type::FLOAT,
            _ => Type::DOUBLE,
        },
        _ => return None,
    };
    Some(if is_scanf { Expected::PointerTo(ty) } else { Expected::Number(ty) })
}

impl Checker<'_> {
    pub fn warn_of_call(&mut self, callee: ExprId, signature: SignatureId, arguments: &[ExprId]) {
        if self.dead_depth > 0 {
            return;
        }
        for position in 0..self.types[signature].parameters.len() {
            self.warn_if_array_is_short(
                self.types[signature].parameters[position],
                arguments[position],
                arguments,
            );
        }
        let format = self.body.direct_callee(callee).and_then(|symbol| self.notes[symbol].format);
        if let Some(format) = format.filter(|_| self.types[signature].variadic)
            && let Some(&text) = arguments.get(usize::from(format.position))
            && let Some(demands) =
                self.string_pointed_to(text).and_then(|text| demands(text, format.is_scanf))
        {
            self.warn_of_format(
                text,
                &demands,
                &arguments[self.types[signature].parameters.len()..],
            );
        }
    }

    fn warn_if_array_is_short(
        &mut self,
        parameter: Parameter,
        argument: ExprId,
        arguments: &[ExprId],
    ) -> Option<()> {
        let stated = match parameter.stated_length? {
            StatedLength::Fixed(length) => length.into(),
            StatedLength::Parameter(position) => {
                self.evaluate_int(*arguments.get(position as usize)?)?
            }
        };
        let ExprKind::Address(array) = self.body[argument].kind else { return None };
        let (element, Length::Fixed(length)) = self.types.element(self.body[array].ty)? else {
            return None;
        };
        let is_flexible = length <= 1 && self.field_of(array).is_some_and(|(_, is_last)| is_last);
        let is_same_element =
            self.types.compatible_unqualified(element, self.types.pointee(parameter.ty)?);
        // The rows that follow a row may be meant too.
        let is_row = matches!(self.body[array].kind, PlaceKind::Element { .. });
        if i128::from(length) < stated && is_same_element && !is_flexible && !is_row {
            let message =
                format!("the array has {length} elements, but the parameter states {stated}");
            let warning = Diagnostic::warning("array-argument", self.body[argument].span, message);
            self.report(warning.with_label(parameter.span, "the parameter"));
        }
        Some(())
    }

    fn warn_of_format(&mut self, format: ExprId, demands: &[Demand], arguments: &[ExprId]) {
        for (Demand { directive, expected }, &argument) in demands.iter().zip(arguments) {
            let (given, span) = (self.body[argument].ty, self.body[argument].span);
            if self.satisfies(given, *expected) {
                continue;
            }
            let wanted = match *expected {
                Expected::Number(ty) => ty,
                Expected::PointerTo(ty) => self.types.pointer_to(ty),
                Expected::AnyPointer => Type::VOID_POINTER,
            };
            let message = format!(
                "the format '{directive}' expects {}, but the argument has the type {}",
                self.quoted(wanted),
                self.quoted(given)
            );
            let lacks_address = match *expected {
                Expected::PointerTo(ty) => ty != Type::CHAR && self.is_alike(ty, given),
                _ => false,
            };
            let help = lacks_address.then(|| "take its address with '&'".to_owned());
            self.report(Diagnostic { help, ..Diagnostic::warning("format", span, message) });
        }
        if let Some(Demand { directive, .. }) = demands.get(arguments.len()) {
            self.warn(
                "format",
                self.body[format].span,
                format!("no argument is left for '{directive}'"),
            );
        } else if let Some(&extra) = arguments.get(demands.len()) {
            self.warn(
                "format-extra-args",
                self.body[extra].span,
                "the format does not use this argument",
            );
        }
    }

    fn satisfies(&self, given: Type, expected: Expected) -> bool {
        let types = &self.types;
        types.is_error(given)
            || match expected {
                Expected::AnyPointer => types.is_pointer(given),
                Expected::Number(ty) => {
                    self.is_alike(types.promoted_argument(ty), types.promoted_argument(given))
                }
                Expected::PointerTo(ty) => types
                    .pointee(given)
                    .is_some_and(|given| types.is_void(given) || self.is_alike(ty, given)),
            }
    }

    /// Whether two arithmetic types have one representation, but for the sign.
    fn is_alike(&self, a: Type, b: Type) -> bool {
        let types = &self.types;
        types.is_arithmetic(b)
            && types.is_integer(a) == types.is_integer(b)
            && types.size(a) == types.size(b)
    }
}
