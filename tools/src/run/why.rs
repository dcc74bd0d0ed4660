//! `run --why`.

use brisance::Report;
use brisance::internal::rules::source::did_you_mean;
use brisance::internal::story::{Role, Step};
use serde_json::{Value, json};

use crate::output::Failure;

pub struct Why<'a> {
    names: &'a str,
    steps: Vec<Step>,
}

impl<'a> Why<'a> {
    pub fn new(names: &'a str, steps: Option<Vec<Step>>, report: &Report) -> Result<Self, Failure> {
        let steps =
            steps.ok_or_else(|| Failure::call("the run is too long for --why: give it a shorter `duration`"))?;
        if steps.is_empty() && report.world().find(names).next().is_none() {
            let help = did_you_mean(names, report.entities().iter().map(|entity| entity.name()));
            return Err(Failure::call(format!(
                "no entity is named \"{names}\"{}",
                help.map(|help| format!(": {help}")).unwrap_or_default()
            )));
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
