//! Finding a set of rules among resources and files, and compiling it.

use brisance_rules::compile::{Compiler, HostWords, Pattern, Rules, pattern_name};
use brisance_rules::sdl::{Gap, Node, Nodes, Reader, Tree};
use brisance_rules::source::{Diagnostics, File};
use brisance_rules::vocabulary::Dialect;
use xxhash_rust::xxh3::Xxh3;

use super::game::{self, CLASSIC_RULES, LATER_RULES, LATER_TERRAIN_RULES};
use super::{Catalog, Fields, level, library};

/// Brisance's own addition to a resource folder: kinds and rounds as a scenario writes them.
const OWN_KINDS: &str = "set/entities.set";
const KEYS: &str = "patterns terrains entity round class states materials entities effects";

/// What to compile beside the catalog's resources.
pub struct RuleSources<'a> {
    /// A word of another game is then left out.
    pub keeps_going: bool,
    pub uses_library: bool,
    /// The resources are only there to be included from.
    pub skips_resources: bool,
    /// Files of rules, laid over the resources. Their errors have yet to be reported.
    pub files: &'a [Tree],
    /// A scenario's blocks, laid over all else.
    pub scenario: Option<Nodes<'a>>,
    pub host_words: &'a HostWords,
}

pub struct Rulebook {
    pub entities: Rules,
    pub terrains: Rules,
    /// Of what was read, after expansion: paths, comments and line ends don't count.
    pub hash: u64,
    pub library_hash: u64,
    /// The names of the files that were read, but for the library's.
    pub files: Vec<String>,
}

struct Shelf<'a> {
    compiler: Compiler<'a>,
    catalog: &'a mut Catalog,
    entities: Vec<Pattern>,
    terrains: Vec<Pattern>,
    hasher: Xxh3,
    files: Vec<String>,
}

impl Rulebook {
    /// Also fills `catalog` with the kinds and rounds that it meets. An error within one pattern, kind or round stays
    /// with that, unless it is the scenario's own.
    pub fn load(sources: RuleSources, catalog: &mut Catalog, diagnostics: &mut Diagnostics) -> Self {
        let reader = catalog.reader().clone();
        let is_later = game::has_later_rules(&reader);
        let compiler = Compiler::new(sources.host_words, diagnostics);
        let mut shelf = Shelf {
            compiler,
            catalog,
            entities: Vec::new(),
            terrains: Vec::new(),
            hasher: Xxh3::new(),
            files: Vec::new(),
        };

        let bundled = library::reader(&reader);
        shelf.read(&bundled, if sources.uses_library { &[CLASSIC_RULES, OWN_KINDS] } else { &[library::STAND_INS] });
        shelf.compiler.allow_all_words_so_far();
        library::replacements(&bundled, &shelf.files)
            .for_each(|text| shelf.catalog.ledger().note_bytes(text.as_bytes()));
        shelf.files.clear();
        let library_hash = std::mem::replace(&mut shelf.hasher, Xxh3::with_seed(sources.uses_library.into())).digest();
        shelf.catalog.add_resources();
        let files = reader.resources.under("").into_iter().filter(|path| path.ends_with(".cfg")).map(File::resource);
        level::read_states(files.collect(), shelf.catalog, shelf.compiler.diagnostics());
        if !sources.skips_resources {
            shelf.read(
                &reader,
                if is_later { &[LATER_RULES, LATER_TERRAIN_RULES, OWN_KINDS] } else { &[CLASSIC_RULES, OWN_KINDS] },
            );
        }
        let has_game = is_later && !sources.skips_resources;
        let of_game = || game::under_mods(&reader).unwrap_or_else(|| shelf.compiler.likeliest_game());
        let dialect = reader.game.or_else(|| has_game.then(of_game));
        sources.files.iter().for_each(|tree| shelf.take_file(tree));

        let is_later = is_later || sources.files.iter().flat_map(Tree::roots).any(|root| root.has_key("entities"));
        let dialect =
            dialect.unwrap_or_else(|| if is_later { shelf.compiler.likeliest_game() } else { Dialect::Classic });
        shelf.take_scenario(sources.scenario, dialect, sources.keeps_going);
        shelf.hasher.update(dialect.name().as_bytes());

        let Shelf { compiler, entities, terrains, hasher, files, .. } = shelf;
        let program = compiler.finish(dialect);
        let [entities, terrains] =
            [entities, terrains].map(|patterns| Rules { dialect, program: program.clone(), patterns });
        diagnostics.extend(entities.ignored_parameters().filter(|warning| !library::holds(warning)));
        Self { entities, terrains, hash: hasher.digest(), library_hash, files }
    }
}

impl Shelf<'_> {
    fn read(&mut self, reader: &Reader, paths: &[&str]) {
        for path in paths.iter().filter(|path| reader.resources.contains(path)) {
            let tree = reader.read_with_gaps(&[], &File::resource(path), self.compiler.diagnostics());
            if let Some(tree) = self.compiler.diagnostics().accept(tree) {
                self.take_file(&tree);
            }
        }
    }

    /// A file of rules may also be bare patterns, as an included one is.
    fn take_file(&mut self, tree: &Tree) {
        self.files.extend(tree.files().map(|(name, _)| name.to_owned()));
        let general = tree.gaps().filter(|&gap| !is_confined(gap));
        self.compiler.diagnostics().extend(general.map(|gap| gap.error().clone()));
        let is_pattern = |root: &Node| root.head().is_some_and(|head| head.string().is_some());
        if tree.roots().next().as_ref().is_some_and(is_pattern) {
            tree.roots().for_each(|root| root.hash_into(&mut |bytes| self.hasher.update(bytes)));
            self.entities.extend(self.compiler.patterns(tree.roots()));
        } else {
            Fields::own(self.compiler.diagnostics()).only(tree.roots(), "a file of rules", KEYS);
            self.take(tree.roots());
        }
    }

    /// A scenario's author is told at once of every error in it.
    fn take_scenario(&mut self, blocks: Option<Nodes>, dialect: Dialect, keeps_going: bool) {
        let (entities, terrains, definitions) =
            (self.entities.len(), self.terrains.len(), self.catalog.definition_count());
        blocks.into_iter().for_each(|blocks| self.take(blocks));
        self.compiler.refuse_foreign_words(dialect, self.entities.iter_mut().chain(&mut self.terrains), keeps_going);
        let own = self.entities[entities..].iter_mut().chain(&mut self.terrains[terrains..]);
        let errors = own.flat_map(|pattern| std::mem::take(&mut pattern.errors));
        self.compiler.diagnostics().extend(errors.chain(self.catalog.take_errors_from(definitions)));
    }

    fn take(&mut self, blocks: Nodes) {
        for block in blocks.clone() {
            match &*block.key() {
                "materials" | "terrains"
                    if self.catalog.sets.read(block, &mut Fields::own(self.compiler.diagnostics())) => {}
                "patterns" | "entities" => self.entities.extend(self.compiler.patterns(block.rest())),
                "terrains" | "effects" => self.terrains.extend(self.compiler.patterns(block.rest())),
                "entity" | "round" | "class" => {}
                _ => continue,
            }
            block.hash_into(&mut |bytes| self.hasher.update(bytes));
        }
        self.catalog.define(blocks, self.compiler.diagnostics());
    }
}

/// Whether it lies within one pattern, kind or round.
fn is_confined(gap: Gap) -> bool {
    let mut surroundings = gap.surroundings();
    let Some(root) = surroundings.next() else { return false };
    match &*root.key() {
        "entity" | "round" => root.rest().next().is_some_and(|name| name.name().is_some()),
        "patterns" | "entities" | "effects" => surroundings.next().and_then(pattern_name).is_some(),
        _ => false,
    }
}
