use brisance_rules::vocabulary::{ComponentFlags, ComponentState, Dialect, Side};

use super::blasts::test_against_blast;
use super::hit_points::take_hit_points;
use crate::entity::ComponentCondition;
use crate::model::{Laws, Toughness};
use crate::systems::testing::Bench;

#[test]
fn blasts_above_the_threshold_add_up_until_the_armour_breaks() {
    let mut bench = Bench::new(r#"{entity "door" {volume "leaf" {box 1 1 1} {thickness 30}}}"#);
    let door = bench.place("door", [0.0; 3]);
    let laws = Laws::of(Dialect::As2);
    let mut blast =
        |energy| test_against_blast(&mut bench.entities[door], 0, energy, Side::Front, &laws).map(f32::round);
    assert_eq!([3.9, 3.9, 5.0, 5.0].map(&mut blast), [None, None, None, Some(5.0)]);
}

#[test]
fn a_component_breaks_and_is_then_destroyed() {
    let toughness = Toughness { until_broken: 50.0, until_destroyed: 20.0, ..Toughness::default() };
    let mut condition = ComponentCondition { flags: ComponentFlags::all(), look: ComponentState::Work, damage: 0.0 };
    let states = [49.0, 1.0, 20.0].map(|loss| take_hit_points(&mut condition, toughness, loss));
    assert_eq!(states, [None, Some(ComponentState::Broken), Some(ComponentState::Destroyed)]);
}
