//! Where text comes from, and how to point at it: files, overlays, encodings, places, diagnostics.

mod diagnostic;
mod disk;
mod encoding;
mod file;
mod place;
mod resources;

pub use diagnostic::{Diagnostic, Diagnostics, Severity, decimal_comma, did_you_mean, printable};
pub use disk::{Disk, real};
pub use encoding::{decode, decode_western};
pub(crate) use file::too_large;
pub use file::{File, FileError};
pub(crate) use place::{Expansion, Sources, Span};
pub use place::{Place, Text};
pub use resources::Resources;
