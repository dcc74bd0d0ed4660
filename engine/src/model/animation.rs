//! Animations: how long each takes, and what happens on the way.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::vocabulary::{Cue, Event};
use rustc_hash::FxHashMap;

/// An alias of an alias is followed so far.
const MAX_ALIASES: usize = 8;

/// All that a kind can play, and what it strikes with.
#[derive(Clone, Debug, Default)]
pub struct Repertoire {
    /// Later ones lie over earlier.
    pub scripts: Vec<Arc<ModelScript>>,
    /// These lie over them while they are switched on.
    pub overlays: Vec<(Symbol, Arc<ModelScript>)>,
    pub arms: Vec<Arm>,
    /// What it starts with in each slot.
    pub slots: Vec<(Symbol, Symbol)>,
}

#[derive(Clone, Debug, Default)]
pub struct ModelScript {
    pub entries: FxHashMap<Symbol, Entry>,
}

#[derive(Clone, Debug)]
pub enum Entry {
    Clip(Arc<Clip>),
    /// It has the frames of another, which an overlay may replace. `own` has the rest.
    Alias {
        own: Arc<Clip>,
        original: Symbol,
        is_reversed: bool,
    },
    Disabled,
}

/// Times are in seconds from its start.
#[derive(Clone, Debug, Default)]
pub struct Clip {
    pub name: Symbol,
    pub length: f64,
    /// One clip plays on each layer. Without one, it plays beside all others.
    pub layer: Option<i32>,
    pub next: Option<Symbol>,
    /// It starts only when the clip on its layer is over.
    pub waits: bool,
    /// By time.
    pub markers: Vec<(f64, Marker)>,
    pub melee: Melee,
}

#[derive(Clone, Debug, Default)]
pub struct Melee {
    pub limbs: Vec<Symbol>,
    /// After each blow: when a press makes the combo go on.
    pub windows: Vec<[f64; 2]>,
    /// A letter for each blow. The last stands for all that follow.
    pub directions: Symbol,
    pub factor: Option<f32>,
    /// When it stops blows.
    pub guard: Option<[f64; 2]>,
}

#[derive(Clone, Debug)]
pub struct Marker {
    pub action: MarkerAction,
    /// The `animation_event` that rules get, with its name.
    pub event: Event,
    pub name: Option<Symbol>,
}

#[derive(Clone, Debug)]
pub enum MarkerAction {
    Nothing,
    Cue(Cue),
    /// These two count the blows from 0.
    Blow(usize),
    ComboEnd(usize),
    Item(ItemAction),
}

/// What a tag does to the items in the slots that it names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemAction {
    Create { slot: Symbol, item: Symbol },
    Insert(Symbol),
    Remove,
    Destroy,
    Exchange { slot: Symbol, item: Symbol },
    Swap(Symbol, Symbol),
    FightMode(Symbol),
    PlaceMunition(Symbol),
    RemoveMunition,
    DrawSound { draws: bool },
    PutTorchAway { drops: bool },
}

/// A limb, or a weapon that a limb may hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arm {
    pub name: Symbol,
    pub bone: Option<Symbol>,
    /// In metres.
    pub reach: Option<f32>,
    pub damage: Option<f32>,
    pub is_wooden: bool,
    pub munition: Option<Symbol>,
}

impl Repertoire {
    /// `overlays` are those that are on, in the order in which they were switched on.
    pub fn clip(&self, name: Symbol, overlays: &[Symbol]) -> Option<Arc<Clip>> {
        self.resolve(name, overlays, MAX_ALIASES)
    }

    fn resolve(&self, name: Symbol, overlays: &[Symbol], steps_left: usize) -> Option<Arc<Clip>> {
        let laid_over = overlays.iter().filter_map(|&wanted| self.overlays.iter().find(|(known, _)| *known == wanted));
        let scripts = self.scripts.iter().chain(laid_over.map(|(_, script)| script));
        match scripts.rev().find_map(|script| script.entries.get(&name))? {
            Entry::Clip(clip) => Some(clip.clone()),
            Entry::Disabled => None,
            Entry::Alias { own, original, is_reversed } => {
                let original = self.resolve(*original, overlays, steps_left.checked_sub(1)?)?;
                let Clip { length, mut markers, melee, .. } =
                    if *is_reversed { original.reversed() } else { (*original).clone() };
                markers.extend(own.markers.iter().map(|(time, marker)| (time.min(length), marker.clone())));
                markers.sort_by(|a, b| a.0.total_cmp(&b.0));
                let melee = if own.is_attack() {
                    own.melee.clone()
                } else {
                    Melee { guard: own.melee.guard.and(melee.guard.or(own.melee.guard)), ..melee }
                };
                Some(Arc::new(Clip { length, markers, melee, ..(**own).clone() }))
            }
        }
    }

    pub fn arm(&self, name: Symbol) -> Option<&Arm> {
        self.arms.iter().rfind(|arm| arm.name == name)
    }
}

impl Clip {
    pub fn is_attack(&self) -> bool {
        self.markers.iter().any(|(_, marker)| matches!(marker.action, MarkerAction::Blow(_)))
    }

    /// Played backward, an attack strikes no blow.
    pub fn reversed(&self) -> Self {
        let kept = self
            .markers
            .iter()
            .rev()
            .filter(|(_, marker)| !matches!(marker.action, MarkerAction::Blow(_) | MarkerAction::ComboEnd(_)));
        let mut markers: Vec<_> = kept.map(|(time, marker)| (self.length - time, marker.clone())).collect();
        // Those of one frame stay in the order in which they are written.
        markers.chunk_by_mut(|a, b| a.0 == b.0).for_each(<[_]>::reverse);
        Self { markers, melee: Melee { guard: self.melee.guard, ..Melee::default() }, ..self.clone() }
    }

    /// What the clips of one use have in common: `t_POTION_Stand_2_S0` and `s_POTION_S0` give `potion`.
    pub fn scheme(&self) -> &'static str {
        let name = self.name.folded();
        name.split('_').nth(1).unwrap_or(name)
    }
}

impl Melee {
    pub fn direction(&self, blow: usize) -> char {
        self.directions.folded().chars().take(blow + 1).last().unwrap_or('o')
    }
}
