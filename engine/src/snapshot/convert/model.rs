//! The model: kinds, rounds, settings and the classes of logic objects.

use brisance_rules::Message;
use brisance_rules::vocabulary::{Charge, ComponentState, Side, Spread};

use super::stored::{Defect, Stored};
use crate::model::{
    Area, Arm, Armor, ArmorSetting, Behaviour, BlastModel, Bone, Build, BuildingPart, Cargo, Class, Clip, CodeMaster,
    Component, Cutscene, Effect, Entry, Falloff, Filter, Flaw, Ground, Hazard, Hills, Holder, ItemAction, Joint, Kind,
    Layer, Logic, Marker, MarkerAction, Material, Melee, Mesh, ModelScript, Mood, Motion, Mover, Order, Outfit,
    Overmatch, Path, Rating, Rectangle, Relief, Repertoire, Resistance, Ricochet, Round, Seat, Settings, Shape, Show,
    Sides, Spin, Stance, Steel, Toughness, Traits, Trigger, Usable, Vitality, Volume, Worn, Zone,
};
use crate::snapshot::v1;
use crate::structure::{Block, Bond, Frame};

stored_struct!(Kind as Kind {
    name, props, abilities, mass, build, motion, chassis, vitality, bones, muzzle, model, volumes, components, seats, parts,
    held_by, areas, repertoire, cargo, weapons, holders, filling, item, inventory, protection, logic, outfit,
    is_effect, is_from_game; .. fracture, sequences, views, bare_armor, place, recipe
});
stored_struct!(BuildingPart as BuildingPart { bone, kind; .. place });
stored_enum!(Build as Build { Solid, Standing { mass }, Fallen });
stored_struct!(Motion as Motion { is_frozen, starts_asleep, stays_upright, is_pillar });
stored_struct!(Vitality as Vitality { max, initial, regeneration, blast_factor, volume_factors });
stored_struct!(Bone as Bone { name, parent, pose, axis, joint });
stored_struct!(Joint as Joint { slides, limits, speed });
stored_enum!(Stance as Stance { AtRest, Standing, Squatting, Lying });
stored_struct!(Volume as Volume { name, shape, pose, bone, component, look, traits });
stored_struct!(Traits as Traits { tags, component, flags, material, density, is_anchor, armor, sides, keeps_hollows; .. fracture });
stored_struct!(Outfit as Outfit { traits, armor, material });
stored_struct!(Component as Component { name, tags, flags, toughness });
stored_struct!(Toughness as Toughness { until_broken, until_destroyed, pierce_factor, blast_factor });
stored_struct!(Seat as Seat { name, group, bone, occupant });
stored_struct!(Area as Area { name, tags, outline });
stored_struct!(Cargo as Cargo { item, count });
stored_struct!(Holder as Holder { name, volumes, absorbs, heat_factor, worn });
stored_struct!(Worn as Worn { kind, protects });
stored_enum!(Shape as Shape {
    Box { size }, Sphere { radius }, Cylinder { radius, height }, Capsule { radius, height }, Mesh(value)
});
stored_struct!(Mesh as Mesh { vertices, triangles, sides, cut_faces });
stored_enum!(ComponentState as ComponentState { Work, Broken, Destroyed });

stored_struct!(Armor as Armor { thickness, pierce, blast, min_calibre, whole_wound, by_path, is_solid, never_wears, steel; .. places });
stored_enum!(Sides as Sides { ByAxes, Mirrored, AllFront });
stored_struct!(Resistance as Resistance { threshold, durability });
stored_enum!(Rating as Rating { Value(value), TimesThickness(value) });
stored_struct!(Steel as Steel { cast, flaw, is_high_hardness });
stored_enum!(Flaw as Flaw { Small, Medium, Large });
stored_struct!(ArmorSetting as ArmorSetting { name, volumes, armor });
stored_struct!(Material as Material {
    name, friction, restitution, steel_equivalent, pierce_durability, blast_durability, wear_radius, ricochet
});
stored_struct!(Ricochet as Ricochet { chance, exit_angle, speed_factor, gravity_factor });
stored_enum!(Side as Side { Front, Top, Left, Right, Rear, Bottom });

stored_struct!(Round as Round {
    name, tags, weapon_tags, mass, calibre, speed, gravity, falloff, penetration, fading, force, health_damage,
    health_damage_clip, wear_ratio, minimum_damage, overmatch, fuse, jet_reach, never_ricochets, ricochet_energy,
    spread, effects; .. recipe
});
stored_struct!(Falloff as Falloff { start, strength });
stored_struct!(Overmatch as Overmatch { damping, by_calibre, fixed, by_slope });
stored_enum!(Effect as Effect { Blast(value), Fire { radius, heating, time }, Jet { penetration, reach } });

stored_struct!(Charge as Charge { energy, r0, r1 });

stored_struct!(Frame as Frame { blocks, bonds });
stored_struct!(Block as Block { mass, centre; .. links });
stored_struct!(Bond as Bond { ends, centre, normal, spans, area });

stored_struct!(Repertoire as Repertoire { scripts, overlays, arms, slots });
stored_struct!(ModelScript as ModelScript { entries });
stored_enum!(Entry as ScriptEntry { Clip(value), Alias { own, original, is_reversed }, Disabled });
stored_struct!(Clip as Clip { name, length, layer, next, waits, markers, melee });
stored_struct!(Melee as Melee { limbs, windows, directions, factor, guard });
stored_struct!(Marker as Marker { action as deed, event, name });
stored_enum!(MarkerAction as MarkerAction { Nothing, Cue(value), Blow(value), ComboEnd(value), Item(value) });
stored_enum!(ItemAction as ItemAction {
    Create { slot, item }, Insert(value), Remove, Destroy, Exchange { slot, item }, Swap(first, second),
    FightMode(value), PlaceMunition(value), RemoveMunition, DrawSound { draws }, PutTorchAway { drops }
});
stored_struct!(Arm as Arm { name, bone, reach, damage, is_wooden, munition });

stored_struct!(Logic as Logic { key, class, starts_disabled, starts_locked, is_field, is_attachment, fields });
stored_enum!(Class as Class {
    Thing, Place { rank }, Trigger(value), Mover(value), CodeMaster(value), Relay(value), Untouch(value), WorldStart
    { target, only_once }, Hazard(value), Usable(value), Zone(value), Show(value), Cutscene(value)
});
stored_struct!(Filter as Filter { heeds, name, count, limit, wait, least_damage, needed_items, rescue_items });
stored_struct!(Trigger as Trigger { filter, delay, keeps_untrigger, targets, order, script, cutscene, messages });
stored_enum!(Order as Order { All, Next, Random });
stored_struct!(Mover as Mover { filter, behaviour, path, target, blocker_damage, takes_instigator, sounds });
stored_enum!(Behaviour as Behaviour { Toggle, Held, Timed(value), Loop, Keys });
stored_struct!(CodeMaster as CodeMaster {
    target, failure_target, slaves, is_ordered, fails_at_once, untrigger_cancels
});
stored_struct!(Hazard as Hazard { damage, types, interval });
stored_struct!(Usable as Usable { target, last_state, rewinds, is_door, tool, key, script });
stored_struct!(Zone as Zone { mood, is_ellipsoid, is_default, core });
stored_enum!(Mood as Mood {
    Music { theme, priority }, Reverb { preset, weight }, Fog { range, color }, FarPlane(value)
});
stored_struct!(Show as Show {
    cue, name, starts_on, is_static, starts_on_touch, length, pause, ends_its_entity, hours
});
stored_struct!(Cutscene as Cutscene { length, needs_trigger, needs_player, loops, limit, script });
stored_struct!(Path as Path { keys, speed, turn_speed, is_curved, eases, eases_each_leg, faces_ahead, spin });
stored_struct!(Spin as Spin { start, rates, limits, pause });
stored_struct!(Spread as Spread { centre, spread });

stored_struct!(Layer as Layer { name, z_order, is_global, is_visible });
stored_struct!(Message as Message { receiver, command, is_assignment, args, options, rest });

stored_struct!(Settings as Settings {
    seed, rate, gravity, ground, front_speed, parallel, debris_budget, event_budget, blast_model, corner_factor
});
stored_enum!(BlastModel as BlastModel { Line, Wave });
stored_struct!(Ground as Ground { relief, trenches, patches });
stored_enum!(Relief as Relief { None, Plane, Hills(value) });
stored_struct!(Hills as Hills { heights, columns, cell, centre });
stored_struct!(Rectangle as Rectangle { min, max });
