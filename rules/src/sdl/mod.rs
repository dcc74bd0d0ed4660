//! SDL's syntax: the lexer, the macros, and the tree that they leave.

mod braces;
mod call;
mod expand;
mod forecast;
mod gaps;
mod lexer;
mod problems;
mod reader;
mod recipe;
mod tree;

pub use gaps::{Gap, Wanted};
pub use lexer::{Kind as TokenKind, parse_german_number, parse_number, scan};
pub use reader::{Override, Reader};
pub use recipe::{Macro, Recipe};
pub use tree::{Node, Nodes, Tree};
