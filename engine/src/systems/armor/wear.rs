//! Rounds wearing armour out, as they do in Assault Squad 2.

use crate::ballistics::Plate;
use crate::entity::Entity;
use crate::model::{Round, Traits, Vec3};

/// The number of worn spots that one volume remembers. The least worn makes way.
const MAX_SPOTS: usize = 32;

/// Wears a volume by a round that has met it at `point`, passing or not. Returns whether that has worn it through.
pub fn wear_by_round(
    entity: &mut Entity,
    index: usize,
    round: &Round,
    plate: &Plate,
    penetration: f32,
    point: Vec3,
) -> bool {
    let Traits { armor, material, .. } = &entity.blueprint.kind.volumes[index].traits;
    let wear = plate.wear(armor, material.as_deref(), penetration, round);
    if wear == 0.0 {
        return false;
    }
    // A spot stays on its plate when that turns.
    let at_rest = entity.kind().volumes[index].pose * entity.volume_pose(index).inverse_transform_point(&point.into());
    let state = &mut entity.volumes[index];
    match material.as_ref().map(|material| material.wear_radius) {
        Some(radius) if radius.is_finite() && !armor.whole_wound => {
            let spot = spot_near(&mut state.spots, at_rest.coords, radius);
            *spot += wear;
            *spot + state.wear >= 1.0
        }
        _ => {
            state.wear = (state.wear + wear).min(1.0);
            state.wear >= 1.0
        }
    }
}

/// The wear of the spot within `radius` of `point`, which is added if there is none.
fn spot_near(spots: &mut Vec<(Vec3, f32)>, point: Vec3, radius: f32) -> &mut f32 {
    let index = spots.iter().position(|(known, _)| (known - point).norm() <= radius).unwrap_or_else(|| {
        if spots.len() == MAX_SPOTS {
            spots.sort_by(|a, b| b.1.total_cmp(&a.1));
            spots.pop();
        }
        spots.push((point, 0.0));
        spots.len() - 1
    });
    &mut spots[index].1
}
