//! States: folders with a `state.cfg`, which has a message on each line.

use std::sync::Arc;

use brisance_rules::Message;
use brisance_rules::source::{Diagnostic, Diagnostics, File, Place, Text, decode};

use crate::formats::Catalog;

const FILE_NAME: &str = "state.cfg";

/// Reads those among `files`, each as the state of its folder's name. Returns how many there were.
pub fn read_states(files: Vec<File>, catalog: &mut Catalog, diagnostics: &mut Diagnostics) -> usize {
    let mut count = 0;
    for file in files {
        let name = file.name(&catalog.reader().resources);
        let mut parts = name.rsplit(['/', '\\']);
        if let Some(folder) = parts.next().filter(|last| last.eq_ignore_ascii_case(FILE_NAME)).and(parts.next()) {
            let messages = read_state(&file, catalog, diagnostics);
            catalog.states.insert(folder.into(), messages);
            count += 1;
        }
    }
    count
}

pub fn read_state(file: &File, catalog: &Catalog, diagnostics: &mut Diagnostics) -> Vec<(Arc<Message>, Place)> {
    let Some(bytes) = diagnostics.accept(catalog.bytes(file)) else { return Vec::new() };
    let text = Text::new(file.clone(), file.name(&catalog.reader().resources), &decode(&bytes));
    diagnostics.extend(text.odd_characters());
    let lines = text.lines().map(|(line, place)| (without_comment(line), place)).filter(|(line, _)| !line.is_empty());
    let messages = lines.filter_map(|(line, place)| {
        let message = Message::parse(&line.replace(['“', '”', '„'], "\"").replace(['‘', '’'], "'"));
        Some((
            Arc::new(
                diagnostics.accept(message.map_err(|why| Diagnostic::error("bad-message", why).at(place.clone())))?,
            ),
            place,
        ))
    });
    messages.collect()
}

fn without_comment(line: &str) -> &str {
    let is_unquoted =
        |&(at, _): &(usize, _)| ['\'', '"'].iter().all(|&quote| line[..at].matches(quote).count().is_multiple_of(2));
    line.match_indices('#').find(is_unquoted).map_or(line, |(at, _)| line[..at].trim_end())
}
