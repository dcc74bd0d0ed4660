//! Reading the journal: the changes, the hash, and the readers that have to be asked for.

use crate::journal::replay::{Recorder, Replay};
use crate::journal::story::Story;
use crate::journal::{Change, DebugViews, Profile, TraceLine, hash_with_state, story};
use crate::world::World;

/// In metres.
const CHEST_HEIGHT: f32 = 1.2;

impl World {
    /// What changed in the last step, and by the commands before it, in order.
    pub fn changes(&self) -> &[Change] {
        self.sim.journal.changes()
    }

    /// Stops keeping the [changes](Self::changes), which saves a little time in a world that nobody draws.
    pub fn mute_changes(&mut self) {
        self.sim.journal.mute_changes();
    }

    /// The doubts that have come up since the last call, each once in a world's life: a stand-in
    /// for a missing definition, say.
    pub fn take_warnings(&mut self) -> Vec<crate::Diagnostic> {
        self.sim.journal.findings.take_warnings()
    }

    /// A digest of the seed, the settings and every effect so far, which costs nothing to read. Two worlds that have
    /// gone different ways have different ones. How the rules are written or compiled doesn't change it.
    pub fn hash(&self) -> u64 {
        self.sim.journal.hash(self.seed())
    }

    /// The [hash](Self::hash) together with every entity's state, which takes time in proportion to their number.
    pub fn full_hash(&self) -> u64 {
        hash_with_state(self.hash(), &self.sim.entities)
    }

    /// Chooses what the world writes to `tracing`.
    pub fn set_debug(&mut self, views: DebugViews) {
        self.sim.journal.change_observers(|observers| observers.debug = views);
    }

    /// From now on keeps a line for each event that finds a handler and for each cue, for [`Self::take_trace`].
    pub fn start_trace(&mut self) {
        self.sim.journal.change_observers(|observers| _ = observers.trace.get_or_insert_default());
    }

    /// The lines of the trace since the last call.
    pub fn take_trace(&mut self) -> Vec<TraceLine> {
        self.sim.journal.change_observers(|observers| observers.trace.as_mut().map(std::mem::take)).unwrap_or_default()
    }

    /// From now on keeps the causes of what becomes of the entities whose names match, and of their crews.
    ///
    /// ```
    /// # use brisance::{Content, Pose, Settings, World};
    /// # let mut world = World::new(&Content::builder().library().load()?, Settings::default());
    /// world.spawn("soldier", Pose::at([1.0, 0.0, 0.0]))?;
    /// world.start_story("soldier_1");
    /// world.detonate("grenade", None, [0.0; 3])?;
    /// world.step()?;
    /// assert!(world.take_story().unwrap().iter().any(|step| step.text.starts_with("dies by the blast of grenade")));
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn start_story(&mut self, names: &str) {
        self.sim.journal.change_observers(|observers| observers.story = Some(Story::new(names)));
    }

    /// Ends the story, and returns the steps that led to those entities' fates, or else to what threatened them.
    /// Returns `None` if no story was started, or if it grew past two million steps.
    pub fn take_story(&mut self) -> Option<Vec<story::Step>> {
        self.sim.journal.change_observers(|observers| observers.story.take())?.finish()
    }

    /// From now on records all that a viewer needs to play the run again.
    pub fn start_replay(&mut self) {
        self.start_replay_with_map(CHEST_HEIGHT);
    }

    /// The same, with its map of the blasts so many metres above the ground, and not at the height of a man's chest.
    pub fn start_replay_with_map(&mut self, height: f32) {
        let sim = &mut self.sim;
        let recorder = Recorder::new(&sim.entities, sim.level.layers.all(), height, sim.clock);
        sim.journal.change_observers(|observers| observers.recorder = Some(recorder));
    }

    /// Ends the recording, if one was started, and reads the meshes of a game's models for it.
    pub fn take_replay(&mut self) -> Option<Replay> {
        let sim = &mut self.sim;
        let recorder = sim.journal.change_observers(|observers| observers.recorder.take())?;
        Some(recorder.finish(&sim.entities, &sim.content.0, &sim.settings.ground, &sim.space.surface, sim.clock))
    }

    /// From now on adds the time of each phase and each instruction to `profile`.
    pub fn start_profile(&mut self, profile: Profile) {
        self.sim.journal.change_observers(|observers| observers.profile = Some(profile));
    }

    /// Ends profiling, if that was started.
    pub fn take_profile(&mut self) -> Option<Profile> {
        self.sim.journal.change_observers(|observers| observers.profile.take())
    }
}
