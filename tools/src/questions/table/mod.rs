//! `brisance table`.

mod saved;
mod view;

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use brisance::Content;
use brisance::study::kills::{KillTable, TableQuery};
use brisance::study::trials::{Batch, Progress};

use self::saved::{Bookmark, Kills};
pub use self::saved::{is_shard, merge};
use super::{Sources, number};
use crate::odds::View;
use crate::odds::shard::{self, Share};
use crate::options::{self, Common};
use crate::output::{self, Failure, Status};
use crate::{files, progress};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// Weapons or rounds. Each sort of ammunition gets its own rows
    #[arg(long, value_name = "W,..", value_delimiter = ',', required = true)]
    weapons: Vec<String>,
    /// Only the ammunition with these tags
    #[arg(long, value_name = "A")]
    ammo: Option<String>,
    /// Kinds of vehicle
    #[arg(long, value_name = "KIND,..", value_delimiter = ',', required = true)]
    targets: Vec<String>,
    /// In metres
    #[arg(long, value_name = "R,..", value_delimiter = ',', default_value = "50", value_parser = number, allow_negative_numbers = true)]
    ranges: Vec<f32>,
    /// In degrees from the target's nose toward its left
    #[arg(long, value_name = "D,..", value_delimiter = ',', default_value = "0,90", value_parser = number, allow_hyphen_values = true)]
    bearings: Vec<f32>,
    /// How many runs to count for each row
    #[arg(long, value_name = "N", default_value = "100", value_parser = options::trial_count)]
    trials: u64,
    /// A target that stands so many hits has survived
    #[arg(long, value_name = "N", default_value_t = 10)]
    max_hits: usize,
    /// Show only what this resource folder, .pak or file of rules changes
    #[arg(long, value_name = "MOD")]
    overlay: Vec<PathBuf>,
    /// Run only one of N shares of the trials, and write a partial result for `merge`
    #[arg(long, value_name = "I/N", conflicts_with_all = ["csv", "path"])]
    shard: Option<Share>,
    /// Write the shard to this file instead of standard output
    #[arg(long, short, visible_alias = "output", value_name = "FILE", requires = "shard")]
    out: Option<PathBuf>,
    /// Only print the hash that the shards of this table have in common
    #[arg(long)]
    fingerprint: bool,
    #[command(flatten)]
    view: View,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let mut basis = args.sources.basis(common).with("--overlay", args.overlay.iter().map(|path| path.display()));
    let mut contents = vec![args.sources.load(&[], common, &mut basis)?];
    if !args.overlay.is_empty() {
        contents.push(args.sources.load(&args.overlay, common, &mut basis)?);
    }
    let mut query = TableQuery::new(&args.weapons, &args.targets, &args.ranges, &args.bearings);
    query.ammo.clone_from(&args.ammo);
    query.max_hits = args.max_hits;
    query.seed = common.seed.unwrap_or(1);
    let table = KillTable::new(&contents[0], contents.get(1), &query)?;
    files::ensure_writable(args.view.files().chain(&args.out))?;

    // Hashing a game's content reads all its models, so it waits until something has to be kept.
    let asked = format!("table {query:?} {} {}", args.trials, contents.len());
    let fingerprint = || shard::fingerprint(&contents.iter().map(Content::hash).collect::<Vec<_>>(), &asked);
    if args.fingerprint {
        return shard::print_fingerprint(&fingerprint(), common.json);
    }
    let mut kills = Kills { trials: args.trials, seed: query.seed, max_hits: args.max_hits, basis, rows: Vec::new() };
    let batch = args.shard.map_or(Batch::of(0..args.trials), |share| share.of(args.trials));
    let bookmark = Bookmark::new(&format!("{asked} {:?} {}", (batch.stride, batch.remainder), kills.basis.options));
    bookmark.resume(&mut kills, fingerprint);

    let total = batch.size().saturating_mul(table.rows().saturating_sub(kills.rows.len()) as u64);
    let ((), is_stopped) = progress::watch(Some(total), |progress| count(&table, &batch, &mut kills, progress));
    if is_stopped {
        bookmark.keep(&kills, fingerprint());
        kills.basis.is_interrupted = true;
    }
    let status = match args.shard {
        Some(_) if is_stopped => Status::Interrupted,
        Some(share) => saved::write_shard(kills, share, fingerprint(), args.out.as_deref(), common.json)?,
        None => view::show(&kills, &args.view, common.json)?,
    };
    if !is_stopped {
        bookmark.discard();
    }
    Ok(status)
}

/// Adds the rows that are missing. One that is stopped half way is dropped.
fn count(table: &KillTable, batch: &Batch, kills: &mut Kills, progress: &Progress) {
    for pairing in table.pairings().skip(kills.rows.len()) {
        let row = table.count(&pairing, batch, progress);
        if progress.is_stopped.load(Ordering::Relaxed) {
            return output::note(&format!("{} of {} rows are done", kills.rows.len(), table.rows()));
        }
        kills.basis.warn(&row.warnings);
        kills.rows.push((pairing, row));
    }
}
