//! The actions of a scenario's steps.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Aim, Charge, Event, Raise, RoundName, Shoot};

use super::context::Context;
use super::entity::Marks;
use super::rounds::Flight;
use super::spawn::facing;
use super::{EntityId, Outcome, World};
use crate::ballistics::launch_velocity;
use crate::dice::Dice;
use crate::model::{Round, Vec3, checked_vector};

impl World {
    /// Runs one action of a step on its own hidden entity.
    pub(crate) fn run_step(&mut self, director: EntityId, entry: Site) {
        let outcome = self.run_code(entry, &Context::of(director));
        self.survive(outcome);
    }

    pub(crate) fn judge(&mut self, query: &brisance_rules::vocabulary::Query) {
        let outcome = self.expect(query);
        self.survive(outcome);
    }

    pub(super) fn with_named(&mut self, pattern: Symbol, site: Site) -> Outcome {
        let matches = self.named(pattern.as_str());
        if matches.is_empty() && pattern.as_str().contains('/') {
            let warning = self.nothing_named(pattern).at(site.place().clone());
            self.journal.warn("unknown-entity", pattern, || warning);
        }
        matches
            .into_iter()
            .try_for_each(|id| if self.is_live(id) { self.run_body(site, &Context::of(id)) } else { Ok(()) })
    }

    pub(super) fn raise_by_step(&mut self, raise: &Raise, context: &Context) -> Outcome {
        let effector = raise.effector.map(|name| self.one_named(name)).transpose()?;
        let context =
            Context { effector, name: raise.name, value: raise.value, bone: raise.bone, ..Context::of(context.target) };
        self.raise_as_host(raise.event, raise.volume, context)
    }

    /// Raises an event that a game would. Its place is at the bone or the volume, if it names one.
    pub(super) fn raise_as_host(&mut self, event: Event, volume: Option<Symbol>, mut context: Context) -> Outcome {
        let (id, entity) = (context.target, &self.entities[context.target]);
        let mut frame = context.bone.and_then(|bone| entity.bone_pose(bone));
        if let Some(name) = volume {
            let index = entity.present_volumes().find(|&index| entity.kind().volumes[index].name == name);
            let index = index.ok_or_else(|| {
                Diagnostic::error("unknown-volume", format!("`{}` has no volume \"{name}\"", entity.name))
            })?;
            context.point_at(id, entity, index);
            frame = frame.or(Some(entity.volume_pose(index)));
        }
        context.impact = frame.map(|frame| {
            let direction = frame.rotation * Vec3::x();
            super::context::Impact { position: frame.translation.vector, direction, normal: direction }
        });
        self.raise_with_twin(event, &context)
    }

    /// Gates of Hell has a quoted event for the looks of each side of a blow.
    pub(super) fn raise_with_twin(&mut self, event: Event, context: &Context) -> Outcome {
        let twin = match event {
            Event::BLOW => Some("blow_effect"),
            Event::BLOW_OPPONENT => Some("blow_opponent_effect"),
            _ => None,
        };
        if let Some(twin) = twin.filter(|_| self.content.0.laws.raises_effect_events) {
            self.fire(Event::custom(twin), context)?;
        }
        self.fire(event, context)
    }

    fn aimed_point(&mut self, aim: &Aim, id: EntityId) -> Outcome<Vec3> {
        let dice = &mut self.entities[id].dice;
        let is_used = aim.scatter.map(|radius| radius > 0.0);
        let unit = if aim.is_normal {
            Vec3::from(is_used.map(|is_used| if is_used { dice.normal() } else { 0.0 }))
        } else {
            dice.in_ball(is_used)
        };
        within_reach((Vec3::from(aim.point) + unit.component_mul(&Vec3::from(aim.scatter))).into())
    }

    pub(super) fn blast_by_step(&mut self, charge: Charge, aim: &Aim, site: Site, context: &Context) -> Outcome {
        let centre = self.aimed_point(aim, context.target)?;
        self.blast_from(centre, charge, site, context)
    }

    pub(super) fn find_round(&mut self, name: &RoundName) -> Outcome<Arc<Round>> {
        let found = self.content.0.round(name);
        let Some(round) = found.value.clone() else {
            return Err(found
                .faults
                .iter()
                .find(|fault| fault.is_error())
                .cloned()
                .expect("a round that isn't found has an error")
                .into());
        };
        self.journal.warn_of_all(name.name, &found.faults);
        Ok(round)
    }

    pub(super) fn detonate_by_step(&mut self, name: &RoundName, aim: &Aim, context: &Context) -> Outcome {
        let (round, position) = (self.find_round(name)?, self.aimed_point(aim, context.target)?);
        let dice = self.entities[context.target].dice.split();
        self.detonate_at(&round, position, None, None, dice);
        Ok(())
    }

    pub(super) fn shoot_by_step(&mut self, shoot: &Shoot, context: &Context) -> Outcome {
        let (round, to) = (self.find_round(&shoot.round)?, self.aimed_point(&shoot.aim, context.target)?);
        let within = Some(context.target).filter(|&id| !self.entities[id].is(Marks::HIDDEN));
        let shooter = shoot.shooter.map(|name| self.one_named(name)).transpose()?.or(within);
        let dice = self.entities[context.target].dice.split();
        let from = within_reach(shoot.from)?;
        let [from, to] = self
            .approach
            .filter(|approach| approach.concerns(shoot))
            .map_or([from, to], |approach| approach.redirect(from, to));
        self.launch(round, from, to, shoot.uses_accuracy, shooter, dice)
    }

    /// Fires a round so that it passes through `to`, give or take the weapon's spread.
    pub(super) fn launch(
        &mut self,
        round: Arc<Round>,
        from: Vec3,
        mut to: Vec3,
        spreads: bool,
        shooter: Option<EntityId>,
        mut dice: Dice,
    ) -> Outcome {
        if let Some(spread) = round.spread.as_ref().filter(|_| spreads) {
            to += facing(to - from) * dice.in_ball([false, true, true]) * spread.at((to - from).norm());
        }
        let Some(velocity) = launch_velocity(to - from, round.speed, round.gravity) else {
            let message =
                format!("`{}` can't reach a point {:.1} m away at {} m/s", round.name, (to - from).norm(), round.speed);
            return Err(Diagnostic::error("out-of-range", message).into());
        };
        self.journal.mix_floats(from.iter().chain(&velocity));
        self.add_flight(Flight::new(round, from, velocity, shooter, dice));
        Ok(())
    }
}

pub fn within_reach(point: [f32; 3]) -> Outcome<Vec3> {
    checked_vector(point).map_err(|why| Diagnostic::error("bad-argument", why).into())
}
