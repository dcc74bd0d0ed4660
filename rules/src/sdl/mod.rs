//! SDL's syntax: the lexer, the macros, and the tree that they leave.

mod braces;
mod call;
mod expand;
mod lexer;
mod tree;

pub use expand::{Override, Reader};
pub use lexer::{Kind as TokenKind, parse_number, scan};
pub use tree::{Node, Nodes, Tree};
