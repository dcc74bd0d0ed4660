//! A kind, with its geometry made ready for a world.

use std::sync::Arc;

use brisance_rules::compile::Linkage;
use brisance_rules::vocabulary::ComponentState;

use crate::geometry::Form;
use crate::model::Kind;
use crate::physics::{MassProperties, mass};

pub struct Blueprint {
    pub kind: Kind,
    pub linkage: Arc<Linkage>,
    /// These two run beside `kind.volumes`.
    pub forms: Vec<Form>,
    pub bulks: Vec<MassProperties>,
    /// Of the whole entity, undamaged.
    pub mass: Option<MassProperties>,
    /// How far its volumes reach from its origin.
    pub reach: f32,
    pub is_human: bool,
    pub is_vehicle: bool,
    /// Whether any pattern but `generic` applies to it.
    pub has_own_rules: bool,
}

impl Blueprint {
    pub fn new(kind: Kind, linkage: Arc<Linkage>) -> Self {
        let forms = kind.volumes.iter().map(|volume| Form::new(&volume.shape)).collect();
        Self::with_forms(kind, linkage, forms)
    }

    pub fn with_forms(kind: Kind, linkage: Arc<Linkage>, forms: Vec<Form>) -> Self {
        let bulk = |(volume, form): (&crate::model::Volume, _)| {
            // A volume that takes part in nothing only marks a place.
            let density = if volume.traits.flags.is_empty() { 0.0 } else { volume.traits.density };
            mass::bulk(form, &volume.pose, density)
        };
        let bulks: Vec<_> = kind.volumes.iter().zip(&forms).map(bulk).collect();
        let own = || bulks.iter().zip(&kind.volumes).filter(|(_, volume)| volume.look == ComponentState::Work);
        let mass = kind.mass.map(|mass| mass::spread(mass, own().map(|(bulk, _)| *bulk)));
        let reach = |(volume, form): (&crate::model::Volume, &Form)| {
            let bounds = form.bounds();
            volume.pose.translation.vector.norm() + bounds.mins.abs().max(bounds.maxs.abs()).length()
        };
        let reach = kind.volumes.iter().zip(&forms).map(reach).fold(0.0, f32::max);
        let [is_human, is_vehicle] = ["human", "vehicle"].map(|prop| kind.props.contains(prop.into()));
        Self { has_own_rules: linkage.is_specific(), kind, linkage, forms, bulks, mass, reach, is_human, is_vehicle }
    }

    /// The model whose volumes a component in that state has: the worst one that isn't worse, and has some.
    pub fn look(&self, component: usize, state: ComponentState) -> ComponentState {
        let own = self.kind.volumes.iter().filter(|volume| volume.component == Some(component));
        own.map(|volume| volume.look).filter(|&look| look <= state).max().unwrap_or(ComponentState::Work)
    }
}
