//! What a set of rules costs, handler by handler, and which of its branches never ran.

use std::time::{Duration, Instant};

use brisance_rules::compile::{Handler, Pattern};
use brisance_rules::source::Place;
use brisance_rules::vm::{Op, Program};

use super::Scenario;
use super::drill::drill;
use super::trials::{Warnings, trial_seed};
use crate::journal::Profile;
use crate::{Content, Diagnostic, Error};

/// How often each handler runs in the synthetic stream, and for how many seconds its timers do.
const DRILL_ROUNDS: usize = 16;
const DRILL_SECONDS: f64 = 2.0;

pub struct Cost {
    /// Those that ran, costliest first.
    pub handlers: Vec<HandlerCost>,
    /// The tick's parts. `rules` is left out of the others.
    pub phases: [(&'static str, Duration); 5],
    /// For a scenario: when each busy tick of its first run began, in seconds, and how long it took.
    pub ticks: Vec<(f64, Duration)>,
    /// For rules alone: linking each pattern's props.
    pub linking: Option<Duration>,
    /// Of the patterns that came into play.
    pub instructions: usize,
    pub instructions_run: usize,
    pub never_ran: Vec<Gap>,
    /// In how many of the runs an expectation failed.
    pub failed_runs: u64,
    pub warnings: Vec<Diagnostic>,
}

pub struct HandlerCost {
    pub pattern: String,
    pub event: String,
    pub place: Place,
    pub calls: u64,
    /// With those of its nested and delayed actions, but not of the events that it raises.
    pub instructions: u64,
    pub time: Duration,
}

/// A handler or a branch that never ran.
pub struct Gap {
    pub pattern: String,
    pub event: String,
    pub place: Place,
    pub is_whole_handler: bool,
}

/// The first run has that seed, and the others those of a study's trials.
pub fn of_scenario(scenario: &Scenario, seed: u64, runs: u64) -> Result<Cost, Error> {
    let content = &scenario.content;
    let (mut profile, mut props, mut warnings) = (Profile::new(scenario.content()), Vec::new(), Warnings::default());
    let mut ticks = Vec::new();
    let mut failed_runs = 0;
    for number in 0..runs {
        let mut run = scenario.start(if number == 0 { seed } else { trial_seed(seed, number) });
        run.world_mut().start_profile(profile);
        run.world_mut().mute_changes();
        while number == 0 && run.skip_idle_ticks() {
            let (time, start) = (run.world().time(), Instant::now());
            run.step()?;
            ticks.push((time, start.elapsed()));
        }
        let mut report = run.finish()?;
        profile = report.take_profile().expect("it was given one");
        props.extend(
            report.entities().iter().map(|entity| entity.props().map(Into::into).collect::<brisance_rules::Tags>()),
        );
        props.dedup();
        failed_runs += u64::from(report.has_failed());
        warnings.extend(report.take_warnings());
    }
    Ok(Cost {
        ticks,
        failed_runs,
        warnings: warnings.into_vec(),
        ..Cost::new(content, &profile, |pattern| props.iter().any(|props| props.contains_all(&pattern.props)))
    })
}

pub fn of_rules(content: &Content, seed: u64) -> Cost {
    let (rules, start) = (&content.0.rules, Instant::now());
    rules.patterns.iter().for_each(|pattern| drop(std::hint::black_box(rules.link(&pattern.props))));
    let linking = Some(start.elapsed());
    let drill = drill(content, seed, DRILL_ROUNDS, DRILL_SECONDS);
    let warnings = drill.faults.into_iter().map(|fault| Diagnostic(fault.0.demoted())).collect();
    Cost { linking, warnings, ..Cost::new(content, &drill.profile, |_| true) }
}

impl Cost {
    fn new(content: &Content, profile: &Profile, applies: impl Fn(&Pattern) -> bool) -> Self {
        let [timers, physics, contacts, rounds, blast, tears] = profile.phases;
        let phases = [
            ("physics", physics),
            ("blast", blast),
            ("rounds", rounds),
            ("rules", profile.in_rules),
            ("other", timers + contacts + tears),
        ];
        let (handlers, ticks, never_ran, warnings) = Default::default();
        let mut cost = Self {
            handlers,
            phases,
            ticks,
            linking: None,
            instructions: 0,
            instructions_run: 0,
            never_ran,
            failed_runs: 0,
            warnings,
        };
        let has_run =
            |pattern: &Pattern| pattern.handlers.iter().any(|handler| profile.counts[handler.code.start as usize] > 0);
        for pattern in content
            .0
            .rules
            .patterns
            .iter()
            .chain(&content.0.terrain_rules.patterns)
            .filter(|pattern| has_run(pattern) || applies(pattern))
        {
            pattern.handlers.iter().for_each(|handler| cost.add(pattern, handler, &content.0.rules.program, profile));
        }
        cost.handlers.sort_by_key(|handler| std::cmp::Reverse(handler.time));
        cost
    }

    fn add(&mut self, pattern: &Pattern, handler: &Handler, program: &Program, profile: &Profile) {
        let code = handler.code.start as usize..handler.code.end as usize;
        let (pattern, event, calls) = (pattern.name.to_string(), handler.event.to_string(), profile.counts[code.start]);
        let gap = |place: &Place| Gap {
            pattern: pattern.clone(),
            event: event.clone(),
            place: place.clone(),
            is_whole_handler: calls == 0,
        };
        self.never_ran.extend((calls == 0).then(|| gap(&handler.place)));
        let mut is_in_gap = calls == 0;
        for address in code.clone().filter(|&address| !matches!(program.code()[address], Op::Jump(_) | Op::Return)) {
            let has_run = profile.counts[address] > 0;
            self.never_ran.extend((!has_run && !is_in_gap).then(|| gap(program.place(address as u32))));
            is_in_gap = !has_run;
            self.instructions += 1;
            self.instructions_run += usize::from(has_run);
        }
        if calls > 0 {
            let (instructions, time) = (profile.counts[code.clone()].iter().sum(), profile.times[code].iter().sum());
            self.handlers.push(HandlerCost { pattern, event, place: handler.place.clone(), calls, instructions, time });
        }
    }
}
