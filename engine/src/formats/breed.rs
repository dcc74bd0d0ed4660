//! A game's breeds of soldier: the files under `set/breed`.

use brisance_rules::sdl::{Node, Tree};
use brisance_rules::source::Diagnostics;
use brisance_rules::vocabulary::Args;

use super::Catalog;
use super::fields::body;
use crate::model::{Cargo, Kind};

/// Gives `soldier` the health, the armour and the items of the breed in `tree`.
pub fn equip(soldier: &mut Kind, tree: &Tree, catalog: &Catalog, diagnostics: &mut Diagnostics) {
    let section = |key| tree.roots().flat_map(move |root| root.rest().keyed(key)).flat_map(Node::rest);
    let health =
        section("perks").filter(|perk| perk.head().is_some_and(|name| name.text().eq_ignore_ascii_case("health")));
    if let Some((vitality, factor)) = soldier.vitality.as_mut().zip(health.last().and_then(factor)) {
        vitality.max *= factor;
        vitality.initial *= factor;
    }
    for piece in section("armors") {
        if let Some(holder) = soldier.holders.iter_mut().find(|holder| piece.has_key(holder.name.as_str())) {
            holder.worn = catalog.worn(Args::of(piece).first(), diagnostics);
        }
    }
    for entry in section("inventory").filter(|entry| entry.has_key("item")) {
        let (name, count) = (Args::of(entry).first(), body(entry).next().and_then(Node::number).unwrap_or(1.0));
        match catalog.item(name, diagnostics) {
            Some(item) => soldier.cargo.push(Cargo { item, count: count.max(0.0) }),
            None => diagnostics.push(entry.warning("unknown-item", format!("there is no round or item \"{name}\""))),
        }
    }
}

/// Reads `{"health" "150%"}` or `{"health" 1.5}`.
fn factor(perk: Node) -> Option<f32> {
    let text = perk.rest().next()?.text();
    let (digits, unit) = text.strip_suffix('%').map_or((text, 1.0), |digits| (digits, 0.01));
    Some(brisance_rules::sdl::parse_number(digits)? as f32 * unit).filter(|&factor| factor > 0.0)
}
