//! One impact: who takes part in it, and how they go on.

use rapier3d::math::Matrix;
use rapier3d::prelude::*;

use super::Sweep;
use crate::geometry::{GRAZE, Motion, Patch, PatchPoint};
use crate::physics::Grade;
use crate::physics::impact::{self, Contact, Party};
use crate::physics::touch::QUIET_SPEED;
use crate::physics::{BodyHandle, Grip, Touch, Toucher};

/// Most impacts are over with one bounce of two bodies. From so many in one tick on, those two are caught
/// among others, and the impact spreads through those that they touch. Large rubble touches too much for that.
const PAIRWISE_IMPACTS: usize = 3;
/// It spreads through so many bodies. Any beyond them get impacts of their own.
const MAX_PARTIES: usize = 8;
/// The most that one impact moves a body out of what it has sunk into, in metres.
const PUSH_OUT: f32 = 0.004;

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
            for point in &patch.points {
                contacts.push(Contact {
                    parties: pair,
                    point: point.position,
                    normal: patch.normal,
                    depth: -point.gap,
                    grip,
                    fixture: touchers[1].filter(|_| bodies[1].is_none()),
                });
            }
        }
        let before = parties.clone();
        let impulses = impact::collide(&mut parties, &contacts);
        self.note_blows(&members, [&before, &parties], &impulses, time);
        self.send_on(&members, parties, &contacts, time);
        members.retain(|&member| member == body || self.surroundings.bodies[member].is_loose);
        members
    }

    /// Notes what an impact has had fixed volumes bear. It comes from the member that has lost the most momentum that way,
    /// which may have struck through others, or wedged one of them between two blocks.
    fn note_blows(
        &mut self,
        members: &[BodyHandle],
        parties: [&[Party]; 2],
        impulses: &[(Contact, Vector)],
        time: f32,
    ) {
        let borne =
            || impulses.iter().filter_map(|&(contact, impulse)| Some((contact.fixture?, contact.point, impulse)));
        for (fixture, point, _) in borne().filter(|(.., impulse)| *impulse != Vector::ZERO) {
            let on_entity = borne().filter(|(other, ..)| other.owner == fixture.owner).map(|(.., impulse)| impulse);
            let (direction, impulse) = on_entity.sum::<Vector>().normalize_and_length();
            let loss = |index: usize| {
                let record = &self.surroundings.bodies[members[index]];
                let slowing = (parties[0][index].velocity - parties[1][index].velocity).dot(direction);
                if record.is_loose { slowing * record.mass.mass() } else { 0.0 }
            };
            let Some(index) = (0..members.len()).max_by(|&a, &b| loss(a).total_cmp(&loss(b))) else { continue };
            let striker = &self.surroundings.bodies[members[index]];
            let closing_speed = parties[0][index].velocity_at(point).dot(direction);
            // If the fixture has had little of what the striker has lost, something else has stopped that.
            if closing_speed >= QUIET_SPEED && striker.grade != Grade::Chip && impulse > loss(index) / 2.0 {
                let first = Toucher { owner: striker.owner, volume: 0 };
                let (point, normal) = (point.into(), direction.into());
                self.blows.push(Touch { first, second: Some(fixture), time, point, normal, closing_speed });
            }
        }
    }

    /// Gives the loose members their ways for the rest of the tick, and the velocities that they have at its end.
    fn send_on(&mut self, members: &[BodyHandle], mut parties: Vec<Party>, contacts: &[Contact], time: f32) {
        let time_left = self.tick() - time;
        // The way is straight, at the mean velocity of a fall, but not into what bears the body.
        let half_falls: Vec<_> = members.iter().map(|&member| self.gravity(member) * time_left / 2.0).collect();
        parties.iter_mut().zip(&half_falls).for_each(|(party, half_fall)| party.velocity += half_fall);
        impact::hold_apart(&mut parties, contacts, |_| 0.0);
        // What has sunk in backs out, or it would creep through tick by tick. That adds nothing to its velocity.
        let mut ways = parties.clone();
        if contacts.iter().any(|contact| contact.depth > 2.0 * GRAZE) {
            let duration = time_left.max(self.tick() / 4.0);
            impact::hold_apart(&mut ways, contacts, |depth| (depth - GRAZE).clamp(0.0, PUSH_OUT) / duration);
        }
        // What has had too many impacts is carried along by the heaviest that it touches, which may be fixed.
        let touched = contacts.iter().flat_map(|contact| contact.parties).map(|index| ways[index]);
        let heaviest = touched.min_by(|a, b| a.inverse_mass.total_cmp(&b.inverse_mass)).unwrap_or(Party::FIXED);

        for (index, &member) in members.iter().enumerate() {
            if self.surroundings.bodies[member].is_loose {
                let is_last = self.impacts_left(member) <= 1;
                self.extend_path(member, if is_last { &heaviest } else { &ways[index] }, time);
                self.world.bodies[member].set_linvel(parties[index].velocity + half_falls[index], true);
                self.world.bodies[member].set_angvel(parties[index].spin, true);
                self.world.wake_up(member, true);
            }
        }
    }

    /// Adds to `members` the bodies that touch them, and returns all the patches of those that are loose.
    fn gather(&self, members: &mut Vec<BodyHandle>, time: f32) -> Vec<Meeting> {
        let bodies = self.surroundings.bodies;
        let is_caught =
            |&member: &BodyHandle| self.impacts(member) >= PAIRWISE_IMPACTS && bodies[member].grade != Grade::Rubble;
        let spreads = members.iter().any(is_caught);
        let most = if spreads { MAX_PARTIES } else { 0 };
        let mut meetings = Vec::new();
        let mut turn = 0;
        while let Some(&member) = members.get(turn) {
            let first = meetings.len();
            let is_wanted = |other: Option<BodyHandle>| {
                let place = members.iter().position(|&member| Some(member) == other);
                !bodies.is_loose(other) || place.map_or(members.len() < most, |place| place > turn)
            };
            if bodies[member].is_loose {
                self.patches(member, time, &is_wanted, &mut |encounter, patch| {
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
                if !members.contains(&other) && (members.len() < most || !bodies[other].is_loose) {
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
        if !record.is_loose {
            return Party {
                centre: motion.pivot_at(time),
                velocity: motion.velocity,
                spin: motion.spin,
                ..Party::FIXED
            };
        }
        let body = &self.world.bodies[handle];
        // Rapier has the velocity at the end of the tick. What gravity was still to add comes off it.
        let gravity = self.gravity(handle);
        let falling = if motion.start > 0.0 || gravity == Vector::ZERO {
            1.0
        } else {
            ((body.linvel() - record.velocity).dot(gravity) / (gravity.length_squared() * self.tick())).clamp(0.0, 1.0)
        };
        let pose = motion.pose_at(time);
        let axes = Matrix::from_quat(pose.rotation * record.mass.principal_inertia_local_frame);
        let is_upright = body.locked_axes().contains(LockedAxes::ROTATION_LOCKED);
        let inverse_moments = if is_upright { Vector::ZERO } else { record.mass.inv_principal_inertia };
        Party {
            centre: pose * record.mass.local_com,
            velocity: body.linvel() - gravity * (falling * (self.tick() - time)),
            spin: body.angvel(),
            inverse_mass: record.mass.inv_mass / record.inertia_scale(),
            inverse_inertia: axes * Matrix::from_diagonal(inverse_moments / record.inertia_scale()) * axes.transpose(),
        }
    }

    /// Has a body move on as `party` does.
    fn extend_path(&mut self, body: BodyHandle, party: &Party, time: f32) {
        let before = self.motion(body);
        let path = self.paths.entry(self.surroundings.bodies[body].owner).or_insert_with(|| [before].into());
        let pose = before.pose_at(time);
        path.push(Motion { start: time, pose, pivot: party.centre, velocity: party.velocity, spin: party.spin });
    }
}
