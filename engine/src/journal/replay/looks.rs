//! What an actor looks like: its volumes, its meshes, and the bones that move them.

use std::sync::Arc;

use brisance_rules::vocabulary::VolumeFlags;

use super::data::{Actor, Key, ShownBone, ShownVolume, UnreadMesh};
use super::track::Thinner;
use crate::content::ViewReader;
use crate::entity::{Entity, Marks, Switch};
use crate::model::{Pose, Shape, View};

/// A volume with none of these is a trigger or a marker.
const TANGIBLE: VolumeFlags = VolumeFlags::VISIBLE
    .union(VolumeFlags::BULLET)
    .union(VolumeFlags::BLAST)
    .union(VolumeFlags::CONTACT)
    .union(VolumeFlags::CONTACT_GROUND);

impl Actor {
    /// Notes which of its volumes and meshes have come or gone.
    pub(super) fn note_looks(&mut self, tick: u64, entity: &Entity) {
        if !Arc::ptr_eq(&self.model, &entity.blueprint) {
            self.shown.drain(..).flatten().for_each(|index| self.volumes[index].until = Some(tick));
            self.shown_views.drain(..).flatten().for_each(|index| self.meshes[index].shown.until = Some(tick));
            self.model = entity.blueprint.clone();
            self.first_bone = self.bones.len();
        }
        let new_bones = entity.kind().bones.iter().skip(self.bones.len() - self.first_bone);
        self.bones.extend(new_bones.map(|bone| ShownBone { name: bone.name.as_str(), track: Vec::new() }));
        let is_shown = !entity.is(Marks::DELETED) && entity.is_on(Switch::Visible);
        self.note_volumes(tick, entity, is_shown);
        // A man's mesh is a skin over many bones, so his volumes show his pose better.
        self.note_meshes(tick, entity, is_shown && !self.is_person);
    }

    fn note_volumes(&mut self, tick: u64, entity: &Entity, is_shown: bool) {
        self.shown.resize(entity.volumes.len(), None);
        let wanted = if self.is_field { VolumeFlags::all() } else { TANGIBLE };
        for (index, (shown, volume)) in self.shown.iter_mut().zip(&entity.kind().volumes).enumerate() {
            if !(is_shown && entity.has_volume(index) && entity.volumes[index].flags.intersects(wanted)) {
                shown.take().into_iter().for_each(|index| self.volumes[index].until = Some(tick));
            } else if shown.is_none() {
                *shown = Some(self.volumes.len());
                self.volumes.push(ShownVolume {
                    name: volume.name.as_str(),
                    material: volume.traits.material.as_ref().map(|material| material.name.as_str()),
                    component: volume.component,
                    shape: volume.shape.clone(),
                    pose: Pose::of(&volume.pose),
                    bone: volume.bone.map(|bone| self.first_bone + bone),
                    thickness: Some(volume.traits.armor.thickness),
                    from: tick,
                    until: None,
                    energies: Vec::new(),
                });
            }
        }
    }

    fn note_meshes(&mut self, tick: u64, entity: &Entity, is_shown: bool) {
        let kind = entity.kind();
        self.shown_views.resize(kind.views.len(), None);
        for (index, (shown, view)) in self.shown_views.iter_mut().zip(&*kind.views).enumerate() {
            let Some(bone) = shown_bone(entity, view).filter(|_| is_shown) else {
                shown.take().into_iter().for_each(|index| self.meshes[index].shown.until = Some(tick));
                continue;
            };
            shown.get_or_insert_with(|| {
                let shown = ShownVolume {
                    name: view.bone.as_str(),
                    material: kind.outfit.material.as_ref().map(|material| material.name.as_str()),
                    component: view.component.and_then(|name| kind.component(name)),
                    shape: Shape::Sphere { radius: 0.0 },
                    pose: Pose::of(&kind.bones[bone].pose),
                    bone: Some(self.first_bone + bone),
                    thickness: None,
                    from: tick,
                    until: None,
                    energies: Vec::new(),
                };
                self.meshes.push(UnreadMesh { views: kind.views.clone(), index, shown });
                self.meshes.len() - 1
            });
        }
    }

    /// Notes where the bones are that have something on them.
    pub(super) fn note_posture(&mut self, tick: u64, entity: &Entity, thinner: &mut Thinner) {
        let (kind, Some(posture)) = (entity.kind(), entity.posture()) else { return };
        let volumes = self.volumes.iter().chain(self.meshes.iter().map(|mesh| &mesh.shown));
        let mut bearers: Vec<_> = volumes.filter_map(|volume| volume.bone?.checked_sub(self.first_bone)).collect();
        bearers.sort_unstable();
        bearers.dedup();
        for index in bearers {
            let shift = posture.bone_pose(index).map(|pose| Pose::of(&(pose * kind.bones[index].pose.inverse())));
            let track = &mut self.bones[self.first_bone + index].track;
            if track.is_empty() && shift.is_some() {
                track.push(Key { tick: self.born, pose: Pose::default() });
            }
            thinner.add(track, tick, shift.unwrap_or_default());
        }
    }

    /// Reads its meshes, and puts them among its volumes.
    pub(super) fn read_meshes(&mut self, reader: &mut ViewReader) {
        for UnreadMesh { views, index, shown } in &self.meshes {
            let mesh = reader.mesh(&views[*index]);
            self.volumes.extend(mesh.map(|mesh| ShownVolume { shape: Shape::Mesh(mesh), ..shown.clone() }));
        }
    }
}

/// The bone of a view, unless that is gone or hidden.
fn shown_bone(entity: &Entity, view: &View) -> Option<usize> {
    let kind = entity.kind();
    let bone = entity.bone(view.bone)?;
    let is_hidden = kind.lineage(Some(bone)).any(|bone| entity.outfit().hidden_bones.contains(kind.bones[bone].name));
    (!is_hidden).then_some(bone)
}
