//! Recording a run, for someone to look at afterwards. It only reads the world.

mod blasts;
mod cast;
mod events;
mod track;

use std::sync::Arc;

pub use blasts::{EnergyMap, Exposure, Wave};
pub use cast::{Actor, Condition, Part};
pub use events::{Moment, SourceLine};
use rustc_hash::FxHashMap;
pub use track::Key;

use super::{Change, EntityId, HitResult, World};
use crate::geometry::Surface;
use crate::model::{Layer, Mesh, Vec3};

/// Rounds' stretches, their marks and fires are each recorded up to this many.
const MAX_EFFECTS: usize = 20_000;

/// Times are in ticks.
#[derive(Clone, Default)]
pub struct Replay {
    pub rate: f64,
    pub ticks: u64,
    pub actors: Vec<Actor>,
    pub waves: Vec<Wave>,
    pub stretches: Vec<Stretch>,
    pub marks: Vec<Mark>,
    pub fires: Vec<Flame>,
    /// What [`Moment::lines`] counts in.
    pub lines: Vec<SourceLine>,
    pub map: Option<EnergyMap>,
    pub ground: Floor,
    /// Each that there has been, by z-order.
    pub layers: Vec<(&'static str, i32)>,
    /// Each patch's name and two corners.
    pub terrains: Vec<(&'static str, [[f32; 2]; 2])>,
    /// How far a body may be shown from where it was, in metres, if that is enough to mention.
    pub thinned_to: Option<f32>,
    /// The kinds of thing of which there were too many to keep them all.
    pub incomplete: Vec<&'static str>,
}

#[derive(Clone, Default)]
pub enum Floor {
    #[default]
    None,
    Plane,
    Mesh(Arc<Mesh>),
}

/// What a round flew in one tick, or in several along one line.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub ticks: [u64; 2],
    pub ends: [[f32; 3]; 2],
}

#[derive(Clone, Copy)]
pub struct Mark {
    pub tick: u64,
    pub point: [f32; 3],
    pub result: HitResult,
}

#[derive(Clone, Copy)]
pub struct Flame {
    pub tick: u64,
    pub seconds: f32,
    pub centre: [f32; 3],
    pub radius: f32,
}

#[derive(Clone, Default)]
pub(super) struct Recorder {
    replay: Replay,
    /// Where in `replay.actors` each entity is.
    roles: FxHashMap<EntityId, usize>,
    thinner: track::Thinner,
    script: events::Script,
    tiles: Vec<blasts::Tile>,
    /// The last tick's stretches, by where they end.
    loose_ends: FxHashMap<[u32; 3], usize>,
}

impl Replay {
    fn has_room(&mut self, count: usize, limit: usize, what: &'static str) -> bool {
        if count >= limit && !self.incomplete.contains(&what) {
            self.incomplete.push(what);
        }
        count < limit
    }
}

impl World {
    /// Starts recording a world that hasn't been stepped, and whose changes aren't muted.
    pub(crate) fn start_recording(&mut self) {
        self.recorder = Some(Box::default());
        self.level.layers.clone().into_iter().for_each(|layer| self.record_layer(layer));
        self.record_changes();
    }

    pub(super) fn record_layer(&mut self, layer: Layer) {
        if let Some(Recorder { replay: Replay { layers, .. }, .. }) = self.recorder.as_deref_mut() {
            layers.retain(|&(name, _)| layer.name != name.into());
            layers.insert(
                layers.partition_point(|&(_, z_order)| z_order <= layer.z_order),
                (layer.name.as_str(), layer.z_order),
            );
        }
    }

    /// Takes in the changes since the last call, which thereby count as delivered.
    pub(super) fn record_changes(&mut self) {
        let Some(mut recorder) = self.recorder.take() else { return };
        let (changes, tick) = (self.journal.take_pending(), self.clock);
        recorder.follow_cast(self, &changes);
        let replay = &mut recorder.replay;
        for change in changes {
            match change {
                Change::Impact { point, result, .. } if replay.has_room(replay.marks.len(), MAX_EFFECTS, "hits") => {
                    replay.marks.push(Mark { tick, point, result });
                }
                Change::Fire { centre, radius, seconds }
                    if replay.has_room(replay.fires.len(), MAX_EFFECTS, "fires") =>
                {
                    replay.fires.push(Flame { tick, seconds, centre, radius });
                }
                _ => {}
            }
        }
        recorder.loose_ends.retain(|_, &mut index| replay.stretches[index].ticks[1] == tick);
        self.recorder = Some(recorder);
    }

    pub(super) fn record_flight(&mut self, from: Vec3, to: Vec3) {
        let Some(Recorder { replay, loose_ends, .. }) = self.recorder.as_deref_mut() else { return };
        let heading = |from: Vec3| (to - from).normalize();
        let goes_on = |index: &usize| (heading(replay.stretches[*index].ends[0].into()) - heading(from)).norm() < 1e-3;
        let key = |point: Vec3| <[f32; 3]>::from(point).map(f32::to_bits);
        let index = match loose_ends.remove(&key(from)).filter(goes_on) {
            Some(index) => index,
            None if replay.has_room(replay.stretches.len(), MAX_EFFECTS, "rounds' paths") => {
                replay.stretches.push(Stretch { ticks: [self.tick; 2], ends: [from.into(); 2] });
                replay.stretches.len() - 1
            }
            None => return,
        };
        (replay.stretches[index].ticks[1], replay.stretches[index].ends[1]) = (self.clock, to.into());
        loose_ends.insert(key(to), index);
    }

    pub(crate) fn finish_recording(&mut self) -> Option<Replay> {
        self.record_changes();
        let mut recorder = self.recorder.take()?;
        recorder.hand_out_moments();
        let Recorder { mut replay, mut thinner, tiles, .. } = *recorder;
        replay.thinned_to = thinner.finish(&mut replay.actors);
        blasts::keep_strongest_exposures(&mut replay);
        let patches = self.settings.ground.patches.iter();
        Some(Replay {
            rate: self.settings.rate,
            ticks: self.clock,
            map: EnergyMap::of(&tiles),
            ground: match &self.surface {
                Surface::None => Floor::None,
                surface => {
                    surface.outline(&self.settings.ground).map_or(Floor::Plane, |mesh| Floor::Mesh(Arc::new(mesh)))
                }
            },
            terrains: patches.map(|(area, name)| (name.as_str(), [area.min, area.max])).collect(),
            ..replay
        })
    }
}
