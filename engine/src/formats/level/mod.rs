//! What stands in a level: placed entities, logic objects, worlds, and the layers that they come in.

mod object;
pub mod placement;
mod state;

use brisance_rules::Symbol;
use brisance_rules::sdl::{Node, Nodes};
use brisance_rules::source::{Diagnostic, Diagnostics, File};
use brisance_rules::vocabulary::Args;
use rustc_hash::{FxHashMap, FxHashSet};
pub use state::{read_state, read_states};

use super::fields::body;
use super::{Catalog, Fields, maze, zen};
use crate::model::{Class, Layer, MAX_ENTITIES, Placement, Shape, state_name};

/// So many worlds are read because a level change names them.
const MAX_NEIGHBOURS: usize = 16;
const MAX_LAYERS: usize = 10_000;

/// The keys of the blocks that put something into a level.
pub fn keys() -> String {
    ["place", "world", "maze"].into_iter().chain(object::class_names()).collect::<Vec<_>>().join(" ")
}

/// What `blocks` place, with the layers that they make. Each world and each maze is one, which a change of state drops.
pub fn read(blocks: Nodes, catalog: &mut Catalog, diagnostics: &mut Diagnostics) -> (Vec<Placement>, Vec<Layer>) {
    let (mut placements, mut layers, mut census) = (Vec::new(), Vec::<Layer>::new(), Census::default());
    let mut layer_names = FxHashSet::default();
    for block in blocks {
        let (layer, own) = match &*block.key() {
            "layer" => match read_layer(block, catalog, diagnostics, &mut census) {
                Some((layer, own)) => (Some(layer), own),
                None => continue,
            },
            "world" | "maze" => (
                block.rest().next().map(|path| Layer::new(state_name(path.text()))),
                census.take(block, catalog, diagnostics),
            ),
            _ => (None, census.take(block, catalog, diagnostics)),
        };
        placements
            .extend(own.into_iter().map(|placement| Placement { layer: layer.map(|layer| layer.name), ..placement }));
        layers.extend(layer.filter(|new| layer_names.insert(new.name)));
        if layers.len() > MAX_LAYERS {
            diagnostics.push(block.error("limit", format!("a world holds {MAX_LAYERS} layers at most")));
            break;
        }
    }
    (placements, layers)
}

fn read_layer(
    block: Node,
    catalog: &mut Catalog,
    diagnostics: &mut Diagnostics,
    census: &mut Census,
) -> Option<(Layer, Vec<Placement>)> {
    let mut fields = Fields::own(diagnostics);
    let name = placement::name(block, &mut fields)?;
    fields.only(body(block), "a layer", &format!("zorder {}", keys()));
    let z_order =
        block.child("zorder").and_then(|order| fields.args(order, "N")).map_or(0, |args| args.number() as i32);
    let placements = body(block).flat_map(|item| census.take(item, catalog, diagnostics)).collect();
    Some((Layer { z_order, is_global: true, ..Layer::new(name) }, placements))
}

/// Reads `{class "name" ...}`, from which layers are made.
pub fn read_class(block: Node, catalog: &mut Catalog, diagnostics: &mut Diagnostics) -> Option<()> {
    let (mut fields, mut census) = (Fields::own(diagnostics), Census::default());
    let name = fields.title(block)?;
    fields.only(body(block), "a class", &keys());
    let placements = body(block).flat_map(|item| census.take(item, catalog, diagnostics)).collect();
    catalog.classes.insert(name, placements);
    Some(())
}

/// Keeps count of what a level has, and of the names that `place` has given out.
#[derive(Default)]
struct Census {
    count: usize,
    names: FxHashMap<String, brisance_rules::source::Place>,
}

impl Census {
    fn take(&mut self, block: Node, catalog: &mut Catalog, diagnostics: &mut Diagnostics) -> Vec<Placement> {
        let placements: Vec<_> = match &*block.key() {
            "place" => placement::read(block, &mut Fields::own(diagnostics)).into_iter().collect(),
            "world" => world(block, catalog, diagnostics).unwrap_or_default(),
            "maze" => maze(block, catalog, diagnostics).unwrap_or_default(),
            _ => object::read(block, catalog, diagnostics).into_iter().collect(),
        };
        let count = placements.iter().map(Placement::count).fold(self.count, usize::saturating_add);
        if count > MAX_ENTITIES {
            diagnostics.push(block.error("limit", format!("a world holds {MAX_ENTITIES} entities at most")));
            return Vec::new();
        }
        self.count = count;
        // Logic objects may share a name, so that one message reaches them all.
        let copies = placements.iter().filter(|_| block.has_key("place")).flat_map(Placement::copies);
        let taken = copies.filter_map(|(name, _)| Some((self.names.insert(name.to_lowercase(), block.place())?, name)));
        if let Some((earlier, name)) = taken.reduce(|first, _| first) {
            let fault = block.error("defined-twice", format!("two entities are named \"{name}\""));
            diagnostics.push(fault.help(format!("the other is placed at {earlier}")));
        }
        placements
    }
}

/// Reads `{world "X.ZEN"}`. It also becomes a class, and so does each world beside it that a level change leads to.
fn world(block: Node, catalog: &mut Catalog, diagnostics: &mut Diagnostics) -> Option<Vec<Placement>> {
    let path = Fields::own(diagnostics).args(block, "S")?.string();
    let (mut queue, mut first) = (vec![(state_name(path.as_str()), catalog.locate(block, path.as_str()))], None);
    for turn in 0..=MAX_NEIGHBOURS {
        let Some((name, file)) = queue.get(turn).cloned() else { break };
        let bytes = diagnostics.accept(catalog.bytes(&file).map_err(|fault| fault.at(block.place())))?;
        let placements = zen::read(&file, &bytes, catalog, diagnostics)?.placements;
        for level in levels_named_in(&placements, catalog) {
            let beside = [level, &format!("{}.zen", state_name(level))].map(|path| file.sibling(path));
            let found: Option<File> = beside.into_iter().find(|file| file.exists(&catalog.reader().resources));
            let is_new = queue.iter().all(|(known, _)| *known != state_name(level))
                && !catalog.classes.contains_key(&state_name(level));
            queue.extend(found.filter(|_| is_new).map(|file| (state_name(level), file)));
        }
        catalog.classes.entry(name).or_insert_with(|| placements.as_slice().into());
        first = first.or(Some(placements));
    }
    first
}

fn maze(block: Node, catalog: &mut Catalog, diagnostics: &mut Diagnostics) -> Option<Vec<Placement>> {
    let mut fields = Fields::own(diagnostics);
    let args = fields.args(block, "S {model S N [N N]}*")?;
    let model = |model: Node| {
        let shape = match *model.rest().numbers().collect::<Vec<_>>() {
            [x, y, z] => Shape::Box { size: [x, y, z] },
            _ => Shape::Sphere { radius: Args::of(model).number() },
        };
        fields.diagnostics.accept(shape.check().map_err(|why| model.error("bad-argument", why)))?;
        Some((Args::of(model).string(), shape))
    };
    let (models, file) =
        (args.nodes().blocks().filter_map(model).collect(), catalog.locate(block, args.string().as_str()));
    let bytes = diagnostics.accept(catalog.bytes(&file).map_err(|fault| fault.at(block.place())))?;
    Some(maze::read(&file, &bytes, &models, catalog, diagnostics)?.placements)
}

fn levels_named_in<'c>(placements: &[Placement], catalog: &'c Catalog) -> Vec<&'c str> {
    let messages = placements.iter().flat_map(|placement| match catalog.class_of(placement.kind) {
        Some(Class::Trigger(trigger)) => trigger.messages.as_slice(),
        _ => &[],
    });
    messages.filter(|message| message.command.folded() == "newstate").filter_map(|message| message.arg(0)).collect()
}

/// A warning for each link of `placements` to a name for which `is_known` fails, and which none of them has.
pub fn dangling_links(
    placements: &[Placement],
    catalog: &Catalog,
    is_known: impl Fn(Symbol) -> bool,
) -> Vec<Diagnostic> {
    let names: FxHashSet<_> =
        placements.iter().filter(|placement| placement.repeats.is_empty()).map(|placement| placement.name).collect();
    let links = placements.iter().flat_map(|placement| {
        catalog.class_of(placement.kind).map(Class::links).into_iter().flatten().map(move |link| (placement, link))
    });
    let warning = |(placement, link): (&Placement, Symbol)| {
        let message = format!("`{}` links to \"{link}\", but nothing has that name", placement.name);
        Diagnostic::warning("no-receiver", message).at(placement.place.clone())
    };
    links.filter(|&(_, link)| !names.contains(&link) && !is_known(link)).map(warning).collect()
}
