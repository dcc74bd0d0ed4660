//! Lines from a terminal, with history and completion, or from a pipe.

use std::io::{BufRead, IsTerminal};

use brisance_rules::source::decode;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Editor, Helper};

pub struct Prompt(Option<Editor<Words, FileHistory>>);

/// What can be completed: first in a line, and later.
#[derive(Default)]
pub struct Words {
    pub commands: Vec<&'static str>,
    pub names: Vec<String>,
}

impl Prompt {
    pub fn new() -> Self {
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true).build();
        let mut editor = std::io::stdin().is_terminal().then(|| Editor::with_config(config).ok()).flatten();
        editor.as_mut().zip(history_file()).map(|(editor, path)| editor.load_history(&path));
        Self(editor)
    }

    pub fn is_interactive(&self) -> bool {
        self.0.is_some()
    }

    /// `None` at the end. Ctrl-C drops the line.
    pub fn read(&mut self, prompt: &str, words: impl FnOnce() -> Words) -> Option<String> {
        let Some(editor) = &mut self.0 else {
            let mut line = Vec::new();
            return std::io::stdin()
                .lock()
                .read_until(b'\n', &mut line)
                .is_ok_and(|length| length > 0)
                .then(|| decode(&line));
        };
        editor.set_helper(Some(words()));
        let line = editor.readline(prompt);
        history_file().map(|path| editor.append_history(&path));
        if let Err(ReadlineError::Interrupted) = line { Some(String::new()) } else { line.ok() }
    }
}

fn history_file() -> Option<std::path::PathBuf> {
    Some(std::env::home_dir()?.join(".brisance_history"))
}

impl Completer for Words {
    type Candidate = String;

    fn complete(&self, line: &str, end: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = line[..end].rsplit([' ', '"', '{']).next().unwrap_or_default();
        let start = end - typed.len();
        let known: Vec<&str> = if line[..start].trim().is_empty() {
            self.commands.clone()
        } else {
            self.names.iter().map(String::as_str).collect()
        };
        Ok((
            start,
            known
                .into_iter()
                .filter(|word| word.to_lowercase().starts_with(&typed.to_lowercase()))
                .map(str::to_owned)
                .collect(),
        ))
    }
}

impl rustyline::hint::Hinter for Words {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Words {}

impl rustyline::validate::Validator for Words {}

impl Helper for Words {}
