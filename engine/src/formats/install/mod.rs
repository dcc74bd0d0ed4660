//! An installed game and its mods, mounted as the game mounts them.

mod info;
mod order;
mod patch;
pub mod project;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use brisance_rules::sdl::Reader;
use brisance_rules::source::{Diagnostic, Diagnostics, File, FileError, Place, Resources};
use brisance_rules::vocabulary::Dialect;

use self::info::ModInfo;
use super::game::BaseGame;

const GOH_PROGRAM: &str = "binaries/x64/call_to_arms.exe";
/// Assault Squad 2 leaves out loose files of these sorts.
const NOTES: [&str; 5] = [".txt", ".msg", ".org", ".scc", ".temp"];

/// One thing to mount.
#[derive(Clone)]
pub enum Layer {
    Disk {
        path: PathBuf,
        place: Option<Place>,
        /// It is in the player's order, which the game sorts anew.
        is_sorted_by_game: bool,
    },
    Memory(String, Arc<[u8]>),
}

/// The folder of a game or a mod.
struct Folder {
    /// It has `mod.info`, `resource.pak` and the patches.
    top: PathBuf,
    /// `resource`, or the top itself if the files lie directly in that.
    files: Option<PathBuf>,
    info: Option<ModInfo>,
}

/// Mounts `layers` on the resources of `reader`, and sets its game if `dialect` or the install says which that is.
/// Returns their indices in the order in which it has mounted them.
pub fn mount(
    layers: &[Layer],
    dialect: Option<Dialect>,
    reader: &mut Reader,
    diagnostics: &mut Diagnostics,
) -> Vec<usize> {
    let folder = |layer: &Layer| match layer {
        Layer::Disk { path, .. } if path.is_dir() => Some(Folder::at(path, reader)),
        _ => None,
    };
    let folders: Vec<_> = layers.iter().map(folder).collect();
    let is_goh_install = folders.iter().flatten().any(|folder| folder.path(GOH_PROGRAM).is_file());
    reader.game = dialect.or(is_goh_install.then_some(Dialect::Goh));
    // The base game comes first in any order, and tells how the mods are to be sorted and mounted.
    let base = (1..layers.len()).find(|&index| folders[index].as_ref().is_some_and(|folder| folder.info.is_some()));
    let first_mod = base.unwrap_or(layers.len());
    let mut game = BaseGame::default();
    for index in 0..first_mod {
        mount_layer(&layers[index], folders[index].as_ref(), &mut game, reader, diagnostics);
    }
    let mods = order::of_mods(layers, &folders, first_mod, || game.is_goh(reader), diagnostics);
    for &index in &mods {
        mount_layer(&layers[index], folders[index].as_ref(), &mut game, reader, diagnostics);
    }
    (0..first_mod).chain(mods).collect()
}

fn mount_layer(
    layer: &Layer,
    folder: Option<&Folder>,
    game: &mut BaseGame,
    reader: &mut Reader,
    diagnostics: &mut Diagnostics,
) {
    let (path, place) = match layer {
        Layer::Memory(path, bytes) => return reader.resources.add_memory(path, path.clone(), bytes),
        Layer::Disk { path, place, .. } => (path, place),
    };
    let mounted = match folder {
        Some(folder) => folder.mount(path, game, reader, diagnostics),
        None => {
            reader.resources.begin_layer();
            add_top_pak(path, &mut reader.resources)
        }
    };
    diagnostics.accept(mounted.map_err(|fault| Diagnostic::from(fault).at(place.clone())));
}

/// An archive that lies outside `resource/` may be packed with or without that level.
fn add_top_pak(path: &Path, resources: &mut Resources) -> Result<(), FileError> {
    resources.add_pak(path, |name| name.strip_prefix("resource/").unwrap_or(name).to_owned())
}

impl Folder {
    /// `path` may be named with or without its `resource` level.
    fn at(path: &Path, reader: &Reader) -> Self {
        let inner = File::path_within(path, "resource");
        let is_inner = path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("resource"));
        let has = |name| File::path_within(path, name).exists();
        let (top, files) = if inner.is_dir() {
            (path, Some(inner))
        } else if is_inner {
            (path.parent().unwrap_or(path), Some(path.to_owned()))
        } else {
            // A game that is all in `resource.pak` has other folders too, such as `mods`.
            let is_packed = has("resource.pak") && !["set", "entity", "properties"].into_iter().any(has);
            (path, (!is_packed).then(|| path.to_owned()))
        };
        let info = ModInfo::read(&File::path_within(top, "mod.info"), reader);
        Self { top: top.to_owned(), files, info }
    }

    fn path(&self, name: &str) -> PathBuf {
        File::path_within(&self.top, name)
    }

    /// No link may lead out of `named`.
    fn mount(
        &self,
        named: &Path,
        game: &mut BaseGame,
        reader: &mut Reader,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), FileError> {
        let top_pak = self.path("resource.pak");
        let is_flat = self.files.as_ref() == Some(&self.top);
        let is_install = !is_flat || self.info.is_some();
        let is_goh = (is_install || top_pak.is_file()) && game.is_goh(reader);
        reader.resources.begin_layer();
        if let Some(info) = &self.info {
            info.delete_from(&mut reader.resources, diagnostics);
        }
        if top_pak.is_file() && is_goh {
            let message = format!("Gates of Hell ignores \"{}\"", top_pak.display());
            diagnostics.push(Diagnostic::warning("not-mounted", message).help("move it into `resource`".to_owned()));
        } else if top_pak.is_file() {
            self.require_inside(&top_pak)?;
            add_top_pak(&top_pak, &mut reader.resources)?;
        }
        if let Some(files) = &self.files {
            let is_note = |path: &str| is_install && !is_goh && NOTES.iter().any(|ending| path.ends_with(ending));
            reader.resources.add_folder(files, named, |path| is_note(path) || is_flat && path == "resource.pak")?;
        }
        patch::apply_all(self, reader, diagnostics)
    }

    fn require_inside(&self, archive: &Path) -> Result<(), FileError> {
        let real = brisance_rules::source::real;
        if real(archive).starts_with(real(&self.top.join("."))) { Ok(()) } else { Err(FileError::outside(archive)) }
    }
}
