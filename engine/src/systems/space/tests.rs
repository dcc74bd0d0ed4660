use brisance_rules::vocabulary::VolumeFlags;

use crate::entity::Marks;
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
