//! Logic objects as a scenario writes them: `{trigger "plate" {box 2 2 1} {target "gate"}}`.

use std::sync::Arc;

use brisance_rules::sdl::Node;
use brisance_rules::source::Diagnostics;
use brisance_rules::vocabulary::{Args, VolumeFlags};
use brisance_rules::{Message, Symbol};

use super::placement;
use crate::formats::fields::body;
use crate::formats::round::words;
use crate::formats::{Catalog, Fields, entity};
use crate::model::*;

/// Each class's keys and their forms, beside those of an entity and of a placement.
const CLASSES: &[(&str, &[&[Form]])] = &[
    ("object", &[]),
    ("spot", &[]),
    ("start", &[]),
    ("trigger", &[FILTER, TRIGGER]),
    ("mover", &[FILTER, MOVER]),
    (
        "code_master",
        &[&[TARGET, ("failure", "S"), ("slaves", "S+"), ("ordered", "[strictly]"), ("untrigger_cancels", "B")]],
    ),
    ("filter", &[&[TARGET, ("trigger", "W"), ("untrigger", "W")]]),
    ("controller", &[&[TARGET, ("command", "(next/previous, goto/jump N)")]]),
    ("untouch", &[&[TARGET]]),
    ("world_start", &[&[TARGET, ("once", "B")]]),
    ("hazard", &[&[("damage", "N W*"), ("every", "N")]]),
    ("switch", &[USABLE]),
    ("door", &[USABLE]),
    ("container", &[USABLE]),
    ("music", &[ZONE, &[("theme", "S"), ("priority", "N")]]),
    ("reverb", &[ZONE, &[("preset", "S"), ("weight", "N")]]),
    ("fog", &[ZONE, &[("range", "N"), ("color", "N N N")]]),
    ("sound", &[SHOW]),
    ("light", &[SHOW]),
    ("particles", &[SHOW]),
    ("earthquake", &[SHOW]),
    ("screen", &[SHOW]),
    ("animation", &[SHOW]),
    (
        "cutscene",
        &[&[("length", "N"), ("triggered", "B"), ("loop", "B"), ("times", "N [per hour/day]"), ("script", "S")]],
    ),
];

type Form = (&'static str, &'static str);

const TARGET: Form = ("target", "S");
const COMMON: &[Form] = &[("disabled", "B"), ("solid", "B"), ("field", "S (S, N+)")];
const FILTER: &[Form] = &[
    ("reacts", "trigger/touch/damage*"),
    ("responds", "objects/players/characters* [S]"),
    ("count", "N"),
    ("times", "N"),
    ("wait", "N"),
    ("threshold", "N"),
    ("needs", "S+"),
    ("spares", "S+"),
];
const TRIGGER: &[Form] = &[
    ("target", "S [N]"),
    ("delay", "N"),
    ("list", "all/next/random"),
    ("untrigger", "B"),
    ("script", "S"),
    ("level", "S [S]"),
    ("send", "S"),
];
const MOVER: &[Form] = &[
    TARGET,
    ("behaviour", "(toggle/held/loop/keys, timed N)"),
    ("key", "N N N [N N N]"),
    ("spin", "N N N"),
    ("swing", "N N [N]"),
    ("speed", "N"),
    ("turn_speed", "N"),
    ("curve", "B"),
    ("ease", "start/end/each+"),
    ("faces_ahead", "B"),
    ("crush", "N"),
    ("takes_instigator", "B"),
    ("locked", "B"),
    ("sound", "opening/open/moving/closing/closed/lock/unlock/locked S"),
];
const USABLE: &[Form] = &[TARGET, ("states", "N"), ("rewind", "B"), ("needs", "S"), ("locked", "[S]"), ("script", "S")];
const ZONE: &[Form] = &[("default", "B"), ("ellipsoid", "B"), ("core", "N")];
const SHOW: &[Form] = &[
    ("effect", "S"),
    ("on", "B"),
    ("touch", "B"),
    ("length", "N"),
    ("every", "R"),
    ("once", "B"),
    ("hours", "N N [S]"),
];
/// The keys whose numbers may be negative.
const SIGNED: [&str; 4] = ["key", "spin", "swing", "field"];

/// An object's own keys, which are known to fit their forms.
struct Given<'t>(Vec<Node<'t>>);

pub fn class_names() -> impl Iterator<Item = &'static str> {
    CLASSES.iter().map(|(name, _)| *name)
}

/// `None` also for a block that is no logic object.
pub fn read(block: Node, catalog: &mut Catalog, diagnostics: &mut Diagnostics) -> Option<Placement> {
    let &(word, forms) = CLASSES.iter().find(|(name, _)| block.has_key(name))?;
    let forms = forms.iter().copied().chain([COMMON]).flatten();
    let mut fields = Fields::own(diagnostics);
    let name = placement::name(block, &mut fields)?;
    let (mut placement, mut keys, mut others) =
        (Placement::new(name, name, Default::default(), block.place()), Given(Vec::new()), Vec::new());
    for item in body(block) {
        if let Some((key, grammar)) = forms.clone().find(|(key, _)| item.has_key(key)) {
            let is_sound = fields.args(item, grammar).and_then(|args| {
                fields.within_reach(item, args.nodes().numbers().fold(0.0, |most, number| number.abs().max(most)))?;
                fields.require(
                    SIGNED.contains(key) || args.nodes().numbers().all(|number| number >= 0.0),
                    item,
                    "can't be negative",
                )
            });
            keys.0.extend(is_sound.map(|()| item));
        } else if placement::KEYS.split(' ').any(|key| item.has_key(key)) {
            placement::read_item(&mut placement, item, &mut fields);
        } else if entity::is_key_of_object(item) {
            others.push(item);
        } else {
            let own: Vec<_> = forms.clone().map(|(key, _)| *key).collect();
            fields.unknown::<()>(
                item,
                &format!("`{word}`"),
                &format!("{} position rotation repeat parent box props health volume", own.join(" ")),
            );
        }
    }
    placement::check_reach(&placement, block, &mut fields)?;

    let class = class(word, name, &keys, &mut fields);
    let mut kind = entity::read_object(word.into(), block, others, catalog, diagnostics);
    kind.props.insert(name);
    let flags = class.field_flags();
    if let Class::Mover(_) = class {
        kind.mass = None;
    }
    let is_solid = keys.is_on("solid");
    for volume in kind.volumes.iter_mut().filter(|_| flags.is_some()) {
        volume.traits.flags =
            flags.unwrap_or_default() | if is_solid { volume.traits.flags } else { VolumeFlags::empty() };
    }
    let needs_shape =
        matches!(class, Class::Hazard(_) | Class::Untouch(_) | Class::Zone(Zone { is_default: false, .. }));
    Fields::own(diagnostics).require(
        !needs_shape || !kind.volumes.is_empty(),
        block,
        "needs a shape, such as `{box 2 2 1}`",
    );
    let class = match class {
        Class::Cutscene(cutscene) => Class::Cutscene(Cutscene { needs_player: !kind.volumes.is_empty(), ..cutscene }),
        class => class,
    };
    let value = |args: Args| args.nodes().skip(1).map(Node::text).collect::<Vec<_>>().join(" ").into();
    let logic = Logic {
        class,
        starts_disabled: keys.is_on("disabled"),
        starts_locked: keys.is_on("locked"),
        is_field: flags.is_some() && !is_solid,
        fields: keys.all("field").map(|args| (args.string(), value(args))).collect(),
        ..Logic::default()
    };
    Some(Placement { kind: catalog.add_object(kind, logic), ..placement })
}

fn class(word: &str, name: Symbol, keys: &Given, fields: &mut Fields) -> Class {
    let (target, receiver) = (keys.name("target"), keys.name("target").unwrap_or_default());
    let zone = |mood, is_ellipsoid| {
        let is_ellipsoid = keys.last("ellipsoid").map_or(is_ellipsoid, |args| args.switch());
        Class::Zone(Zone {
            mood,
            is_ellipsoid,
            is_default: keys.is_on("default"),
            core: keys.number("core").unwrap_or(1.0),
        })
    };
    let relay = |key, usual: &str| {
        let words =
            keys.last(key).map_or(usual.to_owned(), |args| args.nodes().map(Node::text).collect::<Vec<_>>().join(" "));
        let message = Message::parse(&format!(".{words}")).ok().filter(|_| words != "none")?;
        Some(Arc::new(Message { receiver: target?.as_str().into(), ..message }))
    };
    match word {
        "object" => Class::Thing,
        "start" => Class::Place { rank: 0 },
        "spot" => Class::Place { rank: 2 },
        "trigger" => Class::Trigger(trigger(keys, fields)),
        "mover" => Class::Mover(mover(keys, fields)),
        "code_master" => Class::CodeMaster(CodeMaster {
            target,
            failure_target: keys.name("failure"),
            slaves: keys.all("slaves").flat_map(|args| args.strings()).collect(),
            is_ordered: keys.last("ordered").is_some(),
            fails_at_once: keys.last("ordered").is_some_and(|args| args.has("strictly")),
            untrigger_cancels: keys.is_on("untrigger_cancels"),
        }),
        "filter" => Class::Relay([relay("trigger", "trigger"), relay("untrigger", "untrigger")]),
        "controller" => Class::Relay([relay("command", "next"), None]),
        "untouch" => Class::Untouch(receiver),
        "world_start" => Class::WorldStart { target: receiver, only_once: keys.is_on("once") },
        "hazard" => {
            let types = keys.last("damage").map(|args| words(args.nodes().skip(1))).unwrap_or_default();
            Class::Hazard(Hazard { damage: keys.amount("damage"), types, interval: keys.amount("every") })
        }
        "switch" | "door" | "container" => Class::Usable(Usable {
            target,
            last_state: (keys.amount("states") as u32).max(2) - 1,
            rewinds: keys.is_on("rewind"),
            is_door: word == "door",
            tool: keys.name("needs"),
            key: keys.name("locked"),
            script: keys.name("script"),
        }),
        "music" => {
            zone(Mood::Music { theme: keys.name("theme").unwrap_or(name), priority: keys.amount("priority") }, false)
        }
        "reverb" => zone(
            Mood::Reverb { preset: keys.name("preset").unwrap_or(name), weight: keys.number("weight").unwrap_or(1.0) },
            true,
        ),
        "fog" => zone(
            Mood::Fog {
                range: keys.amount("range"),
                color: keys.last("color").map_or([128.0; 3], |args| args.vector()),
            },
            false,
        ),
        "cutscene" => {
            let hours = |args: &Args| args.choice(&[("hour", 1.0), ("day", 24.0)]).unwrap_or(f32::INFINITY);
            Class::Cutscene(Cutscene {
                length: keys.amount("length"),
                needs_trigger: keys.is_on("triggered"),
                needs_player: false,
                loops: keys.is_on("loop"),
                limit: keys.last("times").map(|args| (args.number() as u32, hours(&args))),
                script: keys.name("script"),
            })
        }
        cue => Class::Show(Show {
            cue: cue.into(),
            name: keys.name("effect").unwrap_or(name),
            starts_on: keys.is_on("on"),
            is_static: false,
            starts_on_touch: keys.is_on("touch"),
            length: keys.number("length"),
            pause: keys.last("every").map(|args| args.spread()),
            ends_its_entity: keys.is_on("once"),
            hours: keys.last("hours").map(|args| (args.vector(), args.string())),
        }),
    }
}

fn filter(keys: &Given, usual: Heeds) -> Filter {
    let listed =
        |key| Some(keys.last(key)?.nodes().filter_map(|node| Heeds::from_name(&node.word()?.to_uppercase())).collect());
    let items = |key| keys.all(key).flat_map(|args| args.strings()).collect();
    Filter {
        heeds: listed("reacts").unwrap_or(usual) | listed("responds").unwrap_or(Heeds::ANYONE),
        name: keys.name("responds"),
        count: (keys.amount("count") as u32).max(1),
        limit: keys.number("times").map(|times| times as u32),
        wait: keys.amount("wait"),
        least_damage: keys.amount("threshold"),
        needed_items: items("needs"),
        rescue_items: items("spares"),
    }
}

fn trigger(keys: &Given, fields: &mut Fields) -> Trigger {
    let mut messages = Vec::new();
    for text in keys.all("send").flat_map(|args| args.nodes()) {
        messages.extend(
            fields
                .diagnostics
                .accept(Message::parse(text.text()).map(Arc::new).map_err(|why| text.error("bad-message", why))),
        );
    }
    messages.extend(
        keys.last("level")
            .map(|args| level_change(args.string().as_str(), args.leading(1).unwrap_or_default().as_str())),
    );
    Trigger {
        filter: filter(keys, Heeds::all() - Heeds::ANYONE),
        delay: keys.amount("delay"),
        keeps_untrigger: keys.last("untrigger").is_some_and(|args| !args.switch()),
        targets: keys.all("target").map(|args| (args.string(), args.number())).collect(),
        order: keys
            .last("list")
            .and_then(|args| args.choice(&[("all", Order::All), ("next", Order::Next), ("random", Order::Random)])),
        script: keys.name("script"),
        cutscene: None,
        messages,
    }
}

fn mover(keys: &Given, fields: &mut Fields) -> Mover {
    use Behaviour::*;

    let key = |args: Args| {
        let [x, y, z, yaw, pitch, roll] = args.vector();
        isometry(Vec3::new(x, y, z), rotation_from_degrees([yaw, pitch, roll]))
    };
    let (usual, eases) = (Path::default(), |word| keys.last("ease").is_some_and(|args| args.has(word)));
    let mut speed = |key| keys.0.iter().rfind(|block| block.has_key(key)).and_then(|&block| fields.positive(block));
    let spin = keys.last("spin").map(|rates| {
        let [a, b, pause] = keys.last("swing").map_or([0.0; 3], |args| args.vector());
        let limits = [keys.last("swing").map(|_| [a.min(b), a.max(b)]); 3];
        Spin { start: [0.0; 3], rates: rates.vector(), limits, pause: pause.max(0.0) }
    });
    let mut path = Path {
        keys: [Isometry::identity()].into_iter().chain(keys.all("key").map(key)).collect(),
        speed: speed("speed").unwrap_or(usual.speed),
        turn_speed: speed("turn_speed").unwrap_or(usual.turn_speed),
        is_curved: keys.is_on("curve"),
        eases: ["start", "end"].map(eases),
        eases_each_leg: eases("each"),
        faces_ahead: keys.is_on("faces_ahead").then(Rotation::identity),
        spin,
    };
    path.keys.resize(path.keys.len().max(2), Isometry::identity());
    let behaviour =
        |args: Args| args.choice(&[("held", Held), ("timed", Timed(args.number())), ("loop", Loop), ("keys", Keys)]);
    Mover {
        filter: filter(keys, Heeds::TRIGGER),
        behaviour: if spin.is_some() { Loop } else { keys.last("behaviour").and_then(behaviour).unwrap_or_default() },
        path,
        target: keys.name("target"),
        blocker_damage: keys.amount("crush"),
        takes_instigator: keys.is_on("takes_instigator"),
        sounds: Mover::MOMENTS.map(|moment| {
            keys.all("sound").filter(|args| args.has(moment)).last().map_or_else(Symbol::default, |args| args.string())
        }),
    }
}

impl<'t> Given<'t> {
    fn all(&self, key: &str) -> impl Iterator<Item = Args<'t>> {
        self.0.iter().filter(move |block| block.has_key(key)).map(|&block| Args::of(block))
    }

    fn last(&self, key: &str) -> Option<Args<'t>> {
        self.all(key).last()
    }

    fn name(&self, key: &str) -> Option<Symbol> {
        self.last(key)?.strings().next()
    }

    fn number(&self, key: &str) -> Option<f32> {
        self.last(key)?.maybe_number()
    }

    fn amount(&self, key: &str) -> f32 {
        self.number(key).unwrap_or_default()
    }

    fn is_on(&self, key: &str) -> bool {
        self.last(key).is_some_and(|args| args.switch())
    }
}
