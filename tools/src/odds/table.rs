//! The odds, to read.

use brisance::study::trials::Question;

use super::study::{Answer, Point, Study};
use crate::figures::{figure, one_cell, two_cells};
use crate::options::Setting;
use crate::output::{self, Failure, counted};

const MAX_ENTITIES: usize = 40;

/// One armour map, as far as it has been read.
#[derive(Default)]
struct ArmorMap {
    /// Without the range and the bearing.
    knobs: Vec<Setting>,
    titles: Vec<String>,
    /// A range, a bearing, and a cell for each title.
    spots: Vec<(String, String, Vec<String>)>,
}

pub fn print(study: &Study, lists_all: bool) -> Result<(), Failure> {
    let trials = counted(study.trials as usize, "trial");
    output::print(&format!("{trials}, from seed {}{}; intervals are 95%\n", study.seed, study.basis.caption()))?;
    if let Some(name) = &study.around {
        print_armor_maps(study, name)?;
    } else {
        let own = own_questions(study)?;
        output::print(&own)?;
        if study.count == 1 || own.is_empty() || lists_all {
            study.for_each(|point| {
                output::print(&entities(&point, if lists_all { usize::MAX } else { MAX_ENTITIES }))
            })?;
        }
    }
    let mut gap = "\n";
    study.for_each(|point| {
        remarks(study, &point).try_for_each(|remark| output::print(&format!("{}{remark}\n", std::mem::take(&mut gap))))
    })
}

fn remarks(study: &Study, point: &Point) -> impl Iterator<Item = String> {
    let setting = setting(&point.knobs);
    let failure = study.example(&point.failed, true).map(|seed| {
        let share = figure(point.failed.total() / point.trials as f64, true);
        let knobs = point.knobs.iter().map(|(name, value)| format!("{name}={value}"));
        // A run can't turn the shots round an entity.
        let replay = study.around.is_none().then(|| study.basis.clone().with("--set", knobs).replay(seed));
        let hint = replay.map(|replay| format!(": {replay} shows one")).unwrap_or_default();
        format!("an expectation failed in {share} of the trials{setting}{hint}")
    });
    let shortfall =
        (point.trials < study.trials).then(|| format!("only {} ran{setting}", counted(point.trials as usize, "trial")));
    failure.into_iter().chain(shortfall)
}

fn setting(knobs: &[Setting]) -> String {
    knobs.iter().map(|(name, value)| format!(", with {name}={value}")).collect()
}

fn cell(point: &Point, answer: &Answer) -> String {
    one_cell(answer.estimate(), point.never(answer), answer.question.is_chance)
}

/// A table of the outcomes and one of the measures, in which the rows of one question follow each other.
fn own_questions(study: &Study) -> Result<String, Failure> {
    let mut knobs = String::new();
    let [mut outcomes, mut measures] = [Vec::new(), Vec::new()];
    study.for_each(|point| {
        knobs = point.knobs.iter().map(|(name, _)| format!("{name}\t")).collect();
        for (order, answer) in point.answers.iter().take_while(|answer| answer.question.entity.is_none()).enumerate() {
            let rows = if answer.question.is_chance { &mut outcomes } else { &mut measures };
            rows.push((order, own_row(study, &point, answer)));
        }
        Ok::<(), Failure>(())
    })?;
    let mut text = String::new();
    for (mut rows, header) in
        [(outcomes, "outcome\tchance\tinterval\tseed of a yes\tof a no"), (measures, "measure\tmean\tinterval\tnever")]
    {
        if !rows.is_empty() {
            rows.sort_by_key(|(order, _)| *order);
            text += &format!("\n{knobs}{header}\n");
            text.extend(rows.into_iter().map(|(_, row)| row));
        }
    }
    Ok(text)
}

fn own_row(study: &Study, point: &Point, answer: &Answer) -> String {
    let Question { label, is_chance, .. } = &answer.question;
    let values: String = point.knobs.iter().map(|(_, value)| format!("{value}\t")).collect();
    let seed = |is_yes| study.example(&answer.tally, is_yes).map_or("-".to_owned(), |seed| seed.to_string());
    let last = if *is_chance { format!("{}\t{}", seed(true), seed(false)) } else { figure(point.never(answer), true) };
    format!("{values}{label}\t{}\t{last}\n", two_cells(answer.estimate(), *is_chance))
}

fn entities(point: &Point, most: usize) -> String {
    let groups = point.answers.chunk_by(|a, b| a.question.entity == b.question.entity);
    let groups: Vec<_> = groups.filter(|own| own[0].question.entity.is_some()).collect();
    let mut text =
        format!("\nentity{}\tknocked out\tmean blast kg\tmean health\tcomponents lost\n", setting(&point.knobs));
    text.extend(groups.iter().take(most).map(|own| entity_row(point, own)));
    if groups.len() > most {
        text += &format!("and {} more: --all lists them\n", counted(groups.len() - most, "entity"));
    }
    text
}

fn entity_row(point: &Point, own: &[Answer]) -> String {
    let labelled = |label| own.iter().find(|answer| answer.question.label == label);
    let cells =
        ["knocked_out", "blast", "health"].map(|label| labelled(label).map_or("-".into(), |it| cell(point, it)));
    let lost = own
        .iter()
        .filter(|answer| answer.tally.total() > 0.0)
        .filter_map(|answer| Some(format!("{} {}", answer.question.label.strip_prefix("lost ")?, cell(point, answer))));
    let name = own[0].question.entity.as_deref().unwrap_or_default();
    format!("{name}\t{}\t{}\n", cells.join("\t"), lost.collect::<Vec<_>>().join(", "))
}

/// For each setting of the knobs: a grid for each of the scenario's questions, and for the entity's being knocked out.
fn print_armor_maps(study: &Study, name: &str) -> Result<(), Failure> {
    let is_shown = |answer: &&Answer| {
        let Question { entity, label, .. } = &answer.question;
        entity.as_ref().is_none_or(|entity| entity.to_lowercase() == name.to_lowercase() && label == "knocked_out")
    };
    let mut map = ArmorMap::default();
    study.for_each(|point| {
        let [knobs @ .., (_, range), (_, bearing)] = &point.knobs[..] else { return Ok::<(), Failure>(()) };
        let shown = || point.answers.iter().filter(is_shown);
        if map.spots.is_empty() || map.knobs != knobs {
            let titles = shown().map(|answer| answer.question.title()).collect();
            output::print(&map.text())?;
            map = ArmorMap { knobs: knobs.to_vec(), titles, spots: Vec::new() };
        }
        map.spots.push((range.clone(), bearing.clone(), shown().map(|answer| cell(&point, answer)).collect()));
        Ok(())
    })?;
    output::print(&map.text())
}

impl ArmorMap {
    fn text(&self) -> String {
        let rings: Vec<_> = self.spots.chunk_by(|(a, ..), (b, ..)| a == b).collect();
        let ranges: String = rings.iter().map(|ring| format!("\t{} m", ring[0].0)).collect();
        let mut text = String::new();
        for (index, title) in self.titles.iter().enumerate() {
            text += &format!("\n{title}{}\nbearing{ranges}\n", setting(&self.knobs));
            for (step, (_, bearing, _)) in rings[0].iter().enumerate() {
                let cells = rings.iter().filter_map(|ring| ring.get(step)?.2.get(index));
                text += &format!("{bearing}{}\n", cells.map(|cell| format!("\t{cell}")).collect::<String>());
            }
        }
        text
    }
}
