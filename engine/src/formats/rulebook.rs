//! Finding a set of rules among resources and files, and compiling it.

use brisance_rules::compile::{Compiler, HostWords, Pattern, Rules};
use brisance_rules::sdl::{Node, Nodes, Tree};
use brisance_rules::source::{Diagnostics, File};
use brisance_rules::vocabulary::Dialect;
use xxhash_rust::xxh3::Xxh3;

use super::{Catalog, Fields, level, library};

const CLASSIC_RULES: &str = "set/interaction.set";
const LATER_RULES: &str = "set/interaction_entity/entity.set";
const LATER_TERRAIN_RULES: &str = "set/interaction_terrain/effects.set";
/// Brisance's own addition to a resource folder: kinds and rounds as a scenario writes them.
const OWN_KINDS: &str = "set/entities.set";
const KEYS: &str = "patterns terrains entity round class states materials entities effects";

/// What to compile beside the catalog's resources.
pub struct RuleSources<'a> {
    pub dialect: Option<Dialect>,
    pub uses_library: bool,
    /// The resources are only there to be included from.
    pub skips_resources: bool,
    /// Files of rules, laid over the resources.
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
    /// Also fills `catalog` with the kinds, rounds and tables that it meets.
    pub fn load(sources: RuleSources, catalog: &mut Catalog, diagnostics: &mut Diagnostics) -> Self {
        let has = |path| catalog.reader().resources.contains(path);
        let is_later =
            has(LATER_RULES) && !(has(CLASSIC_RULES) && sources.dialect.is_none_or(|d| d == Dialect::Classic));
        let compiler = Compiler::new(sources.host_words, diagnostics);
        let mut shelf = Shelf {
            compiler,
            catalog,
            entities: Vec::new(),
            terrains: Vec::new(),
            hasher: Xxh3::new(),
            files: Vec::new(),
        };

        let bundled = library::reader(shelf.catalog.reader());
        if sources.uses_library {
            shelf.catalog.sets.load(&bundled, shelf.compiler.diagnostics());
        }
        let reader = shelf.catalog.reader().clone();
        shelf.catalog.sets.load(&reader, shelf.compiler.diagnostics());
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
        sources.files.iter().for_each(|tree| shelf.take_file(tree));

        let is_later = is_later || sources.files.iter().flat_map(Tree::roots).any(|root| root.has_key("entities"));
        let told = if shelf.compiler.has_seen_goh() { Dialect::Goh } else { Dialect::As2 };
        let dialect = sources.dialect.unwrap_or(if is_later { told } else { Dialect::Classic });
        sources.scenario.into_iter().for_each(|blocks| shelf.take(blocks));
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
    fn read(&mut self, reader: &brisance_rules::sdl::Reader, paths: &[&str]) {
        for path in paths.iter().filter(|path| reader.resources.contains(path)) {
            let tree = reader.read(&File::resource(path), self.compiler.diagnostics());
            if let Some(tree) = self.compiler.diagnostics().accept(tree) {
                self.take_file(&tree);
            }
        }
    }

    /// A file of rules may also be bare patterns, as an included one is.
    fn take_file(&mut self, tree: &Tree) {
        self.files.extend(tree.files().map(|(name, _)| name.to_owned()));
        let is_pattern = |root: &Node| root.head().is_some_and(|head| head.string().is_some());
        if tree.roots().next().as_ref().is_some_and(is_pattern) {
            tree.roots().for_each(|root| root.hash_into(&mut |bytes| self.hasher.update(bytes)));
            self.entities.extend(self.compiler.patterns(tree.roots()));
        } else {
            Fields::own(self.compiler.diagnostics()).only(tree.roots(), "a file of rules", KEYS);
            self.take(tree.roots());
        }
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
