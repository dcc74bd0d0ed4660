//! Where a round goes.

use brisance_rules::vocabulary::VolumeFlags;

use crate::geometry::{Crossing, Scene, Vector};
use crate::model::{Ricochet, Vec3};

/// A face of a volume that a round's path crosses.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub owner: u64,
    pub volume: u32,
    pub crossing: Crossing,
    /// For an entry: how far it is to the way out, in metres.
    pub depth: f32,
    /// How far sideways its spot has moved since the round got there.
    pub drift: Vec3,
}

/// How things move during the tick that a stretch of flight takes. The scene has them at its end.
pub struct Traffic<'a> {
    /// The length of the stretch.
    pub stretch: f32,
    /// How far the owner of a solid has come, and the most that any has.
    pub travel: &'a dyn Fn(u64) -> Vec3,
    pub longest: f32,
}

impl Traffic<'_> {
    /// How far a solid has moved across the line, with the stretch. For a round that is hardly faster than
    /// the solid, no one line says where the two meet.
    fn slant(&self, owner: u64, direction: Vector) -> Option<(Vector, f32)> {
        let aside = Vector::from((self.travel)(owner)).reject_from_normalized(direction);
        (aside != Vector::ZERO && 2.0 * aside.length() < self.stretch).then_some((aside, self.stretch))
    }
}

/// The faces of volumes with one of `flags`, from `from` to `to` metres along a line, in order.
pub fn faces_along(
    scene: &Scene,
    origin: Vec3,
    direction: Vec3,
    [from, to]: [f32; 2],
    flags: VolumeFlags,
    traffic: Option<&Traffic>,
) -> Vec<Face> {
    let (origin, direction) = (Vector::from(origin), Vector::from(direction));
    let mut faces: Vec<Face> = Vec::new();
    let margin = traffic.map_or(0.0, |traffic| traffic.longest);
    for solid in scene.beside(origin + direction * from, direction, to - from, margin, flags) {
        // Seen from a solid that crosses the line, the round starts to one side and comes slantwise.
        let slant = traffic.and_then(|traffic| traffic.slant(solid.owner, direction));
        let (start, way) =
            slant.map_or((origin, direction), |(aside, stretch)| (origin + aside, direction - aside / stretch));
        let (first, pace) = (faces.len(), slant.map_or(1.0, |_| way.length()));
        solid.crossings(start, way / pace, |crossing| {
            let crossing = Crossing { distance: crossing.distance / pace, ..crossing };
            if let Some(entry) = faces[first..].last_mut().filter(|last| last.crossing.is_entry && !crossing.is_entry) {
                entry.depth = crossing.distance - entry.crossing.distance;
            }
            let drift = slant.map_or(Vector::ZERO, |(aside, stretch)| aside * (1.0 - crossing.distance / stretch));
            faces.push(Face { owner: solid.owner, volume: solid.volume, crossing, depth: 0.0, drift: drift.into() });
        });
    }
    faces.retain(|face| (from..=to).contains(&face.crossing.distance));
    // Where two volumes touch, the round leaves the one before it enters the other.
    let reached = |face: &Face| {
        face.crossing.distance + if face.crossing.is_entry { 1e-4_f32.min(face.depth / 2.0) } else { 0.0 }
    };
    faces.sort_by(|a, b| reached(a).total_cmp(&reached(b)).then((a.owner, a.volume).cmp(&(b.owner, b.volume))));
    faces
}

/// The velocity of the flatter of the two arcs that pass through `offset`. `None` if it is out of reach.
pub fn launch_velocity(offset: Vec3, speed: f32, gravity: f32) -> Option<Vec3> {
    let (offset, speed, gravity) = (offset.cast::<f64>(), f64::from(speed), f64::from(gravity));
    // |offset + g t² / 2| = speed t, which is a quadratic in t².
    let half_b = speed * speed - gravity * offset.z;
    let root = (half_b * half_b - gravity * gravity * offset.norm_squared()).sqrt();
    let time = (2.0 * offset.norm_squared() / (half_b + root)).sqrt();
    let velocity = offset / time + nalgebra::Vector3::z() * (gravity * time / 2.0);
    velocity.iter().all(|x| x.is_finite()).then(|| velocity.cast())
}

/// The velocity after glancing off a face, `grazing` degrees from it.
pub fn glance(velocity: Vec3, normal: Vec3, grazing: f32, ricochet: &Ricochet) -> Vec3 {
    let along = (velocity - normal * velocity.dot(&normal)).try_normalize(1e-6).unwrap_or_default();
    let leaving = ricochet.exit_angle.as_ref().map_or(grazing, |table| table.at(grazing)).max(0.1).to_radians();
    let kept = (0.9 - 0.2 * libm::sinf(grazing.to_radians())) * ricochet.speed_factor;
    (along * libm::cosf(leaving) + normal * libm::sinf(leaving)).normalize() * velocity.norm() * kept
}
