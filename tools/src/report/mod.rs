//! `--report`: one page that holds its own scripts, styles and data.

pub mod gltf;
mod replay;
mod shapes;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use replay::{mesh, replay, replay_with};
use serde::Serialize;

use crate::basis::Basis;
use crate::files::Draft;
use crate::output::{self, Failure};

macro_rules! modules {
    ($($name:literal)+) => { [$(include_str!(concat!("../../page/", $name, ".js"))),+] };
}

/// The parts that the reports and the workbench share. Each comes after those that it imports.
const COMPONENTS: &[&str] = &modules! {
    "dom" "colors" "axes" "plots" "studies" "answers" "replay" "camera" "shaders" "unfold" "renderer" "effects" "paint"
    "picture" "player" "finder" "history" "inspector" "map" "viewer" "run"
};
const REPORT: &[&str] = &modules!("main");
const WORKBENCH: &[&str] = &modules! {
    "workbench/server" "workbench/widgets" "workbench/catalog" "workbench/desk" "workbench/odds" "workbench/browse"
    "workbench/sight" "workbench/shoot" "workbench/handles" "workbench/stage" "workbench/knobs" "workbench/solver"
    "workbench/tune" "workbench/saving" "workbench/app"
};
const STYLE: &str = include_str!("../../page/page.css");

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Also write a page with pictures, which needs no server and no network
    #[arg(long = "report", value_name = "FILE.html")]
    path: Option<PathBuf>,
}

/// What every page says at its top.
#[derive(Serialize)]
pub struct Heading<'a> {
    command: &'a str,
    title: String,
    /// As text, since JavaScript would round it.
    seed: String,
    basis: &'a Basis,
}

#[derive(Serialize)]
struct Contents<'a, T> {
    #[serde(flatten)]
    heading: Heading<'a>,
    data: T,
}

impl<'a> Heading<'a> {
    pub fn new(command: &'a str, file: &Path, seed: u64, basis: &'a Basis) -> Self {
        let title = file.file_name().unwrap_or(file.as_os_str()).to_string_lossy().into_owned();
        Self::titled(command, title, seed, basis)
    }

    pub fn titled(command: &'a str, title: String, seed: u64, basis: &'a Basis) -> Self {
        Self { command, title, seed: seed.to_string(), basis }
    }
}

impl ReportArgs {
    pub fn path(&self) -> Option<&PathBuf> {
        self.path.as_ref()
    }

    /// Writes the page, if one is wanted.
    pub fn write<T: Serialize>(&self, heading: Heading, data: impl FnOnce() -> T) -> Result<(), Failure> {
        let Some(path) = &self.path else { return Ok(()) };
        let mut draft = Draft::new(&heading.basis.place_for(path))?;
        write_page(&mut draft, heading, data()).map_err(Failure::writing(path))?;
        draft.keep()
    }
}

pub fn write_page(out: &mut impl Write, heading: Heading, data: impl Serialize) -> io::Result<()> {
    let (before, after) = include_str!("../../page/page.html").split_once("/* data */").expect("the page has the mark");
    out.write_all(filled(before, STYLE, REPORT).as_bytes())?;
    // With no `<` in it, no name can end the element or start a comment.
    output::write_escaped(out, &Contents { heading, data }, |letter| letter == '<')?;
    out.write_all(after.as_bytes())
}

/// The page of `brisance open`.
pub fn workbench() -> String {
    let style = [STYLE, include_str!("../../page/workbench/workbench.css")].concat();
    filled(include_str!("../../page/workbench/workbench.html"), &style, WORKBENCH)
}

fn filled(page: &str, style: &str, own_modules: &[&str]) -> String {
    let script: String = COMPONENTS.iter().chain(own_modules).map(|module| without_imports(module)).collect();
    page.replacen("/* style */", style, 1).replacen("/* script */", &script, 1)
}

/// A page on disk may not import, so its modules are joined into one.
fn without_imports(mut module: &str) -> &str {
    while let Some(start) = module.find("\nimport ") {
        module = module[start..].split_once(';').map_or("", |(_, rest)| rest);
    }
    module
}
