//! The interpreter.

use std::sync::Arc;

use super::{Address, Branch, Op, Program, TagSet};
use crate::compile::{Chain, Linkage, LinkedHandler};
use crate::source::Place;
use crate::vocabulary::{Action, Condition, Event};
use crate::{Flag, Tags};

/// The world that rules run against.
pub trait Host {
    /// Who an event is for, and what came with it.
    type Context;
    /// Ends the handler, and all that called it.
    type Fault;

    fn test(&mut self, condition: &Condition, context: &Self::Context) -> bool;

    /// The flag's number is that of the site's program.
    fn is_set(&self, flag: Flag, site: Site, context: &Self::Context) -> bool;

    /// From 0 up to 1.
    fn draw(&mut self, context: &Self::Context) -> f32;

    fn value(&self, context: &Self::Context) -> Option<f32>;

    /// The digests of the name and the tags of the event's volume, and of its round's tags; 0 for one that it lacks.
    fn digests(&self, context: &Self::Context) -> [u32; 2];

    fn volume_has(&self, tags: &Tags, context: &Self::Context) -> bool;

    fn stuff_has(&self, tags: &Tags, context: &Self::Context) -> bool;

    fn set(&mut self, flag: Flag, on: bool, site: Site, context: &Self::Context);

    fn perform(&mut self, action: &Action, site: Site, context: &Self::Context) -> Result<(), Self::Fault>;

    fn raise(&mut self, event: Event, site: Site, context: &Self::Context) -> Result<(), Self::Fault>;

    /// Called when a handler or a body is over, with the number of instructions that it has taken.
    #[inline]
    fn charge(&mut self, _instructions: u32) {}

    /// Called before each instruction, for a host that counts them.
    #[inline]
    fn observe(&mut self, _site: Site) {}
}

/// The instruction that is running.
#[derive(Clone, Copy)]
pub struct Site<'p> {
    pub program: &'p Arc<Program>,
    pub address: Address,
}

impl<'p> Site<'p> {
    pub fn place(self) -> &'p Place {
        self.program.place(self.address)
    }

    /// Where the action's nested actions start, if it has any.
    pub fn body(self) -> Option<Self> {
        let first = self.address + 1;
        matches!(self.program.code[self.address as usize], Op::Perform { next, .. } if next > first)
            .then_some(Self { address: first, ..self })
    }
}

/// A place in an event's handlers from which the interpreter can go on.
#[derive(Clone, Copy)]
pub struct Resumption {
    /// The one that is running, and those that follow it.
    pub(super) handlers: Chain,
    pub(super) address: Address,
    /// The instructions that it has taken so far.
    pub(super) taken: u32,
}

impl Resumption {
    /// The start of those handlers, if there are any.
    #[inline]
    pub fn of(linkage: &Linkage, handlers: Chain) -> Option<Self> {
        linkage.handlers(handlers).first().map(|first| Self { handlers, address: first.entry, taken: 0 })
    }
}

/// Runs the code that starts at `entry`.
pub fn run<H: Host>(host: &mut H, entry: Site, context: &H::Context) -> Result<(), H::Fault> {
    execute(host, entry, 0, None, context)
}

/// Runs the handlers of one event.
#[inline(always)]
pub fn dispatch<H: Host>(host: &mut H, linkage: &Linkage, chain: Chain, context: &H::Context) -> Result<(), H::Fault> {
    Resumption::of(linkage, chain).map_or(Ok(()), |start| resume(host, linkage, start, context))
}

/// Runs the rest of them.
pub fn resume<H: Host>(
    host: &mut H,
    linkage: &Linkage,
    from: Resumption,
    context: &H::Context,
) -> Result<(), H::Fault> {
    let mut next = Some(from);
    while let Some(Resumption { handlers, address, taken }) = next {
        let running = (linkage, &linkage.handlers(handlers)[0]);
        execute(host, Site { program: linkage.program(), address }, taken, Some(running), context)?;
        next = Resumption::of(linkage, handlers.rest());
    }
    Ok(())
}

fn inherit<H: Host>(host: &mut H, (linkage, handler): Running, context: &H::Context) -> Result<(), H::Fault> {
    dispatch(host, linkage, handler.hidden, context)
}

type Running<'l> = (&'l Linkage, &'l LinkedHandler);

#[inline(always)]
fn execute<H: Host>(
    host: &mut H,
    mut site: Site,
    mut taken: u32,
    running: Option<Running>,
    context: &H::Context,
) -> Result<(), H::Fault> {
    let (program, [volume, stuff]): (&Program, _) = (site.program, host.digests(context));
    let (code, tags) = (program.code(), |set: TagSet| &program.tags[set.index as usize]);
    loop {
        host.observe(site);
        let next = site.address + 1;
        let follow = |Branch { wanted, otherwise }, holds| {
            if holds == wanted {
                // This keeps it a branch. As a conditional move, a wrong guess would be found out
                // only at the next dispatch, and cost half as much again.
                std::hint::cold_path();
                return next;
            }
            otherwise
        };

        site.address = match code[site.address as usize] {
            Op::Test(condition, branch) => follow(branch, host.test(&program.conditions[condition as usize], context)),
            Op::TestFlag(flag, branch) => follow(branch, host.is_set(flag, site, context)),
            Op::TestChance(chance, branch) => follow(branch, host.draw(context) < chance),
            Op::TestValue(limit, branch) => follow(branch, host.value(context).is_some_and(|value| value > limit)),
            Op::TestVolume(set, branch) => {
                follow(branch, set.digest & !volume == 0 && host.volume_has(tags(set), context))
            }
            Op::TestStuff(set, branch) => {
                follow(branch, set.digest & !stuff == 0 && host.stuff_has(tags(set), context))
            }
            Op::Set { flag, on } => {
                host.set(flag, on, site, context);
                next
            }
            Op::Jump(to) => to,
            Op::Perform { action, next } => {
                host.perform(&program.actions[action as usize], site, context)?;
                next
            }
            Op::Raise(event) => {
                host.raise(program.events[event as usize], site, context)?;
                next
            }
            Op::Inherited => {
                running.map_or(Ok(()), |running| inherit(host, running, context))?;
                next
            }
            Op::Return => {
                host.charge(taken);
                return Ok(());
            }
        };
        taken += 1;
    }
}
