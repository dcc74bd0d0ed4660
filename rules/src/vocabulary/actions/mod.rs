//! The table of actions.

mod build;

use self::build::*;
use super::Action::{self, *};
use super::word::words;
use super::{AnimationControl, Blame as Who, Harm, JointName, Mark, Presentation, Vocabulary, coupling};

pub static ACTIONS: Vocabulary<Action> = words! {
    // Control.
    "if" "[not] CONDITION {..} (else [[not] CONDITION] {..})*" ALL Scene Documented "Runs the first branch whose condition holds." => |_| If;
    "call" "EVENT" ALL Sim Documented "Runs the entity's handlers of that event now, with the same context." => |_| Call;
    "call_synced" "EVENT" GOH Sim Documented "The same as `call`." => |_| Call;
    "inherited" "" ALL Sim Documented "In an `overload` handler, runs the handlers that it hides." => |_| Inherited;
    "delay" "[R] [S] {..}" LATER Scene Documented
        "Runs the body after that many seconds, a tick at least, with a bare context. Running it again restarts it. The name is for `kill_delay`."
        => |a| delay(a, false);
    "delay_ex" "[R] [S] [goh: uniq] {..}" LATER Scene Documented
        "A `delay` that keeps the context, but for effector, bone and bullet. With `uniq`, each run has its own timer." => |a| delay(a, true);
    "delay_effect" "R S" LATER Sim Documented "Raises that quoted event after that many seconds. Setting it again restarts it." => delay_effect;
    "kill_delay" "S" LATER Scene Documented "Cancels the entity's timers of that name." => kill_delay;
    "with_effector" "{..}" LATER Sim Documented [EFFECTOR] "Runs the body with target and effector exchanged." => |_| WithEffector;
    "with_linked_entity" "S {..}" LATER Sim Documented "Runs the body on whoever is in that seat." => |a| WithOccupants { seat: Some(a.string()) };
    "for_each_link" "{..}" LATER Sim Documented "Runs the body on every occupant and attached entity." => |_| WithOccupants { seat: None };
    "for_each_volume" "[S] [R] {..}" LATER Sim Documented
        "Runs the body for each volume with those tags, outward from the event's, that many seconds apart."
        => |a| ForEachVolume { tags: a.tags(), interval: a.spread() };

    "send" "S [now]" OWN Scene Chosen "Sends that [message](logic.md#messages): at the end of the tick, or with `now` at once." => send;

    // Marks on the entity.
    "set" "S B" LATER State Documented "Sets a flag, which a quoted condition tests." => |a| Set(a.string(), a.switch());
    "tags" "add/remove [S]" LATER State Documented "Adds or removes tags for `tagged`. They don't change which patterns apply."
        => |a| Tag(a.tags(), a.has("add"));
    "able" "(W B)+" ALL State Documented "Switches abilities, such as `select` or `examine`." => able;
    "kill_flags" "W*" LATER State Documented "Notes words that describe the death; `reset` forgets them." => kill_flags;
    "attack_save" "" LATER State Documented "Remembers the latest attacker." => |_| Blame(Who::Save);
    "attack_load" "" LATER State Documented "Blames the remembered attacker for what follows." => |_| Blame(Who::Load);
    "set_heater" "" LATER State Documented "Remembers the latest attacker as the one who lit the fire." => |_| Blame(Who::Heater);
    "chassis_work" "B" ALL State Documented "Whether it can drive. Key `chassis_work`." => store_switch;
    "weapon_work" "(S B, classic: B)" ALL State Documented "Whether that weapon, or any, can fire. Key `weapon_work NAME`." => store_switch;
    "ik_enable" "S B" ALL State Documented "Whether that bone can be aimed. Key `ik_enable NAME`." => store_switch;
    "explosive" "B" LATER State Inferred "Warns that it is about to blow up. Key `explosive`." => store_switch;
    "stunned" "B" LATER State Documented "Whether it is stunned. Key `stunned`." => store_switch;
    "movement_limit" "W" LATER State Documented "Its top speed mode. Key `movement_limit`." => store_first;
    "movement_type" "normal/crawl/squat/swim" LATER State Inferred "Its gait, which the pose conditions follow. Key `movement_type`." => |a| Gait(a.first());
    "player" "N" LATER State Inferred "Its owner; -1 is nobody. Key `player`." => store_first;
    "tex_mod" "S/reset" LATER State Documented "Sets or clears its texture variant. Key `tex_mod`."
        => |a| Store { key: a.word.into(), value: a.leading(0) };
    "tex_morph" "(S N)+" LATER State Inferred "Goes through texture variants, each for that many seconds. The last stays." => tex_morph;
    "change_obstacle" "[S]" LATER State Documented "Sets or clears its class as an obstacle. Key `change_obstacle`."
        => |a| Store { key: a.word.into(), value: a.leading(0) };
    "land" "on/off" LATER State Inferred "Whether it can be walked on. Key `land`." => store_first;
    "rail_switch" "N" LATER State Inferred "Which branch the points take; -1 is the other one. Key `rail_switch`." => store_first;
    "rail_break" "" LATER State Inferred "The track can't be passed. Key `rail_break`." => store_switch;
    "mark_for_persistence" "" GOH State Documented "It is kept for the next battle. Key `mark_for_persistence`." => store_switch;

    // Coming and going.
    "spawn" "S [S [x/y/z, classic: random]] (no_position, no_normal, inv_normal, dir_velocity, offset N N N, local_offset N N N, \
        scale [N], volume [x/y/z], terrain_texmod, classic: noposition/nonormal, \
        goh: (texmod S, random_position N, random_orientation, constrain_after_dir, local))* {..}" ALL Sim Documented
        "Makes an entity of that kind at the event, facing the way of the impact, or at that bone, facing along that axis. \
        The body runs on it. Offsets are in model units. A kind that isn't defined is a cue." => spawn;
    "spawn_human" "S {..}" LATER Sim Documented "Makes a soldier of that breed here, and runs the body on him." => |a| SpawnHuman(a.string());
    "tear" "(S (bone S/from_volume, id S, goh: copy)*, classic: bone S/from_volume [props S]) {..}" ALL Sim Documented
        "At the end of the tick, that bone leaves with all that hangs on it, as a rigid body of that kind or with those props. \
        The body runs on the piece." => tear;
    "delete" "" ALL Sim Documented "Removes the entity. The rest of the handler still runs." => |_| Delete;
    "hide" "[N]" ALL Sim Documented "Fades it out over that many seconds, or 2, and then deletes it." => |a| Hide(a.maybe_number().unwrap_or(2.0));
    "die" "" ALL Sim Documented "Makes it dead. It stays in the world." => |_| Die;
    "inactive" "B" LATER Sim Inferred "While it is on, blasts, rounds and contacts pass the entity by." => |a| Inactive(a.switch());

    // Its parts.
    "volume" "(enable/disable W*, own: detach {..})" ALL Sim Documented [VOLUME]
        "Switches flags of the event's volume: visible, bullet, overlap, obstacle, contact, contact_ground, blast, the later games' others, or `all`. \
        `detach` frees it as debris, on which the body runs."
        => |a| volumes(a, None);
    "volumes" "[S] (enable/disable W*, own: detach {..})" ALL Sim Documented "The same for every volume with those tags." => |a| volumes(a, Some(a.tags()));
    "shatter" "N {..}" OWN Sim Chosen [VOLUME]
        "Splits the event's volume, or the entity's only one, into that many convex shards. The body runs on each." => shatter;
    "restore_volume_states" "" GOH Sim Documented "Gives every volume the flags that it started with." => |_| RestoreVolumes;
    "component" "(break/destroy/repair, goh: multiple, classic: enable/disable work/repair/break_by_pierce+)" ALL Sim Documented [COMPONENT]
        "Changes the event's component, and raises `break`, `destroy` or `repair` if its state changes." => |a| components(a, None);
    "components" "[S] (break/destroy/repair, classic: enable/disable work/repair/break_by_pierce+)" ALL Sim Documented
        "The same for every component with those tags." => |a| components(a, Some(a.tags()));
    "bone" "(show/hide/cut, goh: truncate) [S]" LATER Sim Inferred
        "Shows or hides that bone, or the event's. `cut` removes it with its volumes and children, `truncate` only the children." => bone;
    "set_skeleton" "S [sync/nosync, goh: local]" LATER Sim Inferred "Takes the model, volumes too, of the kind whose name is its own plus that ending."
        => |a| SetSkeleton(a.string());
    "area" "(enable/disable [S], rebuild)" ALL State Documented "Switches the path finder's obstacles that have those tags." => area;
    "break_window_in_hole" "" LATER Sim Inferred [EFFECTOR] "Breaks the effector's nearest `window` volume, and raises `\"break_window\"` on it."
        => |_| BreakWindow;

    // Damage.
    "blastwave" "(c4 N, r0 N, r1 N, position, bone S, offset N N N)*" ALL Sim Documented
        "Sets off c4 kg of TNT: full energy to r0 metres, none at r1. At the entity's origin, that bone, or with `position` the event." => blastwave;
    "bullet_detonate" "" ALL Sim Documented [BULLET] "The round stops and bursts here." => |_| BulletDetonate;
    "hold" "" OWN Sim Chosen "In `give_way`: the block stays, and so do the others that would go with it." => |_| Hold;
    "couple" "S hinge/ball/slider/weld (to (effector, S), position N N N, axis N N N, limits N N, strength N)*" OWN Sim Chosen
        "[Joins](simulation.md#couplings) it to that entity, or else to the world, as the two now stand. The first name is the coupling's." => coupling::couple;
    "uncouple" "S" OWN Sim Chosen "Undoes its coupling of that name." => |a| Uncouple(a.string());
    "collision_groups" "(in N+, ignore N+)*" OWN Sim Chosen
        "Puts it in those groups, from 1 to 32, and has it pass through what is only in the ignored ones. By default it is in group 1." => coupling::collision_groups;
    "explode_inventory" "{N S N}+" LATER Sim Inferred
        "Sets off 40 to 90% of the explosives that it carries. The first row of amount, kind and radius that is large enough says how." => explode_inventory;
    "stuff_detonate" "" LATER Sim Inferred "Sets off the item that the entity is, once." => |_| StuffDetonate;
    "clear_inventory" "" ALL Sim Documented "Discards all that it carries and holds." => |_| ClearInventory;
    "burn" "(volume [S], first_volume, fx S, time R, fake, even_law, stop, stop_retry)*" LATER Sim Inferred
        "Sets it alight, for 45 seconds give or take 7. That heats nothing. `fake` only shows it; `stop` puts it out; `stop_retry` lets it catch again." => burn;
    "fire" "(radius N, time N, heating N, volume S, effector, follow, classic: followowner)*" LATER Sim Inferred
        "Makes a sphere of heat round the entity, that volume or the effector. What it heats past its `inflammation_time` gets `\"burn\"`." => fire;
    "health_damage_pierce" "(classic: S+ {S N}*, {effects S+, table {N N}+, explosive_treshold N}*)" ALL Sim Documented [STUFF]
        "Takes health for the round, by the first row whose tags it has or else by its own figure, and raises events by the outcome." => health_pierce;
    "health_damage_blast" "(classic: S+ {N N}*, {effects S+, table {N N}+, explosive_treshold N}*)" ALL Sim Documented [VALUE]
        "The same for a blast, by the rows of energy and loss or else by the dialect's law." => health_blast;
    "health_damage_blow" "(classic: S+, {effects S+, table {N N}+, explosive_treshold N}*)" LATER Sim Documented [VALUE]
        "The same, with the event's value as the loss." => |a| health(a, Harm::Blow);
    "health_damage_count" "N (classic: S+, {effects S+, table {N N}+, explosive_treshold N}*)" LATER Sim Documented
        "The same, with that loss. A negative one heals." => |a| health(a, Harm::Count(a.number()));
    "health_damage_crush" "S S" ALL Sim Documented "Raises the first event if it is alive, and the second if it is dead." => crush;
    "vehicle_health_damage_pierce" "" GOH Sim Documented [COMPONENT BULLET] "Takes hit points from the pierced component."
        => |_| ComponentDamage { by_blast: false };
    "vehicle_health_damage_blast" "" GOH Sim Documented [COMPONENT VALUE] "Takes hit points from the blasted component."
        => |_| ComponentDamage { by_blast: true };

    // Crews and soldiers.
    "kill_crew" "[S]" ALL Sim Documented "Kills the occupants of that seat or group, or all. Their `\"die\"` handlers don't run." => |a| KillCrew(a.leading(0));
    "crew_enable" "place/group S B" ALL State Documented "Allows or bars boarding of that seat or group."
        => |a| CrewEnable { by_group: a.has("group"), name: a.string(), on: a.switch() };
    "crew_emit" "[goh: force]" LATER Sim Documented "The living crew gets out. Riders on the hull stay, unless `force`."
        => |a| CrewEmit { riders_too: a.has("force") };
    "crew_throw_off" "[classic: S] (up R, dir R, forward R, turn R, force B, die B, rnd_die N, rotate_to_dir B)*" LATER Sim Documented
        "Does `throw_off` to every occupant, with `force` on unless it says otherwise." => |a| CrewThrowOff(throw(a, true));
    "throw_off" "[classic: S] (up R, dir R, forward R, turn R, force B, die B, rnd_die N, rotate_to_dir B)*" LATER Sim Inferred
        "Throws a soldier, in m/s; from a seat only with `force`. On landing he gets `\"throw_off_end\"`, or `\"throw_off_end_die\"` if it kills."
        => |a| ThrowOff(throw(a, false));
    "throw_on_ground" "" LATER Sim Documented "Puts a soldier on the ground where he is." => |_| ThrowOnGround;
    "knockdown" "R" LATER State Inferred "He is `senseless` and `lying` for that many seconds." => |a| Knockdown(a.spread());
    "auto_operatable" "B" LATER State Documented "Whether it is `operatable` without a crew." => |a| AutoOperatable(a.switch());
    "get_off" "" AS2 Sim Documented "He leaves his seat." => |_| Unlink;
    "unlink" "" GOH Sim Documented "It leaves its seat." => |_| Unlink;
    "unlink_trailer" "" LATER Sim Documented "Whatever is in its `trailer` seat comes loose." => |_| UnlinkTrailer;
    "take_off" "S {..}" LATER Sim Documented "What he wears in that holder comes off, as an entity on which the body runs." => |a| TakeOff(a.string());
    "holder_drop" "S" GOH Sim Documented "What he has in that holder drops." => |a| TakeOff(a.string());
    "link_grenade_to_nearest_human" "[teleport]" LATER Sim Documented "Attaches it to the nearest soldier; `teleport` also moves it there."
        => |a| LinkToNearestHuman { teleport: a.has("teleport") };

    // Motion.
    "impulse" "(up/dir/forward/rnd_dir/cx/cy/cz/fx/fy/fz [R], com, no_position)*" ALL Sim Documented
        "Adds speed, in m/s: up, the way of the impact, forward, and a random way; `fx fy fz` add N s. It acts at the event, or with \
        `com` or `no_position` at the centre of mass, moved by `cx cy cz` model units." => impulse;
    "physics_work" "B" LATER Sim Documented "Lets it move as a rigid body, or freezes it." => |a| PhysicsWork(a.switch());
    "gravity" "N" LATER Sim Documented "Its gravity, in m/s²; in `goh`, as a multiple of the normal." => |a| Gravity(a.number());
    "linear_damping" "N" GOH Sim Documented "How quickly it loses speed." => |a| LinearDamping(a.number().max(0.0));
    "constrain_velocity" "N" LATER Sim Documented "Caps its speed, in km/h." => |a| SpeedLimit(a.number().max(0.0) / 3.6);
    "fall_down" "" LATER Sim Documented "Wakes it, so that it falls if nothing holds it." => |_| FallDown;
    "pillar_fall" "" LATER Sim Documented "Topples it away from the event, and raises `\"fallen\"`." => |_| PillarFall;
    "pillar_up" "" LATER Sim Inferred "Stands it up again." => |_| PillarUp;

    // Sights and sounds.
    "ani_play" "S [N] (loop, resume, callback, fake, goh: norestart)*" ALL Sim Documented
        "Plays an animation at that rate. `callback` raises `animation_end` at its end; on the next tick, if the kind doesn't define it. \
        Key `animation NAME`." => ani_play;
    "ani_stop" "S" ALL Cue Documented "Halts it where it is, for `resume` to go on from." => |a| animate(a, AnimationControl::Stop);
    "ani_wind" "S begin/end" LATER Cue Documented "Jumps to its first or last frame." => |a| animate(a, AnimationControl::Wind { to_end: a.has("end") });
    "overlay" "S B" OWN Sim Chosen "Lays that [model script](animation.md) over its own, or takes it off. Key `overlay NAME`." => |a| Overlay(a.string(), a.switch());
    "use_item" "S" OWN Sim Chosen "Names the item of its inventory that the next `DEF_INSERT_ITEM` takes." => |a| UseItem(a.string());
    "combo" "" OWN Sim Chosen "Presses the attack key: within a window, the combo goes on." => |_| Combo;
    "parry" "" OWN Sim Chosen "Plays the parry of its fight mode that suits the nearest attacker's next blow." => |_| Parry;
    "animate_place" "S S" LATER Cue Documented "The occupant of that seat plays that animation." => cue;
    "set_idle_animation" "S+" GOH Cue Documented "Picks one of these as the idle animation." => |a| Present(a.cue(), Presentation::Pick);
    "add_view" "S S S [S] [goh: W+]" ALL Cue Documented "Attaches an effect: its kind, the name that `view` uses, and the bone. Key `view NAME`." => add_view;
    "view" "start/pause/stop/show/hide [goh: ally/neutral/enemy/my+] S" ALL Cue Documented
        "Controls an attached effect. A paused one can start again, and a stopped one can't. Keys `view NAME` and `view_shown NAME`." => view;
    "link_sound" "S [S]" ALL Cue Documented "Binds a name to a sound. Key `sound NAME`." => |a| sound(a, Presentation::Attach, "silent");
    "play_sound" "S [N] [loop] [goh: use_position]" ALL Cue Documented "Plays the bound sound, in a loop unless N is 0 or absent."
        => |a| sound(a, Presentation::Switch, if a.number() == 0.0 { "playing" } else { "looping" });
    "stop_sound" "S [N] [goh: use_position]" ALL Cue Documented "Silences the bound sound." => |a| sound(a, Presentation::Switch, "silent");
    "start_sound" "S [N] [ambient] [goh: use_position]" ALL Cue Documented "Plays a sound once." => cue;
    "say" "S" CLASSIC Cue Documented "It says that phrase." => cue;
    "talk" "S" LATER Cue Documented "The later name of `say`." => cue;
    "signal" "W N" LATER Cue Documented "Something that soldiers notice within that many metres." => cue;
    "damage_report" "S S" LATER Cue Documented "Tells the owner about that part, with that text." => cue;
    "stat_notify" "die/break/leave [burned]" LATER Cue Documented "An entry for the score." => cue;
    "scale" "(from N, to N, time N)*" LATER Cue Documented "Grows or shrinks its picture." => cue;
    "drop_orders" "" LATER Cue Documented "It forgets its orders." => cue;
    "reset_manual_control" "" LATER Cue Documented "The player loses direct control of it." => cue;
    "smoke" "" LATER Cue Documented "He lights a cigarette." => cue;
    "update_visibility_patch" "" LATER Cue Documented "How it blocks sight has changed." => cue;
    "update_shadow" "" LATER Cue Documented "Its shadow has changed." => cue;
    "use_local_light" "B" LATER Cue Documented "Switches the model's own light." => cue;
    "use_blend_tex" "B" LATER Cue Documented "Switches texture blending." => cue;
    "mtl_enable_skin" "B" LATER Cue Documented "Switches the material's skin layer." => cue;
    "depend_on_wind" "B" LATER Cue Documented "Whether it sways in the wind." => cue;
    "wind_detail_bending" "" GOH Cue Documented "The wind bends its branches." => cue;
    "con" "S" LATER Cue Documented "Text for the console." => cue;
    "log" "S" LATER Cue Documented "Text for the log." => cue;
    "rtfunc" "S [S]" LATER Cue Documented "A call into the game's own code." => cue;
    "kick_entity_manager" "" LATER Cue Documented "Asks the game to tidy up entities." => cue;
    "weakness_tex_morph" "" CLASSIC Cue Inferred "Older mods have it. Its meaning is unknown." => unexplained;

    // A scenario's timeline.
    "blast" "(c4 N, r0 N, r1 N, position N N N, scatter N N [N] [normal])*" TIMELINE Scene Chosen "Sets off a charge at that point." => blast;
    "shoot" "S (ammo S, from (N N N, muzzle), to N N N, scatter N N [N] [normal], at S, range N, bearing N, elevation N, aim (anywhere, point N N N, S), accuracy, by S)*" TIMELINE Scene Chosen
        "Fires that round, or that weapon with the ammunition that has those tags, exactly through `to`. `by` names the shooter. \
        `from muzzle` lays the shooter's gun on `to` at once, or without `to` fires it as it points. `at` fires at the middle of an entity's \
        silhouette, from a `range` and a `bearing`." => shoot;
    "detonate" "S (ammo S, position N N N, scatter N N [N] [normal])*" TIMELINE Scene Chosen "Bursts a round at that point." => detonate;
    "with" "S {..}" TIMELINE Scene Chosen "Runs the body on every entity whose name matches." => |a| With(a.string());
    "expect" "[any, at_least N] S [not] CONDITION" TIMELINE Scene Chosen "Fails the run unless the condition holds for every match, or for enough." => |_| Nothing;
    "fact" "[not] W [N, W]" TIMELINE Scene Chosen "States a fact of the world or, inside `with`, of that entity." => fact;
    "raise" "EVENT (name S, value N, bone S, volume S, effector S)*" TIMELINE Sim Chosen "Raises an event as a game would, with that context." => |_| Nothing;
    "board" "S [S]" TIMELINE Sim Chosen "He gets into the entity of that name: into that seat, or the first that is free."
        => |a| Board { carrier: a.string(), seat: a.leading(1) };
    "drive" "N N" TIMELINE Sim Chosen "Drives it at that velocity along X and Y, in m/s, with the grip of the ground, while it lives and its chassis works. `0 0` lets go." => |a| Drive(a.vector());
    "turret" "N" TIMELINE Sim Chosen "Turns its main turret to that many degrees to the left, at the joint's speed." => |a| Turn(JointName::Turret, a.number());
    "gun" "N" TIMELINE Sim Chosen "Raises its main gun to that many degrees, at the joint's speed." => |a| Turn(JointName::Gun, a.number());
    "turn" "S N" TIMELINE Sim Chosen "Turns that bone about its own axis to that angle, at the joint's speed." => |a| Turn(JointName::Bone(a.string()), a.number());
    "lay" "(S, to N N N)" TIMELINE Sim Chosen "Turns its turret and its gun until the barrel points at that entity, or that point."
        => |a| Lay(a.vector_after("to").map_or(Mark::Entity(a.string()), Mark::Point));
    "pose" "S [N]" TIMELINE Sim Chosen "Puts its bones as that pose or animation has them, in that frame or else the last." => |a| Pose(a.string(), a.maybe_number());
};
