//! A synthetic stream of events over a whole set of rules.

use brisance_rules::source::Diagnostics;

use super::stand_in::StandIn;
use crate::actions::Dispatch;
use crate::dice::Dice;
use crate::journal::Profile;
use crate::model::Vec3;
use crate::world::Runner;
use crate::{Content, Diagnostic, Settings, World};

/// Stand-ins stand this far apart, in metres, out of the reach of each other's blasts.
const SPACING: f32 = 200.0;
const ROW: usize = 64;

pub struct Drill {
    pub profile: Profile,
    /// What the rules ran into: loops, above all.
    pub faults: Vec<Diagnostic>,
}

/// Runs every handler `rounds` times, each time on a fresh stand-in with its pattern's props and
/// another context. Each pattern's world then goes on for `seconds`, for the timers.
pub fn drill(content: &Content, seed: u64, rounds: usize, seconds: f64) -> Drill {
    let (mut dice, mut faults) = (Dice::new(seed, "drill"), Diagnostics::default());
    let mut profile = Profile::new(content);
    for pattern in content.0.rules.patterns.iter().chain(&content.0.terrain_rules.patterns) {
        let mut world = World::new(content, Settings { seed, parallel: false, ..Settings::default() });
        world.mute_changes();
        world.start_profile(profile);
        let stand_in = StandIn::new(content, pattern);
        for (index, handler) in (0..rounds).flat_map(|_| &pattern.handlers).enumerate() {
            let position = Vec3::new((index % ROW) as f32, (index / ROW % ROW) as f32, 0.0) * SPACING;
            Runner(&mut world).attempt(|world| stand_in.run(world, handler, position, &mut dice));
        }
        let last_tick = (seconds * Settings::default().rate) as u64;
        let mut outcome = world.sim.journal.findings.take_faults();
        while let Some(tick) = world.sim.next_activity().filter(|&tick| outcome.is_ok() && tick < last_tick) {
            world.skip_to(tick);
            outcome = world.step();
        }
        faults.extend(outcome.err().iter().flat_map(|error| error.diagnostics()).map(|fault| fault.0.clone()));
        profile = world.take_profile().expect("it was given one");
    }
    Drill { profile, faults: faults.into_iter().map(Diagnostic).collect() }
}
