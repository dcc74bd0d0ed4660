//! Seats and their occupants.

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::Event;
use serde::{Deserialize, Serialize};

use super::actions::digit;
use super::conditions::has_role;
use super::context::Context;
use super::entity::{Entity, Health, Marks};
use super::lifecycle::Birth;
use super::spawn::heading;
use super::{Change, EntityId, Outcome, World};
use crate::model::{Isometry, MAX_SEAT_NESTING, Seat, Vec3, isometry};
use crate::physics::BodyState;

/// How far from a vehicle and from each other its crew stands after getting out, in metres.
const ELBOW_ROOM: f32 = 0.8;

/// What ties an entity to the one that carries it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Link {
    pub carrier: EntityId,
    pub seat: Option<usize>,
    pub offset: Isometry,
    /// If not, it is hidden inside, where nothing but rules can reach it.
    pub is_exposed: bool,
}

impl World {
    pub(super) fn carrier_of(&self, entity: &Entity) -> Option<&Entity> {
        self.entities.get(entity.link.as_ref()?.carrier)
    }

    pub(super) fn seat_of(&self, entity: &Entity) -> Option<&Seat> {
        self.carrier_of(entity)?.kind().seats.get(entity.link.as_ref()?.seat?)
    }

    pub(super) fn occupants(&self, id: EntityId) -> impl Iterator<Item = (EntityId, &Seat)> {
        self.entities[id].riders.iter().filter_map(|&rider| Some((rider, self.seat_of(&self.entities[rider])?)))
    }

    pub(super) fn occupants_where(&self, id: EntityId, is_wanted: impl Fn(&Seat) -> bool) -> Vec<EntityId> {
        self.occupants(id).filter(|(_, seat)| is_wanted(seat)).map(|(rider, _)| rider).collect()
    }

    /// Makes occupants for the seats or groups in `wanted`, or for all. They are announced with their carrier.
    pub(super) fn fill_seats(&mut self, id: EntityId, wanted: Option<&[Symbol]>, depth: usize) -> Outcome {
        let blueprint = self.entities[id].blueprint.clone();
        for (index, seat) in blueprint.kind.seats.iter().enumerate().filter(|_| depth < MAX_SEAT_NESTING) {
            let occupant = match (seat.group, seat.occupant) {
                (Some(_), _) if !seat.is_among(wanted) => None,
                (Some(_), Some(kind)) => self.find_kind(kind).or_else(|| self.stand_in_for(kind, None)),
                (Some(_), None) => self.usual_crew(&blueprint.kind),
                (None, kind) => kind.and_then(|kind| self.find_kind(kind)),
            };
            let Some(occupant) = occupant else { continue };
            let carrier = &self.entities[id];
            let state = BodyState {
                pose: carrier.state.pose * seat_offset(carrier, seat).unwrap_or_default(),
                ..carrier.state
            };
            let (marks, name) = (carrier.marks & Marks::PLACED, format!("{}/{}", carrier.name, seat.name));
            self.forget_namesakes(&name);
            let rider = self.create(Birth { marks, parent: Some(id), ..Birth::new(name, occupant, state) })?;
            self.take_seat(rider, id, index);
            self.fill_seats(rider, None, depth + 1)?;
        }
        Ok(())
    }

    fn usual_crew(&mut self, vehicle: &crate::model::Kind) -> Option<std::sync::Arc<crate::content::Blueprint>> {
        if vehicle.is_from_game {
            let message = "a game's vehicles name no crew, so their seats are filled with the stand-in `soldier`";
            self.journal.warn("stand-in", Symbol::default(), || {
                Diagnostic::error("stand-in", message).at(vehicle.place.clone())
            });
        }
        self.find_kind("soldier".into())
    }

    fn take_seat(&mut self, rider: EntityId, carrier: EntityId, index: usize) {
        let seat = &self.entities[carrier].kind().seats[index];
        let offset = seat_offset(&self.entities[carrier], seat);
        self.link(
            rider,
            Link { carrier, seat: Some(index), offset: offset.unwrap_or_default(), is_exposed: offset.is_some() },
        );
    }

    fn link(&mut self, rider: EntityId, link: Link) {
        let (carrier, offset) = (link.carrier, link.offset);
        self.dismount(rider);
        self.remove_body(rider);
        self.entities[rider].link = Some(Box::new(link));
        self.entities[carrier].riders.push(rider);
        let (state, seat) =
            (self.entities[carrier].state, self.seat_of(&self.entities[rider]).map(|seat| seat.name.as_str()));
        self.take_state(rider, BodyState { pose: state.pose * offset, ..state });
        self.refresh_volumes(rider);
        self.journal.tell(|| Change::Seated { entity: rider, carrier: Some(carrier), seat });
    }

    /// The contexts in which an occupant and his carrier hear of each other.
    fn seat_contexts(&self, rider: EntityId) -> Option<[Context; 2]> {
        let entity = &self.entities[rider];
        let (carrier, seat) = (entity.link.as_ref()?.carrier, self.seat_of(entity)?);
        let context =
            Context { bone: Some(seat.bone.unwrap_or(seat.name)), name: Some(seat.name), ..Context::default() };
        Some([context.between(rider, carrier), context.between(carrier, rider)])
    }

    /// Raises the events of an occupant having got in.
    pub(super) fn welcome(&mut self, rider: EntityId) -> Outcome {
        let Some([own, carriers]) = self.seat_contexts(rider) else { return Ok(()) };
        let events =
            [(Event::BOARD_IN, &own), (Event::SEAT, &own), (Event::COLLECT_IN, &carriers), (Event::CREW_IN, &carriers)];
        self.fire_on_the_live(&events)?;
        self.review_operatable(carriers.target)
    }

    fn fire_on_the_live(&mut self, events: &[(Event, &Context)]) -> Outcome {
        events.iter().try_for_each(
            |&(event, context)| if self.is_live(context.target) { self.fire(event, context) } else { Ok(()) },
        )
    }

    /// Returns whether there was a seat for him: a free one of that role or group, and not barred.
    pub(super) fn take_free_seat(&mut self, rider: EntityId, carrier: EntityId, role: Option<Symbol>) -> Outcome<bool> {
        let vehicle = &self.entities[carrier];
        let is_free = |seat: &Seat| {
            !vehicle.rare().barred_seats.contains(seat.name)
                && self.occupants(carrier).all(|(_, taken)| taken.name != seat.name)
        };
        let fits = |seat: &Seat| role.map_or(seat.group.is_some(), |role| is_called(seat, role));
        let seat = vehicle.kind().seats.iter().position(|seat| fits(seat) && is_free(seat));
        let Some(seat) = seat.filter(|_| self.can_carry(carrier, rider) && !self.entities[rider].is(Marks::DEAD))
        else {
            return Ok(false);
        };
        self.unlink(rider)?;
        // The handlers of his getting out may have changed anything.
        let is_taken = self.entities[carrier]
            .riders
            .iter()
            .any(|&other| self.entities[other].link.as_ref().is_some_and(|link| link.seat == Some(seat)));
        if is_taken || self.entities[rider].link.is_some() || !self.can_carry(carrier, rider) {
            return Ok(false);
        }
        self.take_seat(rider, carrier, seat);
        self.welcome(rider).map(|()| true)
    }

    fn can_carry(&self, carrier: EntityId, rider: EntityId) -> bool {
        let mut bearers = std::iter::successors(Some(carrier), |&id| Some(self.entities[id].link.as_ref()?.carrier));
        self.is_live(carrier)
            && self.is_live(rider)
            && bearers.clone().count() <= MAX_SEAT_NESTING
            && !bearers.any(|id| id == rider)
    }

    pub(super) fn board_named(&mut self, rider: EntityId, carrier: Symbol, role: Option<Symbol>) -> Outcome {
        let carrier = self.one_named(carrier)?;
        self.take_free_seat(rider, carrier, role).map(drop)
    }

    /// Lets an entity go where it is.
    pub(super) fn unlink(&mut self, rider: EntityId) -> Outcome {
        self.release(rider, |entity| entity.state.pose)
    }

    /// A crewman steps out beside his vehicle. Anything else stays where it is.
    pub(super) fn get_out(&mut self, rider: EntityId) -> Outcome {
        let entity = &self.entities[rider];
        let is_crew = self.seat_of(entity).is_some_and(|seat| seat.group.is_some());
        let Some((carrier, seat)) =
            self.carrier_of(entity).zip(entity.link.as_ref().and_then(|link| link.seat)).filter(|_| is_crew)
        else {
            return self.unlink(rider);
        };
        let width = carrier.extent().map_or(0.0, |[min, max]| if seat % 2 == 0 { max.y } else { -min.y }) + ELBOW_ROOM;
        let (side, turn) = (if seat % 2 == 0 { 1.0 } else { -1.0 }, heading(&carrier.state.pose));
        let spot = carrier.position() + turn * Vec3::new(-ELBOW_ROOM * (seat / 2) as f32, side * width, 0.0);
        let pose = isometry(self.surface.lift(spot.into(), 0.0).into(), turn);
        self.release(rider, |_| pose)
    }

    fn release(&mut self, rider: EntityId, pose: impl FnOnce(&Entity) -> Isometry) -> Outcome {
        let contexts = self.seat_contexts(rider);
        let entity = &mut self.entities[rider];
        let Some(link) = entity.link.take() else { return Ok(()) };
        let mut state = BodyState { pose: pose(entity), spin: Vec3::zeros(), ..entity.state };
        if entity.kind().motion.stays_upright {
            state.pose.rotation = heading(&state.pose);
        }
        self.entities[link.carrier].riders.retain(|&known| known != rider);
        if self.is_live(rider) {
            self.take_state(rider, state);
            self.add_body(rider, true);
            self.refresh_volumes(rider);
            self.join_family(rider, link.carrier);
            self.journal.tell(|| Change::Seated { entity: rider, carrier: None, seat: None });
        }
        if let Some([own, carriers]) = &contexts {
            self.fire_on_the_live(&[
                (Event::COLLECT_OUT, carriers),
                (Event::CREW_OUT, carriers),
                (Event::BOARD_OUT, own),
            ])?;
        }
        self.review_operatable(link.carrier)
    }

    /// Passengers don't make a vehicle usable, if it has seats for a crew.
    pub(super) fn is_operatable(&self, id: EntityId) -> bool {
        let entity = &self.entities[id];
        let is_crew = |seat: &Seat| seat.group.is_some_and(|group| group.folded() == "crew");
        let has_crew_seats = entity.kind().seats.iter().any(is_crew);
        let counts = |seat: &Seat| if has_crew_seats { is_crew(seat) } else { seat.group.is_some() };
        let is_manned =
            || self.occupants(id).any(|(rider, seat)| counts(seat) && !self.entities[rider].is(Marks::DEAD));
        !entity.is(Marks::DEAD)
            && (entity.is(Marks::AUTO_OPERATABLE) || !entity.kind().seats.iter().any(counts) || is_manned())
    }

    pub(super) fn review_operatable(&mut self, id: EntityId) -> Outcome {
        let is_operatable = self.is_operatable(id);
        let entity = &mut self.entities[id];
        if entity.is(Marks::OPERATABLE) == is_operatable || entity.is(Marks::DELETED | Marks::HIDDEN) {
            return Ok(());
        }
        entity.marks.toggle(Marks::OPERATABLE);
        self.fire(if is_operatable { Event::OPERATABLE_ON } else { Event::OPERATABLE_OFF }, &Context::of(id))
    }

    pub(super) fn with_occupants(&mut self, role: Option<Symbol>, site: Site, context: &Context) -> Outcome {
        let id = context.target;
        let riders = match role {
            Some(role) => {
                let exact = self.occupants_where(id, |seat| seat.name == role);
                if exact.is_empty() { self.occupants_where(id, |seat| has_role(seat.name, role)) } else { exact }
            }
            None => self.entities[id].riders.clone(),
        };
        riders.into_iter().try_for_each(|rider| self.run_body(site, &context.between(rider, id)))
    }

    pub(super) fn kill_crew(&mut self, id: EntityId, role: Option<Symbol>) -> Outcome {
        for rider in self.occupants_where(id, |seat| role.map_or(seat.group.is_some(), |role| is_called(seat, role))) {
            self.entities[rider].attacker = self.entities[id].attacker;
            self.die(rider)?;
            let entity = &mut self.entities[rider];
            if entity.is(Marks::DEAD) {
                entity.health = entity.health.map(|health| Health { value: health.value.min(0.0), ..health });
            }
        }
        Ok(())
    }

    pub(super) fn emit_crew(&mut self, id: EntityId, riders_too: bool) -> Outcome {
        let rides_on_hull =
            |seat: &Seat| seat.bone.is_some() && seat.group.is_some_and(|group| group.folded() != "crew");
        let mut leaving = self.occupants_where(id, |seat| seat.group.is_some() && (riders_too || !rides_on_hull(seat)));
        leaving.retain(|&rider| !self.entities[rider].is(Marks::DEAD));
        leaving.into_iter().try_for_each(|rider| self.get_out(rider))
    }

    pub(super) fn allow_boarding(&mut self, id: EntityId, by_group: bool, name: Symbol, on: bool) {
        let blueprint = self.entities[id].blueprint.clone();
        for seat in blueprint
            .kind
            .seats
            .iter()
            .filter(|seat| if by_group { seat.group == Some(name) } else { seat.name == name })
        {
            self.entities[id].rare_mut().barred_seats.set(seat.name, !on);
            self.store(id, Symbol::new(&format!("crew_enable {}", seat.name)), Some(digit(on)));
        }
    }

    pub(super) fn unlink_trailer(&mut self, id: EntityId) -> Outcome {
        self.occupants_where(id, |seat| has_role(seat.name, "trailer".into()))
            .into_iter()
            .try_for_each(|trailer| self.unlink(trailer))
    }

    pub(super) fn link_to_nearest_human(&mut self, id: EntityId, teleports: bool) {
        let entity = &self.entities[id];
        let humans =
            self.entities.iter().filter(|(other, human)| human.blueprint.is_human && self.can_carry(*other, id));
        let nearest =
            humans.min_by_key(|(_, human)| ((human.position() - entity.position()).norm().to_bits(), human.serial));
        if let Some((carrier, human)) = nearest.filter(|_| entity.link.is_none()) {
            let pose = if teleports { isometry(human.centre(), entity.state.pose.rotation) } else { entity.state.pose };
            self.link(id, Link { carrier, seat: None, offset: human.state.pose.inv_mul(&pose), is_exposed: true });
        }
    }
}

/// Where a seat is in its carrier's frame; `None` if it is inside.
fn seat_offset(carrier: &Entity, seat: &Seat) -> Option<Isometry> {
    Some(carrier.kind().bones[carrier.bone(seat.bone?)?].pose)
}

fn is_called(seat: &Seat, name: Symbol) -> bool {
    has_role(seat.name, name) || seat.group == Some(name)
}
