//! Kinds of entity that a host defines in code.

use brisance_rules::source::Diagnostic;
use brisance_rules::vocabulary::VolumeFlags;
use brisance_rules::{Symbol, Tags};

use crate::formats::Sets;
use crate::model::{Kind, Pose, Shape, Traits, Vitality};

/// A kind of entity made of volumes. For bones, components and seats, write an `{entity}` in SDL.
///
/// ```
/// use brisance::{Content, KindDef, Pose, Shape, VolumeDef};
///
/// let body = VolumeDef::new("body", Shape::Capsule { radius: 0.3, height: 1.8 }).pose(Pose::at([0.0, 0.0, 0.9]));
/// let hero = KindDef::new("hero").props("flesh human").health(100.0).volume(body);
/// Content::builder().library().kind(hero).load()?;
/// # Ok::<(), brisance::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct KindDef {
    name: Symbol,
    props: Tags,
    mass: Option<f32>,
    health: Option<f32>,
    volumes: Vec<VolumeDef>,
}

/// One volume of a [`KindDef`].
#[derive(Clone, Debug)]
pub struct VolumeDef {
    name: Symbol,
    shape: Shape,
    pose: Pose,
    thickness: f32,
    flags: VolumeFlags,
    material: Option<Symbol>,
}

impl KindDef {
    /// A fixed entity with no volumes, whose only prop is its name.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), props: Tags::default(), mass: None, health: None, volumes: Vec::new() }
    }

    /// Adds props, which pick the patterns that apply. They are separated by spaces.
    pub fn props(mut self, props: &str) -> Self {
        self.props.extend(Tags::parse(props).iter());
        self
    }

    /// Makes it a rigid body of so many kilograms.
    pub fn mass(self, mass: f32) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Gives it health for the `health_damage` actions to take.
    pub fn health(self, health: f32) -> Self {
        Self { health: Some(health), ..self }
    }

    /// Adds a volume.
    pub fn volume(mut self, volume: VolumeDef) -> Self {
        self.volumes.push(volume);
        self
    }

    pub(super) fn build(&self, sets: &Sets) -> Result<Kind, Diagnostic> {
        let fault =
            |why: String| Diagnostic::error("bad-argument", format!("the kind \"{}\" can't be used: {why}", self.name));
        if !self.mass.iter().chain(&self.health).all(|&amount| amount > 0.0 && amount <= 1e9) {
            return Err(fault("its mass and health must be above 0, and at most 1e9".to_owned()));
        }
        let mut kind = Kind { mass: self.mass, vitality: self.health.map(Vitality::new), ..Kind::named(self.name) };
        kind.props.extend(self.props.iter());
        kind.outfit.material = sets.material_among(&kind.props);
        for volume in &self.volumes {
            volume.shape.check().map_err(fault)?;
            let mut traits = Traits {
                flags: volume.flags,
                material: volume.material.map(|name| sets.material(name)),
                ..Traits::default()
            };
            traits.armor.thickness = [volume.thickness.max(0.0); 6];
            let pose = volume.pose.checked().map_err(fault)?;
            kind.volumes.push(kind.dress_in(&traits, volume.name, volume.shape.clone(), pose, None));
        }
        Ok(kind)
    }
}

impl VolumeDef {
    /// At the entity's origin, with the usual flags and no armour.
    pub fn new(name: &str, shape: Shape) -> Self {
        Self {
            name: name.into(),
            shape,
            pose: Pose::default(),
            thickness: 0.0,
            flags: VolumeFlags::default(),
            material: None,
        }
    }

    /// Places it in the entity's frame.
    pub fn pose(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// Armours all its sides, in millimetres of steel.
    pub fn thickness(self, thickness: f32) -> Self {
        Self { thickness, ..self }
    }

    /// Replaces the flags that it starts with.
    pub fn flags(self, flags: VolumeFlags) -> Self {
        Self { flags, ..self }
    }

    /// Names its material, which is otherwise told from the kind's props.
    pub fn material(self, name: &str) -> Self {
        Self { material: Some(name.into()), ..self }
    }
}
