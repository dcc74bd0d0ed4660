//! One blast's front, and the volumes that it has yet to reach.

use std::sync::Arc;

use brisance_rules::vocabulary::{Side, VolumeFlags};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::blast::{Arrival, Blast};
use crate::entity::{BlastChain, Context, Entities, EntityId, Impact};
use crate::geometry::Vector;
use crate::journal::{Cause, Reason, Source};
use crate::model::{Round, Traits, Volume};
use crate::systems::space::Space;

/// A charge going off, with what its events are to know of it.
#[derive(Clone)]
pub struct Burst {
    pub blast: Blast,
    /// The round or the item that the charge was in.
    pub stuff: Option<Arc<Round>>,
    pub attacker: Option<EntityId>,
    pub chain: Option<Arc<BlastChain>>,
}

#[derive(Clone)]
pub struct Front {
    pub burst: Burst,
    /// When it went off, in ticks.
    pub start: u64,
    /// The volumes that it reaches, nearest first.
    pub arrivals: Vec<Arrival>,
    /// A note for each arrival.
    pub notes: Vec<ArrivalNote>,
    /// The number of arrivals that have been delivered.
    pub delivered: usize,
    /// Whether it reaches only debris, and so much of it that this may take a few ticks longer.
    pub can_wait: bool,
    pub reason: Reason,
}

#[derive(Clone, Copy)]
pub struct ArrivalNote {
    /// The index of the next arrival on the same entity, or `u32::MAX`.
    pub next: u32,
    /// Whether its entity has had `blast_hit`, and whether its component has had `blast`.
    pub is_entity_told: bool,
    pub is_component_told: bool,
}

impl Burst {
    pub fn cause(&self) -> Cause {
        let round = self.stuff.as_ref().map(|round| round.name.as_str());
        Cause::new(Source::Blast { round, energy: self.blast.charge.energy }, self.attacker)
    }
}

impl Front {
    pub(super) fn new(burst: Burst, start: u64, arrivals: Vec<Arrival>, reason: Reason) -> Self {
        let mut notes =
            vec![ArrivalNote { next: u32::MAX, is_entity_told: false, is_component_told: false }; arrivals.len()];
        let mut later = FxHashMap::with_capacity_and_hasher(arrivals.len(), Default::default());
        for (index, arrival) in arrivals.iter().enumerate().rev() {
            notes[index].next = later.insert(arrival.owner, index as u32).unwrap_or(u32::MAX);
        }
        Self { burst, start, arrivals, notes, delivered: 0, can_wait: false, reason }
    }

    /// Whether a front from a snapshot can be delivered.
    pub fn is_sound(&self) -> bool {
        self.notes.len() == self.arrivals.len()
            && self.delivered <= self.notes.len()
            && self.notes.iter().zip(0..).all(|(note, own)| note.next > own)
    }

    /// The entity and the volume of an arrival, if that still takes blasts.
    pub fn target(&self, index: usize, entities: &Entities, space: &Space) -> Option<(EntityId, usize)> {
        let id = EntityId::from_bits(self.arrivals[index].owner);
        let volume = self.arrivals[index].volume as usize;
        space.solid(entities.get(id)?, volume)?.flags.contains(VolumeFlags::BLAST).then_some((id, volume))
    }

    /// Points an arrival whose volume has gone into a piece at that piece, with the others that are meant for it.
    pub fn follow_heir(&mut self, first: usize, entities: &Entities) {
        let heir = |&(id, volume): &(EntityId, u32)| entities.get(id)?.volumes.get(volume as usize)?.heir;
        let last_heir = |arrival: &Arrival| {
            std::iter::successors(heir(&(EntityId::from_bits(arrival.owner), arrival.volume)), heir).last()
        };
        let Some((piece, entity)) = last_heir(&self.arrivals[first]).and_then(|(id, _)| Some((id, entities.get(id)?)))
        else {
            return;
        };
        let count = if entity.volumes.len() > 1 { usize::MAX } else { 1 };
        for index in self.same_source(first).take(count).collect::<Vec<_>>() {
            if let Some((_, volume)) = last_heir(&self.arrivals[index]).filter(|&(id, _)| id == piece) {
                self.arrivals[index] = Arrival { owner: piece.to_bits(), volume, ..self.arrivals[index] };
                self.notes[index] =
                    ArrivalNote { is_entity_told: false, is_component_told: false, ..self.notes[index] };
            }
        }
    }

    /// If an arrival is the first on its entity, returns the strongest of all that the entity gets.
    pub fn tell_entity(&mut self, index: usize, entities: &Entities, space: &Space) -> Option<usize> {
        if self.notes[index].is_entity_told {
            return None;
        }
        let (all, strongest) = self.group(index, entities, space, |_| true);
        all.into_iter().for_each(|index| self.notes[index].is_entity_told = true);
        Some(strongest)
    }

    /// Notes that a component has had its `blast`, and returns the strongest of the arrivals on it.
    pub fn tell_component(&mut self, index: usize, component: usize, entities: &Entities, space: &Space) -> usize {
        let (all, strongest) = self.group(index, entities, space, |volume| volume.component == Some(component));
        all.into_iter().for_each(|index| self.notes[index].is_component_told = true);
        strongest
    }

    /// The context of an arrival's events, with the side that the front meets.
    pub fn context(&self, index: usize, entities: &Entities, space: &Space) -> Option<(Context, Side)> {
        let Burst { blast, stuff, chain, .. } = &self.burst;
        let arrival = &self.arrivals[index];
        let (id, volume) = self.target(index, entities, space)?;
        let entity = &entities[id];
        let direction = (arrival.point - blast.centre).normalize_or(Vector::Z);
        let Traits { armor, sides, .. } = &entity.kind().volumes[volume].traits;
        let side = if armor.is_uniform() {
            Side::Front
        } else {
            sides.of(space.solid(entity, volume)?.side_toward(blast.centre, direction))
        };
        let mut context = Context {
            value: Some(arrival.energy),
            impact: Some(Impact {
                position: arrival.point.into(),
                direction: direction.into(),
                normal: (-direction).into(),
            }),
            stuff: stuff.clone(),
            blast_threshold: Some(armor.blast_threshold(side)),
            chain: chain.clone(),
            ..Context::of(id)
        };
        context.point_at(id, entity, volume);
        Some((context, side))
    }

    /// The arrivals on one entity from `first` on whose volumes are meant, and the strongest of them.
    fn group(
        &self,
        first: usize,
        entities: &Entities,
        space: &Space,
        is_meant: impl Fn(&Volume) -> bool,
    ) -> (SmallVec<[usize; 16]>, usize) {
        let owner = self.arrivals[first].owner;
        let volumes = &entities[EntityId::from_bits(owner)].kind().volumes;
        let belongs =
            |arrival: &Arrival| arrival.owner == owner && volumes.get(arrival.volume as usize).is_some_and(&is_meant);
        let all: SmallVec<_> = self.same_source(first).filter(|&index| belongs(&self.arrivals[index])).collect();
        let exposed = all.iter().copied().filter(|&index| self.target(index, entities, space).is_some());
        let strongest = exposed
            .reduce(|best, index| if self.arrivals[index].energy > self.arrivals[best].energy { index } else { best });
        (all, strongest.unwrap_or(first))
    }

    /// That arrival, and the later ones on what was the same entity when the charge went off.
    fn same_source(&self, first: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(first), |&index| {
            Some(self.notes[index].next as usize).filter(|&next| next < self.notes.len())
        })
    }
}
