//! `--report`: one page that holds its own scripts, styles and data.

pub mod gltf;
mod replay;
mod shapes;

use std::path::{Path, PathBuf};

pub use replay::replay;
use serde_json::{Value, json};

use crate::output::{self, Failure};

macro_rules! modules {
    ($($name:literal)+) => { [$(include_str!(concat!("../../page/", $name, ".js"))),+] };
}

/// Each comes after those that it imports.
const MODULES: [&str; 15] = modules!("dom" "colors" "axes" "plots" "studies" "replay" "camera" "shaders" "renderer" "effects" "player" "inspector" "map" "viewer" "main");

#[derive(clap::Args)]
pub struct ReportArgs {
    /// Also write a page with pictures, which needs no server and no network
    #[arg(long = "report", value_name = "FILE.html")]
    path: Option<PathBuf>,
}

impl ReportArgs {
    pub fn path(&self) -> Option<&PathBuf> {
        self.path.as_ref()
    }

    /// Writes the page of that command, if one is wanted.
    pub fn write(&self, command: &str, title: &Path, data: impl FnOnce() -> Value) -> Result<(), Failure> {
        let Some(path) = &self.path else { return Ok(()) };
        let title = title.file_name().unwrap_or(title.as_os_str()).to_string_lossy();
        output::save(path, page(&json!({"command": command, "title": title, "data": data()})).as_bytes())
    }
}

fn page(contents: &Value) -> String {
    // With no `<` in it, no name can end the element or start a comment.
    let data = contents.to_string().replace('<', "\\u003c");
    let script: String = MODULES.iter().map(|module| without_imports(module)).collect();
    include_str!("../../page/page.html")
        .replacen("/* style */", include_str!("../../page/page.css"), 1)
        .replacen("/* script */", &script, 1)
        .replacen("/* data */", &data, 1)
}

/// A page on disk may not import, so its modules are joined into one.
fn without_imports(mut module: &str) -> &str {
    while let Some(start) = module.find("\nimport ") {
        module = module[start..].split_once(';').map_or("", |(_, rest)| rest);
    }
    module
}
