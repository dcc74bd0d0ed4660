//! Reading an entity's state.

use brisance_rules::Symbol;
use brisance_rules::vocabulary::{ComponentState, Side, VolumeFlags};

use crate::entity::{Entity, EntityId, Marks, Value};
use crate::model::{Isometry, Kind, Pose, Shape};
use crate::world::World;

/// One entity of a world, to read.
#[derive(Clone, Copy)]
pub struct EntityRef<'w> {
    pub(super) world: &'w World,
    id: EntityId,
    pub(super) entity: &'w Entity,
}

/// One volume of an entity, as it is now.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct VolumeRef<'w> {
    /// Its place among the volumes of its kind, which tells apart those of one name.
    pub index: usize,
    /// Its name, which is also its first tag.
    pub name: &'static str,
    /// Its shape about its own origin.
    pub shape: &'w Shape,
    /// Its pose in the world's frame, or for a kind's volume in the entity's.
    pub pose: Pose,
    /// What it takes part in.
    pub flags: VolumeFlags,
    /// The bone that it is on.
    pub bone: Option<&'static str>,
    /// The component that it is part of.
    pub component: Option<&'static str>,
    thickness: [f32; 6],
}

impl<'w> VolumeRef<'w> {
    pub(super) fn new(kind: &'w Kind, index: usize, pose: &Isometry, flags: VolumeFlags) -> Self {
        let volume = &kind.volumes[index];
        Self {
            index,
            name: volume.name.as_str(),
            shape: &volume.shape,
            pose: Pose::of(pose),
            flags,
            bone: volume.bone.map(|bone| kind.bones[bone].name.as_str()),
            component: volume.component.map(|component| kind.components[component].name.as_str()),
            thickness: volume.traits.armor.thickness,
        }
    }

    /// Its armour on that side, in millimetres.
    pub fn thickness(&self, side: Side) -> f32 {
        self.thickness[side as usize]
    }
}

impl World {
    /// A deleted entity answers with its last state until the step after the one that reports it.
    pub fn entity(&self, id: EntityId) -> Option<EntityRef<'_>> {
        self.sim.entities.get(id).filter(|entity| !entity.is(Marks::HIDDEN)).map(|entity| EntityRef {
            world: self,
            id,
            entity,
        })
    }

    /// All that exist, in an order that is the same on every run.
    pub fn entities(&self) -> impl Iterator<Item = EntityRef<'_>> {
        self.sim.entities.iter().map(|(id, _)| id).filter_map(|id| self.entity(id)).filter(EntityRef::exists)
    }

    /// The entities whose names match, oldest first. `*` stands for any text without a `/`.
    pub fn find(&self, pattern: &str) -> impl Iterator<Item = EntityRef<'_>> {
        self.sim.entities.named(pattern).into_iter().filter_map(|id| self.entity(id))
    }

    /// Those that a scenario placed, even if deleted, and all others that exist; oldest first.
    pub(crate) fn census(&self) -> Vec<EntityRef<'_>> {
        let mut all: Vec<_> = self
            .sim
            .entities
            .iter()
            .map(|(id, _)| id)
            .filter_map(|id| self.entity(id))
            .filter(|view| view.exists() || view.is_placed())
            .collect();
        all.sort_unstable_by_key(|view| view.entity.serial);
        all
    }
}

impl<'w> EntityRef<'w> {
    /// Its handle.
    pub fn id(&self) -> EntityId {
        self.id
    }

    /// Its name. An occupant is `tank/driver`, and what an entity spawns or loses is `tank/KIND_1`.
    pub fn name(&self) -> &'w str {
        &self.entity.name
    }

    /// The name of its kind.
    pub fn kind(&self) -> &'static str {
        self.entity.kind().name.as_str()
    }

    /// The words that pick its patterns.
    pub fn props(&self) -> impl Iterator<Item = &'static str> + use<'w> {
        self.entity.kind().props.iter().map(Symbol::as_str)
    }

    /// What the host has stored with it.
    pub fn user_data(&self) -> u64 {
        self.entity.user_data
    }

    /// Whether it hasn't been deleted.
    pub fn exists(&self) -> bool {
        !self.entity.is(Marks::DELETED)
    }

    /// Whether `die` has run on it.
    pub fn is_dead(&self) -> bool {
        self.entity.is(Marks::DEAD)
    }

    /// Whether it is dead or deleted, or has a `body` component that doesn't work.
    pub fn is_knocked_out(&self) -> bool {
        self.entity.is_knocked_out()
    }

    /// Its health, or `None` if its kind has none.
    pub fn health(&self) -> Option<f32> {
        self.entity.health_at(self.world.time())
    }

    /// The most health that its kind can have.
    pub fn max_health(&self) -> Option<f32> {
        self.entity.kind().vitality.as_ref().map(|vitality| vitality.max)
    }

    /// The strongest blast energy that has reached it, in kg of TNT.
    pub fn strongest_blast(&self) -> f32 {
        self.entity.strongest_blast
    }

    /// How many rounds have met it.
    pub fn hits(&self) -> u32 {
        self.entity.hits
    }

    /// Who is to blame for the last harm that it took, or for a later hit. For falling rubble, that is whoever brought it down.
    pub fn attacker(&self) -> Option<EntityId> {
        self.entity.attacker
    }

    /// The pose of its origin.
    pub fn pose(&self) -> Pose {
        Pose::of(&self.entity.state.pose)
    }

    /// The pose of a bone that it still has, in the world's frame.
    pub fn bone_pose(&self, bone: &str) -> Option<Pose> {
        self.entity.bone_pose(bone.into()).map(|pose| Pose::of(&pose))
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(&self) -> [f32; 3] {
        self.entity.state.velocity.into()
    }

    /// How fast it turns about each of the world's axes, in rad/s.
    pub fn angular_velocity(&self) -> [f32; 3] {
        self.entity.state.spin.into()
    }

    /// Its mass in kilograms, or `None` if it is fixed.
    pub fn mass(&self) -> Option<f32> {
        self.entity.mass.map(|mass| mass.mass())
    }

    /// The flags that `set` has turned on, in the order of the alphabet.
    pub fn flags(&self) -> impl Iterator<Item = &'static str> + use<'w> {
        self.entity.flag_names().into_iter().map(Symbol::as_str)
    }

    /// The tags that `tags` has added.
    pub fn tags(&self) -> impl Iterator<Item = &'static str> + use<'w> {
        self.entity.tags.iter().map(Symbol::as_str)
    }

    /// The abilities that are on.
    pub fn abilities(&self) -> impl Iterator<Item = &'static str> + use<'w> {
        self.entity.abilities.iter().map(Symbol::as_str)
    }

    /// What is stored under a key such as `chassis_work`, `animation walk` or `sound engine`.
    pub fn state(&self, key: &str) -> Option<&'static str> {
        self.entity.stored(key.into()).or_else(|| Value::initial(key.into())).map(Value::as_str)
    }

    /// Every key that a rule has stored, with its value: animations, views and sounds among them.
    pub fn states(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<'w> {
        self.entity.variables().states.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }

    /// Each component's name and state.
    pub fn components(&self) -> impl Iterator<Item = (&'static str, ComponentState)> + use<'w> {
        self.entity
            .kind()
            .components
            .iter()
            .zip(&self.entity.components)
            .map(|(known, now)| (known.name.as_str(), now.flags.state()))
    }

    /// Each component's name, and the hit points that it has left before it breaks. There are none under `as2`'s laws, and
    /// under `classic`'s only for a component that has lost some.
    pub fn hit_points(&self) -> impl Iterator<Item = (&'static str, f32)> + use<'w> {
        let entity = self.entity;
        let has_all = self.world.sim.laws().has_hit_points();
        let counted = entity
            .kind()
            .components
            .iter()
            .enumerate()
            .filter(move |&(index, _)| has_all || entity.components[index].damage > 0.0);
        counted.map(move |(index, component)| (component.name.as_str(), entity.hit_points(index)))
    }

    /// The hit points that a component of that name starts with.
    pub fn max_hit_points(&self, component: &str) -> Option<f32> {
        let name = brisance_rules::Symbol::new(component);
        self.entity.kind().components.iter().find(|known| known.name == name).map(|known| known.toughness.until_broken)
    }

    /// The volumes that it has now: those of its components' looks, without what it has lost.
    pub fn volumes(&self) -> impl Iterator<Item = VolumeRef<'w>> + use<'w> {
        let entity = self.entity;
        let view =
            |index| VolumeRef::new(entity.kind(), index, &entity.volume_pose(index), entity.volumes[index].flags);
        entity.present_volumes().map(view)
    }

    /// The share of its volumes that haven't been torn off, detached or shattered, and haven't fallen.
    pub fn intact(&self) -> f32 {
        self.entity.intact()
    }

    /// Each item in its inventory, and how many there are.
    pub fn items(&self) -> impl Iterator<Item = (&'static str, u32)> + use<'w> {
        self.world.sim.items.inventory(self.id).iter().map(|&(item, count)| (item.as_str(), count))
    }

    /// The layer that it belongs to.
    pub fn layer(&self) -> Option<&'static str> {
        self.entity.layer.map(Symbol::as_str)
    }

    /// All that a level's file says of a logic object, as text and in that file's units.
    pub fn fields(&self) -> impl Iterator<Item = (&'static str, &'w str)> + use<'w> {
        self.entity.kind().logic.iter().flat_map(|logic| &logic.fields).map(|(key, value)| (key.as_str(), &**value))
    }

    /// Whether it is a logic object, and if so whether any message has come to it or from it.
    pub fn has_worked(&self) -> Option<bool> {
        self.entity.kind().logic.as_ref().map(|_| self.entity.is(Marks::MESSAGED))
    }

    /// What it sits in or is attached to.
    pub fn carrier(&self) -> Option<EntityId> {
        self.entity.link.as_ref().map(|link| link.carrier)
    }

    /// Each seat that is taken, and by whom.
    pub fn occupants(&self) -> impl Iterator<Item = (&'static str, EntityId)> + use<'w> {
        self.world.sim.entities.occupants(self.id).map(|(rider, seat)| (seat.name.as_str(), rider))
    }

    pub(crate) fn is_placed(&self) -> bool {
        self.entity.is(Marks::PLACED)
    }
}
