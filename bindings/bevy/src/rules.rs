//! Rules as assets. The simulation starts when they have all been read, and takes up each edit that loads.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, LoadContext};
use bevy::prelude::*;
use brisance::{ContentBuilder, Settings};

use crate::BrisancePlugin;
use crate::simulation::{Fault, Simulation};

/// A file of rules, or one that rules name: an include, or a model.
#[derive(Asset, TypePath)]
pub struct RuleFile(pub Vec<u8>);

#[derive(TypePath)]
pub(crate) struct Loader;

#[derive(Resource)]
pub(crate) struct Shelf {
    base: ContentBuilder,
    settings: Settings,
    files: Vec<(String, Handle<RuleFile>)>,
    is_stale: bool,
}

impl AssetLoader for Loader {
    type Asset = RuleFile;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> std::io::Result<RuleFile> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(RuleFile(bytes))
    }

    fn extensions(&self) -> &[&str] {
        &["set", "inc"]
    }
}

impl Shelf {
    pub fn new(plugin: &BrisancePlugin, assets: &AssetServer) -> Self {
        let files = plugin.rules.iter().map(|path| (path.clone(), assets.load(path))).collect();
        Self { base: plugin.content.clone(), settings: plugin.settings.clone(), files, is_stale: true }
    }

    /// `None` while a file is still being read.
    fn builder(&self, files: &Assets<RuleFile>) -> Option<ContentBuilder> {
        self.files.iter().try_fold(self.base.clone(), |builder, (path, handle)| {
            let RuleFile(bytes) = files.get(handle)?;
            let is_rules = path.to_lowercase().ends_with(".set");
            Some(if is_rules {
                builder.sdl(path, &brisance_rules::source::decode(bytes))
            } else {
                builder.file(path, bytes)
            })
        })
    }
}

pub(crate) fn load(
    mut commands: Commands,
    mut shelf: ResMut<Shelf>,
    mut edits: MessageReader<AssetEvent<RuleFile>>,
    files: Res<Assets<RuleFile>>,
    simulation: Option<ResMut<Simulation>>,
    mut time: ResMut<Time<Fixed>>,
    mut faults: MessageWriter<Fault>,
) {
    shelf.is_stale |= edits.read().filter(|edit| matches!(edit, AssetEvent::Modified { .. })).count() > 0;
    let Some(builder) = shelf.is_stale.then(|| shelf.builder(&files)).flatten() else { return };
    shelf.is_stale = false;
    let Some(content) = Fault::unless(builder.load(), &mut faults) else { return };
    content.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
    match simulation {
        Some(mut simulation) => simulation.reload(&content),
        None => {
            time.set_timestep_hz(shelf.settings.rate);
            commands.insert_resource(Simulation::new(brisance::World::new(&content, shelf.settings.clone())));
        }
    }
}
