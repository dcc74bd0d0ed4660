//! Each action, handed to the function that carries it out.

use brisance_rules::vm::Site;
use brisance_rules::vocabulary::Action;

use super::dispatch::{Dispatch, Reply};
use super::{
    animation, blame, components, crew, endings, fire, health, items, motion, ordnance, pieces, spawning, states,
    timeline, timers, volumes,
};
use super::{couplings, joints, postures};
use crate::actions::logic::devices;
use crate::entity::{Context, Marks, Value};
use crate::error::Outcome;
use crate::model::place;
use crate::systems::logic::{Instigator, Letter, Origin};
use crate::systems::timers::TimerKey;

pub fn perform(world: &mut impl Dispatch, action: &Action, site: Site, context: &Context) -> Outcome {
    let id = context.target;
    match action {
        // The compiler has made instructions of these.
        Action::If | Action::Call | Action::Inherited | Action::Set(..) | Action::Nothing => {}

        Action::Delay { time, name, keeps_context, stacks } => {
            let key = if *stacks { TimerKey::Unique } else { TimerKey::of_line(site) };
            timers::delay(world, id, *time, key, *name, site, keeps_context.then_some(context));
        }
        Action::DelayEffect { time, name, event } => timers::delay_event(world, id, *time, *name, *event),
        Action::KillDelay(name) => timers::cancel_named(world, id, *name),
        Action::ForEachVolume { tags, interval } => timers::for_each_volume(world, tags, *interval, site, context)?,
        Action::WithEffector => {
            if let Some(effector) = context.effector.filter(|&effector| world.entities.contains(effector)) {
                world.run_body(site, &context.between(effector, id))?;
            }
        }
        Action::WithOccupants { seat } => crew::with_occupants(world, *seat, site, context)?,
        Action::With(names) => timeline::with_named(world, *names, site)?,
        Action::Send { message, at_once } => {
            let instigator = context.effector.map_or(Instigator::Nobody, Instigator::Entity);
            let origin = Origin { sender: world.entities.unless_hidden(id), instigator };
            devices::post(world, Letter::new(message.clone(), origin, Some(site.place().clone())), *at_once)?;
        }

        Action::Tag(tags, on) => tags.iter().for_each(|tag| states::switch_tag(world, id, tag, *on)),
        Action::Able(switches) => {
            switches.iter().for_each(|&(ability, on)| states::switch_ability(world, id, ability, on))
        }
        Action::KillFlags { reset, words } => states::set_kill_flags(world, id, *reset, words),
        Action::Store { key, value } => states::store_by_rule(world, id, *key, value.map(Value::from)),
        Action::Morph { key, stages } => states::morph(world, id, *key, stages),
        Action::Fact { name, value } => {
            let subject = world.entities.unless_hidden(id);
            volumes::state_fact(world, subject, *name, *value);
        }
        Action::Present(cue, presentation) => states::present(world, cue, *presentation, site, context),
        Action::Blame(what) => blame::save_or_load(world, id, *what),

        Action::Animate(cue, what) => {
            states::cue_here(world, cue, None, site, context);
            animation::control(world, id, *what)?;
        }
        Action::Combo => animation::press_combo(world, id)?,
        Action::Parry => animation::parry(world, id)?,
        Action::UseItem(item) => items::choose(world, id, *item),
        Action::Overlay(name, on) => animation::switch_overlay(world, id, *name, *on)?,

        Action::Spawn(spawn) => spawning::spawn(world, spawn, site, context)?,
        Action::SpawnHuman(breed) => spawning::spawn_human(world, *breed, site, context)?,
        Action::TakeOff(holder) => spawning::take_off(world, *holder, site, context)?,
        Action::Tear(_) => pieces::request_tear(world, site, context),
        Action::Detach(tags) => pieces::detach(world, tags.as_ref(), site, context)?,
        Action::Shatter(count) => pieces::shatter(world, *count, site, context)?,
        Action::Delete => endings::delete(world, id)?,
        Action::Hide(seconds) => states::fade(world, id, *seconds),
        Action::Die => endings::die(world, id)?,

        Action::Inactive(on) => volumes::set_inactive(world, id, *on),
        Action::Bone { name, change } => components::change_bone(world, *name, *change, context)?,
        Action::SetSkeleton(ending) => volumes::set_skeleton(world, id, *ending, site),
        Action::Volumes { tags, flags, on } => volumes::switch_tagged(world, tags.as_ref(), *flags, *on, context),
        Action::RestoreVolumes => volumes::restore(world, id),
        Action::Components { tags, change } => components::change_tagged(world, tags.as_ref(), *change, context)?,
        Action::Areas { tags, on } => volumes::switch_areas(world, id, tags, *on),
        Action::BreakWindow => volumes::break_window(world, context)?,

        Action::BulletDetonate => world.reply(Reply { stops_round: context.bullet.is_some(), ..Reply::default() }),
        Action::Hold => world.reply(Reply { holds: true, ..Reply::default() }),
        Action::Blastwave { charge, bone, at_context, offset } => {
            let frame =
                ordnance::blast_frame(&world.entities[id], *bone, if *at_context { context.position() } else { None });
            ordnance::blast_from(world, place(&frame, (*offset).into()), *charge, site, context)?;
        }
        Action::ExplodeInventory(rows) => spawning::explode_inventory(world, rows, site, context)?,
        Action::StuffDetonate => ordnance::detonate_item(world, site, context)?,
        Action::ClearInventory => ordnance::empty_inventory(world, id, "empty"),
        Action::Burn(burn) => fire::burn(world, burn, site, context),
        Action::Fire(what) => fire::light(world, what, context),

        Action::HealthDamage(harm) => health::harm(world, harm, site, context)?,
        Action::Crush { alive, dead } => {
            if let Some(event) = if world.entities[id].is(Marks::DEAD) { dead } else { alive } {
                world.call(*event, context)?;
            }
        }
        Action::ComponentDamage { by_blast } => components::damage(world, *by_blast, context)?,

        Action::KillCrew(seats) => endings::kill_crew(world, id, *seats)?,
        Action::CrewEmit { riders_too } => crew::emit(world, id, *riders_too)?,
        Action::CrewThrowOff(throw) => motion::throw_crew_off(world, throw, context)?,
        Action::CrewEnable { by_group, name, on } => crew::allow_boarding(world, id, *by_group, *name, *on),
        Action::AutoOperatable(on) => {
            states::set_mark(world, id, "auto_operatable", Marks::AUTO_OPERATABLE, *on);
            crew::review_operatable(world, id)?;
        }
        Action::Board { carrier, seat } => {
            let carrier = world.entities.one_named(*carrier)?;
            crew::board(world, id, carrier, *seat)?;
        }
        Action::Unlink => crew::get_out(world, id)?,
        Action::UnlinkTrailer => crew::unlink_trailer(world, id)?,
        Action::LinkToNearestHuman { teleport } => crew::link_to_nearest_human(world, id, *teleport),

        Action::ThrowOff(throw) => motion::throw_off(world, throw, context)?,
        Action::ThrowOnGround => motion::put_on_ground(world, id)?,
        Action::Knockdown(time) => motion::knock_down(world, id, *time),
        Action::Gait(gait) => motion::set_gait(world, id, *gait),
        Action::Impulse(impulse) => motion::impulse(world, impulse, context)?,
        Action::PhysicsWork(on) => motion::allow(world, id, *on),
        Action::Gravity(gravity) => motion::set_gravity(world, id, *gravity),
        &Action::LinearDamping(damping) => motion::tune(world, id, "damping", damping, |body| body.damping = damping),
        &Action::SpeedLimit(limit) => {
            motion::tune(world, id, "speed_limit", limit, |body| body.speed_limit = Some(limit))
        }
        Action::FallDown => world.bodies_mut().wake(id),
        Action::PillarFall => motion::fell_pillar(world, context)?,
        Action::PillarUp => world.bodies_mut().stand_up(id),
        Action::Drive(velocity) => motion::drive(world, id, *velocity, site),
        Action::Couple { name, partner, definition } => {
            couplings::couple_by_rule(world, *name, *partner, definition, context)?
        }
        Action::Uncouple(name) => _ = couplings::uncouple(world, id, *name, None),
        Action::CollisionGroups(groups) => couplings::set_collision_groups(world, id, *groups),
        Action::Turn(joint, angle) => joints::turn(world, id, *joint, *angle, Some(site.place()))?,
        Action::Lay(mark) => timeline::lay(world, id, *mark, site)?,
        Action::Pose(name, frame) => postures::pose(world, id, *name, *frame)?,

        Action::Blast { charge, aim } => timeline::blast(world, *charge, aim, site, context)?,
        Action::Shoot(shoot) => timeline::shoot(world, shoot, id)?,
        Action::Detonate { round, aim } => timeline::detonate(world, round, aim, id)?,
        Action::Raise(raise) => timeline::raise(world, raise, id)?,
        Action::Expect(query) => timeline::expect(world, query)?,
        Action::Host { name, args } => world.call_host(*name, args, context),
    }
    Ok(())
}
