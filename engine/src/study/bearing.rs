//! Which errors in the rules can bear on a scenario: those of all that it places, and of all that this can bring about.

use brisance_rules::compile::{Pattern, Rules};
use brisance_rules::source::{Diagnostic, Diagnostics};
use brisance_rules::vm::Program;
use brisance_rules::vocabulary::Action;
use brisance_rules::{Message, Symbol, Tags};
use rustc_hash::FxHashSet;

use crate::content::Loaded;
use crate::model::{Build, Kind, Relief, Script};

struct Search<'a> {
    content: &'a Loaded,
    kinds: FxHashSet<Symbol>,
    /// The props that have been met, and those of them whose rules are yet to be looked at.
    props: FxHashSet<Tags>,
    pending: Vec<Tags>,
    errors: Vec<Diagnostic>,
}

pub fn errors(script: &Script, content: &Loaded) -> Vec<Diagnostic> {
    if content.confined_errors().next().is_none() {
        return Vec::new();
    }
    let (kinds, props, pending, errors) = Default::default();
    let mut search = Search { content, kinds, props, pending, errors };
    let mut classes: Vec<_> = content.catalog.classes.iter().collect();
    classes.sort_by_key(|(name, _)| name.folded());
    for placement in script.placements.iter().chain(classes.into_iter().flat_map(|(_, class)| class.iter())) {
        search.meet_kind(placement.kind, placement.crew.as_deref());
    }
    content.catalog.messages().for_each(|message| search.meet_message(message));
    search.meet_code(&script.program, 0..script.program.code().len() as u32, None);
    let ground = &script.settings.ground;
    let plain = (!matches!(ground.relief, Relief::None)).then(|| Symbol::new("ground"));
    for name in ground.patches.iter().map(|(_, name)| *name).chain(plain) {
        let terrain = content.catalog.sets.terrain(name);
        search.meet_rules(&content.terrain_rules, &Tags::from_iter([terrain.name, terrain.surface]));
    }
    while let Some(props) = search.pending.pop() {
        search.meet_rules(&content.rules, &props);
    }
    search.errors
}

/// The warning that there are errors elsewhere, if there are.
pub fn warning_of_others(content: &Loaded) -> Option<Diagnostic> {
    let others: Diagnostics = content.confined_errors().cloned().collect();
    let (first, count) = (others.as_slice().first()?, others.as_slice().len());
    let message =
        format!("the rules have {count} error(s) that bear on nothing in this scenario, such as: {}", first.message);
    let help = "`brisance check` lists them".to_owned();
    Some(Diagnostic::warning("unused-error", message).at(first.place.clone()).help(help))
}

impl Search<'_> {
    fn meet_kind(&mut self, name: Symbol, crew: Option<&[Symbol]>) {
        if crew.is_none() && !self.kinds.insert(name) {
            return;
        }
        let Some(kind) = self.content.catalog.kind(name, &mut Diagnostics::default()) else { return };
        self.errors.extend(self.content.catalog.errors_of_kind(name));
        let occupants = kind.seats.iter().filter_map(|seat| seat.occupant_among(crew));
        occupants.for_each(|occupant| self.meet_kind_or_soldier(occupant));
        let worn = kind.holders.iter().filter_map(|holder| Some(holder.worn?.kind));
        let held = kind.repertoire.slots.iter().map(|(_, item)| *item);
        kind.parts.iter().map(|part| part.kind).chain(worn).chain(held).for_each(|other| self.meet_kind(other, None));
        if !matches!(kind.build, Build::Solid) {
            self.meet_pieces(&kind.props, "rubble");
        }
        self.meet_props(kind.props);
    }

    fn meet_kind_or_soldier(&mut self, name: Symbol) {
        self.meet_kind(if self.content.catalog.has_kind(name) { name } else { "soldier".into() }, None);
    }

    fn meet_props(&mut self, props: Tags) {
        if self.props.insert(props.clone()) {
            self.pending.push(props);
        }
    }

    fn meet_pieces(&mut self, whole: &Tags, marks: &str) {
        self.meet_props(whole.iter().chain(Tags::parse(marks).iter()).collect());
    }

    fn meet_rules(&mut self, rules: &Rules, props: &Tags) {
        for Pattern { errors, handlers, .. } in rules.matching(props) {
            self.errors.extend(errors.iter().cloned());
            handlers.iter().for_each(|handler| self.meet_code(&rules.program, handler.code.clone(), Some(props)));
        }
    }

    /// `owner` has the props of the entity that runs it, if that is known.
    fn meet_code(&mut self, program: &Program, code: std::ops::Range<u32>, owner: Option<&Tags>) {
        for action in code.filter_map(|address| program.action(address)) {
            match action {
                Action::Spawn(spawn) => self.meet_kind(spawn.kind, None),
                Action::SpawnHuman(breed) => self.meet_kind_or_soldier(*breed),
                Action::ExplodeInventory(rows) => rows.iter().for_each(|row| self.meet_kind(row.kind, None)),
                Action::Send { message, .. } => self.meet_message(message),
                Action::Tear(tear) => match tear.kind {
                    Some(name) if self.content.catalog.has_kind(name) => self.meet_kind(name, None),
                    Some(name) => self.meet_props(Kind::stand_in_piece(name).props),
                    None => self.meet_props(tear.props.clone()),
                },
                Action::Detach(_) | Action::Shatter(_) => {
                    let owners = owner.map_or_else(|| self.pending.clone(), |owner| vec![owner.clone()]);
                    owners.iter().for_each(|whole| self.meet_pieces(whole, "debris shard"));
                }
                _ => {}
            }
        }
    }

    /// Any word of a message may name a kind to make.
    fn meet_message(&mut self, message: &Message) {
        let text = message.to_string();
        for word in text.split(|character: char| character.is_whitespace() || "=,'\"".contains(character)) {
            self.meet_kind(word.into(), None);
        }
    }
}
