//! What a replay holds. Times are in ticks.

use std::sync::Arc;

use brisance_rules::vocabulary::{Charge, ComponentState};

use crate::content::Blueprint;
use crate::error::Error;
use crate::journal::change::HitResult;
use crate::journal::happening::Happening;
use crate::model::{Mesh, Pose, Shape, View};

/// A whole run, as a viewer needs it. Times are in ticks.
#[derive(Clone, Default)]
pub struct Replay {
    /// Ticks to the second.
    pub rate: f64,
    /// Where the recording starts, which is later than 0 in a run that goes on from a snapshot.
    pub start: u64,
    /// The length of the run.
    pub ticks: u64,
    pub actors: Vec<Actor>,
    pub waves: Vec<Wave>,
    pub stretches: Vec<Stretch>,
    pub marks: Vec<Mark>,
    pub fires: Vec<Flame>,
    /// The lines of the rules that [`LineRun::line`] counts in.
    pub lines: Vec<SourceLine>,
    pub map: Option<EnergyMap>,
    /// How high the map lies above the ground, in metres.
    pub map_height: f32,
    pub ground: Floor,
    /// The name and the z-order of each layer that there has been, by z-order.
    pub layers: Vec<(&'static str, i32)>,
    /// The name and two corners of each patch of terrain.
    pub terrains: Vec<(&'static str, [[f32; 2]; 2])>,
    /// How far a body may be shown from where it was, in metres, if that is enough to mention.
    pub thinned_to: Option<f32>,
    /// The sorts of thing of which there were too many to keep them all.
    pub incomplete: Vec<&'static str>,
    /// Why some meshes are left out, if any are damaged.
    pub error: Option<Error>,
}

/// The shape of the ground.
#[derive(Clone, Default)]
pub enum Floor {
    #[default]
    None,
    Plane,
    Mesh(Arc<Mesh>),
}

/// One entity of a replay.
#[derive(Clone)]
pub struct Actor {
    pub name: Arc<str>,
    pub kind: &'static str,
    pub is_person: bool,
    pub is_piece: bool,
    /// Whether it is a trigger or a hazard, which is shown as an outline.
    pub is_field: bool,
    pub layer: Option<&'static str>,
    pub born: u64,
    pub volumes: Vec<ShownVolume>,
    /// Its poses, of which those that can be guessed from their neighbours are left out.
    pub track: Vec<Key>,
    /// Its bones, in all the models that it has had.
    pub bones: Vec<ShownBone>,
    /// Its condition from each tick on.
    pub conditions: Vec<(u64, Condition)>,
    /// Each component's name, and its condition from each tick on.
    pub components: Vec<(&'static str, Vec<(u64, ComponentStatus)>)>,
    pub moments: Vec<Moment>,
    /// How many more moments there were.
    pub moments_left_out: usize,
    pub exposures: Vec<Exposure>,
    /// How far its volumes reach from its origin.
    pub(super) reach: f32,
    pub(super) model: Arc<Blueprint>,
    /// For each volume of `model`: the index in `volumes` that shows it now.
    pub(super) shown: Vec<Option<usize>>,
    /// The same for each view of `model`, and `meshes`.
    pub(super) shown_views: Vec<Option<usize>>,
    /// The index in `bones` of the first bone of `model`.
    pub(super) first_bone: usize,
    /// The meshes that it has had. They join `volumes` when the recording ends, since only then are they read.
    pub(super) meshes: Vec<UnreadMesh>,
}

/// A bone that may move what is on it.
#[derive(Clone)]
pub struct ShownBone {
    pub name: &'static str,
    /// What takes a pose at rest, in the entity's frame, to where it is at each tick. It is empty if the bone never moves.
    pub track: Vec<Key>,
}

#[derive(Clone)]
pub(super) struct UnreadMesh {
    pub views: Arc<[View]>,
    pub index: usize,
    /// All but its shape.
    pub shown: ShownVolume,
}

/// A volume, or a mesh of a game's model, for as long as it is there.
#[derive(Clone)]
pub struct ShownVolume {
    pub name: &'static str,
    pub material: Option<&'static str>,
    /// The index of its component in [`Actor::components`].
    pub component: Option<usize>,
    pub shape: Shape,
    /// Its pose at rest, in its entity's frame.
    pub pose: Pose,
    /// The index of its bone in [`Actor::bones`].
    pub bone: Option<usize>,
    /// A volume's armour in millimetres, by [`Side`](crate::Side). A mesh, which is only for the eye, has `None`.
    pub thickness: Option<[f32; 6]>,
    pub from: u64,
    pub until: Option<u64>,
    /// The strongest blast so far, from each tick on.
    pub energies: Vec<(u64, f32)>,
}

/// An entity's pose at one tick.
#[derive(Clone, Copy)]
pub struct Key {
    pub tick: u64,
    pub pose: Pose,
}

/// How an entity fares.
#[derive(Clone, Copy, PartialEq)]
pub struct Condition {
    pub exists: bool,
    pub is_dead: bool,
    pub is_knocked_out: bool,
    pub is_hurt: bool,
    pub is_burning: bool,
    /// Whether it is hidden inside its carrier.
    pub is_inside: bool,
    pub health: Option<f32>,
}

/// How a component fares.
#[derive(Clone, Copy, PartialEq)]
pub struct ComponentStatus {
    pub state: ComponentState,
    /// The hit points that it has left, once it has lost some.
    pub hit_points: Option<f32>,
}

/// Something that has happened to an entity, with the lines of the rules that ran for it.
#[derive(Clone)]
pub struct Moment {
    pub tick: u64,
    pub occasion: Occasion,
    /// The lines in running order.
    pub lines: Vec<LineRun>,
}

/// What a [`Moment`] is about.
#[derive(Clone)]
pub enum Occasion {
    Event(Happening),
    Timer,
    /// A round has met a plate. The text is that of the story's step.
    Hit(String),
    /// The entity has died. The text is that of the story's step, and names the cause.
    Death(String),
}

/// A line of the rules that a handler has come to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct LineRun {
    /// Its index in [`Replay::lines`].
    pub line: usize,
    /// Whether the line was only a test that failed, so that nothing on it was done.
    pub has_failed: bool,
}

/// A line of the rules.
#[derive(Clone)]
pub struct SourceLine {
    /// Its file and number.
    pub place: String,
    pub text: String,
}

/// A blast and its front.
#[derive(Clone, Copy)]
pub struct Wave {
    pub tick: u64,
    pub centre: [f32; 3],
    pub charge: Charge,
    /// The speed of the front, in m/s.
    pub speed: f32,
}

/// What became of one blast on its way to the volume of an entity that got the most.
#[derive(Clone)]
pub struct Exposure {
    /// The blast's index in [`Replay::waves`].
    pub wave: usize,
    pub volume: &'static str,
    pub distance: f32,
    /// The energy that the falloff leaves.
    pub unshielded: f32,
    /// Each absorber's entity and volume, and what it took.
    pub absorbers: Vec<(Arc<str>, &'static str, f32)>,
    pub is_behind_ground: bool,
    /// For a wave: the share of the volume that was exposed. The absorbers are then those of its darkest line.
    pub exposed: Option<f32>,
    /// What came round corners, in words.
    pub detour: Option<String>,
    /// The energy that ducking spared a soldier.
    pub ducked: f32,
    /// The energy that arrived.
    pub energy: f32,
}

/// The strongest blast at one height above the ground, on a square grid whose rows run along X, from the least Y.
#[derive(Clone)]
pub struct EnergyMap {
    pub corner: [f32; 2],
    /// The length of a side, in metres.
    pub size: f32,
    /// The number of cells along a side.
    pub side: usize,
    pub energies: Vec<f32>,
}

/// What a round flew in one tick, or in several along one line.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub ticks: [u64; 2],
    pub ends: [[f32; 3]; 2],
}

/// Where a round has met a volume or the ground.
#[derive(Clone, Copy)]
pub struct Mark {
    pub tick: u64,
    pub point: [f32; 3],
    pub result: HitResult,
}

/// A sphere of heat.
#[derive(Clone, Copy)]
pub struct Flame {
    pub tick: u64,
    pub seconds: f32,
    pub centre: [f32; 3],
    pub radius: f32,
}

impl Replay {
    /// Whether `count` things of a sort are under their `limit`. If not, the sort is noted as incomplete.
    pub(super) fn has_room(&mut self, count: usize, limit: usize, sort: &'static str) -> bool {
        if count >= limit && !self.incomplete.contains(&sort) {
            self.incomplete.push(sort);
        }
        count < limit
    }
}
