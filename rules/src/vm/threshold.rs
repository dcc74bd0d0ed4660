//! The value that an event has to pass before its handlers do anything.

use rustc_hash::FxHashMap;

use super::{Address, Branch, Op};
use crate::compile::{Chain, Linkage};
use crate::vocabulary::{Condition, Event, Quantity};

/// Follows every way through some handlers, each with the value that it takes to get so far.
struct Search<'a> {
    linkage: &'a Linkage,
    /// The least with which each instruction has been reached.
    reached: FxHashMap<Address, f32>,
    /// Instructions, each with that value and with what `{inherited}` runs there.
    ahead: Vec<(Address, f32, Chain)>,
}

/// Up to this value, that event does nothing to a target that weighs nothing.
pub(crate) fn threshold(linkage: &Linkage, event: Event) -> f32 {
    let mut search = Search { linkage, reached: FxHashMap::default(), ahead: Vec::new() };
    search.enter(linkage.chain(event).unwrap_or_default(), 0.0);
    let mut least = f32::INFINITY;
    while let Some((address, value, hidden)) = search.ahead.pop() {
        let known = search.reached.entry(address).or_insert(f32::INFINITY);
        if value < *known {
            *known = value;
            least = if search.pass(address, value, hidden) { least } else { least.min(value) };
        }
    }
    least
}

impl Search<'_> {
    fn enter(&mut self, chain: Chain, value: f32) {
        self.ahead.extend(self.linkage.handlers(chain).iter().map(|handler| (handler.entry, value, handler.hidden)));
    }

    /// Goes on past an instruction, unless that does something. A roll does, and so may a host's condition.
    fn pass(&mut self, address: Address, value: f32, hidden: Chain) -> bool {
        let (program, next) = (self.linkage.program(), address + 1);
        let mut fork = |Branch { wanted, otherwise }: Branch, to_hold: f32| {
            let (holds, fails) = if wanted { (next, otherwise) } else { (otherwise, next) };
            self.ahead.extend([(holds, value.max(to_hold), hidden), (fails, value, hidden)]);
        };
        match program.code[address as usize] {
            Op::TestValue(limit, branch) => fork(branch, limit),
            Op::TestFlag(_, branch) | Op::TestVolume(_, branch) | Op::TestStuff(_, branch) => fork(branch, value),
            Op::Test(index, branch) => match program.conditions[index as usize] {
                Condition::Rand(_) | Condition::Host { .. } => return false,
                Condition::Above(Quantity::Mass, 0.0..) => fork(branch, f32::INFINITY),
                _ => fork(branch, value),
            },
            Op::Jump(to) => self.ahead.push((to, value, hidden)),
            Op::Return => {}
            Op::Inherited => {
                self.enter(hidden, value);
                self.ahead.push((next, value, hidden));
            }
            Op::Raise(index) if program.events[index as usize] != Event::CHECK_STRUCTURE => {
                self.enter(self.linkage.chain(program.events[index as usize]).unwrap_or_default(), value);
                self.ahead.push((next, value, hidden));
            }
            Op::Raise(_) | Op::TestChance(..) | Op::Set { .. } | Op::Perform { .. } => return false,
        }
        true
    }
}
