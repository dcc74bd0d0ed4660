//! A game's weapons, ammunition and other items: the files under `set/stuff`.

mod figures;

use std::sync::{Arc, OnceLock};

use brisance_rules::sdl::{Node, Reader, Recipe, Tree};
use brisance_rules::source::{Diagnostic, Diagnostics, File, Place, did_you_mean};
use brisance_rules::vocabulary::{Args, RoundName};
use brisance_rules::{Symbol, Tags};

use self::figures::Figures;
use super::round::words;
use super::{Fields, Sets, omissions};
use crate::model::Round;

const ROOT: &str = "set/stuff/";
const NOT_ITEMS: [&str; 7] = [".presets", ".fsm", ".inc", ".ext", ".txt", ".bak", ".pak"];

/// Each file is read when it is first needed.
pub struct Stuff {
    reader: Arc<Reader>,
    files: Vec<StuffFile>,
}

struct StuffFile {
    path: String,
    name: Symbol,
    /// Those of its name: `bullet75.ap.ammo` has three.
    words: Tags,
    read: OnceLock<(Option<Arc<Item>>, Diagnostics)>,
}

#[derive(Clone, Default)]
pub struct Item {
    name: Symbol,
    /// Its own and those that it inherits, without the words of its name.
    tags: Tags,
    is_weapon: bool,
    filling: Option<(Tags, Place)>,
    /// The kind that it is when it lies about.
    pub entity: Option<Symbol>,
    figures: Figures,
    /// Figures that hold for ammunition with those tags.
    parameters: Vec<(Tags, Figures)>,
    recipe: Arc<Recipe>,
}

impl Stuff {
    pub fn new(reader: Arc<Reader>) -> Self {
        let is_item =
            |path: &&str| !path.contains("/_settings/") && !NOT_ITEMS.iter().any(|ending| path.ends_with(ending));
        let file = |path: &str| {
            let name = path.rsplit('/').next().unwrap_or(path);
            StuffFile { path: path.to_owned(), name: name.into(), words: name_words(name), read: OnceLock::new() }
        };
        // The latest layer comes first, so that a mod's item wins over one of the same name elsewhere.
        let files = reader.resources.under(ROOT).into_iter().rev().filter(is_item).map(file).collect();
        Self { reader, files }
    }

    /// The item whose name, or else whose name and tags, have all of `wanted`.
    pub fn find(&self, wanted: &Tags, diagnostics: &mut Diagnostics) -> Option<Arc<Item>> {
        self.item(*self.matching(wanted).first()?, diagnostics)
    }

    /// A weapon's round, or an item by itself. `None` if nothing has that name.
    pub fn round(
        &self,
        name: &RoundName,
        sets: &Sets,
        diagnostics: &mut Diagnostics,
    ) -> Option<Result<Round, Diagnostic>> {
        let named = self.by_name(&name_words(name.name.as_str())).into_iter().filter(|&index| !self.is_pattern(index));
        // One that can't be read may be the weapon, and its fault is then the answer.
        let index = named.min_by_key(|&index| self.peek(index).map_or(1, |item| if item.is_weapon { 0 } else { 2 }))?;
        let item = self.item(index, diagnostics)?;
        if !item.is_weapon {
            return Some(Ok(item.as_round()));
        }
        diagnostics.extend(item.unknown_curve(sets));
        let ammo = self.ammo_of(&item, name.ammo.as_ref()).map(|index| self.item(index, diagnostics));
        ammo.transpose().map(|ammo| ammo.map(|ammo| item.fire(&ammo, sets)))
    }

    fn ammo_of(&self, weapon: &Item, wanted: Option<&Tags>) -> Result<usize, Diagnostic> {
        let all = weapon.filling.as_ref().map(|(filling, _)| self.matching(filling)).unwrap_or_default();
        // Ammunition that can't be read is still known by its name, and its fault is then the answer.
        let has = |&index: &usize, wanted| {
            let tags = self.peek(index).map(|ammo| ammo.all_tags());
            tags.as_ref().unwrap_or(&self.files[index].words).contains_all(wanted)
        };
        let mut fitting: Vec<_> =
            all.iter().copied().filter(|index| wanted.is_none_or(|wanted| has(index, wanted))).collect();
        // `ap` means `bullet75.ap.ammo`, even if other rounds carry that tag too.
        let named = wanted.or(weapon.filling.as_ref().map(|(filling, _)| filling));
        let is_named = |index: &usize| named.is_some_and(|named| self.files[*index].words.contains_all(named));
        if fitting.iter().any(is_named) {
            fitting.retain(is_named);
        }
        let spare_words = |index: usize| self.files[index].words.len();
        let message = match (&*fitting, wanted) {
            (&[only], _) => return Ok(only),
            (&[first, second, ..], _) if spare_words(first) < spare_words(second) => return Ok(first),
            ([], Some(wanted)) => format!("`{}` has no ammunition with the tags \"{wanted}\"", weapon.name),
            ([], None) => format!("`{}` has no ammunition", weapon.name),
            _ => format!("`{}` has several kinds of ammunition: pick one with `ammo \"tags\"`", weapon.name),
        };
        let names: Vec<_> = all.iter().map(|&index| self.files[index].name.as_str()).collect();
        Err(Diagnostic::error("unknown-round", message)
            .help((!names.is_empty()).then(|| format!("it fires: {}", names.join(", ")))))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.files.iter().map(|file| file.name.as_str().trim_end_matches(".weapon"))
    }

    /// Reads every file, and returns how many are items. Each weapon must have ammunition.
    pub fn check(&self, sets: &Sets, diagnostics: &mut Diagnostics) -> usize {
        let items: Vec<_> =
            (0..self.files.len()).rev().filter_map(|index| Some((index, self.item(index, diagnostics)?))).collect();
        for (_, weapon) in items.iter().filter(|(index, item)| item.is_weapon && !self.is_pattern(*index)) {
            let Some((filling, place)) = &weapon.filling else { continue };
            let mut warn = |code, message| diagnostics.push(Diagnostic::warning(code, message).at(place.clone()));
            if self.matching(filling).is_empty() {
                warn(
                    "unknown-item",
                    format!("no item has the tags \"{filling}\", so `{}` has nothing to fire", weapon.name),
                );
            }
            diagnostics.extend(weapon.unknown_curve(sets));
        }
        items.len()
    }

    pub fn arsenal(&self, sets: &Sets, is_wanted: impl Fn(Symbol) -> bool) -> Vec<(RoundName, Round)> {
        let short = |name: Symbol| Symbol::new(name.as_str().trim_end_matches(".weapon"));
        let wanted =
            (0..self.files.len()).filter(|&index| !self.is_pattern(index) && is_wanted(short(self.files[index].name)));
        let items = wanted.filter_map(|index| self.peek(index));
        let rounds_of = |item: Arc<Item>| {
            let name = short(item.name);
            let Some((filling, _)) = item.filling.as_ref().filter(|_| item.is_weapon) else {
                let round = Some(item.as_round())
                    .filter(|round| !round.effects.is_empty() && !item.all_tags().contains("ammo".into()));
                return round.map(|round| (RoundName { name, ammo: None }, round)).into_iter().collect();
            };
            let fired = self.matching(filling).into_iter().filter_map(|index| {
                let own: Tags = self.files[index]
                    .words
                    .iter()
                    .filter(|&word| !filling.contains(word) && word.folded() != "ammo")
                    .collect();
                Some((
                    RoundName { name, ammo: Some(own).filter(|own| !own.is_empty()) },
                    item.fire(&*self.peek(index)?, sets),
                ))
            });
            fired.collect::<Vec<_>>()
        };
        items.flat_map(rounds_of).collect()
    }

    /// Reads a file that lies outside the resources. The errors of `tree` have yet to be reported.
    pub fn check_tree(&self, tree: &Tree, diagnostics: &mut Diagnostics) {
        self.read_tree(tree, Symbol::default(), &mut Vec::new(), diagnostics);
    }

    fn is_pattern(&self, index: usize) -> bool {
        self.files[index].name.as_str().ends_with(".pattern")
    }

    /// The closest names first.
    fn by_name(&self, wanted: &Tags) -> Vec<usize> {
        let mut found: Vec<_> = (0..self.files.len())
            .filter(|&index| !wanted.is_empty() && self.files[index].words.contains_all(wanted))
            .collect();
        found.sort_by_key(|&index| self.files[index].words.len());
        found
    }

    fn matching(&self, wanted: &Tags) -> Vec<usize> {
        let mut found = self.by_name(wanted);
        found.retain(|&index| !self.is_pattern(index));
        if found.is_empty() && !wanted.is_empty() {
            let has_tags = |index: usize| self.peek(index).is_some_and(|item| item.all_tags().contains_all(wanted));
            found.extend((0..self.files.len()).filter(|&index| !self.is_pattern(index) && has_tags(index)));
        }
        found.dedup_by_key(|index| self.files[*index].name);
        found
    }

    fn item(&self, index: usize, diagnostics: &mut Diagnostics) -> Option<Arc<Item>> {
        let (item, faults) = self.cached(index, &mut Vec::new());
        diagnostics.extend(faults.as_slice().iter().cloned());
        item.clone()
    }

    /// For a search: the faults of an item that isn't taken are nobody's concern.
    fn peek(&self, index: usize) -> Option<Arc<Item>> {
        self.cached(index, &mut Vec::new()).0.clone()
    }

    fn cached(&self, index: usize, heirs: &mut Vec<usize>) -> &(Option<Arc<Item>>, Diagnostics) {
        let file = &self.files[index];
        // It is read outside the cell, because `from` may lead back here.
        file.read.get().unwrap_or_else(|| {
            let mut diagnostics = Diagnostics::default();
            heirs.push(index);
            let item = self.read(file, heirs, &mut diagnostics);
            heirs.pop();
            file.read.get_or_init(|| (item.map(Arc::new), diagnostics))
        })
    }

    fn read(&self, file: &StuffFile, heirs: &mut Vec<usize>, diagnostics: &mut Diagnostics) -> Option<Item> {
        let folders = file.path.match_indices('/').map(|(slash, _)| format!("{}/.presets", &file.path[..slash]));
        let presets: Vec<_> = folders.filter(|path| self.reader.resources.contains(path)).map(File::Resource).collect();
        let tree = self.reader.read_with_gaps(&presets, &File::resource(&file.path), diagnostics);
        self.read_tree(&diagnostics.accept(tree)?, file.name, heirs, diagnostics)
    }

    fn read_tree(
        &self,
        tree: &Tree,
        name: Symbol,
        heirs: &mut Vec<usize>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Item> {
        let item = self.read_root(tree, name, heirs, diagnostics);
        let does_nothing = item
            .as_ref()
            .is_none_or(|item| item.is_weapon && !name.as_str().ends_with(".pattern") && !item.has_force());
        let lacking = omissions::of_item(tree).into_iter();
        diagnostics.extend(lacking.map(|(error, bearing)| omissions::verdict(error, bearing, does_nothing)));
        item
    }

    fn read_root(
        &self,
        tree: &Tree,
        name: Symbol,
        heirs: &mut Vec<usize>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Item> {
        let root = tree.roots().blocks().filter(|root| !root.has_key("curve")).last()?;
        let inherited = match root.has_key("from") {
            true => self.parent(root, heirs, diagnostics)?,
            false => Item { is_weapon: root.key().starts_with("weapon"), ..Item::default() },
        };
        let mut recipe = tree.recipe();
        recipe.add(&inherited.recipe);
        let mut item = Item { name, recipe: recipe.into(), ..inherited };
        root.rest().blocks().for_each(|block| _ = item.read(block, &mut Fields::game(diagnostics)));
        Some(item)
    }

    fn parent(&self, root: Node, heirs: &mut Vec<usize>, diagnostics: &mut Diagnostics) -> Option<Item> {
        const MAX_ANCESTORS: usize = 64;

        let wanted = name_words(Args::of(root).string().as_str());
        let mut candidates = self.by_name(&wanted);
        candidates.retain(|index| Some(index) != heirs.last());
        let fault = match candidates.first() {
            Some(index) if heirs.contains(index) || heirs.len() > MAX_ANCESTORS => {
                root.error("endless-loop", format!("`from \"{wanted}\"` leads back to this item"))
            }
            Some(&index) => {
                let (parent, faults) = self.cached(index, heirs);
                diagnostics.extend(faults.as_slice().iter().cloned());
                return parent.as_deref().cloned();
            }
            None => {
                let help = did_you_mean(&wanted.to_string(), self.names());
                root.error("unknown-item", format!("no file under set/stuff is named \"{wanted}\"")).help(help)
            }
        };
        diagnostics.push(fault);
        None
    }
}

impl Item {
    fn read(&mut self, block: Node, fields: &mut Fields) -> Option<()> {
        match &*block.key() {
            "tag" => {
                for tag in words(block.rest()).iter() {
                    let removed = tag.as_str().strip_prefix('-');
                    self.tags.set(removed.map_or(tag, Symbol::new), removed.is_none());
                }
            }
            "filling" => self.filling = Some((Args::of(block).maybe_tags()?, block.place())),
            "entity" => self.entity = Args::of(block).leading(0),
            "parameters" => {
                let tags = Tags::parse(fields.title(block)?.as_str());
                let known = self.parameters.iter().position(|(known, _)| *known == tags);
                let index = known.unwrap_or_else(|| {
                    self.parameters.push((tags, Figures::default()));
                    self.parameters.len() - 1
                });
                block.rest().blocks().for_each(|item| _ = self.parameters[index].1.read(item, fields));
            }
            key if figures::belongs_to_other(key, self.is_weapon) => {
                let [own, other] =
                    if self.is_weapon { ["a weapon", "its ammunition"] } else { ["an item", "the weapon"] };
                fields.ignored(block, &format!("in {own}"), Some(format!("it counts in {other}")));
            }
            _ => self.figures.read(block, fields)?,
        }
        Some(())
    }

    fn unknown_curve(&self, sets: &Sets) -> Option<Diagnostic> {
        let curve = self.figures.curve().filter(|curve| !curve.is_empty() && !sets.curves.contains_key(curve))?;
        let message = format!("`{}` names the curve \"{curve}\", which set/ballistics.set lacks", self.name);
        Some(Diagnostic::warning("unknown-curve", message).at(self.filling.as_ref()?.1.clone()))
    }

    fn has_force(&self) -> bool {
        self.figures.has_force() || self.parameters.iter().any(|(_, figures)| figures.has_force())
    }

    pub fn all_tags(&self) -> Tags {
        self.tags.iter().chain(name_words(self.name.as_str()).iter()).collect()
    }

    pub fn as_round(&self) -> Round {
        Round { recipe: self.recipe.clone(), ..self.figures.as_item(self.name, self.all_tags()) }
    }

    fn fire(&self, ammo: &Item, sets: &Sets) -> Round {
        let (mut figures, mut round) = (self.figures.clone(), ammo.as_round());
        for (_, special) in self.parameters.iter().filter(|(tags, _)| round.tags.contains_all(tags)) {
            figures.lay(special);
        }
        round.weapon_tags = self.all_tags();
        round.recipe = self.recipe.clone();
        Arc::make_mut(&mut round.recipe).add(&ammo.recipe);
        let digits = |word: Symbol| word.as_str().trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok();
        let calibre = self.filling.as_ref().and_then(|(filling, _)| filling.iter().find_map(digits));
        figures.fire(round, calibre, sets)
    }
}

fn name_words(name: &str) -> Tags {
    Tags::parse(&name.replace('.', " "))
}
