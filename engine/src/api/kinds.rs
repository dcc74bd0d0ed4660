//! Reading a kind, with no entity of it.

use std::sync::Arc;

use brisance_rules::vocabulary::ComponentState;

use super::view::VolumeRef;
use crate::content::{Blueprint, Content};
use crate::error::Error;
use crate::model::Pose;

/// A kind of entity as it is when it is spawned.
#[derive(Clone)]
pub struct KindRef(Arc<Blueprint>);

impl Content {
    /// The kind of that name, to make its meshes before any entity needs them.
    ///
    /// ```
    /// let content = brisance::Content::builder().library().load()?;
    /// let tank = content.kind("tank")?;
    /// assert!(tank.volumes().any(|volume| volume.bone == Some("turret")));
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn kind(&self, name: &str) -> Result<KindRef, Error> {
        let blueprint = self.0.blueprint(name.into()).value.clone();
        blueprint.map(KindRef).ok_or_else(|| Error::new(self.0.why_no_kind(name.into(), None)))
    }
}

impl KindRef {
    /// Its mass in kilograms, or `None` if it is fixed.
    pub fn mass(&self) -> Option<f32> {
        self.0.kind.mass
    }

    /// The volumes of its undamaged model. Their poses are in the entity's frame.
    pub fn volumes(&self) -> impl Iterator<Item = VolumeRef<'_>> {
        let kind = &self.0.kind;
        let undamaged = kind.volumes.iter().enumerate().filter(|(_, volume)| volume.look == ComponentState::Work);
        undamaged.map(|(index, volume)| VolumeRef::new(kind, index, &volume.pose, volume.traits.flags))
    }

    /// The name of each bone, and its pose in the entity's frame.
    pub fn bones(&self) -> impl Iterator<Item = (&'static str, Pose)> {
        self.0.kind.bones.iter().map(|bone| (bone.name.as_str(), Pose::of(&bone.pose)))
    }
}
