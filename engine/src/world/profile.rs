//! Where a world's time goes. The clock is read only while someone is profiling, and decides nothing.

use std::sync::Arc;
use std::time::{Duration, Instant};

use brisance_rules::source::Diagnostic;
use brisance_rules::vm::{Address, Host, Program, Site};
use brisance_rules::vocabulary::{Action, Condition, Event};
use brisance_rules::{Flag, Tags};

use super::context::Context;
use super::{EntityId, Happening, Outcome, World};

/// A part of the tick, without the rules that run in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Timers,
    Physics,
    Contacts,
    Rounds,
    Blast,
    Tears,
}

#[derive(Clone)]
pub struct Profile {
    program: Arc<Program>,
    /// By address: how often each instruction of the rules ran, and for how long.
    pub counts: Vec<u64>,
    pub times: Vec<Duration>,
    /// By [`Phase`].
    pub phases: [Duration; 6],
    /// The sum of `times`.
    pub in_rules: Duration,
    running: Option<Address>,
    since: Instant,
}

impl Profile {
    pub(crate) fn new(program: &Arc<Program>) -> Self {
        let (counts, times) = (vec![0; program.code().len()], vec![Duration::ZERO; program.code().len()]);
        let (phases, in_rules, running) = Default::default();
        Self { program: program.clone(), counts, times, phases, in_rules, running, since: Instant::now() }
    }

    fn enter(&mut self, site: Site) {
        let is_rule = Arc::ptr_eq(site.program, &self.program);
        if is_rule {
            self.counts[site.address as usize] += 1;
        }
        self.switch_to(is_rule.then_some(site.address));
    }

    /// Charges the time so far to the instruction that was running.
    fn switch_to(&mut self, next: Option<Address>) {
        let now = Instant::now();
        let spent = now - std::mem::replace(&mut self.since, now);
        if let Some(address) = std::mem::replace(&mut self.running, next) {
            self.times[address as usize] += spent;
            self.in_rules += spent;
        }
    }
}

/// The world as a host that counts, times or records each instruction, so that the world itself needn't ask whether to.
pub(super) struct Profiled<'w>(&'w mut World);

impl Profiled<'_> {
    pub fn run(
        world: &mut World,
        target: EntityId,
        what: Option<Happening>,
        run: impl FnOnce(&mut Profiled) -> Outcome,
    ) -> Outcome {
        let caller = world.profile.as_ref().and_then(|profile| profile.running);
        world.enter_frame(target, what.as_ref());
        world.begin_moment(target, what);
        let outcome = run(&mut Profiled(world));
        world.end_moment();
        world.leave_frame();
        world.profile.iter_mut().for_each(|profile| profile.switch_to(caller));
        outcome
    }
}

impl Host for Profiled<'_> {
    type Context = Context;
    type Fault = Box<Diagnostic>;

    fn test(&mut self, condition: &Condition, context: &Context) -> bool {
        self.0.test(condition, context)
    }

    fn is_set(&self, flag: Flag, context: &Context) -> bool {
        self.0.is_set(flag, context)
    }

    fn draw(&mut self, context: &Context) -> f32 {
        let roll = self.0.draw(context);
        self.0.narrate_roll(roll);
        roll
    }

    fn value(&self, context: &Context) -> Option<f32> {
        self.0.value(context)
    }

    fn digests(&self, context: &Context) -> [u32; 2] {
        self.0.digests(context)
    }

    fn volume_has(&self, tags: &Tags, context: &Context) -> bool {
        self.0.volume_has(tags, context)
    }

    fn stuff_has(&self, tags: &Tags, context: &Context) -> bool {
        self.0.stuff_has(tags, context)
    }

    fn set(&mut self, flag: Flag, on: bool, site: Site, context: &Context) {
        self.0.set(flag, on, site, context);
    }

    fn perform(&mut self, action: &Action, site: Site, context: &Context) -> Outcome {
        self.0.perform(action, site, context)
    }

    fn raise(&mut self, event: Event, site: Site, context: &Context) -> Outcome {
        Host::raise(self.0, event, site, context)
    }

    fn charge(&mut self, instructions: u32) {
        self.0.charge(instructions);
    }

    fn observe(&mut self, site: Site) {
        self.0.profile.iter_mut().for_each(|profile| profile.enter(site));
        self.0.record_instruction(site);
        self.0.narrate_instruction(site);
    }
}

impl World {
    pub(crate) fn resume_profile(&mut self, profile: Profile) {
        self.profile = Some(Box::new(profile));
    }

    pub(crate) fn take_profile(&mut self) -> Option<Profile> {
        self.profile.take().map(|profile| *profile)
    }

    #[inline]
    pub(super) fn timed(&mut self, phase: Phase, run: impl FnOnce(&mut Self)) {
        let start = self.profile.as_ref().map(|profile| (Instant::now(), profile.in_rules));
        run(self);
        self.reason = Default::default();
        if let Some((profile, (start, in_rules))) = self.profile.as_mut().zip(start) {
            profile.phases[phase as usize] += start.elapsed().saturating_sub(profile.in_rules - in_rules);
        }
    }
}
