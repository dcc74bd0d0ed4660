//! A game's own loop round Brisance: a character walks through a firefight, and the game keeps its
//! picture of the world from the list of changes alone.
//!
//!     cargo run --release --example firefight

use std::collections::BTreeMap;

use brisance::{
    Change, Content, EntityId, Error, KindDef, Pose, Settings, Shape, Shot, SpawnDef, VolumeDef, VolumeFlags, World,
};

const TICKS: u64 = 12 * 60;
const WALKING_SPEED: f32 = 2.5;
const BODY: Shape = Shape::Capsule { radius: 0.3, height: 1.8 };
const GUNNER_EYES: [f32; 3] = [14.0, 20.0, 1.5];

/// The game's rules lie over the library's, and use a word of the game's own.
const RULES: &str = r#"{patterns {"hero" {on "wounded" {shake_camera 0.5}} {on "shaken" {shake_camera 0.1}}}}"#;

/// What the renderer would draw for one entity.
#[derive(Debug, PartialEq)]
struct Sprite {
    kind: &'static str,
    pose: Pose,
    is_dead: bool,
}

struct Game {
    world: World,
    sprites: BTreeMap<EntityId, Sprite>,
    hero: EntityId,
    gunner: EntityId,
    /// The character controller's own state.
    position: [f32; 3],
    knockback: [f32; 3],
    log: Vec<String>,
}

impl Game {
    fn new() -> Result<Self, Error> {
        let body = VolumeDef::new("body", BODY).pose(Pose::at([0.0, 0.0, 0.9])).thickness(2.0);
        let content = Content::builder()
            .library()
            .kind(KindDef::new("hero").props("flesh human").health(2000.0).volume(body))
            .action("shake_camera", "N", |call| call.remember("shake", call.recall("shake") + call.number(0)))
            .sdl("game.set", RULES)
            .load()?;
        let mut world = World::new(&content, Settings::default());
        world.spawn("brick_wall", Pose::at([8.0, 1.5, 0.0]).turned(90.0, 0.0, 0.0))?;
        world.spawn("fuel_barrel", Pose::at([17.0, -1.5, 0.0]))?;
        world.spawn("car", Pose::at([19.0, -4.0, 0.0]))?;
        world.spawn("concrete_wall", Pose::at([25.0, 0.0, 0.0]))?;
        let gunner = world.spawn("soldier", Pose::at([GUNNER_EYES[0], GUNNER_EYES[1], 0.0]))?;
        let mut hero = SpawnDef::new("hero", Pose::default());
        hero.is_kinematic = true;
        let hero = world.spawn_with(&hero)?;
        Ok(Self {
            world,
            sprites: BTreeMap::new(),
            hero,
            gunner,
            position: [0.0; 3],
            knockback: [0.0; 3],
            log: Vec::new(),
        })
    }

    fn frame(&mut self) -> Result<(), Error> {
        self.walk()?;
        self.let_the_enemy_fire()?;
        self.world.step()?;
        self.draw();
        Ok(())
    }

    /// Goes along X, until something solid is in the way.
    fn walk(&mut self) -> Result<(), Error> {
        let [x, y, _] = self.position;
        let to = [x + (WALKING_SPEED + self.knockback[0]) / 60.0, y + self.knockback[1] / 60.0, 0.0];
        self.knockback = self.knockback.map(|speed| speed * 0.9);
        let (from_middle, to_middle) = (Pose::at([x, y, 0.9]), [to[0], to[1], 0.9]);
        if self.world.cast_shape(&BODY, from_middle, to_middle, VolumeFlags::OBSTACLE, &[self.hero]).is_none() {
            self.position = to;
        }
        self.world.move_to(self.hero, Pose::at(self.position))
    }

    fn let_the_enemy_fire(&mut self) -> Result<(), Error> {
        let chest = [self.position[0] + 0.1, self.position[1], 1.2];
        if self.world.tick().is_multiple_of(45)
            && self.world.has_line_of_sight(GUNNER_EYES, chest, &[self.gunner, self.hero])
        {
            let mut shot = Shot::new("rifle", GUNNER_EYES, chest);
            (shot.shooter, shot.uses_accuracy) = (Some(self.gunner), true);
            self.world.shoot(&shot)?;
            self.world.raise(self.gunner, r#""fire""#)?;
        }
        match self.world.tick() {
            200 => self.world.shoot(&Shot::new("ap_75", [8.5, 60.0, 2.0], [8.5, 1.5, 2.2])),
            400 => self.world.detonate("he_75", None, [18.0, -1.5, 0.2]),
            _ => Ok(()),
        }
    }

    /// Never asks the world where anything is.
    fn draw(&mut self) {
        for change in self.world.changes() {
            let name = |entity: &EntityId| self.sprites.get(entity).map_or("?", |sprite| sprite.kind);
            let line = match change {
                Change::Torn { entity, volumes, .. } => Some(format!("{} loses {}", name(entity), volumes.join(", "))),
                Change::Look { entity, component, state, .. } => {
                    Some(format!("{}'s {component}: {}", name(entity), state.as_str()))
                }
                Change::Impact { entity: Some(entity), result, .. } => {
                    Some(format!("a round hits {}: {result:?}", name(entity)))
                }
                Change::Health { entity, health, .. } => Some(format!("{} has {health:.0} health", name(entity))),
                Change::Cue { name: "say", entity: Some(entity), args, .. } => {
                    Some(format!("{} says \"{}\"", name(entity), args[0]))
                }
                _ => None,
            };
            self.log.extend(line.map(|line| format!("{:5.2} s  {line}", self.world.time())));
            match *change {
                Change::Spawned { entity, kind, pose, .. } => {
                    _ = self.sprites.insert(entity, Sprite { kind, pose, is_dead: false })
                }
                Change::Moved { entity, to, .. } => {
                    _ = self.sprites.entry(entity).and_modify(|sprite| sprite.pose = to)
                }
                Change::Died { entity, .. } => {
                    _ = self.sprites.entry(entity).and_modify(|sprite| sprite.is_dead = true)
                }
                Change::Deleted { entity, .. } => _ = self.sprites.remove(&entity),
                Change::Pushed { entity, velocity, .. } if entity == self.hero => self.knockback = velocity,
                _ => {}
            }
        }
    }
}

fn main() -> Result<(), Error> {
    let mut game = Game::new()?;
    (0..TICKS).try_for_each(|_| game.frame())?;
    println!("{}", game.log.join("\n"));
    println!("the hero stands at {:.1?}, among {} entities", game.position, game.sprites.len());
    Ok(())
}

#[test]
fn the_picture_made_from_changes_is_the_world() {
    let mut game = Game::new().unwrap();
    for _ in 0..TICKS {
        game.frame().unwrap();
        let sprite = |entity: brisance::EntityRef| {
            (entity.id(), Sprite { kind: entity.kind(), pose: entity.pose(), is_dead: entity.is_dead() })
        };
        assert_eq!(game.sprites, game.world.entities().map(sprite).collect());
    }
    let log = game.log.join("\n");
    assert!(["a round hits hero", "hero has", "car's body"].iter().all(|line| log.contains(line)), "{log}");
    // The blast has knocked him aside, and the wall has stopped him.
    assert!(game.position[1] > 0.1 && (24.0..24.5).contains(&game.position[0]), "{:?}", game.position);
}
