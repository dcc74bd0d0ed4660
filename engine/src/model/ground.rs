//! The ground: its relief, its trenches and its terrains.

use brisance_rules::{Symbol, Tags};

/// The ground of a world. The default is a plane at z = 0, of the terrain `ground`.
#[derive(Clone, Debug, Default)]
pub struct Ground {
    pub(crate) relief: Relief,
    pub(crate) trenches: Vec<(Rectangle, f32)>,
    /// Later patches lie over earlier ones.
    pub(crate) patches: Vec<(Rectangle, Symbol)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Relief {
    None,
    #[default]
    Plane,
    Hills(Hills),
}

/// Heights on a square grid, as on a map: the first row has the greatest Y. Beyond its edge, the
/// ground keeps the edge's height.
#[derive(Clone, Debug)]
pub(crate) struct Hills {
    pub heights: Vec<f32>,
    pub columns: usize,
    pub cell: f32,
    pub centre: [f32; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rectangle {
    pub min: [f32; 2],
    pub max: [f32; 2],
}

/// What a game's `terrains.set` says of one terrain.
#[derive(Clone, Debug)]
pub struct Terrain {
    pub name: Symbol,
    /// Names the pattern of its rules.
    pub surface: Symbol,
    pub passability: Tags,
    pub material: Option<Symbol>,
}

/// The most heights along one side of a height field.
pub const MAX_HEIGHTS_ACROSS: usize = 1025;

impl Ground {
    /// The names of the terrains that it has.
    pub(crate) fn terrain_names(&self) -> impl Iterator<Item = Symbol> {
        let plain = (!matches!(self.relief, Relief::None)).then(|| Symbol::new("ground"));
        self.patches.iter().map(|(_, name)| *name).chain(plain)
    }

    /// No ground at all.
    pub fn none() -> Self {
        Self { relief: Relief::None, ..Self::default() }
    }

    /// Hills from rows of heights that are `cell` metres apart, centred on `centre`. As on a map,
    /// the first row has the greatest Y and runs along X.
    pub fn hills(heights: Vec<f32>, columns: usize, cell: f32, centre: [f32; 2]) -> Result<Self, String> {
        let rows = heights.len() / columns.max(1);
        if rows * columns != heights.len() || ![rows, columns].iter().all(|n| (2..=MAX_HEIGHTS_ACROSS).contains(n)) {
            return Err(format!(
                "heights need rows of one length, from 2 by 2 up to {MAX_HEIGHTS_ACROSS} by {MAX_HEIGHTS_ACROSS}"
            ));
        }
        let extent = cell * rows.max(columns) as f32;
        if !(cell >= 1e-3 && heights.iter().chain(&centre).chain([&extent]).all(|x| x.abs() <= super::MAX_LENGTH)) {
            return Err(format!(
                "a cell must be a millimetre at least, and the hills lie within {} m",
                super::MAX_LENGTH
            ));
        }
        Ok(Self { relief: Relief::Hills(Hills { heights, columns, cell, centre }), ..Self::default() })
    }

    /// Digs a trench with upright walls between two corners.
    pub fn dig(mut self, from: [f32; 2], to: [f32; 2], depth: f32) -> Self {
        self.trenches.push((Rectangle::between(from, to), within_reach(depth)));
        self
    }

    /// Whether one that has been deserialised could have been built.
    pub(crate) fn is_sound(&self) -> bool {
        let mut lengths =
            self.trenches.iter().flat_map(|(area, depth)| area.min.into_iter().chain(area.max).chain([*depth]));
        lengths.all(|length| within_reach(length) == length)
            && match &self.relief {
                Relief::Hills(Hills { heights, columns, cell, centre }) => {
                    Self::hills(heights.clone(), *columns, *cell, *centre).is_ok()
                }
                Relief::None | Relief::Plane => true,
            }
    }

    /// Feeds a hasher the heights, which a scenario may have from a picture.
    pub(crate) fn hash_into(&self, update: &mut impl FnMut(&[u8])) {
        if let Relief::Hills(hills) = &self.relief {
            hills.heights.iter().for_each(|height| update(&height.to_le_bytes()));
        }
    }

    /// Gives the ground between two corners that terrain.
    pub fn terrain(mut self, name: &str, from: [f32; 2], to: [f32; 2]) -> Self {
        self.patches.push((Rectangle::between(from, to), Symbol::new(name)));
        self
    }
}

fn within_reach(length: f32) -> f32 {
    if length.is_nan() { 0.0 } else { length.clamp(-super::MAX_LENGTH, super::MAX_LENGTH) }
}

impl Rectangle {
    fn between(a: [f32; 2], b: [f32; 2]) -> Self {
        let [a, b] = [a, b].map(|corner| corner.map(within_reach));
        Self { min: [a[0].min(b[0]), a[1].min(b[1])], max: [a[0].max(b[0]), a[1].max(b[1])] }
    }

    pub fn contains(&self, x: f32, y: f32) -> bool {
        (self.min[0]..=self.max[0]).contains(&x) && (self.min[1]..=self.max[1]).contains(&y)
    }
}

impl Hills {
    /// Where the grid's lines lie along X and along Y, both rising.
    pub fn lines(&self) -> [Vec<f32>; 2] {
        let along = |count: usize, centre: f32| {
            (0..count).map(|i| centre + (i as f32 - (count - 1) as f32 / 2.0) * self.cell).collect()
        };
        [along(self.columns, self.centre[0]), along(self.heights.len() / self.columns, self.centre[1])]
    }

    pub fn height(&self, x: f32, y: f32) -> f32 {
        let locate = |offset: f32, count: usize| {
            let at = (offset / self.cell + (count - 1) as f32 / 2.0).clamp(0.0, (count - 1) as f32);
            let index = (at as usize).min(count - 2);
            (index, at - index as f32)
        };
        let (column, across) = locate(x - self.centre[0], self.columns);
        let (row, down) = locate(self.centre[1] - y, self.heights.len() / self.columns);
        let along = |row: usize| {
            let pair = &self.heights[row * self.columns + column..];
            pair[0] + (pair[1] - pair[0]) * across
        };
        along(row) + (along(row + 1) - along(row)) * down
    }
}
