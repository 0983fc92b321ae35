//! Initialisers (C17 6.7.9).
//!
//! [`cursor`] follows braces and designators and hands each value, with its offset, to a [`Sink`]:
//! an [`Image`] of bytes for a static object, or a set of [`Stores`] for an automatic one.

mod cursor;
mod image;
mod stores;

use jib_syntax::{Span, ast};

use super::Checker;
use super::declaration::Init;
use super::expr::{Operand, Purpose};
use crate::tree::{Data, ExprId, Initializer, LocalId, PlaceKind, Store};
use crate::types::{Length, Type};
use image::Image;
use stores::Stores;

/// The range designators around an item: how many elements each covers, and how far apart.
type Repeats = [(u64, u64)];

/// Where the values go. A later one replaces an earlier one.
trait Sink: Default {
    /// Forgets what has been put into these bytes.
    fn clear(&mut self, bytes: std::ops::Range<u64>);

    /// Takes a store and the copies of it that `repeats` make, or says why it cannot.
    fn put(&mut self, checker: &mut Checker, store: Store, repeats: &Repeats)
    -> Result<(), String>;
}

/// Calls `visit` with the offset of each copy that `repeats` make of the part at `last`.
fn for_each_copy(repeats: &Repeats, last: u64, visit: &mut impl FnMut(u64)) {
    match repeats.split_first() {
        None => visit(last),
        Some((&(count, stride), inner)) => {
            (0..count).rev().for_each(|back| for_each_copy(inner, last - back * stride, visit));
        }
    }
}

impl Checker<'_> {
    /// The contents of a static object, and its type, which an array's initialiser may complete.
    pub fn static_initializer(&mut self, ty: Type, initializer: Init) -> (Type, Data) {
        let outer = std::mem::replace(&mut self.in_static_initializer, true);
        let (ty, image) = cursor::fill::<Image>(self, ty, initializer);
        self.in_static_initializer = outer;
        (ty, image.into_data())
    }

    /// Checks the initialiser of `local`, and completes its type.
    pub fn initialize_local(&mut self, local: LocalId, initializer: Init) -> Initializer {
        let (ty, span) = (self.body[local].ty, self.body[local].span);
        if self.types.is_scalar(ty)
            && let Init::Written(ast::Initializer::Expr(expr)) = initializer
        {
            let value = self.value(expr);
            let value = self.coerce(value, ty, Purpose::Initialization);
            return self.store_list(false, [Store { offset: 0, bits: None, value }]);
        }
        if self.types.has_variable_size(ty) {
            let is_empty = |list: ast::InitializerListId| self.tree[list].items.is_empty();
            if !matches!(initializer, Init::Written(ast::Initializer::List(list)) if is_empty(list))
            {
                self.error(span, "a variable-length array can be initialized only by '{}'");
            }
            return self.store_list(true, []);
        }
        let (ty, stores) = cursor::fill::<Stores>(self, ty, initializer);
        self.body.locals[local].ty = ty;
        stores.finish(self, ty, span)
    }

    pub fn store_list(
        &mut self,
        zero_first: bool,
        stores: impl IntoIterator<Item = Store>,
    ) -> Initializer {
        let start = self.body.stores.len();
        self.body.stores.extend(stores);
        Initializer::new(zero_first, start..self.body.stores.len())
    }

    /// C17 6.5.2.5.
    pub fn compound_literal(
        &mut self,
        ty: ast::TypeNameId,
        list: ast::InitializerListId,
        span: Span,
    ) -> Operand {
        let (ty, lengths) = self.evaluated_type_name(ty);
        if self.types.has_variable_size(ty) {
            return Operand::Value(
                self.fail(span, "a compound literal cannot be a variable-length array"),
            );
        }
        if !self.types.is_complete(ty)
            && !matches!(self.types.element(ty), Some((_, Length::Unknown)))
        {
            self.incomplete(ty, span, "compound literal has");
            return Operand::Value(self.invalid(span));
        }
        let initializer = Init::Written(ast::Initializer::List(list));
        if self.needs_constant() && self.dead_depth == 0 {
            let (ty, data) = self.static_initializer(ty, initializer);
            let symbol = self.new_literal(ty, span, Data::default());
            self.set_data(symbol, data);
            return Operand::Place(self.place(PlaceKind::Symbol(symbol), ty, span));
        }
        let local = self.new_local(None, ty, span);
        let initializer = self.initialize_local(local, initializer);
        self.verify_local_size(local);
        let ty = self.body[local].ty;
        let literal = self.place(PlaceKind::Literal(local, initializer), ty, span);
        if lengths.is_empty() {
            return Operand::Place(literal);
        }
        let address = self.address(literal, ty, span);
        let address = self.after(lengths, address);
        Operand::Place(self.object_at(address, ty))
    }

    /// The size of what `value` stores.
    fn stored_size(&self, value: ExprId) -> u64 {
        self.types.size(self.body[value].ty).unwrap_or(0)
    }
}
