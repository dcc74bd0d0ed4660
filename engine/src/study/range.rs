//! Which values a scenario's figures can take, as far as its text tells. An interval allows for trials that are too
//! rare to have shown up, and needs to know how far off those could be.

use brisance_rules::Tags;
use brisance_rules::vocabulary::{Action, Harm, Query, RoundName};

use super::Scenario;
use crate::model::{Measure, Script};
use crate::systems::health::HARM_PER_KILOGRAM;
use crate::{EntityRef, World};

/// Any entity is taken to be within reach of so many kilograms of TNT.
const LEAST_CHARGE: f32 = 1.0;

/// The worst that the timeline, or the rules of what is placed, can do at once.
pub struct Threats {
    /// In kg of TNT.
    charge: f32,
    /// Of health.
    loss: f32,
}

impl Threats {
    pub fn of(scenario: &Scenario, world: &World) -> Self {
        let (rules, placed) = (&scenario.content.0.rules, world.census());
        let mut kinds = rustc_hash::FxHashSet::default();
        let unlike = placed.iter().filter(|entity| kinds.insert(entity.kind()));
        let props: Vec<Tags> = unlike.map(|entity| entity.props().map(Into::into).collect()).collect();
        let patterns = rules.patterns.iter().filter(|pattern| props.iter().any(|own| own.contains_all(&pattern.props)));
        let code = patterns.flat_map(|pattern| &pattern.handlers).flat_map(|handler| handler.code.clone());
        let cargo = placed.iter().map(|entity| world.sim.entities[entity.id()].explosives()).fold(0.0, f32::max);

        let mut threats = Self { charge: 0.0, loss: 0.0 };
        for action in code.filter_map(|address| rules.program.action(address)).chain(scenario.script.program.actions())
        {
            let Self { charge, loss } = Self::of_action(action, scenario, cargo);
            threats = Self { charge: threats.charge.max(charge), loss: threats.loss.max(loss) };
        }
        threats
    }

    fn of_action(action: &Action, scenario: &Scenario, cargo: f32) -> Self {
        let of_round = |name: &RoundName| {
            let found = scenario.content.0.round(name);
            let (charge, loss) = found.value.as_ref().map_or((0.0, 0.0), |round| (round.explosives(), round.harm()));
            Self { charge, loss }
        };
        match action {
            Action::Blast { charge, .. } | Action::Blastwave { charge, .. } => {
                Self { charge: charge.energy, loss: 0.0 }
            }
            Action::ExplodeInventory(_) => Self { charge: cargo, loss: 0.0 },
            Action::Shoot(shoot) => of_round(&shoot.round),
            Action::Detonate { round, .. } => of_round(round),
            Action::HealthDamage(damage) if let Harm::Count(loss) = damage.source => Self { charge: 0.0, loss },
            _ => Self { charge: 0.0, loss: 0.0 },
        }
    }

    pub fn blast(&self) -> [f64; 2] {
        [0.0, self.charge.max(LEAST_CHARGE).into()]
    }

    /// Health goes on below 0.
    pub fn health(&self, entity: EntityRef) -> [f64; 2] {
        let most = f64::from(entity.max_health().unwrap_or_default());
        let loss = f64::from(self.loss).max(f64::from(HARM_PER_KILOGRAM) * f64::from(self.charge));
        [(most - loss).min(0.0), most]
    }
}

pub fn of_measure(measure: Measure, query: &Query, script: &Script, world: &World) -> [f64; 2] {
    let most = match measure {
        Measure::Share => 1.0,
        Measure::Time => (script.tick_at(script.duration) + 1) as f64 / script.settings.rate,
        Measure::Count => matches(query.names.as_str(), world).max(1) as f64,
        Measure::Hits => shots(script).max(1.0),
    };
    [0.0, most]
}

/// How many entities have those names, or could get them by coming off those that are there.
fn matches(names: &str, world: &World) -> usize {
    let owners = names.split_once('/').into_iter().flat_map(|(owners, _)| world.find(owners));
    world.find(names).count() + owners.map(|owner| owner.volumes().count()).sum::<usize>()
}

/// How many rounds the timeline fires at most.
fn shots(script: &Script) -> f64 {
    let mut entries: Vec<_> =
        script.steps.iter().flat_map(|step| step.actions.iter().map(|&(entry, _)| (entry, step.times))).collect();
    entries.sort_unstable();
    let is_shot = |&address: &u32| matches!(script.program.action(address), Some(Action::Shoot(_)));
    let times = |address| entries[..entries.partition_point(|&(entry, _)| entry <= address)].last();
    (0..script.program.code().len() as u32).filter(is_shot).filter_map(times).map(|&(_, times)| times as f64).sum()
}
