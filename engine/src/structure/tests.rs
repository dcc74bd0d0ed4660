use std::sync::Arc;

use super::*;
use crate::dice::Dice;
use crate::geometry::{Convex, Form, Pose, Vector};

const GRAVITY: Vector = Vector::new(0.0, 0.0, -9.81);

/// A wall of half-metre cubes, 30 long and 20 high, on its lowest course.
fn wall() -> Support {
    let cube = |index: usize| {
        let centre = Vector::new((index % 30) as f32, 0.0, (index / 30) as f32) * 0.5;
        (
            250.0,
            centre,
            Convex::of(&Form::Box { half: Vector::splat(0.25) })
                .map(|cube| cube.moved(&Pose::from_translation(centre))),
        )
    };
    let frame = Frame::new(&(0..600).map(cube).collect::<Vec<_>>());
    assert_eq!(frame.bonds.len(), 29 * 20 + 30 * 19);
    Support::new(Arc::new(frame), vec![true; 600], (0..600).map(|index| index < 30).collect())
}

#[test]
fn what_the_local_check_lets_stand_has_an_anchor_and_most_losses_need_no_more() {
    let (mut dice, mut quick) = (Dice::new(1, "losses"), 0);
    for _ in 0..10 {
        let mut wall = wall();
        assert_eq!(wall.weigh(&super::Burden::of(GRAVITY), 1e7), None);
        for _ in 0..300 {
            let Some(block) = Some(dice.below(600)).filter(|&block| wall.bears(block)) else { continue };
            wall.set_bearing(block, false, Some(1e7));
            let loose = wall.loose_parts().concat();
            assert!(wall.is_unsettled || loose.is_empty());
            quick += usize::from(!wall.is_unsettled);
            if wall.is_unsettled {
                loose.into_iter().for_each(|block| wall.set_bearing(block, false, None));
                wall.weigh(&super::Burden::of(GRAVITY), 1e7);
                wall.is_unsettled = false;
            }
        }
    }
    assert!(quick > 1000, "{quick}");
}

#[test]
fn a_loss_that_overloads_a_section_is_noticed() {
    let mut wall = wall();
    let needed = wall.weigh(&super::Burden::of(GRAVITY), 0.0).unwrap();
    assert!((needed / (19.0 * 0.5 * 2000.0 * 9.81 / 10.0) - 1.0).abs() < 1e-3, "{needed}");
    for (margin, is_noticed) in [(1.01, true), (9.0, false)] {
        let mut wall = wall.clone();
        assert_eq!(wall.weigh(&super::Burden::of(GRAVITY), margin * needed), None);
        wall.set_bearing(44, false, Some(margin * needed));
        assert_eq!(
            [wall.is_unsettled, wall.weigh(&super::Burden::of(GRAVITY), margin * needed).is_some()],
            [is_noticed; 2]
        );
    }
}

#[test]
fn a_force_that_is_surely_borne_overloads_nothing_and_most_small_ones_are() {
    let (mut dice, mut sure, mut breaking) = (Dice::new(1, "forces"), 0, 0);
    for is_hung in [false, true] {
        let mut wall = wall();
        if is_hung {
            wall.anchors = (0..600).map(|index| [0, 29].contains(&(index % 30))).collect();
        }
        let strength = 3.0 * wall.weigh(&Burden::of(GRAVITY), 0.0).unwrap();
        assert_eq!(wall.weigh(&Burden::of(GRAVITY), strength), None);
        for turn in 0..400 {
            let forces = [(); 2].map(|()| {
                let block = dice.below(600);
                let force = Vector::from(dice.direction()) * 10_f32.powi(2 + turn % 6) * dice.unit();
                Force { block: block as u32, force, point: wall.frame.blocks[block].centre }
            });
            let burden = Burden { forces: &forces, ..Burden::of(GRAVITY) };
            let is_sure = wall.loads.as_ref().unwrap().surely_bear(&burden, strength);
            let breaks = wall.clone().weigh(&burden, strength).is_some();
            assert!(!(is_sure && breaks), "{is_hung} {turn}");
            (sure, breaking) = (sure + usize::from(is_sure), breaking + usize::from(breaks));
        }
    }
    assert!(sure > 200 && breaking > 100, "{sure} {breaking}");
}
