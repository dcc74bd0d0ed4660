//! Characters that look like others, or like nothing. They come with text that is pasted from a page or a document.

use super::{Diagnostic, Place};

/// The name of a character that can't be seen.
pub fn invisible_name(character: char) -> Option<&'static str> {
    Some(match character {
        '\u{ad}' => "soft hyphen",
        '\u{200b}' => "zero-width space",
        '\u{200c}' => "zero-width non-joiner",
        '\u{200d}' => "zero-width joiner",
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => "direction mark",
        '\u{2060}' => "word joiner",
        '\u{feff}' => "byte order mark",
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{2061}'..='\u{2064}' | '\u{3164}' | '\u{ffa0}' => {
            "filler"
        }
        _ => return None,
    })
}

fn dash_name(character: char) -> Option<&'static str> {
    Some(match character {
        '\u{2212}' => "minus sign",
        '\u{2010}' | '\u{2011}' => "hyphen",
        '\u{2012}' => "figure dash",
        '\u{2013}' => "en dash",
        '\u{2014}' | '\u{2015}' => "em dash",
        '\u{fe63}' | '\u{ff0d}' => "wide hyphen",
        _ => return None,
    })
}

/// `text` as its author saw it: with plain minuses, and without what is invisible.
pub fn as_seen(text: &str) -> String {
    let visible = text.chars().filter(|&character| invisible_name(character).is_none());
    visible.map(|character| if dash_name(character).is_some() { '-' } else { character }).collect()
}

/// Names the first character of `text` that isn't what it seems. A dash between spaces or after a letter is meant as one.
pub fn odd_character(text: &str) -> Option<String> {
    if text.is_ascii() {
        return None;
    }
    text.char_indices().find_map(|(at, character)| {
        let code = format!("U+{:04X}", u32::from(character));
        if let Some(name) = invisible_name(character) {
            return Some(format!("an invisible character ({code}, {name}): delete it"));
        }
        let name = dash_name(character)?;
        let next = text[at + character.len_utf8()..].chars().next();
        let is_sign = character == '\u{2212}' || next.is_none_or(|next| !next.is_whitespace());
        is_sign.then(|| format!("a typographic minus ({code}, {name}): type `-` in its place"))
    })
}

/// A warning if `text`, which is no SDL, has an invisible character or a number with a typographic minus.
pub fn odd_character_in(text: &str, place: &Place) -> Option<Diagnostic> {
    if text.is_ascii() {
        return None;
    }
    let is_suspect = |word: &&str| {
        let is_negative = word.starts_with(|first| dash_name(first).is_some()) && as_seen(word).parse::<f64>().is_ok();
        is_negative || word.contains(|character| invisible_name(character).is_some())
    };
    let word =
        text.split(|character: char| character.is_whitespace() || "\"'<>(),;=".contains(character)).find(is_suspect)?;
    let message = format!("`{}` is written with {}", as_seen(word), odd_character(word)?);
    Some(Diagnostic::warning("odd-character", message).at(place.clone()))
}
