//! Breaking a convex solid into convex pieces.

use crate::dice::Dice;
use crate::geometry::{Convex, Form, Pose, Vector};
use crate::model::{Mesh, Shape};

/// Nothing smaller is split, in cubic metres: a die of a centimetre.
const LEAST_BULK: f32 = 1e-6;

/// Splits `cells` into `count` pieces that fill them, unless they are too small for so many. Each cut
/// halves the piece that looks largest from `impact`, so they get finer toward that point.
pub fn shards(cells: Vec<Convex>, count: usize, impact: Option<Vector>, dice: &mut Dice) -> Vec<Convex> {
    let blur = libm::cbrtf(cells.iter().map(|cell| cell.bulk().0).sum()) / 4.0;
    let ranked = |piece: Convex| {
        let (bulk, centre) = piece.bulk();
        let distance = impact.map_or(1.0, |impact| impact.distance(centre) + blur);
        (if bulk < LEAST_BULK { 0.0 } else { bulk / (distance * distance * distance) }, piece)
    };
    let mut pieces: Vec<_> = cells.into_iter().map(ranked).collect();
    while pieces.len() < count
        && let Some((size, largest)) =
            pieces.iter_mut().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(size, _)| *size > 0.0)
    {
        match halves(largest, dice).map(|halves| halves.map(ranked)) {
            Some([first, second]) => {
                (*size, *largest) = first;
                pieces.push(second);
            }
            None => *size = 0.0,
        }
    }
    pieces.into_iter().map(|(_, piece)| piece).collect()
}

/// The mesh of a piece of `whole` about the piece's own centre, with its cut faces marked; and that centre. `form` is the
/// whole's. `None` if the piece is too small to have a mesh.
pub fn mesh_of_piece(piece: Convex, whole: &Shape, form: &Form) -> Option<(Mesh, Vector)> {
    let (bulk, centre) = piece.bulk();
    let mut mesh = piece.moved(&Pose::from_translation(-centre)).to_mesh().filter(|_| bulk > LEAST_BULK / 1e3)?;
    let size = form.bounds().extents().min_element();
    // A round shape's pieces only come near its surface.
    let depth = size * if matches!(whole, Shape::Box { .. } | Shape::Mesh(_)) { 1e-3 } else { 0.02 };
    let old_cuts: Vec<_> = match whole {
        Shape::Mesh(old) => {
            faces(old).zip(old.cut_faces()).filter_map(|((_, normal), &is_cut)| is_cut.then_some(normal)).collect()
        }
        _ => Vec::new(),
    };
    let is_cut = |(middle, normal): (Vector, Vector)| {
        let beyond = centre + middle + normal * depth;
        form.nearest(beyond).distance_squared(beyond) < 1e-12 || old_cuts.iter().any(|old| old.dot(normal) > 0.9999)
    };
    mesh.cut_faces = faces(&mesh).map(is_cut).collect();
    Some((mesh, centre))
}

/// The middle and the normal of each triangle.
fn faces(mesh: &Mesh) -> impl Iterator<Item = (Vector, Vector)> {
    let corners =
        mesh.triangles().iter().map(|triangle| triangle.map(|index| Vector::from(mesh.vertices()[index as usize])));
    corners.map(|[a, b, c]| ((a + b + c) / 3.0, (b - a).cross(c - a).normalize_or_zero()))
}

/// Cutting across the widest of a few directions keeps pieces chunky, and still uneven.
fn halves(piece: &Convex, dice: &mut Dice) -> Option<[Convex; 2]> {
    let directions =
        [(); 6].map(|()| Vector::from(dice.direction())).map(|direction| (piece.width(direction), direction));
    let (width, normal) = directions.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    let distance = normal.dot(piece.bulk().1) + 0.1 * width * dice.signed();
    Some([piece.clone().clipped(normal, distance)?, piece.clone().clipped(-normal, -distance)?])
}
