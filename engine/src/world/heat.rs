//! Spheres of heat, and what they set alight.

use brisance_rules::compile::Parameter;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Burn, Event, Fire, VolumeFlags};
use serde::{Deserialize, Serialize};

use super::actions::digit;
use super::conditions::FACTS;
use super::context::Context;
use super::entity::{Entity, Marks};
use super::story::Reason;
use super::timers::{Job, Key};
use super::{Change, EntityId, World};
use crate::model::{Vec3, place};

/// The share of a fire's heat that reaches the entities of the player who lit it.
const HEAT_TO_ALLIES: f32 = 0.2;
/// Where heat fades, it starts to after this many seconds, and then loses this much in each.
const COOLING_DELAY: f64 = 0.2;
const COOLING_RATE: f32 = 0.1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Sphere {
    centre: Vec3,
    radius: f32,
    heating: f32,
    until: f64,
    lit_by: Option<EntityId>,
    /// The entity that it moves with, and its centre in that one's frame.
    follows: Option<(EntityId, Vec3)>,
    #[serde(skip)]
    reason: Reason,
}

impl World {
    pub(super) fn light_fire(&mut self, fire: &Fire, context: &Context) {
        let Some(id) = if fire.on_effector { context.effector } else { Some(context.target) }
            .filter(|&id| self.entities.contains_key(id))
        else {
            return;
        };
        let entity = &self.entities[id];
        let tagged =
            |tags| entity.present_volumes().find(|&index| entity.kind().volumes[index].traits.tags.contains_all(tags));
        let (centre, size) = match fire.volume.as_ref().and_then(tagged) {
            Some(index) => {
                let bounds = entity.blueprint.forms[index].bounds();
                (place(&entity.volume_pose(index), bounds.center().into()), bounds.half_extents().length())
            }
            None => (entity.middle(), entity.extent().map_or(0.0, |[min, max]| (max - min).norm() / 2.0)),
        };
        let follows = fire.follows.then(|| (id, entity.state.pose.inverse_transform_point(&centre.into()).coords));
        let lit_by = self.entities[context.target].attacker.or(Some(context.target));
        if !self.is_so(entity, FACTS.under_water) {
            self.add_fire(centre, fire.radius.unwrap_or(size), fire.heating, fire.time, lit_by, follows);
        }
    }

    pub(super) fn add_fire(
        &mut self,
        centre: Vec3,
        radius: f32,
        heating: f32,
        seconds: f32,
        lit_by: Option<EntityId>,
        follows: Option<(EntityId, Vec3)>,
    ) {
        self.journal.mix_floats(centre.iter().chain([&radius, &heating, &seconds]));
        self.journal.tell(|| Change::Fire { centre: centre.into(), radius, seconds });
        self.fires.push(Sphere {
            centre,
            radius,
            heating,
            until: self.time() + f64::from(seconds),
            lit_by,
            follows,
            reason: self.reason,
        });
    }

    pub(super) fn spread_heat(&mut self) {
        let mut fires = std::mem::take(&mut self.fires);
        fires.retain_mut(|sphere| {
            let bearer = sphere.follows.and_then(|(id, local)| Some((self.entities.get(id)?, local)));
            sphere.centre = bearer.map_or(sphere.centre, |(entity, local)| place(&entity.state.pose, local));
            let is_in_water = self.terrains.at(sphere.centre).is_some_and(|terrain| self.terrains.is_water(terrain))
                && self.altitude(sphere.centre) < sphere.radius;
            let is_doused = is_in_water || bearer.is_some_and(|(entity, _)| self.is_so(entity, FACTS.under_water));
            let burns = !is_doused && self.time() <= sphere.until + 1e-6;
            if burns {
                self.heat_within(sphere);
            }
            burns
        });
        fires.append(&mut self.fires);
        self.fires = fires;
    }

    fn heat_within(&mut self, sphere: &Sphere) {
        self.reason = sphere.reason;
        let centre = sphere.centre.into();
        let near = self.scene.around(centre, sphere.radius, VolumeFlags::all()).into_iter().map(|(solid, _)| solid);
        let flammable = near.filter(|solid| self.can_ignite(&self.entities[EntityId::from_bits(solid.owner)]));
        let mut touched: Vec<_> = flammable
            .filter(|solid| solid.nearest(centre).distance(centre) <= sphere.radius)
            .map(|solid| (solid.owner, solid.volume))
            .collect();
        touched.sort_unstable();
        for volumes in touched.chunk_by(|a, b| a.0 == b.0) {
            let id = EntityId::from_bits(volumes[0].0);
            if !self.add_heat(id, sphere) {
                continue;
            }
            let entity = &mut self.entities[id];
            entity.marks.insert(Marks::IGNITED);
            entity.attacker = sphere.lit_by.or(entity.attacker);
            let pointing = |&(_, volume): &(u64, u32)| {
                let mut context = Context::of(id);
                context.point_at(id, entity, volume as usize);
                context
            };
            let contexts: Vec<_> = volumes.iter().map(pointing).collect();
            self.emit(Event::BURN, &Context::of(id));
            contexts.iter().for_each(|context| self.emit(Event::BURN_VOLUME, context));
        }
    }

    fn can_ignite(&self, entity: &Entity) -> bool {
        let is_spared =
            entity.is(Marks::IGNITED | Marks::BURNED | Marks::INACTIVE) || self.is_so(entity, FACTS.impregnable);
        entity.linkage.parameter(Parameter::InflammationTime).is_some() && !is_spared
    }

    /// Returns whether that is enough to ignite it.
    fn add_heat(&mut self, id: EntityId, sphere: &Sphere) -> bool {
        let player = |id: EntityId| self.entities.get(id)?.stored("player".into());
        let is_ally =
            sphere.lit_by.is_some_and(|source| source != id && player(id).is_some() && player(source) == player(id));
        let (now, tick) = (self.time(), self.tick_length());
        let entity = &mut self.entities[id];
        let damping: f32 =
            entity.worn_armor().map(|holder| holder.heat_factor).chain(is_ally.then_some(HEAT_TO_ALLIES)).product();
        let gain = tick * sphere.heating * damping
            / entity.linkage.parameter(Parameter::InflammationTime).unwrap_or(f32::INFINITY);
        let rare = entity.rare_mut();
        if self.content.0.laws.heat_fades {
            rare.heat = (rare.heat - COOLING_RATE * (now - rare.heated_at - COOLING_DELAY).max(0.0) as f32).max(0.0);
        }
        (rare.heat, rare.heated_at) = (rare.heat + gain.max(0.0), now);
        rare.heat > 1.0
    }

    pub(super) fn burn(&mut self, burn: &Burn, site: Site, context: &Context) {
        let (id, key) = (context.target, "burn".into());
        let entity = &mut self.entities[id];
        let seconds = (!burn.stops).then(|| entity.dice.draw(burn.time));
        if burn.can_reignite {
            entity.marks.remove(Marks::IGNITED | Marks::BURNED);
            entity.rare_mut().heat = 0.0;
        }
        entity.marks.set(Marks::BURNED, entity.is(Marks::BURNED) || !(burn.stops || burn.is_fake));
        let pose = self
            .volume_in(context)
            .map_or(self.entities[id].state.pose, |(owner, index)| self.entities[owner].volume_pose(index));
        self.cue(&burn.cue, pose, seconds, site, id);
        match seconds {
            Some(_) if burn.is_fake => {}
            Some(seconds) => {
                self.store(id, key, Some(digit(true)));
                self.start_timer(
                    id,
                    seconds,
                    Key::State(key),
                    None,
                    Job::Store { key, value: None, rest: Box::default() },
                );
            }
            None => self.store_by_rule(id, key, None),
        }
    }
}
