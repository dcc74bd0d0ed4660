//! Entities coming into the world.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::Event;

use super::dispatch::Dispatch;
use super::sim::Sim;
use super::{crew, definitions, items, motion, states, volumes};
use super::{joints, postures};
use crate::actions::logic::objects;
use crate::content::Blueprint;
use crate::entity::{Birth, Context, EntityId, KEYS, Marks};
use crate::error::Outcome;
use crate::journal::{Change, Record};
use crate::model::{Kind, MAX_SEAT_NESTING, Parent, Placement, Pose, Seat};
use crate::physics::BodyState;
use crate::systems::buildings::{PartState, part_name, parts_of};
use crate::systems::crew::seat_link;
use crate::systems::items::slot_key;

/// Nothing is dug in deeper than this on purpose, in metres.
const BURIAL: f32 = 0.5;

/// Puts an entity into the world, with its parts. No rule runs until it is announced.
pub fn create(sim: &mut Sim, birth: Birth) -> Outcome<EntityId> {
    create_prepared(sim, birth, |_, _| {})
}

/// The same, but `prepare` has the entity before it gets a body and its volumes are in the scene.
fn create_prepared(sim: &mut Sim, birth: Birth, prepare: impl FnOnce(&mut Sim, EntityId)) -> Outcome<EntityId> {
    let parent = birth.parent;
    let blueprint = birth.blueprint.clone();
    let kind = &blueprint.kind;
    let id = sim.entities.add(birth, sim.level.layers.filling(), sim.clock)?;
    let BodyState { pose, velocity, spin } = sim.entities[id].state;
    sim.write(Change::Spawned { entity: id, kind: kind.name.as_str(), pose: Pose::of(&pose), parent });
    sim.write(Record::Velocity(id, velocity, spin));
    sim.write(Record::SetMoving(id));
    postures::review_stance(sim, id);
    prepare(sim, id);
    sim.bodies_mut().add_body(id, true);
    volumes::install(sim, id);
    objects::install(sim, id);
    kind.inventory.iter().for_each(|&(item, count)| items::add(sim, id, item, count.into()));
    kind.repertoire.slots.iter().for_each(|&(slot, item)| states::store(sim, id, slot_key(slot), Some(item.into())));
    for part in &kind.parts {
        let Some((bone, model)) = kind.bone(part.bone).zip(definitions::find_kind(sim, part.kind)) else { continue };
        let state = BodyState::at(sim.entities[id].state.pose * sim.entities[id].local_bone_pose(bone));
        let part = create_member(sim, id, part_name(&sim.entities[id], part.bone), model, state)?;
        states::store(sim, part, KEYS.structure, Some(PartState::Standing.value()));
    }
    Ok(id)
}

/// Creates a part or an occupant of `whole`, which counts as placed if that does.
fn create_member(
    sim: &mut Sim,
    whole: EntityId,
    name: String,
    blueprint: Arc<Blueprint>,
    state: BodyState,
) -> Outcome<EntityId> {
    sim.entities.forget_namesakes(&name);
    let marks = sim.entities[whole].marks & Marks::PLACED;
    create(sim, Birth { marks, parent: Some(whole), ..Birth::new(name, blueprint, state) })
}

/// Creates what `parent` spawns or loses. It passes through its parent until it is clear of it.
pub fn create_child(sim: &mut Sim, parent: EntityId, blueprint: Arc<Blueprint>, state: BodyState) -> Outcome<EntityId> {
    let kind = &blueprint.kind;
    let is_debris = kind.mass.is_some() && kind.vitality.is_none() && kind.seats.is_empty();
    let marks = if is_debris { Marks::DEBRIS } else { Marks::empty() };
    let name = sim.entities.name_for_child(parent, kind.name);
    let child =
        create(sim, Birth { marks, parent: sim.entities.unless_hidden(parent), ..Birth::new(name, blueprint, state) })?;
    sim.entities[child].attacker = sim.entities[parent].attacker;
    sim.bodies_mut().join_family(child, parent);
    Ok(child)
}

/// Makes occupants for the seats or groups in `wanted`, or for all. They are announced with their carrier.
pub fn fill_seats(sim: &mut Sim, id: EntityId, wanted: Option<&[Symbol]>) -> Outcome {
    if sim.entities.carriers(id).count() > MAX_SEAT_NESTING {
        return Ok(());
    }
    let blueprint = sim.entities[id].blueprint.clone();
    for (index, seat) in blueprint.kind.seats.iter().enumerate() {
        let Some(occupant) = occupant_for(sim, &blueprint.kind, seat, wanted) else { continue };
        let link = seat_link(&sim.entities, id, index);
        let carrier = &sim.entities[id];
        let state = BodyState { pose: carrier.state.pose * link.offset, ..carrier.state };
        let rider = create_member(sim, id, format!("{}/{}", carrier.name, seat.name), occupant, state)?;
        crew::link(sim, rider, link);
        fill_seats(sim, rider, None)?;
    }
    Ok(())
}

fn occupant_for(sim: &mut Sim, vehicle: &Kind, seat: &Seat, wanted: Option<&[Symbol]>) -> Option<Arc<Blueprint>> {
    match (seat.group, seat.occupant) {
        (None, kind) => definitions::find_kind(sim, kind?),
        (Some(_), _) if !seat.is_among(wanted) => None,
        (Some(_), Some(breed)) => definitions::find_breed(sim, breed, None),
        (Some(_), None) => {
            if vehicle.is_from_game {
                let message = || {
                    "a game's vehicles name no crew, so their seats are filled with the stand-in `soldier`".to_owned()
                };
                sim.warn("stand-in", Symbol::default(), vehicle.place.as_ref(), message);
            }
            definitions::find_kind(sim, "soldier".into())
        }
    }
}

/// Raises the events of a new entity, and then those of its parts and its crew.
pub fn announce(world: &mut impl Dispatch, id: EntityId) -> Outcome {
    let has_seats = world.entities[id].kind().seats.iter().any(|seat| seat.group.is_some());
    world.entities[id].marks.set(Marks::OPERATABLE, !has_seats);
    world.call(Event::SPAWN, &Context::of(id))?;
    objects::start_up(world, id)?;
    for part in parts_of(&world.entities, id) {
        if world.entities.is_live(part) {
            announce(world, part)?;
        }
    }
    for rider in world.entities[id].riders.clone() {
        if world.entities.is_live(rider) {
            announce(world, rider)?;
            crew::welcome(world, rider)?;
        }
    }
    motion::review_terrain(world, id)?;
    crew::review_operatable(world, id)
}

/// Creates the placements' entities with their crews, and returns them for [`announce_placed`].
pub fn place_all(world: &mut impl Dispatch, placements: &[Placement]) -> Vec<EntityId> {
    let outer = world.level.layers.filling();
    let mut placed = vec![Vec::new(); placements.len()];
    let located = |fault: Box<Diagnostic>, placement: &Placement| Box::new(fault.at(placement.place.clone()));
    for (placement, copies) in placements.iter().zip(&mut placed) {
        world.attempt(|world| {
            place_copies(world, placement).map(|ids| *copies = ids).map_err(|fault| located(fault, placement))
        });
    }
    world.level.layers.set_filling(outer);
    for (index, (placement, children)) in placements.iter().zip(&placed).enumerate() {
        let parent = match placement.parent {
            None => continue,
            Some(Parent::Earlier(before)) => Ok(placed[index - before].first().copied()),
            Some(Parent::Named(name)) => world.entities.one_named(name).map(Some),
        };
        world.attempt(|world| {
            let outcome =
                parent.and_then(|parent| children.iter().try_for_each(|&child| crew::set_parent(world, child, parent)));
            outcome.map_err(|fault| located(fault, placement))
        });
    }
    placed.concat()
}

fn place_copies(sim: &mut Sim, placement: &Placement) -> Outcome<Vec<EntityId>> {
    let Some(blueprint) = definitions::find_kind(sim, placement.kind) else { return Ok(Vec::new()) };
    sim.level.layers.set_filling(placement.layer);
    let place_one = |(name, pose): (String, _)| {
        sim.entities.forget_namesakes(&name);
        let state = BodyState {
            velocity: placement.velocity,
            ..BodyState::at(sim.space.placed_pose(placement, &blueprint, pose))
        };
        let id = create_prepared(
            sim,
            Birth { marks: Marks::PLACED, ..Birth::new(name, blueprint.clone(), state) },
            |sim, id| arrange(sim, id, placement),
        )?;
        warn_if_buried(sim, id, placement);
        fill_seats(sim, id, placement.crew.as_deref()).map(|()| id)
    };
    placement.copies().map(place_one).collect()
}

/// Gives an entity the facts, the poses and the angles of its placement.
fn arrange(sim: &mut Sim, id: EntityId, placement: &Placement) {
    placement.facts.iter().for_each(|&(name, value)| volumes::state_fact(sim, Some(id), name, value));
    let posed = placement.poses.iter().try_for_each(|&(name, frame, _)| postures::pose(sim, id, name, frame));
    let turned = placement.joints.iter().try_for_each(|&(joint, angle, _)| joints::set(sim, id, joint, angle));
    // Loading has refused these, unless it was told to keep going.
    if let Err(fault) = posed.and(turned) {
        sim.warn_with_help(placement.name, fault.at(placement.place.clone()));
    }
}

fn warn_if_buried(sim: &mut Sim, id: EntityId, placement: &Placement) {
    let entity = &sim.entities[id];
    let Some(ground) = sim.space.surface.height(entity.position().into()) else { return };
    if entity.kind().logic.is_none() && entity.position().z < ground - BURIAL && entity.middle().z < ground - BURIAL {
        let name = entity.name.clone();
        sim.warn("buried", placement.name, Some(&placement.place), || {
            format!("`{name}` is placed under the ground, which is at z = {ground:.2} there")
        });
    }
}

pub fn announce_placed(world: &mut impl Dispatch, placed: &[EntityId]) {
    for &id in placed {
        if world.entities.is_live(id) {
            world.attempt(|world| announce(world, id));
        }
    }
}
