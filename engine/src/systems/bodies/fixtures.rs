//! Lending fixed volumes to rapier only while a body is near them.
//!
//! Each of rapier's steps visits every collider that it has. With a town's walls in it, one
//! rolling barrel would cost as much as the town. The same goes for a crowd, whose bodies are dormant until one comes near.

use std::cell::LazyCell;

use brisance_rules::vocabulary::VolumeFlags;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::colliders::collider_plan;
use crate::entity::{Entities, Entity, EntityId, Marks};
use crate::geometry::{Aabb, BoundingVolume, Solid, Vector};
use crate::model::{Rotation, Vec3};
use crate::physics::{Grade, Physics, map_bodies};
use crate::systems::space::Space;

/// Rapier needs what is within this distance of a body, in metres. The sweep finds the rest of its way by itself.
pub(super) const NEEDED_MARGIN: f32 = 0.05;
/// It is given so much more, so that a body needn't ask in every step.
const SPARE_MARGIN: f32 = 0.75;
/// The number of steps between two searches for fixtures that nothing needs any more.
const RECALL_INTERVAL: u32 = 120;
/// So many new fixed volumes are lent without asking whether a body is near. For more, every body looks round anew.
const MAX_FRESH: usize = 1024;
/// A body frees the settled rubble on no more than so many metres of its way in a tick.
const LONGEST_WAY: f32 = 10.0;

/// An entity, and the index of a volume.
type Fixture = (EntityId, u32);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Fixtures {
    lent: Vec<Fixture>,
    /// The volumes that have become fixed since the last step, up to one more than [`MAX_FRESH`].
    fresh: Vec<Fixture>,
    covered: FxHashMap<EntityId, CoveredBall>,
    /// Counts up to void every covered ball.
    epoch: u32,
    /// Counts up when rubble settles, which matters only to the bodies that free it.
    settlings: u32,
    steps: u32,
    /// Until any has, nothing needs to look for it.
    pub has_settled_rubble: bool,
}

/// What lies round the bodies that are awake.
#[derive(Default)]
struct Found {
    fixtures: Vec<Fixture>,
    /// The dormant bodies that one of them is about to touch.
    dormant: Vec<EntityId>,
    rubble: Vec<EntityId>,
    /// Whether any dormant body is in the ball. Waking all of those would wake a whole crowd, one after the other.
    has_dormant: bool,
}

/// All that a body reads when it looks round.
#[derive(Clone, Copy)]
struct Vicinity<'a> {
    physics: &'a Physics,
    entities: &'a Entities,
    space: &'a Space,
    /// Whether those fixtures count too that rapier has already.
    lists_lent: bool,
}

/// A body that is about to leave its covered ball.
struct Seeker {
    id: EntityId,
    /// Round its new ball.
    bounds: Aabb,
    /// How far it goes in this tick, if it frees the rubble on its way.
    way: Option<Vec3>,
}

/// A ball round a body, in which rapier has all the fixed volumes that the body can reach.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct CoveredBall {
    centre: Vec3,
    radius: f32,
    /// A large piece of rubble would have whole houses in its ball. It has only the box round it, as it was turned then.
    turn: Option<Rotation>,
    epoch: u32,
    /// The count of settlings at which the rubble in it was freed.
    cleared: Option<u32>,
}

impl Fixtures {
    /// Something has appeared or moved, perhaps near a body.
    pub fn note_new(&mut self) {
        self.epoch = self.epoch.wrapping_add(1);
    }

    pub(super) fn note_settled(&mut self) {
        self.settlings = self.settlings.wrapping_add(1);
    }

    pub(super) fn note_fixed(&mut self, id: EntityId, volume: usize) {
        if self.fresh.len() <= MAX_FRESH {
            self.fresh.push((id, volume as u32));
        }
    }

    /// The owner of each volume that rapier has.
    pub(super) fn lenders(&self) -> impl Iterator<Item = EntityId> {
        self.lent.iter().map(|&(id, _)| id)
    }

    pub(super) fn forget(&mut self, id: EntityId) {
        self.covered.remove(&id);
    }

    /// Comes before each step of the physics. Returns the settled rubble that something other than rubble is coming near.
    pub(super) fn lend(
        &mut self,
        physics: &mut Physics,
        entities: &mut Entities,
        space: &Space,
        parallel: bool,
    ) -> Vec<EntityId> {
        self.steps = (self.steps + 1) % RECALL_INTERVAL;
        let recalls = self.steps == 0 && !self.lent.is_empty();
        let mut found = Found { fixtures: std::mem::take(&mut self.fresh), ..Found::default() };
        // With few bodies, it is quicker for them to look than for rapier to have what they don't need.
        if recalls || found.fixtures.len() > MAX_FRESH.min(physics.places().take(MAX_FRESH).count() / 2) {
            found.fixtures.clear();
            self.note_new();
        }
        found.fixtures.retain(|&(id, volume)| {
            let fixed = entities.get(id).filter(|entity| entity.body.is_none() && entity.link.is_none());
            fixed
                .and_then(|entity| space.solid(entity, volume as usize))
                .is_some_and(|solid| solid.flags.contains(VolumeFlags::CONTACT))
        });
        self.search(Vicinity { physics, entities, space, lists_lent: recalls }, parallel, &mut found);
        while !found.dormant.is_empty() {
            found.dormant.sort_unstable();
            found.dormant.drain(..).filter_map(|id| entities[id].body).for_each(|body| physics.wake(body));
            self.search(Vicinity { physics, entities, space, lists_lent: recalls }, parallel, &mut found);
        }
        let Found { fixtures: mut needed, rubble, .. } = found;
        if recalls {
            self.recall(physics, entities, &needed.iter().copied().collect());
        }
        needed.retain(|&(id, volume)| entities[id].volumes[volume as usize].collider.is_none());
        needed.sort_unstable();
        needed.dedup();
        for &(id, volume) in &needed {
            let plan = space.solid(&entities[id], volume as usize).map(|solid| collider_plan(&entities[id], solid));
            entities[id].volumes[volume as usize].collider = plan.map(|plan| physics.add_collider(plan));
        }
        self.lent.append(&mut needed);
        rubble
    }

    /// Looks round each body that is about to leave its covered ball.
    fn search(&mut self, vicinity: Vicinity, parallel: bool, found: &mut Found) {
        let places = vicinity.physics.places().map(|(owner, centre)| (EntityId::from_bits(owner), centre));
        let seekers: Vec<_> = places.filter_map(|(id, centre)| self.renew_ball(id, centre, vicinity)).collect();
        for (seeker, own) in seekers.iter().zip(map_bodies(&seekers, parallel, |seeker| vicinity.look_round(seeker))) {
            if own.has_dormant {
                self.covered.remove(&seeker.id);
            }
            found.fixtures.extend(own.fixtures);
            found.dormant.extend(own.dormant);
            found.rubble.extend(own.rubble);
        }
    }

    /// Returns `None` if the ball that a body has will do for this step.
    fn renew_ball(
        &mut self,
        id: EntityId,
        centre: Vec3,
        Vicinity { physics, entities, space, .. }: Vicinity,
    ) -> Option<Seeker> {
        let entity = entities.get(id)?;
        let clears_rubble =
            entity.body.is_some_and(|body| physics.grade(body) == Grade::Whole && !physics.is_resting(body));
        let way = (entity.state.velocity * physics.tick()).cap_magnitude(if clears_rubble { LONGEST_WAY } else { 0.0 });
        let radius = entity.reach().max(entity.body.map_or(0.0, |body| physics.wheel_reach(body))) + NEEDED_MARGIN;
        let ball = self.covered.entry(id).or_default();
        let cleared = clears_rubble.then_some(self.settlings);
        let is_current = ball.epoch == self.epoch && (ball.cleared == cleared || !clears_rubble);
        let rotation = entity.state.pose.rotation;
        let swing = ball.turn.map_or(0.0, |turn| 2.0 * (rotation / turn).imag().norm() * radius);
        if is_current && (centre - ball.centre).norm() + way.norm() + swing + radius <= ball.radius {
            return None;
        }
        let is_large_piece = entity.body.is_some_and(|body| physics.grade(body) == Grade::Rubble);
        let own = (is_large_piece && entity.posture().is_none()).then(|| bounds_of(entity, space)).flatten();
        let turn = own.map(|_| rotation);
        *ball = CoveredBall { centre, radius: radius + SPARE_MARGIN, turn, epoch: self.epoch, cleared };
        let bounds = own.map_or(Aabb::from_half_extents(centre.into(), Vector::splat(ball.radius)), |own| {
            own.loosened(NEEDED_MARGIN + SPARE_MARGIN)
        });
        Some(Seeker { id, bounds, way: (clears_rubble && self.has_settled_rubble).then_some(way) })
    }

    /// Takes back what isn't needed. A fixture on which a sleeping body rests has to stay.
    fn recall(&mut self, physics: &mut Physics, entities: &mut Entities, needed: &FxHashSet<Fixture>) {
        self.lent.retain(|&(id, volume)| {
            let fixed = entities.get_mut(id).filter(|entity| entity.body.is_none());
            let Some(state) = fixed.and_then(|entity| entity.volumes.get_mut(volume as usize)) else { return false };
            let is_idle = |collider: &mut _| !needed.contains(&(id, volume)) && !physics.is_touched(*collider);
            state.collider.take_if(is_idle).into_iter().for_each(|collider| physics.remove_collider(collider));
            state.collider.is_some()
        });
    }
}

impl Vicinity<'_> {
    fn look_round(self, &Seeker { id, bounds, way }: &Seeker) -> Found {
        let Self { physics, entities, space, lists_lent } = self;
        let mut found = Found::default();
        let own = LazyCell::new(|| bounds_of(&entities[id], space));
        for solid in space.scene.touchable(bounds, false).filter(|solid| solid.owner != id.to_bits()) {
            let other = EntityId::from_bits(solid.owner);
            match entities[other].body {
                None if entities[other].link.is_none() => {
                    let is_listed = lists_lent || entities[other].volumes[solid.volume as usize].collider.is_none();
                    found.fixtures.extend(is_listed.then_some((other, solid.volume)));
                }
                Some(body) if physics.is_dormant(body) => {
                    found.has_dormant = true;
                    let is_near = own.is_some_and(|own| own.loosened(NEEDED_MARGIN).intersects(&solid.bounds()));
                    found.dormant.extend(is_near.then_some(other));
                }
                _ => {}
            }
        }
        if let Some(way) = way {
            found.rubble.extend(settled_within(bounds.merged(&bounds.translated(way.into())), entities, space));
        }
        found
    }
}

fn bounds_of(entity: &Entity, space: &Space) -> Option<Aabb> {
    space.solids(entity).map(Solid::bounds).reduce(|a, b| a.merged(&b))
}

/// The rubble that has been put to rest, and may reach into `bounds`.
pub(super) fn settled_within(bounds: Aabb, entities: &Entities, space: &Space) -> impl Iterator<Item = EntityId> {
    let owners = space.scene.touchable(bounds, false).map(|solid| EntityId::from_bits(solid.owner));
    owners.filter(|&owner| entities[owner].is(Marks::RESTED))
}
