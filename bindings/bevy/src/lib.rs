//! Brisance as a Bevy plugin. `docs/bevy.md` has the manual.
//!
//! Components and transforms have Bevy's axes. The [`Simulation`] and its changes have Brisance's, and [`axes`] converts.

pub mod axes;
mod binding;
mod meshes;
mod rules;
mod simulation;

use bevy::prelude::*;
pub use binding::{Body, Bone, Kind, Kinematic, Piece};
pub use brisance;
use brisance::{ContentBuilder, Settings};
pub use meshes::ShowVolumes;
pub use rules::RuleFile;
pub use simulation::{Fault, Happened, Simulation};

/// It comes after Bevy's `AssetPlugin`.
pub struct BrisancePlugin {
    /// What lies under the assets: by default the bundled library. A game's own words go here too.
    pub content: ContentBuilder,
    /// The paths of assets. Those that end in `.set` are read as rules, in this order, and may name the others.
    pub rules: Vec<String>,
    /// Its `rate` becomes that of Bevy's fixed schedule.
    pub settings: Settings,
}

/// All that the plugin does in `FixedPostUpdate`. So commands that are given in `FixedUpdate` count for the same tick.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct BrisanceSystems;

impl Default for BrisancePlugin {
    fn default() -> Self {
        Self { content: ContentBuilder::default().library(), rules: Vec::new(), settings: Settings::default() }
    }
}

impl Plugin for BrisancePlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<RuleFile>().register_asset_loader(rules::Loader);
        let shelf = rules::Shelf::new(self, app.world().resource());
        let tick = (binding::spawn, binding::steer, simulation::step, binding::follow, binding::pose, meshes::rebuild);
        app.insert_resource(shelf)
            .add_message::<Happened>()
            .add_message::<Fault>()
            .add_observer(binding::delete)
            .add_systems(First, rules::load)
            .add_systems(FixedPostUpdate, tick.chain().in_set(BrisanceSystems).run_if(resource_exists::<Simulation>));
    }
}
