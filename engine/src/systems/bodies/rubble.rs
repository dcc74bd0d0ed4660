//! The colliders of rubble.
//!
//! A wall of a thousand bricks collides as a few boxes. The first block of each box has its collider, so which blocks have
//! really been struck has to be worked out afterwards.

use brisance_rules::vocabulary::VolumeFlags;
use smallvec::SmallVec;

use super::colliders::{CRUMBLED_JOINT, collider_plan};
use super::state::BodiesMut;
use crate::entity::{Entities, Entity, EntityId};
use crate::geometry::{Aabb, BoundingVolume, Form, Pose, Solid, Vector, join_boxes};
use crate::model::{Build, Vec3};
use crate::physics::{ColliderPlan, Physics, Toucher, map_groups};
use crate::systems::space::Space;

/// Blocks that stand back less than this from the foremost, in metres, meet a surface together.
const LEVEL: f32 = 0.03;
/// A piece may have bounced so far off what it has struck by the end of the tick, in metres.
const REBOUND: f32 = 0.15;

type Plans = SmallVec<[ColliderPlan; 1]>;

fn has_joined_colliders(entity: &Entity) -> bool {
    matches!(entity.kind().build, Build::Fallen) && entity.body.is_some()
}

/// Whether the colliders of an entity's body wait for the step. A piece that loses a hundred blocks in one tick is then joined
/// once, and rapier never hears of a chip's if that goes straight to the swarm.
pub(super) fn has_late_colliders(entity: &Entity) -> bool {
    let is_bare = || matches!(&entity.volumes[..], [only] if only.collider.is_none()) && entity.kind().bones.is_empty();
    has_joined_colliders(entity) || entity.body.is_some() && entity.is_rubble() && is_bare()
}

impl BodiesMut<'_> {
    /// Makes the colliders of the pieces that are new or have changed. If `may_swarm`, those that fly may go there instead.
    pub(super) fn join_colliders(&mut self, may_swarm: bool, parallel: bool) {
        let mut pieces: Vec<_> = self.bodies.physics.unjoined.drain(..).map(EntityId::from_bits).collect();
        pieces.sort_unstable();
        pieces.dedup();
        pieces.retain(|&id| self.entities.get(id).is_some_and(has_late_colliders));
        let joins_swarm = may_swarm && !pieces.is_empty() && self.bodies.physics.is_crowded();
        let volumes = pieces.iter().map(|&id| self.entities[id].volumes.len()).sum();
        let all_plans = map_groups(&pieces, volumes, parallel, |&id| {
            let (plans, body) = (joined_plans(&self.entities[id], self.space), self.entities[id].body);
            let member = body.filter(|_| joins_swarm).and_then(|body| self.bodies.physics.recruit(body, &plans));
            (member, plans)
        });
        for (id, (member, plans)) in pieces.into_iter().zip(all_plans) {
            match member {
                Some(member) => self.bodies.physics.enlist(member),
                None => replace_colliders(&mut self.entities[id], plans, &mut self.bodies.physics),
            }
        }
    }

    /// Has each touch of a piece name the block that is nearest to it.
    pub(super) fn locate_touches(&mut self) {
        for touch in &mut self.bodies.touches {
            for toucher in [&mut touch.first].into_iter().chain(&mut touch.second) {
                let piece = self.entities.get(EntityId::from_bits(toucher.owner));
                let solids = piece.filter(|piece| piece.volumes.len() > 1 && has_joined_colliders(piece)).into_iter();
                let point = Vector::from(touch.point);
                let nearest = solids
                    .flat_map(|piece| self.space.solids(piece))
                    .min_by_key(|solid| solid.nearest(point).distance_squared(point).to_bits());
                toucher.volume = nearest.map_or(toucher.volume, |solid| solid.volume);
            }
        }
    }
}

/// Those that haven't changed stay, with their contacts.
fn replace_colliders(entity: &mut Entity, mut plans: Plans, physics: &mut Physics) {
    plans.sort_unstable_by_key(|plan| plan.toucher.volume);
    let mut plans = plans.into_iter().peekable();
    for (volume, index) in entity.volumes.iter_mut().zip(0..) {
        let plan = plans.next_if(|plan| plan.toucher.volume == index);
        if !volume.collider.zip(plan.as_ref()).is_some_and(|(known, plan)| physics.is_as_planned(known, plan)) {
            volume.collider.into_iter().for_each(|known| physics.remove_collider(known));
            volume.collider = plan.map(|plan| physics.add_collider(plan));
        }
    }
}

fn joined_plans(entity: &Entity, space: &Space) -> Plans {
    let mut plans = Plans::new();
    let mut boxes = Vec::new();
    for solid in space.solids(entity) {
        let volume = &entity.kind().volumes[solid.volume as usize];
        let flags = solid.flags & (VolumeFlags::CONTACT | VolumeFlags::CONTACT_GROUND);
        match solid.form {
            _ if flags.is_empty() => {}
            Form::Box { half } if volume.bone.is_none() && has_joined_colliders(entity) => {
                let pose = Pose::from(volume.pose);
                let material =
                    volume.traits.material.as_ref().map(|material| [material.friction, material.restitution]);
                let grip = material.unwrap_or_default().map(|figure| figure.map(f32::to_bits));
                let sort = (pose.rotation.to_array().map(f32::to_bits), flags.bits(), grip);
                let bounds = Aabb::from_half_extents(pose.rotation.inverse() * pose.translation, half);
                boxes.push((sort, solid.volume as usize, bounds));
            }
            _ => plans.push(collider_plan(entity, solid)),
        }
    }
    boxes.sort_by_key(|&(sort, ..)| sort);
    for alike in boxes.chunk_by(|a, b| a.0 == b.0) {
        for (index, bounds) in join_boxes(alike.iter().map(|&(_, index, bounds)| (index, bounds)).collect()) {
            let Some(first) = space.solid(entity, index).map(|solid| collider_plan(entity, solid)) else { continue };
            let (shape, _) = Form::Box { half: bounds.half_extents() }.inset(CRUMBLED_JOINT).collider(true);
            let pose = Pose::from_parts(first.pose.rotation * bounds.center(), first.pose.rotation);
            plans.push(ColliderPlan { shape, pose, ..first });
        }
    }
    plans
}

/// The blocks with which a piece meets something that lies in that direction: a volume, or with `None` the ground.
pub fn leading_blocks(
    piece: &Entity,
    direction: Vec3,
    other: Option<Toucher>,
    entities: &Entities,
    space: &Space,
) -> Vec<u32> {
    let other =
        other.and_then(|other| space.solid(entities.get(EntityId::from_bits(other.owner))?, other.volume as usize));
    let reach = other.map(|other| other.bounds().loosened(REBOUND));
    let is_near = |solid: &&Solid| reach.is_none_or(|reach| reach.intersects(&solid.bounds()));
    let lead = |solid: &Solid| {
        let (own, direction) = (solid.form.bounds(), Vector::from(direction));
        let local = solid.pose.rotation.inverse() * direction;
        solid.pose.translation.dot(direction) + own.center().dot(local) + own.half_extents().dot(local.abs())
    };
    let leads: Vec<_> = space.solids(piece).filter(is_near).map(|solid| (solid.volume, lead(solid))).collect();
    let foremost = leads.iter().map(|&(_, lead)| lead).fold(f32::MIN, f32::max);
    leads.into_iter().filter(|&(_, lead)| lead > foremost - LEVEL).map(|(block, _)| block).collect()
}
