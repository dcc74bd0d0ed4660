//! Vehicles on rapier's ray-cast controller.

use std::collections::BTreeMap;

use rapier3d::control::{DynamicRayCastVehicleController as Controller, WheelTuning};
use rapier3d::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::body::Body;
use super::{BodyHandle, Physics, Pressure, Toucher};
use crate::model::{Controls, Wheel};

const STANDARD_GRAVITY: f32 = 9.81;
/// The springs' damping, as a share of the critical one.
const DAMPING: f32 = 0.5;
/// Tracks have so much of their sideways grip while they turn the vehicle. With all of it they couldn't.
const SKIDDING_GRIP: f32 = 0.1;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Vehicles {
    /// By their owners.
    controllers: BTreeMap<u64, Controller>,
    /// What wheels pressed on each collider with in the last step.
    pub pressures: FxHashMap<ColliderHandle, Vec<Pressure>>,
}

/// How a wheel stands.
#[derive(Default)]
pub struct WheelStance {
    /// How far its hub is above where it is at rest, in metres.
    pub lift: f32,
    /// In radians.
    pub roll: f32,
    pub is_on_ground: bool,
}

fn controller(handle: BodyHandle, body: &Body, wheels: &[Wheel], tick: f32) -> Controller {
    let mut controller = Controller::new(handle);
    let to_rapier = body.rapier_offset(Pose::IDENTITY);
    let [up, axle] = [Vector::Z, -Vector::Y].map(|axis| to_rapier.rotation * axis);
    controller.index_up_axis = up.abs().max_position();
    let count = wheels.len() as f32;
    for wheel in wheels {
        // These are for the whole vehicle, and for each kilogram. A stiffer spring would blow up at this tick.
        let stiffness = (STANDARD_GRAVITY / (wheel.travel / 2.0)).min(0.25 / (tick * tick));
        let damping = 2.0 * DAMPING * stiffness.sqrt();
        let tuning = WheelTuning {
            suspension_stiffness: stiffness / count,
            suspension_compression: damping / count,
            suspension_damping: damping / count,
            max_suspension_travel: wheel.travel,
            side_friction_stiffness: 1.0,
            friction_slip: wheel.grip,
            max_suspension_force: f32::MAX,
        };
        let mount = Vector::from(wheel.hub) + Vector::Z * wheel.travel / 2.0;
        controller.add_wheel(to_rapier * mount, -up, axle, wheel.travel, wheel.radius, &tuning);
    }
    controller
}

fn work_controls(controller: &mut Controller, wheels: &[Wheel], controls: &Controls, tick: f32) {
    let driven = wheels.iter().filter(|wheel| wheel.is_driven).count() as f32;
    for (own, wheel) in controller.wheels_mut().iter_mut().zip(wheels) {
        // Rapier would let a wheel push with twice its grip.
        let traction = wheel.grip * own.wheel_suspension_force;
        let push =
            if wheel.is_driven { (controls.thrust - controls.skid * wheel.hub[1].signum()) / driven } else { 0.0 };
        own.engine_force = push.min(traction).max(-traction);
        own.brake = (controls.brake / wheels.len() as f32).min(traction) * tick;
        own.steering = if wheel.is_steered { controls.steering.to_radians() } else { 0.0 };
        own.side_friction_stiffness = if controls.skid == 0.0 { 1.0 } else { SKIDDING_GRIP };
    }
}

impl Physics {
    /// For a vehicle that has got other wheels, or is gone.
    pub fn forget_wheels(&mut self, owner: u64) {
        self.vehicles.controllers.remove(&owner);
    }

    /// Comes before the vehicles of a step are rolled.
    pub fn lift_wheels(&mut self) {
        self.vehicles.pressures.clear();
    }

    /// Has the wheels of a loose body bear it and drive it in the next step.
    pub fn roll(&mut self, handle: BodyHandle, wheels: &[Wheel], controls: &Controls) {
        let (owner, tick) = (self.bodies[handle].owner, self.tick());
        let known = self.vehicles.controllers.remove(&owner).filter(|known| known.chassis == handle);
        let mut controller = known.unwrap_or_else(|| controller(handle, &self.bodies[handle], wheels, tick));
        work_controls(&mut controller, wheels, controls, tick);
        self.refresh_mass(handle);
        self.cast_wheels(&mut controller);
        self.press_on_road(&controller);
        let reach = |wheel: &Wheel| Vector::from(wheel.hub).length() + wheel.travel + wheel.radius;
        self.bodies[handle].wheel_reach = wheels.iter().map(reach).fold(0.0, f32::max);
        self.vehicles.controllers.insert(owner, controller);
    }

    /// The controller gives impulses. They are turned into forces here, or a parked vehicle would hop in each step.
    fn cast_wheels(&mut self, controller: &mut Controller) {
        let (handle, tick) = (controller.chassis, self.tick());
        let record = &self.bodies[handle];
        let is_road = |_, collider: &Collider| {
            Toucher::of(collider).is_none_or(|other| !self.filter.pass_through_each_other([record.owner, other.owner]))
        };
        let PhysicsWorld { broad_phase, narrow_phase, bodies, colliders, .. } = &mut self.world;
        let (velocity, spin) = (bodies[handle].linvel(), bodies[handle].angvel());
        let filter = QueryFilter::new().predicate(&is_road);
        controller.update_vehicle(
            tick,
            broad_phase.as_query_pipeline_mut(narrow_phase.query_dispatcher(), bodies, colliders, filter),
        );
        let body = &mut bodies[handle];
        let force = (body.linvel() - velocity) * body.mass() / tick;
        let inertia = body.mass_properties().effective_angular_inertia();
        let torque = if body.angvel() == spin { Vector::ZERO } else { inertia.mul_vec(body.angvel() - spin) / tick };
        body.set_linvel(velocity, false);
        body.set_angvel(spin, false);
        body.add_force(force, false);
        body.add_torque(torque, false);
        self.pushed.push(handle);
    }

    fn press_on_road(&mut self, controller: &Controller) {
        let handle = controller.chassis;
        for wheel in controller.wheels() {
            let ray = wheel.raycast_info();
            let Some(road) = ray.ground_object.filter(|&road| Some(road) != self.ground) else { continue };
            let (force, point) = (ray.contact_normal_ws * -wheel.wheel_suspension_force, ray.contact_point_ws);
            let owner = self.bodies[handle].owner;
            let pressure = Pressure { owner, force: force.into(), point: point.into(), is_awake: true };
            self.vehicles.pressures.entry(road).or_default().push(pressure);
            // No contact would wake it if that road gave way.
            self.world.wake_up(handle, true);
            // Whatever is lighter would be shot out from under it, so that counts as part of the ground.
            let is_heavier =
                |other: &BodyHandle| self.bodies[*other].mass.inv_mass <= self.bodies[handle].mass.inv_mass;
            if let Some(other) = self.world.colliders[road].parent().filter(is_heavier) {
                self.world.bodies[other].add_force_at_point(force, point, true);
                self.pushed.push(other);
            }
        }
    }

    pub(super) fn stands_on_wheels(&self, handle: BodyHandle) -> bool {
        self.wheel_stances(handle).any(|stance| stance.is_on_ground)
    }

    /// How far from its origin a body's wheels feel for a road.
    pub fn wheel_reach(&self, handle: BodyHandle) -> f32 {
        self.bodies[handle].wheel_reach
    }

    /// There are none before its first step.
    pub fn wheel_stances(&self, handle: BodyHandle) -> impl Iterator<Item = WheelStance> {
        let controller = self.vehicles.controllers.get(&self.bodies[handle].owner);
        controller.into_iter().flat_map(Controller::wheels).map(|wheel| WheelStance {
            lift: wheel.suspension_rest_length / 2.0 - wheel.raycast_info().suspension_length,
            roll: wheel.rotation,
            is_on_ground: wheel.raycast_info().is_in_contact,
        })
    }
}
