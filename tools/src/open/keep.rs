//! Writing turned knobs into a scenario, so that it gives their answers by itself.

use brisance::study::knobs;
use brisance::study::paste::{Paste, paste};
use brisance_rules::sdl::parse_number;
use brisance_rules::source::File;
use serde_json::{Value, json};

use super::edit::{Patch, addition, extension, patched};
use super::outline::Item;
use super::things::{self, offset_of};
use super::workspace::{Sheet, Workspace};
use crate::options::{Setting, is_same_knob};
use crate::output::Failure;
use crate::tune::advice;

/// Returns the new text, the knobs that it can't hold, and how to keep those.
pub fn knobs(workspace: &Workspace, mut sheet: Sheet) -> Result<Value, Failure> {
    let (mut left, mut hints) = (Vec::new(), Vec::new());
    for setting in std::mem::take(&mut sheet.knobs) {
        let paste = paste(&workspace.load(&Sheet { knobs: vec![setting.clone()], ..sheet.clone() })?, &setting.0);
        let kept = patch(&sheet, &setting, &paste)?
            .map(|patch| Sheet { text: patched(&sheet.text, [patch]), ..sheet.clone() });
        match kept.filter(|kept| has_setting(workspace, kept, &setting, matches!(paste, Paste::Block(_)))) {
            Some(kept) => sheet = kept,
            None => {
                hints.push(advice(&paste, &setting.0, &setting.1));
                left.push(setting);
            }
        }
    }
    Ok(json!({"text": sheet.text, "knobs": left, "advice": hints}))
}

/// `None` if the value stands in another file.
fn patch(Sheet { path, text, .. }: &Sheet, (name, value): &Setting, paste: &Paste) -> Result<Option<Patch>, Failure> {
    let whole = Item::of(text)?;
    let scenario = whole.scenario()?;
    let set = |block: &Item, key: &str| match block.child(key).map(Item::rest) {
        Some([old]) => Some((old.range.clone(), value.clone())),
        _ => None,
    };
    let is_named = |item: &Item, name: &str| item.rest().first().is_some_and(|own| own.text.eq_ignore_ascii_case(name));
    let mut defines = whole.children.iter().chain(&scenario.children).filter(|item| item.starts_with(&["define"]));
    if let Some([_, body]) = defines.rfind(|define| is_named(define, name)).map(Item::rest) {
        return Ok(Some((body.range.clone(), value.clone())));
    }
    Ok(match (paste, name.rsplit_once('.')) {
        (Paste::Line { text: line, .. }, _) if ["blast_model", "corner_factor"].contains(&&**name) => {
            set(scenario, name).or_else(|| Some(addition(text, scenario, line)))
        }
        (_, Some((placed, joint @ ("turret" | "gun")))) => {
            let placement = things::all(scenario).into_iter().find(|thing| is_named(thing.block, placed));
            placement.map(|own| {
                set(own.block, joint).unwrap_or_else(|| extension(own.block, &format!("{{{joint} {value}}}")))
            })
        }
        (Paste::Block(block), _) => {
            let is_repeated = |line: &&str| *line == "{library}" && scenario.child("library").is_some();
            Some(addition(
                text,
                scenario,
                &block.lines().filter(|line| !is_repeated(line)).collect::<Vec<_>>().join("\n"),
            ))
        }
        (Paste::Line { text: line, place: Some(place) }, Some((_, figure)))
            if *place.address() == File::Disk(path.clone()) =>
        {
            let block = whole.block_at(offset_of(place));
            Some(match block.rest() {
                [old] if block.starts_with(&[figure]) => (old.range.clone(), value.clone()),
                _ => extension(block, line),
            })
        }
        _ => None,
    })
}

/// Something later in the text may overrule what was written. A knob that isn't listed can't be checked for that.
fn has_setting(workspace: &Workspace, sheet: &Sheet, (name, value): &Setting, is_trusted: bool) -> bool {
    let as_read = |text: &str| parse_number(text).map(|number| number as f32).ok_or_else(|| text.to_lowercase());
    workspace.load(sheet).is_ok_and(|scenario| {
        let entry = knobs::list(&scenario).into_iter().find(|entry| is_same_knob(&entry.name, name));
        entry.map_or(is_trusted, |entry| as_read(&entry.value) == as_read(value))
    })
}
