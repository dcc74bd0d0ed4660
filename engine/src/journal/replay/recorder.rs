//! The journal's reader that makes a replay.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cast::Cast;
use super::data::{EnergyMap, Exposure, Flame, Floor, Mark, Occasion, Replay, Stretch, Wave};
use super::energy::keep_strongest_exposures;
use super::moments::{MomentId, Moments, add_moment, share_out_moments};
use crate::blast::Blast;
use crate::content::{Loaded, ViewReader};
use crate::entity::{Clock, Entities, EntityId, Marks};
use crate::error::Error;
use crate::geometry::Surface;
use crate::journal::cause::Cause;
use crate::journal::change::Change;
use crate::journal::record::{BlastLines, Phase, Record};
use crate::journal::wording::{describe_death, describe_hit};
use crate::model::{Ground, Layer, Vec3};

/// Blasts, the stretches of rounds, their marks and fires are each recorded up to this many.
const MAX_EFFECTS: usize = 20_000;
/// Later blasts are drawn, but neither mapped nor explained.
const MAX_EXPLAINED: usize = 200;

#[derive(Clone, Default)]
pub struct Recorder {
    replay: Replay,
    cast: Cast,
    moments: Moments,
    /// The moment of the plate whose rules are running.
    open_plate: Option<MomentId>,
    tiles: Vec<EnergyMap>,
    /// The indices of the last tick's stretches, by where they end.
    loose_ends: FxHashMap<[u32; 3], usize>,
}

impl Recorder {
    /// A recorder that starts with the entities and the layers that there are.
    pub fn new(entities: &Entities, layers: &[Layer], map_height: f32, clock: Clock) -> Self {
        let replay = Replay { start: clock.now, map_height, ..Replay::default() };
        let mut recorder = Self { replay, ..Self::default() };
        layers.iter().for_each(|&layer| recorder.note_layer(layer));
        let mut present: Vec<_> = entities.iter().filter(|(_, entity)| !entity.is(Marks::DELETED)).collect();
        present.sort_by_key(|(_, entity)| entity.serial);
        present.into_iter().for_each(|(id, _)| recorder.cast.note_reshaped(id));
        recorder.catch_up(entities, clock);
        recorder
    }

    /// Whether it still needs the lines of a blast, and not only where that went off.
    pub fn wants_blast_lines(&self) -> bool {
        self.replay.waves.len() < MAX_EXPLAINED
    }

    pub fn read(&mut self, record: &Record, cause: Cause, entities: &Entities, clock: Clock) {
        self.cast.read(record);
        let tick = clock.now;
        let replay = &mut self.replay;
        match *record {
            Record::Change(Change::Impact { point, result, .. })
                if replay.has_room(replay.marks.len(), MAX_EFFECTS, "hits") =>
            {
                replay.marks.push(Mark { tick, point, result });
            }
            Record::Change(Change::Fire { centre, radius, seconds })
                if replay.has_room(replay.fires.len(), MAX_EFFECTS, "fires") =>
            {
                replay.fires.push(Flame { tick, seconds, centre, radius });
            }
            Record::Layer(layer) => self.note_layer(layer),
            Record::Flew { from, to } => self.note_stretch(from, to, clock),
            Record::BlastResolved(lines) => self.note_blast(lines, entities, clock),
            Record::BlastArrived { entity, volume, energy } => {
                if let Some(index) = self.cast.index(entity, replay, entities, clock) {
                    replay.actors[index].note_blast(volume, tick, energy);
                }
            }
            Record::PlateMet(test) => {
                self.open_plate = self.add(test.entity, Occasion::Hit(String::new()), entities, clock)
            }
            Record::PlateResult(test, result) => {
                if let Some((actor, moment)) = self.open_plate.take() {
                    replay.actors[actor].moments[moment].occasion = Occasion::Hit(describe_hit(test, result));
                }
            }
            Record::Died(entity) => {
                _ = self.add(entity, Occasion::Death(describe_death(cause, entities)), entities, clock)
            }
            Record::CodeBegins { entity, event } => {
                // Nested actions go on with their handler's moment.
                let moment = match (event, self.moments.running()) {
                    (Some((what, _)), _) => self.add(entity, Occasion::Event(what.clone()), entities, clock),
                    (None, Some(outer)) => outer,
                    (None, None) => self.add(entity, Occasion::Timer, entities, clock),
                };
                self.moments.begin(moment);
            }
            Record::Instruction(site) => self.moments.note_instruction(site, replay),
            Record::CodeEnds => self.moments.end(),
            Record::PhaseEnds(Phase::Timers | Phase::Tears) => self.catch_up(entities, clock),
            _ => {}
        }
    }

    fn catch_up(&mut self, entities: &Entities, clock: Clock) {
        self.cast.catch_up(&mut self.replay, entities, clock);
        self.loose_ends.retain(|_, &mut index| self.replay.stretches[index].ticks[1] == clock.now);
    }

    fn add(&mut self, id: EntityId, occasion: Occasion, entities: &Entities, clock: Clock) -> Option<MomentId> {
        let index = self.cast.index(id, &mut self.replay, entities, clock)?;
        add_moment(&mut self.replay, index, clock.now, occasion)
    }

    fn note_layer(&mut self, layer: Layer) {
        let layers = &mut self.replay.layers;
        layers.retain(|&(name, _)| layer.name != name.into());
        let index = layers.partition_point(|&(_, z_order)| z_order <= layer.z_order);
        layers.insert(index, (layer.name.as_str(), layer.z_order));
    }

    /// A stretch that goes straight on from the last tick's makes that one longer.
    fn note_stretch(&mut self, from: Vec3, to: Vec3, clock: Clock) {
        let replay = &mut self.replay;
        let direction = |from: Vec3| (to - from).normalize();
        let goes_on =
            |index: &usize| (direction(replay.stretches[*index].ends[0].into()) - direction(from)).norm() < 1e-3;
        let key = |point: Vec3| <[f32; 3]>::from(point).map(f32::to_bits);
        let index = match self.loose_ends.remove(&key(from)).filter(goes_on) {
            Some(index) => index,
            None if replay.has_room(replay.stretches.len(), MAX_EFFECTS, "rounds' paths") => {
                replay.stretches.push(Stretch { ticks: [clock.tick; 2], ends: [from.into(); 2] });
                replay.stretches.len() - 1
            }
            None => return,
        };
        replay.stretches[index].ticks[1] = clock.now;
        replay.stretches[index].ends[1] = to.into();
        self.loose_ends.insert(key(to), index);
    }

    fn note_blast(&mut self, lines: &BlastLines, entities: &Entities, clock: Clock) {
        let replay = &mut self.replay;
        let wave = replay.waves.len();
        if replay.has_room(wave, MAX_EFFECTS, "blasts") {
            let Blast { centre, charge, .. } = lines.blast;
            replay.waves.push(Wave { tick: lines.tick, centre: centre.into(), charge, speed: lines.speed });
        }
        if !replay.has_room(wave, MAX_EXPLAINED, "blasts on the map and in the entities' lists") {
            return;
        }
        self.tiles.push(EnergyMap::around(lines, replay.map_height));
        for (id, account) in lines.strongest() {
            if let Some(index) = self.cast.index(id, replay, entities, clock) {
                replay.actors[index].exposures.push(Exposure::new(wave, lines, account, entities));
            }
        }
    }

    pub fn finish(
        mut self,
        entities: &Entities,
        content: &Loaded,
        ground: &Ground,
        surface: &Surface,
        clock: Clock,
    ) -> Replay {
        self.catch_up(entities, clock);
        let Self { mut replay, mut cast, tiles, .. } = self;
        share_out_moments(&mut replay.actors);
        keep_strongest_exposures(&mut replay);
        let mut reader = ViewReader::new(&content.catalog);
        replay.actors.iter_mut().for_each(|actor| actor.read_meshes(&mut reader));
        Replay {
            error: Error::sift(reader.faults).err(),
            rate: clock.rate,
            ticks: clock.now,
            thinned_to: cast.thinner.finish(&mut replay.actors),
            map: EnergyMap::join(&tiles),
            ground: match surface {
                Surface::None => Floor::None,
                surface => surface.outline(ground).map_or(Floor::Plane, |mesh| Floor::Mesh(Arc::new(mesh))),
            },
            terrains: ground.patches.iter().map(|(area, name)| (name.as_str(), [area.min, area.max])).collect(),
            ..replay
        }
    }
}
