//! A maze's actions, as movers and as triggers that are attached to their objects.

use std::sync::Arc;

use brisance_rules::source::{Diagnostic, Diagnostics, did_you_mean};
use brisance_rules::vocabulary::VolumeFlags;
use brisance_rules::{Message, Symbol, Table, Tags};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Object;
use super::xml::Element;
use crate::formats::Catalog;
use crate::model::*;

const ACTIONS: &str = "Automatic Open Close OpenClose Collect CreateBullet Credit FreezeTarget GameOver IsDeadly IsHurting \
    IsIllusion JumpRandom JumpToPos NeedsItems RescueItem RotatePlayer ShiftToPos Start Stop";
/// An object is touched from so far off, in metres, since nothing gets into a solid one.
const AURA: f32 = 0.1;
/// The maze's Y of a player who stands on the floor.
const EYE_HEIGHT: f32 = 2.0;
const FIREBALL: &str = "fireball";

struct Wiring<'a> {
    objects: &'a [Object<'a>],
    /// By `Id`, by name, and by number among the solid objects or among the areas.
    by_id: FxHashMap<(bool, Symbol), Vec<usize>>,
    /// Those that another starts.
    started: FxHashSet<usize>,
    half: Vec3,
    diagnostics: &'a mut Diagnostics,
}

pub(super) fn wire(
    objects: &[Object],
    half: Vec3,
    catalog: &mut Catalog,
    diagnostics: &mut Diagnostics,
) -> Vec<Placement> {
    let mut wiring = Wiring { objects, by_id: FxHashMap::default(), started: FxHashSet::default(), half, diagnostics };
    let mut counts = [0, 0];
    for (index, object) in objects.iter().enumerate() {
        let (number, name) = (&mut counts[usize::from(object.is_area)], object.element.text("Name"));
        let id = object.element.text("Id").map_or_else(|| number.to_string(), str::to_owned);
        let ids: Tags = [id.as_str().into(), object.name].into_iter().chain(name.map(Symbol::new)).collect();
        ids.iter().for_each(|id| wiring.by_id.entry((object.is_area, id)).or_default().push(index));
        *number += 1;
    }
    wiring.started = objects
        .iter()
        .filter(|object| object.does("Start"))
        .flat_map(|object| wiring.addressed(object.element))
        .collect();

    let mut placements = Vec::new();
    for (index, object) in objects.iter().enumerate() {
        let (class, attachments) = wiring.parts(index);
        let mut own = Object { kind: object.kind.clone(), ..*object };
        if object.does("IsIllusion") {
            own.kind.volumes[0].traits.flags &= VolumeFlags::VISIBLE;
        }
        placements.push(own.place(Logic { class, ..Logic::default() }, catalog));
        for ((role, class), distance) in attachments.into_iter().zip(1..) {
            placements
                .push(Placement { parent: Some(Parent::Earlier(distance)), ..object.attach(role, class, catalog) });
        }
    }
    if objects.iter().any(|object| object.does("CreateBullet")) && !catalog.has_round(FIREBALL.into()) {
        let (name, tags) = (FIREBALL.into(), Tags::parse(FIREBALL));
        catalog.add_round(Round {
            name,
            tags,
            speed: 10.0,
            health_damage: Some(60.0),
            penetration: Some(Table::constant(0.0)),
            fuse: Some(0.0),
            ..Round::default()
        });
    }
    placements
}

impl Object<'_> {
    fn does(&self, action: &str) -> bool {
        self.element.list("ActionType").any(|listed| listed.eq_ignore_ascii_case(action))
    }

    fn part(&self, role: &str) -> Symbol {
        Symbol::new(&format!("{}/{role}", self.name))
    }

    fn attach(&self, role: &str, class: Class, catalog: &mut Catalog) -> Placement {
        let mut kind = Kind { place: self.kind.place.clone(), ..Kind::named(role.into()) };
        let (flags, aura) = (class.field_flags().unwrap_or_default(), if self.is_area { 0.0 } else { AURA });
        let mut volume = self.kind.volumes[0].clone();
        match &mut volume.shape {
            Shape::Box { size } => *size = size.map(|length| length + 2.0 * aura),
            Shape::Sphere { radius } => *radius += aura,
            _ => {}
        }
        volume.traits.flags = flags;
        kind.volumes.extend((!flags.is_empty()).then_some(volume));
        let key = catalog.add_object(kind, Logic { class, is_field: true, is_attachment: true, ..Logic::default() });
        Placement::new(self.part(role), key, self.pose, self.element.place())
    }
}

impl Wiring<'_> {
    /// The objects and areas that it starts or stops.
    fn addressed(&mut self, element: Element) -> Vec<usize> {
        let lists =
            [("AObjectsActive", false), ("AInvisibleActive", true), ("AObjectsStop", false), ("AInvisibleStop", true)];
        lists.into_iter().flat_map(|(list, is_area)| self.listed(element, list, is_area)).collect()
    }

    fn listed(&mut self, element: Element, list: &str, is_area: bool) -> Vec<usize> {
        let mut found = Vec::new();
        for id in element.list(list) {
            match self.by_id.get(&(is_area, id.into())) {
                Some(objects) => found.extend(objects),
                None => self.diagnostics.push(
                    Diagnostic::warning("no-receiver", format!("nothing has the id \"{id}\""))
                        .at(element.place_of(list)),
                ),
            }
        }
        found
    }

    fn items(&mut self, element: Element, lists: &[&str]) -> Tags {
        lists
            .iter()
            .flat_map(|list| self.listed(element, list, false))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|index| self.objects[index].name)
            .collect()
    }

    fn amount(&mut self, element: Element, name: &str) -> Option<f32> {
        element.number(name, self.diagnostics).filter(|&amount| amount > 0.0)
    }

    /// The names of its mover and its gun, as far as it has them.
    fn machines(&mut self, object: &Object) -> Vec<Symbol> {
        self.mover(object)
            .map(|_| object.name)
            .into_iter()
            .chain(object.does("CreateBullet").then(|| object.part("gun")))
            .collect()
    }

    /// The object's own class, and what is attached to it.
    fn parts(&mut self, index: usize) -> (Class, Vec<(&'static str, Class)>) {
        let object = &self.objects[index];
        for unknown in object
            .element
            .list("ActionType")
            .filter(|listed| !ACTIONS.split(' ').any(|known| known.eq_ignore_ascii_case(listed)))
        {
            let warning = Diagnostic::warning(
                "unknown-action",
                format!("the action \"{unknown}\" isn't known, so it is taken to do nothing"),
            );
            self.diagnostics.push(
                warning.at(object.element.place_of("ActionType")).help(did_you_mean(unknown, ACTIONS.split(' '))),
            );
        }
        let (mut parts, mut mover, machines) = (Vec::new(), self.mover(object), self.machines(object));
        let is_automatic = object.does("Automatic");
        let by_touch = if is_automatic || self.started.contains(&index) { Vec::new() } else { machines.clone() };
        let action = self.action(object, by_touch);
        if is_automatic {
            let starts = action.as_ref().filter(|_| object.does("Start")).map(|_| object.part("action"));
            parts.extend(
                machines
                    .into_iter()
                    .chain(starts)
                    .map(|target| ("start", Class::WorldStart { target, only_once: false })),
            );
        }
        if let Some(mover) =
            mover.as_mut().filter(|mover| is_automatic && matches!(mover.behaviour, Behaviour::Timed(_)))
        {
            mover.target = Some(object.part("again"));
            parts.push(("again", Class::Relay([None, Some(Arc::new(Message::new(object.name.as_str(), "trigger")))])));
        }
        parts.extend(action.map(|action| ("action", Class::Trigger(action))));
        parts.extend(object.does("CreateBullet").then(|| ("gun", Class::Trigger(self.gun(object)))));
        (mover.map_or(Class::Thing, Class::Mover), parts)
    }

    fn mover(&mut self, object: &Object) -> Option<Mover> {
        let element = object.element;
        let (rates, pause) =
            (element.angles("RotDelta", self.diagnostics), self.amount(element, "ADelay").map(|delay| delay / 1e3));
        let filter = Filter { heeds: Heeds::TRIGGER | Heeds::ANYONE, ..Filter::default() };
        let slides = ["Open", "Close", "OpenClose"].iter().any(|action| object.does(action));
        if rates == [0.0; 3] && !slides {
            return None;
        }
        let (start, [low, high]) = (
            element.angles("Rot", self.diagnostics),
            ["RotLimitMin", "RotLimitMax"].map(|end| element.angles(end, self.diagnostics)),
        );
        let limits = [0, 1, 2]
            .map(|axis| (low[axis] != high[axis]).then(|| [low[axis].min(high[axis]), low[axis].max(high[axis])]));
        if !slides {
            let path =
                Path { spin: Some(Spin { start, rates, limits, pause: pause.unwrap_or_default() }), ..Path::default() };
            return Some(Mover { filter, behaviour: Behaviour::Loop, path, ..Mover::default() });
        }
        let mut path = Path { speed: self.amount(element, "ASpeed").unwrap_or(2.0), ..Path::default() };
        if let Some(axis) = (0..3).find(|&axis| rates[axis] != 0.0) {
            // A door on hinges swings to the limit that lies ahead, or else by a right angle.
            let mut open = start;
            open[axis] = limits[axis]
                .map_or(start[axis] + 90f32.copysign(rates[axis]), |ends| ends[usize::from(rates[axis] > 0.0)]);
            (path.keys[1].rotation, path.turn_speed) =
                (rotation_from_degrees(start).inverse() * rotation_from_degrees(open), rates[axis].abs());
        } else {
            let height = if let Shape::Box { size } = object.kind.volumes[0].shape { size[2] } else { 2.0 };
            let way = element.vector("ADir", self.diagnostics).try_normalize(1e-6).unwrap_or(if object.does("Close") {
                -Vec3::z()
            } else {
                Vec3::z()
            });
            path.keys[1] =
                (object.pose.rotation.inverse() * way * self.amount(element, "ARange").unwrap_or(height)).into();
        }
        let behaviour = if object.does("OpenClose") { Behaviour::Timed(pause.unwrap_or(3.0)) } else { Behaviour::Held };
        Some(Mover { filter, behaviour, path, ..Mover::default() })
    }

    /// What a touch sets off. `None` if that is nothing.
    fn action(&mut self, object: &Object, targets: Vec<Symbol>) -> Option<Trigger> {
        let (element, mut messages) = (object.element, Vec::new());
        let (to_player, collects) =
            (|command| Message::new("effector", command), object.does("Collect") || object.does("RescueItem"));
        let mut say = |action, message: &mut dyn FnMut(&mut Self) -> Message| {
            messages.extend(object.does(action).then(|| message(self)))
        };
        say("Credit", &mut |wiring| {
            to_player("give").with("credit").with(wiring.amount(element, "ACredit").unwrap_or(1.0))
        });
        say("IsHurting", &mut |wiring| to_player("damage").with(wiring.amount(element, "ADamage").unwrap_or(10.0)));
        say("RotatePlayer", &mut |wiring| to_player("turn").with(element.angles("ARot", wiring.diagnostics)[0]));
        say("JumpToPos", &mut |wiring| {
            let eyes = element.vector("APos", wiring.diagnostics);
            to_player("position").with(spelt(eyes.xy().push((eyes.z - EYE_HEIGHT).max(eyes.z.min(0.0)))))
        });
        say("JumpRandom", &mut |wiring| {
            let corner = wiring.half.xy().map(|half| (half - 1.0).max(0.0)).push(0.0);
            to_player("position").with(spelt(-corner)).with(spelt(corner))
        });
        say("ShiftToPos", &mut |wiring| {
            let way = element.vector("ADir", wiring.diagnostics).try_normalize(1e-6).unwrap_or_default();
            to_player("shift")
                .with(spelt(way * wiring.amount(element, "ARange").unwrap_or(1.0)))
                .with(wiring.amount(element, "ASpeed").unwrap_or(2.0))
        });
        say("FreezeTarget", &mut |_| {
            let lets_go =
                ["TargetFreeze", "TragetFreeze"].iter().any(|key| element.text(key).is_some() && !element.is_true(key));
            to_player("freeze").with(!lets_go)
        });
        say("IsDeadly", &mut |_| to_player("kill"));
        say("GameOver", &mut |_| to_player("kill"));
        messages.extend(collects.then(|| to_player("give").with(object.name)));
        messages.extend(self.orders(object));

        let is_once = collects || object.does("Credit") || object.does("Start") && !element.is_true("AInfinity");
        let filter = Filter {
            heeds: Heeds::TRIGGER | Heeds::TOUCH | Heeds::PLAYERS | Heeds::CHARACTERS,
            name: Some(Symbol::new("*/start")),
            limit: is_once.then_some(1),
            needed_items: self.items(element, &["ANeedsItems", "ANeededItems", "AItems"]),
            rescue_items: self.items(element, &["ARescueItems"]),
            ..Filter::default()
        };
        (!messages.is_empty() || !targets.is_empty()).then(|| Trigger {
            filter,
            keeps_untrigger: true,
            targets: targets.into_iter().map(|target| (target, 0.0)).collect(),
            script: object.does("GameOver").then(|| "GameOver".into()),
            messages: messages.into_iter().map(Arc::new).collect(),
            ..Trigger::default()
        })
    }

    /// What `Start` and `Stop` send.
    fn orders(&mut self, object: &Object) -> Vec<Message> {
        let (objects, starts, mut orders) = (self.objects, object.does("Start"), Vec::new());
        let addressed = if starts || object.does("Stop") { self.addressed(object.element) } else { Vec::new() };
        for other in addressed.into_iter().map(|index| &objects[index]) {
            let mut order = |receiver: Symbol, command| orders.push(Message::new(receiver.as_str(), command));
            for machine in self.machines(other) {
                match (machine == other.name, starts) {
                    (true, _) => order(machine, if starts { "trigger" } else { "untrigger" }),
                    (false, true) => ["reset", "trigger"].into_iter().for_each(|command| order(machine, command)),
                    (false, false) => order(machine, "reset"),
                }
            }
            let acts = ACTIONS
                .split(' ')
                .skip(4)
                .any(|action| other.does(action) && !["CreateBullet", "IsIllusion", "NeedsItems"].contains(&action));
            if acts && other.name != object.name {
                order(other.part("action"), if starts { "trigger" } else { "disable" });
            }
        }
        orders
    }

    /// It fires itself again after each shot.
    fn gun(&mut self, object: &Object) -> Trigger {
        let element = object.element;
        let has_muzzle = ["APosX", "APosY", "APosZ"].iter().any(|key| element.text(key).is_some());
        let from = if has_muzzle { element.vector("APos", self.diagnostics) } else { object.pose.translation.vector };
        let to = from
            + element.vector("ADir", self.diagnostics).try_normalize(1e-6).unwrap_or(object.pose.rotation * Vec3::x());
        let (speed, range) =
            (self.amount(element, "ASpeed").unwrap_or(10.0), self.amount(element, "ARange").unwrap_or(100.0));
        let shot =
            format!(".shoot {FIREBALL} from = {} to = {} speed = {speed} range = {range}", spelt(from), spelt(to));
        let limit = (!element.is_true("AInfinity"))
            .then(|| self.amount(element, "ARepeat").map_or(1, |repeats| repeats as u32));
        Trigger {
            filter: Filter { heeds: Heeds::TRIGGER | Heeds::ANYONE, limit, ..Filter::default() },
            targets: vec![(object.part("gun"), self.amount(element, "ADelay").map_or(1.0, |delay| delay / 1e3))],
            messages: Message::parse(&shot).map(Arc::new).into_iter().collect(),
            keeps_untrigger: true,
            ..Trigger::default()
        }
    }
}

fn spelt(point: Vec3) -> String {
    format!("{}:{}:{}", point.x, point.y, point.z)
}
