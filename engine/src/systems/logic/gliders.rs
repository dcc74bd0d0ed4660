//! Entities that the message `shift` carries along a straight line.

use crate::entity::EntityId;
use crate::model::Vec3;

/// An entity on its way along a straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glider {
    pub id: EntityId,
    /// The displacement that is still to be made.
    pub remaining: Vec3,
    /// The speed, in m/s.
    pub speed: f32,
}

impl Glider {
    /// Goes on for so many seconds. Returns the displacement, or `None` if the glider had arrived before.
    pub fn advance(&mut self, seconds: f32) -> Option<Vec3> {
        let step = self.remaining.cap_magnitude(self.speed * seconds);
        self.remaining -= step;
        (step != Vec3::zeros()).then_some(step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glider_goes_exactly_its_way() {
        let mut glider = Glider { id: EntityId::default(), remaining: Vec3::new(4.0, 0.0, 0.0), speed: 6.0 };
        let steps: Vec<_> = std::iter::from_fn(|| glider.advance(0.5)).map(|step| step.x).collect();
        assert_eq!(steps, [3.0, 1.0]);
    }
}
