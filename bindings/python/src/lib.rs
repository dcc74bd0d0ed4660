//! `brisance._native`. It speaks plain lists and dictionaries, and the package round it makes frames and arrays of them.

mod content;
mod scenario;
mod trials;
mod work;
mod world;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{content::Content, scenario::Scenario, world::World};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
