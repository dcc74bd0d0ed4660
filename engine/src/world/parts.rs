//! Volumes, components and bones changing, and the scene and the physics following at once.

use std::sync::Arc;

use brisance_rules::compile::Parameter;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{BoneChange, ComponentChange, ComponentFlags, ComponentState, Event, VolumeFlags};
use brisance_rules::{Symbol, Tags};
use smallvec::SmallVec;

use super::conditions::FACTS;
use super::context::{Context, Part};
use super::entity::{Entity, Marks, VolumeState};
use super::story::Role;
use super::{Change, EntityId, Outcome, World};
use crate::geometry::{Pose, Solid};
use crate::model::{ArmorLaw, Build, Destruction, Volume};
use crate::physics::{ColliderPlan, Grip, Meets, SharedShape, Toucher, mass};

const USUAL_GRIP: Grip = Grip { friction: 1.0, restitution: 0.3 };
/// What a fallen piece lacks on each face, in metres. A span that fitted its gap exactly would wedge in it.
const CRUMBLED_JOINT: f32 = 0.01;

impl World {
    pub(super) fn refresh_volumes(&mut self, id: EntityId) {
        (0..self.entities[id].volumes.len()).for_each(|index| self.refresh_volume(id, index));
        self.refresh_speck(id);
        self.stir(id);
    }

    /// Brings a volume's solid and collider into line with its state.
    pub(super) fn refresh_volume(&mut self, id: EntityId, index: usize) {
        let in_force = self.refresh_solid(id, index);
        self.refresh_collider(id, index, in_force);
        self.scene_version += 1;
        self.review_bearing(id, index);
    }

    /// Returns the flags that are in force.
    pub(super) fn refresh_solid(&mut self, id: EntityId, index: usize) -> VolumeFlags {
        let entity = &self.entities[id];
        let (volume, form) = (&entity.kind().volumes[index], &entity.blueprint.forms[index]);
        let mut solid = entity.volumes[index].solid;
        let flags = self.flags_in_force(entity, index);
        let was_sensor = solid.is_some_and(|solid| self.scene.get(solid).flags.contains(VolumeFlags::OVERLAP));
        let absorption = match self.content.0.laws.armor {
            _ if entity.kind().is_field() => 0.0,
            ArmorLaw::Absorbs => entity.linkage.parameter(Parameter::BlastAbsorption).unwrap_or_default(),
            _ => volume.traits.armor.thickness.iter().sum(),
        };
        let pose = Pose::from(entity.volume_pose(index));
        match (solid, flags) {
            (Some(known), Some(flags)) => self.scene.set_traits(known, flags, absorption),
            (None, Some(flags)) => {
                solid = Some(self.scene.insert(Solid {
                    form: form.clone(),
                    pose,
                    flags,
                    absorption,
                    owner: id.to_bits(),
                    volume: index as u32,
                }));
            }
            (_, None) => solid.take().into_iter().for_each(|solid| self.scene.remove(solid)),
        }
        let in_force = flags.unwrap_or(VolumeFlags::empty());
        self.sensors = self.sensors + usize::from(in_force.contains(VolumeFlags::OVERLAP)) - usize::from(was_sensor);
        self.entities[id].volumes[index].solid = solid;
        in_force
    }

    fn refresh_collider(&mut self, id: EntityId, index: usize, in_force: VolumeFlags) {
        let entity = &self.entities[id];
        let (volume, mut collider) = (&entity.kind().volumes[index], entity.volumes[index].collider);
        let meets = meets(entity, in_force);
        match collider {
            _ if !meets.things && !meets.ground => {
                collider.take().into_iter().for_each(|collider| self.physics.remove_collider(collider))
            }
            Some(known) => self.physics.update_collider(known, grip(entity, Some(volume)), meets),
            None if entity.body.is_none() => self.fixtures.note_new(),
            None => {}
        }
        let lacks_collider = collider.is_none() && entity.body.is_some() && (meets.things || meets.ground);
        self.entities[id].volumes[index].collider = collider;
        if lacks_collider {
            self.add_collider(id, index);
        }
    }

    pub(super) fn add_collider(&mut self, id: EntityId, index: usize) {
        let entity = &self.entities[id];
        let flags = self.flags_in_force(entity, index).unwrap_or(VolumeFlags::empty());
        let plan = collider_plan(entity, id.to_bits(), index as u32, flags);
        self.entities[id].volumes[index].collider = Some(self.physics.add_collider(plan));
    }

    pub(super) fn solids_of(&self, id: EntityId) -> impl Iterator<Item = &Solid> {
        let volumes = self.entities.get(id).into_iter().flat_map(|entity| &entity.volumes);
        volumes.filter_map(|volume| Some(self.scene.get(volume.solid?)))
    }

    /// `None` for a volume that isn't in the world at all.
    fn flags_in_force(&self, entity: &Entity, index: usize) -> Option<VolumeFlags> {
        let is_inside = entity.link.as_ref().is_some_and(|link| !link.is_exposed);
        let mut flags = entity.volumes[index].flags;
        if entity.is(Marks::INACTIVE) || self.is_so(entity, FACTS.impregnable) {
            flags -= VolumeFlags::BULLET | VolumeFlags::BLAST;
        }
        if entity.is(Marks::INACTIVE) {
            flags -= VolumeFlags::CONTACT;
        }
        (entity.has_volume(index) && !entity.is(Marks::DELETED) && !is_inside).then_some(flags)
    }

    /// A body with no volumes would fall for ever, so it gets a small ball that only the ground meets.
    fn refresh_speck(&mut self, id: EntityId) {
        let entity = &mut self.entities[id];
        if entity.body.is_some() && entity.rare().speck.is_none() && entity.present_volumes().next().is_none() {
            let plan = ColliderPlan {
                toucher: Toucher { owner: id.to_bits(), volume: u32::MAX },
                shape: SharedShape::ball(mass::SPECK_RADIUS),
                pose: Pose::translation(0.0, 0.0, mass::SPECK_RADIUS),
                body: entity.body,
                grip: grip(entity, None),
                meets: Meets { things: false, ground: true },
            };
            entity.rare_mut().speck = Some(self.physics.add_collider(plan));
            // Nothing else would stop a ball from rolling on.
            entity.body.into_iter().for_each(|body| self.physics.lock_rotation(body));
        }
    }

    pub(super) fn switch_volumes(&mut self, tags: Option<&Tags>, flags: VolumeFlags, on: bool, context: &Context) {
        let Some(tags) = tags else {
            return self
                .volume_in(context)
                .into_iter()
                .for_each(|(owner, index)| self.switch_volume(owner, index, flags, on));
        };
        for index in 0..self.entities[context.target].volumes.len() {
            if self.entities[context.target].kind().volumes[index].traits.tags.contains_all(tags) {
                self.switch_volume(context.target, index, flags, on);
            }
        }
    }

    pub(super) fn switch_volume(&mut self, id: EntityId, index: usize, flags: VolumeFlags, on: bool) {
        let known = self.entities[id].volumes[index].flags;
        self.set_volume_flags(id, index, if on { known | flags } else { known - flags });
    }

    fn set_volume_flags(&mut self, id: EntityId, index: usize, flags: VolumeFlags) {
        let entity = &mut self.entities[id];
        let volume = entity.kind().volumes[index].name;
        if entity.volumes[index].flags != flags && volume.folded() != "ram" {
            entity.volumes[index].flags = flags;
            if entity.has_volume(index) {
                self.journal.tell(|| Change::Volume { entity: id, volume: volume.as_str(), flags });
            }
            self.refresh_volume(id, index);
            self.stir(id);
        }
    }

    pub(super) fn restore_volumes(&mut self, id: EntityId) {
        for index in 0..self.entities[id].volumes.len() {
            self.set_volume_flags(id, index, self.entities[id].kind().volumes[index].traits.flags);
        }
    }

    pub(super) fn switch_areas(&mut self, id: EntityId, tags: &Tags, on: bool) {
        let entity = &mut self.entities[id];
        let blueprint = entity.blueprint.clone();
        let areas = blueprint.kind.areas.iter().map(|area| (area.name, &area.tags));
        let volumes = blueprint.kind.volumes.iter().map(|volume| (volume.name, &volume.traits.tags));
        for (name, _) in areas.chain(volumes).filter(|(_, known)| known.contains_all(tags)) {
            entity.rare_mut().closed_areas.set(name, !on);
        }
        self.journal.tell(|| Change::Obstacles { entity: id });
    }

    pub(super) fn change_components(
        &mut self,
        tags: Option<&Tags>,
        change: ComponentChange,
        context: &Context,
    ) -> Outcome {
        let Some(tags) = tags else {
            return self
                .component_in(context)
                .map_or(Ok(()), |(owner, index)| self.change_component(owner, index, change, context));
        };
        let components = self.entities[context.target].kind().components.iter().enumerate();
        let tagged: SmallVec<[_; 8]> =
            components.filter(|(_, known)| known.tags.contains_all(tags)).map(|(index, _)| index).collect();
        let context = Context { is_batch: true, ..context.clone() };
        tagged.into_iter().try_for_each(|index| self.change_component(context.target, index, change, &context))
    }

    pub(super) fn change_component(
        &mut self,
        id: EntityId,
        index: usize,
        change: ComponentChange,
        cause: &Context,
    ) -> Outcome {
        use ComponentState::{Broken, Destroyed, Work};

        let laws = &self.content.0.laws;
        let entity = &mut self.entities[id];
        let flags = &mut entity.components[index].flags;
        let before = flags.state();
        match change {
            ComponentChange::Switch(switched, on) => flags.set(switched, on),
            ComponentChange::Become(Broken) => flags.remove(ComponentFlags::WORK),
            ComponentChange::Become(Destroyed) => flags.remove(ComponentFlags::WORK | ComponentFlags::REPAIR),
            ComponentChange::Become(Work) if before == Destroyed && !laws.repairs_destroyed => {}
            ComponentChange::Become(Work) if before != Work => {
                flags.insert(ComponentFlags::WORK | ComponentFlags::REPAIR)
            }
            ComponentChange::Become(Work) => {}
        }
        let after = flags.state();
        let events: &[Event] = match (before, after, laws.destruction) {
            _ if before == after => return Ok(()),
            (_, Work, _) => &[Event::REPAIR],
            (Work, Destroyed, Destruction::BreaksAgain) => &[Event::BREAK, Event::BREAK],
            (_, Destroyed, Destruction::Destroys) if before == Work => &[Event::BREAK, Event::DESTROY],
            (_, Destroyed, Destruction::Destroys) => &[Event::DESTROY],
            (Work, ..) | (Broken, _, Destruction::BreaksAgain) => &[Event::BREAK],
            _ => &[],
        };
        let name = entity.kind().components[index].name;
        self.show_component(id, index, after);
        self.narrate(Role::Fate, Some(id), |_| {
            format!("{name} is {}", if after == Work { "repaired" } else { after.as_str() })
        });
        let component = Some(Part { owner: id, index: index as u32, name, digest: 0 });
        let context = Context { target: id, component, terrain: None, ..cause.clone() };
        events.iter().try_for_each(|&event| self.fire(event, &context))
    }

    /// Gives a component the look of its state. A repair also mends its armour.
    fn show_component(&mut self, id: EntityId, index: usize, state: ComponentState) {
        let entity = &mut self.entities[id];
        let (look, name) = (entity.blueprint.look(index, state), entity.kind().components[index].name);
        if state == ComponentState::Work {
            entity.components[index].damage = 0.0;
            let own = entity
                .volumes
                .iter_mut()
                .zip(&entity.blueprint.kind.volumes)
                .filter(|(_, known)| known.component == Some(index));
            own.for_each(|(volume, _)| (volume.wear, volume.spots) = Default::default());
        }
        self.journal.tell(|| Change::Look { entity: id, component: name.as_str(), state });
        if std::mem::replace(&mut entity.components[index].look, look) != look {
            self.refresh_volumes(id);
        }
    }

    pub(super) fn change_bone(&mut self, name: Option<Symbol>, change: BoneChange, context: &Context) -> Outcome {
        let of_volume = || self.volume_in(context).and_then(|(owner, index)| self.bone_of_volume(owner, index));
        let (id, name) = (context.target, name.or(context.bone).or_else(of_volume));
        let entity = &mut self.entities[id];
        let Some((name, bone)) = name.and_then(|name| Some((name, entity.bone(name)?))) else { return Ok(()) };
        let (blueprint, is_shown) = (entity.blueprint.clone(), change == BoneChange::Show);
        let roots: SmallVec<[_; 4]> = match change {
            BoneChange::Show | BoneChange::Hide => {
                entity.rare_mut().hidden_bones.set(name, !is_shown);
                self.journal.tell(|| Change::Bone { entity: id, bone: name.as_str(), is_shown });
                return Ok(());
            }
            BoneChange::Cut => [bone].into_iter().collect(),
            BoneChange::Truncate => (0..blueprint.kind.bones.len())
                .filter(|&child| blueprint.kind.bones[child].parent == Some(bone))
                .collect(),
        };
        roots.into_iter().try_for_each(|root| {
            self.journal.tell(|| Change::Bone { entity: id, bone: blueprint.kind.bones[root].name.as_str(), is_shown });
            self.lose(id, Some(root), &[])
        })
    }

    /// Takes away a bone with all that hangs on it, and further volumes.
    pub(super) fn lose(&mut self, id: EntityId, root: Option<usize>, volumes: &[usize]) -> Outcome {
        let entity = &mut self.entities[id];
        let blueprint = entity.blueprint.clone();
        let kind = &blueprint.kind;
        for (index, state) in entity.volumes.iter_mut().enumerate() {
            state.is_lost |= volumes.contains(&index) || kind.hangs_on(kind.volumes[index].bone, root);
        }
        let lost = (0..kind.bones.len()).filter(|&bone| kind.hangs_on(Some(bone), root));
        entity.rare_mut().lost_bones.extend(lost.map(|bone| kind.bones[bone].name));
        self.refresh_volumes(id);
        let lost_bones = &self.entities[id].rare().lost_bones;
        let unseated = self.occupants(id).filter(|(_, seat)| seat.bone.is_some_and(|bone| lost_bones.contains(bone)));
        unseated.map(|(rider, _)| rider).collect::<Vec<_>>().into_iter().try_for_each(|rider| self.unlink(rider))
    }

    pub(super) fn set_skeleton(&mut self, id: EntityId, ending: Symbol, site: Site) {
        let name = Symbol::new(&format!("{}{ending}", self.entities[id].kind().name));
        let Some(model) = self.find_kind(name) else {
            let missing = || {
                self.content
                    .0
                    .catalog
                    .unknown_kind(name)
                    .at(site.place().clone())
                    .help("the entity keeps its model".to_owned())
            };
            return self.journal.warn("unknown-kind", name, missing);
        };
        for index in 0..self.entities[id].volumes.len() {
            self.entities[id].volumes[index].is_lost = true;
            self.refresh_volume(id, index);
        }
        let blueprint = self.blueprint_of(self.entities[id].kind().with_model_of(&model.kind));
        let entity = &mut self.entities[id];
        let old = std::mem::replace(&mut entity.blueprint, Arc::clone(&blueprint));
        entity.volumes = VolumeState::all_of(&blueprint.kind);
        entity.components.iter_mut().for_each(|component| component.look = ComponentState::Work);
        entity.rare_mut().lost_bones = Tags::default();
        let renumber = |index: u32| {
            blueprint
                .kind
                .volumes
                .iter()
                .position(|new| Some(new.name) == old.kind.volumes.get(index as usize).map(|old| old.name))
        };
        self.blasts.renumber_volumes(id, renumber);
        self.journal.tell(|| Change::Model { entity: id, kind: name.as_str() });
        self.erect(id);
        self.refresh_volumes(id);
    }

    pub(super) fn break_window(&mut self, context: &Context) -> Outcome {
        let Some((id, building)) = context.effector.zip(self.effector_of(context)) else { return Ok(()) };
        let distance = |index: &usize| {
            (building.volume_pose(*index).translation.vector - self.entities[context.target].position()).norm()
        };
        let windows =
            building.present_volumes().filter(|&index| building.volumes[index].flags.contains(VolumeFlags::WINDOW));
        let Some(nearest) = windows.min_by(|a, b| distance(a).total_cmp(&distance(b))) else { return Ok(()) };
        let mut inner = context.between(id, context.target);
        inner.point_at(id, building, nearest);
        self.switch_volume(id, nearest, VolumeFlags::all(), false);
        self.fire(Event::BREAK_WINDOW, &inner)
    }
}

/// The collider of a volume while it has those flags.
pub fn collider_plan(entity: &Entity, owner: u64, volume: u32, flags: VolumeFlags) -> ColliderPlan {
    let index = volume as usize;
    let (known, form) = (&entity.kind().volumes[index], &entity.blueprint.forms[index]);
    let (shape, offset) = match entity.kind().build {
        Build::Fallen => form.inset(CRUMBLED_JOINT).collider(true),
        _ => form.collider(entity.mass.is_some()),
    };
    ColliderPlan {
        toucher: Toucher { owner, volume },
        shape,
        pose: Pose::from(if entity.body.is_some() { known.pose } else { entity.volume_pose(index) }) * offset,
        body: entity.body,
        grip: grip(entity, Some(known)),
        meets: meets(entity, flags),
    }
}

/// A pattern's parameter comes before the material's.
fn grip(entity: &Entity, volume: Option<&Volume>) -> Grip {
    let material = volume.and_then(|volume| volume.traits.material.as_ref());
    Grip {
        friction: entity
            .linkage
            .parameter(Parameter::Friction)
            .or_else(|| material?.friction)
            .unwrap_or(USUAL_GRIP.friction),
        restitution: entity
            .linkage
            .parameter(Parameter::Restitution)
            .or_else(|| material?.restitution)
            .unwrap_or(USUAL_GRIP.restitution),
    }
}

fn meets(entity: &Entity, flags: VolumeFlags) -> Meets {
    let has = |flag| entity.link.is_none() && flags.contains(flag);
    Meets { things: has(VolumeFlags::CONTACT), ground: has(VolumeFlags::CONTACT_GROUND) && entity.body.is_some() }
}
