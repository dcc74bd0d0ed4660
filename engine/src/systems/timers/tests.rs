use super::queue::{Timer, TimerKey, Timers};
use crate::entity::{Clock, EntityId};
use crate::journal::Reason;

#[test]
fn timers_come_by_tick_then_z_order_then_age_and_never_at_once() {
    let owner = EntityId::from_bits(1);
    let mut timers = Timers::restore([], 0);
    let mut start = |job: char, seconds, z_order, key| {
        timers.start(
            Timer { owner, key, name: None, job, reason: Reason::default() },
            seconds,
            z_order,
            Clock::at(10, 60.0),
        )
    };
    assert_eq!(start('a', 0.1, 1, TimerKey::Unique), 16);
    start('b', 0.1, 0, TimerKey::Unique);
    start('c', 0.1, 0, TimerKey::Unique);
    start('x', 0.05, 0, TimerKey::Fade);
    assert_eq!(start('d', 0.0, 5, TimerKey::Unique), 11);

    let mut cancelled = Vec::new();
    timers.cancel(owner, |key, _| key == TimerKey::Fade, |due| cancelled.push(due));
    assert_eq!(cancelled, [13]);
    assert!(timers.pop_due(10).is_none());
    assert_eq!(std::iter::from_fn(|| timers.pop_due(16)).map(|timer| timer.job).collect::<String>(), "dbca");
    assert!(!timers.has_any(owner));
}
