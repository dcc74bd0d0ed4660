//! Each action, handed to the part of the world that carries it out.

use brisance_rules::Symbol;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Action, Blame, FactValue};

use super::conditions::FACTS;
use super::context::Context;
use super::entity::{Marks, assign};
use super::logic::{Instigator, Letter, Origin};
use super::{Change, EntityId, Outcome, World};

impl World {
    pub(super) fn act(&mut self, action: &Action, site: Site, context: &Context) -> Outcome {
        let target = context.target;
        let entity = &mut self.entities[target];
        match action {
            Action::If | Action::Call | Action::Inherited | Action::Set(..) | Action::Nothing => {}
            Action::Delay { time, name, keeps_context, stacks } => {
                self.delay(*time, *name, *keeps_context, *stacks, site, context)
            }
            Action::DelayEffect { time, name, event } => self.delay_event(target, *time, *name, *event),
            Action::KillDelay(name) => self.cancel_named(target, *name),
            Action::WithEffector => {
                if let Some(effector) = context.effector.filter(|&effector| self.entities.contains_key(effector)) {
                    self.run_body(site, &context.between(effector, target))?;
                }
            }
            Action::WithOccupants { seat } => self.with_occupants(*seat, site, context)?,
            Action::ForEachVolume { tags, interval } => self.for_each_volume(tags, *interval, site, context)?,
            Action::With(names) => self.with_named(*names, site)?,
            Action::Send { message, at_once } => {
                let instigator = context.effector.map_or(Instigator::Nobody, Instigator::Entity);
                let origin = Origin { sender: (!entity.is(Marks::HIDDEN)).then_some(target), instigator };
                self.post(Letter::new(message.clone(), origin, Some(site.place().clone())), *at_once)?;
            }

            Action::Tag(tags, on) => tags.iter().for_each(|tag| entity.tags.set(tag, *on)),
            Action::Able(switches) => {
                switches.iter().for_each(|&(ability, on)| self.switch_ability(target, ability, on))
            }
            Action::KillFlags { reset, words } => {
                let flags = &mut entity.rare_mut().kill_flags;
                *flags = flags.iter().filter(|_| !reset).chain(words.iter()).collect();
            }
            Action::Store { key, value } => self.store_by_rule(target, *key, *value),
            Action::Morph { key, stages } => self.morph(target, *key, stages),
            Action::Fact { name, value } => {
                self.state_fact(Some(target).filter(|&id| !self.entities[id].is(Marks::HIDDEN)), *name, *value)
            }
            Action::Present(cue, presentation) => self.present(cue, *presentation, site, context),
            Action::Animate(cue, animation) => {
                self.cue_here(cue, None, site, context);
                self.animate(target, *animation)?;
            }
            Action::Combo => self.press_combo(target)?,
            Action::Parry => self.parry(target)?,
            Action::UseItem(item) => self.choose_item(target, *item),
            Action::Overlay(name, on) => self.switch_overlay(target, *name, *on)?,
            Action::Blame(Blame::Save | Blame::Heater) => entity.rare_mut().saved_attacker = entity.attacker,
            Action::Blame(Blame::Load) => entity.attacker = entity.rare().saved_attacker.or(entity.attacker),

            Action::Spawn(spawn) => self.spawn_by_rule(spawn, site, context)?,
            Action::SpawnHuman(breed) => self.spawn_human(*breed, site, context)?,
            Action::TakeOff(holder) => self.take_off(*holder, site, context)?,
            Action::Tear(_) => self.request_tear(site, context),
            Action::Detach(tags) => self.detach(tags.as_ref(), site, context)?,
            Action::Shatter(count) => self.shatter(*count, site, context)?,
            Action::Delete => self.remove(target)?,
            Action::Hide(seconds) => self.fade(target, *seconds),
            Action::Die => self.die(target)?,
            Action::Inactive(on) => {
                entity.marks.set(Marks::INACTIVE, *on);
                self.refresh_volumes(target);
                self.store(target, "inactive".into(), Some(digit(*on)));
            }

            Action::Bone { name, change } => self.change_bone(*name, *change, context)?,
            Action::SetSkeleton(ending) => self.set_skeleton(target, *ending, site),
            Action::Volumes { tags, flags, on } => self.switch_volumes(tags.as_ref(), *flags, *on, context),
            Action::RestoreVolumes => self.restore_volumes(target),
            Action::Components { tags, change } => self.change_components(tags.as_ref(), *change, context)?,
            Action::Areas { tags, on } => self.switch_areas(target, tags, *on),
            Action::BreakWindow => self.break_window(context)?,

            Action::BulletDetonate => self.is_round_stopped |= context.bullet.is_some(),
            Action::Blastwave { charge, bone, at_context, offset } => {
                self.blastwave(*charge, *bone, *at_context, *offset, site, context)?
            }
            Action::ExplodeInventory(rows) => self.cook_off(rows, site, context)?,
            Action::StuffDetonate => self.detonate_item(site, context)?,
            Action::ClearInventory => {
                entity.marks.insert(Marks::EMPTIED);
                self.store(target, "inventory".into(), Some("empty".into()));
            }
            Action::Burn(burn) => self.burn(burn, site, context),
            Action::Fire(fire) => self.light_fire(fire, context),
            Action::HealthDamage(damage) => self.harm(damage, site, context)?,
            Action::Crush { alive, dead } => {
                if let Some(event) = if entity.is(Marks::DEAD) { dead } else { alive } {
                    self.fire(*event, context)?;
                }
            }
            Action::ComponentDamage { by_blast } => self.damage_component(*by_blast, context)?,

            Action::KillCrew(seats) => self.kill_crew(target, *seats)?,
            Action::CrewEmit { riders_too } => self.emit_crew(target, *riders_too)?,
            Action::CrewThrowOff(throw) => self.throw_crew_off(throw, context)?,
            Action::CrewEnable { by_group, name, on } => self.allow_boarding(target, *by_group, *name, *on),
            Action::AutoOperatable(on) => {
                entity.marks.set(Marks::AUTO_OPERATABLE, *on);
                self.review_operatable(target)?;
            }
            Action::Board { carrier, seat } => self.board_named(target, *carrier, *seat)?,
            Action::Unlink => self.get_out(target)?,
            Action::UnlinkTrailer => self.unlink_trailer(target)?,
            Action::LinkToNearestHuman { teleport } => self.link_to_nearest_human(target, *teleport),
            Action::ThrowOff(throw) => self.throw_off(throw, context)?,
            Action::ThrowOnGround => self.put_on_ground(target)?,
            Action::Knockdown(time) => self.knock_down(target, *time),
            Action::Gait(gait) => self.set_gait(target, *gait),

            Action::Impulse(impulse) => self.impulse(impulse, context)?,
            Action::PhysicsWork(on) => self.allow_motion(target, *on),
            Action::Gravity(gravity) => self.set_gravity(target, *gravity),
            Action::LinearDamping(damping) => self.tune_body(target, |rare| rare.damping = *damping),
            Action::SpeedLimit(limit) => self.tune_body(target, |rare| rare.speed_limit = Some(*limit)),
            Action::FallDown => self.wake(target),
            Action::PillarFall => self.topple(context)?,
            Action::PillarUp => self.stand_up(target),
            Action::Drive(velocity) => self.drive(target, *velocity, site),

            Action::Blast { charge, aim } => self.blast_by_step(*charge, aim, site, context)?,
            Action::Shoot(shoot) => self.shoot_by_step(shoot, context)?,
            Action::Detonate { round, aim } => self.detonate_by_step(round, aim, context)?,
            Action::Raise(raise) => self.raise_by_step(raise, context)?,
            Action::Expect(query) => self.expect(query)?,
            Action::Host { name, args } => self.call_host(*name, args, context),
        }
        Ok(())
    }

    fn switch_ability(&mut self, entity: EntityId, ability: Symbol, is_on: bool) {
        let abilities = &mut self.entities[entity].abilities;
        if abilities.contains(ability) != is_on {
            abilities.set(ability, is_on);
            self.journal.tell(|| Change::Ability { entity, ability: ability.as_str(), is_on });
        }
    }

    /// States a fact of one entity, or of the world.
    pub(crate) fn state_fact(&mut self, entity: Option<EntityId>, name: Symbol, value: FactValue) {
        self.journal.mix_text(name.folded());
        match value {
            FactValue::Number(number) => self.journal.mix_floats([&number]),
            FactValue::Text(text) => self.journal.mix_text(text.folded()),
        }
        assign(entity.map_or(&mut self.facts, |id| &mut self.entities[id].rare_mut().facts), name, Some(value));
        if name == FACTS.impregnable {
            let concerned: Vec<_> = entity.map_or_else(|| self.entities.keys().collect(), |id| vec![id]);
            concerned.into_iter().for_each(|id| self.refresh_volumes(id));
        }
    }

    fn set_gait(&mut self, entity: EntityId, gait: Symbol) {
        for (pose, by_gait) in [(FACTS.lying, "crawl"), (FACTS.squatting, "squat"), (FACTS.swimming, "swim")] {
            self.state_fact(Some(entity), pose, FactValue::Number(f32::from(u8::from(gait.folded() == by_gait))));
        }
        self.store(entity, "movement_type".into(), Some(gait));
    }
}

/// How a switch is stored.
pub fn digit(is_on: bool) -> Symbol {
    if is_on { "1" } else { "0" }.into()
}
