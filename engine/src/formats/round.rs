//! A scenario's own rounds, and the effects that rounds of every origin have.

use brisance_rules::sdl::Node;
use brisance_rules::vocabulary::Charge;
use brisance_rules::{Table, Tags};

use super::Fields;
use super::fields::body;
use crate::model::{Effect, Round};

pub const KEYS: &str = "tags calibre penetration speed gravity blastwave fire jet fuse health_damage mass spread";
const USUAL_SPEED: f32 = 800.0;

/// Reads `{round "name" ...}`.
pub fn read(block: Node, fields: &mut Fields) -> Option<Round> {
    let mut round =
        Round { name: fields.title(block)?, speed: USUAL_SPEED, recipe: block.recipe().into(), ..Round::default() };
    for item in body(block) {
        read_item(&mut round, item, fields);
    }
    round.force = round.penetration_at(0.0);
    Some(round)
}

fn read_item(round: &mut Round, item: Node, fields: &mut Fields) -> Option<()> {
    match &*item.key() {
        "tags" => round.tags.extend(words(fields.args(item, "S+")?.nodes()).iter()),
        "calibre" => round.calibre = fields.positive(item)?,
        "penetration" => round.penetration = Some(by_distance(item, fields)?),
        "spread" => round.spread = Some(by_distance(item, fields)?),
        "speed" => round.speed = fields.positive(item).filter(|&speed| fields.within_reach(item, speed).is_some())?,
        "gravity" => round.gravity = fields.amount(item).filter(|&pull| fields.within_reach(item, pull).is_some())?,
        "fuse" => round.fuse = Some(fields.amount(item)?),
        "mass" => round.mass = fields.amount(item)?,
        "health_damage" => round.health_damage = Some(fields.amount(item)?),
        "blastwave" => {
            let [energy, r0, r1] = figures(item, "(c4 N, r0 N, r1 N)*", ["c4", "r0", "r1"], fields)?;
            fields.diagnostics.extend((r1 < r0).then(|| brisance_rules::lint::exchanged_radii().at(item.place())));
            round.effects.push(Effect::Blast(Charge { energy, r0, r1 }));
        }
        "fire" => {
            let keys = ["radius", "heating", "time"];
            let [radius, heating, time] = figures(item, "(radius N, heating N, time N)*", keys, fields)?;
            round.effects.push(Effect::Fire { radius, heating, time });
        }
        "jet" => {
            let [penetration, reach] = figures(item, "(penetration N, reach N)*", ["penetration", "reach"], fields)?;
            round.effects.push(Effect::Jet { penetration, reach });
        }
        _ => return fields.unknown(item, "a round", KEYS),
    }
    Some(())
}

/// One number, or rows of metres and a number.
fn by_distance(item: Node, fields: &mut Fields) -> Option<Table> {
    let table =
        if item.rest().any(Node::is_block) { fields.table(item)? } else { Table::constant(fields.amount(item)?) };
    fields.require(table.points().iter().all(|[_, y]| *y >= 0.0), item, "can't be negative").map(|()| table)
}

fn figures<const N: usize>(
    item: Node,
    grammar: &'static str,
    keys: [&str; N],
    fields: &mut Fields,
) -> Option<[f32; N]> {
    let args = fields.args(item, grammar)?;
    for key in keys {
        fields.require(
            args.number_after(key).is_some_and(|x| x >= 0.0),
            item,
            &format!("needs `{key}`, of 0 or more"),
        )?;
    }
    Some(keys.map(|key| args.number_after(key).unwrap_or_default()))
}

/// The words of all the strings and bare words among `nodes`.
pub fn words<'t>(nodes: impl Iterator<Item = Node<'t>>) -> Tags {
    nodes.filter_map(Node::name).flat_map(str::split_whitespace).map(Into::into).collect()
}
