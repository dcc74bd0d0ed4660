//! The manual's examples.
//!
//! In a page, a block marked `sh` is run, with `brisance` as the only command. One marked `sdl` has
//! to load; if its first line is `; NAME`, it is saved under that name for the blocks after it, and
//! a scenario has to meet its expectations. The blocks marked `rust` are the crate's doctests.

use std::path::PathBuf;

use rayon::prelude::*;

use crate::support::{Desk, Output, files, project};

fn pages() -> Vec<PathBuf> {
    files(&project("docs"), "md").into_iter().chain([project("README.md")]).collect()
}

fn read(page: &PathBuf) -> String {
    std::fs::read_to_string(page).unwrap().replace('\r', "")
}

/// The words of a command line, in which quotes keep a word together.
fn words(line: &str) -> Vec<String> {
    let pieces = line.split(" #").next().unwrap().split('"').enumerate();
    pieces
        .flat_map(|(index, piece)| if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() })
        .map(str::to_owned)
        .collect()
}

#[test]
fn examples_in_the_manual_work() {
    let tried = pages().into_par_iter().map(|page| {
        let (text, mut desk, mut tried) = (read(&page), Desk::new(), 0);
        for (language, block) in text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            let lines = match language {
                "sh" => block.replace("\\\n", "").lines().map(words).collect(),
                "sdl" => {
                    let is_scenario = block.contains("{scenario");
                    let name = block
                        .strip_prefix("; ")
                        .and_then(|rest| rest.lines().next())
                        .filter(|name| !name.contains(' '));
                    let name = name.unwrap_or(if is_scenario { "example.scn" } else { "example.set" });
                    desk = desk.with(name, block);
                    vec![words(&format!("brisance {} {name}", if is_scenario { "run" } else { "check" }))]
                }
                _ => Vec::new(),
            };
            for line in lines {
                assert_eq!(line[0], "brisance", "{}", page.display());
                let arguments = line[1..]
                    .iter()
                    .map(|word| if word.starts_with("examples/") { project(word) } else { word.into() });
                let output = Output::from(desk.command("").args(arguments).output().unwrap());
                assert!(output.status == 0, "{}: {line:?}\n{}{}", page.display(), output.stdout, output.stderr);
                tried += 1;
            }
        }
        tried
    });
    assert!(tried.sum::<usize>() >= 25);
}

#[test]
fn links_in_the_manual_lead_somewhere() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    for page in pages() {
        for link in read(&page)
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|link| !link.starts_with("http"))
        {
            let (path, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { page.clone() } else { page.parent().unwrap().join(path) };
            let has_anchor = || read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == wanted);
            assert!(target.exists() && (wanted.is_empty() || has_anchor()), "{}: {link}", page.display());
        }
    }
}
