//! Describes types, symbols and locals for debuggers.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use jib_ir::Module;
use jib_ir::debug::{self, Count, Encoding, Member, Qualifier, SourceType, TypeId};
use jib_syntax::{Name, Names};

use super::abi::{Class, Convention};
use super::{Positions, SymbolMap, with_stack};
use crate::tree::{Body, Definition, Local, Unit};
use crate::types::{IntKind, Length, Qualifiers, Record, RecordKind, Type, TypeKind, Types};

/// Gives each named symbol that the unit defines its declaration.
pub(super) fn describe_symbols(
    unit: &Unit,
    names: &Names,
    positions: &Positions,
    map: &SymbolMap,
    module: &mut Module,
) {
    let mut table = Table { types: &unit.types, names, described: debug::Types::default() };
    let mut declarations = Vec::new();
    for &id in &unit.needed {
        let symbol = &unit.symbols[id];
        let (ty, frame) = match &symbol.definition {
            Definition::Function(body) => (
                unit.types.signature(symbol.ty).map_or(Type::VOID, |signature| signature.result),
                table.frame(symbol.ty, body, positions),
            ),
            Definition::Data(_) => (symbol.ty, debug::Frame::default()),
            Definition::None | Definition::Alias(_) => continue,
        };
        let owner = table.text(symbol.owner.and_then(|owner| unit.symbols[owner].name));
        let name = table.text(symbol.name);
        declarations.extend(name.map(|name| (id, name, table.describe(ty), owner, frame)));
    }
    let types = Arc::new(table.described);
    for (id, name, ty, owner, frame) in declarations {
        let declaration = debug::Declaration { name, ty, owner, types: types.clone(), frame };
        module.symbols[map.get(id)].declaration = Some(Arc::new(declaration));
    }
}

fn type_id(ty: Type) -> Option<TypeId> {
    (ty != Type::VOID).then(|| TypeId(ty.bits()))
}

struct Table<'a> {
    types: &'a Types,
    names: &'a Names,
    described: debug::Types,
}

impl Table<'_> {
    fn text(&self, name: Option<Name>) -> Option<String> {
        name.map(|name| self.names.text(name).to_owned())
    }

    fn frame(&mut self, function: Type, body: &Body, positions: &Positions) -> debug::Frame {
        let scopes = body.scopes.values().map(|scope| debug::Scope {
            parent: scope.parent.map(EntityRef::index),
            start: positions.loc(scope.span),
            end: positions.loc(scope.span.after()),
        });
        let describe = |local: &Local| debug::Local {
            name: self.text(local.name),
            ty: self.describe(local.ty),
            loc: positions.loc(local.span),
            scope: local.scope.index(),
            is_param: false,
            is_indirect: self.types.has_variable_size(local.ty),
        };
        let mut locals: Vec<debug::Local> = body.locals.values().map(describe).collect();
        let convention = Convention::of_function(self.types, function, Some(body));
        for (param, argument) in body.parameters.iter().zip(&convention.arguments) {
            let local = &mut locals[param.index()];
            local.is_param = true;
            local.is_indirect |= matches!(argument.class, Class::Stack | Class::Indirect);
        }
        debug::Frame { scopes: scopes.collect(), locals }
    }

    fn describe(&mut self, ty: Type) -> Option<TypeId> {
        let id = type_id(ty)?;
        if !self.described.contains_key(&id) {
            // A record may lead back to itself, and must then be found.
            self.described.insert(id, SourceType::Pointer(None));
            let description = with_stack(|| self.description(ty));
            self.described.insert(id, description);
        }
        Some(id)
    }

    fn describe_object(&mut self, ty: Type) -> TypeId {
        self.describe(ty).expect("an object is not void")
    }

    fn description(&mut self, ty: Type) -> SourceType {
        let (types, qualifiers) = (self.types, ty.qualifiers());
        let shown = [
            (Qualifiers::CONST, Qualifier::Const),
            (Qualifiers::VOLATILE, Qualifier::Volatile),
            (Qualifiers::RESTRICT, Qualifier::Restrict),
        ];
        if let Some((bit, qualifier)) = shown.into_iter().find(|&(bit, _)| qualifiers.contains(bit))
        {
            return SourceType::Qualified(
                qualifier,
                self.describe(ty.unqualified().with(qualifiers.without(bit))),
            );
        }
        if let Some(alias) = types.alias(ty) {
            return SourceType::Typedef {
                name: self.names.text(alias.name).into(),
                target: self.describe(alias.target),
            };
        }
        let size = types.size(ty).unwrap_or(0);
        let base = |name: String, encoding| SourceType::Base { name, size, encoding };
        match types.kind(ty) {
            TypeKind::Error | TypeKind::Void => {
                SourceType::Typedef { name: "void".into(), target: None }
            }
            TypeKind::NullPointer => SourceType::Pointer(None),
            TypeKind::Int(kind) => {
                base(kind.spelling().into(), encoding(kind, types.is_signed(ty)))
            }
            TypeKind::Float(kind) => base(kind.spelling().into(), Encoding::Float),
            TypeKind::Complex(kind) => {
                base(format!("complex {}", kind.spelling()), Encoding::ComplexFloat)
            }
            TypeKind::Pointer(pointee) => SourceType::Pointer(self.describe(pointee)),
            TypeKind::Vector(lane, _) => {
                let count = Count::Fixed(size / types.size(lane).unwrap_or(1));
                SourceType::Array { element: self.describe_object(lane), count }
            }
            TypeKind::Array(element, length) => {
                let count = match length {
                    Length::Fixed(count) => Count::Fixed(count),
                    Length::Variable(local) => Count::InLocal(local.index()),
                    Length::Unknown | Length::Unspecified => Count::Unknown,
                };
                SourceType::Array { element: self.describe_object(element), count }
            }
            TypeKind::Function(signature) => SourceType::Function {
                result: self.describe(types[signature].result),
                params: types[signature]
                    .parameters
                    .iter()
                    .filter_map(|param| self.describe(param.ty))
                    .collect(),
                is_variadic: types[signature].variadic,
            },
            TypeKind::Record(record) => self.record(&types[record]),
            TypeKind::Enum(id) => SourceType::Enumeration {
                name: self.text(types[id].tag),
                base: self.describe_object(Type::int(types[id].representation)),
                size,
                constants: types[id]
                    .constants
                    .iter()
                    .map(|&(name, value)| (self.names.text(name).into(), value))
                    .collect(),
            },
        }
    }

    fn record(&mut self, record: &Record) -> SourceType {
        let members =
            record.fields.iter().filter(|field| !field.is_padding()).map(|field| Member {
                name: self.text(field.name),
                ty: self.describe_object(field.ty),
                offset: 8 * field.offset + field.bits.map_or(0, |bits| bits.shift.into()),
                width: field.bits.map(|bits| bits.width),
            });
        SourceType::Record {
            members: members.collect(),
            name: self.text(record.tag),
            is_union: record.kind == RecordKind::Union,
            size: record.complete.then_some(record.size),
        }
    }
}

fn encoding(kind: IntKind, is_signed: bool) -> Encoding {
    match (kind.size(), is_signed) {
        _ if kind == IntKind::Bool => Encoding::Boolean,
        (1, true) => Encoding::SignedChar,
        (1, false) => Encoding::UnsignedChar,
        (_, true) => Encoding::Signed,
        (_, false) => Encoding::Unsigned,
    }
}
