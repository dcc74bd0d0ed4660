use super::{Arena, EntityId, Switch, Value};

#[test]
fn a_restored_arena_hands_out_the_handles_that_the_original_would() {
    let mut arena = Arena::default();
    let ids = ['a', 'b', 'c', 'd'].map(|letter| arena.insert(letter));
    assert_eq!([arena.remove(ids[1]), arena.remove(ids[3]), arena.remove(ids[1])], [Some('b'), Some('d'), None]);

    let tenants = arena.iter().map(|(id, &letter)| (id, letter)).collect();
    let mut restored = Arena::restore(tenants, arena.vacancies().collect()).unwrap();
    let next = |arena: &mut Arena<char>| ['x', 'y', 'z'].map(|letter| arena.insert(letter).to_bits());
    assert_eq!([next(&mut arena), next(&mut restored)], [[3 << 32 | 4, 3 << 32 | 2, 1 << 32 | 5]; 2]);
    assert_eq!(
        [restored.get(ids[0]), restored.get(ids[1]), restored.get(EntityId::default())],
        [Some(&'a'), None, None]
    );
}

#[test]
fn handles_that_leave_a_gap_or_share_a_slot_are_refused() {
    let [first, third] = [1, 3].map(EntityId::from_bits);
    assert!(Arena::restore(vec![(first, ()), (third, ())], Vec::new()).is_none());
    assert!(Arena::restore(vec![(first, ())], vec![first]).is_none());
}

#[test]
fn a_digit_is_a_switch() {
    assert_eq!(["0", "1", "2"].map(Value::from), [false.into(), true.into(), Value::Word("2".into())]);
    assert_eq!(Value::initial("weapon_work gun".into()), Some(true.into()));
    assert_eq!(Switch::KnockedDown.key().as_str(), "knockdown");
}
