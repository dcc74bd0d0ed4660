//! Sounds, lights, cutscenes and the like. The host shows them, and the world says when.

use brisance_rules::vocabulary::Event;

use super::devices;
use crate::actions::{Dispatch, Sim, endings, states, timers};
use crate::entity::{Context, EntityId, Switch};
use crate::error::Outcome;
use crate::journal::{Property, Record};
use crate::model::{Class, Cutscene, Show};
use crate::systems::logic::{PendingAction, ShowSequel, has_audience, name_at_hour, sequel_of};
use crate::systems::timers::TimerKey;

fn start_or_stop(is_on: bool) -> &'static str {
    if is_on { "start" } else { "stop" }
}

pub fn switch_show(world: &mut impl Dispatch, id: EntityId, show: &Show, is_on: bool) -> Outcome {
    if !is_on && !world.entities[id].is_on(Switch::Active) {
        return Ok(());
    }
    states::switch(world, id, Switch::Active, is_on);
    timers::cancel(world, id, TimerKey::Device);
    let name = name_at_hour(show, world.level.hour_of_day());
    if !show.is_static && (!name.is_empty() || show.hours.is_none()) {
        states::announce(world, id, show.cue.as_str(), &[start_or_stop(is_on), name.as_str()]);
    }
    match sequel_of(show, is_on) {
        Some(ShowSequel::Delete) => endings::delete(world, id)?,
        Some(ShowSequel::Replay(pause)) => {
            let seconds = world.entities[id].dice.draw(pause);
            devices::put_off(world, id, seconds, PendingAction::Replay);
        }
        Some(ShowSequel::Finish(seconds)) => devices::put_off(world, id, seconds, PendingAction::Finish),
        None => {}
    }
    Ok(())
}

/// Sets the hour of the day, on which some shows and cutscenes depend.
pub fn set_hour(world: &mut impl Dispatch, hour: f32) -> Outcome {
    let live = world.entities.named("*").into_iter().filter(|&id| world.entities.is_live(id));
    let objects: Vec<_> = live.filter_map(|id| Some((id, devices::logic_of(world, id)?))).collect();
    let before = world.level.hour_of_day();
    world.level.hour = Some(hour);
    let stage = world.entities.stage;
    world.write(Record::Set(stage, Property::Number("hour", hour.into())));
    for (id, logic) in &objects {
        let Class::Show(show) = &logic.class else { continue };
        let [old, new] = [before, hour].map(|hour| name_at_hour(show, hour));
        for (name, is_on) in [(old, false), (new, true)] {
            if old != new && !name.is_empty() && world.entities[*id].is_on(Switch::Active) {
                states::announce(world, *id, show.cue.as_str(), &[start_or_stop(is_on), name.as_str()]);
            }
        }
    }
    objects.iter().try_for_each(|(id, logic)| match &logic.class {
        Class::Cutscene(cutscene) if world.entities.is_live(*id) => review_cutscene(world, *id, cutscene),
        _ => Ok(()),
    })
}

/// Starts a cutscene if all its conditions hold. One that loops is broken off when the player leaves.
pub fn review_cutscene(world: &mut impl Dispatch, id: EntityId, cutscene: &Cutscene) -> Outcome {
    let is_watched = has_audience(&world.entities, cutscene, world.level.devices.touching(id));
    if world.entities[id].is_on(Switch::Active) {
        return if cutscene.loops && !is_watched { stop_cutscene(world, id, cutscene) } else { Ok(()) };
    }
    let hour = world.level.hour_of_day();
    let may_start = is_watched && !world.level.devices.is_disabled(id);
    let state = world.level.devices.cutscenes.entry(id);
    state.note_hour(cutscene, hour);
    if may_start && state.try_start(cutscene) {
        show_cutscene(world, id, true);
        devices::put_off(world, id, cutscene.length, PendingAction::Finish);
    }
    Ok(())
}

/// A cutscene has run out.
pub fn finish_cutscene(world: &mut impl Dispatch, id: EntityId, cutscene: &Cutscene) -> Outcome {
    stop_cutscene(world, id, cutscene)?;
    if cutscene.loops && world.entities.is_live(id) { review_cutscene(world, id, cutscene) } else { Ok(()) }
}

fn stop_cutscene(world: &mut impl Dispatch, id: EntityId, cutscene: &Cutscene) -> Outcome {
    timers::cancel(world, id, TimerKey::Device);
    show_cutscene(world, id, false);
    cutscene.script.map_or(Ok(()), |script| world.call(Event::custom(script.as_str()), &Context::of(id)))
}

fn show_cutscene(sim: &mut Sim, id: EntityId, is_on: bool) {
    states::switch(sim, id, Switch::Active, is_on);
    states::announce(sim, id, "cutscene", &[start_or_stop(is_on), &sim.entities[id].name.clone()]);
}
