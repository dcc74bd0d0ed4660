//! `brisance list`.

use std::path::{Path, PathBuf};

use brisance::Dialect;
use brisance::study::names::{KindEntry, Listing, RoundEntry, nearest};
use serde_json::{Value, json};

use super::Sources;
use crate::files;
use crate::options::Common;
use crate::output::{self, Failure, Status, as_typed, trimmed};
use crate::report::{Heading, ReportArgs};
use crate::sheet::{Cell, Sheet};

#[derive(clap::Args)]
pub struct Args {
    /// Resources as for `check`, and parts of a name. What isn't on the disk and has no slash or dot is such a part [default: those of brisance.toml, or else the library]
    #[arg(value_name = "PATH_OR_NAME")]
    words: Vec<String>,
    /// A part of a name, even if a file has that name too
    #[arg(long, visible_alias = "filter", value_name = "TEXT")]
    name: Vec<String>,
    /// classic, as2 or goh [default: told from the files]
    #[arg(long, value_name = "D")]
    dialect: Option<Dialect>,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let is_path = |word: &String| {
        word.contains(['/', '\\']) || word.ends_with(".pak") || word.ends_with(".set") || Path::new(word).exists()
    };
    let (paths, mut parts): (Vec<_>, Vec<_>) = args.words.iter().cloned().partition(is_path);
    parts.extend_from_slice(&args.name);
    let sources =
        Sources { paths: paths.into_iter().map(PathBuf::from).collect(), library: false, dialect: args.dialect };
    let mut basis = sources.basis(common);
    let content = sources.load(&[], common, &mut basis)?;
    files::ensure_writable(args.report.path())?;
    let listing = Listing::new(&content, &parts);
    if listing.is_empty() && !parts.is_empty() {
        output::note(&format!(
            "nothing has \"{}\" in its name: {}",
            parts.join("\" and \""),
            nearest(&content, &parts.concat())
        ));
    }

    let sheets = sheets(&listing);
    let saved =
        args.report.write(Heading::titled("list", "Names".to_owned(), common.seed.unwrap_or(1), &basis), || &sheets);
    if common.json {
        saved.and_then(|()| output::print_json(basis.added_to(json(&listing))))?;
    } else {
        output::print(
            &(sheets.iter().map(Sheet::text).collect::<String>().trim_start().to_owned() + &basis.footnote()),
        )
        .and(saved)?;
    }
    Ok(Status::fine_if(!listing.is_empty()))
}

/// The rounds of each weapon that has ammunition.
fn guns(listing: &Listing) -> impl Iterator<Item = &[RoundEntry]> {
    listing.rounds.chunk_by(|a, b| a.gun.weapon == b.gun.weapon).filter(|rounds| rounds[0].gun.ammo.is_some())
}

fn sheets(listing: &Listing) -> Vec<Sheet> {
    let amount =
        |value: f32, decimals| Cell::from(if value == 0.0 { "-".to_owned() } else { trimmed(value, decimals) });
    let kind = |entry: &KindEntry| {
        let size = entry.size.map(|side| trimmed(side, 1)).join(" × ");
        vec![entry.name.into(), amount(entry.mass.unwrap_or_default(), 0), size.into(), amount(entry.armor, 0)]
    };
    let round = |entry: &RoundEntry| {
        let names = [entry.gun.weapon.clone(), entry.gun.ammo.clone().unwrap_or("-".to_owned())].map(Cell::from);
        let figures = [amount(entry.calibre, 1)].into_iter().chain(entry.penetration.map(|own| amount(own, 0)));
        names.into_iter().chain(figures).chain([amount(entry.mass, 2), amount(entry.explosives, 2)]).collect()
    };
    let gun = |rounds: &[RoundEntry]| {
        let best = rounds.iter().map(|round| round.penetration[1]).fold(0.0, f32::max);
        vec![
            rounds[0].gun.weapon.clone().into(),
            amount(rounds[0].calibre, 1),
            amount(best, 0),
            rounds.len().to_string().into(),
        ]
    };
    let armed = |entry: &KindEntry| kind(entry).into_iter().chain([entry.weapons.join(", ").into()]).collect();
    let all = [
        Sheet::new("Vehicles", ["name", "kg", "size in m", "thickest mm", "weapons"])
            .with(listing.vehicles.iter().map(armed)),
        Sheet::new("Guns", ["name", "calibre", "best mm at 50 m", "sorts of ammunition"]).with(guns(listing).map(gun)),
        Sheet::new(
            "Ammunition and rounds",
            ["weapon", "ammo", "calibre", "mm at 0 m", "50 m", "100 m", "500 m", "kg", "kg of TNT"],
        )
        .with(listing.rounds.iter().map(round)),
        Sheet::new("Cover", ["name", "kg", "size in m", "thickest mm"]).with(listing.cover.iter().map(kind)),
        Sheet::new("Kinds that can't be read; `check` says why", ["name"])
            .with(listing.unusable.iter().map(|&name| vec![name.into()])),
    ];
    all.into_iter().filter(|sheet| !sheet.rows.is_empty()).collect()
}

pub fn json(listing: &Listing) -> Value {
    let kind = |entry: &KindEntry| {
        let KindEntry { name, mass, size, armor, weapons } = entry;
        json!({"name": name, "mass": mass.map(as_typed), "size": size.map(as_typed), "armor": as_typed(*armor), "weapons": weapons})
    };
    let round = |RoundEntry { gun, is_fired, calibre, penetration, mass, explosives }: &RoundEntry| {
        json!({"weapon": gun.weapon, "ammo": gun.ammo, "calibre": as_typed(*calibre), "penetration": penetration.map(as_typed),
            "mass": as_typed(*mass), "explosives": as_typed(*explosives), "fired": is_fired})
    };
    let gun = |rounds: &[RoundEntry]| {
        let ammo: Vec<_> = rounds.iter().map(|round| &round.gun.ammo).collect();
        json!({"name": rounds[0].gun.weapon, "calibre": as_typed(rounds[0].calibre), "ammo": ammo})
    };
    json!({
        "vehicles": listing.vehicles.iter().map(kind).collect::<Value>(),
        "guns": guns(listing).map(gun).collect::<Value>(),
        "ammunition": listing.rounds.iter().map(round).collect::<Value>(),
        "cover": listing.cover.iter().map(kind).collect::<Value>(),
        "unusable": listing.unusable,
    })
}
