//! `brisance.toml`, which keeps a machine's paths out of scenarios.

use std::path::{Path, PathBuf};

use brisance_rules::source::{Diagnostic, File, Place, Resources, Text};
use serde::Deserialize;
use toml::Spanned;

const FILE_NAME: &str = "brisance.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Project {
    #[serde(default)]
    resources: Vec<Spanned<String>>,
}

/// The one in `folder`, or else the nearest above it.
pub fn find(folder: &Path) -> Option<PathBuf> {
    let near = folder.join(FILE_NAME);
    if near.is_file() {
        return Some(near);
    }
    let folder = brisance_rules::source::real(&folder.join("."));
    folder.ancestors().map(|above| above.join(FILE_NAME)).find(|path| path.is_file())
}

/// Its resources, each with the place that names it.
pub fn read(path: &Path, resources: &Resources) -> Result<Vec<(PathBuf, Place)>, Diagnostic> {
    let file = File::Disk(path.to_owned());
    let written = file.text(resources)?;
    let text = Text::new(file, path.display().to_string(), &written);
    let refuse = |why: &str, span| {
        let help = r#"write `resources = ['C:\Games\game', 'my_mod']`; a backslash needs single quotes round it"#;
        Diagnostic::error("bad-project", format!("{FILE_NAME} can't be read: {why}"))
            .at(text.place(span))
            .help(help.to_owned())
    };
    let project: Project =
        toml::from_str(&written).map_err(|cause| refuse(cause.message(), cause.span().unwrap_or_default()))?;
    let resolve = |entry: Spanned<String>| {
        if entry.get_ref().contains(char::is_control) {
            return Err(refuse("a backslash in this path has become a control code", entry.span()));
        }
        Ok((File::path_beside(path, entry.get_ref()), text.place(entry.span())))
    };
    project.resources.into_iter().map(resolve).collect()
}
