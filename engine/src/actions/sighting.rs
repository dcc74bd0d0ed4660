//! Shots that are aimed at an entity, from a range and a bearing.

use brisance_rules::Symbol;
use brisance_rules::source::{Diagnostic, did_you_mean};
use brisance_rules::vocabulary::{Sighting, Spot};

use super::sim::Sim;
use crate::dice::Dice;
use crate::entity::{Entity, EntityId, within_reach};
use crate::error::Outcome;
use crate::model::Vec3;
use crate::systems::rounds::Outline;

/// Where the gun stands, and the point of the entity that it aims at. The two are the range apart.
pub fn line_of_fire(sim: &Sim, target: EntityId, sighting: &Sighting, dice: &mut Dice) -> Outcome<[Vec3; 2]> {
    let entity = &sim.entities[target];
    let outline = |is_wanted: &dyn Fn(usize) -> bool| {
        Outline::new(&sim.space, entity, [sighting.bearing, sighting.elevation], is_wanted)
    };
    let part = match sighting.spot {
        Spot::Part(name) => {
            require_part(entity, name)?;
            outline(&|volume| entity.kind().is_part(volume, name))
        }
        _ => None,
    };
    let toward_gun = Outline::frame(entity, [sighting.bearing, sighting.elevation]) * Vec3::x();
    // A part may have been shot off, and the entity may be gone altogether.
    let to = match part.or_else(|| outline(&|_| true)) {
        _ if let Spot::Point(point) = sighting.spot => entity.state.pose.transform_point(&point.into()).coords,
        Some(outline) if sighting.spot == Spot::Anywhere => {
            outline.anywhere(dice, |point| sim.space.surface.lift((*point).into(), 0.0).z == point.z)
        }
        Some(outline) => outline.middle(),
        None => entity.middle(),
    };
    Ok([within_reach((to + toward_gun * sighting.range).into())?, to])
}

fn require_part(entity: &Entity, name: Symbol) -> Outcome {
    let kind = entity.kind();
    if (0..kind.volumes.len()).any(|volume| kind.is_part(volume, name)) {
        return Ok(());
    }
    let mut known: Vec<_> = kind
        .components
        .iter()
        .map(|known| known.name)
        .chain(kind.plates().map(|known| known.name))
        .map(Symbol::as_str)
        .collect();
    known.sort_unstable();
    known.dedup();
    let help = did_you_mean(name.as_str(), &known)
        .unwrap_or_else(|| format!("there are: {}", known[..known.len().min(40)].join(", ")));
    let message = format!("`{}` has no volume or component \"{name}\" to aim at", entity.name);
    Err(Diagnostic::error("unknown-volume", message).help(help).into())
}
