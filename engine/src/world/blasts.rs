//! Blasts: resolved together when they go off, and delivered as their fronts arrive.

use std::sync::Arc;

use brisance_rules::vocabulary::{Event, Side, VolumeFlags};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::armor::ArmorCover;
use super::cause::Cause;
use super::conditions::FACTS;
use super::context::{Context, Impact};
use super::entity::Entity;
use super::health::HARM_PER_KILOGRAM;
use super::replay::{Recorder, Wave};
use super::story::{Reason, Role};
use super::{Change, EntityId, World};
use crate::blast::{Absorption, Arrival, Blast, Cover, kernel};
use crate::model::{ArmorLaw, Round, Traits, Vec3};

/// A charge going off, with what its events are to know of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Burst {
    pub blast: Blast,
    pub stuff: Option<Arc<Round>>,
    pub attacker: Option<EntityId>,
    #[serde(skip)]
    pub cause: Option<Arc<Cause>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Blasts {
    /// Set off, each at that clock, and not yet resolved.
    pending: Vec<(Burst, u64, Reason)>,
    fronts: Vec<Front>,
    #[serde(skip)]
    due: Vec<(f64, u32, u32)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Front {
    burst: Burst,
    start: u64,
    /// Nearest first.
    arrivals: Vec<Arrival>,
    /// Beside each arrival: the next one on the same entity, and whether its entity has had `blast_hit`,
    /// and its component `blast`.
    notes: Vec<Note>,
    delivered: usize,
    /// Of the blast, and of its line to each entity that a story is about.
    #[serde(skip)]
    reasons: (Reason, Vec<(EntityId, Reason)>),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Note {
    next: u32,
    is_entity_told: bool,
    is_component_told: bool,
}

type Lines = Vec<(EntityId, String)>;

impl Blasts {
    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.fronts.is_empty()
    }

    pub fn under_way(&self) -> usize {
        self.pending.len() + self.fronts.len()
    }

    /// Whether those from a snapshot can be delivered.
    pub fn are_sound(&self) -> bool {
        self.fronts.iter().all(|Front { arrivals, notes, delivered, .. }| {
            notes.len() == arrivals.len()
                && *delivered <= notes.len()
                && notes.iter().zip(0..).all(|(note, own)| note.next > own)
        })
    }

    /// Points the arrivals on an entity at the volumes of its new model.
    pub fn renumber_volumes(&mut self, id: EntityId, renumber: impl Fn(u32) -> Option<usize>) {
        let arrivals = self.fronts.iter_mut().flat_map(|front| &mut front.arrivals[front.delivered..]);
        for arrival in arrivals.filter(|arrival| arrival.owner == id.to_bits()) {
            arrival.volume = renumber(arrival.volume).map_or(u32::MAX, |index| index as u32);
        }
    }
}

impl Front {
    fn new(burst: Burst, start: u64, arrivals: Vec<Arrival>) -> Self {
        let mut notes = vec![Note { next: u32::MAX, is_entity_told: false, is_component_told: false }; arrivals.len()];
        let mut later = FxHashMap::with_capacity_and_hasher(arrivals.len(), Default::default());
        for (index, arrival) in arrivals.iter().enumerate().rev() {
            notes[index].next = later.insert(arrival.owner, index as u32).unwrap_or(u32::MAX);
        }
        Self { burst, start, arrivals, notes, delivered: 0, reasons: Default::default() }
    }

    /// That arrival, and the later ones on the same entity.
    fn same_entity(&self, first: usize) -> impl Iterator<Item = usize> {
        self.same_source(first).filter(move |&index| self.arrivals[index].owner == self.arrivals[first].owner)
    }

    /// The same, by the entities that there were when it went off.
    fn same_source(&self, first: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(first), |&index| {
            Some(self.notes[index].next as usize).filter(|&next| next < self.notes.len())
        })
    }
}

impl World {
    pub(super) fn set_off(&mut self, burst: Burst) {
        let burst = Burst { stuff: burst.stuff.map(Round::as_source_of_blast), ..burst };
        let Blast { centre, charge, .. } = burst.blast;
        self.journal.mix_floats(centre.to_array().iter().chain(&[charge.energy, charge.r0, charge.r1]));
        self.journal.tell(|| Change::Blast { centre: centre.into(), charge });
        let reason = self.narrate(Role::Event, None, |_| {
            format!("a blast of {} kg goes off at {:.2} {:.2} {:.2}", charge.energy, centre.x, centre.y, centre.z)
        });
        self.blasts.pending.push((burst, self.clock, reason));
    }

    pub(super) fn resolve_blasts(&mut self) {
        if self.blasts.pending.is_empty() {
            return;
        }
        let pending = std::mem::take(&mut self.blasts.pending);
        let mut recorder = self.recorder.take();
        let resolved = match self.content.0.laws.armor {
            ArmorLaw::Absorbs => self.resolve(&pending, &Absorption, recorder.as_deref_mut()),
            _ => self.resolve(
                &pending,
                &ArmorCover { entities: &self.entities, laws: &self.content.0.laws },
                recorder.as_deref_mut(),
            ),
        };
        self.recorder = recorder;
        for ((burst, start, reason), (mut arrivals, lines)) in pending.into_iter().zip(resolved) {
            if self.content.0.laws.posture_shelters {
                arrivals.retain_mut(|arrival| {
                    arrival.energy -= self.spared_by_posture(&burst.blast, arrival);
                    arrival.energy > 0.0
                });
            }
            self.reason = reason;
            let lines =
                lines.into_iter().map(|(id, line)| (id, self.narrate(Role::Threat, Some(id), |_| line))).collect();
            self.blasts.fronts.push(Front { reasons: (reason, lines), ..Front::new(burst, start, arrivals) });
        }
    }

    /// The arrivals of each, with what a story has to say of it.
    fn resolve(
        &self,
        pending: &[(Burst, u64, Reason)],
        cover: &impl Cover,
        recorder: Option<&mut Recorder>,
    ) -> Vec<(Vec<Arrival>, Lines)> {
        let blasts: Vec<_> = pending.iter().map(|(burst, ..)| burst.blast).collect();
        self.debug_blasts(&blasts, cover);
        if let Some(recorder) = recorder {
            for &(Burst { blast, .. }, tick, _) in pending {
                recorder.explain(self, Wave { tick, blast, speed: self.front_speed() }, cover);
            }
        }
        let arrivals = kernel::resolve_all(&self.scene, &self.surface, &blasts, cover, self.settings.parallel);
        arrivals.into_iter().zip(blasts.iter().map(|blast| self.account_for(blast, cover))).collect()
    }

    fn front_speed(&self) -> f32 {
        self.settings.front_speed.unwrap_or(self.content.0.laws.front_speed)
    }

    pub(super) fn spared_by_posture(&self, blast: &Blast, arrival: &Arrival) -> f32 {
        let stretch = self.shelter(&self.entities[EntityId::from_bits(arrival.owner)]);
        blast.falloff(arrival.distance) - blast.falloff(arrival.distance * stretch)
    }

    /// How much further off a blast counts for a soldier who ducks.
    fn shelter(&self, entity: &Entity) -> f32 {
        if !(entity.blueprint.is_human && self.content.0.laws.posture_shelters) {
            return 1.0;
        }
        match (self.is_so(entity, FACTS.in_cover), self.is_lying(entity)) {
            (true, true) => 2.0,
            (true, false) => 1.5,
            (false, true) => 1.25,
            (false, false) if self.is_so(entity, FACTS.squatting) => 1.15,
            (false, false) => 1.0,
        }
    }

    /// Delivers the arrivals that are due, earliest first, as far as the budget goes.
    pub(super) fn advance_fronts(&mut self) {
        let ticks_per_metre = self.settings.rate / f64::from(self.front_speed());
        let (budget, mut due) = (self.settings.event_budget, std::mem::take(&mut self.blasts.due));
        for (number, front) in self.blasts.fronts.iter().enumerate() {
            let timed = |index: usize| {
                (
                    front.start as f64 + f64::from(front.arrivals[index].distance) * ticks_per_metre,
                    number as u32,
                    index as u32,
                )
            };
            due.extend(
                (front.delivered..front.arrivals.len())
                    .map(timed)
                    .take_while(|(time, ..)| *time <= self.clock as f64 + 1e-4)
                    .take(budget),
            );
        }
        due.sort_by(|a, b| a.0.total_cmp(&b.0));
        due.truncate(budget);
        for (_, front, index) in due.drain(..) {
            self.arrive(front as usize, index as usize);
            self.blasts.fronts[front as usize].delivered = index as usize + 1;
        }
        self.blasts.due = due;
        self.blasts.fronts.retain(|front| front.delivered < front.arrivals.len());
    }

    /// The entity and the volume of an arrival, if that still takes blasts.
    fn still_exposed(&self, arrival: &Arrival) -> Option<(EntityId, usize)> {
        let (id, index) = (EntityId::from_bits(arrival.owner), arrival.volume as usize);
        let solid = self.entities.get(id)?.volumes.get(index)?.solid?;
        self.scene.get(solid).flags.contains(VolumeFlags::BLAST).then_some((id, index))
    }

    /// Points an arrival whose volume has gone into a piece at that piece, with the others that are meant for it.
    fn follow_heir(&mut self, number: usize, first: usize) -> Option<()> {
        let heir = |&(id, volume): &(EntityId, u32)| self.entities.get(id)?.volumes.get(volume as usize)?.heir;
        let last_heir = |arrival: &Arrival| {
            std::iter::successors(heir(&(EntityId::from_bits(arrival.owner), arrival.volume)), heir).last()
        };
        let front = &mut self.blasts.fronts[number];
        let (piece, _) = last_heir(&front.arrivals[first])?;
        let others = if self.entities.get(piece)?.volumes.len() > 1 { usize::MAX } else { 1 };
        for index in front.same_source(first).take(others).collect::<Vec<_>>() {
            if let Some((_, volume)) = last_heir(&front.arrivals[index]).filter(|&(id, _)| id == piece) {
                (front.arrivals[index].owner, front.arrivals[index].volume) = (piece.to_bits(), volume);
                (front.notes[index].is_entity_told, front.notes[index].is_component_told) = (false, false);
            }
        }
        Some(())
    }

    fn arrive(&mut self, number: usize, index: usize) -> Option<()> {
        self.follow_heir(number, index);
        let arrival = |world: &Self| world.blasts.fronts[number].arrivals[index];
        let (id, volume) = self.still_exposed(&arrival(self))?;
        self.record_arrival(id, volume, arrival(self).energy);
        let (of_blast, lines) = &self.blasts.fronts[number].reasons;
        self.reason = lines.iter().find(|(other, _)| *other == id).map_or(*of_blast, |&(_, line)| line);
        if !self.blasts.fronts[number].notes[index].is_entity_told {
            let strongest = self.tell_all(number, index, |_| true, |note| note.is_entity_told = true);
            let (context, _) = self.blast_context(number, strongest)?;
            let entity = &mut self.entities[id];
            entity.strongest_blast = entity.strongest_blast.max(context.value?);
            entity.attacker = self.blasts.fronts[number].burst.attacker.or(entity.attacker);
            self.emit_with_effect(Event::BLAST_HIT, Event::BLAST_HIT_EFFECT, &context);
            self.damage_object(id, HARM_PER_KILOGRAM * context.value?, self.blasts.fronts[number].burst.attacker);
        }
        let (_, volume) = self.still_exposed(&arrival(self))?;
        let (entity, laws) = (&self.entities[id], &self.content.0.laws);
        let has_armor_test = laws.armor != ArmorLaw::Absorbs;
        if !self.blasts.fronts[number].notes[index].is_component_told
            && (has_armor_test || entity.linkage.chain(Event::BLAST).is_some())
        {
            let strongest = match entity.kind().volumes[volume].component.filter(|_| laws.blasts_components) {
                Some(component) => self.tell_all(
                    number,
                    index,
                    |volume| volume.component == Some(component),
                    |note| note.is_component_told = true,
                ),
                None => index,
            };
            let (context, _) = self.blast_context(number, strongest)?;
            self.emit_with_effect(Event::BLAST, Event::BLAST_EFFECT, &context);
        }
        if has_armor_test {
            let (context, side) = self.blast_context(number, index)?;
            self.test_against_blast(context.value?, side, &context);
        }
        Some(())
    }

    /// Notes something for the entity's arrivals from `first` on whose volumes are meant, and returns the strongest.
    fn tell_all(
        &mut self,
        number: usize,
        first: usize,
        is_meant: impl Fn(&crate::model::Volume) -> bool,
        note: impl Fn(&mut Note),
    ) -> usize {
        let front = &self.blasts.fronts[number];
        let volumes = &self.entities[EntityId::from_bits(front.arrivals[first].owner)].kind().volumes;
        let meant: SmallVec<[_; 16]> = front
            .same_entity(first)
            .filter(|&index| volumes.get(front.arrivals[index].volume as usize).is_some_and(&is_meant))
            .collect();
        let exposed = meant.iter().copied().filter(|&index| self.still_exposed(&front.arrivals[index]).is_some());
        let strongest =
            exposed.reduce(
                |best, index| if front.arrivals[index].energy > front.arrivals[best].energy { index } else { best },
            );
        meant.into_iter().for_each(|index| note(&mut self.blasts.fronts[number].notes[index]));
        strongest.unwrap_or(first)
    }

    /// With the side that the front meets, where that matters.
    fn blast_context(&self, number: usize, index: usize) -> Option<(Context, Side)> {
        let Front { burst, arrivals, .. } = &self.blasts.fronts[number];
        let arrival = &arrivals[index];
        let (id, volume) = self.still_exposed(arrival)?;
        let entity = &self.entities[id];
        let direction = (arrival.point - burst.blast.centre).normalize_or(crate::geometry::Vector::Z);
        let impact =
            Impact { position: arrival.point.into(), direction: direction.into(), normal: Vec3::from(-direction) };
        let Traits { armor, sides, .. } = &entity.kind().volumes[volume].traits;
        let solid = self.scene.get(entity.volumes[volume].solid?);
        let side =
            if armor.is_uniform() { Side::Front } else { sides.of(solid.side_toward(burst.blast.centre, direction)) };
        let mut context = Context {
            value: Some(arrival.energy),
            impact: Some(impact),
            stuff: burst.stuff.clone(),
            blast_threshold: Some(armor.blast_threshold(side)),
            cause: burst.cause.clone(),
            ..Context::of(id)
        };
        context.point_at(id, entity, volume);
        Some((context, side))
    }
}
