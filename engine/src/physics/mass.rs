//! Mass, and what an impulse does to it.

use super::{BodyState, MassProperties};
use crate::geometry::{Form, Vector};
use crate::model::{Isometry, Vec3};

/// A body with no volume is a ball of this radius, in metres.
pub const SPECK_RADIUS: f32 = 0.05;

/// The mass properties of a volume in its entity's frame.
pub fn bulk(form: &Form, pose: &Isometry, density: f32) -> MassProperties {
    let (shape, offset) = form.collider(true);
    shape.mass_properties(density).transform_by(&(crate::geometry::Pose::from(*pose) * offset))
}

/// `mass`, spread over `parts` by their bulk.
pub fn spread(mass: f32, parts: impl Iterator<Item = MassProperties>) -> MassProperties {
    let mut whole: MassProperties = parts.filter(|part| part.mass() > 0.0).sum();
    if !(whole.mass() > 1e-12 && whole.local_com.is_finite() && whole.inv_principal_inertia.is_finite()) {
        whole = MassProperties::from_ball(1.0, SPECK_RADIUS);
    }
    whole.set_mass(mass, true);
    whole
}

impl BodyState {
    pub fn centre(&self, mass: &MassProperties) -> Vec3 {
        crate::model::place(&self.pose, mass.local_com.into())
    }

    pub fn velocity_at(&self, point: Vec3, mass: &MassProperties) -> Vec3 {
        self.velocity + self.spin.cross(&(point - self.centre(mass)))
    }

    /// The spin that `impulse` adds at `point`.
    pub fn twist(&self, impulse: Vec3, point: Vec3, mass: &MassProperties) -> Vec3 {
        let torque = Vector::from((point - self.centre(mass)).cross(&impulse));
        let frame = crate::geometry::Pose::from(self.pose).rotation * mass.principal_inertia_local_frame;
        (frame * (mass.inv_principal_inertia * (frame.inverse() * torque))).into()
    }
}

/// Mass in a snapshot, whatever fields rapier gives it.
pub mod stored {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    use super::MassProperties;

    #[derive(Serialize, Deserialize)]
    struct Mass {
        centre: [f32; 3],
        inverse: f32,
        inverse_inertia: [f32; 3],
        axes: [f32; 4],
    }

    pub fn serialize<S: Serializer>(mass: &Option<MassProperties>, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = mass.map(|mass| Mass {
            centre: mass.local_com.into(),
            inverse: mass.inv_mass,
            inverse_inertia: mass.inv_principal_inertia.into(),
            axes: mass.principal_inertia_local_frame.into(),
        });
        stored.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<MassProperties>, D::Error> {
        let Some(Mass { centre, inverse, inverse_inertia, axes }) = Option::deserialize(deserializer)? else {
            return Ok(None);
        };
        let mass = MassProperties {
            local_com: centre.into(),
            inv_mass: inverse,
            inv_principal_inertia: inverse_inertia.into(),
            principal_inertia_local_frame: rapier3d::math::Rotation::from_array(axes),
        };
        let is_sound = inverse_inertia.iter().chain([&inverse]).all(|x| (0.0..f32::MAX).contains(x))
            && centre.iter().all(|x| x.abs() <= 4.0 * crate::model::MAX_LENGTH)
            && (mass.principal_inertia_local_frame.length() - 1.0).abs() < 0.01;
        is_sound.then_some(Some(mass)).ok_or_else(|| de::Error::custom("a mass is impossible"))
    }
}
