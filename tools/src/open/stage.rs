//! Showing and running the scenario that the page has.

use brisance::journal::replay::Replay;
use brisance::{Run, Scenario};
use serde_json::{Value, json};

use super::calls::{Reply, faults_json};
use super::meshes::KnownMeshes;
use super::things;
use super::workspace::{Sheet, Workspace};
use crate::output::Failure;
use crate::run::page::page;
use crate::run::why::Why;

pub fn show(workspace: &Workspace, sheet: &Sheet, meshes: &KnownMeshes, reply: &Reply) -> Result<Value, Failure> {
    // A scenario that doesn't load can often be mended by removing one of them.
    reply.send(&json!({"things": things::describe(workspace, sheet)}));
    let scenario = workspace.load(sheet)?;
    reply.send(&json!({"replay": meshes.replay(&at_rest(&mut scenario.start(workspace.seed_of(&scenario))))}));
    played(workspace, &scenario, meshes, reply)
}

/// The scene before its first tick.
pub fn at_rest(run: &mut Run) -> Replay {
    run.world_mut().start_replay();
    run.world_mut().take_replay().expect("it has just been started")
}

/// What `run --report` hands its page, with the hash and the warnings.
pub fn played(
    workspace: &Workspace,
    scenario: &Scenario,
    meshes: &KnownMeshes,
    reply: &Reply,
) -> Result<Value, Failure> {
    let mut run = scenario.start(workspace.seed_of(scenario));
    run.world_mut().start_replay();
    play(&mut run, reply)?;
    let replay = run.world_mut().take_replay().expect("it was started");
    let mut warnings = [scenario.warnings(), &run.world_mut().take_warnings()].concat();
    warnings.extend(replay.error.iter().flat_map(|error| error.diagnostics()).cloned());
    let report = run.into_report();
    let mut answer = page(&report, meshes.replay(&replay));
    (answer["hash"], answer["warnings"]) = (json!(format!("{:016x}", report.hash())), faults_json(&warnings));
    Ok(answer)
}

pub fn why(workspace: &Workspace, sheet: &Sheet, name: &str, reply: &Reply) -> Result<Value, Failure> {
    let scenario = workspace.load(sheet)?;
    let mut run = scenario.start(workspace.seed_of(&scenario));
    run.world_mut().start_story(name);
    play(&mut run, reply)?;
    let story = run.world_mut().take_story();
    Ok(json!({"steps": Why::new(name, story, &run.into_report())?.json()}))
}

fn play(run: &mut Run, reply: &Reply) -> Result<(), Failure> {
    run.world_mut().mute_changes();
    while run.skip_idle_ticks() {
        reply.go_on()?;
        run.step()?;
    }
    Ok(run.conclude()?)
}
