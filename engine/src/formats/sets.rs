//! A game's small tables: materials, terrains, fading curves, component classes, harm by blast.

use std::sync::Arc;

use brisance_rules::sdl::{Node, Reader};
use brisance_rules::source::{Diagnostics, File};
use brisance_rules::{Symbol, Table, Tags};
use rustc_hash::FxHashMap;

use super::Fields;
use crate::model::{Material, Ricochet, Terrain, Toughness};

const FILES: [&str; 5] = [
    "set/material.set",
    "set/interaction_terrain/terrains.set",
    "set/ballistics.set",
    "set/component.set",
    "set/damage.set",
];

#[derive(Default)]
pub struct Sets {
    pub materials: FxHashMap<Symbol, Arc<Material>>,
    pub terrains: FxHashMap<Symbol, Terrain>,
    /// A round's force by its distance over its aiming range.
    pub curves: FxHashMap<Symbol, Table>,
    pub categories: FxHashMap<Symbol, Toughness>,
    pub blast_harm_shares: Option<Table>,
    pub blast_to_armor: Option<f32>,
}

impl Sets {
    /// Reads those that the resources have, over what is there.
    pub fn load(&mut self, reader: &Reader, diagnostics: &mut Diagnostics) {
        for path in FILES.iter().filter(|path| reader.resources.contains(path)) {
            let tree = reader.read(&File::resource(path), diagnostics);
            if let Some(tree) = diagnostics.accept(tree) {
                tree.roots().for_each(|root| _ = self.read(root, &mut Fields::game(diagnostics)));
            }
        }
    }

    /// Whether `root` is one of the tables.
    pub fn read(&mut self, root: Node, fields: &mut Fields) -> bool {
        let named = root.rest().filter_map(|block| Some((Symbol::new(block.head()?.string()?), block)));
        match &*root.key() {
            "materials" => {
                self.materials.extend(named.map(|(name, block)| (name, Arc::new(material(name, block, fields)))))
            }
            "terrains" if root.rest().any(|block| block.child("effect").is_some()) => {
                self.terrains.extend(named.map(|(name, block)| (name, terrain(name, block, fields))));
            }
            "ballistics" => {
                let curve = |block: Node| Some((fields.title(block)?, Table::read(block.rest())?));
                self.curves.extend(root.rest().keyed("curve").filter_map(curve));
            }
            "components" => {
                let category =
                    |block: Node| Some((fields.title(block)?, toughness(Toughness::default(), block, fields)));
                self.categories.extend(root.rest().keyed("category").filter_map(category));
            }
            "damage" => {
                self.blast_harm_shares = root.child("blast_to_health_scale").and_then(|table| fields.table(table));
                self.blast_to_armor = root.child("energy_per_blastwave").and_then(|factor| fields.positive(factor));
            }
            _ => return false,
        }
        true
    }

    /// One that the table doesn't have is plain in every way.
    pub fn material(&self, name: Symbol) -> Arc<Material> {
        self.materials.get(&name).cloned().unwrap_or_else(|| Arc::new(Material::named(name)))
    }

    /// The material of a volume that names none.
    pub fn material_among(&self, props: &Tags) -> Option<Arc<Material>> {
        let usual = ["flesh", "steel", "wood", "concrete", "sand", "ice", "straw"].map(Symbol::new);
        usual.into_iter().find(|&name| props.contains(name)).map(|name| self.material(name))
    }

    pub fn terrain(&self, name: Symbol) -> Terrain {
        let plain = || Terrain { name, surface: name, passability: Tags::from_iter([name]), material: None };
        self.terrains.get(&name).cloned().unwrap_or_else(plain)
    }
}

fn material(name: Symbol, block: Node, fields: &mut Fields) -> Material {
    const KEYS: [&str; 5] = ["physics", "durability", "damage", "steelequivalent", "ricochet"];
    for item in block.rest().filter(|item| !fields.is_game && !KEYS.iter().any(|key| item.has_key(key))) {
        let help = "it takes `{physics {friction N} {restitution N}}`, `durability`, `damage`, `steelEquivalent` and `ricochet`";
        fields
            .diagnostics
            .push(item.warning("unknown-key", format!("a material ignores {}", item.describe())).help(help.to_owned()));
    }
    let mut inner = |group: &str, key: &str| fields.amount_in(block.child(group)?, key);
    let plain = Material::named(name);
    Material {
        friction: inner("physics", "friction"),
        restitution: inner("physics", "restitution").map(|restitution| restitution.min(1.0)),
        pierce_durability: inner("durability", "pierce").unwrap_or(plain.pierce_durability),
        blast_durability: inner("durability", "blast").unwrap_or(plain.blast_durability),
        wear_radius: inner("damage", "radius").unwrap_or(plain.wear_radius),
        steel_equivalent: fields.amount_in(block, "steelequivalent").unwrap_or(plain.steel_equivalent),
        ricochet: block.child("ricochet").and_then(|block| ricochet(block, fields)),
        name,
    }
}

fn ricochet(block: Node, fields: &mut Fields) -> Option<Ricochet> {
    Some(Ricochet {
        chance: fields.table(block.child("chance")?)?,
        exit_angle: block.child("angle").and_then(|table| fields.table(table)),
        speed_factor: fields.amount_in(block, "velocitydumping").unwrap_or(1.2),
        gravity_factor: fields.amount_in(block, "gravityscale").unwrap_or(1.1),
    })
}

fn terrain(name: Symbol, block: Node, fields: &mut Fields) -> Terrain {
    let mut text = |key| fields.name(block.child(key)?);
    let passability = Tags::parse(text("pp").unwrap_or(name).as_str());
    Terrain { name, surface: text("effect").unwrap_or(name), passability, material: text("physics") }
}

/// `known`, with the hit points and factors that `block` gives.
pub fn toughness(known: Toughness, block: Node, fields: &mut Fields) -> Toughness {
    let health =
        block.child("health").inspect(|health| fields.only_for_damage(health.rest(), "`health`", "hp hp_broken"));
    let health = health.unwrap_or(block);
    Toughness {
        until_broken: fields.amount_in(health, "hp").unwrap_or(known.until_broken),
        until_destroyed: fields.amount_in(health, "hp_broken").unwrap_or(known.until_destroyed),
        pierce_factor: fields.amount_in(block, "armor_damage_modifier").unwrap_or(known.pierce_factor),
        ..known
    }
}
