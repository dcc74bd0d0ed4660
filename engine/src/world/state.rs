//! What a world holds.

use super::calls::Calls;
use crate::actions::Sim;
use crate::content::Content;
use crate::model::Settings;

/// Entities on a ground, and the rounds, blasts and timers that are under way among them.
///
/// Commands take effect at once, in the order given. A clone is a snapshot: it goes on exactly as
/// the original would, and the same handles are good in both. [`World::save`] gives one as bytes.
///
/// ```
/// use brisance::{Charge, Content, Pose, Settings, World};
///
/// let content = Content::builder().library().load()?;
/// let mut world = World::new(&content, Settings::default());
/// let soldier = world.spawn("soldier", Pose::at([2.0, 0.0, 0.0]))?;
/// world.blast([0.0, 0.0, 0.5], Charge { energy: 4.0, r0: 3.0, r1: 8.0 })?;
/// world.step()?;
/// assert!(world.entity(soldier).unwrap().is_dead());
/// # Ok::<(), brisance::Error>(())
/// ```
#[derive(Clone)]
pub struct World {
    pub(crate) sim: Sim,
    pub(super) calls: Calls,
    /// The host's actions aren't run.
    pub(super) is_preview: bool,
}

impl World {
    /// An empty world.
    pub fn new(content: &Content, settings: Settings) -> Self {
        Self::of(Sim::new(content, settings))
    }

    pub(crate) fn of(sim: Sim) -> Self {
        sim.content.0.preload_for_world(&sim.settings.ground);
        Self { sim, calls: Calls::default(), is_preview: false }
    }

    /// A copy in which to try what would happen. It skips the host's own actions, so that nothing outside hears of it.
    /// The host's conditions are still asked.
    pub fn preview(&self) -> Self {
        Self { sim: self.sim.clone(), calls: Calls::default(), is_preview: true }
    }

    /// Whether a step, or a rule that a command has set off, is under way.
    pub(crate) fn is_busy(&self) -> bool {
        self.calls.is_busy()
    }

    /// Whether the next event has to be run instruction by instruction, for an observer or for the limits.
    #[inline(always)]
    pub(super) fn needs_care(&self) -> bool {
        self.sim.journal.is_observed() | self.calls.needs_care()
    }

    /// The number of steps that it has taken.
    pub fn tick(&self) -> u64 {
        self.sim.clock.tick
    }

    /// The simulated time, in seconds.
    pub fn time(&self) -> f64 {
        self.sim.clock.seconds()
    }

    /// The seed of the world's random streams.
    pub fn seed(&self) -> u64 {
        self.sim.entities.roster.seed
    }

    /// The content that it was made with, or last [reloaded](Self::reload) with.
    pub fn content(&self) -> &Content {
        &self.sim.content
    }
}
