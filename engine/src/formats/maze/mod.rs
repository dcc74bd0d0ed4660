//! PlanetMaze's mazes: `.pmd` files.

mod actions;
mod xml;

use brisance_rules::sdl::parse_number;
use brisance_rules::source::{Diagnostic, Diagnostics, File, Text, decode_western};
use brisance_rules::vocabulary::VolumeFlags;
use brisance_rules::{Symbol, Tags};

use self::xml::Element;
use super::Catalog;
use crate::model::*;

/// In one maze.
const MAX_OBJECTS: usize = 100_000;
const WALL_HEIGHT: f32 = 4.0;
const WALL_THICKNESS: f32 = 0.5;
const BASE_HEIGHT: f32 = 0.2;

/// The shape of each model whose name doesn't tell it. A box stands on its origin, and a ball lies round it.
pub type Models = Vec<(Symbol, Shape)>;

pub struct Maze {
    pub placements: Vec<Placement>,
    /// Those of its component list.
    pub objects: usize,
}

/// One copy of a component.
struct Object<'a> {
    element: Element<'a>,
    name: Symbol,
    kind: Kind,
    pose: Isometry,
    is_area: bool,
}

struct Builder<'a> {
    models: &'a Models,
    diagnostics: &'a mut Diagnostics,
}

pub fn read(
    file: &File,
    bytes: &[u8],
    models: &Models,
    catalog: &mut Catalog,
    diagnostics: &mut Diagnostics,
) -> Option<Maze> {
    let (name, written) = (file.name(&catalog.reader().resources), decode_western(bytes));
    let tidy = xml::tidy(&written);
    let text = Text::new(file.clone(), name, tidy.as_ref().unwrap_or(&written));
    diagnostics.extend(text.odd_characters());
    let refuse = |line: u32, why: String| {
        let place = text.lines().take(line as usize).last().map_or_else(|| text.place(0..0), |(_, place)| place);
        Diagnostic::error("bad-maze", format!("this maze can't be read: {why}")).at(place)
    };
    let tidy = diagnostics.accept(tidy.map_err(|why| refuse(1, why.into())))?;
    // With no DTD there are no entities, and so nothing to fetch or to blow up.
    let document = diagnostics
        .accept(roxmltree::Document::parse(&tidy).map_err(|cause| refuse(cause.pos().row, cause.to_string())))?;
    let root = Element { node: document.root_element(), text: &text };
    let maze = diagnostics.accept(root.all("MAZE").next().ok_or_else(|| refuse(1, "it has no `<MAZE>`".into())))?;

    let mut builder = Builder { models, diagnostics };
    let half = builder.dimensions(maze);
    let mut objects = Vec::new();
    root.all("COMPONENT").for_each(|component| builder.component(component, &mut objects));
    let mut placements = actions::wire(&objects, half, catalog, builder.diagnostics);
    let frame = builder
        .floor(maze, half)
        .into_iter()
        .chain(root.all("BORDER").take(1).flat_map(|border| builder.border(border, half)));
    placements.extend(frame.map(|object| object.place(Logic::default(), catalog)));
    Some(Maze { placements, objects: objects.len() })
}

impl Object<'_> {
    fn place(&self, logic: Logic, catalog: &mut Catalog) -> Placement {
        let attributes = self.element.node.attributes();
        let fields = attributes.map(|attribute| (attribute.name().into(), attribute.value().into())).collect();
        let key = catalog.add_object(self.kind.clone(), Logic { fields, is_field: self.is_area, ..logic });
        Placement::new(self.name, key, self.pose, self.element.place())
    }
}

impl Builder<'_> {
    fn dimensions(&mut self, maze: Element) -> Vec3 {
        maze.vector("Dim", self.diagnostics).abs()
    }

    fn component<'a>(&mut self, element: Element<'a>, objects: &mut Vec<Object<'a>>) {
        let sort = element.text("Type").unwrap_or("Object");
        let (name, is_area) =
            (element.text("Name").unwrap_or(sort).replace(['*', '/'], "_"), sort.eq_ignore_ascii_case("Invisible"));
        let (count, step) = (
            element.number("Repetition", self.diagnostics).unwrap_or(1.0),
            element.vector("PosDelta", self.diagnostics),
        );
        let (pose, (shape, offset)) = if is_area {
            let [min, max] = ["PosMin", "PosMax"].map(|corner| element.vector(corner, self.diagnostics));
            (
                Isometry::from((min + max) / 2.0),
                (Shape::Box { size: (max - min).map(|size| size.abs().max(0.01)).into() }, 0.0),
            )
        } else {
            let rotation = rotation_from_degrees(element.angles("Rot", self.diagnostics));
            (isometry(element.vector("Pos", self.diagnostics), rotation), self.shape(element))
        };
        let reach = (pose.translation.vector + step * (count - 1.0)).amax();
        let is_whole = count >= 0.0 && count.fract() == 0.0;
        if !is_whole || objects.len() + count as usize > MAX_OBJECTS || reach > MAX_LENGTH {
            let message =
                format!("`Repetition` is a whole number that keeps a maze within {MAX_OBJECTS} objects and 100 km");
            return self.diagnostics.push(
                Diagnostic::error(if is_whole { "limit" } else { "bad-argument" }, message)
                    .at(element.place_of("Repetition")),
            );
        }
        let flags = if is_area { VolumeFlags::empty() } else { VolumeFlags::default() };
        let Some(kind) = self.kind(element, sort, &name, (shape, offset), flags) else { return };
        objects.extend((0..count as usize).map(|copy| Object {
            element,
            name: Symbol::new(&if count == 1.0 { name.clone() } else { format!("{name}_{}", copy + 1) }),
            kind: kind.clone(),
            pose: nalgebra::Translation3::from(step * copy as f32) * pose,
            is_area,
        }));
    }

    fn kind(
        &mut self,
        element: Element,
        sort: &str,
        name: &str,
        (shape, lift): (Shape, f32),
        flags: VolumeFlags,
    ) -> Option<Kind> {
        self.diagnostics
            .accept(shape.check().map_err(|why| Diagnostic::error("bad-volume", why).at(element.place_of("Scale"))))?;
        let mut kind = Kind { place: Some(element.place()), ..Kind::named(sort.into()) };
        kind.props.extend([name.into()].into_iter().chain(Tags::parse(name).iter()));
        let traits = Traits { flags, ..Traits::default() };
        kind.volumes.push(kind.dress_in(&traits, "body".into(), shape, (Vec3::z() * lift).into(), None));
        Some(kind)
    }

    /// With the height of its middle above the origin.
    fn shape(&mut self, element: Element) -> (Shape, f32) {
        let path = element.text("Model").unwrap_or_default();
        let model = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".j3o");
        let scale = element.number("Scale", self.diagnostics).unwrap_or(1.0);
        let stated = self
            .models
            .iter()
            .rfind(|(known, _)| *known == model.into() || *known == path.into())
            .map(|(_, shape)| shape.clone());
        let is_base = stated.is_none() && model.to_lowercase().starts_with("base");
        match stated.or_else(|| shape_by_name(&model.to_lowercase())) {
            Some(Shape::Sphere { radius }) => (Shape::Sphere { radius: radius * scale }, 0.0),
            Some(Shape::Box { size }) => (
                Shape::Box { size: size.map(|length| length * scale) },
                if is_base { 0.0 } else { size[2] * scale / 2.0 },
            ),
            _ => {
                let warning = Diagnostic::warning(
                    "unknown-model",
                    format!("the size of the model \"{model}\" isn't known, so it is taken for a cube of 1 m"),
                );
                let help = format!("state it in the scenario: `{{maze \"...\" {{model \"{model}\" X Y Z}}}}`");
                self.diagnostics.push(warning.at(element.place_of("Model")).help(help));
                (Shape::Box { size: [scale; 3] }, scale / 2.0)
            }
        }
    }

    fn floor<'a>(&mut self, maze: Element<'a>, half: Vec3) -> Option<Object<'a>> {
        let shape = Shape::Box { size: [2.0 * half.x, 2.0 * half.y, BASE_HEIGHT] };
        let kind = maze
            .is_true("ShowFloor")
            .then(|| self.kind(maze, "Base", "Floor", (shape, -BASE_HEIGHT / 2.0), VolumeFlags::default()))??;
        Some(Object { element: maze, name: "Floor".into(), kind, pose: Isometry::identity(), is_area: false })
    }

    /// Walls along each side, which end at its corners.
    fn border<'a>(&mut self, element: Element<'a>, half: Vec3) -> Vec<Object<'a>> {
        let variant = element.text("Variant").unwrap_or("Complete");
        if ["none", "no", "empty"].iter().any(|none| variant.eq_ignore_ascii_case(none)) {
            return Vec::new();
        }
        if !variant.eq_ignore_ascii_case("Complete") {
            let message = format!("the border \"{variant}\" isn't known, so it is taken for \"Complete\"");
            self.diagnostics.push(Diagnostic::warning("unknown-meaning", message).at(element.place_of("Variant")));
        }
        let (shape, mut walls) = (self.shape(element), Vec::new());
        let length = if let Shape::Box { size } = shape.0 { size[0] } else { 1.0 };
        let step = element.number("PosDeltaX", self.diagnostics).filter(|&step| step > 0.0).unwrap_or(length);
        let Some(kind) = self.kind(element, "Walls", "Border", shape, VolumeFlags::default()) else { return walls };
        if 4.0 * (half.x + half.y) / step > MAX_OBJECTS as f32 {
            self.diagnostics.push(
                Diagnostic::error("limit", format!("this border would have more than {MAX_OBJECTS} walls"))
                    .at(element.place()),
            );
            return walls;
        }
        for (yaw, along, across) in
            [(0.0, half.x, half.y), (90.0, half.y, half.x), (180.0, half.x, half.y), (270.0, half.y, half.x)]
        {
            let turn = rotation_from_degrees([yaw, 0.0, 0.0]);
            for index in 0..(2.0 * along / step - 1e-3).ceil() as usize {
                let x = (step * (index as f32 + 0.5) - along).min((along - step / 2.0).max(0.0));
                let (name, pose) = (
                    Symbol::new(&format!("Border_{}", walls.len() + 1)),
                    isometry(turn * Vec3::new(x, across, 0.0), turn),
                );
                walls.push(Object { element, name, kind: kind.clone(), pose, is_area: false });
            }
        }
        walls
    }
}

/// `wall6`, `base60x60`, `basesimple1_25x2`, and the few whose sizes are assumed.
fn shape_by_name(model: &str) -> Option<Shape> {
    let (stem, sizes) = model.split_at(model.find(|c: char| c.is_ascii_digit()).unwrap_or(model.len()));
    let sizes: Vec<_> =
        sizes.split('x').filter_map(|size| parse_number(&size.replace('_', "."))).map(|size| size as f32).collect();
    let size = match (stem, &*sizes) {
        ("wall", &[length]) => [length, WALL_THICKNESS, WALL_HEIGHT],
        ("wall", &[length, height]) => [length, WALL_THICKNESS, height],
        ("base" | "basesimple", &[width, depth]) => [width, depth, BASE_HEIGHT],
        ("altar", []) => [2.0, 2.0, 1.0],
        ("box" | "cube", []) => [1.0; 3],
        ("sphere", []) => return Some(Shape::Sphere { radius: 1.0 }),
        _ => return None,
    };
    Some(Shape::Box { size })
}
