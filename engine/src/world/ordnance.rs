//! Things going off: a rule's charge, a round's burst, an item, a whole inventory.

use std::sync::Arc;

use brisance_rules::source::Diagnostic;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Argument, Charge, CookOff, Cue, Event};
use brisance_rules::{Symbol, Table};

use super::blasts::Burst;
use super::cause::Cause;
use super::context::{Context, Impact};
use super::dispatch::LOOP_REPEATS;
use super::entity::Marks;
use super::rounds::Flight;
use super::{EntityId, Outcome, World};
use crate::blast::Blast;
use crate::dice::Dice;
use crate::model::{Effect, Round, Vec3, isometry, place};

/// With more blasts than this under way, one that has set itself off even once is a loop that
/// doubles, and would fill the memory long before its 64th lap.
const CROWD_OF_BLASTS: usize = 4_096;
const MAX_BLASTS: usize = 200_000;
const JET_SPEED: f32 = 8_000.0;
/// A cook-off takes between these shares of the explosives.
const COOK_OFF_SHARES: [f32; 2] = [0.4, 0.9];
/// With less, in kg of TNT, there is no cook-off.
const LEAST_COOK_OFF: f32 = 0.1;

/// A round or an item going off.
pub struct Detonation<'a> {
    pub round: &'a Arc<Round>,
    pub at: Impact,
    /// The entity that it is, or is in. Its volumes don't shield.
    pub source: Option<EntityId>,
    pub attacker: Option<EntityId>,
    pub cause: Option<Arc<Cause>>,
    /// Those that the round has hit on its way.
    pub met: &'a [EntityId],
}

impl World {
    pub(super) fn blastwave(
        &mut self,
        charge: Charge,
        bone: Option<Symbol>,
        at_context: bool,
        offset: [f32; 3],
        site: Site,
        context: &Context,
    ) -> Outcome {
        let entity = &self.entities[context.target];
        let mut frame = bone.and_then(|bone| entity.bone_pose(bone)).unwrap_or(entity.state.pose);
        if let Some(position) = context.position().filter(|_| at_context) {
            frame.translation.vector = position;
        }
        self.blast_from(place(&frame, offset.into()), charge, site, context)
    }

    /// Sets off a charge of the target's own.
    pub(super) fn blast_from(&mut self, centre: Vec3, charge: Charge, site: Site, context: &Context) -> Outcome {
        let cause = self.extend_cause(site, context)?;
        let blast = Blast::new(centre.into(), charge, Some(context.target.to_bits()), &self.surface);
        self.set_off(Burst { blast, stuff: None, attacker: self.entities[context.target].attacker, cause });
        Ok(())
    }

    /// Adds the line at `site` to the context's chain of causes, unless that shows an endless loop.
    fn extend_cause(&mut self, site: Site, context: &Context) -> Outcome<Option<Arc<Cause>>> {
        let cause = Cause::new(context.target, site, context.cause.clone());
        let so_far = &mut self.entities[context.target].rare_mut().blasts_set_off;
        *so_far = so_far.saturating_add(1);
        let under_way = self.blasts.under_way();
        let allowed = if under_way > CROWD_OF_BLASTS { 1 } else { LOOP_REPEATS };
        if *so_far as usize > allowed
            && cause.ancestors().filter(|earlier| earlier.repeats(&cause)).nth(allowed - 1).is_some()
        {
            return Err(self.describe_loop(&cause).into());
        }
        if under_way >= MAX_BLASTS {
            return Err(Diagnostic::error("limit", format!("more than {MAX_BLASTS} blasts are under way")).into());
        }
        Ok(Some(Arc::new(cause)))
    }

    fn describe_loop(&self, cause: &Cause) -> Diagnostic {
        const SHOWN: usize = 6;

        let name = |link: &Cause| {
            format!("`{}` at {}", self.entities.get(link.entity()).map_or("?", |entity| &entity.name), link.place())
        };
        let mut lap: Vec<_> = cause.ancestors().take_while(|earlier| !earlier.repeats(cause)).map(name).collect();
        if lap.len() > SHOWN {
            lap.splice(SHOWN.., ["...".to_owned()]);
        }
        let lap: Vec<_> = [name(cause)].into_iter().chain(lap.into_iter().rev()).chain([name(cause)]).collect();
        let help =
            "an entity gets its own blast too: guard it with a flag, as in `{if not \"gone\" {set \"gone\"} ...}`";
        Diagnostic::error("endless-loop", format!("an endless loop: a blast sets itself off: {}", lap.join(" -> ")))
            .help(help.to_owned())
    }

    /// Gives a round or an item its effects.
    pub(super) fn burst(&mut self, detonation: Detonation, dice: &mut Dice) {
        let Detonation { round, at, source, attacker, cause, met } = detonation;
        for effect in &round.effects {
            match *effect {
                Effect::Blast(charge) => {
                    let blast = Blast::new(at.position.into(), charge, source.map(EntityId::to_bits), &self.surface);
                    self.set_off(Burst { blast, stuff: Some(round.clone()), attacker, cause: cause.clone() });
                }
                Effect::Fire { radius, heating, time } => {
                    self.add_fire(at.position, radius, heating, time, attacker, None)
                }
                Effect::Jet { penetration, reach } => {
                    let jet = Round {
                        name: round.name,
                        tags: round.tags.clone(),
                        penetration: Some(Table::constant(penetration)),
                        force: penetration,
                        ..Round::default()
                    };
                    let flight = Flight::new(
                        Arc::new(jet),
                        at.position,
                        at.direction * JET_SPEED,
                        source.or(attacker),
                        dice.split(),
                    );
                    self.add_flight(flight.into_jet(reach, cause.clone(), met));
                }
            }
        }
    }

    /// Bursts a round where no plate has stopped it.
    pub(super) fn detonate_at(
        &mut self,
        round: &Arc<Round>,
        position: Vec3,
        source: Option<EntityId>,
        cause: Option<Arc<Cause>>,
        mut dice: Dice,
    ) {
        const NEAR_GROUND: f32 = 1.0;

        let impact = Impact { position, direction: -Vec3::z(), normal: Vec3::z() };
        let attacker = source.and_then(|source| self.entities[source].attacker);
        self.burst(Detonation { round, at: impact, source, attacker, cause, met: &[] }, &mut dice);
        if self.altitude(position) <= NEAR_GROUND {
            self.end_on_ground(round, impact);
        }
    }

    pub(super) fn end_on_ground(&mut self, round: &Arc<Round>, impact: Impact) {
        self.entities[self.stage].state.pose = isometry(impact.position, Default::default());
        let context = Context { impact: Some(impact), stuff: Some(round.clone()), ..Context::of(self.stage) };
        self.run_terrain_rules(Event::DETONATE, self.terrains.at(impact.position), context);
    }

    pub(super) fn detonate_item(&mut self, site: Site, context: &Context) -> Outcome {
        let entity = &mut self.entities[context.target];
        let carried = || entity.cargo().iter().map(|cargo| &cargo.item).find(|item| !item.effects.is_empty());
        let Some(item) = entity.kind().item.as_ref().or_else(carried).filter(|_| !entity.is(Marks::DETONATED)).cloned()
        else {
            return Ok(());
        };
        entity.marks.insert(Marks::DETONATED);
        let (position, dice) = (entity.middle(), entity.dice.split());
        let cause = self.extend_cause(site, context)?;
        self.detonate_at(&item, position, Some(context.target), cause, dice);
        Ok(())
    }

    pub(super) fn cook_off(&mut self, rows: &[CookOff], site: Site, context: &Context) -> Outcome {
        let entity = &mut self.entities[context.target];
        let [least, most] = COOK_OFF_SHARES;
        let energy = entity.explosives() * (least + (most - least) * entity.dice.unit());
        let Some(row) =
            rows.iter().find(|row| row.amount >= energy).or(rows.last()).filter(|_| energy > LEAST_COOK_OFF)
        else {
            return Ok(());
        };
        entity.marks.insert(Marks::EMPTIED);
        let pose = isometry(entity.middle(), Default::default());
        self.store(context.target, "inventory".into(), Some("exploded".into()));
        self.blast_from(pose.translation.vector, Charge { energy, r0: 0.0, r1: row.radius.max(0.0) }, site, context)?;
        let cue = Cue { name: "spawn", args: [Argument::Text(row.kind.as_str())].into() };
        self.spawn_or_cue(row.kind, &cue, pose, Some(energy), site, context)
    }
}
