//! The tears that wait for the end of the tick, and what each takes.

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;

use crate::entity::{Code, Context, Entity, LOOP_REPEATS};
use crate::error::Outcome;
use crate::journal::Reason;

const MAX_AT_ONCE: usize = 100_000;

#[derive(Clone, Default)]
pub struct Tears {
    pub requests: Vec<TearRequest>,
}

/// A `tear` action that has run, and has yet to be carried out.
#[derive(Clone)]
pub struct TearRequest {
    pub code: Code,
    pub context: Context,
    pub reason: Reason,
}

/// What is to come off: a bone with all that hangs on it, or one volume that is on none.
pub struct Limb {
    pub root: Option<usize>,
    pub volumes: Vec<usize>,
    pub name: Symbol,
}

impl Tears {
    /// Takes the requests that wait. The pieces' own rules may ask for more, which are the next `generation`.
    pub fn take(&mut self, generation: usize) -> Outcome<Vec<TearRequest>> {
        let requests = std::mem::take(&mut self.requests);
        match requests.first() {
            Some(first) if generation > LOOP_REPEATS || requests.len() > MAX_AT_ONCE => {
                let fault = Diagnostic::error("endless-loop", "an endless loop: each torn piece tears off another");
                Err(fault.at(first.code.site().place().clone()).into())
            }
            _ => Ok(requests),
        }
    }
}

impl Limb {
    /// The limb of the bone of that name, unless that is gone or never was there.
    pub fn named(entity: &Entity, bone: Symbol) -> Option<Self> {
        Some(Self::from_bone(entity, entity.bone(bone)?))
    }

    /// The limb that a volume is on, unless that volume is lost.
    pub fn of_volume(entity: &Entity, index: usize) -> Option<Self> {
        let volume = &entity.kind().volumes[index];
        match volume.bone {
            _ if entity.volumes[index].is_lost => None,
            Some(bone) => Some(Self::from_bone(entity, bone)),
            None => Some(Self { root: None, volumes: vec![index], name: volume.name }),
        }
    }

    fn from_bone(entity: &Entity, root: usize) -> Self {
        let kind = entity.kind();
        let volumes =
            entity.present_volumes().filter(|&index| kind.hangs_on(kind.volumes[index].bone, Some(root))).collect();
        Self { root: Some(root), volumes, name: kind.bones[root].name }
    }
}
