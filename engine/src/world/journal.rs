//! What a world tells of itself: changes for its host, records for a trace, and a digest of both.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::{Diagnostic, Diagnostics, Place};
use brisance_rules::vocabulary::Argument;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::Xxh3;

use super::entity::{Entity, Marks};
use super::{Change, Outcome, World};
use crate::Error;
use crate::physics::BodyState;

const MAX_FAULTS_PER_STEP: usize = 20;

#[derive(Clone, Default)]
pub struct Journal {
    digest: u64,
    /// Whether nobody reads the changes.
    pub is_muted: bool,
    pending: Vec<Change>,
    pub delivered: Vec<Change>,
    /// Kept only for someone who has asked.
    pub records: Option<Vec<Record>>,
    faults: Diagnostics,
    pub warnings: Vec<crate::Diagnostic>,
    warned: FxHashSet<(&'static str, Symbol)>,
    /// Warnings that the user has had already.
    known: Arc<[crate::Diagnostic]>,
}

/// One line of a trace.
#[derive(Clone, Debug)]
pub struct Record {
    pub time: f64,
    pub entity: Arc<str>,
    pub what: Happening,
    /// The first handler of an event, or the action of a cue.
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub enum Happening {
    Event {
        spelling: Symbol,
        is_custom: bool,
        volume: Option<Symbol>,
        component: Option<Symbol>,
        effector: Option<Arc<str>>,
        name: Option<Symbol>,
        /// What the value means, and the value.
        value: Option<(&'static str, f32)>,
    },
    Cue {
        name: &'static str,
        args: Arc<[Argument]>,
    },
}

impl Journal {
    #[inline]
    pub fn mix(&mut self, word: u64) {
        self.digest = (self.digest.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    #[inline]
    pub fn mix_floats<'a>(&mut self, floats: impl IntoIterator<Item = &'a f32>) {
        floats.into_iter().for_each(|float| self.mix(float.to_bits().into()));
    }

    pub fn mix_text(&mut self, text: &str) {
        self.mix(xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
    }

    pub fn mix_state(&mut self, state: &BodyState) {
        self.mix_floats(state.pose.translation.vector.iter().chain(&state.pose.rotation.coords).chain(&state.velocity));
    }

    pub fn resumed(digest: u64) -> Self {
        Self { digest, ..Self::default() }
    }

    pub fn digest(&self) -> u64 {
        self.digest
    }

    #[inline]
    pub fn tell(&mut self, change: impl FnOnce() -> Change) {
        if !self.is_muted {
            self.pending.push(change());
        }
    }

    pub fn take_pending(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.pending)
    }

    pub fn end_tick(&mut self) {
        self.delivered.clear();
        std::mem::swap(&mut self.pending, &mut self.delivered);
    }

    /// A line that fails for one entity tends to fail for all, and is told once.
    #[cold]
    fn keep_fault(&mut self, fault: Diagnostic) {
        let identity = |fault: &Diagnostic| (fault.code, fault.place.as_ref().map(|place| format!("{place:?}")));
        let known = self.faults.as_slice();
        if known.len() < MAX_FAULTS_PER_STEP && known.iter().all(|known| identity(known) != identity(&fault)) {
            self.faults.push(fault);
        }
    }

    /// Warns once for each code and subject.
    pub fn warn(&mut self, code: &'static str, subject: Symbol, warning: impl FnOnce() -> Diagnostic) {
        if self.warned.insert((code, subject)) {
            self.warnings.push(crate::Diagnostic(warning().demoted()));
        }
    }

    pub fn has_warned(&self, code: &'static str, subject: Symbol) -> bool {
        self.warned.contains(&(code, subject))
    }

    /// Whether loading has drawn that warning there.
    pub fn knows_of(&self, code: &str, place: Option<&Place>) -> bool {
        let line = |place: Option<&Place>| place.map(Place::to_string);
        self.known.iter().any(|known| known.0.code == code && line(known.0.place.as_ref()) == line(place))
    }

    /// Passes on what loading a kind or a round found, once.
    pub fn warn_of_all(&mut self, subject: Symbol, faults: &[Diagnostic]) {
        if !faults.is_empty() && self.warned.insert(("loaded", subject)) {
            let is_new = |fault: &&Diagnostic| !self.known.iter().any(|known| known.0.message == fault.message);
            self.warnings.extend(faults.iter().filter(is_new).map(|fault| crate::Diagnostic(fault.clone().demoted())));
        }
    }
}

impl World {
    /// Keeps a fault for the end of the step, so that the world can go on.
    #[inline]
    pub(super) fn survive(&mut self, outcome: Outcome) {
        if let Err(fault) = outcome {
            self.journal.keep_fault(*fault);
        }
    }

    pub(crate) fn take_faults(&mut self) -> Result<(), Error> {
        match self.journal.faults.has_errors() {
            true => Err(Error::new(std::mem::take(&mut self.journal.faults))),
            false => Ok(()),
        }
    }

    pub(crate) fn forgive(&mut self, known: &[crate::Diagnostic]) {
        self.journal.known = known.into();
    }

    pub(crate) fn mute_changes(&mut self) {
        self.journal.is_muted = true;
    }

    pub(crate) fn keep_records(&mut self) {
        self.journal.records.get_or_insert_default();
    }

    pub(crate) fn take_records(&mut self) -> Vec<Record> {
        self.journal.records.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// The digest with every entity's state, which takes time in proportion to their number.
    pub(crate) fn full_hash(&self) -> u64 {
        let mut hasher = Xxh3::with_seed(self.journal.digest);
        let mut entities: Vec<_> =
            self.entities.values().filter(|entity| !entity.is(Marks::HIDDEN | Marks::DELETED)).collect();
        entities.sort_unstable_by_key(|entity| entity.serial);
        entities.into_iter().for_each(|entity| hash_entity(entity, &mut hasher));
        hasher.digest()
    }
}

fn hash_entity(entity: &Entity, hasher: &mut Xxh3) {
    let stored = entity.rare().store.iter().flat_map(|&(key, value)| [key, value]);
    let flags = entity.flags.names().into_iter().collect();
    let name = entity.name.to_lowercase();
    let words =
        [&flags, &entity.tags, &entity.abilities].into_iter().flat_map(|set| set.iter().chain([Symbol::default()]));
    for text in words.chain(stored).map(|word| -> &str { word.folded() }).chain([&*name]) {
        hasher.update(text.as_bytes());
        hasher.update(&[0]);
    }
    let BodyState { pose, velocity, spin } = &entity.state;
    let motion = pose.translation.vector.iter().chain(&pose.rotation.coords).chain(velocity).chain(spin).copied();
    let floats = motion.chain(entity.health.map(|health| health.value)).chain([entity.strongest_blast]);
    let volumes =
        entity.volumes.iter().flat_map(|volume| [volume.flags.bits(), volume.wear.to_bits(), volume.is_lost.into()]);
    let components =
        entity.components.iter().flat_map(|component| [component.flags.bits().into(), component.damage.to_bits()]);
    for bits in floats.map(f32::to_bits).chain(volumes).chain(components).chain([entity.marks.bits()]) {
        hasher.update(&bits.to_le_bytes());
    }
}
