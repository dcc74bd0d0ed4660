//! Coupling bodies, parting them, and choosing which of them meet.

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::{CollisionGroups, CouplingDef, Event, Partner};

use super::dispatch::Dispatch;
use super::sim::Sim;
use crate::entity::{Context, EntityId, Impact};
use crate::error::Outcome;
use crate::journal::{Change, Property, Reason, Record};
use crate::model::Vec3;
use crate::systems::couplings::{Coupling, Parting};

/// No entity has more couplings of its own.
const MAX_COUPLINGS: usize = 64;

pub fn couple_by_rule(
    sim: &mut Sim,
    name: Symbol,
    partner: Partner,
    definition: &CouplingDef,
    context: &Context,
) -> Outcome {
    let other = match partner {
        Partner::World => None,
        Partner::Named(other) => Some(sim.entities.one_named(other)?),
        Partner::Effector if context.effector.is_none() => return Ok(()),
        Partner::Effector => context.effector,
    };
    couple(sim, context.target, name, other, definition)
}

/// It takes the place of the entity's coupling of that name. With no `other`, it ties the entity to the world.
pub fn couple(sim: &mut Sim, id: EntityId, name: Symbol, other: Option<EntityId>, definition: &CouplingDef) -> Outcome {
    if !sim.entities.is_live(id) || other.is_some_and(|other| !sim.entities.is_live(other)) {
        return Ok(());
    }
    let own_name = &sim.entities[id].name;
    if other == Some(id) {
        return Err(Diagnostic::error("bad-argument", format!("`{own_name}` can't be coupled to itself")).into());
    }
    if sim.couplings.of(id).iter().filter(|coupling| coupling.name != name).count() >= MAX_COUPLINGS {
        return Err(
            Diagnostic::error("limit", format!("`{own_name}` can have {MAX_COUPLINGS} couplings at most")).into()
        );
    }
    uncouple(sim, id, name, None);
    [id].into_iter().chain(other).for_each(|side| sim.bodies_mut().wake(side));
    let coupling = Coupling::new(name, definition, &sim.entities[id], other.map(|other| (other, &sim.entities[other])));
    let CouplingDef { sort, position, axis, limits, strength, .. } = *definition;
    let figures = [f32::from(sort as u8)].into_iter().chain(position).chain(axis).chain(limits.into_iter().flatten());
    figures.chain(strength).for_each(|figure| sim.write(Record::Set(id, Property::Number("coupling", figure.into()))));
    sim.write(Change::Coupled { entity: id, coupling: name.as_str(), other });
    sim.couplings.0.entry(id).or_default().push(coupling);
    Ok(())
}

/// `force` is that which has snapped it, if one has.
pub fn uncouple(sim: &mut Sim, id: EntityId, name: Symbol, force: Option<f32>) -> Option<Coupling> {
    let coupling = sim.couplings.remove(id, name)?;
    sim.write(Change::Uncoupled { entity: id, coupling: coupling.name.as_str(), other: coupling.other, force });
    Some(coupling)
}

/// Comes before each step of the bodies.
pub fn review_all(world: &mut impl Dispatch) {
    for Parting { entity, name, force } in world.couplings.partings(&world.entities, &world.bodies.physics) {
        world.journal.follow(Reason::default());
        world.journal.follow_motion([entity]);
        if let Some(coupling) = uncouple(world, entity, name, force).filter(|_| force.is_some()) {
            raise_snap(world, entity, &coupling, force);
        }
    }
    let sim = &mut **world;
    sim.bodies.physics.set_ties(sim.couplings.plans(&sim.entities));
}

fn raise_snap(world: &mut impl Dispatch, id: EntityId, coupling: &Coupling, force: Option<f32>) {
    let impact = Impact { position: coupling.point(&world.entities[id]), direction: Vec3::z(), normal: Vec3::z() };
    for (own, effector) in [(id, coupling.other)].into_iter().chain(coupling.other.map(|other| (other, Some(id)))) {
        if world.entities.is_live(own) {
            let name = Some(coupling.name);
            world.raise(
                Event::SNAP,
                &Context { effector, name, value: force, impact: Some(impact), ..Context::of(own) },
            );
        }
    }
}

/// Whether an entity has that coupling, or with no name any.
pub fn is_coupled(sim: &Sim, id: EntityId, name: Option<Symbol>) -> bool {
    let mut whole = sim.couplings.of(id).iter().filter(|coupling| coupling.is_whole(id, &sim.entities));
    whole.any(|coupling| name.is_none_or(|name| name == coupling.name))
}

pub fn set_collision_groups(sim: &mut Sim, id: EntityId, groups: CollisionGroups) {
    for bits in [groups.memberships, groups.meets] {
        sim.write(Record::Set(id, Property::Number("collision_groups", bits.into())));
    }
    sim.bodies.physics.filter.set_groups(id.to_bits(), groups);
    sim.bodies_mut().wake_with_neighbours(id);
}
