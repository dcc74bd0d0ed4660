//! Which threads a step runs on.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, MutexGuard, TryLockError};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Fewer colliders aren't worth sharing out among threads, and a task gets about so many.
const PARALLEL_FROM: usize = 64;
const TASK: usize = 16;

/// Leave to step on the calling thread, and to spread over its pool.
pub struct Permit {
    _turn: Option<MutexGuard<'static, ()>>,
}

/// Rapier blocks its thread on a task that another has to take. If every worker of a pool stepped a
/// world at once, none would be left to, so only one at a time is permitted.
pub fn permit(parallel: bool) -> Option<Permit> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = match rayon::current_thread_index() {
        Some(_) if rayon::current_num_threads() == 1 => None,
        _ if !parallel => return None,
        None => None,
        Some(_) => match TURN.try_lock() {
            Ok(turn) => Some(turn),
            Err(TryLockError::Poisoned(turn)) => Some(turn.into_inner()),
            Err(TryLockError::WouldBlock) => return None,
        },
    };
    Some(Permit { _turn: turn })
}

/// Runs `work` in a pool of one thread. The caller really waits: in `install` it would take on its own
/// pool's other worlds, one inside the other, until its stack ran out.
pub fn alone<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    thread_local! {
        static POOL: ThreadPool = ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    }
    let (sender, receiver) = crossbeam::channel::bounded(1);
    POOL.with(|pool| pool.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(work)))));
    receiver.recv().expect("it sends even a panic").unwrap_or_else(|panic| resume_unwind(panic))
}

/// What `work` makes of each of some bodies, in their order.
pub fn map_bodies<T: Sync, U: Send>(bodies: &[T], parallel: bool, work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    map_groups(bodies, bodies.len(), parallel, work)
}

/// The same for large bodies, or groups of them, which have so many `colliders` in all.
pub fn map_groups<G, T, U: Send>(groups: G, colliders: usize, parallel: bool, work: impl Fn(T) -> U + Sync) -> Vec<U>
where
    G: IntoIterator<Item = T> + IntoParallelIterator<Item = T, Iter: IndexedParallelIterator>,
{
    if !parallel || colliders < PARALLEL_FROM {
        return groups.into_iter().map(work).collect();
    }
    let groups = groups.into_par_iter();
    let grain = (groups.len() * TASK).div_ceil(colliders);
    groups.with_min_len(grain).with_max_len(4 * grain).map(&work).collect()
}
