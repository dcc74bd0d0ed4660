//! Files as people save them.

use serde_json::Value;

use crate::support::Desk;

const RULES: &str = r#"; Бочки
(define "dent" {tags add "%0"})
{patterns
  {"бочка" {blast_absorption 0.25}
    {on blast_hit {if min_energy 1.5 ("dent" args смята) {impulse up 2.5 1} else {set "цела"}}}}}
(include "части/kinds.inc")
"#;
const KINDS: &str = "{entity \"бочка\" {mass 20}\n  {volume \"body\" {cylinder 0.3 0.9} {position 0 0 0.45}}}\n";
const SCENARIO: &str = r#"{scenario
  {resources "мой мод"} {duration 0.5}
  {place "drum" "бочка" {position 2 0 0} {repeat 2 4.5 0 0}}
  {at 0 {blast c4 2 r0 3 r1 9 position 0 0 0.5}}
  {expect "drum_1" tagged "смята"} {expect "drum_2" "цела"}}
"#;

type Saver = fn(&str) -> Vec<u8>;

fn result(save: Saver) -> Value {
    let desk = Desk::new()
        .with("Мои игры/Мой мод/Set/Interaction.SET", save(RULES))
        .with("Мои игры/Мой мод/Set/Части/kinds.inc", save(KINDS))
        .with("Мои игры/my test.scn", save(SCENARIO));
    let output: crate::support::Output =
        desk.command("run --json").arg("Мои игры/my test.scn").output().unwrap().into();
    let json = output.expect(0).json();
    assert_eq!(json["expectations"]["passed"], 2);
    // Names keep their case in the output.
    serde_json::from_str(&serde_json::json!([json["hash"], json["entities"]]).to_string().to_lowercase()).unwrap()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn cp1251(text: &str) -> Vec<u8> {
    text.chars()
        .map(|letter| if letter.is_ascii() { letter as u8 } else { (letter as u32 - 'А' as u32 + 0xc0) as u8 })
        .collect()
}

#[test]
fn every_way_of_saving_gives_the_clean_files_result() {
    let ways: [(&str, Saver); 11] = [
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("BOM", |text| format!("\u{feff}{text}").into()),
        ("UTF-16", |text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes)),
        ("UTF-16, big end first", |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
        ("cp1251", cp1251),
        ("tabs", |text| text.replace(" {", "\t{").replace("  ", "\t").into()),
        ("upper case", |text| text.to_uppercase().into()),
        ("non-breaking spaces", |text| text.replace(' ', "\u{a0}").replace("мой\u{a0}", "мой ").into()),
        ("backslashes", |text| text.replace('/', "\\").into()),
        ("no final newline", |text| text.trim_end().into()),
    ];
    let clean = result(|text| text.into());
    for (way, save) in ways {
        println!("{way}");
        assert_eq!(result(save), clean, "{way}");
    }
}

#[test]
fn a_decimal_comma_is_named_wherever_a_number_stands() {
    let whole = format!(
        "{{scenario {} {KINDS} {{round \"r\" {{penetration {{0 9.5}}}} {{speed 99.5}}}} {{gravity (* 2.5 4)}} {}",
        RULES.replace("(include", "; ("),
        SCENARIO.replace("{scenario", "").replace("{resources \"мой мод\"}", "")
    );
    let points: Vec<_> = whole.match_indices('.').filter(|(at, _)| whole.as_bytes()[at + 1].is_ascii_digit()).collect();
    assert_eq!(points.len(), 12);
    for (at, _) in points {
        let desk = Desk::new().with("comma.scn", format!("{},{}", &whole[..at], &whole[at + 1..]));
        let line = whole[..at].lines().count();
        desk.run("run comma.scn").expect(2).says("decimal comma").says(&format!("comma.scn:{line}:"));
    }
    for knob in ["bags=1,5", "sandbag.blast_absorption=1,5"] {
        Desk::new().run(&format!("run @examples/cover.scn --set {knob}")).expect(2).says("decimal comma");
    }
}
