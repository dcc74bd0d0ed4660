//! Looking up a kind's joints and poses by the names that users give.

use brisance_rules::Symbol;
use brisance_rules::source::{Diagnostic, did_you_mean};
use brisance_rules::vocabulary::JointName;

use super::{Kind, NamedJoint, Sequence, Skeleton};

impl Kind {
    pub fn skeleton(&self) -> Skeleton<'_> {
        Skeleton { bones: &self.bones, muzzle: self.muzzle }
    }

    pub fn joint(&self, name: JointName) -> Result<NamedJoint, Box<Diagnostic>> {
        self.skeleton().find(name).ok_or_else(|| {
            let fault = Diagnostic::error("unknown-bone", format!("`{}` has nothing that turns as {name}", self.name));
            fault.help(self.skeleton().help_for(name)).into()
        })
    }

    /// The bone and its own angle that put a joint at `angle`, unless that is past its limits.
    pub fn angle_for(&self, name: JointName, angle: f32) -> Result<(usize, f32), Box<Diagnostic>> {
        let joint = self.joint(name)?;
        let (own, is_allowed) = self.bones[joint.bone].nearest_allowed(angle * joint.sign);
        if !is_allowed {
            let limits = self.skeleton().describe_limits(joint);
            let message = format!("{name} of `{}` goes {limits}, and {angle} is past that", self.name);
            return Err(Diagnostic::error("past-limits", message).into());
        }
        Ok((joint.bone, own))
    }

    /// The sequence of that name with that frame, or with the one that its name stands for.
    pub fn pose(&self, name: Symbol, frame: Option<f32>) -> Result<(&Sequence, f32), Box<Diagnostic>> {
        let fault = match self.sequences.0.get(&name) {
            Some(Some(sequence)) => match frame.unwrap_or(sequence.still_frame) {
                frame if (0.0..=sequence.last_frame).contains(&frame) => return Ok((sequence, frame)),
                frame => {
                    let message =
                        format!("\"{name}\" has the frames from 0 to {}, and not {frame}", sequence.last_frame);
                    Diagnostic::error("bad-argument", message)
                }
            },
            Some(None) => {
                Diagnostic::error("missing-file", format!("`{}` lacks the `.anm` file of \"{name}\"", self.name))
            }
            None => {
                let mut known: Vec<_> = self.sequences.0.keys().map(|known| known.as_str()).collect();
                known.sort_unstable();
                Diagnostic::error("unknown-pose", format!("`{}` has no pose or animation \"{name}\"", self.name))
                    .help(did_you_mean(name.as_str(), known))
            }
        };
        Err(fault.into())
    }
}
