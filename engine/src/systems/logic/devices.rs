//! The state of each logic object.

use super::code_masters::CodeMasterState;
use super::cutscenes::CutsceneState;
use super::letter::Signal;
use super::movers::{MoverResponse, MoverState};
use super::triggers::TriggerState;
use super::usables::UsableState;
use crate::entity::{EntityId, PerEntity};
use crate::model::{Filter, Mover};

/// The state that all classes of logic object have. Any other entity gets it when a message disables it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Device {
    pub is_disabled: bool,
    pub is_locked: bool,
    /// The entities in the object's field, in the order of their arrival.
    pub touching: Vec<EntityId>,
}

/// The common state of logic objects, and a table for each class that has more. An object that has no row in a table
/// is in the default state, but a mover always has its row.
#[derive(Clone, Default)]
pub struct Devices {
    pub common: PerEntity<Device>,
    pub triggers: PerEntity<TriggerState>,
    pub movers: PerEntity<MoverState>,
    pub code_masters: PerEntity<CodeMasterState>,
    pub usables: PerEntity<UsableState>,
    pub cutscenes: PerEntity<CutsceneState>,
}

impl Devices {
    pub fn is_disabled(&self, id: EntityId) -> bool {
        self.common.get(id).is_some_and(|device| device.is_disabled)
    }

    pub fn is_locked(&self, id: EntityId) -> bool {
        self.common.get(id).is_some_and(|device| device.is_locked)
    }

    /// The entities in an object's field, in the order of their arrival.
    pub fn touching(&self, id: EntityId) -> &[EntityId] {
        self.common.get(id).map_or(&[], |device| &device.touching)
    }

    /// Notes whether `other` is in an object's field. Returns whether that has changed.
    pub fn set_touching(&mut self, id: EntityId, other: EntityId, is_touching: bool) -> bool {
        if self.touching(id).contains(&other) == is_touching {
            return false;
        }
        let touching = &mut self.common.entry(id).touching;
        if is_touching {
            touching.push(other);
        } else {
            touching.retain(|&known| known != other);
        }
        true
    }

    /// Counts a stimulus that a trigger's filter has admitted. Returns whether that activates the trigger.
    pub fn stimulate_trigger(&mut self, id: EntityId, filter: &Filter, now: f64) -> bool {
        !self.is_disabled(id) && self.triggers.entry(id).activations.count_stimulus(filter, now)
    }

    /// What a mover does on an `untrigger`, or on a `trigger` that its filter has admitted.
    pub fn signal_mover(&mut self, id: EntityId, mover: &Mover, signal: Signal, now: f64) -> MoverResponse {
        let is_locked = self.is_locked(id);
        let is_disabled = self.is_disabled(id);
        let state = self.movers.entry(id);
        match state.response_to(mover, signal) {
            MoverResponse::Close if is_locked => MoverResponse::Ignore,
            MoverResponse::Activate(_) if is_locked => MoverResponse::Locked,
            MoverResponse::Activate(_) if is_disabled || !state.activations.count_stimulus(&mover.filter, now) => {
                MoverResponse::Ignore
            }
            response => response,
        }
    }

    /// Puts an object back into its first state. Those in its field stay there, and its path stays where it is.
    pub fn reset(&mut self, id: EntityId) {
        if let Some(device) = self.common.get_mut(id) {
            device.is_disabled = false;
            device.is_locked = false;
        }
        if let Some(mover) = self.movers.get_mut(id) {
            mover.reset();
        }
        self.triggers.remove(id);
        self.code_masters.remove(id);
        self.usables.remove(id);
        self.cutscenes.remove(id);
    }

    pub fn forget(&mut self, id: EntityId) {
        self.reset(id);
        self.common.remove(id);
        self.movers.remove(id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Behaviour;
    use crate::systems::logic::MoverStart;

    const GATE: u64 = 1 << 32 | 1;
    const HERO: u64 = 1 << 32 | 2;

    #[test]
    fn a_locked_mover_counts_nothing_and_stays_open() {
        let gate = EntityId::from_bits(GATE);
        let mover = Mover {
            behaviour: Behaviour::Held,
            filter: Filter { limit: Some(1), ..Filter::default() },
            ..Mover::default()
        };
        let mut devices = Devices::default();
        devices.common.entry(gate).is_locked = true;
        assert_eq!(devices.signal_mover(gate, &mover, Signal::Trigger, 0.0), MoverResponse::Locked);
        assert_eq!(devices.signal_mover(gate, &mover, Signal::Untrigger, 0.0), MoverResponse::Ignore);

        devices.common.entry(gate).is_locked = false;
        let opens = MoverResponse::Activate(MoverStart::GoTo(1));
        assert_eq!(devices.signal_mover(gate, &mover, Signal::Trigger, 0.0), opens);
        assert_eq!(devices.signal_mover(gate, &mover, Signal::Trigger, 0.0), MoverResponse::Ignore);
        assert_eq!(devices.signal_mover(gate, &mover, Signal::Untrigger, 0.0), MoverResponse::Close);
    }

    #[test]
    fn a_reset_starts_the_count_again_but_keeps_who_is_in_the_field() {
        let [plate, hero] = [GATE, HERO].map(EntityId::from_bits);
        let once = Filter { limit: Some(1), ..Filter::default() };
        let mut devices = Devices::default();
        assert!(devices.set_touching(plate, hero, true));
        assert!(devices.stimulate_trigger(plate, &once, 0.0));
        assert!(!devices.stimulate_trigger(plate, &once, 1.0));

        devices.reset(plate);
        assert!(!devices.set_touching(plate, hero, true));
        assert!(devices.stimulate_trigger(plate, &once, 2.0));
    }
}
