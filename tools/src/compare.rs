//! `brisance compare`.

use std::path::PathBuf;

use brisance::internal::compare::{Comparison, Difference, compare};
use brisance::internal::trials::{Question, Trials};
use brisance::{ContentBuilder, Scenario};
use serde_json::{Map, Value, json};

use crate::options::{self, Common, Setting};
use crate::output::{self, Failure, Status, counted, figure};
use crate::progress;
use crate::report::ReportArgs;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("other").required(true).multiple(true).args(["b", "overlay", "b_set", "b_mod"]))]
pub struct Args {
    /// A scenario (.scn)
    a: PathBuf,
    /// Another [default: the same one]
    b: Option<PathBuf>,
    /// Lay this resource folder, .pak or file of rules over side B
    #[arg(long, value_name = "PATH")]
    overlay: Vec<PathBuf>,
    /// Set a knob on side B only
    #[arg(long, value_name = "KNOB=VALUE", value_parser = options::setting)]
    b_set: Vec<Setting>,
    /// Switch a feature on for side B only
    #[arg(long, value_name = "FEATURE")]
    b_mod: Vec<String>,
    /// How many runs of each side to count
    #[arg(long, value_name = "N", default_value = "1000", value_parser = options::trial_count)]
    trials: u64,
    /// Exit with status 1 if anything has changed
    #[arg(long)]
    fail_on_change: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    output::ensure_writable(args.report.path())?;
    let a = common.load(&args.a)?;
    let b = Scenario::load(args.b.as_ref().unwrap_or(&args.a), &extras_of_b(args, common))?;
    let is_new =
        |warning: &&brisance::Diagnostic| a.warnings().iter().all(|known| known.message() != warning.message());
    output::show(&b.warnings().iter().filter(is_new).cloned().collect::<Vec<_>>());
    let seed = common.seed.unwrap_or(a.seed());
    let (comparison, is_stopped) = progress::watch(Some(args.trials), |progress| {
        compare(&Trials::new(&a, seed), &Trials::new(&b, seed), args.trials, progress)
    });
    let comparison = comparison?;
    output::show(&comparison.warnings);
    let has_changed = comparison.differences.iter().any(|difference| difference.is_real)
        || comparison.unmatched.iter().any(|only| !only.is_empty());
    args.report.write(
        "compare",
        &args.a,
        || json!({"comparison": json(&comparison, seed, has_changed), "units": a.units()}),
    )?;
    if common.json {
        output::print_json(json(&comparison, seed, has_changed))?;
    } else {
        output::print(&table(&comparison))?;
    }
    Ok(if is_stopped { Status::Interrupted } else { Status::fine_if(!(args.fail_on_change && has_changed)) })
}

fn extras_of_b(args: &Args, common: &Common) -> ContentBuilder {
    let lay = |extras: ContentBuilder, path: &PathBuf| {
        let is_rules =
            path.is_file() && !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pak"));
        if is_rules { extras.rules(path) } else { extras.resources(path) }
    };
    let extras = args
        .b_mod
        .iter()
        .fold(args.overlay.iter().fold(common.extras(), lay), |extras, feature| extras.feature(feature));
    args.b_set.iter().fold(extras, |extras, (name, value)| extras.knob(name, value))
}

fn json(comparison: &Comparison, seed: u64, has_changed: bool) -> Value {
    let entry = |Difference { question, sides: [a, b], never, change, is_real }: &Difference| {
        let (difference, low, high) = (change.map(|e| e.value), change.map(|e| e.low), change.map(|e| e.high));
        json!({"label": question.title(), "chance": question.is_chance, "a": a, "b": b, "difference": difference, "low": low, "high": high, "never": never, "changed": is_real})
    };
    let own = |is_chance: bool| -> Map<_, _> {
        let differences = comparison
            .differences
            .iter()
            .filter(|difference| difference.question.entity.is_none() && difference.question.is_chance == is_chance);
        differences.map(|difference| (difference.question.title(), entry(difference))).collect()
    };
    let changes: Vec<_> = comparison.differences.iter().filter(|difference| difference.is_real).map(entry).collect();
    let [only_in_a, only_in_b] =
        comparison.unmatched.each_ref().map(|only| only.iter().map(Question::title).collect::<Vec<_>>());
    json!({"trials": comparison.trials, "seed": seed, "changed": has_changed, "changes": changes, "outcomes": own(true), "measures": own(false),
        "only_in_a": only_in_a, "only_in_b": only_in_b})
}

fn table(comparison: &Comparison) -> String {
    let row = |Difference { question, sides, never, change, .. }: &Difference| {
        let side = |index: usize| match (sides[index], never[index]) {
            (None, _) => "never".to_owned(),
            (Some(value), 0.0) => figure(value, question.is_chance),
            (Some(value), never) => format!("{} (never in {})", figure(value, question.is_chance), figure(never, true)),
        };
        let change = if change.is_some() { output::estimate(*change, question.is_chance) } else { "-\t".to_owned() };
        format!("{}\t{}\t{}\t{change}\n", question.title(), side(0), side(1))
    };
    let rows: Vec<_> = comparison.differences.iter().filter(|difference| difference.is_real).map(row).collect();
    let (changed, all) = (rows.len(), comparison.differences.len());
    let mut text = format!("{} on the same seeds: ", counted(comparison.trials as usize, "trial"));
    text += &match changed {
        0 => format!("no change in any of {}\n", counted(all, "figure")),
        _ => format!(
            "{changed} of {} changed\n\nfigure\tA\tB\tB less A\t95% interval\n{}",
            counted(all, "figure"),
            rows.concat()
        ),
    };
    for (side, only) in ["A", "B"].iter().zip(&comparison.unmatched).filter(|(_, only)| !only.is_empty()) {
        let mut names: Vec<_> =
            only.iter().map(|question| question.entity.as_deref().unwrap_or(&question.label)).collect();
        names.dedup();
        text += &format!("\nonly {side} has figures for: {}\n", names.join(", "));
    }
    text
}
