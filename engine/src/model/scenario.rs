//! What a scenario places, does and asks.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Place;
use brisance_rules::vm::{Address, Program};
use brisance_rules::vocabulary::{FactValue, JointName, Query};

use super::{Ground, Isometry, Vec3};

/// How a world runs. Start from the default, and set what differs. A figure that can't be
/// simulated, such as a rate of 0, counts as its default.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The same seed and the same input give the same run, bit for bit.
    pub seed: u64,
    /// Ticks to the second; 60 by default.
    pub rate: f64,
    /// In m/s², downward; 9.81 by default.
    pub gravity: f32,
    /// A plane by default.
    pub ground: Ground,
    /// How fast blast fronts travel, in m/s; by default, as fast as the dialect says.
    pub front_speed: Option<f32>,
    /// Whether a step may spread its work over the current rayon pool, as it does by default.
    /// The results are the same either way.
    pub parallel: bool,
    /// The most torn or spawned pieces that move at once; 1,000 by default. Beyond it, the oldest
    /// and smallest are put to rest, or faded out if they are still flying.
    pub debris_budget: usize,
    /// The most volumes that blast fronts reach in one tick; 20,000 by default. The rest wait
    /// their turn, and none is lost.
    pub event_budget: usize,
    /// How cover shields from blasts. By default it is the wave where the bundled library is loaded, and else the line.
    pub blast_model: Option<BlastModel>,
    /// The share of a wave's energy that is left after a turn of 90 degrees; 0.25 by default. At 0 nothing goes round corners.
    pub corner_factor: f32,
}

/// How a blast gets to a volume.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlastModel {
    /// On one straight line to its nearest point, as in the games. Cover is all or nothing.
    Line,
    /// On many lines over its silhouette, and round corners.
    Wave,
}

impl BlastModel {
    pub(crate) fn named(name: &str) -> Option<Self> {
        [("line", Self::Line), ("wave", Self::Wave)]
            .into_iter()
            .find(|(own, _)| name.eq_ignore_ascii_case(own))
            .map(|(_, model)| model)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 1,
            rate: 60.0,
            gravity: 9.81,
            ground: Ground::default(),
            front_speed: None,
            parallel: true,
            debris_budget: 1000,
            event_budget: 20_000,
            blast_model: None,
            corner_factor: 0.25,
        }
    }
}

impl Settings {
    /// With the default in place of whatever can't be simulated.
    pub(crate) fn within_bounds(self) -> Self {
        let usual = Self::default();
        Self {
            rate: if (1.0..=1e5).contains(&self.rate) { self.rate } else { usual.rate },
            gravity: if self.gravity.abs() <= super::MAX_LENGTH { self.gravity } else { usual.gravity },
            front_speed: self.front_speed.filter(|&speed| speed > 0.0),
            event_budget: self.event_budget.max(1),
            corner_factor: if (0.0..=1.0).contains(&self.corner_factor) {
                self.corner_factor
            } else {
                usual.corner_factor
            },
            ground: if self.ground.is_sound() { self.ground } else { usual.ground },
            ..self
        }
    }
}

#[derive(Clone, Default)]
pub struct Script {
    pub settings: Settings,
    /// In seconds.
    pub duration: f64,
    pub facts: Vec<(Symbol, FactValue)>,
    pub placements: Vec<Placement>,
    /// Those that are there from the start.
    pub layers: Vec<Layer>,
    /// The state that it starts in.
    pub state: Option<(Symbol, Place)>,
    pub program: Arc<Program>,
    pub steps: Vec<Step>,
    /// Those that are judged at the end.
    pub expectations: Vec<Query>,
    /// For an outcome's chance or a measure's mean: its label, and the range that it is expected in.
    pub bounds: Vec<(Symbol, [f64; 2], Place)>,
    pub outcomes: Vec<(Symbol, Query)>,
    pub measures: Vec<(Symbol, Measure, Query)>,
}

#[derive(Clone)]
pub struct Placement {
    pub name: Symbol,
    pub kind: Symbol,
    pub pose: Isometry,
    /// Its height counts from the ground under each copy.
    pub is_on_ground: bool,
    pub velocity: Vec3,
    /// Each makes that many copies, that far apart. The first runs fastest.
    pub repeats: Vec<(usize, Vec3)>,
    pub facts: Vec<(Symbol, FactValue)>,
    /// The poses that it is put in, one over the other: each one's name and frame.
    pub poses: Vec<(Symbol, Option<f32>, Place)>,
    pub joints: Vec<(JointName, f32, Place)>,
    /// The seats or groups to fill; all, if it isn't given.
    pub crew: Option<Vec<Symbol>>,
    pub parent: Option<Parent>,
    pub layer: Option<Symbol>,
    pub place: Place,
}

/// What an entity rides on.
#[derive(Clone, Copy)]
pub enum Parent {
    Named(Symbol),
    /// What the placement so many before its own has made.
    Earlier(usize),
}

/// A named group of entities.
#[derive(Clone, Copy)]
pub struct Layer {
    pub name: Symbol,
    /// The lower ones are updated, and get a message, first.
    pub z_order: i32,
    /// It stays when the state changes.
    pub is_global: bool,
    pub is_visible: bool,
}

impl Layer {
    pub fn new(name: Symbol) -> Self {
        Self { name, z_order: 0, is_global: false, is_visible: true }
    }
}

/// Actions that run once, or again and again.
#[derive(Clone)]
pub struct Step {
    pub start: f64,
    pub interval: f64,
    pub times: u64,
    /// Once this holds, the step is over.
    pub until: Option<Query>,
    /// Each with the name of its random stream, which says what it does and when: adding or
    /// removing another action, or changing a figure in this one, leaves its dice alone.
    pub actions: Vec<(Address, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Count,
    Share,
    Time,
    Hits,
}

impl Placement {
    pub fn new(name: Symbol, kind: Symbol, pose: Isometry, place: Place) -> Self {
        let (velocity, repeats, facts) = Default::default();
        Self {
            name,
            kind,
            pose,
            is_on_ground: false,
            velocity,
            repeats,
            facts,
            poses: Vec::new(),
            joints: Vec::new(),
            crew: None,
            parent: None,
            layer: None,
            place,
        }
    }

    pub fn count(&self) -> usize {
        self.repeats.iter().fold(1, |count, (copies, _)| count.saturating_mul(*copies))
    }

    /// The name and pose of each copy.
    pub fn copies(&self) -> impl Iterator<Item = (String, Isometry)> {
        (0..self.count()).map(|index| {
            let (mut pose, mut rest) = (self.pose, index);
            for (copies, offset) in &self.repeats {
                pose.translation.vector += offset * (rest % copies) as f32;
                rest /= copies;
            }
            (if self.repeats.is_empty() { self.name.to_string() } else { format!("{}_{}", self.name, index + 1) }, pose)
        })
    }
}

impl Script {
    /// The first tick that starts at that time or after it.
    pub fn tick_at(&self, seconds: f64) -> u64 {
        (seconds * self.settings.rate - 1e-6).ceil() as u64
    }

    /// Every question that it asks.
    pub fn queries(&self) -> impl Iterator<Item = &Query> {
        let timed = self.program.actions().iter().filter_map(|action| match action {
            brisance_rules::vocabulary::Action::Expect(query) => Some(&**query),
            _ => None,
        });
        let labelled =
            self.outcomes.iter().map(|(_, query)| query).chain(self.measures.iter().map(|(.., query)| query));
        timed.chain(&self.expectations).chain(labelled).chain(self.steps.iter().filter_map(|step| step.until.as_ref()))
    }
}
