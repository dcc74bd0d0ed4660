//! Characters that come along when a call is copied from a document, and that look like others or like nothing.

use std::path::Path;

use brisance_rules::source::{as_seen, invisible_name, odd_character};

use crate::output;

fn describe(text: &str) -> Option<String> {
    let special_space = || {
        let space = text.chars().find(|letter| letter.is_whitespace() && !letter.is_ascii())?;
        Some(format!("a special space (U+{:04X}): type a plain one in its place", u32::from(space)))
    };
    Some(format!("`{}` is written with {}", as_seen(text), odd_character(text).or_else(special_space)?))
}

/// For a value that would else be taken as it is, and change nothing. A dash within a name may be meant as one.
pub fn refuse(text: &str) -> Result<String, String> {
    let has_number = text.contains(|letter: char| letter.is_ascii_digit()) && !text.contains(char::is_alphabetic);
    let is_suspect = has_number || text.contains(|letter| invisible_name(letter).is_some());
    match describe(text) {
        Some(description) if is_suspect => Err(description),
        _ => Ok(text.to_owned()),
    }
}

/// When a call has failed, they may be why.
pub fn point_out() {
    let words = std::env::args_os().skip(1).filter(|word| !Path::new(word).exists());
    for description in words.filter_map(|word| describe(&word.to_string_lossy())) {
        output::note(&format!("note: {description}"));
    }
}
