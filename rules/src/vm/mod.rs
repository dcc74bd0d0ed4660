//! Bytecode, the interpreter that runs it against a [`Host`], and the shortcuts that spare it most of the way.

mod interpreter;
mod program;
mod shortcut;
mod survey;
mod threshold;

pub use interpreter::{Host, Resumption, Site, dispatch, resume, run};
pub(crate) use program::Rung;
pub use program::{Address, Branch, Note, Op, Program, TagSet};
pub use shortcut::{Exit, Occasion, Shortcut};
pub use survey::LONGEST_SHORTCUT;
pub(crate) use survey::survey;
pub(crate) use threshold::threshold;
