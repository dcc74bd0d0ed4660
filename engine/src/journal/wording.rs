//! The sentences that the debug views and the story have in common.

use std::fmt::{self, Write};

use super::cause::{Cause, Source};
use super::change::{HitResult, PlateFigures};
use super::happening::Happening;
use super::record::{BlastLines, Ducking, PlateTest};
use crate::blast::wave::Detour;
use crate::blast::{Account, Arrival};
use crate::entity::{Entities, EntityId, Marks};

/// The line of a blast to one volume, with what absorbs how much.
pub fn describe_line(lines: &BlastLines, account: &Account, entities: &Entities) -> String {
    let names = |owner: u64, volume: u32| {
        let entity = &entities[EntityId::from_bits(owner)];
        (&entity.name, entity.kind().volumes[volume as usize].name)
    };
    let Arrival { owner, volume, distance, energy, .. } = account.unshielded;
    let mut line = format!("{} at {distance:.2} m: falloff leaves {energy:.3}", names(owner, volume).1);
    if let Some(exposed) = account.exposed {
        write!(line, ", {:.0}% of it is exposed", 100.0 * exposed).ok();
        line += if exposed < 1.0 { "; on its darkest line" } else { "" };
    }
    for &(owner, volume, taken) in account.absorbers.iter().filter(|(.., taken)| *taken > 0.0) {
        let (name, volume) = names(owner, volume);
        write!(line, ", {name} {volume} absorbs {taken:.3}").ok();
    }
    if account.is_behind_ground {
        line += ", the ground blocks it";
    }
    if let Some(detour) = &account.detour {
        write!(line, "; {detour}").ok();
    }
    let energy = lines.energy(account);
    if let Some(((stance, _), arrival)) = (lines.spared)(account).zip(account.arrival) {
        write!(line, ", {} spares him {:.3}", stance.words(), arrival.energy - energy).ok();
    }
    format!("{line}: {energy:.3} kg arrive")
}

/// What has done a harm, as in "by a blast of 2 kg, from gunner". It is empty if only a rule is to blame.
pub fn describe_cause(cause: Cause, entities: &Entities) -> String {
    let name = |id: Option<EntityId>| Some(&entities.get(id?).filter(|entity| !entity.is(Marks::HIDDEN))?.name);
    let (means, party) = match cause.source {
        Source::Rule => return String::new(),
        Source::Round { round } => (format!("the round {round}"), None),
        Source::Blast { round: Some(round), energy } => (format!("the blast of {round} ({energy} kg)"), None),
        Source::Blast { round: None, energy } => (format!("a blast of {energy} kg"), None),
        Source::Fire => ("fire".to_owned(), None),
        Source::Collision { with } => {
            (format!("a collision with {}", name(Some(with)).map_or("something", |name| name)), Some(with))
        }
        Source::Ground => ("the ground".to_owned(), None),
        Source::Blow => ("a blow".to_owned(), None),
        Source::Message => ("a message".to_owned(), None),
        Source::Hazard => ("a hazard".to_owned(), None),
    };
    let attacker = name(cause.attacker.filter(|&attacker| Some(attacker) != party));
    format!("by {means}{}", attacker.map(|attacker| format!(", from {attacker}")).unwrap_or_default())
}

/// The news of a death, with its cause.
pub fn describe_death(cause: Cause, entities: &Entities) -> String {
    format!("dies {}", describe_cause(cause, entities)).trim_end().to_owned()
}

/// A round at a plate, and what became of it there.
pub fn describe_hit(test: &PlateTest, result: HitResult) -> String {
    format!("{} meets {test}: the round {}", test.round, result.verb())
}

impl Ducking {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::Squatting => "squatting",
            Self::Lying => "lying",
            Self::InCover => "being in cover",
            Self::LyingInCover => "lying in cover",
        }
    }
}

impl fmt::Display for Detour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { corner, corners, length, turn, energy } = self;
        let which = if *corners == 1 { "the corner".to_owned() } else { format!("{corners} corners, the last") };
        write!(f, "{energy:.3} come round {which} at {:.2} {:.2} {:.2}", corner.x, corner.y, corner.z)?;
        write!(f, ", turning by {:.0} degrees in {length:.2} m", turn.to_degrees())
    }
}

impl fmt::Display for PlateTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { volume, figures: PlateFigures { side, thickness, angle, effective, penetration }, .. } = self;
        write!(f, "{volume} {}: {thickness:.1} mm at {angle:.1} degrees ", side.name())?;
        write!(f, "stands like {effective:.1} mm against {penetration:.1} mm")
    }
}

impl fmt::Display for Happening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cue { name, args } => {
                write!(f, "cue {name}")?;
                args.iter().try_for_each(|argument| write!(f, " {argument}"))
            }
            Self::Event { spelling, is_custom, volume, component, effector, name, value } => {
                let quote = if *is_custom { "\"" } else { "" };
                write!(f, "{quote}{spelling}{quote}")?;
                let texts = [
                    ("volume", *volume),
                    ("component", *component),
                    ("name", *name),
                    ("effector", effector.as_deref()),
                ];
                let mut texts = texts.into_iter().filter_map(|(key, text)| Some((key, text?)));
                texts.try_for_each(|(key, text)| write!(f, " {key}={text}"))?;
                value.map_or(Ok(()), |(meaning, value)| write!(f, " {meaning}={value:.3}"))
            }
        }
    }
}
