//! The animators of all entities.

use std::sync::Arc;

use brisance_rules::Symbol;

use super::animator::Animator;
use super::playback::Playback;
use crate::entity::{Entity, EntityId, PerEntity};
use crate::model::Clip;

#[derive(Clone, Default)]
pub struct Animations(pub PerEntity<Animator>);

impl Animations {
    /// An entity's clip of that name, as the overlays that are on have it.
    pub fn clip(&self, id: EntityId, entity: &Entity, name: Symbol) -> Option<Arc<Clip>> {
        let repertoire = &entity.kind().repertoire;
        let own = self.0.get(id).map_or_else(|| repertoire.clip(name, &[]), |animator| animator.clip(repertoire, name));
        own.or_else(|| Some(entity.kind().sequences.get(name)?.clip.clone()))
    }

    pub fn playbacks(&self, id: EntityId) -> &[Playback] {
        self.0.get(id).map_or(&[], |animator| &animator.playbacks)
    }
}

/// The key under which the state of an animation is stored.
pub fn animation_key(name: Symbol) -> Symbol {
    Symbol::new(&format!("animation {name}"))
}
