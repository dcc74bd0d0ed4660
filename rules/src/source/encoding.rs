//! Bytes to text, for files as editors really save them.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1251, WINDOWS_1252};

/// Decodes UTF-8, UTF-16 or cp1251, and makes every line end a `\n`.
pub fn decode(bytes: &[u8]) -> String {
    decode_with(bytes, WINDOWS_1251)
}

/// The same with cp1252, for the formats of German games.
pub fn decode_western(bytes: &[u8]) -> String {
    decode_with(bytes, WINDOWS_1252)
}

fn decode_with(bytes: &[u8], code_page: &'static Encoding) -> String {
    let text = match Encoding::for_bom(bytes).or_else(|| unmarked_utf16(bytes)) {
        Some((encoding, mark)) => encoding.decode_without_bom_handling(&bytes[mark..]).0,
        None => match std::str::from_utf8(bytes) {
            Ok(text) => text.into(),
            // Mods paste lines between files, so one file may hold both encodings.
            Err(_) => bytes.split_inclusive(|&b| b == b'\n').map(|line| decode_line(line, code_page)).collect(),
        },
    };
    if text.contains('\r') {
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    }
}

fn decode_line(line: &[u8], code_page: &'static Encoding) -> String {
    match std::str::from_utf8(line) {
        Ok(text) => text.to_owned(),
        Err(_) => code_page.decode_without_bom_handling(line).0.into_owned(),
    }
}

/// SDL starts with an ASCII character, so a zero beside it gives UTF-16 away.
fn unmarked_utf16(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    match bytes {
        [1..=127, 0, ..] => Some((UTF_16LE, 0)),
        [0, 1..=127, ..] => Some((UTF_16BE, 0)),
        _ => None,
    }
}
