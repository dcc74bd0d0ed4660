//! The options that every command takes.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use brisance::study::check::sources;
use brisance::{Content, ContentBuilder, Dialect, Scenario, World};

use crate::basis::Basis;
use crate::output::Failure;
use crate::{files, lookalikes};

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
    #[arg(long = "mod", global = true, value_name = "FEATURE", value_parser = lookalikes::refuse)]
    pub features: Vec<String>,
    /// Leave out what doesn't compile or can't be found, go on, and list what that was
    #[arg(long, global = true)]
    pub keep_going: bool,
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
    Ok((lookalikes::refuse(name.trim())?, lookalikes::refuse(value.trim())?))
}

/// Letter case doesn't count in a knob's name, nor does the order of a pattern's words.
pub fn is_same_knob(a: &str, b: &str) -> bool {
    let plain = |name: &str| {
        let words = |part: &str| part.split(['+', ' ']).map(str::to_lowercase).collect::<BTreeSet<_>>();
        let name = name.to_lowercase().replace(".thickness.back", ".thickness.rear");
        name.split('.').map(words).collect::<Vec<_>>()
    };
    plain(a) == plain(b)
}

/// As they were typed.
pub fn spelt(settings: &[Setting]) -> impl Iterator<Item = String> {
    settings.iter().map(|(name, value)| format!("{name}={value}"))
}

impl Common {
    /// What these options lay over a scenario or a set of resources.
    pub fn extras(&self) -> ContentBuilder {
        self.extras_with(&[])
    }

    /// The same with further knobs. Of two values for one knob, the later counts.
    pub fn extras_with(&self, further: &[Setting]) -> ContentBuilder {
        let mut builder = self.extras_without_knobs().on_disk(files::disk());
        let settings = [&self.knobs, further].concat();
        for (index, (name, value)) in settings.iter().enumerate() {
            if !settings[index + 1..].iter().any(|(later, _)| is_same_knob(name, later)) {
                builder = builder.knob(name, value);
            }
        }
        builder
    }

    /// For a command that turns the knobs by itself.
    pub fn extras_without_knobs(&self) -> ContentBuilder {
        let builder = self.features.iter().fold(ContentBuilder::default(), |builder, feature| builder.feature(feature));
        if self.keep_going { builder.keep_going() } else { builder }
    }

    /// Those of these options that change a result, but for the seed.
    pub fn basis(&self) -> Basis {
        self.basis_without(std::iter::empty())
    }

    /// The same without the knobs that a command sets by itself.
    pub fn basis_without<'a>(&self, varied: impl Iterator<Item = &'a str> + Clone) -> Basis {
        let mut knobs = self.knobs.clone();
        knobs.retain(|(name, _)| !varied.clone().any(|other| is_same_knob(name, other)));
        Basis::default()
            .with("--set", spelt(&knobs))
            .with("--mod", &self.features)
            .with("", self.keep_going.then_some("--keep-going"))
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
        load(path, &self.extras(), &mut Basis::default())
    }
}

/// Lays resource folders, archives and files of rules over what `extras` has.
pub fn overlaid(extras: ContentBuilder, overlays: &[PathBuf]) -> ContentBuilder {
    overlays.iter().fold(extras, |extras, path| {
        let is_rules = path.is_file() && !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("pak"));
        if is_rules { extras.rules(path) } else { extras.resources(path) }
    })
}

/// Loads a scenario, and warns of what loading doubts and of what the lints find in its own rules.
pub fn load(path: &Path, extras: &ContentBuilder, basis: &mut Basis) -> Result<Scenario, Failure> {
    refuse_snapshot(path)?;
    let scenario = Scenario::load(path, &extras.clone().annotated())?;
    basis.warn(scenario.warnings());
    basis.warn(&scenario.lint_own_rules());
    Ok(scenario)
}

/// Read as SDL, it would be a screenful of errors.
pub fn refuse_snapshot(path: &Path) -> Result<(), Failure> {
    let mut start = [0; 32];
    let was_read = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    if was_read && World::is_snapshot(&start) {
        return Err(Failure::call(format!(
            "\"{0}\" is a snapshot: go on from it with `run SCENARIO --resume {0}`",
            path.display()
        )));
    }
    Ok(())
}
