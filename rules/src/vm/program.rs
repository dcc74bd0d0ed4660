//! Compiled code.

use std::fmt::Write;

use crate::source::Place;
use crate::vocabulary::{Action, Condition, Event};

/// The index of an instruction in its [`Program`].
pub type Address = u32;

/// An instruction. Jumps only go forward, so code that raises no event always ends.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    /// Asks the host about a condition. Goes on if the answer is `wanted`, and jumps if not.
    Test { condition: u32, wanted: bool, otherwise: Address },
    /// Leaves a branch that has run, for the end of its `if`.
    Jump(Address),
    /// Has the host carry out an action. Its nested actions, if any, lie between here and `next`,
    /// and run only when the host says so.
    Perform { action: u32, next: Address },
    /// Has the host raise an event on the target, with the same context.
    Raise(Event),
    /// Runs the handlers that this one's `overload` hides.
    Inherited,
    /// Ends a handler, or the nested actions of a `Perform`.
    Return,
}

/// Instructions, with the constants that they name and the places that they came from.
#[derive(Default)]
pub struct Program {
    pub(crate) code: Vec<Op>,
    pub(crate) places: Vec<Place>,
    pub(crate) conditions: Vec<Condition>,
    pub(crate) actions: Vec<Action>,
}

impl Program {
    pub fn code(&self) -> &[Op] {
        &self.code
    }

    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    pub fn place(&self, address: Address) -> &Place {
        &self.places[address as usize]
    }

    pub fn action(&self, address: Address) -> Option<&Action> {
        match self.code[address as usize] {
            Op::Perform { action, .. } => Some(&self.actions[action as usize]),
            _ => None,
        }
    }

    pub fn condition(&self, address: Address) -> Option<&Condition> {
        match self.code[address as usize] {
            Op::Test { condition, .. } => Some(&self.conditions[condition as usize]),
            _ => None,
        }
    }

    /// One line for each instruction in `addresses`.
    pub fn disassemble(&self, addresses: std::ops::Range<Address>) -> String {
        let mut listing = String::new();
        for address in addresses {
            let word = self.place(address).text();
            let instruction = match self.code[address as usize] {
                Op::Test { wanted, otherwise, .. } => {
                    format!("test {}{word}, else {otherwise}", if wanted { "" } else { "not " })
                }
                Op::Jump(to) => format!("jump {to}"),
                Op::Perform { next, .. } if next > address + 1 => format!("perform {word}, then {next}"),
                Op::Perform { .. } => format!("perform {word}"),
                Op::Raise(event) => format!("raise {event}"),
                Op::Inherited => "inherited".to_owned(),
                Op::Return => "return".to_owned(),
            };
            writeln!(listing, "{address:>6}  {instruction:<40} ; {}", self.place(address)).ok();
        }
        listing
    }
}
