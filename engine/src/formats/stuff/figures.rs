//! The figures of one weapon or item, and the round that a weapon's and its ammunition's make.

use brisance_rules::sdl::Node;
use brisance_rules::source::did_you_mean;
use brisance_rules::vocabulary::Charge;
use brisance_rules::{Symbol, Table, Tags};

use crate::formats::{Fields, Sets};
use crate::model::{Effect, Falloff, MAX_LENGTH, Round};

const NUMBERS: [&str; 15] = [
    "mass",
    "calibre",
    "speed",
    "gravity",
    "aimrange",
    "projectiledamage",
    "projectiledamagethreshold",
    "projectiledamageclip",
    "healthdamage",
    "healthdamageclip",
    "minimumdamagemodifier",
    "detonationthickness",
    "cumulative",
    "falloffmeter",
    "falloffstrength",
];
const TABLES: [&str; 5] =
    ["projectiledamagetable", "overmatchdamping", "overmatchfixed", "overmatchslope", "ricochetenergydamping"];
/// These only look like keys that bear on damage.
const HARMLESS: [&str; 3] = ["possibledamageradius", "minrange", "maxrange"];
/// For a weapon that names no curve.
const USUAL_CURVE: [[f32; 2]; 4] = [[0.0, 1.2], [0.5, 0.9], [1.0, 0.7], [2.0, 0.0]];
const USUAL_SPEED: f32 = 100.0;

/// Only what the files say, so that one set can be laid over another. The last entry of a key counts.
#[derive(Clone, Default)]
pub struct Figures {
    numbers: Vec<(&'static str, f32)>,
    tables: Vec<(&'static str, Option<Table>)>,
    curve: Option<Symbol>,
    never_ricochets: Option<bool>,
    effects: Vec<Effect>,
}

impl Figures {
    pub fn read(&mut self, item: Node, fields: &mut Fields) -> Option<()> {
        match &*item.key() {
            key if let Some(key) = NUMBERS.into_iter().find(|known| *known == key) => {
                self.numbers.push((key, fields.args(item, "N+")?.number()));
            }
            key if let Some(key) = TABLES.into_iter().find(|known| *known == key) => {
                self.tables.push((key, Table::read(fields.args(item, "{N N}*")?.nodes())));
            }
            "range" => self.numbers.push(("aimrange", fields.args(item, "N+")?.number())),
            "curve" => self.curve = Some(fields.name(item)?),
            "disablericochet" => self.never_ricochets = Some(fields.switch(item)?),
            "spreading" => {
                self.numbers.extend(fields.amount_in(item, "spreadradius").map(|radius| ("spreadradius", radius)));
                self.tables.push(("radiustable", fields.table(item.child("radiustable")?)));
            }
            "overmatchcalibre" => {
                let rows: Vec<Vec<_>> =
                    fields.args(item, "{N N N}+")?.nodes().map(|row| row.children().numbers().collect()).collect();
                let column = |index: usize| Table::new(rows.iter().map(|row| [row[0], row[index]]));
                self.tables.extend([("overmatch_x", column(1)), ("overmatch_y", column(2))]);
            }
            "damage" => self.read_effect(item, fields)?,
            key => {
                let of_damage =
                    || NUMBERS.into_iter().chain(TABLES).chain(["overmatchcalibre", "damage", "parameters"]);
                let slip = did_you_mean(key, of_damage().filter(|known| known.len() > 5));
                if slip.is_some() && !HARMLESS.contains(&key) || sounds_like_damage(key) {
                    fields.ignored(item, "in a weapon or an item", slip);
                }
            }
        }
        Some(())
    }

    pub fn has_force(&self) -> bool {
        self.number("projectiledamage").is_some()
            || self.table("projectiledamagetable").is_some()
            || !self.effects.is_empty()
    }

    /// Without `add`, an effect replaces the earlier ones of its own type.
    fn read_effect(&mut self, block: Node, fields: &mut Fields) -> Option<()> {
        let has = |word| block.rest().any(|node| node.is(word));
        let mut amount = |key| fields.amount_in(block, key);
        let effect = if has("blastwave") {
            let energy = amount("energy").unwrap_or_default();
            fields.require(block.child("area").is_some(), block, "has no `{area}`, so its blast is ignored")?;
            let [r0, r1] = fields.args(block.child("area")?, "N [N]")?.vector().map(|radius| radius.max(0.0));
            Effect::Blast(Charge { energy, r0, r1 })
        } else if has("fire") {
            Effect::Fire {
                radius: amount("radius")?,
                heating: amount("heating").unwrap_or(1.0),
                time: amount("time").unwrap_or(1.0),
            }
        } else if has("cumulative") {
            Effect::Jet { penetration: amount("damage")?, reach: amount("distance").unwrap_or(1.0) }
        } else {
            fields.ignored(block, "unless it is a `blastwave`, `fire` or `cumulative`", None);
            return None;
        };
        self.effects.retain(|known| has("add") || std::mem::discriminant(known) != std::mem::discriminant(&effect));
        self.effects.push(effect);
        Some(())
    }

    pub fn lay(&mut self, over: &Self) {
        // A table written for other ammunition says nothing of this one's.
        if over.number("projectiledamage").is_some() {
            self.tables.push(("projectiledamagetable", None));
        }
        self.numbers.extend(&over.numbers);
        self.tables.extend(over.tables.iter().cloned());
        self.curve = over.curve.or(self.curve);
        self.never_ricochets = over.never_ricochets.or(self.never_ricochets);
        if !over.effects.is_empty() {
            self.effects.clone_from(&over.effects);
        }
    }

    pub fn curve(&self) -> Option<Symbol> {
        self.curve
    }

    pub fn number(&self, key: &str) -> Option<f32> {
        self.numbers.iter().rfind(|(known, _)| *known == key).map(|(_, number)| *number)
    }

    fn table(&self, key: &str) -> Option<Table> {
        self.tables.iter().rfind(|(known, _)| *known == key)?.1.clone()
    }

    /// The item by itself, unfired.
    pub fn as_item(&self, name: Symbol, tags: Tags) -> Round {
        Round {
            name,
            tags,
            mass: self.number("mass").unwrap_or_default(),
            fuse: self.number("detonationthickness").filter(|&thickness| thickness > 0.0),
            jet_reach: self.number("cumulative").filter(|&reach| reach > 0.0),
            effects: self.effects.clone(),
            ..Round::default()
        }
    }

    /// `ammo` as a weapon with these figures fires it.
    pub fn fire(&self, ammo: Round, filling_calibre: Option<f32>, sets: &Sets) -> Round {
        let positive = |key| self.number(key).filter(|&number| number > 0.0);
        let range = positive("aimrange").unwrap_or(MAX_LENGTH);
        let curve = self.curve.and_then(|name| sets.curves.get(&name).cloned()).or_else(|| Table::new(USUAL_CURVE));
        let fading = curve.map(|curve| curve.scaled(range, 1.0));
        let table = self.table("projectiledamagetable");
        let force = positive("projectiledamage").or_else(|| Some(table.as_ref()?.at(0.0))).unwrap_or_default();
        let by_curve = || {
            let clip = positive("projectiledamageclip").unwrap_or(f32::MAX);
            Table::new(fading.as_ref()?.points().iter().map(|&[distance, share]| [distance, (force * share).min(clip)]))
        };
        let cone = || Table::new([[0.0, 0.0], [10.0 * range, 10.0 * self.number("spreadradius")?]]);
        Round {
            calibre: positive("calibre").or(filling_calibre).unwrap_or_default(),
            speed: positive("speed").unwrap_or(USUAL_SPEED).min(MAX_LENGTH),
            gravity: positive("gravity").unwrap_or_default().min(MAX_LENGTH),
            falloff: self
                .number("falloffmeter")
                .zip(positive("falloffstrength"))
                .map(|(start, strength)| Falloff { start, strength }),
            penetration: table.or_else(by_curve),
            force,
            health_damage: self.number("healthdamage"),
            health_damage_clip: positive("healthdamageclip"),
            wear_ratio: positive("projectiledamagethreshold"),
            minimum_damage: positive("minimumdamagemodifier").unwrap_or_default(),
            overmatch: crate::model::Overmatch {
                damping: self.table("overmatchdamping"),
                by_calibre: self.table("overmatch_x").zip(self.table("overmatch_y")),
                fixed: self.table("overmatchfixed"),
                by_slope: self.table("overmatchslope"),
            },
            never_ricochets: self.never_ricochets == Some(true),
            ricochet_energy: self.table("ricochetenergydamping"),
            spread: self.table("radiustable").or_else(cone),
            effects: if ammo.effects.is_empty() { self.effects.clone() } else { ammo.effects },
            fading,
            ..ammo
        }
    }
}

/// Whether a key is read only in ammunition and stands in a weapon, or the other way round.
pub fn belongs_to_other(key: &str, is_weapon: bool) -> bool {
    if is_weapon {
        matches!(key, "detonationthickness" | "cumulative")
    } else {
        key.starts_with("projectiledamage") || key.starts_with("healthdamage")
    }
}

fn sounds_like_damage(key: &str) -> bool {
    !HARMLESS.contains(&key)
        && ["damage", "pierc", "penetr", "overmatch", "ricochet", "detonat"].iter().any(|word| key.contains(word))
}
