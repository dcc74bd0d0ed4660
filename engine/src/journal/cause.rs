//! What a harm is put down to.

use crate::entity::EntityId;

/// What has brought a change about. It is kept through timers, so a man who bleeds to death still dies of the round.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cause {
    /// The thing that did it.
    pub source: Source,
    /// Who is to blame, if anyone is.
    pub attacker: Option<EntityId>,
}

/// The thing that has brought a change about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Source {
    /// Nothing but a rule, a step of a timeline, or a command.
    #[default]
    Rule,
    /// The round of that name has met a volume.
    #[non_exhaustive]
    Round { round: &'static str },
    /// The front of a charge of `energy` kg of TNT has arrived. The charge was that of a `round`, or of a rule.
    #[non_exhaustive]
    Blast { round: Option<&'static str>, energy: f32 },
    /// A fire has set something alight.
    Fire,
    /// It has struck another entity, or has been struck or crushed by one.
    #[non_exhaustive]
    Collision { with: EntityId },
    /// It has landed on the ground.
    Ground,
    /// A limb or a weapon has struck it.
    Blow,
    /// A message has come.
    Message,
    /// It is in one of a level's hazards.
    Hazard,
}

impl Cause {
    pub(crate) fn new(source: Source, attacker: Option<EntityId>) -> Self {
        Self { source, attacker }
    }
}
