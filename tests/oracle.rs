//! The virtual machine against a plain walk of the rules' tree, on generated rule sets.

use std::collections::BTreeSet;

use brisance::{Argument, Change, Content, Dialect, EntityId, EventDef, Pose, Settings, World};
use proptest::prelude::*;
use proptest::sample::subsequence;

use crate::properties::seeded;

const PROPS: [&str; 3] = ["steel", "car", "big"];
/// The tags of each of the entity's volumes. The first is its name.
const VOLUMES: [&[&str]; 3] = [&["hull", "armour"], &["turret", "armour", "top"], &["wheel"]];
const EVENTS: usize = 4;

#[derive(Clone, Debug)]
enum Test {
    Flag(u8),
    Tagged(u8),
    Prop(&'static str),
    Volume(Vec<&'static str>),
    Energy(u8),
    Chance(bool),
}

#[derive(Clone, Debug)]
enum Statement {
    Say(u8),
    Set(u8, bool),
    Tag(u8, bool),
    /// An event so many places further on, so that no call comes back.
    Call(usize),
    Inherited,
    If(Vec<(bool, Test, Vec<Statement>)>, Option<Vec<Statement>>),
    ForEach(&'static str, Vec<Statement>),
}

#[derive(Clone, Debug)]
struct Handler {
    props: Vec<&'static str>,
    event: usize,
    overloads: bool,
    body: Vec<Statement>,
}

fn body() -> impl Strategy<Value = Vec<Statement>> {
    let test = prop_oneof![
        (0..3_u8).prop_map(Test::Flag),
        (0..2_u8).prop_map(Test::Tagged),
        prop::sample::select(PROPS.to_vec()).prop_map(Test::Prop),
        subsequence(vec!["hull", "turret", "wheel", "armour", "top"], 1..3).prop_map(Test::Volume),
        (0..4_u8).prop_map(Test::Energy),
        any::<bool>().prop_map(Test::Chance),
    ];
    let simple = prop_oneof![
        3 => any::<u8>().prop_map(Statement::Say),
        2 => (0..3_u8, any::<bool>()).prop_map(|(flag, on)| Statement::Set(flag, on)),
        1 => (0..2_u8, any::<bool>()).prop_map(|(tag, on)| Statement::Tag(tag, on)),
        1 => (1..EVENTS).prop_map(Statement::Call),
        1 => Just(Statement::Inherited),
    ];
    let statement = simple.prop_recursive(4, 24, 4, move |inner| {
        let body = prop::collection::vec(inner, 0..3);
        let rungs = prop::collection::vec((any::<bool>(), test.clone(), body.clone()), 1..4);
        prop_oneof![
            5 => (rungs, prop::option::of(body.clone())).prop_map(|(rungs, otherwise)| Statement::If(rungs, otherwise)),
            1 => (prop::sample::select(vec!["top", "wheel", "none"]), body).prop_map(|(tag, body)| Statement::ForEach(tag, body)),
        ]
    });
    prop::collection::vec(statement, 0..4)
}

fn handler() -> impl Strategy<Value = Handler> {
    (subsequence(PROPS.to_vec(), 0..3), 0..EVENTS, prop::bool::weighted(0.3), body())
        .prop_map(|(props, event, overloads, body)| Handler { props, event, overloads, body })
}

fn write(body: &[Statement], event: usize) -> String {
    let rung = |(wanted, test, body): &(bool, Test, Vec<Statement>)| {
        let test = match test {
            Test::Flag(flag) => format!("\"f{flag}\""),
            Test::Tagged(tag) => format!("tagged \"t{tag}\""),
            Test::Prop(prop) => format!("prop \"{prop}\""),
            Test::Volume(tags) => format!("volume \"{}\"", tags.join(" ")),
            Test::Energy(limit) => format!("min_energy {limit}"),
            Test::Chance(is_sure) => format!("rand {}", u8::from(*is_sure)),
        };
        format!("{}{test} {}", if *wanted { "" } else { "not " }, write(body, event))
    };
    let statement = |statement: &Statement| match statement {
        Statement::Say(word) => format!("{{say \"w{word}\"}}"),
        Statement::Set(flag, on) => format!("{{set \"f{flag}\" {}}}", u8::from(*on)),
        Statement::Tag(tag, on) => format!("{{tags {} \"t{tag}\"}}", if *on { "add" } else { "remove" }),
        Statement::Call(further) => format!("{{call \"e{}\"}}", event + further),
        Statement::Inherited => "{inherited}".to_owned(),
        Statement::If(rungs, otherwise) => {
            let branches: Vec<_> =
                rungs.iter().map(rung).chain(otherwise.iter().map(|body| write(body, event))).collect();
            format!("{{if {}}}", branches.join(" else "))
        }
        Statement::ForEach(tag, body) => format!("{{for_each_volume \"{tag}\" {}}}", write(body, event)),
    };
    body.iter().map(statement).collect()
}

#[derive(Clone, Copy)]
struct Context {
    event: usize,
    volume: Option<usize>,
    value: Option<u8>,
}

#[derive(Default)]
struct Oracle<'r> {
    /// Those that apply, as they are written.
    handlers: Vec<&'r Handler>,
    props: Vec<&'static str>,
    last_runs_first: bool,
    flags: BTreeSet<String>,
    tags: BTreeSet<u8>,
    said: Vec<String>,
}

impl<'r> Oracle<'r> {
    fn raise(&mut self, context: Context) {
        let own: Vec<_> = self.handlers.iter().copied().filter(|handler| handler.event == context.event).collect();
        self.run_visible(&own, context);
    }

    fn run_visible(&mut self, handlers: &[&'r Handler], context: Context) {
        let (hidden, visible) = handlers.split_at(handlers.iter().rposition(|handler| handler.overloads).unwrap_or(0));
        let mut order = visible.to_vec();
        if self.last_runs_first {
            order.reverse();
        }
        order.iter().for_each(|handler| self.run(&handler.body, if handler.overloads { hidden } else { &[] }, context));
    }

    fn run(&mut self, body: &[Statement], hidden: &[&'r Handler], context: Context) {
        for statement in body {
            match statement {
                Statement::Say(word) => self.said.push(format!("w{word}")),
                Statement::Set(flag, true) => _ = self.flags.insert(format!("f{flag}")),
                Statement::Set(flag, false) => _ = self.flags.remove(&format!("f{flag}")),
                Statement::Tag(tag, true) => _ = self.tags.insert(*tag),
                Statement::Tag(tag, false) => _ = self.tags.remove(tag),
                Statement::Call(further) => self.raise(Context { event: context.event + further, ..context }),
                Statement::Inherited => self.run_visible(hidden, context),
                Statement::If(rungs, otherwise) => {
                    let taken = rungs.iter().find(|(wanted, test, _)| self.holds(test, context) == *wanted);
                    self.run(
                        taken.map(|(.., body)| body).or(otherwise.as_ref()).map_or(&[], |body| body),
                        hidden,
                        context,
                    );
                }
                Statement::ForEach(tag, body) => {
                    for volume in (0..VOLUMES.len()).filter(|&volume| VOLUMES[volume].contains(tag)) {
                        self.run(body, &[], Context { volume: Some(volume), ..context });
                    }
                }
            }
        }
    }

    fn holds(&self, test: &Test, context: Context) -> bool {
        match test {
            Test::Flag(flag) => self.flags.contains(&format!("f{flag}")),
            Test::Tagged(tag) => self.tags.contains(tag),
            Test::Prop(prop) => self.props.contains(prop),
            Test::Volume(tags) => {
                context.volume.is_some_and(|volume| tags.iter().all(|tag| VOLUMES[volume].contains(tag)))
            }
            Test::Energy(limit) => context.value.is_some_and(|value| value > *limit),
            Test::Chance(is_sure) => *is_sure,
        }
    }
}

fn source(handlers: &[Handler], props: &[&str], speech: &str) -> String {
    let pattern = |Handler { props, event, overloads, body }: &Handler| {
        let name = if props.is_empty() { "generic".to_owned() } else { props.join(" ") };
        format!(
            "{{\"{name}\" {{on \"e{event}\" {} {}}}}}\n",
            if *overloads { "overload" } else { "" },
            write(body, *event)
        )
    };
    let volumes =
        VOLUMES.map(|tags| format!("{{volume \"{}\" {{sphere 1}} {{tags \"{}\"}}}}", tags[0], tags.join(" ")));
    let patterns = handlers.iter().map(pattern).collect::<String>().replace("{say ", &format!("{{{speech} "));
    format!("{{patterns {patterns}}} {{entity \"it\" {{props \"{}\"}} {}}}", props.join(" "), volumes.concat())
}

/// An event's number, its volume and its value.
type Raising = (usize, Option<usize>, Option<u8>);

fn raisings(most: usize) -> impl Strategy<Value = Vec<Raising>> {
    prop::collection::vec((0..EVENTS, prop::option::of(0..VOLUMES.len()), prop::option::of(0..5_u8)), 1..most)
}

fn raise(world: &mut World, id: EntityId, (event, volume, value): Raising) {
    let spelling = format!("\"e{event}\"");
    let mut definition = EventDef::from(&*spelling);
    (definition.volume, definition.value) = (volume.map(|volume| VOLUMES[volume][0]), value.map(f32::from));
    world.raise(id, definition).unwrap();
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_machine_does_what_a_walk_of_the_tree_does(
        handlers in prop::collection::vec(handler(), 1..14),
        props in subsequence(PROPS.to_vec(), 1..4),
        is_classic: bool,
        events in raisings(8),
    ) {
        let (dialect, speech) = if is_classic { (Dialect::Classic, "say") } else { (Dialect::Goh, "talk") };
        let content = Content::builder().dialect(dialect).sdl("generated.set", &source(&handlers, &props, speech)).load().unwrap();
        let mut world = World::new(&content, Settings::default());
        let id = world.spawn("it", Pose::default()).unwrap();
        let applying = handlers.iter().filter(|handler| handler.props.iter().all(|prop| props.contains(prop)));
        let mut oracle = Oracle { handlers: applying.collect(), props: props.clone(), last_runs_first: is_classic, ..Oracle::default() };
        for (event, volume, value) in events {
            raise(&mut world, id, (event, volume, value));
            oracle.raise(Context { event, volume, value });
        }
        world.step().unwrap();
        let said = world.changes().iter().filter_map(|change| match change {
            Change::Cue { args, .. } if let Argument::Text(word) = args[0] => Some(word),
            _ => None,
        });
        prop_assert_eq!(said.collect::<Vec<_>>(), oracle.said);
        prop_assert!(world.entity(id).unwrap().flags().eq(&oracle.flags));
    }

    /// A world that is traced runs every instruction. These rules do little but roll and set flags, so the shortcuts are long.
    #[test]
    fn shortcuts_change_nothing(
        handlers in prop::collection::vec(handler(), 1..14),
        earlier_flags in prop::sample::select(vec![0, 126]),
        events in raisings(24),
    ) {
        let earlier: String = (0..earlier_flags).map(|flag| format!("{{set \"early{flag}\"}}")).collect();
        let rules = source(&handlers, &PROPS, "set").replace("rand 1", "rand 0.5").replace("tagged \"t", "\"f");
        let rules = rules.replacen("{patterns ", &format!("{{patterns {{\"other\" {{on spawn {earlier}}}}}"), 1);
        let content = Content::builder().sdl("generated.set", &rules).load().unwrap();
        let [traced, unwatched] = [true, false].map(|is_traced| {
            let mut world = World::new(&content, Settings::default());
            if is_traced {
                world.start_trace();
            }
            let id = world.spawn("it", Pose::default()).unwrap();
            let after = |&raising: &Raising| {
                raise(&mut world, id, raising);
                (world.hash(), world.entity(id).unwrap().flags().collect::<Vec<_>>())
            };
            events.iter().map(after).collect::<Vec<_>>()
        });
        prop_assert_eq!(traced, unwatched);
    }
}
