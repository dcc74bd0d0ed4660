//! What a blow meets. A script has no skeletal motion, so a limb strikes straight ahead.

use brisance_rules::Symbol;
use brisance_rules::vocabulary::VolumeFlags;

use crate::entity::{Entities, Entity, EntityId, Impact};
use crate::geometry::{Form, Scene, Solid, Vector};
use crate::model::{Arm, Isometry, Melee, Vec3, isometry};
use crate::systems::items::{LEFT_HAND, RIGHT_HAND, item_in};

/// The reach in metres, and the damage, of a limb of which nothing is said.
const USUAL_REACH: f32 = 1.0;
const USUAL_DAMAGE: f32 = 20.0;
/// The radius of a limb whose bone has no volume, in metres.
const FIST: f32 = 0.15;

/// Where a limb meets a volume.
pub struct Blow {
    pub victim: EntityId,
    pub volume: usize,
    pub impact: Impact,
    /// The weapon in the limb, or else the limb.
    pub name: Symbol,
    pub damage: f32,
    distance: f32,
}

/// The first volume of another entity that one of a clip's limbs meets.
pub fn aim_blow(entities: &Entities, scene: &Scene, id: EntityId, melee: &Melee) -> Option<Blow> {
    let right_hand = [RIGHT_HAND.into()];
    let limbs = if melee.limbs.is_empty() { &right_hand[..] } else { &melee.limbs };
    let blow = limbs
        .iter()
        .filter_map(|&limb| reach_out(entities, scene, id, limb))
        .min_by_key(|blow| blow.distance.to_bits())?;
    Some(Blow { damage: (blow.damage * melee.factor.unwrap_or(1.0)).min(f32::MAX), ..blow })
}

/// The pose of a limb's bone, or without one that of the entity's middle.
pub fn limb_pose(entity: &Entity, limb: Symbol) -> Isometry {
    let bone = limb_bone(entity, limb).map(|bone| entity.state.pose * entity.kind().bones[bone].pose);
    bone.unwrap_or_else(|| isometry(entity.middle(), entity.state.pose.rotation))
}

fn limb_bone(entity: &Entity, limb: Symbol) -> Option<usize> {
    let of_soldier = match &*limb.as_str().to_uppercase() {
        RIGHT_HAND | "BIP01 R HAND" => "handr",
        LEFT_HAND | "BIP01 L HAND" => "handl",
        "BIP01 HEAD" => "head",
        _ => "",
    };
    let stated = entity.kind().repertoire.arm(limb).and_then(|arm| arm.bone);
    stated.into_iter().chain([limb, of_soldier.into()]).find_map(|bone| entity.bone(bone))
}

/// The volume on a limb's bone, or else a fist.
fn probe(id: EntityId, entity: &Entity, limb: Symbol) -> Solid {
    let bone = limb_bone(entity, limb);
    let (form, pose) =
        match entity.present_volumes().find(|&index| bone.is_some() && entity.kind().volumes[index].bone == bone) {
            Some(index) => (entity.blueprint.forms[index].clone(), entity.volume_pose(index)),
            None => (Form::Capsule { radius: FIST, half_length: 0.0 }, limb_pose(entity, limb)),
        };
    Solid { owner: id.to_bits(), ..Solid::probe(form, pose.into()) }
}

/// What one limb meets within its reach, or within that of the weapon in it.
fn reach_out(entities: &Entities, scene: &Scene, id: EntityId, limb: Symbol) -> Option<Blow> {
    let entity = &entities[id];
    let weapon = item_in(entity, limb);
    let arms = [weapon, Some(limb)].map(|name| entity.kind().repertoire.arm(name?));
    let stated = |figure: fn(&Arm) -> Option<f32>| arms.into_iter().flatten().find_map(figure);
    let reach = stated(|arm| arm.reach).unwrap_or(USUAL_REACH);
    let damage = stated(|arm| arm.damage).unwrap_or(USUAL_DAMAGE);
    let direction = entity.state.pose.rotation * Vec3::x();
    let probe = probe(id, entity, limb);
    let blow = |other: &Solid| {
        let victim = EntityId::from_bits(other.owner);
        if entities[victim].kind().is_field() || entity.link.as_ref().is_some_and(|link| link.carrier == victim) {
            return None;
        }
        let (share, point, normal) = probe.sweep(Vector::from(direction * reach), other)?;
        let impact = Impact { position: point.into(), direction, normal: normal.into() };
        Some(Blow {
            victim,
            volume: other.volume as usize,
            impact,
            name: weapon.unwrap_or(limb),
            damage,
            distance: share * reach,
        })
    };
    scene
        .near(&probe, reach, VolumeFlags::BULLET)
        .filter_map(blow)
        .min_by_key(|blow| (blow.distance.to_bits(), blow.victim, blow.volume))
}
