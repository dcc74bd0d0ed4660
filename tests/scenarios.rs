//! Scenarios that check themselves.
//!
//! A line that ends in `;~ error CODE` or `;~ warning CODE` must draw that diagnostic. Any other
//! diagnostic, a failed expectation among them, fails the test.

use std::path::Path;

use brisance::{Diagnostic, Scenario};

use crate::support::{files, load, parse, project, shared};

/// All that loading and running says, and how many expectations held.
fn diagnostics(path: &Path) -> (Vec<Diagnostic>, usize) {
    let scenario = match Scenario::load(path, &Default::default()) {
        Ok(scenario) => scenario,
        Err(error) => return (error.diagnostics().to_vec(), 0),
    };
    let mut said = scenario.warnings().to_vec();
    match scenario.run(scenario.seed()) {
        Ok(report) => {
            said.extend(report.world().clone().take_warnings().into_iter().chain(report.failures()));
            (said, report.passed())
        }
        Err(error) => (said.into_iter().chain(error.diagnostics().iter().cloned()).collect(), 0),
    }
}

/// All that `check` says.
fn findings(path: &Path) -> (Vec<Diagnostic>, usize) {
    (brisance::study::check::check(&[path.to_owned()], &Default::default()).unwrap().diagnostics, 0)
}

fn complaints(path: &Path, judge: fn(&Path) -> (Vec<Diagnostic>, usize)) -> Vec<String> {
    let text = std::fs::read_to_string(path).unwrap();
    let mut marks: Vec<_> = text
        .lines()
        .zip(1..)
        .filter_map(|(line, number)| Some((number, line.split_once(";~ ")?.1.to_owned())))
        .collect();
    let (said, passed) = judge(path);
    let mut complaints = Vec::new();
    if passed == 0 && marks.is_empty() {
        complaints.push(format!("{} has checked nothing", path.display()));
    }
    for diagnostic in said {
        let mark = format!("{} {}", if diagnostic.is_error() { "error" } else { "warning" }, diagnostic.code());
        let line = diagnostic.location().map_or(0, |(_, line, _)| line);
        match marks.iter().position(|known| *known == (line, mark.clone())) {
            Some(index) => drop(marks.remove(index)),
            None => complaints.push(diagnostic.to_string()),
        }
    }
    complaints.extend(marks.iter().map(|(line, mark)| format!("{}:{line}: no {mark}", path.display())));
    complaints
}

fn check(paths: &[impl AsRef<Path>]) {
    check_by(diagnostics, paths);
}

fn check_by(judge: fn(&Path) -> (Vec<Diagnostic>, usize), paths: &[impl AsRef<Path>]) {
    assert!(!paths.is_empty());
    let complaints: Vec<_> = paths.iter().flat_map(|path| complaints(path.as_ref(), judge)).collect();
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n\n"));
}

#[test]
fn words_do_what_the_reference_says() {
    check(&files(&project("tests/scenarios"), "scn"));
}

#[test]
fn faults_are_reported_where_they_are() {
    check(&files(&project("tests/faults"), "scn"));
}

/// Beside each line that draws a lint stands one much like it that mustn't.
#[test]
fn each_lint_fires_only_where_it_should_and_is_documented() {
    check_by(findings, &files(&project("tests/lints"), "scn"));
    let page = std::fs::read_to_string(project("docs/lints.md")).unwrap();
    for code in brisance_rules::lint::CODES {
        assert!(
            project(&format!("tests/lints/{code}.scn")).exists() && page.contains(&format!("| `{code}` |")),
            "{code}"
        );
    }
}

#[test]
fn the_library_and_the_examples_draw_no_warning() {
    for path in files(&project("examples"), "scn").into_iter().chain([project("engine/library")]) {
        let said: Vec<_> = findings(&path).0.iter().map(Diagnostic::to_string).collect();
        assert!(said.is_empty(), "{}", said.join("\n"));
    }
}

#[test]
fn examples_meet_their_expectations() {
    check(&files(&project("examples"), "scn"));
}

#[test]
fn shared_cases_pass() {
    let Some(cases) = shared("cases") else { return };
    let names = "blast-falloff blast-absorption blast-seam order-classic order-as2 pierce-slope contact chain health real/barrels";
    check(&names.split(' ').map(|name| cases.join(format!("{name}.scn"))).collect::<Vec<_>>());
    // These draw warnings on purpose, so only their expectations count.
    let in_folders = ["breaking", "waves"].iter().flat_map(|folder| files(&cases.join(folder), "scn"));
    for path in in_folders.chain([cases.join("real/t34-turret.scn")]) {
        let report = load(&path).run(1).unwrap();
        assert!(report.passed() > 0 && report.failures().is_empty(), "{}: {:?}", path.display(), report.failures());
    }
}

/// The plate comes at the round, flees it, or crosses its line just as it gets there.
#[test]
fn a_fast_round_hits_a_thin_moving_plate_at_any_rate() {
    for rate in [5, 10, 30, 60, 144, 1000] {
        for [along, across] in [[-40.0, 0.0], [40.0, 0.0], [0.0, 0.0], [0.0, 30.0], [20.0, -60.0]] {
            for distance in [290.0, 297.7, 300.0, 304.9, 310.3] {
                let start = -across * distance / (900.0 - along);
                let report = parse(&format!(
                    r#"{{scenario {{rate {rate}}} {{duration 1}} {{gravity 0}} {{round "ap" {{penetration 50}} {{speed 900}}}}
                    {{entity "plate" {{mass 50}} {{volume "face" {{box 0.005 0.2 0.2}} {{thickness 5}}}}}}
                    {{place "plate" "plate" {{position {distance} {start} 5}} {{velocity {along} {across} 0}}}}
                    {{at 0 {{shoot "ap" from 0 0 5 to 1 0 5}}}}}}"#
                ));
                let hits = report.run(1).unwrap().entities()[0].hits();
                assert_eq!(hits, 1, "at {rate} Hz, {distance} m and {along} {across} m/s");
            }
        }
    }
}

/// The text with one of its blocks cut out, or with one of its brackets, for each of them.
fn with_a_piece_cut_out(text: &str) -> Vec<String> {
    let without = |range: std::ops::Range<usize>| format!("{}{}", &text[..range.start], &text[range.end..]);
    let (mut open, mut changed) = (Vec::new(), Vec::new());
    for (at, bracket) in text.match_indices(['{', '(', '}', ')']) {
        if "{(".contains(bracket) {
            open.push(at);
        } else if let Some(start) = open.pop() {
            let is_bracket_only = changed.len() % 7 == 6;
            changed.push(without(if is_bracket_only { at..at + 1 } else { start..at + 1 }));
        }
    }
    changed
}

/// The text with one of its numbers made absurd, for each of them.
fn with_an_absurd_number(text: &str, salt: usize) -> Vec<String> {
    const ABSURD: [&str; 8] = ["0", "-1", "1e30", "-1e30", "1e-30", "99999", "\"\"", "}"];

    let numbers = text.match_indices(' ').filter(|(at, _)| text[at + 1..].starts_with(|c: char| c.is_ascii_digit()));
    let change = |(index, (at, _)): (usize, (usize, _))| {
        let end = at + 1 + text[at + 1..].find([' ', '}', ')', '\n']).unwrap();
        format!("{} {}{}", &text[..at], ABSURD[(index / 9 + index + salt) % ABSURD.len()], &text[end..])
    };
    numbers.enumerate().map(change).collect()
}

/// An absurd duration or crowd is no fault, and only takes long. So a run ends early once it has done so much work.
fn run_for_a_while(scenario: &Scenario) -> Result<(), brisance::Error> {
    const VOLUME_TICKS: usize = 300_000;

    let mut run = scenario.start(1);
    let volumes: usize = run.world().entities().map(|entity| entity.volumes().count()).sum();
    for _ in 0..VOLUME_TICKS / (volumes + 50) {
        if !run.skip_idle_ticks() {
            return run.finish().map(drop);
        }
        run.step()?;
    }
    Ok(())
}

/// Each scenario with one piece cut out, or one number made absurd, must end in a result or an error.
#[test]
fn no_input_panics() {
    let is_thorough = std::env::var_os("BRISANCE_THOROUGH").is_some();
    let mut tried = [0; 2];
    for (file, path) in files(&project("tests/scenarios"), "scn").iter().enumerate() {
        let text = std::fs::read_to_string(path).unwrap();
        let kinds = [(with_a_piece_cut_out(&text), 13), (with_an_absurd_number(&text, file), 3)];
        for ((changes, stride), tried) in kinds.into_iter().zip(&mut tried) {
            let stride = if is_thorough { 1 } else { stride };
            for changed in changes.iter().skip(file % stride).step_by(stride) {
                let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                    Scenario::parse(path, changed, &Default::default())
                        .and_then(|scenario| run_for_a_while(&scenario))
                        .is_ok()
                }));
                assert!(outcome.is_ok(), "{changed}");
                *tried += 1;
            }
        }
    }
    assert!(tried.iter().all(|&count| count > 200), "{tried:?}");
}
