use super::cutting::{Piece, Shard};
use super::tears::Limb;
use crate::model::{Kind, Vec3};
use crate::systems::testing::Bench;

const CART: &str = r#"{entity "cart" {props "wooden"} {mass 400}
    {volume "bed" {box 3 1 1}}
    {bone "pole" {position 2 0 0}} {volume "shaft" {bone "pole"} {box 1 1 1}}}"#;

#[test]
fn a_torn_limb_takes_its_share_of_the_mass_and_of_the_motion() {
    let mut bench = Bench::new(CART);
    let id = bench.place("cart", [0.0; 3]);
    bench.entities[id].state.spin = Vec3::z();
    let cart = &bench.entities[id];
    let piece = Piece::torn(cart, &Limb::named(cart, "pole".into()).unwrap(), Kind::default(), &bench.content.0);
    assert_eq!([piece.blueprint.kind.mass, piece.mass_left].map(|mass| mass.unwrap().round()), [100.0, 300.0]);
    assert!((piece.state(cart).velocity - Vec3::new(0.0, 1.5, 0.0)).norm() < 1e-4);
}

#[test]
fn shards_keep_the_props_and_add_up_to_their_volume() {
    let mut bench = Bench::new(CART);
    let id = bench.place("cart", [0.0; 3]);
    let shards = Shard::all_of(&mut bench.entities[id], 0, 8, None, &bench.content.0).unwrap();
    let kinds = shards.iter().map(|shard| &shard.piece.blueprint.kind);
    assert!(shards.len() > 4 && kinds.clone().all(|kind| kind.props.contains("wooden".into())));
    assert!((kinds.filter_map(|kind| kind.mass).sum::<f32>() - 300.0).abs() < 1.0);
}
