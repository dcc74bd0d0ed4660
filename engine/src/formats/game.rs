//! Which game a set of resources is of. The base game's own files decide, whatever its mods bring.

use brisance_rules::compile::{Compiler, HostWords};
use brisance_rules::sdl::Reader;
use brisance_rules::source::{Diagnostics, File, Resources};
use brisance_rules::vocabulary::Dialect;

pub const CLASSIC_RULES: &str = "set/interaction.set";
pub const LATER_RULES: &str = "set/interaction_entity/entity.set";
pub const LATER_TERRAIN_RULES: &str = "set/interaction_terrain/effects.set";

/// The resources as the base game has them; `None` if nothing lies over it.
fn base(resources: &Resources) -> Option<Resources> {
    resources.as_left_by(resources.first_layer_with(&[CLASSIC_RULES, LATER_RULES])?)
}

/// Whether the rules to read are those of a later game.
pub fn has_later_rules(reader: &Reader) -> bool {
    let [classic, later] = [CLASSIC_RULES, LATER_RULES].map(|root| reader.resources.first_layer_with(&[root]));
    let is_classic_first = reader.resources.contains(CLASSIC_RULES) && classic <= later;
    let takes_classic = reader.game.map_or(is_classic_first, |game| game == Dialect::Classic);
    reader.resources.contains(LATER_RULES) && !(takes_classic && reader.resources.contains(CLASSIC_RULES))
}

/// The later game that the base game's words tell of, if mods lie over it.
pub fn under_mods(reader: &Reader) -> Option<Dialect> {
    base(&reader.resources).map(by_words)
}

/// Remembers the answer while mods are being mounted, since finding it takes compiling the game's rules.
#[derive(Default)]
pub struct BaseGame(Option<Dialect>);

impl BaseGame {
    /// Of the resources that are mounted so far.
    pub fn is_goh(&mut self, reader: &Reader) -> bool {
        if reader.game.is_none() && self.0.is_none() && has_later_rules(reader) {
            let resources = base(&reader.resources).unwrap_or_else(|| reader.resources.clone());
            self.0 = Some(by_words(resources));
        }
        reader.game.or(self.0) == Some(Dialect::Goh)
    }
}

fn by_words(resources: Resources) -> Dialect {
    let reader = Reader { resources, ..Reader::default() };
    let (host_words, mut faults) = (HostWords::default(), Diagnostics::default());
    let roots = [LATER_RULES, LATER_TERRAIN_RULES].map(|path| reader.read(&File::resource(path), &mut faults));
    let mut compiler = Compiler::new(&host_words, &mut faults);
    roots.iter().flatten().flat_map(|tree| tree.roots()).for_each(|root| _ = compiler.patterns(root.rest()));
    compiler.likeliest_game()
}
