//! Messages, layers and states, for a host.

use std::sync::Arc;

use brisance_rules::Message;

use crate::actions::logic::devices;
use crate::content::{ContentBuilder, Reach};
use crate::error::Error;
use crate::systems::logic::{Letter, Origin};
use crate::world::{LayerClass, Runner, World};

/// A named group of entities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayerRef {
    /// What messages call it.
    pub name: &'static str,
    /// The lower ones are updated, and get a message, first.
    pub z_order: i32,
    /// Whether it stays when the state changes.
    pub is_global: bool,
    /// What `visible` was last set to.
    pub is_visible: bool,
}

impl ContentBuilder {
    /// Adds a class for `layer.create`. `make` gets the layer's name and the message's `key = value`
    /// options, and what it spawns belongs to the layer.
    ///
    /// ```
    /// use brisance::{Content, Pose, Settings, World};
    ///
    /// let squad = |world: &mut World, _: &str, _: &[(&str, &str)]| {
    ///     (0..3).try_for_each(|file| world.spawn("soldier", Pose::at([file as f32, 0.0, 0.0])).map(drop))
    /// };
    /// let mut world = World::new(&Content::builder().layer_class("squad", squad).load()?, Settings::default());
    /// world.send_now("layer.create alpha class = squad zorder = 2")?;
    /// assert!(world.entities().all(|soldier| soldier.layer() == Some("alpha")));
    /// world.send("layer.alpha.delete")?;
    /// assert_eq!(world.entities().count(), 3);
    /// world.step()?;
    /// assert_eq!(world.entities().count(), 0);
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn layer_class(
        self,
        name: &str,
        make: impl Fn(&mut World, &str, &[(&str, &str)]) -> Result<(), Error> + Send + Sync + 'static,
    ) -> Self {
        self.host_class(name, Arc::new(Box::new(make) as LayerClass))
    }
}

impl World {
    /// Queues a message, such as `gate.trigger` or `lamp*.visible = false`, for the end of the next step.
    pub fn send(&mut self, message: &str) -> Result<(), Error> {
        self.post(message, false)
    }

    /// Delivers a message at once.
    pub fn send_now(&mut self, message: &str) -> Result<(), Error> {
        self.post(message, true)
    }

    /// The layers, by z-order.
    pub fn layers(&self) -> impl Iterator<Item = LayerRef> {
        self.sim.level.layers.all().iter().map(|layer| LayerRef {
            name: layer.name.as_str(),
            z_order: layer.z_order,
            is_global: layer.is_global,
            is_visible: layer.is_visible,
        })
    }

    /// The state that `newstate` or `initstate` has last entered.
    pub fn state(&self) -> Option<&'static str> {
        self.sim.level.state.map(|state| state.as_str())
    }

    fn post(&mut self, text: &str, at_once: bool) -> Result<(), Error> {
        let message = Message::parse(text).map_err(|why| Error::of("bad-message", why))?;
        Reach::search(&self.sim.content.0, |reach| reach.meet_message(&message));
        Ok(devices::post(&mut Runner(self), Letter::new(Arc::new(message), Origin::default(), None), at_once)?)
    }
}
