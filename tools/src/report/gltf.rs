//! `--gltf`: a run as an animated scene, in glTF's binary container.

use std::collections::HashMap;
use std::f32::consts::FRAC_1_SQRT_2;

use brisance::journal::replay::{Actor, Floor, Replay, ShownVolume};
use brisance::{Pose, Shape};
use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::animation::{Channel, Interpolation, Property, Sampler, Target};
use gltf_json::material::{PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::scene::UnitQuaternion;
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Animation, Buffer, Index, Material, Mesh, Node, Root, buffer};

use super::shapes::Meshes;

#[derive(Default)]
struct Scene {
    rate: f64,
    root: Root,
    binary: Vec<u8>,
    samplers: Vec<Sampler>,
    channels: Vec<Channel>,
    shapes: Meshes,
    /// Beside `shapes.all`: the accessors of each one's vertices and indices.
    geometries: Vec<[Index<Accessor>; 2]>,
    materials: HashMap<&'static str, Index<Material>>,
    /// By the number of the shape and the name of the material.
    meshes: HashMap<(usize, &'static str), Index<Mesh>>,
}

/// Each entity is a node with its volumes under it. A volume that isn't there has a scale of 0.
pub fn glb(replay: &Replay) -> Vec<u8> {
    let mut scene = Scene { rate: replay.rate, ..Scene::default() };
    let mut children: Vec<_> = replay.actors.iter().map(|actor| scene.actor(actor)).collect();
    children.extend(scene.ground(replay));
    let y_up = Pose { rotation: [-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2], ..Pose::default() };
    let top = scene.root.push(node("scenario", y_up, children));
    scene.pack(top)
}

fn node(name: &str, pose: Pose, children: Vec<Index<Node>>) -> Node {
    Node {
        name: Some(name.to_owned()),
        translation: Some(pose.position),
        rotation: Some(UnitQuaternion(unit(pose.rotation))),
        children: (!children.is_empty()).then_some(children),
        ..Node::default()
    }
}

impl Scene {
    fn actor(&mut self, actor: &Actor) -> Index<Node> {
        let children = actor.volumes.iter().map(|volume| self.volume(actor, volume)).collect();
        let track = &actor.track;
        let node = self.root.push(node(&actor.name, track[0].pose, children));
        if track.len() > 1 {
            let times = self.times(track.iter().map(|key| key.tick));
            let positions = self.floats(None, &track.iter().map(|key| key.pose.position).collect::<Vec<_>>());
            let rotations = self.floats(None, &track.iter().map(|key| unit(key.pose.rotation)).collect::<Vec<_>>());
            self.animate(node, Property::Translation, Interpolation::Linear, [times, positions]);
            self.animate(node, Property::Rotation, Interpolation::Linear, [times, rotations]);
        }
        node
    }

    fn volume(&mut self, actor: &Actor, volume: &ShownVolume) -> Index<Node> {
        let material = volume.material.unwrap_or(if actor.is_person { "person" } else { "plain" });
        let (mesh, scale) = self.mesh(&volume.shape, material);
        let is_there = |tick: u64| tick >= volume.from && volume.until.is_none_or(|until| tick < until);
        let scale_at = |tick| if is_there(tick) { scale } else { [0.0; 3] };
        let bare = node(volume.name, volume.pose, Vec::new());
        let node = self.root.push(Node { mesh: Some(mesh), scale: Some(scale_at(0)), ..bare });
        let mut ticks: Vec<_> = [0, volume.from].into_iter().chain(volume.until).collect();
        ticks.dedup();
        if ticks.len() > 1 {
            let times = self.times(ticks.iter().copied());
            let scales = self.floats(None, &ticks.into_iter().map(scale_at).collect::<Vec<_>>());
            self.animate(node, Property::Scale, Interpolation::Step, [times, scales]);
        }
        node
    }

    fn ground(&mut self, replay: &Replay) -> Option<Index<Node>> {
        let starts = replay.actors.iter().flat_map(|actor| &actor.track[0].pose.position[..2]);
        let width = 2.0 * starts.fold(0.0, |reach, at| at.abs().max(reach)) + 60.0;
        let (shape, depth) = match &replay.ground {
            Floor::None => return None,
            Floor::Plane => (Shape::Box { size: [width, width, 0.1] }, -0.05),
            Floor::Mesh(mesh) => (Shape::Mesh(mesh.clone()), 0.0),
        };
        let (mesh, scale) = self.mesh(&shape, "ground");
        let bare = node("ground", Pose::at([0.0, 0.0, depth]), Vec::new());
        Some(self.root.push(Node { mesh: Some(mesh), scale: Some(scale), ..bare }))
    }

    /// The mesh that shows a shape in that material, and the scale at which it does.
    fn mesh(&mut self, shape: &Shape, material: &'static str) -> (Index<Mesh>, [f32; 3]) {
        let (number, scale) = self.shapes.add(shape);
        if number == self.geometries.len() {
            let geometry = self.geometry(&self.shapes.all[number].clone());
            self.geometries.push(geometry);
        }
        let [vertices, indices] = self.geometries[number];
        let look = *self.materials.entry(material).or_insert_with(|| self.root.push(matte(material)));
        let mesh = self.meshes.entry((number, material)).or_insert_with(|| {
            let primitive = Primitive {
                attributes: [(Valid(Semantic::Positions), vertices)].into(),
                indices: Some(indices),
                material: Some(look),
                mode: Valid(Mode::Triangles),
                targets: None,
                extensions: None,
                extras: None,
            };
            self.root.push(Mesh {
                primitives: vec![primitive],
                name: None,
                weights: None,
                extensions: None,
                extras: None,
            })
        });
        (*mesh, scale)
    }

    fn geometry(&mut self, mesh: &brisance::Mesh) -> [Index<Accessor>; 2] {
        let vertices = self.floats(Some(buffer::Target::ArrayBuffer), mesh.vertices());
        let indices = mesh.triangles().as_flattened();
        let view = self.view(Some(buffer::Target::ElementArrayBuffer), indices.iter().map(|index| index.to_le_bytes()));
        [vertices, self.root.push(accessor(view, indices.len(), ComponentType::U32, Type::Scalar))]
    }

    fn times(&mut self, ticks: impl Iterator<Item = u64>) -> Index<Accessor> {
        // Hours into a run, an `f32` can't tell two ticks apart, but times have to rise.
        let rising = ticks.scan(-1.0f32, |last, tick| {
            *last = ((tick as f64 / self.rate) as f32).max(last.next_up());
            Some([*last])
        });
        let times: Vec<_> = rising.collect();
        self.floats(None, &times)
    }

    fn floats<const N: usize>(&mut self, target: Option<buffer::Target>, values: &[[f32; N]]) -> Index<Accessor> {
        let [min, max] = [f32::min, f32::max]
            .map(|pick| (0..N).map(|axis| values.iter().map(|value| value[axis]).reduce(pick)).collect());
        let view = self.view(target, values.as_flattened().iter().map(|x| x.to_le_bytes()));
        let shape = [Type::Scalar, Type::Vec2, Type::Vec3, Type::Vec4][N - 1];
        self.root.push(Accessor {
            min: Some(min),
            max: Some(max),
            ..accessor(view, values.len(), ComponentType::F32, shape)
        })
    }

    fn view(&mut self, target: Option<buffer::Target>, words: impl Iterator<Item = [u8; 4]>) -> Index<buffer::View> {
        let start = self.binary.len();
        self.binary.extend(words.flatten());
        self.root.push(buffer::View {
            buffer: Index::new(0),
            byte_offset: Some(start.into()),
            byte_length: (self.binary.len() - start).into(),
            target: target.map(Valid),
            byte_stride: None,
            name: None,
            extensions: None,
            extras: None,
        })
    }

    fn animate(
        &mut self,
        node: Index<Node>,
        path: Property,
        how: Interpolation,
        [input, output]: [Index<Accessor>; 2],
    ) {
        let sampler = Sampler { input, output, interpolation: Valid(how), extensions: None, extras: None };
        let sampler = Index::push(&mut self.samplers, sampler);
        let target = Target { node, path: Valid(path), extensions: None, extras: None };
        self.channels.push(Channel { sampler, target, extensions: None, extras: None });
    }

    fn pack(self, top: Index<Node>) -> Vec<u8> {
        let Self { mut root, binary, samplers, channels, .. } = self;
        root.asset.generator = Some(concat!("Brisance ", env!("CARGO_PKG_VERSION")).to_owned());
        root.scene = Some(root.push(gltf_json::Scene { nodes: vec![top], name: None, extensions: None, extras: None }));
        if !channels.is_empty() {
            root.push(Animation { name: Some("run".to_owned()), channels, samplers, extensions: None, extras: None });
        }
        if !binary.is_empty() {
            root.push(Buffer {
                byte_length: binary.len().into(),
                name: None,
                uri: None,
                extensions: None,
                extras: None,
            });
        }
        let mut text = root.to_vec().expect("all of it is plain data");
        text.resize(text.len().next_multiple_of(4), b' ');
        let chunk = |kind: &[u8], bytes: &[u8]| {
            if bytes.is_empty() { Vec::new() } else { [&(bytes.len() as u32).to_le_bytes(), kind, bytes].concat() }
        };
        let chunks = [chunk(b"JSON", &text), chunk(b"BIN\0", &binary)].concat();
        [b"glTF", &2u32.to_le_bytes(), &(chunks.len() as u32 + 12).to_le_bytes(), &chunks[..]].concat()
    }
}

fn accessor(view: Index<buffer::View>, count: usize, component: ComponentType, shape: Type) -> Accessor {
    Accessor {
        buffer_view: Some(view),
        count: count.into(),
        component_type: Valid(GenericComponentType(component)),
        type_: Valid(shape),
        normalized: false,
        byte_offset: None,
        min: None,
        max: None,
        sparse: None,
        name: None,
        extensions: None,
        extras: None,
    }
}

fn matte(name: &str) -> Material {
    let pbr_metallic_roughness = PbrMetallicRoughness {
        base_color_factor: PbrBaseColorFactor(colour(name)),
        metallic_factor: StrengthFactor(0.0),
        roughness_factor: StrengthFactor(0.85),
        ..Default::default()
    };
    Material { name: Some(name.to_owned()), pbr_metallic_roughness, double_sided: true, ..Default::default() }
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
