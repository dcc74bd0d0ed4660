//! Items going between an inventory, the slots of a model, and the world.

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use serde::{Deserialize, Serialize};

use super::Playback;
use crate::model::{Clip, Deed, ItemDeed};
use crate::physics::BodyState;
use crate::world::{EntityId, Outcome, World};

pub const RIGHT_HAND: &str = "ZS_RIGHTHAND";
pub const LEFT_HAND: &str = "ZS_LEFTHAND";
/// Each fight mode that has a weapon, where that is kept, and the hand that takes it.
const HOLSTERS: [(&str, &str, &str); 4] = [
    ("1h", "ZS_SWORD", RIGHT_HAND),
    ("2h", "ZS_LONGSWORD", RIGHT_HAND),
    ("bow", "ZS_BOW", LEFT_HAND),
    ("cbow", "ZS_CROSSBOW", RIGHT_HAND),
];

/// What a use of an item has under way. A use is the clips of one scheme on one layer.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Hands {
    /// What the next `DEF_INSERT_ITEM` takes.
    pub chosen: Option<Symbol>,
    /// The layer and the scheme of the use.
    pub busy_with: Option<(Option<i32>, Symbol)>,
    /// The slot that has an item from the inventory, and those that have one only for this use.
    pub inserted: Option<Symbol>,
    pub created: Vec<Symbol>,
    pub stowed_torch: Option<Symbol>,
    pub munition: Option<Symbol>,
}

fn key_of(slot: Symbol) -> Symbol {
    Symbol::new(&format!("slot {}", slot.as_str().to_uppercase()))
}

impl World {
    fn hands(&mut self, id: EntityId) -> &mut Hands {
        self.entities[id].rare_mut().hands.get_or_insert_default()
    }

    pub(super) fn in_slot(&self, id: EntityId, slot: Symbol) -> Option<Symbol> {
        self.entities[id].stored(key_of(slot))
    }

    /// Returns what was in it.
    pub(in crate::world) fn fill_slot(&mut self, id: EntityId, slot: Symbol, item: Option<Symbol>) -> Option<Symbol> {
        let before = self.in_slot(id, slot);
        self.store(id, key_of(slot), item);
        before
    }

    /// What it held goes into the inventory, unless that was there only for a use.
    fn make_room(&mut self, id: EntityId, slot: Symbol) {
        let hands = self.hands(id);
        let is_passing = hands.created.contains(&slot) || hands.munition.take_if(|held| *held == slot).is_some();
        hands.created.retain(|&known| known != slot);
        hands.inserted.take_if(|held| *held == slot);
        self.fill_slot(id, slot, None).filter(|_| !is_passing).into_iter().for_each(|item| self.add_items(id, item, 1));
    }

    pub(in crate::world) fn choose_item(&mut self, id: EntityId, item: Symbol) {
        self.hands(id).chosen = Some(item);
    }

    pub(super) fn handle_item(&mut self, id: EntityId, clip: &Clip, deed: ItemDeed) -> Outcome {
        if matches!(deed, ItemDeed::Create { .. } | ItemDeed::Insert(_) | ItemDeed::PutTorchAway { drops: false }) {
            self.hands(id).busy_with = Some((clip.layer, clip.scheme().into()));
        }
        match deed {
            ItemDeed::Create { slot, item } => {
                self.make_room(id, slot);
                self.fill_slot(id, slot, Some(item));
                self.hands(id).created.push(slot);
            }
            ItemDeed::Insert(slot) => self.insert_item(id, slot, clip),
            ItemDeed::Remove => self.hands(id).inserted.into_iter().for_each(|slot| self.make_room(id, slot)),
            ItemDeed::Destroy => {
                self.hands(id).inserted.take().into_iter().for_each(|slot| _ = self.fill_slot(id, slot, None))
            }
            ItemDeed::Exchange { slot, item } => {
                _ = self.in_slot(id, slot).map(|_| self.fill_slot(id, slot, Some(item)))
            }
            ItemDeed::Swap(first, second) => self.swap_slots(id, first, second),
            ItemDeed::FightMode(mode) => self.set_fight_mode(id, clip, mode),
            ItemDeed::PlaceMunition(slot) => {
                let munition = self.weapon_in_hand(id).and_then(|weapon| weapon.munition).unwrap_or("munition".into());
                self.hands(id).munition.into_iter().chain([slot]).for_each(|slot| self.make_room(id, slot));
                self.fill_slot(id, slot, Some(munition));
                self.hands(id).munition = Some(slot);
            }
            ItemDeed::RemoveMunition => self.hands(id).munition.into_iter().for_each(|slot| self.make_room(id, slot)),
            ItemDeed::DrawSound { draws } => {
                let is_wooden = self
                    .weapon_in_hand(id)
                    .or_else(|| self.weapon_in(id, HOLSTERS.map(|(_, holster, _)| holster)))
                    .is_some_and(|weapon| weapon.is_wooden);
                let sound = format!(
                    "{}Sound_{}.wav",
                    if draws { "Draw" } else { "Undraw" },
                    if is_wooden { "WO" } else { "ME" }
                );
                self.give_cue(id, "sfx", &[&sound]);
            }
            ItemDeed::PutTorchAway { drops } => self.put_torch_away(id, drops)?,
        }
        Ok(())
    }

    fn insert_item(&mut self, id: EntityId, slot: Symbol, clip: &Clip) {
        self.hands(id).inserted.into_iter().for_each(|slot| self.make_room(id, slot));
        let Some(item) = self.hands(id).chosen.filter(|&item| self.count_of(id, item) > 0) else {
            let entity = &self.entities[id];
            return self.journal.warn("no-item", clip.name, || {
                let help = "before it plays, `use_item` has to name an item of its inventory".to_owned();
                let message = format!("`{}` has no item for \"{}\" to insert", entity.name, clip.name);
                Diagnostic::error("no-item", message).at(entity.kind().place.clone()).help(help)
            });
        };
        self.make_room(id, slot);
        self.add_items(id, item, -1);
        self.fill_slot(id, slot, Some(item));
        self.hands(id).inserted = Some(slot);
    }

    fn swap_slots(&mut self, id: EntityId, first: Symbol, second: Symbol) {
        let held = self.fill_slot(id, first, self.in_slot(id, second));
        self.fill_slot(id, second, held);
        let Hands { inserted, created, munition, .. } = self.hands(id);
        for slot in inserted.iter_mut().chain(created).chain(munition).filter(|slot| [first, second].contains(slot)) {
            *slot = if *slot == first { second } else { first };
        }
    }

    fn weapon_in_hand(&self, id: EntityId) -> Option<crate::model::Arm> {
        self.weapon_in(id, [RIGHT_HAND, LEFT_HAND])
    }

    fn weapon_in<const N: usize>(&self, id: EntityId, slots: [&str; N]) -> Option<crate::model::Arm> {
        slots
            .into_iter()
            .find_map(|slot| self.entities[id].kind().repertoire.arm(self.in_slot(id, slot.into())?))
            .copied()
    }

    fn set_fight_mode(&mut self, id: EntityId, clip: &Clip, mode: Symbol) {
        let mode = mode.folded().strip_suffix('s').filter(|short| short.ends_with('h')).unwrap_or(mode.folded());
        let holster = |mode: &str| {
            HOLSTERS
                .into_iter()
                .find(|(known, ..)| *known == mode)
                .map(|(_, holster, hand)| [holster, hand].map(Symbol::new))
        };
        if let Some([holster, hand]) =
            self.entities[id].stored("fight_mode".into()).and_then(|before| holster(before.folded()))
        {
            self.hands(id).munition.into_iter().for_each(|slot| self.make_room(id, slot));
            self.swap_slots(id, holster, hand);
        }
        if let Some([holster, hand]) = holster(mode) {
            self.make_room(id, hand);
            self.swap_slots(id, holster, hand);
        }
        self.store(id, "fight_mode".into(), (!mode.is_empty()).then(|| mode.into()));
        let stance = Symbol::new(&format!("s_{mode}"));
        if clip.next.is_none() && self.clip(id, stance).is_some() {
            self.playback(id, clip.name)
                .into_iter()
                .for_each(|playback| playback.queued = playback.queued.or(Some(stance)));
        }
    }

    /// One that is dropped becomes an entity, if a kind has its name.
    fn put_torch_away(&mut self, id: EntityId, drops: bool) -> Outcome {
        let Some(torch) = self.in_slot(id, LEFT_HAND.into()).filter(|item| item.folded().contains("torch")) else {
            return Ok(());
        };
        if !drops {
            self.make_room(id, LEFT_HAND.into());
            self.hands(id).stowed_torch = Some(torch);
            return Ok(());
        }
        self.fill_slot(id, LEFT_HAND.into(), None);
        self.give_cue(id, "drop", &[torch.as_str()]);
        let Some(blueprint) = self.find_kind(torch) else { return Ok(()) };
        let pose = self.limb_pose(id, LEFT_HAND.into());
        let dropped = self.create_child(id, blueprint, BodyState { pose, ..BodyState::default() })?;
        self.announce(dropped)
    }

    /// A clip is over, or broken off. If its use is over with it, every item goes back to where it belongs.
    pub(super) fn leave_clip(&mut self, id: EntityId, playback: &Playback, next: Option<&Clip>) -> Outcome {
        let Some((layer, scheme)) = self.entities[id].rare().hands.as_ref().and_then(|hands| hands.busy_with) else {
            return Ok(());
        };
        let goes_on = next.is_some_and(|next| {
            next.scheme() == scheme.folded()
                && (next.name != playback.clip.name || playback.passed > next.markers.len())
        });
        if layer != playback.clip.layer || goes_on {
            return Ok(());
        }
        // In the game the item would go back into the inventory, although it has had its effect.
        let mut due = playback.clip.markers.iter().skip(playback.passed).map(|(_, marker)| marker);
        let using_up = due
            .find(|marker| matches!(marker.deed, Deed::Item(ItemDeed::Destroy)))
            .filter(|_| self.hands(id).inserted.is_some());
        let outcome = using_up.map_or(Ok(()), |marker| self.pass_marker(id, &playback.clip, marker));
        let Hands { inserted, created, stowed_torch, .. } = self.hands(id).clone();
        inserted.into_iter().chain(created).for_each(|slot| self.make_room(id, slot));
        if let Some(torch) =
            stowed_torch.filter(|&torch| self.count_of(id, torch) > 0 && self.in_slot(id, LEFT_HAND.into()).is_none())
        {
            self.add_items(id, torch, -1);
            self.fill_slot(id, LEFT_HAND.into(), Some(torch));
        }
        (self.hands(id).busy_with, self.hands(id).stowed_torch) = (None, None);
        outcome
    }
}
