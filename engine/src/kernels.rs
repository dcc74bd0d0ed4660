//! The inner loops by themselves, for the benchmarks that race them against their peers and for the fuzzer. The
//! feature `kernels` turns this module on, and no promise covers it.

use brisance_rules::vocabulary::Event;

use crate::actions::{Dispatch, definitions};
use crate::entity::{Context, EntityId};
use crate::study::Gun;
use crate::world::{Runner, World};

pub use crate::blast::wave::{Spread, Wave};
pub use crate::blast::{Absorption, Arrival, Blast, Cover, Hit, Line, View, fold, kernel, plain};
pub use crate::dice::Dice;
pub use crate::geometry::{Convex, Form, Pose, Scene, Solid, SolidId, Surface, Vector};
pub use crate::snapshot::Envelope;
pub use crate::structure::{Bond, Burden, Force, Frame, Support};

/// An event with its context, made ahead of time so that a benchmark measures only its dispatch.
pub struct Stimulus(Event, Context);

impl Stimulus {
    /// An event on that volume of an entity, from that round.
    pub fn new(world: &mut World, id: EntityId, event: Event, volume: usize, round: &Gun, value: f32) -> Self {
        let stuff = definitions::find_round(&mut world.sim, &round.name()).ok();
        let mut context = Context { stuff, value: Some(value), ..Context::of(id) };
        context.point_at(id, &world.sim.entities[id], volume);
        Self(event, context)
    }

    /// Raises it on an entity of the kind that it was made for.
    pub fn raise(&mut self, world: &mut World, id: EntityId) {
        let Self(event, context) = self;
        context.target = id;
        context.volume.iter_mut().for_each(|volume| volume.owner = id);
        Runner(world).raise(*event, context);
    }
}
