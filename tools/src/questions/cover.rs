//! `brisance cover`.

use brisance::study::Gun;
use brisance::study::cover::{CoverQuery, CoverRow, CoverStudy};
use brisance::study::interval::Estimate;
use serde_json::{Value, json};

use super::{Sources, gun_name, number};
use crate::figures::one_cell;
use crate::options::{self, Common};
use crate::output::{self, Failure, Status, counted};
use crate::report::{Heading, ReportArgs};
use crate::sheet::{Cell, Sheet};
use crate::{files, progress};

const TOO_NEAR: &str = "the cover doesn't fit into this distance";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// A weapon or a round. One that has a blast bursts on the ground, and any other is fired at the man
    #[arg(long, value_name = "W")]
    weapon: String,
    /// The tags of its ammunition
    #[arg(long, value_name = "A")]
    ammo: Option<String>,
    /// The kind that he is behind
    #[arg(long, value_name = "KIND")]
    cover: String,
    /// From the man, in metres
    #[arg(long, value_name = "R,..", value_delimiter = ',', default_value = "2,4,6,8,12", value_parser = number, allow_negative_numbers = true)]
    distances: Vec<f32>,
    /// The kind of man
    #[arg(long, value_name = "KIND", default_value = "soldier")]
    man: String,
    /// How many runs to count for each row
    #[arg(long, value_name = "N", default_value = "200", value_parser = options::trial_count)]
    trials: u64,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let mut basis = args.sources.basis(common);
    let content = args.sources.load(&[], common, &mut basis)?;
    files::ensure_writable(args.report.path())?;
    let mut query = CoverQuery::new(Gun::new(&args.weapon, args.ammo.as_deref()), &args.cover, &args.distances);
    query.man.clone_from(&args.man);
    query.trials = args.trials;
    query.seed = common.seed.unwrap_or(1);
    let (study, is_stopped) =
        progress::watch(Some(query.size()), |progress| CoverStudy::new(&content, &query, progress));
    let study = study?;
    basis.warn(&study.warnings);
    basis.is_interrupted = is_stopped;

    let title =
        format!("{} against a {} behind {}", gun_name(&args.weapon, args.ammo.as_deref()), args.man, args.cover);
    let mut sheet =
        Sheet::new("The chance of death, with 95% intervals", ["distance", "pose", "in the open", "behind it"]);
    sheet.rows.extend(study.rows.iter().map(cells));
    let saved = args.report.write(Heading::titled("cover", title.clone(), query.seed, &basis), || [&sheet]);
    if common.json {
        let rows: Vec<_> = study.rows.iter().map(json).collect();
        saved.and_then(|()| {
            output::print_json(basis.added_to(json!({"trials": args.trials, "seed": query.seed, "rows": rows})))
        })?;
    } else {
        let trials = counted(args.trials as usize, "trial");
        output::print(&format!(
            "{title}: {trials}, from seed {}{}\n{}{}",
            query.seed,
            basis.caption(),
            sheet.text(),
            basis.footnote()
        ))
        .and(saved)?;
    }
    Ok(if is_stopped { Status::Interrupted } else { Status::Fine })
}

fn cells(row: &CoverRow) -> Vec<Cell> {
    let chance = |estimate: Estimate| Cell::shaded(one_cell(Some(estimate), 0.0, true), estimate.value);
    vec![
        format!("{} m", row.distance).into(),
        row.pose.into(),
        chance(row.open),
        row.covered.map_or(TOO_NEAR.into(), chance),
    ]
}

fn json(row: &CoverRow) -> Value {
    let interval = |estimate: Estimate| [estimate.low, estimate.high];
    json!({
        "distance": output::as_typed(row.distance), "pose": row.pose, "open": row.open.value, "covered": row.covered.map(|own| own.value),
        "intervals": {"open": interval(row.open), "covered": row.covered.map(interval)},
        "note": row.covered.is_none().then_some(TOO_NEAR),
    })
}
