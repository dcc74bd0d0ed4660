//! All that the page can ask. `page/workbench/server.js` has the other end.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use brisance::Diagnostic;
use brisance::study::trials::Progress;
use serde::Deserialize;
use serde_json::{Value, json};

use super::edit::Edit;
use super::meshes::KnownMeshes;
use super::shelf::Save;
use super::shoot::Aim;
use super::tuning::Solve;
use super::workspace::{Sheet, Workspace};
use super::{browse, edit, keep, shelf, shoot, stage, tuning};
use crate::output::Failure;

/// More would bury the page, and the first ones are what counts.
const MAX_FAULTS: usize = 50;

#[derive(Deserialize)]
#[serde(tag = "call", rename_all = "snake_case")]
pub enum Call {
    /// Answers at once, and again whenever a file has changed.
    Watch,
    Catalog,
    Kind {
        name: String,
        meshes: KnownMeshes,
    },
    Gun {
        name: String,
    },
    /// Answers with a coarse map, and then with the fine one. With `meshes`, the first has the target at rest.
    Armor {
        aim: Aim,
        meshes: Option<KnownMeshes>,
    },
    Shoot {
        aim: Aim,
        point: [f32; 3],
        meshes: KnownMeshes,
    },
    /// Answers with the things, then with the scene at rest, and then with its run.
    Stage {
        sheet: Sheet,
        meshes: KnownMeshes,
    },
    Why {
        sheet: Sheet,
        name: String,
    },
    Edit {
        text: String,
        edit: Edit,
    },
    Knobs {
        sheet: Sheet,
    },
    /// Answers again and again, with ever more trials.
    Odds {
        sheet: Sheet,
        trials: u64,
    },
    Solve {
        sheet: Sheet,
        solve: Solve,
    },
    /// Writes the turned knobs into the text, as far as a scenario can hold them.
    Keep {
        sheet: Sheet,
    },
    Shelf,
    Read {
        path: String,
    },
    Save(Save),
}

/// Where a call's answers go.
pub struct Reply {
    pub lines: tokio::sync::mpsc::Sender<String>,
    pub progress: Arc<Progress>,
}

impl Call {
    pub fn answer(self, workspace: &Workspace, reply: &Reply) {
        let last = match self {
            Self::Watch => return workspace.tell_changes(reply),
            Self::Catalog => Ok(browse::catalog(workspace)),
            Self::Kind { name, meshes } => browse::kind(workspace, &name, &meshes),
            Self::Gun { name } => Ok(browse::gun(workspace, &name)),
            Self::Armor { aim, meshes } => shoot::armor(workspace, &aim, meshes.as_ref(), reply),
            Self::Shoot { aim, point, meshes } => shoot::fire(workspace, &aim, point, &meshes, reply),
            Self::Stage { sheet, meshes } => stage::show(workspace, &sheet, &meshes, reply),
            Self::Why { sheet, name } => stage::why(workspace, &sheet, &name, reply),
            Self::Edit { text, edit } => edit::apply(&text, &edit).map(|edited| json!(edited)),
            Self::Knobs { sheet } => tuning::knobs(workspace, &sheet),
            Self::Odds { sheet, trials } => tuning::odds(workspace, &sheet, trials, reply),
            Self::Solve { sheet, solve } => tuning::solve(workspace, &sheet, solve, reply),
            Self::Keep { sheet } => keep::knobs(workspace, sheet),
            Self::Shelf => Ok(shelf::list(workspace)),
            Self::Read { path } => shelf::read(workspace, path.as_ref()),
            Self::Save(save) => shelf::save(workspace, &save),
        };
        match last {
            Ok(answer) => reply.send(&answer),
            Err(failure) => reply.fail(&failure),
        }
    }
}

impl Reply {
    /// It waits if the page reads slowly, and is lost if the page has gone.
    pub fn send(&self, answer: &Value) {
        self.lines.blocking_send(format!("{answer}\n")).ok();
    }

    pub fn fail(&self, failure: &Failure) {
        self.send(&json!({"failure": failure_json(failure)}));
    }

    /// Ends the work if nobody waits for it any more.
    pub fn go_on(&self) -> Result<(), Failure> {
        if self.progress.is_stopped.load(Ordering::Relaxed) { Err(Failure::call("it was stopped")) } else { Ok(()) }
    }
}

pub fn failure_json(failure: &Failure) -> Value {
    match failure {
        Failure::Input(error) => faults_json(error.diagnostics().iter().filter(|fault| fault.is_error())),
        Failure::Call(message) => json!([{"message": message}]),
    }
}

pub fn faults_json<'a>(faults: impl IntoIterator<Item = &'a Diagnostic>) -> Value {
    let json = |fault: &Diagnostic| {
        let (place, source) = fault.place().map(|place| (place.to_string(), place.in_line().0.trim())).unzip();
        let source = source.map(|line| line.chars().take(200).collect::<String>());
        json!({"message": fault.message(), "help": fault.help(), "place": place, "source": source})
    };
    faults.into_iter().take(MAX_FAULTS).map(json).collect()
}
