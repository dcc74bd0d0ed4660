//! What logic objects put off until later.

use super::letter::Instigator;
use crate::entity::EntityId;

/// What a logic object does when one of its timers is due.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PendingAction {
    /// A trigger fires, after its delay.
    Fire(Instigator),
    /// A timed mover closes.
    Close,
    /// A hazard hurts this entity again.
    Hurt(EntityId),
    /// A show starts again, after its pause.
    Replay,
    /// A show or a cutscene ends.
    Finish,
}
