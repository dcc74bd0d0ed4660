//! A table's counts on the disk: as a shard, and as what a later call goes on from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brisance::study::kills::{Pairing, Row};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::view;
use crate::basis::Basis;
use crate::files;
use crate::odds::View;
use crate::odds::shard::{self, Share};
use crate::output::{self, Failure, Status};

#[derive(Clone, Serialize, Deserialize)]
pub struct Kills {
    /// Of the whole table, for each row.
    pub trials: u64,
    pub seed: u64,
    pub max_hits: usize,
    pub basis: Basis,
    pub rows: Vec<(Pairing, Row)>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    shard: Option<Share>,
    input: String,
    table: Kills,
    /// Of all else, as compact JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checksum: Option<String>,
}

/// The file in the working folder in which an interrupted call leaves its rows.
pub struct Bookmark(PathBuf);

impl Saved {
    fn new(table: Kills, shard: Option<Share>, input: String) -> Result<Self, Failure> {
        let saved = Self { shard, input, table, checksum: None };
        Ok(Self { checksum: Some(shard::checksum(&saved)?), ..saved })
    }

    fn read(path: &Path) -> Result<Self, Failure> {
        let mut saved: Self = files::open(path, "a table's shard")?;
        if saved.checksum.take() != Some(shard::checksum(&saved)?) || saved.shard.is_some_and(|share| !share.is_sound())
        {
            return Err(shard::damaged(path, "its checksum doesn't fit"));
        }
        Ok(saved)
    }
}

impl Bookmark {
    pub fn new(call: &str) -> Self {
        Self(format!("brisance-table-{:08x}.partial.json", xxh3_64(call.as_bytes()) as u32).into())
    }

    /// Takes its rows, if there is one and the files are still the same.
    pub fn resume(&self, kills: &mut Kills, fingerprint: impl Fn() -> String) {
        if !self.0.exists() {
            return;
        }
        match Saved::read(&self.0).ok().filter(|saved| saved.input == fingerprint()) {
            Some(Saved { table, .. }) => {
                output::note(&format!(
                    "going on from the {} in \"{}\"",
                    output::counted(table.rows.len(), "row"),
                    self.0.display()
                ));
                kills.rows = table.rows;
                kills.basis.merge(table.basis);
            }
            None => output::note(&format!(
                "\"{}\" is damaged or of other files, so the table starts again",
                self.0.display()
            )),
        }
    }

    /// The rows are still shown if this fails.
    pub fn keep(&self, kills: &Kills, fingerprint: String) {
        match Saved::new(kills.clone(), None, fingerprint).and_then(|saved| files::save_json(&self.0, &saved)) {
            Ok(()) => output::note(&format!("the same command goes on from \"{}\"", self.0.display())),
            Err(failure) => _ = failure.report(false),
        }
    }

    pub fn discard(self) {
        std::fs::remove_file(self.0).ok();
    }
}

pub fn write_shard(
    kills: Kills,
    share: Share,
    input: String,
    out: Option<&Path>,
    as_json: bool,
) -> Result<Status, Failure> {
    shard::deliver(&Saved::new(kills, Some(share), input)?, out, as_json).map(|()| Status::Fine)
}

pub fn is_shard(path: &Path) -> bool {
    #[derive(Deserialize)]
    struct Sort {
        table: Option<serde::de::IgnoredAny>,
    }

    files::open::<Sort>(path, "a shard").is_ok_and(|sort| sort.table.is_some())
}

pub fn merge(paths: &[PathBuf], view: &View, as_json: bool) -> Result<Status, Failure> {
    let mut whole = Saved::read(&paths[0])?;
    let share = whole
        .shard
        .ok_or_else(|| Failure::call(format!("\"{}\" is of an interrupted table, and no shard", paths[0].display())))?;
    let mut seen = BTreeMap::from([(share.number(), &*paths[0])]);
    for path in &paths[1..] {
        let Saved { shard, input, table, .. } = Saved::read(path)?;
        let is_alike =
            |own: &Share| own.of == share.of && input == whole.input && table.rows.len() == whole.table.rows.len();
        shard::note_once(shard.filter(is_alike).ok_or_else(|| shard::unlike(path, &paths[0]))?, path, &mut seen)?;
        whole.table.rows.iter_mut().zip(&table.rows).for_each(|((_, sum), (_, row))| sum.merge(row));
        whole.table.basis.merge(table.basis);
    }
    shard::require_all(share.of, &seen)?;
    whole.table.basis.warnings.iter().for_each(|warning| output::note(&warning.to_string()));
    view::show(&whole.table, view, as_json)
}
