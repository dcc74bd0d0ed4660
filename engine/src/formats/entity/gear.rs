//! Who and what an entity carries: seats, cargo, fuel, worn armour, health.

use std::sync::Arc;

use brisance_rules::sdl::Node;
use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::Args;
use brisance_rules::{Symbol, Tags};

use super::{KEYS, KindReader, first_string};
use crate::formats::fields::body;
use crate::formats::round::words;
use crate::model::{Cargo, Holder, Round, Seat, Toughness, Vitality};

/// Hit points for the components of a name or a tag.
pub struct Perk {
    name: Symbol,
    is_tag: bool,
    toughness: Toughness,
}

impl KindReader<'_> {
    pub(super) fn gear(&mut self, item: Node) -> Option<()> {
        if ["placer", "chassis", "weaponry"].iter().any(|key| item.has_key(key)) {
            self.name_misplaced(item);
        }
        match &*item.key() {
            "seat" if !self.fields.is_game => self.seat(item, Some("crew".into()))?,
            "placer" => item.rest().keyed("place").for_each(|place| _ = self.seat(place, None)),
            "carries" => self.fields.args(item, "S [N]").and_then(|_| self.cargo(item))?,
            "item" => self.kind.item = Some(self.fields.args(item, "S").and_then(|_| self.item_named(item))?),
            "inventory" if !self.fields.is_game => {
                let args = self.fields.args(item, "S [N]")?;
                let count = args.nodes().nth(1).map_or(Some(1), |count| self.fields.count(count))?;
                self.kind.inventory.push((args.string(), count.try_into().unwrap_or(u32::MAX)));
            }
            "protection" if !self.fields.is_game => {
                let args = self.fields.args(item, "W N")?;
                self.kind.protection.push((args.first(), args.number()));
            }
            "filling" => {
                let args = self.fields.args(item, "S N")?;
                self.fields.require(args.number() >= 0.0, item, "can't be negative")?;
                self.kind.filling = Some((args.tags(), args.number()));
            }
            "chassis" => {
                self.kind.chassis = Args::of(item).leading(0).or(self.kind.chassis);
                let tank = item.child("fuelbag")?;
                let (fuel, amount) = self.kind.filling.take().unwrap_or_else(|| (Tags::parse("fuel"), 0.0));
                let fuel = first_string(tank, "fuel").map_or(fuel, |name| Tags::parse(name.as_str()));
                self.kind.filling = Some((fuel, self.fields.amount_in(tank, "remain").unwrap_or(amount)));
            }
            "perks" => self.perks(item),
            "weaponry" => {
                let main = item.rest().keyed("place").filter(|&place| Args::of(place).string().folded() == "gun");
                self.kind.muzzle =
                    main.filter_map(|place| first_string(place, "foresight")).last().or(self.kind.muzzle);
                self.kind.weapons.extend(item.rest().keyed("place").filter_map(|place| first_string(place, "weapon")))
            }
            "extender" => match self.fields.title(item)?.folded() {
                "inventory" => self.inventory(item),
                "vitality" => self.vitality(item),
                "stuff" => {
                    let item = item.child("item")?;
                    self.kind.item = self.item_named(item);
                    let filling = Args::of(item).after("filling")?;
                    self.kind.filling = Some((filling.tags(), filling.number()));
                }
                "structure" => self.parts(item),
                "structure_bone" => self.supports(item),
                name => self.pass_over_extender(item, name),
            },
            _ if self.fields.is_game => self.pass_over(item),
            _ => return self.fields.unknown(item, "an entity", KEYS),
        }
        Some(())
    }

    fn seat(&mut self, block: Node, group: Option<Symbol>) -> Option<()> {
        let name = self.fields.title(block)?;
        self.fields.only(body(block), "a seat", "group bone linkbone entity");
        let seats = &mut self.kind.seats;
        let index = seats.iter().position(|known| known.name == name).unwrap_or_else(|| {
            seats.push(Seat { name, group, ..Seat::default() });
            seats.len() - 1
        });
        let seat = &mut seats[index];
        seat.group = first_string(block, "group").or(seat.group);
        seat.bone = first_string(block, "linkbone").or_else(|| first_string(block, "bone")).or(seat.bone);
        seat.occupant = first_string(block, "entity").or(seat.occupant);
        Some(())
    }

    /// A game's seat on a bone that the model lacks is inside. In a scenario that is a slip.
    pub(super) fn check_seats(&mut self) {
        let lost = self
            .kind
            .seats
            .iter()
            .filter_map(|seat| Some((seat.name, seat.bone.filter(|&bone| self.kind.bone(bone).is_none())?)));
        for (seat, bone) in lost.filter(|_| !self.fields.is_game) {
            let message = format!("the seat \"{seat}\" is on the bone \"{bone}\", which isn't there");
            self.fields.diagnostics.push(Diagnostic::error("unknown-bone", message).at(self.kind.place.clone()));
        }
    }

    fn item_named(&mut self, block: Node) -> Option<Arc<Round>> {
        let name = self.fields.title(block)?;
        // The games give every soldier the item "human", which has no file. Looking for it would read every item.
        if self.fields.is_game && name.folded() == "human" {
            return None;
        }
        let item = self.catalog.item(name, self.fields.diagnostics);
        if item.is_none() && name.folded() != "human" {
            return self.fields.refuse(block.error("unknown-item", format!("there is no round or item \"{name}\"")));
        }
        item
    }

    fn cargo(&mut self, block: Node) -> Option<()> {
        let count = body(block).next().and_then(Node::number).unwrap_or(1.0);
        self.fields.require(count >= 0.0, block, "can't be negative")?;
        let item = self.item_named(block)?;
        self.kind.cargo.push(Cargo { item, count });
        Some(())
    }

    fn inventory(&mut self, block: Node) {
        for item in block.rest().keyed("box").flat_map(|store| store.rest().keyed("item")) {
            self.cargo(item);
        }
        for holder in block.rest().keyed("armor") {
            let Some(name) = self.fields.title(holder) else { continue };
            self.kind.holders.retain(|known| known.name != name);
            self.kind.holders.push(Holder {
                name,
                volumes: words(holder.rest().keyed("volumes").flat_map(Node::rest)),
                absorbs: self.fields.amount_in(holder, "pierceabsorb").unwrap_or_default(),
                heat_factor: self.fields.amount_in(holder, "heatdamping").unwrap_or(1.0),
                worn: first_string(holder, "item").and_then(|item| self.catalog.worn(item, self.fields.diagnostics)),
            });
        }
    }

    fn vitality(&mut self, block: Node) {
        let fields = &mut self.fields;
        let vitality = self.kind.vitality.get_or_insert(Vitality { regeneration: 0.5, ..Vitality::new(100.0) });
        if let Some(health) = block.child("health") {
            vitality.max = health.child("max").and_then(|max| fields.positive(max)).unwrap_or(vitality.max);
            vitality.initial = fields.amount_in(health, "current").unwrap_or(vitality.initial).min(vitality.max);
            vitality.regeneration = fields.amount_in(health, "inc").unwrap_or(vitality.regeneration);
        }
        vitality.blast_factor = fields.amount_in(block, "damageblast").unwrap_or(vitality.blast_factor);
        let factor = |row: Node| Some((row.head()?.symbol(), Args::of(row).maybe_number()?));
        vitality.volume_factors.extend(block.rest().keyed("damage").flat_map(Node::rest).filter_map(factor));
    }

    fn perks(&mut self, block: Node) {
        self.blast_factor = self.fields.amount_in(block, "blastwave_modifier").or(self.blast_factor);
        self.fields.only_for_damage(block.rest(), "`perks`", "component blastwave_modifier");
        for entry in block.rest().keyed("component") {
            self.fields.only_for_damage(
                entry.rest().blocks(),
                "a component",
                "category health armor_damage_modifier hp hp_broken",
            );
            let (is_tag, name) = (Args::of(entry).has("tag"), Args::of(entry).string());
            let known = self.perks.iter().rfind(|perk| (perk.is_tag, perk.name) == (is_tag, name));
            let toughness =
                self.catalog.toughness(known.map(|perk| perk.toughness).unwrap_or_default(), entry, &mut self.fields);
            self.perks.push(Perk { name, is_tag, toughness });
        }
    }

    /// Perks may be written before their components. One by name beats one by tag.
    pub(super) fn grant_perks(&mut self) {
        for component in &mut self.kind.components {
            let applies = |perk: &&Perk| {
                if perk.is_tag { component.tags.contains(perk.name) } else { component.name == perk.name }
            };
            let perk = self.perks.iter().filter(applies).max_by_key(|perk| !perk.is_tag);
            component.toughness = perk.map_or(component.toughness, |perk| perk.toughness);
            component.toughness.blast_factor = self.blast_factor.unwrap_or(1.0);
        }
    }
}
