//! The rules of an entity, in the order in which they run.

use std::fmt::Write;

use brisance::study::explain::Figures;
use brisance_rules::compile::{Chain, Handler, Linkage, Parameter, Pattern, Rules};
use brisance_rules::source::{Place, did_you_mean};
use brisance_rules::vm::Op;
use brisance_rules::{Symbol, Tags};
use serde::Serialize;
use serde_json::{Value, json};

use crate::output::{Failure, Object, as_typed};

/// Each with its handlers.
type Events<'a> = Vec<(String, Vec<HandlerJson<'a>>)>;

#[derive(Serialize)]
pub struct HandlerJson<'a> {
    pattern: &'a str,
    file: &'a str,
    line: usize,
    overload: bool,
    text: String,
    /// What its `inherited` runs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inherited: Vec<HandlerJson<'a>>,
}

pub fn write_handlers(handlers: &[HandlerJson], indent: usize, text: &mut String) {
    for (handler, turn) in handlers.iter().zip(1..) {
        writeln!(text, "{:indent$}{turn}. \"{}\"  {}:{}", "", handler.pattern, handler.file, handler.line).ok();
        text.extend(handler.text.lines().map(|line| format!("{:indent$}   {line}\n", "")));
        if !handler.inherited.is_empty() {
            writeln!(text, "{:indent$}   where `inherited` runs:", "").ok();
            write_handlers(&handler.inherited, indent + 5, text);
        }
    }
}

pub struct Explainer<'a> {
    rules: &'a Rules,
    pub patterns: Vec<&'a Pattern>,
    linkage: Linkage,
    shows_bytecode: bool,
}

impl<'a> Explainer<'a> {
    pub fn new(rules: &'a Rules, props: &'a Tags, shows_bytecode: bool) -> Self {
        Self { rules, patterns: rules.matching(props).collect(), linkage: rules.link(props), shows_bytecode }
    }

    /// Each with its value, and the pattern that has the last word on it.
    pub fn parameters(&self) -> Vec<(&'static str, f32, Symbol, &'a Place)> {
        let winner = |parameter: Parameter| {
            let (pattern, value, place) = parameter.last_word(&self.patterns)?;
            Some((parameter.name(), value, pattern.name, place))
        };
        Parameter::ALL.into_iter().filter_map(winner).collect()
    }

    pub fn json(&self, props: &Tags, figures: Figures, events: Events) -> Value {
        let patterns = self.patterns.iter().map(|pattern| json!({"name": pattern.name.as_str(), "file": pattern.place.file(), "line": pattern.place.line()}));
        let parameters = self.parameters().into_iter().map(|(name, value, pattern, place)| {
            (name, json!({"value": as_typed(value), "pattern": pattern.as_str(), "file": place.file(), "line": place.line()}))
        });
        json!({
            "dialect": self.rules.dialect.name(),
            "props": props.iter().map(Symbol::as_str).collect::<Vec<_>>(),
            "figures": Object(figures),
            "patterns": patterns.collect::<Vec<_>>(),
            "parameters": parameters.collect::<Object<_, _>>(),
            "events": Object(events),
        })
    }

    fn handlers(&self) -> impl Iterator<Item = (&'a Pattern, &'a Handler)> {
        self.patterns.iter().flat_map(|&pattern| pattern.handlers.iter().map(move |handler| (pattern, handler)))
    }

    /// The game's own first, and each sort by the alphabet.
    pub fn events(&self, wanted: Option<&str>) -> Result<Events<'a>, Failure> {
        let mut events: Vec<_> = self.handlers().map(|(_, handler)| handler.event).collect();
        events.sort_by_key(|event| (event.spelling().1, event.spelling().0));
        events.dedup();
        if let Some(wanted) = wanted.map(str::to_lowercase) {
            let help = did_you_mean(&wanted, events.iter().map(|event| event.spelling().0));
            let is_within = |name: &str| {
                name.strip_prefix(&wanted.replace('"', "")).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            };
            events.retain(|event| is_within(event.spelling().0) && (event.spelling().1 || !wanted.starts_with('"')));
            if events.is_empty() {
                return Err(Failure::call(format!(
                    "no pattern that applies handles `{wanted}`{}",
                    help.map(|help| format!(": {help}")).unwrap_or_default()
                )));
            }
        }
        Ok(events
            .into_iter()
            .map(|event| (event.to_string(), self.chain(self.linkage.chain(event).unwrap_or_default(), 0)))
            .collect())
    }

    fn chain(&self, chain: Chain, depth: usize) -> Vec<HandlerJson<'a>> {
        const MAX_DEPTH: usize = 32;

        let program = &self.rules.program;
        let described = self.linkage.handlers(chain).iter().filter_map(|linked| {
            let (pattern, handler) = self.handlers().find(|(_, handler)| handler.code.start == linked.entry)?;
            let inherits = depth < MAX_DEPTH
                && handler.code.clone().any(|address| matches!(program.code()[address as usize], Op::Inherited));
            let line = |address| format!("{address}\t{}\t{}\n", program.disassemble(address), program.place(address));
            Some(HandlerJson {
                pattern: pattern.name.as_str(),
                file: handler.place.file(),
                line: handler.place.line(),
                overload: handler.overloads,
                text: if self.shows_bytecode { handler.code.clone().map(line).collect() } else { handler.text.clone() },
                inherited: if inherits { self.chain(linked.hidden, depth + 1) } else { Vec::new() },
            })
        });
        described.collect()
    }
}
