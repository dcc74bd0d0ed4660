//! Trees to bytecode, and bytecode to one table for each set of props.

mod compiler;
mod dialect;
mod link;
mod pattern;
mod statement;

pub use compiler::{Compiler, HostWord, HostWords};
pub use link::{Chain, Linkage, LinkedHandler};
pub use pattern::{Handler, Parameter, Pattern, Rules, pattern_name};
