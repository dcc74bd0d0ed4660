//! The options that every command takes.

use std::path::Path;

use brisance::{ContentBuilder, Scenario};

use crate::output::{self, Failure};

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Make standard output one JSON document
    #[arg(long, global = true)]
    pub json: bool,
    /// Use this seed instead of the scenario's
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Change one value without editing a file, such as `sandbag.blast_absorption=2`
    #[arg(long = "set", global = true, value_name = "KNOB=VALUE", value_parser = setting)]
    pub knobs: Vec<Setting>,
    /// Switch on what the files have inside `(mod "FEATURE" ...)`
    #[arg(long = "mod", global = true, value_name = "FEATURE")]
    pub features: Vec<String>,
}

/// A knob's name and value.
pub type Setting = (String, String);

pub fn setting(text: &str) -> Result<Setting, String> {
    let (name, value) = text.split_once('=').ok_or("expected KNOB=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

impl Common {
    /// What these options lay over a scenario or a set of resources.
    pub fn extras(&self) -> ContentBuilder {
        let builder = self.features.iter().fold(ContentBuilder::default(), |builder, feature| builder.feature(feature));
        self.knobs.iter().fold(builder, |builder, (name, value)| builder.knob(name, value))
    }

    /// Loads a scenario, and shows its warnings.
    pub fn load(&self, path: &Path) -> Result<Scenario, Failure> {
        let scenario = Scenario::load(path, &self.extras())?;
        output::show(scenario.warnings());
        Ok(scenario)
    }
}
