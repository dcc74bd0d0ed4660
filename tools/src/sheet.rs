//! A plain table, which goes to the terminal and to a page alike.

use std::io::Write;

use anstyle::{RgbColor, Style};
use brisance_rules::source::printable;
use serde::Serialize;

use crate::output::Failure;

#[derive(Serialize)]
pub struct Sheet {
    title: String,
    heads: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Serialize)]
pub struct Cell {
    pub text: String,
    /// From 0 to 1: how hot it is on a heat map.
    pub share: Option<f64>,
}

impl Cell {
    pub fn shaded(text: String, share: f64) -> Self {
        Self { text, share: Some(share) }
    }

    /// From dark blue to orange. Letters stay readable on both.
    fn style(&self) -> Style {
        let Some(share) = self.share else { return Style::new() };
        let [red, green, blue] =
            [[30.0, 190.0], [45.0, 80.0], [90.0, 0.0]].map(|[cold, hot]| (cold + (hot - cold) * share) as u8);
        Style::new().bg_color(Some(RgbColor(red, green, blue).into())).fg_color(Some(RgbColor(255, 255, 255).into()))
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self { text, share: None }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Sheet {
    pub fn new<'a>(title: &str, heads: impl IntoIterator<Item = &'a str>) -> Self {
        Self { title: title.to_owned(), heads: heads.into_iter().map(str::to_owned).collect(), rows: Vec::new() }
    }

    pub fn with(self, rows: impl Iterator<Item = Vec<Cell>>) -> Self {
        Self { rows: rows.collect(), ..self }
    }

    /// With tabs between its cells.
    pub fn text(&self) -> String {
        let line = |row: &Vec<Cell>| row.iter().map(|cell| &*cell.text).collect::<Vec<_>>().join("\t") + "\n";
        format!("\n{}\n{}\n{}", self.title, self.heads.join("\t"), self.rows.iter().map(line).collect::<String>())
    }

    /// To standard output, as a heat map if that is a terminal.
    pub fn print(&self) -> Result<(), Failure> {
        let heads: Vec<_> = self.heads.iter().map(|head| Cell::from(&**head)).collect();
        let rows = || [&heads].into_iter().chain(&self.rows);
        let width = |column: usize| {
            rows().filter_map(|row| Some(row.get(column)?.text.chars().count())).max().unwrap_or_default()
        };
        let widths: Vec<_> = (0..heads.len()).map(width).collect();
        let padded =
            |(cell, width): (&Cell, &usize)| format!("{0}{1:width$}{0:#}", cell.style(), printable(&cell.text));
        let line = |row: &Vec<Cell>| {
            row.iter().zip(&widths).map(padded).collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
        };
        let text = format!("\n{}\n{}", printable(&self.title), rows().map(line).collect::<String>());
        match anstream::stdout().write_all(text.as_bytes()) {
            Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
                Err(Failure::writing("standard output".as_ref())(cause))
            }
            _ => Ok(()),
        }
    }
}
