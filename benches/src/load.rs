//! Loading a macro-heavy set of rules, and parsing its expanded tree as JSON.

use brisance::Content;
use brisance_rules::sdl::{Node, Reader};
use brisance_rules::source::{Diagnostics, File};
use serde_json::Value;

use crate::{Race, timed};

const BLOCKS: usize = 300_000;
const BLOCKS_PER_PATTERN: usize = 106;

/// Macros three deep, with both kinds of argument, pasting and arithmetic.
const MACROS: &str = r#"
(define "effect" {spawn "ex_%0" "fx%1"} {start_sound "hit/%0"})
(define "part"
  else volume "%name"
    {if stuff "shell ap"
      {if rand (* %chance 0.5) {components "%name" break} ("effect" args "%name" 1)
       else not "%name_hit" {set "%name_hit"} {delay 0.5 0.2 {call "check_%name"}}}
     else min_energy %energy {impulse up 2 1 dir (/ %energy 4)}})
(define "damage"
  {on %0
    {if dead
      ("part" name(engine) chance(%1) energy(3)) ("part" name(turret) chance(0.3) energy(%2))
      ("part" name(track) chance(0.8) energy(1)) ("part" name(body) chance(0.1) energy(12))}})
"#;

pub fn rules(patterns: usize) -> String {
    let pattern = |index: usize| {
        let (chance, energy) = (index % 9 + 1, index % 20);
        let effects =
            (0..10).map(|view| format!("{{add_view \"smoke\" \"view{view}\" \"fx{view}\"}}")).collect::<String>();
        format!(
            "{{\"tank model{index}\"\n  (\"damage\" args pierce 0.{chance} {energy})\n  (\"damage\" args blast 0.{chance} {energy})\n  {{on spawn {effects}\n  {}}}}}\n",
            "(\"effect\" args dust 2)".repeat(9)
        )
    };
    format!("{MACROS}{{entities\n{}}}", (0..patterns).map(pattern).collect::<String>())
}

fn value(node: Node, blocks: &mut usize) -> Value {
    *blocks += usize::from(node.is_block());
    match node.precise_number() {
        _ if node.is_block() => node.children().map(|child| value(child, blocks)).collect(),
        Some(number) => number.into(),
        None => node.text().into(),
    }
}

pub fn races() -> Vec<Race> {
    let (patterns, mut blocks) = (BLOCKS.div_ceil(BLOCKS_PER_PATTERN), 0);
    let text = rules(patterns);
    let tree = Reader::default().read_text(&File::resource("generated.set"), &text, &mut Diagnostics::default());
    let json = value(tree.roots().next().unwrap(), &mut blocks).to_string();
    let sources = Content::builder().sdl("generated.set", &text);
    let parse = move || serde_json::from_str::<Value>(&json).unwrap();
    assert!((BLOCKS..BLOCKS + 1000).contains(&blocks), "{blocks}");
    assert_eq!([sources.load().unwrap().rules().patterns.len(), parse().as_array().unwrap().len() - 1], [patterns; 2]);
    let load = move || timed(|| sources.load().unwrap());
    vec![Race {
        name: "load_vs_json",
        scene: "generated",
        sides: [("brisance", Box::new(load)), ("serde_json", Box::new(move || timed(&parse)))],
    }]
}
