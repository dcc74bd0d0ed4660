//! The same input gives the same bits.

use std::fmt::Write;

use brisance::study::trials::{Trials, trial_seed};
use brisance::{Content, SIM_VERSION, Scenario};
use rayon::prelude::*;

use crate::support::{Desk, files, is_blessing, load, parse, project};

#[test]
fn threads_change_nothing() {
    let pools = [1, 2, 4, 8].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for path in files(&project("examples"), "scn").into_iter().chain(files(&project("tests/scenarios/library"), "scn"))
    {
        let scenario = load(&path);
        let hashes = pools.each_ref().map(|pool| pool.install(|| scenario.run(7).unwrap().hash()));
        assert_eq!(hashes, [hashes[0]; 4], "{}", path.display());
    }
}

#[test]
fn the_seed_changes_whatever_rolls_dice() {
    for name in ["ambush", "bridge", "cover", "depot", "flank", "minefield", "street"] {
        let scenario = load(project(&format!("examples/{name}.scn")));
        assert_ne!(scenario.run(7).unwrap().hash(), scenario.run(8).unwrap().hash(), "{name}");
    }
}

#[test]
fn passing_over_idle_ticks_changes_nothing() {
    for path in files(&project("examples"), "scn") {
        let scenario = load(&path);
        let mut run = scenario.start(3);
        while !run.is_over() {
            run.step().unwrap();
        }
        assert_eq!(run.finish().unwrap().hash(), scenario.run(3).unwrap().hash(), "{}", path.display());
    }
}

/// With a word of the host's, each trial runs from the very start.
#[test]
fn sharing_the_start_of_trials_changes_no_answer() {
    let with_word = Content::builder().condition("unused", "", |_| false);
    let paths = [files(&project("examples"), "scn"), files(&project("tests/scenarios/library"), "scn")].concat();
    paths.par_iter().for_each(|path| {
        let [shared, whole] = [load(path), Scenario::load(path, &with_word).unwrap()];
        let [shared, whole] = [shared, whole].map(|scenario| Trials::new(&scenario, 5).answers(9).unwrap().values);
        assert_eq!(shared, whole, "{}", path.display());
    });
}

#[test]
fn a_roll_by_what_is_gone_still_tells_trials_apart() {
    let scenario = parse(
        r#"{scenario {duration 3}
            {patterns {"coin" {on spawn {delay 1 {if rand 0.5 {blastwave c4 5 r0 3 r1 4}} {delete}}}}
                      {"hand" {on spawn {spawn "coin"}}} {"soldier" {on blast_hit {die}}}}
            {entity "coin"} {entity "hand"}
            {place "hand" "hand" {position 1 0 1}} {place "man" "soldier"}
            {outcome "heads" "man" dead}}"#,
    );
    let trials = Trials::new(&scenario, 1);
    let heads: Vec<_> = (0..24).map(|trial| trials.answers(trial).unwrap().values[0] == Some(1.0)).collect();
    let alone = |trial| scenario.run(trial_seed(1, trial)).unwrap().outcomes().eq([("heads", true)]);
    assert_eq!(heads, (0..24).map(alone).collect::<Vec<_>>());
    assert!(heads[8..].contains(&true) && heads[8..].contains(&false));
}

#[test]
fn watching_changes_nothing() {
    let (desk, watched) =
        (Desk::new(), "--trace t.jsonl --report r.html --gltf r.glb --why * --save s.snap --save-at 1");
    for name in ["depot", "duel", "gate", "minefield"] {
        let hash =
            |options| desk.run(&format!("run @examples/{name}.scn --json {options}")).expect(0).json()["hash"].take();
        assert_eq!(hash(watched), hash(""), "{name}");
    }
}

/// If this fails on a platform, its runs differ from those on others. If it fails after a change to
/// the engine or the library, raise `SIM_VERSION`, and run it with `BRISANCE_BLESS=1`.
#[test]
fn this_build_gives_the_committed_hashes() {
    let (path, mut found) = (project("tests/saved/hashes.txt"), format!("SIM_VERSION {SIM_VERSION}\n"));
    for example in files(&project("examples"), "scn") {
        writeln!(found, "{:016x} {}", load(&example).run(1).unwrap().hash(), example.file_name().unwrap().display())
            .unwrap();
    }
    if is_blessing() {
        std::fs::write(&path, &found).unwrap();
    }
    assert_eq!(found, std::fs::read_to_string(path).unwrap().replace('\r', ""));
}
