//! The odds, to read.

use brisance::internal::tally::{Tally, Z_95};
use brisance::internal::trials::Question;

use super::{Point, Study};
use crate::output::{counted, estimate, figure};

const MAX_ENTITIES: usize = 40;

pub fn table(study: &Study, lists_all: bool) -> String {
    let Some(first) = study.points.first() else { return String::new() };
    let mut text =
        format!("{}, from seed {}; intervals are 95%\n", counted(first.counted.trials as usize, "trial"), study.seed);
    let has_own = first.questions.iter().any(|question| question.entity.is_none());
    match &study.around {
        Some(name) => study
            .points
            .chunk_by(|a, b| a.knobs.iter().rev().skip(2).eq(b.knobs.iter().rev().skip(2)))
            .for_each(|map| text += &armor_map(map, name)),
        None if has_own => text += &own_questions(study),
        None => {}
    }
    for point in
        study.points.iter().filter(|_| study.around.is_none() && (study.points.len() == 1 || !has_own || lists_all))
    {
        text += &entities(point, if lists_all { usize::MAX } else { MAX_ENTITIES });
    }
    for point in study.points.iter().filter(|_| study.around.is_none()) {
        if let Some(seed) = study.example(&point.counted.failed, true) {
            let (setting, share) =
                (setting(&point.knobs), figure(point.counted.failed.total() / point.counted.trials as f64, true));
            text +=
                &format!("\nan expectation failed in {share} of the trials{setting}: `run --seed {seed}` shows one");
        }
    }
    text
}

fn setting(knobs: &[(String, String)]) -> String {
    knobs.iter().map(|(name, value)| format!(", with {name}={value}")).collect()
}

fn own_questions(study: &Study) -> String {
    let knobs: String = study.points[0].knobs.iter().map(|(name, _)| format!("{name}\t")).collect();
    let mut text = String::new();
    for (is_chance, header) in
        [(true, "outcome\tchance\tinterval\tseed of a yes\tof a no"), (false, "measure\tmean\tinterval\tnever")]
    {
        let mut rows = Vec::new();
        for point in &study.points {
            let values: String = point.knobs.iter().map(|(_, value)| format!("{value}\t")).collect();
            for (order, (question, tally)) in point
                .answers()
                .enumerate()
                .filter(|(_, (question, _))| question.entity.is_none() && question.is_chance == is_chance)
            {
                let seed = |is_yes| study.example(tally, is_yes).map_or("-".to_owned(), |seed| seed.to_string());
                let last = if is_chance {
                    format!("{}\t{}", seed(true), seed(false))
                } else {
                    figure(point.never(tally), true)
                };
                rows.push((
                    order,
                    format!(
                        "{values}{}\t{}\t{last}\n",
                        question.label,
                        estimate(question.estimate(tally, Z_95), is_chance)
                    ),
                ));
            }
        }
        rows.sort_by_key(|(order, _)| *order);
        if !rows.is_empty() {
            text += &format!("\n{knobs}{header}\n{}", rows.into_iter().map(|(_, row)| row).collect::<String>());
        }
    }
    text
}

fn mean((question, tally): (&Question, &Tally)) -> String {
    question.estimate(tally, Z_95).map_or("-".to_owned(), |estimate| figure(estimate.value, question.is_chance))
}

fn entities(point: &Point, most: usize) -> String {
    let answers: Vec<_> = point.answers().filter(|(question, _)| question.entity.is_some()).collect();
    let row = |own: &[(&Question, &Tally)]| {
        let cell = |label| {
            own.iter().find(|(question, _)| question.label == label).map_or("-".to_owned(), |&answer| mean(answer))
        };
        let lost = own
            .iter()
            .filter(|(_, tally)| tally.sum > 0)
            .filter_map(|&answer| Some(format!("{} {}", answer.0.label.strip_prefix("lost ")?, mean(answer))));
        let name = own[0].0.entity.as_deref().unwrap_or_default();
        format!(
            "{name}\t{}\t{}\t{}\t{}\n",
            cell("knocked_out"),
            cell("blast"),
            cell("health"),
            lost.collect::<Vec<_>>().join(", ")
        )
    };
    let groups: Vec<_> = answers.chunk_by(|a, b| a.0.entity == b.0.entity).collect();
    let rows: String = groups.iter().take(most).map(|own| row(own)).collect();
    let more = groups
        .len()
        .checked_sub(most)
        .filter(|&more| more > 0)
        .map(|more| format!("and {} more: --all lists them\n", counted(more, "entity")));
    format!(
        "\nentity{}\tknocked out\tmean blast kg\tmean health\tcomponents lost\n{rows}{}",
        setting(&point.knobs),
        more.unwrap_or_default()
    )
}

/// A grid of bearings and ranges for each of the scenario's questions, and for the entity's being knocked out.
fn armor_map(points: &[Point], name: &str) -> String {
    let last_knob = |point: &Point, back: usize| {
        point.knobs.iter().rev().nth(back).map(|(_, value)| value.clone()).unwrap_or_default()
    };
    let by_range: Vec<_> = points.chunk_by(|a, b| last_knob(a, 1) == last_knob(b, 1)).collect();
    let is_shown = |question: &Question| {
        question
            .entity
            .as_ref()
            .is_none_or(|entity| entity.eq_ignore_ascii_case(name) && question.label == "knocked_out")
    };
    let mut text = String::new();
    for (index, question) in points[0].questions.iter().enumerate().filter(|(_, question)| is_shown(question)) {
        let ranges: String = by_range.iter().map(|ring| format!("\t{} m", last_knob(&ring[0], 1))).collect();
        text += &format!(
            "\n{}{}\nbearing{ranges}\n",
            question.title(),
            setting(&points[0].knobs[..points[0].knobs.len().saturating_sub(2)])
        );
        for (step, point) in by_range[0].iter().enumerate() {
            let cells: String = by_range
                .iter()
                .filter_map(|ring| ring.get(step)?.answers().nth(index))
                .map(|answer| format!("\t{}", mean(answer)))
                .collect();
            text += &format!("{}{cells}\n", last_knob(point, 0));
        }
    }
    text
}
