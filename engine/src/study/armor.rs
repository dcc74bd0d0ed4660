//! Where does this round get in?
//!
//! ```
//! use brisance::study::armor::{ArmorMap, ArmorQuery};
//! use brisance::study::Gun;
//!
//! let content = brisance::Content::builder().library().load()?;
//! let from = |bearing| ArmorMap::new(&content, &ArmorQuery::new("tank", Gun::new("ap_45", None), 100.0, bearing));
//! assert!(from(90.0)?.shares.pierces > from(0.0)?.shares.pierces);
//! # Ok::<(), brisance::Error>(())
//! ```

use std::sync::Arc;

use brisance_rules::source::Place;
use brisance_rules::vocabulary::JointName;
use rayon::prelude::*;

use super::proving::{self, ANGLES, Gun, RANGES, require_within};
use crate::actions::joints;
use crate::content::Content;
use crate::entity::EntityId;
use crate::error::{Diagnostic, Error};
use crate::journal::PlateFigures;
use crate::model::{Ground, Pose, Round, Settings};
use crate::systems::rounds::{FiringRange, Outline, Rehearsal, rehearse};
use crate::{SpawnDef, World};

/// The longer side of a map has so many spots, and that of a coarse one, as for the greatest ranges, so many.
const SPOTS: [usize; 2] = [240, 80];
/// Each side's name, and its bearing.
const SIDES: [(&str, f32); 4] = [("front", 0.0), ("left", 90.0), ("rear", 180.0), ("right", 270.0)];
/// A side counts as pierced in places from this share of it on.
const SOME: f32 = 0.02;

/// What an armour map is of. Angles are in degrees.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ArmorQuery {
    /// The name of a kind.
    pub target: String,
    pub gun: Gun,
    /// In metres. It sets the penetration.
    pub range: f32,
    /// From the target's nose toward its left.
    pub bearing: f32,
    /// How far the gun stands above the level of the target.
    pub elevation: f32,
    /// How far the target's turret is turned to its left.
    pub turret: Option<f32>,
    /// Whether to find the greatest ranges too, which takes half as long again. It is on by default.
    pub finds_ranges: bool,
    /// Whether a ninth of the spots will do, for a first look.
    pub is_coarse: bool,
}

/// A vehicle as the gun sees it.
pub struct ArmorMap {
    /// The width and the height of the picture, in metres.
    pub size: [f32; 2],
    /// Where the picture's top left corner is, in the target's frame. The picture stands just before the target.
    pub corner: [f32; 3],
    pub columns: usize,
    /// Row by row, from the top left. `None` is beside the silhouette.
    pub spots: Vec<Option<Spot>>,
    /// The round's, at that range, in millimetres. For a shaped charge it is its jet's.
    pub penetration: f32,
    /// Of the silhouette, in square metres.
    pub area: f32,
    pub shares: Shares,
    /// For a level gun before each side.
    pub greatest_ranges: Vec<GreatestRange>,
    pub warnings: Vec<Diagnostic>,
}

/// What becomes of the rounds, by chance or by area. The three add up to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shares {
    /// It gets into the component `body` or `turret`, or into any volume of a kind that has neither.
    pub pierces: f32,
    pub ricochets: f32,
    /// It is stopped, or goes only through fittings.
    pub stopped: f32,
}

/// One line through the silhouette, and the plate that decides on it.
#[derive(Clone)]
pub struct Spot {
    /// How far behind the picture the line first meets the target, in metres.
    pub depth: f32,
    pub volume: &'static str,
    pub plate: PlateFigures,
    /// Where that thickness is written.
    pub place: Option<Place>,
    /// The penetration that it takes to get through that plate and all before it, in millimetres.
    pub needed: f32,
    /// Whether the round goes through, but meets nothing that counts.
    pub is_fitting: bool,
    pub chances: Shares,
}

/// The greatest ranges at which a side is pierced, in metres. `None` is at none, and infinity at any.
#[derive(Clone, Copy, Debug)]
pub struct GreatestRange {
    pub side: &'static str,
    /// Over a fiftieth of its silhouette at least.
    pub in_places: Option<f32>,
    pub over_half: Option<f32>,
}

/// The target by itself, and the round.
struct Subject {
    world: World,
    target: EntityId,
    round: Arc<Round>,
}

/// The lines through a silhouette, row by row from the top left.
#[derive(Default)]
struct Scan {
    size: [f32; 2],
    corner: [f32; 3],
    columns: usize,
    /// Each with its depth.
    lines: Vec<Option<(Rehearsal, f32)>>,
}

impl ArmorQuery {
    /// From a level gun, with the turret as it is built.
    pub fn new(target: &str, gun: Gun, range: f32, bearing: f32) -> Self {
        Self {
            target: target.to_owned(),
            gun,
            range,
            bearing,
            elevation: 0.0,
            turret: None,
            finds_ranges: true,
            is_coarse: false,
        }
    }
}

impl ArmorMap {
    /// No rule has a say in it, and the armour isn't worn.
    pub fn new(content: &Content, query: &ArmorQuery) -> Result<Self, Error> {
        require_within("a range", query.range, RANGES)?;
        require_within("a bearing", query.bearing, ANGLES)?;
        require_within("an elevation", query.elevation, -90.0..=90.0)?;
        let (blueprint, mut warnings) = proving::kind(content, &query.target)?;
        let (round, doubts) = query.gun.shell(content)?;
        warnings.extend(doubts);

        let mut world = World::new(content, Settings { ground: Ground::none(), ..Settings::default() });
        let target =
            world.spawn_with(&SpawnDef { has_crew: false, ..SpawnDef::new(&query.target, Pose::default()) })?;
        if let Some(angle) = query.turret {
            joints::set(&mut world.sim, target, JointName::Turret, angle)?;
        }
        let subject = Subject { world, target, round };
        let scan = subject.scan([query.bearing, query.elevation], query.range, SPOTS[usize::from(query.is_coarse)]);
        let spots: Vec<_> =
            scan.lines.iter().map(|line| line.as_ref().map(|line| Spot::new(line, &blueprint.kind.place))).collect();
        let count = spots.iter().flatten().count() as f32;
        if count == 0.0 {
            return Err(Error::of("bad-argument", format!("`{}` has no volume that a round can hit", query.target)));
        }
        let share = |of: fn(&Shares) -> f32| {
            (spots.iter().flatten().map(|spot| f64::from(of(&spot.chances))).sum::<f64>() / f64::from(count)) as f32
        };
        let sides = SIDES.iter().filter(|_| query.finds_ranges);
        Ok(Self {
            size: scan.size,
            corner: scan.corner,
            columns: scan.columns,
            penetration: subject.round.penetration_at(query.range).max(subject.round.jet_penetration()),
            area: scan.size[0] * scan.size[1] * count / spots.len() as f32,
            shares: Shares {
                pierces: share(|own| own.pierces),
                ricochets: share(|own| own.ricochets),
                stopped: share(|own| own.stopped),
            },
            greatest_ranges: sides.map(|&(side, bearing)| subject.greatest_range(side, bearing)).collect(),
            spots,
            warnings,
        })
    }
}

impl Spot {
    fn new((line, depth): &(Rehearsal, f32), definition: &Option<Place>) -> Self {
        let Rehearsal { plate, needed, gets_in, ricochet, .. } = line;
        let figures = plate.test.figures;
        let pierces = if *gets_in { 1.0 - ricochet } else { 0.0 };
        Self {
            depth: *depth,
            volume: plate.test.volume.as_str(),
            plate: figures,
            place: plate.traits().armor.place_of(figures.side).or(definition.as_ref()).cloned(),
            needed: *needed,
            is_fitting: line.passes_by,
            chances: Shares { pierces, ricochets: *ricochet, stopped: 1.0 - ricochet - pierces },
        }
    }
}

impl Subject {
    fn scan(&self, angles: [f32; 2], range: f32, spots: usize) -> Scan {
        let sim = &self.world.sim;
        let Some(outline) = Outline::new(&sim.space, &sim.entities[self.target], angles, |_| true) else {
            return Scan::default();
        };
        let [width, height, depth] = outline.size();
        let [columns, rows] =
            [width, height].map(|side| ((spots as f32 * side / width.max(height)).ceil() as usize).max(1));
        let firing_range = FiringRange {
            entities: &sim.entities,
            space: &sim.space,
            bodies: &sim.bodies,
            laws: sim.laws(),
            tick: 0.0,
        };
        let (corner, toward_gun) = (outline.corner(), outline.toward_gun());
        let line = |cell: usize| {
            let spot =
                [((cell % columns) as f32 + 0.5) / columns as f32, 1.0 - ((cell / columns) as f32 + 0.5) / rows as f32];
            let point = outline.point_at(spot)?;
            let rehearsal = rehearse(&self.round, point, -toward_gun, range, depth, firing_range)?;
            Some((rehearsal, (corner - point).dot(&toward_gun)))
        };
        let lines = (0..columns * rows).into_par_iter().map(line).collect();
        Scan { size: [width, height], corner: corner.into(), columns, lines }
    }

    /// What a line needs doesn't depend on the range, so one look from where the round is strongest tells all.
    fn greatest_range(&self, side: &'static str, bearing: f32) -> GreatestRange {
        let table = self.round.penetration.as_ref().map_or(&[][..], |table| table.points());
        let strongest = table.iter().rev().max_by(|a, b| a[1].total_cmp(&b[1])).map_or(0.0, |&[range, _]| range);
        let reach = |(line, _)| match line {
            Rehearsal { gets_in: false, .. } => None,
            Rehearsal { is_jet: true, .. } => Some(f32::INFINITY),
            Rehearsal { needed, .. } => Some(last_range_with(table, needed)),
        };
        let mut ranges: Vec<_> =
            self.scan([bearing, 0.0], strongest, SPOTS[1]).lines.into_iter().flatten().map(reach).collect();
        ranges.sort_by(|a, b| b.unwrap_or(-1.0).total_cmp(&a.unwrap_or(-1.0)));
        let over = |share: f32| *ranges.get((share * ranges.len() as f32) as usize)?;
        GreatestRange { side, in_places: over(SOME), over_half: over(0.5) }
    }
}

/// The greatest range at which a table of millimetres by metres still has so many.
fn last_range_with(table: &[[f32; 2]], needed: f32) -> f32 {
    match table.iter().rposition(|&[_, penetration]| penetration >= needed).map(|index| &table[index..]) {
        Some(&[[near, strong], [far, weak], ..]) => near + (far - near) * (strong - needed) / (strong - weak),
        None if !table.is_empty() => 0.0,
        _ => f32::INFINITY,
    }
}
