//! Gothic's files: the real ones, and small ones that are written here.

use std::collections::BTreeMap;

use brisance::Scenario;
use serde_json::{Value, json};

use crate::support::{Desk, files, shared};

/// A world whose objects are each a class and its fields, with `;` between them.
fn ascii_world(objects: &[(&str, &str)]) -> String {
    let object = |(index, (class, fields)): (usize, &(&str, &str))| {
        format!(
            "\t\t[% {class} 0 {}]\n\t\t\t{}\n\t\t[]\n\t\tchilds{0}=int:0\n",
            index + 1,
            fields.replace("; ", "\n\t\t\t")
        )
    };
    let (count, objects) = (objects.len(), objects.iter().enumerate().map(object).collect::<String>());
    format!(
        "ZenGin Archive\nver 1\nzCArchiverGeneric\nASCII\nsaveGame 0\nEND\nobjects {count}\nEND\n\n\
         [% oCWorld:zCWorld 0 0]\n\t[VobTree % 0 0]\n\t\tchilds0=int:{count}\n{objects}\t[]\n[]\n"
    )
}

fn keyframes(keys: &[[f32; 7]]) -> String {
    keys.as_flattened().iter().flat_map(|number| number.to_le_bytes()).map(|byte| format!("{byte:02x}")).collect()
}

pub fn small_world() -> String {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    // With a delay, and without `sendUntrigger`: a mover ignores both.
    let gate = format!(
        "vobName=string:TÜR; trafoOSToWSPos=vec3:100 0 0; bbox3DWS=rawFloat:0 0 -10 200 200 10 ; cdDyn=bool:1; \
         triggerTarget=string:BELL; flags=raw:03; fireDelaySec=float:9; moverBehavior=enum:1; moveSpeed=float:0.3; keyframes=raw:{}",
        keyframes(&[[100.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0], [100.0, 300.0, 0.0, 0.0, half, 0.0, half]])
    );
    ascii_world(&[
        ("myGate:zCMover:zCTrigger:zCVob", &gate),
        ("oCMobSwitch:oCMobInter:oCMOB:zCVob", "vobName=string:LEVER; stateNum=int:1; triggerTarget=string:TÜR"),
        ("zCVobLensFlare:zCVob", "vobName=string:BELL; lensflareFX=string:GLOW: 1"),
        ("zCTrigger:zCVob", "triggerTarget=string:NOWHERE"),
        ("oCTriggerChangeLevel:zCTrigger:zCVob", "vobName=string:EXIT; levelName=string:Levels\\NEXT.ZEN"),
    ])
}

const WORKS_THE_LEVER: &str = r#"{scenario {world "small.zen"}
    {patterns {"bell" {on trigger {set "rung"}} {on untrigger {set "hushed"}}} {"zCMover" {on arrive {set "moved"}}}}
    {at 0 {send "LEVER.use"}}
    {at 1.1 {expect "TÜR" near 1 0 3 0.01} {expect "BELL" "rung"} {expect "TÜR" "moved"} {send "LEVER.use"}}
    {at 2.5 {expect "BELL" "hushed"} {send "EXIT.trigger"}}
    {expect "LEVER" not exists} {expect "ARRIVAL" exists}}"#;

#[test]
fn a_world_is_wired_as_its_file_says_however_that_is_saved() {
    let text = small_world();
    let utf16: Vec<_> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let cp1252: Vec<_> = text.replace('\n', "\r\n").chars().map(|letter| letter as u8).collect();
    for bytes in [text.clone().into_bytes(), format!("\u{feff}{}", text.trim_end()).into_bytes(), utf16, cp1252] {
        let next = ascii_world(&[("zCVobSpot:zCVob", "vobName=string:ARRIVAL")]);
        let desk = Desk::new().with("small.zen", bytes).with("next.zen", next).with("lever.scn", WORKS_THE_LEVER);
        let json = desk.run("run lever.scn --json").expect(0).says("NOWHERE").json();
        assert_eq!(
            (&json["state"], &json["entities"][2]["fields"]["lensflareFX"]),
            (&json!("NEXT"), &json!("GLOW: 1"))
        );
        let checked = desk.run("check small.zen --json").expect(0).json();
        assert_eq!((&checked["counts"]["myGate"], &checked["diagnostics"][0]["line"]), (&json!(1), &json!(37)));
    }
}

#[test]
fn a_cut_off_or_foreign_archive_is_refused_with_its_offset() {
    let whole = small_world();
    let refused = |text: &str| Desk::new().with("x.zen", text).run("check x.zen").expect(1);
    for length in [30, 80, 200, 431, whole.len() - 3] {
        refused(&whole[..length]).says(&format!("offset {length}")).says("cut off");
    }
    refused("").says("no Gothic archive");
    refused("PK\u{3}\u{4}").says("offset 0");
    refused(&whole.replace("ASCII", "BINARY")).says("BINARY");
    refused(&whole.replace("saveGame 0", "saveGame 1")).says("saved game");
    refused(&whole.replace("0.3", "0,3")).says("decimal comma");
    refused(&whole.replace("childs0=int:5", "childs0=int:6")).says("fewer objects");
}

#[test]
fn real_worlds_have_their_counts() {
    let Some(gothic) = shared("data/gothic") else { return };
    let (table, mut wanted) =
        (std::fs::read_to_string(gothic.join("world-counts.tsv")).unwrap(), BTreeMap::<_, Value>::new());
    for row in table.lines().skip(1) {
        let [file, class, count] = *row.split('\t').collect::<Vec<_>>() else { panic!("{row}") };
        wanted.entry(file).or_default()[class] = count.parse::<u64>().unwrap().into();
    }
    let (desk, mut dangling) = (Desk::new(), BTreeMap::new());
    for path in ["ZEN", "zen"].iter().flat_map(|ending| files(&gothic.join("worlds"), ending)) {
        let (name, json) = (
            path.file_name().unwrap().to_str().unwrap(),
            desk.run(&format!("check {} --json", path.display())).expect(0).json(),
        );
        wanted.remove(name).inspect(|counts| assert_eq!(json["counts"], *counts, "{name}"));
        dangling.insert(name.to_owned(), json["diagnostics"].as_array().unwrap().len());
        let scenario =
            format!("{{scenario {{world \"{}\"}} {{duration 2}} {{at 0 {{send \"*.trigger\"}}}}}}", path.display());
        Scenario::parse("all.scn", &scenario, &Default::default()).unwrap().run(1).unwrap();
    }
    assert!(wanted.is_empty());
    assert_eq!([dangling["ORCTEMPEL.ZEN"], dangling["ORCGRAVEYARD.ZEN"]], [1, 0]);
}

fn in_world(file: &str, blocks: &str) -> Option<brisance::Report> {
    let text = format!(
        "{{scenario {{world \"{}\"}} {{ground none}} {blocks}}}",
        shared("data/gothic/worlds")?.join(file).display()
    );
    let report = Scenario::parse("scene.scn", &text, &Default::default()).unwrap().run(1).unwrap();
    assert!(report.failures().is_empty(), "{}", report.failures()[0]);
    Some(report)
}

#[test]
fn both_forms_of_a_world_give_the_same_objects() {
    let objects = |file| {
        let report = in_world(file, "{duration 0}")?;
        let describe = |entity: brisance::EntityRef| {
            // The editor that saved the second has worked some of the boxes out anew.
            let volumes: Vec<_> = entity.volumes().map(|volume| volume.flags).collect();
            format!(
                "{} {} {:?} {volumes:?} {:?}",
                entity.name(),
                entity.kind(),
                entity.pose(),
                entity.states().collect::<Vec<_>>()
            )
        };
        let mut objects: Vec<_> = report.entities().into_iter().map(describe).collect();
        objects.sort();
        Some(objects)
    };
    let Some((ascii, binary)) = objects("ORCGRAVEYARD.ZEN").zip(objects("ORCGRAVEYARD_BINSAFE.ZEN")) else { return };
    assert!(ascii.len() > 869 && ascii.len() == binary.len());
    ascii.iter().zip(&binary).for_each(|(a, b)| assert_eq!(a, b));
}

/// How far `name` is from where it began, in centimetres, after each of `times`.
fn travel<const N: usize>(file: &str, blocks: &str, name: &str, times: [f32; N]) -> Option<[i32; N]> {
    let position = |time: f32| {
        let report = in_world(file, &format!("{blocks} {{duration {}}}", time.max(0.0)))?;
        report.world().find(name).next().map(|entity| entity.pose().position)
    };
    let start = in_world(file, "{duration 0}")?.world().find(name).next()?.pose().position;
    let distance = |to: [f32; 3]| (0..3).map(|axis| (to[axis] - start[axis]).powi(2)).sum::<f32>().sqrt();
    Some(times.map(|time| (100.0 * distance(position(time).unwrap())).round() as i32))
}

#[test]
fn a_switch_opens_the_graveyard_and_closes_it() {
    let (file, switch, gate) = ("ORCGRAVEYARD.ZEN", "{send \"EVT_ORCGRYRD_SWITCH_01.use\"}", "EVT_ORCGRYRD_GATE_01");
    let Some([almost, open]) = travel(file, &format!("{{at 0 {switch}}}"), gate, [6.2, 6.27]) else { return };
    assert!(almost < 311 && open == 312, "{almost} {open}");
    assert_eq!(travel(file, &format!("{{at 0 {switch}}} {{at 7 {switch}}}"), gate, [13.3]), Some([0]));
}

#[test]
fn the_temple_opens_to_its_code_and_to_an_arrow() {
    let Some(case) = shared("cases/real/temple.scn") else { return };
    Desk::new().run(&format!("run {}", case.display())).expect(0);

    let press = |order: &[u8]| {
        order.iter().map(|number| format!("{{at 0 {{send \"EVT_TPL_16_SWITCH_0{number}.use\"}}}}")).collect::<String>()
    };
    let [almost, open] = travel("ORCTEMPEL.ZEN", &press(&[3, 1, 2]), "EVT_TPL_16_GATE_01", [3.4, 3.85]).unwrap();
    assert!(almost < 378 && open == 380, "{almost} {open}");
    let wrong = r#"{patterns {"EVT_TPL_16_TRIGGERLIST_02" {on trigger {set "wrong"}}}} {duration 0.02} {expect "EVT_TPL_16_TRIGGERLIST_02" "wrong"}"#;
    in_world("ORCTEMPEL.ZEN", &(press(&[1]) + wrong));

    let arrow = |time| {
        format!(
            "{{at {time} {{send \"arrow.position = 145.68:-2.9:1.33\"}}}} {{at {time}.1 {{send \"arrow.zpos = 900\"}}}}"
        )
    };
    let first = format!(
        "{{gravity 0}} {{entity \"arrow\" {{mass 1}} {{volume \"v\" {{sphere 0.05}}}}}} {{place \"arrow\" \"arrow\"}} {}",
        arrow(0)
    );
    assert_eq!(travel("ORCTEMPEL.ZEN", &first, "EVT_TPL_16_SECRETWALL_01", [9.0]), Some([458]));
    in_world(
        "ORCTEMPEL.ZEN",
        &format!("{first} {} {{duration 14}} {{expect \"EVT_TPL_16_SECRETWALL_01\" state \"key\" \"2\"}}", arrow(9)),
    );
}

#[test]
fn real_model_scripts_have_their_counts() {
    let Some(gothic) = shared("data/gothic") else { return };
    let (table, desk) = (std::fs::read_to_string(gothic.join("model-counts.tsv")).unwrap(), Desk::new());
    let rows: Vec<Vec<_>> = table.lines().map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows.len(), 1 + 92);
    for row in &rows[1..] {
        let json = desk.run(&format!("check {} --json", gothic.join("models").join(row[0]).display())).expect(0).json();
        let wanted: Value =
            rows[0].iter().zip(row).skip(1).map(|(key, count)| (*key, count.parse::<u64>().unwrap())).collect();
        assert_eq!(json["counts"], wanted, "{}", row[0]);
    }
}

#[test]
fn a_real_combo_lands_a_blow_for_each_window_pressed() {
    let Some(models) = shared("data/gothic/models") else { return };
    let blows = |presses: &[f32], parry: Option<f32>| {
        let steps = presses
            .iter()
            .map(|frame| (frame, "a.combo"))
            .chain(parry.iter().map(|frame| (frame, "b.play t_1hParade_O")));
        let steps: String =
            steps.map(|(frame, message)| format!("{{at {} {{send \"{message}\" now}}}}", frame / 25.0)).collect();
        let text = format!(
            r#"{{scenario {{duration 12}} {{patterns}}
                {{entity "man" {{animations "{0}/HUMANS.MDS" "{0}/MDS_OVERLAY/HUMANS_1HST2.MDS"}} {{volume "body" {{box 0.5 0.5 2}}}}}}
                {{place "a" "man"}} {{place "b" "man" {{position 1 0 0}} {{rotation 180 0 0}}}}
                {{at 0 {{with "a" {{ani_play "s_1hAttack"}}}}}} {steps}}}"#,
            models.display()
        );
        let report = Scenario::parse("combo.scn", &text, &Default::default()).unwrap().run(1).unwrap();
        report.world().find("b").next().unwrap().hits()
    };
    let windows = [20.0, 64.0, 78.0, 111.0];
    assert_eq!([0, 1, 2, 3, 4].map(|pressed| blows(&windows[..pressed], None)), [1, 2, 3, 4, 4]);
    assert_eq!([blows(&[9.0, 34.0, 50.0], None), blows(&windows, Some(30.0))], [1, 3]);
}

#[test]
fn a_flawed_model_script_loses_nothing() {
    let script = "Model (\"X\") {\naniEnum {\nani (\"a\" 1 \"\" 0 0 M: \"x\" F 1 2\n*eventSFX (1 \"Turn\t)\n};\n}}\n/ ----\n\
                  AniAlias (\"b\t\" 1 \"\" 0 0 M. \"a\" r)\n*eventTag (\"DEF_HIT_LIMP\")\nanni (1)\nani (\"c\" 1 \"\" 0 0\n M. \"x\" F 1 2)";
    let json = Desk::new().with("x.mds", script).run("check x.mds --json").expect(0).says("DEF_HIT_LIMB").json();
    let mut lines: Vec<_> =
        json["diagnostics"].as_array().unwrap().iter().map(|fault| fault["line"].as_u64().unwrap()).collect();
    lines.sort_unstable();
    assert_eq!(lines, [3, 4, 5, 6, 7, 9, 10]);
    assert_eq!(["ani", "anialias", "*eventsfx", "*eventtag"].map(|key| json["counts"][key].clone()), [2, 1, 1, 1]);
}

#[test]
fn fields_go_by_their_order_whatever_their_keys() {
    let keys = keyframes(&[[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0], [0.0, 300.0, 0.0, 0.0, 0.0, 0.0, 1.0]]);
    // As ZenKit saves them, but abridged.
    let list =
        "vobName=string:LIST; listProcess=enum:0; numTargets=byte:1; triggerTarget0=string:GATE; fireDelay0=float:0";
    let gate = format!(
        "vobName=string:GATE; moverBehavior=enum:2; autoLinkEnabled=float:0; autoLinkEnabled=float:2; autoLinkEnabled=bool:0; \
         autoLinkEnabled=bool:0; numKeyframes=word:2; moveSpeed=float:0.3; posLerpType=enum:0; speedType=enum:0; keyframes=raw:{keys}"
    );
    let world = ascii_world(&[("zCTriggerList:zCTrigger:zCVob", list), ("zCMover:zCTrigger:zCVob", &gate)]);
    let scenario = r#"{scenario {world "w.zen"} {at 0 {send "LIST.trigger"}}
        {at 2.5 {expect "GATE" state "mover" "open"}} {expect "GATE" state "mover" "closed"}}"#;
    Desk::new().with("w.zen", world).with("s.scn", scenario).run("run s.scn").expect(0).says("2 passed");

    let Some(worlds) = shared("data/gothic/worlds") else { return };
    for name in ["ORCTEMPEL.ZEN", "NewWorld_Part_Farm_01.zen"] {
        let all = [files(&worlds, "ZEN"), files(&worlds, "zen")].concat();
        let bytes =
            std::fs::read(all.iter().find(|path| path.file_name().unwrap().eq_ignore_ascii_case(name)).unwrap())
                .unwrap();
        let rename = |line: &[u8]| match line.iter().position(|&byte| byte == b'=') {
            Some(at) if line.starts_with(b"\t\t\t") && !line.starts_with(b"\t\t\t\t") => [b"key", &line[at..]].concat(),
            _ => line.to_vec(),
        };
        let renamed: Vec<u8> = bytes.split_inclusive(|&byte| byte == b'\n').flat_map(rename).collect();
        assert_ne!(renamed, bytes);
        let entities =
            |bytes| Desk::new().with("w.zen", bytes).run("run w.zen --json").expect(0).json()["entities"].take();
        assert!(entities(&renamed) == entities(&bytes), "{name}");
    }
}
