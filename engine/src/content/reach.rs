//! All that some kinds and some code can bring into a world.
//!
//! A game's kinds are read when they are first asked for. This search asks for them ahead of time, so that no tick has to
//! read the disk, nor to cut the usual shards. It also finds the errors in the rules that can bear on a scenario.

use brisance_rules::compile::{Pattern, Rules};
use brisance_rules::source::{Diagnostic, Diagnostics};
use brisance_rules::vm::Program;
use brisance_rules::vocabulary::{Action, RoundName};
use brisance_rules::{Message, Symbol, Tags};
use rustc_hash::FxHashSet;

use super::{Loaded, ShardPattern};
use crate::model::{Build, Ground, Kind};

pub struct Reach<'a> {
    content: &'a Loaded,
    kinds: FxHashSet<Symbol>,
    /// The props that have been met, and those of them whose rules are yet to be looked at, each with its kind.
    props: FxHashSet<Tags>,
    pending: Vec<(Tags, Option<Symbol>)>,
    errors: Vec<Diagnostic>,
}

impl Loaded {
    /// Reads a kind, and all that it can bring about.
    pub fn preload_kind(&self, name: Symbol) {
        self.preloaded.get(&Some(name), || Reach::search(self, |reach| reach.meet_kind(name, None)).clear());
    }

    /// Reads what the level's objects and that ground can bring about.
    pub fn preload_for_world(&self, ground: &Ground) {
        self.preloaded.get(&None, || Reach::search(self, Reach::meet_level).clear());
        for name in ground.terrain_names() {
            self.preloaded.get(&Some(Symbol::new(&format!("terrain {name}"))), || {
                Reach::search(self, |reach| reach.meet_terrain(name)).clear()
            });
        }
    }
}

impl<'a> Reach<'a> {
    /// Reads all that can come of what `start` meets. Returns the errors in the rules of that.
    pub fn search(content: &'a Loaded, start: impl FnOnce(&mut Self)) -> Vec<Diagnostic> {
        let mut reach = Self {
            content,
            kinds: FxHashSet::default(),
            props: FxHashSet::default(),
            pending: Vec::new(),
            errors: Vec::new(),
        };
        start(&mut reach);
        while let Some((props, kind)) = reach.pending.pop() {
            reach.meet_rules(&content.rules, &props, kind);
        }
        reach.errors
    }

    /// The classes of layers, and the messages of the logic objects and the states.
    pub fn meet_level(&mut self) {
        let catalog = &self.content.catalog;
        let mut classes: Vec<_> = catalog.classes.iter().collect();
        classes.sort_by_key(|(name, _)| name.folded());
        for placement in classes.into_iter().flat_map(|(_, class)| class.iter()) {
            self.meet_kind(placement.kind, placement.crew.as_deref());
        }
        catalog.messages().for_each(|message| self.meet_message(message));
    }

    pub fn meet_terrain(&mut self, name: Symbol) {
        let terrain = self.content.catalog.sets.terrain(name);
        self.meet_rules(&self.content.terrain_rules, &Tags::from_iter([terrain.name, terrain.surface]), None);
    }

    /// A kind, with the occupants of those seats or of all.
    pub fn meet_kind(&mut self, name: Symbol, crew: Option<&[Symbol]>) {
        if !self.content.catalog.has_kind(name) || crew.is_none() && !self.kinds.insert(name) {
            return;
        }
        self.errors.extend(self.content.catalog.errors_of_kind(name));
        match &self.content.blueprint(name).value {
            Some(blueprint) => self.meet_definition(&blueprint.kind, crew),
            None => self
                .content
                .catalog
                .kind(name, &mut Diagnostics::default())
                .iter()
                .for_each(|kind| self.meet_definition(kind, crew)),
        }
    }

    pub fn meet_definition(&mut self, kind: &Kind, crew: Option<&[Symbol]>) {
        let occupants = kind.seats.iter().filter_map(|seat| seat.occupant_among(crew));
        occupants.for_each(|occupant| self.meet_kind_or_soldier(occupant));
        let worn = kind.holders.iter().filter_map(|holder| Some(holder.worn?.kind));
        let held = kind.repertoire.slots.iter().map(|(_, item)| *item);
        kind.parts.iter().map(|part| part.kind).chain(worn).chain(held).for_each(|other| self.meet_kind(other, None));
        if !matches!(kind.build, Build::Solid) {
            self.meet_pieces(&kind.props, "rubble");
        }
        self.meet_props(kind.props.clone(), Some(kind.name));
    }

    fn meet_kind_or_soldier(&mut self, name: Symbol) {
        self.meet_kind(if self.content.catalog.has_kind(name) { name } else { "soldier".into() }, None);
    }

    fn meet_props(&mut self, props: Tags, kind: Option<Symbol>) {
        if self.props.insert(props.clone()) {
            self.pending.push((props, kind));
        }
    }

    fn meet_pieces(&mut self, whole: &Tags, words: &str) {
        self.meet_props(whole.iter().chain(Tags::parse(words).iter()).collect(), None);
    }

    fn meet_rules(&mut self, rules: &Rules, props: &Tags, kind: Option<Symbol>) {
        for Pattern { errors, handlers, .. } in rules.matching(props) {
            self.errors.extend(errors.iter().cloned());
            let code = handlers.iter().flat_map(|handler| handler.code.clone());
            code.filter_map(|address| rules.program.action(address))
                .for_each(|action| self.meet_action(action, props, kind));
        }
    }

    /// Code that may run on any of the entities that have been met so far.
    pub fn meet_program(&mut self, program: &Program) {
        let owners = self.pending.clone();
        for action in (0..program.code().len() as u32).filter_map(|address| program.action(address)) {
            if matches!(action, Action::Detach(_) | Action::Shatter(_) | Action::SetSkeleton(_)) {
                owners.iter().for_each(|(props, kind)| self.meet_action(action, props, *kind));
            } else {
                self.meet_action(action, &Tags::default(), None);
            }
        }
    }

    /// Code that runs on an entity of that kind.
    pub fn meet_command(&mut self, program: &Program, kind: &Kind) {
        program.actions().iter().for_each(|action| self.meet_action(action, &kind.props, Some(kind.name)));
    }

    /// An action of an entity that has those props, and perhaps that kind.
    fn meet_action(&mut self, action: &Action, props: &Tags, kind: Option<Symbol>) {
        match action {
            Action::Spawn(spawn) => self.meet_kind(spawn.kind, None),
            Action::SpawnHuman(breed) => self.meet_kind_or_soldier(*breed),
            Action::ExplodeInventory(rows) => rows.iter().for_each(|row| self.meet_kind(row.kind, None)),
            Action::Send { message, .. } => self.meet_message(message),
            Action::Tear(tear) => match tear.kind {
                Some(name) if self.content.catalog.has_kind(name) => self.meet_kind(name, None),
                Some(name) => self.meet_props(Kind::stand_in_piece(name).props, None),
                None => self.meet_props(tear.props.clone(), None),
            },
            Action::Detach(_) => self.meet_pieces(props, "debris shard"),
            Action::Shatter(count) => {
                self.meet_pieces(props, "debris shard");
                kind.into_iter().for_each(|kind| self.cut_shards(kind, *count));
            }
            // The entity takes only the model, so the rules of that kind don't matter.
            Action::SetSkeleton(ending) => {
                kind.into_iter().for_each(|kind| _ = self.content.blueprint(Symbol::new(&format!("{kind}{ending}"))))
            }
            Action::Shoot(shoot) => _ = self.content.round(&shoot.round),
            Action::Detonate { round, .. } => _ = self.content.round(round),
            _ => {}
        }
    }

    fn cut_shards(&self, kind: Symbol, count: usize) {
        if self.content.catalog.has_kind(kind)
            && let Some(blueprint) = &self.content.blueprint(kind).value
            && blueprint.frame.is_some()
        {
            ShardPattern::foreseen(&blueprint.forms, count).iter().for_each(|pattern| _ = self.content.shards(pattern));
        }
    }

    /// Any word of a message may name a kind to make.
    pub fn meet_message(&mut self, message: &Message) {
        let text = message.to_string();
        let words: Vec<_> =
            text.split(|character: char| character.is_whitespace() || "=,'\"".contains(character)).collect();
        words.iter().for_each(|&word| self.meet_kind(word.into(), None));
        for [_, round] in words.array_windows().filter(|[command, _]| command.to_lowercase().ends_with("shoot")) {
            self.content.round(&RoundName { name: (*round).into(), ammo: None });
        }
    }
}
