//! Each reader, with enough of a run after it to use what it has read. None may panic.

use std::sync::LazyLock;

use brisance::kernels::Envelope;
use brisance::{Content, ContentBuilder, Error, Run, Scenario};

pub type Reader = fn(&[u8]) -> Result<(), Error>;

const TICKS: usize = 12;
/// Beyond this a run only gets slow.
const CROWD: usize = 300;

pub fn named(name: &str) -> Option<Reader> {
    Some(match name {
        "sdl" => scenario,
        "vol" => |bytes| in_scene(bytes, "x.vol", MESH),
        "zen" => |bytes| in_scene(bytes, "x.zen", r#"{world "/x.zen"} {at 0 {send "*.trigger"} {send "*.use"}}"#),
        "mds" => |bytes| in_scene(bytes, "x.mds", FENCERS),
        "pmd" => |bytes| in_scene(bytes, "x.pmd", r#"{maze "/x.pmd"} {at 0 {send "*.trigger"}}"#),
        "anm" => |bytes| model(bytes, "x.anm"),
        "ply" => |bytes| model(bytes, "x.ply"),
        "messages" => messages,
        "snapshot" => snapshot,
        _ => return None,
    })
}

const MESH: &str = r#"{patterns {"rock" {on blast {shatter 3}}}} {round "ap" {penetration 9}}
    {entity "rock" {mass 9} {volume "v" {polyhedron "/x.vol"}}} {entity "cliff" {volume "v" {polyhedron "/x.vol"}}}
    {place "a" "rock"} {place "b" "cliff"} {at 0 {shoot "ap" from -9 0.1 0.1 to 0 0.1 0.1} {blast c4 1 r0 9 r1 9 position 1 1 1}}"#;
const FENCERS: &str = r#"{entity "man" {health 9} {animations "/x.mds"} {volume "v" {sphere 1}}} {place "man" "man" {repeat 2 1 0 0}}
    {every 0.4 times 3 {with "man_1" {ani_play "s_1hAttack"} {combo} {ani_play "t_draw"}} {with "man_2" {parry} {ani_play "s_1h" -1}}}"#;
const MODEL: &str = r#"{skeleton {animation {sequence "x"}} {bone revolute "base" {bone "lid" {VolumeView "x.ply"}}}}
    {volume "v" {box 9 9 9} {bone "lid"}} {volume "w" {box 9 9 9}}"#;
const PLAYER: &str = r#"{scenario {patterns} {rate 5} {entity "it" {mass 9} {extension "/x.mdl"}} {place "it" "it"}
    {at 0 {with "it" {ani_play "x" loop} {turn "base" 40}}}}"#;
const LEVEL: &str = r#"{scenario {patterns} {duration 9} {rate 5} {place "man" "soldier"}
    {mover "gate" {box 1 1 2} {key 0 0 3} {key 3 0 3}} {switch "lever" {target "gate"}} {trigger "plate" {box 2 2 2} {target "gate"}}}"#;

fn play(run: &mut Run) -> Result<(), Error> {
    for _ in 0..TICKS {
        if run.world().entities().nth(CROWD).is_none() {
            run.step()?;
        }
    }
    Ok(())
}

fn load(text: &str, extras: &ContentBuilder) -> Result<Scenario, Error> {
    // Showing a diagnostic slices its line.
    let scenario = Scenario::parse("<fuzz>/x.scn", text, extras).inspect_err(|error| _ = error.to_string())?;
    scenario.warnings().iter().for_each(|warning| _ = warning.to_string());
    Ok(scenario)
}

fn scenario(bytes: &[u8]) -> Result<(), Error> {
    let text = String::from_utf8_lossy(bytes);
    // These would have it read the disk.
    if ["resources", "..", "\"/"].iter().any(|word| text.to_lowercase().contains(word)) {
        return Content::builder().file("set/interaction.set", bytes).annotated().load().map(drop);
    }
    play(&mut load(&text, &Content::builder().annotated())?.start(1))
}

fn in_scene(bytes: &[u8], name: &str, blocks: &str) -> Result<(), Error> {
    play(
        &mut load(&format!("{{scenario {{patterns}} {{rate 5}} {blocks}}}"), &Content::builder().file(name, bytes))?
            .start(1),
    )
}

/// A mesh is read only for a replay.
fn model(bytes: &[u8], name: &str) -> Result<(), Error> {
    let mut run = load(PLAYER, &Content::builder().file("x.mdl", MODEL.as_bytes()).file(name, bytes))?.start(1);
    run.world_mut().start_replay();
    play(&mut run)?;
    run.world_mut().take_replay().and_then(|replay| replay.error).map_or(Ok(()), Err)
}

fn messages(bytes: &[u8]) -> Result<(), Error> {
    static SCENE: LazyLock<Scenario> = LazyLock::new(|| load(LEVEL, &Content::builder()).expect("it is sound"));
    let mut run = SCENE.start(1);
    for line in String::from_utf8_lossy(bytes).lines().take(TICKS) {
        _ = run.world_mut().send(line).and(run.step());
    }
    play(&mut run)
}

/// A checksum would stop the fuzzer at the door, so the bytes are tried as the state inside a sound envelope too.
fn snapshot(bytes: &[u8]) -> Result<(), Error> {
    static SCENE: LazyLock<Scenario> = LazyLock::new(|| {
        load(include_str!("../tests/saved/everything.scn"), &Content::builder()).expect("it is sound")
    });
    let sealed = || Envelope { sim_version: 0, state: bytes.to_vec(), caches: Vec::new() }.seal();
    let mut run = SCENE.resume(bytes).or_else(|_| SCENE.resume(&sealed()?))?;
    while run.world().tick() < 75 && run.world().entities().nth(CROWD).is_none() {
        run.step()?;
    }
    play(&mut run)
}
