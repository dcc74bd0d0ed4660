//! `test --junit`.

use std::io::{self, Write};

use brisance_rules::source::printable;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::Test;

pub fn write(tests: &[Test], out: &mut impl Write) -> io::Result<()> {
    let count = |is_meant: fn(&Test) -> bool| tests.iter().filter(|test| is_meant(test)).count().to_string();
    let totals = [
        ("name", "brisance".to_owned()),
        ("tests", count(|_| true)),
        ("failures", count(|test| test.has_run && !test.has_passed())),
        ("errors", count(|test| !test.has_run)),
        ("time", format!("{:.3}", tests.iter().map(|test| test.time.as_secs_f64()).sum::<f64>())),
    ];
    let totals = || totals.iter().map(|(name, value)| (*name, &**value));
    let mut writer = Writer::new_with_indent(out, b' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    writer.create_element("testsuites").with_attributes(totals()).write_inner_content(|writer| {
        let cases = |writer: &mut Writer<_>| tests.iter().try_for_each(|test| write_case(test, writer));
        writer.create_element("testsuite").with_attributes(totals()).write_inner_content(cases).map(drop)
    })?;
    writeln!(writer.get_mut())
}

fn write_case(test: &Test, writer: &mut Writer<impl Write>) -> io::Result<()> {
    let (name, time) = (allowed(&test.name), format!("{:.3}", test.time.as_secs_f64()));
    let case = writer.create_element("testcase").with_attributes([
        ("name", &*name),
        ("classname", "scenarios"),
        ("time", &time),
    ]);
    if test.has_passed() {
        return case.write_empty().map(drop);
    }
    let message = allowed(&test.messages().next().unwrap_or_default());
    let details: Vec<_> = test.failures.iter().map(|failure| allowed(&failure.render(false))).collect();
    let failure = |writer: &mut Writer<_>| {
        let element = writer.create_element(if test.has_run { "failure" } else { "error" });
        element
            .with_attribute(("message", &*message))
            .write_text_content(BytesText::new(&details.join("\n\n")))
            .map(drop)
    };
    case.write_inner_content(failure).map(drop)
}

/// Without the letters that XML has no way to write.
fn allowed(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
