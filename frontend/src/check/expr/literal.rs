//! The types and values of literals (C17 6.4.4, 6.4.5).

use jib_syntax::literal::{self, Encoding};
use jib_syntax::preprocess::Standard;
use jib_syntax::{Span, Spelling, ast};

use super::Operand;
use crate::check::Checker;
use crate::check::constant::float::Format;
use crate::tree::{Data, Definition, ExprId, ExprKind, PlaceId, PlaceKind};
use crate::types::{FloatKind, IntKind, Length, Qualifiers, Type, TypeKind};

impl Checker<'_> {
    pub fn number(&mut self, spelling: Spelling, span: Span) -> ExprId {
        let text = self.names.spelling(spelling);
        let result = match literal::is_floating(text) {
            true => self.floating_constant(&String::from_utf8_lossy(text), span),
            false => literal::integer(text).map(|integer| self.integer_literal(integer, span)),
        };
        result.unwrap_or_else(|message| self.fail(span, message))
    }

    /// The first type of C17 6.4.4.1p5 that holds the value.
    fn integer_literal(&mut self, integer: literal::Integer, span: Span) -> ExprId {
        let value = i128::from(integer.value);
        let ranks = &[IntKind::Int, IntKind::Long, IntKind::LongLong][usize::from(integer.longs)..];
        let mut candidates = ranks.iter().flat_map(|&signed| {
            let may_be_unsigned = integer.is_unsigned || !integer.is_decimal;
            [
                (!integer.is_unsigned).then_some(signed),
                may_be_unsigned.then_some(signed.to_unsigned()),
            ]
        });
        let kind = candidates
            .find_map(|kind| kind.filter(|&kind| self.types.range_of(kind).contains(value)));
        if kind.is_none() {
            self.warn(
                "implicitly-unsigned-literal",
                span,
                "the constant is too large for a signed type, so it is unsigned",
            );
        }
        self.int(value, Type::int(kind.unwrap_or(IntKind::UnsignedLongLong)), span)
    }

    fn floating_constant(&mut self, text: &str, span: Span) -> Result<ExprId, String> {
        let is_hexadecimal = matches!(text.as_bytes(), [b'0', b'x' | b'X', ..]);
        if is_hexadecimal && !text.contains(['p', 'P']) {
            return Err("a hexadecimal floating constant needs an exponent".into());
        }
        let digits = text.trim_end_matches(char::is_alphabetic);
        let suffix = text[digits.len()..].to_ascii_lowercase();
        let kind = match suffix.trim_matches(['i', 'j']) {
            "" => FloatKind::Double,
            "f" => FloatKind::Float,
            "l" => FloatKind::LongDouble,
            _ => {
                return Err(format!(
                    "invalid suffix '{}' on floating constant",
                    &text[digits.len()..]
                ));
            }
        };
        if suffix.contains(['i', 'j']) {
            let ty = self.types.intern(TypeKind::Complex(kind));
            return Ok(self.refuse(ty, span, "'_Complex' arithmetic"));
        }
        let parsed = Format::of(kind, self.options.target).parse(&digits.replace('\'', ""));
        let (bits, is_too_large) =
            parsed.ok_or_else(|| format!("'{text}' is not a valid number"))?;
        if is_too_large && !self.sources.is_in_system_header(span) {
            self.warn(
                "literal-range",
                span,
                format!("the constant is too large for '{}'", kind.spelling()),
            );
        }
        Ok(self.float(bits, Type::float(kind), span))
    }

    pub fn character(&mut self, spelling: Spelling, span: Span) -> ExprId {
        let text = self.names.spelling(spelling);
        let ty = match Encoding::of(text) {
            Encoding::Plain => Type::INT,
            Encoding::Utf8 => Type::int(IntKind::UnsignedChar),
            encoding => self.code_unit(encoding),
        };
        let wide_is_signed = self.types.is_signed(self.code_unit(Encoding::Wide));
        match literal::character(text, self.options.target.char_is_signed, wide_is_signed) {
            Ok(value) => {
                if text[0] == b'\'' && !(-128..256).contains(&value) {
                    let message = "the character constant has several characters; \
                                   a string takes double quotes";
                    self.warn("multichar", span, message);
                }
                self.int(value.into(), ty, span)
            }
            Err(message) => self.fail(span, message),
        }
    }

    fn code_unit(&self, encoding: Encoding) -> Type {
        match encoding {
            Encoding::Utf8 if self.options.standard >= Standard::C23 => {
                Type::int(IntKind::UnsignedChar)
            }
            Encoding::Plain | Encoding::Utf8 => Type::CHAR,
            Encoding::Utf16 => Type::int(IntKind::UnsignedShort),
            Encoding::Wide if !self.options.target.is_aarch64() => Type::INT,
            Encoding::Wide | Encoding::Utf32 => Type::UINT,
        }
    }

    /// The encoding and the bytes of adjacent literals, without a terminator.
    fn decode(&mut self, pieces: &[Spelling], span: Span) -> Option<(Encoding, Vec<u8>)> {
        let names = self.names;
        let pieces = || pieces.iter().map(|&piece| names.spelling(piece));
        let mut prefixes =
            pieces().map(Encoding::of).filter(|&encoding| encoding != Encoding::Plain);
        let encoding = prefixes.next().unwrap_or(Encoding::Plain);
        let mut units = Vec::new();
        let decoded = match prefixes.all(|other| other == encoding) {
            true => {
                pieces().try_for_each(|piece| literal::append_string(piece, encoding, &mut units))
            }
            false => Err("string literals with different prefixes cannot be joined".to_owned()),
        };
        decoded.map_err(|message| self.error(span, message)).ok()?;
        let size = encoding.unit_size() as usize;
        let mut bytes = Vec::with_capacity((units.len() + 1) * size);
        bytes.extend(units.iter().flat_map(|unit| unit.to_le_bytes().into_iter().take(size)));
        Some((encoding, bytes))
    }

    pub fn string_literal(&mut self, pieces: &[Spelling], span: Span) -> Operand {
        match self.decode(pieces, span) {
            Some((encoding, bytes)) => {
                Operand::Place(self.string_place(self.code_unit(encoding), bytes, span))
            }
            None => Operand::Value(self.invalid(span)),
        }
    }

    pub fn function_name(&mut self, span: Span) -> Operand {
        let name = self.function.symbol.and_then(|symbol| self.symbols[symbol].name);
        let bytes = name.map_or("", |name| self.text(name)).into();
        Operand::Place(self.string_place(Type::CHAR.with(Qualifiers::CONST), bytes, span))
    }

    pub fn string_place(&mut self, element: Type, mut bytes: Vec<u8>, span: Span) -> PlaceId {
        let unit = self.types.size(element).unwrap_or(1);
        bytes.resize(bytes.len() + unit as usize, 0);
        let key = (element, bytes);
        let symbol = self.strings.get(&key).copied().unwrap_or_else(|| {
            let size = key.1.len() as u64;
            let ty = self.types.array_of(element, Length::Fixed(size / unit));
            let data = Data { size, bytes: key.1.clone(), read_only: true, ..Data::default() };
            let symbol = self.new_literal(ty, span, data);
            self.strings.insert(key, symbol);
            self.notes[symbol].is_string = true;
            symbol
        });
        self.place(PlaceKind::Symbol(symbol), self.symbols[symbol].ty, span)
    }

    /// The text of a narrow string literal in an attribute, a label or an assertion.
    pub fn string_text(&mut self, expr: ast::ExprId) -> Option<String> {
        let ast::Expr { kind, span } = &self.tree[self.without_parentheses(expr)];
        let ast::ExprKind::String(pieces) = kind else {
            self.error(*span, "expected a string literal");
            return None;
        };
        self.decode(pieces, *span).map(|(_, bytes)| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The place whose address `pointer` is, seen through conversions.
    pub fn place_pointed_to(&self, mut pointer: ExprId) -> Option<PlaceId> {
        while let ExprKind::Convert(inner) = self.body[pointer].kind {
            pointer = self.types.is_pointer(self.body[pointer].ty).then_some(inner)?;
        }
        let ExprKind::Address(place) = self.body[pointer].kind else { return None };
        Some(place)
    }

    /// The bytes before the first zero, if `pointer` is a narrow string literal.
    pub fn string_pointed_to(&self, pointer: ExprId) -> Option<&[u8]> {
        let place = self.place_pointed_to(pointer)?;
        let element = self.types.innermost_element(self.body[place].ty);
        let bytes = self.string_at(place).filter(|_| self.types.size(element) == Some(1))?;
        bytes.split(|&byte| byte == 0).next()
    }

    /// All the bytes of the string literal that `place` is.
    pub fn string_at(&self, place: PlaceId) -> Option<&[u8]> {
        let PlaceKind::Symbol(symbol) = self.body[place].kind else { return None };
        match &self.symbols[symbol].definition {
            Definition::Data(data) if self.notes[symbol].is_string => Some(&data.bytes),
            _ => None,
        }
    }
}
