//! Fuzzes the reader that `READER` names. `run.sh` starts it.

#![no_main]

mod readers;

use std::sync::LazyLock;

static READER: LazyLock<readers::Reader> =
    LazyLock::new(|| readers::named(&std::env::var("READER").unwrap_or_default()).expect("READER names a reader"));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(READER(bytes)));
