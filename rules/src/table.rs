//! Piecewise linear functions, written `{x y} {x y} ...`.

use crate::sdl::Node;

/// A function that is linear between its points and flat past both ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// Never empty, and ascending in x.
    points: Box<[[f32; 2]]>,
}

impl Table {
    /// `None` if there are no points.
    pub fn new(points: impl IntoIterator<Item = [f32; 2]>) -> Option<Self> {
        let mut points: Box<[_]> = points.into_iter().collect();
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        (!points.is_empty()).then_some(Self { points })
    }

    pub fn constant(y: f32) -> Self {
        Self { points: Box::new([[0.0, y]]) }
    }

    /// The `{x y}` blocks among `nodes`.
    pub fn read<'t>(nodes: impl Iterator<Item = Node<'t>>) -> Option<Self> {
        Self::new(nodes.filter_map(|row| {
            let mut cells = row.children();
            Some([cells.next()?.number()?, cells.next()?.number()?])
        }))
    }

    pub fn scaled(&self, x_factor: f32, y_factor: f32) -> Self {
        Self { points: self.points.iter().map(|[x, y]| [x * x_factor, y * y_factor]).collect() }
    }

    pub fn points(&self) -> &[[f32; 2]] {
        &self.points
    }

    pub fn first_x(&self) -> f32 {
        self.points[0][0]
    }

    pub fn at(&self, x: f32) -> f32 {
        let after = self.points.partition_point(|point| point[0] <= x);
        let [x0, y0] = self.points[after.saturating_sub(1)];
        match self.points.get(after) {
            Some(&[x1, y1]) if after > 0 => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
            _ => y0,
        }
    }
}
