//! The options that every command takes.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use brisance::internal::Envelope;
use brisance::internal::check::sources;
use brisance::{Content, ContentBuilder, Dialect, Scenario};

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

/// More would overflow no counter, but would never end either.
pub fn trial_count(text: &str) -> Result<u64, String> {
    match text.replace(['_', ','], "").parse() {
        Ok(count @ 1..=100_000_000) => Ok(count),
        _ => Err("expected a number of trials from 1 to 100,000,000".to_owned()),
    }
}

pub fn number(text: &str) -> Result<f64, String> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| format!("`{text}` is no number"))
}

/// Reads `LO..HI`.
pub fn range(text: &str) -> Result<[f64; 2], String> {
    let (low, high) = text.split_once("..").ok_or_else(|| format!("`{text}` isn't of the form LO..HI"))?;
    let range = [number(low)?, number(high)?];
    if range[0] < range[1] {
        Ok(range)
    } else {
        Err(format!("the range {text} is empty: its second end must be above its first"))
    }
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

    /// The annotated rules and kinds that `paths` name, with `overlays` over them. With no path, the library's.
    pub fn content(
        &self,
        paths: &[PathBuf],
        dialect: Option<Dialect>,
        overlays: &[PathBuf],
    ) -> Result<Content, Failure> {
        let extras = dialect.into_iter().fold(self.extras().annotated(), ContentBuilder::dialect);
        let (scenarios, others): (Vec<_>, Vec<_>) = paths
            .iter()
            .chain(overlays)
            .cloned()
            .partition(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("scn")));
        Ok(match &scenarios[..] {
            [] => sources(&others, &if paths.is_empty() { extras.library() } else { extras }).load()?,
            [scenario] => Scenario::load(scenario, &sources(&others, &extras))?.content().clone(),
            _ => return Err(Failure::call("only one scenario can be named here")),
        })
    }

    /// Loads a scenario, and shows its warnings.
    pub fn load(&self, path: &Path) -> Result<Scenario, Failure> {
        load(path, &self.extras())
    }
}

pub fn load(path: &Path, extras: &ContentBuilder) -> Result<Scenario, Failure> {
    refuse_snapshot(path)?;
    let scenario = Scenario::load(path, extras)?;
    output::show(scenario.warnings());
    Ok(scenario)
}

/// Read as SDL, it would be a screenful of errors.
pub fn refuse_snapshot(path: &Path) -> Result<(), Failure> {
    let mut start = [0; Envelope::MAGIC.len()];
    let was_read = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    if was_read && start == *Envelope::MAGIC {
        return Err(Failure::call(format!(
            "\"{0}\" is a snapshot: go on from it with `run SCENARIO --resume {0}`",
            path.display()
        )));
    }
    Ok(())
}
