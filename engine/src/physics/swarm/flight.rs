//! One tick of some members of the swarm: what is round them, and where they touch that.

use std::cell::OnceCell;

use rapier3d::prelude::*;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::member::{Member, Status};
use super::solver::{Contact, Solver};
use super::{BERTH, MAX_TRAVEL, TOUCHING};
use crate::geometry::{Motion, Moving, OrientedBox, Patch, PatchPoint, Piece, Role, Solid, boxes_meet};
use crate::physics::surroundings::{Side, Surroundings};
use crate::physics::{ColliderPlan, Touch};

/// A member that is deeper than this in other rubble, in metres, has fallen into it before that had lodged.
const BURIED: f32 = 0.05;

/// All that a member reads. It is as it was at the start of the tick.
pub(super) struct Flight<'w> {
    pub tick: f32,
    pub surroundings: Surroundings<'w>,
    pub collider_of: &'w (dyn Fn(&Solid) -> ColliderPlan + Sync),
    /// The owners of the members that haven't lodged.
    pub passable: FxHashSet<u64>,
}

/// What is round a group of members.
struct Obstacles<'w> {
    all: Vec<Obstacle<'w>>,
    /// Beside those. Each member goes through all of them, so they lie by themselves.
    bounds: Vec<Aabb>,
}

struct Obstacle<'w> {
    solid: &'w Solid,
    /// Whether it is of a body that isn't rubble.
    is_whole: bool,
    /// In the world's frame. Most are never needed.
    collider: OnceCell<Box<ColliderPlan>>,
}

/// One of a member's colliders, with the motion that it would have if it met nothing.
struct Flyer<'m> {
    member: &'m Member,
    own: &'m ColliderPlan,
    moving: Moving<'m>,
    /// How far any point of it gets in its step.
    travel: f32,
}

impl<'w> Flight<'w> {
    /// Moves some members that are near each other, and returns their impacts.
    pub fn advance<Key>(&self, group: &mut [(Key, &mut Member)]) -> Vec<Touch> {
        let round = |member: &Member| {
            let travel = ((member.velocity + member.fall()).length() * member.step).min(MAX_TRAVEL);
            Aabb::from_half_extents(member.pose * member.mass.local_com, Vector::splat(member.radius + travel + BERTH))
        };
        let obstacles = self.obstacles(group.iter().fold(Aabb::new_invalid(), |all, (_, own)| all.merged(&round(own))));
        let (mut touches, mut contacts, mut solver) = (Vec::new(), Vec::new(), Solver::default());
        for (_, member) in group {
            let motion = member.free_motion();
            contacts.clear();
            if self.find_contacts(member, &motion, &obstacles, &mut contacts).is_none() {
                member.status = Status::Leaving;
                continue;
            }
            touches.extend(
                contacts.iter().filter(|contact| contact.is_firm).filter_map(|contact| touch(member, &motion, contact)),
            );
            let solution = solver.solve(member, motion, &contacts);
            member.advance(&solution, &contacts, self.tick);
        }
        touches
    }

    fn obstacles(&self, bounds: Aabb) -> Obstacles<'w> {
        let Surroundings { scene, bodies, .. } = self.surroundings;
        let mut near = scene.touchable_in_boxes(bounds);
        near.retain(|(solid, _)| solid.role != Role::LooseChip || !self.passable.contains(&solid.owner));
        let obstacle = |(solid, bounds): (&'w Solid, &Aabb)| {
            let is_whole = solid.role == Role::Thing && bodies.of_owner(solid.owner).is_some();
            let bounds = bounds.loosened(if is_whole { BERTH } else { TOUCHING });
            (Obstacle { solid, is_whole, collider: OnceCell::new() }, bounds)
        };
        let (all, bounds) = near.into_iter().map(obstacle).unzip();
        Obstacles { all, bounds }
    }

    /// Returns `None` if the member is too fast for the swarm or adrift, or comes near a body that isn't rubble.
    fn find_contacts(
        &self,
        member: &Member,
        motion: &Motion,
        obstacles: &Obstacles,
        contacts: &mut Vec<Contact>,
    ) -> Option<()> {
        let Surroundings { filter, ground, .. } = self.surroundings;
        let way =
            Some(motion.velocity * member.step).filter(|way| way.length() <= MAX_TRAVEL && !member.is_adrift())?;
        let swing = member.radius * (motion.spin.length() * member.step).min(1.0);
        for (own, own_bounds) in &member.parts {
            let outline = OrientedBox::new(own_bounds, &member.pose);
            let start = outline.bounds();
            let bounds = start.merged(&start.translated(way)).loosened(swing);
            let flyer = || {
                let moving = Moving { shape: &*own.shape, motion: motion.carrying(own.pose) };
                Flyer { member, own, moving, travel: way.length() + swing }
            };
            let may_meet = |other: &Obstacle| {
                let berth = if other.is_whole { BERTH } else { TOUCHING };
                own.meets.things
                    && other.solid.owner != member.owner
                    && !outline.stays_clear_of(&other.solid.oriented_box(), way, swing + berth)
                    && !filter.pass_through_each_other([member.owner, other.solid.owner])
            };
            for Obstacle { solid, is_whole, collider, .. } in obstacles.within(&bounds, may_meet) {
                if *is_whole {
                    return None;
                }
                let other = collider.get_or_init(|| self.collider_in_world(solid).into());
                if other.meets.things {
                    let known = contacts.len();
                    self.meet(&flyer(), Some(other), &*other.shape, contacts);
                    if solid.role.is_rubble() {
                        contacts[known..]
                            .iter_mut()
                            .for_each(|contact| soften(contact, motion.pivot, other.pose.translation));
                    }
                }
            }
            if let Some(ground) = ground.filter(|ground| bounds.mins.z <= TOUCHING || ground.as_halfspace().is_none())
                && own.meets.ground
            {
                self.meet(&flyer(), None, &**ground, contacts);
            }
        }
        Some(())
    }

    fn collider_in_world(&self, solid: &Solid) -> ColliderPlan {
        let plan = (self.collider_of)(solid);
        let pose = plan.body.map_or(plan.pose, |body| self.surroundings.bodies[body].pose * plan.pose);
        ColliderPlan { pose, ..plan }
    }

    /// Adds the contacts with another collider, or with `None` the ground, which has that shape.
    fn meet(&self, flyer: &Flyer, other: Option<&ColliderPlan>, shape: &dyn Shape, contacts: &mut Vec<Contact>) {
        let (body, reach) = (other.and_then(|other| other.body), flyer.travel + TOUCHING);
        let theirs = Moving { shape, motion: Motion::still(other.map_or(Pose::IDENTITY, |other| other.pose)) };
        flyer.moving.pieces_near(&theirs, [0.0, flyer.member.step], TOUCHING, &mut |own, theirs| {
            let [piece, their_piece] =
                [own, theirs].map(|moving| Piece { shape: moving.shape, pose: moving.motion.pose });
            let Some(mut patch) = piece.quick_patch(&their_piece, reach) else { return };
            if other.is_none() && shape.as_halfspace().is_none() {
                let own = Side { piece, body: flyer.own.body, is_ground: false, moved: None };
                let ground = Side { piece: their_piece, body, is_ground: true, moved: None };
                patch = self.surroundings.smooth(&patch, [&own, &ground], reach).unwrap_or(patch);
            }
            let Some(deepest) = patch.deepest() else { return };
            // A small chip that is stopped at one corner would only turn, and go through. So its middle is stopped too.
            let core = (flyer.travel > flyer.member.thickness / 2.0).then(|| {
                let position = piece.centre();
                let gap = (deepest.position - position).dot(patch.normal) + deepest.gap - flyer.member.thickness / 2.0;
                PatchPoint { position, gap: gap.max(0.0) }
            });
            contacts.push(Contact {
                touchers: [Some(flyer.own.toucher), other.map(|other| other.toucher)],
                grip: self.surroundings.grip(flyer.own.grip, other.map(|other| other.grip), deepest.position),
                receding: body.map_or(0.0, |body| self.surroundings.bodies[body].velocity.dot(patch.normal).max(0.0)),
                is_firm: true,
                core,
                patch,
            });
        });
    }
}

/// Makes a contact one with rubble. The shortest way out of one piece of a heap leads into the next, so a member that is buried
/// in one which is no higher climbs out.
fn soften(contact: &mut Contact, centre: Vector, their_centre: Vector) {
    let gap = contact.gap();
    contact.is_firm = false;
    if gap < -BURIED && their_centre.z < centre.z + BURIED {
        contact.patch = Patch { normal: -Vector::Z, points: smallvec![PatchPoint { position: centre, gap }] };
        (contact.core, contact.receding) = (None, 0.0);
    }
}

fn touch(member: &Member, motion: &Motion, contact: &Contact) -> Option<Touch> {
    let normal = contact.patch.normal;
    let closing_speed = |point: &PatchPoint| {
        let closing = motion.velocity_at(point.position, 0.0).dot(normal) - contact.receding;
        let is_pressing = member.was_shoved && point.gap < TOUCHING;
        if closing * member.step > point.gap && !is_pressing { closing - member.fall().dot(normal) } else { 0.0 }
    };
    let touch = Touch::at(contact.touchers, &contact.patch, 0.0, closing_speed)?;
    Some(Touch { time: contact.gap().max(0.0) / touch.closing_speed, ..touch })
}

impl<'w> Obstacles<'w> {
    /// In an order that doesn't depend on the scene's.
    fn within(&self, bounds: &Aabb, is_wanted: impl Fn(&Obstacle) -> bool) -> SmallVec<[&Obstacle<'w>; 8]> {
        let mut near = SmallVec::<[_; 8]>::new();
        for (other, obstacle) in self.bounds.iter().zip(&self.all) {
            if boxes_meet(bounds, other) && is_wanted(obstacle) {
                near.push(obstacle);
            }
        }
        near.sort_unstable_by_key(|Obstacle { solid, .. }| (solid.owner, solid.volume));
        near
    }
}
