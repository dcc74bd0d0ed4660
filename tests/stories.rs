//! The journal: every view of a run tells the same story, and the hash covers all of it.

use brisance::*;
use serde_json::Value;

use crate::support::{Desk, parse};

/// The round pierces the cart's side, and that kills the driver.
const AMBUSH: &str = r#"{scenario {duration 1}
  {patterns {"cart" {on pierce
    {if rand 0
      {set "lucky"}}
    {kill_crew}}}}
  {entity "cart" {seat "driver" {entity "soldier"}} {volume "body" {box 2 2 2} {position 0 0 1} {thickness 30}}}
  {round "slug" {calibre 20} {penetration 40}}
  {place "cart" "cart"} {place "gunner" "soldier" {position 0 30 0}}
  {at 0.1 {shoot "slug" from 0 9 1 to 0 0 1 by "gunner"}}}"#;

/// Every change of a run, and the world at its end.
fn play(text: &str) -> (Vec<Change>, Run) {
    let (mut run, mut changes) = (parse(text).start(1), Vec::new());
    while !run.is_over() {
        run.step().unwrap();
        changes.extend_from_slice(run.world().changes());
    }
    (changes, run)
}

fn id(run: &Run, name: &str) -> EntityId {
    run.world().find(name).next().unwrap().id()
}

fn attacker<'r>(run: &'r Run, name: &str) -> Option<&'r str> {
    let attacker = run.world().find(name).next().unwrap().attacker()?;
    Some(run.world().entity(attacker)?.name())
}

/// The replay that a page holds.
fn replay_of(page: &str) -> Value {
    let (_, rest) = page.rsplit_once(r#"id="data">"#).unwrap();
    let mut data: Value = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
    data["data"]["replay"].take()
}

/// The text of each of an actor's moments on the page, with its lines and whether each has failed.
fn moments(replay: &Value, name: &str) -> Vec<(String, Vec<(String, bool)>)> {
    let at = |table: &str, index: &Value| replay[table][index.as_u64().unwrap() as usize].clone();
    let actor = replay["actors"].as_array().unwrap().iter().find(|actor| actor[0] == name).unwrap();
    let line = |run: &Value| (at("lines", &run[0])[1].as_str().unwrap().trim().to_owned(), run[1] == 1);
    let moment = |moment: &Value| {
        let lines = at("paths", &moment[2]).as_array().unwrap().iter().map(line).collect();
        (at("texts", &moment[1]).as_str().unwrap().to_owned(), lines)
    };
    actor[7].as_array().unwrap().iter().map(moment).collect()
}

#[test]
fn the_page_the_api_and_why_agree() {
    let (changes, run) = play(AMBUSH);
    let plate = changes.iter().find_map(|change| match change {
        Change::Impact { plate, result: HitResult::Pierced, .. } => *plate,
        _ => None,
    });
    let PlateFigures { thickness, angle, effective, penetration, .. } = plate.unwrap();
    assert_eq!([thickness, angle.round(), effective.round(), penetration], [30.0, 0.0, 30.0, 40.0]);
    let death = changes.iter().find_map(|change| match change {
        Change::Died { entity, cause, .. } if *entity == id(&run, "cart/driver") => Some(*cause),
        _ => None,
    });
    assert!(matches!(death.unwrap().source, Source::Round { round: "slug", .. }));
    assert_eq!(death.unwrap().attacker, Some(id(&run, "gunner")));

    let hit = format!(
        "slug meets body left: {thickness:.1} mm at {angle:.1} degrees stands like {effective:.1} mm against \
         {penetration:.1} mm: the round pierces"
    );
    let death = "dies by the round slug, from gunner";
    let desk = Desk::new().with("a.scn", AMBUSH);
    desk.run("run a.scn --why cart --report a.html").expect(0).says("why cart:").says(&hit).says(death);
    desk.run("run a.scn --why cart/driver").expect(0).says(&hit).says(death);

    let replay = replay_of(&desk.read("a.html"));
    let cart = moments(&replay, "cart");
    assert!(cart.iter().any(|(text, _)| *text == hit), "{cart:?}");
    assert!(moments(&replay, "cart/driver").iter().any(|(text, _)| text == death));
    let (_, lines) = cart.iter().find(|(text, _)| text.starts_with("pierce")).unwrap();
    assert_eq!(*lines, [("{if rand 0".to_owned(), true), ("{kill_crew}}}}".to_owned(), false)]);
}

#[test]
fn a_ricochet_is_told_as_one() {
    let steel = r#"{materials {"steel" {ricochet {chance {30 1} {31 0}}}}} {entity "cart" {props "steel"}"#;
    let text = AMBUSH.replace("from 0 9 1 to 0 0 1", "from 9 1.9 1 to 0 1 1").replace(r#"{entity "cart""#, steel);
    let desk = Desk::new().with("a.scn", text);
    desk.run("run a.scn --why cart --report a.html").expect(0).says("nothing has harmed cart").says("ricochets");
    assert!(moments(&replay_of(&desk.read("a.html")), "cart").iter().any(|(text, _)| text.ends_with("ricochets")));
}

#[test]
fn hit_points_show_in_every_view() {
    let text = r#"{scenario {dialect goh} {duration 1}
      {patterns {"hull" {on pierce {vehicle_health_damage_pierce}}}}
      {entity "hull" {component "body"} {volume "body" {box 1 2 2} {position 0 0 1} {thickness 30}}
        {perks {component "body" {health {hp 60} {hp_broken 10}} {armor_damage_modifier 0.2}}}}
      {round "slug" {calibre 50} {penetration 70}} {place "hull" "hull"} {at 0 {shoot "slug" from -5 0 1 to 0 0 1}}
      {expect "hull" min_hit_points "body" 51} {expect "hull" not min_hit_points "body" 53}}"#;
    let desk = Desk::new().with("a.scn", text);
    desk.run("run a.scn --why hull").expect(0).says("body 52 of 60 hp").says("loses 8 hit points, and has 52 left");
    let json = desk.run("run a.scn --json --report a.html").expect(0).json();
    assert_eq!(json["entities"][0]["hit_points"]["body"].as_f64().unwrap().round(), 52.0);
    desk.pipe("run\ninspect hull\n", "console a.scn").says("52 hit points");
    let states = replay_of(&desk.read("a.html"))["actors"][0][5][0][1].take();
    assert_eq!(states.as_array().unwrap().last().unwrap()[2], 52.0);
    let is_loss = |change: &Change| matches!(change, Change::HitPoints { amount, .. } if amount.round() == 8.0);
    assert!(play(text).0.iter().any(is_loss));
}

#[test]
fn a_blast_is_told_as_the_handlers_get_it() {
    let text = r#"{scenario {dialect as2} {duration 1} {patterns {"human" {on blast_hit {die}}}}
      {place "man" "soldier" {position 6 0 0} {fact lying}} {at 0 {blast c4 2 r0 4 r1 12 position 0 0 1}}}"#;
    let energy = play(text).1.world().find("man").next().unwrap().strongest_blast();
    let output = Desk::new().with("a.scn", text).run("run a.scn --debug blast --why man").expect(0);
    for view in [&output.stdout, &output.stderr] {
        assert!(view.contains("lying spares him") && view.contains(&format!("{energy:.3} kg arrive")), "{view}");
    }
    output.says("dies by a blast of 2 kg");
}

#[test]
fn the_driver_is_blamed_for_running_a_man_over_whoever_shot_him_before() {
    let (_, run) = play(
        r#"{scenario {duration 3} {round "pea" {penetration 1}}
      {patterns {"victim" {on bullet_hit {health_damage_count 1 "" "" "" ""}} {on contact {die}}}}
      {entity "victim" {health 50} {mass 80} {volume "body" {box 0.5 0.5 1.8} {position 0 0 0.9}}}
      {entity "cart" {props "vehicle"} {mass 900} {volume "body" {box 3 2 1} {position 0 0 0.5}}}
      {place "man" "victim"} {place "cart" "cart" {position -6 0 0}} {place "sniper" "soldier" {position 0 30 0}}
      {at 0 {shoot "pea" from 0 9 1 to 0 0 1 by "sniper"} {with "cart" {drive 5 0}}}}"#,
    );
    assert_eq!(attacker(&run, "man"), Some("cart"));
}

#[test]
fn whoever_brings_a_structure_down_is_blamed_for_what_it_falls_on() {
    let (_, run) = play(
        r#"{scenario {duration 3} {round "shell" {penetration 50}}
      {patterns {"canopy" {on bullet_hit {volumes "post" disable contact}}} {"victim" {on contact {die}}}}
      {entity "canopy" {structure} {volume "post" {box 0.4 0.4 3} {position 0 0 1.5}}
        {volume "roof" {box 5 2 0.2} {position 0 0 3.1}}}
      {entity "victim" {health 50} {mass 80} {volume "body" {box 0.5 0.5 1.8} {position 0 0 0.9}}}
      {place "canopy" "canopy"} {place "man" "victim" {position 1.5 0 0}} {place "gunner" "soldier" {position 0 30 0}}
      {at 0.1 {shoot "shell" from 0 9 1 to 0 0 1 by "gunner"}}}"#,
    );
    assert_eq!(attacker(&run, "man"), Some("gunner"));
}

#[test]
fn volumes_of_one_name_are_told_apart() {
    let (changes, _) = play(
        r#"{scenario {duration 1} {patterns} {round "slug" {penetration 90}}
      {entity "fence" {volume "plank" {box 0.1 1 2} {position 0 0 1} {thickness 5}}
        {volume "plank" {box 0.1 1 2} {position 2 0 1} {thickness 5}}}
      {place "fence" "fence"} {at 0 {shoot "slug" from -5 0 1 to 0 0 1}}}"#,
    );
    let index = |change: &Change| match change {
        Change::Impact { volume_index, .. } => *volume_index,
        _ => None,
    };
    assert!(changes.iter().filter_map(index).eq([0, 1]));
}

fn lamp(rules: &str, settings: Settings) -> (World, EntityId) {
    let text = format!(r#"{{patterns {{"lamp" {rules}}}}} {{entity "lamp"}}"#);
    let mut world = World::new(&Content::builder().sdl("lamp.set", &text).load().unwrap(), settings);
    let lamp = world.spawn("lamp", Pose::default()).unwrap();
    (world, lamp)
}

#[test]
fn the_hash_covers_effects_and_settings_but_not_how_the_rules_are_written() {
    let hash = |rules: &str, actions: &str, settings| {
        let (mut world, lamp) = lamp(rules, settings);
        world.run(lamp, actions).unwrap();
        world.step().unwrap();
        world.hash()
    };
    let plain = hash("", r#"{set "a"}"#, Settings::default());
    assert_ne!(plain, hash("", r#"{set "b"}"#, Settings::default()));
    let mut lighter = Settings::default();
    lighter.gravity = 1.6;
    assert_ne!(plain, hash("", r#"{set "a"}"#, lighter));
    let roundabout = r#"{if "z" {set "y"} else {set "a"}}"#;
    assert_eq!(plain, hash(r#"{on pierce {set "x"}}"#, roundabout, Settings::default()));
}

#[test]
fn a_contents_spelling_is_its_own() {
    for spelling in ["Glowing", "GLOWING"] {
        let (mut world, lamp) = lamp(&format!(r#"{{on spawn {{set "{spelling}"}}}}"#), Settings::default());
        world.step().unwrap();
        assert!(world.entity(lamp).unwrap().flags().eq([spelling]));
    }
}

#[test]
fn no_tick_reads_the_disk() {
    let rules = r#"{patterns {"egg" {on spawn {delay 0.1 {spawn "hen"}}}} {"hen" {on spawn {spawn "chick"}}}}"#;
    let kind = |props: &str| format!(r#"{{game_entity {{props "{props}"}}}}"#);
    let desk = Desk::new().with("mod/set/interaction.set", rules);
    let desk = ["egg", "hen", "chick"]
        .iter()
        .fold(desk, |desk, name| desk.with(&format!("mod/entity/{name}/{name}.def"), kind(name)));
    let mut world = World::new(&Content::builder().resources(desk.path("mod")).load().unwrap(), Settings::default());
    world.spawn("egg", Pose::default()).unwrap();
    drop(desk);
    (0..20).for_each(|_| world.step().unwrap());
    assert!(world.entities().map(|entity| entity.kind()).eq(["egg", "hen", "chick"]));
    assert!(world.take_warnings().is_empty());
}
