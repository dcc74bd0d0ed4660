//! The answer to each condition. One whose context is missing is false.

use brisance_rules::vocabulary::{ComponentState, Condition, FactValue, Quantity, Side, Status, TerrainAspect};
use brisance_rules::{Symbol, Tags};

use super::couplings;
use super::dispatch::Dispatch;
use super::sim::Sim;
use crate::entity::{Context, Entities, Entity, FACTS, KEYS, Marks, Switch, Value};
use crate::model::Vec3;
use crate::systems::crew::{has_role, is_operatable};

/// Higher above the ground than this, in metres, an event is in the `air`.
const AIR_HEIGHT: f32 = 1.0;
/// A vehicle that is slower, in m/s, crushes nothing.
const CRUSHING_SPEED: f32 = 0.1;
const NO_PLAYER: &str = "-1";

pub fn holds(world: &mut impl Dispatch, condition: &Condition, context: &Context) -> bool {
    match condition {
        Condition::Rand(chance) => world.entities[context.target].dice.unit() < *chance,
        Condition::Host { name, args } => world.ask_host(*name, args, context),
        _ => answer(world, condition, context).unwrap_or(false),
    }
}

/// Whether the context's volume has all those tags.
#[inline(always)]
pub fn volume_has(entities: &Entities, tags: &Tags, context: &Context) -> bool {
    let Some(volume) = &context.volume else { return false };
    tags.is_only(volume.name) || entities.volume_of(context).is_some_and(|volume| volume.traits.tags.contains_all(tags))
}

/// Whether the context's round has all those tags.
#[inline(always)]
pub fn stuff_has(tags: &Tags, context: &Context) -> bool {
    context.stuff.as_ref().is_some_and(|stuff| stuff.tags.contains_all(tags))
}

/// The answer to a condition that changes nothing, or `None` if the context lacks what it asks about.
fn answer(sim: &Sim, condition: &Condition, context: &Context) -> Option<bool> {
    let entity = &sim.entities[context.target];
    let kind = entity.kind();
    let ambience = || sim.level.ambience(&sim.entities, entity.middle());
    Some(match condition {
        Condition::Flag(flag) => entity.has_flag(*flag),
        Condition::Rand(_) | Condition::Host { .. } => unreachable!("`holds` answers these"),
        Condition::Volume(tags) => volume_has(&sim.entities, tags, context),
        Condition::Stuff(choices) => choices.iter().any(|tags| stuff_has(tags, context)),
        Condition::Constant(answer) => *answer,
        Condition::Tagged(tags) => entity.tags.contains_all(tags),
        Condition::Prop(props) => kind.props.contains_all(props),
        Condition::Able(ability) => entity.abilities.contains(*ability),
        Condition::Name(choices) => context.name.map(|name| choices.iter().any(|&choice| has_words(name, choice)))?,
        Condition::Effector(props) => sim.entities.effector_of(context)?.kind().props.contains_all(props),
        Condition::MineEffector(props) => sets_off_mine(sim, entity, sim.entities.effector_of(context)?, props),
        Condition::VolumeAny(tags) => sim.entities.volume_of(context)?.traits.tags.contains_any(tags),
        Condition::Material(name) => sim.entities.volume_of(context)?.traits.material.as_ref()?.name == *name,
        Condition::Component(tags) => {
            let (owner, index) = sim.entities.component_in(context)?;
            sim.entities[owner].kind().components[index].tags.contains_all(tags)
        }
        Condition::Components { wanted, tags: None, .. } => {
            let (owner, index) = sim.entities.component_in(context)?;
            counts_as(sim.entities[owner].components[index].flags.state(), *wanted)
        }
        Condition::Components { wanted, tags: Some(tags), at_least } => {
            components_are(entity, *wanted, tags, *at_least)
        }
        Condition::Bone { name, visible: false } if sim.laws().asks_event_bone => {
            sim.entities.bone_in(context)? == *name
        }
        Condition::Bone { name, visible } => {
            let is_hidden = |bone: usize| entity.outfit().hidden_bones.contains(kind.bones[bone].name);
            !kind.lineage(Some(entity.bone(*name)?)).any(|bone| *visible && is_hidden(bone))
        }
        Condition::HitSide(side) => match context.bullet {
            Some(bullet) => bullet.side == *side,
            None => {
                let is_ahead = entity.state.pose.inverse_transform_point(&context.position()?.into()).x >= 0.0;
                *side == if is_ahead { Side::Front } else { Side::Rear }
            }
        },
        Condition::Above(quantity, limit) => measure(sim, *quantity, entity, context)? > *limit,
        Condition::HitPoints(name, limit) => {
            entity.hit_points(kind.components.iter().position(|known| known.name == *name)?) > *limit
        }
        Condition::Is(status) => has_status(sim, *status, entity, context)?,
        Condition::KillFlag(flag) => entity.variables().kill_flags.contains(*flag),
        Condition::StuffFilled(tags, least) => {
            let (filling, amount) = kind.filling.as_ref().filter(|_| !entity.is(Marks::EMPTIED))?;
            filling.contains_all(tags) && amount > least
        }
        Condition::Linked(tags) => {
            let carrier = sim.entities.carrier_of(entity)?;
            tags.iter().all(|tag| carrier.tags.contains(tag) || carrier.kind().props.contains(tag))
        }
        Condition::Place(role) => has_role(sim.entities.seat_of(entity)?.name, *role),
        Condition::HasPlace(role) => kind.seats.iter().any(|seat| has_role(seat.name, *role)),
        Condition::CrewInPlace(role) => {
            sim.entities.occupants(context.target).any(|(_, seat)| has_role(seat.name, *role))
        }
        Condition::Chassis(chassis) => kind.chassis? == *chassis,
        Condition::Terrain(aspect, name) => is_on_terrain(sim, *aspect, *name, entity, context)?,
        Condition::State { key, values } => {
            values.contains(&entity.stored(*key).or_else(|| Value::initial(*key))?.symbol())
        }
        Condition::Fact { name, default } => match sim.entities.fact(entity, *name) {
            None if *name == FACTS.standing => {
                !sim.entities.is_lying(entity)
                    && ![FACTS.squatting, FACTS.swimming].iter().any(|&pose| sim.entities.is_so(entity, pose))
            }
            stated => stated.map_or(*default, |value| value != FactValue::Number(0.0)),
        },
        Condition::FactIs { name, values, default } => match sim.entities.fact(entity, *name) {
            Some(FactValue::Text(value)) => values.contains(&value),
            _ => values.contains(default),
        },
        Condition::Near(point, radius) => (entity.position() - Vec3::from(*point)).norm() <= *radius,
        Condition::HasItem(item, least) => sim.items.count(context.target, *item) as f32 >= *least,
        Condition::Music(theme) => Symbol::new(ambience().music?) == *theme,
        Condition::Reverb(preset, least) => {
            let heard = ambience().reverbs.into_iter();
            heard.filter(|&(name, _)| Symbol::new(name) == *preset).map(|(_, weight)| weight).sum::<f32>() > *least
        }
        Condition::Fog(distance) => ambience().fog_range? < *distance,
        Condition::Coupled(name) => couplings::is_coupled(sim, context.target, *name),
        Condition::Sees(names) => sim
            .entities
            .named(names.as_str())
            .into_iter()
            .any(|other| sim.space.sees(&sim.entities, context.target, other)),
    })
}

fn measure(sim: &Sim, quantity: Quantity, entity: &Entity, context: &Context) -> Option<f32> {
    Some(match quantity {
        Quantity::Value => context.value?,
        Quantity::ClosingSpeed => context.value?.abs(),
        Quantity::Speed => entity.state.velocity.norm(),
        Quantity::EffectorSpeed => {
            let effector = sim.entities.effector_of(context)?;
            let between = || (entity.middle() - effector.middle()).try_normalize(1e-6);
            let toward = context.impact.map(|impact| impact.direction).or_else(between)?;
            sim.bodies.velocity_before_contact(&sim.entities, context.effector?).dot(&toward)
        }
        Quantity::Mass => {
            let load: f32 = entity.cargo().iter().map(|cargo| cargo.item.mass * cargo.count).sum();
            entity.mass.map_or(0.0, |mass| mass.mass()) + load
        }
        Quantity::EffectorMass => sim.entities.effector_of(context)?.mass?.mass(),
        Quantity::Impact => sim.bodies.impact_energy(&sim.entities, context)?,
        Quantity::Load => sim.bodies.load_on(entity),
        Quantity::Altitude => sim.space.altitude(entity.position()),
        Quantity::BoneLevel => {
            let (owner, index) = sim.entities.volume_in(context)?;
            let kind = sim.entities[owner].kind();
            kind.lineage(kind.volumes[index].bone).count().saturating_sub(1) as f32
        }
        Quantity::Explosives => entity.explosives(),
        Quantity::WaterLevel => match sim.entities.fact(entity, "water_level".into())? {
            FactValue::Number(depth) => depth,
            FactValue::Text(_) => return None,
        },
        Quantity::Health => entity.health_at(sim.clock.seconds())?,
        Quantity::Intact => entity.intact(),
        Quantity::Blast => entity.strongest_blast,
    })
}

fn has_status(sim: &Sim, status: Status, entity: &Entity, context: &Context) -> Option<bool> {
    Some(match status {
        Status::Air => sim.space.altitude(context.position().unwrap_or(entity.position())) > AIR_HEIGHT,
        Status::Burned => entity.is(Marks::BURNED),
        Status::CanCrush => {
            sim.entities.effector_of(context)?.blueprint.is_vehicle
                && sim.bodies.velocity_before_contact(&sim.entities, context.effector?).norm() > CRUSHING_SPEED
        }
        Status::CrewOut => {
            let mut aboard = sim.entities.occupants(context.target).filter(|(_, seat)| seat.group.is_some());
            aboard.all(|(id, _)| sim.entities[id].is(Marks::DEAD | Marks::DELETED))
        }
        Status::Disarmed => entity.is_disarmed(),
        Status::Exploded => entity.is(Marks::EXPLODED),
        Status::Immobilised => entity.is_knocked_out() || !entity.is_on(Switch::ChassisWork),
        Status::Pierced => entity.is(Marks::PIERCED),
        Status::Ricocheted => entity.is(Marks::RICOCHETED),
        Status::Dead => entity.is(Marks::DEAD),
        Status::Exists => !entity.is(Marks::DELETED),
        Status::Fallen => entity.is(Marks::FALLEN),
        Status::Impregnable => sim.entities.is_so(entity, FACTS.impregnable),
        Status::Inactive => entity.is(Marks::INACTIVE),
        Status::KnockedOut => entity.is_knocked_out(),
        Status::Lying => sim.entities.is_lying(entity),
        Status::Multiple => context.is_batch,
        Status::NoStuff => entity.cargo().is_empty(),
        Status::Operatable => is_operatable(&sim.entities, context.target),
        Status::Senseless => entity.is(Marks::KNOCKED_DOWN),
        Status::Simulating => sim.bodies.is_awake(entity),
        Status::UnderWater => sim.entities.is_so(entity, FACTS.under_water),
        Status::VolumeArmored => {
            let name = context.volume?.name;
            entity.worn_armor().any(|holder| holder.volumes.contains(name))
        }
    })
}

fn is_on_terrain(sim: &Sim, aspect: TerrainAspect, name: Symbol, entity: &Entity, context: &Context) -> Option<bool> {
    let stated = |fact: &str| match sim.entities.fact(entity, fact.into())? {
        FactValue::Text(words) => Some(has_words(words, name)),
        FactValue::Number(_) => None,
    };
    let index = context.terrain.map(|terrain| terrain as usize).or_else(|| sim.space.terrains.at(entity.position()));
    let terrain = index.map(|index| sim.space.terrains.get(index));
    match aspect {
        TerrainAspect::Name => Some(terrain?.name == name),
        TerrainAspect::Surface => stated("terrain_fx").or_else(|| Some(terrain?.surface == name)),
        TerrainAspect::Passability => stated("terrain_pp").or_else(|| Some(terrain?.passability.contains(name))),
    }
}

fn sets_off_mine(sim: &Sim, mine: &Entity, effector: &Entity, props: &Tags) -> bool {
    let player = |entity: &Entity| entity.stored(KEYS.player).filter(|&player| player != NO_PLAYER.into());
    let is_foe = |entity: &&Entity| player(mine).is_none() || player(mine) != player(entity);
    [Some(effector), sim.entities.carrier_of(effector)]
        .into_iter()
        .flatten()
        .filter(is_foe)
        .any(|foe| foe.kind().props.contains_all(props))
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
