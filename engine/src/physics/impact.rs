//! The velocities with which a few bodies leave an impact.

use rapier3d::math::{Matrix, Vector};

use super::{Grip, Toucher};

const MAX_ROUNDS: usize = 100;
/// The solver stops when a round changes no speed by more than this share of the impact's.
const TOLERANCE: f32 = 3e-4;
/// A light body that is caught between others counts as at least this share of the heaviest.
const CAUGHT_SHARE: f32 = 0.125;

/// A body in the instant of an impact. What can't be pushed has no inverse mass.
#[derive(Clone, Copy, Debug)]
pub(super) struct Party {
    pub centre: Vector,
    pub velocity: Vector,
    pub spin: Vector,
    pub inverse_mass: f32,
    pub inverse_inertia: Matrix,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub parties: [usize; 2],
    pub point: Vector,
    /// From the first party toward the second.
    pub normal: Vector,
    /// How far the two are in each other.
    pub depth: f32,
    pub grip: Grip,
    /// The second party's volume, if that is fixed.
    pub fixture: Option<Toucher>,
}

impl Party {
    pub const FIXED: Self = Self {
        centre: Vector::ZERO,
        velocity: Vector::ZERO,
        spin: Vector::ZERO,
        inverse_mass: 0.0,
        inverse_inertia: Matrix::ZERO,
    };

    pub fn velocity_at(&self, point: Vector) -> Vector {
        self.velocity + self.spin.cross(point - self.centre)
    }

    fn push(&mut self, impulse: Vector, point: Vector) {
        self.velocity += impulse * self.inverse_mass;
        self.spin += self.inverse_inertia * (point - self.centre).cross(impulse);
    }

    /// The velocity that a point gains from an impulse there.
    fn response(&self, impulse: Vector, point: Vector) -> Vector {
        let arm = point - self.centre;
        impulse * self.inverse_mass + (self.inverse_inertia * arm.cross(impulse)).cross(arm)
    }
}

/// Has the parties bounce off each other.
///
/// First the contacts stop closing. Then each gives its restitution's share of that impulse again, which is Poisson's law.
/// Returns the impulse that the second party of each contact has got.
pub(super) fn collide(parties: &mut [Party], contacts: &[Contact]) -> Vec<(Contact, Vector)> {
    let mut before = parties.to_vec();
    let mut solver = Solver::new(parties, contacts);
    if !solver.solve(parties) && even_out_masses(&mut before, contacts) {
        parties.copy_from_slice(&before);
        solver = Solver::new(parties, contacts);
        solver.solve(parties);
    }
    solver.rebound(parties);
    solver.solve(parties);
    solver.rows.iter().map(|row| (row.contact, row.contact.normal * row.push + row.drag)).collect()
}

/// Has each contact open at least at the speed that its depth calls for, with no friction and no bounce.
pub(super) fn hold_apart(parties: &mut [Party], contacts: &[Contact], opening_speed: impl Fn(f32) -> f32) {
    let mut solver = Solver::new(parties, contacts);
    for row in &mut solver.rows {
        row.contact.grip.friction = 0.0;
        row.opening_speed = opening_speed(row.contact.depth);
    }
    solver.solve(parties);
}

/// A light body between a heavy one and a wall passes on too little in each round for the solver ever to finish.
/// Returns whether there was one.
fn even_out_masses(parties: &mut [Party], contacts: &[Contact]) -> bool {
    let loose = parties.iter().map(|party| party.inverse_mass).filter(|&inverse| inverse > 0.0);
    let most = loose.fold(f32::MAX, f32::min) / CAUGHT_SHARE;
    let is_caught = |index: usize| {
        let mut pairs = contacts.iter().map(|contact| contact.parties).filter(|pair| pair.contains(&index));
        let partner = |[first, second]: [usize; 2]| if first == index { second } else { first };
        pairs.next().is_some_and(|first| pairs.any(|pair| partner(pair) != partner(first)))
    };
    let mut has_changed = false;
    for (index, party) in parties.iter_mut().enumerate() {
        if party.inverse_mass > most && is_caught(index) {
            party.inverse_inertia *= most / party.inverse_mass;
            party.inverse_mass = most;
            has_changed = true;
        }
    }
    has_changed
}

/// Projected Gauss-Seidel over the contacts' impulses.
struct Solver {
    rows: Vec<Row>,
    /// In m/s.
    tolerance: f32,
}

struct Row {
    contact: Contact,
    /// The velocity that a unit push gives.
    push_response: Vector,
    /// The speed that a unit impulse gives along the normal, and the most that it gives across it.
    normal_response: f32,
    sliding_response: f32,
    opening_speed: f32,
    /// On the second party, so far.
    push: f32,
    least_push: f32,
    drag: Vector,
}

impl Row {
    fn new(parties: &[Party], contact: Contact) -> Self {
        let response =
            |impulse| contact.parties.iter().map(|&i| parties[i].response(impulse, contact.point)).sum::<Vector>();
        let (u, v) = contact.normal.any_orthonormal_pair();
        let [uu, vv, uv] = [u.dot(response(u)), v.dot(response(v)), u.dot(response(v))];
        let push_response = response(contact.normal);
        Self {
            contact,
            push_response,
            normal_response: contact.normal.dot(push_response),
            sliding_response: (uu + vv) / 2.0 + ((uu - vv) * (uu - vv) / 4.0 + uv * uv).sqrt(),
            opening_speed: 0.0,
            push: 0.0,
            least_push: 0.0,
            drag: Vector::ZERO,
        }
    }

    /// Of the first party, as the second sees it.
    fn velocity(&self, parties: &[Party]) -> Vector {
        let [first, second] = self.contact.parties.map(|i| parties[i].velocity_at(self.contact.point));
        first - second
    }

    #[inline(always)]
    fn apply(&self, impulse: Vector, parties: &mut [Party]) {
        parties[self.contact.parties[0]].push(-impulse, self.contact.point);
        parties[self.contact.parties[1]].push(impulse, self.contact.point);
    }

    /// Returns by how much it has changed the contact's speed.
    fn relax(&mut self, parties: &mut [Party]) -> f32 {
        let Contact { normal, grip, .. } = self.contact;
        let velocity = self.velocity(parties);
        let push =
            (self.push + (velocity.dot(normal) + self.opening_speed) / self.normal_response).max(self.least_push);
        if push == 0.0 && self.push == 0.0 && self.drag == Vector::ZERO {
            return 0.0;
        }
        let more_push = push - std::mem::replace(&mut self.push, push);
        let sliding = (velocity - self.push_response * more_push).reject_from_normalized(normal);
        let drag = (self.drag + sliding / self.sliding_response).clamp_length_max((grip.friction * push).max(0.0));
        let more_drag = drag - std::mem::replace(&mut self.drag, drag);
        self.apply(normal * more_push + more_drag, parties);
        (more_push.abs() * self.normal_response).max(more_drag.length() * self.sliding_response)
    }
}

impl Solver {
    fn new(parties: &[Party], contacts: &[Contact]) -> Self {
        let rows = contacts.iter().map(|&contact| Row::new(parties, contact));
        let rows: Vec<_> = rows.filter(|row| row.normal_response > 0.0 && row.sliding_response > 0.0).collect();
        let closing = rows.iter().map(|row| row.velocity(parties).dot(row.contact.normal)).fold(1.0, f32::max);
        Self { rows, tolerance: closing * TOLERANCE }
    }

    /// Returns whether the contacts have all but stopped closing.
    fn solve(&mut self, parties: &mut [Party]) -> bool {
        for _ in 0..MAX_ROUNDS {
            if self.rows.iter_mut().map(|row| row.relax(parties)).fold(0.0, f32::max) < self.tolerance {
                return true;
            }
        }
        self.rows.iter().all(|row| row.velocity(parties).dot(row.contact.normal) < 100.0 * self.tolerance)
    }

    fn rebound(&mut self, parties: &mut [Party]) {
        let liveliest = self.rows.iter().map(|row| row.contact.grip.restitution).fold(0.0, f32::max);
        let bounce = |row: &Row| row.push * row.contact.grip.restitution.max(0.0);
        // With friction, that law can give back more energy than stopping took.
        let taken = self.energy_of(parties, |row| row.contact.normal * row.push + row.drag);
        let given = self.energy_of(parties, |row| row.contact.normal * bounce(row));
        if given <= 0.0 {
            return;
        }
        let share = (liveliest * (taken.max(0.0) / given).sqrt()).min(1.0);
        for row in &mut self.rows {
            let more = bounce(row) * share;
            row.apply(row.contact.normal * more, parties);
            row.push += more;
            row.least_push = row.push;
        }
    }

    /// Twice the energy that those impulses would give the parties at rest.
    fn energy_of(&self, parties: &[Party], impulse: impl Fn(&Row) -> Vector) -> f32 {
        let at_rest = |party: &Party| Party { velocity: Vector::ZERO, spin: Vector::ZERO, ..*party };
        let mut parties: Vec<_> = parties.iter().map(at_rest).collect();
        self.rows.iter().for_each(|row| row.apply(impulse(row), &mut parties));
        self.rows.iter().map(|row| -impulse(row).dot(row.velocity(&parties))).sum()
    }
}
