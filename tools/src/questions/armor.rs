//! `brisance armor`.

use std::collections::HashMap;
use std::io::Write;

use anstyle::{RgbColor, Style};
use brisance::study::Gun;
use brisance::study::armor::{ArmorMap, ArmorQuery, GreatestRange, Shares, Spot};
use serde_json::{Value, json};

use super::{Sources, gun_name, number};
use crate::basis::Basis;
use crate::figures::figure;
use crate::files;
use crate::options::Common;
use crate::output::{self, Failure, Status, trimmed};
use crate::report::{Heading, ReportArgs};

/// The terminal's picture has at most so many columns and rows. A letter is twice as high as it is wide.
const PICTURE: [f32; 2] = [76.0, 20.0];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    /// The kind of vehicle
    #[arg(long, value_name = "KIND")]
    target: String,
    /// A weapon, or a round
    #[arg(long, value_name = "W")]
    weapon: String,
    /// The tags of its ammunition
    #[arg(long, value_name = "A")]
    ammo: Option<String>,
    /// In metres
    #[arg(long, value_name = "R", default_value = "50", value_parser = number, allow_negative_numbers = true)]
    range: f32,
    /// Where the gun stands, in degrees from the target's nose toward its left
    #[arg(long, value_name = "D", default_value = "0", value_parser = number, allow_negative_numbers = true)]
    bearing: f32,
    /// How far the gun stands above the target's level, in degrees
    #[arg(long, value_name = "D", default_value = "0", value_parser = number, allow_negative_numbers = true)]
    elevation: f32,
    /// Turn the target's turret so far to its left
    #[arg(long, value_name = "D", value_parser = number, allow_negative_numbers = true)]
    turret: Option<f32>,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let mut basis = args.sources.basis(common);
    let content = args.sources.load(&[], common, &mut basis)?;
    files::ensure_writable(args.report.path())?;
    let mut query =
        ArmorQuery::new(&args.target, Gun::new(&args.weapon, args.ammo.as_deref()), args.range, args.bearing);
    query.elevation = args.elevation;
    query.turret = args.turret;
    let map = ArmorMap::new(&content, &query)?;
    basis.warn(&map.warnings);

    let heading = Heading::titled("armor", title(&query), common.seed.unwrap_or(1), &basis);
    let saved = args.report.write(heading, || page(&map, json(&query, &map, &basis)));
    if common.json {
        saved.and_then(|()| output::print_json(json(&query, &map, &basis)))?;
    } else {
        output::print(&format!("{}{}\n\n", title(&query), basis.caption()))?;
        // The stream drops the colours unless it is a terminal.
        anstream::stdout().write_all(picture(&map).as_bytes()).ok();
        output::print(&(summary(&map) + &basis.footnote())).and(saved)?;
    }
    Ok(Status::Fine)
}

fn title(query: &ArmorQuery) -> String {
    let ArmorQuery { target, gun, range, bearing, elevation, turret, .. } = query;
    let mut text =
        format!("{} against {target} at {range} m, bearing {bearing}", gun_name(&gun.weapon, gun.ammo.as_deref()));
    text.extend((*elevation != 0.0).then(|| format!(", elevation {elevation}")));
    text.extend(turret.map(|angle| format!(", turret {angle}")));
    text
}

/// Blue where the round gets in, and orange where it doesn't. Both are paler where it is a near thing.
fn colour(spot: &Spot, penetration: f32) -> [u8; 3] {
    let ratio = spot.needed / penetration.max(1e-3);
    let (pale, deep, depth) = match spot.chances.pierces >= 0.5 {
        _ if spot.is_fitting => return [150, 156, 163],
        true => ([160, 212, 242], [0, 90, 160], 1.0 - ratio),
        false => ([250, 215, 150], [170, 60, 0], (ratio - 1.0) / 1.5),
    };
    [0, 1, 2].map(|part| (pale[part] as f32 + (deep[part] - pale[part]) as f32 * depth.clamp(0.0, 1.0)) as u8)
}

fn letter(spot: &Spot) -> char {
    match spot.chances {
        Shares { pierces: 0.5.., .. } => '#',
        Shares { ricochets: 0.5.., .. } => '/',
        _ => '.',
    }
}

fn picture(map: &ArmorMap) -> String {
    let [width, height] = map.size;
    let scale = (PICTURE[0] / width).min(2.0 * PICTURE[1] / height);
    let [columns, rows] = [width * scale, height * scale / 2.0].map(|count| (count.round() as usize).max(1));
    let cell = |row: usize, column: usize| {
        let nearest = |step: usize, steps: usize, own: usize| (2 * step + 1) * own / (2 * steps);
        let index =
            nearest(row, rows, map.spots.len() / map.columns) * map.columns + nearest(column, columns, map.columns);
        let Some(spot) = &map.spots[index] else { return " ".to_owned() };
        let shade = |share: f32| {
            let [red, green, blue] = colour(spot, map.penetration).map(|part| (f32::from(part) * share) as u8);
            Some(RgbColor(red, green, blue).into())
        };
        let style = Style::new().bg_color(shade(1.0)).fg_color(shade(0.7));
        format!("{style}{}{style:#}", letter(spot))
    };
    let line = |row| {
        format!("  {}", (0..columns).map(|column| cell(row, column)).collect::<String>()).trim_end().to_owned() + "\n"
    };
    (0..rows).map(line).collect()
}

fn spelt(range: Option<f32>) -> String {
    match range {
        None => "at no range".to_owned(),
        Some(f32::INFINITY) => "at any range".to_owned(),
        Some(metres) => format!("up to {metres:.0} m"),
    }
}

fn summary(map: &ArmorMap) -> String {
    let Shares { pierces, ricochets, stopped } = map.shares;
    let [pierces, ricochets, stopped] = [pierces, ricochets, stopped].map(|share| figure(share.into(), true));
    let mut text =
        format!("\n# pierces {pierces}, / ricochets {ricochets}, . stopped {stopped}, of {} m²", trimmed(map.area, 2));
    text +=
        &format!("; the round has {} mm\n\nside\tpierced in places\tover half of it\n", trimmed(map.penetration, 0));
    for GreatestRange { side, in_places, over_half } in &map.greatest_ranges {
        text += &format!("{side}\t{}\t{}\n", spelt(*in_places), spelt(*over_half));
    }
    text
}

pub fn json(query: &ArmorQuery, map: &ArmorMap, basis: &Basis) -> Value {
    let range =
        |range: Option<f32>| if range == Some(f32::INFINITY) { json!("any") } else { json!(range.map(f32::round)) };
    let side = |own: &GreatestRange| {
        (own.side.to_owned(), json!({"in_places": range(own.in_places), "over_half": range(own.over_half)}))
    };
    let Shares { pierces, ricochets, stopped } = map.shares;
    basis.added_to(json!({
        "target": query.target, "weapon": query.gun.weapon, "ammo": query.gun.ammo,
        "range": query.range, "bearing": query.bearing, "elevation": query.elevation, "turret": query.turret,
        "penetration": map.penetration,
        "area": map.area,
        "shares": {"pierces": pierces, "ricochets": ricochets, "stopped": stopped},
        "greatest_ranges": map.greatest_ranges.iter().map(side).collect::<serde_json::Map<_, _>>(),
    }))
}

/// Spots that read the same are sent once.
pub fn page(map: &ArmorMap, answer: Value) -> Value {
    let mut numbers = HashMap::new();
    let mut readings = Vec::new();
    let mut number = |spot: &Spot| {
        let (plate, pierces) = (spot.plate, spot.chances.pierces > 0.0);
        let figures =
            [10.0 * plate.thickness, plate.angle, plate.effective, spot.needed, 100.0 * spot.chances.ricochets];
        let figures @ [tenths, angle, effective, needed, ricochets] = figures.map(|figure| figure.round() as i32);
        *numbers.entry((spot.volume, plate.side.name(), figures, spot.is_fitting, pierces)).or_insert_with(|| {
            readings.push(json!({
                "volume": spot.volume, "side": plate.side.name(), "place": spot.place.as_ref().map(ToString::to_string),
                "thickness": f64::from(tenths) / 10.0, "angle": angle, "effective": effective, "needed": needed,
                "isFitting": spot.is_fitting, "pierces": pierces, "ricochets": ricochets,
                "color": colour(spot, map.penetration),
            }));
            readings.len() - 1
        })
    };
    let spots: Vec<_> = map.spots.iter().map(|spot| spot.as_ref().map(&mut number)).collect();
    let ranges: Vec<_> = map
        .greatest_ranges
        .iter()
        .map(|own| [own.side.to_owned(), spelt(own.in_places), spelt(own.over_half)])
        .collect();
    json!({"answer": answer, "size": map.size, "columns": map.columns, "spots": spots, "readings": readings, "ranges": ranges})
}
