use std::sync::Arc;

use brisance_rules::vocabulary::AnimationControl;

use super::animator::{Animator, Due};
use crate::model::{Clip, Repertoire};

const PLAY: AnimationControl = AnimationControl::Play { rate: 2.0, looped: false, resumes: false, calls_back: true };

#[test]
fn a_clip_ends_on_time_unless_a_rival_takes_its_layer() {
    let clip = |name: &str| Arc::new(Clip { name: name.into(), length: 1.0, layer: Some(1), ..Clip::default() });
    let repertoire = Repertoire::default();
    let mut animator = Animator::default();
    assert!(animator.control(clip("wave"), PLAY, 0.0).unwrap().interrupted.is_none());
    let bow = animator.control(clip("bow"), PLAY, 0.25).unwrap();
    assert_eq!(bow.interrupted.unwrap().playback.clip.name.as_str(), "wave");

    assert!(animator.next_due(&repertoire, "wave".into(), 9.0).is_none());
    assert!(animator.next_due(&repertoire, "bow".into(), 0.74).is_none());
    assert!(matches!(animator.next_due(&repertoire, "bow".into(), 0.75), Some(Due::End(_))));
}
