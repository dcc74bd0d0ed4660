//! Components breaking and being repaired, and bones being hidden or cut off.

use brisance_rules::vocabulary::{BoneChange, ComponentChange, ComponentFlags, ComponentState, Event};
use brisance_rules::{Symbol, Tags};
use smallvec::SmallVec;

use super::dispatch::Dispatch;
use super::sim::Sim;
use super::{blame, crew, volumes};
use crate::entity::{Context, EntityId, Member};
use crate::error::Outcome;
use crate::journal::{Change, Property, Record};
use crate::model::{Destruction, Laws};
use crate::systems::armor::{hit_point_loss, take_hit_points};
use crate::systems::crew::occupants_where;

/// Changes the target's components that have those tags, or with none the context's component.
pub fn change_tagged(
    world: &mut impl Dispatch,
    tags: Option<&Tags>,
    what: ComponentChange,
    context: &Context,
) -> Outcome {
    let Some(tags) = tags else {
        return world
            .entities
            .component_in(context)
            .map_or(Ok(()), |(owner, index)| change(world, owner, index, what, context));
    };
    let components = world.entities[context.target].kind().components.iter().enumerate();
    let tagged: SmallVec<[_; 8]> =
        components.filter(|(_, known)| known.tags.contains_all(tags)).map(|(index, _)| index).collect();
    let context = Context { is_batch: true, ..context.clone() };
    tagged.into_iter().try_for_each(|index| change(world, context.target, index, what, &context))
}

/// Changes one component. If that puts it into another state, raises the events of that, in the context of the `cause`.
pub fn change(
    world: &mut impl Dispatch,
    id: EntityId,
    index: usize,
    what: ComponentChange,
    cause: &Context,
) -> Outcome {
    let before = world.entities[id].components[index].flags;
    let after = changed_flags(before, what, world.laws());
    world.entities[id].components[index].flags = after;
    if before.state() == after.state() {
        let name = world.entities[id].kind().components[index].name.as_str();
        world.write(Record::Set(id, Property::Number(name, after.bits().into())));
        return Ok(());
    }
    show(world, id, index, after.state());
    let name = world.entities[id].kind().components[index].name;
    let component = Some(Member { owner: id, index: index as u32, name });
    let context = Context { target: id, component, terrain: None, ..cause.clone() };
    let events = events_of(before.state(), after.state(), world.laws().destruction);
    events.iter().try_for_each(|&event| world.call(event, &context))
}

fn changed_flags(flags: ComponentFlags, change: ComponentChange, laws: &Laws) -> ComponentFlags {
    let whole = ComponentFlags::WORK | ComponentFlags::REPAIR;
    match change {
        ComponentChange::Switch(switched, true) => flags | switched,
        ComponentChange::Switch(switched, false) => flags - switched,
        ComponentChange::Become(ComponentState::Broken) => flags - ComponentFlags::WORK,
        ComponentChange::Become(ComponentState::Destroyed) => flags - whole,
        ComponentChange::Become(ComponentState::Work) => match flags.state() {
            ComponentState::Broken => flags | whole,
            ComponentState::Destroyed if laws.repairs_destroyed => flags | whole,
            _ => flags,
        },
    }
}

fn events_of(before: ComponentState, after: ComponentState, law: Destruction) -> &'static [Event] {
    use ComponentState::{Broken, Destroyed, Work};
    match (before, after, law) {
        (_, Work, _) => &[Event::REPAIR],
        (Work, Destroyed, Destruction::BreaksAgain) => &[Event::BREAK, Event::BREAK],
        (Work, Destroyed, Destruction::Destroys) => &[Event::BREAK, Event::DESTROY],
        (_, Destroyed, Destruction::Destroys) => &[Event::DESTROY],
        (Work, ..) | (Broken, _, Destruction::BreaksAgain) => &[Event::BREAK],
        _ => &[],
    }
}

/// Gives a component the look of its state. A repair also mends its armour.
fn show(sim: &mut Sim, id: EntityId, index: usize, state: ComponentState) {
    if state == ComponentState::Work {
        let entity = &mut sim.entities[id];
        entity.components[index].damage = 0.0;
        for (volume, _) in entity
            .volumes
            .iter_mut()
            .zip(&entity.blueprint.kind.volumes)
            .filter(|(_, known)| known.component == Some(index))
        {
            volume.wear = 0.0;
            volume.spots.clear();
        }
    } else {
        blame::note_harm(sim, id);
    }
    sim.write(Record::Component { entity: id, index, state });
    let entity = &mut sim.entities[id];
    let look = entity.blueprint.look(index, state);
    if std::mem::replace(&mut entity.components[index].look, look) != look {
        volumes::refresh_all(sim, id);
    }
}

/// Takes hit points from the context's component, for its blast or for its round.
pub fn damage(world: &mut impl Dispatch, by_blast: bool, context: &Context) -> Outcome {
    let Some((id, index)) = world.entities.component_in(context) else { return Ok(()) };
    let toughness = world.entities[id].kind().components[index].toughness;
    let Some(amount) = hit_point_loss(toughness, by_blast, context, world.laws()) else { return Ok(()) };
    let before = world.entities[id].hit_points(index);
    let state = take_hit_points(&mut world.entities[id].components[index], toughness, amount);
    blame::note_harm(world, id);
    world.write_and_follow(Record::HitPoints { entity: id, index, before, amount });
    state.map_or(Ok(()), |state| change(world, id, index, ComponentChange::Become(state), context))
}

/// Changes the bone of that name, or with none the context's.
pub fn change_bone(world: &mut impl Dispatch, name: Option<Symbol>, what: BoneChange, context: &Context) -> Outcome {
    let id = context.target;
    let name = name.or_else(|| world.entities.bone_in(context));
    let Some((name, bone)) = name.and_then(|name| Some((name, world.entities[id].bone(name)?))) else { return Ok(()) };
    let blueprint = world.entities[id].blueprint.clone();
    let bones = &blueprint.kind.bones;
    let roots: SmallVec<[_; 4]> = match what {
        BoneChange::Show | BoneChange::Hide => {
            let is_shown = what == BoneChange::Show;
            world.entities[id].outfit_mut().hidden_bones.set(name, !is_shown);
            world.write(Change::Bone { entity: id, bone: name.as_str(), is_shown });
            return Ok(());
        }
        BoneChange::Cut => [bone].into_iter().collect(),
        BoneChange::Truncate => (0..bones.len()).filter(|&child| bones[child].parent == Some(bone)).collect(),
    };
    roots.into_iter().try_for_each(|root| {
        world.write(Change::Bone { entity: id, bone: bones[root].name.as_str(), is_shown: false });
        lose_limb(world, id, Some(root), &[])
    })
}

/// Takes away a bone with all that hangs on it, and further volumes. Whoever sat on it falls off.
pub fn lose_limb(world: &mut impl Dispatch, id: EntityId, root: Option<usize>, further: &[usize]) -> Outcome {
    let entity = &mut world.entities[id];
    let blueprint = entity.blueprint.clone();
    let kind = &blueprint.kind;
    for (index, state) in entity.volumes.iter_mut().enumerate() {
        state.is_lost |= further.contains(&index) || kind.hangs_on(kind.volumes[index].bone, root);
    }
    let lost = (0..kind.bones.len()).filter(|&bone| kind.hangs_on(Some(bone), root));
    entity.outfit_mut().lost_bones.extend(lost.map(|bone| kind.bones[bone].name));
    volumes::refresh_all(world, id);
    let lost_bones = &world.entities[id].outfit().lost_bones;
    let unseated = occupants_where(&world.entities, id, |seat| seat.bone.is_some_and(|bone| lost_bones.contains(bone)));
    unseated.into_iter().try_for_each(|rider| crew::unlink(world, rider))
}
