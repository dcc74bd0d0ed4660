//! Scenarios: `.scn` files.

mod ground;
mod timeline;

use std::path::PathBuf;

use brisance_rules::compile::{Compiler, HostWords};
use brisance_rules::sdl::{Node, Tree};
use brisance_rules::source::{Diagnostic, Diagnostics, File, Place, Resources};
use brisance_rules::vocabulary::Dialect;

use super::install::{Layer, project};
use super::level::{self, placement};
use super::{Catalog, Fields};
use crate::model::{BlastModel, Script, Settings};

pub const KEYS: &str = "dialect resources rules library mod patterns terrains materials duration seed rate gravity front_speed \
    blast_model corner_factor debris_budget event_budget ground dig fact terrain entity round class states state layer at every expect outcome measure";
/// With no `duration`, a run lasts this long past its last step.
const AFTERMATH: f64 = 5.0;
const MAX_TICKS: f64 = 1e9;

/// What has to be known of a scenario before the rest of it can be read.
#[derive(Default)]
pub struct Header {
    pub dialect: Option<Dialect>,
    pub resources: Vec<Layer>,
    pub rules: Vec<(File, Place)>,
    pub features: Vec<String>,
    pub uses_library: bool,
}

/// The `{scenario}` block.
pub fn root<'t>(tree: &'t Tree, diagnostics: &mut Diagnostics) -> Option<Node<'t>> {
    let root = tree.roots().keyed("scenario").next();
    for stray in
        tree.roots().filter(|node| !node.has_key("scenario")).take(1).chain(tree.roots().keyed("scenario").skip(1))
    {
        diagnostics.push(stray.error(
            "bad-scenario",
            format!("a scenario is one `{{scenario ...}}` block, and {} stands outside it", stray.describe()),
        ));
    }
    if tree.roots().is_empty() {
        diagnostics.push(Diagnostic::error("bad-scenario", "the file holds no `{scenario ...}`").at(tree.start()));
    }
    root
}

pub fn header(root: Node, resources: &Resources, diagnostics: &mut Diagnostics) -> Header {
    let (mut header, mut fields) = (Header::default(), Fields::own(diagnostics));
    for block in root.rest() {
        let key = block.key();
        let mut names = || fields.args(block, "S+").into_iter().flat_map(|args| args.nodes());
        match &*key {
            "resources" if block.rest().is_empty() => {
                header.resources.extend(fields.diagnostics.accept(of_project(block, resources)).into_iter().flatten());
            }
            "resources" => {
                let layer = |name: Node| Layer::Disk {
                    path: on_disk(name),
                    place: Some(name.place()),
                    is_sorted_by_game: false,
                };
                header.resources.extend(names().map(layer));
            }
            "rules" => header.rules.extend(names().map(|name| (rules_file(name), name.place()))),
            "mod" => header.features.extend(names().map(|name| name.text().to_owned())),
            "library" => header.uses_library = fields.args(block, "").is_some(),
            "dialect" => {
                header.dialect =
                    fields.args(block, "classic/as2/goh").and_then(|args| args.first().as_str().parse().ok())
            }
            _ => {}
        }
    }
    header.uses_library |= !["resources", "rules", "patterns"].iter().any(|key| root.child(key).is_some());
    header
}

/// What a bare `{resources}` stands for. An editor's working folder may be anywhere, so the scenario's own is tried too.
fn of_project(block: Node, resources: &Resources) -> Result<Vec<Layer>, Diagnostic> {
    let own_folder = File::path_beside(block.place().file().as_ref(), "");
    let path = project::find("".as_ref()).or_else(|| project::find(&own_folder)).ok_or_else(|| {
        let message = "a bare `{resources}` needs a brisance.toml, and there is none in the working folder or above it";
        block.error("missing-file", message).help(r#"write one with `resources = ["game", "my_mod"]`"#.to_owned())
    })?;
    let layer = |(path, place)| Layer::Disk { path, place: Some(place), is_sorted_by_game: true };
    Ok(project::read(&path, resources)?.into_iter().map(layer).collect())
}

/// The path that the string `name` means, from the file that has it.
fn on_disk(name: Node) -> PathBuf {
    File::path_beside(name.place().file().as_ref(), name.text())
}

/// A path from the root is on disk if it can be, and else among the resources.
fn rules_file(name: Node) -> File {
    let path = on_disk(name);
    if path.exists() { File::Disk(path) } else { name.place().sibling(name.text()) }
}

/// All but the header, the rules and the kinds.
pub fn script(root: Node, catalog: &mut Catalog, host_words: &HostWords, diagnostics: &mut Diagnostics) -> Script {
    let mut script = Script::default();
    let mut fields = Fields::own(diagnostics);
    fields.only(root.rest(), "a scenario", &format!("{KEYS} {}", level::keys()));
    script.settings.ground = ground::read(root, &catalog.reader().resources, &mut fields);
    root.rest().for_each(|block| _ = setting(&mut script.settings, block, &mut fields));
    script.facts = root.rest().keyed("fact").filter_map(|block| placement::fact(block, &mut fields)).collect();
    script.state = root.child("state").and_then(|block| Some((fields.name(block)?, block.place())));
    let duration =
        root.child("duration").and_then(|block| fields.amount(block).and(block.rest().next()?.precise_number()));

    (script.placements, script.layers) = level::read(root.rest(), catalog, diagnostics);
    let mut compiler = Compiler::new(host_words, diagnostics);
    timeline::read(root, duration, &mut script, &mut compiler);
    script.program = compiler.finish(Dialect::Classic);
    let last_step = script.steps.iter().map(|step| step.start + step.interval * step.times.saturating_sub(1) as f64);
    script.duration = duration.unwrap_or_else(|| last_step.fold(0.0, f64::max) + AFTERMATH);
    if script.duration * script.settings.rate > MAX_TICKS {
        let block = root.child("duration").unwrap_or(root);
        diagnostics.push(block.error("limit", format!("the run would take more than {MAX_TICKS} ticks")));
    }
    script
}

fn setting(settings: &mut Settings, block: Node, fields: &mut Fields) -> Option<()> {
    match &*block.key() {
        "seed" => {
            let seed = fields.args(block, "N")?.first().as_str().parse().ok();
            fields.require(seed.is_some(), block, "takes a whole number of 0 or more")?;
            settings.seed = seed?;
        }
        "rate" => {
            let rate = fields.positive(block)?;
            fields.require((1.0..=100_000.0).contains(&rate), block, "lies between 1 and 100,000 ticks a second")?;
            settings.rate = rate.into();
        }
        "gravity" => {
            let gravity = fields.args(block, "N")?.number();
            fields.within_reach(block, gravity)?;
            settings.gravity = gravity;
        }
        "front_speed" => settings.front_speed = Some(fields.positive(block)?),
        "blast_model" => settings.blast_model = BlastModel::named(fields.args(block, "line/wave")?.first().as_str()),
        "corner_factor" => {
            let factor = fields.amount(block)?;
            fields.require(factor <= 1.0, block, "lies between 0 and 1")?;
            settings.corner_factor = factor;
        }
        "debris_budget" => settings.debris_budget = fields.amount(block)? as usize,
        "event_budget" => settings.event_budget = fields.positive(block)?.ceil() as usize,
        _ => {}
    }
    Some(())
}
