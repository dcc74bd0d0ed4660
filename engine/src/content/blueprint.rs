//! A kind, with its geometry made ready for a world.

use std::sync::{Arc, LazyLock, OnceLock};

use brisance_rules::Symbol;
use brisance_rules::compile::Linkage;
use brisance_rules::vocabulary::ComponentState;

use super::armature::Armature;
use crate::geometry::{Convex, Form, Vector, furthest_corner};
use crate::model::{Build, Kind, Volume};
use crate::physics::{MassProperties, mass};
use crate::structure::Frame;

/// What a structure with no `mass` weighs, in kg/m³.
const MASONRY_DENSITY: f32 = 2000.0;

static SORTS: LazyLock<[Symbol; 2]> = LazyLock::new(|| ["human", "vehicle"].map(Symbol::new));

pub struct Blueprint {
    pub kind: Kind,
    pub linkage: Arc<Linkage>,
    /// These two run beside `kind.volumes`.
    pub forms: Vec<Form>,
    pub bulks: Vec<MassProperties>,
    /// Of the whole entity, undamaged: its mass, and the sum of its bulks.
    pub mass: Option<MassProperties>,
    pub bulk: f32,
    /// The bonds of a structure.
    pub frame: Option<Arc<Frame>>,
    /// How far its volumes reach from its origin.
    pub reach: f32,
    pub is_human: bool,
    pub is_vehicle: bool,
    /// Whether any pattern but `generic` applies to it.
    pub has_own_rules: bool,
    armature: OnceLock<Armature>,
}

impl Blueprint {
    pub fn new(kind: Kind, linkage: Arc<Linkage>) -> Self {
        let forms = kind.volumes.iter().map(|volume| Form::new(&volume.shape)).collect();
        let mut blueprint = Self::with_forms(kind, linkage, forms);
        blueprint.frame = blueprint.bond().map(Arc::new);
        blueprint
    }

    /// That of the hidden entities: no volumes and no rules.
    pub fn nothing() -> Arc<Self> {
        static NOTHING: LazyLock<Arc<Blueprint>> =
            LazyLock::new(|| Arc::new(Blueprint::new(Kind::default(), Arc::default())));
        NOTHING.clone()
    }

    fn bond(&self) -> Option<Frame> {
        let mass = match self.kind.build {
            Build::Solid => return None,
            Build::Standing { mass } => mass,
            Build::Fallen => self.kind.mass,
        };
        let density = mass.map_or(MASONRY_DENSITY, |mass| mass / self.bulk.max(1e-9));
        let block = |((volume, form), bulk): ((&Volume, &Form), &MassProperties)| {
            (density * bulk.mass(), bulk.local_com, Convex::of(form).map(|shape| shape.moved(&volume.pose.into())))
        };
        Some(Frame::new(&self.kind.volumes.iter().zip(&self.forms).zip(&self.bulks).map(block).collect::<Vec<_>>()))
    }

    pub fn with_forms(kind: Kind, linkage: Arc<Linkage>, forms: Vec<Form>) -> Self {
        let bulk = |(volume, form): (&Volume, _)| mass::bulk(form, &volume.pose, density(volume));
        let bulks = kind.volumes.iter().zip(&forms).map(bulk).collect();
        Self::with_bulks(kind, linkage, forms, bulks)
    }

    pub fn with_bulks(kind: Kind, linkage: Arc<Linkage>, forms: Vec<Form>, bulks: Vec<MassProperties>) -> Self {
        let own = || bulks.iter().zip(&kind.volumes).filter(|(_, volume)| volume.look == ComponentState::Work);
        let mass = kind.mass.map(|mass| mass::spread(mass, own().map(|(bulk, _)| *bulk)));
        let bulk = own().map(|(bulk, _)| bulk.mass()).sum();
        let reach = |(volume, form): (&Volume, &Form)| {
            volume.pose.translation.vector.norm() + furthest_corner(&form.bounds(), Vector::ZERO)
        };
        let reach = kind.volumes.iter().zip(&forms).map(reach).fold(0.0, f32::max);
        let [is_human, is_vehicle] = SORTS.map(|prop| kind.props.contains(prop));
        Self {
            has_own_rules: linkage.is_specific(),
            kind,
            linkage,
            forms,
            bulks,
            mass,
            bulk,
            frame: None,
            reach,
            is_human,
            is_vehicle,
            armature: OnceLock::new(),
        }
    }

    pub fn with_frame(self, frame: Option<Arc<Frame>>) -> Self {
        Self { frame, ..self }
    }

    #[inline]
    pub fn armature(&self) -> &Armature {
        self.armature.get_or_init(|| Armature::new(&self.kind, &self.forms))
    }

    /// The model whose volumes a component in that state has: the worst one that isn't worse, and has some.
    pub fn look(&self, component: usize, state: ComponentState) -> ComponentState {
        let own = self.kind.volumes.iter().filter(|volume| volume.component == Some(component));
        own.map(|volume| volume.look).filter(|&look| look <= state).max().unwrap_or(ComponentState::Work)
    }
}

/// A volume that takes part in nothing only marks a place.
fn density(volume: &Volume) -> f32 {
    if volume.traits.flags.is_empty() { 0.0 } else { volume.traits.density }
}
