//! Compiled code.

use super::shortcut::Shortcuts;
use crate::source::Place;
use crate::vocabulary::{Action, Condition, Event, Fields, Quantity};
use crate::{Flag, FlagTable, Tags};
use std::ops::Range;

/// The index of an instruction in its [`Program`].
pub type Address = u32;

/// An instruction. Jumps only go forward, so code that raises no event always ends.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    /// Asks the host about a condition, and branches.
    Test(u32, Branch),
    /// The same for the five conditions that make up most of any script, which so are spared a
    /// second dispatch: a flag, a chance, the event's value, and the tags of its volume and its round.
    TestFlag(Flag, Branch),
    TestChance(f32, Branch),
    TestValue(f32, Branch),
    TestVolume(TagSet, Branch),
    TestStuff(TagSet, Branch),
    /// Turns a flag of the target on or off.
    Set {
        flag: Flag,
        on: bool,
    },
    /// Leaves a branch that has run, for the end of its `if`.
    Jump(Address),
    /// Has the host carry out an action. Its nested actions, if any, lie between here and `next`,
    /// and run only when the host says so.
    Perform {
        action: u32,
        next: Address,
    },
    /// Has the host raise an event on the target, with the same context.
    Raise(u32),
    /// Runs the handlers that this one's `overload` hides.
    Inherited,
    /// Ends a handler, or the nested actions of a `Perform`.
    Return,
}

/// Some tags of a [`Program`]. Their digest is at hand, since it answers most tests.
#[derive(Clone, Copy, Debug)]
pub struct TagSet {
    pub(super) index: u32,
    pub(super) digest: u32,
}

/// A test goes on if its answer is `wanted`, and jumps if not.
#[derive(Clone, Copy, Debug)]
#[repr(Rust, packed)] // So that an instruction takes 16 bytes.
pub struct Branch {
    pub wanted: bool,
    pub otherwise: Address,
}

impl Op {
    pub fn branch(self) -> Option<Branch> {
        match self {
            Self::Test(_, branch)
            | Self::TestFlag(_, branch)
            | Self::TestChance(_, branch)
            | Self::TestValue(_, branch)
            | Self::TestVolume(_, branch)
            | Self::TestStuff(_, branch) => Some(branch),
            _ => None,
        }
    }

    /// Has it go on at `address`, if it jumps.
    pub(crate) fn aim(&mut self, address: Address) {
        match self {
            Self::Test(_, branch)
            | Self::TestFlag(_, branch)
            | Self::TestChance(_, branch)
            | Self::TestValue(_, branch)
            | Self::TestVolume(_, branch)
            | Self::TestStuff(_, branch) => branch.otherwise = address,
            Self::Jump(to) | Self::Perform { next: to, .. } => *to = address,
            Self::Set { .. } | Self::Raise(_) | Self::Inherited | Self::Return => {}
        }
    }
}

/// Instructions, with the constants that they name and the places that they came from.
#[derive(Default)]
pub struct Program {
    pub(crate) code: Vec<Op>,
    pub(crate) places: Vec<Place>,
    pub(crate) conditions: Vec<Condition>,
    pub(crate) actions: Vec<Action>,
    pub(crate) tags: Vec<Tags>,
    pub(crate) events: Vec<Event>,
    pub(crate) flags: FlagTable,
    pub(crate) shortcuts: Shortcuts,
    /// By address: the SDL of each action whose nested actions run later.
    pub(crate) quotes: Vec<(Address, Box<str>)>,
    /// These two are empty unless the compiler was asked to annotate.
    pub(crate) notes: Vec<Note>,
    pub(crate) ladders: Vec<Vec<Rung>>,
}

/// What tools want to know of an instruction, and running it doesn't need.
#[derive(Clone, Default)]
pub struct Note {
    /// Its words once the macros are gone, without nested actions.
    pub text: Box<str>,
    pub needs: Fields,
    /// For a test: where its whole `if` ends.
    pub end: Address,
}

/// One branch of an `if`.
#[derive(Clone)]
pub(crate) struct Rung {
    /// A bare `else` has none.
    pub test: Option<Address>,
    pub place: Place,
}

impl Program {
    /// Whether that code asks for the name or the tags of a volume.
    pub(crate) fn tests_volumes(&self, code: Range<Address>) -> bool {
        self.code[code.start as usize..code.end as usize].iter().any(|op| match *op {
            Op::Test(index, _) => matches!(self.conditions[index as usize], Condition::VolumeAny(_)),
            op => matches!(op, Op::TestVolume(..)),
        })
    }

    #[inline]
    pub fn code(&self) -> &[Op] {
        &self.code
    }

    /// Has an instruction do nothing: an action is skipped with its nested ones, and a branch is never taken.
    pub fn leave_out(&mut self, address: Address) {
        let Some(op) = self.code.get_mut(address as usize) else { return };
        *op = match *op {
            Op::Perform { next, .. } => Op::Jump(next),
            Op::Jump(_) | Op::Return => *op,
            _ => Op::Jump(op.branch().map_or(address + 1, |branch| branch.otherwise)),
        };
    }

    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    pub fn place(&self, address: Address) -> &Place {
        &self.places[address as usize]
    }

    pub fn note(&self, address: Address) -> Option<&Note> {
        self.notes.get(address as usize)
    }

    /// An action that a timer or a `tear` may be waiting in, as SDL without macros.
    pub fn quote(&self, address: Address) -> Option<&str> {
        self.quotes.binary_search_by_key(&address, |(known, _)| *known).ok().map(|index| &*self.quotes[index].1)
    }

    /// Each [quote](Self::quote) with its address, in order.
    pub fn quotes(&self) -> impl Iterator<Item = (Address, &str)> {
        self.quotes.iter().map(|(address, text)| (*address, &**text))
    }

    /// One line of a listing.
    pub fn disassemble(&self, address: Address) -> String {
        let text = self.note(address).map_or("", |note| &note.text);
        match self.code[address as usize] {
            Op::Set { .. } => format!("set\t{}", text.split_once(' ').map_or(text, |(_, flag)| flag)),
            Op::Jump(to) => format!("jump\t{to}"),
            Op::Perform { next, .. } if next > address + 1 => format!("perform\t{text}, with a body up to {next}"),
            Op::Perform { .. } => format!("perform\t{text}"),
            Op::Raise(event) => format!("raise\t{}", self.events[event as usize]),
            Op::Inherited => "inherited\t".to_owned(),
            Op::Return => "return\t".to_owned(),
            test => format!("test\t{text}, else to {}", test.branch().map_or(0, |branch| branch.otherwise)),
        }
    }

    pub fn action(&self, address: Address) -> Option<&Action> {
        match self.code[address as usize] {
            Op::Perform { action, .. } => Some(&self.actions[action as usize]),
            _ => None,
        }
    }

    /// The event that the instruction at `address` raises, if it is a `call`.
    pub fn event(&self, address: Address) -> Option<Event> {
        match self.code[address as usize] {
            Op::Raise(event) => Some(self.events[event as usize]),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn flags(&self) -> &FlagTable {
        &self.flags
    }

    /// The instruction that raises `event`.
    pub(crate) fn raise(&mut self, event: Event) -> Op {
        self.events.push(event);
        Op::Raise(self.events.len() as u32 - 1)
    }

    /// The instruction that tests `condition`.
    pub(crate) fn test(&mut self, condition: Condition, branch: Branch) -> Op {
        fn keep<T>(list: &mut Vec<T>, item: T) -> u32 {
            list.push(item);
            list.len() as u32 - 1
        }

        let mut set = |tags: Tags| TagSet { digest: tags.digest(), index: keep(&mut self.tags, tags) };
        match condition {
            Condition::Flag(name) => Op::TestFlag(self.flags.add(name), branch),
            Condition::Rand(chance) => Op::TestChance(chance, branch),
            Condition::Above(Quantity::Value, limit) => Op::TestValue(limit, branch),
            Condition::Volume(tags) => Op::TestVolume(set(tags), branch),
            Condition::Stuff(choices) if choices.len() == 1 => Op::TestStuff(set(choices[0].clone()), branch),
            other => Op::Test(keep(&mut self.conditions, other), branch),
        }
    }

    /// What the instruction at `address` tests, if it is a test.
    pub fn condition(&self, address: Address) -> Option<Condition> {
        Some(match self.code[address as usize] {
            Op::Test(condition, _) => self.conditions[condition as usize].clone(),
            Op::TestFlag(flag, _) => Condition::Flag(self.flags.name(flag)),
            Op::TestChance(chance, _) => Condition::Rand(chance),
            Op::TestValue(limit, _) => Condition::Above(Quantity::Value, limit),
            Op::TestVolume(tags, _) => Condition::Volume(self.tags[tags.index as usize].clone()),
            Op::TestStuff(tags, _) => Condition::Stuff([self.tags[tags.index as usize].clone()].into()),
            _ => return None,
        })
    }
}
