//! Who is to blame for a harm.

use brisance_rules::vocabulary::Blame;

use super::sim::Sim;
use crate::entity::{EntityId, Marks};
use crate::journal::{Cause, Source};
use crate::model::{Build, Vec3};
use crate::physics::Mobility;

/// Makes whoever is behind the present cause the attacker of an entity that is being harmed.
pub fn note_harm(sim: &mut Sim, id: EntityId) {
    let cause = sim.journal.reason().cause;
    if cause.source != Source::Rule {
        sim.entities[id].attacker = cause.attacker;
    }
}

/// Sets an entity's attacker aside, or blames that one again.
pub fn save_or_load(sim: &mut Sim, id: EntityId, blame: Blame) {
    let entity = &mut sim.entities[id];
    match blame {
        Blame::Save | Blame::Heater => entity.saved_attacker = entity.attacker,
        Blame::Load if entity.saved_attacker.is_some() => {
            entity.attacker = entity.saved_attacker;
            sim.journal.attribute(Cause::new(sim.journal.reason().cause.source, entity.attacker));
        }
        Blame::Load => {}
    }
}

/// The cause of whatever a collision with `other` does to an entity. `normal` points toward the other. The one that came
/// on faster has run into the other.
pub fn for_collision(sim: &Sim, id: EntityId, other: EntityId, normal: Vec3) -> Cause {
    let speed = |id| sim.bodies.velocity_before_step(&sim.entities, id).dot(&normal);
    let was_struck = -speed(other) >= speed(id);
    let attacker = if was_struck { behind(sim, other) } else { behind(sim, id).filter(|&culprit| culprit != id) };
    Cause::new(Source::Collision { with: other }, attacker)
}

/// The cause of whatever the weight of `presser` does to another entity.
pub fn for_pressure(sim: &Sim, presser: EntityId) -> Cause {
    Cause::new(Source::Collision { with: presser }, behind(sim, presser))
}

/// The cause of whatever a landing does to an entity.
pub fn for_landing(sim: &Sim, id: EntityId) -> Cause {
    Cause::new(Source::Ground, behind(sim, id).filter(|&culprit| culprit != id))
}

/// Who is behind an entity's motion: the entity itself if it moves by its own will, or else whoever has attacked it.
fn behind(sim: &Sim, id: EntityId) -> Option<EntityId> {
    let entity = &sim.entities[id];
    let has_a_will = entity.blueprint.is_vehicle
        || entity.blueprint.is_human
        || entity.mobility == Mobility::Driven
        || sim.bodies.settings_of(id).drive.is_some();
    let is_piece = entity.origin.is_some() || matches!(entity.kind().build, Build::Fallen) || entity.is(Marks::DEBRIS);
    if is_piece || entity.is(Marks::THROWN) {
        entity.attacker
    } else if has_a_will {
        Some(id)
    } else {
        entity.attacker.or(Some(id))
    }
}
