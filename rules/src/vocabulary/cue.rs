//! Cues, and the form in which a snapshot keeps them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Argument;
use crate::Symbol;

/// A word that goes to the host as it was written.
#[derive(Clone, Debug, Serialize)]
#[serde(into = "StoredCue")]
pub struct Cue {
    pub name: &'static str,
    pub args: Arc<[Argument]>,
}

#[derive(Serialize, Deserialize)]
struct StoredCue {
    name: Symbol,
    args: Vec<StoredArgument>,
}

#[derive(Serialize, Deserialize)]
enum StoredArgument {
    Text(Symbol),
    Number(f64),
}

impl From<Cue> for StoredCue {
    fn from(Cue { name, args }: Cue) -> Self {
        let args = args.iter().map(|argument| match *argument {
            Argument::Text(text) => StoredArgument::Text(text.into()),
            Argument::Number(number) => StoredArgument::Number(number),
        });
        Self { name: name.into(), args: args.collect() }
    }
}

impl<'de> Deserialize<'de> for Cue {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredCue { name, args } = StoredCue::deserialize(deserializer)?;
        let args = args.into_iter().map(|argument| match argument {
            StoredArgument::Text(text) => Argument::Text(text.as_str()),
            StoredArgument::Number(number) => Argument::Number(number),
        });
        Ok(Self { name: name.as_str(), args: args.collect() })
    }
}
