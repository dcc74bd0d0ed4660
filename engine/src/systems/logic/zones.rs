//! Zones: the music, the reverb and the fog at a point.

use crate::entity::Entity;
use crate::model::{Class, Mood, Vec3, Zone};

/// What a level's zones say of one point.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ambience {
    /// The theme of the music zone that has the highest priority here.
    pub music: Option<&'static str>,
    /// Each reverb preset that is heard here, with its weight.
    pub reverbs: Vec<(&'static str, f32)>,
    /// How far one sees through the fog, in metres.
    pub fog_range: Option<f32>,
    /// The fog's red, green and blue, from 0 to 255.
    pub fog_color: Option<[f32; 3]>,
    /// How far things are drawn, in metres.
    pub view_range: Option<f32>,
}

/// The moods of one sort that hold at a point.
#[derive(Default)]
struct Blend {
    /// The moods of the zones that contain the point, with their weights.
    weighted: Vec<(Mood, f32)>,
    /// The mood of the default zone.
    fallback: Option<Mood>,
}

/// Blends the moods of `zones` at a point. Where zones overlap, their weights are shared out, and a default zone has
/// what they leave.
pub fn ambience<'e>(zones: impl Iterator<Item = &'e Entity>, point: Vec3) -> Ambience {
    let [mut music, mut reverb, mut fog, mut far_plane]: [Blend; 4] = Default::default();
    for entity in zones {
        let Some(Class::Zone(zone)) = entity.kind().class() else { continue };
        let blend = match zone.mood {
            Mood::Music { .. } => &mut music,
            Mood::Reverb { .. } => &mut reverb,
            Mood::Fog { .. } => &mut fog,
            Mood::FarPlane(_) => &mut far_plane,
        };
        if zone.is_default {
            blend.fallback = Some(zone.mood);
        } else if let Some(weight) = weight(zone, entity, point) {
            blend.weighted.push((zone.mood, weight));
        }
    }
    let mut ambience = Ambience::default();
    let theme = music.highest_priority().map(|mood| (mood, 1.0));
    let blended = reverb.fading_shares().chain(fog.whole_shares()).chain(far_plane.whole_shares());
    for (mood, share) in theme.into_iter().chain(blended) {
        ambience.add(mood, share);
    }
    ambience
}

impl Ambience {
    fn add(&mut self, mood: Mood, share: f32) {
        match mood {
            Mood::Music { theme, .. } => self.music = Some(theme.as_str()),
            Mood::Reverb { preset, weight } => self.reverbs.push((preset.as_str(), weight * share)),
            Mood::Fog { range, color } => {
                *self.fog_range.get_or_insert_default() += range * share;
                let so_far = Vec3::from(self.fog_color.unwrap_or_default());
                self.fog_color = Some((so_far + Vec3::from(color) * share).into());
            }
            Mood::FarPlane(range) => *self.view_range.get_or_insert_default() += range * share,
        }
    }
}

impl Blend {
    fn highest_priority(&self) -> Option<Mood> {
        let priority = |mood: &Mood| if let Mood::Music { priority, .. } = mood { *priority } else { 0.0 };
        let moods = self.weighted.iter().map(|&(mood, _)| mood);
        moods.max_by(|a, b| priority(a).total_cmp(&priority(b))).or(self.fallback)
    }

    /// Shares that fade toward a zone's edge: into the default zone, or else into nothing.
    fn fading_shares(&self) -> impl Iterator<Item = (Mood, f32)> {
        self.shares_of(self.total_weight().max(1.0))
    }

    /// Shares that add up to 1, even if there is no default zone to fade into.
    fn whole_shares(&self) -> impl Iterator<Item = (Mood, f32)> {
        let total = self.total_weight();
        self.shares_of(if self.fallback.is_some() { total.max(1.0) } else { total })
    }

    fn shares_of(&self, whole: f32) -> impl Iterator<Item = (Mood, f32)> {
        let own = self.weighted.iter().map(move |&(mood, weight)| (mood, weight / whole));
        let rest = self.fallback.map(|mood| (mood, 1.0 - self.total_weight()));
        own.chain(rest).filter(|&(_, share)| share > 0.0)
    }

    fn total_weight(&self) -> f32 {
        self.weighted.iter().map(|(_, weight)| weight).sum()
    }
}

/// A zone's weight at a point: 1 in its core, falling to 0 at its edge. `None` outside it.
fn weight(zone: &Zone, entity: &Entity, point: Vec3) -> Option<f32> {
    let half_extents = Vec3::from(entity.blueprint.forms.first()?.bounds().half_extents());
    let local = entity.volume_pose(0).inverse_transform_point(&point.into()).coords.component_div(&half_extents);
    let distance = if zone.is_ellipsoid { local.norm() } else { local.amax() };
    (distance <= 1.0).then(|| if distance <= zone.core { 1.0 } else { (1.0 - distance) / (1.0 - zone.core) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(shares: impl Iterator<Item = (Mood, f32)>) -> Vec<f32> {
        shares.map(|(_, share)| share).collect()
    }

    #[test]
    fn a_default_zone_has_what_the_others_leave() {
        let mood = Mood::FarPlane(100.0);
        let mut blend = Blend { weighted: vec![(mood, 0.25)], fallback: None };
        assert_eq!(shares(blend.fading_shares()), [0.25]);
        assert_eq!(shares(blend.whole_shares()), [1.0]);
        blend.fallback = Some(mood);
        assert_eq!(shares(blend.whole_shares()), [0.25, 0.75]);
        blend.weighted = vec![(mood, 1.0); 2];
        assert_eq!(shares(blend.whole_shares()), [0.5, 0.5]);
    }
}
