//! The vocabulary, for completion and for hover.

use brisance::study::keys_within;
use brisance_rules::compile::Parameter;
use brisance_rules::vocabulary::{ACTIONS, CONDITIONS, Dialects, EVENTS, Word};
use lsp_types::{CompletionItem, CompletionItemKind, Documentation};

use super::syntax::Slot;

pub struct Entry {
    pub name: &'static str,
    form: String,
    about: &'static str,
    home: Dialects,
}

/// The words that may stand there.
pub fn entries(slot: Slot) -> Vec<Entry> {
    fn of<T>(word: &Word<T>) -> Entry {
        Entry::new(word.name, word.grammar, word.about, word.dialects)
    }

    match slot {
        Slot::Event => {
            EVENTS.iter().map(|event| Entry::new(event.name, event.grammar, event.about, event.dialects)).collect()
        }
        Slot::Condition => CONDITIONS.words.iter().map(of).collect(),
        Slot::Head => {
            let about = "A parameter of a pattern. The last pattern that sets it wins.";
            let parameters =
                Parameter::ALL.map(|parameter| Entry::new(parameter.name(), "N", about, Dialects::CLASSIC));
            let about = "A handler. `overload` hides those of the patterns before it.";
            let handler = Entry::new("on", "EVENT [overload] {..}", about, Dialects::ALL);
            ACTIONS.words.iter().map(of).chain(parameters).chain([handler]).collect()
        }
        _ => Vec::new(),
    }
}

/// What a block may start with. `enclosing` begins with that block itself.
pub fn heads(enclosing: &[String]) -> Vec<CompletionItem> {
    let is_among_actions = enclosing.iter().skip(1).any(|head| ["on", "at", "every"].contains(&head.as_str()))
        || enclosing.iter().skip(1).any(|head| head == "define")
            && enclosing.get(1).is_some_and(|head| ACTIONS.find(head).is_some() && keys_within(head).is_empty());
    let is_of_pattern = |entry: &Entry| entry.name == "on" || Parameter::named(entry.name).is_some();
    let words = entries(Slot::Head).into_iter();
    match enclosing.get(1).map_or("", String::as_str) {
        _ if is_among_actions => words.filter(|entry| !is_of_pattern(entry)).map(Entry::completion).collect(),
        "\"" => words.filter(is_of_pattern).map(Entry::completion).collect(),
        // A macro's body or an included file can be pasted anywhere.
        "" | "define" | "mod" | "if" => words.map(Entry::completion).collect(),
        block => {
            let key = |key: &str| CompletionItem {
                label: key.to_owned(),
                kind: Some(CompletionItemKind::FIELD),
                ..Default::default()
            };
            keys_within(block).into_iter().map(key).collect()
        }
    }
}

impl Entry {
    fn new(name: &'static str, grammar: &str, about: &'static str, home: Dialects) -> Self {
        Self { name, form: format!("{name} {grammar}").trim_end().to_owned(), about, home }
    }

    pub fn markdown(&self) -> String {
        format!("```\n{}\n```\n{}\n\n*{}*", self.form, self.about, self.home)
    }

    pub fn completion(self) -> CompletionItem {
        CompletionItem {
            kind: Some(CompletionItemKind::KEYWORD),
            documentation: Some(Documentation::String(self.about.to_owned())),
            ..CompletionItem::new_simple(self.name.to_owned(), self.form)
        }
    }
}
