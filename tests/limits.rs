//! Input that is too large, or hostile. Each is refused at its line, within the memory and time of [`capped`].

use std::io::Write;

use crate::support::{Desk, Output, zip};

/// With 3 GB and two minutes of the processor, where there is a shell to set that.
fn capped(desk: &Desk, line: &str) -> Output {
    let line = format!("{line} --threads 1");
    if !cfg!(target_os = "linux") {
        return desk.run(&line);
    }
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", r#"ulimit -v 3000000 && ulimit -t 120 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_brisance")]);
    shell.args(line.split(' ')).current_dir(desk.path("")).output().unwrap().into()
}

/// The second line of the scenario is `text`. The first error has that code, and says `why` in its own words.
#[track_caller]
fn refused_as(code: &str, text: &str, why: &str) {
    let desk = Desk::new().with("big.scn", format!("{{scenario {{entity \"it\"}} {{place \"it\" \"it\"}}\n{text}}}"));
    let output = capped(&desk, "run big.scn").expect(2).says("big.scn:2");
    let error = output.stderr.lines().find(|line| line.starts_with("error")).unwrap();
    assert!(error.starts_with(&format!("error[{code}]")) && error.contains(why), "{error}");
}

#[track_caller]
fn refused(text: &str, why: &str) {
    refused_as("limit", text, why);
}

/// Each level calls the next so many times, and the last does `work`.
fn fan(levels: usize, width: usize, work: &str) -> String {
    let level = |index: usize| format!("{{on \"e{index}\" {}}}", format!("{{call \"e{}\"}}", index + 1).repeat(width));
    format!("{} {{on \"e{levels}\" {work}}}", (0..levels).map(level).collect::<String>())
}

#[test]
fn what_real_mods_reach_is_far_within_them() {
    let ladder = (0..800).map(|rung| format!("volume \"v{rung}\" {{set \"x\"}} else ")).collect::<String>();
    let deep = format!("{}{{set \"deep\"}}{}", "{if rand 1 ".repeat(100), "}".repeat(100));
    let macros = (0..40).map(|level| format!("(define \"m{level}\" (\"m{}\"))", level + 1)).collect::<String>();
    let text = format!(
        r#"{macros} (define "m40" {deep}) {{scenario {{entity "it"}} {{place "it" "it"}} {{expect "it" "deep"}}
        {{patterns {{"it" {{on spawn {{if {ladder} ("m0")}} {}}}}}}}}}"#,
        "{set \"x\"}".repeat(1_000_000)
    );
    capped(&Desk::new().with("large.scn", text), "run large.scn").expect(0);
}

#[test]
fn text_that_nests_or_swells_is_refused() {
    refused(&"{".repeat(1_000_000), "200");
    refused_as("bad-arithmetic", &format!("{{seed {}1{}}}", "(+ 1 ".repeat(100_000), ")".repeat(100_000)), "deep");
    let chain = (0..5000).map(|level| format!("(define \"m{level}\" (\"m{}\"))", level + 1)).collect::<String>();
    refused(&format!("{chain} (\"m0\")"), "100");
    let doubling = |body: &str| {
        (0..60)
            .map(|level| format!("(define \"m{level}\" {})", body.replace('N', &(level + 1).to_string())))
            .collect::<String>()
    };
    refused(&format!("{} (define \"m60\" x) (\"m0\")", doubling("(\"mN\") (\"mN\")")), "tokens");
    refused(&format!("{} (define \"m60\") (\"m0\" args x)", doubling("(\"mN\" args %0%0)")), "tokens");
}

#[test]
fn rules_that_multiply_are_refused() {
    let on_it = |handlers: String| format!("{{patterns {{\"it\" {{on spawn {{call \"e0\"}}}} {handlers}}}}}");
    refused(&on_it(fan(30, 2, "")), "10000000 events");
    refused(&on_it(fan(20, 2, &"{if \"x\"}".repeat(5000))), "200000000 instructions");
    refused(&on_it(fan(600, 1, "")), "400 deep");
    refused(&on_it("{on \"e0\" {delay_ex 0 uniq {call \"e0\"} {call \"e0\"}}}".to_owned()), "a timer too many");
    // No one of these is past the limit, but the tick is.
    let crowd = fan(16, 2, "").replace("\"e0\"", "blast_hit");
    refused(
        &format!(
            r#"{{patterns {{"ball" {crowd}}}}} {{entity "ball" {{volume "v" {{sphere 1}}}}}} {{place "b" "ball" {{repeat 900 0 0 0}}}} {{at 0 {{blast c4 1 r0 5 r1 9 position 0 0 1}}}}"#
        ),
        "10000000 events",
    );
}

#[test]
fn too_many_things_are_refused() {
    refused(r#"{place "x" "it" {repeat 2000 1 0 0} {repeat 2000 0 1 0}}"#, "1000000");
    refused(r#"{place "x" "it" {repeat 1e18 0 0 0}}"#, "1000000");
    refused_as("bad-argument", r#"{every 0.001 times 1e9 {say "x"}}"#, "10000000");
    refused("{duration 1e12}", "ticks");
    refused_as("bad-volume", r#"{entity "wall" {volume "v" {box 900 900 900} {bricks 0.1 0.1 0.1}}}"#, "100000 blocks");
    refused(
        r#"{patterns {"it" {on spawn {delay 0 {spawn "it"} {spawn "it"} {spawn "it"} {spawn "it"}}}}}"#,
        "1000000 entities",
    );
}

#[test]
fn sizes_must_be_numbers_above_zero() {
    let shapes =
        ["box 1 N 1", "sphere N", "cylinder 1 N", "capsule N 2"].map(|shape| format!("{{volume \"v\" {{{shape}}}}}"));
    let entity = |form: &str, size| format!("{{entity \"x\" {}}}", form.replace('N', size));
    for form in shapes.iter().map(String::as_str).chain(["{mass N}"]) {
        for size in ["nan", "NaN", "inf", "-inf", "1e39", "1e999"] {
            refused_as("bad-argument", &entity(form, size), &format!("takes a number here, not `{size}`"));
        }
        for size in ["(/ 1 0)", "(/ 0 0)"] {
            refused_as("bad-arithmetic", &entity(form, size), "divides by zero");
        }
    }
    for (shape, size) in shapes.iter().flat_map(|shape| [(shape, "0"), (shape, "-1")]) {
        refused_as("bad-volume", &entity(shape, size), "sizes must be above 0");
    }
    refused_as("bad-argument", &entity("{mass N}", "0"), "must be above 0");
    refused_as("bad-argument", &entity("{mass N}", "-1"), "can't be negative");
}

#[test]
fn files_and_archives_that_are_too_large_are_refused() {
    let desk = Desk::new().with("mod/set/interaction.set", "(include \"huge.inc\")");
    std::fs::File::create(desk.path("mod/set/huge.inc")).unwrap().set_len(5 << 30).unwrap();
    capped(&desk, "check mod").expect(2).says("larger than 64 MB").says("interaction.set:1");
    std::fs::rename(desk.path("mod/set/huge.inc"), desk.path("mod/set/interaction.set")).unwrap();
    capped(&desk, "check mod").expect(2).says("larger than 64 MB");

    let comment = [b";".repeat(50 << 20), b"\n".to_vec()].concat();
    let archive = |copies: usize| {
        let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        archive.start_file("set/0.inc", zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&comment).unwrap();
        (1..copies).for_each(|copy| archive.deep_copy_file("set/0.inc", &format!("set/{copy}.inc")).unwrap());
        archive.start_file("set/interaction.set", zip::write::SimpleFileOptions::default()).unwrap();
        (0..copies).for_each(|copy| writeln!(archive, "(include \"{copy}.inc\")").unwrap());
        archive.finish().unwrap().into_inner()
    };
    let desk = desk.with("wordy.pak", archive(4)).with("bomb.pak", archive(100));
    capped(&desk, "check wordy.pak").expect(2).says("128 MB of text").says("interaction.set:4");
    capped(&desk, "check bomb.pak").expect(2).says("bomb.pak").says("100 times its size");
}

#[test]
fn a_mod_reaches_nothing_outside_its_folder() {
    let desk = Desk::new().with("secret.inc", "{classified}");
    let absolute = desk.path("secret.inc").display().to_string();
    let tries = |desk: &Desk, folder: &str| {
        let output = desk.run(&format!("check {folder}")).expect(1).says("missing-file");
        assert!(!output.stderr.contains("classified"), "{}", output.stderr);
        output
    };
    for path in ["../../secret.inc", "/../secret.inc", "..\\..\\secret.inc", "x/../../../secret.inc", &absolute] {
        let root = format!("(include \"{path}\")");
        let packed = zip(&[("set/interaction.set", root.as_bytes()), ("../secret.inc", b"{classified}")]);
        std::fs::create_dir_all(desk.path("mod/set")).unwrap();
        std::fs::write(desk.path("mod/set/interaction.set"), root)
            .and(std::fs::write(desk.path("mod.pak"), packed))
            .unwrap();
        ["mod", "mod.pak", "mod/set/interaction.set"].into_iter().for_each(|folder| _ = tries(&desk, folder));
    }
    #[cfg(unix)]
    for (target, link, path) in [("secret.inc", "link.inc", "link.inc"), ("elsewhere", "up", "up/secret.inc")] {
        let desk = Desk::new().with("secret.inc", "{classified}").with("elsewhere/secret.inc", "{classified}");
        let desk = desk.with("mod/set/interaction.set", format!("(include \"{path}\")"));
        std::os::unix::fs::symlink(desk.path(target), desk.path("mod/set").join(link)).unwrap();
        tries(&desk, "mod").says("a link leads out");
    }
}

#[test]
fn a_mods_text_puts_no_control_code_on_the_terminal() {
    let rules = r#"{patterns {"it@" {on spawn {say "@"} {set "@"} {tags add "@"} {call "lost@"}} {on pierce {call "own@"}} {on "own@" {die}}}}
        {entity "it@" {component "c@"} {volume "c@" {box 1 1 1} {thickness 1}}} {round "r@" {penetration 9}}"#;
    let scenario = r#"{scenario {resources "mod"} {duration 0.2} {place "name@" "it@"} {outcome "label@" "name*" dead} {expect "name@" "never@"}
        {at 0 {shoot "r@" from -5 0 0.2 to 0 0 0.2} {blast c4 1 r0 5 r1 9 position 2 0 1}}}"#;
    let spoilt = |text: &str| text.replace('@', "\x1b]0\x07\u{9b}2J\x08\x0e\x7f");
    let desk = Desk::new().with("mod/set/interaction.set", spoilt(rules)).with("s.scn", spoilt(scenario));
    let desk = desk
        .with("other/set/interaction.set", spoilt(&rules.replace("{die}", "{say \"x@\"}")))
        .with("bad.set", spoilt("{patterns {\"@\" {on x@}}} (include \"@\")"));
    let lines = "run s.scn --debug event,pierce,blast --why *|run s.scn --json|check mod|check bad.set|check bad.set --json|explain mod --list|\
        diff mod --overlay other|odds s.scn --trials 2|compare s.scn --overlay other --trials 2|bench s.scn|console s.scn";
    for line in lines.split('|') {
        let Output { stdout, stderr, .. } = desk.pipe("", line);
        let text = stdout
            + &stderr
            + &if line.starts_with("console") {
                desk.pipe("debugevent 1\nrun\nlist\ninspect *\n", line).stdout
            } else {
                String::new()
            };
        assert!(
            text.contains("2J") && !text.contains(|letter: char| letter.is_control() && !"\n\t".contains(letter)),
            "{line}: {text:?}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_sweeps_memory_doesnt_grow_with_its_settings() {
    let text = r#"{scenario (define "x" 0) {duration 0.02} {place "bags" "sandbags" {position ("x") 0 0} {repeat 100 0 9 0}}}"#;
    let desk = Desk::new().with("wide.scn", text);
    let peak = |settings: usize| -> f64 {
        let call =
            format!("odds wide.scn --vary x=0..1:{settings} --trials 1 --threads 1 --json --csv a.csv --report a.html");
        // It waits, with its work done, for the rest of its output to be read.
        let mut running = crate::support::Running(desk.command(&call).spawn().unwrap());
        std::io::Read::read_exact(running.0.stdout.as_mut().unwrap(), &mut [0]).unwrap();
        let status = std::fs::read_to_string(format!("/proc/{}/status", running.0.id())).unwrap();
        status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1).unwrap().parse().unwrap()
    };
    let (few, many) = (peak(20), peak(200));
    assert!(many < 1.3 * few, "{few} kB and {many} kB");
}
