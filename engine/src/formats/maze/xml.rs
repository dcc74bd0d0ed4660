//! A maze's XML, as editors save it and as it is pasted from web pages.

use brisance_rules::sdl::parse_german_number;
use brisance_rules::source::{Diagnostic, Diagnostics, Place, Text};

use crate::model::{MAX_LENGTH, Vec3};

const CURLY_QUOTES: [char; 6] = ['“', '”', '„', '‟', '″', '»'];
/// The parser takes some of the thread's stack for each.
const MAX_NESTING: usize = 32;

/// Takes out comments and the declaration, and straightens the quotes round values. Every line stays where it is.
pub fn tidy(text: &str) -> Result<String, &'static str> {
    let (mut tidy, mut rest, mut depth) = (String::new(), text, 0usize);
    while let Some(first) = rest.chars().next() {
        let closers: &[&str] = match () {
            () if ["<!--", "<!–", "<!—"].iter().any(|opener| rest.starts_with(opener)) => &["-->", "–>", "—>"],
            () if rest.starts_with("<?") => &["?>"],
            () => &[],
        };
        let mut ends = rest.match_indices('>').map(|(at, _)| at + 1).take_while(|_| !closers.is_empty());
        if let Some(end) = ends.find(|&end| closers.iter().any(|closer| rest[..end].ends_with(closer))) {
            tidy.extend(rest[..end].matches('\n'));
            rest = &rest[end..];
            continue;
        }
        let opens_value =
            (first == '"' || first == '\'' || CURLY_QUOTES.contains(&first)) && tidy.trim_end().ends_with('=');
        rest = &rest[first.len_utf8()..];
        if opens_value {
            let is_end = |c: char| if first.is_ascii() { c == first } else { c == '"' || CURLY_QUOTES.contains(&c) };
            let (value, after) = rest.split_once(is_end).unwrap_or((rest, ""));
            let quote = if first == '\'' { first } else { '"' };
            tidy.extend([quote].into_iter().chain(value.chars()).chain([quote]));
            rest = after;
            continue;
        }
        depth = match first {
            '<' if !rest.starts_with('/') => depth + 1,
            '/' => depth.saturating_sub(usize::from(rest.starts_with('>') || tidy.ends_with('<'))),
            _ => depth,
        };
        if depth > MAX_NESTING {
            return Err("its elements nest too deeply");
        }
        tidy.push(if first == '\u{a0}' { ' ' } else { first });
    }
    Ok(tidy)
}

/// One element, whose attributes are found in any case.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub node: roxmltree::Node<'a, 'a>,
    pub text: &'a Text,
}

impl<'a> Element<'a> {
    /// Those within it that have that name.
    pub fn all(self, name: &str) -> impl Iterator<Item = Self> {
        let named = self.node.descendants().filter(move |node| node.tag_name().name().eq_ignore_ascii_case(name));
        named.map(move |node| Self { node, ..self })
    }

    fn attribute(self, name: &str) -> Option<roxmltree::Attribute<'a, 'a>> {
        self.node.attributes().find(|attribute| attribute.name().eq_ignore_ascii_case(name))
    }

    pub fn place(self) -> Place {
        let start = self.node.range().start + 1;
        self.text.place(start..start + self.node.tag_name().name().len())
    }

    pub fn place_of(self, name: &str) -> Place {
        self.attribute(name).map_or_else(|| self.place(), |attribute| self.text.place(attribute.range()))
    }

    /// `None` if it is empty.
    pub fn text(self, name: &str) -> Option<&'a str> {
        self.attribute(name).map(|attribute| attribute.value().trim()).filter(|value| !value.is_empty())
    }

    pub fn list(self, name: &str) -> impl Iterator<Item = &'a str> {
        self.text(name).unwrap_or_default().split(',').map(str::trim).filter(|entry| !entry.is_empty())
    }

    pub fn is_true(self, name: &str) -> bool {
        self.text(name).is_some_and(|value| value.eq_ignore_ascii_case("true") || value == "1")
    }

    pub fn number(self, name: &str, diagnostics: &mut Diagnostics) -> Option<f32> {
        let written = self.text(name)?;
        let number = parse_german_number(&written.replace(['–', '−'], "-")).map(|number| number as f32);
        let fault = match number {
            None => Diagnostic::error("bad-argument", format!("`{name}` takes a number, not \"{written}\"")),
            Some(number) if number.abs() > MAX_LENGTH => {
                Diagnostic::error("limit", format!("`{name}` must stay within 100,000"))
            }
            Some(number) if written.contains(',') => {
                Diagnostic::warning("decimal-comma", format!("`{name}` has a decimal comma, and is read as {number}"))
            }
            Some(_) => return number,
        };
        let is_usable = !fault.is_error();
        diagnostics.push(fault.at(self.place_of(name)));
        number.filter(|_| is_usable)
    }

    /// `NAMEX`, `NAMEY` and `NAMEZ`, from the maze's axes with Y up.
    pub fn vector(self, name: &str, diagnostics: &mut Diagnostics) -> Vec3 {
        let [x, y, z] =
            ["X", "Y", "Z"].map(|axis| self.number(&format!("{name}{axis}"), diagnostics).unwrap_or_default());
        Vec3::new(x, 0.0 - z, y)
    }

    /// The same three as yaw, pitch and roll.
    pub fn angles(self, name: &str, diagnostics: &mut Diagnostics) -> [f32; 3] {
        let about = self.vector(name, diagnostics);
        [about.z, about.y, about.x]
    }
}
