//! The builders that are too long to stand in the table.

use crate::sdl::Node;
use crate::source::did_you_mean;
use crate::vocabulary::*;
use crate::{Message, Symbol, Table, Tags};

const MAX_SHARDS: f32 = 1000.0;

pub fn cue(args: &mut Args) -> Action {
    Action::Present(args.cue(), Presentation::Nothing)
}

pub fn unexplained(args: &mut Args) -> Action {
    args.warn_unexplained(args.word);
    cue(args)
}

pub fn delay(args: &Args, keeps_context: bool) -> Action {
    Action::Delay { time: args.spread(), name: args.strings().next(), keeps_context, stacks: args.has("uniq") }
}

pub fn delay_effect(args: &mut Args) -> Action {
    Action::DelayEffect { time: args.spread(), name: args.string(), event: Event::custom(args.string().as_str()) }
}

pub fn kill_delay(args: &mut Args) -> Action {
    args.require(!args.string().is_empty(), "needs a timer's name");
    Action::KillDelay(args.string())
}

pub fn send(args: &mut Args) -> Action {
    match Message::parse(args.string().as_str()) {
        Ok(message) => Action::Send { message: message.into(), at_once: args.has("now") },
        Err(why) => {
            args.faults.extend(args.nodes().next().map(|text| text.error("bad-message", why)));
            Action::Nothing
        }
    }
}

pub fn able(args: &mut Args) -> Action {
    let (mut nodes, mut switches) = (args.nodes(), Vec::new());
    while let Some(name) = nodes.next() {
        switches
            .push((name.symbol(), nodes.next_if(|node| node.number().is_some()).and_then(Node::number) != Some(0.0)));
    }
    Action::Able(switches.into())
}

pub fn kill_flags(args: &mut Args) -> Action {
    let words = args.after("reset").unwrap_or_else(|| args.clone()).nodes().map(Node::symbol).collect();
    Action::KillFlags { reset: args.has("reset"), words }
}

fn key(what: &str, name: Symbol) -> Symbol {
    Symbol::new(format!("{what} {name}").trim_end())
}

pub fn store_switch(args: &mut Args) -> Action {
    Action::Store { key: key(args.word, args.string()), value: Some(if args.switch() { "1" } else { "0" }.into()) }
}

pub fn store_first(args: &mut Args) -> Action {
    Action::Store { key: args.word.into(), value: Some(args.first()) }
}

pub fn tex_morph(args: &mut Args) -> Action {
    Action::Morph { key: "tex_mod".into(), stages: args.strings().zip(args.nodes().numbers()).collect() }
}

fn metres(model_units: Option<[f32; 3]>) -> [f32; 3] {
    model_units.unwrap_or_default().map(|length| length / UNITS_PER_METRE)
}

pub fn spawn(args: &mut Args) -> Action {
    let bone = args.leading(1);
    let facing = args.choice(&[
        ("x", Facing::Axis(0)),
        ("y", Facing::Axis(1)),
        ("z", Facing::Axis(2)),
        ("random", Facing::RandomAxis),
        ("random_orientation", Facing::Random),
        ("no_normal", Facing::Unturned),
        ("nonormal", Facing::Unturned),
        ("inv_normal", Facing::AgainstImpact),
        ("dir_velocity", Facing::Velocity),
    ]);
    Action::Spawn(Box::new(Spawn {
        cue: args.cue(),
        kind: args.string(),
        bone,
        facing: facing.unwrap_or(if bone.is_some() { Facing::Axis(0) } else { Facing::Impact }),
        ignores_position: args.has("no_position") || args.has("noposition"),
        at_volume: args.has("volume"),
        offset: metres(args.vector_after("offset")),
        local_offset: metres(args.vector_after("local_offset")),
        scatter: args.number_after("random_position").unwrap_or_default() / UNITS_PER_METRE,
        scale: args.has("scale").then(|| args.number_after("scale").unwrap_or(1.0)),
    }))
}

pub fn tear(args: &mut Args) -> Action {
    Action::Tear(Box::new(Tear {
        kind: args.leading(0),
        props: args.after("props").map(|props| props.tags()).unwrap_or_default(),
        bone: args.string_after("bone"),
        id: args.string_after("id"),
        copies: args.has("copy"),
    }))
}

pub fn shatter(args: &mut Args) -> Action {
    let count = args.number();
    if !(2.0..=MAX_SHARDS).contains(&count) || count.fract() != 0.0 {
        let message = format!("`shatter` makes a whole number of shards from 2 to {MAX_SHARDS}, not {count}");
        args.faults.extend(args.nodes().next().map(|number| number.error("bad-argument", message)));
    }
    Action::Shatter(count as usize)
}

pub fn volumes(args: &mut Args, tags: Option<Tags>) -> Action {
    if args.has("detach") {
        return Action::Detach(tags);
    }
    let mut flags = VolumeFlags::empty();
    for name in args.nodes().skip_while(|node| node.string().is_some()).skip(1) {
        match VolumeFlags::named(name.text()) {
            Some(flag) => flags |= flag,
            None => {
                let help =
                    did_you_mean(name.text(), VolumeFlags::all().iter_names().map(|(known, _)| known.to_lowercase()));
                args.faults
                    .push(name.error("bad-argument", format!("{} is no flag of a volume", name.describe())).help(help));
            }
        }
    }
    Action::Volumes { tags, flags, on: args.has("enable") }
}

pub fn components(args: &mut Args, tags: Option<Tags>) -> Action {
    use ComponentState::*;
    let change = if args.has("enable") || args.has("disable") {
        let flags = args.nodes().filter_map(|node| ComponentFlags::named(node.word()?)).collect();
        ComponentChange::Switch(flags, args.has("enable"))
    } else {
        match args.choice(&[("break", Broken), ("destroy", Destroyed), ("repair", Work)]) {
            Some(state) => ComponentChange::Become(state),
            None => return Action::Nothing,
        }
    };
    Action::Components { tags, change }
}

pub fn bone(args: &mut Args) -> Action {
    use BoneChange::*;
    let change = args.choice(&[("hide", Hide), ("cut", Cut), ("truncate", Truncate)]).unwrap_or(Show);
    Action::Bone { name: args.strings().next(), change }
}

pub fn area(args: &mut Args) -> Action {
    if args.has("rebuild") { cue(args) } else { Action::Areas { tags: args.tags(), on: args.has("enable") } }
}

/// Reads `c4 N r0 N r1 N`.
fn charge(args: &mut Args) -> Charge {
    let [energy, r0, r1] = ["c4", "r0", "r1"].map(|key| {
        let value = args.number_after(key);
        args.require(value.is_some(), &format!("lacks `{key}`"));
        args.require(value.is_none_or(|value| value >= 0.0), &format!("can't have a negative `{key}`"));
        value.unwrap_or_default()
    });
    Charge { energy, r0, r1 }
}

pub fn blastwave(args: &mut Args) -> Action {
    let offset = metres(args.vector_after("offset"));
    Action::Blastwave {
        charge: charge(args),
        bone: args.string_after("bone"),
        at_context: args.has("position"),
        offset,
    }
}

pub fn explode_inventory(args: &mut Args) -> Action {
    let row = |row: Node| {
        let numbers: Vec<_> = row.children().numbers().collect();
        CookOff { amount: numbers[0], kind: Args::of(row).string(), radius: numbers[1] }
    };
    let rows: Box<[_]> = args.nodes().map(row).collect();
    args.require(rows.is_sorted_by(|a, b| a.amount <= b.amount), "needs its rows in rising order of amount");
    Action::ExplodeInventory(rows)
}

pub fn burn(args: &mut Args) -> Action {
    Action::Burn(Box::new(Burn {
        cue: args.cue(),
        time: if args.has("time") { args.spread_after("time") } else { Spread { centre: 45.0, spread: 7.0 } },
        is_fake: args.has("fake"),
        stops: args.has("stop") || args.has("stop_retry"),
        can_reignite: args.has("stop_retry"),
    }))
}

pub fn fire(args: &mut Args) -> Action {
    if args.has("followowner") {
        args.warn_unexplained("followowner");
    }
    Action::Fire(Box::new(Fire {
        radius: args.number_after("radius"),
        time: args.number_after("time").unwrap_or(1.0),
        heating: args.number_after("heating").unwrap_or(1.0),
        volume: args.after("volume").map(|volume| volume.tags()),
        on_effector: args.has("effector"),
        follows: args.has("follow"),
    }))
}

/// The events that the strings name; an empty or a missing string names none.
fn events<const N: usize>(mut names: impl Iterator<Item = Symbol>) -> [Option<Event>; N] {
    std::array::from_fn(|_| names.next().filter(|name| !name.is_empty()).map(|name| Event::custom(name.as_str())))
}

pub fn health(args: &mut Args, source: Harm) -> Action {
    let names = args.strings().count();
    let block = |key| args.nodes().keyed(key).last().map(Args::of);
    let reaction = if names > 0 {
        args.require(names == 4, "takes four events: unhurt, hurt, killed and blown apart");
        Reaction::OneOf(events(args.strings()))
    } else {
        let effects: Vec<_> = block("effects").iter().flat_map(Args::strings).collect();
        let throw = block("table").and_then(|table| Table::read(table.nodes()));
        let tear_threshold = block("explosive_treshold").map_or(0.0, |threshold| threshold.number());
        args.require(effects.len() <= 7, "takes at most seven effects");
        Reaction::Slots { events: events(effects.into_iter()), throw, tear_threshold }
    };
    Action::HealthDamage(Box::new(HealthDamage { source, reaction }))
}

pub fn health_pierce(args: &mut Args) -> Action {
    let row = |row: Node| Some((Tags::parse(row.head()?.string()?), Args::of(row).number()));
    health(args, Harm::Pierce(args.nodes().filter_map(row).collect()))
}

pub fn health_blast(args: &mut Args) -> Action {
    health(args, Harm::Blast(Table::read(args.nodes())))
}

pub fn crush(args: &mut Args) -> Action {
    let [alive, dead] = events(args.strings());
    Action::Crush { alive, dead }
}

pub fn throw(args: &mut Args, from_seat: bool) -> Box<Throw> {
    if args.leading(0).is_some() {
        args.warn_unexplained("throw_off \"animation\"");
    }
    let dies = args.switch_after("die") == Some(true);
    Box::new(Throw {
        up: args.spread_after("up"),
        along_impact: args.spread_after("dir"),
        forward: args.spread_after("forward"),
        turn: args.spread_after("turn"),
        from_seat: args.switch_after("force").unwrap_or(from_seat),
        death_chance: if dies { 1.0 } else { args.number_after("rnd_die").unwrap_or_default() },
        faces_flight: args.switch_after("rotate_to_dir") == Some(true),
    })
}

pub fn impulse(args: &mut Args) -> Action {
    Action::Impulse(Box::new(Impulse {
        up: args.spread_after("up"),
        along_impact: args.spread_after("dir"),
        forward: args.spread_after("forward"),
        random: args.spread_after("rnd_dir"),
        offset: ["cx", "cy", "cz"].map(|key| args.spread_after(key).scaled(1.0 / UNITS_PER_METRE)),
        extra: ["fx", "fy", "fz"].map(|key| args.spread_after(key)),
        at_centre: args.has("com") || args.has("no_position"),
    }))
}

pub fn animate(args: &Args, control: AnimationControl) -> Action {
    let name = args.string();
    Action::Animate(args.cue(), Animation { name, key: key("animation", name), control })
}

pub fn ani_play(args: &mut Args) -> Action {
    let control = AnimationControl::Play {
        rate: args.maybe_number().unwrap_or(1.0),
        looped: args.has("loop"),
        resumes: args.has("resume") || args.has("norestart"),
        calls_back: args.has("callback"),
    };
    animate(args, control)
}

pub fn add_view(args: &mut Args) -> Action {
    Action::Present(args.cue(), Presentation::Attach(key("view", args.leading(1).unwrap_or_default()), "ready".into()))
}

pub fn view(args: &mut Args) -> Action {
    let name = args.string();
    let change = match args.choice(&[("start", "running"), ("pause", "paused"), ("stop", "stopped")]) {
        Some(state) => Presentation::Switch(key("view", name), state.into()),
        None => Presentation::Attach(key("view_shown", name), if args.has("show") { "1" } else { "0" }.into()),
    };
    Action::Present(args.cue(), change)
}

pub fn sound(args: &Args, change: fn(Symbol, Symbol) -> Presentation, state: &str) -> Action {
    Action::Present(args.cue(), change(key("sound", args.string()), state.into()))
}

fn point(args: &mut Args, key: &str) -> [f32; 3] {
    let point = args.vector_after(key);
    args.require(point.is_some(), &format!("lacks `{key} X Y Z`"));
    point.unwrap_or_default()
}

fn aim(args: &mut Args, key: &str) -> Aim {
    let scatter = args.vector_after("scatter").unwrap_or_default();
    args.require(scatter.iter().all(|radius| *radius >= 0.0), "can't have a negative `scatter`");
    Aim { point: point(args, key), scatter, is_normal: args.has("normal") }
}

fn round_name(args: &Args) -> RoundName {
    RoundName { name: args.string(), ammo: args.after("ammo").map(|ammo| ammo.tags()) }
}

pub fn blast(args: &mut Args) -> Action {
    Action::Blast { charge: charge(args), aim: aim(args, "position") }
}

pub fn shoot(args: &mut Args) -> Action {
    let at = sighting(args);
    let from = (!args.has("muzzle") && at.is_none()).then(|| point(args, "from"));
    let aim = (from.is_some() || args.has("to") || args.has("scatter")).then(|| aim(args, "to"));
    let is_a_line = from.zip(aim).is_none_or(|(from, aim)| from != aim.point);
    args.require(is_a_line || !args.faults.is_empty(), "has the same point as `from` and `to`");
    let (round, shooter) = (round_name(args), args.string_after("by"));
    Action::Shoot(Box::new(Shoot { round, from, aim, at, uses_accuracy: args.has("accuracy"), shooter }))
}

fn sighting(args: &mut Args) -> Option<(Symbol, Sighting)> {
    let Some(target) = args.string_after("at") else {
        let is_stray = ["range", "bearing", "elevation", "aim"].iter().any(|word| args.has(word));
        args.require(!is_stray, "takes `range`, `bearing`, `elevation` and `aim` only with `at \"NAME\"`");
        return None;
    };
    let [range, bearing, elevation] =
        ["range", "bearing", "elevation"].map(|word| args.number_after(word).unwrap_or_default());
    args.require(
        !["from", "to", "scatter"].iter().any(|word| args.has(word)),
        "takes `at` in place of `from`, `to` and `scatter`",
    );
    args.require((0.01..=30_000.0).contains(&range), "needs a `range` of 0.01 to 30,000 m with `at`");
    args.require(bearing.abs() <= 1e4, "takes a `bearing` in degrees");
    args.require(elevation.abs() <= 90.0, "takes an `elevation` of -90 to 90 degrees");
    let spot = match args.string_after("aim") {
        Some(part) => Spot::Part(part),
        None if args.has("anywhere") => Spot::Anywhere,
        None if args.has("point") => Spot::Point(point(args, "point")),
        None => Spot::Middle,
    };
    Some((target, Sighting { range, bearing, elevation, spot }))
}

pub fn detonate(args: &mut Args) -> Action {
    Action::Detonate { round: round_name(args), aim: aim(args, "position") }
}

pub fn fact(args: &mut Args) -> Action {
    let mut nodes = args.nodes();
    let holds = nodes.next_if(|node| node.is("not")).is_none();
    let Some(name) = nodes.next() else { return Action::Nothing };
    let value = match nodes.next() {
        Some(value) => value.number().map_or_else(|| FactValue::Text(value.symbol()), FactValue::Number),
        None => FactValue::Number(f32::from(u8::from(holds))),
    };
    if let Err(fault) = check_fact(name.text(), value) {
        args.faults.push(fault.at(name.place()));
    }
    Action::Fact { name: name.symbol(), value }
}
