//! Bytes to text, for files as editors really save them.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// Decodes a file of the Men of War games, and makes every line end a `\n`. A doubt is settled in favour of cp1251.
pub fn decode(bytes: &[u8]) -> String {
    decode_from(b"ru", bytes)
}

/// The same for the formats of the German games, in favour of cp1252.
pub fn decode_western(bytes: &[u8]) -> String {
    decode_from(b"de", bytes)
}

fn decode_from(country: &[u8], bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // A byte order mark overrules the guess.
    let (text, ..) = detector.guess(Some(country), Utf8Detection::Allow).decode(bytes);
    if text.contains('\r') {
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    }
}
