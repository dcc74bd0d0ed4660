//! Triggers, and lists of targets.

use std::ops::Range;

use brisance_rules::Symbol;

use super::filters::Activations;
use crate::dice::Dice;
use crate::model::{Order, Trigger};

/// The state of a trigger.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TriggerState {
    pub activations: Activations,
    /// The entry that comes next in a list that takes its targets in turn.
    pub next_entry: usize,
}

impl TriggerState {
    /// Chooses which of a trigger's `count` targets a firing goes to.
    pub fn pick_targets(&mut self, order: Option<Order>, count: usize, dice: &mut Dice) -> Range<usize> {
        let index = match order {
            Some(Order::Random) if count > 0 => dice.below(count),
            Some(Order::Next) if count > 0 => {
                let index = self.next_entry % count;
                self.next_entry = index + 1;
                index
            }
            _ => return 0..count,
        };
        index..index + 1
    }
}

/// A trigger's targets, each with its delay in seconds. A target that a message has `assigned` replaces them all.
pub fn targets_of(trigger: &Trigger, assigned: Option<Symbol>) -> Vec<(Symbol, f32)> {
    assigned.map_or_else(|| trigger.targets.clone(), |target| vec![(target, 0.0)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_fires_all_of_its_targets_or_one_after_the_other() {
        let mut state = TriggerState::default();
        let mut dice = Dice::new(0, "list");
        assert_eq!(state.pick_targets(Some(Order::All), 3, &mut dice), 0..3);
        assert_eq!(state.pick_targets(Some(Order::Next), 0, &mut dice), 0..0);
        let turns = [(); 4].map(|()| state.pick_targets(Some(Order::Next), 3, &mut dice));
        assert_eq!(turns, [0..1, 1..2, 2..3, 0..1]);
    }
}
