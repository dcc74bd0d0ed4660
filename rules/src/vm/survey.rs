//! Making a [`Shortcut`], by walking every way through an event's handlers as the interpreter would.

use smallvec::SmallVec;

use super::shortcut::{FIRST_EXIT, Fork, Node, PAIR};
use super::{Address, Branch, Exit, Occasion, Op, Resumption, Shortcut};
use crate::compile::{Chain, Linkage};
use crate::vocabulary::Event;
use crate::{FlagMask, Imprint};

/// A shortcut stands for no more instructions than this, on all of its ways together.
pub const LONGEST_SHORTCUT: u32 = 1024;
/// A way has so many forks at most, and lies so deep in `call` and `inherited`.
const MAX_FORKS: u32 = 4;
const MAX_DEPTH: usize = 4;
/// Of the `call`s and `inherited`s of the event's own handlers, a way goes into so many.
const MAX_DETOURS: u32 = 8;

struct Survey<'a> {
    linkage: &'a Linkage,
    occasion: &'a Occasion<'a>,
    forks: Vec<Fork>,
    exits: Vec<Exit>,
    instructions_left: u32,
}

/// One way, as far as it has been followed.
#[derive(Clone)]
struct Way {
    /// The handlers that are running, outermost first.
    frames: SmallVec<[Resumption; MAX_DEPTH]>,
    so_far: Exit,
    forks: u32,
    detours: u32,
}

/// What an instruction means for a way.
enum Turn {
    /// It has been followed.
    Passed,
    Forks(Fork, Branch),
    /// It runs those handlers, by raising so many events.
    Enters(Chain, u32),
    /// Only the interpreter can run it.
    Blocked,
}

pub(crate) fn survey(linkage: &Linkage, chain: Chain, occasion: &Occasion) -> Shortcut {
    let mut survey =
        Survey { linkage, occasion, forks: Vec::new(), exits: Vec::new(), instructions_left: LONGEST_SHORTCUT };
    let way = Way {
        frames: Resumption::of(linkage, chain).into_iter().collect(),
        so_far: Exit::default(),
        forks: 0,
        detours: 0,
    };
    let root = survey.follow(way).expect("an event's own handlers can be resumed anywhere");
    Shortcut { root, forks: survey.forks.into(), exits: survey.exits.into() }
}

impl Survey<'_> {
    /// Returns `None` if the way is blocked inside a nested handler, where the interpreter can't take over.
    fn follow(&mut self, mut way: Way) -> Option<Node> {
        while !way.frames.is_empty() {
            match self.advance(&mut way) {
                Turn::Passed => {}
                Turn::Forks(fork, branch) if way.forks < MAX_FORKS => return self.fork(&way, fork, branch),
                Turn::Enters(chain, events) if (2..MAX_DEPTH).contains(&way.frames.len()) => {
                    way.enter(self.linkage, chain, events);
                }
                Turn::Enters(chain, events) if way.frames.len() == 1 && way.detours < MAX_DETOURS => {
                    return self.try_detour(&way, chain, events).or_else(|| self.exit(&way));
                }
                Turn::Forks(..) | Turn::Enters(..) | Turn::Blocked => break,
            }
        }
        self.exit(&way)
    }

    fn advance(&mut self, way: &mut Way) -> Turn {
        let Some(left) = self.instructions_left.checked_sub(1) else { return Turn::Blocked };
        self.instructions_left = left;
        let (program, frame) = (self.linkage.program(), *way.frames.last().expect("it is under way"));
        let tags = |index: u32| &program.tags[index as usize];
        let (branch, holds) = match program.code[frame.address as usize] {
            Op::Test(index, branch) => (branch, self.occasion.settles(&program.conditions[index as usize])),
            Op::TestVolume(set, branch) => (branch, Some(self.occasion.volume_has(tags(set.index)))),
            Op::TestStuff(set, branch) => (branch, Some(self.occasion.stuff_has(tags(set.index)))),
            Op::TestChance(chance, branch) => return Turn::Forks(Fork { chance, draws: true, ..Fork::BLANK }, branch),
            Op::TestValue(limit, branch) => return Turn::Forks(Fork { limit, ..Fork::BLANK }, branch),
            Op::TestFlag(flag, branch) => match FlagMask::of(flag).map(|flag| (flag, way.so_far.writes.leaves(flag))) {
                Some((flag, None)) => return Turn::Forks(Fork { flag, ..Fork::BLANK }, branch),
                written => (branch, written.and_then(|(_, is_on)| is_on)),
            },
            Op::Set { flag, on } => {
                let Some(mask) = FlagMask::of(flag) else { return Turn::Blocked };
                way.so_far.writes.set(mask, on);
                way.so_far.imprint = way.so_far.imprint.then(program.flags.imprint(flag, on));
                return way.go_to(frame.address + 1);
            }
            Op::Jump(address) => return way.go_to(address),
            Op::Return => return way.end_handler(self.linkage),
            Op::Inherited => return Turn::Enters(self.linkage.handlers(frame.handlers)[0].hidden, 0),
            Op::Raise(index) => return self.call(program.events[index as usize]),
            Op::Perform { .. } => return Turn::Blocked,
        };
        holds.map_or(Turn::Blocked, |holds| way.branch(branch, holds))
    }

    fn call(&self, event: Event) -> Turn {
        match self.linkage.chain(event) {
            // The host acts on this one itself.
            _ if event == Event::CHECK_STRUCTURE => Turn::Blocked,
            Some(chain) => Turn::Enters(chain, 1),
            None => Turn::Enters(Chain::default(), 0),
        }
    }

    fn fork(&mut self, way: &Way, fork: Fork, branch: Branch) -> Option<Node> {
        if fork.draws && way.forks.is_multiple_of(PAIR) {
            let roll = self.fork(&Way { forks: way.forks + 1, ..way.clone() }, fork, branch)?;
            return Some(self.add_blank(roll));
        }
        let [fails, holds] = [false, true].map(|holds| {
            let mut way = Way { forks: way.forks + 1, ..way.clone() };
            if fork.draws {
                way.so_far.imprint = way.so_far.imprint.then(Imprint::ROLL);
            }
            way.branch(branch, holds);
            way
        });
        let next = [self.follow(fails)?, self.follow(holds)?];
        Some(self.add(Fork { next, ..fork }))
    }

    fn add_blank(&mut self, next: Node) -> Node {
        self.add(Fork { next: [next; 2], ..Fork::BLANK })
    }

    fn add(&mut self, fork: Fork) -> Node {
        self.forks.push(fork);
        self.forks.len() as Node - 1
    }

    /// Goes into nested handlers. If they are blocked on any way, it leaves nothing of the attempt.
    fn try_detour(&mut self, way: &Way, chain: Chain, events: u32) -> Option<Node> {
        let (forks, exits) = (self.forks.len(), self.exits.len());
        let mut way = Way { detours: way.detours + 1, ..way.clone() };
        way.enter(self.linkage, chain, events);
        self.follow(way).or_else(|| {
            self.forks.truncate(forks);
            self.exits.truncate(exits);
            None
        })
    }

    fn exit(&mut self, way: &Way) -> Option<Node> {
        (way.frames.len() <= 1).then(|| {
            self.exits.push(Exit { rest: way.frames.first().copied(), ..way.so_far });
            let padding = way.forks..way.forks.max(1).next_multiple_of(PAIR);
            let exit = FIRST_EXIT + self.exits.len() as Node - 1;
            padding.fold(exit, |node, _| self.add_blank(node))
        })
    }
}

impl Way {
    fn frame(&mut self) -> &mut Resumption {
        self.frames.last_mut().expect("it is under way")
    }

    fn go_to(&mut self, address: Address) -> Turn {
        let frame = self.frame();
        frame.address = address;
        frame.taken += 1;
        Turn::Passed
    }

    fn branch(&mut self, Branch { wanted, otherwise }: Branch, holds: bool) -> Turn {
        let next = self.frame().address + 1;
        self.go_to(if holds == wanted { next } else { otherwise })
    }

    fn enter(&mut self, linkage: &Linkage, chain: Chain, events: u32) {
        let next = self.frame().address + 1;
        self.go_to(next);
        self.so_far.events += events;
        self.frames.extend(Resumption::of(linkage, chain));
    }

    fn end_handler(&mut self, linkage: &Linkage) -> Turn {
        let Resumption { handlers, taken, .. } = self.frames.pop().expect("it is under way");
        self.so_far.instructions += taken;
        self.frames.extend(Resumption::of(linkage, handlers.rest()));
        Turn::Passed
    }
}
