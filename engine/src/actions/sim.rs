//! All the state that a tick works on.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::{Diagnostic, Place};
use brisance_rules::vocabulary::Event;

use crate::content::Content;
use crate::entity::{Clock, Code, Context, Entities, EntityId};
use crate::journal::{Journal, Record};
use crate::model::{Laws, Settings};
use crate::systems::animation::Animations;
use crate::systems::bodies::{Bodies, BodiesMut};
use crate::systems::couplings::Couplings;
use crate::systems::crew::Crews;
use crate::systems::fire::Fires;
use crate::systems::fronts::Fronts;
use crate::systems::items::Items;
use crate::systems::logic::{Letter, Level, PendingAction};
use crate::systems::overlaps::Overlaps;
use crate::systems::pieces::Tears;
use crate::systems::rounds::Rounds;
use crate::systems::skeletons::Skeletons;
use crate::systems::space::Space;
use crate::systems::structures::Structures;
use crate::systems::timers::Timers;
use crate::systems::verdicts::Verdict;

/// The entities, the journal and every system of one world.
#[derive(Clone)]
pub struct Sim {
    pub content: Content,
    pub settings: Arc<Settings>,
    pub clock: Clock,
    pub entities: Entities,
    pub journal: Journal,

    pub space: Space,
    pub bodies: Bodies,
    pub couplings: Couplings,
    pub timers: Timers<Job>,
    pub rounds: Rounds,
    pub fronts: Fronts,
    pub fires: Fires,
    pub crews: Crews,
    pub tears: Tears,
    pub structures: Structures,
    pub overlaps: Overlaps,
    pub level: Level,
    pub animations: Animations,
    pub skeletons: Skeletons,
    pub items: Items,
    pub verdicts: Vec<Verdict>,
}

/// What a timer does when it is due.
#[derive(Clone)]
pub enum Job {
    /// Runs the nested actions of a `delay` or a `for_each`.
    Run {
        code: Code,
        context: Option<Box<Context>>,
    },
    Raise(Event),
    /// Stores a value, or else goes through the stages that are the `rest` of a morph.
    Store {
        key: Symbol,
        value: Option<Symbol>,
        rest: Box<[(Symbol, f32)]>,
    },
    /// Goes on with an animation. One that the kind doesn't know only ends.
    Animate {
        name: Symbol,
        is_known: bool,
    },
    Device(PendingAction),
    Send(Box<Letter>),
    Delete,
    GetUp,
    Land,
}

impl Sim {
    pub fn new(content: &Content, settings: Settings) -> Self {
        let blast_model = settings.blast_model.or(Some(content.0.blast_model));
        let mut settings = Settings { blast_model, ..settings };
        content.0.knobs.iter().for_each(|turned| turned.set_setting(&mut settings));
        let settings = settings.within_bounds();
        let clock = Clock::at(0, settings.rate);
        let space = Space::new(&settings.ground, &content.0);
        Self {
            content: content.clone(),
            clock,
            entities: Entities::new(settings.seed),
            journal: Journal::new(&settings, clock, 0),
            bodies: Bodies::new(&settings, &space.surface),
            space,
            couplings: Couplings::default(),
            timers: Timers::restore([], 0),
            rounds: Rounds::default(),
            fronts: Fronts::default(),
            fires: Fires::default(),
            crews: Crews::default(),
            tears: Tears::default(),
            structures: Structures::default(),
            overlaps: Overlaps::default(),
            level: Level::default(),
            animations: Animations::default(),
            skeletons: Skeletons::default(),
            items: Items::default(),
            verdicts: Vec::new(),
            settings: Arc::new(settings),
        }
    }

    /// The first tick in which anything can happen by itself, or `None` if there will never be one.
    pub fn next_activity(&self) -> Option<u64> {
        let is_idle = self.space.is_idle()
            && self.bodies.is_idle(&self.entities)
            && self.rounds.flights.is_empty()
            && self.fronts.is_idle()
            && self.fires.spheres.is_empty()
            && self.tears.requests.is_empty()
            && self.structures.unsettled.is_empty()
            && self.skeletons.0.is_empty()
            && self.level.is_idle()
            && self.couplings.is_idle(&self.entities, &self.bodies.physics);
        if is_idle { self.timers.next_due() } else { Some(self.clock.tick) }
    }

    /// Drops what the systems know of an entity whose slot has been freed.
    pub fn forget(&mut self, id: EntityId) {
        self.bodies.forget(id);
        self.couplings.0.remove(&id);
        self.timers.forget(id);
        self.fronts.counts.remove(id);
        self.fires.heat.remove(id);
        self.crews.barred.remove(id);
        self.structures.supports.remove(id);
        self.overlaps.0.remove(id);
        self.level.forget(id);
        self.animations.0.remove(id);
        self.skeletons.0.remove(&id);
        self.items.0.remove(id);
    }

    pub fn set_clock(&mut self, clock: Clock) {
        self.clock = clock;
        self.journal.set_clock(clock);
    }

    #[inline]
    pub fn laws(&self) -> &Laws {
        &self.content.0.laws
    }

    #[inline(always)]
    pub fn write<'a>(&mut self, record: impl Into<Record<'a>>) {
        self.journal.write(&self.entities, record);
    }

    /// Writes a record from which whatever is written next follows.
    #[inline(always)]
    pub fn write_and_follow<'a>(&mut self, record: impl Into<Record<'a>>) {
        self.journal.write_and_follow(&self.entities, record);
    }

    /// Warns once for each code and subject.
    pub fn warn(
        &mut self,
        code: &'static str,
        subject: Symbol,
        place: Option<&Place>,
        message: impl FnOnce() -> String,
    ) {
        self.journal.findings.warn(code, subject, || Diagnostic::error(code, message()).at(place.cloned()));
    }

    /// The same with advice.
    pub fn warn_with_help(&mut self, subject: Symbol, warning: Diagnostic) {
        self.journal.findings.warn(warning.code, subject, || warning);
    }

    pub fn bodies_mut(&mut self) -> BodiesMut<'_> {
        let Self { bodies, entities, space, journal, content, clock, .. } = self;
        BodiesMut { bodies, entities, space, journal, laws: &content.0.laws, clock: *clock }
    }
}
