//! What each item marker of a clip does.

use brisance_rules::Symbol;

use super::hands::Hands;
use super::inventory::Inventory;
use super::slots::{FIGHT_MODE, HOLSTERS, Holster, LEFT_HAND, RIGHT_HAND, slot_key, stored_name};
use crate::entity::Entity;
use crate::model::{Arm, Clip, ItemAction};

/// One result of handling items. They are to be carried out in the order in which they are returned.
#[derive(Clone, Debug, PartialEq)]
pub enum ItemChange {
    /// The entity is to store a new item for a slot, or a new fight mode.
    Store { key: Symbol, value: Option<Symbol> },
    /// The inventory now holds so many of the item.
    Count { item: Symbol, count: u32 },
    /// The sound of a weapon that is drawn or put away.
    Sound(String),
    /// The clip that is to follow a change of fight mode, if the entity has it.
    Stance(Symbol),
    /// The left hand has let go of this torch.
    TorchDropped(Symbol),
    /// The clip was to take an item from the inventory, and there is none.
    NothingToInsert,
}

/// The work of one marker on one entity. It reads the slots as they will be once its changes have been stored.
pub struct Handling<'a> {
    entity: &'a Entity,
    inventory: &'a mut Inventory,
    hands: &'a mut Hands,
    changes: Vec<ItemChange>,
}

impl<'a> Handling<'a> {
    pub fn new(entity: &'a Entity, inventory: &'a mut Inventory, hands: &'a mut Hands) -> Self {
        Self { entity, inventory, hands, changes: Vec::new() }
    }

    pub fn pass_marker(mut self, clip: &Clip, action: ItemAction) -> Vec<ItemChange> {
        if matches!(
            action,
            ItemAction::Create { .. } | ItemAction::Insert(_) | ItemAction::PutTorchAway { drops: false }
        ) {
            self.hands.busy_with = Some((clip.layer, clip.scheme().into()));
        }
        match action {
            ItemAction::Create { slot, item } => self.create(slot, item),
            ItemAction::Insert(slot) => self.insert_chosen(slot),
            ItemAction::Remove => self.empty_slots(self.hands.inserted),
            ItemAction::Destroy => self.destroy_inserted(),
            ItemAction::Exchange { slot, item } => self.exchange(slot, item),
            ItemAction::Swap(first, second) => self.swap(first, second),
            ItemAction::FightMode(mode) => self.set_fight_mode(clip, mode),
            ItemAction::PlaceMunition(slot) => self.place_munition(slot),
            ItemAction::RemoveMunition => self.empty_slots(self.hands.munition),
            ItemAction::DrawSound { draws } => self.sound_weapon(draws),
            ItemAction::PutTorchAway { drops } => self.put_torch_away(drops),
        }
        self.changes
    }

    /// Puts every item of the use back where it belongs.
    pub fn finish_use(mut self) -> Vec<ItemChange> {
        self.empty_slots(self.hands.inserted.into_iter().chain(self.hands.created.clone()));
        if let Some(torch) = self.hands.stowed_torch.take()
            && self.inventory.count(torch) > 0
            && self.item_in(LEFT_HAND.into()).is_none()
        {
            self.take_out(torch, LEFT_HAND.into());
        }
        self.hands.busy_with = None;
        self.changes
    }

    fn create(&mut self, slot: Symbol, item: Symbol) {
        self.empty_slot(slot);
        self.fill(slot, Some(item));
        self.hands.created.push(slot);
    }

    fn insert_chosen(&mut self, slot: Symbol) {
        self.empty_slots(self.hands.inserted);
        let Some(item) = self.hands.chosen.filter(|&item| self.inventory.count(item) > 0) else {
            return self.changes.push(ItemChange::NothingToInsert);
        };
        self.empty_slot(slot);
        self.take_out(item, slot);
        self.hands.inserted = Some(slot);
    }

    fn destroy_inserted(&mut self) {
        if let Some(slot) = self.hands.inserted.take() {
            self.fill(slot, None);
        }
    }

    fn exchange(&mut self, slot: Symbol, item: Symbol) {
        if self.item_in(slot).is_some() {
            self.fill(slot, Some(item));
        }
    }

    fn swap(&mut self, first: Symbol, second: Symbol) {
        let held = self.fill(first, self.item_in(second));
        self.fill(second, held);
        self.hands.swap(first, second);
    }

    fn set_fight_mode(&mut self, clip: &Clip, mode: Symbol) {
        // Scripts write `1hs` and `2hs` for the modes whose clips are named `1h` and `2h`.
        let mode = mode.folded().strip_suffix('s').filter(|short| short.ends_with('h')).unwrap_or(mode.folded());
        if let Some(holster) = self.stored(FIGHT_MODE.into()).and_then(|before| Holster::of_mode(before.folded())) {
            self.empty_slots(self.hands.munition);
            self.swap(holster.slot.into(), holster.hand.into());
        }
        if let Some(holster) = Holster::of_mode(mode) {
            self.empty_slot(holster.hand.into());
            self.swap(holster.slot.into(), holster.hand.into());
        }
        self.store(FIGHT_MODE.into(), (!mode.is_empty()).then(|| mode.into()));
        if clip.next.is_none() {
            self.changes.push(ItemChange::Stance(Symbol::new(&format!("s_{mode}"))));
        }
    }

    fn place_munition(&mut self, slot: Symbol) {
        let munition = self.weapon_in([RIGHT_HAND, LEFT_HAND]).and_then(|weapon| weapon.munition);
        self.empty_slots(self.hands.munition);
        self.empty_slot(slot);
        self.fill(slot, Some(munition.unwrap_or("munition".into())));
        self.hands.munition = Some(slot);
    }

    fn sound_weapon(&mut self, draws: bool) {
        let slots = [RIGHT_HAND, LEFT_HAND].into_iter().chain(HOLSTERS.iter().map(|holster| holster.slot));
        let material = if self.weapon_in(slots).is_some_and(|weapon| weapon.is_wooden) { "WO" } else { "ME" };
        let motion = if draws { "Draw" } else { "Undraw" };
        self.changes.push(ItemChange::Sound(format!("{motion}Sound_{material}.wav")));
    }

    fn put_torch_away(&mut self, drops: bool) {
        let hand = LEFT_HAND.into();
        let Some(torch) = self.item_in(hand).filter(|item| item.folded().contains("torch")) else { return };
        if drops {
            self.fill(hand, None);
            self.changes.push(ItemChange::TorchDropped(torch));
        } else {
            self.empty_slot(hand);
            self.hands.stowed_torch = Some(torch);
        }
    }

    /// The first item in one of the slots that the kind knows as a weapon.
    fn weapon_in(&self, slots: impl IntoIterator<Item = &'static str>) -> Option<&'a Arm> {
        slots.into_iter().find_map(|slot| self.entity.kind().repertoire.arm(self.item_in(slot.into())?))
    }

    /// Moves one item from the inventory into a slot.
    fn take_out(&mut self, item: Symbol, slot: Symbol) {
        self.add(item, -1);
        self.fill(slot, Some(item));
    }

    /// Moves the item in a slot into the inventory, unless it was there only for show.
    fn empty_slot(&mut self, slot: Symbol) {
        let is_for_show = self.hands.release(slot);
        if let Some(item) = self.fill(slot, None)
            && !is_for_show
        {
            self.add(item, 1);
        }
    }

    fn empty_slots(&mut self, slots: impl IntoIterator<Item = Symbol>) {
        slots.into_iter().for_each(|slot| self.empty_slot(slot));
    }

    fn add(&mut self, item: Symbol, change: i64) {
        let count = self.inventory.add(item, change);
        self.changes.push(ItemChange::Count { item, count });
    }

    fn item_in(&self, slot: Symbol) -> Option<Symbol> {
        self.stored(slot_key(slot))
    }

    /// Returns what was in the slot before.
    fn fill(&mut self, slot: Symbol, item: Option<Symbol>) -> Option<Symbol> {
        self.store(slot_key(slot), item)
    }

    fn stored(&self, wanted: Symbol) -> Option<Symbol> {
        let latest = self.changes.iter().rev().find_map(|change| match *change {
            ItemChange::Store { key, value } if key == wanted => Some(value),
            _ => None,
        });
        latest.unwrap_or_else(|| stored_name(self.entity, wanted))
    }

    /// Returns what was stored before.
    fn store(&mut self, key: Symbol, value: Option<Symbol>) -> Option<Symbol> {
        let before = self.stored(key);
        if before != value {
            self.changes.push(ItemChange::Store { key, value });
        }
        before
    }
}
