//! Finding entities by name, and putting questions to them.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::source::{Diagnostic, Place, did_you_mean};
use brisance_rules::vocabulary::{Condition, Quantifier, Quantity, Query};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::context::Context;
use super::entity::Marks;
use super::{EntityId, Outcome, World};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Names {
    /// By the hash of the name in lower case.
    #[serde(skip)]
    index: FxHashMap<u128, SmallVec<[EntityId; 1]>>,
    /// Entities whose names match one of these stay readable when they are deleted.
    watched: Arc<[Symbol]>,
    verdicts: Vec<Verdict>,
}

/// How an expectation came out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub holds: bool,
    pub time: f64,
    pub text: Symbol,
    pub quantifier: Quantifier,
    /// A snapshot keeps only the line.
    #[serde(skip)]
    pub place: Option<Place>,
    line: usize,
    pub matches: usize,
    /// The entities for which the condition didn't hold.
    pub exceptions: Vec<Arc<str>>,
}

fn key(name: &str) -> u128 {
    xxhash_rust::xxh3::xxh3_128(name.to_lowercase().as_bytes())
}

impl Names {
    pub fn add(&mut self, name: &str, id: EntityId) {
        self.index.entry(key(name)).or_default().push(id);
    }

    pub fn remove(&mut self, name: &str, id: EntityId) {
        if let std::collections::hash_map::Entry::Occupied(mut entry) = self.index.entry(key(name)) {
            entry.get_mut().retain(|known| *known != id);
            if entry.get().is_empty() {
                entry.remove();
            }
        }
    }

    pub fn exactly(&self, name: &str) -> &[EntityId] {
        self.index.get(&key(name)).map_or(&[], |ids| ids)
    }

    pub fn is_watched(&self, name: &str) -> bool {
        self.watched.iter().any(|pattern| name_matches(pattern.as_str(), name))
    }
}

/// Whether `name` fits `pattern`, in any case. `*` stands for any text without a `/`.
pub fn name_matches(pattern: &str, name: &str) -> bool {
    if !(pattern.is_ascii() && name.is_ascii()) {
        return path_matches(pattern.to_lowercase().as_bytes(), name.to_lowercase().as_bytes());
    }
    path_matches(pattern.as_bytes(), name.as_bytes())
}

/// `wildmatch` has no separators, and allocates for each pattern: this runs for every entity of every tick of a trial.
fn path_matches(pattern: &[u8], name: &[u8]) -> bool {
    let (mut p, mut n, mut star) = (0, 0, None);
    while n < name.len() {
        match (pattern.get(p), star) {
            (Some(b'*'), _) => (p, star) = (p + 1, Some((p + 1, n))),
            (Some(byte), _) if byte.eq_ignore_ascii_case(&name[n]) => (p, n) = (p + 1, n + 1),
            (_, Some((after, from))) if name[from] != b'/' => (p, n, star) = (after, from + 1, Some((after, from + 1))),
            _ => return false,
        }
    }
    pattern[p..].iter().all(|&byte| byte == b'*')
}

impl World {
    pub(crate) fn watch(&mut self, patterns: impl Iterator<Item = Symbol>) {
        self.names.watched = patterns.collect();
    }

    /// In the order of their creation, with the deleted ones that are still readable.
    pub(super) fn named(&self, pattern: &str) -> SmallVec<[EntityId; 4]> {
        if !pattern.contains('*') {
            return self.names.exactly(pattern).into();
        }
        let matching = self.entities.iter().filter(|(id, entity)| {
            let is_known = || !entity.is(Marks::DELETED) || self.names.exactly(&entity.name).contains(id);
            !entity.is(Marks::HIDDEN) && name_matches(pattern, &entity.name) && is_known()
        });
        let mut found: SmallVec<[_; 4]> = matching.map(|(id, _)| id).collect();
        found.sort_unstable_by_key(|&id| self.entities[id].serial);
        found
    }

    /// The first entity of that name that still exists, or else the first that did.
    pub(super) fn one_named(&self, name: Symbol) -> Outcome<EntityId> {
        let found = self.named(name.as_str());
        found
            .iter()
            .find(|&&id| self.is_live(id))
            .or(found.first())
            .copied()
            .ok_or_else(|| self.nothing_named(name).into())
    }

    pub(crate) fn nothing_named(&self, pattern: Symbol) -> Diagnostic {
        let names = self.entities.values().filter(|entity| !entity.is(Marks::HIDDEN)).map(|entity| &*entity.name);
        Diagnostic::error("unknown-entity", format!("no entity is named \"{pattern}\""))
            .help(did_you_mean(pattern.as_str(), names))
    }

    /// The answer of each match. Asking changes nothing, not even the dice of a `rand`.
    pub(crate) fn poll(&mut self, query: &Query) -> SmallVec<[(EntityId, bool); 4]> {
        let matches = self.named(query.names.as_str());
        let ask = |id| {
            let dice = self.entities[id].dice.clone();
            let holds = self.holds(&query.condition, &Context::of(id)) != query.negated;
            self.entities[id].dice = dice;
            (id, holds)
        };
        matches.into_iter().map(ask).collect()
    }

    pub(crate) fn is_true(&mut self, query: &Query) -> bool {
        carries(query.quantifier, &self.poll(query))
    }

    /// The last tick, up to `limit`, at whose start an idle world still gives the answer that it gives now.
    pub(crate) fn answer_stays_until(&self, query: &Query, limit: u64) -> u64 {
        match query.condition {
            _ if limit <= self.tick => limit,
            // It may ask for the time.
            Condition::Host { .. } => self.tick,
            Condition::Above(Quantity::Health, level) => {
                let matches = self.named(query.names.as_str());
                matches.into_iter().fold(limit, |limit, id| self.health_stays_until(id, level, limit))
            }
            _ => limit,
        }
    }

    /// Health comes back with no event. It goes only one way, so halving finds the last tick before it passes `level`.
    fn health_stays_until(&self, id: EntityId, level: f32, limit: u64) -> u64 {
        let is_above = |tick: u64| self.entities[id].health_at(tick as f64 / self.settings.rate) > Some(level);
        let was_above = is_above(self.tick);
        if is_above(limit) == was_above {
            return limit;
        }
        let (mut before, mut after) = (self.tick, limit);
        while after - before > 1 {
            let middle = before.midpoint(after);
            if is_above(middle) == was_above { before = middle } else { after = middle }
        }
        before
    }

    pub(crate) fn expect(&mut self, query: &Query) -> Outcome {
        let answers = self.poll(query);
        if answers.is_empty() {
            return Err(self.nothing_named(query.names).at(query.place.clone()).into());
        }
        let exceptions =
            answers.iter().filter(|(_, holds)| !holds).map(|&(id, _)| self.entities[id].name.clone()).collect();
        let holds = carries(query.quantifier, &answers);
        self.names.verdicts.push(Verdict {
            holds,
            time: self.time(),
            text: query.text,
            quantifier: query.quantifier,
            place: Some(query.place.clone()),
            line: query.place.line(),
            matches: answers.len(),
            exceptions,
        });
        Ok(())
    }

    /// Finds where the verdicts from a snapshot are written: at the nearest of `queries` that reads the same.
    pub(crate) fn place_verdicts(&mut self, queries: &[&Query]) {
        for verdict in &mut self.names.verdicts {
            let places = queries.iter().filter(|query| query.text == verdict.text).map(|query| &query.place);
            verdict.place = places.min_by_key(|place| place.line().abs_diff(verdict.line)).cloned();
        }
    }

    /// In kg of TNT.
    pub(crate) fn explosives_in(&self, id: EntityId) -> f32 {
        self.entities[id].explosives()
    }

    pub(crate) fn verdicts(&self) -> &[Verdict] {
        &self.names.verdicts
    }
}

fn carries(quantifier: Quantifier, answers: &[(EntityId, bool)]) -> bool {
    let ayes = answers.iter().filter(|(_, holds)| *holds).count();
    match quantifier {
        Quantifier::All => ayes > 0 && ayes == answers.len(),
        Quantifier::AtLeast(least) => ayes >= least,
    }
}
