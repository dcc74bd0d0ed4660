//! The commands that need no scenario: `armor`, `table`, `cover` and `list`.

pub mod armor;
pub mod cover;
pub mod list;
pub mod table;

use std::path::PathBuf;

use brisance::study::check::{paths_or_project, sources};
use brisance::{Content, ContentBuilder, Dialect};

use crate::basis::Basis;
use crate::options::{self, Common};
use crate::output::Failure;

#[derive(clap::Args)]
pub struct Sources {
    /// Resource folders, .pak files and files of kinds, later ones laid over earlier [default: those of brisance.toml, or else the library]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Lay them over the bundled library
    #[arg(long)]
    library: bool,
    /// classic, as2 or goh [default: told from the files]
    #[arg(long, value_name = "D")]
    dialect: Option<Dialect>,
}

impl Sources {
    /// With `overlays` over them. An error in the rules stops only a question that it can bear on.
    fn load(&self, overlays: &[PathBuf], common: &Common, basis: &mut Basis) -> Result<Content, Failure> {
        let extras = self.dialect.into_iter().fold(common.extras().on_demand(), ContentBuilder::dialect);
        let paths = paths_or_project(&self.paths, &extras)?;
        let extras = if paths.is_empty() || self.library { extras.library() } else { extras };
        let content = options::overlaid(sources(&paths, &extras), overlays).load()?;
        basis.warn(content.warnings());
        Ok(content)
    }

    fn basis(&self, common: &Common) -> Basis {
        common.basis().with("", self.library.then_some("--library")).with("--dialect", self.dialect)
    }
}

fn number(text: &str) -> Result<f32, String> {
    options::number(text).map(|number| number as f32)
}

/// `75mm_pak40 (ap)`.
fn gun_name(weapon: &str, ammo: Option<&str>) -> String {
    ammo.map_or_else(|| weapon.to_owned(), |ammo| format!("{weapon} ({ammo})"))
}
