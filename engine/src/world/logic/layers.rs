//! The root: its layers, the classes that they are made from, and its states.

use std::sync::Arc;

use brisance_rules::source::{Diagnostic, Place, did_you_mean};
use brisance_rules::{Message, Symbol, message};

use super::commands::point;
use super::mail::bad_message;
use super::{Instigator, Letter, Origin};
use crate::model::{Isometry, Layer, Placement, isometry, rotation_from_degrees, state_name};
use crate::world::api::LayerClass;
use crate::world::entity::Marks;
use crate::world::timers::{Job, Key};
use crate::world::{EntityId, Outcome, World, name_matches};

/// The name of the timers of `after`. No rule can spell it, since `kill_delay` refuses it.
const OF_STATE: &str = "";
const MAX_LAYERS: usize = 10_000;

impl World {
    pub(in crate::world) fn z_order(&self, id: EntityId) -> i32 {
        let name = if self.level.layers.is_empty() { None } else { self.entities[id].rare().layer };
        self.level.layers.iter().find(|layer| Some(layer.name) == name).map_or(0, |layer| layer.z_order)
    }

    pub(crate) fn add_layer(&mut self, layer: Layer) {
        let layers = &mut self.level.layers;
        layers.insert(layers.partition_point(|known| known.z_order <= layer.z_order), layer);
        self.record_layer(layer);
    }

    /// Adds a layer to a running world, within the limit.
    fn open_layer(&mut self, layer: Layer) -> Outcome {
        if self.level.layers.len() >= MAX_LAYERS {
            return Err(Diagnostic::error("limit", format!("a world holds {MAX_LAYERS} layers at most")).into());
        }
        self.add_layer(layer);
        Ok(())
    }

    /// The layer `background` is made when it is first spoken to.
    pub(super) fn layers_named(&mut self, pattern: &str) -> Outcome<Vec<Symbol>> {
        if pattern.eq_ignore_ascii_case("background") && self.layer_mut(pattern.into()).is_none() {
            self.open_layer(Layer { is_global: true, ..Layer::new("background".into()) })?;
        }
        let names = self.level.layers.iter().map(|layer| layer.name);
        Ok(names.filter(|name| name_matches(pattern, name.as_str())).collect())
    }

    fn layer_mut(&mut self, name: Symbol) -> Option<&mut Layer> {
        self.level.layers.iter_mut().find(|layer| layer.name == name)
    }

    /// Oldest first.
    fn members(&self, layer: Symbol) -> Vec<EntityId> {
        let own =
            self.entities.iter().filter(|(_, entity)| entity.rare().layer == Some(layer) && !entity.is(Marks::DELETED));
        let mut members: Vec<_> = own.map(|(id, _)| id).collect();
        members.sort_unstable_by_key(|&id| self.entities[id].serial);
        members
    }

    fn assign_to_layer(&mut self, id: EntityId, layer: Option<Symbol>) {
        self.entities[id].rare_mut().layer = layer;
        self.entities[id].riders.clone().into_iter().for_each(|rider| self.assign_to_layer(rider, layer));
    }

    /// Returns the members that the message goes on to.
    pub(super) fn obey_as_layer(&mut self, name: Symbol, letter: &Letter) -> Outcome<Vec<EntityId>> {
        let (message, switch) = (&*letter.message, || letter.message.switch().map_err(bad_message));
        let Some(layer) = self.layer_mut(name) else { return Ok(Vec::new()) };
        match message.command.folded() {
            "zorder" => {
                layer.z_order = message.number(0).map_err(bad_message)? as i32;
                let layer = *layer;
                self.level.layers.sort_by_key(|layer| layer.z_order);
                self.record_layer(layer);
            }
            "global" => layer.is_global = switch()?,
            "visible" => {
                layer.is_visible = switch()?;
                return Ok(self.members(name));
            }
            "delete" => self.drop_layer(name)?,
            "add" => {
                let names = message.text(0, "an entity's name").map_err(bad_message)?;
                self.one_named(names.into())?;
                self.named(names).into_iter().for_each(|id| self.assign_to_layer(id, Some(name)));
            }
            "spawn" => {
                let own = message.text(0, "a name").map_err(bad_message)?;
                self.spawn_into(name, own.into(), message.option("kind").unwrap_or(own).into(), letter)?;
            }
            _ => return Ok(self.members(name)),
        }
        Ok(Vec::new())
    }

    pub(super) fn obey_as_root(&mut self, letter: &Letter) -> Outcome {
        let message = &*letter.message;
        match message.command.folded() {
            "create" => self.create_layer(letter)?,
            "delete" => {
                let names = message.text(0, "a layer's name").map_err(bad_message)?;
                self.layers_named(names)?.into_iter().try_for_each(|name| self.drop_layer(name))?;
            }
            "newstate" => {
                let later = Message { command: "initstate".into(), ..message.clone() };
                self.post_last(Letter::new(Arc::new(later), letter.origin, letter.place.clone()));
            }
            "initstate" => self.enter_state(letter)?,
            "after" => {
                let (seconds, enclosed) =
                    (message.number(0).map_err(bad_message)?, message.enclosed().map_err(bad_message)?);
                let job = Job::Send(Box::new(Letter::new(Arc::new(enclosed), letter.origin, letter.place.clone())));
                self.start_timer(self.stage, seconds, Key::Unique, Some(OF_STATE.into()), job);
            }
            "hour" => self.set_hour(message.number(0).map_err(bad_message)?)?,
            _ => self.warn_of_command(letter, "create delete newstate initstate after hour"),
        }
        Ok(())
    }

    fn create_layer(&mut self, letter: &Letter) -> Outcome {
        let message = &*letter.message;
        let name = Symbol::new(message.text(0, "the layer's name").map_err(bad_message)?);
        let z_order = message.option("zorder").map_or(Ok(0.0), message::number).map_err(bad_message)? as i32;
        let is_global = message.option("global").map_or(Ok(false), message::switch).map_err(bad_message)?;
        self.drop_layer(name)?;
        self.open_layer(Layer { z_order, is_global, ..Layer::new(name) })?;
        self.fill_layer(name, message.option("class").unwrap_or("group").into(), letter)
    }

    /// A class is the host's, or a `{class}`, or a kind of entity, of which the layer gets one.
    fn fill_layer(&mut self, layer: Symbol, class: Symbol, letter: &Letter) -> Outcome {
        let content = self.content.clone();
        let of_host = content.0.host.classes.iter().rfind(|(known, _)| *known == class);
        if let Some(make) = of_host.and_then(|(_, make)| make.downcast_ref::<LayerClass>()) {
            let options: Vec<_> = letter.message.options.iter().map(|(key, value)| (&**key, &**value)).collect();
            let outer = self.level.filling.replace(layer);
            let made = make(self, layer.as_str(), &options);
            self.level.filling = outer;
            return made.map_err(|error| Box::new(error.diagnostics()[0].0.clone()));
        }
        if let Some(placements) = content.0.catalog.classes.get(&class) {
            let origin = pose_in(&letter.message)?;
            let own =
                placements.iter().map(|own| Placement { pose: origin * own.pose, layer: Some(layer), ..own.clone() });
            let placed = self.place_all(&own.collect::<Vec<_>>());
            self.announce_placed(&placed);
        } else if self.find_kind(class).is_some() {
            self.spawn_into(layer, layer, class, letter)?;
        } else if class.folded() != "group" {
            let known = content.0.catalog.classes.keys().chain(content.0.host.classes.iter().map(|(name, _)| name));
            let help = did_you_mean(class.as_str(), known.map(|name| name.as_str()).chain(content.kinds()));
            let message = format!("there is no class or kind \"{class}\", so the layer \"{layer}\" is empty");
            self.journal.warn("unknown-class", class, || {
                Diagnostic::error("unknown-class", message).at(letter.place.clone()).help(help)
            });
        }
        Ok(())
    }

    fn spawn_into(&mut self, layer: Symbol, name: Symbol, kind: Symbol, letter: &Letter) -> Outcome {
        if self.find_kind(kind).is_none() {
            return Err(self.content.0.catalog.unknown_kind(kind).into());
        }
        let place = letter.place.clone().unwrap_or_else(|| Place::of_text("<message>", &letter.message.to_string()));
        let placement =
            Placement { layer: Some(layer), ..Placement::new(name, kind, pose_in(&letter.message)?, place) };
        let placed = self.place_all(&[placement]);
        self.announce_placed(&placed);
        Ok(())
    }

    fn drop_layer(&mut self, name: Symbol) -> Outcome {
        if self.layer_mut(name).is_none() {
            return Ok(());
        }
        self.level.layers.retain(|layer| layer.name != name);
        self.level.zones.retain(|&id| self.entities.get(id).is_some_and(|zone| zone.rare().layer != Some(name)));
        self.members(name).into_iter().map(|id| self.remove(id)).fold(Ok(()), Result::and)
    }

    pub(crate) fn start_in_state(&mut self, name: Symbol, place: Place) {
        let letter =
            Letter::new(Arc::new(Message::new("root", "initstate").with(name)), Origin::default(), Some(place));
        let outcome = self.post(letter, true);
        self.survive(outcome);
    }

    /// A state is a `state.cfg`, or else a class. Without a name, the present one starts again.
    fn enter_state(&mut self, letter: &Letter) -> Outcome {
        let (content, start) = (self.content.clone(), letter.message.arg(1));
        let name = letter.message.arg(0).map(state_name).or(self.level.state).unwrap_or_default();
        let (catalog, stage) = (&content.0.catalog, self.stage);
        self.give_cue(stage, "state", &[name.as_str()].into_iter().chain(start).collect::<Vec<_>>());
        if !catalog.states.contains_key(&name) && !catalog.classes.contains_key(&name) {
            let help = did_you_mean(
                name.as_str(),
                catalog.states.keys().chain(catalog.classes.keys()).map(|name| name.as_str()),
            );
            let warning =
                Diagnostic::error("unknown-state", format!("there is no state \"{name}\", so all stays as it is"));
            self.journal.warn("unknown-state", name, || warning.at(letter.place.clone()).help(help));
            return Ok(());
        }
        // Whoever walks into a level change comes along.
        let is_traveller =
            |&id: &EntityId| start.is_some() && self.is_live(id) && self.is_character(&self.entities[id]);
        let traveller = letter.origin.instigator.entity().filter(is_traveller);
        let leaving: Vec<_> =
            self.level.layers.iter().filter(|layer| !layer.is_global).map(|layer| layer.name).collect();
        if let Some(id) =
            traveller.filter(|&id| self.entities[id].rare().layer.is_some_and(|own| leaving.contains(&own)))
        {
            self.assign_to_layer(id, None);
        }
        self.cancel_named(stage, OF_STATE.into());
        leaving.into_iter().try_for_each(|layer| self.drop_layer(layer))?;
        self.level.state = Some(name);
        match catalog.states.get(&name) {
            Some(lines) => lines.iter().try_for_each(|(message, place)| {
                let origin =
                    Origin { sender: None, instigator: traveller.map_or(Instigator::Nobody, Instigator::Entity) };
                self.post(Letter::new(message.clone(), origin, Some(place.clone())), true)
            })?,
            None => {
                self.open_layer(Layer::new(name))?;
                self.fill_layer(name, name, letter)?;
            }
        }
        if let Some(id) = traveller.filter(|&id| self.is_live(id)) {
            self.relocate(id, start.and_then(|start| self.place_named(start)).unwrap_or_default());
        }
        Ok(())
    }
}

fn pose_in(message: &Message) -> Outcome<Isometry> {
    let angles = |text: &str| if text.contains(':') { point(text) } else { point(&format!("{text}:0")) };
    let rotation = message.option("rotation").map(angles).transpose()?.unwrap_or_default();
    Ok(isometry(
        message.option("position").map(point).transpose()?.unwrap_or_default(),
        rotation_from_degrees(rotation.into()),
    ))
}
