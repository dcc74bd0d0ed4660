//! Rules, kinds and rounds: loaded once, and shared by any number of worlds.

mod armature;
mod blueprint;
mod builder;
mod census;
mod definition;
mod errors;
mod fracture;
mod hash;
mod kinds;
mod knobs;
mod reach;
mod shards;
mod views;

use std::any::Any;
use std::hash::Hash;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use blueprint::Blueprint;
use brisance_rules::compile::{HostWords, Linkage, Rules};
use brisance_rules::sdl::Reader;
use brisance_rules::source::{self, Diagnostics, File};
use brisance_rules::vocabulary::{Action, Dialect, Event, RoundName};
use brisance_rules::{Message, Symbol, Tags};
pub use builder::ContentBuilder;
pub use definition::{KindDef, VolumeDef};
pub use kinds::bare_hull;
pub use knobs::Turned;
pub use reach::Reach;
use rustc_hash::FxHashMap;
pub use shards::{ShardPattern, ShardShape};
pub use views::ViewReader;

use crate::formats::Catalog;
use crate::model::{BlastModel, Laws, Round, Script, Target};
use crate::{Diagnostic, Error};

/// A set of rules with its kinds of entity and its rounds. Cloning it is cheap.
///
/// ```
/// let content = brisance::Content::builder()
///     .sdl("crates.set", r#"{patterns {"crate" {on blast_hit {delete}}}} {entity "crate"}"#)
///     .load()?;
/// assert!(content.kinds().contains(&"crate"));
/// # Ok::<(), brisance::Error>(())
/// ```
#[derive(Clone)]
pub struct Content(pub(crate) Arc<Loaded>);

pub struct Loaded {
    pub rules: Rules,
    pub terrain_rules: Rules,
    pub laws: Laws,
    /// The one that its rules were written for.
    pub blast_model: BlastModel,
    pub catalog: Catalog,
    pub host: HostVocabulary,
    pub knobs: Vec<Turned>,
    pub warnings: Vec<Diagnostic>,
    pub keeps_going: bool,
    /// Errors that may touch any rule, if loading has been told not to stop for them.
    general_errors: Vec<source::Diagnostic>,
    /// The names of the files of rules.
    files: Vec<String>,
    rules_hash: u64,
    library_hash: u64,
    /// Of the files that loading has read for the kinds and the levels that it defines.
    files_hash: u64,
    identities: OnceLock<hash::Identities>,
    blueprints: Cache<Symbol, Arc<Found<Blueprint>>>,
    /// The kinds and terrains, and with `None` the level, of which all has been read that they can bring about.
    preloaded: Cache<Option<Symbol>, ()>,
    rounds: Cache<RoundName, Arc<Found<Round>>>,
    linkages: Cache<Tags, Arc<Linkage>>,
    shards: Cache<ShardPattern, Option<Arc<[ShardShape]>>>,
    events: Cache<Symbol, Result<Event, Error>>,
}

/// The host's own words. What they do is a matter for the world, which alone knows the closures' type.
#[derive(Clone, Default)]
pub struct HostVocabulary {
    pub words: HostWords,
    pub conditions: Vec<Arc<dyn Any + Send + Sync>>,
    pub actions: Vec<Arc<dyn Any + Send + Sync>>,
    pub classes: Vec<(Symbol, Arc<dyn Any + Send + Sync>)>,
}

impl HostVocabulary {
    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty() && self.actions.is_empty() && self.classes.is_empty()
    }
}

/// What looking up a name gave. With no value and no fault, nothing has that name.
pub struct Found<T> {
    pub value: Option<Arc<T>>,
    pub faults: Vec<source::Diagnostic>,
}

impl Content {
    /// Starts with nothing but the stand-in kind `soldier`.
    pub fn builder() -> ContentBuilder {
        ContentBuilder::default()
    }

    /// As it was asked for, or else as told from the files.
    pub fn dialect(&self) -> Dialect {
        self.0.rules.dialect
    }

    /// The compiled rules for entities, for a tool that explains or compares them.
    pub fn rules(&self) -> &Rules {
        &self.0.rules
    }

    /// The compiled rules for terrains.
    pub fn terrain_rules(&self) -> &Rules {
        &self.0.terrain_rules
    }

    /// What loading had doubts about.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Those among the warnings that tell of something missing or faulty that was left out.
    pub fn left_out(&self) -> impl Iterator<Item = &Diagnostic> {
        self.warnings().iter().filter(|warning| warning.is_left_out())
    }

    /// The errors that haven't stopped loading, since each harms only what uses its pattern, kind or round.
    pub fn errors(&self) -> Vec<Diagnostic> {
        self.0.confined_errors().cloned().map(Diagnostic).collect()
    }

    /// The names of all kinds of entity, in the order of the alphabet.
    pub fn kinds(&self) -> Vec<&'static str> {
        self.0.catalog.kind_names().into_iter().map(Symbol::as_str).collect()
    }

    /// The same for the same rules, kinds and rounds, wherever they lie and whatever their line ends.
    /// Lock-step peers compare it before they start. The first call reads a game's model files.
    pub fn hash(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(&self.0.library_hash.to_le_bytes(), self.0.identity())
    }
}

impl Loaded {
    /// Reads an event as it is spelt after `on`.
    pub fn event(&self, spelling: &str) -> Result<Event, Error> {
        self.events.get(&spelling.into(), || {
            let mut diagnostics = Diagnostics::default();
            let tree = Reader::default().read_text(&File::resource("<event>"), spelling, &mut diagnostics);
            let event = tree.roots().next().and_then(|first| diagnostics.accept(Event::read(first, tree.roots())));
            Error::sift(diagnostics)?;
            event.map(|(event, _)| event).ok_or_else(|| Error::of("unknown-event", "an event's name is missing"))
        })
    }

    pub fn round(&self, name: &RoundName) -> Arc<Found<Round>> {
        self.rounds.get(name, || {
            let mut faults = Diagnostics::default();
            let round = self.catalog.round(name, &mut faults).map(|round| self.finish_round(name, round));
            let faults = self.pass_over(faults);
            let value = if faults.has_errors() { None } else { round };
            Arc::new(Found { value, faults: faults.into_iter().collect() })
        })
    }

    /// Every round whose weapon's name is wanted.
    pub fn arsenal(&self, is_wanted: impl Fn(Symbol) -> bool) -> Vec<(RoundName, Arc<Round>)> {
        let finish = |(name, round)| {
            let round = self.finish_round(&name, round);
            (name, round)
        };
        self.catalog.arsenal(is_wanted).into_iter().map(finish).collect()
    }

    /// Applies the dialect's laws and the knobs.
    fn finish_round(&self, name: &RoundName, mut shared: Arc<Round>) -> Arc<Round> {
        let round = Arc::make_mut(&mut shared);
        if self.laws.joins_weapon_tags {
            round.tags.extend(std::mem::take(&mut round.weapon_tags).iter());
        }
        if !self.laws.has_falloff {
            round.falloff = None;
        }
        for turned in &self.knobs {
            if let Target::Penetration(knob) = &turned.knob.target
                && knob.is_for(name.name, round)
            {
                round.set_penetration(knob.value);
            }
        }
        shared
    }

    pub fn shards(&self, pattern: &ShardPattern) -> Option<Arc<[ShardShape]>> {
        self.shards.get(pattern, || pattern.shards())
    }

    pub fn linkage(&self, props: &Tags) -> Arc<Linkage> {
        // Each kind has its name among its props. Few names occur in a pattern, so most kinds can share.
        let matters = |prop: &Symbol| self.rules.patterns.iter().any(|pattern| pattern.props.contains(*prop));
        self.linkages.get(props, || {
            let telling: Tags = props.iter().filter(matters).collect();
            if telling.len() < props.len() { self.linkage(&telling) } else { Arc::new(self.rules.link(props)) }
        })
    }

    /// All that a scenario's timeline, its logic objects and the rules may send.
    pub fn messages<'a>(&'a self, script: &'a Script) -> impl Iterator<Item = &'a Message> {
        let actions = self.rules.program.actions().iter().chain(script.program.actions());
        let of_actions =
            actions.filter_map(|action| if let Action::Send { message, .. } = action { Some(message) } else { None });
        of_actions.chain(self.catalog.messages()).map(|message| &**message)
    }

    pub fn changes_state(&self, script: &Script) -> bool {
        let is_change = |message: &Message| matches!(message.command.folded(), "newstate" | "initstate" | "after");
        script.state.is_some() || self.messages(script).any(is_change)
    }

    pub fn has_read_rules(&self) -> bool {
        !self.files.is_empty()
    }

    pub fn has_read(&self, file: &Path) -> bool {
        let wanted = file.canonicalize().ok();
        self.files.iter().any(|name| Path::new(name).canonicalize().ok() == wanted)
    }

    /// The names of the files of rules that were read.
    pub fn rule_files(&self) -> &[String] {
        &self.files
    }
}

struct Cache<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Cache<K, V> {
    /// `make` runs unlocked, since it may ask this cache in turn.
    fn get(&self, key: &K, make: impl FnOnce() -> V) -> V {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(key).cloned();
        known.unwrap_or_else(|| {
            let value = make();
            lock().entry(key.clone()).or_insert(value).clone()
        })
    }
}
