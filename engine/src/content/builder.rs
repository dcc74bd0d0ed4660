//! Saying what to load, and loading it.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::compile::HostWord;
use brisance_rules::sdl::{Node, Nodes, Reader, Tree};
use brisance_rules::source::{Diagnostic, Diagnostics, Disk, File, Place};
use brisance_rules::vocabulary::{ACTIONS, Args, CONDITIONS, Dialect, Grammar};

use super::{Content, HostVocabulary, KindDef, Loaded, Turned};
use crate::Error;
use crate::formats::install::{self, Layer};
use crate::formats::{Catalog, RuleSources, Rulebook, library};
use crate::model::{BlastModel, Knob, Laws};

/// Collects what a [`Content`] is loaded from. It can be kept, to load again after an edit.
#[derive(Clone, Default)]
pub struct ContentBuilder {
    layers: Vec<Layer>,
    rules: Vec<(File, Option<String>, Option<Place>)>,
    uses_library: bool,
    skips_resources: bool,
    keeps_going: bool,
    is_on_demand: bool,
    dialect: Option<Dialect>,
    features: Vec<String>,
    knobs: Vec<Turned>,
    kinds: Vec<KindDef>,
    host: HostVocabulary,
    faults: Vec<Diagnostic>,
    disk: Disk,
}

impl ContentBuilder {
    /// Takes the bundled rules, entities and rounds, under all others.
    pub fn library(mut self) -> Self {
        self.uses_library = true;
        self
    }

    /// Lays a game's or a mod's folder, or a `.pak` file, over the resources so far.
    pub fn resources(self, path: impl AsRef<Path>) -> Self {
        self.layer(Layer::Disk { path: path.as_ref().to_owned(), place: None, is_sorted_by_game: false })
    }

    /// The same for a mod in a player's list, which is sorted among the others by its `mod.info` as the game does it.
    pub fn active_mod(self, path: impl AsRef<Path>) -> Self {
        self.layer(Layer::Disk { path: path.as_ref().to_owned(), place: None, is_sorted_by_game: true })
    }

    /// Lays one file over the resources, at a path such as `set/interaction.set`.
    pub fn file(mut self, path: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.layers.push(Layer::Memory(path.to_owned(), bytes.as_ref().into()));
        self
    }

    /// Reads a file of `{patterns}`, `{terrains}`, `{materials}`, `{entity}` and `{round}` blocks,
    /// after the resources.
    pub fn rules(self, path: impl AsRef<Path>) -> Self {
        self.rules_named_at(File::Disk(path.as_ref().to_owned()), None)
    }

    /// The same from memory. Messages call the text `name`.
    pub fn sdl(mut self, name: &str, text: &str) -> Self {
        self.rules.push((File::resource(name), Some(text.to_owned()), None));
        self
    }

    /// Defines a kind of entity in code, over all that are read.
    pub fn kind(mut self, kind: KindDef) -> Self {
        self.kinds.push(kind);
        self
    }

    /// Sets the dialect, which is otherwise told from the files.
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = Some(dialect);
        self
    }

    /// Switches on what the files have inside `(mod "name" ...)`.
    pub fn feature(mut self, name: &str) -> Self {
        self.features.push(name.to_owned());
        self
    }

    /// Changes one value without editing a file, as `--set NAME=VALUE` does.
    pub fn knob(mut self, name: &str, value: impl ToString) -> Self {
        self.knobs.retain(|turned| turned.knob.name != name);
        match Knob::new(name, &value.to_string()) {
            Ok(knob) => self.knobs.push(Turned::new(knob)),
            Err(why) => self.faults.push(Diagnostic::error("bad-knob", why)),
        }
        self
    }

    /// Leaves out what doesn't compile or can't be found, as `--keep-going` does. [`Content::left_out`] lists it.
    ///
    /// ```
    /// let rules = r#"{patterns {"crate" {on blast_hit {explod} {delete}}}}"#;
    /// let content = brisance::Content::builder().sdl("crates.set", rules).keep_going().load()?;
    /// assert_eq!(content.left_out().count(), 1);
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn keep_going(self) -> Self {
        Self { keeps_going: true, ..self }
    }

    /// Reads and compiles it all. An error holds every fault that was found.
    pub fn load(&self) -> Result<Content, Error> {
        let mut diagnostics = Diagnostics::default();
        let builder = self.fresh();
        let reader = builder.reader(&mut diagnostics);
        Error::sift(diagnostics.clone())?;
        let mut loaded = builder.load_with(reader, None, &mut diagnostics);
        if !self.is_on_demand || self.keeps_going {
            diagnostics.extend(loaded.confined_errors().cloned());
        }
        loaded.seal();
        loaded.check_knobs(true, &mut diagnostics);
        loaded.warnings = Error::sift(loaded.pass_over(diagnostics))?;
        Ok(Content(Arc::new(loaded)))
    }

    /// Keeps the text of the rules, for lints and explanations.
    pub fn annotated(mut self) -> Self {
        self.host.words.annotates = true;
        self
    }

    /// Reads files through `disk`, which lists what was read, and can stand an editor's unsaved text in for a file.
    pub fn on_disk(self, disk: Disk) -> Self {
        Self { disk, ..self }
    }

    /// An error in the rules then doesn't stop loading, but only the use of a kind that it can bear on.
    pub fn on_demand(self) -> Self {
        Self { is_on_demand: true, ..self }
    }

    /// The folders and archives that it names, in the order in which they are mounted, without the mods that the game
    /// would drop. A scenario that names them so gets the same files. The warnings of mounting come with them.
    pub fn mounted_paths(&self) -> Result<(Vec<&Path>, Vec<crate::Diagnostic>), Error> {
        let mut diagnostics = Diagnostics::default();
        let order = install::mount(&self.layers, self.dialect, &mut self.bare_reader(), &mut diagnostics);
        let path = |index: usize| match &self.layers[index] {
            Layer::Disk { path, .. } => Some(path.as_path()),
            Layer::Memory(..) => None,
        };
        Ok((order.into_iter().filter_map(path).collect(), Error::sift(diagnostics)?))
    }

    pub(crate) fn layer(mut self, layer: Layer) -> Self {
        self.layers.push(layer);
        self
    }

    pub(crate) fn rules_named_at(mut self, file: File, place: Option<Place>) -> Self {
        self.rules.push((file, None, place));
        self
    }

    pub(crate) fn without_rules_of_resources(self) -> Self {
        Self { skips_resources: true, ..self }
    }

    /// Puts a scenario's own sources under those of this builder.
    pub(crate) fn over(&self, base: Self) -> Self {
        Self {
            layers: base.layers.into_iter().chain(self.layers.iter().cloned()).collect(),
            rules: base.rules.into_iter().chain(self.rules.iter().cloned()).collect(),
            features: base.features.into_iter().chain(self.features.iter().cloned()).collect(),
            uses_library: base.uses_library || self.uses_library,
            dialect: self.dialect.or(base.dialect),
            ..self.clone()
        }
    }

    /// A copy whose knobs have met nothing yet.
    pub(crate) fn fresh(&self) -> Self {
        Self { knobs: self.knobs.iter().map(|turned| Turned::new(turned.knob.clone())).collect(), ..self.clone() }
    }

    pub(crate) fn host_word(
        mut self,
        is_action: bool,
        name: &str,
        grammar: &str,
        effect: Arc<dyn Any + Send + Sync>,
    ) -> Self {
        let HostVocabulary { words, conditions, actions, .. } = &mut self.host;
        let (is_taken, words, effects) = match is_action {
            true => (ACTIONS.find(name).is_some(), &mut words.actions, actions),
            false => (CONDITIONS.find(name).is_some(), &mut words.conditions, conditions),
        };
        let fault = match Grammar::new(grammar) {
            _ if is_taken || words.iter().any(|word| word.name == name.into()) => format!("the word `{name}` is taken"),
            None => format!("`{grammar}` is no grammar, so the word `{name}` can't be added"),
            Some(grammar) => {
                words.push(HostWord { name: name.into(), grammar });
                effects.push(effect);
                return self;
            }
        };
        self.faults.push(Diagnostic::error("bad-host-word", fault));
        self
    }

    pub(crate) fn host_class(mut self, name: &str, make: Arc<dyn Any + Send + Sync>) -> Self {
        self.host.classes.push((name.into(), make));
        self
    }

    /// With the features and the knobs, but no resources.
    pub(crate) fn bare_reader(&self) -> Reader {
        let overrides = self.knobs.iter().filter_map(|turned| turned.replacement.clone()).collect();
        let mut reader = Reader { features: self.features.clone(), overrides, ..Reader::default() };
        reader.resources.disk = self.disk.clone();
        reader
    }

    pub(crate) fn reader(&self, diagnostics: &mut Diagnostics) -> Reader {
        let mut reader = self.bare_reader();
        install::mount(&self.layers, self.dialect, &mut reader, diagnostics);
        reader
    }

    /// Loads what it can, whatever the faults. `scenario` holds further patterns, kinds and rounds. The errors that are
    /// confined to one pattern, kind or round of other files are left to [`Loaded::confined_errors`].
    pub(crate) fn load_with(&self, reader: Reader, scenario: Option<Nodes>, diagnostics: &mut Diagnostics) -> Loaded {
        diagnostics.extend(self.faults.iter().cloned());
        let files = self.read_rule_files(&reader, diagnostics);
        let mut catalog = Catalog::new(reader.clone());
        if self.uses_library {
            catalog.sets.load(&library::reader(&reader), diagnostics);
        }
        catalog.sets.load(&reader, diagnostics);
        let placed = scenario.clone().map(placed_kinds).unwrap_or_default();
        let Self { keeps_going, uses_library, skips_resources, .. } = *self;
        let sources = RuleSources {
            keeps_going,
            uses_library,
            skips_resources,
            files: &files,
            scenario,
            host_words: &self.host.words,
        };
        let mut of_rules = Diagnostics::default();
        let Rulebook { entities: mut rules, terrains: mut terrain_rules, mut hash, library_hash, files } =
            Rulebook::load(sources, &mut catalog, &mut of_rules);
        let waits = |fault: &Diagnostic| self.is_on_demand && !keeps_going && fault.is_error();
        let (general_errors, others): (_, Vec<_>) = of_rules.into_iter().partition(waits);
        diagnostics.extend(others);
        for definition in &self.kinds {
            hash = xxhash_rust::xxh3::xxh3_64_with_seed(format!("{definition:?}").as_bytes(), hash);
            if let Some(kind) = definition.build(&catalog, diagnostics) {
                catalog.add_kind(kind);
            }
        }
        let mut knobs = self.knobs.clone();
        knobs.iter_mut().for_each(|turned| turned.resolve(&placed, &rules));
        knobs.iter().for_each(|turned| turned.set_parameter([&mut rules, &mut terrain_rules]));
        let mut laws = Laws::of(rules.dialect);
        laws.blast_to_armor = catalog.sets.blast_to_armor.unwrap_or(laws.blast_to_armor);
        if let Some(shares) = catalog.sets.blast_harm_shares.as_ref().filter(|_| laws.blast_harm.is_some()) {
            laws.blast_harm_to_players = Laws::blast_harm(shares);
            laws.blast_harm = Some(Laws::blast_harm(shares));
        }
        let (warnings, identities, blueprints, preloaded, rounds, linkages, shards, events) = Default::default();

        Loaded {
            rules,
            terrain_rules,
            laws,
            blast_model: if uses_library { BlastModel::Wave } else { BlastModel::Line },
            catalog,
            host: self.host.clone(),
            keeps_going,
            general_errors,
            knobs,
            warnings,
            files,
            rules_hash: hash,
            library_hash,
            files_hash: 0,
            identities,
            blueprints,
            preloaded,
            rounds,
            linkages,
            shards,
            events,
        }
    }

    fn read_rule_files(&self, reader: &Reader, diagnostics: &mut Diagnostics) -> Vec<Tree> {
        let read = |(file, text, place): &(File, Option<String>, Option<Place>)| {
            let tree = match text {
                Some(text) => Ok(reader.read_text_with_gaps(file, text, diagnostics)),
                None => reader.read_with_gaps(&[], file, diagnostics),
            };
            diagnostics.accept(tree.map_err(|fault| Diagnostic::from(fault).at(place.clone())))
        };
        self.rules.iter().filter_map(read).collect()
    }
}

/// The name and the kind of each `{place}` among a scenario's blocks.
fn placed_kinds(blocks: Nodes) -> Vec<(Symbol, Symbol)> {
    let in_layers =
        blocks.clone().filter(|block| block.has_key("layer") || block.has_key("class")).flat_map(Node::rest);
    let places = blocks.chain(in_layers).filter(|block| block.has_key("place")).map(Args::of);
    places.filter_map(|args| args.leading(0).zip(args.leading(1))).collect()
}
