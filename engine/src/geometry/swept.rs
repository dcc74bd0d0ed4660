//! A solid of the scene, with the way that it has come in this tick.

use rapier3d::parry::bounding_volume::BoundingVolume;

use super::{Aabb, Motion, Moving, Pose, Solid, furthest_corner};

#[derive(Clone, Copy)]
pub struct Swept<'w> {
    /// As it is at the tick's end.
    pub solid: &'w Solid,
    /// Of the body that carries it. It is empty if that hasn't moved.
    pub path: &'w [Motion],
    pub tick: f32,
}

impl Swept<'_> {
    /// How what lies at `offset` in the solid moves at that time.
    fn motion(&self, offset: Pose, time: f32) -> Motion {
        let pose = self.solid.pose * offset;
        let Some(last) = self.path.last() else { return Motion::still(pose) };
        Motion::of_path(self.path, time).carrying(last.pose_at(self.tick).inv_mul(&pose))
    }

    /// Cuts the tick wherever its motion changes, or that of `other`.
    fn spans(&self, other: &[Motion]) -> Vec<[f32; 2]> {
        let starts = self.path.iter().chain(other).map(|motion| motion.start);
        let mut times: Vec<_> = starts.chain([0.0, self.tick]).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        times.array_windows().copied().collect()
    }

    /// A box round all that it has passed through.
    pub fn bounds(&self) -> Aabb {
        if let [motion] = self.path {
            let end = self.solid.bounds();
            let arm = furthest_corner(&end, motion.pivot_at(self.tick));
            let swing = arm * (motion.spin.length() * self.tick).min(2.0);
            return end.merged(&end.translated(-motion.velocity * self.tick)).loosened(swing);
        }
        let (shape, offset) = self.solid.form.collider(false);
        let bounds = |span: [f32; 2]| Moving { shape: &*shape, motion: self.motion(offset, span[0]) }.bounds(span);
        self.spans(&[]).into_iter().map(bounds).fold(self.solid.bounds(), |all, next| all.merged(&next))
    }

    /// When it first runs into `other`, if it does.
    pub fn first_hit(&self, other: &Swept) -> Option<f32> {
        let (own_shape, own_offset) = self.solid.form.collider(false);
        let (their_shape, their_offset) = other.solid.form.collider(false);
        self.spans(other.path).into_iter().find_map(|span| {
            let own = Moving { shape: &*own_shape, motion: self.motion(own_offset, span[0]) };
            let theirs = Moving { shape: &*their_shape, motion: other.motion(their_offset, span[0]) };
            let mut first = None;
            own.pieces_near(&theirs, span, 0.0, &mut |own, theirs| {
                first = first.into_iter().chain(own.first_hit(theirs, span, |_| true)).reduce(f32::min);
            });
            first
        })
    }
}
