//! Logic objects: the triggers, switches and zones of a level.

use std::sync::Arc;

use brisance_rules::vocabulary::{Spread, VolumeFlags};
use brisance_rules::{Message, Symbol, Tags};

use super::Path;

#[derive(Clone, Debug, Default)]
pub struct Logic {
    /// What the catalog calls its kind, since many kinds have one class's name.
    pub key: Symbol,
    pub class: Class,
    pub starts_disabled: bool,
    pub starts_locked: bool,
    /// Rounds, blasts and bodies pass through it, though it may notice them.
    pub is_field: bool,
    /// It is deleted with its parent.
    pub is_attachment: bool,
    /// All that its file says of it, in that file's units.
    pub fields: Vec<(Symbol, Box<str>)>,
}

#[derive(Clone, Debug, Default)]
pub enum Class {
    /// It does nothing by itself. With health, it can be broken.
    #[default]
    Thing,
    /// Of several with one name, a level starts at the one of the lowest rank.
    Place {
        rank: u8,
    },
    Trigger(Trigger),
    Mover(Mover),
    CodeMaster(CodeMaster),
    /// Answers `trigger` and `untrigger` at once, each with a message.
    Relay([Option<Arc<Message>>; 2]),
    /// Triggers its target when the last lifeless thing has left it.
    Untouch(Symbol),
    WorldStart {
        target: Symbol,
        only_once: bool,
    },
    Hazard(Hazard),
    Usable(Usable),
    Zone(Zone),
    Show(Show),
    Cutscene(Cutscene),
}

bitflags::bitflags! {
    /// What activates a trigger, and from whom. The bits are Gothic's.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Heeds: u8 {
        const TRIGGER = 1;
        const TOUCH = 2;
        const DAMAGE = 4;
        const OBJECTS = 8;
        const PLAYERS = 16;
        const CHARACTERS = 32;
        const ANYONE = 56;
    }
}

#[derive(Clone, Debug)]
pub struct Filter {
    pub heeds: Heeds,
    /// It also heeds whoever has this name.
    pub name: Option<Symbol>,
    /// So many messages make one activation.
    pub count: u32,
    pub limit: Option<u32>,
    /// Seconds after firing in which it heeds nothing.
    pub wait: f32,
    pub least_damage: f32,
    /// The instigator must hold all of the first, and not all of the second.
    pub needed_items: Tags,
    pub rescue_items: Tags,
}

#[derive(Clone, Debug, Default)]
pub struct Trigger {
    pub filter: Filter,
    pub delay: f32,
    pub keeps_untrigger: bool,
    /// Each with its own delay.
    pub targets: Vec<(Symbol, f32)>,
    /// That of a list, whose entries without a delay go at once.
    pub order: Option<Order>,
    pub script: Option<Symbol>,
    pub cutscene: Option<Symbol>,
    pub messages: Vec<Arc<Message>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    All,
    Next,
    Random,
}

#[derive(Clone, Debug, Default)]
pub struct Mover {
    pub filter: Filter,
    pub behaviour: Behaviour,
    pub path: Path,
    pub target: Option<Symbol>,
    pub blocker_damage: f32,
    /// Whoever sets it going rides along.
    pub takes_instigator: bool,
    /// By [`Mover::MOMENTS`].
    pub sounds: [Symbol; 8],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Behaviour {
    #[default]
    Toggle,
    /// Open from a `trigger` to an `untrigger`.
    Held,
    /// Closes after so many seconds.
    Timed(f32),
    Loop,
    /// Goes to the key that it is told.
    Keys,
}

#[derive(Clone, Debug, Default)]
pub struct CodeMaster {
    pub target: Option<Symbol>,
    pub failure_target: Option<Symbol>,
    pub slaves: Vec<Symbol>,
    pub is_ordered: bool,
    pub fails_at_once: bool,
    pub untrigger_cancels: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Hazard {
    pub damage: f32,
    pub types: Tags,
    /// In seconds. With 0, once for each touch.
    pub interval: f32,
}

/// A switch, a wheel, a door or a container.
#[derive(Clone, Debug, Default)]
pub struct Usable {
    pub target: Option<Symbol>,
    /// Its states are 0 to this.
    pub last_state: u32,
    /// It goes back to 0 by itself, without a word.
    pub rewinds: bool,
    /// Open, it is in nobody's way.
    pub is_door: bool,
    pub tool: Option<Symbol>,
    pub key: Option<Symbol>,
    /// In state N it raises the event `SCRIPT_SN`.
    pub script: Option<Symbol>,
}

/// Its shape is the box of the entity's first volume.
#[derive(Clone, Copy, Debug)]
pub struct Zone {
    pub mood: Mood,
    pub is_ellipsoid: bool,
    /// It holds wherever no other does.
    pub is_default: bool,
    /// The share of the way from its middle to its edge over which it has its full weight.
    pub core: f32,
}

#[derive(Clone, Copy, Debug)]
pub enum Mood {
    Music { theme: Symbol, priority: f32 },
    Reverb { preset: Symbol, weight: f32 },
    Fog { range: f32, color: [f32; 3] },
    FarPlane(f32),
}

/// A sound, a light or the like. The host shows it, and the world keeps whether it is on.
#[derive(Clone, Debug, Default)]
pub struct Show {
    pub cue: Symbol,
    pub name: Symbol,
    pub starts_on: bool,
    /// No message switches it.
    pub is_static: bool,
    pub starts_on_touch: bool,
    /// It goes off after so many seconds.
    pub length: Option<f32>,
    /// While on, it starts anew after this.
    pub pause: Option<Spread>,
    pub ends_its_entity: bool,
    /// The hours between which it is `name`, and what it is at the others.
    pub hours: Option<([f32; 2], Symbol)>,
}

#[derive(Clone, Debug, Default)]
pub struct Cutscene {
    pub length: f32,
    pub needs_trigger: bool,
    /// A player has to be within its volume.
    pub needs_player: bool,
    pub loops: bool,
    /// How often it may start, in how many hours of the day.
    pub limit: Option<(u32, f32)>,
    /// The event that it raises at its end.
    pub script: Option<Symbol>,
}

impl Default for Filter {
    fn default() -> Self {
        let (needed_items, rescue_items) = Default::default();
        Self {
            heeds: Heeds::all(),
            name: None,
            count: 1,
            limit: None,
            wait: 0.0,
            least_damage: 0.0,
            needed_items,
            rescue_items,
        }
    }
}

impl Mover {
    pub const MOMENTS: [&str; 8] = ["opening", "open", "moving", "closing", "closed", "lock", "unlock", "locked"];
}

impl Class {
    /// The flags of its volumes, if it is a field.
    pub fn field_flags(&self) -> Option<VolumeFlags> {
        let pick = |flags, wanted| if wanted { flags } else { VolumeFlags::empty() };
        Some(match self {
            Self::Thing | Self::Mover(_) | Self::Usable(_) => return None,
            Self::Trigger(Trigger { filter: Filter { heeds, .. }, .. }) => {
                pick(VolumeFlags::OVERLAP, heeds.contains(Heeds::TOUCH))
                    | pick(VolumeFlags::BULLET | VolumeFlags::BLAST, heeds.contains(Heeds::DAMAGE))
            }
            Self::Untouch(_) | Self::Hazard(_) | Self::Cutscene(_) => VolumeFlags::OVERLAP,
            Self::Show(show) => pick(VolumeFlags::OVERLAP, show.starts_on_touch),
            _ => VolumeFlags::empty(),
        })
    }

    /// The names that it sends to, or waits for.
    pub fn links(&self) -> Vec<Symbol> {
        let receiver = |message: &Arc<Message>| Symbol::new(&message.receiver);
        let mut links: Vec<_> = match self {
            Self::Trigger(trigger) => trigger.targets.iter().map(|&(target, _)| target).collect(),
            Self::Mover(Mover { target, .. }) | Self::Usable(Usable { target, .. }) => target.iter().copied().collect(),
            Self::CodeMaster(code) => {
                code.target.iter().chain(&code.failure_target).chain(&code.slaves).copied().collect()
            }
            Self::Relay(messages) => messages.iter().flatten().map(receiver).collect(),
            Self::Untouch(target) | Self::WorldStart { target, .. } => vec![*target],
            _ => Vec::new(),
        };
        links.retain(|link| !link.is_empty());
        links.dedup();
        links
    }
}

/// The message that has the level change to a state, with the instigator put at the place `start`.
pub fn level_change(level: &str, start: &str) -> Arc<Message> {
    Arc::new(Message::new("root", "newstate").with(level).with(start))
}

/// The state that a level's file stands for: `Worlds\OLDMINE.ZEN` gives `OLDMINE`.
pub fn state_name(level: &str) -> Symbol {
    let file = level.rsplit(['/', '\\']).next().unwrap_or(level);
    file.rsplit_once('.')
        .filter(|(_, ending)| ["zen", "pmd"].contains(&&*ending.to_lowercase()))
        .map_or(file, |(stem, _)| stem)
        .into()
}
