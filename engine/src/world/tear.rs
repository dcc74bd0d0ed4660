//! Tearing a part off an entity, as a rigid body of its own.

use brisance_rules::Symbol;
use brisance_rules::source::Diagnostic;
use brisance_rules::vm::Site;
use brisance_rules::vocabulary::{Action, Event, Tear, VolumeFlags};
use serde::{Deserialize, Serialize};

use super::code::Code;
use super::context::Context;
use super::dispatch::LOOP_REPEATS;

use super::story::{Reason, Role};
use super::{Change, Outcome, World};
use crate::content::Blueprint;
use crate::model::{Build, Kind, Motion};

/// Neither a piece nor what is left has less than this share of the mass.
const LEAST_SHARE: f32 = 1e-3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    #[serde(skip)]
    pub code: Code,
    pub context: Context,
    #[serde(skip)]
    reason: Reason,
}

/// What is to come off.
struct Part {
    root: Option<usize>,
    volumes: Vec<usize>,
    name: Symbol,
}

impl World {
    pub(super) fn request_tear(&mut self, site: Site, context: &Context) {
        self.tears.push(Request { code: Code::at(site), context: context.clone(), reason: self.reason });
    }

    /// The pieces' own rules may ask for more.
    pub(super) fn carry_out_tears(&mut self) {
        const MAX_AT_ONCE: usize = 100_000;

        for generation in 1.. {
            let requests = std::mem::take(&mut self.tears);
            let Some(first) = requests.first() else { break };
            if generation > LOOP_REPEATS || requests.len() > MAX_AT_ONCE {
                let fault = Diagnostic::error("endless-loop", "an endless loop: each torn piece tears off another");
                return self.survive(Err(fault.at(first.code.site().place().clone()).into()));
            }
            for Request { code, context, reason } in &requests {
                self.reason = *reason;
                if let Some(Action::Tear(tear)) =
                    code.program.action(code.address).filter(|_| self.entities.contains_key(context.target))
                {
                    let outcome = self.tear(tear, code.site(), context);
                    self.survive(outcome);
                }
            }
        }
    }

    fn tear(&mut self, tear: &Tear, site: Site, context: &Context) -> Outcome {
        let parent = context.target;
        let Some(part) = self.part_to_tear(tear, site, context) else { return Ok(()) };
        let mut kind = self.kind_of_piece(tear, &part, site);
        let entity = &self.entities[parent];
        let whole = entity.blueprint.clone();
        let origin = whole.kind.hand_over(part.root, &part.volumes, &mut kind);
        // A gun barrel needn't touch the ground while it is on its tank.
        for flags in kind.volumes.iter_mut().map(|volume| &mut volume.traits.flags).filter(|flags| !flags.is_empty()) {
            flags.insert(VolumeFlags::CONTACT_GROUND);
        }
        let (parent_mass, by_bulk) = (entity.mass.map(|mass| mass.mass()), entity.mass_of(&part.volumes));
        let by_share = parent_mass.map(|mass| by_bulk.clamp(mass * LEAST_SHARE, mass * (1.0 - LEAST_SHARE)));
        let mass = by_share.filter(|_| by_bulk > 0.0).or(kind.mass).or(by_share).unwrap_or(by_bulk);
        kind.mass = Some(mass.clamp(0.01, 1e9));

        let (linkage, forms) =
            (self.content.0.linkage(&kind.props), part.volumes.iter().map(|&index| whole.forms[index].clone()));
        let piece = self.create_piece(parent, Blueprint::with_forms(kind, linkage, forms.collect()), origin)?;
        let names = part.volumes.iter().map(|&index| whole.kind.volumes[index].name.as_str()).collect();
        let bone = part.root.map(|_| part.name.as_str());
        self.journal.tell(|| Change::Torn { entity: parent, piece, bone, volumes: names, is_copy: tear.copies });

        let mut inner = context.between(piece, parent);
        if let Some(index) =
            self.volume_in(context).and_then(|known| part.volumes.iter().position(|&index| (parent, index) == known))
        {
            inner.point_at(piece, &self.entities[piece], index);
            inner.component = inner.component.or(context.component);
        }
        if !tear.copies {
            self.narrate(Role::Fate, Some(parent), |_| format!("loses {}", part.name));
            self.bequeath(parent, &part.volumes, piece);
            self.lose(parent, part.root, &part.volumes)?;
            self.lighten(parent, parent_mass.zip(by_share).map(|(mass, share)| (mass - share).max(mass * LEAST_SHARE)));
        }
        self.announce(piece)?;
        self.run_body(site, &inner)?;
        match self.is_live(parent) {
            true => self.fire(Event::SLICE_LOAD, &Context { name: tear.id, ..context.between(parent, piece) }),
            false => Ok(()),
        }
    }

    /// `None` if it is gone already, or never was there.
    fn part_to_tear(&mut self, tear: &Tear, site: Site, context: &Context) -> Option<Part> {
        let entity = &self.entities[context.target];
        let kind = entity.kind();
        let root = match tear.bone {
            // The games' scripts try every bone that any of their models has.
            Some(name) if kind.bone(name).is_none() && !kind.is_from_game => {
                let message = format!("`{}` has no bone \"{name}\" to tear off", kind.name);
                self.journal
                    .warn("unknown-bone", name, || Diagnostic::error("unknown-bone", message).at(site.place().clone()));
                return None;
            }
            Some(name) => entity.bone(name)?,
            None => {
                let (_, index) = self
                    .volume_in(context)
                    .filter(|&(owner, index)| owner == context.target && !entity.volumes[index].is_lost)?;
                match kind.volumes[index].bone {
                    Some(bone) => bone,
                    None => return Some(Part { root: None, volumes: vec![index], name: kind.volumes[index].name }),
                }
            }
        };
        let volumes =
            entity.present_volumes().filter(|&index| kind.hangs_on(kind.volumes[index].bone, Some(root))).collect();
        Some(Part { root: Some(root), volumes, name: kind.bones[root].name })
    }

    /// All about the piece but its model and its mass.
    fn kind_of_piece(&mut self, tear: &Tear, part: &Part, site: Site) -> Kind {
        let Some(name) = tear.kind else {
            return Kind { name: part.name, props: tear.props.clone(), ..Kind::default() };
        };
        if let Some(defined) = self.find_kind(name) {
            return Kind {
                build: Build::Solid,
                motion: Motion::default(),
                seats: Vec::new(),
                parts: Vec::new(),
                areas: Vec::new(),
                ..defined.kind.clone()
            };
        }
        let kind = Kind::stand_in_piece(name);
        let message = format!("the torn piece \"{name}\" has no definition, so it gets the props \"{}\"", kind.props);
        self.journal.warn("stand-in", name, || Diagnostic::error("stand-in", message).at(site.place().clone()));
        kind
    }
}
