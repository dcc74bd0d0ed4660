//! The files that the workbench was opened on, and the last state of them that loaded.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use brisance::study::check::{paths_or_project, sources};
use brisance::{Content, ContentBuilder, Diagnostic, Scenario};
use brisance_rules::source::{Disk, real};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Args;
use super::calls::{Reply, failure_json, faults_json};
use super::shelf::{is_scenario, spelt};
use crate::basis::Basis;
use crate::options::{Common, Setting};
use crate::output::Failure;

/// What the scenarios that the server writes for itself are called in messages.
const SCRATCH: &str = "untitled.scn";

/// A scenario as the page has it, saved or not, with the knobs that are turned.
#[derive(Clone, Deserialize)]
pub struct Sheet {
    pub path: PathBuf,
    pub text: String,
    pub knobs: Vec<Setting>,
}

pub struct Workspace {
    /// The working folder.
    pub folder: PathBuf,
    /// As they were named.
    pub paths: Vec<PathBuf>,
    /// It reads nothing outside those.
    pub disk: Disk,
    /// The options that a command needs to give the page's answers.
    pub basis: Basis,
    /// The blocks by which a scenario gets the same content.
    header: Vec<String>,
    extras: ContentBuilder,
    seed: Option<u64>,
    first_knobs: Vec<Setting>,
    state: Mutex<State>,
    has_changed: Condvar,
}

struct State {
    /// A scenario with nothing but the header.
    base: Scenario,
    /// The last one that needed other content.
    other: Option<Scenario>,
    /// Why the files as they are now don't load.
    mistakes: Value,
    /// How often the rules have been loaded anew, and how often anything has changed.
    loads: u64,
    changes: u64,
}

impl Workspace {
    pub fn open(args: &Args, common: &Common) -> Result<Self, Failure> {
        let disk = Disk::watched([]);
        let extras = common.extras_without_knobs().on_disk(disk.clone()).annotated();
        if let Some(lost) = args.paths.iter().find(|path| !path.exists()) {
            return Err(Failure::call(format!("there is no file or folder \"{}\"", lost.display())));
        }
        let named: Vec<_> = args.paths.iter().filter(|path| !is_scenario(path)).cloned().collect();
        let resources = paths_or_project(&named, &extras)?;
        let folder = real(".".as_ref());
        // All that has been read so far is brisance.toml.
        let roots = args.paths.iter().chain(&resources).map(|path| root_of(path)).chain(disk.visited());
        let disk = disk.within(&roots.chain([folder.clone()]).collect::<Vec<_>>());
        let extras = extras.on_disk(disk.clone());

        let mut basis = Basis::default().with("--seed", common.seed).with("--mod", &common.features);
        basis = basis.with("", common.keep_going.then_some("--keep-going"));
        let mut header = match named.is_empty() && !resources.is_empty() {
            true => vec!["{resources}".to_owned()],
            false => {
                naming(&named, &args.dialect.into_iter().fold(extras.clone(), ContentBuilder::dialect), &mut basis)?
            }
        };
        header.extend(args.dialect.map(|dialect| format!("{{dialect {dialect}}}")));
        header.extend(common.features.iter().map(|feature| format!("{{mod \"{feature}\"}}")));
        header.extend(common.seed.map(|seed| format!("{{seed {seed}}}")));
        let load = |header: &[String]| Scenario::parse(SCRATCH, &scenario_of(header), &extras);
        // A folder may hold nothing but scenarios.
        let base = match (!args.library && !resources.is_empty()).then(|| load(&header)).transpose()? {
            Some(base) if !base.content().rules().patterns.is_empty() => base,
            _ => {
                header.insert(0, "{library}".to_owned());
                load(&header)?
            }
        };
        basis.warn(base.warnings());

        let state = State { base, other: None, mistakes: json!([]), loads: 0, changes: 0 };
        Ok(Self {
            folder,
            paths: if named.is_empty() { [&args.paths[..], &resources].concat() } else { args.paths.clone() },
            disk,
            basis,
            header,
            extras,
            seed: common.seed,
            first_knobs: common.knobs.clone(),
            state: Mutex::new(state),
            has_changed: Condvar::new(),
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn content(&self) -> Content {
        self.state().base.content().clone()
    }

    pub fn uses_library(&self) -> bool {
        self.header[0] == "{library}"
    }

    pub fn seed_of(&self, scenario: &Scenario) -> u64 {
        self.seed.unwrap_or(scenario.seed())
    }

    /// A scenario on this content, with those blocks.
    pub fn sheet_of(&self, blocks: &[String]) -> Sheet {
        Sheet { path: SCRATCH.into(), text: scenario_of(&[&self.header, blocks].concat()), knobs: Vec::new() }
    }

    /// Reads the rules again only if it has to.
    pub fn load(&self, Sheet { path, text, knobs }: &Sheet) -> Result<Scenario, brisance::Error> {
        if !knobs.is_empty() {
            let extras = knobs.iter().fold(self.extras.clone(), |extras, (name, value)| extras.knob(name, value));
            return Scenario::parse(path, text, &extras);
        }
        let (loaded, changes) = {
            let state = self.state();
            ([Some(state.base.clone()), state.other.clone()], state.changes)
        };
        loaded.iter().flatten().find_map(|scenario| scenario.restage(path, text)).unwrap_or_else(|| {
            let scenario = Scenario::parse(path, text, &self.extras)?;
            let mut state = self.state();
            state.other = (state.changes == changes).then(|| scenario.clone());
            Ok(scenario)
        })
    }

    /// A real mod has errors that bear on nothing much, so only a new one keeps the old state.
    pub fn reload(&self) {
        let gist = |error: &Diagnostic| (error.message().to_owned(), error.location().map(|at| at.0.to_owned()));
        let known: HashSet<_> = self.content().errors().iter().map(gist).collect();
        let loaded = Scenario::parse(SCRATCH, &scenario_of(&self.header), &self.extras);
        let mistakes = match &loaded {
            Ok(base) => faults_json(base.content().errors().iter().filter(|error| !known.contains(&gist(error)))),
            Err(error) => failure_json(&error.clone().into()),
        };
        let mut state = self.state();
        if let Some(base) = loaded.ok().filter(|_| mistakes == json!([])) {
            (state.base, state.other) = (base, None);
            state.loads += 1;
        }
        state.mistakes = mistakes;
        drop(state);
        self.note_change();
    }

    pub fn note_change(&self) {
        self.state().changes += 1;
        self.has_changed.notify_all();
    }

    /// Until the page goes away.
    pub fn tell_changes(&self, reply: &Reply) {
        let mut told = None;
        while reply.go_on().is_ok() {
            let is_old = |state: &mut State| told == Some(state.changes);
            let waited = self.has_changed.wait_timeout_while(self.state(), Duration::from_secs(1), is_old);
            let (state, _) = waited.unwrap_or_else(PoisonError::into_inner);
            if told.replace(state.changes) != told {
                let news = self.news(&state);
                drop(state);
                reply.send(&news);
            }
        }
    }

    fn news(&self, state: &State) -> Value {
        json!({
            "folder": self.folder.to_string_lossy(),
            "sources": self.paths.iter().map(|path| spelt(path)).collect::<Vec<_>>(),
            "dialect": state.base.content().dialect().name(),
            "blank": self.sheet_of(&[]).text,
            "first": self.paths.iter().find(|path| is_scenario(path)).map(|path| spelt(path)),
            "knobs": self.first_knobs,
            "loads": state.loads,
            "mistakes": state.mistakes,
        })
    }
}

/// The folder that naming `path` opens to the workbench. A mod's `mod.info` and patches lie beside its `resource`.
fn root_of(path: &Path) -> PathBuf {
    let path = real(path);
    let is_inner = path.is_file() || path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("resource"));
    path.parent().filter(|_| is_inner).unwrap_or(&path).to_owned()
}

/// The blocks that name `paths`. A command sorts mods as the game does, and a scenario doesn't, so they come sorted.
fn naming(paths: &[PathBuf], extras: &ContentBuilder, basis: &mut Basis) -> Result<Vec<String>, Failure> {
    let is_pak = |path: &Path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("pak"));
    let (resources, rules): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| path.is_dir() || is_pak(path));
    let sources = sources(&resources, extras);
    let (resources, warnings) = sources.mounted_paths()?;
    basis.warn(&warnings);
    let block = |key: &str, paths: Vec<&Path>| {
        let names: String = paths.iter().map(|path| format!(" \"{}\"", spelt(path))).collect();
        (!paths.is_empty()).then(|| format!("{{{key}{names}}}"))
    };
    let rules = rules.iter().map(PathBuf::as_path).collect();
    Ok([block("resources", resources), block("rules", rules)].into_iter().flatten().collect())
}

fn scenario_of(blocks: &[String]) -> String {
    format!("{{scenario{}}}\n", blocks.iter().map(|block| format!("\n  {block}")).collect::<String>())
}
