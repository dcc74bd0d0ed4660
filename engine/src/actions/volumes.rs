//! Volumes changing, and the scene, the physics and the structures following at once.

use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{ComponentState, Event, FactValue, VolumeFlags};
use brisance_rules::{Symbol, Tags};

use super::dispatch::Dispatch;
use super::postures;
use super::sim::Sim;
use super::{definitions, states};
use crate::entity::{Context, EntityId, FACTS, Marks, Switch, VolumeState, assign};
use crate::error::Outcome;
use crate::journal::{Change, Property, Record};

/// Brings all that depends on an entity's volumes into line with their state.
pub fn refresh_all(sim: &mut Sim, id: EntityId) {
    sim.bodies_mut().refresh_volumes(id);
    let entity = &sim.entities[id];
    if entity.blueprint.frame.is_some() {
        (0..entity.volumes.len()).for_each(|index| sim.structures.review_block(id, entity, index));
    }
}

/// The same for one volume.
pub fn refresh(sim: &mut Sim, id: EntityId, index: usize) {
    sim.bodies_mut().refresh_volume(id, index);
    sim.structures.review_block(id, &sim.entities[id], index);
}

/// Bonds the volumes of an entity that is new or has a new model, and puts them into the world.
pub fn install(sim: &mut Sim, id: EntityId) {
    sim.structures.erect(id, &sim.entities[id], &sim.space.surface, sim.settings.gravity, &mut sim.journal.findings);
    refresh_all(sim, id);
}

/// Switches flags of the target's volumes that have those tags, or with none of the context's volume.
pub fn switch_tagged(sim: &mut Sim, tags: Option<&Tags>, flags: VolumeFlags, on: bool, context: &Context) {
    let Some(tags) = tags else {
        return sim
            .entities
            .volume_in(context)
            .into_iter()
            .for_each(|(owner, index)| switch(sim, owner, index, flags, on));
    };
    for index in 0..sim.entities[context.target].volumes.len() {
        if sim.entities[context.target].kind().volumes[index].traits.tags.contains_all(tags) {
            switch(sim, context.target, index, flags, on);
        }
    }
}

pub fn switch(sim: &mut Sim, id: EntityId, index: usize, flags: VolumeFlags, on: bool) {
    let known = sim.entities[id].volumes[index].flags;
    set_flags(sim, id, index, if on { known | flags } else { known - flags });
}

/// Turns those flags off on every volume.
pub fn switch_all_off(sim: &mut Sim, id: EntityId, flags: VolumeFlags) {
    (0..sim.entities[id].volumes.len()).for_each(|index| switch(sim, id, index, flags, false));
}

/// Gives every volume the flags that its kind gives it.
pub fn restore(sim: &mut Sim, id: EntityId) {
    for index in 0..sim.entities[id].volumes.len() {
        set_flags(sim, id, index, sim.entities[id].kind().volumes[index].traits.flags);
    }
}

fn set_flags(sim: &mut Sim, id: EntityId, index: usize, flags: VolumeFlags) {
    let entity = &mut sim.entities[id];
    let name = entity.kind().volumes[index].name;
    if entity.volumes[index].flags == flags || name.folded() == "ram" {
        return;
    }
    entity.volumes[index].flags = flags;
    if entity.has_volume(index) {
        sim.write(Change::Volume { entity: id, volume: name.as_str(), volume_index: index, flags });
    }
    refresh(sim, id, index);
    sim.space.note_displaced(&mut sim.entities, id);
}

pub fn set_visible(sim: &mut Sim, id: EntityId, is_on: bool) {
    states::switch(sim, id, Switch::Visible, is_on);
    for index in 0..sim.entities[id].volumes.len() {
        let was_ever = sim.entities[id].kind().volumes[index].traits.flags.contains(VolumeFlags::VISIBLE);
        switch(sim, id, index, VolumeFlags::VISIBLE, is_on && was_ever);
    }
}

pub fn set_inactive(sim: &mut Sim, id: EntityId, is_inactive: bool) {
    sim.entities[id].marks.set(Marks::INACTIVE, is_inactive);
    refresh_all(sim, id);
    states::switch(sim, id, Switch::Inactive, is_inactive);
}

/// Opens or closes the areas and the obstacles that have those tags.
pub fn switch_areas(sim: &mut Sim, id: EntityId, tags: &Tags, on: bool) {
    let blueprint = sim.entities[id].blueprint.clone();
    let areas = blueprint.kind.areas.iter().map(|area| (area.name, &area.tags));
    let volumes = blueprint.kind.volumes.iter().map(|volume| (volume.name, &volume.traits.tags));
    for (name, _) in areas.chain(volumes).filter(|(_, known)| known.contains_all(tags)) {
        sim.entities[id].outfit_mut().closed_areas.set(name, !on);
        sim.write(Record::Set(id, Property::Word(if on { "open_area" } else { "closed_area" }, Some(name))));
    }
    sim.write(Change::Obstacles { entity: id });
}

/// States a fact of one entity, or of the world. Being `impregnable` takes flags from volumes, and a stance brings its pose.
pub fn state_fact(sim: &mut Sim, entity: Option<EntityId>, name: Symbol, value: FactValue) {
    sim.write(Record::Fact { entity, name, value });
    let facts = match entity {
        Some(id) => &mut sim.entities[id].variables_mut().facts,
        None => &mut sim.entities.facts,
    };
    assign(facts, name, Some(value));
    let consequence = match name {
        _ if name == FACTS.impregnable => refresh_all,
        _ if [FACTS.lying, FACTS.squatting, FACTS.standing].contains(&name) => postures::review_stance,
        _ => return,
    };
    let concerned: Vec<_> = entity.map_or_else(|| sim.entities.iter().map(|(id, _)| id).collect(), |id| vec![id]);
    concerned.into_iter().for_each(|id| consequence(sim, id));
}

/// Gives an entity the model of the kind whose name is its own with that ending.
pub fn set_skeleton(sim: &mut Sim, id: EntityId, ending: Symbol, site: Site) {
    let name = Symbol::new(&format!("{}{ending}", sim.entities[id].kind().name));
    let Some(model) = definitions::find_kind(sim, name) else {
        let missing = || {
            sim.content
                .0
                .catalog
                .unknown_kind(name)
                .at(site.place().clone())
                .help("the entity keeps its model".to_owned())
        };
        return sim.journal.findings.warn("unknown-kind", name, missing);
    };
    for index in 0..sim.entities[id].volumes.len() {
        sim.entities[id].volumes[index].is_lost = true;
        refresh(sim, id, index);
    }
    let entity = &mut sim.entities[id];
    let new = definitions::blueprint_of(&sim.content, entity.kind().with_model_of(&model.kind));
    let old = entity.remodel(new.clone());
    sim.skeletons.0.entry(id).and_modify(|motion| motion.slews.clear());
    entity.volumes = VolumeState::all_of(&new.kind);
    entity.components.iter_mut().for_each(|component| component.look = ComponentState::Work);
    entity.outfit_mut().lost_bones = Tags::default();
    sim.fronts.renumber_volumes(id, |index| {
        let name = old.kind.volumes.get(index as usize)?.name;
        new.kind.volumes.iter().position(|volume| volume.name == name)
    });
    sim.bodies.fixtures.note_new();
    sim.write(Change::Model { entity: id, kind: name.as_str() });
    install(sim, id);
}

/// The target breaks the effector's nearest window.
pub fn break_window(world: &mut impl Dispatch, context: &Context) -> Outcome {
    let Some((id, building)) = context.effector.zip(world.entities.effector_of(context)) else { return Ok(()) };
    let distance = |index: &usize| {
        (building.volume_pose(*index).translation.vector - world.entities[context.target].position()).norm()
    };
    let windows =
        building.present_volumes().filter(|&index| building.volumes[index].flags.contains(VolumeFlags::WINDOW));
    let Some(nearest) = windows.min_by(|a, b| distance(a).total_cmp(&distance(b))) else { return Ok(()) };
    let mut inner = context.between(id, context.target);
    inner.point_at(id, building, nearest);
    switch(world, id, nearest, VolumeFlags::all(), false);
    world.call(Event::BREAK_WINDOW, &inner)
}
