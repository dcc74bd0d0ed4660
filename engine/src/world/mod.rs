//! Entities, and the tick that moves them and runs their rules.

mod actions;
mod animation;
mod api;
mod approach;
mod armor;
mod blasts;
mod buildings;
mod cause;
mod code;
mod conditions;
mod contacts;
mod context;
mod crew;
mod debris;
mod debug;
mod dispatch;
mod drill;
mod driving;
mod entity;
mod fixtures;
mod health;
mod heat;
mod impulses;
mod journal;
mod lifecycle;
mod logic;
mod motion;
mod names;
mod ordnance;
mod overlap;
mod parts;
mod pieces;
mod placing;
mod plates;
mod presentation;
mod profile;
pub mod replay;
mod rounds;
pub mod snapshot;
mod spawn;
pub mod story;
mod structures;
mod tear;
mod terrain;
mod throws;
mod timeline;
mod timers;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use api::*;
pub use approach::Approach;
use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::FactValue;
pub use debug::{DebugViews, target as debug_target};
pub use drill::Stimulus;
pub use entity::EntityId;
pub use journal::{Happening, Record};
pub use logic::Ambience;
pub use names::{Verdict, name_matches};
pub use profile::{Phase, Profile};
use slotmap::SlotMap;

use self::entity::Entity;
use crate::geometry::{Scene, Surface};
use crate::model::Settings;
use crate::physics::{Physics, Touch};
use crate::{Content, Error};

/// A rule's fault. It ends the handler and all that called it, but not the world.
type Outcome<T = ()> = Result<T, Box<Diagnostic>>;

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
    content: Content,
    settings: Arc<Settings>,
    seed: u64,
    /// Steps taken.
    tick: u64,
    /// The time in ticks: the tick's start in its first phase, and its end from then on.
    clock: u64,

    entities: SlotMap<EntityId, Entity>,
    roster: lifecycle::Roster,
    names: names::Names,
    facts: Vec<(Symbol, FactValue)>,
    /// A hidden entity, on which the ground's own rules run.
    stage: EntityId,

    surface: Surface,
    terrains: Arc<terrain::Terrains>,
    scene: Scene,
    /// Grows whenever a rule changes what a round can hit.
    scene_version: u64,
    physics: Physics,
    fixtures: fixtures::Fixtures,
    touches: Vec<Touch>,
    traffic: motion::Traffic,
    /// How many volumes have the `overlap` flag.
    sensors: usize,

    timers: timers::Timers,
    flights: Vec<rounds::Flight>,
    approach: Option<Approach>,
    /// Set by `bullet_detonate`.
    is_round_stopped: bool,
    blasts: blasts::Blasts,
    fires: Vec<heat::Sphere>,
    tears: Vec<tear::Request>,
    /// The structures of which something may have come loose.
    unsettled: Vec<EntityId>,

    level: logic::Level,
    calls: dispatch::Calls,
    journal: journal::Journal,
    debug: DebugViews,
    profile: Option<Box<Profile>>,
    recorder: Option<Box<replay::Recorder>>,
    story: Option<Box<story::Story>>,
    /// The step of the story that whatever happens now follows from.
    reason: story::Reason,
}

impl World {
    /// An empty world.
    pub fn new(content: &Content, settings: Settings) -> Self {
        let settings = settings.within_bounds();
        let surface = Surface::new(&settings.ground);
        let terrains = terrain::Terrains::new(&settings.ground, &content.0);
        let mut world = Self {
            content: content.clone(),
            seed: settings.seed,
            tick: 0,
            clock: 0,
            entities: SlotMap::default(),
            roster: Default::default(),
            names: Default::default(),
            facts: Vec::new(),
            stage: EntityId::default(),
            physics: Physics::new(settings.gravity, (1.0 / settings.rate) as f32, surface.collider()),
            surface,
            terrains: Arc::new(terrains),
            scene: Scene::default(),
            scene_version: 0,
            fixtures: Default::default(),
            touches: Vec::new(),
            traffic: Default::default(),
            sensors: 0,
            timers: Default::default(),
            flights: Vec::new(),
            approach: None,
            is_round_stopped: false,
            blasts: Default::default(),
            fires: Vec::new(),
            tears: Vec::new(),
            unsettled: Vec::new(),
            level: Default::default(),
            calls: Default::default(),
            journal: Default::default(),
            debug: DebugViews::default(),
            profile: None,
            recorder: None,
            story: None,
            reason: Default::default(),
            settings: Arc::new(settings),
        };
        world.stage = world.create_hidden("ground");
        world
    }

    /// Advances exactly one tick. An error holds the faults of the rules that ran since the last
    /// step, such as an endless loop; the world has gone on regardless.
    pub fn step(&mut self) -> Result<(), Error> {
        if self.calls.is_busy() {
            return Err(Error::of("bad-call", "a world can't be stepped from inside one of its own rules"));
        }
        self.calls.is_stepping = true;
        self.free_departed();
        self.timed(Phase::Timers, Self::run_timers);
        self.record_changes();
        self.clock += 1;
        self.timed(Phase::Physics, |world| {
            world.advance_movers();
            world.move_bodies();
            world.carry_children();
        });
        self.timed(Phase::Contacts, |world| {
            world.notice_crossed_sensors();
            world.run_contacts();
            world.notice_changes_of_place();
        });
        self.timed(Phase::Rounds, Self::fly_rounds);
        self.timed(Phase::Blast, |world| {
            world.resolve_blasts();
            world.advance_fronts();
            world.spread_heat();
        });
        self.timed(Phase::Tears, |world| {
            world.carry_out_tears();
            world.settle_structures();
            world.notice_changes_of_place();
            world.deliver_messages();
            world.notice_changes_of_place();
        });
        self.tick += 1;
        self.calls.end_tick();
        self.roster.end_tick();
        self.record_changes();
        self.journal.end_tick();
        self.take_faults()
    }

    /// Steps taken so far.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Simulated seconds.
    pub fn time(&self) -> f64 {
        self.clock as f64 / self.settings.rate
    }

    /// That of its random streams.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// What it was made with, or last [reloaded](Self::reload) with.
    pub fn content(&self) -> &Content {
        &self.content
    }

    fn tick_length(&self) -> f32 {
        (1.0 / self.settings.rate) as f32
    }

    /// The first tick in which anything can happen by itself; `None` if there will never be one.
    pub(crate) fn next_activity(&self) -> Option<u64> {
        let is_quiet = self.flights.is_empty()
            && self.fires.is_empty()
            && self.tears.is_empty()
            && self.unsettled.is_empty()
            && self.level.is_idle()
            && self.blasts.is_idle();
        if is_quiet && self.is_at_rest() { self.timers.next_due() } else { Some(self.tick) }
    }

    /// Lets time pass up to `tick`, which must not lie past [`Self::next_activity`].
    pub(crate) fn idle_until(&mut self, tick: u64) {
        self.tick = self.tick.max(tick);
        self.clock = self.tick;
    }

    pub(crate) fn deleted_by_kind(&self) -> BTreeMap<&'static str, usize> {
        self.roster.deleted.iter().map(|(kind, count)| (kind.as_str(), *count)).collect()
    }
}
