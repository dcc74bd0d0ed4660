//! Boxes sorted into cells by their middles, on a few grids of different sizes.
//!
//! Moving one costs next to nothing, where a tree would have to be mended, and neighbours lie side
//! by side in memory. A box may stick out of its cell, so a search looks that much further. Large cells suit a blast
//! and small ones a search round one body, so boxes go to a finer grid where they are crowded. Each layer has
//! grids of its own, so that a search which leaves one out pays nothing for it.

use std::hint::black_box;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Aabb, Vector};

/// The finest cells' size in metres. Each level's are four times those of the one before.
const FINEST: f32 = 2.0;
const LEVELS: usize = 10;
const LAYERS: usize = 3;
/// A cell with so many boxes passes on those that fit into a finer one.
const CROWDED: usize = 48;

type Key = [i32; 3];

/// Some of the layers, as the set of their levels.
#[derive(Clone, Copy)]
pub struct Layers(u32);

/// Aligned, so that it takes two lines of the cache: one with its first field, and one with its last.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Entry<T> {
    pub bounds: Aabb,
    pub item: T,
    id: u32,
}

#[derive(Clone)]
pub struct Cells<T> {
    /// By layer, and from the finest on.
    levels: Box<[Level; LAYERS * LEVELS]>,
    /// A bit for each level that has a cell.
    occupied: u32,
    cells: Vec<Cell<T>>,
    /// By id: the cell, and the slot in it.
    homes: Vec<(u32, u32)>,
    free_cells: Vec<u32>,
    free_ids: Vec<u32>,
    /// Round all the boxes that it has ever had.
    pub extent: Option<Aabb>,
}

#[derive(Clone, Default)]
struct Level {
    cells: FxHashMap<(i32, i32, i32), u32>,
    /// Round all the boxes that it has had since it was last empty.
    bounds: Option<Aabb>,
    /// The largest half of any of them.
    overhang: Vector,
}

#[derive(Clone)]
struct Cell<T> {
    address: (usize, Key),
    entries: Vec<Entry<T>>,
}

/// Cells that may hold what is looked for.
pub type Found<'a, T> = SmallVec<[&'a [Entry<T>]; 16]>;

impl<T> Default for Cells<T> {
    fn default() -> Self {
        let (levels, occupied, cells, homes, free_cells, free_ids, extent) = Default::default();
        Self { levels, occupied, cells, homes, free_cells, free_ids, extent }
    }
}

impl Layers {
    pub const ALL: Self = Self(u32::MAX);

    pub const fn only(layer: usize) -> Self {
        Self(((1 << LEVELS) - 1) << (layer * LEVELS))
    }

    pub const fn all_but(layer: usize) -> Self {
        Self(!Self::only(layer).0)
    }
}

fn size_of_level(level: usize) -> f32 {
    FINEST * (1 << (2 * (level % LEVELS))) as f32
}

#[inline]
fn key(point: Vector, size: f32) -> Key {
    // `floor` is a call on plain x86-64.
    let floor = |x: f32| (x as i32).saturating_sub((x < (x as i32) as f32).into());
    let scaled = point * size.recip();
    [floor(scaled.x), floor(scaled.y), floor(scaled.z)]
}

#[inline]
fn include(all: &mut Option<Aabb>, bounds: &Aabb) {
    let all = all.get_or_insert(*bounds);
    (all.mins, all.maxs) = (all.mins.min(bounds.mins), all.maxs.max(bounds.maxs));
}

impl<T> Cells<T> {
    pub fn insert(&mut self, layer: usize, bounds: Aabb, item: T) -> u32 {
        let id = self.free_ids.pop().unwrap_or_else(|| {
            self.homes.push((0, 0));
            self.homes.len() as u32 - 1
        });
        self.put(layer, Entry { bounds, item, id });
        id
    }

    pub fn remove(&mut self, id: u32) {
        self.take(id);
        self.free_ids.push(id);
    }

    #[inline]
    pub fn get(&self, id: u32) -> &T {
        let (cell, slot) = self.homes[id as usize];
        &self.cells[cell as usize].entries[slot as usize].item
    }

    /// Has the processor fetch those items. Fetches that don't wait for each other overlap, which
    /// those in a loop of updates can't.
    pub fn prefetch(&self, ids: impl Iterator<Item = u32> + Clone) {
        let home = |id: u32| self.homes[id as usize];
        black_box(ids.clone().fold(0, |sum, id| sum ^ home(id).0));
        black_box(ids.clone().fold(0, |sum, id| sum ^ self.cells[home(id).0 as usize].entries.len()));
        let entry = |id| &self.cells[home(id).0 as usize].entries[home(id).1 as usize];
        black_box(ids.map(entry).fold(0, |sum, entry| sum ^ entry.id ^ entry.bounds.mins.x.to_bits()));
    }

    /// `change` returns the item's new box.
    #[inline]
    pub fn update(&mut self, id: u32, change: impl FnOnce(&mut T) -> Aabb) {
        let (cell, slot) = self.homes[id as usize];
        let Cell { address: known, entries } = &mut self.cells[cell as usize];
        let entry = &mut entries[slot as usize];
        entry.bounds = change(&mut entry.item);
        let size = size_of_level(known.0);
        if key(entry.bounds.center(), size) == known.1 && entry.bounds.extents().max_element() <= size {
            self.levels[known.0].include(&entry.bounds);
            include(&mut self.extent, &entry.bounds);
        } else {
            let layer = known.0 / LEVELS;
            let entry = self.take(id);
            self.put(layer, entry);
        }
    }

    pub fn set_layer(&mut self, id: u32, layer: usize) {
        let (level, _) = self.cells[self.homes[id as usize].0 as usize].address;
        if level / LEVELS != layer {
            let entry = self.take(id);
            self.put(layer, entry);
        }
    }

    fn address(&self, layer: usize, bounds: &Aabb) -> (usize, Key) {
        let extent = bounds.extents().max_element();
        // The finest level is for the very small only: a blast through it meets many empty cells.
        let fits = |level: usize| extent <= size_of_level(level) / if level == 0 { 4.0 } else { 2.0 };
        let mut level = (0..LEVELS - 1).find(|&level| fits(level)).unwrap_or(LEVELS - 1);
        let key_on = |level: usize| key(bounds.center(), size_of_level(level));
        let is_crowded = |level: usize| {
            self.levels[layer * LEVELS + level]
                .cell(key_on(level))
                .is_some_and(|cell| self.entries(cell).len() >= CROWDED)
        };
        while level > 0 && extent <= size_of_level(level - 1) && is_crowded(level) {
            level -= 1;
        }
        (layer * LEVELS + level, key_on(level))
    }

    fn put(&mut self, layer: usize, entry: Entry<T>) {
        let address = self.address(layer, &entry.bounds);
        self.occupied |= 1 << address.0;
        include(&mut self.extent, &entry.bounds);
        let level = &mut self.levels[address.0];
        level.include(&entry.bounds);
        let index = *level.cells.entry(address.1.into()).or_insert_with(|| {
            self.free_cells.pop().unwrap_or_else(|| {
                self.cells.push(Cell { address, entries: Vec::with_capacity(1) });
                self.cells.len() as u32 - 1
            })
        });
        let cell = &mut self.cells[index as usize];
        (cell.address, self.homes[entry.id as usize]) = (address, (index, cell.entries.len() as u32));
        cell.entries.push(entry);
    }

    fn take(&mut self, id: u32) -> Entry<T> {
        let (index, slot) = self.homes[id as usize];
        let Cell { address: (number, key), entries } = &mut self.cells[index as usize];
        let entry = entries.swap_remove(slot as usize);
        if let Some(moved) = entries.get(slot as usize) {
            self.homes[moved.id as usize].1 = slot;
        } else if entries.is_empty() {
            let level = &mut self.levels[*number];
            level.cells.remove(&(*key).into());
            if level.cells.is_empty() {
                level.bounds = None;
                self.occupied &= !(1 << *number);
            }
            self.free_cells.push(index);
        }
        entry
    }

    /// The cells whose boxes may reach into `bounds`, and for whose reach `is_wanted` holds.
    pub fn within(&self, layers: Layers, bounds: &Aabb, is_wanted: impl Fn(&Aabb) -> bool) -> Found<'_, T> {
        let mut found = Found::new();
        for (level, size) in self.levels_of(layers) {
            let Some([low, high]) = level.keys(bounds, size) else { continue };
            let is_wanted = |key: Key| is_wanted(&level.reach(key, size));
            if count(low, high) > level.cells.len() as f32 {
                for (key, &cell) in level.cells.iter().map(|(&key, cell)| (Key::from(key), cell)) {
                    if (0..3).all(|axis| low[axis] <= key[axis] && key[axis] <= high[axis]) && is_wanted(key) {
                        found.push(self.entries(cell));
                    }
                }
            } else {
                each_key(low, high, |key| {
                    if is_wanted(key)
                        && let Some(cell) = level.cell(key)
                    {
                        found.push(self.entries(cell));
                    }
                });
            }
        }
        found
    }

    /// The cells whose boxes may come within `slack` of the line from `from` to `to`.
    pub fn along(&self, from: Vector, to: Vector, slack: f32) -> Found<'_, T> {
        let (mut found, travel) = (Found::new(), to - from);
        let (axis, round) =
            (travel.abs().max_position(), |a: Vector, b: Vector| Aabb::new(a.min(b) - slack, a.max(b) + slack));
        let pace = if travel[axis].abs() > 1e-20 { 1.0 / travel[axis] } else { 0.0 };
        for (level, size) in self.levels_of(Layers::ALL) {
            let Some([first, last]) = level.keys(&round(from, to), size) else { continue };
            if (last[axis] as f32 - first[axis] as f32) * 4.0 > level.cells.len() as f32 {
                found.extend(level.cells.values().map(|&cell| self.entries(cell)));
                continue;
            }
            // A layer of cells at a time, across the way that the line mostly goes.
            for layer in first[axis]..=last[axis] {
                let reach = level.reach([layer; 3], size);
                let point = |at: f32| from + travel * ((at - from[axis]) * pace).clamp(0.0, 1.0);
                let Some([mut low, mut high]) =
                    level.keys(&round(point(reach.mins[axis] - slack), point(reach.maxs[axis] + slack)), size)
                else {
                    continue;
                };
                (low[axis], high[axis]) = (layer, layer);
                each_key(low, high, |key| found.extend(level.cell(key).map(|cell| self.entries(cell))));
            }
        }
        found
    }

    /// Those that have any cell, each with the size of its cells.
    fn levels_of(&self, layers: Layers) -> impl Iterator<Item = (&Level, f32)> {
        let mut left = self.occupied & layers.0;
        std::iter::from_fn(move || {
            let number = left.trailing_zeros() as usize;
            left &= left.wrapping_sub(1);
            Some((self.levels.get(number)?, size_of_level(number)))
        })
    }

    fn entries(&self, cell: u32) -> &[Entry<T>] {
        &self.cells[cell as usize].entries
    }
}

impl Level {
    #[inline]
    fn cell(&self, key: Key) -> Option<u32> {
        self.cells.get(&key.into()).copied()
    }

    #[inline]
    fn include(&mut self, bounds: &Aabb) {
        include(&mut self.bounds, bounds);
        // The allowance covers the rounding of a middle, even far from the origin.
        self.overhang = self.overhang.max(bounds.half_extents() + 0.02);
    }

    /// The first and last cell that may have a box in `bounds`.
    #[inline]
    fn keys(&self, bounds: &Aabb, size: f32) -> Option<[Key; 2]> {
        let all = self.bounds?;
        let (low, high) = ((bounds.mins - self.overhang).max(all.mins), (bounds.maxs + self.overhang).min(all.maxs));
        low.cmple(high).all().then(|| [key(low, size), key(high, size)])
    }

    /// Round all that a cell can hold.
    fn reach(&self, key: Key, size: f32) -> Aabb {
        let corner = Vector::from(key.map(|index| index as f32)) * size;
        Aabb::new(corner - self.overhang, corner + size + self.overhang)
    }
}

fn count(low: Key, high: Key) -> f32 {
    (0..3).map(|axis| high[axis] as f32 - low[axis] as f32 + 1.0).product()
}

fn each_key(low: Key, high: Key, mut visit: impl FnMut(Key)) {
    let along = |axis: usize| (i64::from(low[axis])..i64::from(high[axis]) + 1).map(|index| index as i32);
    along(0).for_each(|x| along(1).for_each(|y| along(2).for_each(|z| visit([x, y, z]))));
}

#[cfg(test)]
mod tests {
    use rapier3d::parry::bounding_volume::BoundingVolume;
    use rapier3d::parry::query::{Ray, RayCast};

    use super::*;
    use crate::dice::Dice;

    #[test]
    fn searches_miss_nothing_and_find_nothing_twice() {
        let mut dice = Dice::new(1, "cells");
        // Half of the boxes are in a crowd.
        let point = |dice: &mut Dice| {
            Vector::new(dice.signed(), dice.signed(), 0.2 * dice.signed()) * [4.0, 60.0][dice.below(2)]
        };
        let any_box = |dice: &mut Dice| {
            Aabb::from_half_extents(
                point(dice),
                Vector::new(dice.unit(), dice.unit(), dice.unit()) * [0.2, 0.8, 2.0, 30.0][dice.below(4)],
            )
        };
        let (mut cells, mut all, mut met) = (Cells::default(), Vec::new(), 0);
        for turn in 0..6000 {
            let (bounds, pick) = (any_box(&mut dice), dice.below(all.len()));
            match if all.is_empty() { 0 } else { dice.below(4) } {
                0 | 1 => all.push((cells.insert(turn % LAYERS, bounds, turn), turn, bounds)),
                2 => cells.remove(all.swap_remove(pick).0),
                _ => {
                    cells.update(all[pick].0, |_| bounds);
                    cells.set_layer(all[pick].0, dice.below(LAYERS));
                    all[pick].2 = bounds;
                }
            }
            let (from, to, area) = (point(&mut dice), point(&mut dice), any_box(&mut dice));
            let on_line = |bounds: &Aabb| bounds.intersects_local_ray(&Ray::new(from, to - from), 1.0);
            let searches = [
                (cells.along(from, to, 1e-3), &on_line as &dyn Fn(&Aabb) -> bool),
                (cells.within(Layers::ALL, &area, |_| true), &|bounds: &Aabb| bounds.intersects(&area)),
            ];
            for (found, fits) in searches.into_iter().filter(|_| turn % 20 == 0) {
                let mut found: Vec<_> =
                    found.into_iter().flatten().filter(|entry| fits(&entry.bounds)).map(|entry| entry.item).collect();
                let mut wanted: Vec<_> =
                    all.iter().filter(|(.., bounds)| fits(bounds)).map(|(_, item, _)| *item).collect();
                found.sort_unstable();
                wanted.sort_unstable();
                assert_eq!(found, wanted);
                met += found.len();
            }
        }
        assert!(met > 1000);
    }
}
