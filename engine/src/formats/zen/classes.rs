//! What each of Gothic's classes does.

use std::sync::Arc;

use brisance_rules::vocabulary::Spread;
use brisance_rules::{Message, Symbol};

use super::vob::{METRES_PER_UNIT, Vob};
use crate::model::*;

const REVERBS: [&str; 26] = [
    "generic",
    "paddedcell",
    "room",
    "bathroom",
    "livingroom",
    "stoneroom",
    "auditorium",
    "concerthall",
    "cave",
    "arena",
    "hangar",
    "carpetedhallway",
    "hallway",
    "stonecorridor",
    "alley",
    "forest",
    "city",
    "mountains",
    "quarry",
    "plain",
    "parkinglot",
    "sewerpipe",
    "underwater",
    "drugged",
    "dizzy",
    "psychotic",
];

/// A class that isn't known falls back along its chain.
pub fn read(vob: &Vob, pose: &Isometry) -> Logic {
    let class = vob.object.classes().find_map(|name| class(&name.to_lowercase(), vob, pose)).unwrap_or_default();
    let starts_disabled = match class {
        Class::Trigger(_) | Class::Mover(_) => vob.maybe_number("flags").is_some_and(|flags| flags as u8 & 1 == 0),
        Class::Zone(_) => vob.maybe_number("enabled") == Some(0.0),
        Class::Hazard(_) => vob.maybe_number("damageCollType") == Some(0.0),
        _ => false,
    };
    Logic { class, starts_disabled, starts_locked: vob.is_on("locked") || vob.is_on("moverLocked"), ..Logic::default() }
}

fn class(name: &str, vob: &Vob, pose: &Isometry) -> Option<Class> {
    let (target, text) = (vob.name("triggerTarget"), |key| vob.name(key).unwrap_or_default());
    let show =
        |cue: &str, name, key| Show { cue: cue.into(), name: text(name), starts_on: vob.is_on(key), ..Show::default() };
    let zone = |mood, is_ellipsoid| {
        let is_default = vob.object.classes().any(|class| class.to_lowercase().ends_with("default"));
        Class::Zone(Zone { mood, is_ellipsoid, is_default, core: vob.maybe_number("innerRangePerc").unwrap_or(1.0) })
    };
    Some(match name {
        "zctrigger" | "zctriggerbase" => Class::Trigger(trigger(vob)),
        "zctriggerlist" => {
            let entry =
                |index| Some((vob.name(&format!("triggerTarget{index}"))?, vob.amount(&format!("fireDelay{index}"))));
            let order = Some(vob.choice("listProcess", &[Order::All, Order::Next, Order::Random]));
            Class::Trigger(Trigger {
                targets: vob.series("numTarget").filter_map(entry).collect(),
                order,
                delay: 0.0,
                ..trigger(vob)
            })
        }
        "octriggerscript" => Class::Trigger(Trigger { script: vob.name("scriptFunc"), ..trigger(vob) }),
        "octriggerchangelevel" => {
            let change = vob.name("levelName").map(|level| level_change(level.as_str(), text("startVobName").as_str()));
            Class::Trigger(Trigger { messages: change.into_iter().collect(), ..trigger(vob) })
        }
        "zctriggerteleport" => {
            let jump = target.map(|place| Arc::new(Message::new("effector", "position").with(place)));
            Class::Trigger(Trigger { messages: jump.into_iter().collect(), targets: Vec::new(), ..trigger(vob) })
        }
        "occstrigger" => {
            let cutscene = target.map(|file| file.as_str().split('.').next().unwrap_or_default().into());
            Class::Trigger(Trigger { cutscene, targets: Vec::new(), ..trigger(vob) })
        }
        "zcmover" => Class::Mover(mover(vob, pose)),
        "zccodemaster" => Class::CodeMaster(CodeMaster {
            target,
            failure_target: vob.name("triggerTargetFailure"),
            slaves: vob.series("numSlaves").filter_map(|index| vob.name(&format!("slaveVobName{index}"))).collect(),
            is_ordered: vob.is_on("orderRelevant"),
            fails_at_once: vob.is_on("firstFalseIsFailure"),
            untrigger_cancels: vob.is_on("untriggerCancels"),
        }),
        "zcmessagefilter" => Class::Relay(["onTrigger", "onUntrigger"].map(|key| {
            let command = vob.choice(key, &["", "trigger", "untrigger", "enable", "disable", "toggle", "reset"]);
            target.filter(|_| !command.is_empty()).map(|target| Arc::new(Message::new(target.as_str(), command)))
        })),
        "zcmovercontroler" => {
            let command = vob.choice("moverMessage", &["jump", "goto", "next", "previous"]);
            let order = target.map(|target| Message::new(target.as_str(), command).with(vob.amount("gotoFixedKey")));
            Class::Relay([order.map(Arc::new), None])
        }
        "zctriggeruntouch" => Class::Untouch(target.unwrap_or_default()),
        "zctriggerworldstart" => {
            Class::WorldStart { target: target.unwrap_or_default(), only_once: vob.is_on("fireOnlyFirstTime") }
        }
        "zctouchdamage" => {
            let types = ["barrier", "blunt", "edge", "fire", "fly", "magic", "point", "fall"].into_iter();
            let types = types.filter(|key| vob.is_on(key)).map(Symbol::new).collect();
            Class::Hazard(Hazard { damage: vob.amount("damage"), types, interval: vob.amount("damageRepeatDelaySec") })
        }
        "ocmobdoor" => Class::Usable(Usable { is_door: true, ..usable(vob) }),
        "ocmobinter" => Class::Usable(usable(vob)),
        "oczonemusic" | "zczonemusic" => {
            zone(Mood::Music { theme: text("vobName"), priority: vob.amount("priority") }, vob.is_on("ellipsoid"))
        }
        "zczonereverb" => zone(
            Mood::Reverb { preset: vob.choice("reverbPreset", &REVERBS).into(), weight: vob.amount("reverbWeight") },
            true,
        ),
        "zczonezfog" => {
            let color = vob.floats("fogColor").first_chunk().copied().unwrap_or_default();
            zone(Mood::Fog { range: vob.amount("fogRangeCenter") * METRES_PER_UNIT, color }, false)
        }
        "zczonevobfarplane" => zone(Mood::FarPlane(vob.maybe_number("vobFarPlaneZ")? * METRES_PER_UNIT), false),
        "zcvobsound" => {
            let pause = Spread { centre: vob.amount("sndRandDelay"), spread: vob.amount("sndRandDelayVar") };
            let (length, pause) = vob.choice("sndMode", &[(None, None), (Some(0.0), None), (None, Some(pause))]);
            let hours =
                vob.maybe_number("sndStartTime").map(|start| ([start, vob.amount("sndEndTime")], text("sndName2")));
            Class::Show(Show { length, pause, hours, ..show("sound", "sndName", "sndStartOn") })
        }
        "zcvoblight" => {
            let is_static = vob.is_on("lightStatic");
            Class::Show(Show {
                is_static,
                starts_on: vob.maybe_number("turnedOn") != Some(0.0),
                ..show("light", "lightPresetInUse", "")
            })
        }
        "zcpfxcontroler" => Class::Show(Show {
            ends_its_entity: vob.is_on("killVobWhenDone"),
            ..show("particles", "pfxName", "pfxStartOn")
        }),
        "zcearthquake" => Class::Show(Show { length: Some(vob.amount("timeSec")), ..show("earthquake", "", "") }),
        "zcvobscreenfx" => Class::Show(show("screen", "", "")),
        "zcvobanimate" => Class::Show(show("animation", "visual", "startOn")),
        "zctouchanimate" => {
            let name = vob.name("sfxTouch").unwrap_or(text("visual"));
            Class::Show(Show { name, starts_on_touch: true, length: Some(0.0), ..show("animation", "", "") })
        }
        "zccscamera" => {
            Class::Cutscene(Cutscene { length: vob.amount("totalTime"), needs_trigger: true, ..Cutscene::default() })
        }
        "zcvobstartpoint" => Class::Place { rank: 0 },
        "zcwaypoint" | "zcvobwaypoint" => Class::Place { rank: 1 },
        "zcvobspot" => Class::Place { rank: 2 },
        _ => return None,
    })
}

fn filter(vob: &Vob) -> Filter {
    Filter {
        heeds: vob.maybe_number("filterFlags").map_or(Heeds::all(), |bits| Heeds::from_bits_truncate(bits as u8)),
        name: vob.name("respondToVobName"),
        count: (vob.amount("numTriggerToActivate") as u32).max(1),
        limit: vob.maybe_number("numCanBeActivated").filter(|&limit| limit >= 0.0).map(|limit| limit as u32),
        wait: vob.amount("retriggerWaitSec"),
        least_damage: vob.amount("damageThreshold"),
        ..Filter::default()
    }
}

fn trigger(vob: &Vob) -> Trigger {
    Trigger {
        filter: filter(vob),
        delay: vob.amount("fireDelaySec"),
        keeps_untrigger: vob.maybe_number("flags").is_some_and(|flags| flags as u8 & 4 == 0),
        targets: vob.name("triggerTarget").map(|target| (target, 0.0)).into_iter().collect(),
        ..Trigger::default()
    }
}

fn mover(vob: &Vob, pose: &Isometry) -> Mover {
    use Behaviour::*;

    let keys =
        vob.keyframes().filter(|keys| keys.len() > 1).map(|keys| keys.iter().map(|key| pose.inv_mul(key)).collect());
    // In centimetres a millisecond. How fast a mover only turns isn't known: this is OpenGothic's guess.
    let speed = vob.maybe_number("moveSpeed").filter(|&speed| speed > 0.0).unwrap_or(0.1);
    let turns = if speed < 0.006 { 300.0 * speed } else { speed };
    let eases = [[false; 2], [true; 2], [true, false], [false, true], [true; 2], [true, false], [false, true]];
    let path = Path {
        keys: keys.unwrap_or(Path::default().keys),
        speed: speed * METRES_PER_UNIT * 1e3,
        turn_speed: turns * 360.0,
        is_curved: vob.is_on("posLerpType"),
        eases: vob.choice("speedType", &eases),
        eases_each_leg: vob.amount("speedType") > 3.0,
        faces_ahead: vob.is_on("autoRotate").then(|| rotation_from_degrees([-90.0, 0.0, 0.0])),
        spin: None,
    };
    let sounds = ["OpenStart", "OpenEnd", "Moving", "CloseStart", "CloseEnd", "Lock", "Unlock", "UseLocked"];
    Mover {
        filter: filter(vob),
        behaviour: vob.choice("moverBehavior", &[Toggle, Held, Timed(vob.amount("stayOpenTimeSec")), Loop, Keys]),
        path,
        target: vob.name("triggerTarget"),
        blocker_damage: vob.amount("touchBlockerDamage"),
        takes_instigator: vob.is_on("autoLinkEnabled"),
        sounds: sounds.map(|moment| vob.name(&format!("sfx{moment}")).unwrap_or_default()),
    }
}

fn usable(vob: &Vob) -> Usable {
    Usable {
        target: vob.name("triggerTarget"),
        last_state: (vob.amount("stateNum") as u32).max(1),
        rewinds: vob.is_on("rewind"),
        is_door: false,
        tool: vob.name("useWithItem"),
        key: vob.name("keyInstance"),
        script: vob.name("onStateFunc"),
    }
}
