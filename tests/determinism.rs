//! The same input gives the same bits.

use std::fmt::Write;

use brisance::SIM_VERSION;

use crate::support::{Desk, files, is_blessing, load, project};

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
