//! Judging the answers of the entities that an expectation names.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::Place;
use brisance_rules::vocabulary::{Quantifier, Query};

use crate::entity::{Entities, EntityId};

/// How an expectation came out.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub holds: bool,
    pub time: f64,
    pub text: Symbol,
    pub quantifier: Quantifier,
    /// Where the expectation is written. A snapshot keeps only the line.
    pub place: Option<Place>,
    pub line: usize,
    /// The number of entities that it named.
    pub matches: usize,
    /// The entities for which the condition didn't hold.
    pub exceptions: Vec<Arc<str>>,
}

impl Verdict {
    pub fn new(query: &Query, answers: &[(EntityId, bool)], entities: &Entities, time: f64) -> Self {
        Self {
            holds: carries(query.quantifier, answers),
            time,
            text: query.text,
            quantifier: query.quantifier,
            place: Some(query.place.clone()),
            line: query.place.line(),
            matches: answers.len(),
            exceptions: answers.iter().filter(|(_, holds)| !holds).map(|&(id, _)| entities[id].name.clone()).collect(),
        }
    }

    /// Finds where a verdict from a snapshot is written: at the nearest of `queries` that reads the same.
    pub fn find_place(&mut self, queries: &[&Query]) {
        let places = queries.iter().filter(|query| query.text == self.text).map(|query| &query.place);
        self.place = places.min_by_key(|place| place.line().abs_diff(self.line)).cloned();
    }
}

/// Whether enough of the answers are yes.
pub fn carries(quantifier: Quantifier, answers: &[(EntityId, bool)]) -> bool {
    let count = answers.iter().filter(|(_, holds)| *holds).count();
    match quantifier {
        Quantifier::All => count > 0 && count == answers.len(),
        Quantifier::AtLeast(least) => count >= least,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_of_nobody_is_not_enough() {
        let answers = [true, false].map(|holds| (EntityId::default(), holds));
        assert_eq!([0, 1, 2].map(|count| carries(Quantifier::All, &answers[..count])), [false, true, false]);
        assert_eq!([1, 2].map(|least| carries(Quantifier::AtLeast(least), &answers)), [true, false]);
    }
}
