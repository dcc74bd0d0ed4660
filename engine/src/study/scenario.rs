//! A scenario, loaded and ready to run any number of times.

use std::path::Path;
use std::sync::Arc;

use brisance_rules::sdl::{Reader, Tree};
use brisance_rules::source::{Diagnostics, File};
use xxhash_rust::xxh3::Xxh3;

use super::{Report, Run, soundness};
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
}

impl Scenario {
    /// Each measure's label, and what it is counted in.
    #[doc(hidden)]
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
        Error::sift(diagnostics)?;
        Ok(scenario.expect("what can't be read leaves an error"))
    }

    /// Reads as much as it can, whatever the faults.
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
        let builder = extras.over(sources(scenario::header(root, diagnostics))).fresh();
        let reader = builder.reader(diagnostics);
        let tree = read(&reader, diagnostics).filter(|_| !diagnostics.has_passed_limit())?;
        let root = scenario::root(&tree, diagnostics)?;

        let mut loaded = builder.load_with(reader, Some(root.rest()), diagnostics);
        let script = scenario::script(root, &mut loaded.catalog, &loaded.host.words, diagnostics);
        if root.child("states").is_none() && loaded.changes_state(&script) {
            let folders = ["data", "states", "."].map(|folder| file.sibling(folder));
            let files = folders.iter().rev().flat_map(|folder| folder.grandchildren(&Default::default())).collect();
            level::read_states(files, &mut loaded.catalog, diagnostics);
        }
        loaded.seal();
        soundness::check(&script, &loaded, diagnostics);
        loaded.check_knobs(false, diagnostics);
        loaded.warnings = Error::new(diagnostics.as_slice().iter().cloned()).diagnostics().to_vec();
        let mut hasher = Xxh3::new();
        let counts = |block: &brisance_rules::sdl::Node| {
            !["resources", "rules", "duration"].iter().any(|key| block.has_key(key))
        };
        root.rest().filter(counts).for_each(|block| block.hash_into(&mut |bytes| hasher.update(bytes)));
        script.settings.ground.hash_into(&mut |bytes| hasher.update(bytes));
        Some(Self { content: Content(Arc::new(loaded)), script: Arc::new(script), identity: hasher.digest() })
    }

    /// Its rules, kinds and rounds.
    pub fn content(&self) -> &Content {
        &self.content
    }

    /// What loading had doubts about.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.content.warnings()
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
    builder = header
        .resources
        .into_iter()
        .fold(builder, |builder, (path, place)| builder.resources_named_at(path, Some(place)));
    header.rules.into_iter().fold(builder, |builder, (file, place)| builder.rules_named_at(file, Some(place)))
}
