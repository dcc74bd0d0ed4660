//! Entities that ride on a parent, keeping their place on it, and those that glide.

use super::sim::Sim;
use crate::entity::{EntityId, Marks};
use crate::journal::{Property, Record};
use crate::model::Isometry;
use crate::physics::{BodyState, Mobility};
use crate::systems::logic::{Glider, is_in_the_world, predicted_pose};

/// Puts an entity that has no parent on one.
pub fn attach(sim: &mut Sim, id: EntityId, parent: EntityId) {
    sim.level.mount(&sim.entities, id, parent);
    sim.entities[parent].marks.insert(Marks::CARRIES);
    sim.write(Record::Set(id, Property::Number("parent", parent.to_bits() as f64)));
    take_control(sim, id, true);
    exclude_contacts(sim, id);
}

/// Takes an entity off its parent, if it has one.
pub fn dismount(sim: &mut Sim, id: EntityId) {
    if sim.level.dismount(&sim.entities, id) {
        take_control(sim, id, false);
        exclude_contacts(sim, id);
    }
}

/// Frees an entity that is being deleted from its parent and its children. Returns the children that have to go with it.
pub fn dismount_all(sim: &mut Sim, id: EntityId) -> Vec<EntityId> {
    let mut children = sim.level.mounts.children(id).to_vec();
    children.iter().chain([&id]).for_each(|&child| dismount(sim, child));
    children.retain(|&child| sim.entities[child].kind().logic.as_ref().is_some_and(|logic| logic.is_attachment));
    children
}

/// Lets an entity and its load pass through what they ride on. A child is kinematic, so it would hold its parent fast.
pub fn exclude_contacts(sim: &mut Sim, id: EntityId) {
    let root = sim.level.mounts.root(id);
    let members = sim.level.mounts.with_descendants(id);
    sim.bodies_mut().exclude_contacts(root, &members);
}

/// Makes a kinematic body of an entity, or gives it back to the physics.
fn take_control(sim: &mut Sim, id: EntityId, takes: bool) {
    let entity = &mut sim.entities[id];
    let needs_body = entity.mass.is_some() || !entity.kind().is_field();
    let mobility = match takes {
        true if entity.mobility != Mobility::Driven && needs_body => Mobility::Driven,
        false if entity.is(Marks::CARRIED) && entity.mass.is_some() && !entity.kind().motion.is_frozen => {
            Mobility::Free
        }
        false if entity.is(Marks::CARRIED) => Mobility::Frozen,
        _ => return,
    };
    entity.marks.set(Marks::CARRIED, takes);
    sim.bodies_mut().force_mobility(id, mobility);
}

/// Where an entity's parent and its path want it to be after this tick.
pub fn target_pose(sim: &Sim, id: EntityId) -> Isometry {
    sim.level.poses(&sim.entities).target(id)
}

/// Moves an entity at once, and with it its path, its place on its parent, and its load.
pub fn relocate(sim: &mut Sim, id: EntityId, pose: Isometry) {
    sim.level.relocate(&sim.entities, id, pose);
    sim.bodies_mut().put(id, pose);
    carry_load(sim, id);
}

/// Puts the children of all that has moved in this tick exactly where they belong.
pub fn carry_children(sim: &mut Sim) {
    sim.space.moved_parents.sort_unstable();
    sim.space.moved_parents.dedup();
    for id in sim.space.moved_parents.clone() {
        if sim.entities.is_live(id) {
            carry_load(sim, id);
        }
    }
}

/// Puts all that rides on an entity where it belongs, at once.
pub fn carry_load(sim: &mut Sim, id: EntityId) {
    for child in sim.level.mounts.with_descendants(id).into_iter().skip(1) {
        let pose = target_pose(sim, child);
        let state = sim.entities[child].state;
        if pose != state.pose && is_in_the_world(&pose) {
            sim.bodies_mut().set_state(child, BodyState { pose, ..state });
        }
    }
}

/// Carries an entity along a straight line, through whatever is in the way.
pub fn glide(sim: &mut Sim, glider: Glider) {
    dismount(sim, glider.id);
    take_control(sim, glider.id, true);
    sim.level.start_glide(glider);
}

/// Sends those movers, and whatever has a reason to follow, to where they belong after the next step.
pub fn steer_all(sim: &mut Sim, movers: &[EntityId]) {
    let mut parents = std::mem::take(&mut sim.space.moved_parents);
    for id in sim.level.with_loads(&sim.entities, movers) {
        steer(sim, id, target_pose(sim, id));
    }
    advance_gliders(sim);
    parents.sort_unstable();
    parents.dedup();
    parents.retain(|&id| sim.entities.is_live(id) && sim.entities[id].mobility == Mobility::Free);
    // Only the step shows where a free body goes. Its children are sent to where it is heading, so that they
    // strike what is in their way at their true speed, and `carry_children` makes up the difference.
    for id in parents {
        exclude_contacts(sim, id);
        steer_children(sim, id, predicted_pose(&sim.entities[id], sim.clock.tick_length()));
    }
}

fn advance_gliders(sim: &mut Sim) {
    for mut glider in std::mem::take(&mut sim.level.gliders) {
        let id = glider.id;
        if !sim.entities.is_live(id) {
            continue;
        }
        let Some(step) = glider.advance(sim.clock.tick_length()) else {
            take_control(sim, id, sim.level.mounts.get(id).is_some());
            continue;
        };
        let pose = sim.level.shift(&sim.entities, id, step);
        steer(sim, id, pose);
        steer_children(sim, id, pose);
        sim.level.gliders.push(glider);
    }
}

/// Has the bodies that ride on an entity keep up with it as it goes to `pose` in the next step.
pub fn steer_children(sim: &mut Sim, id: EntityId, pose: Isometry) {
    for child in sim.level.mounts.children(id).to_vec() {
        let Some(mount) = sim.level.mounts.get(child) else { continue };
        let own = sim.level.poses(&sim.entities).along_path(child, pose * mount.offset);
        if sim.entities[child].body.is_some() {
            steer(sim, child, own);
        }
        steer_children(sim, child, own);
    }
}

fn steer(sim: &mut Sim, id: EntityId, pose: Isometry) {
    if pose != sim.entities[id].state.pose && is_in_the_world(&pose) {
        sim.bodies_mut().steer(id, pose);
    }
}
