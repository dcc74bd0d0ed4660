//! Recording a run, for someone to look at afterwards. The recorder only reads the journal and the entities.

mod cast;
mod data;
mod energy;
mod looks;
mod moments;
mod recorder;
mod track;

pub use data::*;
pub(crate) use recorder::Recorder;
