//! The answer to each condition. One whose context is missing is false.

use std::sync::LazyLock;

use brisance_rules::vm::Host;
use brisance_rules::vocabulary::{ComponentState, Condition, FactValue, Quantity, Side, Status, TerrainAspect};
use brisance_rules::{Symbol, Tags};

use super::context::Context;
use super::entity::{Entity, Marks, lookup};
use super::{EntityId, World};
use crate::model::Vec3;

/// Higher above the ground than this, in metres, an event is in the `air`.
const AIR_HEIGHT: f32 = 1.0;
/// A vehicle that is slower, in m/s, crushes nothing.
const CRUSHING_SPEED: f32 = 0.1;

/// The facts that the engine itself asks for. Interning a name takes a lock.
pub struct Facts {
    pub impregnable: Symbol,
    pub lying: Symbol,
    pub squatting: Symbol,
    pub swimming: Symbol,
    pub standing: Symbol,
    pub in_cover: Symbol,
    pub under_water: Symbol,
    pub user_control: Symbol,
}

pub static FACTS: LazyLock<Facts> = LazyLock::new(|| Facts {
    impregnable: "impregnable".into(),
    lying: "lying".into(),
    squatting: "squatting".into(),
    swimming: "swimming".into(),
    standing: "standing".into(),
    in_cover: "in_cover".into(),
    under_water: "under_water".into(),
    user_control: "user_control".into(),
});

impl World {
    pub(super) fn holds(&mut self, condition: &Condition, context: &Context) -> bool {
        match condition {
            Condition::Rand(chance) => self.draw(context) < *chance,

            Condition::Host { name, args } => self.ask_host(*name, args, context),
            _ => self.answer(condition, context).unwrap_or(false),
        }
    }

    /// For the conditions that change nothing.
    fn answer(&self, condition: &Condition, context: &Context) -> Option<bool> {
        let entity = &self.entities[context.target];
        let kind = entity.kind();
        Some(match condition {
            Condition::Flag(flag) => self.is_set(*flag, context),
            Condition::Rand(_) | Condition::Host { .. } => unreachable!("`holds` answers these"),
            Condition::Volume(tags) => self.volume_has(tags, context),
            Condition::Stuff(choices) => choices.iter().any(|tags| self.stuff_has(tags, context)),
            Condition::Constant(answer) => *answer,
            Condition::Tagged(tags) => entity.tags.contains_all(tags),
            Condition::Prop(props) => kind.props.contains_all(props),
            Condition::Able(ability) => entity.abilities.contains(*ability),
            Condition::Name(choices) => {
                context.name.map(|name| choices.iter().any(|&choice| has_words(name, choice)))?
            }
            Condition::Effector(props) => self.effector_of(context)?.kind().props.contains_all(props),
            Condition::MineEffector(props) => self.sets_off_mine(entity, self.effector_of(context)?, props),
            Condition::VolumeAny(tags) => self.volume_of(context)?.traits.tags.contains_any(tags),
            Condition::Material(name) => self.volume_of(context)?.traits.material.as_ref()?.name == *name,
            Condition::Component(tags) => {
                let (owner, index) = self.component_in(context)?;
                self.entities[owner].kind().components[index].tags.contains_all(tags)
            }
            Condition::Components { wanted, tags: None, .. } => {
                let (owner, index) = self.component_in(context)?;
                counts_as(self.entities[owner].components[index].flags.state(), *wanted)
            }
            Condition::Components { wanted, tags: Some(tags), at_least } => {
                components_are(entity, *wanted, tags, *at_least)
            }
            Condition::Bone { name, visible: false } if self.content.0.laws.asks_event_bone => {
                let of_volume = || self.volume_in(context).and_then(|(owner, index)| self.bone_of_volume(owner, index));
                context.bone.or_else(of_volume)? == *name
            }
            Condition::Bone { name, visible } => {
                let is_hidden = |bone: usize| entity.rare().hidden_bones.contains(kind.bones[bone].name);
                !kind.lineage(Some(entity.bone(*name)?)).any(|bone| *visible && is_hidden(bone))
            }
            Condition::HitSide(side) => match context.bullet {
                Some(bullet) => bullet.side == *side,
                None => {
                    let is_ahead = entity.state.pose.inverse_transform_point(&context.position()?.into()).x >= 0.0;
                    *side == if is_ahead { Side::Front } else { Side::Rear }
                }
            },
            Condition::Above(quantity, limit) => self.quantity(*quantity, entity, context)? > *limit,
            Condition::Is(status) => self.status(*status, entity, context)?,
            Condition::KillFlag(flag) => entity.rare().kill_flags.contains(*flag),
            Condition::StuffFilled(tags, least) => {
                let (filling, amount) = kind.filling.as_ref().filter(|_| !entity.is(Marks::EMPTIED))?;
                filling.contains_all(tags) && amount > least
            }
            Condition::Linked(tags) => {
                let carrier = self.carrier_of(entity)?;
                tags.iter().all(|tag| carrier.tags.contains(tag) || carrier.kind().props.contains(tag))
            }
            Condition::Place(role) => has_role(self.seat_of(entity)?.name, *role),
            Condition::HasPlace(role) => kind.seats.iter().any(|seat| has_role(seat.name, *role)),
            Condition::CrewInPlace(role) => self.occupants(context.target).any(|(_, seat)| has_role(seat.name, *role)),
            Condition::Chassis(chassis) => kind.chassis? == *chassis,
            Condition::Terrain(aspect, name) => self.is_on(*aspect, *name, entity, context)?,
            Condition::State { key, values } => values.contains(&entity.stored(*key).or_else(|| initial_state(*key))?),
            Condition::Fact { name, default } => match self.fact(entity, *name) {
                None if *name == FACTS.standing => {
                    !self.is_lying(entity)
                        && ![FACTS.squatting, FACTS.swimming].iter().any(|&pose| self.is_so(entity, pose))
                }
                stated => stated.map_or(*default, |value| value != FactValue::Number(0.0)),
            },
            Condition::FactIs { name, values, default } => match self.fact(entity, *name) {
                Some(FactValue::Text(value)) => values.contains(&value),
                _ => values.contains(default),
            },
            Condition::Near(point, radius) => (entity.position() - Vec3::from(*point)).norm() <= *radius,
            Condition::HasItem(item, least) => self.count_of(context.target, *item) as f32 >= *least,
            Condition::Music(theme) => Symbol::new(self.ambience(entity.middle().into()).music?) == *theme,
            Condition::Reverb(preset, least) => {
                let heard = self.ambience(entity.middle().into()).reverbs.into_iter();
                heard.filter(|&(name, _)| Symbol::new(name) == *preset).map(|(_, weight)| weight).sum::<f32>() > *least
            }
            Condition::Fog(distance) => self.ambience(entity.middle().into()).fog_range? < *distance,
            Condition::Sees(names) => {
                self.named(names.as_str()).into_iter().any(|other| self.sees(context.target, other))
            }
        })
    }

    fn quantity(&self, quantity: Quantity, entity: &Entity, context: &Context) -> Option<f32> {
        Some(match quantity {
            Quantity::Value => context.value?,
            Quantity::ClosingSpeed => context.value?.abs(),
            Quantity::Speed => entity.state.velocity.norm(),
            Quantity::EffectorSpeed => {
                let effector = self.effector_of(context)?;
                let between = || (entity.middle() - effector.middle()).try_normalize(1e-6);
                let toward = context.impact.map(|impact| impact.direction).or_else(between)?;
                self.velocity_before_contact(context.effector?).dot(&toward)
            }
            Quantity::Mass => {
                let load: f32 = entity.cargo().iter().map(|cargo| cargo.item.mass * cargo.count).sum();
                entity.mass.map_or(0.0, |mass| mass.mass()) + load
            }
            Quantity::Altitude => self.altitude(entity.position()),
            Quantity::BoneLevel => {
                let (owner, index) = self.volume_in(context)?;
                let kind = self.entities[owner].kind();
                kind.lineage(kind.volumes[index].bone).count().saturating_sub(1) as f32
            }
            Quantity::Explosives => entity.explosives(),
            Quantity::WaterLevel => match self.fact(entity, "water_level".into())? {
                FactValue::Number(depth) => depth,
                FactValue::Text(_) => return None,
            },
            Quantity::Health => entity.health_at(self.time())?,
            Quantity::Intact => entity.intact(),
            Quantity::Blast => entity.strongest_blast,
        })
    }

    fn status(&self, status: Status, entity: &Entity, context: &Context) -> Option<bool> {
        Some(match status {
            Status::Air => self.altitude(context.position().unwrap_or(entity.position())) > AIR_HEIGHT,
            Status::Burned => entity.is(Marks::BURNED),
            Status::CanCrush => {
                self.effector_of(context)?.blueprint.is_vehicle
                    && self.velocity_before_contact(context.effector?).norm() > CRUSHING_SPEED
            }
            Status::Dead => entity.is(Marks::DEAD),
            Status::Exists => !entity.is(Marks::DELETED),
            Status::Fallen => entity.is(Marks::FALLEN),
            Status::Impregnable => self.is_so(entity, FACTS.impregnable),
            Status::Inactive => entity.is(Marks::INACTIVE),
            Status::KnockedOut => entity.is_knocked_out(),
            Status::Lying => self.is_lying(entity),
            Status::Multiple => context.is_batch,
            Status::NoStuff => entity.cargo().is_empty(),
            Status::Operatable => self.is_operatable(context.target),
            Status::Senseless => entity.is(Marks::KNOCKED_DOWN),
            Status::Simulating => self.physics.is_awake(entity.body?),
            Status::UnderWater => self.is_so(entity, FACTS.under_water),
            Status::VolumeArmored => {
                let name = context.volume?.name;
                entity.worn_armor().any(|holder| holder.volumes.contains(name))
            }
        })
    }

    /// What is stated of the entity, or else of the world.
    #[inline]
    pub(super) fn fact(&self, entity: &Entity, name: Symbol) -> Option<FactValue> {
        lookup(&entity.rare().facts, name).or_else(|| lookup(&self.facts, name))
    }

    #[inline]
    pub(super) fn is_so(&self, entity: &Entity, name: Symbol) -> bool {
        self.fact(entity, name).is_some_and(|value| value != FactValue::Number(0.0))
    }

    pub(super) fn is_lying(&self, entity: &Entity) -> bool {
        entity.is(Marks::KNOCKED_DOWN) || self.is_so(entity, FACTS.lying)
    }

    /// With no ground, it counts from z = 0.
    pub(super) fn altitude(&self, point: Vec3) -> f32 {
        point.z - self.surface.height(point.into()).unwrap_or_default()
    }

    pub(super) fn bone_of_volume(&self, owner: EntityId, index: usize) -> Option<Symbol> {
        let kind = self.entities[owner].kind();
        Some(kind.bones[kind.volumes[index].bone?].name)
    }

    fn is_on(&self, aspect: TerrainAspect, name: Symbol, entity: &Entity, context: &Context) -> Option<bool> {
        let stated = |fact: &str| match self.fact(entity, fact.into())? {
            FactValue::Text(words) => Some(has_words(words, name)),
            FactValue::Number(_) => None,
        };
        let index = context.terrain.map(|terrain| terrain as usize).or_else(|| self.terrains.at(entity.position()));
        let terrain = index.map(|index| self.terrains.get(index));
        match aspect {
            TerrainAspect::Name => Some(terrain?.name == name),
            TerrainAspect::Surface => stated("terrain_fx").or_else(|| Some(terrain?.surface == name)),
            TerrainAspect::Passability => stated("terrain_pp").or_else(|| Some(terrain?.passability.contains(name))),
        }
    }

    fn sets_off_mine(&self, mine: &Entity, effector: &Entity, props: &Tags) -> bool {
        let player = |entity: &Entity| entity.stored("player".into()).filter(|player| player.as_str() != "-1");
        let is_foe = |entity: &&Entity| player(mine).is_none() || player(mine) != player(entity);
        [Some(effector), self.carrier_of(effector)]
            .into_iter()
            .flatten()
            .filter(is_foe)
            .any(|foe| foe.kind().props.contains_all(props))
    }
}

/// What a switch is before anything has set it.
pub fn initial_state(key: Symbol) -> Option<Symbol> {
    let word = key.folded().split(' ').next()?;
    match word {
        "chassis_work" | "weapon_work" | "ik_enable" | "enabled" | "visible" => Some("1".into()),
        "locked" => Some("0".into()),
        _ => None,
    }
}

/// A seat named `gunner2` has the role `gunner`.
pub fn has_role(seat: Symbol, role: Symbol) -> bool {
    seat.folded().starts_with(role.folded())
}

fn has_words(text: Symbol, wanted: Symbol) -> bool {
    let has = |word| text.folded().split_whitespace().any(|known| known == word);
    text == wanted || (!wanted.is_empty() && wanted.folded().split_whitespace().all(has))
}

/// What is destroyed is also broken.
fn counts_as(state: ComponentState, wanted: ComponentState) -> bool {
    state == wanted || (wanted == ComponentState::Broken && state == ComponentState::Destroyed)
}

fn components_are(entity: &Entity, wanted: ComponentState, tags: &Tags, at_least: Option<f32>) -> bool {
    let tagged =
        entity.kind().components.iter().zip(&entity.components).filter(|(known, _)| known.tags.contains_all(tags));
    let (all, fitting) = tagged
        .fold((0, 0), |(all, fitting), (_, now)| (all + 1, fitting + u32::from(counts_as(now.flags.state(), wanted))));
    match at_least {
        _ if all == 0 => wanted == ComponentState::Work,
        Some(least) => fitting as f32 >= least,
        None => fitting == all,
    }
}
