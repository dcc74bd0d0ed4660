//! One tick, phase by phase.

use super::runner::Runner;
use super::state::World;
use crate::actions::logic::objects;
use crate::actions::{
    contacts, couplings, endings, fire, fronts, jobs, messages, motion, pieces, postures, riding, rounds, structures,
};
use crate::entity::Clock;
use crate::error::Error;
use crate::journal::{Phase, Reason, Record};

impl World {
    /// Advances exactly one tick. An error holds the faults of the rules that ran since the last
    /// step, such as an endless loop; the world has gone on regardless.
    pub fn step(&mut self) -> Result<(), Error> {
        if self.is_busy() {
            return Err(Error::of("bad-call", "a world can't be stepped from inside one of its own rules"));
        }
        self.calls.begin_tick();
        run_tick(&mut Runner(self));
        self.calls.end_tick();
        self.sim.journal.findings.take_faults()
    }

    /// Lets idle ticks pass up to `tick`, which must not lie past the next activity.
    pub(crate) fn skip_to(&mut self, tick: u64) {
        if tick > self.tick() {
            // The first of them would have done this.
            endings::free_departed(&mut self.sim);
            self.sim.set_clock(Clock::at(tick, self.sim.clock.rate));
        }
    }
}

fn run_tick(world: &mut Runner) {
    let start = world.clock;
    endings::free_departed(world);
    phase(world, Phase::Timers, jobs::run_due);
    world.set_clock(Clock { now: start.tick + 1, ..start });
    phase(world, Phase::Physics, |world| {
        objects::advance_movers(world);
        postures::advance_all(world);
        couplings::review_all(world);
        motion::move_bodies(world);
        riding::carry_children(world);
    });
    phase(world, Phase::Contacts, |world| {
        contacts::raise_crossed_sensors(world);
        contacts::raise_touches(world);
        structures::weigh_loads(world);
        contacts::review_displaced(world);
    });
    phase(world, Phase::Rounds, rounds::fly_all);
    phase(world, Phase::Blast, |world| {
        fronts::advance_all(world);
        fire::spread_heat(world);
    });
    phase(world, Phase::Tears, |world| {
        pieces::carry_out_tears(world);
        structures::settle_all(world);
        world.bodies_mut().follow_through();
        contacts::review_displaced(world);
        messages::deliver_all(world);
        contacts::review_displaced(world);
    });
    world.set_clock(Clock::at(start.tick + 1, start.rate));
    world.entities.end_tick();
    world.journal.end_tick();
}

#[inline]
fn phase<'w>(world: &mut Runner<'w>, phase: Phase, run: impl FnOnce(&mut Runner<'w>)) {
    world.write(Record::PhaseBegins);
    run(world);
    world.write(Record::PhaseEnds(phase));
    world.journal.follow(Reason::default());
}
