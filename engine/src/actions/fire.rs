//! Lighting fires, and what they set alight.

use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Burn, Event, Fire};

use super::dispatch::Dispatch;
use super::sim::{Job, Sim};
use super::{ordnance, states, timers};
use crate::entity::{Context, EntityId, FACTS, Marks, Switch};
use crate::journal::{Cause, Source};
use crate::systems::fire::HeatSphere;
use crate::systems::timers::TimerKey;

pub fn light(sim: &mut Sim, fire: &Fire, context: &Context) {
    let id = if fire.on_effector { context.effector } else { Some(context.target) };
    let Some((id, entity)) = id.and_then(|id| Some((id, sim.entities.get(id)?))) else { return };
    if sim.entities.is_so(entity, FACTS.under_water) {
        return;
    }
    let (centre, size) = HeatSphere::extent_of(entity, fire.volume.as_ref());
    let follows = fire.follows.then(|| (id, entity.state.pose.inverse_transform_point(&centre.into()).coords));
    let lit_by = sim.entities[context.target].attacker.or(Some(context.target));
    ordnance::light(
        sim,
        HeatSphere { follows, ..HeatSphere::new(centre, fire.radius.unwrap_or(size), fire.heating, lit_by) },
        fire.time,
    );
}

/// Has each fire heat what is within it for one tick.
pub fn spread_heat(world: &mut impl Dispatch) {
    let mut spheres = std::mem::take(&mut world.fires.spheres);
    spheres.retain_mut(|sphere| {
        let burns = sphere.advance(&world.entities, &world.space, world.clock);
        if burns {
            heat_within(world, sphere);
        }
        burns
    });
    // Handlers may have lit more.
    spheres.append(&mut world.fires.spheres);
    world.fires.spheres = spheres;
}

fn heat_within(world: &mut impl Dispatch, sphere: &HeatSphere) {
    for volumes in sphere.touched(&world.entities, &world.space.scene).chunk_by(|a, b| a.0 == b.0) {
        let id = volumes[0].0;
        let Sim { fires, entities, content, clock, journal, .. } = &mut **world;
        if !fires.add_heat(id, sphere, entities, &content.0.laws, *clock) {
            continue;
        }
        journal.follow(sphere.reason);
        journal.attribute(Cause::new(Source::Fire, sphere.lit_by));
        let entity = &mut entities[id];
        entity.marks.insert(Marks::IGNITED);
        entity.attacker = sphere.lit_by.or(entity.attacker);
        let pointing = |&(_, volume): &(EntityId, u32)| {
            let mut context = Context::of(id);
            context.try_point_at(id, entity, volume as usize);
            context
        };
        let contexts: Vec<_> = volumes.iter().map(pointing).collect();
        world.raise(Event::BURN, &Context::of(id));
        contexts.iter().for_each(|context| _ = world.raise(Event::BURN_VOLUME, context));
    }
}

/// Starts or stops the target's burning, which heats nothing.
pub fn burn(sim: &mut Sim, burn: &Burn, site: Site, context: &Context) {
    let id = context.target;
    let entity = &mut sim.entities[id];
    let seconds = (!burn.stops).then(|| entity.dice.draw(burn.time));
    if burn.can_reignite {
        entity.marks.remove(Marks::IGNITED | Marks::BURNED);
        sim.fires.heat.entry(id).level = 0.0;
    }
    if !(burn.stops || burn.is_fake) {
        entity.marks.insert(Marks::BURNED);
    }
    let pose = sim
        .entities
        .volume_in(context)
        .map_or(sim.entities[id].state.pose, |(owner, index)| sim.entities[owner].volume_pose(index));
    states::cue(sim, id, &burn.cue, pose, seconds, Some(site.place()));
    let key = Switch::Burning.key();
    match seconds {
        Some(_) if burn.is_fake => {}
        Some(seconds) => {
            states::switch(sim, id, Switch::Burning, true);
            timers::start(
                sim,
                id,
                seconds,
                TimerKey::State(key),
                None,
                Job::Store { key, value: None, rest: Box::default() },
            );
        }
        None => states::store_by_rule(sim, id, key, None),
    }
}
