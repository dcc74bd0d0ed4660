//! An entity's record, which also holds what each system knows of that entity.

use std::sync::Arc;

use brisance_rules::vocabulary::FactValue;
use brisance_rules::{Symbol, Tags};

use super::stored::{Defect, Stored};
use crate::actions::Sim;
use crate::content::Blueprint;
use crate::entity::{BoneState, ComponentCondition, Entity, EntityId, Health, Link, Marks, Variables, VolumeState};
use crate::model::Class;
use crate::snapshot::v1;
use crate::structure::Support;
use crate::systems::animation::Animator;
use crate::systems::bodies::BodySettings;
use crate::systems::fire::Heat;
use crate::systems::items::{Belongings, Hands};
use crate::systems::logic::{
    Activations, CodeMasterState, CutsceneState, Device, Devices, MoverState, TriggerState, UsableState,
};

stored_struct!(VolumeState as VolumeState { flags, is_lost, heir, has_broken, wear, spots; .. solid, collider });
stored_struct!(ComponentCondition as ComponentCondition { flags, look, damage });
stored_struct!(BoneState as BoneState { key, angle });
stored_struct!(Health as Health { value, since });
stored_struct!(Link as Link { carrier, seat, offset, is_exposed });
stored_enum!(FactValue as FactValue { Number(number), Text(text) });

pub fn store_entity(sim: &Sim, id: EntityId, timers: Vec<v1::TimerNote>) -> v1::Entity {
    let entity = &sim.entities[id];
    let rare = store_rare(sim, id);
    v1::Entity {
        name: entity.name.store(),
        serial: entity.serial,
        born: entity.born,
        user_data: entity.user_data,
        dice: entity.dice.store(),
        marks: entity.marks.store(),
        flags: entity.flag_names().store(),
        tags: entity.tags.store(),
        abilities: entity.abilities.store(),
        state: entity.state.store(),
        mass: entity.mass.store(),
        mobility: entity.mobility.store(),
        terrain: entity.terrain,
        volumes: entity.volumes.store(),
        support: sim.structures.supports.get(id).map(|support| Box::new(support.store())),
        components: entity.components.store(),
        health: entity.health.store(),
        strongest_blast: entity.strongest_blast,
        hits: entity.hits,
        attacker: entity.attacker.store(),
        timers,
        link: entity.link.store(),
        riders: entity.riders.store(),
        overlaps: store_all(sim.overlaps.of(id)),
        rare: (rare != v1::Rare::default()).then(|| Box::new(rare)),
    }
}

fn store_all<T: Stored>(items: &[T]) -> Vec<T::Record> {
    items.iter().map(T::store).collect()
}

fn store_rare(sim: &Sim, id: EntityId) -> v1::Rare {
    let entity = &sim.entities[id];
    let variables = entity.variables();
    let outfit = entity.outfit();
    let animator = sim.animations.0.get(id);
    let heat = sim.fires.heat.get(id).copied().unwrap_or_default();
    let body = sim.bodies.settings_of(id);
    v1::Rare {
        store: variables.states.store(),
        facts: variables.facts.store(),
        memory: variables.memory.store(),
        kill_flags: variables.kill_flags.store(),
        hidden_bones: outfit.hidden_bones.store(),
        lost_bones: outfit.lost_bones.store(),
        emptied_holders: outfit.emptied_holders.store(),
        closed_areas: outfit.closed_areas.store(),
        barred_seats: sim.crews.barred.get(id).map(Tags::store).unwrap_or_default(),
        animations: store_all(sim.animations.playbacks(id)),
        overlays: animator.map(|animator| animator.overlays.store()).unwrap_or_default(),
        cut_combo: animator.and_then(|animator| animator.cut_combo.store()),
        hands: sim.items.0.get(id).map(|own| Box::new(own.hands.store())),
        items: store_all(sim.items.inventory(id)),
        offspring: sim.entities.roster.offspring.get(id).map(Vec::store).unwrap_or_default(),
        blasts_set_off: sim.fronts.counts.get(id).copied().unwrap_or_default(),
        saved_attacker: entity.saved_attacker.store(),
        heat: heat.level,
        heated_at: heat.since,
        gravity_scale: body.gravity_scale,
        damping: body.damping,
        speed_limit: body.speed_limit,
        drive: body.drive,
        family: body.family.store(),
        stood: body.stood.store(),
        origin: entity.origin.store(),
        layer: entity.layer.store(),
        device: store_device(&sim.level.devices, id, entity).map(Box::new),
        mount: sim.level.mounts.get(id).store(),
        mounted: store_all(sim.level.mounts.children(id)),
        posture: entity
            .posture()
            .map(|posture| v1::Posture { bones: posture.bones.store(), stance: posture.stance.store() }),
        bone_motion: sim.skeletons.0.get(&id).map(Stored::store),
        couplings: store_all(sim.couplings.of(id)),
        collision_groups: sim.bodies.physics.filter.groups(id.to_bits()).store(),
        chassis: sim.bodies.chassis.get(&id).map(Stored::store),
    }
}

/// Makes the entity of a record, and gives each system of `sim` its share of that.
pub fn load_entity(
    sim: &mut Sim,
    id: EntityId,
    record: v1::Entity,
    blueprint: Arc<Blueprint>,
) -> Result<Entity, Defect> {
    let mut entity = Entity::new(
        Stored::load(record.name)?,
        blueprint,
        Stored::load(record.state)?,
        Stored::load(record.dice)?,
        0.0,
    );
    entity.serial = record.serial;
    entity.born = record.born;
    entity.user_data = record.user_data;
    entity.marks = Stored::load(record.marks)?;
    record.flags.iter().for_each(|name| entity.set_flag(Symbol::new(name), true));
    entity.tags = Stored::load(record.tags)?;
    entity.abilities = Stored::load(record.abilities)?;
    entity.mass = Stored::load(record.mass)?;
    entity.mobility = Stored::load(record.mobility)?;
    entity.terrain = record.terrain;
    entity.volumes = Stored::load(record.volumes)?;
    entity.components = Stored::load(record.components)?;
    entity.health = Stored::load(record.health)?;
    entity.strongest_blast = record.strongest_blast;
    entity.hits = record.hits;
    entity.attacker = Stored::load(record.attacker)?;
    entity.link = Stored::load(record.link)?;
    entity.riders = Stored::load(record.riders)?;
    if let Some(support) = record.support {
        let frame = entity.blueprint.frame.clone().ok_or("something that is no structure has bonds")?;
        sim.structures.supports.insert(id, Support { frame, ..Stored::load(*support)? });
    }
    if !record.overlaps.is_empty() {
        entity.marks.insert(Marks::OVERLAPPING);
        sim.overlaps.0.insert(id, Stored::load(record.overlaps)?);
    }
    record.rare.map_or(Ok(()), |rare| load_rare(sim, id, &mut entity, *rare))?;
    Ok(entity)
}

fn load_rare(sim: &mut Sim, id: EntityId, entity: &mut Entity, rare: v1::Rare) -> Result<(), Defect> {
    *entity.variables_mut() = Variables {
        states: Stored::load(rare.store)?,
        facts: Stored::load(rare.facts)?,
        memory: Stored::load(rare.memory)?,
        kill_flags: Stored::load(rare.kill_flags)?,
    };
    *entity.outfit_mut() = crate::entity::Outfit {
        hidden_bones: Stored::load(rare.hidden_bones)?,
        lost_bones: Stored::load(rare.lost_bones)?,
        emptied_holders: Stored::load(rare.emptied_holders)?,
        closed_areas: Stored::load(rare.closed_areas)?,
    };
    entity.saved_attacker = Stored::load(rare.saved_attacker)?;
    entity.origin = Stored::load(rare.origin)?;
    entity.layer = Stored::load(rare.layer)?;
    let body = BodySettings {
        gravity_scale: rare.gravity_scale,
        damping: rare.damping,
        speed_limit: rare.speed_limit,
        drive: rare.drive,
        family: Stored::load(rare.family)?,
        stood: Stored::load(rare.stood)?,
        speck: None,
    };
    sim.bodies.settings.insert(id, body);
    sim.bodies.chassis.extend(Option::load(rare.chassis)?.map(|chassis| (id, chassis)));
    sim.bodies.physics.filter.set_groups(id.to_bits(), Option::load(rare.collision_groups)?.unwrap_or_default());
    if !rare.couplings.is_empty() {
        sim.couplings.0.insert(id, Stored::load(rare.couplings)?);
    }
    sim.crews.barred.insert(id, Stored::load(rare.barred_seats)?);
    sim.entities.roster.offspring.insert(id, Stored::load(rare.offspring)?);
    sim.fronts.counts.insert(id, rare.blasts_set_off);
    sim.fires.heat.insert(id, Heat { level: rare.heat, since: rare.heated_at });
    let animator = Animator {
        playbacks: Stored::load(rare.animations)?,
        overlays: Stored::load(rare.overlays)?,
        cut_combo: Stored::load(rare.cut_combo)?,
    };
    sim.animations.0.insert(id, animator);
    if rare.hands.is_some() || !rare.items.is_empty() {
        let hands = Option::<Box<Hands>>::load(rare.hands)?.unwrap_or_default();
        sim.items.0.insert(id, Belongings { inventory: Vec::load(rare.items)?.into(), hands: *hands });
    }
    rare.posture.map_or(Ok(()), |posture| load_posture(entity, posture))?;
    sim.skeletons.0.extend(Option::load(rare.bone_motion)?.map(|motion| (id, motion)));
    sim.level.mounts.restore(id, Stored::load(rare.mount)?, Stored::load(rare.mounted)?);
    rare.device.map_or(Ok(()), |device| load_device(&mut sim.level.devices, id, entity.kind().class(), *device))
}

fn load_posture(entity: &mut Entity, record: v1::Posture) -> Result<(), Defect> {
    let (posture, blueprint) = entity.posture_mut();
    if record.bones.len() != posture.bones.len() {
        return Err("a posture doesn't fit its skeleton");
    }
    posture.bones = Stored::load(record.bones)?;
    posture.stance = Stored::load(record.stance)?;
    posture.settle(blueprint, |_| {});
    Ok(())
}

/// Format 1 has one record for all classes of logic object, whose fields each class uses in its own way.
fn store_device(devices: &Devices, id: EntityId, entity: &Entity) -> Option<v1::Device> {
    if entity.kind().logic.is_none() && devices.common.get(id).is_none() {
        return None;
    }
    let mover = devices.movers.get(id);
    let trigger = devices.triggers.get(id);
    let cutscene = devices.cutscenes.get(id);
    let of_cutscene =
        cutscene.map(|state| Activations { stimuli: state.is_triggered.into(), count: state.runs, ready_at: 0.0 });
    let activations = mover
        .map(|state| state.activations)
        .or(trigger.map(|state| state.activations))
        .or(of_cutscene)
        .unwrap_or_default();
    let indices = [
        mover.map(|state| state.key),
        trigger.map(|state| state.next_entry),
        cutscene.map(|state| state.period),
        devices.usables.get(id).map(|state| state.position),
    ];
    Some(v1::Device {
        is_disabled: devices.is_disabled(id),
        is_locked: devices.is_locked(id),
        heard: activations.stimuli,
        activations: activations.count,
        ready_at: activations.ready_at,
        index: indices.into_iter().flatten().next().unwrap_or_default(),
        inputs: devices.code_masters.get(id).map(|state| state.inputs.store()).unwrap_or_default(),
        touching: store_all(mover.map_or(devices.touching(id), |state| &state.blockers)),
        home: mover.map_or(entity.state.pose, |state| state.home).store(),
        leg: mover.and_then(|state| state.leg.store()),
        spun: mover.map_or(0.0, |state| state.seconds_moved),
        passenger: mover.and_then(|state| state.passenger.store()),
    })
}

fn load_device(devices: &mut Devices, id: EntityId, class: Option<&Class>, record: v1::Device) -> Result<(), Defect> {
    let activations = Activations { stimuli: record.heard, count: record.activations, ready_at: record.ready_at };
    let mut touching = Stored::load(record.touching)?;
    match class {
        Some(Class::Mover(_)) => {
            let state = MoverState {
                activations,
                home: Stored::load(record.home)?,
                key: record.index,
                leg: Stored::load(record.leg)?,
                seconds_moved: record.spun,
                blockers: std::mem::take(&mut touching),
                passenger: Stored::load(record.passenger)?,
            };
            devices.movers.insert(id, state);
        }
        Some(Class::Trigger(_)) => devices.triggers.insert(id, TriggerState { activations, next_entry: record.index }),
        Some(Class::CodeMaster(_)) => {
            devices.code_masters.insert(id, CodeMasterState { inputs: Stored::load(record.inputs)? })
        }
        Some(Class::Usable(_)) => devices.usables.insert(id, UsableState { position: record.index }),
        Some(Class::Cutscene(_)) => devices.cutscenes.insert(
            id,
            CutsceneState { is_triggered: record.heard > 0, period: record.index, runs: record.activations },
        ),
        _ => {}
    }
    devices.common.insert(id, Device { is_disabled: record.is_disabled, is_locked: record.is_locked, touching });
    Ok(())
}
