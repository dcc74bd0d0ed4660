//! The reference page, printed from the tables.

use std::fmt::Write;

use super::{ACTIONS, Basis, CONDITIONS, Dialects, EVENTS, Fields, Role, Word};

const INTRODUCTION: &str = "\
# Vocabulary

<!-- Printed from rules/src/vocabulary. To update it: BRISANCE_BLESS=1 cargo test reference -->

Every event, condition and action. [The language](language.md) says how they fit together.

- **Form.** `S` is a quoted string, `N` a number, `W` a bare word or a string. `B` is an optional number that means \
\"on\" unless it is 0. `R` is a number with an optional spread: `5 2` is drawn evenly from 3 to 7. `[x]` is optional, \
`a/b` and `(a, b)` are choices, `x*` and `x+` repeat, and `{..}` stands for nested actions. What follows `goh:` or \
`classic:` is that dialect's alone, and what follows `own:` Brisance's.
- **Home** is where the word comes from. The `classic` dialect takes every word, `as2` and `goh` only their own. A \
scenario's timeline takes them all, and alone takes those marked *timeline*.
- **Kind.** *sim*: the simulation does it. *state*: it is stored, for a condition or the host. *cue*: it is passed to \
the host. *host*: the scenario or the host raises it or states it.
- **Basis.** *documented*: a published manual says so. *inferred*: wholly or partly read from how the games' scripts \
use the word. *chosen*: Brisance's own. None was compared with a running game.
- **Context** is what an event brings, or what a word needs. Without it a condition is false, and an action does nothing.

Beside these, any quoted name is an event of your own, and a quoted condition tests the flag of that name.
";

/// The text of `docs/vocabulary.md`.
pub fn reference_page() -> String {
    let mut page = INTRODUCTION.to_owned();
    heading(&mut page, "Events");
    for e in EVENTS {
        row(&mut page, &format!("{} {}", e.name, e.grammar), (e.dialects, e.role, e.basis, e.gives), e.about);
    }
    section(&mut page, "Conditions", CONDITIONS.words);
    section(&mut page, "Actions", ACTIONS.words);
    page
}

fn section<T>(page: &mut String, title: &str, words: &[Word<T>]) {
    heading(page, title);
    for w in words {
        row(page, &format!("{} {}", w.name, w.grammar), (w.dialects, w.role, w.basis, w.needs), w.about);
    }
}

fn heading(page: &mut String, title: &str) {
    writeln!(page, "\n## {title}\n\n| Form | Meaning | Home | Kind | Basis | Context |\n|---|---|---|---|---|---|")
        .ok();
}

fn row(page: &mut String, form: &str, (home, role, basis, fields): (Dialects, Role, Basis, Fields), about: &str) {
    let role = if role == Role::Scene { Role::Sim } else { role };
    let context: Vec<_> = fields.iter_names().map(|(name, _)| name).collect();
    let marks = format!("{role:?} | {basis:?} | {}", context.join(", ")).to_lowercase();
    writeln!(page, "| `{}` | {about} | {home} | {marks} |", form.trim_end()).ok();
}
