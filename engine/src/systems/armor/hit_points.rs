//! The hit points of components, as Gates of Hell has them.

use brisance_rules::vocabulary::ComponentState;

use crate::entity::{ComponentCondition, Context};
use crate::model::{Laws, Toughness};

/// The hit points that the context's blast, or its round, takes from a component of that toughness.
pub fn hit_point_loss(toughness: Toughness, by_blast: bool, context: &Context, laws: &Laws) -> Option<f32> {
    let loss = if by_blast {
        (context.value? * laws.blast_to_armor - context.blast_threshold?) * toughness.blast_factor
    } else {
        let least = context.stuff.as_ref().map_or(0.0, |round| round.minimum_damage);
        context.bullet.filter(|bullet| bullet.surplus >= 0.0)?.surplus * toughness.pierce_factor + least
    };
    (loss > 0.0).then_some(loss)
}

/// Takes hit points from a component. Returns the state that it is to go into, if it has none left.
pub fn take_hit_points(condition: &mut ComponentCondition, toughness: Toughness, loss: f32) -> Option<ComponentState> {
    // A component that a rule has broken has no hit points left either.
    if condition.flags.state() != ComponentState::Work {
        condition.damage = condition.damage.max(toughness.until_broken);
    }
    condition.damage += loss;
    match condition.damage - toughness.until_broken {
        past if toughness.until_destroyed > 0.0 && past >= toughness.until_destroyed => Some(ComponentState::Destroyed),
        past if past >= 0.0 => Some(ComponentState::Broken),
        _ => None,
    }
}
