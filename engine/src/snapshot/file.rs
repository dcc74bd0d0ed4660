//! Saving a world, and restoring one.

use std::fmt::Display;
use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::vm::Program;

use super::bookmarks::open_bookmarks;
use super::caches::{Caches, rebuild_bodies};
use super::convert::{load_world, store_world};
use super::envelope::{Envelope, damage, refusal};
use super::{soundness, v1};
use crate::SIM_VERSION;
use crate::actions::{Sim, definitions};
use crate::content::Content;
use crate::error::Error;
use crate::world::World;

/// A snapshot that has been read, and is yet to meet its content.
pub struct Snapshot {
    document: v1::Document,
    caches: Option<Caches<'static>>,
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
        self.save_with(None)
    }

    /// The world that [`Self::save`] saved, with the same handles. Within one [`SIM_VERSION`] it goes on
    /// bit for bit the same. Bytes that are damaged, or were saved with other content, are refused.
    pub fn restore(content: &Content, snapshot: &[u8]) -> Result<Self, Error> {
        let snapshot = Snapshot::read(snapshot)?;
        snapshot.require_content(content)?;
        snapshot.into_world(content, &[])
    }

    /// The same for content that has changed since, as a patched game's has: it takes over as it
    /// does in [`Self::reload`].
    pub fn restore_and_reload(content: &Content, snapshot: &[u8]) -> Result<Self, Error> {
        let mut world = Snapshot::read(snapshot)?.into_world(content, &[])?;
        world.reload(content);
        Ok(world)
    }

    /// Whether those bytes begin as a snapshot does.
    pub fn is_snapshot(bytes: &[u8]) -> bool {
        bytes.starts_with(Envelope::MAGIC)
    }

    pub(crate) fn save_with(&self, run: Option<v1::Run>) -> Result<Vec<u8>, Error> {
        if self.is_busy() {
            return Err(Error::of("bad-call", "a world can't be saved from inside one of its own rules"));
        }
        let document = v1::Document { identity: self.content().0.identity(), world: store_world(&self.sim), run };
        let unwritable = |cause: &dyn Display| refusal(format!("can't be written: {cause}"));
        let state = rmp_serde::to_vec(&document).map_err(|cause| unwritable(&cause))?;
        let caches = postcard::to_allocvec(&Caches::of(&self.sim)).map_err(|cause| unwritable(&cause))?;
        Envelope { sim_version: SIM_VERSION, state, caches }.seal()
    }
}

impl Snapshot {
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let Envelope { sim_version, state, caches } = Envelope::open(bytes)?;
        let caches = if sim_version == SIM_VERSION { postcard::from_bytes(&caches).ok() } else { None };
        Ok(Self { document: rmp_serde::from_slice(&state).map_err(damage)?, caches })
    }

    /// What a scenario's run has saved beside its world.
    pub fn take_run(&mut self) -> Option<v1::Run> {
        self.document.run.take()
    }

    pub fn require_content(&self, content: &Content) -> Result<(), Error> {
        if content.0.has_identity(self.document.identity) {
            Ok(())
        } else {
            Err(refusal("was saved with other rules, kinds, rounds or knobs"))
        }
    }

    /// Its timers may be waiting in `programs`, as well as in the content's rules.
    pub fn into_world(self, content: &Content, programs: &[&Arc<Program>]) -> Result<World, Error> {
        let known = [&[&content.0.rules.program], programs].concat();
        let codes = open_bookmarks(&self.document.world.bookmarks, &known, &content.0.host.words)?;
        let (mut sim, bodies) = load_world(self.document.world, content, codes).map_err(damage)?;
        soundness::check(&sim, &bodies).map_err(damage)?;
        let Sim { entities, space, .. } = &mut sim;
        for (id, count) in entities.iter().map(|(id, entity)| (id, entity.volumes.len())).collect::<Vec<_>>() {
            (0..count).for_each(|index| _ = space.refresh_solid(entities, &content.0.laws, id, index));
        }
        if !self.caches.is_some_and(|caches| caches.install(&mut sim)) {
            rebuild_bodies(&mut sim, &bodies);
            let message = || {
                "the snapshot is from another version: it goes on from the same state, but not bit for bit".to_owned()
            };
            sim.warn("old-snapshot", Symbol::default(), None, message);
        }
        definitions::preload(&sim);
        Ok(World::of(sim))
    }
}
