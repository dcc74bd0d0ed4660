//! Who may sit where, and what a crew means for its vehicle.

use brisance_rules::{Symbol, Tags};

use crate::entity::{Entities, Entity, EntityId, Link, Marks, PerEntity};
use crate::geometry::Surface;
use crate::model::{Isometry, MAX_SEAT_NESTING, Seat, Vec3, heading, isometry};

/// How far from a vehicle and from each other its crew stands after getting out, in metres.
const ELBOW_ROOM: f32 = 0.8;

#[derive(Clone, Default)]
pub struct Crews {
    /// The names of the seats that nobody may take.
    pub barred: PerEntity<Tags>,
}

impl Crews {
    /// The first seat of that role or group that is neither taken nor barred. With no role, any for a person will do.
    pub fn free_seat(&self, entities: &Entities, carrier: EntityId, role: Option<Symbol>) -> Option<usize> {
        let is_barred = |seat: &Seat| self.barred.get(carrier).is_some_and(|barred| barred.contains(seat.name));
        let is_taken = |seat: &Seat| entities.occupants(carrier).any(|(_, taken)| taken.name == seat.name);
        entities[carrier]
            .kind()
            .seats
            .iter()
            .position(|seat| is_called(seat, role) && !is_barred(seat) && !is_taken(seat))
    }
}

/// A seat named `gunner2` has the role `gunner`.
pub fn has_role(seat: Symbol, role: Symbol) -> bool {
    seat.folded().starts_with(role.folded())
}

/// Whether a seat has that role or is of that group. With no name, whether it is for a person.
pub fn is_called(seat: &Seat, name: Option<Symbol>) -> bool {
    name.map_or(seat.group.is_some(), |name| has_role(seat.name, name) || seat.group == Some(name))
}

pub fn occupants_where(entities: &Entities, carrier: EntityId, is_wanted: impl Fn(&Seat) -> bool) -> Vec<EntityId> {
    entities.occupants(carrier).filter(|(_, seat)| is_wanted(seat)).map(|(rider, _)| rider).collect()
}

/// Whether both exist, and `rider` doesn't itself carry `carrier`.
pub fn can_carry(entities: &Entities, carrier: EntityId, rider: EntityId) -> bool {
    entities.is_live(carrier)
        && entities.is_live(rider)
        && entities.carriers(carrier).count() <= MAX_SEAT_NESTING
        && entities.carriers(carrier).all(|id| id != rider)
}

/// What ties an occupant to that seat. On a bone he is exposed, and without one he is inside.
pub fn seat_link(entities: &Entities, carrier: EntityId, index: usize) -> Link {
    let vehicle = &entities[carrier];
    let bone = vehicle.kind().seats[index].bone.and_then(|bone| vehicle.bone(bone));
    let offset = bone.map(|bone| vehicle.local_bone_pose(bone));
    Link { carrier, seat: Some(index), offset: offset.unwrap_or_default(), is_exposed: offset.is_some() }
}

/// Where a crewman stands once he has stepped out: left and right of the vehicle in turns. `None` for anything else.
pub fn exit_pose(entities: &Entities, ground: &Surface, rider: &Entity) -> Option<Isometry> {
    entities.seat_of(rider)?.group?;
    let carrier = entities.carrier_of(rider)?;
    let seat = rider.link.as_ref()?.seat?;
    let [min, max] = carrier.extent().unwrap_or_default();
    let aside = if seat % 2 == 0 { max.y + ELBOW_ROOM } else { min.y - ELBOW_ROOM };
    let turn = heading(&carrier.state.pose);
    let spot = carrier.position() + turn * Vec3::new(-ELBOW_ROOM * (seat / 2) as f32, aside, 0.0);
    Some(isometry(ground.lift(spot.into(), 0.0).into(), turn))
}

/// Whether a vehicle can be used. Passengers don't make it so, if it has seats for a crew.
pub fn is_operatable(entities: &Entities, id: EntityId) -> bool {
    let entity = &entities[id];
    let seats = &entity.kind().seats;
    let has_crew_seats = seats.iter().any(Seat::is_for_crew);
    let counts = |seat: &Seat| if has_crew_seats { seat.is_for_crew() } else { seat.group.is_some() };
    let is_manned = || entities.occupants(id).any(|(rider, seat)| counts(seat) && !entities[rider].is(Marks::DEAD));
    !entity.is(Marks::DEAD) && (entity.is(Marks::AUTO_OPERATABLE) || !seats.iter().any(counts) || is_manned())
}
