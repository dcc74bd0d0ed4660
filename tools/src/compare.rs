//! `brisance compare`.

use std::path::PathBuf;

use brisance::ContentBuilder;
use brisance::study::compare::{Comparison, Difference, compare};
use brisance::study::trials::{Question, Trials, trial_seed};
use serde_json::{Map, Value, json};

use crate::basis::Basis;
use crate::figures::{figure, one_cell, two_cells};
use crate::options::{self, Common, Setting};
use crate::output::{self, Failure, Status, counted};
use crate::report::{Heading, ReportArgs};
use crate::{files, lookalikes, progress};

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
    #[arg(long, value_name = "FEATURE", value_parser = lookalikes::refuse)]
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
    let mut basis = (common.basis())
        .with("", args.b.iter().map(|path| path.display()))
        .with("--overlay", args.overlay.iter().map(|path| path.display()))
        .with("--b-set", options::spelt(&args.b_set))
        .with("--b-mod", &args.b_mod);
    let a = options::load(&args.a, &common.extras(), &mut basis)?;
    let b = options::load(args.b.as_ref().unwrap_or(&args.a), &extras_of_b(args, common), &mut basis)?;
    files::ensure_writable(args.report.path())?;
    let seed = common.seed.unwrap_or(a.seed());
    let (comparison, is_stopped) = progress::watch(Some(args.trials), |progress| {
        compare(&Trials::new(&a, seed), &Trials::new(&b, seed), args.trials, progress)
    });
    let comparison = comparison?;
    basis.warn(&comparison.warnings);
    basis.is_interrupted = is_stopped;
    let page = || json!({"comparison": json(&comparison, seed, &basis), "units": a.units()});
    let saved = args.report.write(Heading::new("compare", &args.a, seed, &basis), page);
    if common.json {
        saved.and_then(|()| output::print_json(json(&comparison, seed, &basis)))?;
    } else {
        output::print(&(table(&comparison, seed, &basis) + &basis.footnote())).and(saved)?;
    }
    Ok(if is_stopped {
        Status::Interrupted
    } else {
        Status::fine_if(!(args.fail_on_change && has_changed(&comparison)))
    })
}

fn has_changed(comparison: &Comparison) -> bool {
    comparison.differences.iter().any(|difference| difference.is_real)
        || comparison.unmatched.iter().any(|only| !only.is_empty())
}

fn extras_of_b(args: &Args, common: &Common) -> ContentBuilder {
    let extras = options::overlaid(common.extras_with(&args.b_set), &args.overlay);
    args.b_mod.iter().fold(extras, |extras, feature| extras.feature(feature))
}

fn json(comparison: &Comparison, seed: u64, basis: &Basis) -> Value {
    let entry = |Difference { question, sides, never, change, is_real, .. }: &Difference| {
        let (difference, low, high) = (change.map(|e| e.value), change.map(|e| e.low), change.map(|e| e.high));
        let [a, b] = sides.map(|side| side.map(|e| e.value));
        let intervals = sides.map(|side| side.map(|e| [e.low, e.high]));
        json!({"label": question.title(), "chance": question.is_chance, "a": a, "b": b, "intervals": intervals,
            "difference": difference, "low": low, "high": high, "never": never, "changed": is_real})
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
    let failed = comparison.failed.each_ref().map(|failed| {
        json!({"count": failed.total() as u64, "seed": failed.examples[1].map(|trial| trial_seed(seed, trial))})
    });
    basis.added_to(
        json!({"trials": comparison.trials, "seed": seed, "changed": has_changed(comparison), "changes": changes,
        "outcomes": own(true), "measures": own(false), "only_in_a": only_in_a, "only_in_b": only_in_b,
        "failed_expectations": failed}),
    )
}

fn table(comparison: &Comparison, seed: u64, basis: &Basis) -> String {
    let row = |Difference { question, sides, never, change, .. }: &Difference| {
        let [a, b] = [0, 1].map(|side| one_cell(sides[side], never[side], question.is_chance));
        let change = if change.is_some() { two_cells(*change, question.is_chance) } else { "-\t".to_owned() };
        format!("{}\t{a}\t{b}\t{change}\n", question.title())
    };
    let rows: Vec<_> = comparison.differences.iter().filter(|difference| difference.is_real).map(row).collect();
    let (trials, all) = (counted(comparison.trials as usize, "trial"), counted(comparison.differences.len(), "figure"));
    let mut text = format!("{trials} on the same seeds, from seed {seed}{}: ", basis.caption());
    text += &match rows.len() {
        0 => format!("no change in any of {all}\n"),
        changed => format!("{changed} of {all} changed\n\nfigure\tA\tB\tB less A\t95% interval\n{}", rows.concat()),
    };
    let unsure =
        comparison.differences.iter().filter(|difference| difference.has_differed && !difference.is_real).count();
    if unsure > 0 {
        text +=
            &format!("\n{} differed in some trials, but by no more than chance explains\n", counted(unsure, "figure"));
    }
    for (side, failed) in ["A", "B"].iter().zip(&comparison.failed) {
        if let Some(trial) = failed.examples[1] {
            let (share, seed) = (figure(failed.total() / comparison.trials as f64, true), trial_seed(seed, trial));
            text +=
                &format!("\nin {side}, an expectation failed in {share} of the trials, such as that of seed {seed}\n");
        }
    }
    for (side, only) in ["A", "B"].iter().zip(&comparison.unmatched).filter(|(_, only)| !only.is_empty()) {
        let mut names: Vec<_> =
            only.iter().map(|question| question.entity.as_deref().unwrap_or(&question.label)).collect();
        names.dedup();
        text += &format!("\nonly {side} has figures for: {}\n", names.join(", "));
    }
    text
}
