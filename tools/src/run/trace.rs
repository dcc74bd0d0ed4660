//! `--trace`: a JSON object a line.

use std::io::{self, Write};

use brisance::Argument;
use brisance::journal::{Happening, TraceLine};
use serde_json::{Map, Value, json};

pub fn write(record: &TraceLine, out: &mut impl Write) -> io::Result<()> {
    let mut line = Map::new();
    let mut put = |key: &str, value: Option<Value>| line.extend(value.map(|value| (key.to_owned(), value)));
    put("t", Some(json!((record.time * 1e6).round() / 1e6)));
    put("entity", Some(json!(&*record.entity)));
    match &record.what {
        Happening::Event { spelling, is_custom, volume, component, effector, name, value } => {
            put("event", Some(json!(spelling)));
            put("custom", is_custom.then_some(json!(true)));
            for (key, text) in [("volume", volume), ("component", component), ("name", name)] {
                put(key, text.map(|text| json!(text)));
            }
            put("effector", effector.as_deref().map(|name| json!(name)));
            // By way of its shortest spelling, so that 0.1 doesn't become 0.10000000149.
            value
                .iter()
                .for_each(|(meaning, value)| put(meaning, value.to_string().parse::<f64>().ok().map(Value::from)));
        }
        Happening::Cue { name, args } => {
            put("cue", Some(json!(name)));
            put("args", Some(args.iter().map(argument).collect()));
        }
    }
    serde_json::to_writer(&mut *out, &line)?;
    writeln!(out)
}

fn argument(argument: &Argument) -> Value {
    match *argument {
        Argument::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => json!(number as i64),
        Argument::Number(number) => json!(number),
        text => json!(text.to_string()),
    }
}
