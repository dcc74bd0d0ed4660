//! Commands. Each takes effect at once; the faults of rules that it sets off come with the next step.

use std::sync::Arc;

use brisance_rules::compile::Compiler;
use brisance_rules::sdl::{Node, Nodes, Reader};
use brisance_rules::source::{Diagnostic, Diagnostics, File};
use brisance_rules::vm::{Address, Program, Site};
use brisance_rules::vocabulary::{Charge, Dialect, Event, FactValue, RoundName, check_fact};
use brisance_rules::{Symbol, Tags};

use crate::actions::{Dispatch, creation, crew, definitions, endings, ordnance, riding, timeline, volumes};
use crate::blast::Blast;
use crate::content::{Content, Reach};
use crate::entity::{Birth, Context, EntityId, Marks, within_reach};
use crate::error::{Error, Outcome};
use crate::model::Pose;
use crate::physics::{BodyState, Mobility};
use crate::systems::fronts::{BlastField, Burst};
use crate::systems::rounds::Flight;
use crate::systems::space::Terrains;
use crate::world::{Runner, World};

/// How to spawn an entity. Start from [`SpawnDef::new`], and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpawnDef<'a> {
    /// The name of its kind.
    pub kind: &'a str,
    /// Where it is put.
    pub pose: Pose,
    /// Its name, which also names its random stream. By default that is its kind and a number.
    pub name: Option<&'a str>,
    /// Its velocity, in m/s.
    pub velocity: [f32; 3],
    /// The host moves it, with [`World::move_to`]. What would push it comes back as [`Change::Pushed`].
    pub is_kinematic: bool,
    /// Whether its seats are filled, as they are by default.
    pub has_crew: bool,
    /// A number of the host's own, which the entity keeps.
    pub user_data: u64,
}

/// A round to fire. Start from [`Shot::new`], and set what differs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shot<'a> {
    /// The name of a round, or of a game's weapon.
    pub round: &'a str,
    /// For a weapon: the tags of its ammunition.
    pub ammo: Option<&'a str>,
    /// Where it starts, unless it `leaves_muzzle`.
    pub from: [f32; 3],
    /// It passes exactly through this point, allowing for drop, and flies on.
    pub to: [f32; 3],
    /// The effector of its events. The round passes through him and his vehicle.
    pub shooter: Option<EntityId>,
    /// Whether the weapon's own spread moves `to`.
    pub uses_accuracy: bool,
    /// Whether it starts at the shooter's own muzzle. Its turret and its gun are then laid on `to` at once, and it is an
    /// error if they can't be.
    pub leaves_muzzle: bool,
}

/// An event to raise, with its context. A `&str` converts to one with none.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct EventDef<'a> {
    /// As it is spelt after `on`: `engine on`, `fire "gun"`, or with quotes `"reload"`.
    pub event: &'a str,
    /// The other party.
    pub effector: Option<EntityId>,
    /// What the `name` condition tests.
    pub name: Option<&'a str>,
    /// What `min_energy` and `health_damage_blow` read.
    pub value: Option<f32>,
    /// The bone that it is about.
    pub bone: Option<&'a str>,
    /// The volume that it is about.
    pub volume: Option<&'a str>,
}

impl<'a> SpawnDef<'a> {
    /// At rest, with its crew.
    pub fn new(kind: &'a str, pose: Pose) -> Self {
        Self { kind, pose, name: None, velocity: [0.0; 3], is_kinematic: false, has_crew: true, user_data: 0 }
    }
}

impl<'a> Shot<'a> {
    /// By nobody, and without spread.
    pub fn new(round: &'a str, from: [f32; 3], to: [f32; 3]) -> Self {
        Self { round, ammo: None, from, to, shooter: None, uses_accuracy: false, leaves_muzzle: false }
    }

    /// From the shooter's own muzzle.
    pub fn from_muzzle(round: &'a str, shooter: EntityId, to: [f32; 3]) -> Self {
        Self { shooter: Some(shooter), leaves_muzzle: true, ..Self::new(round, [0.0; 3], to) }
    }
}

impl<'a> From<&'a str> for EventDef<'a> {
    fn from(event: &'a str) -> Self {
        Self { event, ..Self::default() }
    }
}

#[doc(hidden)]
impl From<Box<Diagnostic>> for Error {
    fn from(fault: Box<Diagnostic>) -> Self {
        Self::new([*fault])
    }
}

fn bad_argument(why: String) -> Error {
    Error::of("bad-argument", why)
}

impl World {
    /// Puts an entity of that kind into the world, with its crew, and raises its `spawn`.
    pub fn spawn(&mut self, kind: &str, pose: Pose) -> Result<EntityId, Error> {
        self.spawn_with(&SpawnDef::new(kind, pose))
    }

    /// The same with more to say.
    ///
    /// ```
    /// # use brisance::{Content, Pose, Settings, SpawnDef, World};
    /// # let mut world = World::new(&Content::builder().load()?, Settings::default());
    /// let mut hero = SpawnDef::new("soldier", Pose::at([0.0; 3]));
    /// hero.is_kinematic = true;
    /// let hero = world.spawn_with(&hero)?;
    /// world.move_to(hero, Pose::at([0.1, 0.0, 0.0]))?;
    /// world.step()?;
    /// assert_eq!(world.entity(hero).unwrap().pose().position, [0.1, 0.0, 0.0]);
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn spawn_with(&mut self, definition: &SpawnDef) -> Result<EntityId, Error> {
        let kind = Symbol::new(definition.kind);
        let blueprint = definitions::find_kind(&mut self.sim, kind)
            .ok_or_else(|| Error::new(self.sim.content.0.why_no_kind(kind, None)))?;
        self.sim.content.0.preload_kind(kind);
        let state = BodyState {
            pose: definition.pose.checked().map_err(bad_argument)?,
            velocity: within_reach(definition.velocity)?,
            ..BodyState::default()
        };
        let entities = &mut self.sim.entities;
        let name = definition
            .name
            .map_or_else(|| format!("{kind}_{}", entities.next_number(entities.stage, kind)), str::to_owned);
        let id = creation::create(
            &mut self.sim,
            Birth { is_driven: definition.is_kinematic, ..Birth::new(name, blueprint, state) },
        )?;
        self.sim.entities[id].user_data = definition.user_data;
        Runner(self).attempt(|world| {
            creation::fill_seats(world, id, (!definition.has_crew).then_some(&[]))?;
            creation::announce(world, id)
        });
        Ok(id)
    }

    /// Removes an entity, as the action `delete` does.
    pub fn delete(&mut self, entity: EntityId) -> Result<(), Error> {
        self.command(entity, |world| endings::delete(world, entity))
    }

    /// Has a kinematic entity get there in the next step, pushing what is in its way. Any other
    /// is put there at once, at rest.
    pub fn move_to(&mut self, entity: EntityId, pose: Pose) -> Result<(), Error> {
        let pose = pose.checked().map_err(bad_argument)?;
        self.command(entity, |world| {
            crew::unlink(world, entity)?;
            if world.entities[entity].mobility == Mobility::Driven && world.entities[entity].body.is_some() {
                world.bodies_mut().steer(entity, pose);
                riding::steer_children(world, entity, pose);
            } else {
                world.bodies_mut().set_state(entity, BodyState::at(pose));
                riding::carry_load(world, entity);
            }
            Ok(())
        })
    }

    /// Gives a rigid body that velocity, in m/s.
    pub fn set_velocity(&mut self, entity: EntityId, velocity: [f32; 3]) -> Result<(), Error> {
        let velocity = within_reach(velocity)?;
        self.command(entity, |world| {
            if world.entities[entity].mobility != Mobility::Driven {
                let gain = velocity - world.entities[entity].state.velocity;
                world.bodies_mut().push(entity, gain, None);
            }
            Ok(())
        })
    }

    /// Stores a number of the host's with the entity.
    pub fn set_user_data(&mut self, entity: EntityId, user_data: u64) -> Result<(), Error> {
        self.require_live(entity).map(|()| self.sim.entities[entity].user_data = user_data)
    }

    /// Fires a round. It flies from the next step on.
    ///
    /// ```
    /// # use brisance::{Content, Pose, Settings, Shot, World};
    /// # let mut world = World::new(&Content::builder().library().load()?, Settings::default());
    /// let target = world.spawn("soldier", Pose::at([10.0, 0.0, 0.0]))?;
    /// world.shoot(&Shot::new("rifle", [0.0, 0.0, 1.2], [10.0, 0.0, 1.2]))?;
    /// world.step()?;
    /// assert!(world.entity(target).unwrap().health() < Some(100.0));
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn shoot(&mut self, shot: &Shot) -> Result<(), Error> {
        let round = definitions::find_round(
            &mut self.sim,
            &RoundName { name: shot.round.into(), ammo: shot.ammo.map(Tags::parse) },
        )?;
        let ends = [within_reach(shot.from)?, within_reach(shot.to)?];
        let entities = &mut self.sim.entities;
        let roller = shot.shooter.filter(|&shooter| entities.contains(shooter)).unwrap_or(entities.stage);
        let dice = entities[roller].dice.split();
        let flight = if shot.leaves_muzzle {
            self.require_live(roller)?;
            timeline::flight_from_muzzle(&mut self.sim, roller, round, Some(ends[1]), shot.uses_accuracy, dice)?
        } else {
            Flight::aimed(round, ends, shot.uses_accuracy, shot.shooter, dice)?
        };
        ordnance::launch(&mut self.sim, flight);
        Ok(())
    }

    /// Bursts a round at a point. `ammo` picks among a game's weapon's rounds.
    pub fn detonate(&mut self, round: &str, ammo: Option<&str>, position: [f32; 3]) -> Result<(), Error> {
        self.detonate_by(None, round, ammo, position)
    }

    /// The same with someone to blame for what it does.
    pub fn detonate_by(
        &mut self,
        attacker: Option<EntityId>,
        round: &str,
        ammo: Option<&str>,
        position: [f32; 3],
    ) -> Result<(), Error> {
        let round =
            definitions::find_round(&mut self.sim, &RoundName { name: round.into(), ammo: ammo.map(Tags::parse) })?;
        let position = within_reach(position)?;
        let stage = self.sim.entities.stage;
        let dice = self.sim.entities[stage].dice.split();
        let attacker = attacker.filter(|&attacker| self.sim.entities.contains(attacker));
        ordnance::detonate_for(&mut Runner(self), &round, position, attacker, dice);
        Ok(())
    }

    /// Sets off a charge at a point.
    pub fn blast(&mut self, centre: [f32; 3], charge: Charge) -> Result<(), Error> {
        self.blast_by(None, centre, charge)
    }

    /// The same with someone to blame for what it does.
    pub fn blast_by(&mut self, attacker: Option<EntityId>, centre: [f32; 3], charge: Charge) -> Result<(), Error> {
        let blast = self.checked_blast(centre, charge)?;
        let attacker = attacker.filter(|&attacker| self.sim.entities.contains(attacker));
        ordnance::set_off(&mut self.sim, Burst { blast, stuff: None, attacker, chain: None });
        Ok(())
    }

    /// The energy, in kg of TNT, that a charge would bring to each of those points as things stand. Nothing goes off.
    ///
    /// ```
    /// # use brisance::{Charge, Content, Pose, Settings, World};
    /// # let mut world = World::new(&Content::builder().library().load()?, Settings::default());
    /// world.spawn("brick_wall", Pose::at([2.0, 0.0, 0.0]))?;
    /// let charge = Charge { energy: 1.0, r0: 8.0, r1: 12.0 };
    /// let energies = world.blast_energies([0.0, 0.0, 0.5], charge, &[[-3.0, 0.0, 0.5], [3.0, 0.0, 0.5]])?;
    /// assert!(energies[0] == 1.0 && energies[1] < 0.5);
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn blast_energies(&self, centre: [f32; 3], charge: Charge, points: &[[f32; 3]]) -> Result<Vec<f32>, Error> {
        let blast = self.checked_blast(centre, charge)?;
        let points: Vec<_> =
            points.iter().map(|&point| Ok(within_reach(point)?.into())).collect::<Result<_, Error>>()?;
        let sim = &self.sim;
        let field =
            BlastField { entities: &sim.entities, space: &sim.space, laws: sim.laws(), settings: &sim.settings };
        Ok(field.energies(&blast, &points))
    }

    fn checked_blast(&self, centre: [f32; 3], charge: Charge) -> Result<Blast, Error> {
        if ![charge.energy, charge.r0, charge.r1].iter().all(|figure| figure.is_finite() && *figure >= 0.0) {
            return Err(bad_argument(format!("{charge:?} has a figure that is negative or no number")));
        }
        Ok(Blast::new(within_reach(centre)?.into(), charge, None, &self.sim.space.surface))
    }

    /// Raises an event on an entity, and runs its handlers now.
    ///
    /// ```
    /// # use brisance::{Content, Pose, Settings, World};
    /// let rules = r#"{patterns {"lamp" {on "switch" {set "lit"}}}} {entity "lamp"}"#;
    /// let mut world = World::new(&Content::builder().sdl("lamp.set", rules).load()?, Settings::default());
    /// let lamp = world.spawn("lamp", Pose::default())?;
    /// world.raise(lamp, r#""switch""#)?;
    /// assert!(world.entity(lamp).unwrap().flags().eq(["lit"]));
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn raise<'a>(&mut self, entity: EntityId, event: impl Into<EventDef<'a>>) -> Result<(), Error> {
        let EventDef { event, effector, name, value, bone, volume } = event.into();
        let event: Event = self.sim.content.0.event(event)?;
        let [name, bone] = [name, bone].map(|text| text.map(Symbol::new));
        let context =
            Context { effector, name, value: value.filter(|value| value.is_finite()), bone, ..Context::of(entity) };
        self.command(entity, |world| timeline::raise_as_host(world, event, volume.map(Symbol::new), context))
    }

    /// Runs actions written in SDL on an entity, such as `{components "engine" repair}`. They are
    /// compiled on each call, so for every frame raise an event instead.
    pub fn run(&mut self, entity: EntityId, actions: &str) -> Result<(), Error> {
        let program = self.compile(actions, |compiler, first, all| compiler.command(first, all))?;
        self.require_live(entity)?;
        Reach::search(&self.sim.content.0, |reach| reach.meet_command(&program, self.sim.entities[entity].kind()));
        self.command(entity, |world| run_program(world, &program, entity))
    }

    /// Runs the actions of a timeline's step, on a hidden entity of their own.
    pub(crate) fn run_step(&mut self, actions: &str) -> Result<(), Error> {
        let program = self.compile(actions, |compiler, first, all| compiler.step(first, all))?;
        Reach::search(&self.sim.content.0, |reach| reach.meet_program(&program));
        let name = format!("console {}", self.hash());
        let director = self.sim.entities.add_hidden(&name);
        let outcome = run_program(&mut Runner(self), &program, director);
        endings::dismiss_hidden(&mut self.sim, director);
        outcome?;
        self.sim.journal.findings.take_faults()
    }

    fn compile(
        &self,
        actions: &str,
        routine: impl Fn(&mut Compiler, Node, Nodes) -> Address,
    ) -> Result<Arc<Program>, Error> {
        let mut diagnostics = Diagnostics::default();
        let tree = Reader::default().read_text(&File::resource("<command>"), actions, &mut diagnostics);
        let mut compiler = Compiler::new(&self.sim.content.0.host.words, &mut diagnostics);
        tree.roots().next().map(|first| routine(&mut compiler, first, tree.roots()));
        let program = compiler.finish(Dialect::Classic);
        Error::sift(diagnostics).map(|_| program)
    }

    /// Seats an entity in a carrier: in a seat of that role or group, or the first that is free.
    /// Returns whether there was one.
    pub fn board(&mut self, entity: EntityId, carrier: EntityId, seat: Option<&str>) -> Result<bool, Error> {
        self.require_live(carrier)?;
        let mut has_seat = false;
        self.command(entity, |world| {
            crew::board(world, entity, carrier, seat.map(Symbol::new)).map(|found| has_seat = found)
        })?;
        Ok(has_seat)
    }

    /// Has an occupant step out beside his vehicle.
    pub fn leave(&mut self, entity: EntityId) -> Result<(), Error> {
        self.command(entity, |world| crew::get_out(world, entity))
    }

    /// States a fact of one entity, or with `None` of the world. The value is a number, a name,
    /// `true` or `false`: `world.set_fact(None, "rain", true)`.
    pub fn set_fact(&mut self, entity: Option<EntityId>, name: &str, value: impl ToString) -> Result<(), Error> {
        entity.map_or(Ok(()), |entity| self.require_live(entity))?;
        let text = value.to_string();
        let number = text.parse::<bool>().map(f32::from).ok().or_else(|| text.parse().ok());
        let value = number.map_or_else(|| FactValue::Text(Symbol::new(&text)), FactValue::Number);
        check_fact(name, value).map_err(|fault| Error::new([fault]))?;
        volumes::state_fact(&mut self.sim, entity, name.into(), value);
        Ok(())
    }

    /// Gives a live world other rules. Entities keep their state, their shapes and their timers,
    /// and a timer that is running finishes the code that started it.
    ///
    /// A broken edit never gets this far, because loading it fails, and so the old rules stay:
    ///
    /// ```
    /// # use brisance::{Content, Settings, World};
    /// # let sources = Content::builder().library();
    /// # let mut world = World::new(&sources.load()?, Settings::default());
    /// match sources.load() {
    ///     Ok(content) => world.reload(&content),
    ///     Err(error) => eprintln!("{error}"),
    /// }
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn reload(&mut self, content: &Content) {
        let sim = &mut self.sim;
        sim.content = content.clone();
        sim.space.terrains = Arc::new(Terrains::new(&sim.settings.ground, &content.0));
        let visible: Vec<_> =
            sim.entities.iter().filter(|(_, entity)| !entity.is(Marks::HIDDEN)).map(|(id, _)| id).collect();
        for id in visible {
            let linkage = content.0.linkage(&sim.entities[id].kind().props);
            sim.entities[id].relink(linkage);
            volumes::refresh_all(sim, id);
        }
        content.0.preload_for_world(&sim.settings.ground);
        definitions::preload(sim);
    }

    pub(super) fn require_live(&self, entity: EntityId) -> Result<(), Error> {
        if self.entity(entity).is_some_and(|view| view.exists()) {
            return Ok(());
        }
        Err(Error::of("unknown-entity", "the entity has been deleted, or is of another world"))
    }

    fn command(&mut self, entity: EntityId, work: impl FnOnce(&mut Runner) -> Outcome) -> Result<(), Error> {
        self.require_live(entity)?;
        let outer = self.sim.journal.reason();
        Runner(self).attempt(work);
        self.sim.journal.follow(outer);
        Ok(())
    }
}

fn run_program(world: &mut Runner, program: &Arc<Program>, entity: EntityId) -> Outcome {
    if program.code().is_empty() { Ok(()) } else { world.run_code(Site { program, address: 0 }, &Context::of(entity)) }
}
