//! What each entity's bones are doing.

use std::collections::BTreeMap;

use brisance_rules::Symbol;

use crate::entity::{Clock, Entity, EntityId};
use crate::model::shortest_turn;

/// The entities whose bones are moving. Any other costs nothing.
#[derive(Clone, Default)]
pub struct Skeletons(pub BTreeMap<EntityId, BoneMotion>);

#[derive(Clone, Default)]
pub struct BoneMotion {
    pub slews: Vec<Slew>,
    pub fall: Option<Fall>,
}

/// A joint on its way to an angle.
#[derive(Clone, Copy)]
pub struct Slew {
    pub bone: usize,
    pub goal: f32,
    /// How far it gets in a second.
    pub speed: f32,
}

/// A man going down, by that sequence from that time on.
#[derive(Clone, Copy)]
pub struct Fall {
    pub sequence: Symbol,
    pub since: f64,
}

impl Skeletons {
    /// Has the entity's bones looked at in each tick, for as long as something moves them.
    pub fn set_moving(&mut self, id: EntityId) -> &mut BoneMotion {
        self.0.entry(id).or_default()
    }

    pub fn stop_slew(&mut self, id: EntityId, bone: usize) {
        if let Some(motion) = self.0.get_mut(&id) {
            motion.slews.retain(|slew| slew.bone != bone);
        }
    }
}

impl BoneMotion {
    /// Moves an entity's bones on by one tick. `playing` has each sequence that it plays, and how many seconds into
    /// that it is. Returns whether anything is still under way. The posture has yet to settle.
    pub fn advance(&mut self, entity: &mut Entity, playing: impl Iterator<Item = (Symbol, f64)>, clock: Clock) -> bool {
        let (posture, blueprint) = entity.posture_mut();
        let mut is_playing = false;
        for (sequence, seconds) in
            playing.filter_map(|(name, seconds)| Some((blueprint.kind.sequences.get(name)?, seconds)))
        {
            posture.show(blueprint, sequence, sequence.frame_at(seconds));
            is_playing = true;
        }
        self.fall = self.fall.filter(|fall| {
            blueprint.kind.sequences.get(fall.sequence).is_some_and(|sequence| {
                let frame = sequence.frame_at(clock.seconds() - fall.since);
                posture.show(blueprint, sequence, frame);
                frame < sequence.last_frame
            })
        });
        self.slews.retain(|slew| {
            let bone = &blueprint.kind.bones[slew.bone];
            let angle = &mut posture.bones[slew.bone].angle;
            let goes_round = bone.joint.is_none_or(|joint| joint.limits.is_none() && !joint.slides);
            let way = if goes_round { shortest_turn(slew.goal - *angle) } else { slew.goal - *angle };
            let step = slew.speed * clock.tick_length();
            *angle = if way.abs() > step { *angle + step.copysign(way) } else { slew.goal };
            way.abs() > step
        });
        is_playing || self.fall.is_some() || !self.slews.is_empty()
    }
}
