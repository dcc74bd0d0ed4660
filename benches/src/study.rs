//! What a study gains from a second thread, and from a prepared world.

use std::path::Path;
use std::rc::Rc;

use brisance::Scenario;
use brisance::study::trials::{Batch, Progress, Trials, trial_seed};

use crate::{Race, Runner, pool, timed};

fn load(path: &str) -> Result<Scenario, brisance::Error> {
    Scenario::load(Path::new(env!("CARGO_MANIFEST_DIR")).join(path), &Default::default())
}

fn threads(scene: &'static str, scenario: &Scenario, count: u64) -> Race {
    let trials = Rc::new(Trials::new(scenario, 1));
    let both = [1, 2].map(|threads| {
        let (pool, trials) = (pool(threads), trials.clone());
        move || {
            let trials = &*trials;
            pool.install(|| trials.count(&Batch::of(0..count), &Progress::default())).unwrap().tallies
        }
    });
    assert_eq!(both[0](), both[1]());
    let [one, two] = both.map(|count| -> Runner { Box::new(move || timed(&count)) });
    Race { name: "odds_threads", scene, sides: [("one", one), ("two", two)] }
}

pub fn races() -> Vec<Race> {
    const T34: &str = "../../shared/cases/real/t34.scn";
    const TRIALS: u32 = 20;

    let mut races = vec![threads("cover", &load("../examples/cover.scn").unwrap(), 100)];
    let Ok(t34) = load(T34) else {
        eprintln!("skipped: trial_vs_load needs the game files in ../shared");
        return races;
    };
    races.push(threads("t34", &t34, 200));
    let (trials, pool) = (Trials::new(&t34, 1), Rc::new(pool(1)));
    let same_pool = pool.clone();
    let afresh = move || pool.install(|| timed(|| load(T34).unwrap().run(trial_seed(1, 0)).unwrap()));
    let prepared = move || {
        same_pool.install(|| timed(|| (0..TRIALS).for_each(|trial| drop(trials.answers(trial.into()).unwrap()))))
            / TRIALS
    };
    races.push(Race {
        name: "trial_vs_load",
        scene: "t34",
        sides: [("afresh", Box::new(afresh)), ("prepared", Box::new(prepared))],
    });
    races
}
