//! One impact: who takes part in it, and how they go on.

use rapier3d::math::Matrix;
use rapier3d::prelude::*;

use super::Sweep;
use crate::geometry::{Motion, Patch, PatchPoint};
use crate::physics::impact::{self, Contact, Party};
use crate::physics::{BodyHandle, Grip, Touch, Toucher};

/// An impact spreads through so many bodies that touch each other. Any beyond them get impacts of their own.
const MAX_PARTIES: usize = 8;

/// A patch between a body and another, or something fixed.
struct Meeting {
    bodies: [Option<BodyHandle>; 2],
    touchers: [Option<Toucher>; 2],
    patch: Patch,
    grip: Grip,
}

impl Sweep<'_> {
    /// Gives the bodies of an impact their motions from `time` on. Returns those whose ways have to be searched anew.
    pub(super) fn bounce(&mut self, body: BodyHandle, struck: Option<BodyHandle>, time: f32) -> Vec<BodyHandle> {
        let mut members: Vec<_> = [body].into_iter().chain(struck).collect();
        let meetings = self.gather(&mut members, time);
        let mut parties: Vec<_> = members.iter().map(|&member| self.party(member, time)).collect();
        parties.push(Party::FIXED);

        let mut contacts = Vec::new();
        for Meeting { bodies, touchers, patch, grip } in meetings {
            let pair = bodies.map(|body| members.iter().position(|&own| Some(own) == body).unwrap_or(members.len()));
            let closing_speed = |point: &PatchPoint| {
                let [first, second] = pair.map(|index| parties[index].velocity_at(point.position));
                (first - second).dot(patch.normal)
            };
            self.touches.extend(Touch::at(touchers, &patch, time, closing_speed));
            let contact =
                |point: &PatchPoint| Contact { parties: pair, point: point.position, normal: patch.normal, grip };
            contacts.extend(patch.points.iter().map(contact));
        }
        impact::collide(&mut parties, &contacts);

        // The rest of the way is straight, at the mean velocity of a fall, but not into what bears the body.
        let half_falls: Vec<_> = members.iter().map(|&own| self.gravity(own) * (self.tick() - time) / 2.0).collect();
        parties.iter_mut().zip(&half_falls).for_each(|(party, half_fall)| party.velocity += half_fall);
        impact::hold_apart(&mut parties, &contacts);
        for ((&member, party), half_fall) in members.iter().zip(&parties).zip(half_falls) {
            if self.surroundings.bodies[member].is_loose {
                self.send_on(member, party, time);
                self.world.bodies[member].set_linvel(party.velocity + half_fall, true);
                self.world.bodies[member].set_angvel(party.spin, true);
                self.world.wake_up(member, true);
            }
        }
        members.retain(|&member| member == body || self.surroundings.bodies[member].is_loose);
        members
    }

    /// Adds to `members` the bodies that touch them, and returns all the patches of those that are loose.
    fn gather(&self, members: &mut Vec<BodyHandle>, time: f32) -> Vec<Meeting> {
        let bodies = self.surroundings.bodies;
        let mut meetings = Vec::new();
        let mut turn = 0;
        while let Some(&member) = members.get(turn) {
            let first = meetings.len();
            let is_done = |other: BodyHandle| bodies[other].is_loose && members[..turn].contains(&other);
            if bodies[member].is_loose {
                self.patches(member, time, &mut |encounter, patch| {
                    if encounter.other_body().is_some_and(is_done) {
                        return;
                    }
                    let Some(place) = patch.deepest().map(|deepest| deepest.position) else { return };
                    meetings.push(Meeting {
                        bodies: [Some(member), encounter.other_body()],
                        touchers: [Some(encounter.own.toucher), encounter.other.map(|other| other.toucher)],
                        grip: self.surroundings.grip(
                            encounter.own.grip,
                            encounter.other.map(|other| other.grip),
                            place,
                        ),
                        patch,
                    });
                });
            }
            // The scene lists its solids in an order that a snapshot doesn't keep.
            meetings[first..].sort_by_key(|meeting| meeting.touchers);
            for other in meetings[first..].iter().filter_map(|meeting| meeting.bodies[1]) {
                if !members.contains(&other) && (members.len() < MAX_PARTIES || !bodies[other].is_loose) {
                    members.push(other);
                }
            }
            turn += 1;
        }
        meetings.retain(|meeting| meeting.bodies[1].is_none_or(|other| members.contains(&other)));
        meetings
    }

    fn gravity(&self, body: BodyHandle) -> Vector {
        let record = &self.surroundings.bodies[body];
        if record.is_loose { self.world.gravity * record.gravity_scale } else { Vector::ZERO }
    }

    fn party(&self, handle: BodyHandle, time: f32) -> Party {
        let record = &self.surroundings.bodies[handle];
        let motion = self.motion(handle);
        let centre = motion.pivot_at(time);
        if !record.is_loose {
            return Party { centre, velocity: motion.velocity, spin: motion.spin, ..Party::FIXED };
        }
        let body = &self.world.bodies[handle];
        // Rapier has the velocity at the end of the tick. What gravity was still to add comes off it.
        let gravity = self.gravity(handle);
        let falling = if motion.start > 0.0 || gravity == Vector::ZERO {
            1.0
        } else {
            ((body.linvel() - record.velocity).dot(gravity) / (gravity.length_squared() * self.tick())).clamp(0.0, 1.0)
        };
        let axes = Matrix::from_quat(motion.pose_at(time).rotation * record.mass.principal_inertia_local_frame);
        let is_upright = body.locked_axes().contains(LockedAxes::ROTATION_LOCKED);
        let inverse_moments = if is_upright { Vector::ZERO } else { record.mass.inv_principal_inertia };
        Party {
            centre,
            velocity: body.linvel() - gravity * (falling * (self.tick() - time)),
            spin: body.angvel(),
            inverse_mass: record.mass.inv_mass / record.inertia_scale(),
            inverse_inertia: axes * Matrix::from_diagonal(inverse_moments / record.inertia_scale()) * axes.transpose(),
        }
    }

    fn send_on(&mut self, body: BodyHandle, party: &Party, time: f32) {
        let before = self.motion(body);
        let path = self.paths.entry(self.surroundings.bodies[body].owner).or_insert_with(|| [before].into());
        let halted = Motion { start: time, pivot: party.centre, ..Motion::still(before.pose_at(time)) };
        let is_spent = path.len() >= super::MAX_IMPACTS;
        path.push(if is_spent { halted } else { Motion { velocity: party.velocity, spin: party.spin, ..halted } });
    }
}
