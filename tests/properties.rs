//! What has to hold of any scene, tried on generated ones.

use brisance::{Change, Report};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::parse;

/// The same cases on every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for more, or others.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

#[derive(Clone, Debug)]
struct Block {
    shape: String,
    position: [f32; 3],
    rotation: [f32; 3],
    absorption: f32,
}

fn block() -> impl Strategy<Value = Block> {
    let shape = prop_oneof![
        [0.1..3_f32, 0.1..3.0, 0.1..3.0].prop_map(|[x, y, z]| format!("box {x} {y} {z}")),
        (0.1..1.5_f32).prop_map(|radius| format!("sphere {radius}")),
        [0.1..1_f32, 0.1..3.0].prop_map(|[radius, height]| format!("cylinder {radius} {height}")),
        [0.1..0.5_f32, 1.0..3.0].prop_map(|[radius, height]| format!("capsule {radius} {height}")),
    ];
    (shape, [-8.0..8_f32, -8.0..8.0, -2.0..2.0], prop::array::uniform3(-180.0..180_f32), 0.0..2_f32)
        .prop_map(|(shape, position, rotation, absorption)| Block { shape, position, rotation, absorption })
}

fn blocks() -> impl Strategy<Value = Vec<Block>> {
    prop::collection::vec(block(), 2..30)
}

fn spaced([x, y, z]: [f32; 3]) -> String {
    format!("{x} {y} {z}")
}

fn finish(text: &str) -> Report {
    parse(text).run(1).unwrap()
}

/// What each block gets of a blast at the scene's origin, with the scene at `origin` and turned by `yaw`.
fn energies(blocks: &[Block], origin: [f32; 3], yaw: f32) -> Vec<f32> {
    let (sine, cosine) = yaw.to_radians().sin_cos();
    let parts = blocks.iter().enumerate().map(|(index, Block { shape, position: [x, y, z], rotation: [own_yaw, pitch, roll], absorption })| {
        let position = spaced([origin[0] + x * cosine - y * sine, origin[1] + x * sine + y * cosine, origin[2] + z]);
        format!(
            r#"{{patterns {{"b{index}" {{blast_absorption {absorption}}}}}}} {{entity "b{index}" {{volume "body" {{{shape}}}}}}}
            {{place "b{index}" "b{index}" {{position {position}}} {{rotation {} {pitch} {roll}}}}}"#,
            own_yaw + yaw
        )
    });
    let (parts, origin) = (parts.collect::<String>(), spaced(origin));
    let report = finish(&format!(
        "{{scenario {{ground none}} {{duration 0.1}} {parts} {{at 0 {{blast c4 5 r0 2 r1 12 position {origin}}}}}}}"
    ));
    report.entities().iter().map(|entity| entity.strongest_blast()).collect()
}

/// A body whose volumes each have a bone, which may hang on an earlier one.
fn jointed(blocks: &[(Block, prop::sample::Index)], mass: f32) -> String {
    fn bone(index: usize, parents: &[usize]) -> String {
        let children = (1..parents.len()).filter(|&child| parents[child] == index).map(|child| bone(child, parents));
        format!("{{bone \"b{index}\" {}}}", children.collect::<String>())
    }
    let parents: Vec<_> = blocks.iter().enumerate().map(|(own, (_, pick))| pick.index(own.max(1))).collect();
    let volumes = blocks.iter().enumerate().map(|(index, (block, _))| {
        let (shape, position, density) = (&block.shape, spaced(block.position), block.absorption + 0.1);
        format!(
            "{{volume \"v{index}\" {{bone \"b{index}\"}} {{{shape}}} {{position {position}}} {{density {density}}}}}"
        )
    });
    format!("{{entity \"thing\" {{mass {mass}}} {} {}}}", bone(0, &parents), volumes.collect::<String>())
}

fn battle() -> impl Strategy<Value = String> {
    const KINDS: [&str; 10] =
        ["soldier", "fuel_barrel", "wooden_crate", "car", "truck", "tank", "tree", "sandbags", "masonry_wall", "mine"];
    let things = prop::collection::vec((prop::sample::select(&KINDS[..]), 0..360), 2..7);
    let shots = prop::collection::vec(
        (prop::sample::select(&["rifle", "ap_75", "he_122", "rocket", "mortar_81"][..]), 0..3, 0.0..1_f32),
        1..5,
    );
    (things, shots).prop_map(|(things, shots)| {
        let placed = things.iter().enumerate().map(|(index, (kind, yaw))| {
            format!(
                "{{place \"e{index}\" \"{kind}\" {{position {} {} 0}} {{rotation {yaw} 0 0}}}}",
                index % 3 * 5,
                index / 3 * 5
            )
        });
        let fired = shots.iter().map(|(round, lane, time)| {
            format!("{{at {time} {{shoot \"{round}\" from {0} -60 1 to {0} 0 0.7 scatter 0.5 0 0.3}}}}", lane * 5)
        });
        format!("{{scenario {{duration 2.5}} {}}}", placed.chain(fired).collect::<String>())
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn more_absorption_never_lets_more_through(blocks in blocks(), raises in prop::collection::vec(0.0..1_f32, 1..30)) {
        let mut thicker = blocks.clone();
        thicker.iter_mut().zip(raises).for_each(|(block, raise)| block.absorption += raise);
        for (before, after) in energies(&blocks, [0.0; 3], 0.0).into_iter().zip(energies(&thicker, [0.0; 3], 0.0)) {
            prop_assert!(after <= before, "{before} became {after}");
        }
    }

    #[test]
    fn a_scene_moved_or_turned_gives_the_same_energies(blocks in blocks(), origin in prop::array::uniform3(-200.0..200_f32), yaw in 0.0..360_f32) {
        for (here, there) in energies(&blocks, [0.0; 3], 0.0).into_iter().zip(energies(&blocks, origin, yaw)) {
            prop_assert!((here - there).abs() < 1e-3, "{here} became {there}");
        }
    }

    #[test]
    fn tearing_keeps_mass(
        blocks in prop::collection::vec((block(), any::<prop::sample::Index>()), 2..9),
        mass in 50.0..50_000_f32,
        cuts in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize), 1..6),
    ) {
        let steps = cuts.iter().enumerate().map(|(turn, (pick, way))| {
            let part = 1 + pick.index(blocks.len() - 1);
            let cut = [format!("tear bone \"b{part}\" props \"part\""), format!("volumes \"v{part}\" detach"), format!("for_each_volume \"v{part}\" {{shatter 4}}")];
            format!("{{at 0.{turn} {{with \"thing\" {{{}}}}}}}", cut[*way])
        });
        let (kind, steps) = (jointed(&blocks, mass), steps.collect::<String>());
        let report = finish(&format!("{{scenario {{ground none}} {{gravity 0}} {{duration 1}} {kind} {{place \"thing\" \"thing\"}} {steps}}}"));
        let masses: Vec<_> = report.entities().iter().filter_map(|entity| entity.mass()).collect();
        prop_assert!(masses.len() > 1 && (masses.iter().sum::<f32>() / mass - 1.0).abs() < 1e-4, "{mass} became {masses:?}");
    }

    #[test]
    fn restoring_at_any_tick_changes_nothing(text in battle(), seed: u64, tick in 0..150) {
        let scenario = parse(&text);
        let mut run = scenario.start(seed);
        (0..tick).for_each(|_| run.step().unwrap());
        let mut resumed = scenario.resume(&run.save().unwrap()).unwrap();
        while !run.is_over() {
            run.step().and(resumed.step()).unwrap();
            let [ours, theirs]: [&[Change]; 2] = [run.world().changes(), resumed.world().changes()];
            prop_assert!(ours == theirs || tick == 0 && ours.ends_with(theirs), "at tick {}", run.world().tick());
        }
        prop_assert_eq!(resumed.finish().unwrap().hash(), run.finish().unwrap().hash());
    }
}
