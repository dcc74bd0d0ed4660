//! What the commands have in common in what they write, and in how they end.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use brisance::Diagnostic;
use brisance::internal::rules::source::printable;
use brisance::internal::tally::Estimate;
use serde::Serialize;
use tabwriter::TabWriter;

static IS_READER_GONE: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fine = 0,
    /// An expectation failed, `check` found errors, or a goal is out of reach.
    Negative = 1,
    Unusable = 2,
    /// As a shell has it after Ctrl-C.
    Interrupted = 130,
}

/// Why a command couldn't do its work.
pub enum Failure {
    Input(brisance::Error),
    Call(String),
}

/// Every JSON document starts so.
#[derive(Serialize)]
struct Document<T> {
    format: u32,
    #[serde(flatten)]
    body: T,
}

#[derive(Serialize)]
pub struct DiagnosticJson<'a> {
    severity: &'static str,
    code: &'static str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
}

impl Status {
    pub fn fine_if(is_fine: bool) -> Self {
        if is_fine { Self::Fine } else { Self::Negative }
    }
}

impl From<brisance::Error> for Failure {
    fn from(error: brisance::Error) -> Self {
        Self::Input(error)
    }
}

impl Failure {
    pub fn call(message: impl Into<String>) -> Self {
        Self::Call(message.into())
    }

    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::call(format!("can't write \"{}\": {cause}", path.display()))
    }

    pub fn report(&self, as_json: bool) -> Status {
        #[derive(Serialize)]
        struct Faults<'a> {
            diagnostics: Vec<DiagnosticJson<'a>>,
        }

        let diagnostics = match self {
            Self::Input(error) => {
                show(error.diagnostics());
                diagnostics_json(error.diagnostics())
            }
            Self::Call(message) => {
                note(&format!("error: {message}"));
                vec![DiagnosticJson {
                    severity: "error",
                    code: "bad-call",
                    message,
                    help: None,
                    file: None,
                    line: None,
                    column: None,
                }]
            }
        };
        if as_json {
            print_json(Faults { diagnostics }).ok();
        }
        Status::Unusable
    }
}

pub fn diagnostics_json<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) -> Vec<DiagnosticJson<'a>> {
    let json = |diagnostic: &'a Diagnostic| DiagnosticJson {
        severity: if diagnostic.is_error() { "error" } else { "warning" },
        code: diagnostic.code(),
        message: diagnostic.message(),
        help: diagnostic.help(),
        file: diagnostic.location().map(|(file, ..)| file),
        line: diagnostic.location().map(|(_, line, _)| line),
        column: diagnostic.location().map(|(.., column)| column),
    };
    diagnostics.into_iter().map(json).collect()
}

/// Writes diagnostics to standard error, in colour if that is a terminal.
pub fn show(diagnostics: &[Diagnostic]) {
    let mut stderr = anstream::stderr().lock();
    diagnostics.iter().try_for_each(|diagnostic| writeln!(stderr, "{}\n", diagnostic.render(true))).ok();
}

/// Has what a world's debug views write go there, as plain lines.
pub fn show_debug_views(stream: impl for<'w> tracing_subscriber::fmt::MakeWriter<'w> + Send + Sync + 'static) {
    let format =
        tracing_subscriber::fmt().without_time().with_level(false).with_target(false).log_internal_errors(false);
    format.with_max_level(tracing::Level::DEBUG).with_writer(stream).init();
}

/// Writes a line to standard error.
pub fn note(text: &str) {
    writeln!(io::stderr(), "{}", printable(text)).ok();
}

/// Writes to standard output, with tabs as the ends of aligned columns.
pub fn print(text: &str) -> Result<(), Failure> {
    let cells: Vec<_> = text.split('\t').map(printable).collect();
    let mut table = TabWriter::new(Vec::new()).padding(2);
    table
        .write_all(cells.join("\t").as_bytes())
        .and_then(|()| table.flush())
        .map_err(Failure::writing("standard output".as_ref()))?;
    let aligned = String::from_utf8_lossy(&table.into_inner().unwrap_or_default())
        .lines()
        .map(|line| format!("{}\n", line.trim_end()))
        .collect::<String>();
    to_stdout(aligned.as_bytes())
}

pub fn print_json(body: impl Serialize) -> Result<(), Failure> {
    to_stdout(&json(body))
}

pub fn json(body: impl Serialize) -> Vec<u8> {
    let text = serde_json::to_string(&Document { format: 1, body }).expect("its keys are strings");
    // JSON lets the control codes above 126 stand, and some terminals obey them.
    let mut bytes = Vec::with_capacity(text.len() + 1);
    for run in text.split_inclusive(char::is_control) {
        let code = run.chars().next_back().filter(|last| last.is_control());
        bytes.extend(run.trim_end_matches(char::is_control).as_bytes());
        bytes.extend(code.into_iter().flat_map(|code| format!("\\u{:04x}", u32::from(code)).into_bytes()));
    }
    bytes.push(b'\n');
    bytes
}

/// A reader that has gone away, as `head` does, is no failure.
pub fn to_stdout(bytes: &[u8]) -> Result<(), Failure> {
    match io::stdout().lock().write_all(bytes) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::writing("standard output".as_ref())(cause))
        }
        written => {
            IS_READER_GONE.fetch_or(written.is_err(), Ordering::Relaxed);
            Ok(())
        }
    }
}

/// A command that would go on for ever ends then.
pub fn is_reader_gone() -> bool {
    IS_READER_GONE.load(Ordering::Relaxed)
}

pub fn create(path: &Path) -> Result<BufWriter<File>, Failure> {
    refuse_source(path)?;
    File::create(path).map(BufWriter::new).map_err(Failure::writing(path))
}

/// A slip of the shell's completion mustn't cost a user a source file.
fn refuse_source(path: &Path) -> Result<(), Failure> {
    const SOURCES: [&str; 12] = ["scn", "set", "inc", "def", "ext", "mdl", "vol", "pak", "zen", "mds", "pmd", "cfg"];

    if path.is_file()
        && path.extension().is_some_and(|extension| SOURCES.iter().any(|source| extension.eq_ignore_ascii_case(source)))
    {
        return Err(Failure::call(format!("\"{}\" looks like a source file, so it isn't overwritten", path.display())));
    }
    Ok(())
}

/// Writes a whole file, so that no reader ever finds half of it.
pub fn save(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    refuse_source(path)?;
    if !is_replaceable(path) {
        return std::fs::write(path, bytes).map_err(Failure::writing(path));
    }
    let draft = beside(path);
    // Without the sync, a power cut could leave the new name on an empty file.
    let written = File::create(&draft).and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
    let saved = written.and_then(|()| std::fs::rename(&draft, path));
    saved.inspect_err(|_| _ = std::fs::remove_file(&draft)).map_err(Failure::writing(path))
}

/// Finds out before the work whether its results could all be saved.
pub fn ensure_writable<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), Failure> {
    let mut seen = Vec::new();
    for path in paths {
        refuse_source(path)?;
        // A new file is written beside an old one, so it is the folder that has to allow it.
        let tried = if is_replaceable(path) { beside(path) } else { path.clone() };
        if is_replaceable(path) || path.is_dir() {
            File::create(&tried).and_then(|_| std::fs::remove_file(&tried)).map_err(Failure::writing(path))?;
        }
        if path.is_file() {
            File::options().append(true).open(path).map_err(Failure::writing(path))?;
        }
        let full = std::path::absolute(path).map_err(Failure::writing(path))?;
        if is_replaceable(path) && seen.contains(&full) {
            return Err(Failure::call(format!("\"{}\" is named twice", path.display())));
        }
        seen.push(full);
    }
    Ok(())
}

/// A pipe or a device isn't.
fn is_replaceable(path: &Path) -> bool {
    path.is_file() || !path.exists()
}

fn beside(path: &Path) -> PathBuf {
    path.with_added_extension(format!("{}.part", std::process::id()))
}

/// Reads a JSON document that an earlier call has saved as `what`.
pub fn open<T: serde::de::DeserializeOwned>(path: &Path, what: &str) -> Result<T, Failure> {
    let refuse = |why: String| Failure::call(format!("can't read \"{}\" as {what}: {why}", path.display()));
    let text = brisance::internal::rules::source::File::Disk(path.to_owned())
        .text(&Default::default())
        .map_err(|fault| Failure::call(fault.to_string()))?;
    let document: serde_json::Value = serde_json::from_str(&text).map_err(|cause| refuse(cause.to_string()))?;
    match document["format"].as_u64() {
        Some(1) => T::deserialize(document).map_err(|cause| refuse(cause.to_string())),
        Some(format) => Err(refuse(format!("it has format {format}, which needs a later Brisance"))),
        None => Err(refuse("Brisance didn't write it".to_owned())),
    }
}

/// Pairs that are written as a JSON object, in their order.
pub struct Object<K, V>(pub Vec<(K, V)>);

impl<K, V> Object<K, V> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<K, V> FromIterator<(K, V)> for Object<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().collect())
    }
}

impl<K: Serialize, V: Serialize> Serialize for Object<K, V> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{count} {stem}ies"),
        _ => format!("{count} {noun}s"),
    }
}

/// With at most that many decimals, and no trailing zeros.
pub fn trimmed(number: impl Into<f64>, decimals: usize) -> String {
    let text = format!("{:.decimals$}", number.into());
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0" } else { text }.to_owned()
}

/// A chance as a percentage, or any other figure with four digits that count.
pub fn figure(value: f64, is_chance: bool) -> String {
    let decimals = (3.0 - value.abs().max(0.1).log10().floor()).max(0.0) as usize;
    if is_chance { format!("{:.1}%", 100.0 * value) } else { trimmed(value, decimals) }
}

/// A figure and its interval, as two cells.
pub fn estimate(estimate: Option<Estimate>, is_chance: bool) -> String {
    let cells = |Estimate { value, low, high }| {
        format!("{}\t{} to {}", figure(value, is_chance), figure(low, is_chance), figure(high, is_chance))
    };
    estimate.map_or("never\t".to_owned(), cells)
}
