//! What the commands have in common in what they write, and in how they end.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use brisance::Diagnostic;
use brisance_rules::source::printable;
use serde::Serialize;
use tabwriter::TabWriter;

static IS_READER_GONE: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fine = 0,
    /// An expectation failed, `check` found errors, or `tune` confirmed no value.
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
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

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self::call(format!("can't read a temporary file: {cause}"))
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
                    notes: Vec::new(),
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
        notes: diagnostic.notes(),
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
    let mut out = BufWriter::new(Stdout);
    write_json(&mut out, body).and_then(|()| out.flush()).map_err(Failure::writing("standard output".as_ref()))
}

/// Writes a document of Brisance's own, on a line.
pub fn write_json(out: &mut impl Write, body: impl Serialize) -> io::Result<()> {
    // JSON lets the control codes above 126 stand, and some terminals obey them.
    write_escaped(out, &Document { format: 1, body }, char::is_control)?;
    writeln!(out)
}

/// Writes JSON in whose strings some further letters are escaped.
pub fn write_escaped(out: &mut impl Write, value: &impl Serialize, is_escaped: fn(char) -> bool) -> io::Result<()> {
    struct Escaping(fn(char) -> bool);

    impl serde_json::ser::Formatter for Escaping {
        fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
            while let Some((start, letter)) = text.char_indices().find(|&(_, letter)| self.0(letter)) {
                write!(out, "{}\\u{:04x}", &text[..start], u32::from(letter))?;
                text = &text[start + letter.len_utf8()..];
            }
            out.write_all(text.as_bytes())
        }
    }

    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Escaping(is_escaped)))?)
}

pub fn to_stdout(bytes: &[u8]) -> Result<(), Failure> {
    Stdout.write_all(bytes).map_err(Failure::writing("standard output".as_ref()))
}

/// Standard output, for which a reader that has gone away, as `head` does, is no failure.
struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match io::stdout().lock().write_all(bytes) {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => IS_READER_GONE.store(true, Ordering::Relaxed),
            written => written?,
        }
        Ok(bytes.len())
    }

    /// All output ends with a line, and that is written at once.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A command that would go on for ever ends then.
pub fn is_reader_gone() -> bool {
    IS_READER_GONE.load(Ordering::Relaxed)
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

/// The number that was typed as 0.1, and not as 0.10000000149.
pub fn as_typed(number: f32) -> f64 {
    number.to_string().parse().unwrap_or_default()
}
