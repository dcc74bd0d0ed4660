//! Reading the meshes that a replay draws.

use std::sync::Arc;

use brisance_rules::source::Diagnostics;
use rustc_hash::FxHashMap;

use crate::formats::Catalog;
use crate::model::{Mesh, View};

/// Reads each mesh once, however many entities have it.
pub struct ViewReader<'c> {
    catalog: &'c Catalog,
    meshes: FxHashMap<*const View, Option<Arc<Mesh>>>,
    pub faults: Diagnostics,
}

impl<'c> ViewReader<'c> {
    pub fn new(catalog: &'c Catalog) -> Self {
        Self { catalog, meshes: FxHashMap::default(), faults: Diagnostics::default() }
    }

    /// `None` if the file is missing, empty or damaged.
    pub fn mesh(&mut self, view: &View) -> Option<Arc<Mesh>> {
        let Self { catalog, meshes, faults } = self;
        let read = || faults.accept(catalog.view(view).map_err(|fault| *fault)).flatten().map(Arc::new);
        meshes.entry(view).or_insert_with(read).clone()
    }
}
