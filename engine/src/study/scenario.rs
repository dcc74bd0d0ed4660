//! A scenario, loaded and ready to run any number of times.

use std::path::Path;
use std::sync::Arc;

use brisance_rules::sdl::{Macro, Node, Reader, Tree};
use brisance_rules::source::{Diagnostics, File};
use brisance_rules::vocabulary::Action;
use xxhash_rust::xxh3::Xxh3;

use super::restage::Foundation;
use super::{Report, Run, bearing, soundness};
use crate::content::Loaded;
use crate::formats::{level, scenario};
use crate::model::{Measure, Script};
use crate::{Content, ContentBuilder, Diagnostic, Error};

/// A `.scn` file with all the rules and kinds that it names. Cloning it is cheap.
///
/// ```
/// let text = r#"{scenario
///     {place "man" "soldier" {position 2 0 0}}
///     {at 0 {detonate "grenade" position 0 0 0}}
///     {expect "man" dead}}"#;
/// let scenario = brisance::Scenario::parse("grenade.scn", text, &Default::default())?;
/// assert!(scenario.run(scenario.seed())?.failures().is_empty());
/// # Ok::<(), brisance::Error>(())
/// ```
#[derive(Clone)]
pub struct Scenario {
    pub(crate) content: Content,
    pub(crate) script: Arc<Script>,
    /// A hash of its text, but for its paths and its duration.
    pub(super) identity: u64,
    /// Those that its own text calls.
    pub(super) macros: Arc<[Macro]>,
    pub(super) warnings: Arc<[Diagnostic]>,
    pub(super) foundation: Option<Arc<Foundation>>,
}

impl Scenario {
    /// Each measure's label, and what it is counted in.
    pub fn units(&self) -> Vec<(&'static str, &'static str)> {
        let unit = |measure: &Measure| match measure {
            Measure::Count => "entities",
            Measure::Share => "share",
            Measure::Time => "s",
            Measure::Hits => "hits",
        };
        self.script.measures.iter().map(|(label, measure, _)| (label.as_str(), unit(measure))).collect()
    }
    /// Reads a scenario. `extras` are laid over what it names: further resources, features, knobs
    /// and host's words. An error holds every fault that was found.
    pub fn load(path: impl AsRef<Path>, extras: &ContentBuilder) -> Result<Self, Error> {
        Self::finish(|diagnostics| Self::read(path.as_ref(), None, extras, diagnostics))
    }

    /// The same with `text` in place of the file's contents.
    pub fn parse(path: impl AsRef<Path>, text: &str, extras: &ContentBuilder) -> Result<Self, Error> {
        Self::finish(|diagnostics| Self::read(path.as_ref(), Some(text), extras, diagnostics))
    }

    fn finish(read: impl FnOnce(&mut Diagnostics) -> Option<Self>) -> Result<Self, Error> {
        let mut diagnostics = Diagnostics::default();
        let scenario = read(&mut diagnostics);
        let Some(mut scenario) = scenario else { return Err(Error::new(diagnostics)) };
        let loaded = Arc::get_mut(&mut scenario.content.0).expect("nothing else has it yet");
        loaded.warnings = judge(&scenario.script, loaded, diagnostics)?;
        scenario.warnings = loaded.warnings.as_slice().into();
        Ok(scenario)
    }

    /// Reads as much as it can, whatever the faults. The errors that are confined to other files' patterns, kinds and rounds
    /// are left to the caller.
    pub(super) fn read(
        path: &Path,
        text: Option<&str>,
        extras: &ContentBuilder,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let file = File::Disk(path.to_owned());
        let bare_level = text.is_none().then(|| scenario_for_level(path)).flatten();
        let text = text.or(bare_level.as_deref());
        let read = |reader: &Reader, diagnostics: &mut Diagnostics| -> Option<Tree> {
            let tree = match text {
                Some(text) => Ok(reader.read_text(&file, text, diagnostics)),
                None => reader.read(&file, diagnostics),
            };
            diagnostics.accept(tree)
        };
        // The file says where the resources are and which features are on, and may itself depend on both.
        let mut first_faults = Diagnostics::default();
        let first = read(&extras.fresh().bare_reader(), &mut first_faults);
        let first = first.filter(|_| !first_faults.has_passed_limit());
        let Some(root) = first.as_ref().and_then(|tree| scenario::root(tree, &mut first_faults)) else {
            diagnostics.extend(first_faults);
            return None;
        };
        let mut of_mounting = Diagnostics::default();
        let header = scenario::header(root, &extras.bare_reader().resources, &mut of_mounting);
        let builder = extras.over(sources(header)).fresh();
        let reader = builder.reader(&mut of_mounting);
        let is_mounted = of_mounting.as_slice().iter().all(|fault| !fault.is_error() || fault.code == "bad-argument");
        diagnostics.extend(of_mounting);
        // Without its resources, all that it names would be unknown too.
        if !is_mounted {
            return None;
        }
        let tree = read(&reader, diagnostics).filter(|_| !diagnostics.has_passed_limit())?;
        let root = scenario::root(&tree, diagnostics)?;

        let mut loaded = builder.load_with(reader, Some(root.rest()), diagnostics);
        let foundation = Foundation::of(path, root, diagnostics).filter(|_| loaded.knobs.is_empty());
        let mut script = scenario::script(root, &mut loaded.catalog, &loaded.host.words, diagnostics);
        if root.child("states").is_none() && loaded.changes_state(&script) {
            let folders = ["data", "states", "."].map(|folder| file.sibling(folder));
            let files = folders.iter().rev().flat_map(|folder| folder.grandchildren(&Default::default())).collect();
            level::read_states(files, &mut loaded.catalog, diagnostics);
        }
        loaded.seal();
        loaded.knobs.iter().for_each(|turned| turned.set_joint(&mut script.placements));
        soundness::check(&script, &loaded, diagnostics);
        if loaded.keeps_going {
            leave_out_unknown_rounds(&mut script, &loaded);
        }
        loaded.check_knobs(false, diagnostics);
        Some(Self {
            identity: identity(root, &script),
            macros: tree.recipe().macros.into(),
            warnings: Arc::default(),
            foundation: foundation.filter(|_| !loaded.changes_state(&script)).map(Arc::new),
            content: Content(Arc::new(loaded)),
            script: Arc::new(script),
        })
    }

    /// Its rules, kinds and rounds.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// What loading had doubts about.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Those among the warnings that tell of something missing or faulty that was left out.
    pub fn left_out(&self) -> impl Iterator<Item = &Diagnostic> {
        self.warnings.iter().filter(|warning| warning.is_left_out())
    }

    /// The seed that the file gives, or 1.
    pub fn seed(&self) -> u64 {
        self.script.settings.seed
    }

    /// The same for the same scenario and content, wherever their files lie.
    pub fn hash(&self) -> u64 {
        let own = [self.identity, self.script.duration.to_bits()].map(u64::to_le_bytes);
        xxhash_rust::xxh3::xxh3_64_with_seed(own.as_flattened(), self.content.hash())
    }

    /// Builds its world, to be stepped tick by tick.
    pub fn start(&self, seed: u64) -> Run {
        Run::new(self, seed)
    }

    /// Takes up the run that [`Run::save`] saved. Since then only the `duration` may have changed.
    pub fn resume(&self, snapshot: &[u8]) -> Result<Run, Error> {
        Run::resume(self, snapshot)
    }

    /// Runs it to its end.
    pub fn run(&self, seed: u64) -> Result<Report, Error> {
        self.start(seed).finish()
    }
}

/// Adds the errors in the rules that can bear on `script`. Returns the warnings, if there are no errors.
pub(super) fn judge(script: &Script, content: &Loaded, mut diagnostics: Diagnostics) -> Result<Vec<Diagnostic>, Error> {
    let bearing = bearing::errors(script, content);
    if content.keeps_going {
        diagnostics.extend(content.confined_errors().cloned());
    } else {
        diagnostics.extend(bearing);
        diagnostics.extend(if diagnostics.has_errors() { None } else { bearing::warning_of_others(content) });
    }
    Error::sift(content.pass_over(diagnostics))
}

pub(super) fn identity(root: Node, script: &Script) -> u64 {
    let mut hasher = Xxh3::new();
    let counts = |block: &Node| !["resources", "rules", "duration"].iter().any(|key| block.has_key(key));
    root.rest().filter(counts).for_each(|block| block.hash_into(&mut |bytes| hasher.update(bytes)));
    script.settings.ground.hash_into(&mut |bytes| hasher.update(bytes));
    hasher.digest()
}

pub(super) fn leave_out_unknown_rounds(script: &mut Script, content: &Loaded) {
    let program = Arc::get_mut(&mut script.program).expect("nothing else has it yet");
    for address in 0..program.code().len() as u32 {
        let round = match program.action(address) {
            Some(Action::Shoot(shoot)) => &shoot.round,
            Some(Action::Detonate { round, .. }) => round,
            _ => continue,
        };
        if content.round(round).value.is_none() {
            program.leave_out(address);
        }
    }
}

/// A maze or a Gothic world runs by itself.
fn scenario_for_level(path: &Path) -> Option<String> {
    let block = match &*path.extension()?.to_str()?.to_lowercase() {
        "pmd" => "maze",
        "zen" => "world",
        _ => return None,
    };
    Some(format!("{{scenario {{{block} \"{}\"}} {{ground none}} {{duration 10}}}}", path.file_name()?.to_str()?))
}

fn sources(header: scenario::Header) -> ContentBuilder {
    let mut builder = if header.uses_library { Content::builder().library() } else { Content::builder() };
    builder = header.dialect.into_iter().fold(builder, ContentBuilder::dialect);
    builder = header.features.iter().fold(builder, |builder, feature| builder.feature(feature));
    builder = header.resources.into_iter().fold(builder, ContentBuilder::layer);
    header.rules.into_iter().fold(builder, |builder, (file, place)| builder.rules_named_at(file, Some(place)))
}
