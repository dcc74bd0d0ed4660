//! `brisance new`.

use std::io::Write;
use std::path::PathBuf;

use crate::basis::quoted;
use crate::options::Common;
use crate::output::{self, Failure, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The file to write, which mustn't exist
    #[arg(default_value = "scenario.scn")]
    file: PathBuf,
}

pub fn run(args: &Args, common: &Common) -> Result<Status, Failure> {
    let path = match args.file.extension() {
        _ if args.file.is_dir() => args.file.join("scenario.scn"),
        None => args.file.with_extension("scn"),
        Some(_) => args.file.clone(),
    };
    let text = include_str!("starter.scn").replace("%file", &path.file_name().unwrap_or_default().to_string_lossy());
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let written =
        folder.and_then(|()| std::fs::File::create_new(&path)).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|cause| match cause.kind() {
        std::io::ErrorKind::AlreadyExists => {
            Failure::call(format!("\"{}\" exists already, and is left as it is", path.display()))
        }
        _ => Failure::writing(&path)(cause),
    })?;
    let name = path.display().to_string();
    if common.json {
        output::print_json(serde_json::json!({"file": name}))?;
    } else {
        output::print(&format!("wrote {name}. Try: brisance run {}\n", quoted(&name)))?;
    }
    Ok(Status::Fine)
}
