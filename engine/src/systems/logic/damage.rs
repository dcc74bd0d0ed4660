//! Damage as a plain number, as hazards, movers and messages do it.

use brisance_rules::{Symbol, Tags};

/// The health that an amount of damage takes. Each of its `types` does the whole amount, less the `protection` from
/// that type. A negative protection makes immune.
pub fn loss_after_protection(amount: f32, types: &Tags, protection: &[(Symbol, f32)]) -> f32 {
    let loss_from = |sort: Symbol| {
        let protection = protection.iter().find(|(known, _)| *known == sort).map_or(0.0, |&(_, value)| value);
        if protection < 0.0 { 0.0 } else { (amount - protection).max(0.0) }
    };
    let loss = if types.is_empty() { amount } else { types.iter().map(loss_from).sum() };
    loss.min(f32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_of_damage_meets_its_own_protection() {
        let protection = [("fire".into(), -1.0), ("edge".into(), 4.0), ("blunt".into(), 50.0)];
        let loss = |types: &[&str]| {
            loss_after_protection(10.0, &types.iter().map(|&sort| Symbol::new(sort)).collect(), &protection)
        };
        assert_eq!(loss(&[]), 10.0);
        assert_eq!(loss(&["fire", "blunt"]), 0.0);
        assert_eq!(loss(&["edge", "magic"]), 16.0);
    }
}
