//! Running rules: the world as the actions see it, and as the virtual machine does.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use brisance_rules::compile::{Chain, Linkage};
use brisance_rules::source::{Diagnostic, Place};
use brisance_rules::vm::{self, Host, Site};
use brisance_rules::vocabulary::{Action, Argument, Condition, Event};
use brisance_rules::{Flag, Message, Symbol, Tags};

use super::shortcut::{Rest, begin_event};
use super::state::World;
use crate::actions::{Dispatch, Reply, Sim, conditions, endings, messages, perform};
use crate::entity::{Context, EntityId, Marks};
use crate::error::Outcome;
use crate::journal::{Happening, Record};
use crate::systems::logic::Letter;

/// A world whose rules can be run.
pub struct Runner<'w>(pub &'w mut World);

/// The virtual machine's host. One that is watched writes each instruction to the journal, so that the other needn't ask whether to.
struct Machine<'w, const IS_WATCHED: bool>(&'w mut World);

impl Deref for Runner<'_> {
    type Target = Sim;

    #[inline(always)]
    fn deref(&self) -> &Sim {
        &self.0.sim
    }
}

impl DerefMut for Runner<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Sim {
        &mut self.0.sim
    }
}

impl Dispatch for Runner<'_> {
    fn call(&mut self, event: Event, context: &Context) -> Outcome {
        look_up_and_handle(self.0, event, context)
    }

    #[inline(always)]
    fn raise(&mut self, event: Event, context: &Context) -> Reply {
        let rest = begin_event(self.0, event, context, Marks::DELETED);
        rest.map_or(Reply::default(), |rest| self.attempt(|world| finish_event(world.0, event, rest, context)))
    }

    fn call_terrain(&mut self, event: Event, context: &Context) -> Option<Outcome> {
        let linkage = self.space.terrains.linkage(context.terrain? as usize);
        let chain = linkage.chain(event)?;
        let linkage = linkage.clone();
        Some(handle(self.0, event, &linkage, chain, context))
    }

    fn run_code(&mut self, entry: Site, context: &Context) -> Outcome {
        nested(self.0, context.target, None, |world| {
            if world.sim.journal.is_observed() {
                watched(world, context.target, None, |machine| vm::run(machine, entry, context))
            } else {
                vm::run(&mut Machine::<false>(world), entry, context)
            }
        })
    }

    #[inline(always)]
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Outcome) -> Reply {
        let outer = std::mem::take(&mut self.0.calls.reply);
        let outcome = work(self);
        self.journal.findings.survive(outcome);
        std::mem::replace(&mut self.0.calls.reply, outer)
    }

    fn reply(&mut self, reply: Reply) {
        self.0.calls.reply = self.0.calls.reply | reply;
    }

    fn deliver(&mut self, letter: &Letter) -> Outcome {
        messages::deliver(self, letter)
    }

    fn ask_host(&mut self, word: Symbol, args: &[Argument], context: &Context) -> bool {
        super::host::ask_word(self.0, word, args, context)
    }

    fn call_host(&mut self, word: Symbol, args: &[Argument], context: &Context) {
        super::host::call_word(self.0, word, args, context);
    }

    fn fill_by_host(&mut self, class: Symbol, layer: Symbol, message: &Message) -> Option<Outcome> {
        super::host::fill_by_class(self.0, class, layer, message)
    }
}

fn look_up_and_handle(world: &mut World, event: Event, context: &Context) -> Outcome {
    begin_event(world, event, context, Marks::empty()).map_or(Ok(()), |rest| finish_event(world, event, rest, context))
}

#[inline(never)]
fn finish_event(world: &mut World, event: Event, rest: Rest, context: &Context) -> Outcome {
    let (linkage, shelf) = world.calls.borrow(&world.sim.entities[context.target].linkage);
    let outcome = match rest {
        Rest::All(chain) => handle(world, event, &linkage, chain, context),
        Rest::From(place) => unwatched(world, |machine| vm::resume(machine, &linkage, place, context)),
    };
    world.calls.put_back(linkage, shelf);
    outcome
}

fn handle(world: &mut World, event: Event, linkage: &Linkage, chain: Chain, context: &Context) -> Outcome {
    if world.needs_care() {
        return handle_with_care(world, event, linkage, chain, context);
    }
    unwatched(world, |machine| vm::dispatch(machine, linkage, chain, context))
}

/// Runs handlers one level deeper, far from the limits.
fn unwatched(world: &mut World, run: impl FnOnce(&mut Machine<false>) -> Outcome) -> Outcome {
    world.calls.enter();
    let outcome = run(&mut Machine(world));
    world.calls.leave();
    outcome
}

#[cold]
fn handle_with_care(world: &mut World, event: Event, linkage: &Linkage, chain: Chain, context: &Context) -> Outcome {
    nested(world, context.target, Some(event), |world| {
        if !world.sim.journal.is_observed() {
            return vm::dispatch(&mut Machine::<false>(world), linkage, chain, context);
        }
        let first = &linkage.handlers(chain)[0];
        let what =
            world.sim.journal.wants_events().then(|| Happening::event(event, first, context, &world.sim.entities));
        let described = what.as_ref().map(|what| (what, linkage.program().place(first.entry)));
        watched(world, context.target, described, |machine| vm::dispatch(machine, linkage, chain, context))
    })
}

/// Runs handlers or nested actions one level deeper, within the limits.
fn nested(
    world: &mut World,
    target: EntityId,
    event: Option<Event>,
    run: impl FnOnce(&mut World) -> Outcome,
) -> Outcome {
    world.calls.check(target, &world.sim.entities[target].name, event)?;
    world.calls.stack.push((target, event));
    world.calls.enter();
    let outcome = run(world);
    world.calls.leave();
    world.calls.stack.pop();
    outcome
}

fn watched(
    world: &mut World,
    entity: EntityId,
    event: Option<(&Happening, &Place)>,
    run: impl FnOnce(&mut Machine<true>) -> Outcome,
) -> Outcome {
    world.sim.write_and_follow(Record::CodeBegins { entity, event });
    let outcome = run(&mut Machine(world));
    world.sim.write_and_follow(Record::CodeEnds);
    outcome
}

impl<const IS_WATCHED: bool> Host for Machine<'_, IS_WATCHED> {
    type Context = Context;
    type Fault = Box<Diagnostic>;

    #[inline(always)]
    fn test(&mut self, condition: &Condition, context: &Context) -> bool {
        test(self.0, condition, context)
    }

    #[inline(always)]
    fn is_set(&self, flag: Flag, site: Site, context: &Context) -> bool {
        let entity = &self.0.sim.entities[context.target];
        if Arc::ptr_eq(site.program, entity.linkage.program()) {
            return entity.flags.contains(flag);
        }
        std::hint::cold_path();
        entity.has_flag(site.program.flags().name(flag))
    }

    #[inline(always)]
    fn set(&mut self, flag: Flag, on: bool, site: Site, context: &Context) {
        let entity = &mut self.0.sim.entities[context.target];
        if Arc::ptr_eq(site.program, entity.linkage.program()) {
            entity.flags.set(flag, on);
        } else {
            std::hint::cold_path();
            entity.set_flag(site.program.flags().name(flag), on);
        }
        self.write(Record::Imprint(context.target, site.program.flags().imprint(flag, on)));
    }

    #[inline(always)]
    fn draw(&mut self, context: &Context) -> f32 {
        let roll = self.0.sim.entities[context.target].dice.unit();
        self.write(Record::Roll(context.target, roll));
        roll
    }

    #[inline(always)]
    fn value(&self, context: &Context) -> Option<f32> {
        context.value
    }

    #[inline(always)]
    fn digests(&self, context: &Context) -> [u32; 2] {
        let of_tags = self.0.sim.entities.volume_of(context).map_or(0, |volume| volume.traits.tags.digest());
        [
            context.volume.as_ref().map_or(0, |volume| volume.name.digest() | of_tags),
            context.stuff.as_ref().map_or(0, |stuff| stuff.tags.digest()),
        ]
    }

    #[inline(always)]
    fn volume_has(&self, tags: &Tags, context: &Context) -> bool {
        conditions::volume_has(&self.0.sim.entities, tags, context)
    }

    #[inline(always)]
    fn stuff_has(&self, tags: &Tags, context: &Context) -> bool {
        conditions::stuff_has(tags, context)
    }

    #[inline(always)]
    fn perform(&mut self, action: &Action, site: Site, context: &Context) -> Outcome {
        perform_at(self.0, action, site, context)
    }

    #[inline(always)]
    fn raise(&mut self, event: Event, site: Site, context: &Context) -> Outcome {
        call_at(self.0, event, site, context)
    }

    #[inline(always)]
    fn charge(&mut self, instructions: u32) {
        self.0.calls.charge(instructions);
    }

    #[inline(always)]
    fn observe(&mut self, site: Site) {
        if IS_WATCHED {
            self.0.sim.write_and_follow(Record::Instruction(site));
        }
    }
}

impl<const IS_WATCHED: bool> Machine<'_, IS_WATCHED> {
    #[inline(always)]
    fn write(&mut self, record: Record) {
        if IS_WATCHED { self.0.sim.write(record) } else { self.0.sim.journal.write_unobserved(&record) }
    }
}

#[inline(never)]
fn test(world: &mut World, condition: &Condition, context: &Context) -> bool {
    conditions::holds(&mut Runner(world), condition, context)
}

#[inline(never)]
fn perform_at(world: &mut World, action: &Action, site: Site, context: &Context) -> Outcome {
    perform(&mut Runner(world), action, site, context).map_err(|fault| locate(fault, site))
}

/// Runs a `call`. In a terrain's rules, the terrain's own handlers of the event come in place of the target's.
#[inline(never)]
fn call_at(world: &mut World, event: Event, site: Site, context: &Context) -> Outcome {
    let mut runner = Runner(world);
    if event == Event::CHECK_STRUCTURE {
        endings::lose_building_part(&mut runner, context.target)?;
    }
    let of_terrain = if context.terrain.is_some() { runner.call_terrain(event, context) } else { None };
    of_terrain.unwrap_or_else(|| look_up_and_handle(runner.0, event, context)).map_err(|fault| locate(fault, site))
}

/// A fault belongs to the innermost action that it passes.
#[cold]
fn locate(mut fault: Box<Diagnostic>, site: Site) -> Box<Diagnostic> {
    fault.place.get_or_insert_with(|| site.place().clone());
    fault
}
