//! The `health_damage` actions. They take health and raise events; only `die` kills.

use brisance_rules::Table;
use brisance_rules::source::Diagnostic;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Event, Harm, HealthDamage, Reaction};

use super::conditions::FACTS;
use super::context::Context;
use super::entity::{Entity, Health, Marks, lookup};
use super::story::Role;
use super::{Change, EntityId, Outcome, World};

/// Health lost to a kilogram of TNT, where no table says.
pub const HARM_PER_KILOGRAM: f32 = 200.0;
/// These are shares of the maximum health.
const BLOWN_APART_BELOW: f32 = -5.0;
const CORPSE_TORN_BELOW: f32 = -12.0;
const TEARING_LOSS: f32 = 6.0;
const HEAVY_LOSS: f32 = 0.2;

/// One loss of health.
struct Wound {
    loss: f32,
    /// The force behind it, which decides whether it throws or tears.
    force: f32,
    before: f32,
    after: f32,
    max: f32,
}

impl World {
    pub(super) fn harm(&mut self, damage: &HealthDamage, site: Site, context: &Context) -> Outcome {
        let (id, now) = (context.target, self.time());
        let entity = &self.entities[id];
        let Some((before, max)) =
            entity.health_at(now).zip(entity.kind().vitality.as_ref().map(|vitality| vitality.max))
        else {
            let kind = entity.kind().name;
            let warning =
                || Diagnostic::error("no-health", format!("`{kind}` has no health to take")).at(site.place().clone());
            self.journal.warn("no-health", kind, || warning().help("give the entity `{health 100}`".to_owned()));
            return Ok(());
        };
        let Some((loss, force)) = self.loss_and_force(&damage.source, entity, context) else { return Ok(()) };
        let wound = Wound { loss, force, before, after: (before - loss).clamp(f32::MIN, max), max };
        let (was_dead, tears_the_living) = (
            entity.is(Marks::DEAD),
            self.content.0.laws.blasts_tear_the_living || !matches!(damage.source, Harm::Blast(_)),
        );
        self.set_health(id, wound.after);
        match &damage.reaction {
            Reaction::OneOf(events) => events[wound.gravity()].map_or(Ok(()), |event| self.fire(event, context)),
            Reaction::Slots { events, throw, tear_threshold } => {
                let is_torn = match was_dead {
                    true => wound.after < CORPSE_TORN_BELOW * max,
                    false => tears_the_living && loss > TEARING_LOSS * max && force >= *tear_threshold,
                };
                self.react(&wound, is_torn, events, throw.as_ref(), context)
            }
        }
    }

    pub(super) fn set_health(&mut self, id: EntityId, value: f32) {
        let (since, entity) = (self.time(), &mut self.entities[id]);
        let Some(before) = entity.health_at(since) else { return };
        entity.health = Some(Health { value, since });
        if value != before {
            self.journal.mix_floats([&value]);
            self.journal.tell(|| Change::Health { entity: id, health: value });
            self.reason = self.narrate(Role::Fate, Some(id), |_| format!("health goes from {before:.0} to {value:.0}"));
        }
    }

    /// `None` if the context lacks what the action needs.
    fn loss_and_force(&self, source: &Harm, entity: &Entity, context: &Context) -> Option<(f32, f32)> {
        let (laws, vitality) = (&self.content.0.laws, entity.kind().vitality.as_ref()?);
        let volume = context.volume.map(|volume| volume.name);
        let by_volume = volume.and_then(|name| lookup(&vitality.volume_factors, name)).unwrap_or(1.0);
        Some(match source {
            Harm::Pierce(rows) => {
                let round = context.stuff.as_ref()?;
                let (fading, energy) =
                    context.bullet.map_or((1.0, 1.0), |bullet| (round.fading_at(bullet.flown), bullet.energy));
                let loss = if rows.is_empty() {
                    let armor =
                        entity.worn_armor().find(|holder| volume.is_some_and(|name| holder.volumes.contains(name)));
                    let raw = round.harm() * energy;
                    (fading * (raw - armor.map_or(0.0, |holder| holder.absorbs)).max(0.0))
                        .min(round.health_damage_clip.unwrap_or(f32::MAX))
                } else {
                    rows.iter().find(|(tags, _)| round.tags.contains_all(tags)).map_or(0.0, |(_, loss)| *loss)
                };
                (loss * by_volume, fading * energy * round.force)
            }
            Harm::Blast(table) => {
                let energy = context.value?;
                let by_law = if self.is_so(entity, FACTS.user_control) {
                    Some(&laws.blast_harm_to_players)
                } else {
                    laws.blast_harm.as_ref()
                };
                let loss = match table.as_ref().or(by_law) {
                    Some(table) if energy < table.first_x() => 0.0,
                    Some(table) => table.at(energy),
                    None => HARM_PER_KILOGRAM * energy,
                };
                (loss * vitality.blast_factor, energy)
            }
            Harm::Blow => (context.value? * by_volume, 0.0),
            Harm::Count(loss) => (loss * by_volume, 0.0),
        })
    }

    /// The later games' slots: survived, light wound, heavy wound, killed, torn apart, thrown, thrown and killed.
    fn react(
        &mut self,
        wound: &Wound,
        is_torn: bool,
        events: &[Option<Event>; 7],
        throw: Option<&Table>,
        context: &Context,
    ) -> Outcome {
        let strength = throw.filter(|table| wound.force > table.first_x()).map(|table| table.at(wound.force));
        let hurt = (wound.loss > 0.0).then_some(if wound.loss > HEAVY_LOSS * wound.max { 2 } else { 1 });
        let slots = match (is_torn, wound.before > 0.0 && wound.after <= 0.0) {
            (true, _) => [Some(4), None, None],
            (false, true) => [hurt, Some(if strength.is_some() { 6 } else { 3 }), None],
            (false, false) => [hurt, Some(0), strength.map(|_| 5)],
        };
        let context = Context { value: strength.or(context.value), ..context.clone() };
        slots
            .into_iter()
            .flatten()
            .filter_map(|slot: usize| events[slot])
            .try_for_each(|event| self.fire(event, &context))
    }
}

impl Wound {
    /// Which of the classic four: no loss, hurt, killed, blown apart.
    fn gravity(&self) -> usize {
        match self.after {
            _ if self.loss <= 0.0 => 0,
            after if after > 0.0 => 1,
            after if after >= BLOWN_APART_BELOW * self.max => 2,
            _ => 3,
        }
    }
}
