//! What an entity can play, and what it strikes with.

use std::sync::Arc;

use brisance_rules::sdl::Node;

use super::{KindReader, first_string};
use crate::formats::fields::body;
use crate::formats::mds;
use crate::model::{Arm, Clip, Entry, ModelScript};

pub const KEYS: [&str; 6] = ["animation", "animations", "overlay", "limb", "weapon", "slot"];

impl KindReader<'_> {
    pub(super) fn repertoire(&mut self, item: Node) -> Option<()> {
        match &*item.key() {
            "animation" => {
                let args = self.fields.args(item, "S N {..}")?;
                self.fields.require(args.number() > 0.0, item, "needs a length above 0, in seconds")?;
                let clip = Clip { name: args.string(), length: args.number().into(), ..Clip::default() };
                self.own_keys(clip.name, args.number(), item)?;
                let entries = [(clip.name, Entry::Clip(Arc::new(clip)))].into_iter().collect();
                self.kind.repertoire.scripts.push(Arc::new(ModelScript { entries }));
            }
            "animations" => {
                for path in self.fields.args(item, "S+")?.nodes() {
                    let script = self.model_script(path);
                    self.kind.repertoire.scripts.extend(script);
                }
            }
            "overlay" => {
                let args = self.fields.args(item, "S S")?;
                let script = self.model_script(args.nodes().nth(1)?)?;
                self.kind.repertoire.overlays.push((args.string(), script));
            }
            "slot" => {
                let args = self.fields.args(item, "S S")?;
                self.kind.repertoire.slots.push((args.string(), args.leading(1)?));
            }
            _ => {
                let (name, fields) = (self.fields.title(item)?, &mut self.fields);
                fields.only(body(item), "a limb or a weapon", "bone reach damage wooden munition");
                self.kind.repertoire.arms.push(Arm {
                    name,
                    bone: first_string(item, "bone"),
                    reach: fields.amount_in(item, "reach").filter(|&reach| fields.within_reach(item, reach).is_some()),
                    damage: fields.amount_in(item, "damage"),
                    is_wooden: item.child("wooden").is_some(),
                    munition: first_string(item, "munition"),
                });
            }
        }
        Some(())
    }

    fn model_script(&mut self, path: Node) -> Option<Arc<ModelScript>> {
        let file = self.catalog.locate(path, path.text());
        let bytes =
            self.fields.diagnostics.accept(self.catalog.bytes(&file).map_err(|fault| fault.at(path.place())))?;
        let name = file.name(&self.catalog.reader().resources);
        Some(Arc::new(mds::read(&file, name, &bytes, self.fields.diagnostics).script))
    }
}
