//! The actions that make entities.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Argument, CookOff, Cue, Facing, Spawn};

use super::dispatch::Dispatch;
use super::{creation, definitions, ordnance, states};
use crate::content::Blueprint;
use crate::entity::{Context, Entities};
use crate::error::Outcome;
use crate::model::{Isometry, Rotation, Vec3, facing, heading, isometry};
use crate::physics::BodyState;
use crate::systems::logic::is_in_the_world;

pub fn spawn(world: &mut impl Dispatch, action: &Spawn, site: Site, context: &Context) -> Outcome {
    let Some(pose) = pose_for(&mut world.entities, action, context) else { return Ok(()) };
    let scale = action.scale.map(|scale| scale * context.value.unwrap_or(1.0));
    spawn_or_cue(world, action.kind, &action.cue, pose, scale, site, context)
}

/// Sets off some of the target's explosives, and spawns the effect for their energy.
pub fn explode_inventory(world: &mut impl Dispatch, rows: &[CookOff], site: Site, context: &Context) -> Outcome {
    let Some((row, energy)) = ordnance::cook_off(world, rows, site, context)? else { return Ok(()) };
    let pose = isometry(world.entities[context.target].middle(), Rotation::identity());
    let cue = Cue { name: "spawn", args: [Argument::Text(row.kind.as_str())].into() };
    spawn_or_cue(world, row.kind, &cue, pose, Some(energy), site, context)
}

/// A kind that isn't defined is an effect for the host. So are a game's smoke and dust, unless they have rules.
fn spawn_or_cue(
    world: &mut impl Dispatch,
    kind: Symbol,
    cue: &Cue,
    pose: Isometry,
    drawn: Option<f32>,
    site: Site,
    context: &Context,
) -> Outcome {
    match definitions::find_kind(world, kind) {
        Some(blueprint) if !blueprint.kind.is_effect || blueprint.has_own_rules => {
            spawn_child(world, blueprint, pose, site, context)?
        }
        _ => states::cue(world, context.target, cue, pose, drawn, Some(site.place())),
    }
    Ok(())
}

/// Returns `None` if it is to be at a bone that isn't there.
fn pose_for(entities: &mut Entities, action: &Spawn, context: &Context) -> Option<Isometry> {
    let anchor = match action.bone {
        Some(bone) => Some(entities[context.target].bone_pose(bone)?),
        None if action.at_volume => {
            entities.volume_in(context).map(|(owner, index)| entities[owner].volume_pose(index))
        }
        None => None,
    };
    let entity = &mut entities[context.target];
    let own = entity.state.pose;
    let at_event = if action.ignores_position { None } else { context.position() };
    let mut position = anchor.map(|anchor| anchor.translation.vector).or(at_event).unwrap_or(own.translation.vector);
    position += Vec3::from(action.offset) + own.rotation * Vec3::from(action.local_offset);
    if action.scatter > 0.0 {
        position += entity.dice.in_ball([true, true, false]) * action.scatter;
    }
    let frame = anchor.unwrap_or(own).rotation;
    let along_axis = |axis: usize| if axis == 0 { frame } else { frame * facing(Vec3::ith(axis, 1.0)) };
    let rotation = match action.facing {
        Facing::Impact => context.impact.map_or(own.rotation, |impact| facing(impact.direction)),
        Facing::AgainstImpact => context.impact.map_or(own.rotation, |impact| facing(-impact.direction)),
        Facing::Unturned => Rotation::identity(),
        Facing::Velocity => entity.state.velocity.try_normalize(1e-3).map_or(own.rotation, facing),
        Facing::Axis(axis) => along_axis(axis),
        Facing::RandomAxis => along_axis(entity.dice.below(3)),
        Facing::Random => facing(entity.dice.direction()),
    };
    Some(isometry(position, rotation)).filter(is_in_the_world)
}

pub fn spawn_human(world: &mut impl Dispatch, breed: Symbol, site: Site, context: &Context) -> Outcome {
    let Some(blueprint) = definitions::find_breed(world, breed, Some(site.place())) else { return Ok(()) };
    let pose = world.entities[context.target].state.pose;
    spawn_child(world, blueprint, isometry(pose.translation.vector, heading(&pose)), site, context)
}

/// Makes an entity of what the target wears in that holder.
pub fn take_off(world: &mut impl Dispatch, name: Symbol, site: Site, context: &Context) -> Outcome {
    let entity = &mut world.entities[context.target];
    let holder = entity
        .kind()
        .holders
        .iter()
        .find(|holder| holder.name == name && !entity.outfit().emptied_holders.contains(name));
    let Some((holder, worn)) = holder.and_then(|holder| Some((holder, holder.worn?))) else { return Ok(()) };
    let covered = entity.present_volumes().find(|&index| holder.volumes.contains(entity.kind().volumes[index].name));
    let pose = covered.map_or(entity.state.pose, |index| entity.volume_pose(index));
    entity.outfit_mut().emptied_holders.insert(name);
    states::store(world, context.target, Symbol::new(&format!("holder {name}")), Some("empty".into()));
    definitions::find_kind(world, worn.kind)
        .map_or(Ok(()), |blueprint| spawn_child(world, blueprint, pose, site, context))
}

/// Makes an entity, raises its `spawn`, and runs the nested actions at `site` on it.
fn spawn_child(
    world: &mut impl Dispatch,
    blueprint: Arc<Blueprint>,
    pose: Isometry,
    site: Site,
    context: &Context,
) -> Outcome {
    let child = creation::create_child(world, context.target, blueprint, BodyState::at(pose))?;
    creation::fill_seats(world, child, None)?;
    creation::announce(world, child)?;
    world.run_body(site, &context.between(child, context.target))
}
