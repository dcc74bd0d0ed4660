//! Events: the table of built-in ones, and the value that stands for any event.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use ustr::Ustr;

use super::{Basis, Dialects, Fields, Grammar, Role};
use crate::sdl::{Node, Nodes};
use crate::source::{Diagnostic, did_you_mean};

/// One built-in event.
pub struct EventWord {
    pub name: &'static str,
    pub grammar: &'static str,
    pub dialects: Dialects,
    pub role: Role,
    pub basis: Basis,
    /// What its context holds beside the target.
    pub gives: Fields,
    pub about: &'static str,
}

macro_rules! events {
    ($($name:literal $grammar:literal $dialects:ident $role:ident $basis:ident [$($gives:ident)*] $about:literal;)+) => {
        &[$(EventWord {
            name: $name,
            grammar: $grammar,
            dialects: Dialects::$dialects,
            role: Role::$role,
            basis: Basis::$basis,
            gives: Fields::empty()$(.union(Fields::$gives))*,
            about: $about,
        }),+]
    };
}

pub static EVENTS: &[EventWord] = events! {
    "spawn" "" ALL Sim Documented [] "The entity has come into the world.";
    "bullet_hit" "" ALL Sim Documented [EFFECTOR VOLUME COMPONENT VALUE POSITION STUFF BULLET]
        "A round meets the entity's first volume, before the armour is tested. The effector is the shooter.";
    "pierce" "" ALL Sim Documented [EFFECTOR VOLUME COMPONENT VALUE POSITION STUFF BULLET]
        "A round has passed into a volume without tripping its fuse.";
    "blast_hit" "" ALL Sim Documented [VOLUME COMPONENT VALUE POSITION STUFF]
        "A blast front arrives: once per entity, before its first `blast`, with the volume that gets the most energy.";
    "blast" "" ALL Sim Documented [VOLUME COMPONENT VALUE POSITION STUFF]
        "A blast front reaches a volume; in `as2` and `goh`, once per component. The value is the energy.";
    "blast_wreaked" "" GOH Sim Inferred [VOLUME COMPONENT VALUE POSITION STUFF] "A blast has beaten a volume's threshold.";
    "break_armor" "" LATER Sim Documented [VOLUME COMPONENT VALUE POSITION STUFF BULLET NAME]
        "Armour gives way on an intact component. The name is `pierce` or `blast`. In `as2` the component then breaks.";
    "break_armor_again" "" LATER Sim Documented [VOLUME COMPONENT VALUE POSITION STUFF BULLET NAME]
        "Armour gives way on a component that is already damaged.";
    "contact" "" ALL Sim Documented [EFFECTOR VOLUME COMPONENT VALUE POSITION]
        "A touch with another entity begins, at 0.5 m/s or more. Both get it. The value is the closing speed.";
    "ground_hit" "" ALL Sim Documented [VOLUME COMPONENT VALUE POSITION NAME]
        "The entity lands at 0.5 m/s or more. On water the name is `water`.";
    "overlap" "begin/end" ALL Sim Documented [EFFECTOR VOLUME COMPONENT]
        "Another entity enters or leaves a volume that has the `overlap` flag.";
    "break" "" ALL Sim Documented [EFFECTOR VOLUME COMPONENT VALUE POSITION STUFF BULLET NAME]
        "A component stops working; in `as2`, also when it is destroyed. The context is that of the cause.";
    "destroy" "" GOH Sim Documented [EFFECTOR VOLUME COMPONENT VALUE POSITION STUFF BULLET NAME] "A component is destroyed.";
    "give_way" "" OWN Sim Chosen [EFFECTOR VOLUME COMPONENT]
        "Force is about to break a block of a structure loose. `hold` refuses that. The effector is the body that has struck it, if one has.";
    "load" "" OWN Sim Chosen [EFFECTOR VALUE]
        "Loose bodies press down on it. It comes ten times a second while any body is awake. The value is the load in kg.";
    "snap" "" OWN Sim Chosen [EFFECTOR VALUE POSITION NAME]
        "Force has broken the coupling of that name. It comes to both sides, and the value is the force in newtons.";
    "collapse" "" OWN Sim Chosen [EFFECTOR] "On a piece that has come off a structure for lack of support. The effector is that structure.";
    "trigger" "" OWN Sim Chosen [EFFECTOR] "The message `trigger` has come. The effector is its sender.";
    "untrigger" "" OWN Sim Chosen [EFFECTOR] "The message `untrigger` has come.";
    "use" "" OWN Sim Chosen [EFFECTOR] "The message `use` has come, and nothing is locked or lacking. The effector is the user.";
    "activate" "" OWN Sim Chosen [EFFECTOR] "A trigger fires, or a mover is set going. The effector is whoever began it.";
    "arrive" "" OWN Sim Chosen [NAME VALUE] "A mover has come to rest. The name is `open`, `closed` or `stopped`, and the value its key.";
    "damage" "" OWN Sim Chosen [EFFECTOR VALUE NAME] "A hazard, a mover or a message has taken that much health; on a logic object, also a round or a blast. The name is the types of damage.";
    "repair" "" ALL Sim Documented [COMPONENT] "A component works again.";
    "operatable" "on/off" ALL Sim Documented [] "The answer of the `operatable` condition has changed.";
    "crew" "in/out" LATER Sim Inferred [EFFECTOR BONE NAME] "On a vehicle: a seat is taken or left. The effector is the occupant.";
    "collect" "in/out" CLASSIC Sim Documented [EFFECTOR BONE NAME] "The older name of `crew`.";
    "board" "in/out" ALL Sim Documented [EFFECTOR BONE NAME] "On an occupant: he gets in or out. The effector is the vehicle.";
    "seat" "" CLASSIC Sim Documented [EFFECTOR BONE NAME] "On an occupant: he has reached his seat.";
    "terrain" "S enter/leave" CLASSIC Sim Documented [] "The entity comes onto that terrain, or leaves it. A new entity enters the one under it.";
    "terrain_fx" "S enter/leave" LATER Sim Documented [] "The same, for the surface that `terrains.set` gives the terrain.";
    "terrain_pp" "S enter/leave" LATER Sim Documented [] "The same, for each of the terrain's passability words.";
    "animation_end" "[S]" ALL Sim Documented [NAME] "An animation that was started with `callback` is over. Without a name: any.";
    "animation_event" "[S]" GOH Sim Documented [NAME] "An animation has passed that marker: a model script's tag, sound or effect. Without a name: any.";
    "parry" "" OWN Sim Chosen [EFFECTOR VOLUME COMPONENT VALUE POSITION NAME] "It has stopped a blow.";
    "parried" "" OWN Sim Chosen [EFFECTOR VALUE POSITION NAME] "Its blow has been stopped.";
    "fire" "[S]" LATER Host Inferred [BONE VALUE POSITION NAME] "The weapon in that place has fired. Without a name: any.";
    "blow" "[opponent]" LATER Sim Documented [EFFECTOR VOLUME COMPONENT VALUE POSITION NAME] "A melee blow: bare on the attacker, `opponent` on the victim, whose damage is the value.";
    "move" "on/off" LATER Sim Documented [VALUE] "A vehicle starts or stops moving. The value is 1 forward and -1 in reverse.";
    "turn" "on/off" LATER Host Documented [VALUE] "Steering starts or stops.";
    "engine" "on/off" LATER Host Documented [] "The motor starts or stops.";
    "accelerate" "on/off" LATER Host Documented [] "Speeding up starts or stops.";
    "brake" "on/off" LATER Host Documented [] "Braking starts or stops.";
    "swim" "on/off" LATER Host Documented [] "Swimming starts or stops.";
    "grounded" "on/off" LATER Host Inferred [] "A boat runs aground or floats free.";
    "ik" "begin/end [S]" LATER Host Documented [NAME] "That aimed bone starts or stops turning. Without a name: any.";
    "movement_mode_changed" "" LATER Host Documented [NAME] "The speed mode has changed to the one named.";
    "hatch" "open/close" GOH Host Inferred [] "A hatch has moved.";
    "hit" "" ALL Sim Documented [EFFECTOR VOLUME COMPONENT VALUE POSITION NAME] "In a terrain's rules: a body has struck it. That body is the target and the effector.";
    "detonate" "" LATER Sim Inferred [POSITION STUFF] "In a terrain's rules: a round or an item has ended on it.";
    "bullet" "" LATER Host Documented [] "In a terrain's rules. The games never raise it.";
};

/// An event. It is a plain value, so code that was compiled at different times can call each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    /// Its place among the events that the engine knows. For `fire "gun"` it is that of `fire`, whose handlers take it too.
    known: Option<u8>,
    /// Its [key](Self::key), unless it is a known event itself.
    key: Option<Ustr>,
}

macro_rules! known_events {
    ($($constant:ident $spelling:literal),+ $(,)?) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "it only numbers the constants")]
        enum Known { $($constant),+ }

        /// The events that the engine raises by itself.
        impl Event {
            $(pub const $constant: Self = Self { known: Some(Known::$constant as u8), key: None };)+
        }

        const KNOWN_KEYS: &[&str] = &[$($spelling),+];
    };
}

known_events! {
    SPAWN "spawn", BULLET_HIT "bullet_hit", PIERCE "pierce", BLAST_HIT "blast_hit", BLAST "blast",
    BLAST_WREAKED "blast_wreaked", BREAK_ARMOR "break_armor", BREAK_ARMOR_AGAIN "break_armor_again",
    CONTACT "contact", GROUND_HIT "ground_hit", OVERLAP_BEGIN "overlap begin", OVERLAP_END "overlap end",
    COLLAPSE "collapse", GIVE_WAY "give_way", LOAD "load", SNAP "snap",
    TRIGGER "trigger", UNTRIGGER "untrigger", USE "use", ACTIVATE "activate", ARRIVE "arrive", DAMAGE "damage",
    PARRY "parry", PARRIED "parried", BLOW "blow", BLOW_OPPONENT "blow opponent",
    BREAK "break", DESTROY "destroy", REPAIR "repair", OPERATABLE_ON "operatable on", OPERATABLE_OFF "operatable off",
    CREW_IN "crew in", CREW_OUT "crew out", COLLECT_IN "collect in", COLLECT_OUT "collect out",
    BOARD_IN "board in", BOARD_OUT "board out", SEAT "seat", MOVE_ON "move on", MOVE_OFF "move off",
    HIT "hit", DETONATE "detonate",
    ANIMATION_END "animation_end", ANIMATION_EVENT "animation_event", FIRE "fire", IK_BEGIN "ik begin", IK_END "ik end",
    QUOTED_MOVE_ON "\"move_on", QUOTED_MOVE_OFF "\"move_off", STOP_ON "\"stop_on", STOP_OFF "\"stop_off",
    BURN "\"burn", BURN_VOLUME "\"burn_volume", FALLEN "\"fallen", SLICE_LOAD "\"slice_load",
    BREAK_WINDOW "\"break_window", THROW_OFF_END "\"throw_off_end", THROW_OFF_END_DIE "\"throw_off_end_die",
    LINKER_SIMULATION "\"linker_simulation", UPSIDE_DOWN "\"upside_down",
    CHECK_STRUCTURE "\"check_structure", CRUSH_STRUCTURE "\"crush_structure",
    BULLET_HIT_EFFECT "\"bullet_hit_effect", PIERCE_EFFECT "\"pierce_effect", BLAST_HIT_EFFECT "\"blast_hit_effect",
    BLAST_EFFECT "\"blast_effect", BLAST_WREAKED_EFFECT "\"blast_wreaked_effect", CONTACT_EFFECT "\"contact_effect",
}

/// The quoted events that the games' manuals list, or that their own scripts handle without ever calling them.
const RAISED_BY_GAMES: &str = "die link_weapon unlink_weapon falldown blow_effect blow_opponent_effect reload environment_changed \
    select_idle onthrow onthrowactivate plant undermine pour_over criticalhit in_hole drop_item texmod_changed warm takeoff \
    start_healing stop_healing start_repair stop_repair start_personage stop_personage start_veterancy stop_veterancy \
    start_ammo_out stop_ammo_out start_burst end_burst engine_on engine_off exhaust grenade fire take smoke idle";

impl Event {
    /// The quoted event of that name.
    pub fn custom(name: &str) -> Self {
        Self::from_key(&format!("\"{name}"))
    }

    /// A built-in event from its words, such as `["terrain", "swamp", "enter"]`.
    pub fn built_in(words: &[&str]) -> Self {
        Self::from_key(&words.join(" "))
    }

    /// The event that has that [key](Self::key), in any case.
    pub fn from_key(key: &str) -> Self {
        static NUMBERS: LazyLock<FxHashMap<&str, u8>> = LazyLock::new(|| KNOWN_KEYS.iter().copied().zip(0..).collect());
        const GENERAL: [Event; 5] =
            [Event::ANIMATION_END, Event::ANIMATION_EVENT, Event::FIRE, Event::IK_BEGIN, Event::IK_END];
        let key = key.to_lowercase();
        if let Some(&number) = NUMBERS.get(&*key) {
            return Self { known: Some(number), key: None };
        }
        let is_its_general = |general: &Self| key.strip_prefix(general.key()).is_some_and(|name| name.starts_with(' '));
        Self {
            known: GENERAL.into_iter().find(is_its_general).and_then(|general| general.known),
            key: Some(Ustr::from(&key)),
        }
    }

    /// Its words in lower case. A quote stands before a custom event's, so that `"break"` isn't `break`.
    pub fn key(self) -> &'static str {
        self.key.map_or_else(|| KNOWN_KEYS[usize::from(self.known.unwrap_or_default())], |key| key.as_str())
    }

    /// Reads an event as it is spelt after `on` or `call`, and says which dialects have it.
    pub fn read(owner: Node, mut nodes: Nodes) -> Result<(Self, Dialects), Diagnostic> {
        static GRAMMARS: LazyLock<Vec<Grammar>> =
            LazyLock::new(|| EVENTS.iter().map(|e| Grammar::of(e.grammar)).collect());
        static NOTHING: LazyLock<Grammar> = LazyLock::new(|| Grammar::of(""));

        let all = nodes.clone();
        let head = nodes.next().ok_or_else(|| owner.error("bad-argument", "an event's name is missing here"))?;
        if let Some(name) = head.string() {
            return NOTHING.check(head, nodes).map(|()| (Self::custom(name), Dialects::ALL));
        }
        let Some(row) = EVENTS.iter().position(|event| head.is(event.name)) else {
            let help = did_you_mean(head.text(), EVENTS.iter().map(|event| event.name))
                .unwrap_or_else(|| format!("an event of your own goes in quotes: \"{}\"", head.text()));
            return Err(head.error("unknown-event", format!("{} is no event", head.describe())).help(help));
        };
        GRAMMARS[row].check(head, nodes)?;
        let words: Vec<_> = [EVENTS[row].name].into_iter().chain(all.skip(1).map(Node::text)).collect();
        Ok((Self::built_in(&words), EVENTS[row].dialects))
    }

    /// The row of a built-in event.
    pub fn word(self) -> Option<&'static EventWord> {
        let (spelling, is_custom) = self.spelling();
        EVENTS.iter().find(|word| !is_custom && spelling.split(' ').next() == Some(word.name))
    }

    /// Whether it is a quoted event that the engine or a game raises by itself.
    pub fn comes_by_itself(self) -> bool {
        self.key.is_none() || RAISED_BY_GAMES.split(' ').any(|name| name == self.spelling().0)
    }

    /// How it is spelt after `on`, without quotes, and whether it had them.
    pub fn spelling(self) -> (&'static str, bool) {
        let spelling = self.key();
        spelling.strip_prefix('"').map_or((spelling, false), |name| (name, true))
    }

    /// Its place among the events that the engine knows, if it is one of them.
    #[inline]
    pub(crate) fn number(self) -> Option<usize> {
        if self.key.is_none() { self.known.map(usize::from) } else { None }
    }

    /// For an event such as `fire "gun"`: the one without the name.
    #[inline]
    pub fn general(self) -> Option<Self> {
        (self.key.is_some() && self.known.is_some()).then_some(Self { key: None, ..self })
    }
}

impl std::fmt::Display for Event {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.spelling() {
            (name, true) => write!(f, "\"{name}\""),
            (words, false) => f.write_str(words),
        }
    }
}
