//! Gothic's worlds: `.zen` files.

mod archive;
mod classes;
mod layout;
mod vob;

use std::collections::BTreeMap;

use brisance_rules::source::{Diagnostic, Diagnostics, File, Place, Text, decode_western, odd_character_in};
use brisance_rules::vocabulary::VolumeFlags;
use brisance_rules::{Symbol, Tags};
use rustc_hash::{FxHashMap, FxHashSet};

use self::archive::{Flaw, Object, Value};
use self::vob::Vob;
use super::Catalog;
use crate::model::*;

/// A flat box gets this much, in metres.
const LEAST_SIZE: f32 = 0.01;

pub struct Level {
    pub placements: Vec<Placement>,
    /// The entries of its tree, by class.
    pub counts: BTreeMap<String, usize>,
}

/// The text of an archive, to point into. Of a binary one, that is its first line.
struct Lines {
    starts: Vec<usize>,
    places: Vec<Place>,
}

impl Lines {
    fn new(file: &File, name: &str, bytes: &[u8]) -> Self {
        let lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let starts = lines.clone().map(|line| line.as_ptr().addr() - bytes.as_ptr().addr()).collect();
        let text: String = lines
            .map(|line| {
                format!("{}\n", brisance_rules::source::decode_western(&line[..line.len().min(200)]).trim_end())
            })
            .collect();
        Self {
            starts,
            places: Text::new(file.clone(), name.to_owned(), &text).lines().map(|(_, place)| place).collect(),
        }
    }

    fn at(&self, offset: usize) -> Place {
        self.places[self.starts.partition_point(|&start| start <= offset).saturating_sub(1)].clone()
    }
}

pub fn read(file: &File, bytes: &[u8], catalog: &mut Catalog, diagnostics: &mut Diagnostics) -> Option<Level> {
    let name = file.name(&catalog.reader().resources);
    // A text editor may have saved it as UTF-16, or with the line ends of an old Mac.
    let is_resaved = bytes.iter().take(4).any(|&byte| byte == 0) || bytes.starts_with(b"ZenGin Archive\rv");
    let resaved = is_resaved.then(|| decode_western(bytes));
    let bytes = resaved.as_ref().map_or(bytes, String::as_bytes);
    let archive = archive::read(bytes);
    let is_text = archive.as_ref().map_or_else(
        |_| bytes[..bytes.len().min(80)].windows(5).any(|word| word == b"ASCII"),
        |archive| archive.is_text,
    );
    let lines =
        Lines::new(file, &name, if is_text { bytes } else { bytes.split(|byte| !(32..127).contains(byte)).next()? });
    let refuse = |Flaw(offset, why)| {
        Diagnostic::error("bad-archive", format!("can't read \"{name}\" at offset {offset}: {why}"))
            .at(lines.at(offset))
    };
    let archive = diagnostics.accept(archive.map_err(refuse))?;
    let (tree, counts) = diagnostics.accept(tree(&archive.root).map_err(refuse))?;
    let vobs: Vec<_> = tree.iter().map(|(object, _)| Vob::new(object)).collect();

    let (mut placements, mut riding) = (Vec::new(), Vec::<Option<usize>>::new());
    for ((vob, name), (_, parent)) in vobs.iter().zip(names(&vobs)).zip(&tree) {
        let place = lines.at(vob.object.offset);
        let texts =
            vob.fields.iter().filter_map(|(_, value)| if let Value::Text(text) = value { Some(text) } else { None });
        diagnostics.extend(texts.filter_map(|text| odd_character_in(text, &place)));
        let Some(pose) = vob.pose() else {
            diagnostics.push(
                Diagnostic::warning("bad-argument", format!("`{name}` lies beyond 50 km, so it is left out")).at(place),
            );
            riding.push(None);
            continue;
        };
        let (kind, logic, pose) = object(vob, pose, &place);
        // Only what can move has to know what is on it.
        let carrier = parent.and_then(|parent| riding[parent]);
        riding.push((carrier.is_some() || matches!(logic.class, Class::Mover(_))).then_some(placements.len()));
        let parent = carrier.map(|carrier| Parent::Earlier(placements.len() - carrier));
        placements.push(Placement { parent, ..Placement::new(name, catalog.add_object(kind, logic), pose, place) });
    }
    Some(Level { placements, counts })
}

/// Each object with the index of its parent.
type Tree<'a> = Vec<(&'a Object, Option<usize>)>;

/// The objects of the tree and then the waypoints, each once; and how often each class is in the tree.
fn tree(root: &Object) -> Result<(Tree<'_>, BTreeMap<String, usize>), Flaw> {
    let is_world = |object: &Object| object.classes().any(|class| class.eq_ignore_ascii_case("zCWorld"));
    let defined = root.family().filter(|object| !object.is_null() && !object.is_reference());
    let by_index: FxHashMap<_, _> = defined.map(|object| (object.index, object)).collect();
    let (mut tree, mut counts, mut seen) = (Tree::new(), BTreeMap::new(), FxHashSet::default());
    let listed = root.family().find(|object| object.name.eq_ignore_ascii_case("VobTree"));
    let entries = listed.unwrap_or(root).children.iter().filter(|entry| listed.is_some() || !is_world(entry));

    // The list is flat: each entry is followed by the number of its children.
    let mut sizes = listed
        .into_iter()
        .flat_map(|list| &list.fields)
        .map(|(_, size)| if let Value::Whole(size) = size { *size } else { 0 });
    let mut open = vec![(None, sizes.next().unwrap_or_default())];
    for entry in entries {
        while open.pop_if(|(_, left)| *left <= 0).is_some() {}
        let parent = open.last().and_then(|&(parent, _)| parent);
        open.last_mut().into_iter().for_each(|(_, left)| *left -= 1);
        let object = if entry.is_reference() { by_index.get(&entry.index).copied() } else { Some(entry) };
        let mut own = parent;
        if let Some(object) = object.filter(|object| !object.is_null()) {
            *counts.entry(object.classes().next().unwrap_or_default().to_owned()).or_default() += 1;
            if seen.insert(object.offset) {
                own = Some(tree.len());
                tree.push((object, parent));
            }
        }
        open.push((own, sizes.next().unwrap_or_default()));
    }
    if let Some(list) = listed.filter(|_| open.iter().any(|(_, left)| *left > 0)) {
        return Err(Flaw(list.offset, "the tree has fewer objects than its counts say".into()));
    }
    let waypoints = root.family().filter(|object| object.class.eq_ignore_ascii_case("zCWaypoint"));
    tree.extend(waypoints.filter(|point| seen.insert(point.offset)).map(|point| (point, None)));
    Ok((tree, counts))
}

/// One without a name is numbered by where it is, since saving a world again changes the order.
fn names(vobs: &[Vob]) -> Vec<Symbol> {
    let mut names: Vec<_> =
        vobs.iter().map(|vob| vob.name("vobName").or_else(|| vob.name("wpName")).unwrap_or_default()).collect();
    let class = |index: usize| vobs[index].object.classes().next().unwrap_or_default();
    let mut nameless: Vec<_> = (0..vobs.len()).filter(|&index| names[index].is_empty()).collect();
    nameless.sort_by_cached_key(|&index| {
        let numbers = ["trafoOSToWSPos", "trafoOSToWSRot", "bbox3DWS"].map(|key| vobs[index].floats(key)).concat();
        (class(index), numbers.into_iter().map(f32::to_bits).collect::<Vec<_>>())
    });
    for (&index, number) in nameless.chunk_by(|&a, &b| class(a) == class(b)).flat_map(|same| same.iter().zip(1..)) {
        names[index] = Symbol::new(&format!("{}_{number}", class(index)));
    }
    names
}

fn object(vob: &Vob, mut pose: Isometry, place: &Place) -> (Kind, Logic, Isometry) {
    let mut logic = classes::read(vob, &pose);
    if let Class::Place { .. } = logic.class {
        // Whoever is put there looks along X.
        pose *= rotation_from_degrees([90.0, 0.0, 0.0]);
    }
    let of_visual = vob.object.children.iter().filter(|child| child.name == "visual").flat_map(|visual| &visual.fields);
    let own = vob.fields.iter().map(|(key, value)| (Symbol::new(key), value.to_string()));
    let fields = own.chain(of_visual.map(|(key, value)| (Symbol::new(&format!("visual.{key}")), value.to_string())));
    logic.fields = fields.filter(|(_, text)| !text.is_empty()).map(|(key, text)| (key, text.into())).collect();

    let mut kind = Kind::named(vob.object.classes().next().unwrap_or_default().into());
    kind.props.extend(vob.object.classes().map(Symbol::new).chain(vob.name("vobName").or_else(|| vob.name("wpName"))));
    kind.place = Some(place.clone());
    let health = vob.maybe_number("hitpoints").filter(|&points| points > 0.0).map(Vitality::new);
    kind.vitality =
        health.map(|whole| Vitality { initial: if vob.is_on("isDestroyed") { 0.0 } else { whole.max }, ..whole });
    kind.inventory = vob.name("contains").map_or(Vec::new(), |list| items(list.as_str()));

    let flags = logic.class.field_flags().unwrap_or_else(|| solid_flags(vob));
    logic.is_field = logic.class.field_flags().is_some() || flags.is_empty();
    if let Some((middle, size)) = vob.bounds() {
        let size = match (&logic.class, vob.amount("damageCollType")) {
            (Class::Hazard(_), 2.0) => Vec3::repeat(LEAST_SIZE),
            (Class::Hazard(_), _) => size * vob.maybe_number("damageVolDownScale").unwrap_or(1.0).clamp(0.0, 1e3),
            _ => size,
        };
        let shape = Shape::Box { size: size.map(|length| length.clamp(LEAST_SIZE, MAX_LENGTH)).into() };
        let traits = Traits { flags, tags: Tags::default(), ..Traits::default() };
        let volume = kind.dress_in(&traits, "body".into(), shape, pose.inv_mul(&middle.into()), None);
        kind.volumes.extend((size.max() > 0.0).then_some(volume));
    }
    (kind, logic, pose)
}

/// What has a model can be hit, and with `cdDyn` it is also in the way.
fn solid_flags(vob: &Vob) -> VolumeFlags {
    let visual = vob.name("visual").unwrap_or_default().folded();
    let has_model = !visual.is_empty() && !visual.ends_with(".tga") && !visual.ends_with(".pfx");
    let is = |wanted: &str| vob.object.classes().any(|class| class.eq_ignore_ascii_case(wanted));
    match vob.is_on("cdDyn") {
        // Its box is the whole level's.
        _ if is("zCVobLevelCompo") => VolumeFlags::empty(),
        true => VolumeFlags::default(),
        false if has_model || is("oCMOB") || is("zCMover") || is("oCItem") => VolumeFlags::BULLET | VolumeFlags::BLAST,
        false => VolumeFlags::empty(),
    }
}

/// Reads `ITEM:3,OTHER`.
fn items(list: &str) -> Vec<(Symbol, u32)> {
    let entries = list.split([',', ';']).map(|entry| entry.split_once(':').unwrap_or((entry, "1")));
    entries
        .filter(|(name, _)| !name.trim().is_empty())
        .map(|(name, count)| (name.trim().into(), count.trim().parse().unwrap_or(1)))
        .collect()
}
