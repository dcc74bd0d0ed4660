//! Completion, hover, definitions and references.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use brisance_rules::source::{File, real};
use lsp_types::*;

use super::syntax::{Document, Slot};
use super::workspace::has_ending;
use super::{Server, words};

impl Server {
    /// It, and all text that is read with it.
    fn relatives(&self, path: &Path) -> Vec<PathBuf> {
        let read = self.analyses.get(path).into_iter().flat_map(|analysis| &analysis.files);
        let others = read.filter(|&other| {
            other != path && other.is_file() && !has_ending(other, &["pak", "vol", "png", "zen", "mds", "pmd"])
        });
        [path.to_owned()].into_iter().chain(others.cloned()).collect()
    }

    pub(super) fn complete(&self, path: &Path, position: Position) -> Vec<CompletionItem> {
        let text = self.workspace.text(path);
        let document = Document::new(&text);
        let (defining, kind) = match document.slot_at(document.offset(position)) {
            Slot::Macro { is_defined: false } => (Slot::Macro { is_defined: true }, CompletionItemKind::FUNCTION),
            Slot::OwnEvent { .. } => (Slot::OwnEvent { is_defined: true }, CompletionItemKind::EVENT),
            Slot::Head => return words::heads(&document.enclosing(document.offset(position))),
            slot => return words::entries(slot).into_iter().map(words::Entry::completion).collect(),
        };
        let mut names = BTreeSet::new();
        for text in self.relatives(path).iter().map(|file| self.workspace.text(file)) {
            names.extend(
                Document::new(&text)
                    .names()
                    .filter(|&(name, _, slot)| slot == defining && !name.is_empty())
                    .map(|(name, ..)| name.to_owned()),
            );
        }
        names.into_iter().map(|label| CompletionItem { label, kind: Some(kind), ..CompletionItem::default() }).collect()
    }

    pub(super) fn hover(&self, path: &Path, position: Position) -> Option<Hover> {
        const LINES_SHOWN: usize = 12;

        let text = self.workspace.text(path);
        let document = Document::new(&text);
        let (name, range, slot) = document.name_at(document.offset(position))?;
        let value = match slot {
            Slot::Macro { is_defined: false } | Slot::OwnEvent { is_defined: false } => {
                let definition = self.find(path, position, [true, false]).into_iter().next()?;
                let text = self.workspace.text(&super::path_of(definition.uri.as_str())?);
                let defining = Document::new(&text);
                let lines = defining.bracket_at(defining.offset(definition.range.start)).lines().take(LINES_SHOWN);
                format!("```\n{}\n```", lines.collect::<Vec<_>>().join("\n"))
            }
            _ => words::entries(slot).iter().find(|entry| entry.name.eq_ignore_ascii_case(name))?.markdown(),
        };
        Some(Hover {
            contents: HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value }),
            range: Some(document.range(&range)),
        })
    }

    /// Where what is named at `position` is defined, and where it is used, as far as each is wanted.
    pub(super) fn find(&self, path: &Path, position: Position, [definitions, uses]: [bool; 2]) -> Vec<Location> {
        let (text, relatives) = (self.workspace.text(path), self.relatives(path));
        let document = Document::new(&text);
        let Some((name, _, slot)) = document.name_at(document.offset(position)) else { return Vec::new() };
        let target = (slot == Slot::Include).then(|| included(path, name, &relatives)).flatten();
        let of_file = target
            .iter()
            .filter(|_| definitions)
            .filter_map(|target| Some(Location::new(self.uri(target)?, Range::default())));
        let mut found: Vec<_> = of_file.collect();
        for file in &relatives {
            let is_meant = |other: &str, own| match (slot, own) {
                // Only the names of macros mind their case.
                (Slot::Macro { .. }, Slot::Macro { is_defined }) => {
                    other == name && if is_defined { definitions } else { uses }
                }
                (Slot::OwnEvent { .. }, Slot::OwnEvent { is_defined }) => {
                    other.to_lowercase() == name.to_lowercase() && if is_defined { definitions } else { uses }
                }
                (Slot::Include, Slot::Include) => {
                    uses && target.is_some() && included(file, other, &relatives) == target
                }
                _ => false,
            };
            let text = self.workspace.text(file);
            let document = Document::new(&text);
            let meant = document.names().filter(|&(other, _, own)| is_meant(other, own));
            found
                .extend(meant.filter_map(|(_, range, _)| Some(Location::new(self.uri(file)?, document.range(&range)))));
        }
        found
    }
}

/// It lies beside the file that names it, or else in some other layer of the resources.
fn included(from: &Path, name: &str, read: &[PathBuf]) -> Option<PathBuf> {
    let tail = format!("/{}", name.to_lowercase().replace('\\', "/").trim_start_matches(['.', '/']));
    let elsewhere =
        || read.iter().find(|file| file.to_string_lossy().to_lowercase().replace('\\', "/").ends_with(&tail)).cloned();
    Some(real(&File::path_beside(from, name)))
        .filter(|beside| beside.is_file() && !name.starts_with(['/', '\\']))
        .or_else(elsewhere)
}
