use brisance_rules::vocabulary::VolumeFlags;

use crate::entity::Marks;
use crate::geometry::Role;
use crate::model::{Isometry, Vec3};
use crate::physics::BodyState;
use crate::systems::testing::Bench;

#[test]
fn a_ray_sees_a_move_and_a_change_of_flags_at_once() {
    let mut bench = Bench::new(r#"{entity "wall" {volume "slab" {box 1 4 4} {position 0 0 2}}}"#);
    let wall = bench.place("wall", [5.0, 0.0, 0.0]);
    let distance = |bench: &Bench| {
        let ends = [Vec3::z(), Vec3::new(20.0, 0.0, 1.0)];
        bench.space.cast_ray(&bench.entities, ends, VolumeFlags::BULLET, &[]).map(|hit| hit.distance)
    };
    assert_eq!(distance(&bench), Some(4.5));

    let further = BodyState::at(Isometry::translation(9.0, 0.0, 0.0));
    bench.space.move_entity(&mut bench.entities, &mut bench.journal, wall, further);
    assert_eq!(distance(&bench), Some(8.5));

    bench.entities[wall].marks.insert(Marks::INACTIVE);
    bench.space.refresh_solid(&mut bench.entities, &bench.content.0.laws, wall, 0);
    assert_eq!(distance(&bench), None);
}

#[test]
fn a_block_of_a_large_structure_knows_the_energy_from_which_its_rules_act() {
    let cases = [
        ("", f32::INFINITY),
        (r#"{on blast {if min_energy 6 {delete} else min_energy 4 {set "hit"}}}"#, 4.0),
        ("{on blast {if not min_energy 6 {delete}}}", 0.0),
        ("{on blast {if rand 0.5 {if min_energy 6 {delete}}}}", 0.0),
        (r#"{on blast {if "weak" {if min_energy 2 {delete}} else min_energy 6 {delete}}}"#, 2.0),
        ("{on blast {if min_energy 6 {delete}}} {on blast_hit {if min_energy 3 {delete}}}", 3.0),
        ("{on blast {if min_energy 6 {delete}}} {on blast_hit {if min_mass 0 {delete}}}", 6.0),
        (r#"{on blast {if min_energy 2 {call "a"}}} {on "a" {if min_energy 1 {delete} else {call "a"}}}"#, 2.0),
        ("{on blast {if min_energy 3 {delete}}} {on blast overload {if min_energy 5 {delete}}}", 5.0),
        ("{on blast {if min_energy 3 {delete}}} {on blast overload {inherited} {if min_energy 5 {delete}}}", 3.0),
    ];
    for (handlers, threshold) in cases {
        let mut bench = Bench::new(&format!(
            r#"{{patterns {{"wall" {handlers}}}}}
               {{entity "wall" {{structure}} {{volume "brick" {{box 1 15 15}} {{panels 1 1 1}}}}}}"#
        ));
        let wall = bench.place("wall", [0.0; 3]);
        assert_eq!(bench.space.solid(&bench.entities[wall], 0).unwrap().role, Role::Block { threshold }, "{handlers}");
    }
}
