//! The impacts that a step reports.

use rapier3d::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::geometry::{Patch, PatchPoint};
use crate::model::Vec3;

/// A touch that begins more slowly than this, in m/s, is placing or resting, and is not reported.
pub(super) const QUIET_SPEED: f32 = 0.5;
/// Impacts of one pair that follow each other faster than this, in seconds, are one impact.
const ECHO_TIME: f32 = 0.1;

/// The volume that a collider stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Toucher {
    /// Never 0, which is the ground.
    pub owner: u64,
    pub volume: u32,
}

/// Two things that have struck each other.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub first: Toucher,
    /// `None` is the ground.
    pub second: Option<Toucher>,
    /// In seconds from the start of the tick.
    pub time: f32,
    pub point: Vec3,
    /// From the first toward the second.
    pub normal: Vec3,
    /// Before the impact has slowed them.
    pub closing_speed: f32,
}

pub(super) type Owners = (u64, Option<u64>);

impl Touch {
    /// The impact at a patch from the first of `pair` toward the second, unless it is quiet.
    /// `closing_speed` gives that of each point, or zero for one that doesn't strike.
    pub(super) fn at(
        pair: [Option<Toucher>; 2],
        patch: &Patch,
        time: f32,
        closing_speed: impl Fn(&PatchPoint) -> f32,
    ) -> Option<Self> {
        let striking = || patch.points.iter().filter(|point| closing_speed(point) >= QUIET_SPEED);
        let least_gap = striking().map(|point| point.gap).reduce(f32::min)?;
        // A face that lands flat strikes with its middle, not with whichever corner is listed first.
        let level = || striking().filter(|point| point.gap <= least_gap + 1e-3);
        let count = level().count() as f32;
        let (first, second, normal) = match pair {
            [Some(a), b] if b.is_none_or(|b| a < b) => (a, b, patch.normal),
            [a, b] => (b?, a, -patch.normal),
        };
        Some(Self {
            first,
            second,
            time,
            point: (level().map(|point| point.position).sum::<Vector>() / count).into(),
            normal: normal.into(),
            closing_speed: level().map(&closing_speed).sum::<f32>() / count,
        })
    }

    /// The same with the two in each other's places, unless the second is the ground.
    pub fn reversed(&self) -> Self {
        self.second.map_or(*self, |first| Self { first, second: Some(self.first), normal: -self.normal, ..*self })
    }

    pub fn owners(&self) -> Owners {
        (self.first.owner, self.second.map(|second| second.owner))
    }

    /// By pair, and the hardest first. Threads find touches in any order, so no two may tie.
    fn rank(&self) -> impl Ord + use<> {
        let place = [self.point, self.normal].map(|vector| <[f32; 3]>::from(vector).map(f32::to_bits));
        (self.owners(), !self.closing_speed.to_bits(), self.first, self.second, self.time.to_bits(), place)
    }
}

impl Toucher {
    pub(super) fn pack(self) -> u128 {
        u128::from(self.owner) << 32 | u128::from(self.volume)
    }

    pub(super) fn of(collider: &Collider) -> Option<Self> {
        (collider.user_data != 0)
            .then_some(Self { owner: (collider.user_data >> 32) as u64, volume: collider.user_data as u32 })
    }
}

/// The impacts of the last moments. A box lands on one corner after another, and that is one landing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Echoes(FxHashMap<Owners, Echo>);

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Echo {
    time_left: f32,
    closing_speed: f32,
    normal: Option<Vec3>,
}

impl Echo {
    /// A much harder blow, or one from another side, is an impact of its own.
    fn covers(&self, touch: &Touch) -> bool {
        touch.closing_speed < 2.0 * self.closing_speed && self.normal.is_none_or(|own| own.dot(&touch.normal) > 0.5)
    }
}

impl Echoes {
    /// Sorts the touches of a step, and drops those that only repeat an earlier one.
    pub fn sift(&mut self, touches: &mut Vec<Touch>, tick: f32) {
        self.0.retain(|_, echo| {
            echo.time_left -= tick;
            echo.time_left > 0.0
        });
        touches.sort_unstable_by_key(Touch::rank);
        touches.retain(|touch| {
            let echo = self.0.get_mut(&touch.owners()).filter(|echo| echo.covers(touch));
            echo.map(|echo| echo.time_left = ECHO_TIME).is_none()
        });
        for touch in touches.iter().rev() {
            let echo = Echo { time_left: ECHO_TIME, closing_speed: touch.closing_speed, normal: Some(touch.normal) };
            self.0.insert(touch.owners(), echo);
        }
    }

    pub fn forget(&mut self, owners: Owners) {
        self.0.remove(&owners);
    }

    /// Has the next step report nothing of a pair that is known to touch.
    pub fn mute(&mut self, owners: Owners, tick: f32) {
        self.0.insert(owners, Echo { time_left: 1.5 * tick, closing_speed: f32::MAX, normal: None });
    }
}
