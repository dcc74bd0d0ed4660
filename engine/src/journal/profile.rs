//! Where a world's time goes. The clock is read only while someone is profiling, and decides nothing.

use std::sync::Arc;
use std::time::{Duration, Instant};

use brisance_rules::vm::{Address, Program, Site};

use super::record::Record;
use crate::content::Content;

/// The time that one or more worlds have spent in each phase and on each instruction.
#[derive(Clone)]
pub struct Profile {
    program: Arc<Program>,
    /// By address: how often each instruction of the rules ran, and for how long.
    pub counts: Vec<u64>,
    pub times: Vec<Duration>,
    /// The time of each phase of the tick, without the rules that ran in it.
    pub phases: [Duration; 6],
    /// The sum of `times`.
    pub in_rules: Duration,
    running: Option<Address>,
    since: Instant,
    /// The instructions that are waiting for the code that they have started, outermost first.
    callers: Vec<Option<Address>>,
    /// When the present phase began, and `in_rules` at that time.
    phase_start: (Instant, Duration),
}

impl Profile {
    /// An empty profile of the rules of that content.
    pub fn new(content: &Content) -> Self {
        let program = &content.0.rules.program;
        Self {
            program: program.clone(),
            counts: vec![0; program.code().len()],
            times: vec![Duration::ZERO; program.code().len()],
            phases: Default::default(),
            in_rules: Duration::ZERO,
            running: None,
            since: Instant::now(),
            callers: Vec::new(),
            phase_start: (Instant::now(), Duration::ZERO),
        }
    }

    pub(super) fn read(&mut self, record: &Record) {
        match *record {
            Record::CodeBegins { .. } => self.callers.push(self.running),
            Record::Instruction(site) => self.enter(site),
            Record::CodeEnds => {
                let caller = self.callers.pop().flatten();
                self.switch_to(caller);
            }
            Record::PhaseBegins => self.phase_start = (Instant::now(), self.in_rules),
            Record::PhaseEnds(phase) => {
                let (start, in_rules) = self.phase_start;
                self.phases[phase as usize] += start.elapsed().saturating_sub(self.in_rules - in_rules);
            }
            _ => {}
        }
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
