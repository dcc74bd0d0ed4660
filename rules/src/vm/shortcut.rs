//! Shortcuts through an event's handlers.
//!
//! Most events run down a ladder of volumes and rounds, ask for a flag or a roll, and at most set flags. The ladder has the
//! same answers whenever the same sort of round meets the same sort of volume. So it is walked once for each such
//! [`Occasion`], and what is left is kept as a small tree. Each of its forks is taken without a branch. An [`Exit`] has all
//! the `set`s on its way folded into one, and says where the interpreter goes on, if anything else is to be done.

use std::sync::OnceLock;

use super::Resumption;
use crate::vocabulary::Condition;
use crate::{FlagMask, FlagWrites, Flags, Imprint, Symbol, Tags};

/// A program keeps so many shortcuts. Further occasions are left to the interpreter.
const SLOTS: usize = 8192;
/// An occasion may lie so many slots past its own.
const PROBES: usize = 4;
/// Forks are taken in pairs, of which only the second can be a roll. Blank ones fill the gaps. So most ways are one pair
/// long, and the processor foresees their end.
pub(super) const PAIR: u32 = 2;

/// What is known of an event before its handlers run, and stays so until one of them has the host act.
#[derive(Clone, Copy)]
pub struct Occasion<'a> {
    /// The target's.
    pub props: &'a Tags,
    /// The volume's name, and its tags.
    pub volume: Option<(Symbol, &'a Tags)>,
    /// The round's tags.
    pub stuff: Option<&'a Tags>,
}

pub struct Shortcut {
    pub(super) root: Node,
    pub(super) forks: Box<[Fork]>,
    pub(super) exits: Box<[Exit]>,
}

/// A test of a flag, of the event's value, or of a roll. What it doesn't ask is such that it never holds.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    pub flag: FlagMask,
    pub limit: f32,
    pub chance: f32,
    pub draws: bool,
    /// Where it leads if the test fails, and if it holds.
    pub next: [Node; 2],
}

/// The index of a fork, or from [`FIRST_EXIT`] on that of an exit.
pub(super) type Node = u8;
pub(super) const FIRST_EXIT: Node = 128;

/// What the instructions on one way through a shortcut come to.
#[derive(Clone, Copy, Default)]
pub struct Exit {
    pub writes: FlagWrites,
    pub imprint: Imprint,
    /// The events that `call` has raised, and the instructions of the handlers that have ended.
    pub events: u32,
    pub instructions: u32,
    /// `None` if all handlers have run.
    pub rest: Option<Resumption>,
}

/// The shortcuts of all of a program's linkages. Worlds on any thread share them, and which are kept changes no result.
#[derive(Default)]
pub(crate) struct Shortcuts(OnceLock<Box<[Slot]>>);

/// A shortcut, with the fingerprint of its handlers and its occasion.
type Slot = OnceLock<(u64, Shortcut)>;

impl Occasion<'_> {
    #[inline(always)]
    pub(crate) fn fingerprint(&self) -> u64 {
        let volume = self.volume.map_or(0, |(name, tags)| name.fingerprint() ^ tags.fingerprint().rotate_left(16));
        let stuff = self.stuff.map_or(0, |tags| !tags.fingerprint());
        volume ^ stuff.rotate_left(32) ^ self.props.fingerprint().rotate_left(48)
    }

    pub(super) fn volume_has(&self, wanted: &Tags) -> bool {
        self.volume.is_some_and(|(name, tags)| wanted.is_only(name) || tags.contains_all(wanted))
    }

    pub(super) fn stuff_has(&self, wanted: &Tags) -> bool {
        self.stuff.is_some_and(|tags| tags.contains_all(wanted))
    }

    /// The answer to a condition that asks about nothing else.
    pub(super) fn settles(&self, condition: &Condition) -> Option<bool> {
        Some(match condition {
            Condition::Constant(answer) => *answer,
            Condition::Prop(wanted) => self.props.contains_all(wanted),
            Condition::Stuff(choices) => choices.iter().any(|wanted| self.stuff_has(wanted)),
            Condition::VolumeAny(wanted) => self.volume.is_some_and(|(_, tags)| tags.contains_any(wanted)),
            _ => return None,
        })
    }
}

impl Fork {
    pub const BLANK: Self =
        Self { flag: FlagMask::NONE, limit: f32::INFINITY, chance: 0.0, draws: false, next: [0; 2] };
}

impl Shortcut {
    /// `roll` gives the target's next random number, and uses it up only if it is told to.
    #[inline(always)]
    pub fn take(&self, flags: &Flags, value: Option<f32>, mut roll: impl FnMut(bool) -> f32) -> &Exit {
        let value = value.unwrap_or(f32::NEG_INFINITY);
        let holds = |fork: &Fork| flags.intersects(fork.flag) | (value > fork.limit);
        let mut node = self.root;
        loop {
            let first = &self.forks[usize::from(node)];
            let second = &self.forks[usize::from(first.next[usize::from(holds(first))])];
            node = second.next[usize::from(holds(second) | (roll(second.draws) < second.chance))];
            if node >= FIRST_EXIT {
                return &self.exits[usize::from(node - FIRST_EXIT)];
            }
        }
    }
}

impl Shortcuts {
    /// One that is known, and lies in its own slot, as most do.
    #[inline(always)]
    pub fn get(&self, fingerprint: u64) -> Option<&Shortcut> {
        let (known, shortcut) = self.0.get()?[fingerprint as usize % SLOTS].get()?;
        (*known == fingerprint).then_some(shortcut)
    }

    /// `None` if it isn't known, and there is no room for it.
    pub fn get_or_add(&self, fingerprint: u64, make: impl Fn() -> Shortcut) -> Option<&Shortcut> {
        let slots = self.0.get_or_init(|| (0..SLOTS).map(|_| Slot::new()).collect());
        (0..PROBES).find_map(|probe| {
            let slot = &slots[(fingerprint as usize).wrapping_add(probe) % SLOTS];
            let (known, shortcut) = slot.get_or_init(|| (fingerprint, make()));
            (*known == fingerprint).then_some(shortcut)
        })
    }
}
