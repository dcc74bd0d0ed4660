//! `{place}` and `{fact}`.

use brisance_rules::Symbol;
use brisance_rules::sdl::Node;
use brisance_rules::vocabulary::{ACTIONS, Action, FactValue};
use rustc_hash::FxHashMap;

use crate::formats::Fields;
use crate::model::{MAX_ENTITIES, Placement, Vec3, rotation_from_degrees};

pub fn read_all(root: Node, fields: &mut Fields) -> Vec<Placement> {
    let (mut placements, mut names) = (Vec::<Placement>::new(), FxHashMap::default());
    for block in root.rest().keyed("place") {
        let Some(placement) = read(block, fields) else { continue };
        if placement.count() > MAX_ENTITIES - names.len() {
            fields.diagnostics.push(block.error("limit", format!("a world holds {MAX_ENTITIES} entities at most")));
            continue;
        }
        let taken = placement
            .copies()
            .filter_map(|(name, _)| Some((names.insert(name.to_lowercase(), placements.len())?, name)));
        if let Some((earlier, name)) = taken.reduce(|first, _| first) {
            let help = placements.get(earlier).map(|earlier| format!("the other is placed at {}", earlier.place));
            fields
                .diagnostics
                .push(block.error("defined-twice", format!("two entities are named \"{name}\"")).help(help));
        }
        placements.push(placement);
    }
    placements
}

fn read(block: Node, fields: &mut Fields) -> Option<Placement> {
    let args = fields.args(block, "S S {..}")?;
    let (name, kind) = (args.leading(0)?, args.leading(1)?);
    fields.require(
        !name.is_empty() && !name.as_str().contains(['*', '/']),
        block,
        "needs a name, without `*` or `/`",
    )?;
    let (pose, velocity, repeats, facts) = Default::default();
    let mut placement = Placement { name, kind, pose, velocity, repeats, facts, crew: None, place: block.place() };
    block.rest().blocks().for_each(|item| _ = read_item(&mut placement, item, fields));
    let reach =
        placement.repeats.iter().map(|(copies, step)| step.abs() * copies.saturating_sub(1) as f32).sum::<Vec3>();
    fields.within_reach(block, reach.amax())?;
    Some(placement)
}

fn read_item(placement: &mut Placement, item: Node, fields: &mut Fields) -> Option<()> {
    match &*item.key() {
        "position" => placement.pose.translation.vector = fields.vector(item)?,
        "rotation" => placement.pose.rotation = rotation_from_degrees(fields.vector(item)?.into()),
        "velocity" => placement.velocity = fields.vector(item)?,
        "fact" => placement.facts.push(fact(item, fields)?),
        "repeat" => {
            let args = fields.args(item, "N N N N")?;
            let [_, x, y, z] = args.vector();
            placement.repeats.push((super::count(args.nodes().next()?, fields)? as usize, Vec3::new(x, y, z)));
        }
        "crew" => {
            let args = fields.args(item, "(none, W+)")?;
            placement.crew = Some(args.nodes().filter(|seat| !seat.is("none")).map(Node::symbol).collect());
        }
        _ => return fields.unknown(item, "`place`", "position rotation velocity repeat fact crew"),
    }
    Some(())
}

/// A fact is written as the timeline's action is.
pub fn fact(block: Node, fields: &mut Fields) -> Option<(Symbol, FactValue)> {
    match ACTIONS.build(block, fields.diagnostics)? {
        Action::Fact { name, value } => Some((name, value)),
        _ => None,
    }
}
