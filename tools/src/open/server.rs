//! HTTP: who may ask, and how an answer streams back. The page is one GET, and every call is a POST that is answered
//! in lines of JSON. A call whose reader has gone is stopped.

use std::convert::Infallible;
use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use base64::prelude::*;
use brisance::study::trials::Progress;
use serde::Deserialize;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

use super::calls::{Call, Reply};
use super::watch::Watcher;
use super::workspace::Workspace;
use crate::{report, thread_pool};

const MAX_CALL_SIZE: usize = 16 << 20;
/// Further calls wait for their turn.
const MAX_CALLS: usize = 64;
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; \
    connect-src 'self'; frame-ancestors 'none'";

/// Keeps out other users of the machine by the token, and other sites in the user's browser by the Host and the Origin.
pub struct Gate {
    port: u16,
    token: String,
}

struct Server {
    gate: Gate,
    workspace: Arc<Workspace>,
    watcher: Watcher,
    threads: usize,
}

/// Goes with an answer's body.
struct StopOnDrop(Arc<Progress>);

#[derive(Deserialize)]
struct Pass {
    token: String,
}

impl Gate {
    pub fn new(port: u16) -> io::Result<Self> {
        let mut secret = [0; 24];
        getrandom::fill(&mut secret).map_err(|cause| io::Error::other(cause.to_string()))?;
        Ok(Self { port, token: BASE64_URL_SAFE_NO_PAD.encode(secret) })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    fn admit(&self, request: &Request) -> Result<(), &'static str> {
        // A browser leaves out the port that its scheme has anyway.
        let port = if self.port == 80 { String::new() } else { format!(":{}", self.port) };
        let mut hosts = ["127.0.0.1", "localhost"].into_iter().map(|name| format!("{name}{port}"));
        let headers = request.headers();
        let host = hosts
            .find(|own| headers.get(header::HOST).is_some_and(|host| host == own))
            .ok_or("The workbench answers only at 127.0.0.1 and localhost.")?;
        if headers.get(header::ORIGIN).is_some_and(|origin| *origin != format!("http://{host}")) {
            return Err("The workbench answers only its own page.");
        }
        match Query::<Pass>::try_from_uri(request.uri()) {
            Ok(pass) if constant_time_eq::constant_time_eq(pass.token.as_bytes(), self.token.as_bytes()) => Ok(()),
            _ => Err("Open the whole address that `brisance open` has printed. Its token is new at each start."),
        }
    }
}

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.is_stopped.store(true, Ordering::Relaxed);
    }
}

pub fn serve(listener: TcpListener, gate: Gate, workspace: Arc<Workspace>, watcher: Watcher) -> io::Result<()> {
    let server = Arc::new(Server { gate, workspace, watcher, threads: rayon::current_num_threads() });
    let router = Router::new()
        .route("/", get(async || Html(report::workbench())).post(answer))
        .layer(DefaultBodyLimit::max(MAX_CALL_SIZE))
        .layer(middleware::from_fn_with_state(server.clone(), guard))
        .with_state(server);
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(MAX_CALLS).enable_all().build()?;
    runtime.block_on(async {
        // Without this, a short last line of an answer would wait for the acknowledgement of the one before.
        let listener = axum::serve::ListenerExt::tap_io(tokio::net::TcpListener::from_std(listener)?, |stream| {
            stream.set_nodelay(true).ok();
        });
        axum::serve(listener, router).await
    })
}

async fn guard(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    let mut response = match server.gate.admit(&request) {
        Ok(()) => next.run(request).await,
        Err(why) => (StatusCode::FORBIDDEN, why).into_response(),
    };
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

async fn answer(State(server): State<Arc<Server>>, Json(call): Json<Call>) -> Response {
    let (lines, body) = tokio::sync::mpsc::channel(4);
    let reply = Reply { lines, progress: Arc::default() };
    let stop = StopOnDrop(reply.progress.clone());
    tokio::task::spawn_blocking(move || {
        // Each call has threads of its own, so that a shot never queues behind a study.
        match thread_pool(server.threads) {
            Ok(pool) => pool.install(|| call.answer(&server.workspace, &reply)),
            Err(failure) => reply.fail(&failure),
        }
        server.watcher.catch_up();
    });
    let body = ReceiverStream::new(body).map(move |line| {
        let _until_dropped = &stop;
        Ok::<_, Infallible>(line)
    });
    ([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(body)).into_response()
}
