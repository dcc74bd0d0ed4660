//! Resources, and the questions that need no scenario.

use std::path::PathBuf;

use brisance::study::Gun;
use brisance::study::armor::{ArmorMap, ArmorQuery, Spot};
use brisance::study::check::{paths_or_project, sources};
use brisance::study::kills::{KillTable, Row, TableQuery};
use brisance::study::names::{KindEntry, Listing, RoundEntry};
use brisance::study::trials::Batch;
use brisance::{ContentBuilder, Dialect};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::work::{self, Answer, answer, as_typed, diagnostics, is_stopped, raised};

#[pyclass(frozen, module = "brisance._native")]
pub struct Content(pub brisance::Content);

/// What is laid over the files.
#[derive(FromPyObject)]
pub struct Extras {
    /// Each value as `--set` takes it.
    knobs: Vec<(String, String)>,
    features: Vec<String>,
    keep_going: bool,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Table {
    weapons: Vec<String>,
    ammo: Option<String>,
    targets: Vec<String>,
    ranges: Vec<f32>,
    bearings: Vec<f32>,
    max_hits: usize,
    seed: u64,
}

impl Extras {
    pub fn builder(&self) -> ContentBuilder {
        let builder =
            self.knobs.iter().fold(ContentBuilder::default(), |builder, (name, value)| builder.knob(name, value));
        let builder = self.features.iter().fold(builder, |builder, feature| builder.feature(feature));
        if self.keep_going { builder.keep_going() } else { builder }
    }
}

impl Table {
    fn on(self, content: &brisance::Content) -> Result<KillTable, brisance::Error> {
        let mut query = TableQuery::new(&self.weapons, &self.targets, &self.ranges, &self.bearings);
        (query.ammo, query.max_hits, query.seed) = (self.ammo, self.max_hits, self.seed);
        KillTable::new(content, None, &query)
    }
}

#[pymethods]
impl Content {
    #[new]
    fn new(py: Python, paths: Vec<PathBuf>, library: bool, dialect: Option<&str>, extras: Extras) -> PyResult<Self> {
        let dialect = dialect.map(str::parse::<Dialect>).transpose().map_err(PyValueError::new_err)?;
        let builder = dialect.into_iter().fold(extras.builder().on_demand(), ContentBuilder::dialect);
        let builder = if library || paths.is_empty() { builder.library() } else { builder };
        work::run(py, None, |_| sources(&paths, &builder).load().map(Self))
    }

    /// The resources of `brisance.toml`, if there is one.
    #[staticmethod]
    fn project_paths() -> PyResult<Vec<PathBuf>> {
        paths_or_project(&[], &ContentBuilder::default()).map_err(raised)
    }

    fn dialect(&self) -> &'static str {
        self.0.dialect().name()
    }

    fn hash(&self, py: Python) -> u64 {
        py.detach(|| self.0.hash())
    }

    fn warnings<'py>(&self, py: Python<'py>) -> Answer<'py> {
        answer(py, &diagnostics(self.0.warnings()))
    }

    fn listing<'py>(&self, py: Python<'py>) -> Answer<'py> {
        let listing = work::run(py, None, |_| Ok(Listing::new(&self.0, &[""; 0])))?;
        let kind = |KindEntry { name, mass, size, armor, .. }: &KindEntry| {
            let [length, width, height] = size.map(as_typed);
            json!({"name": name, "mass": mass.map(as_typed), "length": length, "width": width, "height": height, "armor": as_typed(*armor)})
        };
        let round = |RoundEntry { gun, calibre, penetration, mass, explosives, .. }: &RoundEntry| {
            json!({"weapon": gun.weapon, "ammo": gun.ammo, "calibre": as_typed(*calibre), "penetration": as_typed(penetration[0]),
                "mass": as_typed(*mass), "explosives": as_typed(*explosives)})
        };
        let [vehicles, cover] = [&listing.vehicles, &listing.cover].map(|all| all.iter().map(kind).collect::<Value>());
        answer(
            py,
            &json!({"vehicles": vehicles, "cover": cover, "rounds": listing.rounds.iter().map(round).collect::<Value>()}),
        )
    }

    fn armor<'py>(
        &self,
        py: Python<'py>,
        target: &str,
        gun: (String, Option<String>),
        sighting: [f32; 3],
        turret: Option<f32>,
    ) -> Answer<'py> {
        let ((weapon, ammo), [range, bearing, elevation]) = (gun, sighting);
        let mut query = ArmorQuery::new(target, Gun { weapon, ammo }, range, bearing);
        (query.elevation, query.turret) = (elevation, turret);
        let map = work::run(py, None, |_| ArmorMap::new(&self.0, &query))?;
        let layer = |of: fn(&Spot) -> f32| map.spots.iter().map(|spot| spot.as_ref().map(of)).collect::<Vec<_>>();
        let shares = map.shares;
        let head = json!({
            "size": map.size, "columns": map.columns, "penetration": map.penetration, "area": map.area,
            "shares": {"pierces": shares.pierces, "ricochets": shares.ricochets, "stopped": shares.stopped},
            "volumes": map.spots.iter().map(|spot| spot.as_ref().map_or("", |spot| spot.volume)).collect::<Vec<_>>(),
            "warnings": diagnostics(&map.warnings),
        });
        let layers: [fn(&Spot) -> f32; 4] =
            [|spot| spot.chances.pierces, |spot| spot.needed, |spot| spot.plate.thickness, |spot| spot.plate.angle];
        // JSON has no infinity, which these may be.
        let ranges: Vec<_> = map.greatest_ranges.iter().map(|own| (own.side, own.in_places, own.over_half)).collect();
        answer(py, &(head, layers.map(layer), ranges))
    }

    /// The rows of those trials, and their warnings.
    fn count_table<'py>(&self, py: Python<'py>, table: Table, trials: [u64; 2], threads: Option<usize>) -> Answer<'py> {
        let rows: Vec<Row> = work::run(py, threads, |progress| {
            let table = table.on(&self.0)?;
            let pairings = table.pairings().take_while(|_| !is_stopped(progress));
            Ok(pairings.map(|pairing| table.count(&pairing, &Batch::of(trials[0]..trials[1]), progress)).collect())
        })?;
        let warnings: Vec<_> = rows.iter().flat_map(|row| row.warnings.clone()).collect();
        answer(py, &(rows, diagnostics(&warnings)))
    }

    /// Each of `shares` has the rows of some trials.
    fn join_table<'py>(&self, py: Python<'py>, table: Table, shares: &Bound<'py, PyAny>) -> Answer<'py> {
        let shares: Vec<Vec<Row>> = pythonize::depythonize(shares)?;
        let rows = shares.into_iter().reduce(|mut all, share| {
            all.iter_mut().zip(&share).for_each(|(row, other)| row.merge(other));
            all
        });
        let table = table.on(&self.0).map_err(raised)?;
        let lines = table.pairings().zip(rows.unwrap_or_default()).map(|(pairing, Row { trials, sides, .. })| {
            let counts = sides.first().and_then(|side| side.as_ref().ok());
            json!({
                "weapon": pairing.weapon, "ammo": pairing.ammo, "target": pairing.target,
                "range": as_typed(pairing.range), "bearing": as_typed(pairing.bearing),
                "pierce": counts.map(|counts| counts.pierce(trials)),
                "knock_out": counts.map(|counts| counts.knock_out(trials)),
                "hits_median": counts.and_then(|counts| counts.hits_median(trials)),
                "note": sides.first().and_then(|side| side.as_ref().err()),
            })
        });
        answer(py, &lines.collect::<Value>())
    }
}
