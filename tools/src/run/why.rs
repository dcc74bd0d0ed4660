//! `run --why`.

use brisance::journal::story::{Role, Step};
use brisance::{Report, Scenario, World};
use brisance_rules::source::did_you_mean;
use serde_json::{Value, json};

use crate::output::{self, Failure};

pub struct Why<'a> {
    names: &'a str,
    steps: Vec<Step>,
}

/// Refuses, before the run, a name that no entity has or can get.
pub fn require_entity(names: &str, scenario: &Scenario, world: &World) -> Result<(), Failure> {
    // Whatever an entity spawns or loses is named after it.
    let owner = names.split('/').next().unwrap_or(names);
    if [names, owner].iter().any(|names| world.find(names).next().is_some()) {
        return Ok(());
    }
    // So is what the ground or a step of the timeline spawns, though these are no entities that can be found.
    let has_hidden_owner = owner != names && (owner.eq_ignore_ascii_case("ground") || owner.contains([' ', '*']));
    if !scenario.can_add_names() && !has_hidden_owner {
        return Err(Failure::call(nothing_named(names, world)));
    }
    output::note(&format!("warning: so far, {}", nothing_named(names, world)));
    Ok(())
}

fn nothing_named(names: &str, world: &World) -> String {
    let help = did_you_mean(names, world.entities().map(|entity| entity.name()));
    format!("no entity is named \"{names}\"{}", help.map(|help| format!(": {help}")).unwrap_or_default())
}

impl<'a> Why<'a> {
    pub fn new(names: &'a str, steps: Option<Vec<Step>>, report: &Report) -> Result<Self, Failure> {
        let steps =
            steps.ok_or_else(|| Failure::call("the run is too long for --why: give it a shorter `duration`"))?;
        if steps.is_empty() && report.world().find(names).next().is_none() {
            return Err(Failure::call(nothing_named(names, report.world())));
        }
        Ok(Self { names, steps })
    }

    pub fn text(&self) -> String {
        let mut text = match (self.steps.is_empty(), self.steps.iter().any(|step| step.role == Role::Fate)) {
            (true, _) => format!("\nnothing has reached {}\n", self.names),
            (_, false) => format!("\nnothing has harmed {}, though this has reached it:\n", self.names),
            (_, true) => format!("\nwhy {}:\n", self.names),
        };
        let mut last_time = None;
        for step in &self.steps {
            let time = if last_time.replace(step.time) == Some(step.time) {
                String::new()
            } else {
                format!("{:.3} s", step.time)
            };
            let what = match (&step.entity, step.role) {
                (Some(entity), Role::Fate) => format!("=> {entity}: {}", step.text),
                (Some(entity), _) => format!("{entity}: {}", step.text),
                (None, Role::Rule) => format!("    {}", step.text),
                (None, _) => step.text.clone(),
            };
            text += &format!(
                "{time:>9}  {what}{}\n",
                step.place.as_ref().map(|place| format!("  ({place})")).unwrap_or_default()
            );
        }
        text
    }

    pub fn json(&self) -> Value {
        let step = |step: &Step| {
            let (file, line) = step.place.as_ref().map(|place| (place.file(), place.line())).unzip();
            json!({"t": step.time, "entity": step.entity.as_deref(), "text": step.text, "fate": step.role == Role::Fate, "file": file, "line": line})
        };
        self.steps.iter().map(step).collect()
    }
}
