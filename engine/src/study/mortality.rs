//! Whether anything in a scenario can make a kind die.

use brisance_rules::Symbol;
use brisance_rules::vm::{Address, Op, Program};
use brisance_rules::vocabulary::Action;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::content::Loaded;
use crate::model::{Kind, Script};

pub(super) struct Mortality<'a> {
    script: &'a Script,
    content: &'a Loaded,
    /// Both are worked out when they are first asked for.
    can_any_die: Option<bool>,
    by_own_rules: FxHashMap<Symbol, bool>,
}

impl<'a> Mortality<'a> {
    pub fn new(script: &'a Script, content: &'a Loaded) -> Self {
        Self { script, content, can_any_die: None, by_own_rules: FxHashMap::default() }
    }

    pub fn can_die(&mut self, kind: &Kind) -> bool {
        let Self { script, content, .. } = *self;
        *self.by_own_rules.entry(kind.name).or_insert_with(|| has_deadly_rule(content, kind, Whom::Target))
            || *self.can_any_die.get_or_insert_with(|| can_any_die(script, content))
    }
}

/// Whether the timeline, the level, a terrain or something that is placed can kill, whatever the victim's own rules.
fn can_any_die(script: &Script, content: &Loaded) -> bool {
    let is_deadly = |action: &Action| matches!(action, Action::Die | Action::Board { .. }) || is_lethal_throw(action);
    let kinds: FxHashSet<_> = script.placements.iter().map(|placement| placement.kind).collect();
    let mut placed = kinds.iter().filter_map(|&kind| content.blueprint(kind).value.clone());
    let mut of_terrains = content.terrain_rules.patterns.iter().flat_map(|pattern| &pattern.handlers);
    // Damage from a level's logic kills without a rule.
    kinds.iter().any(|&kind| content.catalog.class_of(kind).is_some())
        || content.messages(script).next().is_some()
        || script.program.actions().iter().any(is_deadly)
        || placed.any(|other| has_deadly_rule(content, &other.kind, Whom::Effector))
        || of_terrains.any(|handler| kills(&content.rules.program, handler.code.clone(), Whom::Target))
}

fn has_deadly_rule(content: &Loaded, kind: &Kind, whom: Whom) -> bool {
    let mut handlers = content.rules.matching(&kind.props).flat_map(|pattern| &pattern.handlers);
    handlers.any(|handler| kills(&content.rules.program, handler.code.clone(), whom))
}

#[derive(Clone, Copy, PartialEq)]
enum Whom {
    Target,
    Effector,
}

fn is_lethal_throw(action: &Action) -> bool {
    matches!(action, Action::ThrowOff(throw) if throw.death_chance > 0.0)
}

/// Whether the code can kill that party of its event.
fn kills(program: &Program, code: std::ops::Range<Address>, whom: Whom) -> bool {
    let mut address = code.start;
    while address < code.end {
        let body = match program.code()[address as usize] {
            Op::Perform { next, .. } => address + 1..next,
            _ => address + 1..address + 1,
        };
        address = match program.action(address) {
            Some(action) if whom == Whom::Target && (matches!(action, Action::Die) || is_lethal_throw(action)) => {
                return true;
            }
            Some(Action::WithEffector)
                if kills(program, body.clone(), if whom == Whom::Target { Whom::Effector } else { Whom::Target }) =>
            {
                return true;
            }
            Some(action) if action.changes_target() => body.end,
            _ => address + 1,
        };
    }
    false
}
