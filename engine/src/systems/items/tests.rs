use brisance_rules::Symbol;

use super::slots::{LEFT_HAND, slot_key};
use super::table::Items;
use super::uses::ItemChange;
use crate::model::{Clip, ItemAction};
use crate::systems::testing::Bench;

#[test]
fn a_chosen_item_goes_from_the_inventory_into_the_hand_if_there_is_one() {
    let mut bench = Bench::new(r#"{entity "man"}"#);
    let man = bench.place("man", [0.0; 3]);
    let [bottle, hand] = ["bottle", LEFT_HAND].map(Symbol::new);
    let mut items = Items::default();
    items.0.entry(man).hands.chosen = Some(bottle);
    let insert = |items: &mut Items| {
        items.handling(man, &bench.entities[man]).pass_marker(&Clip::default(), ItemAction::Insert(hand))
    };
    assert_eq!(insert(&mut items), [ItemChange::NothingToInsert]);

    items.0.entry(man).inventory.add(bottle, 2);
    let expected =
        [ItemChange::Count { item: bottle, count: 1 }, ItemChange::Store { key: slot_key(hand), value: Some(bottle) }];
    assert_eq!(insert(&mut items), expected);
}
