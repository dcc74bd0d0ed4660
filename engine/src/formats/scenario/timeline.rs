//! `{at}`, `{every}`, and the questions that a scenario asks.

use brisance_rules::Symbol;
use brisance_rules::compile::Compiler;
use brisance_rules::sdl::Node;
use brisance_rules::source::{Place, did_you_mean};
use brisance_rules::vocabulary::{Args, Query};
use rustc_hash::FxHashMap;

use crate::formats::Fields;
use crate::formats::fields::body;
use crate::model::{Measure, Script, Step};

/// Times that differ by less are the same, in seconds.
const EPSILON: f64 = 1e-9;
const MAX_TIMES: u64 = 10_000_000;

/// For each label, whether it is of an outcome and not of a measure.
type Labels = FxHashMap<Symbol, bool>;

pub fn read(root: Node, duration: Option<f64>, script: &mut Script, compiler: &mut Compiler) {
    let mut streams = FxHashMap::<String, usize>::default();
    let mut labels = Labels::default();
    for block in root.rest() {
        match &*block.key() {
            "at" | "every" => script.steps.extend(step(block, duration, compiler, &mut streams)),
            "expect" if is_of_odds(block) => {}
            "expect" => script.expectations.extend(compiler.query(block, block.rest())),
            "outcome" => {
                let label = label(block, true, &mut labels, compiler);
                script.outcomes.extend(label.zip(compiler.query(block, body(block))));
            }
            "measure" => {
                let label = label(block, false, &mut labels, compiler);
                script
                    .measures
                    .extend(label.zip(measure(block, compiler)).map(|(label, (what, query))| (label, what, query)));
            }
            _ => {}
        }
    }
    for block in root.rest().keyed("expect").filter(|&block| is_of_odds(block)) {
        let found = bounds(block, &labels, &mut Fields::own(compiler.diagnostics()));
        script.bounds.extend(found);
    }
}

fn is_of_odds(expectation: Node) -> bool {
    expectation.rest().next().is_some_and(|word| word.is("chance") || word.is("mean"))
}

fn bounds(block: Node, labels: &Labels, fields: &mut Fields) -> Option<(Symbol, [f64; 2], Place)> {
    let args = fields.args(block, "chance/mean S from N to N")?;
    let [from, to] = ["from", "to"].map(|word| args.after(word)?.nodes().next()?.precise_number());
    let (range, is_chance) = ([from?, to?], args.has("chance"));
    fields.require(range[0] <= range[1], block, "needs its `from` to be no more than its `to`")?;
    fields.require(!is_chance || range[0] >= 0.0 && range[1] <= 1.0, block, "takes chances from 0 to 1")?;
    let Some((&label, _)) = labels.get_key_value(&args.string()).filter(|(_, is_outcome)| **is_outcome == is_chance)
    else {
        let message =
            format!("no `{}` has the label \"{}\"", if is_chance { "outcome" } else { "measure" }, args.string());
        let alike = labels.iter().filter(|(_, is_outcome)| **is_outcome == is_chance);
        let mut alike: Vec<_> = alike.map(|(label, _)| label.as_str()).collect();
        alike.sort_unstable();
        let help = did_you_mean(args.string().as_str(), alike);
        return fields.refuse(block.error("unknown-label", message).help(help));
    };
    Some((label, range, block.place()))
}

fn label(block: Node, is_outcome: bool, labels: &mut Labels, compiler: &mut Compiler) -> Option<Symbol> {
    let mut fields = Fields::own(compiler.diagnostics());
    let label = fields.title(block)?;
    fields.require(!labels.contains_key(&label), block, &format!("has the label \"{label}\", which is taken"))?;
    labels.insert(label, is_outcome);
    Some(label)
}

fn measure(block: Node, compiler: &mut Compiler) -> Option<(Measure, Query)> {
    let mut rest = body(block);
    let kinds =
        [("count", Measure::Count), ("share", Measure::Share), ("time", Measure::Time), ("hits", Measure::Hits)];
    let what = rest.next().and_then(|word| kinds.into_iter().find(|(name, _)| word.is(name)));
    Fields::own(compiler.diagnostics()).require(
        what.is_some(),
        block,
        "needs `count`, `share`, `time` or `hits` after its label",
    )?;
    Some((what?.1, compiler.query(block, rest)?))
}

fn step(
    block: Node,
    duration: Option<f64>,
    compiler: &mut Compiler,
    streams: &mut FxHashMap<String, usize>,
) -> Option<Step> {
    let repeats = block.has_key("every");
    let is_until = move |item: &Node| repeats && item.has_key("until");
    let until = block.rest().filter(is_until).last().and_then(|until| compiler.query(until, until.rest()));
    let actions = block.rest().blocks().filter(|item| !is_until(item));
    let schedule = schedule(block, duration, &mut Fields::own(compiler.diagnostics()));
    let entries: Vec<_> = actions.map(|action| (action.key(), compiler.step(block, [action].into_iter()))).collect();
    let (start, interval, times) = schedule?;
    let name_stream = |(verb, entry)| {
        let name = format!("{start} {verb}");
        let ordinal = streams.entry(name.clone()).and_modify(|count| *count += 1).or_default();
        (entry, format!("{name} {ordinal}"))
    };
    Some(Step { start, interval, times, until, actions: entries.into_iter().map(name_stream).collect() })
}

/// The first time, the interval and the number of times.
fn schedule(block: Node, duration: Option<f64>, fields: &mut Fields) -> Option<(f64, f64, u64)> {
    let seconds = |args: &Args| args.nodes().next()?.precise_number();
    let (start, interval, times) = if block.has_key("at") {
        (seconds(&fields.args(block, "N {..}")?)?, 0.0, 1)
    } else {
        let args = fields.args(block, "N (from N, times N)* {..}")?;
        let (interval, start) =
            (seconds(&args)?, args.after("from").and_then(|from| seconds(&from)).unwrap_or_default());
        fields.require(interval > 0.0, block, "needs an interval above 0")?;
        let times = match (args.after("times"), duration) {
            (Some(times), _) => fields.count(times.nodes().next()?)?,
            (None, Some(duration)) => (((duration - start) / interval + EPSILON) as u64).saturating_add(1),
            (None, None) => {
                return fields.require(false, block, "needs `times N`, or the scenario a `duration`").and(None);
            }
        };
        fields.require(times <= MAX_TIMES, block, &format!("can run {MAX_TIMES} times at most"))?;
        (start, interval, times)
    };
    fields.require(start >= 0.0, block, "can't be before 0")?;
    let last = start + interval * times.saturating_sub(1) as f64;
    match duration.filter(|duration| times > 0 && last > duration + EPSILON) {
        Some(duration) => fields.refuse(
            block.error("late-step", format!("this step comes at {last} s, but the `duration` is {duration} s")),
        ),
        None => Some((start, interval, times)),
    }
}
