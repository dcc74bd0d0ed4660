//! `brisance lsp`: a language server on standard input and output.

mod navigation;
mod syntax;
mod words;
mod workspace;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use brisance::{ContentBuilder, Dialect};
use brisance_rules::source::{Place, real};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::*;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Value, from_value, json};

use self::workspace::{Analysis, Workspace};
use crate::options::Common;
use crate::output::{Failure, Status};

/// While keys come faster than this, only the last of them is worth a check.
const TYPING_PAUSE: Duration = Duration::from_millis(200);
/// Browsers, and some editors, leave these as they are, but a URI can't have them.
const UNLAWFUL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

#[derive(clap::Args)]
pub struct Args {
    /// The game's folder, and whatever else lies under the mod that is edited
    #[arg(long, value_name = "PATH")]
    resources: Vec<PathBuf>,
    /// classic, as2 or goh [default: told from the files]
    #[arg(long, value_name = "D")]
    dialect: Option<Dialect>,
    /// Some editors pass it. There is no other way to talk
    #[arg(long, hide = true)]
    stdio: bool,
}

struct Server {
    connection: Connection,
    workspace: Workspace,
    /// How the editor spells the files that it has opened.
    uris: BTreeMap<PathBuf, String>,
    /// By open file.
    analyses: BTreeMap<PathBuf, std::rc::Rc<Analysis>>,
    /// The files whose text has changed since the last check.
    changed: BTreeSet<PathBuf>,
    /// Those among them that may have come or gone.
    moved: BTreeSet<PathBuf>,
    /// The files that have diagnostics in the editor.
    marked: BTreeSet<PathBuf>,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let (connection, threads) = Connection::stdio();
    let capabilities = json!({
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "completionProvider": {"triggerCharacters": ["{", "\"", " "]},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentSymbolProvider": true,
    });
    let start = connection.initialize(capabilities).map_err(|cause| Failure::call(cause.to_string()))?;
    if start["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
        let watchers = json!({"watchers": [{"globPattern": "**/*"}]});
        let wish = json!({"registrations": [{"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": watchers}]});
        connection.sender.send(Request::new(0.into(), "client/registerCapability".into(), wish).into()).ok();
    }
    let texts = |list: &Value, key: &str| {
        let items = list.as_array().into_iter().flatten().filter_map(|item| item.get(key).unwrap_or(item).as_str());
        items.map(str::to_owned).collect::<Vec<_>>()
    };
    let layers = args
        .resources
        .iter()
        .cloned()
        .chain(texts(&start["initializationOptions"]["resources"], "").into_iter().map(PathBuf::from));
    let extras =
        layers.fold(args.dialect.into_iter().fold(common.extras(), ContentBuilder::dialect), ContentBuilder::resources);
    let folders =
        texts(&start["workspaceFolders"], "uri").into_iter().chain(start["rootUri"].as_str().map(str::to_owned));
    let workspace =
        Workspace { drafts: BTreeMap::new(), folders: folders.filter_map(|uri| path_of(&uri)).collect(), extras };
    let (uris, analyses, changed, moved, marked) = Default::default();
    let was_shut_down = Server { connection, workspace, uris, analyses, changed, moved, marked }.serve();
    // With the editor gone, there is nobody to tell.
    threads.join().ok();
    Ok(Status::fine_if(was_shut_down))
}

fn path_of(uri: &str) -> Option<PathBuf> {
    Some(real(&url::Url::parse(uri).ok()?.to_file_path().ok()?))
}

impl Server {
    fn serve(mut self) -> bool {
        while let Some(message) = self.next_message() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request).unwrap_or(true) => return true,
                Message::Request(request) => self.respond(request),
                Message::Notification(notification) if notification.method == "exit" => return false,
                Message::Notification(notification) => _ = self.take_note(notification),
                Message::Response(_) => {}
            }
        }
        false
    }

    /// Checks what has changed, once the editor has been quiet for a moment.
    fn next_message(&mut self) -> Option<Message> {
        if let Ok(message) = self.connection.receiver.recv_timeout(TYPING_PAUSE) {
            return Some(message);
        }
        self.catch_up();
        self.connection.receiver.recv().ok()
    }

    fn take_note(&mut self, Notification { method, params }: Notification) -> Option<()> {
        if method == "workspace/didChangeWatchedFiles" {
            for change in params["changes"].as_array()? {
                let path = change["uri"].as_str().and_then(path_of);
                if change["type"] != json!(FileChangeType::CHANGED) {
                    self.moved.extend(path.clone());
                }
                self.changed.extend(path);
            }
        }
        let uri = params["textDocument"]["uri"].as_str()?;
        let path = path_of(uri)?;
        let text = params["textDocument"]["text"]
            .as_str()
            .or_else(|| params["contentChanges"].as_array()?.last()?["text"].as_str());
        match (&*method, text) {
            ("textDocument/didOpen" | "textDocument/didChange", Some(text)) => {
                self.uris.insert(path.clone(), uri.to_owned());
                self.workspace.drafts.insert(path.clone(), text.to_owned());
            }
            ("textDocument/didClose", _) => _ = self.workspace.drafts.remove(&path),
            ("textDocument/didSave", _) => {}
            _ => return None,
        }
        // Not every editor watches the disk.
        if method == "textDocument/didOpen" || method == "textDocument/didSave" {
            let is_known = self.analyses.values().any(|analysis| analysis.has_read(&path));
            self.moved.extend((!is_known).then(|| path.clone()));
        }
        self.changed.insert(path);
        Some(())
    }

    fn respond(&mut self, Request { id, method, params }: Request) {
        self.catch_up();
        let answer = || {
            let path = path_of(params["textDocument"]["uri"].as_str()?)?;
            let position = from_value(params["position"].clone()).unwrap_or_default();
            Some(match &*method {
                "textDocument/completion" => json!(self.complete(&path, position)),
                "textDocument/hover" => json!(self.hover(&path, position)),
                "textDocument/definition" => json!(self.find(&path, position, [true, false])),
                "textDocument/references" => {
                    json!(self.find(&path, position, [params["context"]["includeDeclaration"] == true, true]))
                }
                _ => json!(syntax::Document::new(&self.workspace.text(&path)).outline()),
            })
        };
        let is_known = ["completion", "hover", "definition", "references", "documentSymbol"]
            .iter()
            .any(|&known| method.strip_prefix("textDocument/") == Some(known));
        let response = match is_known.then(|| catch_unwind(AssertUnwindSafe(answer))) {
            Some(Ok(answer)) => Response::new_ok(id, answer),
            Some(Err(_)) => Response::new_err(
                id,
                ErrorCode::InternalError as i32,
                "Brisance has run into a fault of its own".into(),
            ),
            None => Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("`{method}` isn't offered")),
        };
        self.connection.sender.send(response.into()).ok();
    }

    /// Checks anew each root that a change concerns, and tells the editor.
    fn catch_up(&mut self) {
        let changed = std::mem::take(&mut self.changed);
        if changed.is_empty() {
            return;
        }
        let (drafts, moved) = (&self.workspace.drafts, std::mem::take(&mut self.moved));
        self.analyses.retain(|path, analysis| {
            let is_stale = changed.contains(path)
                || !analysis.files.is_disjoint(&changed)
                || moved.iter().any(|file| analysis.would_notice(file));
            drafts.contains_key(path) && !is_stale
        });
        let mut fresh = Vec::<std::rc::Rc<Analysis>>::new();
        for path in drafts.keys().filter(|&path| !self.analyses.contains_key(path)).collect::<Vec<_>>() {
            let shared = fresh
                .iter()
                .find(|analysis| analysis.files.contains(path) && !workspace::has_ending(path, &["scn", "def", "ext"]))
                .cloned();
            let analysis =
                shared.or_else(|| catch_unwind(AssertUnwindSafe(|| self.workspace.analyse(path).into())).ok());
            fresh.extend(analysis.clone());
            self.analyses.extend(analysis.map(|analysis| (path.clone(), analysis)));
        }
        let edited = changed.into_iter().filter(|path| self.uris.contains_key(path));
        let mut by_file: BTreeMap<_, Vec<_>> =
            std::mem::take(&mut self.marked).into_iter().chain(edited).map(|path| (path, Vec::new())).collect();
        for (open, analysis) in &self.analyses {
            for (path, diagnostic) in analysis.diagnostics.iter().map(|found| self.convert(found, open)) {
                let known = by_file.entry(path).or_default();
                known.extend(Some(diagnostic).filter(|new| !known.contains(new)));
            }
        }
        for (path, diagnostics) in by_file {
            self.marked.extend((!diagnostics.is_empty()).then(|| path.clone()));
            let uri = self.uris.get(&path).cloned().or_else(|| Some(self.uri(&path)?.to_string()));
            let params = json!({"uri": uri, "diagnostics": diagnostics});
            self.connection
                .sender
                .send(Notification::new("textDocument/publishDiagnostics".into(), params).into())
                .ok();
        }
    }

    /// It is shown at the innermost place that an editor can open, or else at the top of `open`.
    fn convert(&self, found: &brisance::Diagnostic, open: &Path) -> (PathBuf, Diagnostic) {
        let place = found.place();
        let calls = place.into_iter().flat_map(|place| place.chain()).map(|(call, _)| call);
        let mut places = place.cloned().into_iter().chain(calls).filter_map(|place| self.locate(&place));
        let (path, range) = places.next().unwrap_or_else(|| (open.to_owned(), Range::default()));
        let related = places.take(12).filter_map(|(path, range)| {
            Some(DiagnosticRelatedInformation {
                location: Location::new(self.uri(&path)?, range),
                message: "by way of this".into(),
            })
        });
        let diagnostic = Diagnostic {
            severity: Some(if found.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
            code: Some(NumberOrString::String(found.code().into())),
            source: Some("brisance".into()),
            related_information: Some(related.collect::<Vec<_>>()).filter(|related| !related.is_empty()),
            ..Diagnostic::new_simple(
                range,
                [found.message()].into_iter().chain(found.help()).collect::<Vec<_>>().join("\n"),
            )
        };
        (path, diagnostic)
    }

    fn locate(&self, place: &Place) -> Option<(PathBuf, Range)> {
        let path = Some(real(place.file().as_ref()))
            .filter(|path| self.workspace.drafts.contains_key(path) || path.is_file())?;
        let (line, marked) = place.in_line();
        let position =
            |offset: usize| Position::new(place.line() as u32 - 1, line[..offset].encode_utf16().count() as u32);
        Some((path, Range::new(position(marked.start), position(marked.end))))
    }

    fn uri(&self, path: &Path) -> Option<Uri> {
        let text = self.uris.get(path).cloned().or_else(|| url::Url::from_file_path(path).ok().map(String::from))?;
        utf8_percent_encode(&text, UNLAWFUL).to_string().parse().ok()
    }
}
