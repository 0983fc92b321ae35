//! The syntax tree: what the source says, before any name or type is resolved.
//!
//! Nodes live in the arenas of a [`Tree`] and refer to each other by index, so dropping a deep
//! tree does not recurse. Each function body has a tree of its own, which lets bodies be parsed
//! in parallel and freed one by one. An id means something only in the tree that it came from.
//!
//! Chains such as `a + b + c + ...` or `p->next->next->...` are as deep as they are long, and
//! may go far beyond the limit on nesting. Labels, `else if` and commas come as flat lists.

mod declaration;
mod expression;
mod statement;

use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};

pub use declaration::*;
pub use expression::*;
pub use statement::*;

use crate::{Name, Pragma, Span};

/// A parsed source file.
#[derive(Debug, Default)]
pub struct TranslationUnit {
    /// The nodes outside function bodies.
    pub tree: Tree,
    /// The file's declarations, in source order.
    pub items: Vec<ExternalDeclaration>,
}

/// What may stand at file scope.
#[derive(Debug)]
pub enum ExternalDeclaration {
    /// Declares objects, functions, typedef names or tags.
    Declaration(Declaration),
    /// Defines a function.
    Function(Box<FunctionDefinition>),
    /// `_Static_assert(...);`
    StaticAssert(StaticAssert),
    /// `asm("...");`
    Asm(Span),
    /// A pragma other than `pack`, which each [`RecordSpecifier`] holds for itself.
    Pragma(Pragma, Span),
}

/// A function with its body. All but [`FunctionDefinition::body`] refers to the unit's tree.
#[derive(Debug)]
pub struct FunctionDefinition {
    /// What stands before the declarator.
    pub specifiers: Specifiers,
    /// Its first derivation is a function.
    pub declarator: Declarator,
    /// The declarations between the `)` and the `{` of a K&R definition.
    pub old_style_parameters: Vec<Declaration>,
    /// The statements.
    pub body: Body,
}

/// The body of a function.
#[derive(Debug, Default)]
pub struct Body {
    /// The nodes of this body alone.
    pub tree: Tree,
    /// The outermost block's contents, which share a scope with the parameters.
    pub statements: Vec<StmtId>,
    /// The closing brace.
    pub end: Span,
}

/// A name where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identifier {
    /// The spelling.
    pub name: Name,
    /// Where it stands.
    pub span: Span,
}

macro_rules! arenas {
    ($($arena:ident: $id:ident => $node:ident, $add:ident;)*) => {
        /// The arenas that hold the nodes. Index it with any id.
        #[derive(Debug, Default)]
        pub struct Tree {
            $($arena: PrimaryMap<$id, $node>,)*
        }

        $(
            #[doc = concat!("Names one [`", stringify!($node), "`] of a [`Tree`].")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            pub struct $id(u32);
            entity_impl!($id);

            impl Index<$id> for Tree {
                type Output = $node;

                fn index(&self, id: $id) -> &$node {
                    &self.$arena[id]
                }
            }

            impl Tree {
                #[doc = concat!("Stores one [`", stringify!($node), "`].")]
                pub(crate) fn $add(&mut self, node: $node) -> $id {
                    self.$arena.push(node)
                }
            }
        )*
    };
}

arenas! {
    expressions: ExprId => Expr, add_expr;
    statements: StmtId => Stmt, add_stmt;
    type_names: TypeNameId => TypeName, add_type_name;
    records: RecordId => RecordSpecifier, add_record;
    enums: EnumId => EnumSpecifier, add_enum;
    parameter_lists: ParametersId => Parameters, add_parameters;
    initializer_lists: InitializerListId => InitializerList, add_initializer_list;
}
