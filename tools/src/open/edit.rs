//! Changing a scenario's text in place. Each edit replaces the fewest bytes that it can, so comments, macros and layout stay.

use std::ops::Range;

use brisance_rules::sdl::{TokenKind, scan};
use serde::{Deserialize, Serialize};

use super::outline::Item;
use super::things::{self, STEPS, Thing};
use crate::output::{Failure, trimmed};

const QUESTIONS: [&str; 3] = ["expect", "outcome", "measure"];
/// A new charge lies so high above the point that it is put on, in metres.
const CHARGE_HEIGHT: f64 = 0.2;

#[derive(Deserialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
pub enum Edit {
    Place {
        kind: String,
        position: [f64; 3],
    },
    /// With no round, it is a bare charge.
    Charge {
        round: Option<String>,
        ammo: Option<String>,
        position: [f64; 3],
    },
    Move {
        thing: usize,
        by: [f64; 3],
    },
    Turn {
        thing: usize,
        by: f64,
    },
    /// Sets the number after a word of a charge, or of its step.
    Set {
        thing: usize,
        word: String,
        value: f64,
    },
    Remove {
        thing: usize,
    },
}

#[derive(Serialize)]
pub struct Edited {
    text: String,
    /// The index of the thing that it has added.
    added: Option<usize>,
}

/// Bytes, and what takes their place.
pub type Patch = (Range<usize>, String);

pub fn apply(text: &str, edit: &Edit) -> Result<Edited, Failure> {
    let whole = Item::of(text)?;
    let scenario = whole.scenario()?;
    let things = things::all(scenario);
    let thing = |index: &usize| things.get(*index).ok_or_else(|| Failure::call("the text no longer has that thing"));
    let patches = match edit {
        Edit::Place { kind, position } => vec![addition(text, scenario, &placement(scenario, kind, *position))],
        Edit::Charge { round, ammo, position: [x, y, z] } => {
            let what = round.as_ref().map(|round| format!("detonate {}", round_words(round, ammo.as_deref())));
            let what = what.unwrap_or_else(|| "blast c4 1 r0 2 r1 8".to_owned());
            let step = format!("{{at 0.5 {{{what} position {}}}}}", spelt_point([*x, *y, z + CHARGE_HEIGHT]));
            vec![addition(text, scenario, &step)]
        }
        Edit::Move { thing: index, by } => shifts(text, thing(index)?, "position", *by)?,
        Edit::Turn { thing: index, by } => shifts(text, thing(index)?, "rotation", [*by, 0.0, 0.0])?,
        Edit::Set { thing: index, word, value } => vec![setting(thing(index)?, word, *value)?],
        Edit::Remove { thing: index } => vec![removal(text, thing(index)?)],
    };
    let is_new = matches!(edit, Edit::Place { .. } | Edit::Charge { .. });
    let added = is_new.then(|| things.iter().filter(|thing| thing.block.range.start < patches[0].0.start).count());
    Ok(Edited { text: patched(text, patches), added })
}

/// `patches` are in the order of the text.
pub fn patched(text: &str, patches: impl IntoIterator<Item = Patch>) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for (range, new) in patches {
        result.extend([&text[done..range.start], &new]);
        done = range.end;
    }
    result + &text[done..]
}

pub fn round_words(weapon: &str, ammo: Option<&str>) -> String {
    format!("\"{weapon}\"{}", ammo.map(|ammo| format!(" ammo \"{ammo}\"")).unwrap_or_default())
}

/// To the millimetre.
pub fn spelt_point(point: [f64; 3]) -> String {
    point.map(|coordinate| trimmed(coordinate, 3)).join(" ")
}

fn placement(scenario: &Item, kind: &str, position: [f64; 3]) -> String {
    let things = things::all(scenario);
    let names: Vec<_> = things.iter().filter_map(|thing| thing.block.rest().first()).map(|name| name.text).collect();
    // `NAME_2` may be a copy that a `repeat` makes, so the number follows with no line.
    let candidates = (1..).map(|number| if number == 1 { kind.to_owned() } else { format!("{kind}{number}") });
    let mut free = candidates.filter(|name| !names.iter().any(|taken| taken.eq_ignore_ascii_case(name)));
    let has_relief = scenario.child("dig").is_some()
        || scenario.child("ground").is_some_and(|ground| !ground.rest().iter().any(|word| word.is_word("none")));
    let on_ground = if has_relief { " {on_ground}" } else { "" };
    format!(
        "{{place \"{}\" \"{kind}\" {{position {}}}{on_ground}}}",
        free.next().unwrap_or_default(),
        spelt_point(position)
    )
}

/// Puts a block on a line of its own, where a reader expects it: definitions, placements, steps, questions.
pub fn addition(text: &str, scenario: &Item, block: &str) -> Patch {
    let rank =
        |item: &Item| [&["place", "layer"][..], &STEPS, &QUESTIONS].iter().position(|keys| item.starts_with(keys));
    let own = Item::of(block).ok().and_then(|whole| rank(whole.children.first()?));
    let before = scenario.children.iter().rfind(|item| rank(item) <= own).unwrap_or(&scenario.children[0]);
    let rest_of_line = text[before.range.end..].split('\n').next().unwrap_or_default();
    let at = before.range.end + if rest_of_line.trim_start().starts_with(';') { rest_of_line.len() } else { 0 };
    let indent = Some(indent_at(text, before.range.start)).filter(|indent| !indent.is_empty()).unwrap_or("  ");
    let gap = if rank(before) == own { "" } else { "\n" };
    (at..at, gap.to_owned() + &block.lines().map(|line| format!("\n{indent}{line}")).collect::<String>())
}

/// Puts an item at the end of a block.
pub fn extension(block: &Item, item: &str) -> Patch {
    let end = block.children.last().map_or(block.range.start + 1, |last| last.range.end);
    (end..end, format!(" {item}"))
}

fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[text[..offset].rfind('\n').map_or(0, |end| end + 1)..offset];
    &line[..line.len() - line.trim_start().len()]
}

fn shifts(text: &str, thing: &Thing, key: &str, by: [f64; 3]) -> Result<Vec<Patch>, Failure> {
    let is_call = |item: &Item| item.kind == TokenKind::OpenParen;
    let numbers = match thing.step {
        Some(_) => thing.block.after(key),
        None if let Some(written) = thing.block.child(key) => written.rest(),
        // A macro among its blocks may give it one, which a new one would overrule.
        None if thing.block.children.iter().skip(3).any(is_call) => &[],
        None => return Ok(vec![extension(thing.block, &format!("{{{key} {}}}", spelt_point(by)))]),
    };
    if numbers.len() != 3 {
        return Err(Failure::call(format!("its {key} comes from a macro, so change it in the text")));
    }
    Ok(numbers.iter().zip(by).filter(|&(_, by)| by != 0.0).map(|(number, by)| shift(text, number, by)).collect())
}

/// A macro's call stays, so that its knob still moves the thing.
fn shift(text: &str, item: &Item, by: f64) -> Patch {
    let new = match (item.number(), item.rest()) {
        (Some(number), _) => trimmed(number + by, 4),
        (_, [_, offset]) if item.starts_with(&["+"]) && offset.number().is_some() => return shift(text, offset, by),
        _ => format!("(+ {} {})", &text[item.range.clone()], trimmed(by, 4)),
    };
    (item.range.clone(), new)
}

fn setting(thing: &Thing, word: &str, value: f64) -> Result<Patch, Failure> {
    let holder = thing.step.filter(|step| step.starts_with(&[word])).unwrap_or(thing.block);
    match holder.after(word) {
        [number, ..] if number.number().is_some() => Ok((number.range.clone(), value.to_string())),
        _ => Err(Failure::call(format!("its `{word}` comes from a macro, so turn that knob under Tune"))),
    }
}

/// The comments in it stay. A step goes with its last action.
fn removal(text: &str, thing: &Thing) -> Patch {
    let is_action = |item: &&Item| !item.children.is_empty() && !item.starts_with(&["until"]);
    let is_spent = |step: &&Item| step.children.iter().skip(2).filter(is_action).count() == 1;
    let range = thing.step.filter(is_spent).unwrap_or(thing.block).range.clone();
    let (own, indent) = (&text[range.clone()], indent_at(text, range.start));
    let tokens = scan(own);
    let gaps = tokens.array_windows().map(|[(.., a), (.., b)]| own[a.end..b.start].trim());
    let comments: String = gaps.filter(|gap| gap.contains([';', '#'])).map(|gap| format!("{gap}\n{indent}")).collect();

    let (before, after) = (&text[..range.start], &text[range.end..]);
    let ends_line = after.split('\n').next().is_some_and(|rest| rest.trim().is_empty());
    let start = match before.trim_end_matches([' ', '\t']) {
        _ if !comments.is_empty() => return (range, if ends_line { comments.trim_end().to_owned() } else { comments }),
        // A closing brace may join the line before, unless a comment would swallow it there.
        _ if after.starts_with('}') && before.trim_end().lines().last().is_some_and(|line| !line.contains(';')) => {
            before.trim_end().len()
        }
        kept if kept.ends_with('\n') => {
            if ends_line {
                kept.len() - 1
            } else {
                range.start
            }
        }
        kept => kept.len(),
    };
    (start..range.end, String::new())
}
