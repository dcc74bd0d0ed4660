//! Code masters, which fire when their slaves have triggered them in the right way.

use brisance_rules::Symbol;

use super::letter::Signal;
use crate::model::{CodeMaster, name_matches};

/// The state of a code master.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CodeMasterState {
    /// The slaves that have triggered it so far, in order.
    pub inputs: Vec<Symbol>,
}

/// What a slave's signal makes of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeResult {
    Incomplete,
    Right,
    Wrong,
}

impl CodeMasterState {
    /// Takes a slave's signal. After a right or a wrong code, the next one starts.
    pub fn enter(&mut self, code: &CodeMaster, slave: Symbol, signal: Signal) -> CodeResult {
        if !code.is_ordered && (signal == Signal::Trigger || code.untrigger_cancels) {
            self.inputs.retain(|&known| known != slave);
        }
        if signal == Signal::Untrigger {
            return CodeResult::Incomplete;
        }
        self.inputs.push(slave);
        let result = self.judge(code);
        if result != CodeResult::Incomplete {
            self.inputs.clear();
        }
        result
    }

    fn judge(&self, code: &CodeMaster) -> CodeResult {
        if !code.is_ordered {
            let has_all = code.slaves.iter().all(|slave| self.inputs.contains(slave));
            return if has_all { CodeResult::Right } else { CodeResult::Incomplete };
        }
        let fails_early = code.fails_at_once && !code.slaves.starts_with(&self.inputs);
        if self.inputs == code.slaves {
            CodeResult::Right
        } else if fails_early || self.inputs.len() == code.slaves.len() {
            CodeResult::Wrong
        } else {
            CodeResult::Incomplete
        }
    }
}

/// The first of a code master's slaves that a sender's name matches.
pub fn slave_of(code: &CodeMaster, sender: &str) -> Option<Symbol> {
    code.slaves.iter().copied().find(|slave| name_matches(slave.as_str(), sender))
}

#[cfg(test)]
mod tests {
    use super::CodeResult::{Incomplete, Right, Wrong};
    use super::*;

    fn code() -> CodeMaster {
        CodeMaster { slaves: ["a", "b", "c"].map(Symbol::new).into(), ..CodeMaster::default() }
    }

    /// A `-` before a slave's name stands for its `untrigger`.
    fn results(code: &CodeMaster, signals: &str) -> Vec<CodeResult> {
        let mut state = CodeMasterState::default();
        let enter = |word: &str| match word.strip_prefix('-') {
            Some(slave) => state.enter(code, slave.into(), Signal::Untrigger),
            None => state.enter(code, word.into(), Signal::Trigger),
        };
        signals.split(' ').map(enter).collect()
    }

    #[test]
    fn an_ordered_code_fails_at_its_end_or_at_once() {
        let ordered = CodeMaster { is_ordered: true, ..code() };
        assert_eq!(results(&ordered, "b a c a b c"), [Incomplete, Incomplete, Wrong, Incomplete, Incomplete, Right]);
        let strict = CodeMaster { fails_at_once: true, ..ordered };
        assert_eq!(results(&strict, "b a b c"), [Wrong, Incomplete, Incomplete, Right]);
    }

    #[test]
    fn an_untrigger_takes_a_slave_back_only_if_the_master_says_so() {
        assert_eq!(results(&code(), "c a -a b").last(), Some(&Right));
        let cancelling = CodeMaster { untrigger_cancels: true, ..code() };
        assert_eq!(results(&cancelling, "c a -a b a")[3..], [Incomplete, Right]);
    }
}
