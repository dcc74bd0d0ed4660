use super::{BoneMotion, Slew, lay};
use crate::model::Vec3;
use crate::systems::testing::Bench;

const CANNON: &str = r#"{entity "cannon"
    {bone "turret" {speed 90} {bone "gun" {position 0.5 0 1} {limits -5 30} {bone "muzzle" {position 2 0 0}}}}}"#;

#[test]
fn a_joint_without_limits_takes_the_short_way_at_its_speed() {
    let mut bench = Bench::new(CANNON);
    let id = bench.place("cannon", [0.0; 3]);
    let mut motion = BoneMotion { slews: vec![Slew { bone: 0, goal: 271.0, speed: 90.0 }], fall: None };
    let ticks =
        (0..999).take_while(|_| motion.advance(&mut bench.entities[id], std::iter::empty(), bench.clock)).count();
    assert_eq!(ticks, 59);
}

#[test]
fn a_gun_is_laid_within_its_limits() {
    let mut bench = Bench::new(CANNON);
    let id = bench.place("cannon", [0.0; 3]);
    let angles = |mark: Vec3| {
        let laying = lay(&bench.entities[id], |_| mark).unwrap();
        (laying.angles.iter().map(|(_, angle)| angle.round()).collect::<Vec<_>>(), laying.is_on_target)
    };
    assert_eq!(angles(Vec3::new(0.0, -10.5, 1.0 + 10.0 * 20f32.to_radians().tan())), (vec![-90.0, 20.0], true));
    assert_eq!(angles(Vec3::new(-10.0, 0.1, 30.0)), (vec![179.0, 30.0], false));
}
