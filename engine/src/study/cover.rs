//! What does this cover do for men behind it?
//!
//! ```
//! use brisance::study::Gun;
//! use brisance::study::cover::{CoverQuery, CoverStudy};
//!
//! let content = brisance::Content::builder().library().load()?;
//! let mut query = CoverQuery::new(Gun::new("mortar_81", None), "sandbags", &[4.0]);
//! query.trials = 10;
//! let study = CoverStudy::new(&content, &query, &Default::default())?;
//! assert!(study.rows.iter().all(|row| row.covered.unwrap().value <= row.open.value));
//! # Ok::<(), brisance::Error>(())
//! ```

use std::sync::Arc;

use brisance_rules::vocabulary::{Sighting, Spot};

use super::interval::{Estimate, TAIL_95};
use super::proving::{self, Gun, RANGES, require_within, reseeded, run_for};
use super::trials::{Answers, Batch, Progress, Warnings, count, trial_seed};
use crate::actions::{ordnance, sighting};
use crate::content::Content;
use crate::dice::Dice;
use crate::entity::EntityId;
use crate::error::{Diagnostic, Error};
use crate::model::{Pose, Round, Settings, Vec3, isometry, rotation_from_degrees};
use crate::systems::rounds::Flight;
use crate::world::{Runner, World};

/// Each pose with the way that the man faces. One who lies does so along the cover.
const POSES: [(&str, f32); 3] = [("standing", 0.0), ("squatting", 0.0), ("lying", 90.0)];
/// The cover begins this far before the middle of the man, in metres.
const GAP: f32 = 0.6;
/// The threat comes from up to so many degrees to either side.
const SWAY: f32 = 15.0;
const BURST_HEIGHT: f32 = 0.1;
/// In seconds: for the man to get into his pose, and for the threat to take effect.
const SETTLING: f64 = 3.0;
const AFTERMATH: f64 = 5.0;

/// What is to be tried. A round that has a blast bursts on the ground, and any other is fired at the man.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CoverQuery {
    pub gun: Gun,
    /// The names of two kinds.
    pub cover: String,
    pub man: String,
    /// From the man, in metres.
    pub distances: Vec<f32>,
    /// For each row; 200 by default.
    pub trials: u64,
    pub seed: u64,
}

pub struct CoverStudy {
    /// By distance, and then by pose. If the trials were stopped, the last are missing.
    pub rows: Vec<CoverRow>,
    pub warnings: Vec<Diagnostic>,
}

/// The chances of death, with their 95% intervals.
#[derive(Clone, Copy, Debug)]
pub struct CoverRow {
    pub distance: f32,
    pub pose: &'static str,
    pub open: Estimate,
    /// `None` if the cover doesn't fit into that distance.
    pub covered: Option<Estimate>,
}

/// A man in his pose at the origin. The threat comes from +X.
struct Post {
    world: World,
    man: EntityId,
    /// Where the cover ends, if there is any.
    depth: f32,
}

impl CoverQuery {
    /// For the kind `soldier`.
    pub fn new(gun: Gun, cover: &str, distances: &[f32]) -> Self {
        Self {
            gun,
            cover: cover.to_owned(),
            man: "soldier".to_owned(),
            distances: distances.into(),
            trials: 200,
            seed: 1,
        }
    }

    /// The number of trials in all.
    pub fn size(&self) -> u64 {
        self.trials * (self.distances.len() * POSES.len()) as u64
    }
}

impl CoverStudy {
    pub fn new(content: &Content, query: &CoverQuery, progress: &Progress) -> Result<Self, Error> {
        query.distances.iter().try_for_each(|&distance| require_within("a distance", distance, RANGES))?;
        let (round, doubts) = query.gun.round(content)?;
        if round.explosives() == 0.0 {
            query.gun.shell(content)?;
        }
        let mut warnings = Warnings::default();
        warnings
            .extend([doubts, proving::kind(content, &query.cover)?.1, proving::kind(content, &query.man)?.1].concat());
        let posts = POSES.map(|pose| {
            Ok::<_, Error>([Post::new(content, query, pose, false)?, Post::new(content, query, pose, true)?])
        });
        let posts: Vec<_> = posts.into_iter().collect::<Result<_, _>>()?;

        let mut rows = Vec::new();
        for &distance in &query.distances {
            for ((pose, _), posts) in POSES.into_iter().zip(&posts) {
                let answers = |trial| {
                    let mut warnings = Vec::new();
                    let fitting = posts.iter().filter(|post| post.depth < distance);
                    let deaths = fitting
                        .map(|post| post.threaten(&round, distance, trial_seed(query.seed, trial), &mut warnings));
                    let values = deaths.map(|is_dead| Ok(Some(is_dead?.into()))).collect::<Result<_, Error>>()?;
                    Ok(Some(Answers { values, has_failed: false, warnings }))
                };
                let counted = count(&Batch::of(0..query.trials), progress, answers)?;
                let chance = |index: usize| counted.tallies.get(index)?.estimate([0.0, 1.0], TAIL_95);
                rows.extend(chance(0).map(|open| CoverRow { distance, pose, open, covered: chance(1) }));
                warnings.extend(counted.warnings.into_vec());
            }
        }
        Ok(Self { rows, warnings: warnings.into_vec() })
    }
}

impl Post {
    fn new(content: &Content, query: &CoverQuery, (pose, yaw): (&str, f32), is_covered: bool) -> Result<Self, Error> {
        let turned = |position: Vec3, yaw: f32| Pose::of(&isometry(position, rotation_from_degrees([yaw, 0.0, 0.0])));
        let mut world = World::new(content, Settings { debris_budget: 0, ..Settings::default() });
        world.mute_changes();
        let mut depth = 0.0;
        if is_covered {
            // Its long side goes across the threat.
            let mut measuring = world.clone();
            let cover = measuring.spawn(&query.cover, Pose::default())?;
            let [low, high] = measuring.sim.entities[cover].extent().ok_or_else(|| {
                Error::of("bad-argument", format!("`{}` has no volume to take cover behind", query.cover))
            })?;
            let (size, middle) = (high - low, (low + high) / 2.0);
            let (yaw, middle) =
                if size.x <= size.y { (0.0, middle) } else { (90.0, Vec3::new(-middle.y, middle.x, 0.0)) };
            depth = GAP + size.x.min(size.y);
            world.spawn(&query.cover, turned(Vec3::new((GAP + depth) / 2.0 - middle.x, -middle.y, 0.0), yaw))?;
        }
        let man = world.spawn(&query.man, turned(Vec3::zeros(), yaw))?;
        if pose != POSES[0].0 {
            world.set_fact(Some(man), pose, true)?;
        }
        run_for(&mut world, SETTLING, |_| false)?;
        Ok(Self { world, man, depth })
    }

    /// Returns whether the man dies.
    fn threaten(
        &self,
        round: &Arc<Round>,
        distance: f32,
        seed: u64,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<bool, Error> {
        let mut world = reseeded(&self.world, seed);
        let mut dice = Dice::new(seed, "threat");
        let way = rotation_from_degrees([SWAY * dice.signed(), 0.0, 0.0]) * Vec3::x();
        if round.explosives() > 0.0 {
            let position = way * distance + Vec3::z() * BURST_HEIGHT;
            ordnance::detonate_at(&mut Runner(&mut world), round, position, None, None, dice);
        } else if let Some(man) = world.sim.entities.get(self.man) {
            let local = man.state.pose.inverse_transform_vector(&way);
            let bearing = libm::atan2f(local.y, local.x).to_degrees();
            let sighting = Sighting { range: distance, bearing, elevation: 0.0, spot: Spot::Anywhere };
            let ends = sighting::line_of_fire(&world.sim, self.man, &sighting, &mut dice)?;
            ordnance::launch(&mut world.sim, Flight::aimed(round.clone(), ends, false, None, dice)?);
        }
        let is_dead = |world: &World| world.sim.entities.get(self.man).is_none_or(|man| man.is_knocked_out());
        run_for(&mut world, AFTERMATH + f64::from(distance / round.speed.max(100.0)), is_dead)?;
        warnings.extend(world.take_warnings());
        Ok(is_dead(&world))
    }
}
