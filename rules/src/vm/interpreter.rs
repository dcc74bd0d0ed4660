//! The interpreter.

use std::sync::Arc;

use super::{Address, Op, Program};
use crate::compile::{Chain, Linkage};
use crate::source::Place;
use crate::vocabulary::{Action, Condition, Event};

/// The world that rules run against.
pub trait Host {
    /// Who an event is for, and what came with it.
    type Context;
    /// Ends the handler, and all that called it.
    type Fault;

    fn test(&mut self, condition: &Condition, context: &Self::Context) -> bool;

    fn perform(&mut self, action: &Action, site: Site, context: &Self::Context) -> Result<(), Self::Fault>;

    fn raise(&mut self, event: Event, site: Site, context: &Self::Context) -> Result<(), Self::Fault>;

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

/// Runs the code that starts at `entry`.
pub fn run<H: Host>(host: &mut H, entry: Site, context: &H::Context) -> Result<(), H::Fault> {
    execute(host, entry, None, context)
}

/// Runs the handlers of one event.
#[inline]
pub fn dispatch<H: Host>(host: &mut H, linkage: &Linkage, chain: Chain, context: &H::Context) -> Result<(), H::Fault> {
    linkage.handlers(chain).iter().try_for_each(|handler| {
        let entry = Site { program: linkage.program(), address: handler.entry };
        execute(host, entry, Some((linkage, handler.hidden)), context)
    })
}

fn execute<H: Host>(
    host: &mut H,
    mut site: Site,
    hidden: Option<(&Linkage, Chain)>,
    context: &H::Context,
) -> Result<(), H::Fault> {
    let program: &Program = site.program;
    loop {
        host.observe(site);
        site.address = match program.code[site.address as usize] {
            Op::Test { condition, wanted, otherwise } => {
                let holds = host.test(&program.conditions[condition as usize], context);
                if holds == wanted { site.address + 1 } else { otherwise }
            }
            Op::Jump(to) => to,
            Op::Perform { action, next } => {
                host.perform(&program.actions[action as usize], site, context)?;
                next
            }
            Op::Raise(event) => {
                host.raise(event, site, context)?;
                site.address + 1
            }
            Op::Inherited => {
                hidden.map_or(Ok(()), |(linkage, chain)| dispatch(host, linkage, chain, context))?;
                site.address + 1
            }
            Op::Return => return Ok(()),
        };
    }
}
