//! How a fire heats the entities within it.

use brisance_rules::Tags;
use brisance_rules::compile::Parameter;
use brisance_rules::vocabulary::VolumeFlags;

use crate::entity::{Clock, Entities, Entity, EntityId, FACTS, KEYS, Marks, PerEntity};
use crate::geometry::Scene;
use crate::journal::Reason;
use crate::model::{Laws, Vec3, place};
use crate::systems::space::Space;

/// The share of a fire's heat that reaches the entities of the player who lit it.
const HEAT_TO_ALLIES: f32 = 0.2;
/// Where heat fades, it starts to after this many seconds, and then loses this much in each.
const COOLING_DELAY: f64 = 0.2;
const COOLING_RATE: f32 = 0.1;

#[derive(Clone, Default)]
pub struct Fires {
    pub spheres: Vec<HeatSphere>,
    pub heat: PerEntity<Heat>,
}

#[derive(Clone)]
pub struct HeatSphere {
    pub centre: Vec3,
    pub radius: f32,
    pub heating: f32,
    /// The time at which it goes out, in seconds.
    pub until: f64,
    pub lit_by: Option<EntityId>,
    /// The entity that it moves with, and its centre in that one's frame.
    pub follows: Option<(EntityId, Vec3)>,
    pub reason: Reason,
}

/// How hot an entity was at the time `since`. Past 1 it catches fire.
#[derive(Clone, Copy, Default)]
pub struct Heat {
    pub level: f32,
    pub since: f64,
}

impl HeatSphere {
    /// A sphere that stays where it is, and has yet to be given its time.
    pub fn new(centre: Vec3, radius: f32, heating: f32, lit_by: Option<EntityId>) -> Self {
        Self { centre, radius, heating, until: 0.0, lit_by, follows: None, reason: Reason::default() }
    }

    /// The centre and the radius of a ball round an entity's first volume with those tags, or else round all of it.
    pub fn extent_of(entity: &Entity, tags: Option<&Tags>) -> (Vec3, f32) {
        let Some(index) = tags.and_then(|tags| entity.tagged_volumes(tags).next()) else {
            return (entity.middle(), entity.extent().map_or(0.0, |[min, max]| (max - min).norm() / 2.0));
        };
        let bounds = entity.blueprint.forms[index].bounds();
        (place(&entity.volume_pose(index), bounds.center().into()), bounds.half_extents().length())
    }

    /// Moves with its bearer. Returns whether it still burns.
    pub fn advance(&mut self, entities: &Entities, space: &Space, clock: Clock) -> bool {
        let bearer = self.follows.and_then(|(id, local)| Some((entities.get(id)?, local)));
        self.centre = bearer.map_or(self.centre, |(entity, local)| place(&entity.state.pose, local));
        let is_over_water = space.terrains.at(self.centre).is_some_and(|terrain| space.terrains.is_water(terrain));
        let is_doused = is_over_water && space.altitude(self.centre) < self.radius
            || bearer.is_some_and(|(entity, _)| entities.is_so(entity, FACTS.under_water));
        !is_doused && clock.seconds() <= self.until + 1e-6
    }

    /// The volumes within it of the entities that can catch fire, in order.
    pub fn touched(&self, entities: &Entities, scene: &Scene) -> Vec<(EntityId, u32)> {
        let centre = self.centre.into();
        let near = scene.around(centre, self.radius, VolumeFlags::all()).into_iter().map(|(solid, _)| solid);
        let flammable = near.filter(|solid| can_ignite(entities, EntityId::from_bits(solid.owner)));
        let within = flammable.filter(|solid| solid.nearest(centre).distance(centre) <= self.radius);
        let mut touched: Vec<_> = within.map(|solid| (EntityId::from_bits(solid.owner), solid.volume)).collect();
        touched.sort_unstable_by_key(|&(id, volume)| (id.to_bits(), volume));
        touched
    }
}

impl Fires {
    /// Heats an entity for one tick. Returns whether that is enough to ignite it.
    pub fn add_heat(
        &mut self,
        id: EntityId,
        sphere: &HeatSphere,
        entities: &Entities,
        laws: &Laws,
        clock: Clock,
    ) -> bool {
        let player = |id: EntityId| entities.get(id)?.stored(KEYS.player);
        let is_ally =
            sphere.lit_by.is_some_and(|source| source != id && player(id).is_some() && player(source) == player(id));
        let entity = &entities[id];
        let damping: f32 =
            entity.worn_armor().map(|holder| holder.heat_factor).chain(is_ally.then_some(HEAT_TO_ALLIES)).product();
        let time_to_ignite = entity.linkage.parameter(Parameter::InflammationTime).unwrap_or(f32::INFINITY);
        let gain = clock.tick_length() * sphere.heating * damping / time_to_ignite;
        let heat = self.heat.entry(id);
        if laws.heat_fades {
            heat.level =
                (heat.level - COOLING_RATE * (clock.seconds() - heat.since - COOLING_DELAY).max(0.0) as f32).max(0.0);
        }
        *heat = Heat { level: heat.level + gain.max(0.0), since: clock.seconds() };
        heat.level > 1.0
    }
}

fn can_ignite(entities: &Entities, id: EntityId) -> bool {
    let entity = &entities[id];
    let is_spared =
        entity.is(Marks::IGNITED | Marks::BURNED | Marks::INACTIVE) || entities.is_so(entity, FACTS.impregnable);
    entity.linkage.parameter(Parameter::InflammationTime).is_some() && !is_spared
}
