//! Mass, and what an impulse does to it.
//!
//! Parry finds principal axes with the platform's `acos` and `cos`, whose last bits differ between
//! Linux and Windows. So hulls and sums of parts are worked out here.

use nalgebra::{Matrix3, Rotation3, UnitQuaternion, Vector3};
use rapier3d::parry::shape::ConvexPolyhedron;

use super::{BodyState, MassProperties};
use crate::geometry::{Form, Vector};
use crate::model::{Isometry, Vec3};

/// A body with no volume is a ball of this radius, in metres.
pub const SPECK_RADIUS: f32 = 0.05;

/// The mass properties of a volume in its entity's frame.
pub fn bulk(form: &Form, pose: &Isometry, density: f32) -> MassProperties {
    let (shape, offset) = form.collider(true);
    let own = shape
        .as_convex_polyhedron()
        .map_or_else(|| shape.mass_properties(density), |hull| Moments::of_hull(hull, density).resolve());
    own.transform_by(&(crate::geometry::Pose::from(*pose) * offset))
}

/// `mass`, spread over `parts` by their bulk.
pub fn spread(mass: f32, parts: impl Iterator<Item = MassProperties>) -> MassProperties {
    let mut parts = parts.filter(|part| part.mass() > 0.0).peekable();
    let mut whole = parts.next().unwrap_or_default();
    if parts.peek().is_some() {
        whole = Moments::of_parts(std::iter::once(whole).chain(parts)).resolve();
    }
    if !(whole.mass() > 1e-12 && whole.local_com.is_finite() && whole.inv_principal_inertia.is_finite()) {
        whole = MassProperties::from_ball(1.0, SPECK_RADIUS);
    }
    whole.set_mass(mass, true);
    whole
}

/// What is left of `whole` without `part`. Rounding grows as that gets smaller, so it is for small parts.
pub fn without(whole: MassProperties, part: MassProperties) -> MassProperties {
    let [whole, part] = [whole, part].map(|own| Moments::of_parts(std::iter::once(own)));
    Moments { mass: whole.mass - part.mass, first: whole.first - part.first, second: whole.second - part.second }
        .resolve()
}

/// The integrals of 1, x and x xᵀ over some mass.
#[derive(Default)]
struct Moments {
    mass: f64,
    first: Vector3<f64>,
    second: Matrix3<f64>,
}

impl Moments {
    /// Each triangle makes a tetrahedron with the origin.
    fn of_hull(hull: &ConvexPolyhedron, density: f32) -> Self {
        let ((points, triangles), mut sum) = (hull.to_trimesh(), Self::default());
        for triangle in triangles {
            let [a, b, c] = triangle.map(|index| Vec3::from(points[index as usize]).cast::<f64>());
            let (mass, all) = (f64::from(density) * a.dot(&b.cross(&c)) / 6.0, a + b + c);
            sum.mass += mass;
            sum.first += all * (mass / 4.0);
            sum.second +=
                [a, b, c, all].iter().map(|corner| corner * corner.transpose()).sum::<Matrix3<f64>>() * (mass / 20.0);
        }
        sum
    }

    fn of_parts(parts: impl Iterator<Item = MassProperties>) -> Self {
        let mut sum = Self::default();
        for part in parts {
            let (mass, centre) = (f64::from(part.mass()), Vec3::from(part.local_com).cast::<f64>());
            let inertia = Matrix3::from(part.reconstruct_inertia_matrix().to_cols_array_2d()).cast::<f64>();
            sum.mass += mass;
            sum.first += centre * mass;
            sum.second += Matrix3::identity() * (inertia.trace() / 2.0) - inertia + centre * centre.transpose() * mass;
        }
        sum
    }

    fn resolve(&self) -> MassProperties {
        let centre = self.first / self.mass;
        let own = (self.second - self.first * centre.transpose()) / self.mass;
        let inertia = Matrix3::identity() * own.trace() - own;
        let is_sound = inertia.iter().all(|x| x.is_finite());
        let Some(mut principal) = is_sound.then(|| inertia.try_symmetric_eigen(1e-12, 100)).flatten() else {
            return MassProperties::default();
        };
        principal.eigenvectors *= principal.eigenvectors.determinant().signum();
        let axes = UnitQuaternion::from_rotation_matrix(&Rotation3::from_matrix_unchecked(principal.eigenvectors))
            .cast::<f32>();
        let (mass, axes) = (self.mass.abs(), rapier3d::math::Rotation::from_array(axes.coords.into()));
        let moments = principal.eigenvalues.map(|moment| (moment.max(0.0) * mass) as f32);
        MassProperties::with_principal_inertia_frame(centre.cast::<f32>().into(), mass as f32, moments.into(), axes)
    }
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

#[cfg(test)]
mod tests {
    use rapier3d::parry::shape::SharedShape;

    use super::*;
    use crate::dice::Dice;

    #[test]
    fn hulls_sums_and_differences_agree_with_parry() {
        let mut dice = Dice::new(1, "mass");
        let mut hull = || {
            let (middle, size) = (dice.direction() * 3.0, Vec3::new(1.0, 0.5, 0.2));
            let points: Vec<_> = (0..9).map(|_| Vector::from(middle + dice.direction().component_mul(&size))).collect();
            SharedShape::convex_hull(&points).unwrap()
        };
        for _ in 0..50 {
            let shapes = [hull(), hull(), hull()];
            let ours =
                shapes.each_ref().map(|shape| Moments::of_hull(shape.as_convex_polyhedron().unwrap(), 7.0).resolve());
            let theirs = shapes.map(|shape| shape.mass_properties(7.0));
            let all = Moments::of_parts(ours.into_iter()).resolve();
            let rest = without(all, ours[2]);
            for (a, b) in [(ours[0], theirs[0]), (all, theirs.into_iter().sum()), (rest, theirs[0] + theirs[1])] {
                let tolerance = 5e-3 * b.principal_inertia().max_element();
                assert!((a.mass() / b.mass() - 1.0).abs() < 1e-4 && a.local_com.distance(b.local_com) < 1e-4);
                assert!(
                    a.reconstruct_inertia_matrix().abs_diff_eq(b.reconstruct_inertia_matrix(), tolerance),
                    "{a:?} {b:?}"
                );
            }
        }
    }
}
