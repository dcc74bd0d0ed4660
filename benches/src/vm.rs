//! The same handlers in SDL, in Lua and in Rust, on one stream of hits.

use std::cell::RefCell;
use std::rc::Rc;

use brisance::kernels::{Dice, Stimulus};
use brisance::study::Gun;
use brisance::{Content, EntityId, Pose, Settings, World};
use brisance_rules::vocabulary::Event;
use mlua::{Function, Lua};

use crate::{Race, Runner, timed};

const TANKS: usize = 256;
/// Too many for the processor to learn their branches by heart.
const HITS: usize = 65_536;
const ENERGIES: usize = 6;
const VOLUMES: [&str; 4] = ["engine", "turret", "body", "track"];
const ROUNDS: [&str; 3] = ["shell ap", "shell fg", "bullet rifle"];
const FLAGS: [&str; 4] = ["dented", "stalled", "jammed", "shaken"];

const SDL: &str = r#"{patterns
  {"steel" {on pierce {if stuff "shell" {set "dented"}}}}
  {"tank"
    {on pierce
      {if volume "engine" {if stuff "shell ap" {if rand 0.4 {set "stalled"} else {set "stalled" 0}}}
       else volume "turret" {if not "jammed" {if rand 0.2 {set "jammed"}} else rand 0.1 {set "jammed" 0}}
       else volume "body" {if min_energy 2 {call "shake"}}}}
    {on "shake" {if "shaken" {set "shaken" 0} else {set "shaken"}}}}}"#;

/// Its random numbers are drawn beforehand, which spares it that work.
const LUA: &str = r#"
local tanks, volumes, rounds = ...
local function rand(tank)
  tank.drawn = tank.drawn % #tank.draws + 1
  return tank.draws[tank.drawn]
end
local function shake(tank) tank.shaken = not tank.shaken end
return function(index, volume, round, energy)
  local tank, volume, round = tanks[index], volumes[volume], rounds[round]
  if volume.engine then
    if round.shell and round.ap then tank.stalled = rand(tank) < 0.4 end
  elseif volume.turret then
    if not tank.jammed then
      if rand(tank) < 0.2 then tank.jammed = true end
    elseif rand(tank) < 0.1 then tank.jammed = false end
  elseif volume.body and energy > 2 then shake(tank) end
  if round.shell then tank.dented = true end
end"#;

#[derive(Clone, Copy)]
struct Hit {
    tank: usize,
    volume: usize,
    round: usize,
    energy: usize,
}

fn dice_of(tank: usize) -> Dice {
    Dice::new(Settings::default().seed, &format!("tank_{}", tank + 1))
}

struct Ours {
    world: World,
    tanks: Vec<EntityId>,
    /// By volume, round and energy.
    stimuli: Vec<Stimulus>,
    hits: Rc<[Hit]>,
}

impl Ours {
    fn new(hits: Rc<[Hit]>) -> Self {
        let volumes = VOLUMES.map(|name| format!("{{volume \"{name}\" {{sphere 1}}}}")).concat();
        let rounds = ROUNDS.map(|tags| format!("{{round \"{tags}\" {{tags \"{tags}\"}}}}")).concat();
        let text = format!("{SDL} {rounds} {{entity \"tank\" {{props \"steel\"}} {volumes}}}");
        let mut world = World::new(&Content::builder().sdl("tank.set", &text).load().unwrap(), Settings::default());
        let tanks: Vec<_> =
            (0..TANKS).map(|tank| world.spawn("tank", Pose::at([5.0 * tank as f32, 0.0, 0.0])).unwrap()).collect();
        let mut stimuli = Vec::new();
        for (volume, round) in (0..VOLUMES.len()).flat_map(|volume| ROUNDS.map(|round| (volume, round))) {
            stimuli.extend((0..ENERGIES).map(|energy| {
                Stimulus::new(&mut world, tanks[0], Event::PIERCE, volume, &Gun::new(round, None), energy as f32)
            }));
        }
        Self { world, tanks, stimuli, hits }
    }

    fn run(&mut self) {
        for hit in &*self.hits {
            let stimulus = &mut self.stimuli[(hit.volume * ROUNDS.len() + hit.round) * ENERGIES + hit.energy];
            stimulus.raise(&mut self.world, self.tanks[hit.tank]);
        }
    }

    fn flags(&self) -> Vec<[bool; 4]> {
        self.tanks
            .iter()
            .map(|&id| FLAGS.map(|flag| self.world.entity(id).unwrap().flags().any(|set| set == flag)))
            .collect()
    }
}

struct Tank {
    flags: [bool; 4],
    dice: Dice,
}

/// A call for each event, as a game's would be.
#[inline(never)]
fn on_pierce(Tank { flags: [dented, stalled, jammed, shaken], dice }: &mut Tank, hit: &Hit) {
    let (is_shell, is_ap) = (hit.round < 2, hit.round == 0);
    match hit.volume {
        0 if is_ap => *stalled = dice.unit() < 0.4,
        1 if !*jammed => *jammed = dice.unit() < 0.2,
        1 => *jammed = dice.unit() >= 0.1,
        2 if hit.energy > 2 => *shaken = !*shaken,
        _ => {}
    }
    *dented |= is_shell;
}

fn lua(hits: Rc<[Hit]>, wanted: &[[bool; 4]]) -> impl FnMut() + use<> {
    let lua = Lua::new();
    let tank = |index| {
        let (mut dice, tank) = (dice_of(index), lua.create_table_from([("drawn", 0)]).unwrap());
        tank.set("draws", (0..512).map(|_| dice.unit()).collect::<Vec<_>>()).unwrap();
        FLAGS.iter().for_each(|flag| tank.set(*flag, false).unwrap());
        tank
    };
    let tags = |words: &str| lua.create_table_from(words.split(' ').map(|word| (word, true))).unwrap();
    let tanks: Vec<_> = (0..TANKS).map(tank).collect();
    let on_pierce: Function = lua.load(LUA).call((tanks.clone(), VOLUMES.map(tags), ROUNDS.map(tags))).unwrap();
    let run = move || {
        let _keeps_alive = &lua;
        hits.iter()
            .for_each(|hit| on_pierce.call::<()>((hit.tank + 1, hit.volume + 1, hit.round + 1, hit.energy)).unwrap());
    };
    run();
    assert!(tanks.iter().map(|tank| FLAGS.map(|flag| tank.get::<bool>(flag).unwrap())).eq(wanted.iter().copied()));
    run
}

/// A shell gets into each volume of some T-34s, on Assault Squad 2's own rules. It gives the time of so many events as `HITS`.
fn real_tanks() -> Option<Runner> {
    let game = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/gem");
    let content = Content::builder().resources(game.join("as2")).resources(game.join("as2-tanks")).load().ok()?;
    let mut whole = World::new(&content, Settings::default());
    let tanks: Vec<_> =
        (0..32).map(|tank| whole.spawn("t34_l11", Pose::at([20.0 * tank as f32, 0.0, 0.0])).unwrap()).collect();
    let (volumes, shell) = (whole.entity(tanks[0])?.volumes().count(), Gun::new("75mm_pak40", Some("ap")));
    let stimulus = |volume| Stimulus::new(&mut whole, tanks[0], Event::PIERCE, volume, &shell, 1.0);
    let mut stimuli: Vec<_> = (0..volumes).map(stimulus).collect();
    Some(Box::new(move || {
        let mut world = whole.clone();
        let time = timed(|| {
            stimuli.iter_mut().for_each(|stimulus| tanks.iter().for_each(|&tank| stimulus.raise(&mut world, tank)))
        });
        assert!(tanks.iter().any(|&tank| world.entity(tank).is_some_and(|tank| tank.is_knocked_out())));
        time * HITS as u32 / (volumes * tanks.len()) as u32
    }))
}

pub fn races() -> Vec<Race> {
    let mut dice = Dice::new(1, "hits");
    let hit = |_| Hit {
        tank: dice.below(TANKS),
        volume: dice.below(VOLUMES.len()),
        round: dice.below(ROUNDS.len()),
        energy: dice.below(ENERGIES),
    };
    let hits: Rc<[_]> = (0..HITS).map(hit).collect();
    let mut ours = Ours::new(hits.clone());
    ours.run();
    let mut tanks: Vec<_> = (0..TANKS).map(|tank| Tank { flags: [false; 4], dice: dice_of(tank) }).collect();
    hits.iter().for_each(|hit| on_pierce(&mut tanks[hit.tank], hit));
    assert!(tanks.iter().map(|tank| tank.flags).eq(ours.flags()));
    let mut lua = lua(hits.clone(), &ours.flags());

    let ours = Rc::new(RefCell::new(ours));
    let [first, second, third] =
        [ours.clone(), ours.clone(), ours].map(|ours| Box::new(move || timed(|| ours.borrow_mut().run())));
    let native = move || timed(|| hits.iter().for_each(|hit| on_pierce(&mut tanks[hit.tank], hit)));
    let mut races = vec![
        Race {
            name: "vm_vs_luajit",
            scene: "tanks",
            sides: [("luajit", Box::new(move || timed(&mut lua))), ("brisance", first)],
        },
        Race { name: "vm_vs_native", scene: "tanks", sides: [("brisance", second), ("native", Box::new(native))] },
    ];
    match real_tanks() {
        Some(real) => races.push(Race { name: "vm_as2_event", scene: "t34", sides: [("as2", real), ("tanks", third)] }),
        None => eprintln!("skipped: vm_as2_event needs the game files in ../shared"),
    }
    races
}
