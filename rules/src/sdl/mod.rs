//! SDL's syntax: the lexer, the macros, and the tree that they leave.

mod braces;
mod call;
mod expand;
mod forecast;
mod lexer;
mod reader;
mod tree;

pub use lexer::{Kind as TokenKind, parse_number, scan};
pub use reader::{Override, Reader};
pub use tree::{Node, Nodes, Tree};
