//! A world that is stepped from Python. Its entities go by their names, as in a scenario.

use std::sync::{Mutex, PoisonError};

use brisance::{Charge, EntityId, EntityRef, Pose, Run, Settings, Shot, SpawnDef};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::content::Content;
use crate::work::{self, Answer, answer, as_typed, diagnostics, is_stopped, raised};

#[pyclass(module = "brisance._native")]
pub struct World(Mutex<Stage>);

#[derive(Clone)]
enum Stage {
    Bare(Box<brisance::World>),
    /// With a timeline.
    Played(Box<Run>),
}

impl Stage {
    fn world(&mut self) -> &mut brisance::World {
        match self {
            Self::Bare(world) => world,
            Self::Played(run) => run.world_mut(),
        }
    }

    fn step(&mut self) -> Result<(), brisance::Error> {
        match self {
            Self::Bare(world) => world.step(),
            Self::Played(run) => run.step(),
        }
    }
}

impl World {
    pub fn of_run(run: Run) -> Self {
        Self::of(Stage::Played(Box::new(run)))
    }

    fn of(mut stage: Stage) -> Self {
        stage.world().mute_changes();
        Self(Mutex::new(stage))
    }

    /// The lock only lets Python's threads share the object. They take turns by its borrow already.
    fn stage(&mut self) -> &mut Stage {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn world(&mut self) -> &mut brisance::World {
        self.stage().world()
    }

    fn named(&mut self, name: &str) -> PyResult<EntityId> {
        let found = self.world().entities().find(|entity| entity.name().eq_ignore_ascii_case(name));
        found.map(|entity| entity.id()).ok_or_else(|| PyKeyError::new_err(format!("no entity is named \"{name}\"")))
    }

    /// Rules may run, which takes the stack of a worker.
    fn command<T: Send>(
        &mut self,
        py: Python,
        give: impl FnOnce(&mut brisance::World) -> Result<T, brisance::Error> + Send,
    ) -> PyResult<T> {
        let world = self.world();
        work::run(py, Some(1), |_| give(world))
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(content: &Content, seed: u64, rate: f64, gravity: f32) -> Self {
        let mut settings = Settings::default();
        (settings.seed, settings.rate, settings.gravity) = (seed, rate, gravity);
        Self::of(Stage::Bare(Box::new(brisance::World::new(&content.0, settings))))
    }

    fn copy(&mut self) -> Self {
        Self::of(self.stage().clone())
    }

    fn time(&mut self) -> f64 {
        self.world().time()
    }

    fn hash(&mut self) -> u64 {
        self.world().full_hash()
    }

    /// Returns the warnings that have come up.
    fn step<'py>(&mut self, py: Python<'py>, ticks: u64) -> Answer<'py> {
        let stage = self.stage();
        work::run(py, None, |progress| {
            (0..ticks).take_while(|_| !is_stopped(progress)).try_for_each(|_| stage.step())
        })?;
        answer(py, &diagnostics(&self.world().take_warnings()))
    }

    fn spawn(
        &mut self,
        py: Python,
        kind: &str,
        name: Option<&str>,
        position: [f32; 3],
        rotation: [f32; 3],
    ) -> PyResult<Option<String>> {
        let [yaw, pitch, roll] = rotation;
        let mut definition = SpawnDef::new(kind, Pose::at(position).turned(yaw, pitch, roll));
        definition.name = name;
        let id = self.command(py, |world| world.spawn_with(&definition))?;
        Ok(self.world().entity(id).map(|entity| entity.name().to_owned()))
    }

    fn shoot(&mut self, py: Python, round: &str, ammo: Option<&str>, from: [f32; 3], to: [f32; 3]) -> PyResult<()> {
        let mut shot = Shot::new(round, from, to);
        shot.ammo = ammo;
        self.command(py, |world| world.shoot(&shot))
    }

    fn detonate(&mut self, py: Python, round: &str, ammo: Option<&str>, position: [f32; 3]) -> PyResult<()> {
        self.command(py, |world| world.detonate(round, ammo, position))
    }

    fn blast(&mut self, centre: [f32; 3], charge: [f32; 3]) -> PyResult<()> {
        self.world().blast(centre, charge_of(charge)).map_err(raised)
    }

    fn blast_energies(
        &mut self,
        py: Python,
        centre: [f32; 3],
        charge: [f32; 3],
        points: Vec<[f32; 3]>,
    ) -> PyResult<Vec<f32>> {
        let world = self.world();
        work::run(py, None, move |_| world.blast_energies(centre, charge_of(charge), &points))
    }

    fn apply_impulse(&mut self, name: &str, impulse: [f32; 3], point: Option<[f32; 3]>) -> PyResult<()> {
        let entity = self.named(name)?;
        self.world().apply_impulse(entity, impulse, point).map_err(raised)
    }

    fn run(&mut self, py: Python, name: &str, actions: &str) -> PyResult<()> {
        let entity = self.named(name)?;
        self.command(py, |world| world.run(entity, actions))
    }

    fn entities<'py>(&mut self, py: Python<'py>, names: Option<&str>) -> Answer<'py> {
        let world = self.world();
        let rows: Value = match names {
            Some(names) => world.find(names).map(describe).collect(),
            None => world.entities().map(describe).collect(),
        };
        answer(py, &rows)
    }
}

fn charge_of([energy, r0, r1]: [f32; 3]) -> Charge {
    Charge { energy, r0, r1 }
}

/// A row of a frame, with the figures of `run --json`.
pub fn describe(entity: EntityRef) -> Value {
    let [[x, y, z], [vx, vy, vz]] = [entity.pose().position, entity.velocity()].map(|vector| vector.map(as_typed));
    let components: serde_json::Map<_, _> =
        entity.components().map(|(name, state)| (name.to_owned(), state.as_str().into())).collect();
    json!({
        "name": entity.name(), "kind": entity.kind(), "exists": entity.exists(), "dead": entity.is_dead(),
        "knocked_out": entity.is_knocked_out(), "health": entity.health().map(as_typed),
        "blast": as_typed(entity.strongest_blast()), "hits": entity.hits(), "intact": as_typed(entity.intact()),
        "x": x, "y": y, "z": z, "vx": vx, "vy": vy, "vz": vz,
        "flags": entity.flags().collect::<Vec<_>>(), "components": components,
    })
}
