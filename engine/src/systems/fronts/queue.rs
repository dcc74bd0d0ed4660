//! All the blasts that are under way, and the detection of those that set themselves off.

use std::hint::black_box;
use std::sync::Arc;

use brisance_rules::source::Diagnostic;
use brisance_rules::vm::Site;

use super::field::BlastField;
use super::front::{Burst, Front};
use crate::blast::Arrival;
use crate::blast::kernel::for_each_blast;
use crate::entity::{BlastChain, Clock, Context, Entities, EntityId, LOOP_REPEATS, Marks, PerEntity, describe_lap};
use crate::error::Outcome;
use crate::journal::{Change, Journal, Reason};
use crate::model::{Round, Volume};
use crate::systems::space::Space;

/// With more blasts than this under way, one that has set itself off even once is a loop that
/// doubles, and would fill the memory long before its 64th lap.
const MANY_BLASTS: usize = 4_096;
const MAX_BLASTS: usize = 200_000;
/// A blast that reaches more volumes of debris has a second front for those, which can wait.
const MUCH_DEBRIS: usize = 100;
/// Of the arrivals that are due and can wait, so many come in a tick, or one in so many if that is more. However many there are,
/// they then lag by only a few ticks.
const LEAST_PACE: usize = 600;
const LAG: usize = 4;

#[derive(Clone, Default)]
pub struct Fronts {
    pub pending: Vec<PendingBlast>,
    pub fronts: Vec<Front>,
    /// How many blasts each entity has set off.
    pub counts: PerEntity<u32>,
}

/// A charge that has gone off, and whose shielding has yet to be worked out.
#[derive(Clone)]
pub struct PendingBlast {
    pub burst: Burst,
    /// When it went off, in ticks.
    pub start: u64,
    pub reason: Reason,
}

impl PendingBlast {
    fn fronts(&self, field: BlastField, parallel: bool) -> [Option<Front>; 2] {
        let front = |arrivals| Front::new(self.burst.clone(), self.start, arrivals, self.reason);
        let mut arrivals = field.arrivals(&self.burst.blast, parallel);
        let is_debris = |arrival: &Arrival| field.entities[EntityId::from_bits(arrival.owner)].is(Marks::DEBRIS);
        let has_much_debris = arrivals.iter().filter(|arrival| is_debris(arrival)).nth(MUCH_DEBRIS).is_some();
        let on_debris = has_much_debris.then(|| arrivals.extract_if(.., |arrival| is_debris(arrival)).collect());
        [on_debris.map(|arrivals| Front { can_wait: true, ..front(arrivals) }), Some(front(arrivals))]
    }
}

impl Fronts {
    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.fronts.is_empty()
    }

    pub fn set_off(&mut self, burst: Burst, entities: &Entities, journal: &mut Journal, clock: Clock) {
        let burst = Burst { stuff: burst.stuff.map(Round::as_source_of_blast), ..burst };
        let reason =
            journal.write(entities, Change::Blast { centre: burst.blast.centre.into(), charge: burst.blast.charge });
        self.pending.push(PendingBlast { burst, start: clock.now, reason });
    }

    /// Adds the line at `site` to the context's chain of blasts, unless that shows an endless loop.
    pub fn extend_chain(&mut self, entities: &Entities, site: Site, context: &Context) -> Outcome<Arc<BlastChain>> {
        let link = BlastChain::new(context.target, site, context.chain.clone());
        let count = self.counts.entry(context.target);
        *count = count.saturating_add(1);
        let under_way = self.pending.len() + self.fronts.len();
        let allowed = if under_way > MANY_BLASTS { 1 } else { LOOP_REPEATS };
        if *count as usize > allowed
            && link.ancestors().filter(|earlier| earlier.repeats(&link)).nth(allowed - 1).is_some()
        {
            return Err(describe_loop(&link, entities).into());
        }
        if under_way >= MAX_BLASTS {
            return Err(Diagnostic::error("limit", format!("more than {MAX_BLASTS} blasts are under way")).into());
        }
        Ok(Arc::new(link))
    }

    /// Works out what each new blast reaches, as one batch.
    pub fn resolve(&mut self, field: BlastField, journal: &mut Journal) {
        if self.pending.is_empty() {
            return;
        }
        if journal.is_observed() {
            for PendingBlast { burst, start, reason } in &self.pending {
                journal.follow(*reason);
                field.explain(&burst.blast, *start, journal);
            }
        }
        let fronts =
            for_each_blast(&self.pending, field.settings.parallel, |pending, parallel| pending.fronts(field, parallel));
        self.fronts.extend(fronts.into_iter().flatten().flatten());
        self.pending.clear();
    }

    /// The arrivals that are due, earliest first and as far as the budgets go: each one's front, and its index in that.
    pub fn due(&self, field: BlastField, clock: Clock) -> Vec<(usize, usize)> {
        let ticks_per_metre = clock.rate / f64::from(field.front_speed());
        let budget = field.settings.event_budget;
        let mut due = Vec::new();
        for (number, front) in self.fronts.iter().enumerate() {
            let time = |index: usize| front.start as f64 + f64::from(front.arrivals[index].distance) * ticks_per_metre;
            let timed = (front.delivered..front.arrivals.len()).map(|index| (time(index), number as u32, index as u32));
            due.extend(timed.take_while(|(time, ..)| *time <= clock.now as f64 + 1e-4).take(budget));
        }
        due.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut due: Vec<_> = due.into_iter().map(|(_, front, index)| (front as usize, index as usize)).collect();
        let can_wait = |&(front, _): &(usize, usize)| self.fronts[front].can_wait;
        let mut turns = 0..LEAST_PACE.max(due.iter().filter(|arrival| can_wait(arrival)).count() / LAG);
        due.retain(|arrival| !can_wait(arrival) || turns.next().is_some());
        due.truncate(budget);
        due
    }

    /// Has the processor fetch the targets of those arrivals.
    pub fn prefetch(&self, due: &[(usize, usize)], entities: &Entities, space: &Space) {
        let arrivals = due.iter().map(|&(front, index)| &self.fronts[front].arrivals[index]);
        entities.prefetch(arrivals.map(|arrival| (EntityId::from_bits(arrival.owner), arrival.volume as usize)));
        let read = |&(front, index): &(usize, usize)| {
            let (id, volume) = self.fronts[front].target(index, entities, space)?;
            let kind = entities[id].kind();
            let Volume { traits, component, .. } = &kind.volumes[volume];
            Some(traits.armor.is_uniform() & component.is_none() & kind.logic.is_none() & kind.props.is_empty())
        };
        black_box(due.iter().filter_map(read).fold(false, |sum, read| sum ^ read));
    }

    pub fn drop_finished(&mut self) {
        self.fronts.retain(|front| front.delivered < front.arrivals.len());
    }

    /// Points the arrivals on an entity at the volumes of its new model.
    pub fn renumber_volumes(&mut self, id: EntityId, renumber: impl Fn(u32) -> Option<usize>) {
        let arrivals = self.fronts.iter_mut().flat_map(|front| &mut front.arrivals[front.delivered..]);
        for arrival in arrivals.filter(|arrival| arrival.owner == id.to_bits()) {
            arrival.volume = renumber(arrival.volume).map_or(u32::MAX, |index| index as u32);
        }
    }
}

fn describe_loop(repeated: &BlastChain, entities: &Entities) -> Diagnostic {
    const SHOWN: usize = 6;
    let name = |link: &BlastChain| {
        format!("`{}` at {}", entities.get(link.entity()).map_or("?", |entity| &entity.name), link.place())
    };
    let between = repeated.ancestors().take_while(|earlier| !earlier.repeats(repeated)).map(name);
    let help = "an entity gets its own blast too: guard it with a flag, as in `{if not \"gone\" {set \"gone\"} ...}`";
    let message =
        format!("an endless loop: a blast sets itself off: {}", describe_lap(&name(repeated), between, SHOWN));
    Diagnostic::error("endless-loop", message).help(help.to_owned())
}
