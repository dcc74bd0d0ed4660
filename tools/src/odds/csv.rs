//! `odds --csv`: a row for each setting, with three columns for each question, and then what the figures rest on.

use std::collections::HashMap;
use std::io::{self, Write};

use brisance::study::trials::Question;

use super::study::{Point, Study};
use crate::basis::{Basis, first_of};
use crate::options;

/// Without it, Excel takes the text for that of the machine's own code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The questions of all points. A knob may add or remove entities, so not every point has each.
#[derive(Default)]
struct Columns {
    knobs: Vec<String>,
    questions: Vec<Column>,
    places: HashMap<(Option<String>, String, bool), usize>,
}

struct Column {
    question: Question,
    has_never: bool,
}

pub fn write(study: &Study, out: &mut impl Write) -> io::Result<()> {
    let mut columns = Columns::default();
    study.for_each(|point| {
        columns.add(&point);
        io::Result::Ok(())
    })?;
    let mut writer = writer(out)?;
    let basis = basis("odds", &study.basis, study.seed);
    writer.write_record(columns.header().into_iter().chain(basis.iter().map(|(name, _)| (*name).to_owned())))?;
    study.for_each(|point| {
        let row = columns.row(&point).into_iter().chain(basis.iter().map(|(_, cell)| cell.clone()));
        writer.write_record(row).map_err(io::Error::from)
    })?;
    writer.flush()
}

pub fn writer<W: Write>(mut out: W) -> io::Result<csv::Writer<W>> {
    out.write_all(BYTE_ORDER_MARK.as_bytes())?;
    Ok(csv::Writer::from_writer(out))
}

/// The last columns. They are the same in each row, so that a row can be copied alone.
pub fn basis(command: &str, basis: &Basis, seed: u64) -> Vec<(&'static str, String)> {
    vec![
        // In a cell of its own, a spreadsheet would round the seed.
        ("made by", format!("brisance {command} {}", basis.clone().with("--seed", [seed]).options)),
        ("interrupted", if basis.is_interrupted { "yes" } else { "no" }.to_owned()),
        ("warnings", as_text(&first_of(&basis.warnings).join("; "))),
        ("left out", as_text(&first_of(&basis.left_out).join("; "))),
    ]
}

impl Columns {
    fn add(&mut self, point: &Point) {
        self.knobs = point.knobs.iter().map(|(name, _)| as_text(name)).collect();
        for answer in &point.answers {
            let question = &answer.question;
            let place = *self.places.entry(question.key()).or_insert(self.questions.len());
            if place == self.questions.len() {
                let is_measure = question.entity.is_none() && !question.is_chance;
                self.questions.push(Column { question: question.clone(), has_never: is_measure });
            }
            self.questions[place].has_never |= point.never(answer) > 0.0;
        }
    }

    fn header(&self) -> Vec<String> {
        let mut header = self.knobs.clone();
        header.push("trials".to_owned());
        for Column { question, has_never } in &self.questions {
            let endings = ["", " low", " high"].into_iter().chain(has_never.then_some(" never"));
            header.extend(endings.map(|ending| as_text(&(question.title() + ending))));
        }
        header.push("failed expectations".to_owned());
        header
    }

    fn row(&self, point: &Point) -> Vec<String> {
        let mut figures = vec![[None; 4]; self.questions.len()];
        for answer in &point.answers {
            let estimate = answer.estimate();
            figures[self.places[&answer.question.key()]] = [
                estimate.map(|e| e.value),
                estimate.map(|e| e.low),
                estimate.map(|e| e.high),
                Some(point.never(answer)),
            ];
        }
        let setting = |value: &String| if options::number(value).is_ok() { value.clone() } else { as_text(value) };
        let mut row: Vec<_> = point.knobs.iter().map(|(_, value)| setting(value)).collect();
        row.push(point.trials.to_string());
        for (column, figures) in self.questions.iter().zip(figures) {
            let shown = figures.into_iter().take(if column.has_never { 4 } else { 3 });
            row.extend(shown.map(|figure| figure.map(|figure| figure.to_string()).unwrap_or_default()));
        }
        row.push(point.failed.total().to_string());
        row
    }
}

/// A spreadsheet would run a cell that starts like a formula.
pub fn as_text(name: &str) -> String {
    if name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']) {
        format!("'{name}")
    } else {
        name.to_owned()
    }
}
