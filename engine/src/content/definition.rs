//! Kinds of entity that a host defines in code.

use std::fmt;

use brisance_rules::source::{Diagnostic, Diagnostics, File};
use brisance_rules::vocabulary::VolumeFlags;
use brisance_rules::{Symbol, Tags};

use crate::formats::{Catalog, GivenVolume, Sets, read_given};
use crate::model::{Kind, Pose, Shape, Traits, Vitality};

/// A kind of entity whose shapes come from code. Whatever else an `{entity}` can say goes in [`KindDef::sdl`].
///
/// ```
/// use brisance::{Content, KindDef, Pose, Shape, VolumeDef};
///
/// let body = VolumeDef::new("body", Shape::Capsule { radius: 0.3, height: 1.8 }).pose(Pose::at([0.0, 0.0, 0.9]));
/// let hero = KindDef::new("hero").props("flesh human").health(100.0).volume(body).sdl("{upright}");
/// Content::builder().library().kind(hero).load()?;
/// # Ok::<(), brisance::Error>(())
/// ```
#[derive(Clone)]
pub struct KindDef {
    name: Symbol,
    props: Tags,
    mass: Option<f32>,
    health: Option<f32>,
    volumes: Vec<VolumeDef>,
    keys: String,
}

/// The content's hash is of this text, so it has to stay as it is for the snapshots that have that hash.
impl fmt::Debug for KindDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, props, mass, health, volumes, keys } = self;
        let mut text = f.debug_struct("KindDef");
        text.field("name", name)
            .field("props", props)
            .field("mass", mass)
            .field("health", health)
            .field("volumes", volumes);
        if !keys.is_empty() {
            text.field("keys", keys);
        }
        text.finish()
    }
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
        Self {
            name: name.into(),
            props: Tags::default(),
            mass: None,
            health: None,
            volumes: Vec::new(),
            keys: String::new(),
        }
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

    /// Adds keys of an `{entity}`: bones, components, seats, poses, `{structure}`, `{fracture}` and all others.
    /// A `{volume}` with no shape says more of the last [`VolumeDef`] of that name, whose pose then counts from its bone.
    ///
    /// ```
    /// # use brisance::{Content, KindDef, Shape, VolumeDef};
    /// let turret = VolumeDef::new("turret", Shape::Cylinder { radius: 0.8, height: 0.6 }).thickness(40.0);
    /// let bunker = KindDef::new("bunker").volume(turret).sdl(
    ///     r#"{bone "turret" {position 0 0 2}} {component "turret"}
    ///        {volume "turret" {bone "turret"} {thickness {front 90}}}"#,
    /// );
    /// let bunker = Content::builder().kind(bunker).load()?.kind("bunker")?;
    /// let turret = bunker.volumes().next().unwrap();
    /// assert_eq!((turret.pose.position, turret.component), ([0.0, 0.0, 2.0], Some("turret")));
    /// assert_eq!([brisance::Side::Front, brisance::Side::Top].map(|side| turret.thickness(side)), [90.0, 40.0]);
    /// # Ok::<(), brisance::Error>(())
    /// ```
    pub fn sdl(mut self, keys: &str) -> Self {
        self.keys.extend([keys, "\n"]);
        self
    }

    pub(super) fn build(&self, catalog: &Catalog, diagnostics: &mut Diagnostics) -> Option<Kind> {
        let volumes = diagnostics.accept(self.checked_volumes(&catalog.sets).map_err(|why| {
            Diagnostic::error("bad-argument", format!("the kind \"{}\" can't be used: {why}", self.name))
        }))?;
        let mut kind = Kind { mass: self.mass, vitality: self.health.map(Vitality::new), ..Kind::named(self.name) };
        kind.props.extend(self.props.iter());
        let keys =
            catalog.reader().read_text(&File::resource(&format!("<kind {}>", self.name)), &self.keys, diagnostics);
        Some(read_given(kind, volumes, &keys, catalog, diagnostics))
    }

    fn checked_volumes(&self, sets: &Sets) -> Result<Vec<GivenVolume>, String> {
        if !self.mass.iter().chain(&self.health).all(|&amount| amount > 0.0 && amount <= 1e9) {
            return Err("its mass and health must be above 0, and at most 1e9".to_owned());
        }
        let checked = |volume: &VolumeDef| {
            volume.shape.check()?;
            let material = volume.material.map(|name| sets.material(name));
            let mut traits = Traits { flags: volume.flags, material, ..Traits::default() };
            traits.armor.thickness = [volume.thickness.max(0.0); 6];
            Ok(GivenVolume { name: volume.name, shape: volume.shape.clone(), pose: volume.pose.checked()?, traits })
        };
        self.volumes.iter().map(checked).collect()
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
