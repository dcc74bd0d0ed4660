//! What the tests share.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// A path in the folder `shared` beside the project, which holds games' files that can't be part of it.
pub fn shared(path: &str) -> Option<PathBuf> {
    let path = project("../shared").join(path);
    if !path.exists() {
        assert!(std::env::var_os("CI").is_none(), "{} is missing", path.display());
        // Straight to the stream, since the test runner swallows what a passing test prints.
        std::io::stderr().write_all(format!("skipped: {} is missing\n", path.display()).as_bytes()).unwrap();
        return None;
    }
    Some(path)
}

/// The files under `folder` that have that extension, sorted.
pub fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut found: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] }).collect();
    found.retain(|path| path.extension().is_some_and(|known| known == extension));
    found.sort();
    found
}

pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let document: Value = serde_json::from_str(&self.stdout).expect(&self.stdout);
        assert_eq!(document["format"], 1);
        document
    }

    /// Fails unless standard output or standard error has `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }
}

/// A folder of a test's own, in which the binary runs.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `brisance` with the words of `line`. One that starts with `@` is a path in the project.
    pub fn command(&self, line: &str) -> Command {
        let word = |word: &str| word.strip_prefix('@').map_or_else(|| word.into(), project);
        let mut command = Command::new(env!("CARGO_BIN_EXE_brisance"));
        command.args(line.split_whitespace().map(word)).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.pipe("", line)
    }

    pub fn pipe(&self, input: &str, line: &str) -> Output {
        let mut child = self.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

/// A program that goes on until it is dropped.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Every scenario of the examples and the tests that runs.
pub fn scenarios() -> Vec<PathBuf> {
    ["examples", "tests/scenarios"].iter().flat_map(|folder| files(&project(folder), "scn")).collect()
}

pub fn load(path: impl AsRef<Path>) -> brisance::Scenario {
    brisance::Scenario::load(path, &Default::default()).unwrap()
}

pub fn parse(text: &str) -> brisance::Scenario {
    brisance::Scenario::parse("test.scn", text, &Default::default()).unwrap()
}

/// Whether files that the tests compare with are to be written anew.
pub fn is_blessing() -> bool {
    std::env::var_os("BRISANCE_BLESS").is_some()
}
