//! The bodies that may be far from where the scene has them, and finding those whose ways pass a place.

use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::physics::{BodyHandle, ColliderPlan};

/// A body's colliders, each in a box round the rest of its way.
pub(super) struct Chart {
    pub body: BodyHandle,
    pub colliders: SmallVec<[(ColliderPlan, Aabb); 1]>,
    /// Round all of those.
    pub bounds: Aabb,
}

#[derive(Default)]
pub(in crate::physics) struct FastBodies {
    charts: Vec<Chart>,
    numbers: FxHashMap<BodyHandle, usize>,
    tree: Bvh,
}

impl Chart {
    pub fn new(body: BodyHandle, colliders: SmallVec<[(ColliderPlan, Aabb); 1]>) -> Self {
        let bounds = colliders.iter().map(|&(_, bounds)| bounds).reduce(|all, next| all.merged(&next));
        Self { body, colliders, bounds: bounds.unwrap_or(Aabb::new(Default::default(), Default::default())) }
    }
}

impl FastBodies {
    pub(super) fn new(charts: Vec<Chart>) -> Self {
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, charts.iter().map(|chart| chart.bounds).enumerate());
        Self { numbers: charts.iter().map(|chart| chart.body).zip(0..).collect(), charts, tree }
    }

    /// Adds a body, or gives it another way.
    pub(super) fn put(&mut self, chart: Chart) {
        let number = *self.numbers.entry(chart.body).or_insert(self.charts.len());
        self.tree.reinsert_or_update_with_change_detection(chart.bounds, number as u32, 0.0);
        match self.charts.get_mut(number) {
            Some(known) => *known = chart,
            None => self.charts.push(chart),
        }
    }

    pub(super) fn get(&self, body: BodyHandle) -> Option<&Chart> {
        self.numbers.get(&body).map(|&number| &self.charts[number])
    }

    pub(super) fn within<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = &'a Chart> {
        self.tree.intersect_aabb(bounds).map(|number| &self.charts[number as usize])
    }
}
