//! `--gltf`: a run as an animated scene, in glTF's binary container.

use std::collections::HashMap;
use std::f32::consts::FRAC_1_SQRT_2;

use brisance::internal::replay::{Actor, Floor, Part, Replay};
use brisance::{Mesh, Shape};
use serde_json::{Value, json};

use super::shapes::Meshes;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
/// The buffer's three views, and what each is bound as.
const VIEWS: [Option<u32>; 3] = [Some(34962), Some(34963), None];
const VERTICES: usize = 0;
const INDICES: usize = 1;
const KEYS: usize = 2;

#[derive(Default)]
struct Scene {
    rate: f64,
    views: [Vec<u8>; 3],
    accessors: Vec<Value>,
    nodes: Vec<Value>,
    materials: Vec<Value>,
    meshes: Vec<Value>,
    samplers: Vec<Value>,
    channels: Vec<Value>,
    shapes: Meshes,
    /// Beside `shapes.all`: the accessors of each one's vertices and indices.
    geometries: Vec<[usize; 2]>,
    /// By shape and material.
    mesh_numbers: HashMap<(usize, usize), usize>,
}

/// Each entity is a node with its volumes under it. A volume that isn't there has a scale of 0.
pub fn glb(replay: &Replay) -> Vec<u8> {
    let mut scene = Scene { rate: replay.rate, ..Scene::default() };
    let mut children: Vec<_> = replay.actors.iter().map(|actor| scene.actor(actor)).collect();
    children.extend(scene.ground(replay));
    // glTF has Y up.
    let root = json!({"name": "scenario", "rotation": [-FRAC_1_SQRT_2, 0, 0, FRAC_1_SQRT_2], "children": children});
    let root = scene.node(root);
    scene.pack(root)
}

impl Scene {
    fn node(&mut self, node: Value) -> usize {
        self.nodes.push(without_empty_lists(node));
        self.nodes.len() - 1
    }

    fn actor(&mut self, actor: &Actor) -> usize {
        let children: Vec<_> = actor.parts.iter().map(|part| self.part(actor, part)).collect();
        let (track, start) = (&actor.track, actor.track[0].pose);
        let node = self.node(json!({"name": &*actor.name, "translation": start.position, "rotation": unit(start.rotation), "children": children}));
        if track.len() > 1 {
            let times = self.times(track.iter().map(|key| key.tick));
            let positions = self.floats(KEYS, &track.iter().map(|key| key.pose.position).collect::<Vec<_>>());
            let rotations = self.floats(KEYS, &track.iter().map(|key| unit(key.pose.rotation)).collect::<Vec<_>>());
            self.animate(node, "translation", "LINEAR", [times, positions]);
            self.animate(node, "rotation", "LINEAR", [times, rotations]);
        }
        node
    }

    fn part(&mut self, actor: &Actor, part: &Part) -> usize {
        let material = part.material.unwrap_or(if actor.is_person { "person" } else { "plain" });
        let (mesh, scale) = self.mesh(&part.shape, material);
        let scale_at =
            |tick: u64| if tick >= part.from && part.until.is_none_or(|until| tick < until) { scale } else { [0.0; 3] };
        let (position, rotation) = (part.pose.position, unit(part.pose.rotation));
        let node = self.node(json!({"name": part.name, "mesh": mesh, "translation": position, "rotation": rotation, "scale": scale_at(0)}));
        let mut ticks: Vec<_> = [0, part.from].into_iter().chain(part.until).collect();
        ticks.dedup();
        if ticks.len() > 1 {
            let keys = [
                self.times(ticks.iter().copied()),
                self.floats(KEYS, &ticks.into_iter().map(scale_at).collect::<Vec<_>>()),
            ];
            self.animate(node, "scale", "STEP", keys);
        }
        node
    }

    fn ground(&mut self, replay: &Replay) -> Option<usize> {
        let starts = replay.actors.iter().flat_map(|actor| &actor.track[0].pose.position[..2]);
        let width = 2.0 * starts.fold(0.0, |reach, at| at.abs().max(reach)) + 60.0;
        let (shape, depth) = match &replay.ground {
            Floor::None => return None,
            Floor::Plane => (Shape::Box { size: [width, width, 0.1] }, -0.05),
            Floor::Mesh(mesh) => (Shape::Mesh(mesh.clone()), 0.0),
        };
        let (mesh, scale) = self.mesh(&shape, "ground");
        Some(self.node(json!({"name": "ground", "mesh": mesh, "translation": [0, 0, depth], "scale": scale})))
    }

    fn mesh(&mut self, shape: &Shape, material: &str) -> (usize, [f32; 3]) {
        let (number, scale) = self.shapes.add(shape);
        if number == self.geometries.len() {
            let geometry = self.geometry(&self.shapes.all[number].clone());
            self.geometries.push(geometry);
        }
        let material = self.materials.iter().position(|known| known["name"] == material).unwrap_or_else(|| {
            let look = json!({"baseColorFactor": colour(material), "metallicFactor": 0, "roughnessFactor": 0.85});
            self.materials.push(json!({"name": material, "pbrMetallicRoughness": look, "doubleSided": true}));
            self.materials.len() - 1
        });
        let mesh = self.mesh_numbers.entry((number, material)).or_insert_with(|| {
            let [vertices, indices] = self.geometries[number];
            self.meshes.push(json!({"primitives": [{"attributes": {"POSITION": vertices}, "indices": indices, "material": material}]}));
            self.meshes.len() - 1
        });
        (*mesh, scale)
    }

    fn geometry(&mut self, mesh: &Mesh) -> [usize; 2] {
        let indices = mesh.triangles().as_flattened();
        let form = json!({"componentType": UNSIGNED_INT, "type": "SCALAR", "count": indices.len()});
        [
            self.floats(VERTICES, mesh.vertices()),
            self.accessor(INDICES, form, indices.iter().map(|index| index.to_le_bytes())),
        ]
    }

    fn times(&mut self, ticks: impl Iterator<Item = u64>) -> usize {
        // Hours into a run, an `f32` can't tell two ticks apart, but times have to rise.
        let rising = ticks.scan(-1.0f32, |last, tick| {
            *last = ((tick as f64 / self.rate) as f32).max(last.next_up());
            Some([*last])
        });
        let times: Vec<_> = rising.collect();
        self.floats(KEYS, &times)
    }

    fn floats<const N: usize>(&mut self, view: usize, values: &[[f32; N]]) -> usize {
        let [min, max] = [f32::min, f32::max]
            .map(|pick| (0..N).map(|axis| values.iter().map(|value| value[axis]).reduce(pick)).collect::<Vec<_>>());
        let shape = if N == 1 { "SCALAR".to_owned() } else { format!("VEC{N}") };
        let form = json!({"componentType": FLOAT, "type": shape, "count": values.len(), "min": min, "max": max});
        self.accessor(view, form, values.as_flattened().iter().map(|x| x.to_le_bytes()))
    }

    fn accessor(&mut self, view: usize, mut form: Value, words: impl Iterator<Item = [u8; 4]>) -> usize {
        (form["bufferView"], form["byteOffset"]) = (json!(view), json!(self.views[view].len()));
        self.views[view].extend(words.flatten());
        self.accessors.push(form);
        self.accessors.len() - 1
    }

    fn animate(&mut self, node: usize, path: &str, interpolation: &str, [input, output]: [usize; 2]) {
        self.channels.push(json!({"sampler": self.samplers.len(), "target": {"node": node, "path": path}}));
        self.samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
    }

    fn pack(mut self, root: usize) -> Vec<u8> {
        let (mut binary, mut views) = (Vec::new(), Vec::new());
        for (number, (bytes, target)) in
            self.views.iter().zip(VIEWS).enumerate().filter(|(_, (bytes, _))| !bytes.is_empty())
        {
            let own = self.accessors.iter_mut().filter(|accessor| accessor["bufferView"] == number);
            own.for_each(|accessor| accessor["bufferView"] = json!(views.len()));
            let stride = (number == VERTICES).then_some(12);
            let view = json!({"buffer": 0, "byteOffset": binary.len(), "byteLength": bytes.len(), "target": target, "byteStride": stride});
            views.push(without_empty_lists(view));
            binary.extend(bytes);
        }
        let document = without_empty_lists(json!({
            "asset": {"version": "2.0", "generator": concat!("Brisance ", env!("CARGO_PKG_VERSION"))},
            "scene": 0,
            "scenes": [{"nodes": [root]}],
            "nodes": self.nodes,
            "meshes": self.meshes,
            "materials": self.materials,
            "animations": (!self.channels.is_empty()).then(|| json!([{"name": "run", "channels": self.channels, "samplers": self.samplers}])),
            "accessors": self.accessors,
            "bufferViews": views,
            "buffers": (!binary.is_empty()).then(|| json!([{"byteLength": binary.len()}])),
        }));
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunk = |kind: &[u8], bytes: &[u8]| {
            if bytes.is_empty() { Vec::new() } else { [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat() }
        };
        let chunks = [chunk(b"JSON", &text), chunk(b"BIN\0", &binary)].concat();
        [b"glTF", &2u32.to_le_bytes(), &(chunks.len() as u32 + 12).to_le_bytes(), &chunks[..]].concat()
    }
}

/// glTF wants those left out, and nulls too.
fn without_empty_lists(mut object: Value) -> Value {
    let is_empty = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !is_empty(value)));
    object
}

fn unit(rotation: [f32; 4]) -> [f32; 4] {
    let length = rotation.iter().map(|x| x * x).sum::<f32>().sqrt();
    rotation.map(|x| (x / length).clamp(-1.0, 1.0))
}

/// In linear light. Materials keep their names, for an artist to replace.
fn colour(material: &str) -> [f32; 4] {
    let known = [
        ("brick", [0.42, 0.14, 0.08]),
        ("wood", [0.35, 0.2, 0.08]),
        ("steel", [0.12, 0.16, 0.1]),
        ("ground", [0.25, 0.24, 0.17]),
        ("person", [0.2, 0.3, 0.45]),
    ];
    let [red, green, blue] =
        known.into_iter().find(|(name, _)| material.contains(name)).map_or([0.45; 3], |(_, colour)| colour);
    [red, green, blue, 1.0]
}
