//! A replay as the page reads it: see `page/replay.js`. It is arrays and tables, to be small.

use std::collections::HashMap;

use base64::prelude::*;
use brisance::journal::replay::{
    Actor, Condition, EnergyMap, Exposure, Floor, Key, Moment, Occasion, Replay, ShownVolume,
};
use brisance::{HitResult, Mesh, Pose};
use serde_json::{Value, json};

use super::shapes::Meshes;

/// Values that are written once, and named by their numbers.
#[derive(Default)]
struct Table {
    values: Vec<Value>,
    numbers: HashMap<Value, usize>,
}

#[derive(Default)]
struct Writer {
    meshes: Meshes,
    volumes: Table,
    texts: Table,
    paths: Table,
    keys: Vec<u8>,
}

pub fn replay(replay: &Replay) -> Value {
    replay_with(replay, mesh)
}

/// The same, with another form for the volumes' meshes.
pub fn replay_with(replay: &Replay, written: impl Fn(&Mesh) -> Value) -> Value {
    let mut writer = Writer::default();
    let actors: Vec<_> = replay.actors.iter().map(|actor| writer.actor(actor)).collect();
    let waves = replay.waves.iter().map(|wave| {
        let charge = wave.charge;
        json!([wave.tick, rounded(wave.centre), rounded([charge.energy, charge.r0, charge.r1, wave.speed])])
    });
    let result = |result| {
        [HitResult::Pierced, HitResult::Stopped, HitResult::Ricocheted]
            .iter()
            .position(|&known| known == result)
            .unwrap_or(3)
    };
    json!({
        "rate": replay.rate,
        "start": replay.start,
        "ticks": replay.ticks,
        "actors": actors,
        "meshes": list(&writer.meshes.all, |own| written(own)),
        "volumes": writer.volumes.values,
        "texts": writer.texts.values,
        "paths": writer.paths.values,
        "keys": BASE64_STANDARD.encode(writer.keys),
        "lines": list(&replay.lines, |line| json!([line.place, line.text])),
        "waves": waves.collect::<Value>(),
        "stretches": list(&replay.stretches, |stretch| json!([stretch.ticks, stretch.ends.map(rounded)])),
        "marks": list(&replay.marks, |mark| json!([mark.tick, rounded(mark.point), result(mark.result)])),
        "fires": list(&replay.fires, |fire| json!([fire.tick, rounded(fire.centre), rounded([fire.radius, fire.seconds])])),
        "map": replay.map.as_ref().map(map),
        "mapHeight": rounded([replay.map_height])[0],
        "ground": match &replay.ground {
            Floor::None => json!("none"),
            Floor::Plane => json!("plane"),
            Floor::Mesh(own) => mesh(own),
        },
        "terrains": replay.terrains,
        "layers": replay.layers,
        "thinned": replay.thinned_to,
        "incomplete": replay.incomplete,
    })
}

impl Table {
    fn number(&mut self, value: impl Into<Value>) -> usize {
        *self.numbers.entry(value.into()).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }
}

impl Writer {
    fn actor(&mut self, actor: &Actor) -> Value {
        let condition = |&(
            tick,
            Condition { exists, is_dead, is_knocked_out, is_hurt, is_burning, is_inside, health },
        ): &(u64, _)| {
            json!([
                tick,
                bits([exists, is_dead, is_knocked_out, is_hurt, is_burning, is_inside]),
                health.map(|health| health.round() as i64)
            ])
        };
        let moving_bones: Vec<_> = (0..actor.bones.len()).filter(|&bone| !actor.bones[bone].track.is_empty()).collect();
        json!([
            &*actor.name,
            self.texts.number(actor.kind),
            bits([actor.is_person, actor.is_piece, actor.is_field]),
            self.track(&actor.track),
            list(&actor.conditions, condition),
            list(&actor.components, |(name, states)| json!([
                name,
                list(states, |(tick, status)| json!([tick, status.state.as_str(), status.hit_points.map(f32::round)]))
            ])),
            list(&actor.volumes, |volume| self.volume(volume, &moving_bones)),
            list(&actor.moments, |moment| self.moment(moment)),
            actor.moments_left_out,
            list(&actor.exposures, |exposure| self.exposure(exposure)),
            actor.layer.map(|layer| self.texts.number(layer)),
            list(&moving_bones, |&bone| self.track(&actor.bones[bone].track)),
        ])
    }

    /// A key is a tick in 32 bits, a position within the track's cube in 3 × 16, and a rotation in 4 × 16.
    fn track(&mut self, track: &[Key]) -> Value {
        let along = |axis: usize| track.iter().map(move |key| key.pose.position[axis]);
        let corner = [0, 1, 2].map(|axis| along(axis).fold(f32::MAX, f32::min));
        let size = (0..3).map(|axis| along(axis).fold(f32::MIN, f32::max) - corner[axis]).fold(0.0, f32::max);
        for Key { tick, pose } in track {
            self.keys.extend((*tick as u32).to_le_bytes());
            self.keys.extend((0..3).flat_map(|axis| {
                (((pose.position[axis] - corner[axis]) / size * 65535.0).round() as u16).to_le_bytes()
            }));
            self.keys.extend(pose.rotation.into_iter().flat_map(|x| ((x * 32767.0).round() as i16).to_le_bytes()));
        }
        json!([track.len(), rounded(corner), rounded([size])[0]])
    }

    fn volume(&mut self, shown: &ShownVolume, moving_bones: &[usize]) -> Value {
        let (mesh, scale) = self.meshes.add(&shown.shape);
        let bone = shown.bone.and_then(|bone| moving_bones.binary_search(&bone).ok());
        let Pose { position, rotation } = shown.pose;
        let volume = json!([
            shown.component,
            mesh,
            rounded(scale),
            rounded(position),
            rounded(rotation),
            bone,
            shown.thickness.map(rounded)
        ]);
        let energies = list(&shown.energies, |&(tick, energy)| json!([tick, rounded([energy])[0]]));
        json!([self.texts.number(shown.name), self.volumes.number(volume), shown.from, shown.until, energies])
    }

    fn moment(&mut self, Moment { tick, occasion, lines }: &Moment) -> Value {
        let text = match occasion {
            Occasion::Event(event) => event.to_string(),
            Occasion::Timer => "a timer".to_owned(),
            Occasion::Hit(text) | Occasion::Death(text) => text.clone(),
        };
        let path = list(lines, |run| json!([run.line, u8::from(run.has_failed)]));
        let is_harm = matches!(occasion, Occasion::Hit(_) | Occasion::Death(_));
        json!([tick, self.texts.number(text), self.paths.number(path), u8::from(is_harm)])
    }

    fn exposure(&mut self, exposure: &Exposure) -> Value {
        let Exposure {
            wave,
            volume,
            distance,
            unshielded,
            absorbers,
            is_behind_ground,
            exposed,
            detour,
            ducked,
            energy,
        } = exposure;
        let absorbers = list(absorbers, |(name, volume, taken)| {
            json!([self.texts.number(&**name), self.texts.number(*volume), rounded([*taken])[0]])
        });
        json!([
            wave,
            self.texts.number(*volume),
            rounded([*distance, *unshielded, *ducked, *energy]),
            absorbers,
            u8::from(*is_behind_ground),
            exposed.map(|share| (100.0 * share).round()),
            detour
        ])
    }
}

pub fn mesh(mesh: &Mesh) -> Value {
    json!([list(mesh.vertices().as_flattened(), |&x| json!(rounded([x])[0])), mesh.triangles().as_flattened()])
}

/// A byte a cell, by the square root of its share of the peak, as the page's colours go.
fn map(EnergyMap { corner, size, side, energies }: &EnergyMap) -> Value {
    let peak = energies.iter().copied().fold(0.0, f32::max);
    let levels: Vec<_> = energies.iter().map(|energy| (255.0 * (energy / peak).sqrt()).ceil() as u8).collect();
    json!({"corner": corner, "size": size, "side": side, "peak": peak, "levels": BASE64_STANDARD.encode(levels)})
}

fn list<T>(items: &[T], json: impl FnMut(&T) -> Value) -> Value {
    items.iter().map(json).collect()
}

fn bits<const N: usize>(flags: [bool; N]) -> u8 {
    flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u8::from(flag))
}

/// To four decimals, and whole numbers without any.
fn rounded<const N: usize>(numbers: [f32; N]) -> Vec<Value> {
    let one = |number: f32| (f64::from(number) * 1e4).round() / 1e4;
    numbers.map(one).map(|number| if number.fract() == 0.0 { json!(number as i64) } else { json!(number) }).into()
}
