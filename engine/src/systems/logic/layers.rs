//! Named groups of entities, and the order in which they are updated.

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;

use crate::entity::{Entities, Entity, EntityId, Marks};
use crate::error::Outcome;
use crate::model::{Layer, name_matches};

const MAX_LAYERS: usize = 10_000;

/// The layers of a level. Each entity knows which layer it is in.
#[derive(Clone, Default)]
pub struct Layers {
    /// Sorted by z-order, and then by age.
    layers: Vec<Layer>,
    filling: Option<Symbol>,
}

impl Layers {
    /// The layers of a snapshot, in the order of [`Self::all`].
    pub fn restore(layers: Vec<Layer>, filling: Option<Symbol>) -> Self {
        Self { layers, filling }
    }

    /// The layers by z-order, and then by age.
    pub fn all(&self) -> &[Layer] {
        &self.layers
    }

    /// The layer that new entities are put into.
    pub fn filling(&self) -> Option<Symbol> {
        self.filling
    }

    /// Chooses the layer that new entities are put into, and returns the one chosen before.
    pub fn set_filling(&mut self, layer: Option<Symbol>) -> Option<Symbol> {
        std::mem::replace(&mut self.filling, layer)
    }

    /// The z-order of an entity's layer, or 0 if it is in none.
    #[inline]
    pub fn z_order(&self, entity: &Entity) -> i32 {
        entity.layer.and_then(|name| self.get(name)).map_or(0, |layer| layer.z_order)
    }

    pub fn get(&self, name: Symbol) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.name == name)
    }

    /// The names of the layers that match a pattern.
    pub fn matching(&self, pattern: &str) -> Vec<Symbol> {
        self.layers.iter().map(|layer| layer.name).filter(|name| name_matches(pattern, name.as_str())).collect()
    }

    /// The names of the layers that a change of state drops.
    pub fn local(&self) -> Vec<Symbol> {
        self.layers.iter().filter(|layer| !layer.is_global).map(|layer| layer.name).collect()
    }

    /// The live entities of a layer, oldest first.
    pub fn members(entities: &Entities, name: Symbol) -> Vec<EntityId> {
        let own = entities.iter().filter(|(_, entity)| entity.layer == Some(name) && !entity.is(Marks::DELETED));
        let mut members: Vec<_> = own.map(|(id, _)| id).collect();
        members.sort_unstable_by_key(|&id| entities[id].serial);
        members
    }

    /// Fails if the world has as many layers as it can hold.
    pub fn check_room(&self) -> Outcome {
        if self.layers.len() >= MAX_LAYERS {
            return Err(Diagnostic::error("limit", format!("a world holds {MAX_LAYERS} layers at most")).into());
        }
        Ok(())
    }

    /// Adds a layer after the others of its z-order.
    pub fn add(&mut self, layer: Layer) {
        let index = self.layers.partition_point(|known| known.z_order <= layer.z_order);
        self.layers.insert(index, layer);
    }

    /// Changes a layer, and moves it to the place that its z-order now gives it.
    pub fn change(&mut self, name: Symbol, change: impl FnOnce(&mut Layer)) {
        if let Some(layer) = self.layers.iter_mut().find(|layer| layer.name == name) {
            change(layer);
            self.layers.sort_by_key(|layer| layer.z_order);
        }
    }

    /// Returns whether there was such a layer.
    pub fn remove(&mut self, name: Symbol) -> bool {
        let count = self.layers.len();
        self.layers.retain(|layer| layer.name != name);
        self.layers.len() < count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layers(z_orders: &[(&str, i32)]) -> Layers {
        let mut layers = Layers::default();
        for &(name, z_order) in z_orders {
            layers.add(Layer { z_order, ..Layer::new(name.into()) });
        }
        layers
    }

    fn names(symbols: Vec<Symbol>) -> Vec<String> {
        symbols.iter().map(|name| name.folded().to_owned()).collect()
    }

    #[test]
    fn layers_stay_sorted_by_z_order_and_then_by_age() {
        let mut layers = layers(&[("hud", 5), ("town", 0), ("cave", 0), ("sky", -1)]);
        assert_eq!(names(layers.matching("*")), ["sky", "town", "cave", "hud"]);
        layers.change("sky".into(), |layer| layer.z_order = 9);
        assert_eq!(names(layers.matching("*")), ["town", "cave", "hud", "sky"]);
    }

    #[test]
    fn a_global_layer_outlasts_a_state() {
        let mut layers = layers(&[("hud", 0), ("town", 0)]);
        layers.change("hud".into(), |layer| layer.is_global = true);
        assert_eq!(names(layers.local()), ["town"]);
        assert!(layers.remove("town".into()));
        assert!(!layers.remove("town".into()));
    }
}
