//! Reviewing each of rapier's contacts before its solver sees them. This runs on any of its threads.

use crossbeam::channel::Sender;
use rapier3d::pipeline::ModifiableManifold;
use rapier3d::prelude::*;

use super::body::impulse;
use super::surroundings::{Side, Surroundings};
use super::touch::QUIET_SPEED;
use super::{BodyHandle, Grip, Touch, Toucher, drive, load};
use crate::geometry::{GRAZE, Motion, Moving, Patch, PatchPoint, Piece};

/// A body that was set moving against something nearer than this, in metres, presses and doesn't strike.
const PRESSING_GAP: f32 = 0.003;
/// A point counts as striking in this step if it falls short by no more than this, since gravity may add as much.
const NEARLY_REACHED: f32 = 0.002;
/// The solver acts on what will be reached within so many ticks: it looks one of its four substeps past the end.
const LOOK_AHEAD: f32 = 1.25;
/// Rapier's bounce off several points is a tenth too fast, so above this restitution it could add energy.
const LIVELY: f32 = 0.7;
/// Two that close at less than this share of their sliding speed are settling on each other.
const SETTLING: f32 = 0.1;

/// What the rest of the step has to know of a contact.
pub(super) enum Finding {
    Touch(Touch),
    /// A contact of this body has been left to the sweep.
    Strikes(BodyHandle),
    /// A loose body touches one that is far heavier.
    Outweighed {
        light: BodyHandle,
        heavy: BodyHandle,
    },
}

/// What is to become of a manifold.
enum Verdict {
    Solve,
    /// It is an impact that the sweep resolves more exactly.
    Sweep,
    /// Rapier stops a body at the plane of a contact that is still open, but here the shape ends short of where
    /// the body will cross that plane.
    Miss,
}

pub(super) struct Hooks<'w> {
    pub surroundings: Surroundings<'w>,
    pub tick: f32,
    /// How far apart two colliders can be and still have contacts.
    pub reach: f32,
    pub findings: &'w Sender<Finding>,
}

/// The two convex pieces of a manifold, as they will move if nothing stops them.
struct Pair<'s> {
    sides: [Side<'s>; 2],
    motions: [Motion; 2],
}

impl Pair<'_> {
    fn relative_velocity(&self, point: &PatchPoint) -> Vector {
        self.motions[0].velocity_at(point.position, 0.0) - self.motions[1].velocity_at(point.position, 0.0)
    }
}

impl PhysicsHooks for Hooks<'_> {
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let owner = |collider| Toucher::of(&context.colliders[collider]).map_or(0, |toucher| toucher.owner);
        let owners = [context.collider1, context.collider2].map(owner);
        (!self.surroundings.filter.pass_through_each_other(owners)).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let bodies = context.bodies;
        let colliders = [context.collider1, context.collider2].map(|handle| &context.colliders[handle]);
        let Some(contacts) = context.rigid_mut().filter(|contacts| !contacts.solver_contacts.is_empty()) else {
            return;
        };
        if let [Some(first), Some(second)] = colliders.map(Toucher::of)
            && self.surroundings.filter.are_kept_apart([first.owner, second.owner])
        {
            return contacts.solver_contacts.clear();
        }
        let subshapes = [contacts.manifold.subshape1, contacts.manifold.subshape2];
        let triangles = [0, 1].map(|i| colliders[i].shape().as_trimesh().map(|mesh| mesh.triangle(subshapes[i])));
        let side = |i: usize| {
            let shape = triangles[i].as_ref().map_or(colliders[i].shape(), |triangle| triangle as &dyn Shape);
            let piece = Piece { shape, pose: *colliders[i].position() };
            Side { piece, body: colliders[i].parent(), is_ground: Toucher::of(colliders[i]).is_none(), moved: None }
        };
        let pair = Pair { sides: [0, 1].map(side), motions: colliders.map(|collider| self.motion(collider, bodies)) };

        let patch = self.smooth_seam(contacts, &pair);
        if patch.points.is_empty() {
            return;
        }
        let grip = self.grip(colliders);
        match self.judge(contacts, &patch, &pair, grip) {
            Verdict::Solve => {
                self.set_grip(contacts, &pair, grip);
                self.report(&patch, &pair, colliders.map(Toucher::of));
            }
            Verdict::Sweep => {
                contacts.solver_contacts.clear();
                let bodies = pair.sides.iter().filter_map(|side| side.body);
                bodies.for_each(|body| _ = self.findings.send(Finding::Strikes(body)));
            }
            Verdict::Miss => contacts.solver_contacts.clear(),
        }
    }
}

impl Hooks<'_> {
    fn motion(&self, collider: &Collider, bodies: &RigidBodySet) -> Motion {
        let still = Motion::still(*collider.position());
        match collider.parent().map(|body| &bodies[body]) {
            None => still,
            Some(body) if body.is_kinematic() => {
                let poses = [*body.position(), *body.next_position()];
                Motion { pose: still.pose, ..Motion::between(poses, Vector::ZERO, Vector::ZERO, self.tick) }
            }
            Some(body) => {
                Motion { pivot: body.center_of_mass(), velocity: body.linvel(), spin: body.angvel(), ..still }
            }
        }
    }

    /// Takes the contacts off any unseen edge, and returns them as they then are.
    fn smooth_seam(&self, contacts: &mut ModifiableManifold, pair: &Pair) -> Patch {
        let points = contacts.solver_contacts.iter().map(|own| PatchPoint { position: own.anchor1, gap: own.dist });
        let patch = Patch { normal: *contacts.normal, points: points.collect() };
        let Some(mut smoothed) = self.surroundings.smooth(&patch, pair.sides.each_ref(), self.reach) else {
            return patch;
        };
        // The solver can't be given more contacts than it has offered, so the deepest get their places.
        if smoothed.points.len() > patch.points.len() {
            smoothed.points.sort_by(|a, b| a.gap.total_cmp(&b.gap));
            smoothed.points.truncate(patch.points.len());
        }
        *contacts.normal = smoothed.normal;
        contacts.solver_contacts.truncate(smoothed.points.len());
        for (contact, point) in contacts.solver_contacts.iter_mut().zip(&smoothed.points) {
            contact.anchor1 = point.position;
            contact.anchor2 = point.position + smoothed.normal * point.gap;
            contact.dist = point.gap;
        }
        smoothed
    }

    fn judge(&self, contacts: &ModifiableManifold, patch: &Patch, pair: &Pair, grip: Grip) -> Verdict {
        if self.surroundings.bodies.are_left_to_rapier(pair.sides.map(|side| side.body)) {
            return Verdict::Solve;
        }
        let strikes = |point: &PatchPoint| {
            let velocity = pair.relative_velocity(point);
            let closing = velocity.dot(patch.normal);
            let is_firm = closing * self.tick > GRAZE || closing > SETTLING * velocity.length().max(0.01);
            (is_firm && self.is_reached(point, closing)).then_some(closing)
        };
        let Some(closing) = patch.points.iter().filter_map(strikes).reduce(f32::max) else { return Verdict::Solve };
        if impulse(contacts.manifold, contacts.solver_contacts) > 0.0 {
            return Verdict::Solve;
        }
        let gap = patch.deepest().map_or(0.0, |deepest| deepest.gap);
        let is_impact = closing >= QUIET_SPEED
            && !self.is_pressing(pair, gap)
            && pair.sides.iter().any(|side| self.surroundings.bodies.is_loose(side.body));
        if is_impact && (grip.restitution > LIVELY || self.is_fast(pair)) {
            return Verdict::Sweep;
        }
        let [first, second] = [0, 1].map(|i| Moving { shape: pair.sides[i].piece.shape, motion: pair.motions[i] });
        let horizon = LOOK_AHEAD * self.tick + (NEARLY_REACHED + 2.0 * GRAZE) / closing;
        let misses = gap > -GRAZE && first.first_hit(&second, [0.0, horizon], |_| true).is_none();
        if misses { Verdict::Miss } else { Verdict::Solve }
    }

    fn is_reached(&self, point: &PatchPoint, closing_speed: f32) -> bool {
        closing_speed * LOOK_AHEAD * self.tick + NEARLY_REACHED > point.gap
    }

    fn is_fast(&self, pair: &Pair) -> bool {
        let bodies = self.surroundings.bodies;
        (0..2).any(|i| pair.sides[i].body.is_some_and(|body| bodies[body].is_fast(&pair.motions[i], self.tick)))
    }

    fn is_pressing(&self, pair: &Pair, gap: f32) -> bool {
        let mut bodies = pair.sides.iter().filter_map(|side| side.body);
        gap < PRESSING_GAP && bodies.any(|body| self.surroundings.bodies[body].was_shoved)
    }

    fn grip(&self, colliders: [&Collider; 2]) -> Grip {
        let [thing, other] = if Toucher::of(colliders[0]).is_some() { colliders } else { [colliders[1], colliders[0]] };
        let other = Toucher::of(other).map(|_| Grip::of(other));
        self.surroundings.grip(Grip::of(thing), other, thing.translation())
    }

    fn set_grip(&self, contacts: &mut ModifiableManifold, pair: &Pair, grip: Grip) {
        let drives_on_it = |side: &Side, normal: Vector| {
            side.body.is_some_and(|body| self.surroundings.bodies[body].drive.is_some())
                && drive::gives_traction(normal)
        };
        let is_track =
            drives_on_it(&pair.sides[0], -*contacts.normal) || drives_on_it(&pair.sides[1], *contacts.normal);
        let is_exact = contacts.solver_contacts.len() == 1;
        *contacts.friction = if is_track { 0.0 } else { grip.friction };
        *contacts.restitution = if is_exact { grip.restitution } else { grip.restitution.min(LIVELY) };
        *contacts.user_data = grip.friction.to_bits();
    }

    fn report(&self, patch: &Patch, pair: &Pair, touchers: [Option<Toucher>; 2]) {
        let bodies = self.surroundings.bodies;
        let closing_speed = |point: &PatchPoint| {
            let closing = pair.relative_velocity(point).dot(patch.normal);
            if self.is_reached(point, closing) && !self.is_pressing(pair, point.gap) { closing } else { 0.0 }
        };
        if let Some(touch) = Touch::at(touchers, patch, 0.0, closing_speed) {
            let gap = patch.deepest().map_or(0.0, |deepest| deepest.gap);
            self.findings.send(Finding::Touch(Touch { time: gap / touch.closing_speed, ..touch })).ok();
        }
        if let [Some(first), Some(second)] = pair.sides.map(|side| side.body) {
            for (light, heavy) in [(first, second), (second, first)] {
                if load::outweighs(&bodies[heavy], &bodies[light]) {
                    self.findings.send(Finding::Outweighed { light, heavy }).ok();
                }
            }
        }
    }
}
