//! What moves a kind's bones: a game's sequences, and a scenario's own keys and poses.

use std::sync::Arc;

use brisance_rules::Symbol;
use brisance_rules::sdl::Node;
use brisance_rules::source::{Diagnostic, File, Place, did_you_mean};
use brisance_rules::vocabulary::{Args, Event};

use super::KindReader;
use super::geometry::Affine;
use crate::formats::anm;
use crate::formats::fields::body;
use crate::model::{
    Channel, Clip, FRAME_RATE, Marker, MarkerAction, Sequence, Sequences, Track, Vec3, rotation_from_degrees,
};

/// The limits of a sequence's `speed`.
const SPEEDS: [f32; 2] = [1e-3, 1e3];

/// A sequence may be declared before the bones that it moves, so it is bound to them at the end.
pub enum Declaration {
    Keyed(Keyed),
    /// Its file isn't there.
    Missing(Symbol),
    /// The first or the last frame of another.
    Still {
        name: Symbol,
        of: Symbol,
        is_last: bool,
    },
}

pub struct Keyed {
    name: Symbol,
    /// Each with the name of its bone, and for a scenario's own where that name is written.
    tracks: Vec<(Symbol, Track, Option<Place>)>,
    frames_per_second: f32,
    last_frame: f32,
    /// The name of each event, by its frame.
    events: Vec<(f32, Symbol)>,
}

impl KindReader<'_> {
    /// Reads a model's `{animation}`.
    pub(super) fn game_sequences(&mut self, block: Node) {
        for item in block.rest().blocks() {
            let Some(name) = item.rest().strings().next().map(Symbol::new) else { continue };
            if item.has_key("sequence") {
                let declaration = self.game_sequence(name, item).map_or(Declaration::Missing(name), Declaration::Keyed);
                self.declarations.push(declaration);
            } else if let Some(pose) = item.child("pose").filter(|_| item.has_key("blend")).map(Args::of) {
                self.declarations.push(Declaration::Still { name, of: pose.string(), is_last: pose.has("end") });
            }
        }
    }

    fn game_sequence(&mut self, name: Symbol, block: Node) -> Option<Keyed> {
        let file = self.sequence_file(name, block)?;
        let bytes = self.catalog.mesh(&file).map_err(|fault| Diagnostic::from(fault).at(block.place()));
        let path = file.name(&self.catalog.reader().resources);
        let damaged = |damage| block.error("bad-animation", format!("\"{path}\" is damaged: {damage}"));
        let keyframes = self.fields.diagnostics.accept(bytes.and_then(|bytes| anm::read(&bytes).map_err(damaged)))?;
        self.recipe.add_file(&file);
        let number = |key| Args::of(block.child(key)?).maybe_number();
        let speed = number("duration").map(|frames| keyframes.frame_count as f32 / frames).or(number("speed"));
        let event = |row: Node| Some((row.head()?.number()?, Symbol::new(row.rest().strings().next()?)));
        Some(Keyed {
            name,
            tracks: keyframes.tracks.into_iter().map(|(bone, track)| (bone, track, None)).collect(),
            frames_per_second: FRAME_RATE * speed.unwrap_or(1.0).abs().clamp(SPEEDS[0], SPEEDS[1]),
            last_frame: (keyframes.frame_count - 1) as f32,
            events: block.rest().keyed("events").flat_map(Node::rest).filter_map(event).collect(),
        })
    }

    /// Of a folder of variants, the first counts.
    fn sequence_file(&self, name: Symbol, block: Node) -> Option<File> {
        let resources = &self.catalog.reader().resources;
        let written = block.child("file").and_then(|item| item.rest().strings().next());
        match self.locate(block, &written.map_or_else(|| format!("{name}.anm"), str::to_owned)) {
            file if file.exists(resources) => Some(file),
            File::Resource(folder) if !folder.ends_with(".anm") => {
                let variants = resources.under(&format!("{}/", folder.trim_end_matches('/')));
                variants.into_iter().filter(|path| path.ends_with(".anm")).min().map(File::resource)
            }
            _ => None,
        }
    }

    /// Reads the `{key SECONDS {bone ...} ...}` blocks of an animation that takes `length` seconds.
    pub(super) fn own_keys(&mut self, name: Symbol, length: f32, block: Node) -> Option<()> {
        self.fields.only(block.rest().blocks(), "an animation", "key");
        let mut keyed = Keyed::empty(name, length * FRAME_RATE);
        let mut previous = None;
        for key in block.rest().keyed("key") {
            let time = self.fields.args(key, "N {..}")?.number();
            let is_in_order = (0.0..=length).contains(&time) && previous.replace(time) < Some(time);
            self.fields.require(is_in_order, key, "needs a time within the animation, and after the key before")?;
            self.own_frame(&mut keyed, time * FRAME_RATE, key);
        }
        self.declarations.extend(previous.map(|_| Declaration::Keyed(keyed)));
        Some(())
    }

    /// Reads `{pose "name" {bone ...} ...}`.
    pub(super) fn own_pose(&mut self, block: Node) -> Option<()> {
        let mut keyed = Keyed::empty(self.fields.args(block, "S {..}")?.string(), 0.0);
        self.own_frame(&mut keyed, 0.0, block);
        self.declarations.push(Declaration::Keyed(keyed));
        Some(())
    }

    fn own_frame(&mut self, keyed: &mut Keyed, frame: f32, block: Node) {
        self.fields.only(block.rest().blocks(), "a key or a pose", "bone");
        for item in block.rest().keyed("bone") {
            let Some(bone) = self.fields.title(item) else { continue };
            self.fields.only(body(item), "a bone's key", "position rotation");
            let mut vector = |key| self.fields.vector(item.child(key)?);
            let track = keyed.track_of(bone, item.place());
            track.positions.extend(vector("position").map(|position| (frame, position)));
            track.rotations.extend(vector("rotation").map(|angles| (frame, rotation_from_degrees(angles.into()))));
        }
    }

    pub(super) fn bind_sequences(&mut self) -> Sequences {
        let mut sequences = Sequences::default();
        let mut stills = Vec::new();
        for declaration in std::mem::take(&mut self.declarations) {
            match declaration {
                Declaration::Missing(name) => _ = sequences.0.entry(name).or_default(),
                Declaration::Still { name, of, is_last } => stills.push((name, of, is_last)),
                Declaration::Keyed(keyed) => {
                    // A game declares `repair` once for each part that it moves. Where two have one bone, the later counts.
                    let earlier = sequences.0.remove(&keyed.name).flatten().map(|sequence| sequence.channels);
                    sequences.0.insert(keyed.name, Some(self.bind(keyed, earlier.unwrap_or_default())));
                }
            }
        }
        for (name, of, is_last) in stills {
            let still = |whole: &Sequence| Sequence {
                still_frame: if is_last { whole.last_frame } else { 0.0 },
                ..whole.clone()
            };
            let still = sequences.get(of).map(still);
            sequences.0.entry(name).or_insert(still);
        }
        sequences
    }

    fn bind(&mut self, keyed: Keyed, mut channels: Vec<Channel>) -> Sequence {
        let Keyed { frames_per_second, last_frame, .. } = keyed;
        let clip = Arc::new(keyed.clip());
        for (name, track, place) in keyed.tracks {
            let Some(bone) = self.kind.bone(name) else {
                let help = || did_you_mean(name.as_str(), self.kind.bones.iter().map(|bone| bone.name.as_str()));
                let fault =
                    |place: Place| Diagnostic::error("unknown-bone", format!("there is no bone \"{name}\"")).at(place);
                self.fields.diagnostics.extend(place.map(|place| fault(place).help(help())));
                continue;
            };
            let parent = self.kind.bones[bone].parent.map_or_else(Affine::default, |parent| self.frames[parent]);
            let parent_scale = if place.is_some() { Vec3::repeat(1.0) } else { parent.key_scale() };
            channels.push(Channel { bone, track: Arc::new(track), parent_scale });
        }
        Sequence { clip, channels, frames_per_second, last_frame, still_frame: last_frame }
    }
}

impl Keyed {
    fn empty(name: Symbol, last_frame: f32) -> Self {
        Self { name, tracks: Vec::new(), frames_per_second: FRAME_RATE, last_frame, events: Vec::new() }
    }

    fn track_of(&mut self, bone: Symbol, place: Place) -> &mut Track {
        let index = self.tracks.iter().position(|(known, ..)| *known == bone).unwrap_or_else(|| {
            self.tracks.push((bone, Track::default(), Some(place)));
            self.tracks.len() - 1
        });
        &mut self.tracks[index].1
    }

    /// A single frame takes a frame's time, or its loop would take none.
    fn clip(&self) -> Clip {
        let seconds = |frame: f32| f64::from(frame) / f64::from(self.frames_per_second);
        let marker = |&(frame, name): &(f32, Symbol)| {
            let event = Event::built_in(&["animation_event", name.as_str()]);
            (
                seconds(frame.clamp(0.0, self.last_frame)),
                Marker { action: MarkerAction::Nothing, event, name: Some(name) },
            )
        };
        let mut markers: Vec<_> = self.events.iter().map(marker).collect();
        markers.sort_by(|a, b| a.0.total_cmp(&b.0));
        Clip { name: self.name, length: seconds(self.last_frame.max(1.0)), markers, ..Clip::default() }
    }
}
