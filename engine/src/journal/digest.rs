//! The world's hash. It covers effects and inputs, and never an address in the bytecode or in memory.

use brisance_rules::vocabulary::{Argument, FactValue};
use brisance_rules::{Imprint, Symbol};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::change::Change;
use super::record::{Property, Record};
use crate::entity::{Clock, Entities, Entity, EntityId, Marks};
use crate::model::{BlastModel, Pose, Relief, Settings};
use crate::physics::BodyState;

#[derive(Clone)]
pub struct Digest {
    settings: u64,
    effects: Mixer,
}

/// A running hash that is cheap enough to take every effect.
#[derive(Clone, Copy)]
struct Mixer(u64);

/// What can be mixed into a hash, alike on every platform.
trait Ingredient {
    fn add_to(self, mixer: &mut Mixer);
}

/// Mixes in the number of a sort of record, and its fields.
macro_rules! mix {
    ($mixer:expr, $($ingredient:expr),+) => {{ $(Ingredient::add_to($ingredient, $mixer);)+ }};
}

impl Digest {
    pub fn new(settings: &Settings, effects: u64) -> Self {
        // The seed can change, and the number of threads changes nothing.
        let Settings {
            seed: _,
            parallel: _,
            rate,
            gravity,
            ground,
            front_speed,
            debris_budget,
            event_budget,
            blast_model,
            corner_factor,
        } = settings;
        let mixer = &mut Mixer(0);
        mix!(mixer, *rate, *gravity, *front_speed, *debris_budget as u64, *event_budget as u64);
        if *blast_model == Some(BlastModel::Wave) {
            mix!(mixer, 6, *corner_factor);
        }
        match &ground.relief {
            Relief::None => mix!(mixer, 1),
            Relief::Plane => mix!(mixer, 2),
            Relief::Hills(hills) => {
                mix!(mixer, 3, hills.columns as u64, hills.cell, hills.centre);
                hills.heights.iter().for_each(|&height| mix!(mixer, height));
            }
        }
        ground.trenches.iter().for_each(|&(area, depth)| mix!(mixer, 4, area.min, area.max, depth));
        ground.patches.iter().for_each(|&(area, terrain)| mix!(mixer, 5, area.min, area.max, terrain));
        Self { settings: mixer.0, effects: Mixer(effects) }
    }

    pub fn effects(&self) -> u64 {
        self.effects.0
    }

    pub fn with_inputs(&self, seed: u64) -> u64 {
        xxh3_64([self.effects.0, self.settings, seed].map(u64::to_le_bytes).as_flattened())
    }

    #[inline(always)]
    pub fn read(&mut self, record: &Record, clock: Clock) {
        let mixer = &mut self.effects;
        let sort = |number: u64| clock.now << 8 | number;
        match *record {
            // It follows from the motion, which is covered.
            Record::Change(Change::Contact { .. }) => {}
            Record::Change(ref change) => mix!(mixer, sort(1), change),
            Record::Health { entity, after, .. } => mix!(mixer, sort(2), entity, after),
            Record::Died(entity) => mix!(mixer, sort(18), entity),
            Record::Component { entity, index, state } => mix!(mixer, sort(19), entity, index as u64, state as u64),
            Record::HitPoints { entity, index, amount, .. } => mix!(mixer, sort(20), entity, index as u64, amount),
            Record::Cue { entity, name, args, pose, drawn, .. } => {
                mix!(mixer, sort(3), entity, name, &**args, Pose::of(&pose), drawn)
            }
            Record::Imprint(entity, imprint) => mixer.stamp(imprint, entity, clock),
            Record::Set(entity, Property::Tag(tag, is_on)) => mix!(mixer, sort(6), entity, tag, is_on),
            Record::Set(entity, Property::Number(name, value)) => mix!(mixer, sort(7), entity, name, value),
            Record::Set(entity, Property::Word(name, value)) => mix!(mixer, sort(8), entity, name, value),
            Record::Fact { entity, name, value: FactValue::Number(value) } => mix!(mixer, sort(9), entity, name, value),
            Record::Fact { entity, name, value: FactValue::Text(value) } => mix!(mixer, sort(10), entity, name, value),
            Record::Velocity(entity, velocity, spin) => mix!(mixer, sort(21), entity, velocity.data.0, spin.data.0),
            Record::Steered(entity, pose) => mix!(mixer, sort(22), entity, Pose::of(&pose)),
            Record::BonePosed { entity, bone, pose } => mix!(mixer, sort(23), entity, bone as u64, Pose::of(&pose)),
            Record::Roll(entity, _) => mixer.stamp(Imprint::ROLL, entity, clock),
            Record::TimerStarted { entity, due } => mix!(mixer, sort(11), entity, due),
            Record::TimerCancelled { entity, due } => mix!(mixer, sort(12), entity, due),
            Record::RoundFired { round, from, velocity } => mix!(mixer, sort(13), round, from.data.0, velocity.data.0),
            Record::Delivery { receiver, message } => mix!(mixer, sort(14), receiver, message.command),
            Record::Layer(layer) => {
                mix!(mixer, sort(15), layer.name, layer.z_order as u64, layer.is_global, layer.is_visible)
            }
            Record::Damage { entity, amount, .. } => mix!(mixer, sort(16), entity, amount),
            Record::Blow { entity, victim } => mix!(mixer, sort(17), entity, victim),
            Record::PhaseBegins
            | Record::PhaseEnds(_)
            | Record::CodeBegins { .. }
            | Record::Instruction(_)
            | Record::CodeEnds
            | Record::SetMoving(_)
            | Record::Flew { .. }
            | Record::PlateMet(_)
            | Record::PlateResult(..)
            | Record::PlateLeft(_)
            | Record::BlastResolved(_)
            | Record::BlastArrived { .. } => {}
        }
    }
}

impl Mixer {
    #[inline(always)]
    fn stamp(&mut self, imprint: Imprint, entity: EntityId, clock: Clock) {
        let salt = (clock.now << 24 ^ entity.to_bits()) << 1 | 1;
        self.0 = imprint.stamp(self.0, salt);
    }
}

impl Ingredient for &Change {
    #[inline]
    fn add_to(self, mixer: &mut Mixer) {
        match *self {
            Change::Spawned { entity, kind, pose, .. } => mix!(mixer, 1, entity, kind, pose),
            Change::Deleted { entity, .. } => mix!(mixer, 2, entity),
            Change::Torn { entity, piece, is_copy, .. } => mix!(mixer, 3, entity, piece, is_copy),
            Change::Shattered { entity, volume, .. } => mix!(mixer, 4, entity, volume),
            Change::Moved { entity, to, .. } => mix!(mixer, 5, entity, to),
            Change::Posed { entity } => mix!(mixer, 6, entity),
            Change::Model { entity, kind } => mix!(mixer, 7, entity, kind),
            Change::Bone { entity, bone, is_shown } => mix!(mixer, 8, entity, bone, is_shown),
            Change::Volume { entity, volume_index, flags, .. } => {
                mix!(mixer, 9, entity, volume_index as u64, u64::from(flags.bits()))
            }
            Change::Obstacles { entity } => mix!(mixer, 10, entity),
            Change::Fading { entity, seconds } => mix!(mixer, 13, entity, seconds),
            Change::Seated { entity, carrier, seat } => mix!(mixer, 14, entity, carrier, seat),
            Change::Ability { entity, ability, is_on } => mix!(mixer, 15, entity, ability, is_on),
            Change::State { entity, key, value } => mix!(mixer, 16, entity, key, value),
            Change::Items { entity, item, count } => mix!(mixer, 17, entity, item, u64::from(count)),
            Change::Pushed { entity, velocity, .. } => mix!(mixer, 18, entity, velocity),
            Change::Impact { entity, point, result, .. } => mix!(mixer, 19, entity, point, result as u64),
            Change::Blast { centre, charge, .. } => mix!(mixer, 20, centre, [charge.energy, charge.r0, charge.r1]),
            Change::Fire { centre, radius, seconds } => mix!(mixer, 21, centre, radius, seconds),
            Change::Coupled { entity, coupling, other } => mix!(mixer, 22, entity, coupling, other),
            Change::Uncoupled { entity, coupling, .. } => mix!(mixer, 23, entity, coupling),
            // These are made from records of their own.
            Change::Look { .. }
            | Change::HitPoints { .. }
            | Change::Health { .. }
            | Change::Died { .. }
            | Change::Cue { .. } => {}
            Change::Contact { .. } => unreachable!("it is passed over before its sort is mixed in"),
        }
    }
}

impl Ingredient for u64 {
    #[inline(always)]
    fn add_to(self, mixer: &mut Mixer) {
        mixer.0 = (mixer.0.rotate_left(23) ^ self).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

/// Each type, and the number that stands for a value of it.
macro_rules! as_one_number {
    ($($type:ty: $number:expr;)+) => {$(
        impl Ingredient for $type {
            #[inline(always)]
            fn add_to(self, mixer: &mut Mixer) {
                let number: fn($type) -> u64 = $number;
                number(self).add_to(mixer);
            }
        }
    )+};
}

as_one_number! {
    bool: u64::from;
    f32: |float| float.to_bits().into();
    f64: f64::to_bits;
    EntityId: EntityId::to_bits;
    Symbol: |word| xxh3_64(word.folded().as_bytes());
}

/// Names ignore case.
impl Ingredient for &str {
    fn add_to(self, mixer: &mut Mixer) {
        self.chars().flat_map(char::to_lowercase).chain(['\0']).for_each(|letter| mix!(mixer, u64::from(letter)));
    }
}

impl Ingredient for Pose {
    #[inline]
    fn add_to(self, mixer: &mut Mixer) {
        mix!(mixer, self.position, self.rotation);
    }
}

impl Ingredient for &[Argument] {
    fn add_to(self, mixer: &mut Mixer) {
        for argument in self {
            match *argument {
                Argument::Number(number) => mix!(mixer, number),
                Argument::Text(text) => mix!(mixer, text),
                _ => {}
            }
        }
    }
}

impl<T: Ingredient> Ingredient for Option<T> {
    #[inline]
    fn add_to(self, mixer: &mut Mixer) {
        mix!(mixer, self.is_some());
        self.into_iter().for_each(|value| mix!(mixer, value));
    }
}

impl<T: Ingredient, const N: usize> Ingredient for [T; N] {
    #[inline]
    fn add_to(self, mixer: &mut Mixer) {
        self.into_iter().for_each(|value| mix!(mixer, value));
    }
}

/// The journal's `hash` together with every entity's state, which takes time in proportion to their number.
pub fn hash_with_state(hash: u64, entities: &Entities) -> u64 {
    let mut hasher = Xxh3::with_seed(hash);
    let all = entities.iter().map(|(_, entity)| entity);
    let mut live: Vec<_> = all.filter(|entity| !entity.is(Marks::HIDDEN | Marks::DELETED)).collect();
    live.sort_unstable_by_key(|entity| entity.serial);
    live.into_iter().for_each(|entity| hash_entity(entity, &mut hasher));
    hasher.digest()
}

fn hash_entity(entity: &Entity, hasher: &mut Xxh3) {
    let stored = entity.variables().states.iter().flat_map(|&(key, value)| [key, value.symbol()]);
    let flags = entity.flag_names().into_iter().collect();
    let name = entity.name.to_lowercase();
    let words =
        [&flags, &entity.tags, &entity.abilities].into_iter().flat_map(|set| set.iter().chain([Symbol::default()]));
    for text in words.chain(stored).map(|word| -> &str { word.folded() }).chain([&*name]) {
        hasher.update(text.as_bytes());
        hasher.update(&[0]);
    }
    let BodyState { pose, velocity, spin } = &entity.state;
    let motion = pose.translation.vector.iter().chain(&pose.rotation.coords).chain(velocity).chain(spin).copied();
    let keys = entity
        .posture()
        .into_iter()
        .flat_map(|posture| (0..posture.bones.len()).filter_map(|bone| posture.bone_pose(bone)));
    let bones = keys.map(|pose| Pose::of(&pose)).flat_map(|pose| pose.position.into_iter().chain(pose.rotation));
    let floats = motion.chain(bones).chain(entity.health.map(|health| health.value)).chain([entity.strongest_blast]);
    let volumes =
        entity.volumes.iter().flat_map(|volume| [volume.flags.bits(), volume.wear.to_bits(), volume.is_lost.into()]);
    let components =
        entity.components.iter().flat_map(|component| [component.flags.bits().into(), component.damage.to_bits()]);
    for bits in floats.map(f32::to_bits).chain(volumes).chain(components).chain([entity.marks.bits()]) {
        hasher.update(&bits.to_le_bytes());
    }
}
