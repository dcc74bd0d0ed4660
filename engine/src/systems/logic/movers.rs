//! Movers: gates, lifts and blades that go along the keys of a path.

use brisance_rules::{Message, Symbol};

use super::filters::Activations;
use super::letter::{Signal, bad_message};
use crate::entity::EntityId;
use crate::error::Outcome;
use crate::model::{Behaviour, Isometry, Leg, Mover, Path, Rotation, facing, isometry};

/// The state of a mover.
#[derive(Clone, Debug, Default)]
pub struct MoverState {
    pub activations: Activations,
    /// The pose at which the path starts, unless the mover rides on a parent.
    pub home: Isometry,
    /// The key that the mover has last reached.
    pub key: usize,
    /// The leg that it is on. `None` means that it is at rest.
    pub leg: Option<Leg>,
    /// For how many seconds it has been under way, which gives a spinning mover its angle.
    pub seconds_moved: f64,
    /// The entities that are in its way, and that it has hurt already.
    pub blockers: Vec<EntityId>,
    /// The entity that has set it going, and rides along until it stops.
    pub passenger: Option<EntityId>,
}

/// What a mover is doing, as rules and the host are told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoverStatus {
    Closed,
    Opening,
    Open,
    Closing,
    /// Under way, for a mover that has no open and closed end.
    Moving,
    /// At rest, but neither open nor closed.
    Stopped,
}

/// The moments for which a mover may have a sound, in the order of [`Mover::MOMENTS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoverSound {
    Opening,
    Open,
    Moving,
    Closing,
    Closed,
    Lock,
    Unlock,
    Locked,
}

/// What a mover does on a `trigger` or an `untrigger`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoverResponse {
    Ignore,
    /// It goes back to its first key, which is no activation.
    Close,
    /// It stops spinning, where it is.
    Stop,
    /// It would be activated, but it is locked.
    Locked,
    Activate(MoverStart),
}

/// What an activated mover does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoverStart {
    GoTo(usize),
    /// It is open already, and closes after so many seconds from now.
    StayOpen(f32),
    /// It goes round its keys without end.
    Loop,
}

/// What a message other than a signal asks of a mover. It bypasses the mover's filter, but not its lock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MoverCommand {
    SetLocked(bool),
    /// Go to a key, by way of the keys between.
    GoTo(usize),
    /// Go straight to a key.
    JumpTo(usize),
}

impl MoverState {
    /// A closed mover whose path starts at `home`.
    pub fn at(home: Isometry) -> Self {
        Self { home, ..Self::default() }
    }

    /// Puts the mover back at its first key. What was in its way is not hurt a second time.
    pub fn reset(&mut self) {
        *self = Self { blockers: std::mem::take(&mut self.blockers), ..Self::at(self.home) };
    }

    pub fn is_moving(&self) -> bool {
        self.leg.is_some()
    }

    /// What a signal asks of the mover, before its lock and its count of activations have a say.
    pub(super) fn response_to(&self, mover: &Mover, signal: Signal) -> MoverResponse {
        let last = mover.path.keys.len() - 1;
        let goal = self.leg.and_then(|leg| leg.goal).unwrap_or(self.key);
        let start = match (mover.behaviour, signal) {
            (Behaviour::Held, Signal::Untrigger) => return MoverResponse::Close,
            (Behaviour::Loop, Signal::Untrigger) if mover.path.spin.is_some() && self.is_moving() => {
                return MoverResponse::Stop;
            }
            (Behaviour::Toggle, _) => MoverStart::GoTo(if goal == 0 { last } else { 0 }),
            (Behaviour::Timed(seconds), Signal::Trigger) if !self.is_moving() && goal == last => {
                MoverStart::StayOpen(seconds)
            }
            (Behaviour::Held | Behaviour::Timed(_), Signal::Trigger) => MoverStart::GoTo(last),
            (Behaviour::Loop, Signal::Trigger) if !self.is_moving() => MoverStart::Loop,
            _ => return MoverResponse::Ignore,
        };
        MoverResponse::Activate(start)
    }

    /// Reads a message. A mover that is under way ignores those that name a key, or count from the present one.
    pub fn read_command(&self, path: &Path, message: &Message) -> Outcome<Option<MoverCommand>> {
        let count = path.keys.len();
        let named_key = || message.number(0).map(|key| (key as usize).min(count - 1)).map_err(bad_message);
        Ok(Some(match message.command.folded() {
            "lock" | "locked" => MoverCommand::SetLocked(message.switch().map_err(bad_message)?),
            "unlock" => MoverCommand::SetLocked(false),
            "open" => MoverCommand::GoTo(count - 1),
            "close" => MoverCommand::GoTo(0),
            _ if self.is_moving() => return Ok(None),
            "next" => MoverCommand::JumpTo((self.key + 1) % count),
            "previous" => MoverCommand::JumpTo((self.key + count - 1) % count),
            "jump" => MoverCommand::JumpTo(named_key()?),
            _ => MoverCommand::GoTo(named_key()?),
        }))
    }

    /// The leg that leads to `goal` by way of the keys between. `None` if the mover is there or on its way, or spins.
    pub fn leg_toward(&self, path: &Path, goal: usize) -> Option<Leg> {
        match self.leg {
            _ if path.spin.is_some() => None,
            Some(leg) if leg.goal == Some(goal) => None,
            Some(leg) if leg.goal.is_some() && goal.cmp(&leg.from) != leg.to.cmp(&leg.from) => {
                Some(path.reversed(&leg, goal))
            }
            Some(leg) => Some(Leg { goal: Some(goal), ..leg }),
            None if self.key == goal => None,
            None => Some(path.first_leg(self.key, Some(goal))),
        }
    }

    /// The leg that leads a mover at rest straight to `goal`. `None` if it is there, or spins.
    pub fn leg_straight_to(&self, path: &Path, goal: usize) -> Option<Leg> {
        self.leg_toward(path, goal).map(|leg| Leg { to: goal, ..leg })
    }

    /// Sets the mover going on a leg.
    pub(super) fn start(&mut self, mover: &Mover, leg: Leg) -> MoverStatus {
        self.leg = Some(leg);
        match mover.behaviour {
            Behaviour::Loop | Behaviour::Keys => MoverStatus::Moving,
            _ if leg.goal == Some(0) => MoverStatus::Closing,
            _ => MoverStatus::Opening,
        }
    }

    /// Goes on for so many `seconds`, at `speed` in m/s. Returns whether the mover has reached its goal.
    pub fn advance(&mut self, path: &Path, speed: f32, mut seconds: f64) -> bool {
        self.seconds_moved += seconds;
        let Some(leg) = &mut self.leg else { return false };
        if path.spin.is_some() {
            return false;
        }
        loop {
            let duration = path.seconds(leg, speed.max(1e-6));
            let spare = seconds - (1.0 - leg.progress) * duration;
            // The allowance lets a journey of a whole number of ticks end in the last of them.
            if spare < -1e-6 * duration {
                leg.progress += seconds / duration;
                return false;
            }
            seconds = spare.max(0.0);
            self.key = leg.to;
            leg.progress = 1.0;
            if leg.goal == Some(leg.to) {
                return true;
            }
            *leg = Leg { is_first: false, ..path.first_leg(leg.to, leg.goal) };
        }
    }

    /// Brings the mover to rest at the key that it has last reached.
    pub fn stop(&mut self, mover: &Mover) -> MoverStatus {
        self.leg = None;
        self.blockers.clear();
        match mover.behaviour {
            Behaviour::Loop | Behaviour::Keys => MoverStatus::Stopped,
            _ if self.key == 0 => MoverStatus::Closed,
            _ if self.key + 1 == mover.path.keys.len() => MoverStatus::Open,
            _ => MoverStatus::Stopped,
        }
    }

    /// Notes who is in the mover's way now, and returns those of them who were not before.
    pub fn replace_blockers(&mut self, blockers: Vec<EntityId>) -> Vec<EntityId> {
        let newcomers = blockers.iter().copied().filter(|blocker| !self.blockers.contains(blocker)).collect();
        self.blockers = blockers;
        newcomers
    }

    /// Where the mover is on a path that starts at `base`. One that faces ahead keeps its `rotation` while at rest.
    pub fn pose_on(&self, path: &Path, base: Isometry, rotation: Rotation) -> Isometry {
        if let Some(spin) = &path.spin {
            return base * spin.after(self.seconds_moved);
        }
        let Some(leg) = &self.leg else {
            let resting = base * path.keys[self.key];
            return if path.faces_ahead.is_some() { isometry(resting.translation.vector, rotation) } else { resting };
        };
        let (local, direction) = path.pose(leg);
        let pose = base * local;
        let ahead = path.faces_ahead.zip((base * direction).try_normalize(1e-6));
        isometry(pose.translation.vector, ahead.map_or(pose.rotation, |(turn, direction)| facing(direction) * turn))
    }
}

impl MoverStatus {
    /// The word that the state `mover` holds, and that `arrive` comes with.
    pub fn name(self) -> Symbol {
        Symbol::new(match self {
            Self::Closed => "closed",
            Self::Opening => "opening",
            Self::Open => "open",
            Self::Closing => "closing",
            Self::Moving => "moving",
            Self::Stopped => "stopped",
        })
    }

    /// The sound that a mover makes once, as it takes on this status.
    pub fn sound(self) -> MoverSound {
        match self {
            Self::Closed => MoverSound::Closed,
            Self::Closing => MoverSound::Closing,
            Self::Opening | Self::Moving => MoverSound::Opening,
            Self::Open | Self::Stopped => MoverSound::Open,
        }
    }
}

impl MoverSound {
    /// The name of the mover's sound for this moment, if it has one.
    pub fn of(self, mover: &Mover) -> Option<Symbol> {
        Some(mover.sounds[self as usize]).filter(|name| !name.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A mover whose three keys are a metre apart, going up.
    fn lift(behaviour: Behaviour) -> Mover {
        let keys = [0.0, 1.0, 2.0].map(|z| Isometry::translation(0.0, 0.0, z)).into();
        Mover { behaviour, path: Path { keys, ..Path::default() }, ..Mover::default() }
    }

    fn send(state: &mut MoverState, mover: &Mover, goal: usize) -> MoverStatus {
        let leg = state.leg_toward(&mover.path, goal).unwrap();
        state.start(mover, leg)
    }

    fn height(state: &MoverState, mover: &Mover) -> f32 {
        state.pose_on(&mover.path, state.home, Rotation::identity()).translation.z
    }

    #[test]
    fn a_journey_of_whole_ticks_ends_in_the_last_of_them() {
        let mover = lift(Behaviour::Timed(3.0));
        let mut state = MoverState::at(Isometry::translation(0.0, 0.0, 10.0));
        assert_eq!(send(&mut state, &mover, 2), MoverStatus::Opening);
        assert_eq!((1..200).find(|_| state.advance(&mover.path, 1.0, 1.0 / 60.0)), Some(120));
        assert_eq!(state.stop(&mover), MoverStatus::Open);
        assert_eq!(height(&state, &mover), 12.0);
        assert_eq!(state.response_to(&mover, Signal::Trigger), MoverResponse::Activate(MoverStart::StayOpen(3.0)));
    }

    #[test]
    fn a_toggled_mover_turns_back_from_where_it_is() {
        let mover = lift(Behaviour::Toggle);
        let mut state = MoverState::default();
        send(&mut state, &mover, 2);
        assert!(!state.advance(&mover.path, 1.0, 1.25));
        assert_eq!(state.response_to(&mover, Signal::Trigger), MoverResponse::Activate(MoverStart::GoTo(0)));
        assert_eq!(send(&mut state, &mover, 0), MoverStatus::Closing);
        assert!((height(&state, &mover) - 1.25).abs() < 1e-5);
        assert!(state.advance(&mover.path, 1.0, 1.26));
        assert_eq!(state.stop(&mover), MoverStatus::Closed);
    }

    #[test]
    fn a_mover_takes_a_key_only_while_it_is_at_rest() {
        let mover = lift(Behaviour::Keys);
        let read = |state: &MoverState, text| state.read_command(&mover.path, &Message::parse(text).unwrap()).unwrap();
        let mut state = MoverState::default();
        assert_eq!(read(&state, "lift.previous"), Some(MoverCommand::JumpTo(2)));
        assert_eq!(read(&state, "lift.goto 7"), Some(MoverCommand::GoTo(2)));
        assert_eq!(send(&mut state, &mover, 1), MoverStatus::Moving);
        assert_eq!(read(&state, "lift.next"), None);
        assert_eq!(read(&state, "lift.close"), Some(MoverCommand::GoTo(0)));
    }

    #[test]
    fn each_sound_is_the_one_of_its_moment() {
        use MoverSound::*;

        let mover = Mover { sounds: Mover::MOMENTS.map(Symbol::new), ..Mover::default() };
        for sound in [Opening, Open, Moving, Closing, Closed, Lock, Unlock, Locked] {
            assert_eq!(sound.of(&mover), Some(Symbol::new(&format!("{sound:?}").to_lowercase())));
        }
    }
}
