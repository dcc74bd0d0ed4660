//! Handles, and the slots that they point into.
//!
//! Handles decide the order of simultaneous events, and a snapshot has to give the same ones back. No crate lets
//! its free list be saved and restored, so this is written here.

use std::fmt;
use std::num::NonZeroU64;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// The handle of an entity. Once that is gone, the handle names nothing, not even a successor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EntityId(
    /// Its slot, and in the lower half its version. As two numbers, it would be written in halves and read whole, which stalls.
    NonZeroU64,
);

impl EntityId {
    /// Slots count from 1, since the physics knows the ground as 0. A version is odd, and greater by 2 for each tenant.
    #[inline]
    fn new(slot: u32, version: u32) -> Self {
        Self(NonZeroU64::MIN | (u64::from(slot) << 32 | u64::from(version)))
    }

    /// The handle as a number, to store or send.
    #[inline]
    pub fn to_bits(self) -> u64 {
        self.0.get().rotate_left(32)
    }

    /// The handle that [`Self::to_bits`] gave.
    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self::new(bits as u32, (bits >> 32) as u32)
    }

    #[inline]
    fn slot(self) -> u32 {
        self.to_bits() as u32
    }

    fn version(self) -> u32 {
        self.0.get() as u32
    }

    #[inline]
    fn index(self) -> usize {
        self.slot().wrapping_sub(1) as usize
    }
}

/// A handle that names nothing.
impl Default for EntityId {
    fn default() -> Self {
        Self::new(u32::MAX, 1)
    }
}

impl fmt::Debug for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EntityId({}v{})", self.slot(), self.version())
    }
}

#[derive(Clone)]
pub struct Arena<T> {
    slots: Vec<Option<(EntityId, T)>>,
    /// The handles that the next tenants get, the last one first.
    vacancies: Vec<EntityId>,
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), vacancies: Vec::new() }
    }
}

impl<T> Arena<T> {
    /// The arena that has those tenants, and hands out `vacancies` next. `None` unless they fill each slot once.
    pub fn restore(tenants: Vec<(EntityId, T)>, mut vacancies: Vec<EntityId>) -> Option<Self> {
        let mut indices: Vec<_> = tenants.iter().map(|(id, _)| id).chain(&vacancies).map(|id| id.index()).collect();
        indices.sort_unstable();
        if !indices.iter().copied().eq(0..indices.len()) {
            return None;
        }
        // Tenants are large, and most are in their slots already.
        let mut slots: Vec<_> = tenants.into_iter().map(Some).collect();
        slots.resize_with(indices.len(), || None);
        for place in (0..slots.len()).rev() {
            while let Some(home) = slots[place].as_ref().map(|(id, _)| id.index()).filter(|&home| home != place) {
                slots.swap(place, home);
            }
        }
        vacancies.reverse();
        Some(Self { slots, vacancies })
    }

    /// The handles that the next tenants get, in order.
    pub fn vacancies(&self) -> impl Iterator<Item = EntityId> {
        self.vacancies.iter().rev().copied()
    }

    pub fn insert(&mut self, tenant: T) -> EntityId {
        let id = self.vacancies.pop().unwrap_or_else(|| {
            self.slots.push(None);
            EntityId::new(self.slots.len() as u32, 1)
        });
        self.slots[id.index()] = Some((id, tenant));
        id
    }

    pub fn remove(&mut self, id: EntityId) -> Option<T> {
        let (_, tenant) = self.slots.get_mut(id.index())?.take_if(|(known, _)| *known == id)?;
        self.vacancies.push(EntityId::new(id.slot(), id.version().wrapping_add(2)));
        Some(tenant)
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.vacancies.len()
    }

    #[inline]
    pub fn get(&self, id: EntityId) -> Option<&T> {
        let (known, tenant) = self.slots.get(id.index())?.as_ref()?;
        (*known == id).then_some(tenant)
    }

    #[inline]
    pub fn get_mut(&mut self, id: EntityId) -> Option<&mut T> {
        let (known, tenant) = self.slots.get_mut(id.index())?.as_mut()?;
        (*known == id).then_some(tenant)
    }

    /// In the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &T)> + Clone {
        self.slots.iter().flatten().map(|(id, tenant)| (*id, tenant))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (EntityId, &mut T)> {
        self.slots.iter_mut().flatten().map(|(id, tenant)| (*id, tenant))
    }
}

impl<T> Index<EntityId> for Arena<T> {
    type Output = T;

    #[inline]
    fn index(&self, id: EntityId) -> &T {
        self.get(id).expect("a slot is freed only between ticks")
    }
}

impl<T> IndexMut<EntityId> for Arena<T> {
    #[inline]
    fn index_mut(&mut self, id: EntityId) -> &mut T {
        self.get_mut(id).expect("a slot is freed only between ticks")
    }
}
