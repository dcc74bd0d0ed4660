//! One loss of health.

use brisance_rules::vocabulary::Harm;
use brisance_rules::{Table, Tags};

use crate::entity::{Context, Entities, Entity, FACTS, lookup};
use crate::model::Laws;

/// The health that is lost to a kilogram of TNT, where no table says.
pub const HARM_PER_KILOGRAM: f32 = 200.0;
/// These are shares of the maximum health.
const BLOWN_APART_BELOW: f32 = -5.0;
const CORPSE_TORN_BELOW: f32 = -12.0;
const TEARING_LOSS: f32 = 6.0;
const HEAVY_LOSS: f32 = 0.2;

pub struct Wound {
    pub loss: f32,
    /// The force behind it, which decides whether it throws or tears.
    pub force: f32,
    pub before: f32,
    pub after: f32,
    pub max: f32,
}

/// The four events of the classic form, in the order in which a rule names them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Severity {
    Unharmed,
    Hurt,
    Killed,
    BlownApart,
}

/// The slots of the later games' `{effects}`, in the order in which a rule names them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Survived,
    LightWound,
    HeavyWound,
    Killed,
    TornApart,
    Thrown,
    ThrownAndKilled,
}

/// Whether that much health is too little to live on.
pub fn is_lethal(health: f32) -> bool {
    health <= 0.0
}

/// The health that a blast of that energy takes: by a table, or else by the kilogram.
pub fn blast_loss(table: Option<&Table>, energy: f32) -> f32 {
    match table {
        Some(table) if energy < table.first_x() => 0.0,
        Some(table) => table.at(energy),
        None => HARM_PER_KILOGRAM * energy,
    }
}

impl Wound {
    /// The wound that the context does to its target. `None` if that has no health, or the context lacks what `harm` needs.
    pub fn of(harm: &Harm, context: &Context, entities: &Entities, laws: &Laws, now: f64) -> Option<Self> {
        let entity = &entities[context.target];
        let vitality = entity.kind().vitality.as_ref()?;
        let by_volume = context.volume.and_then(|volume| lookup(&vitality.volume_factors, volume.name)).unwrap_or(1.0);
        let (loss, force) = match harm {
            Harm::Pierce(rows) => {
                let (loss, force) = loss_to_round(rows, entity, context)?;
                (loss * by_volume, force)
            }
            Harm::Blast(table) => {
                let is_player = entities.is_so(entity, FACTS.user_control);
                let by_law = if is_player { Some(&laws.blast_harm_to_players) } else { laws.blast_harm.as_ref() };
                (blast_loss(table.as_ref().or(by_law), context.value?) * vitality.blast_factor, context.value?)
            }
            Harm::Blow => (context.value? * by_volume, 0.0),
            Harm::Count(loss) => (loss * by_volume, 0.0),
        };
        let before = entity.health_at(now)?;
        Some(Self { loss, force, before, after: (before - loss).clamp(f32::MIN, vitality.max), max: vitality.max })
    }

    pub fn severity(&self) -> Severity {
        match self.after {
            _ if self.loss <= 0.0 => Severity::Unharmed,
            after if !is_lethal(after) => Severity::Hurt,
            after if after >= BLOWN_APART_BELOW * self.max => Severity::Killed,
            _ => Severity::BlownApart,
        }
    }

    pub fn tears_a_corpse(&self) -> bool {
        self.after < CORPSE_TORN_BELOW * self.max
    }

    pub fn tears_the_living(&self, least_force: f32) -> bool {
        self.loss > TEARING_LOSS * self.max && self.force >= least_force
    }

    /// How hard it throws, by that table, if it does.
    pub fn throw(&self, table: Option<&Table>) -> Option<f32> {
        table.filter(|table| self.force > table.first_x()).map(|table| table.at(self.force))
    }

    /// The slots whose events are raised, in order.
    pub fn effects(&self, is_torn: bool, is_thrown: bool) -> impl Iterator<Item = Effect> + use<> {
        let wound = if self.loss > HEAVY_LOSS * self.max { Effect::HeavyWound } else { Effect::LightWound };
        let wound = (self.loss > 0.0).then_some(wound);
        let slots = if is_torn {
            [Some(Effect::TornApart), None, None]
        } else if is_lethal(self.after) && !is_lethal(self.before) {
            [wound, Some(if is_thrown { Effect::ThrownAndKilled } else { Effect::Killed }), None]
        } else {
            [wound, Some(Effect::Survived), is_thrown.then_some(Effect::Thrown)]
        };
        slots.into_iter().flatten()
    }
}

/// The loss to the context's round, by the first of `rows` that fits or else by the round's own figures; and its force.
fn loss_to_round(rows: &[(Tags, f32)], entity: &Entity, context: &Context) -> Option<(f32, f32)> {
    let round = context.stuff.as_ref()?;
    let fading = context.bullet.map_or(1.0, |bullet| round.fading_at(bullet.flown));
    let energy = context.bullet.map_or(1.0, |bullet| bullet.energy);
    let loss = if rows.is_empty() {
        let armor = entity
            .worn_armor()
            .find(|holder| context.volume.is_some_and(|volume| holder.volumes.contains(volume.name)));
        let past_armor = (round.harm() * energy - armor.map_or(0.0, |holder| holder.absorbs)).max(0.0);
        (fading * past_armor).min(round.health_damage_clip.unwrap_or(f32::MAX))
    } else {
        rows.iter().find(|(tags, _)| round.tags.contains_all(tags)).map_or(0.0, |(_, loss)| *loss)
    };
    Some((loss, fading * energy * round.force))
}
