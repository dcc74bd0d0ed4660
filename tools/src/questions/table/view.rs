//! A table of kills, to read: as text, as a page, as JSON and as CSV.

use std::io::{self, Write};

use brisance::study::kills::{Counts, Pairing, Row, changed};
use serde::Serialize;
use serde_json::json;

use super::saved::Kills;
use crate::figures::figure;
use crate::files::Draft;
use crate::odds::{View, csv};
use crate::output::{self, Failure, Status, as_typed, counted};
use crate::questions::gun_name;
use crate::report::Heading;
use crate::sheet::{Cell, Sheet};

#[derive(Serialize)]
struct Line<'a> {
    weapon: &'a str,
    ammo: Option<&'a str>,
    target: &'a str,
    range: f64,
    bearing: f64,
    #[serde(flatten)]
    figures: Figures<'a>,
    /// Without the overlay.
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Figures<'a>>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Figures<'a> {
    pierce: Option<f64>,
    knock_out: Option<f64>,
    hits_median: Option<usize>,
    note: Option<&'a str>,
}

pub fn show(kills: &Kills, view: &View, as_json: bool) -> Result<Status, Failure> {
    let Kills { trials, seed, max_hits, basis, rows } = kills;
    let has_overlay = rows.iter().any(|(_, row)| row.sides.len() > 1);
    let is_changed = changed(rows.iter().map(|(_, row)| row));
    let shown = rows.iter().zip(is_changed).filter(|&(_, is_changed)| is_changed || !has_overlay);
    let lines: Vec<_> = shown.map(|((pairing, row), _)| Line::new(pairing, row)).collect();
    let unrun: Vec<_> = rows
        .iter()
        .filter(|(_, row)| has_overlay && row.sides.iter().all(Result::is_err))
        .map(|(pairing, row)| Line::new(pairing, row))
        .collect();

    let mut title = format!("{} of {}", counted(rows.len(), "row"), counted(*trials as usize, "trial"));
    title.extend(has_overlay.then(|| format!(", of which the overlay changes {} beyond chance", lines.len())));
    let mut sheets = if has_overlay { vec![changes(&lines, *max_hits)] } else { heat_maps(&lines, *max_hits) };
    sheets.push(notes(lines.iter().chain(&unrun)));
    sheets.retain(|sheet| !sheet.rows.is_empty());
    let saved = view.report.write(Heading::titled("table", title.clone(), *seed, basis), || &sheets).and(write_csv(
        kills,
        &lines,
        has_overlay,
        view,
    ));
    if as_json {
        let document = json!({"trials": trials, "seed": seed, "max_hits": max_hits, "compared": has_overlay.then_some(rows.len()), "rows": lines, "not_compared": unrun});
        saved.and_then(|()| output::print_json(basis.added_to(document)))?;
    } else {
        output::print(&format!("{title}, from seed {seed}{}\n", basis.caption()))?;
        sheets.iter().try_for_each(Sheet::print)?;
        output::print(&basis.footnote()).and(saved)?;
    }
    Ok(if basis.is_interrupted { Status::Interrupted } else { Status::Fine })
}

impl<'a> Line<'a> {
    fn new(pairing: &'a Pairing, row: &'a Row) -> Self {
        let figures = |side: &'a Result<Counts, String>| match side {
            Ok(counts) => Figures {
                pierce: Some(counts.pierce(row.trials)),
                knock_out: Some(counts.knock_out(row.trials)),
                hits_median: counts.hits_median(row.trials),
                note: None,
            },
            Err(reason) => Figures { note: Some(reason), ..Figures::default() },
        };
        Self {
            weapon: &pairing.weapon,
            ammo: pairing.ammo.as_deref(),
            target: &pairing.target,
            range: as_typed(pairing.range),
            bearing: as_typed(pairing.bearing),
            figures: row.sides.last().map(figures).unwrap_or_default(),
            before: row.sides.first().filter(|_| row.sides.len() > 1).map(figures),
        }
    }

    fn pair(&self) -> [Cell; 2] {
        [gun_name(self.weapon, self.ammo).into(), self.target.into()]
    }
}

impl Figures<'_> {
    /// The pierces, the knock-outs and the hits.
    fn texts(&self, max_hits: usize) -> [String; 3] {
        let Some((pierce, knock_out)) = self.pierce.zip(self.knock_out) else { return ["-"; 3].map(str::to_owned) };
        let chance = |share: f64| figure(share, true).replace(".0%", "%");
        [chance(pierce), chance(knock_out), self.hits_median.map_or(format!(">{max_hits}"), |hits| hits.to_string())]
    }
}

/// A grid of guns by targets, for each range and bearing.
fn heat_maps(lines: &[Line], max_hits: usize) -> Vec<Sheet> {
    let mut by_place: Vec<_> = lines.iter().collect();
    by_place.sort_by(|a, b| a.range.total_cmp(&b.range).then(a.bearing.total_cmp(&b.bearing)));
    let grid = |lines: &[&Line]| {
        let guns: Vec<_> = lines.chunk_by(|a, b| (a.weapon, a.ammo) == (b.weapon, b.ammo)).collect();
        let cell = |line: &&Line| {
            let text = line.figures.texts(max_hits).join(" ");
            line.figures.knock_out.map_or("-".into(), |share| Cell::shaded(text, share))
        };
        let row = |own: &&[&Line]| {
            [gun_name(own[0].weapon, own[0].ammo).into()].into_iter().chain(own.iter().map(cell)).collect()
        };
        let title = format!(
            "At {} m and bearing {}: one hit's chance to pierce and to knock out, and the median of hits",
            lines[0].range, lines[0].bearing
        );
        Sheet::new(&title, ["gun"].into_iter().chain(guns[0].iter().map(|line| line.target))).with(guns.iter().map(row))
    };
    by_place.chunk_by(|a, b| (a.range, a.bearing) == (b.range, b.bearing)).map(grid).collect()
}

fn changes(lines: &[Line], max_hits: usize) -> Sheet {
    let row = |line: &Line| {
        let [before, after] = [line.before.unwrap_or_default(), line.figures].map(|figures| figures.texts(max_hits));
        let shares = [line.figures.pierce, line.figures.knock_out, None];
        let cells =
            (0..3).map(|index| Cell { text: format!("{} → {}", before[index], after[index]), share: shares[index] });
        line.pair()
            .into_iter()
            .chain([line.range, line.bearing].map(|own| own.to_string().into()))
            .chain(cells)
            .collect()
    };
    Sheet::new("Without the overlay, and with it", ["gun", "target", "range", "bearing", "pierce", "knock out", "hits"])
        .with(lines.iter().map(row))
}

fn notes<'a>(lines: impl Iterator<Item = &'a Line<'a>>) -> Sheet {
    let mut noted: Vec<_> =
        lines.filter_map(|line| Some((line, line.figures.note.or(line.before.and_then(|own| own.note))?))).collect();
    noted.dedup_by_key(|(line, note)| (line.weapon, line.ammo, line.target, *note));
    let rows = noted.into_iter().map(|(line, note)| line.pair().into_iter().chain([note.into()]).collect());
    Sheet::new("What can't be run", ["gun", "target", "why"]).with(rows)
}

fn write_csv(kills: &Kills, lines: &[Line], has_overlay: bool, view: &View) -> Result<(), Failure> {
    let Some(path) = &view.csv else { return Ok(()) };
    let mut draft = Draft::new(&kills.basis.place_for(path))?;
    write_records(kills, lines, has_overlay, &mut draft).map_err(Failure::writing(path))?;
    draft.keep()
}

fn write_records(kills: &Kills, lines: &[Line], has_overlay: bool, out: &mut impl Write) -> io::Result<()> {
    const FIGURES: [&str; 4] = ["pierce", "knock_out", "hits_median", "note"];

    let basis = csv::basis("table", &kills.basis, kills.seed);
    let mut writer = csv::writer(out)?;
    let header = ["weapon", "ammo", "target", "range", "bearing"].into_iter().chain(FIGURES).map(str::to_owned);
    let before = FIGURES.into_iter().filter(|_| has_overlay).map(|name| format!("{name} before"));
    writer.write_record(
        header.chain(before).chain(["trials".to_owned()]).chain(basis.iter().map(|(name, _)| (*name).to_owned())),
    )?;
    let cells = |Figures { pierce, knock_out, hits_median, note }: Figures| {
        let numbers = [pierce, knock_out, hits_median.map(|hits| hits as f64)]
            .map(|own| own.map(|own| own.to_string()).unwrap_or_default());
        numbers.into_iter().chain([csv::as_text(note.unwrap_or_default())])
    };
    for line in lines {
        let names = [line.weapon, line.ammo.unwrap_or_default(), line.target].map(csv::as_text);
        let own = names.into_iter().chain([line.range, line.bearing].map(|own| own.to_string()));
        let figures = [line.figures].into_iter().chain(line.before).flat_map(cells);
        writer.write_record(
            own.chain(figures).chain([kills.trials.to_string()]).chain(basis.iter().map(|(_, cell)| cell.clone())),
        )?;
    }
    writer.flush()
}
