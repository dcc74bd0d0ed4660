//! The shapes of shards, and the patterns by which the blocks of a structure shatter.
//!
//! Cutting a volume and preparing the pieces takes several times as long as all else about a shard. A blast shatters blocks by the
//! hundred, and they come in few sizes, so they share a few patterns.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::dice::Dice;
use crate::geometry::{Convex, Form, Vector};
use crate::model::{Isometry, Mesh, Shape};
use crate::physics::{MassProperties, mass};
use crate::structure::{mesh_of_piece, shards};

/// A block that goes into more shards is cut afresh.
const MAX_SHARDS: usize = 8;
/// The sizes of one wall's bricks differ in their last bits, so a pattern's are multiples of so many.
const ROUNDING: u32 = 256;
/// The patterns for so many sizes of a structure's blocks are cut ahead of time, and the others when they are needed.
const SIZES_AHEAD: usize = 32;

/// One of the pieces of a shattered volume, about its own origin.
pub struct ShardShape {
    pub mesh: Arc<Mesh>,
    pub form: Form,
    /// At a density of 1.
    pub bulk: MassProperties,
    /// Its share of the volume, and its origin in the frame of that.
    pub share: f32,
    pub centre: Vector,
}

/// A box that is struck at one of its corners.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ShardPattern {
    /// The bits of that corner.
    corner: [u32; 3],
    count: usize,
}

impl ShardShape {
    /// About `count` shards, which are smallest near `impact`. `form` is the shape's. `None` if that isn't closed and convex.
    pub fn all_of(
        shape: &Shape,
        form: &Form,
        count: usize,
        impact: Option<Vector>,
        dice: &mut Dice,
    ) -> Option<Arc<[Self]>> {
        let whole = mass::bulk(Some(form).filter(|form| form.is_convex())?, &Isometry::identity(), 1.0).mass();
        let shard = |cell: Convex| {
            let share = cell.bulk().0 / whole;
            let (mesh, centre) = mesh_of_piece(cell, shape, form)?;
            let mesh = Arc::new(mesh);
            let form = Form::new(&Shape::Mesh(mesh.clone()));
            Some(Self { mesh, bulk: mass::bulk(&form, &Isometry::identity(), 1.0), form, share, centre })
        };
        Some(
            shards(vec![Convex::of(form)?.with_bulk(whole)], count, impact, dice)
                .into_iter()
                .filter_map(shard)
                .collect(),
        )
    }
}

impl ShardPattern {
    /// The pattern for a block that is struck there, if it can have one.
    pub fn of(form: &Form, count: usize, impact: Option<Vector>, dice: &mut Dice) -> Option<Self> {
        let (&Form::Box { half }, ..=MAX_SHARDS) = (form, count) else { return None };
        Some(Self::at(half.copysign(impact.unwrap_or_else(|| dice.direction().into())), count))
    }

    /// Those that the first blasts on a structure with those blocks will ask for.
    pub fn foreseen(forms: &[Form], count: usize) -> FxHashSet<Self> {
        let mut patterns = FxHashSet::default();
        for form in forms.iter().filter(|form| matches!(form, Form::Box { .. }) && count <= MAX_SHARDS) {
            if patterns.len() < 8 * SIZES_AHEAD {
                patterns.extend(form.bounds().vertices().map(|corner| Self::at(corner, count)));
            }
        }
        patterns
    }

    fn at(corner: Vector, count: usize) -> Self {
        Self { corner: corner.to_array().map(|half| (half.to_bits() + ROUNDING / 2) / ROUNDING * ROUNDING), count }
    }

    /// They depend on nothing but the pattern, so it can't matter which are kept.
    pub fn shards(&self) -> Option<Arc<[ShardShape]>> {
        let corner = Vector::from(self.corner.map(f32::from_bits));
        let shape = Shape::Box { size: (corner.abs() * 2.0).into() };
        let mut dice = Dice::new(0, &format!("{:?}", self.corner));
        ShardShape::all_of(&shape, &Form::new(&shape), self.count, Some(corner), &mut dice)
    }
}
