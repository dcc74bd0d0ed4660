//! Bones, shapes and outlines, brought into Brisance's units and axes.
//!
//! A game's model space is left-handed and has 20 units to the metre. Its matrices may mirror and
//! stretch, which a rigid body's may not, so that much of them is baked into the shapes.

use std::sync::Arc;

use brisance_rules::Tags;
use brisance_rules::sdl::Node;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::UNITS_PER_METRE;
use nalgebra::Matrix3;

use super::KindReader;
use crate::formats::fields::body;
use crate::formats::round::words;
use crate::formats::vol::{self, RawMesh};
use crate::model::{Area, Isometry, Mesh, Shape, Sides, Vec3, isometry, rotation_from_degrees, rotation_with_axes};

const MIRROR: Vec3 = Vec3::new(1.0, -1.0, 1.0);
/// In model units.
const LEAST_BOX_SIDE: f32 = 0.01;
const PLACEMENT_KEYS: [&str; 4] = ["position", "rotation", "orientation", "matrix34"];

#[derive(Clone, Copy)]
pub struct Affine {
    axes: Matrix3<f32>,
    origin: Vec3,
}

#[derive(Clone)]
pub enum RawShape {
    Solid(Shape),
    Mesh(RawMesh),
}

impl Default for Affine {
    fn default() -> Self {
        Self { axes: Matrix3::identity(), origin: Vec3::zeros() }
    }
}

impl Affine {
    pub fn new(axes: Matrix3<f32>, origin: Vec3) -> Self {
        Self { axes, origin }
    }

    pub fn then(&self, inner: &Self) -> Self {
        Self { axes: self.axes * inner.axes, origin: self.axes * inner.origin + self.origin }
    }

    fn axis(&self, index: usize) -> Vec3 {
        self.axes.column(index).into()
    }

    /// The largest figure in it.
    pub fn extent(&self) -> f32 {
        self.origin.amax().max(self.axes.amax())
    }

    /// The rigid frame that has its origin, and its X and Z axes.
    pub fn rigid(&self) -> Isometry {
        isometry(self.origin, rotation_with_axes(self.axis(0), self.axis(2)))
    }

    /// Takes a game's coordinates in this frame to metres in the rigid one.
    pub fn to_rigid(self) -> Matrix3<f32> {
        self.rigid().rotation.inverse().to_rotation_matrix() * self.axes * Matrix3::from_diagonal(&MIRROR)
            / UNITS_PER_METRE
    }

    /// The same as a factor for each axis, which is all there is to it unless the frame is sheared.
    pub fn key_scale(&self) -> Vec3 {
        self.to_rigid().diagonal()
    }

    /// How the faces of a game's shape in this frame get their sides.
    pub fn sides_of(&self, shape: &RawShape) -> Sides {
        match shape {
            // A model's root bone mirrors it. Without that, the change of hands does.
            RawShape::Solid(Shape::Box { .. }) if self.axes.determinant() > 0.0 => Sides::Mirrored,
            RawShape::Solid(Shape::Box { .. }) | RawShape::Mesh(_) => Sides::ByAxes,
            RawShape::Solid(_) => Sides::AllFront,
        }
    }

    /// `shape` as it stands in this frame. Only a game's frames stretch.
    pub fn bake(&self, shape: RawShape, is_game: bool) -> Result<(Shape, Isometry), String> {
        let stretch = |axis: usize| self.axis(axis).norm();
        let width = (stretch(0) + stretch(1)) / 2.0;
        let pose = self.rigid();
        let shape = match shape {
            RawShape::Solid(Shape::Box { size }) if is_game => {
                Shape::Box { size: [0, 1, 2].map(|axis| size[axis] * stretch(axis)) }
            }
            RawShape::Solid(Shape::Sphere { radius }) if is_game => Shape::Sphere { radius: radius * width },
            RawShape::Solid(Shape::Cylinder { radius, height }) if is_game => {
                Shape::Cylinder { radius: radius * width, height: height * stretch(2) }
            }
            RawShape::Solid(shape) => shape,
            RawShape::Mesh(mesh) => {
                let rest = pose.rotation.inverse().to_rotation_matrix() * self.axes;
                let vertices = mesh.vertices.iter().map(|&vertex| (rest * Vec3::from(vertex)).into()).collect();
                Shape::Mesh(Arc::new(Mesh::with_sides(vertices, &mesh.triangles, &mesh.sides)?))
            }
        };
        if !self.origin.iter().chain(&pose.rotation.coords).all(|x| x.abs() <= crate::model::MAX_LENGTH) {
            return Err("it lies too far from its entity".to_owned());
        }
        shape.check().map(|()| (shape, pose))
    }
}

impl KindReader<'_> {
    fn metres(&self, length: f32) -> f32 {
        if self.fields.is_game { length / UNITS_PER_METRE } else { length }
    }

    fn point(&self, point: Vec3) -> Vec3 {
        if self.fields.is_game { point.component_mul(&MIRROR) / UNITS_PER_METRE } else { point }
    }

    pub(super) fn is_placement(item: Node) -> bool {
        PLACEMENT_KEYS.iter().any(|key| item.has_key(key))
    }

    pub(super) fn place(&mut self, frame: &mut Affine, item: Node) -> Option<()> {
        let mirror = Matrix3::from_diagonal(&if self.fields.is_game { MIRROR } else { Vec3::repeat(1.0) });
        let axes = |rows: &[f32]| mirror * Matrix3::from_column_slice(rows) * mirror;
        self.fields.within_reach(item, item.rest().numbers().fold(0.0, |most, x| x.abs().max(most)))?;
        match &*item.key() {
            "position" => frame.origin = self.fields.vector(item).map(|position| self.point(position))?,
            "rotation" => {
                frame.axes = rotation_from_degrees(self.fields.vector(item)?.into()).to_rotation_matrix().into()
            }
            "orientation" => frame.axes = axes(&self.fields.args(item, "N N N N N N N N N")?.vector::<9>()),
            _ => {
                let numbers: [f32; 12] = self.fields.args(item, "N N N N N N N N N N N N")?.vector();
                *frame =
                    Affine { axes: axes(&numbers[..9]), origin: self.point(Vec3::from_column_slice(&numbers[9..])) };
            }
        }
        Some(())
    }

    /// The frame that the items of a block give it.
    pub(super) fn placement(&mut self, block: Node) -> Affine {
        let mut frame = Affine::default();
        block.rest().filter(|item| Self::is_placement(*item)).for_each(|item| _ = self.place(&mut frame, item));
        frame
    }

    pub(super) fn shape(&mut self, item: Node) -> Option<RawShape> {
        let mut sizes =
            |grammar| self.fields.args(item, grammar).map(|args| args.vector::<3>().map(|size| self.metres(size)));
        Some(RawShape::Solid(match &*item.key() {
            "box" => Shape::Box { size: sizes("N N N").map(|size| self.widened(size, item))? },
            "sphere" => Shape::Sphere { radius: sizes("N")?[0] },
            "cylinder" => sizes("N N").map(|[radius, height, _]| Shape::Cylinder { radius, height })?,
            "capsule" => sizes("N N").map(|[radius, height, _]| Shape::Capsule { radius, height })?,
            "mesh" => return self.written_mesh(item).map(RawShape::Mesh),
            _ => return self.polyhedron(item).map(RawShape::Mesh),
        }))
    }

    fn widened(&mut self, size: [f32; 3], item: Node) -> [f32; 3] {
        let least = LEAST_BOX_SIDE / UNITS_PER_METRE;
        if !self.fields.is_game || size.iter().all(|&side| side >= least) {
            return size;
        }
        let message = format!("this box has a side under {LEAST_BOX_SIDE}, which is widened to that");
        self.fields.diagnostics.push(item.warning("slip", message));
        size.map(|side| side.max(least))
    }

    /// The error, if `item` is a `{polyhedron}` whose file is missing.
    pub(super) fn lost_mesh(&self, item: Node) -> Option<Diagnostic> {
        if !item.has_key("polyhedron") {
            return None;
        }
        let (file, resources) = (self.locate(item, item.rest().next()?.name()?), &self.catalog.reader().resources);
        let fault = if file.exists(resources) { None } else { file.bytes(resources).err() };
        fault.map(|fault| item.error("missing-file", fault.to_string()))
    }

    fn written_mesh(&mut self, item: Node) -> Option<RawMesh> {
        self.fields.args(item, "{vertices (N N N)+} {triangles (N N N)+}")?;
        let [vertices, corners] = ["vertices", "triangles"]
            .map(|key| item.rest().keyed(key).flat_map(|list| list.rest().numbers()).collect::<Vec<_>>());
        self.fields.require(
            corners.iter().all(|&index| index >= 0.0 && index.fract() == 0.0),
            item,
            "counts its vertices from 0",
        )?;
        let triangles = corners.as_chunks().0.iter().map(|triangle| triangle.map(|index| index as u32)).collect();
        Some(RawMesh { vertices: vertices.as_chunks().0.to_vec(), triangles, sides: Vec::new() })
    }

    fn polyhedron(&mut self, item: Node) -> Option<RawMesh> {
        let path = self.fields.name(item)?;
        let (file, resources) = (self.locate(item, path.as_str()), &self.catalog.reader().resources);
        let bytes = self.catalog.mesh(&file).map_err(|fault| item.error("missing-file", fault.to_string()));
        let damaged = |why| item.error("bad-mesh", format!("\"{}\" is damaged: {why}", file.name(resources)));
        let mut mesh = self.fields.diagnostics.accept(bytes.and_then(|bytes| vol::read(&bytes).map_err(damaged)))?;
        self.recipe.add_file(&file);
        for vertex in &mut mesh.vertices {
            *vertex = (Vec3::from(*vertex).component_mul(&MIRROR) / UNITS_PER_METRE).into();
        }
        Some(mesh)
    }

    /// Reads `{area "name" {from X Y} {to X Y}}`, or a model's `{obstacle}` or `{area}`.
    pub(super) fn area(&mut self, block: Node) -> Option<()> {
        let is_nameless = self.fields.is_game && block.rest().next().is_none_or(Node::is_block);
        let name = if is_nameless { block.key().as_str().into() } else { self.fields.title(block)? };
        self.fields.only(body(block), "an area", "from to tags");
        let mut pair =
            |block: Node, key| self.fields.args(block.child(key)?, "N N").map(|args| Vec3::from(args.vector()));
        let corners: Vec<_> = if let Some(rectangle) = block.child("obb2") {
            let (centre, half) = (pair(rectangle, "center").unwrap_or_default(), pair(rectangle, "extent")?);
            let along = pair(rectangle, "axis").unwrap_or(Vec3::x());
            let (x, y) = (along * half.x, Vec3::z().cross(&along) * half.y);
            vec![centre - x - y, centre + x - y, centre + x + y, centre - x + y]
        } else if let Some(circle) = block.child("circle2") {
            let (centre, radius) =
                (pair(circle, "center").unwrap_or_default(), self.fields.amount_in(circle, "radius")?);
            (0..8)
                .map(|step| centre + rotation_from_degrees([45.0 * step as f32, 0.0, 0.0]) * Vec3::x() * radius)
                .collect()
        } else if let Some(polygon) = block.child("polygon2") {
            polygon
                .rest()
                .keyed("vertex")
                .map(|vertex| brisance_rules::vocabulary::Args::of(vertex).vector().into())
                .collect()
        } else if is_nameless {
            return None;
        } else {
            let corners = pair(block, "from").zip(pair(block, "to"));
            self.fields.require(corners.is_some(), block, "needs `{from X Y}` and `{to X Y}`")?;
            corners.map(|(a, b)| vec![a, Vec3::new(b.x, a.y, 0.0), b, Vec3::new(a.x, b.y, 0.0)])?
        };
        let mut tags = Tags::from_iter([name]);
        block.rest().keyed("tags").for_each(|list| tags.extend(words(list.rest()).iter()));
        let outline = corners.into_iter().map(|corner| self.point(corner).xy().into()).collect();
        self.kind.areas.push(Area { name, tags, outline });
        Some(())
    }
}
