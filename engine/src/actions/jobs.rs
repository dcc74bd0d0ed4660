//! What each timer does when it is due.

use super::dispatch::Dispatch;
use super::sim::Job;
use super::{animation, endings, motion, states};
use crate::actions::logic::{devices, objects};
use crate::entity::{Context, EntityId, Value};
use crate::error::Outcome;

pub fn run_due(world: &mut impl Dispatch) {
    let tick = world.clock.tick;
    while let Some(timer) = world.timers.pop_due(tick) {
        world.journal.follow(timer.reason);
        world.attempt(|world| run(world, timer.owner, timer.job));
    }
}

fn run(world: &mut impl Dispatch, id: EntityId, job: Job) -> Outcome {
    match job {
        Job::Run { code, context } => world.run_body(code.site(), context.as_deref().unwrap_or(&Context::of(id)))?,
        Job::Raise(event) => world.call(event, &Context::of(id))?,
        Job::Store { key, value, rest } if rest.is_empty() => states::store(world, id, key, value.map(Value::from)),
        Job::Store { key, rest, .. } => states::morph(world, id, key, &rest),
        Job::Animate { name, is_known: true } => animation::advance(world, id, name)?,
        Job::Animate { name, is_known: false } => animation::call_back(world, id, name)?,
        Job::Device(action) => objects::resume(world, id, action)?,
        Job::Send(letter) => devices::queue(world, *letter),
        Job::Delete => endings::delete(world, id)?,
        Job::GetUp => motion::get_up(world, id),
        Job::Land => motion::land(world, id)?,
    }
    Ok(())
}
