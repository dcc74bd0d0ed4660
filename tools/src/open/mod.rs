//! `brisance open`: the workbench's server. Its page is in `page/workbench`.

mod browse;
mod calls;
mod edit;
mod keep;
mod meshes;
mod outline;
mod server;
mod shelf;
mod shoot;
mod stage;
mod things;
mod tuning;
mod watch;
mod workspace;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use brisance::Dialect;

use self::server::Gate;
use self::workspace::Workspace;
use crate::options::Common;
use crate::output::{self, Failure, Status};

/// A browser keeps unsaved work by the port, so each start tries the same one.
const USUAL_PORT: u16 = 8437;

#[derive(clap::Args)]
pub struct Args {
    /// Resource folders, .pak files and files of rules, later ones laid over earlier; and scenarios [default: those of brisance.toml, or else the library]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Lay them over the bundled library
    #[arg(long)]
    library: bool,
    /// classic, as2 or goh [default: told from the files]
    #[arg(long, value_name = "D")]
    dialect: Option<Dialect>,
    /// Listen on this port; 0 is any [default: 8437, or any if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address
    #[arg(long)]
    no_browser: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let failure = |cause: io::Error| Failure::call(format!("the workbench can't listen: {cause}"));
    let listener = listen(args.port).map_err(failure)?;
    let gate = Gate::new(listener.local_addr().map_err(failure)?.port()).map_err(failure)?;
    let workspace = Arc::new(Workspace::open(args, common)?);
    let watcher = watch::start(workspace.clone())
        .map_err(|cause| Failure::call(format!("the files can't be watched: {cause}")))?;

    let address = gate.address();
    if common.json {
        output::print_json(serde_json::json!({"address": address}))?;
    } else {
        output::print(&address)?;
    }
    output::note("the workbench is at that address; Ctrl-C ends it");
    if !args.no_browser {
        // A browser in the terminal wouldn't return.
        std::thread::spawn(move || {
            if let Err(cause) = webbrowser::open(&address) {
                output::note(&format!("no browser could be started, so open the address in one yourself: {cause}"));
            }
        });
    }
    server::serve(listener, gate, workspace, watcher).map_err(failure).map(|()| Status::Fine)
}

fn listen(port: Option<u16>) -> io::Result<TcpListener> {
    let on = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    port.map_or_else(|| on(USUAL_PORT).or_else(|_| on(0)), on)
}
