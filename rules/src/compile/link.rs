//! Inheritance, resolved once for a set of props.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{Handler, Parameter, Pattern, Rules};
use crate::vm::{Address, Occasion, Program, Shortcut, survey, threshold};
use crate::vocabulary::{Dialect, Event};
use crate::{Symbol, Tags};

/// The handlers and parameters of entities with one set of props.
#[derive(Default)]
pub struct Linkage {
    program: Arc<Program>,
    /// The handlers of the events that the engine knows, by their numbers, and of all others.
    known: Vec<Chain>,
    named: FxHashMap<Event, Chain>,
    handlers: Vec<LinkedHandler>,
    parameters: [Option<f32>; Parameter::ALL.len()],
    is_specific: bool,
    tests_volumes: bool,
    blast_threshold: OnceLock<f32>,
    /// Tells its shortcuts from those of the program's other linkages. Its lower half is left for a chain.
    serial: u64,
}

/// Some handlers of a [`Linkage`], in running order.
#[derive(Clone, Copy, Debug, Default)]
pub struct Chain {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct LinkedHandler {
    pub entry: Address,
    /// What its `{inherited}` runs.
    pub hidden: Chain,
    pub spelling: Symbol,
    pub is_custom: bool,
}

impl Chain {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// All but the first.
    #[inline]
    pub(crate) fn rest(self) -> Self {
        Self { start: self.end.min(self.start + 1), ..self }
    }
}

impl Rules {
    /// The patterns that apply to `props`, in the order of their definition.
    pub fn matching<'r>(&'r self, props: &Tags) -> impl Iterator<Item = &'r Pattern> {
        self.patterns.iter().filter(|pattern| props.contains_all(&pattern.props))
    }

    pub fn link(&self, props: &Tags) -> Linkage {
        static LINKED: AtomicU64 = AtomicU64::new(0);

        let mut linkage = Linkage {
            program: self.program.clone(),
            known: Vec::new(),
            named: FxHashMap::default(),
            handlers: Vec::new(),
            parameters: Default::default(),
            is_specific: self.matching(props).any(|pattern| !pattern.props.is_empty()),
            tests_volumes: self
                .matching(props)
                .flat_map(|pattern| &pattern.handlers)
                .any(|handler| self.program.tests_volumes(handler.code.clone())),
            blast_threshold: OnceLock::new(),
            serial: LINKED.fetch_add(1 << 32, Ordering::Relaxed),
        };
        let mut by_event = FxHashMap::<Event, Vec<&Handler>>::default();
        for pattern in self.matching(props) {
            for &(parameter, value, _) in &pattern.parameters {
                linkage.parameters[parameter as usize] = Some(value);
            }
            pattern.handlers.iter().for_each(|handler| by_event.entry(handler.event).or_default().push(handler));
        }
        for (&event, own) in &by_event {
            let general = event.general().and_then(|general| by_event.get(&general));
            let mut handlers: Vec<_> = own.iter().chain(general.into_iter().flatten()).copied().collect();
            handlers.sort_by_key(|handler| handler.code.start);
            linkage.add(event, &handlers, self.dialect == Dialect::Classic);
        }
        linkage
    }
}

impl Linkage {
    /// Each `overload` starts a new chain, and hides the one before it.
    fn add(&mut self, event: Event, handlers: &[&Handler], last_runs_first: bool) {
        let mut visible = Chain::default();
        for group in handlers.chunk_by(|_, next| !next.overloads) {
            let start = self.handlers.len();
            self.handlers.extend(group.iter().map(|handler| LinkedHandler {
                entry: handler.code.start,
                hidden: if handler.overloads { visible } else { Chain::default() },
                spelling: handler.spelling,
                is_custom: handler.is_custom,
            }));
            if last_runs_first {
                self.handlers[start..].reverse();
            }
            visible = Chain { start: start as u32, end: self.handlers.len() as u32 };
        }
        let Some(number) = event.number() else {
            self.named.insert(event, visible);
            return;
        };
        self.known.resize(self.known.len().max(number + 1), Chain::default());
        self.known[number] = visible;
    }

    /// The handlers of `event`, if it has any.
    #[inline(always)]
    pub fn chain(&self, event: Event) -> Option<Chain> {
        match event.number() {
            Some(number) => self.known.get(number).copied().filter(|chain| !chain.is_empty()),
            None => self.named_chain(event),
        }
    }

    #[inline(never)]
    fn named_chain(&self, event: Event) -> Option<Chain> {
        self.named.get(&event).copied().or_else(|| self.chain(event.general()?))
    }

    #[inline]
    pub fn handlers(&self, chain: Chain) -> &[LinkedHandler] {
        &self.handlers[chain.start as usize..chain.end as usize]
    }

    /// The shortcut through those handlers on such an occasion, unless there is no room for it.
    #[inline(always)]
    pub fn shortcut(&self, chain: Chain, occasion: Occasion) -> Option<&Shortcut> {
        let handlers = (self.serial | u64::from(chain.start)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        // The upper bits of a product are the well mixed ones, and the lower ones pick the slot.
        let fingerprint = occasion.fingerprint() ^ handlers.swap_bytes();
        self.program.shortcuts.get(fingerprint).or_else(|| self.find_shortcut(fingerprint, chain, occasion))
    }

    #[cold]
    fn find_shortcut(&self, fingerprint: u64, chain: Chain, occasion: Occasion) -> Option<&Shortcut> {
        self.program.shortcuts.get_or_add(fingerprint, || survey(self, chain, &occasion))
    }

    #[inline]
    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }

    /// If none of its handlers does, one shortcut will do for all the blocks of a structure.
    #[inline]
    pub fn tests_volumes(&self) -> bool {
        self.tests_volumes
    }

    /// Whether any pattern but `generic` went into it.
    pub fn is_specific(&self) -> bool {
        self.is_specific
    }

    /// Up to this energy, no rule acts on a blast that reaches something with no mass.
    pub fn blast_threshold(&self) -> f32 {
        *self.blast_threshold.get_or_init(|| threshold(self, Event::BLAST).min(threshold(self, Event::BLAST_HIT)))
    }

    pub fn parameter(&self, parameter: Parameter) -> Option<f32> {
        self.parameters[parameter as usize]
    }
}
