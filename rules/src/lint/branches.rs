//! Branches that can't be reached, and numbers that can't be meant.

use super::{Linter, addresses};
use crate::source::Diagnostic;
use crate::vm::{Op, Program, Rung};
use crate::vocabulary::{Action, Charge, Condition};

/// What a branch asks: its text, its condition and the answer that it wants.
type Question<'p> = (&'p str, Condition, bool);

impl Linter<'_> {
    pub(super) fn check_branches(&mut self, program: &Program) {
        program.ladders.iter().for_each(|ladder| self.check_ladder(program, ladder));
        for address in addresses(program) {
            let chance = match (program.code()[address as usize], program.action(address)) {
                (Op::TestChance(chance, _), _) => chance,
                (_, Some(Action::ThrowOff(throw) | Action::CrewThrowOff(throw))) => throw.death_chance,
                (
                    _,
                    Some(
                        &(Action::Blastwave { charge: Charge { r0, r1, .. }, .. }
                        | Action::Blast { charge: Charge { r0, r1, .. }, .. }),
                    ),
                ) if r1 < r0 => {
                    let Diagnostic { code, message, help, .. } = exchanged_radii();
                    self.warn(code, program.place(address), message, help);
                    continue;
                }
                _ => continue,
            };
            if !(0.0..=1.0).contains(&chance) {
                let help = match chance {
                    5.0..=100.0 if chance.fract() == 0.0 => format!("{chance}% is written {}", chance / 100.0),
                    _ => format!(
                        "this one comes to {chance}, which is {}",
                        if chance > 1.0 { "always" } else { "never" }
                    ),
                };
                self.warn("bad-chance", program.place(address), "a chance lies between 0 and 1".to_owned(), help);
            }
        }
    }

    fn check_ladder(&mut self, program: &Program, ladder: &[Rung]) {
        let question = |rung: &Rung| -> Option<Question> {
            let (address, text) = (rung.test?, &*program.note(rung.test?)?.text);
            Some((
                text.strip_prefix("not ").unwrap_or(text),
                program.condition(address)?,
                program.code()[address as usize].branch()?.wanted,
            ))
        };
        let questions: Vec<_> = ladder.iter().map(question).collect();
        for (index, rung) in ladder.iter().enumerate().skip(1) {
            let earlier = &questions[..index];
            // A `true` that is a macro's argument picks a branch on purpose.
            let is_written_here = |at: usize| ladder[at].place.chain().count() == rung.place.chain().count();
            let leaves_nothing = |(at, own): (usize, &Option<Question>)| {
                own.as_ref().is_none_or(|own| {
                    matches!(own.1, Condition::Constant(answer) if answer == own.2 && is_written_here(at))
                        || earlier[..at].iter().flatten().any(|other| is_same(own, other) && own.2 != other.2)
                })
            };
            let covers = |other: &Option<Question>| {
                other.as_ref().zip(questions[index].as_ref()).is_some_and(|(other, own)| takes_all_of(other, own))
            };
            // Only the rung just before can be the first to leave nothing.
            if leaves_nothing((index - 1, &earlier[index - 1])) {
                let message = "the branches before this one leave nothing for it".to_owned();
                return self.warn("unreachable-branch", &rung.place, message, None);
            }
            if let Some(rival) = earlier.iter().position(covers) {
                let help = format!("whenever it would, the one at {} has been taken", ladder[rival].place);
                self.warn("unreachable-branch", &rung.place, "this branch is never taken".to_owned(), help);
            }
        }
    }
}

pub fn exchanged_radii() -> Diagnostic {
    let help = "the energy is full out to `r0`, and gone at `r1`: are the two exchanged?".to_owned();
    Diagnostic::warning("blast-radii", "`r1` is below `r0`, so this blast ends at full strength").help(help)
}

fn is_same(a: &Question, b: &Question) -> bool {
    a.0.eq_ignore_ascii_case(b.0) && !matches!(a.1, Condition::Rand(_) | Condition::Host { .. })
}

/// Whether `earlier` holds whenever `later` does.
fn takes_all_of(earlier: &Question, later: &Question) -> bool {
    use Condition::*;

    // `not` turns round which of the two has to be the wider.
    let (wide, narrow) = if earlier.2 { (&earlier.1, &later.1) } else { (&later.1, &earlier.1) };
    earlier.2 == later.2
        && match (wide, narrow) {
            (Above(a, low), Above(b, high)) => a == b && low <= high,
            (Volume(few), Volume(many))
            | (Tagged(few), Tagged(many))
            | (Effector(few), Effector(many))
            | (Component(few), Component(many)) => many.contains_all(few),
            (Stuff(few), Stuff(many)) => many.iter().all(|many| few.iter().any(|few| many.contains_all(few))),
            _ => is_same(earlier, later),
        }
}
