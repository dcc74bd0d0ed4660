//! Reading without simulating.

use std::path::{Path, PathBuf};

use brisance_rules::Symbol;
use brisance_rules::lint::is_allowed;
use brisance_rules::sdl::{Node, Tree};
use brisance_rules::source::{Diagnostic as Fault, Diagnostics, File, FileError, Severity};

use super::Scenario;
pub use super::findings::Findings;
use super::findings::unread_rules;
use crate::content::Loaded;
use crate::formats::install::project;
use crate::formats::{Catalog, Fields, Sets, level, maze, mds, vol, zen};
use crate::model::{Mesh, Script};
use crate::{ContentBuilder, Diagnostic, Error};

struct Checker<'a> {
    findings: Findings,
    diagnostics: Diagnostics,
    extras: &'a ContentBuilder,
    /// The folders and archives among the paths.
    layers: Vec<&'a Path>,
}

/// Checks files, and resource folders and archives laid over each other. It fails only for a path
/// that can't be read at all.
pub fn check(paths: &[PathBuf], extras: &ContentBuilder) -> Result<Findings, Error> {
    let unreadable = |path: &PathBuf| {
        std::fs::metadata(path)
            .err()
            .filter(|_| File::Disk(path.clone()).bytes(&extras.bare_reader().resources).is_err())
            .map(|cause| FileError::of(path)(cause).into())
    };
    Error::sift(paths.iter().filter_map(unreadable).collect())?;
    let (layers, files): (Vec<_>, Vec<_>) =
        paths.iter().map(PathBuf::as_path).partition(|path| path.is_dir() || extension(path) == "pak");
    let extras = &extras.clone().annotated();
    let mut checker = Checker { findings: Findings::default(), diagnostics: Diagnostics::default(), extras, layers };
    let rule_files: Vec<_> = files.into_iter().filter(|path| !checker.check_by_itself(path)).collect();
    if !checker.layers.is_empty() || !rule_files.is_empty() {
        checker.check_rules(&rule_files)?;
    }
    let counts =
        |fault: &Fault| fault.is_error() || !fault.place.as_ref().is_some_and(|place| is_allowed(fault.code, place));
    let diagnostics = checker.diagnostics.into_iter().filter(counts).map(Diagnostic).collect();
    let mut findings = Findings { diagnostics, ..checker.findings };
    findings.sort();
    Ok(findings)
}

/// `paths`, or if there are none, the resources of `brisance.toml`. It is empty if there is no such file either.
pub fn paths_or_project(paths: &[PathBuf], extras: &ContentBuilder) -> Result<Vec<PathBuf>, Error> {
    let file = if paths.is_empty() { project::find("".as_ref()) } else { None };
    let Some(file) = file else { return Ok(paths.to_vec()) };
    let resources = project::read(&file, &extras.bare_reader().resources).map_err(|fault| Error::new([fault]))?;
    let existing = |(path, place): (PathBuf, _)| match std::fs::metadata(&path) {
        Ok(_) => Ok(path),
        Err(cause) => Err(Error::new([Fault::from(FileError::of(&path)(cause)).at(Some(place))])),
    };
    resources.into_iter().map(existing).collect()
}

/// The rules that `paths` name: resource folders, archives and files. A game's root file stands for its folder.
pub fn sources(paths: &[PathBuf], extras: &ContentBuilder) -> ContentBuilder {
    let is_root = |path: &Path| {
        path.file_name()
            .is_some_and(|name| ["interaction.set", "entity.set"].iter().any(|root| name.eq_ignore_ascii_case(root)))
    };
    paths.iter().fold(extras.clone(), |builder, path| match resources_around(path).filter(|_| is_root(path)) {
        Some(folder) => builder.resources(folder),
        None if path.is_dir() || extension(path) == "pak" => builder.active_mod(path),
        None => builder.rules(path),
    })
}

impl Checker<'_> {
    fn count(&mut self, what: &'static str, count: usize) {
        if count > 0 {
            self.count_even_none(what, count);
        }
    }

    fn count_even_none(&mut self, what: &'static str, count: usize) {
        match self.findings.counts.iter_mut().find(|(known, _)| *known == what) {
            Some((_, total)) => *total += count,
            None => self.findings.counts.push((what, count)),
        }
    }

    /// Whatever is written in SDL has these two first, even if they are 0.
    fn start_counting_rules(&mut self) {
        if self.findings.counts.iter().all(|(what, _)| *what != "patterns") {
            self.findings.counts.splice(..0, [("patterns", 0), ("handlers", 0)]);
        }
    }

    fn count_rules(&mut self, loaded: &Loaded) {
        self.start_counting_rules();
        self.findings.dialect = loaded.rules.dialect;
        self.count("patterns", loaded.rules.patterns.len());
        self.count("handlers", loaded.rules.handler_count());
        self.count("terrain_patterns", loaded.terrain_rules.patterns.len());
        self.count("terrain_handlers", loaded.terrain_rules.handler_count());
    }

    /// With the resources that were named or, failing that, the ones that `file` lies among.
    fn builder(&self, file: Option<&Path>) -> ContentBuilder {
        let around = file.filter(|_| self.layers.is_empty()).and_then(resources_around);
        self.layers.iter().copied().chain(around.as_deref()).fold(self.extras.fresh(), ContentBuilder::active_mod)
    }

    /// Returns false for a file of rules, which is checked with the others.
    fn check_by_itself(&mut self, path: &Path) -> bool {
        if !["zen", "mds", "pmd", "cfg"].contains(&&*extension(path)) {
            self.start_counting_rules();
        }
        match &*extension(path) {
            "zen" => _ = self.check_world(path),
            "mds" => _ = self.check_model_script(path),
            "pmd" => _ = self.check_maze(path),
            "cfg" => {
                let messages = level::read_state(
                    &File::Disk(path.to_owned()),
                    &Catalog::new(self.extras.bare_reader()),
                    &mut self.diagnostics,
                );
                self.count("messages", messages.len());
            }
            "scn" => self.check_scenario(path),
            "vol" => self.check_mesh(path),
            _ => return self.check_sdl(path),
        }
        true
    }

    fn check_scenario(&mut self, path: &Path) {
        if let Some(scenario) = Scenario::read(path, None, self.extras, &mut self.diagnostics) {
            self.diagnostics.extend(scenario.content.0.confined_errors().cloned());
            self.count_rules(&scenario.content.0);
            self.lint(&scenario.content.0, Some(&scenario.script), false);
        }
    }

    /// What couldn't be read may be just what a lint misses.
    fn lint(&mut self, loaded: &Loaded, script: Option<&Script>, with_games: bool) {
        let is_partial = |fault: &Fault| {
            fault.is_error() && ["missing-file", "unknown-macro", "lost-brace", "limit"].contains(&fault.code)
        };
        if !self.diagnostics.as_slice().iter().any(is_partial) {
            self.diagnostics.extend(super::lints::lint(loaded, script, with_games));
        }
    }

    fn check_world(&mut self, path: &Path) -> Option<()> {
        let (file, mut catalog) = (File::Disk(path.to_owned()), Catalog::new(self.extras.bare_reader()));
        let bytes = self.diagnostics.accept(catalog.bytes(&file))?;
        let world = zen::read(&file, &bytes, &mut catalog, &mut self.diagnostics)?;
        self.diagnostics.extend(level::dangling_links(&world.placements, &catalog, |_| false));
        world.counts.iter().for_each(|(class, &count)| self.count(Symbol::new(class).as_str(), count));
        Some(())
    }

    fn check_model_script(&mut self, path: &Path) -> Option<()> {
        let file = File::Disk(path.to_owned());
        let bytes = self.diagnostics.accept(file.bytes(&self.extras.bare_reader().resources))?;
        let counts = mds::read(&file, path.display().to_string(), &bytes, &mut self.diagnostics).counts;
        counts.into_iter().for_each(|(keyword, count)| self.count_even_none(keyword, count));
        Some(())
    }

    fn check_maze(&mut self, path: &Path) -> Option<()> {
        let (file, mut catalog) = (File::Disk(path.to_owned()), Catalog::new(self.extras.bare_reader()));
        let bytes = self.diagnostics.accept(catalog.bytes(&file))?;
        let objects = maze::read(&file, &bytes, &Vec::new(), &mut catalog, &mut self.diagnostics)?.objects;
        self.count_even_none("objects", objects);
        Some(())
    }

    fn check_mesh(&mut self, path: &Path) {
        let Some(bytes) = self.diagnostics.accept(File::Disk(path.to_owned()).bytes(&Default::default())) else {
            return;
        };
        let mesh = vol::read(&bytes).and_then(|raw| Mesh::with_sides(raw.vertices, &raw.triangles, &raw.sides));
        if let Some(mesh) = self
            .diagnostics
            .accept(mesh.map_err(|why| Fault::error("bad-mesh", format!("\"{}\" is damaged: {why}", path.display()))))
        {
            self.count("triangles", mesh.triangles().len());
        }
    }

    fn check_sdl(&mut self, path: &Path) -> bool {
        let (builder, file, mut faults) =
            (self.builder(Some(path)), File::Disk(path.to_owned()), Diagnostics::default());
        let reader = builder.reader(&mut Diagnostics::default());
        let presets: Vec<_> = path
            .ancestors()
            .skip(1)
            .take(3)
            .map(|folder| folder.join(".presets"))
            .filter(|presets| presets.is_file() && presets != path)
            .collect();
        let tree =
            reader.read_with_gaps(&presets.into_iter().rev().map(File::Disk).collect::<Vec<_>>(), &file, &mut faults);
        let Some(tree) = self.diagnostics.accept(tree) else { return true };
        let catalog = || builder.load_with(reader.clone(), None, &mut Diagnostics::default());
        match sort_of(path, &tree) {
            Sort::Rules => return false,
            Sort::Scenario => {
                self.check_scenario(path);
                return true;
            }
            Sort::Definition => {
                let loaded = catalog();
                let kind = loaded.catalog.check_definition(&file, &tree, &mut faults);
                self.findings.dialect = loaded.rules.dialect;
                self.count("entities", 1);
                self.count("volumes", kind.volumes.len());
            }
            Sort::Item => {
                catalog().catalog.check_item(&tree, &mut faults);
                self.count("items", 1);
            }
            Sort::Table => tree.roots().for_each(|root| _ = Sets::default().read(root, &mut Fields::game(&mut faults))),
        }
        // Of a file that is checked by itself, nothing may be missing.
        let is_its_own = |fault: &Fault| tree.errors().iter().any(|own| fault.message.starts_with(&own.message));
        self.diagnostics
            .extend(tree.errors().iter().cloned().chain(faults.into_iter().filter(|fault| !is_its_own(fault))));
        true
    }

    fn check_rules(&mut self, files: &[&Path]) -> Result<(), Error> {
        let builder = self.builder(files.first().copied());
        let mut faults = Diagnostics::default();
        let reader = builder.reader(&mut faults);
        // A mod that was dropped hasn't been checked.
        let mounting = Error::sift(std::mem::take(&mut faults))?.into_iter().map(|warning| warning.0);
        let is_dropped = |fault: &Fault| fault.code == "mod-dropped";
        self.diagnostics.extend(
            mounting.map(|fault| if is_dropped(&fault) { Fault { severity: Severity::Error, ..fault } } else { fault }),
        );
        let mut loaded = builder.load_with(reader.clone(), None, &mut faults);
        // A file that the resources' own rules include has been checked with them, macros and all.
        let others: Vec<_> = files.iter().filter(|file| !loaded.has_read(file)).collect();
        if !others.is_empty() {
            let base = if self.layers.is_empty() { self.extras.fresh().without_rules_of_resources() } else { builder };
            faults = Diagnostics::default();
            loaded = others.into_iter().fold(base, ContentBuilder::rules).load_with(reader.clone(), None, &mut faults);
        }
        self.diagnostics.extend(faults.into_iter().chain(loaded.confined_errors().cloned()));
        let (entities, items) =
            if self.layers.is_empty() { (0, 0) } else { loaded.catalog.check_resources(&mut self.diagnostics) };
        loaded.check_knobs(false, &mut self.diagnostics);
        self.count_rules(&loaded);
        self.lint(&loaded, None, !self.layers.is_empty());
        self.count("entities", entities);
        self.count("items", items);
        let scenarios: Vec<_> = reader.resources.under("").into_iter().filter(|path| path.ends_with(".scn")).collect();
        let is_folder_of_scenarios = entities + items == 0 && !loaded.has_read_rules() && !scenarios.is_empty();
        if !self.layers.is_empty() && !is_folder_of_scenarios {
            self.diagnostics.extend(unread_rules(&loaded));
        }
        if files.is_empty() && entities + items == 0 && !loaded.has_read_rules() && !self.diagnostics.has_errors() {
            if scenarios.is_empty() {
                let help = "a game's or a mod's folder has `set/interaction.set` or `set/interaction_entity/entity.set`; name the game's before a mod's";
                return Err(Error::new([Fault::error(
                    "missing-file",
                    "there are no rules, entities or scenarios here",
                )
                .help(help.to_owned())]));
            }
            scenarios
                .into_iter()
                .for_each(|path| self.check_scenario(File::resource(path).name(&reader.resources).as_ref()));
        }
        Ok(())
    }
}

enum Sort {
    Rules,
    Scenario,
    Definition,
    Item,
    Table,
}

fn sort_of(path: &Path, tree: &Tree) -> Sort {
    let has = |keys: &str| tree.roots().any(|root| keys.split(' ').any(|key| root.has_key(key)));
    let is_terrain_table =
        |root: Node| root.has_key("terrains") && root.rest().any(|terrain| terrain.child("effect").is_some());
    match &*extension(path) {
        _ if has("scenario") => Sort::Scenario,
        "def" | "ext" | "mdl" => Sort::Definition,
        _ if has("patterns entities effects round class") => Sort::Rules,
        _ if has("from bullet item") || tree.roots().any(|root| root.key().starts_with("weapon_")) => Sort::Item,
        _ if has("materials ballistics components damage breed") || tree.roots().any(is_terrain_table) => Sort::Table,
        _ if has("props volume extension game_entity actor skeleton") => Sort::Definition,
        _ if path.file_name().is_some_and(|name| name == ".presets") => Sort::Table,
        _ => Sort::Rules,
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The folder whose `set`, `entity` or `properties` holds `file`.
pub fn resources_around(file: &Path) -> Option<PathBuf> {
    let is_top = |folder: &&Path| {
        folder
            .file_name()
            .is_some_and(|name| ["set", "entity", "properties"].iter().any(|top| name.eq_ignore_ascii_case(top)))
    };
    let top = |file: &Path| Some(Path::new(".").join(file.ancestors().skip(1).find(is_top)?.parent()?));
    top(file).or_else(|| top(&std::path::absolute(file).ok()?))
}
