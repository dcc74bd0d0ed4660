//! `--gltf`: a run as an animated scene, in glTF's binary container.

use std::collections::{BTreeMap, HashMap};
use std::f32::consts::FRAC_1_SQRT_2;

use brisance::journal::replay::{Actor, Floor, Key, Replay, ShownVolume};
use brisance::{Pose, Shape, Side};
use gltf_json::accessor::{ComponentType, GenericComponentType, Type};
use gltf_json::animation::{Channel, Interpolation, Property, Sampler, Target};
use gltf_json::material::{AlphaMode, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor};
use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::scene::UnitQuaternion;
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Animation, Buffer, Index, Material, Mesh, Node, Root, buffer};

use super::shapes::Meshes;

/// Armour of this many millimetres has the overlay's strongest colour.
const THICKEST: f32 = 150.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Look {
    /// By the name of a material.
    Plain(&'static str),
    /// A volume over a model, by the millimetres of its thickest side.
    Armor(u32),
}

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
    materials: HashMap<Look, Index<Material>>,
    /// By the number of the shape and the material.
    meshes: HashMap<(usize, Look), Index<Mesh>>,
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
        let (meshes, volumes): (Vec<_>, Vec<_>) = actor.volumes.iter().partition(|shown| shown.thickness.is_none());
        let children = if meshes.is_empty() {
            self.on_bones(actor, &volumes, false)
        } else {
            // Each is a node of its own, so that a viewer can hide either.
            let groups =
                [("model", self.on_bones(actor, &meshes, false)), ("volumes", self.on_bones(actor, &volumes, true))];
            groups.into_iter().map(|(name, children)| self.root.push(node(name, Pose::default(), children))).collect()
        };
        self.moving_node(&actor.name, &actor.track, children)
    }

    /// The nodes of those volumes. The ones on a bone that moves are under a node for that bone.
    fn on_bones(&mut self, actor: &Actor, volumes: &[&ShownVolume], is_overlay: bool) -> Vec<Index<Node>> {
        let mut by_bone = BTreeMap::<_, Vec<_>>::new();
        for volume in volumes {
            let bone = volume.bone.filter(|&bone| !actor.bones[bone].track.is_empty());
            by_bone.entry(bone).or_default().push(self.volume(actor, volume, is_overlay));
        }
        let mut nodes = by_bone.remove(&None).unwrap_or_default();
        for (bone, children) in by_bone {
            nodes.extend(bone.map(|bone| self.moving_node(actor.bones[bone].name, &actor.bones[bone].track, children)));
        }
        nodes
    }

    fn moving_node(&mut self, name: &str, track: &[Key], children: Vec<Index<Node>>) -> Index<Node> {
        let node = self.root.push(node(name, track[0].pose, children));
        if track.len() > 1 {
            let times = self.times(track.iter().map(|key| key.tick));
            let positions = self.floats(None, &track.iter().map(|key| key.pose.position).collect::<Vec<_>>());
            let rotations = self.floats(None, &track.iter().map(|key| unit(key.pose.rotation)).collect::<Vec<_>>());
            self.animate(node, Property::Translation, Interpolation::Linear, [times, positions]);
            self.animate(node, Property::Rotation, Interpolation::Linear, [times, rotations]);
        }
        node
    }

    fn volume(&mut self, actor: &Actor, volume: &ShownVolume, is_overlay: bool) -> Index<Node> {
        let material = match volume.thickness {
            Some(sides) if is_overlay => Look::Armor(sides.into_iter().fold(0.0, f32::max).round() as u32),
            _ => Look::Plain(volume.material.unwrap_or(if actor.is_person { "person" } else { "plain" })),
        };
        let (mesh, scale) = self.mesh(&volume.shape, material);
        let is_there = |tick: u64| tick >= volume.from && volume.until.is_none_or(|until| tick < until);
        let scale_at = |tick| if is_there(tick) { scale } else { [0.0; 3] };
        let bare = node(volume.name, volume.pose, Vec::new());
        let node = self.root.push(Node {
            mesh: Some(mesh),
            scale: Some(scale_at(0)),
            extras: volume.thickness.and_then(thickness_by_side),
            ..bare
        });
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
        let (mesh, scale) = self.mesh(&shape, Look::Plain("ground"));
        let bare = node("ground", Pose::at([0.0, 0.0, depth]), Vec::new());
        Some(self.root.push(Node { mesh: Some(mesh), scale: Some(scale), ..bare }))
    }

    /// The mesh that shows a shape in that material, and the scale at which it does.
    fn mesh(&mut self, shape: &Shape, material: Look) -> (Index<Mesh>, [f32; 3]) {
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

fn thickness_by_side(sides: [f32; 6]) -> gltf_json::Extras {
    let named = Side::ALL.into_iter().map(|side| (format!("thickness_{}", side.name()), sides[side as usize].into()));
    serde_json::value::to_raw_value(&serde_json::Map::from_iter(named)).ok()
}

fn matte(look: Look) -> Material {
    let (name, colour, alpha_mode) = match look {
        Look::Plain(name) => (name.to_owned(), colour(name), AlphaMode::Opaque),
        Look::Armor(thickness) => {
            let share = (thickness as f32 / THICKEST).min(1.0);
            (format!("armour {thickness} mm"), [share, 0.3, 1.0 - share, 0.35], AlphaMode::Blend)
        }
    };
    let pbr_metallic_roughness = PbrMetallicRoughness {
        base_color_factor: PbrBaseColorFactor(colour),
        metallic_factor: StrengthFactor(0.0),
        roughness_factor: StrengthFactor(0.85),
        ..Default::default()
    };
    Material {
        name: Some(name),
        pbr_metallic_roughness,
        alpha_mode: Valid(alpha_mode),
        double_sided: true,
        ..Default::default()
    }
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
