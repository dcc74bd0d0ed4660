//! Gothic's model scripts: `.mds` files.

mod statements;

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::sdl::{parse_german_number, parse_number};
use brisance_rules::source::{Diagnostics, File, Text, decimal_comma, decode_western, did_you_mean};
use brisance_rules::vocabulary::{Argument, Cue, Event};

use self::statements::{ALWAYS_COUNTED, KEYWORDS, Statement, Token};
use crate::model::{Clip, Entry, ItemAction, Marker, MarkerAction, ModelScript};

const USUAL_RATE: f64 = 25.0;
/// Of a clip that goes on to the end of a source file, whose length the script doesn't give.
const ASSUMED_FRAMES: f64 = 25.0;
const MAX_BLOWS: usize = 32;
const TAGS: &str = "DEF_CREATE_ITEM DEF_INSERT_ITEM DEF_REMOVE_ITEM DEF_DESTROY_ITEM DEF_PLACE_ITEM DEF_EXCHANGE_ITEM \
    DEF_SWAPMESH DEF_FIGHTMODE DEF_PLACE_MUNITION DEF_REMOVE_MUNITION DEF_DRAWSOUND DEF_UNDRAWSOUND DEF_DRAWTORCH DEF_INV_TORCH \
    DEF_DROP_TORCH DEF_HIT_LIMB DEF_HIT_DIR DEF_DAM_MULTIPLY DEF_PAR_FRAME DEF_OPT_FRAME DEF_HIT_END DEF_WINDOW";

pub struct Reading {
    pub script: ModelScript,
    /// Statements by keyword.
    pub counts: Vec<(&'static str, usize)>,
}

/// Where a clip lies in its source file.
#[derive(Clone, Copy)]
struct Frames {
    first: f64,
    last: f64,
    rate: f64,
    is_reversed: bool,
}

pub fn read(file: &File, name: String, bytes: &[u8], diagnostics: &mut Diagnostics) -> Reading {
    let text = Text::new(file.clone(), name, &decode_western(bytes));
    diagnostics.extend(text.odd_characters());
    let statements = statements::read(&text, diagnostics);
    if statements.is_empty() {
        diagnostics.push(
            brisance_rules::source::Diagnostic::error("bad-syntax", "this is no model script").at(text.place(0..0)),
        );
    }
    let of_model: Vec<_> = statements.iter().filter(|statement| statement.keyword == "modeltag").collect();
    let (mut script, is_event) = (ModelScript::default(), |statement: &Statement| statement.keyword.starts_with('*'));
    let listed: Vec<_> = statements
        .iter()
        .filter(|statement| {
            is_event(statement) || statement.keyword.starts_with("ani") && statement.keyword != "anienum"
        })
        .collect();
    // An event belongs to the animation before it, whatever the braces say.
    for group in listed.chunk_by(|_, next| is_event(next)) {
        let events: Vec<_> = of_model.iter().chain(&group[1..]).copied().collect();
        match entry(group[0], &events, diagnostics) {
            Some((name, entry)) => _ = script.entries.insert(name, entry),
            None if is_event(group[0]) => {
                diagnostics.push(group[0].warning("bad-syntax", "this event follows no animation"))
            }
            None => diagnostics.push(
                group[0]
                    .warning("unknown-meaning", format!("this `{}` can't be used, so it is skipped", group[0].keyword)),
            ),
        }
    }
    let count = |keyword| statements.iter().filter(|statement| statement.keyword == keyword).count();
    let counts = KEYWORDS[..KEYWORDS.len() - 3].iter().map(|&keyword| (keyword, count(keyword))).enumerate();
    Reading {
        script,
        counts: counts
            .filter(|&(index, (_, count))| index < ALWAYS_COUNTED || count > 0)
            .map(|(_, count)| count)
            .collect(),
    }
}

fn entry(head: &Statement, events: &[&Statement], diagnostics: &mut Diagnostics) -> Option<(Symbol, Entry)> {
    let strings: Vec<_> = head.strings().collect();
    let name = Symbol::new(strings.first()?);
    if let Some(hint) = head.words().find_map(decimal_comma) {
        diagnostics.push(head.warning("bad-argument", hint));
    }
    let numbers_after = |index| head.words_after(index).filter_map(parse_number).collect::<Vec<_>>();
    let mut clip = Clip {
        name,
        layer: Some(numbers_after(0).first().map_or(1, |&layer| layer as i32)),
        next: strings.get(1).filter(|next| !next.is_empty()).map(|&next| next.into()),
        waits: head.words_after(1).any(|flags| parse_number(flags).is_none() && flags.contains(['E', 'e'])),
        ..Clip::default()
    };
    let is_reversed = head.words_after(2).any(|word| word.eq_ignore_ascii_case("r"));
    let mut frames = Frames { first: 0.0, last: f64::MAX, rate: USUAL_RATE, is_reversed: false };
    let original = match head.keyword {
        "anidisable" => return Some((name, Entry::Disabled)),
        "anialias" => Some(Symbol::new(strings.get(2)?)),
        // Its parts are alike in length, and differ only in where they aim.
        "anicomb" => Some(Symbol::new(&format!("{}1", strings.get(2)?))),
        "aniblend" => {
            frames.last = (numbers_after(1).first().copied().unwrap_or_default() * USUAL_RATE - 1.0).clamp(0.0, 1e6);
            None
        }
        "ani" => {
            let &[first, last] = numbers_after(2).first_chunk()?;
            let latest_event =
                events.iter().filter_map(|event| event.frame()).fold(first + ASSUMED_FRAMES - 1.0, f64::max);
            let rate =
                option(head, "fps", diagnostics).filter(|&rate| rate > 0.0).unwrap_or(USUAL_RATE).clamp(1e-3, 1e3);
            frames = Frames { first, last: if last < 0.0 { latest_event } else { last }.max(first), rate, is_reversed };
            None
        }
        _ => return None,
    };
    clip.length = (frames.last - frames.first + 1.0) / frames.rate;
    if ["parade", "parry"].iter().any(|word| name.folded().contains(word)) {
        clip.melee.guard = Some([0.0, f64::INFINITY]);
    }
    events.iter().for_each(|event| add_event(&mut clip, event, frames, diagnostics));
    clip.markers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let clip = Arc::new(clip);
    Some((
        name,
        original.map_or(Entry::Clip(clip.clone()), |original| Entry::Alias { own: clip, original, is_reversed }),
    ))
}

/// The number in `KEY:N`.
fn option(statement: &Statement, wanted: &str, diagnostics: &mut Diagnostics) -> Option<f64> {
    let mut found = None;
    for (key, value) in statement.words_after(2).filter_map(|word| word.split_once(':')) {
        match &*key.to_lowercase() {
            key if key == wanted => found = parse_german_number(value),
            "cvs" => {}
            _ => diagnostics.push(statement.warning("unknown-meaning", format!("the option `{key}` is skipped"))),
        }
    }
    found
}

impl Statement<'_> {
    fn frame(&self) -> Option<f64> {
        self.tokens.first().and_then(|token| if let Token::Bare(word) = token { parse_number(word) } else { None })
    }
}

fn add_event(clip: &mut Clip, event: &Statement, frames: Frames, diagnostics: &mut Diagnostics) {
    let frame = event.frame().unwrap_or_default().clamp(frames.first, frames.last);
    let time = if frames.is_reversed { frames.last - frame } else { frame - frames.first } / frames.rate;
    let name = match event.keyword {
        "*eventtag" | "modeltag" => return add_tag(clip, event, time, frames.rate, diagnostics),
        "*eventsfx" => "sfx",
        "*eventsfxgrnd" => "sfx_ground",
        "*eventpfx" => "pfx",
        "*eventpfxstop" => "pfx_stop",
        "*eventmmstartani" => "morph",
        "*eventcamtremor" => "tremor",
        "*eventswapmesh" => "swap_mesh",
        other => return diagnostics.push(event.warning("unknown-meaning", format!("`{other}` is skipped"))),
    };
    let argument = |token: &Token| match *token {
        Token::Bare(word) if let Some(number) = parse_number(word) => Argument::Number(number),
        Token::Bare(text) | Token::Quoted(text) => Argument::Text(Symbol::new(text).as_str()),
    };
    let cue =
        Cue { name, args: event.tokens.iter().skip(usize::from(event.frame().is_some())).map(argument).collect() };
    clip.markers.push((time, marker(MarkerAction::Cue(cue), event.strings().next().unwrap_or(name), Some(name))));
}

fn marker(action: MarkerAction, event: &str, name: Option<&str>) -> Marker {
    Marker { action, event: Event::built_in(&["animation_event", event]), name: name.map(Symbol::new) }
}

fn add_tag(clip: &mut Clip, event: &Statement, time: f64, rate: f64, diagnostics: &mut Diagnostics) {
    use ItemAction::*;

    let Some(tag) = event.strings().next() else {
        return diagnostics.push(event.warning("bad-argument", "this tag lacks its name"));
    };
    let params: Vec<_> = event.strings().skip(1).map(Symbol::new).collect();
    let param = |index: usize| params.get(index).copied().unwrap_or_default();
    let numbers = || params.iter().flat_map(|text| text.as_str().split_whitespace()).filter_map(parse_german_number);
    // Unlike an event's own frame, these count from the clip's start.
    let times: Vec<_> = numbers().take(2 * MAX_BLOWS).map(|frame| (frame / rate).clamp(0.0, clip.length)).collect();
    let mut for_each_blow = |action: fn(usize) -> MarkerAction| {
        clip.markers.extend(
            times.iter().take(MAX_BLOWS).enumerate().map(|(blow, &time)| (time, marker(action(blow), tag, None))),
        )
    };
    let (slot, item) = (param(0), param(1));
    let (action, needs) = match &*tag.to_uppercase() {
        "DEF_OPT_FRAME" => return for_each_blow(MarkerAction::Blow),
        "DEF_HIT_END" => return for_each_blow(MarkerAction::ComboEnd),
        "DEF_WINDOW" => return clip.melee.windows = times.as_chunks().0.to_vec(),
        "DEF_HIT_LIMB" => return clip.melee.limbs = params.iter().copied().filter(|limb| !limb.is_empty()).collect(),
        "DEF_HIT_DIR" | "DEF_DIR" => return clip.melee.directions = param(0),
        "DEF_DAM_MULTIPLY" | "DEF_DAM_MULTIPLIER" => {
            return clip.melee.factor = numbers().next().map(|factor| factor.clamp(0.0, 1e6) as f32);
        }
        "DEF_PAR_FRAME" => {
            return clip.melee.guard =
                Some(times.first_chunk().copied().filter(|&ends| ends != [0.0; 2]).unwrap_or([0.0, f64::INFINITY]));
        }
        "DEF_CREATE_ITEM" => (Some(Create { slot, item }), 2),
        "DEF_INSERT_ITEM" => (Some(Insert(slot)), 1),
        "DEF_REMOVE_ITEM" => (Some(Remove), 0),
        "DEF_DESTROY_ITEM" | "DEF_PLACE_ITEM" => (Some(Destroy), 0),
        "DEF_EXCHANGE_ITEM" => (Some(Exchange { slot, item }), 2),
        "DEF_SWAPMESH" => (Some(Swap(slot, item)), 2),
        "DEF_FIGHTMODE" => (Some(FightMode(param(0))), 0),
        "DEF_PLACE_MUNITION" => (Some(PlaceMunition(slot)), 1),
        "DEF_REMOVE_MUNITION" => (Some(RemoveMunition), 0),
        "DEF_DRAWSOUND" => (Some(DrawSound { draws: true }), 0),
        "DEF_UNDRAWSOUND" => (Some(DrawSound { draws: false }), 0),
        "DEF_INV_TORCH" => (Some(PutTorchAway { drops: false }), 0),
        "DEF_DROP_TORCH" => (Some(PutTorchAway { drops: true }), 0),
        "DEF_DRAWTORCH" => (None, 0),
        _ => {
            let warning =
                event.warning("unknown-tag", format!("the tag \"{tag}\" is unknown, so it only reaches the rules"));
            diagnostics.push(warning.help(did_you_mean(tag, TAGS.split(' '))));
            (None, 0)
        }
    };
    let is_whole = (0..needs).all(|index| !param(index).is_empty());
    if !is_whole {
        diagnostics.push(
            event.warning("bad-argument", format!("`{tag}` lacks a slot or an item, so it only reaches the rules")),
        );
    }
    let action = action.filter(|_| is_whole).map_or(MarkerAction::Nothing, MarkerAction::Item);
    clip.markers.push((time, marker(action, tag, params.first().map(|param| param.as_str()))));
}
