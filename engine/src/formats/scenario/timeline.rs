//! `{at}`, `{every}`, and the questions that a scenario asks.

use brisance_rules::Symbol;
use brisance_rules::compile::Compiler;
use brisance_rules::sdl::Node;
use brisance_rules::vocabulary::{Args, Query};
use rustc_hash::FxHashMap;

use crate::formats::Fields;
use crate::formats::fields::body;
use crate::model::{Measure, Script, Step};

/// Times that differ by less are the same, in seconds.
const EPSILON: f64 = 1e-9;
const MAX_TIMES: u64 = 10_000_000;

pub fn read(root: Node, duration: Option<f64>, script: &mut Script, compiler: &mut Compiler) {
    let mut streams = FxHashMap::<String, usize>::default();
    for block in root.rest() {
        match &*block.key() {
            "at" | "every" => script.steps.extend(step(block, duration, compiler, &mut streams)),
            "expect" => script.expectations.extend(compiler.query(block, block.rest())),
            "outcome" => {
                let label = label(block, script, compiler);
                script.outcomes.extend(label.zip(compiler.query(block, body(block))));
            }
            "measure" => {
                let label = label(block, script, compiler);
                script
                    .measures
                    .extend(label.zip(measure(block, compiler)).map(|(label, (what, query))| (label, what, query)));
            }
            _ => {}
        }
    }
}

fn label(block: Node, script: &Script, compiler: &mut Compiler) -> Option<Symbol> {
    let mut fields = Fields::own(compiler.diagnostics());
    let label = fields.title(block)?;
    let mut known =
        script.outcomes.iter().map(|(label, _)| label).chain(script.measures.iter().map(|(label, ..)| label));
    fields
        .require(!known.any(|known| *known == label), block, &format!("has the label \"{label}\", which is taken"))
        .map(|()| label)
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
