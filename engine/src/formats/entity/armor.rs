//! `{armor {setting ...}}`: armour laid over volumes by their names.

use brisance_rules::sdl::Node;
use brisance_rules::vocabulary::Side;

use super::KindReader;
use crate::formats::Fields;
use crate::formats::fields::body;
use crate::model::{ArmorSetting, Rating};

const KEYS: &str = "volumes thickness threshold durability whole_wound ray_cast_thickness disable_damage_acc";

impl KindReader<'_> {
    pub(super) fn armor(&mut self, block: Node) {
        self.fields.only_for_damage(block.rest(), "`armor`", "setting");
        for block in block.rest().keyed("setting") {
            let Some(name) = self.fields.title(block) else { continue };
            let settings = &mut self.kind.outfit.armor;
            let index = settings.iter().position(|known| known.name == name).unwrap_or_else(|| {
                settings.push(ArmorSetting { name, ..ArmorSetting::default() });
                settings.len() - 1
            });
            body(block).for_each(|item| _ = read_item(&mut settings[index], item, &mut self.fields));
        }
    }
}

fn read_item(setting: &mut ArmorSetting, item: Node, fields: &mut Fields) -> Option<()> {
    let armor = &mut setting.armor;
    match &*item.key() {
        "volumes" => setting.volumes.extend(fields.args(item, "S*")?.strings()),
        "thickness" => {
            let numbers: Vec<_> = fields.args(item, "N+")?.nodes().numbers().collect();
            fields.require(numbers.iter().all(|&number| number >= 0.0), item, "can't be negative")?;
            Side::ALL.into_iter().for_each(|side| armor.set_place(side, Some(item.place())));
            armor.thickness = match *numbers {
                [all] => [all; 6],
                [front, rest] => [front, rest, rest, rest, rest, rest],
                [front, side, rear, top] => [front, top, side, side, rear, top],
                _ => {
                    return fields.require(
                        false,
                        item,
                        "takes 1 number, 2 (front, the rest) or 4 (front, side, rear, top)",
                    );
                }
            };
        }
        key @ ("threshold" | "durability") => {
            fields.only_for_damage(item.rest(), &format!("`{key}`"), "pierce blast");
            for (attack, resistance) in [("pierce", &mut armor.pierce), ("blast", &mut armor.blast)] {
                let slot = if key == "threshold" { &mut resistance.threshold } else { &mut resistance.durability };
                *slot = item.child(attack).and_then(|block| rating(block, fields)).or(*slot);
            }
            armor.min_calibre = fields.amount_in(item.child("pierce")?, "calibre")?;
        }
        "whole_wound" => armor.whole_wound = fields.switch(item)?,
        "ray_cast_thickness" => armor.by_path = fields.switch(item)?,
        "disable_damage_acc" => armor.never_wears = fields.switch(item)?,
        _ => return fields.unknown_to_damage(item, "an armour setting", KEYS),
    }
    Some(())
}

fn rating(block: Node, fields: &mut Fields) -> Option<Rating> {
    fields.only_for_damage(block.rest(), "a rating", "value koef calibre");
    let value = fields.amount_in(block, "value").map(Rating::Value);
    value.or_else(|| fields.amount_in(block, "koef").map(Rating::TimesThickness))
}
