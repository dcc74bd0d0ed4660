//! Bones, with their joints and the meshes that are drawn on them.

use brisance_rules::Symbol;
use brisance_rules::sdl::{Node, Nodes};
use nalgebra::Matrix3;

use super::KindReader;
use super::geometry::Affine;
use crate::formats::fields::body;
use crate::model::{Bone, FRAME_RATE, Joint, Vec3, View};

/// What a block says of a joint. A game's definition lays that over what its model says.
#[derive(Clone, Copy)]
pub struct JointSettings {
    limits: Option<[f32; 2]>,
    speed: Option<f32>,
}

impl JointSettings {
    fn laid_over(self, joint: Joint) -> Joint {
        Joint { limits: self.limits.or(joint.limits), speed: self.speed.or(joint.speed), ..joint }
    }
}

impl KindReader<'_> {
    pub(super) fn bones(&mut self, items: Nodes, parent: Option<usize>) {
        for item in items {
            if item.has_key("bone") {
                self.bone(item, parent);
            } else if item.has_key("animation") && self.fields.is_game {
                self.game_sequences(item);
            } else if item.has_key("extension") {
                self.extend(item, |reader, items| reader.bones(items, parent));
            }
        }
    }

    pub(super) fn bone(&mut self, block: Node, parent: Option<usize>) -> Option<()> {
        // In a model, the kind of joint may stand before the name.
        let name = block.rest().strings().next().map(Into::into).or_else(|| self.fields.title(block))?;
        let is_new = self.fields.is_game || self.kind.bone(name).is_none();
        self.fields.require(is_new, block, &format!("\"{name}\" is defined twice"))?;
        self.fields.only(body(block), "a bone", "position rotation bone axis limits speed");
        let local = self.placement(block);
        let frame = parent.map_or(local, |parent| self.frames[parent].then(&local));
        self.fields.within_reach(block, frame.extent())?;
        let (axis, joint) = if self.fields.is_game { game_joint(block, &frame) } else { self.own_joint(name, block) };
        self.frames.push(frame);
        self.kind.bones.push(Bone { name, parent, pose: frame.rigid(), axis, joint });
        if self.fields.is_game {
            self.view(name, block, frame.to_rigid());
        }
        self.bones(block.rest(), Some(self.frames.len() - 1));
        Some(())
    }

    fn own_joint(&mut self, name: Symbol, block: Node) -> (Vec3, Option<Joint>) {
        let fields = &mut self.fields;
        let axis = block.child("axis").and_then(|item| {
            let axis = fields.vector(item)?.try_normalize(1e-6);
            fields.require(axis.is_some(), item, "needs a direction").and(axis)
        });
        let limits = block.child("limits").and_then(|item| {
            let [low, high] = fields.args(item, "N N")?.vector();
            fields.require(low <= high, item, "takes the lower one first").map(|()| [low, high])
        });
        let speed = block.child("speed").and_then(|item| fields.positive(item));
        let is_joint = axis.is_some() || limits.is_some() || speed.is_some();
        let usual = if name.folded() == "gun" { -Vec3::y() } else { Vec3::z() };
        (axis.unwrap_or(usual), is_joint.then_some(Joint { slides: false, limits, speed }))
    }

    /// A definition's `{bone}` only tunes one that the skeleton has.
    pub(super) fn tune_joint(&mut self, block: Node) {
        self.joint_settings.extend(block.rest().strings().next().map(|name| (name.into(), joint_settings(block))));
    }

    pub(super) fn apply_joint_settings(&mut self) {
        for &(name, settings) in &self.joint_settings {
            for bone in self.kind.bones.iter_mut().filter(|bone| bone.name == name) {
                bone.joint = bone.joint.map(|joint| settings.laid_over(joint));
            }
        }
    }

    /// Notes the mesh of a bone that is shown. Of several levels of detail, the first is the finest.
    fn view(&mut self, bone: Symbol, block: Node, to_bone: Matrix3<f32>) -> Option<()> {
        if block.child("visibility").is_some_and(|item| item.rest().numbers().next() == Some(0.0)) {
            return None;
        }
        let item = block.child("lodview").unwrap_or(block).rest().keyed("volumeview").next()?;
        let file = self.locate(item, item.rest().strings().next()?);
        let parameters = block.rest().keyed("parameters").flat_map(|item| item.rest().strings());
        let mut pairs = parameters.flat_map(|text| text.split(';')).filter_map(|pair| pair.split_once('='));
        let component = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case("id")).map(|(_, id)| id.trim().into());
        self.views.push(View { bone, component, file, to_bone, place: item.place() });
        Some(())
    }
}

/// A game's bone turns its X toward its Y. Where it is mirrored, that is clockwise about its Z.
fn game_joint(block: Node, frame: &Affine) -> (Vec3, Option<Joint>) {
    let is_of_type = |word| block.rest().next().is_some_and(|node| node.is(word));
    let slides = is_of_type("prizmatic");
    let joint = (slides || is_of_type("revolute")).then(|| Joint { slides, ..Joint::default() });
    let axis = if slides { Vec3::z() } else { Vec3::z() * frame.key_scale().y.signum() };
    (axis, joint.map(|joint| joint_settings(block).laid_over(joint)))
}

fn joint_settings(block: Node) -> JointSettings {
    let numbers = |key| block.child(key).into_iter().flat_map(|item| item.rest().numbers());
    let limits = numbers("limits").zip(numbers("limits").skip(1)).next().map(|(a, b)| [a.min(b), a.max(b)]);
    // `speed` is in radians a frame, and `speed2` in degrees a second.
    let speed = numbers("speed2").chain(numbers("speed").map(|speed| speed.to_degrees() * FRAME_RATE)).next();
    JointSettings { limits, speed: speed.filter(|&speed| speed > 0.0 && speed.is_finite()) }
}
