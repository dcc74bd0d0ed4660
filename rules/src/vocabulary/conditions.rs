//! The table of conditions.

use super::Condition::{self, *};
use super::word::words;
use super::{Args, ComponentState, FactValue, Quantity, Role, Side, Status, TerrainAspect, Vocabulary};
use crate::source::{Diagnostic, did_you_mean};
use crate::{Symbol, Tags};

pub static CONDITIONS: Vocabulary<Condition> = words! {
    "true" "" LATER Sim Documented "Always holds." => |_| Constant(true);
    "false" "" LATER Sim Documented "Never holds." => |_| Constant(false);
    "rand" "N" ALL Sim Documented "Holds with that chance, from 0 to 1, drawn anew each time." => |a| Rand(a.number());

    // The event's context.
    "bullet" "S" CLASSIC Sim Documented [STUFF] "The round has all those tags. A round's blast has that round." => stuff;
    "stuff" "S [goh: S+]" LATER Sim Inferred [STUFF] "The round or its weapon has all the tags of one of the strings." => stuff;
    "name" "S+" ALL Sim Documented [NAME] "The name that came with the event has all the words of one of the strings."
        => |a| Name(a.strings().collect());
    "effector" "S" ALL Sim Documented [EFFECTOR] "The other entity has all those props." => |a| Effector(a.tags());
    "mine_effector" "S" LATER Sim Documented [EFFECTOR] "The other entity or its carrier has those props, and isn't the same player's."
        => |a| MineEffector(a.tags());
    "can_crush" "" LATER Sim Inferred [EFFECTOR] "The other entity is a moving vehicle." => |_| Is(Status::CanCrush);
    "effector_velocity" "N" LATER Sim Documented [EFFECTOR] "The other entity approaches faster than that, in km/h."
        => |a| speed(a, Quantity::EffectorSpeed);
    "volume" "S" ALL Sim Documented [VOLUME] "The volume has all those tags. Its name is one." => |a| Volume(a.tags());
    "volume_any" "S" GOH Sim Documented [VOLUME] "The volume has one of those tags." => |a| VolumeAny(a.tags());
    "volume_armored" "" LATER Sim Inferred [VOLUME] "Armour that the entity wears covers the volume." => |_| Is(Status::VolumeArmored);
    "volume_bone_level" "N" LATER Sim Documented [VOLUME] "The volume's bone is at least that many levels below the root."
        => |a| Above(Quantity::BoneLevel, a.number() - 0.5);
    "material" "S" LATER Sim Documented [VOLUME] "The volume is of that material." => |a| Material(a.string());
    "component" "(S, goh: multiple)" ALL Sim Documented [COMPONENT]
        "The component has all those tags; its name is one. `multiple`: the event is one of a batch from `components`."
        => |a| a.maybe_tags().map_or(Is(Status::Multiple), Component);
    "bone" "S [visible]" ALL Sim Documented
        "In `classic`: the event's bone is that one. Otherwise: the skeleton still has that bone, and with `visible` shows it."
        => |a| Bone { name: a.string(), visible: a.has("visible") };
    "hit_side" "front/back/left/right/top/bottom" LATER Sim Inferred [POSITION]
        "The round met that side. Without a round, only `front` and `back` can hold, by where the event took place."
        => |a| HitSide(Side::named(a.first().as_str()).unwrap_or(Side::Front));
    "min_energy" "N" ALL Sim Documented [VALUE] "The event's value is greater: for a blast, its energy in kg of TNT."
        => |a| Above(Quantity::Value, a.number());
    "min_speed" "N" ALL Sim Documented [VALUE] "The event's closing speed is greater, in km/h." => |a| speed(a, Quantity::ClosingSpeed);
    "contact_velocity" "N" LATER Sim Documented [VALUE] "The same as `min_speed`." => |a| speed(a, Quantity::ClosingSpeed);
    "air" "" LATER Sim Inferred "The event, or else the entity, is more than a metre above the ground." => |_| Is(Status::Air);

    // The entity.
    "work" "[S [N]]" ALL Sim Documented "All components with those tags work, or at least N do. Bare: the event's component."
        => |a| components(a, ComponentState::Work);
    "broken" "[S [N]]" LATER Sim Inferred "The same for components that don't work. With no such component it is false."
        => |a| components(a, ComponentState::Broken);
    "destroyed" "[S [N]]" LATER Sim Inferred "The same for components beyond repair." => |a| components(a, ComponentState::Destroyed);
    "dead" "" ALL Sim Documented "`die` has run. Health alone doesn't decide." => |_| Is(Status::Dead);
    "operatable" "" ALL Sim Inferred "It isn't dead, and has a living occupant, `auto_operatable`, or no seats at all."
        => |_| Is(Status::Operatable);
    "tagged" "S" LATER Sim Inferred "It has all those tags from `tags`. Props don't count." => |a| Tagged(a.tags());
    "prop" "S" GOH Sim Documented "It has that prop." => |a| Prop(a.tags());
    "able" "W" LATER Sim Documented "That ability is on." => |a| Able(a.first());
    "personage" "" LATER Sim Documented "The same as `able \"personage\"`." => |_| Able("personage".into());
    "min_mass" "N" ALL Sim Documented "With its load it weighs more than that, in kg." => |a| Above(Quantity::Mass, a.number());
    "velocity" "N" LATER Sim Documented "Its own speed is greater, in km/h." => |a| speed(a, Quantity::Speed);
    "altitude" "N" LATER Sim Documented "It is higher above the ground than that, in metres." => |a| Above(Quantity::Altitude, a.number());
    "simulating" "" LATER Sim Documented "It is a rigid body, and awake." => |_| Is(Status::Simulating);
    "fallen" "" LATER Sim Documented "It is a pillar that has toppled." => |_| Is(Status::Fallen);
    "senseless" "" LATER Sim Inferred "It is knocked down." => |_| Is(Status::Senseless);
    "kill_flags" "W" LATER Sim Documented "The `kill_flags` action has set that word." => |a| KillFlag(a.first());
    "burned" "" LATER Sim Inferred "A `burn` that wasn't `fake` has started on it." => |_| Is(Status::Burned);
    "explosive_amount" "N" LATER Sim Documented "What it carries has more blast energy than that, in kg of TNT."
        => |a| Above(Quantity::Explosives, a.number());
    "stuff_filled" "S [N]" LATER Sim Inferred "It holds more than N, or any, of a filling with those tags." => |a| StuffFilled(a.tags(), a.number());
    "no_stuff" "" GOH Sim Documented "It carries nothing." => |_| Is(Status::NoStuff);
    "inactive" "" LATER Sim Documented "The `inactive` action has switched it off." => |_| Is(Status::Inactive);
    "linked" "[S]" LATER Sim Documented "It sits in a carrier, which has those tags or props." => |a| Linked(a.tags());
    "place" "S" LATER Sim Documented "Its own seat's name starts so." => |a| Place(a.string());
    "has_place" "S" LATER Sim Documented "It has a seat whose name starts so." => |a| HasPlace(a.string());
    "crew_in_place" "S" LATER Sim Documented "Someone sits in a seat whose name starts so." => |a| CrewInPlace(a.string());
    "chassis" "S" LATER Sim Documented "Its chassis is of that type." => |a| Chassis(a.string());
    "tex_mod" "S+" LATER Sim Documented "Its texture variant is one of these." => |a| State { key: "tex_mod".into(), values: a.strings().collect() };
    "terrain" "S" CLASSIC Sim Inferred "It is on that terrain." => |a| Terrain(TerrainAspect::Name, a.string());

    // Facts.
    "terrain_fx" "S" LATER Host Documented "The surface under it is that one. Unless stated, the terrain says." => |a| Terrain(TerrainAspect::Surface, a.string());
    "terrain_pp" "S" LATER Host Documented "The ground under it has that passability word. Unless stated, the terrain says."
        => |a| Terrain(TerrainAspect::Passability, a.string());
    "water_level" "N" LATER Host Documented "The water here is deeper than that, in metres. False where none is stated."
        => |a| Above(Quantity::WaterLevel, a.number());
    "under_water" "" LATER Host Documented "It is submerged, which puts out its fires." => |_| Is(Status::UnderWater);
    "impregnable" "" LATER Host Documented "Rounds, blasts, heat and `die` pass it by." => |_| Is(Status::Impregnable);
    "lying" "" LATER Host Inferred "It lies flat, as it does when knocked down." => |_| Is(Status::Lying);
    "standing" "" GOH Host Documented "It stands. True unless stated otherwise, or another pose is." => |a| usually(a, true);
    "squatting" "" GOH Host Documented "It squats." => fact;
    "swimming" "" LATER Host Documented "It swims." => fact;
    "in_cover" "" GOH Host Documented "It has taken cover." => fact;
    "cover_type" "S+" GOH Host Documented "Its cover is of one of these kinds." => |a| named_fact(a, "");
    "boarding" "" LATER Host Documented "It is climbing into a vehicle." => fact;
    "stuff_activated" "" LATER Host Documented "It is an item that has been primed." => fact;
    "mined" "" LATER Host Documented "It is a laid, live mine." => fact;
    "friendly_fire" "" GOH Host Documented "An ally caused the event." => fact;
    "rain" "" LATER Host Documented "It rains." => fact;
    "sunlight" "" LATER Host Documented "It is day. True unless stated otherwise." => |a| usually(a, true);
    "season" "S" GOH Host Documented "The map's season is that one." => |a| named_fact(a, "");
    "gamemode" "S" GOH Host Documented "The multiplayer game is of that type." => |a| named_fact(a, "");
    "difficulty" "S" LATER Host Documented "The difficulty is that one; `normal` unless stated." => |a| named_fact(a, "normal");
    "flora_regenerate" "" LATER Host Documented "Plants grow back." => fact;
    "fogged" "" LATER Host Documented "The fog of war hides it." => fact;
    "user_control" "" LATER Host Documented "A player controls it." => fact;
    "user_squad" "" LATER Host Documented "A player controls it, in a squad." => fact;
    "active" "" GOH Host Documented "It or its carrier is selected." => fact;
    "idle_low_health" "" GOH Host Documented "It is due to stand as the wounded do." => fact;
    "hold_strap" "" GOH Host Documented "Its weapon has a sling." => fact;
    "weaponry_sealed" "" GOH Host Documented "One of its hatches is shut." => fact;
    "cannon_state" "S" GOH Host Documented "The gun is in that state; `fire` unless stated." => |a| named_fact(a, "fire");
    "move_forward" "" LATER Host Documented "It drives ahead." => fact;
    "move_backward" "" LATER Host Documented "It reverses." => fact;
    "turn_left" "" LATER Host Documented "It steers left." => fact;
    "turn_right" "" LATER Host Documented "It steers right." => fact;

    // Brisance's own.
    "exists" "" OWN Sim Chosen "It hasn't been deleted." => |_| Is(Status::Exists);
    "knocked_out" "" OWN Sim Chosen "It is dead or deleted, or its `body` component doesn't work." => |_| Is(Status::KnockedOut);
    "pierced" "" OWN Sim Chosen "A round has got into its component `body` or `turret`, or if it has neither into any volume." => |_| Is(Status::Pierced);
    "ricocheted" "" OWN Sim Chosen "A round has glanced off it." => |_| Is(Status::Ricocheted);
    "immobilised" "" OWN Sim Chosen "It can't drive: `chassis_work` is off, or it is knocked out." => |_| Is(Status::Immobilised);
    "disarmed" "" OWN Sim Chosen "Its main gun can't fire: `weapon_work` is off for it, its component `gun` doesn't work, or it is knocked out." => |_| Is(Status::Disarmed);
    "crew_out" "" OWN Sim Chosen "Nobody alive is aboard." => |_| Is(Status::CrewOut);
    "exploded" "" OWN Sim Chosen "It has set off a blast of its own." => |_| Is(Status::Exploded);
    "intact" "N" OWN Sim Chosen "More than that share of its volumes are still part of it." => |a| Above(Quantity::Intact, a.number());
    "min_impact" "N" OWN Sim Chosen [VALUE] "The contact or the landing has more [energy](structures.md#blows-have-a-size), in joules." => |a| Above(Quantity::Impact, a.number());
    "effector_mass" "N" OWN Sim Chosen [EFFECTOR] "The effector can move, and weighs more than that, in kg." => |a| Above(Quantity::EffectorMass, a.number());
    "min_load" "N" OWN Sim Chosen "Loose bodies press down on it with more than so many kg." => |a| Above(Quantity::Load, a.number());
    "coupled" "[S]" OWN Sim Chosen "It has made a coupling of that name, or any, and that still holds." => |a| Coupled(a.leading(0));
    "min_health" "N" OWN Sim Chosen "Its health is greater." => |a| Above(Quantity::Health, a.number());
    "min_hit_points" "S N" OWN Sim Chosen "That component has more hit points left before it breaks." => |a| HitPoints(a.string(), a.number());
    "min_blast" "N" OWN Sim Chosen "The strongest blast energy that has reached it is greater." => |a| Above(Quantity::Blast, a.number());
    "sees" "S" OWN Sim Chosen "No hill and no `visible` volume stands between its middle and that of an entity so named." => |a| Sees(a.string());
    "near" "N N N N" OWN Sim Chosen "Its origin is within the fourth number of that point, in metres." => |a| Near(a.vector(), a.vector::<4>()[3]);
    "has_item" "S [N]" OWN Sim Chosen "Its inventory holds at least N of that item, or one." => |a| HasItem(a.string(), a.maybe_number().unwrap_or(1.0));
    "music" "S" OWN Sim Chosen "The zones play that theme where it is." => |a| Music(a.string());
    "reverb" "S [N]" OWN Sim Chosen "That reverb has more than that weight, or any, where it is." => |a| Reverb(a.string(), a.number());
    "fog" "N" OWN Sim Chosen "Where it is, fog hides what is that many metres off." => |a| Fog(a.number());
    "state" "S S+" OWN Sim Chosen "What is stored under that key is one of these values, as in `state \"view smoke\" \"paused\"`."
        => |a| State { key: a.string(), values: a.strings().skip(1).collect() };
};

fn stuff(args: &mut Args) -> Condition {
    Stuff(args.nodes().strings().map(Tags::parse).collect())
}

fn speed(args: &Args, quantity: Quantity) -> Condition {
    Above(quantity, args.number() / 3.6)
}

fn components(args: &Args, wanted: ComponentState) -> Condition {
    Components { wanted, tags: args.maybe_tags(), at_least: args.maybe_number() }
}

fn fact(args: &mut Args) -> Condition {
    usually(args, false)
}

fn usually(args: &Args, default: bool) -> Condition {
    Fact { name: args.word.into(), default }
}

fn named_fact(args: &Args, default: &str) -> Condition {
    FactIs { name: args.word.into(), values: args.strings().collect(), default: Symbol::new(default) }
}

/// Checks that some condition asks for the fact `name`, and for such a value.
pub fn check_fact(name: &str, value: FactValue) -> Result<(), Diagnostic> {
    let Some((word, _)) = CONDITIONS.find(name).filter(|(word, _)| word.role == Role::Host) else {
        let facts = CONDITIONS.words.iter().filter(|word| word.role == Role::Host).map(|word| word.name);
        return Err(Diagnostic::error("unknown-fact", format!("`{name}` is no fact")).help(did_you_mean(name, facts)));
    };
    match (word.grammar.starts_with('S'), value) {
        (true, FactValue::Number(_)) => {
            Err(Diagnostic::error("bad-argument", format!("the fact `{name}` takes a name")))
        }
        (false, FactValue::Text(_)) => {
            Err(Diagnostic::error("bad-argument", format!("the fact `{name}` takes no name")))
        }
        _ => Ok(()),
    }
}
