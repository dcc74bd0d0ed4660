//! Which entities ride on which, and where on them.

use brisance_rules::source::Diagnostic;

use crate::entity::{Entities, EntityId, PerEntity};
use crate::error::Outcome;
use crate::model::Isometry;

const MAX_DEPTH: usize = 64;

/// An entity's place on its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mount {
    pub parent: EntityId,
    /// The child's pose in the parent's frame. For a mover, it is the pose at which the path starts.
    pub offset: Isometry,
}

/// The trees of entities that ride on each other.
#[derive(Clone, Default)]
pub struct Mounts {
    mounts: PerEntity<Mount>,
    children: PerEntity<Vec<EntityId>>,
}

impl Mounts {
    /// Gives an entity from a snapshot what [`Self::get`] and [`Self::children`] gave for it.
    pub fn restore(&mut self, id: EntityId, mount: Option<Mount>, children: Vec<EntityId>) {
        if let Some(mount) = mount {
            self.mounts.insert(id, mount);
        }
        if !children.is_empty() {
            self.children.insert(id, children);
        }
    }

    /// An entity's place on its parent, if it has one.
    pub fn get(&self, id: EntityId) -> Option<Mount> {
        self.mounts.get(id).copied()
    }

    /// The entities that ride directly on `id`, in the order in which they got on.
    pub fn children(&self, id: EntityId) -> &[EntityId] {
        self.children.get(id).map_or(&[], Vec::as_slice)
    }

    /// The entity at the bottom of the tree that `id` is in. It may be `id` itself.
    pub fn root(&self, id: EntityId) -> EntityId {
        self.with_ancestors(id).last().unwrap_or(id)
    }

    /// Whether `id` is `carrier`, or rides on it at any depth.
    pub fn is_carried_by(&self, id: EntityId, carrier: EntityId) -> bool {
        self.with_ancestors(id).any(|ancestor| ancestor == carrier)
    }

    /// The entity and all that rides on it, breadth first.
    pub fn with_descendants(&self, id: EntityId) -> Vec<EntityId> {
        let mut tree = vec![id];
        let mut next = 0;
        while let Some(&parent) = tree.get(next) {
            tree.extend(self.children(parent));
            next += 1;
        }
        tree
    }

    /// Whether `parent` is still there, and doesn't itself ride on `id`.
    pub fn can_mount(&self, entities: &Entities, id: EntityId, parent: EntityId) -> bool {
        entities.is_live(parent) && !self.is_carried_by(parent, id)
    }

    /// Fails if `id`, which has no parent, can't get on `parent`, or if the tree would grow too deep.
    pub fn check_mount(&self, entities: &Entities, id: EntityId, parent: EntityId) -> Outcome {
        let height = self.with_descendants(id).last().map_or(0, |&top| self.with_ancestors(top).count());
        if self.can_mount(entities, id, parent) && self.with_ancestors(parent).count() + height <= MAX_DEPTH {
            return Ok(());
        }
        let [child, parent] = [id, parent].map(|id| &entities[id].name);
        let message =
            format!("`{child}` can't ride on `{parent}`: that is gone, rides on it, or is {MAX_DEPTH} parents deep");
        Err(Diagnostic::error("bad-parent", message).into())
    }

    pub(super) fn attach(&mut self, id: EntityId, mount: Mount) {
        self.mounts.insert(id, mount);
        self.children.entry(mount.parent).push(id);
    }

    pub(super) fn detach(&mut self, id: EntityId) {
        let Some(mount) = self.mounts.remove(id) else { return };
        if let Some(siblings) = self.children.get_mut(mount.parent) {
            siblings.retain(|&sibling| sibling != id);
        }
    }

    pub(super) fn set_offset(&mut self, id: EntityId, offset: Isometry) {
        if let Some(mount) = self.mounts.get_mut(id) {
            mount.offset = offset;
        }
    }

    pub(super) fn forget(&mut self, id: EntityId) {
        self.detach(id);
        self.children.remove(id);
    }

    /// The entity, its parent, and so on.
    fn with_ancestors(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        std::iter::successors(Some(id), |&id| self.get(id).map(|mount| mount.parent))
    }
}
