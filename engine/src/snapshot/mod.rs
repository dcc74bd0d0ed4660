//! A world as bytes, and back.
//!
//! `v1` has the records of format 1, which every later release has to read. They name no running type, and `convert`
//! translates between the two. The caches are what else it takes to go on bit for bit. They are of use to one
//! `SIM_VERSION` only.

mod bookmarks;
mod caches;
mod convert;
mod envelope;
mod file;
mod soundness;
pub mod v1;

pub use convert::Stored;
#[cfg(feature = "kernels")]
pub use envelope::Envelope;
pub use envelope::{damage, refusal};
pub use file::Snapshot;
