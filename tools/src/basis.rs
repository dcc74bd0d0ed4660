//! What a command's figures rest on. It goes wherever they go: to the terminal, the JSON, a page, a CSV and a shard.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use brisance::Diagnostic;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{files, output};

const WARNINGS_SHOWN: usize = 20;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Basis {
    /// Those that change the figures, such as `--set bags=7`, as a shell takes them.
    pub options: String,
    #[serde(rename = "interrupted")]
    pub is_interrupted: bool,
    #[serde(rename = "diagnostics")]
    pub warnings: BTreeSet<Warning>,
    /// Those among the warnings that tell of something faulty or missing, without which the run went on.
    pub left_out: BTreeSet<Warning>,
}

/// In the order of their places.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Warning {
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    severity: String,
    code: String,
    message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    help: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

impl Basis {
    /// Adds an option once for each of its values. With an empty `option`, they stand by themselves.
    pub fn with(mut self, option: &str, values: impl IntoIterator<Item = impl fmt::Display>) -> Self {
        for value in values {
            let words = [&self.options, option, &quoted(&value.to_string())];
            self.options = words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        }
        self
    }

    /// Keeps warnings, and shows those that are new.
    pub fn warn(&mut self, warnings: &[Diagnostic]) {
        let new: Vec<_> = warnings.iter().filter(|&warning| self.warnings.insert(warning.into())).cloned().collect();
        self.left_out.extend(new.iter().filter(|warning| warning.is_left_out()).map(Warning::from));
        output::show(&new);
    }

    /// Adds the warnings of another part of the same study.
    pub fn merge(&mut self, other: Self) {
        self.warnings.extend(other.warnings);
        self.left_out.extend(other.left_out);
    }

    /// For the end of a table, since standard error may not be seen with it.
    pub fn footnote(&self) -> String {
        if self.left_out.is_empty() {
            return String::new();
        }
        format!("\nleft out:\n  {}\n", first_of(&self.left_out).join("\n  "))
    }

    /// For the end of a heading: the options, and whether it was interrupted.
    pub fn caption(&self) -> String {
        let options = if self.options.is_empty() { String::new() } else { format!(", with {}", self.options) };
        options + if self.is_interrupted { ", interrupted" } else { "" }
    }

    /// A JSON object with the fields of this beside its own.
    pub fn added_to(&self, mut document: Value) -> Value {
        if let (Value::Object(fields), Value::Object(own)) = (&mut document, serde_json::json!(self)) {
            fields.extend(own);
        }
        document
    }

    /// The command that shows one trial again.
    pub fn replay(&self, seed: u64) -> String {
        format!("`run {}`", self.clone().with("--seed", [seed]).options)
    }

    /// The file for an output that the user wants at `path`.
    pub fn place_for(&self, path: &Path) -> PathBuf {
        if self.is_interrupted { files::place_for_partial(path) } else { path.to_owned() }
    }
}

/// As many as suit a table or a cell.
pub fn first_of(warnings: &BTreeSet<Warning>) -> Vec<String> {
    let mut lines: Vec<_> = warnings.iter().take(WARNINGS_SHOWN).map(ToString::to_string).collect();
    if warnings.len() > WARNINGS_SHOWN {
        lines.push(format!("and {} more: --json lists them", warnings.len() - WARNINGS_SHOWN));
    }
    lines
}

/// As one word for a shell.
pub fn quoted(text: &str) -> String {
    // The library would put quotes round every `KNOB=VALUE`.
    let is_plain =
        !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || "=_-+.,:/".contains(letter));
    if is_plain { text.to_owned() } else { shlex::try_quote(text).map_or_else(|_| text.to_owned(), Into::into) }
}

impl From<&Diagnostic> for Warning {
    fn from(warning: &Diagnostic) -> Self {
        let place = warning.location();
        Self {
            file: place.map(|(file, ..)| file.to_owned()),
            line: place.map(|(_, line, _)| line),
            column: place.map(|(.., column)| column),
            severity: if warning.is_error() { "error" } else { "warning" }.to_owned(),
            code: warning.code().to_owned(),
            message: warning.message().to_owned(),
            help: warning.help().map(str::to_owned),
            notes: warning.notes(),
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, line)) = self.file.as_ref().zip(self.line) {
            write!(f, "{file}:{line}: ")?;
        }
        write!(f, "{}[{}]: {}", self.severity, self.code, self.message)
    }
}
