//! Where text comes from, and how to point at it: files, overlays, encodings, places, diagnostics.

mod characters;
mod diagnostic;
mod disk;
mod encoding;
mod file;
mod findings;
mod folder;
mod pak;
mod place;
mod resources;

pub use characters::{as_seen, invisible_name, odd_character, odd_character_in};
pub use diagnostic::{Diagnostic, Severity, decimal_comma, did_you_mean, listed, printable, with_decimal_point};
pub use disk::{Disk, real};
pub use encoding::{decode, decode_western};
pub(crate) use file::too_large;
pub use file::{File, FileError};
pub use findings::Diagnostics;
pub(crate) use place::{Expansion, Sources, Span};
pub use place::{Place, Text};
pub use resources::{Origin, Resources};
