//! What one system knows of some of the entities.

use rustc_hash::FxHashMap;

use super::arena::EntityId;

/// A system's own data, by entity. It can't be iterated, so that no hash map's order decides anything.
#[derive(Clone)]
pub struct PerEntity<T>(FxHashMap<EntityId, T>);

impl<T> Default for PerEntity<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T> PerEntity<T> {
    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&T> {
        self.0.get(&id)
    }

    #[inline]
    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut T> {
        self.0.get_mut(&id)
    }

    /// The entity's row, which is added if it has none.
    pub fn entry(&mut self, id: EntityId) -> &mut T
    where
        T: Default,
    {
        self.0.entry(id).or_default()
    }

    pub fn insert(&mut self, id: EntityId, row: T) {
        self.0.insert(id, row);
    }

    pub fn remove(&mut self, id: EntityId) -> Option<T> {
        self.0.remove(&id)
    }
}
