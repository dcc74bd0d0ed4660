//! Which terrain lies where, with its rules and the events at its borders.

use std::sync::Arc;

use brisance_rules::compile::{Linkage, Parameter};
use brisance_rules::vocabulary::Event;
use brisance_rules::{Symbol, Tags};

use crate::content::Loaded;
use crate::model::{Ground, Rectangle, Relief, Terrain, Vec3};

pub struct Terrains {
    /// The first is `ground`, which lies everywhere.
    kinds: Vec<TerrainKind>,
    patches: Vec<(Rectangle, usize)>,
    has_ground: bool,
}

struct TerrainKind {
    terrain: Terrain,
    linkage: Arc<Linkage>,
    grip: [Option<f32>; 2],
    /// For its name, its surface and each word of its passability: the events of entering and leaving.
    borders: Vec<[Event; 2]>,
}

impl Terrains {
    pub fn new(ground: &Ground, content: &Loaded) -> Self {
        let names: Tags =
            [Symbol::new("ground")].into_iter().chain(ground.patches.iter().map(|(_, name)| *name)).collect();
        let index = |name: Symbol| names.iter().position(|known| known == name).unwrap_or_default();
        Self {
            patches: ground.patches.iter().map(|&(area, name)| (area, index(name))).collect(),
            kinds: names.iter().map(|name| TerrainKind::new(content.catalog.sets.terrain(name), content)).collect(),
            has_ground: !matches!(ground.relief, Relief::None),
        }
    }

    pub fn at(&self, point: Vec3) -> Option<usize> {
        let patch = self.patches.iter().rfind(|(area, _)| area.contains(point.x, point.y));
        patch.map(|(_, index)| *index).or(self.has_ground.then_some(0))
    }

    pub fn count(&self) -> usize {
        self.kinds.len()
    }

    pub fn get(&self, index: usize) -> &Terrain {
        &self.kinds[index].terrain
    }

    pub fn linkage(&self, index: usize) -> &Arc<Linkage> {
        &self.kinds[index].linkage
    }

    pub fn is_water(&self, index: usize) -> bool {
        self.get(index).passability.iter().any(|word| word.folded().ends_with("water"))
    }

    #[inline]
    pub fn is_patchy(&self) -> bool {
        !self.patches.is_empty()
    }

    pub fn grip_at(&self, point: Vec3) -> [Option<f32>; 2] {
        self.at(point).map(|index| self.kinds[index].grip).unwrap_or_default()
    }

    /// The events of going from one terrain onto another: those of leaving, and then those of entering.
    pub fn crossing(&self, from: Option<usize>, to: Option<usize>) -> Vec<Event> {
        let [left, entered] = [from, to].map(|index| self.borders(index));
        let leaving = left.iter().filter(|border| !entered.contains(border)).map(|&[_, leave]| leave);
        let entering = entered.iter().filter(|border| !left.contains(border)).map(|&[enter, _]| enter);
        leaving.chain(entering).collect()
    }

    fn borders(&self, index: Option<usize>) -> &[[Event; 2]] {
        index.map_or(&[], |index| &self.kinds[index].borders)
    }
}

impl TerrainKind {
    fn new(terrain: Terrain, content: &Loaded) -> Self {
        let linkage = content.terrain_rules.link(&Tags::from_iter([terrain.name, terrain.surface]));
        let material = terrain.material.map(|name| content.catalog.sets.material(name));
        let grip = [
            linkage.parameter(Parameter::Friction).or_else(|| material.as_ref()?.friction),
            linkage.parameter(Parameter::Restitution).or_else(|| material.as_ref()?.restitution),
        ];
        let aspects = [("terrain", terrain.name), ("terrain_fx", terrain.surface)].into_iter();
        let aspects = aspects.chain(terrain.passability.iter().map(|word| ("terrain_pp", word)));
        let borders = aspects
            .map(|(event, name)| ["enter", "leave"].map(|way| Event::built_in(&[event, name.as_str(), way])))
            .collect();
        Self { terrain, linkage: Arc::new(linkage), grip, borders }
    }
}
