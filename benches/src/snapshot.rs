//! What rolling back and saving cost, against a tick of the same world.

use std::rc::Rc;

use brisance::World;

use crate::{Race, Runner, pool, timed};

pub fn races() -> Vec<Race> {
    let mut world = crate::tick::among_posts();
    (0..60).for_each(|_| world.step().unwrap());
    let saved = world.save().unwrap();
    eprintln!("  a snapshot of {} entities takes {} kB", world.entities().count(), saved.len() / 1000);

    let copies = [world.clone(), world.clone(), World::restore(world.content(), &saved).unwrap()];
    let hashes = copies.map(|mut copy| (0..30).try_for_each(|_| copy.step()).map(|()| copy.hash()).unwrap());
    assert_eq!(hashes, [hashes[0]; 3]);

    let world = Rc::new(world);
    let race = |name, work: Box<dyn Fn(&World) -> std::time::Duration>| {
        let (still, mut moving, pool) = (world.clone(), World::clone(&world), pool(1));
        let tick: Runner = Box::new(move || pool.install(|| timed(|| moving.step().unwrap())));
        Race { name, scene: "crates", sides: [("snapshot", Box::new(move || work(&still))), ("tick", tick)] }
    };
    vec![
        race("clone_vs_tick", Box::new(|world| timed(|| world.clone()))),
        race("save_vs_tick", Box::new(|world| timed(|| world.save().unwrap()))),
        race("restore_vs_tick", Box::new(move |world| timed(|| World::restore(world.content(), &saved).unwrap()))),
    ]
}
