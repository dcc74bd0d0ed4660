//! Patches: `1.pat`, `2.pat` and on. Each is an archive with a script that deletes and moves files.

use std::path::Path;

use brisance_rules::sdl::{Node, Reader};
use brisance_rules::source::{Diagnostic, Diagnostics, File, FileError, Resources};

use super::Folder;

const CODE: &str = "bad-patch";

/// Up to the first number that is missing.
pub(super) fn apply_all(folder: &Folder, reader: &mut Reader, diagnostics: &mut Diagnostics) -> Result<(), FileError> {
    let path_of = |number: u32| folder.path(&format!("{number}.pat"));
    let mut number = 1;
    while path_of(number).is_file() {
        folder.require_inside(&path_of(number))?;
        apply(&path_of(number), number, reader, diagnostics)?;
        number += 1;
    }
    if path_of(number + 1).is_file() {
        let message =
            format!("there is no {number}.pat, so the game never gets to \"{}\"", path_of(number + 1).display());
        diagnostics.push(Diagnostic::warning("not-mounted", message));
    }
    Ok(())
}

fn apply(path: &Path, number: u32, reader: &mut Reader, diagnostics: &mut Diagnostics) -> Result<(), FileError> {
    let name = path.display().to_string();
    let mut scripts = Vec::new();
    reader.resources.add_pak(path, |entry| {
        scripts.extend(entry.ends_with(".patch").then(|| entry.to_owned()));
        entry.to_owned()
    })?;
    let Some(script) = scripts.last() else {
        diagnostics.push(Diagnostic::error(CODE, format!("\"{name}\" holds no `.patch` file, so the game would stop")));
        return Ok(());
    };
    let tree = reader.read(&File::resource(script), diagnostics)?;
    let steps = || tree.roots().keyed("patch").flat_map(Node::rest);
    let id = steps().filter(|step| step.has_key("id")).last();
    if id.and_then(|id| id.rest().numbers().next()) != Some(number as f32) {
        let message = format!("the patch in \"{name}\" needs `{{id {number}}}`, or the game would stop");
        diagnostics.push(Diagnostic::error(CODE, message).at(id.map_or_else(|| tree.start(), Node::place)));
    }
    diagnostics.extend(steps().filter_map(|step| run(step, &name, &mut reader.resources).err()));
    reader.resources.delete(script, &name);
    Ok(())
}

fn run(step: Node, patch: &str, resources: &mut Resources) -> Result<(), Diagnostic> {
    match (&*step.key(), &*step.rest().strings().collect::<Vec<_>>()) {
        ("id", _) => {}
        ("delete", &[path]) => resources.delete(path, patch),
        ("remap", &[from, to]) => {
            if !resources.rename(from, to, patch) {
                return Err(step.error(CODE, format!("there is no \"{from}\" to move, so the game would stop")));
            }
        }
        _ => {
            return Err(step.warning(
                CODE,
                format!("{} is no `{{delete \"A\"}}` or `{{remap \"A\" \"B\"}}`, so it is ignored", step.describe()),
            ));
        }
    }
    Ok(())
}
