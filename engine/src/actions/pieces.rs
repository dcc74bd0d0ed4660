//! Volumes leaving their entity: torn off, detached or shattered.

use std::sync::Arc;

use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Action, Event, Tear};
use brisance_rules::{Symbol, Tags};

use super::dispatch::Dispatch;
use super::sim::Sim;
use super::{blame, components, creation, definitions, endings, motion, volumes};
use crate::entity::{Code, Context, Entities, EntityId, Marks};
use crate::error::Outcome;
use crate::journal::{Change, Record};
use crate::model::{Build, Kind, Motion};
use crate::systems::pieces::{Limb, Piece, PieceSort, Shard, TearRequest, mass_without};

/// Makes an entity of a piece, with the motion that it had as a part. The caller announces it.
fn create(sim: &mut Sim, parent: EntityId, piece: Piece) -> Outcome<EntityId> {
    blame::note_harm(sim, parent);
    let state = piece.state(&sim.entities[parent]);
    creation::create_child(sim, parent, Arc::new(piece.blueprint), state)
}

/// Makes an entity of a piece that has those volumes of `parent`. Unless it is a copy, fronts and rounds follow them into it.
fn hand_over(
    sim: &mut Sim,
    parent: EntityId,
    piece: Piece,
    indices: &[usize],
    bone: Option<Symbol>,
    is_copy: bool,
) -> Outcome<EntityId> {
    let id = create(sim, parent, piece)?;
    let volumes = indices.iter().map(|&index| sim.entities[parent].kind().volumes[index].name.as_str()).collect();
    sim.write(Change::Torn {
        entity: parent,
        piece: id,
        bone: bone.map(Symbol::as_str),
        volumes,
        volume_indices: indices.to_vec(),
        is_copy,
    });
    if !is_copy {
        for (&index, own) in indices.iter().zip(0..) {
            sim.entities[parent].volumes[index].heir = Some((id, own));
        }
        if let [only] = *indices {
            sim.entities[id].origin = Some((parent, only as u32));
        }
    }
    Ok(id)
}

fn take_away(sim: &mut Sim, id: EntityId, indices: &[usize], mass_left: Option<f32>) {
    for &index in indices {
        sim.entities[id].volumes[index].is_lost = true;
        volumes::refresh(sim, id, index);
    }
    sim.space.note_displaced(&mut sim.entities, id);
    sim.write(Record::SetMoving(id));
    mass_left.into_iter().for_each(|mass| sim.bodies_mut().lighten_by(id, indices, mass));
}

/// Moves volumes into a new entity that has its parent's props. The caller announces it.
pub fn split_off(sim: &mut Sim, parent: EntityId, indices: &[usize], sort: PieceSort) -> Outcome<EntityId> {
    let piece =
        Piece::detached(&sim.entities[parent], indices, sort, sim.structures.supports.get(parent), &sim.content.0);
    let mass_left = piece.mass_left;
    let id = hand_over(sim, parent, piece, indices, None, false)?;
    take_away(sim, parent, indices, mass_left);
    Ok(id)
}

/// Runs an action's nested actions on that volume of a piece.
fn run_on_piece(
    world: &mut impl Dispatch,
    piece: EntityId,
    index: usize,
    parent: EntityId,
    site: Site,
    context: &Context,
) -> Outcome {
    let mut inner = context.between(piece, parent);
    inner.try_point_at(piece, &world.entities[piece], index);
    world.run_body(site, &inner)
}

/// Makes a piece of each of the target's volumes that has those tags, or with none of the context's volume.
pub fn detach(world: &mut impl Dispatch, tags: Option<&Tags>, site: Site, context: &Context) -> Outcome {
    let (id, chosen): (_, Vec<_>) = match (tags, world.entities.volume_in(context)) {
        (Some(tags), _) => (context.target, world.entities[context.target].tagged_volumes(tags).collect()),
        (None, Some((owner, index))) => (owner, vec![index]),
        (None, None) => return Ok(()),
    };
    for index in chosen {
        let entity = &world.entities[id];
        // Nested actions may have taken it since.
        if entity.is(Marks::DELETED) || index >= entity.volumes.len() || !entity.has_volume(index) {
            continue;
        }
        // What is loose already and has no other volume is its own piece.
        if entity.mass.is_some() && entity.present_volumes().nth(1).is_none() {
            motion::allow(world, id, true);
            run_on_piece(world, id, index, id, site, context)?;
        } else {
            let piece = split_off(world, id, &[index], PieceSort::Debris)?;
            creation::announce(world, piece)?;
            run_on_piece(world, piece, 0, id, site, context)?;
        }
    }
    Ok(())
}

pub fn shatter(world: &mut impl Dispatch, count: usize, site: Site, context: &Context) -> Outcome {
    let sim = &mut **world;
    let Some((parent, index)) = volume_to_shatter(&sim.entities, context) else { return Ok(()) };
    let kind = sim.entities[parent].kind().name;
    let volume = sim.entities[parent].kind().volumes[index].name;
    let mass_left = mass_without(&sim.entities[parent], &[index]);
    let Some(all) = Shard::all_of(&mut sim.entities[parent], index, count, context.position(), &sim.content.0) else {
        sim.warn("not-convex", kind, Some(site.place()), || {
            format!("the volume \"{volume}\" of `{kind}` isn't closed and convex, so it can't shatter")
        });
        return Ok(());
    };
    let mut made = Vec::new();
    for Shard { piece, mesh } in all {
        let id = create(sim, parent, piece)?;
        sim.entities[id].origin = Some((parent, index as u32));
        made.push((id, mesh));
    }
    sim.write(Change::Shattered { entity: parent, volume: volume.as_str(), volume_index: index, shards: made.clone() });
    take_away(sim, parent, &[index], mass_left);
    let entity = &sim.entities[parent];
    if !matches!(entity.kind().build, Build::Standing { .. }) && entity.present_volumes().next().is_none() {
        endings::delete(world, parent)?;
    }
    made.into_iter().try_for_each(|(piece, _)| {
        creation::announce(world, piece)?;
        run_on_piece(world, piece, 0, parent, site, context)
    })
}

/// The context's volume, or else the entity's only one. A shard has its parent's rules, and
/// would multiply without end if it shattered by them.
fn volume_to_shatter(entities: &Entities, context: &Context) -> Option<(EntityId, usize)> {
    let only = || {
        let mut volumes = entities[context.target].present_volumes();
        let first = volumes.next()?;
        volumes.next().is_none().then_some((context.target, first))
    };
    entities.volume_in(context).or_else(only).filter(|&(id, index)| {
        let entity = &entities[id];
        let is_shard = entity.origin.is_some() && entity.kind().name.folded() == "shard";
        !entity.is(Marks::DELETED) && entity.has_volume(index) && !is_shard
    })
}

/// A tear waits for the end of the tick, so that the event's other handlers still find the entity whole.
pub fn request_tear(sim: &mut Sim, site: Site, context: &Context) {
    sim.tears.requests.push(TearRequest {
        code: Code::at(site),
        context: context.clone(),
        reason: sim.journal.reason(),
    });
}

pub fn carry_out_tears(world: &mut impl Dispatch) {
    for generation in 1.. {
        let requests = match world.tears.take(generation) {
            Ok(requests) if !requests.is_empty() => requests,
            outcome => return world.journal.findings.survive(outcome.map(drop)),
        };
        for TearRequest { code, context, reason } in &requests {
            if let Some(Action::Tear(action)) = code.program.action(code.address)
                && world.entities.contains(context.target)
            {
                world.journal.follow(*reason);
                world.attempt(|world| tear(world, action, code.site(), context));
            }
        }
    }
}

fn tear(world: &mut impl Dispatch, action: &Tear, site: Site, context: &Context) -> Outcome {
    let parent = context.target;
    let Some(limb) = limb_to_tear(world, action, site, context) else { return Ok(()) };
    let kind = kind_of_piece(world, action, &limb, site);
    let piece = Piece::torn(&world.entities[parent], &limb, kind, &world.content.0);
    let mass_left = piece.mass_left;
    let id = hand_over(world, parent, piece, &limb.volumes, limb.root.map(|_| limb.name), action.copies)?;

    let mut inner = context.between(id, parent);
    let hit = world.entities.volume_in(context);
    if let Some(index) = limb.volumes.iter().position(|&index| hit == Some((parent, index))) {
        inner.point_at(id, &world.entities[id], index);
        inner.component = inner.component.or(context.component);
    }
    if !action.copies {
        components::lose_limb(world, parent, limb.root, &limb.volumes)?;
        mass_left.into_iter().for_each(|mass| world.bodies_mut().lighten(parent, mass));
    }
    creation::announce(world, id)?;
    world.run_body(site, &inner)?;
    if world.entities.is_live(parent) {
        world.call(Event::SLICE_LOAD, &Context { name: action.id, ..context.between(parent, id) })?;
    }
    Ok(())
}

/// Returns `None` if the limb is gone already, or never was there.
fn limb_to_tear(sim: &mut Sim, action: &Tear, site: Site, context: &Context) -> Option<Limb> {
    let entity = &sim.entities[context.target];
    let Some(bone) = action.bone else {
        let (_, index) = sim.entities.volume_in(context).filter(|&(owner, _)| owner == context.target)?;
        return Limb::of_volume(entity, index);
    };
    // The games' scripts try every bone that any of their models has.
    if entity.kind().bone(bone).is_none() && !entity.kind().is_from_game {
        let kind = entity.kind().name;
        sim.warn("unknown-bone", bone, Some(site.place()), || format!("`{kind}` has no bone \"{bone}\" to tear off"));
        return None;
    }
    Limb::named(entity, bone)
}

/// All about a torn piece but its model and its mass.
fn kind_of_piece(sim: &mut Sim, action: &Tear, limb: &Limb, site: Site) -> Kind {
    let Some(name) = action.kind else {
        return Kind { name: limb.name, props: action.props.clone(), ..Kind::default() };
    };
    if let Some(defined) = definitions::find_kind(sim, name) {
        return Kind {
            build: Build::Solid,
            motion: Motion::default(),
            seats: Vec::new(),
            parts: Vec::new(),
            areas: Vec::new(),
            ..defined.kind.clone()
        };
    }
    let kind = Kind::stand_in_piece(name);
    sim.warn("stand-in", name, Some(site.place()), || {
        format!("the torn piece \"{name}\" has no definition, so it gets the props \"{}\"", kind.props)
    });
    kind
}
