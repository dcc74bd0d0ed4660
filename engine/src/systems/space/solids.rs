//! Keeping the scene's solids where their entities are, with the flags that are in force.

use std::sync::Arc;

use brisance_rules::compile::Parameter;
use brisance_rules::vocabulary::VolumeFlags;

use super::terrain::Terrains;
use crate::content::Loaded;
use crate::entity::{Entities, Entity, EntityId, FACTS, Marks};
use crate::geometry;
use crate::geometry::{Role, Scene, Solid, SolidId, Surface};
use crate::journal::{Change, Journal};
use crate::model::{ArmorLaw, Ground, Laws, Pose, Vec3};
use crate::physics::{BodyState, Grade, Mobility};

#[derive(Clone)]
pub struct Space {
    pub surface: Surface,
    pub terrains: Arc<Terrains>,
    pub scene: Scene,
    /// The entities that have moved or changed since their terrain and their overlaps were looked at.
    pub displaced: Vec<EntityId>,
    /// The entities that others ride on, and that have moved since those were last brought along.
    pub moved_parents: Vec<EntityId>,
    version: u64,
    /// The number of solids that have the `overlap` flag.
    sensors: usize,
    /// The poses that the scene has yet to be told of. There are none whenever a rule runs.
    new_poses: Vec<(SolidId, geometry::Pose)>,
}

impl Space {
    pub fn new(ground: &Ground, content: &Loaded) -> Self {
        Self {
            surface: Surface::new(ground),
            terrains: Arc::new(Terrains::new(ground, content)),
            scene: Scene::default(),
            displaced: Vec::new(),
            moved_parents: Vec::new(),
            version: 0,
            sensors: 0,
            new_poses: Vec::new(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.displaced.is_empty() && self.moved_parents.is_empty()
    }

    /// A number that grows whenever a rule changes what a round can hit.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Notes that an entity has been put somewhere else, with no motion in between.
    pub fn note_jump(&mut self) {
        self.version += 1;
    }

    pub fn has_sensors(&self) -> bool {
        self.sensors > 0
    }

    /// The height of a point above the ground, or with no ground above z = 0.
    pub fn altitude(&self, point: Vec3) -> f32 {
        point.z - self.surface.height(point.into()).unwrap_or_default()
    }

    /// The solid of a volume, if that volume is in the world.
    pub fn solid(&self, entity: &Entity, volume: usize) -> Option<&Solid> {
        Some(self.scene.get(entity.volumes.get(volume)?.solid?))
    }

    pub fn solids<'a>(&'a self, entity: &'a Entity) -> impl Iterator<Item = &'a Solid> {
        entity.volumes.iter().filter_map(|volume| Some(self.scene.get(volume.solid?)))
    }

    /// Brings a volume's solid into line with its state. Returns the flags that are in force.
    pub fn refresh_solid(&mut self, entities: &mut Entities, laws: &Laws, id: EntityId, index: usize) -> VolumeFlags {
        let entity = &entities[id];
        let flags = flags_in_force(entities, entity, index);
        let was_sensor = self.solid(entity, index).is_some_and(|solid| solid.flags.contains(VolumeFlags::OVERLAP));
        let absorption = match laws.armor {
            _ if entity.kind().is_field() => 0.0,
            ArmorLaw::Absorbs => entity.linkage.parameter(Parameter::BlastAbsorption).unwrap_or_default(),
            _ => entity.kind().volumes[index].traits.armor.thickness.iter().sum(),
        };
        let role = role(entity, laws);
        let mut solid = entity.volumes[index].solid;
        match (solid, flags) {
            (Some(known), Some(flags)) => self.scene.set_traits(known, flags, absorption, role),
            (None, Some(flags)) => {
                let form = entity.blueprint.forms[index].clone();
                let pose = entity.volume_pose(index).into();
                let new = Solid { form, pose, flags, absorption, role, owner: id.to_bits(), volume: index as u32 };
                solid = Some(self.scene.insert(new));
            }
            (_, None) => solid.take().into_iter().for_each(|solid| self.scene.remove(solid)),
        }
        entities[id].volumes[index].solid = solid;
        let in_force = flags.unwrap_or(VolumeFlags::empty());
        self.sensors = self.sensors + usize::from(in_force.contains(VolumeFlags::OVERLAP)) - usize::from(was_sensor);
        self.version += 1;
        in_force
    }

    /// Moves an entity, with its volumes and its riders.
    pub fn move_entity(&mut self, entities: &mut Entities, journal: &mut Journal, id: EntityId, state: BodyState) {
        self.queue_move(entities, journal, id, state);
        self.flush_moves();
    }

    /// The same, but the scene hears of it only at [`Self::flush_moves`], which is faster for many.
    pub fn queue_move(&mut self, entities: &mut Entities, journal: &mut Journal, id: EntityId, state: BodyState) {
        let from = std::mem::replace(&mut entities[id].state, state).pose;
        if from != state.pose {
            journal.write(entities, Change::Moved { entity: id, from: Pose::of(&from), to: Pose::of(&state.pose) });
            let entity = &entities[id];
            self.moved_parents.extend(entity.is(Marks::CARRIES).then_some(id));
            self.queue_volumes(entity, 0..entity.volumes.len());
        }
        self.note_displaced(entities, id);
        for index in 0..entities[id].riders.len() {
            let rider = entities[id].riders[index];
            let offset = entities[rider].link.as_ref().map(|link| link.offset).unwrap_or_default();
            self.queue_move(entities, journal, rider, BodyState { pose: state.pose * offset, ..state });
        }
    }

    /// The same for those volumes of an entity whose bones have moved.
    pub fn queue_posed_volumes(&mut self, entities: &mut Entities, id: EntityId, volumes: &[usize]) {
        self.queue_volumes(&entities[id], volumes.iter().copied());
        self.note_displaced(entities, id);
        self.version += 1;
    }

    #[inline]
    fn queue_volumes(&mut self, entity: &Entity, volumes: impl Iterator<Item = usize>) {
        let new_pose = |index: usize| Some((entity.volumes[index].solid?, entity.volume_pose(index).into()));
        self.new_poses.extend(volumes.filter_map(new_pose));
    }

    pub fn flush_moves(&mut self) {
        self.scene.set_poses(&self.new_poses);
        self.new_poses.clear();
    }

    /// Has an entity's terrain, overlaps and motion looked at in the next review, if any of them can matter.
    #[inline]
    pub fn note_displaced(&mut self, entities: &mut Entities, id: EntityId) {
        let entity = &mut entities[id];
        let is_watched = self.sensors > 0 || entity.is(Marks::OVERLAPPING) || self.terrains.is_patchy();
        let has_motion_events = entity.blueprint.is_vehicle || entity.kind().motion.is_pillar;
        if (is_watched || has_motion_events) && !entity.is(Marks::DISPLACED) {
            entity.marks.insert(Marks::DISPLACED);
            self.displaced.push(id);
        }
    }
}

fn role(entity: &Entity, laws: &Laws) -> Role {
    /// A structure with more volumes is large.
    const FEW_BLOCKS: usize = 200;

    let is_large = entity.volumes.len() > FEW_BLOCKS && entity.blueprint.frame.is_some() && entity.stands();
    // Armour and level logic take blasts with no rule's help, and cargo gives rules a mass to ask for.
    let has_threshold =
        || laws.armor == ArmorLaw::Absorbs && entity.kind().logic.is_none() && entity.kind().cargo.is_empty();
    match entity.grade() {
        Grade::Whole if is_large && has_threshold() => Role::Block { threshold: entity.linkage.blast_threshold() },
        Grade::Whole => Role::Thing,
        Grade::Chip if entity.mobility == Mobility::Free => Role::LooseChip,
        Grade::Chip | Grade::Rubble => Role::Rubble,
    }
}

/// Returns `None` for a volume that isn't in the world at all.
fn flags_in_force(entities: &Entities, entity: &Entity, index: usize) -> Option<VolumeFlags> {
    let mut flags = entity.volumes[index].flags;
    if entity.is(Marks::INACTIVE) || entities.is_so(entity, FACTS.impregnable) {
        flags -= VolumeFlags::BULLET | VolumeFlags::BLAST;
    }
    if entity.is(Marks::INACTIVE) {
        flags -= VolumeFlags::CONTACT;
    }
    (entity.has_volume(index) && !entity.is(Marks::DELETED) && !entity.is_inside()).then_some(flags)
}
