//! A world as bytes, and back.
//!
//! The state is described in Brisance's own terms, with its fields named, and every later release
//! has to read it: **the names of all that derives `Deserialize` in the model and the world are a
//! released format.** The caches are what else it takes to go on bit for bit. They are of use
//! to one `SIM_VERSION` only.

mod bookmarks;
mod caches;
mod envelope;
mod soundness;
mod state;

use std::sync::Arc;

use brisance_rules::source::Diagnostic;
use brisance_rules::vm::Program;
pub use envelope::Envelope;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use self::caches::Caches;
use self::state::State;
use crate::{Content, Error, SIM_VERSION, World};

#[derive(Serialize, Deserialize)]
struct Document<T> {
    /// Of the content that it was saved with.
    identity: u64,
    world: State,
    /// What a scenario's run has beside its world.
    run: Option<T>,
}

/// A snapshot that has been read, and is yet to meet its content.
pub(crate) struct Snapshot<T> {
    document: Document<T>,
    caches: Option<Caches<'static>>,
}

pub(crate) fn refusal(why: impl std::fmt::Display) -> Error {
    Error::of("bad-snapshot", format!("the snapshot {why}"))
}

pub(crate) fn damage(what: impl std::fmt::Display) -> Error {
    refusal(format!("is damaged: {what}"))
}

impl World {
    /// The whole state as bytes, which every later release can read: timers, rounds in flight, blast
    /// fronts and messages too. To roll back within one process, a clone is many times faster.
    ///
    /// ```
    /// use brisance::{Content, Pose, Settings, Shot, World};
    ///
    /// let content = Content::builder().library().load()?;
    /// let mut world = World::new(&content, Settings::default());
    /// let barrel = world.spawn("fuel_barrel", Pose::at([200.0, 0.0, 0.0]))?;
    /// world.shoot(&Shot::new("he_75", [0.0, 0.0, 0.5], [200.0, 0.0, 0.5]))?;
    /// world.step()?;
    ///
    /// let mut restored = World::restore(&content, &world.save()?)?;
    /// assert!(restored.entity(barrel).is_some());
    /// for _ in 0..120 {
    ///     world.step()?;
    ///     restored.step()?;
    /// }
    /// assert_eq!(restored.hash(), world.hash());
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        self.save_with(None::<()>)
    }

    /// The world that [`Self::save`] saved, with the same handles. Within one [`SIM_VERSION`] it goes on
    /// bit for bit the same. Bytes that are damaged, or were saved with other content, are refused.
    pub fn restore(content: &Content, snapshot: &[u8]) -> Result<Self, Error> {
        let snapshot = Snapshot::<IgnoredAny>::read(snapshot)?;
        snapshot.require_content(content)?;
        snapshot.into_world(content, &[])
    }

    /// The same for content that has changed since, as a patched game's has: it takes over as it
    /// does in [`Self::reload`].
    pub fn restore_and_reload(content: &Content, snapshot: &[u8]) -> Result<Self, Error> {
        let mut world = Snapshot::<IgnoredAny>::read(snapshot)?.into_world(content, &[])?;
        world.reload(content);
        Ok(world)
    }

    pub(crate) fn save_with(&self, run: Option<impl Serialize>) -> Result<Vec<u8>, Error> {
        if self.calls.is_busy() {
            return Err(Error::of("bad-call", "a world can't be saved from inside one of its own rules"));
        }
        let document = Document { identity: self.content.0.identity(), world: State::of(self), run };
        let unwritable = |cause| refusal(format!("can't be written: {cause}"));
        let state = rmp_serde::to_vec_named(&document).map_err(unwritable)?;
        let caches = rmp_serde::to_vec(&Caches::of(self)).map_err(unwritable)?;
        Envelope { sim_version: SIM_VERSION, state, caches }.seal()
    }
}

impl<T: DeserializeOwned> Snapshot<T> {
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let Envelope { sim_version, state, caches } = Envelope::open(bytes)?;
        let caches = (sim_version == SIM_VERSION).then(|| rmp_serde::from_slice(&caches).ok()).flatten();
        Ok(Self { document: rmp_serde::from_slice(&state).map_err(damage)?, caches })
    }

    pub fn take_run(&mut self) -> Option<T> {
        self.document.run.take()
    }

    pub fn require_content(&self, content: &Content) -> Result<(), Error> {
        match content.0.has_identity(self.document.identity) {
            true => Ok(()),
            false => Err(refusal("was saved with other rules, kinds, rounds or knobs")),
        }
    }

    /// Its timers may be waiting in `programs`, as well as in the content's rules.
    pub fn into_world(self, content: &Content, programs: &[&Arc<Program>]) -> Result<World, Error> {
        let (mut world, habits) = self.document.world.rebuild(content, programs)?;
        if !self.caches.is_some_and(|caches| caches.install(&mut world)) {
            world.rebuild_bodies(&habits);
            let message = "the snapshot is from another version: it goes on from the same state, but not bit for bit";
            world.journal.warn("old-snapshot", Default::default(), || Diagnostic::warning("old-snapshot", message));
        }
        Ok(world)
    }
}
