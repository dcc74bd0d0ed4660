//! `{place}` and `{fact}`.

use brisance_rules::Symbol;
use brisance_rules::sdl::Node;
use brisance_rules::vocabulary::{ACTIONS, Action, FactValue};

use crate::formats::Fields;
use crate::model::{Parent, Placement, Vec3, rotation_from_degrees};

pub const KEYS: &str = "position rotation on_ground velocity repeat fact crew parent turret gun turn pose";

pub fn read(block: Node, fields: &mut Fields) -> Option<Placement> {
    let kind = fields.args(block, "S S {..}")?.leading(1)?;
    let mut placement = Placement::new(name(block, fields)?, kind, Default::default(), block.place());
    block.rest().blocks().for_each(|item| _ = read_item(&mut placement, item, fields));
    check_reach(&placement, block, fields).map(|()| placement)
}

pub fn name(block: Node, fields: &mut Fields) -> Option<Symbol> {
    let name = fields.title(block)?;
    fields.require(!name.as_str().contains(['*', '/']), block, "needs a name without `*` or `/`").map(|()| name)
}

pub fn check_reach(placement: &Placement, block: Node, fields: &mut Fields) -> Option<()> {
    let reach = placement.repeats.iter().map(|(copies, step)| step.abs() * copies.saturating_sub(1) as f32);
    fields.within_reach(block, reach.sum::<Vec3>().amax())
}

pub fn read_item(placement: &mut Placement, item: Node, fields: &mut Fields) -> Option<()> {
    match &*item.key() {
        "position" => placement.pose.translation.vector = fields.vector(item)?,
        "rotation" => placement.pose.rotation = rotation_from_degrees(fields.vector(item)?.into()),
        "on_ground" => placement.is_on_ground = fields.switch(item)?,
        "velocity" => placement.velocity = fields.vector(item)?,
        "fact" => placement.facts.push(fact(item, fields)?),
        "turret" | "gun" | "turn" | "pose" => match ACTIONS.build(item, fields.diagnostics)? {
            Action::Turn(joint, angle) => placement.joints.push((joint, angle, item.place())),
            Action::Pose(name, frame) => placement.poses.push((name, frame, item.place())),
            _ => {}
        },
        "parent" => placement.parent = Some(Parent::Named(fields.name(item)?)),
        "repeat" => {
            let args = fields.args(item, "N N N N")?;
            let [_, x, y, z] = args.vector();
            placement.repeats.push((fields.count(args.nodes().next()?)? as usize, Vec3::new(x, y, z)));
        }
        "crew" => {
            let args = fields.args(item, "(none, W+)")?;
            placement.crew = Some(args.nodes().filter(|seat| !seat.is("none")).map(Node::symbol).collect());
        }
        _ => return fields.unknown(item, "`place`", KEYS),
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
