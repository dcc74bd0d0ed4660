//! No call loses a file, or the work of a run.

use std::io::{BufRead, BufReader};

use crate::support::{Desk, Running};

const SCENARIO: &str = r#"{scenario {rules "rules.txt"} {duration 1} {place "it" "it"} {outcome "there" "it" exists}}"#;
const RULES: &str = r#"{patterns {"it" {on spawn {say "hello"}}}} {entity "it"}"#;
/// One trial takes hours. The warning comes as the run starts.
const ENDLESS: &str = r#"{scenario {duration 1e7} {entity "it"} {place "it" "it"} {at 0 {send "nobody.use"}}
    {patterns {"it" {on "unheard" {die}}}} {mover "fan" {spin 90 0 0}} {at 0 {send "fan.trigger"}}}"#;

fn desk() -> Desk {
    Desk::new().with("a.txt", SCENARIO).with("rules.txt", RULES).with("endless.scn", ENDLESS).with("sub/keep", "")
}

#[test]
fn no_output_overwrites_an_input_or_another_output() {
    let desk = desk();
    for call in ["run a.txt --save s.snap", "odds a.txt --shard 1/1 --out 1.json", "bench rules.txt --save b.json"] {
        desk.run(call).expect(0);
    }
    std::fs::hard_link(desk.path("a.txt"), desk.path("twin")).unwrap();
    for (call, file) in [
        ("run a.txt --resume s.snap --trace s.snap", "s.snap"),
        ("run a.txt --report a.txt", "a.txt"),
        ("run a.txt --hashes twin", "a.txt"),
        ("run a.txt --gltf sub/../rules.txt", "rules.txt"),
        ("merge 1.json --csv 1.json", "1.json"),
        ("odds a.txt --csv rules.txt", "rules.txt"),
        ("odds a.txt --shard 1/2 --out a.txt", "a.txt"),
        ("compare a.txt a.txt --report rules.txt", "rules.txt"),
        ("bench rules.txt --against b.json --report b.json", "b.json"),
        ("bench rules.txt --save rules.txt", "rules.txt"),
    ] {
        let before = std::fs::read(desk.path(file)).unwrap();
        desk.run(call).expect(2).says("is an input");
        assert!(std::fs::read(desk.path(file)).unwrap() == before, "{call}");
    }
    desk.run("run a.txt --report x --save sub/../x").expect(2).says("named twice");
    assert!(!desk.path("x").exists());

    // These two put a file's successor in its place.
    desk.run("run a.txt --resume s.snap --save s.snap").expect(0);
    desk.run("bench rules.txt --against b.json --save b.json").expect(0);
}

#[test]
fn a_mistyped_why_costs_no_run() {
    let desk = desk().with("late.scn", r#"{scenario {entity "it"} {at 1 {send "background.spawn late kind = it"}}}"#);
    desk.run("run endless.scn --why fna").expect(2).says("`fan`");
    desk.run("run late.scn --why late").expect(0);
    desk.run("run late.scn --why ltae --report r.html").expect(2).says("`late`").says("seed 1");
    assert!(desk.read("r.html").contains("</html>"));
}

#[test]
fn watch_notices_the_first_file_in_an_empty_folder() {
    let desk = Desk::new().with("a.scn", r#"{scenario {resources "mod"} {entity "it"} {place "it" "it"}}"#);
    std::fs::create_dir_all(desk.path("mod/set")).unwrap();
    let (reader, writer) = std::io::pipe().unwrap();
    let child = desk.command("run a.scn --watch").stdout(writer.try_clone().unwrap()).stderr(writer).spawn();
    let (_running, mut lines) = (Running(child.unwrap()), BufReader::new(reader).lines());
    let mut wait_for = |text: &str| lines.by_ref().map(Result::unwrap).find(|line| line.contains(text)).expect(text);
    wait_for("watching");
    let _desk = desk.with("mod/set/interaction.set", r#"{patterns {"it" {on spawn {die}}}}"#);
    wait_for("the result has changed");
}

#[cfg(unix)]
mod unix {
    use std::fs::Permissions;
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    use std::process::Command;

    use super::*;
    use crate::support::Output;

    /// Sends a signal to the command once it has written `cue` to standard error, and has had a moment to start.
    fn signal(desk: &Desk, call: &str, cue: &str, name: &str) -> Output {
        let mut child = desk.command(call).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        lines.find(|line| line.contains(cue)).unwrap();
        std::thread::sleep(std::time::Duration::from_secs(1));
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
        Output { stderr: lines.collect(), ..child.wait_with_output().unwrap().into() }
    }

    #[test]
    fn ctrl_c_ends_a_long_trial_and_replaces_no_file() {
        let desk = desk().with("old.csv", "whole").with("old.html", "whole");
        let stopped = signal(&desk, "odds endless.scn --csv old.csv --report old.html", "never-raised", "INT");
        stopped.expect(130).says("stopping").says("old.partial.csv");
        assert_eq!([desk.read("old.csv"), desk.read("old.html")], ["whole"; 2]);
        assert!(desk.read("old.partial.html").contains("\"interrupted\":true"));

        let desk = desk.with("quick.scn", ENDLESS.replace("1e7", "0.1"));
        signal(&desk, "odds quick.scn --trials 100000000 --csv old.csv", "never-raised", "INT").says(", interrupted");
        assert!(desk.read("old.partial-2.csv").contains(",yes,"));
    }

    #[test]
    fn a_kill_leaves_the_folder_as_it_was() {
        let desk = desk().with("hashes.txt", "whole").with("trace.jsonl", "whole");
        let count = || std::fs::read_dir(desk.path("")).unwrap().count();
        let before = count();
        signal(&desk, "run endless.scn --hashes hashes.txt --trace trace.jsonl", "no-receiver", "KILL");
        assert_eq!([desk.read("hashes.txt"), desk.read("trace.jsonl")], ["whole"; 2]);
        assert_eq!(count(), before);
    }

    #[test]
    fn saving_keeps_links_and_permissions() {
        let desk = desk().with("sub/real.csv", "old").with("one.html", "old");
        std::fs::set_permissions(desk.path("sub/real.csv"), Permissions::from_mode(0o640)).unwrap();
        std::fs::hard_link(desk.path("one.html"), desk.path("two.html")).unwrap();
        for (target, link) in [("sub/real.csv", "link.csv"), ("sub/new.snap", "dangling.snap"), ("a.txt", "alias")] {
            symlink(target, desk.path(link)).unwrap();
        }
        desk.run("odds a.txt --trials 2 --csv link.csv --report one.html").expect(0);
        desk.run("run a.txt --save dangling.snap").expect(0);
        assert!(desk.path("link.csv").is_symlink() && desk.read("sub/real.csv").contains("there"));
        assert!(desk.path("dangling.snap").is_symlink() && desk.path("sub/new.snap").is_file());
        assert!(desk.read("two.html").contains("</html>"));
        let mode = |name| desk.path(name).metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!([mode("sub/real.csv"), mode("sub/new.snap")], [0o640, mode("a.txt")]);

        desk.run("run alias --trace a.txt").expect(2);
        desk.run("run a.txt --trace alias").expect(2);
        desk.run("run a.txt --trace link.csv --hashes sub/real.csv").expect(2).says("named twice");
    }

    #[test]
    fn a_pipe_or_a_device_is_written_to() {
        let desk = desk();
        Command::new("mkfifo").arg(desk.path("pipe")).status().unwrap();
        let mut child = desk.command("odds a.txt --trials 2 --csv pipe").spawn().unwrap();
        assert!(desk.read("pipe").contains("there") && child.wait().unwrap().success());
        assert!(desk.path("pipe").metadata().unwrap().file_type().is_fifo());

        let redirected = std::fs::File::create(desk.path("all.txt")).unwrap();
        let status = desk.command("run a.txt --trace /dev/stdout").stdout(redirected).output().unwrap().status;
        let text = desk.read("all.txt");
        assert!(status.success() && text.contains("hello") && text.contains("dialect"), "{text}");
    }
}
