//! SDL's syntax: the lexer, the macros, and the tree that they leave.

mod braces;
mod call;
mod expand;
mod lexer;
mod tree;

pub use expand::{Override, Reader};
pub use lexer::parse_number;
pub use tree::{Node, Nodes, Tree};
