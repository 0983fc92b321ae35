//! Finds the part of the object that each item of an initialiser list is for.

use jib_syntax::ast::{self, Designator};
use jib_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Sink, for_each_copy};
use crate::check::Checker;
use crate::check::declaration::Init;
use crate::check::expr::{Operand, Purpose};
use crate::tree::{ExprId, PlaceId, PlaceKind, Store};
use crate::types::{BitField, Length, RecordId, RecordKind, Type, TypeKind, Types};
use crate::{limits, with_stack};

/// Initialises an object of type `ty`, and returns that type with its length if it had none.
pub(super) fn fill<S: Sink>(checker: &mut Checker, mut ty: Type, initializer: Init) -> (Type, S) {
    let mut cursor = Cursor {
        checker,
        sink: S::default(),
        end: 0,
        repeats: Vec::new(),
        union_members: FxHashMap::default(),
        has_failed: false,
    };
    let whole = Part { ty, offset: 0, bits: None };
    let length = match initializer {
        Init::Written(initializer) => cursor.initializer(whole, initializer),
        Init::Checked(value) => cursor.operand(whole, Operand::Value(value)),
    };
    let types = &mut cursor.checker.types;
    if let Some((element, Length::Unknown)) = types.element(ty) {
        ty = if cursor.has_failed {
            Type::ERROR
        } else {
            types.array_of(element, Length::Fixed(length))
        };
    }
    (ty, cursor.sink)
}

/// A part of the object being initialised.
#[derive(Clone, Copy)]
struct Part {
    ty: Type,
    offset: u64,
    bits: Option<BitField>,
}

/// The aggregates from the innermost braces down to the current part, each with the position in
/// it of the part that the next value is for.
#[derive(Default)]
struct Path(SmallVec<(Part, u64), 4>);

impl Path {
    /// The part at the innermost position, after skipping unnamed bit-fields.
    fn current(&mut self, types: &Types) -> Option<Part> {
        let (Part { ty, offset, .. }, position) = self.0.last_mut()?;
        let (element, length) = match types.kind(*ty) {
            TypeKind::Record(id) => {
                let fields = &types[id].fields;
                while fields.get(*position as usize)?.is_padding() {
                    *position += 1;
                }
                let field = &fields[*position as usize];
                return Some(Part {
                    ty: field.ty,
                    offset: offset.saturating_add(field.offset),
                    bits: field.bits,
                });
            }
            TypeKind::Array(element, Length::Fixed(length)) => (element, length),
            TypeKind::Array(element, _) => (element, u64::MAX),
            TypeKind::Vector(element, size) => (element, u64::from(size) / types.size(element)?),
            _ => return None,
        };
        let offset = offset.saturating_add(position.saturating_mul(types.size(element)?));
        (*position < length).then_some(Part { ty: element, offset, bits: None })
    }

    /// The part that a value without a designator is for, leaving aggregates that are full.
    fn next(&mut self, types: &Types) -> Option<Part> {
        loop {
            let part = self.current(types);
            if part.is_some() || self.0.len() == 1 {
                return part;
            }
            self.0.pop();
            self.advance(types);
        }
    }

    fn advance(&mut self, types: &Types) {
        let Some((aggregate, position)) = self.0.last_mut() else { return };
        *position = match types.record(aggregate.ty) {
            Some(record) if record.kind == RecordKind::Union => record.fields.len() as u64,
            _ => position.saturating_add(1),
        };
    }

    fn enter(&mut self, types: &Types, aggregate: Part, position: u64) -> Option<Part> {
        self.0.push((aggregate, position));
        self.current(types)
    }
}

/// The state of one whole initialiser.
struct Cursor<'c, 'a, S> {
    checker: &'c mut Checker<'a>,
    sink: S,
    /// The end of the highest part that has been set.
    end: u64,
    repeats: Vec<(u64, u64)>,
    /// The member that each union, known by its offset, has been given, unless it is the first.
    union_members: FxHashMap<(u64, RecordId), u64>,
    /// An error has been reported, so that no more values are stored.
    has_failed: bool,
}

impl<S: Sink> Cursor<'_, '_, S> {
    /// Sets all of `part`. Returns how many elements were reached, if it is an array.
    fn initializer(&mut self, part: Part, initializer: ast::Initializer) -> u64 {
        match initializer {
            ast::Initializer::List(list) => with_stack(|| self.list(part, list)),
            ast::Initializer::Expr(expr) => {
                let operand = self.checker.operand(expr);
                self.operand(part, operand)
            }
        }
    }

    fn list(&mut self, part: Part, list: ast::InitializerListId) -> u64 {
        let ast::InitializerList { items, span } = &self.checker.tree[list];
        self.clear(part);
        if !self.is_aggregate(part.ty) || self.is_braced_string(part.ty, items) {
            return self.braced_value(part, items, *span);
        }
        self.choose_member(part, 0);
        let mut path = Path::default();
        path.0.push((part, 0));
        let (mut length, mut has_excess) = (0, false);
        for item in items {
            let outer_repeats = self.repeats.len();
            let target = match &item.designators[..] {
                [] => path.next(&self.checker.types),
                designators => self.designate(&mut path, designators),
            };
            if let Some(target) = target {
                self.item(&mut path, target, item.value);
                length = length.max(path.0[0].1.saturating_add(1));
                path.advance(&self.checker.types);
            } else if !item.designators.is_empty() {
                self.has_failed = true;
                return length;
            } else if !std::mem::replace(&mut has_excess, true) {
                self.warn_of_excess(part.ty, item.value);
            }
            self.repeats.truncate(outer_repeats);
        }
        length
    }

    /// A scalar or a string may stand in braces.
    fn braced_value(&mut self, part: Part, items: &[ast::InitializerItem], span: Span) -> u64 {
        let Some(first) = items.first() else { return 0 };
        if !self.checker.types.is_error(part.ty) {
            if !first.designators.is_empty() {
                self.checker.error(
                    span,
                    format!("{} has no parts to designate", self.checker.quoted(part.ty)),
                );
            } else if let Some(second) = items.get(1) {
                self.warn_of_excess(part.ty, second.value);
            }
        }
        self.initializer(part, first.value)
    }

    fn is_aggregate(&self, ty: Type) -> bool {
        matches!(
            self.checker.types.kind(ty),
            TypeKind::Array(..) | TypeKind::Record(_) | TypeKind::Vector(..)
        )
    }

    fn is_braced_string(&self, ty: Type, items: &[ast::InitializerItem]) -> bool {
        let Some(ast::InitializerItem { designators, value: ast::Initializer::Expr(expr) }) =
            items.first()
        else {
            return false;
        };
        designators.is_empty()
            && matches!(
                self.checker.tree[self.checker.without_parentheses(*expr)].kind,
                ast::ExprKind::String(_)
            )
            && self.holds_characters(ty)
    }

    fn holds_characters(&self, ty: Type) -> bool {
        let types = &self.checker.types;
        types
            .element(ty)
            .is_some_and(|(element, _)| types.is_integer(element) && types.size(element) <= Some(4))
    }

    fn warn_of_excess(&mut self, ty: Type, value: ast::Initializer) {
        let checker = &mut *self.checker;
        let span = match value {
            ast::Initializer::Expr(expr) => checker.tree[expr].span,
            ast::Initializer::List(list) => checker.tree[list].span,
        };
        checker.warn(
            "excess-initializers",
            span,
            format!("more initializers than {} has room for", checker.quoted(ty)),
        );
    }

    fn designate(&mut self, path: &mut Path, designators: &[Designator]) -> Option<Part> {
        let whole = path.0[0].0;
        path.0.clear();
        designators.iter().try_fold(whole, |part, &designator| {
            let position = match designator {
                Designator::Member(member) => return self.designate_member(path, part, member),
                Designator::Index(index) => self.designate_range(part.ty, index, None),
                Designator::Range(first, last) => self.designate_range(part.ty, first, Some(last)),
            };
            path.enter(&self.checker.types, part, position?)
        })
    }

    fn designate_member(
        &mut self,
        path: &mut Path,
        record: Part,
        member: ast::Identifier,
    ) -> Option<Part> {
        let position = self.checker.require_member(record.ty, member)?.into();
        let TypeKind::Record(id) = self.checker.types.kind(record.ty) else { return None };
        self.choose_member(record, position);
        let part = path.enter(&self.checker.types, record, position)?;
        match self.checker.types[id].fields[position as usize].name {
            Some(_) => Some(part),
            None => self.designate_member(path, part, member),
        }
    }

    /// Giving a union another member discards the one that it had.
    fn choose_member(&mut self, aggregate: Part, position: u64) {
        if let TypeKind::Record(id) = self.checker.types.kind(aggregate.ty)
            && self.checker.types[id].kind == RecordKind::Union
            && self.union_members.get(&(aggregate.offset, id)).copied().unwrap_or(0) != position
        {
            self.union_members.insert((aggregate.offset, id), position);
            self.clear(aggregate);
        }
    }

    /// The last position of `[first ... last]`. The others become a repeat.
    fn designate_range(
        &mut self,
        ty: Type,
        first: ast::ExprId,
        last: Option<ast::ExprId>,
    ) -> Option<u64> {
        let checker = &mut *self.checker;
        let span = checker.tree[first].span;
        let first = checker.integer_constant(first)?;
        let last = last.map_or(Some(first), |last| checker.integer_constant(last))?;
        let Some((element, length)) = checker.types.element(ty) else {
            if !checker.types.is_error(ty) {
                checker.error(
                    span,
                    format!(
                        "an index cannot designate a part of {}, which is not an array",
                        checker.quoted(ty)
                    ),
                );
            }
            return None;
        };
        let length = if let Length::Fixed(length) = length { length } else { limits::TYPE_SIZE };
        if first < 0 || last >= length.into() || first > last {
            let problem = if first > last {
                "range is empty".to_owned()
            } else {
                format!("index is outside {}", checker.quoted(ty))
            };
            checker.error(span, format!("the designated {problem}"));
            return None;
        }
        let stride = checker.types.size(element)?;
        if first < last && stride > 0 {
            self.repeats.push(((last - first + 1) as u64, stride));
        }
        Some(last as u64)
    }

    /// A value that does not suit an aggregate goes to its first part, as if braces were there.
    fn item(&mut self, path: &mut Path, mut part: Part, value: ast::Initializer) {
        let ast::Initializer::Expr(expr) = value else {
            self.initializer(part, value);
            return;
        };
        let mark = self.checker.body.exprs.len();
        let operand = self.checker.operand(expr);
        while self.is_aggregate(part.ty) && !self.initializes_whole(part.ty, operand) {
            self.choose_member(part, 0);
            let Some(inner) = path.enter(&self.checker.types, part, 0) else {
                path.0.pop();
                return self.warn_of_excess(part.ty, value);
            };
            part = inner;
        }
        self.operand(part, operand);
        // A table of millions of numbers should leave nothing behind but its bytes.
        let is_number = matches!(self.checker.tree[expr].kind, ast::ExprKind::Number(_));
        if is_number && self.checker.in_static_initializer && self.checker.dead_depth == 0 {
            self.checker.body.forget_exprs_from(mark);
        }
    }

    fn initializes_whole(&self, ty: Type, operand: Operand) -> bool {
        let checker = &*self.checker;
        match operand {
            Operand::Place(place) if checker.types.is_array(ty) => {
                checker.string_at(place).is_some() && self.holds_characters(ty)
            }
            _ => {
                !checker.types.is_array(ty)
                    && checker.types.compatible_unqualified(ty, checker.type_of_operand(operand))
            }
        }
    }

    /// Returns the length of `operand`, if it is an array.
    fn operand(&mut self, part: Part, operand: Operand) -> u64 {
        if self.checker.types.is_array(part.ty) {
            return self.array(part, operand);
        }
        let value = self.checker.load(operand);
        let value = self.checker.coerce(value, part.ty, Purpose::Initialization);
        self.store(part, value);
        0
    }

    /// Only a string, or in GNU C a compound literal, sets a whole array.
    fn array(&mut self, part: Part, operand: Operand) -> u64 {
        let span = match operand {
            Operand::Place(place) if self.can_copy_array(part.ty, place) => {
                return self.copy_array(part, place);
            }
            Operand::Place(place) => self.checker.body[place].span,
            Operand::Value(value) => self.checker.body[value].span,
        };
        let checker = &mut *self.checker;
        let given = checker.type_of_operand(operand);
        if !checker.types.is_error(given) {
            let error = Diagnostic::error(
                span,
                format!(
                    "an array of type {} cannot be initialized with {}",
                    checker.quoted(part.ty),
                    checker.quoted(given)
                ),
            );
            checker.report(error.with_note(
                "an array takes a list in braces, or a string literal of its character type",
            ));
        }
        self.has_failed = true;
        0
    }

    fn can_copy_array(&self, ty: Type, source: PlaceId) -> bool {
        let Checker { types, body, symbols, .. } = &*self.checker;
        let elements = types.element(ty).zip(types.element(body[source].ty));
        elements.is_some_and(|((to, _), (from, _))| match body[source].kind {
            _ if self.checker.string_at(source).is_some() => {
                types.is_integer(to) && types.size(to) == types.size(from)
            }
            PlaceKind::Symbol(symbol) if symbols[symbol].name.is_some() => false,
            PlaceKind::Symbol(_) | PlaceKind::Literal(..) => types.compatible_unqualified(to, from),
            _ => false,
        })
    }

    fn copy_array(&mut self, part: Part, source: PlaceId) -> u64 {
        self.clear(part);
        let checker = &mut *self.checker;
        let Some((element, Length::Fixed(mut length))) =
            checker.types.element(checker.body[source].ty)
        else {
            return 0;
        };
        if let Some((_, Length::Fixed(room))) = checker.types.element(part.ty)
            && room < length
        {
            // The terminator of a string may be left out.
            if room + u64::from(checker.string_at(source).is_some()) < length {
                checker.warn(
                    "excess-initializers",
                    checker.body[source].span,
                    format!("the initializer is too long for {}", checker.quoted(part.ty)),
                );
            }
            length = room;
        }
        checker.body.places[source].ty = checker.types.array_of(element, Length::Fixed(length));
        let value = checker.read(source);
        self.store(part, value);
        length
    }

    /// Forgets what earlier items have put into `part`.
    fn clear(&mut self, part: Part) {
        let size = self.checker.types.size(part.ty).filter(|_| part.bits.is_none()).unwrap_or(0);
        let is_untouched = self.repeats.is_empty() && part.offset >= self.end || self.end == 0;
        if !is_untouched && part.offset <= limits::INITIALIZED_SIZE {
            for_each_copy(&self.repeats, part.offset, &mut |offset| {
                self.sink.clear(offset..offset.saturating_add(size))
            });
        }
    }

    fn store(&mut self, part: Part, value: ExprId) {
        if self.has_failed || self.checker.is_invalid(value) {
            return;
        }
        let size = part
            .bits
            .map_or_else(|| self.checker.stored_size(value), |bits| bits.unit_bytes.into());
        self.end = self.end.max(part.offset.saturating_add(size));
        let outcome = if self.end > limits::INITIALIZED_SIZE {
            Err(format!(
                "the initializer reaches past the limit of {} MiB into its object",
                limits::INITIALIZED_SIZE >> 20
            ))
        } else {
            self.sink.put(
                self.checker,
                Store { offset: part.offset, bits: part.bits, value },
                &self.repeats,
            )
        };
        if let Err(message) = outcome {
            self.has_failed = true;
            self.checker.error(self.checker.body[value].span, message);
        }
    }
}
