//! Blows, combos and parries. A script has no skeletal motion, so a limb strikes straight ahead.

use brisance_rules::Symbol;
use brisance_rules::vocabulary::{Event, VolumeFlags};

use super::items::{LEFT_HAND, RIGHT_HAND};
use super::{EPSILON, Playback};
use crate::geometry::{Form, Solid, Vector};
use crate::model::{Arm, Clip, Deed, Isometry, Vec3, isometry};
use crate::world::context::{Context, Impact};
use crate::world::entity::Marks;
use crate::world::{EntityId, Outcome, World};

/// Of a limb of which nothing is said, in metres and in health.
const USUAL_REACH: f32 = 1.0;
const USUAL_DAMAGE: f32 = 20.0;
/// The radius of a limb whose bone has no volume, in metres.
const FIST: f32 = 0.15;
/// An attacker who is further off, in metres, isn't worth a parry.
const THREAT_RANGE: f32 = 10.0;

/// Where a limb meets a volume.
struct Touch {
    distance: f32,
    victim: EntityId,
    volume: usize,
    impact: Impact,
    limb: Symbol,
    damage: f32,
}

impl World {
    fn limb_bone(&self, id: EntityId, limb: Symbol) -> Option<usize> {
        let entity = &self.entities[id];
        let of_soldier = match &*limb.as_str().to_uppercase() {
            RIGHT_HAND | "BIP01 R HAND" => "handr",
            LEFT_HAND | "BIP01 L HAND" => "handl",
            "BIP01 HEAD" => "head",
            _ => "",
        };
        let stated = entity.kind().repertoire.arm(limb).and_then(|arm| arm.bone);
        stated.into_iter().chain([limb, of_soldier.into()]).find_map(|bone| entity.bone(bone))
    }

    /// Without a bone, the entity's middle.
    pub(super) fn limb_pose(&self, id: EntityId, limb: Symbol) -> Isometry {
        let entity = &self.entities[id];
        let bone = self.limb_bone(id, limb).map(|bone| entity.state.pose * entity.kind().bones[bone].pose);
        bone.unwrap_or_else(|| isometry(entity.middle(), entity.state.pose.rotation))
    }

    /// The first volume of another that a limb meets within its reach, or that of the weapon in it.
    fn reach_out(&self, id: EntityId, limb: Symbol) -> Option<Touch> {
        let (entity, bone) = (&self.entities[id], self.limb_bone(id, limb));
        let arms = [self.in_slot(id, limb), Some(limb)].map(|name| entity.kind().repertoire.arm(name?));
        let stated = |figure: fn(&Arm) -> Option<f32>| arms.into_iter().flatten().find_map(figure);
        let (reach, direction) =
            (stated(|arm| arm.reach).unwrap_or(USUAL_REACH), entity.state.pose.rotation * Vec3::x());
        let own = entity.present_volumes().find(|&index| bone.is_some() && entity.kind().volumes[index].bone == bone);
        let (form, pose) = match own {
            Some(index) => (entity.blueprint.forms[index].clone(), entity.volume_pose(index)),
            None => (Form::Capsule { radius: FIST, half_length: 0.0 }, self.limb_pose(id, limb)),
        };
        let probe = Solid {
            form,
            pose: pose.into(),
            flags: VolumeFlags::all(),
            absorption: 0.0,
            owner: id.to_bits(),
            volume: 0,
        };
        let touch = |other: &Solid| {
            let victim =
                Some(EntityId::from_bits(other.owner)).filter(|&victim| !self.entities[victim].kind().is_field())?;
            entity.link.as_ref().is_none_or(|link| link.carrier != victim).then_some(())?;
            let (share, point, normal) = probe.sweep(Vector::from(direction * reach), other)?;
            let impact = Impact { position: point.into(), direction, normal: normal.into() };
            let damage = stated(|arm| arm.damage).unwrap_or(USUAL_DAMAGE);
            Some(Touch { distance: share * reach, victim, volume: other.volume as usize, impact, limb, damage })
        };
        self.scene
            .near(&probe, reach, VolumeFlags::BULLET)
            .filter_map(touch)
            .min_by_key(|touch| (touch.distance.to_bits(), touch.victim, touch.volume))
    }

    pub(super) fn strike(&mut self, id: EntityId, clip: &Clip, blow: usize) -> Outcome {
        let limbs = if clip.melee.limbs.is_empty() { vec![RIGHT_HAND.into()] } else { clip.melee.limbs.clone() };
        let touches = limbs.into_iter().filter_map(|limb| self.reach_out(id, limb));
        let Some(Touch { victim, volume, impact, limb, damage, .. }) =
            touches.min_by_key(|touch| touch.distance.to_bits())
        else {
            return Ok(());
        };
        let damage = (damage * clip.melee.factor.unwrap_or(1.0)).min(f32::MAX);
        let name = Some(self.in_slot(id, limb).unwrap_or(limb));
        let own =
            Context { effector: Some(victim), value: Some(damage), name, impact: Some(impact), ..Context::of(id) };
        let mut theirs = own.between(victim, id);
        theirs.point_at(victim, &self.entities[victim], volume);
        self.journal.mix(victim.to_bits());
        if self.parries(victim, impact.direction, clip.melee.direction(blow)) {
            return self.fire(Event::PARRIED, &own).and_then(|()| self.fire(Event::PARRY, &theirs));
        }
        let entity = &mut self.entities[victim];
        (entity.attacker, entity.hits) = (Some(id), entity.hits + 1);
        self.raise_with_twin(Event::BLOW, &own)?;
        if self.is_live(victim) {
            self.raise_with_twin(Event::BLOW_OPPONENT, &theirs)?;
            self.damage_object(victim, damage, Some(id));
        }
        Ok(())
    }

    /// He has to face the blow. A parry that is named for one direction fails against another, if he has one for that.
    fn parries(&self, id: EntityId, heading: Vec3, direction: char) -> bool {
        let (entity, now) = (&self.entities[id], self.time());
        let stops = |playback: &Playback| {
            let is_timely = |[from, to]: [f64; 2]| (from - EPSILON..=to + EPSILON).contains(&playback.position_at(now));
            let fitting = playback
                .clip
                .name
                .folded()
                .rsplit_once('_')
                .filter(|(_, own)| own.len() == 1)
                .map(|(stem, _)| Symbol::new(&format!("{stem}_{direction}")));
            let is_fitting =
                fitting.is_none_or(|fitting| fitting == playback.clip.name || self.clip(id, fitting).is_none());
            playback.rate > 0.0 && playback.clip.melee.guard.is_some_and(is_timely) && is_fitting
        };
        (entity.state.pose.rotation * Vec3::x()).dot(&heading) < 0.0 && entity.rare().animations.iter().any(stops)
    }

    /// Plays the parry of its fight mode that suits the next blow of the nearest attacker.
    pub(in crate::world) fn parry(&mut self, id: EntityId) -> Outcome {
        let entity = &self.entities[id];
        let next_blow = |playback: &Playback| {
            let mut markers = playback.clip.markers.iter().skip(playback.passed);
            markers.find_map(|(_, marker)| {
                if let Deed::Blow(blow) = marker.deed { Some(playback.clip.melee.direction(blow)) } else { None }
            })
        };
        let near = self.scene.around(entity.middle().into(), THREAT_RANGE, VolumeFlags::all()).into_iter();
        let others = near
            .filter(|(solid, _)| solid.owner != id.to_bits())
            .map(|(solid, _)| &self.entities[EntityId::from_bits(solid.owner)]);
        let threats = others.filter_map(|other| {
            Some((
                (other.position() - entity.position()).norm().to_bits(),
                other.rare().animations.iter().find_map(next_blow)?,
            ))
        });
        let (direction, mode) =
            (threats.min().map_or('o', |(_, direction)| direction), entity.stored("fight_mode".into()));
        let names = [direction, 'o']
            .map(|direction| Symbol::new(&format!("t_{}Parade_{direction}", mode.map_or("fist", Symbol::as_str))));
        let clip = names.into_iter().find_map(|name| self.clip(id, name)).filter(|_| !entity.is(Marks::DEAD));
        clip.map_or(Ok(()), |clip| self.animate_by_name(id, clip.name, true))
    }

    /// A press within a window lets a combo go on. A window may outlast its hit's end, and then takes the combo up again.
    pub(in crate::world) fn press_combo(&mut self, id: EntityId) -> Outcome {
        let now = self.time();
        let press = |playback: &mut Playback| {
            let is_open = |&[from, to]: &[f64; 2]| {
                (from - EPSILON..=to + EPSILON).contains(&(playback.position + playback.rate * (now - playback.since)))
            };
            let window = playback.clip.melee.windows.iter().position(is_open);
            playback.presses |= window.map_or(0, |window| 1 << window);
            window
        };
        let rare = self.entities[id].rare_mut();
        rare.animations.iter_mut().for_each(|playback| _ = press(playback));
        let Some(mut cut) = rare.cut_combo.take().filter(|cut| {
            rare.animations.iter().all(|other| {
                other.clip.layer != cut.clip.layer || Some(other.clip.name) == cut.clip.next && !other.clip.is_attack()
            })
        }) else {
            return Ok(());
        };
        let was_cut_at = |window: usize| matches!(cut.clip.markers.get(cut.passed - 1), Some((_, marker)) if matches!(marker.deed, Deed::ComboEnd(blow) if blow == window));
        if !press(&mut cut.clone()).is_some_and(was_cut_at) || self.entities[id].is(Marks::DEAD) {
            return Ok(());
        }
        press(&mut cut);
        let rival = self.take_playback(id, |other| other.layer == cut.clip.layer);
        self.perform(id, *cut);
        rival.map_or(Ok(()), |rival| self.break_off(id, &rival, None))
    }
}
