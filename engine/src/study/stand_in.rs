//! Running a handler on a stand-in, with a context made up to suit it.

use std::sync::Arc;

use brisance_rules::compile::{Handler, Pattern};
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Action, ComponentFlags, Condition, Side};
use brisance_rules::{Symbol, Table, Tags};

use crate::actions::{Dispatch, creation, definitions};
use crate::content::{Blueprint, Content};
use crate::dice::Dice;
use crate::entity::{Birth, Bullet, Context, EntityId, Impact};
use crate::error::Outcome;
use crate::model::{Bone, Component, Kind, Round, Seat, Shape, Traits, Vec3, Vitality, isometry};
use crate::physics::BodyState;

/// Energies and speeds on either side of what scripts test.
const VALUES: [f32; 7] = [0.05, 0.3, 1.0, 3.0, 10.0, 40.0, 200.0];

/// An entity with all that a pattern's handlers ask about, and the contexts that they tell apart.
pub struct StandIn {
    blueprint: Arc<Blueprint>,
    effectors: Vec<Arc<Blueprint>>,
    rounds: Vec<Arc<Round>>,
    names: Vec<Symbol>,
}

impl StandIn {
    pub fn new(content: &Content, pattern: &Pattern) -> Self {
        let program = &content.0.rules.program;
        let mut kind = Kind {
            props: pattern.props.clone(),
            mass: Some(100.0),
            vitality: Some(Vitality::new(100.0)),
            ..Kind::named("stand_in".into())
        };
        kind.seats.push(Seat { name: "driver".into(), group: Some("crew".into()), ..Seat::default() });
        let mut parts = vec![Tags::parse("body")];
        let mut effectors = vec![Tags::default()];
        let mut rounds = vec![Tags::parse("shell")];
        let mut names = vec![Symbol::default()];
        for address in pattern.handlers.iter().flat_map(|handler| handler.code.clone()) {
            match (program.condition(address).as_ref(), program.action(address)) {
                (Some(Condition::Volume(tags) | Condition::VolumeAny(tags) | Condition::Component(tags)), _) => {
                    parts.push(tags.clone())
                }
                (Some(Condition::Effector(props) | Condition::MineEffector(props)), _) => effectors.push(props.clone()),
                (Some(Condition::Stuff(choices)), _) => rounds.extend_from_slice(choices),
                (Some(Condition::Name(choices)), _) => names.extend_from_slice(choices),
                (_, Some(Action::Tear(tear))) => parts.extend(tear.bone.map(|bone| Tags::from_iter([bone]))),
                (_, Some(Action::Spawn(spawn))) => parts.extend(spawn.bone.map(|bone| Tags::from_iter([bone]))),
                _ => {}
            }
        }
        parts.into_iter().for_each(|tags| add_part(&mut kind, tags));
        let round = |tags| {
            Arc::new(Round {
                tags,
                force: 10.0,
                calibre: 75.0,
                penetration: Some(Table::constant(100.0)),
                ..Round::default()
            })
        };
        let effector = |props| definitions::blueprint_of(content, Kind { props, ..Kind::named("other".into()) });
        StandIn {
            blueprint: definitions::blueprint_of(content, kind),
            effectors: effectors.into_iter().map(effector).collect(),
            rounds: rounds.into_iter().map(round).collect(),
            names,
        }
    }

    /// Puts a fresh stand-in at `position`, and runs `handler` on it.
    pub fn run(&self, world: &mut impl Dispatch, handler: &Handler, position: Vec3, dice: &mut Dice) -> Outcome {
        let state = BodyState { pose: isometry(position, Default::default()), ..BodyState::default() };
        let mut enter = |blueprint: &Arc<Blueprint>| -> Outcome<EntityId> {
            creation::create(world, Birth::new(blueprint.kind.name.as_str(), blueprint.clone(), state))
        };
        let id = enter(&self.blueprint)?;
        let effector = enter(pick(&self.effectors, dice))?;
        creation::fill_seats(world, id, None)?;
        creation::announce(world, id)?;
        let mut context = Context {
            effector: Some(effector),
            name: Some(*pick(&self.names, dice)),
            value: Some(*pick(&VALUES, dice)),
            impact: Some(Impact { position: position + Vec3::z(), direction: Vec3::x(), normal: -Vec3::x() }),
            stuff: Some(pick(&self.rounds, dice).clone()),
            bullet: Some(Bullet { energy: 1.0, flown: 50.0, side: *pick(&Side::ALL, dice), surplus: 50.0 }),
            blast_threshold: Some(1.0),
            ..Context::of(id)
        };
        let entity = &world.entities[id];
        if !entity.volumes.is_empty() {
            context.point_at(id, entity, dice.below(entity.volumes.len()));
        }
        // It is run by its address, since a later pattern's `overload` may hide it from its event.
        let program = world.content.0.rules.program.clone();
        world.run_code(Site { program: &program, address: handler.code.start }, &context)
    }
}

fn pick<'a, T>(choices: &'a [T], dice: &mut Dice) -> &'a T {
    &choices[dice.below(choices.len())]
}

/// A bone, a component and a volume that all answer to `tags`.
fn add_part(kind: &mut Kind, tags: Tags) {
    let Some(name) = tags.iter().next().filter(|_| kind.components.iter().all(|known| known.tags != tags)) else {
        return;
    };
    let (index, flags) = (kind.bones.len(), ComponentFlags::WORK | ComponentFlags::REPAIR);
    let pose = isometry(Vec3::new(0.5 * (index % 8) as f32, 0.5 * (index / 8) as f32, 0.25), Default::default());
    kind.bones.push(Bone { name, parent: None, pose, axis: Vec3::z(), joint: None });
    kind.components.push(Component { name, tags: tags.clone(), flags, toughness: Default::default() });
    let mut traits = Traits { tags, ..Traits::default() };
    traits.armor.thickness = [10.0; 6];
    let volume = kind.dress_in(&traits, name, Shape::Box { size: [0.5; 3] }, pose, Some(index));
    kind.volumes.push(crate::model::Volume { component: Some(index), ..volume });
}
