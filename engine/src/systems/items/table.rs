//! The belongings of all entities.

use brisance_rules::Symbol;

use super::hands::Hands;
use super::inventory::Inventory;
use super::uses::Handling;
use crate::entity::{Entity, EntityId, PerEntity};

#[derive(Clone, Default)]
pub struct Items(pub PerEntity<Belongings>);

/// What one entity has put away, and what it is doing with its hands.
#[derive(Clone, Default)]
pub struct Belongings {
    pub inventory: Inventory,
    pub hands: Hands,
}

impl Items {
    /// Each item in an entity's inventory, and how many there are.
    pub fn inventory(&self, id: EntityId) -> &[(Symbol, u32)] {
        self.0.get(id).map_or(&[], |own| own.inventory.as_slice())
    }

    pub fn count(&self, id: EntityId, item: Symbol) -> u32 {
        self.0.get(id).map_or(0, |own| own.inventory.count(item))
    }

    pub fn handling<'a>(&'a mut self, id: EntityId, entity: &'a Entity) -> Handling<'a> {
        let Belongings { inventory, hands } = self.0.entry(id);
        Handling::new(entity, inventory, hands)
    }
}
