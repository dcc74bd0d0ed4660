//! Zones: what holds at a point.

use crate::model::{Class, Mood, Vec3, Zone};
use crate::world::World;
use crate::world::entity::Entity;

/// What a level's zones say of one point.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ambience {
    /// The theme of the music zone that has the highest priority here.
    pub music: Option<&'static str>,
    /// Each preset that is heard here, with its weight.
    pub reverbs: Vec<(&'static str, f32)>,
    /// How far one sees through the fog, in metres.
    pub fog_range: Option<f32>,
    /// Red, green and blue, from 0 to 255.
    pub fog_color: Option<[f32; 3]>,
    /// How far things are drawn, in metres.
    pub view_range: Option<f32>,
}

/// Moods of one sort with their weights, and that of the default zone.
#[derive(Default)]
struct Blend {
    zones: Vec<(Mood, f32)>,
    fallback: Option<Mood>,
}

impl World {
    /// What the music, reverb and fog zones say of a point. Where zones overlap, their weights are
    /// shared out, and a default zone has what they leave.
    pub fn ambience(&self, point: [f32; 3]) -> Ambience {
        let [mut music, mut reverb, mut fog, mut far]: [Blend; 4] = Default::default();
        for entity in
            self.level.zones.iter().filter_map(|&id| self.entities.get(id)).filter(|entity| !entity.is_disabled())
        {
            let Some(Class::Zone(zone)) = entity.kind().class() else { continue };
            let blend = match zone.mood {
                Mood::Music { .. } => &mut music,
                Mood::Reverb { .. } => &mut reverb,
                Mood::Fog { .. } => &mut fog,
                Mood::FarPlane(_) => &mut far,
            };
            match zone.is_default {
                true => blend.fallback = Some(zone.mood),
                false => blend.zones.extend(weight(zone, entity, point.into()).map(|weight| (zone.mood, weight))),
            }
        }
        let priority = |mood: &Mood| if let Mood::Music { priority, .. } = mood { *priority } else { 0.0 };
        let loudest = music.zones.iter().map(|&(mood, _)| mood).max_by(|a, b| priority(a).total_cmp(&priority(b)));
        let mut ambience = Ambience::default();
        let shares = loudest.or(music.fallback).map(|mood| (mood, 1.0)).into_iter();
        for (mood, share) in shares.chain(reverb.shares(false)).chain(fog.shares(true)).chain(far.shares(true)) {
            match mood {
                Mood::Music { theme, .. } => ambience.music = Some(theme.as_str()),
                Mood::Reverb { preset, weight } => ambience.reverbs.push((preset.as_str(), weight * share)),
                Mood::Fog { range, color } => {
                    *ambience.fog_range.get_or_insert_default() += range * share;
                    ambience.fog_color =
                        Some((Vec3::from(ambience.fog_color.unwrap_or_default()) + Vec3::from(color) * share).into());
                }
                Mood::FarPlane(range) => *ambience.view_range.get_or_insert_default() += range * share,
            }
        }
        ambience
    }
}

impl Blend {
    /// With `is_whole` they add up to 1, even if there is no default to fade into.
    fn shares(self, is_whole: bool) -> impl Iterator<Item = (Mood, f32)> {
        let sum: f32 = self.zones.iter().map(|(_, weight)| weight).sum();
        let total = if is_whole && self.fallback.is_none() { sum } else { sum.max(1.0) };
        let own = self.zones.into_iter().map(move |(mood, weight)| (mood, weight / total));
        own.chain(self.fallback.map(|mood| (mood, 1.0 - sum))).filter(|&(_, share)| share > 0.0)
    }
}

/// From 1 in its core to 0 at its edge; `None` outside.
fn weight(zone: &Zone, entity: &Entity, point: Vec3) -> Option<f32> {
    let half = Vec3::from(entity.blueprint.forms.first()?.bounds().half_extents());
    let local = entity.volume_pose(0).inverse_transform_point(&point.into()).coords.component_div(&half);
    let out = if zone.is_ellipsoid { local.norm() } else { local.amax() };
    (out <= 1.0).then(|| if out <= zone.core { 1.0 } else { (1.0 - out) / (1.0 - zone.core) })
}
