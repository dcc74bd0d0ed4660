//! Breaking a convex solid into convex pieces.

use crate::dice::Dice;
use crate::geometry::{Convex, Vector};

/// Nothing smaller is split, in cubic metres: a die of a centimetre.
const LEAST_BULK: f32 = 1e-6;

/// Splits `whole` into `count` pieces that fill it, unless it is too small for so many. Each cut
/// halves the piece that looks largest from `impact`, so they get finer toward that point.
pub fn shards(whole: Convex, count: usize, impact: Option<Vector>, dice: &mut Dice) -> Vec<Convex> {
    let blur = libm::cbrtf(whole.bulk().0) / 4.0;
    let ranked = |piece: Convex| {
        let (bulk, centre) = piece.bulk();
        let distance = impact.map_or(1.0, |impact| impact.distance(centre) + blur);
        (if bulk < LEAST_BULK { 0.0 } else { bulk / (distance * distance * distance) }, piece)
    };
    let mut pieces = vec![ranked(whole)];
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

/// Cutting across the widest of a few directions keeps pieces chunky, and still uneven.
fn halves(piece: &Convex, dice: &mut Dice) -> Option<[Convex; 2]> {
    let directions =
        [(); 6].map(|()| Vector::from(dice.direction())).map(|direction| (piece.width(direction), direction));
    let (width, normal) = directions.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    let distance = normal.dot(piece.bulk().1) + 0.1 * width * dice.signed();
    Some([piece.clone().clipped(normal, distance)?, piece.clone().clipped(-normal, -distance)?])
}
