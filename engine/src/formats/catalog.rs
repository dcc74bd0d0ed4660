//! Everything that has a name: kinds and rounds, from a scenario, a game or the library.

use std::sync::{Arc, OnceLock};

use brisance_rules::sdl::{Node, Reader, Tree};
use brisance_rules::source::{Diagnostic, Diagnostics, File, FileError, Place, did_you_mean};
use brisance_rules::vocabulary::{ComponentState, RoundName};
use brisance_rules::{Message, Symbol, Tags};
use rustc_hash::FxHashMap;

use super::ledger::Ledger;
use super::ply;
use super::stuff::Stuff;
use super::{Fields, Sets, breed, entity, level, omissions, round, sets};
use crate::model::{Class, Kind, Logic, Mesh, Placement, Round, Toughness, View, Worn};

const BREEDS: &str = "set/breed/";
const HUMAN_TEMPLATE: &str = "properties/human.ext";

pub struct Catalog {
    reader: Arc<Reader>,
    pub sets: Sets,
    stuff: Stuff,
    kinds: FxHashMap<Symbol, Definition>,
    rounds: FxHashMap<Symbol, Arc<Round>>,
    /// The kinds of logic objects, each of which is placed where it is defined.
    objects: FxHashMap<Symbol, Kind>,
    /// What layers are made from.
    pub classes: FxHashMap<Symbol, Arc<[Placement]>>,
    pub states: FxHashMap<Symbol, Vec<(Arc<Message>, Place)>>,
    ledger: Ledger,
    human_model: OnceLock<Option<Kind>>,
    /// The errors of each `{entity}` and `{round}`, in the order of reading. They harm only what uses it.
    definitions: Vec<Vec<Diagnostic>>,
    /// By whether it is a round, and its name: the index of the one that counts.
    latest_definitions: FxHashMap<(bool, Symbol), usize>,
}

/// A game's files are read only when their kind is needed.
enum Definition {
    Read(Box<Kind>),
    Def(File),
    Breed(File),
}

impl Catalog {
    pub fn new(reader: Reader) -> Self {
        let reader = Arc::new(reader);
        Self {
            stuff: Stuff::new(reader.clone()),
            reader,
            sets: Sets::default(),
            kinds: FxHashMap::default(),
            rounds: FxHashMap::default(),
            objects: FxHashMap::default(),
            classes: FxHashMap::default(),
            states: FxHashMap::default(),
            ledger: Ledger::default(),
            human_model: OnceLock::new(),
            definitions: Vec::new(),
            latest_definitions: FxHashMap::default(),
        }
    }

    pub fn reader(&self) -> &Reader {
        &self.reader
    }

    /// Lets the resources' kinds shadow those defined so far.
    pub fn add_resources(&mut self) {
        let stem = |path: &str| Symbol::new(path.rsplit('/').next().unwrap_or(path));
        for path in self.reader.resources.under(BREEDS) {
            let Some(name) = path[BREEDS.len()..].strip_suffix(".set") else { continue };
            self.kinds.insert(name.into(), Definition::Breed(File::resource(path)));
            self.kinds.entry(stem(name)).or_insert_with(|| Definition::Breed(File::resource(path)));
        }
        for path in self.reader.resources.under("") {
            if let Some(name) = path.strip_suffix(".def") {
                self.kinds.insert(stem(name), Definition::Def(File::resource(path)));
            }
        }
    }

    /// Reads the `{round}`, `{entity}`, `{class}` and `{states}` blocks among `blocks`.
    pub fn define<'t>(&mut self, blocks: impl Iterator<Item = Node<'t>> + Clone, diagnostics: &mut Diagnostics) {
        let mut seen = FxHashMap::default();
        for block in
            ["round", "entity"].into_iter().flat_map(|key| blocks.clone().filter(move |block| block.has_key(key)))
        {
            let Some(name) = self.define_one(block, diagnostics) else { continue };
            if let Some(earlier) = seen.insert((block.key(), name), block.place()) {
                let warning = block.warning(
                    "defined-twice",
                    format!("the {} \"{name}\" is defined again, and this one counts", block.key()),
                );
                diagnostics.push(warning.help(format!("the other is at {earlier}")));
            }
        }
        for block in blocks {
            match &*block.key() {
                "class" => level::read_class(block, self, diagnostics),
                "states" => self.add_states(block, diagnostics),
                _ => None,
            };
        }
    }

    fn define_one(&mut self, block: Node, diagnostics: &mut Diagnostics) -> Option<Symbol> {
        let is_round = block.has_key("round");
        let mut faults: Diagnostics = block.gaps().map(|gap| gap.error().clone()).collect();
        let name = if is_round {
            round::read(block, &mut Fields::own(&mut faults)).map(|round| self.add_round(round))
        } else {
            entity::read_own(block, self, &mut faults).map(|kind| self.add_kind(kind))
        };
        let (errors, others): (_, Vec<_>) = faults.into_iter().partition(|fault| fault.is_error() && name.is_some());
        diagnostics.extend(others);
        self.latest_definitions.insert((is_round, name?), self.definitions.len());
        self.definitions.push(errors);
        name
    }

    pub fn definition_count(&self) -> usize {
        self.definitions.len()
    }

    /// Takes the errors of the definitions from that one on.
    pub fn take_errors_from(&mut self, first: usize) -> impl Iterator<Item = Diagnostic> {
        self.definitions[first..].iter_mut().flat_map(std::mem::take)
    }

    /// Those of all `{entity}` and `{round}` blocks.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.definitions.iter().flatten()
    }

    fn errors_of(&self, is_round: bool, name: Symbol) -> Vec<Diagnostic> {
        self.latest_definitions.get(&(is_round, name)).map(|&index| self.definitions[index].clone()).unwrap_or_default()
    }

    /// Those of the `{entity}` of that name, unless a game's definition has replaced it.
    pub fn errors_of_kind(&self, name: Symbol) -> Vec<Diagnostic> {
        if matches!(self.kinds.get(&name), Some(Definition::Read(_))) {
            self.errors_of(false, name)
        } else {
            Vec::new()
        }
    }

    fn add_states(&mut self, block: Node, diagnostics: &mut Diagnostics) -> Option<()> {
        let folder = Fields::own(diagnostics).name(block)?;
        let count = level::read_states(
            self.locate(block, folder.as_str()).grandchildren(&self.reader.resources),
            self,
            diagnostics,
        );
        Fields::own(diagnostics).require(
            count > 0,
            block,
            &format!("finds no folder with a `state.cfg` in \"{folder}\""),
        )
    }

    /// A path in `block` counts from its file, or else from the root of the resources.
    pub fn locate(&self, block: Node, path: &str) -> File {
        block.place().locate(path, &self.reader.resources)
    }

    /// Reads a world, a maze, a state or a model script.
    pub fn bytes(&self, file: &File) -> Result<Vec<u8>, Diagnostic> {
        Ok(file.bytes(&self.reader.resources).inspect(|bytes| self.ledger.note_level(bytes))?)
    }

    pub(super) fn mesh(&self, file: &File) -> Result<Vec<u8>, FileError> {
        file.bytes(&self.reader.resources).inspect(|bytes| self.ledger.note_bytes(bytes))
    }

    /// Reads a definition or a model. Its errors stay with the tree.
    pub(super) fn tree(&self, file: &File, diagnostics: &mut Diagnostics) -> Result<Tree, FileError> {
        self.reader.read_with_gaps(&[], file, diagnostics).inspect(|tree| self.ledger.note_tree(tree))
    }

    /// Reads the mesh of a view. `None` if its file is missing, as the files of looks often are, or has no triangles.
    pub fn view(&self, view: &View) -> Result<Option<Mesh>, Box<Diagnostic>> {
        let resources = &self.reader.resources;
        if !view.file.exists(resources) {
            return Ok(None);
        }
        let damaged =
            |damage| Diagnostic::error("bad-mesh", format!("\"{}\" is damaged: {damage}", view.file.name(resources)));
        let bytes = view.file.bytes(resources).map_err(Diagnostic::from);
        let mesh = bytes.and_then(|bytes| ply::read(&bytes, view).map_err(damaged));
        Ok(Some(mesh.map_err(|fault| fault.at(view.place.clone()))?).filter(|mesh| !mesh.triangles().is_empty()))
    }

    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    pub fn has_round(&self, name: Symbol) -> bool {
        self.rounds.contains_key(&name)
    }

    /// Returns the key by which the kind is placed.
    pub fn add_object(&mut self, kind: Kind, logic: Logic) -> Symbol {
        let key = Symbol::new(&format!("#{}", self.objects.len()));
        self.objects.insert(key, Kind { logic: Some(Arc::new(Logic { key, ..logic })), ..kind });
        key
    }

    /// What triggers and states send, in no fixed order.
    pub fn messages(&self) -> impl Iterator<Item = &Arc<Message>> {
        let of_triggers = self.objects.values().flat_map(|kind| match kind.class() {
            Some(Class::Trigger(trigger)) => trigger.messages.as_slice(),
            _ => &[],
        });
        of_triggers.chain(self.states.values().flat_map(|lines| lines.iter().map(|(message, _)| message)))
    }

    pub fn class_of(&self, key: Symbol) -> Option<&Class> {
        self.objects.get(&key)?.class()
    }

    pub fn add_kind(&mut self, kind: Kind) -> Symbol {
        let name = kind.name;
        self.kinds.insert(name, Definition::Read(Box::new(kind)));
        name
    }

    pub fn add_round(&mut self, round: Round) -> Symbol {
        let name = round.name;
        self.rounds.insert(name, Arc::new(round));
        name
    }

    pub fn has_kind(&self, name: Symbol) -> bool {
        self.kinds.contains_key(&name)
    }

    /// In the order of the alphabet.
    pub fn kind_names(&self) -> Vec<Symbol> {
        let mut names: Vec<_> = self.kinds.keys().copied().collect();
        names.sort_by_key(|name| name.folded());
        names
    }

    /// The kind with its damaged looks. `None` if nothing has that name; if `diagnostics` gains an
    /// error, a part of it is missing.
    pub fn kind(&self, name: Symbol, diagnostics: &mut Diagnostics) -> Option<Kind> {
        if let Some(object) = self.objects.get(&name) {
            return Some(object.clone());
        }
        let mut kind = self.model(name, diagnostics)?;
        for (ending, look) in [("_x", ComponentState::Broken), ("_xx", ComponentState::Destroyed)] {
            let mut faults = Diagnostics::default();
            let Some(model) = self.model(Symbol::new(&format!("{name}{ending}")), &mut faults) else { continue };
            if !faults.has_errors() {
                kind.add_look(look, &model);
                Arc::make_mut(&mut kind.recipe).add(&model.recipe);
            }
            diagnostics.extend(faults.into_iter().map(Diagnostic::demoted));
        }
        Some(kind)
    }

    fn model(&self, name: Symbol, diagnostics: &mut Diagnostics) -> Option<Kind> {
        let kind = match self.kinds.get(&name)? {
            Definition::Read(kind) => {
                diagnostics.extend(self.errors_of(false, name));
                return Some((**kind).clone());
            }
            Definition::Def(file) => {
                self.read(file, diagnostics).map(|tree| entity::read_game(name, file, &tree, self, diagnostics))
            }
            Definition::Breed(file) => self.read(file, diagnostics).map(|tree| self.breed(name, &tree, diagnostics)),
        };
        Some(kind.unwrap_or_else(|| Kind::named(name)))
    }

    fn read(&self, file: &File, diagnostics: &mut Diagnostics) -> Option<Tree> {
        let tree = self.tree(file, diagnostics);
        diagnostics.accept(tree)
    }

    /// The game's own model of a man, if the resources have it whole.
    fn human_model(&self) -> Option<&Kind> {
        let read = || {
            let name = Symbol::new("human");
            let mut faults = Diagnostics::default();
            let is_games = matches!(self.kinds.get(&name), Some(Definition::Def(_)));
            let model = if is_games { self.model(name, &mut faults) } else { None };
            model.filter(|model| !faults.has_errors() && !model.volumes.is_empty())
        };
        self.human_model.get_or_init(read).as_ref()
    }

    /// The game's template for a human, on the game's model of one or else on the stand-in's.
    fn breed(&self, name: Symbol, tree: &Tree, diagnostics: &mut Diagnostics) -> Kind {
        let stand_in = match self.kinds.get(&"soldier".into()) {
            Some(Definition::Read(kind)) => (**kind).clone(),
            _ => Kind::default(),
        };
        let template = File::resource(HUMAN_TEMPLATE);
        let human = template.exists(&self.reader.resources).then(|| self.read(&template, diagnostics)).flatten();
        let mut soldier = match human {
            Some(human) => entity::read_game(name, &template, &human, self, diagnostics)
                .with_model_of(self.human_model().unwrap_or(&stand_in)),
            None => Kind { name, ..stand_in },
        };
        soldier.props.insert(name);
        let lacking = omissions::of_definition(tree).into_iter();
        diagnostics.extend(lacking.map(|(error, bearing)| omissions::verdict(error, bearing, false)));
        Arc::make_mut(&mut soldier.recipe).add(&tree.recipe());
        breed::equip(&mut soldier, tree, self, diagnostics);
        soldier
    }

    pub fn unknown_kind(&self, name: Symbol) -> Diagnostic {
        let help = did_you_mean(name.as_str(), self.kinds.keys().map(|known| known.as_str()));
        Diagnostic::error("unknown-kind", format!("there is no kind of entity \"{name}\"")).help(help)
    }

    /// With `None`, `diagnostics` has gained an error.
    pub fn round(&self, name: &RoundName, diagnostics: &mut Diagnostics) -> Option<Arc<Round>> {
        if let Some(round) = self.rounds.get(&name.name) {
            diagnostics.extend(self.errors_of(true, name.name));
            return diagnostics.accept(match &name.ammo {
                Some(ammo) if !round.tags.contains_all(ammo) => Err(Diagnostic::error(
                    "unknown-round",
                    format!("\"{}\" is a round without the tags \"{ammo}\"", name.name),
                )),
                _ => Ok(round.clone()),
            });
        }
        let round = self.stuff.round(name, &self.sets, diagnostics);
        if round.is_none() && diagnostics.has_errors() {
            return None;
        }
        let round = round.unwrap_or_else(|| {
            let fault = Diagnostic::error("unknown-round", format!("there is no round or weapon \"{}\"", name.name));
            Err(fault.help(did_you_mean(name.name.as_str(), self.round_names())))
        });
        diagnostics.accept(round).map(Arc::new)
    }

    /// Of the own rounds, and of all that may be a game's weapon.
    pub fn round_names(&self) -> impl Iterator<Item = &'static str> {
        self.rounds.keys().map(|known| known.as_str()).chain(self.stuff.names())
    }

    pub(super) fn item(&self, name: Symbol, diagnostics: &mut Diagnostics) -> Option<Arc<Round>> {
        let own = self.rounds.get(&name).cloned();
        diagnostics.extend(self.errors_of(true, name));
        own.or_else(|| Some(Arc::new(self.game_item(name, diagnostics)?.as_round())))
    }

    pub(super) fn worn(&self, name: Symbol, diagnostics: &mut Diagnostics) -> Option<Worn> {
        let Some(item) = self.game_item(name, diagnostics) else {
            return self.kinds.contains_key(&name).then_some(Worn { kind: name, protects: true });
        };
        Some(Worn { kind: item.entity.unwrap_or(name), protects: item.all_tags().contains("armor".into()) })
    }

    /// A fault in what an entity carries is no reason to refuse the entity.
    fn game_item(&self, name: Symbol, diagnostics: &mut Diagnostics) -> Option<Arc<super::stuff::Item>> {
        let mut faults = Diagnostics::default();
        let item = self.stuff.find(&Tags::parse(name.as_str()), &mut faults);
        diagnostics.extend(faults.into_iter().map(Diagnostic::demoted));
        item
    }

    pub(super) fn toughness(&self, known: Toughness, block: Node, fields: &mut Fields) -> Toughness {
        let category = block.child("category").and_then(|category| {
            let name = fields.name(category)?;
            let found = self.sets.categories.get(&name);
            if found.is_none() {
                let help = did_you_mean(name.as_str(), self.sets.categories.keys().map(|known| known.as_str()));
                fields.ignored(category, &format!("since set/component.set has no \"{name}\""), help);
            }
            found
        });
        sets::toughness(category.copied().unwrap_or(known), block, fields)
    }

    /// Reads every kind and item of the resources, and returns how many there are of each.
    pub fn check_resources(&self, diagnostics: &mut Diagnostics) -> (usize, usize) {
        let mut faults = Diagnostics::default();
        let is_def = |name: &Symbol| matches!(self.kinds[name], Definition::Def(_));
        let is_breed = |name: &Symbol| matches!(self.kinds[name], Definition::Breed(_)) && name.as_str().contains('/');
        let names = self.kind_names();
        for &name in names.iter().filter(|name| is_def(name) || is_breed(name)) {
            let views =
                self.model(name, &mut faults).filter(|_| is_def(&name)).map(|kind| kind.views).unwrap_or_default();
            faults.extend(views.iter().filter_map(|view| Some(*self.view(view).err()?)));
        }
        let items = self.stuff.check(&self.sets, &mut faults);
        // Few users have all of a game's files, and a fault here harms only what uses it.
        diagnostics.extend(faults.into_iter().map(Diagnostic::demoted));
        (names.iter().filter(|name| is_def(name)).count(), items)
    }

    /// Every round that the resources' weapons fire, and every item that goes off by itself, as far as their names are wanted.
    pub fn arsenal(&self, is_wanted: impl Fn(Symbol) -> bool) -> Vec<(RoundName, Arc<Round>)> {
        let own = self.rounds.iter().filter(|(name, _)| is_wanted(**name));
        let own = own.map(|(&name, round)| (RoundName { name, ammo: None }, round.clone()));
        let of_game =
            self.stuff.arsenal(&self.sets, &is_wanted).into_iter().map(|(name, round)| (name, Arc::new(round)));
        let mut all: Vec<_> = own.chain(of_game).collect();
        all.sort_by_cached_key(|(name, _)| name.to_string());
        all.dedup_by(|a, b| a.0 == b.0);
        all
    }

    /// The kinds that have been read already, with or without those that a game defines.
    /// Each comes with whether it has all its files.
    pub fn all_kinds(&self, with_games: bool) -> Vec<(Kind, bool)> {
        let is_meant = |name: &Symbol| {
            with_games && matches!(self.kinds[name], Definition::Def(_))
                || matches!(self.kinds[name], Definition::Read(_))
        };
        let names = self.kind_names().into_iter().filter(is_meant);
        let objects = (0..self.objects.len()).map(|index| self.objects[&Symbol::new(&format!("#{index}"))].clone());
        let read = |name| {
            let mut faults = Diagnostics::default();
            Some((self.kind(name, &mut faults)?, faults.as_slice().iter().all(|fault| fault.code != "missing-file")))
        };
        names.filter_map(read).chain(objects.map(|kind| (kind, true))).collect()
    }

    /// Reads a `.def`, an `.ext` or an `.mdl` by itself.
    pub fn check_definition(&self, file: &File, tree: &Tree, diagnostics: &mut Diagnostics) -> Kind {
        entity::read_game(Symbol::default(), file, tree, self, diagnostics)
    }

    pub fn check_item(&self, tree: &Tree, diagnostics: &mut Diagnostics) {
        self.stuff.check_tree(tree, diagnostics);
    }
}
