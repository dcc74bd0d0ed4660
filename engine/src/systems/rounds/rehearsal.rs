//! Following a round through an entity with no rule running, to see whether it would get in.

use std::sync::Arc;

use super::flight::Flight;
use super::passage::{FiringRange, Passage, Travellers};
use super::plates::{Encounter, PlateHit, burst_point};
use crate::dice::Dice;
use crate::entity::Impact;
use crate::model::{Effect, Round, Vec3};

/// The round starts this far before the first plate, in metres.
const RUN_UP: f32 = 0.05;
/// Its whole way takes so many seconds, in which it drops by nothing.
const DURATION: f32 = 1e-5;

/// What would become of a round on one line.
pub struct Rehearsal {
    /// The plate that lets it in or stops it. If it only goes through fittings, the last of those.
    pub plate: PlateHit,
    /// The penetration that it takes to get through all plates up to that one, in millimetres.
    pub needed: f32,
    pub gets_in: bool,
    /// It goes through fittings only, and on.
    pub passes_by: bool,
    /// The chance that it glances off.
    pub ricochet: f32,
    /// Whether it is the jet of its burst that gets this far. That is as strong at any range.
    pub is_jet: bool,
}

/// A round that has flown `flown` metres when it meets `point`, and may go on for `depth`. `None` if it meets no plate.
pub fn rehearse(
    round: &Arc<Round>,
    point: Vec3,
    direction: Vec3,
    flown: f32,
    depth: f32,
    range: FiringRange,
) -> Option<Rehearsal> {
    let velocity = direction * (depth + 2.0 * RUN_UP) / DURATION;
    let flight = Flight::new(round.clone(), point - direction * RUN_UP, velocity, None, Dice::new(0, ""));
    follow(Flight { flown: flown - RUN_UP, reach: f32::MAX, ..flight }, FiringRange { tick: DURATION, ..range })
}

/// This takes the same steps as a real flight does between its events.
fn follow(mut flight: Flight, range: FiringRange) -> Option<Rehearsal> {
    let travellers = Travellers::default();
    let mut passage = Passage::begin(&flight, range, &travellers);
    let (mut paid, mut needed, mut last) = (0.0, 0.0_f32, None);
    while let Some(face) = passage.next_face(&flight, range) {
        let (plate, is_entry) = match flight.meet(&face, passage.direction, range) {
            Encounter::WayIn(plate) => (plate, true),
            Encounter::WayOut(plate) => (plate, false),
            Encounter::Field(_) | Encounter::Nothing => continue,
        };
        needed = needed.max(paid + plate.plate.effective);
        let bursts = is_entry && flight.trips_fuse(&plate);
        let mut so_far = Rehearsal { plate, needed, gets_in: false, passes_by: false, ricochet: 0.0, is_jet: false };
        let plate = &so_far.plate;
        if bursts || !plate.test.gives_way() {
            if is_entry && !bursts {
                so_far.ricochet = flight
                    .ricochet_chance(plate, plate.traits().material.as_deref())
                    .unwrap_or_default()
                    .clamp(0.0, 1.0);
            }
            let by_jet = jets(&flight, plate.impact, range).max_by_key(|jet| jet.gets_in);
            return Some(by_jet.map(|jet| Rehearsal { ricochet: so_far.ricochet, ..jet }).unwrap_or(so_far));
        }
        if is_entry {
            if plate.is_vital() {
                return Some(Rehearsal { gets_in: true, ..so_far });
            }
            flight.enter(plate);
            flight.pay_for(plate);
            flight.has_burst |= flight.turn_into_jet(plate);
            paid += plate.plate.effective;
            last = Some(Rehearsal { passes_by: true, ..so_far });
        }
    }
    last
}

/// Those of the round's burst at a plate.
fn jets(flight: &Flight, impact: Impact, range: FiringRange) -> impl Iterator<Item = Rehearsal> {
    flight.round.effects.iter().filter(|_| !flight.has_burst).filter_map(move |effect| {
        let Effect::Jet { penetration, reach } = *effect else { return None };
        let at = Impact { position: burst_point(&range.space.scene, impact), ..impact };
        let jet = Flight::jet(&flight.round, penetration, at, None, flight.dice.clone());
        follow(Flight { reach, velocity: flight.velocity, ..jet }, range)
            .map(|found| Rehearsal { is_jet: true, ..found })
    })
}
