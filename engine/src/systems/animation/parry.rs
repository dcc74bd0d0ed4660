//! Parries: which one suits a blow, and whether it stops it.

use brisance_rules::Symbol;
use brisance_rules::vocabulary::VolumeFlags;

use super::animations::Animations;
use super::playback::{Playback, is_within};
use crate::entity::{Entities, Entity, EntityId};
use crate::geometry::Scene;
use crate::model::{MarkerAction, Vec3};
use crate::systems::items::fight_mode;

/// An attacker who is further off, in metres, isn't worth a parry.
const THREAT_RANGE: f32 = 10.0;

/// Whether an entity stops a blow that goes along `heading` and comes from the side `direction`. He has to face it.
/// A parry that is named for one direction fails against another, if he has one for that.
pub fn is_parried(
    animations: &Animations,
    id: EntityId,
    entity: &Entity,
    heading: Vec3,
    direction: char,
    now: f64,
) -> bool {
    let stops = |playback: &Playback| {
        let clip = &playback.clip;
        let stem = clip.name.folded().rsplit_once('_').filter(|(_, own)| own.len() == 1);
        let fitting = stem.map(|(stem, _)| Symbol::new(&format!("{stem}_{direction}")));
        let is_fitting =
            fitting.is_none_or(|fitting| fitting == clip.name || animations.clip(id, entity, fitting).is_none());
        playback.is_running()
            && is_fitting
            && clip.melee.guard.is_some_and(|guard| is_within(guard, playback.position_at(now)))
    };
    (entity.state.pose.rotation * Vec3::x()).dot(&heading) < 0.0 && animations.playbacks(id).iter().any(stops)
}

/// The name of the parry of an entity's fight mode that suits the next blow of the nearest attacker.
pub fn choose_parry(animations: &Animations, id: EntityId, entities: &Entities, scene: &Scene) -> Option<Symbol> {
    let entity = &entities[id];
    let next_blow = |playback: &Playback| {
        playback.markers_ahead().find_map(|marker| match marker.action {
            MarkerAction::Blow(blow) => Some(playback.clip.melee.direction(blow)),
            _ => None,
        })
    };
    let threat = |other: EntityId| {
        let distance = (entities[other].position() - entity.position()).norm();
        Some((distance.to_bits(), animations.playbacks(other).iter().find_map(next_blow)?))
    };
    let near = scene.around(entity.middle().into(), THREAT_RANGE, VolumeFlags::all()).into_iter();
    let others = near.map(|(solid, _)| EntityId::from_bits(solid.owner)).filter(|&other| other != id);
    let direction = others.filter_map(threat).min().map_or('o', |(_, direction)| direction);
    let mode = fight_mode(entity).map_or("fist", Symbol::as_str);
    let names = [direction, 'o'].map(|direction| Symbol::new(&format!("t_{mode}Parade_{direction}")));
    names.into_iter().find_map(|name| animations.clip(id, entity, name)).map(|clip| clip.name)
}
