//! Bytecode, and the interpreter that runs it against a [`Host`].

mod interpreter;
mod program;

pub use interpreter::{Host, Site, dispatch, run};
pub(crate) use program::Rung;
pub use program::{Address, Branch, Note, Op, Program, TagSet};
