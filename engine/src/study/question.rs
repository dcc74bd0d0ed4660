//! What is asked of each trial.

use brisance_rules::vocabulary::ComponentState;
use rustc_hash::FxHashMap;

use super::interval::{Estimate, TAIL_95};
use super::range::{self, Threats};
use super::tally::Tally;
use super::{Report, Scenario};
use crate::{EntityId, EntityRef, World};

#[derive(Clone, Debug)]
pub struct Question {
    /// `None` for the scenario's own outcomes and measures. The second entity of one name is `NAME#2`.
    pub entity: Option<String>,
    /// For an entity: `knocked_out`, `blast`, `health`, or `lost` and the name of a component.
    pub label: String,
    /// Whether its answer is yes or no, rather than a number.
    pub is_chance: bool,
    /// The least and the greatest answer that the scenario leads one to expect.
    pub range: [f64; 2],
}

/// The scenario's own questions, and then some about each entity that it places.
pub(super) struct Questionnaire {
    subjects: Vec<Subject>,
}

struct Subject {
    id: EntityId,
    /// If it is the first of its name: that name, which a later entity may take over.
    name: Option<String>,
    kind: &'static str,
    has_health: bool,
    components: Vec<&'static str>,
}

impl Question {
    /// The range of a chance.
    pub const YES_OR_NO: [f64; 2] = [0.0, 1.0];

    /// How `tune` and tables call it.
    pub fn title(&self) -> String {
        self.entity.as_ref().map_or_else(|| self.label.clone(), |entity| format!("{entity} {}", self.label))
    }

    /// The same for the same question in another scenario.
    pub fn key(&self) -> (Option<String>, String, bool) {
        (self.entity.clone(), self.label.clone(), self.is_chance)
    }

    /// With a 95% interval.
    pub fn estimate(&self, tally: &Tally) -> Option<Estimate> {
        tally.estimate(self.range, TAIL_95)
    }
}

impl Questionnaire {
    /// `world` is the scenario's, before its first step.
    pub fn new(scenario: &Scenario, world: &World) -> (Self, Vec<Question>) {
        let script = &scenario.script;
        let own = |label: &brisance_rules::Symbol, is_chance, range| Question {
            entity: None,
            label: label.to_string(),
            is_chance,
            range,
        };
        let mut questions: Vec<_> =
            script.outcomes.iter().map(|(label, _)| own(label, true, Question::YES_OR_NO)).collect();
        for (label, measure, query) in &script.measures {
            questions.push(own(label, false, range::of_measure(*measure, query, script, world)));
        }
        let threats = Threats::of(scenario, world);
        let mut namesakes = FxHashMap::<&str, usize>::default();
        let mut subjects = Vec::new();
        for entity in world.census() {
            let rank = *namesakes.entry(entity.name()).and_modify(|count| *count += 1).or_insert(1);
            let name = if rank == 1 { entity.name().to_owned() } else { format!("{}#{rank}", entity.name()) };
            questions.extend(about(entity, &name, &threats));
            subjects.push(Subject {
                id: entity.id(),
                name: (rank == 1).then_some(name),
                kind: entity.kind(),
                has_health: entity.health().is_some(),
                components: entity.components().map(|(name, _)| name).collect(),
            });
        }
        (Self { subjects }, questions)
    }

    pub fn drop_entities(&mut self) {
        self.subjects.clear();
    }

    pub fn has_entities(&self) -> bool {
        !self.subjects.is_empty()
    }

    /// A value, or none, for each question.
    pub fn fill_in(&self, report: &Report) -> Vec<Option<f64>> {
        let mut values: Vec<_> = report.outcomes.iter().map(|&holds| Some(holds.into())).collect();
        values.extend(&report.measures);
        self.subjects.iter().for_each(|subject| subject.answer(report.world(), &mut values));
        values
    }
}

fn about(entity: EntityRef, name: &str, threats: &Threats) -> Vec<Question> {
    let ask = |label: &str, is_chance, range| Question {
        entity: Some(name.to_owned()),
        label: label.to_owned(),
        is_chance,
        range,
    };
    let mut questions = vec![ask("knocked_out", true, Question::YES_OR_NO), ask("blast", false, threats.blast())];
    questions.extend(entity.health().map(|_| ask("health", false, threats.health(entity))));
    questions.extend(entity.components().map(|(name, _)| ask(&format!("lost {name}"), true, Question::YES_OR_NO)));
    questions
}

impl Subject {
    /// Once it is deleted and its name is given out again, the name stands for the newcomer, as it does in a run.
    fn find<'w>(&self, world: &'w World) -> Option<EntityRef<'w>> {
        let successor = || world.find(self.name.as_ref()?).find(EntityRef::is_placed);
        world.entity(self.id).filter(EntityRef::is_placed).or_else(successor)
    }

    /// Adds exactly one answer for each question of [`about`].
    fn answer(&self, world: &World, values: &mut Vec<Option<f64>>) {
        let entity = self.find(world);
        values.push(Some(entity.is_none_or(|entity| entity.is_knocked_out()).into()));
        values.push(entity.map(|entity| entity.strongest_blast().into()));
        if self.has_health {
            values.push(entity.and_then(|entity| entity.health()).map(f64::from));
        }
        let is_lost = |(_, state)| Some((state != ComponentState::Work).into());
        match entity {
            Some(entity) if entity.id() == self.id && entity.kind() == self.kind => {
                let states = entity.components().map(is_lost).chain(std::iter::repeat(None));
                values.extend(states.take(self.components.len()));
            }
            _ => values.extend(
                self.components.iter().map(|&name| is_lost(entity?.components().find(|(own, _)| *own == name)?)),
            ),
        }
    }
}
