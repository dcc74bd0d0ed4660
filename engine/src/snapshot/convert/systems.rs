//! What the systems have under way.

use std::collections::BTreeMap;

use brisance_rules::vocabulary::{CollisionGroups, CouplingSort, Quantifier};

use super::stored::{Defect, Stored};
use crate::actions::{Job, Sim};
use crate::blast::{Arrival, Blast};
use crate::entity::{Bullet, Code, Context, Impact, Member, PerEntity};
use crate::journal::{Cause, Reason};
use crate::model::{Controls, Leg, Wheel};
use crate::physics::{BodyState, Mobility, SavedBody};
use crate::snapshot::v1;
use crate::structure::Support;
use crate::systems::animation::Playback;
use crate::systems::bodies::Chassis;
use crate::systems::couplings::Coupling;
use crate::systems::fire::HeatSphere;
use crate::systems::fronts::{ArrivalNote, Burst, Front, Fronts, PendingBlast};
use crate::systems::items::Hands;
use crate::systems::logic::{Glider, Instigator, Letter, Mount, Origin, PendingAction};
use crate::systems::overlaps::Overlap;
use crate::systems::pieces::TearRequest;
use crate::systems::rounds::{Flight, Wall};
use crate::systems::skeletons::{BoneMotion, Fall, Slew};
use crate::systems::timers::{Slot, Timer, TimerKey, Timers};
use crate::systems::verdicts::Verdict;

stored_struct!(BodyState as BodyState { pose, velocity, spin });
stored_enum!(Mobility as Mobility { Frozen, Free, Driven });
stored_struct!(SavedBody as SavedBody { spin_damping, goal, touching });
stored_struct!(Coupling as Coupling { name, sort, other, frames, limits, strength });
stored_enum!(CouplingSort as CouplingSort { Hinge, Ball, Slider, Weld });
stored_struct!(CollisionGroups as CollisionGroups { memberships, meets });
stored_struct!(Chassis as Chassis { wheels, controls });
stored_struct!(Wheel as Wheel { hub, radius, travel, grip, is_steered, is_driven });
stored_struct!(Controls as Controls { thrust, brake, steering, skid });
stored_struct!(Overlap as Overlap { sensor, volume, intruder });

stored_struct!(Flight as Flight {
    round, position, velocity, gravity, flown, age, reach, energy, shooter, ricochets, has_burst, is_fresh, met, pierced,
    crossed, wall, last_component, dice; .. chain, reason
});
stored_struct!(Wall as Wall { normal, thickness });
stored_struct!(Blast as Blast { centre, charge, source });
stored_struct!(Arrival as Arrival { owner, volume, point, distance, energy });
stored_struct!(Burst as Burst { blast, stuff, attacker; .. chain });
stored_struct!(Front as Front { burst, start, arrivals, notes, delivered, can_wait; .. reason });
stored_struct!(ArrivalNote as ArrivalNote { next, is_entity_told, is_component_told });
stored_as!(PendingBlast as (v1::Burst, u64, ()):
    |pending| (pending.burst.store(), pending.start, ()),
    |(burst, start, ())| PendingBlast { burst: Stored::load(burst)?, start, reason: Reason::default() }
);
stored_struct!(Fronts as Blasts { pending, fronts; .. counts });
stored_struct!(HeatSphere as Fire { centre, radius, heating, until, lit_by, follows; .. reason });
stored_struct!(Support as Support { bears, anchors, is_cut, losses, is_unsettled; .. frame, loads });

stored_struct!(Playback as Playback { clip, is_backward, position, since, rate, passed, is_looped, calls_back, queued, presses });
stored_struct!(BoneMotion as BoneMotion { slews, fall });
stored_struct!(Slew as Slew { bone, goal, speed });
stored_struct!(Fall as Fall { sequence, since });
stored_struct!(Hands as Hands { chosen, busy_with, inserted, created, stowed_torch, munition });

stored_struct!(Leg as Leg { from, to, goal, is_first, progress });
stored_struct!(Origin as Origin { sender, instigator });
stored_enum!(Instigator as Instigator { Nobody, Player, Entity(id) });
stored_enum!(PendingAction as PendingAction { Fire(instigator), Close, Hurt(victim), Replay, Finish });
stored_as!(Letter as v1::Letter:
    |letter| v1::Letter { message: letter.message.store(), origin: letter.origin.store() },
    |letter| Letter::new(Stored::load(letter.message)?, Stored::load(letter.origin)?, None)
);
stored_as!(Glider as (v1::Handle, v1::Vector, f32):
    |glider| (glider.id.store(), glider.remaining.into(), glider.speed),
    |(id, remaining, speed)| Glider { id: Stored::load(id)?, remaining: remaining.into(), speed }
);
stored_as!(Mount as (v1::Handle, v1::Pose):
    |mount| (mount.parent.store(), mount.offset.store()),
    |(parent, offset)| Mount { parent: Stored::load(parent)?, offset: Stored::load(offset)? }
);

stored_struct!(Verdict as Verdict { holds, time, text, quantifier, line, matches, exceptions; .. place });
stored_enum!(Quantifier as Quantifier { All, AtLeast(count) });

stored_struct!(Context as Context {
    target, effector, volume, component, bone, name, value, impact, stuff, bullet, blast_threshold, is_batch, terrain; .. chain
});
// A digest of all ones rules out no tags, so the volume is looked up.
stored_as!(Member as v1::Member:
    |member| v1::Member { owner: member.owner.store(), index: member.index, name: member.name.store() },
    |member| Member { owner: Stored::load(member.owner)?, index: member.index, name: Stored::load(member.name)? }
);
stored_struct!(Impact as Impact { position, direction, normal });
stored_struct!(Bullet as Bullet { energy, flown, side, surplus });

/// The code of each timer and tear, in the order of the bookmarks.
pub type Codes = std::vec::IntoIter<Code>;

pub fn waiting_code(sim: &Sim) -> impl Iterator<Item = &Code> {
    let of_timers = sim
        .timers
        .iter()
        .filter_map(|(_, timer)| if let Job::Run { code, .. } = &timer.job { Some(code) } else { None });
    of_timers.chain(sim.tears.requests.iter().map(|request| &request.code))
}

pub fn store_tear(request: &TearRequest) -> v1::Tear {
    v1::Tear { context: request.context.store(), cause: request.reason.cause.store() }
}

pub fn load_tear(tear: v1::Tear, codes: &mut Codes) -> Result<TearRequest, Defect> {
    let code = codes.next().ok_or("a tear has no code")?;
    Ok(TearRequest { code, context: Stored::load(tear.context)?, reason: Cause::load(tear.cause)?.into() })
}

/// The queue, and the notes that each entity has of its own timers.
pub fn store_timers(timers: &Timers<Job>) -> (v1::Timers, PerEntity<Vec<v1::TimerNote>>) {
    let mut record = v1::Timers { queue: BTreeMap::new(), started: timers.started(), causes: BTreeMap::new() };
    let mut notes = PerEntity::<Vec<_>>::default();
    for (slot, timer) in timers.iter() {
        record.queue.insert(slot, (timer.owner.store(), store_job(&timer.job), ()));
        if timer.reason.cause != Cause::default() {
            record.causes.insert(slot, timer.reason.cause.store());
        }
        notes.entry(timer.owner).push(v1::TimerNote { slot, key: store_key(timer.key), name: timer.name.store() });
    }
    (record, notes)
}

pub fn load_timers(
    mut record: v1::Timers,
    mut notes: BTreeMap<Slot, v1::TimerNote>,
    codes: &mut Codes,
) -> Result<Timers<Job>, Defect> {
    let load = |(slot, (owner, job, ()))| {
        let note = notes.remove(&slot).ok_or("a timer belongs to no entity")?;
        let job = load_job(job, codes)?;
        let reason = Cause::load(record.causes.remove(&slot).unwrap_or_default())?.into();
        Ok((
            slot,
            Timer {
                owner: Stored::load(owner)?,
                key: load_key(note.key, &job)?,
                name: Stored::load(note.name)?,
                job,
                reason,
            },
        ))
    };
    let timers: Vec<_> = record.queue.into_iter().map(load).collect::<Result<_, Defect>>()?;
    Ok(Timers::restore(timers, record.started))
}

fn store_key(key: TimerKey) -> v1::TimerKey {
    match key {
        TimerKey::Unique => v1::TimerKey::Unique,
        TimerKey::Line(..) => v1::TimerKey::Line(),
        TimerKey::Event(name) => v1::TimerKey::Event(name.store()),
        TimerKey::State(name) => v1::TimerKey::State(name.store()),
        TimerKey::Fade => v1::TimerKey::Fade,
        TimerKey::GetUp => v1::TimerKey::GetUp,
        TimerKey::Land => v1::TimerKey::Land,
        TimerKey::Device => v1::TimerKey::Chore,
        TimerKey::Hurt(victim) => v1::TimerKey::Hurt(victim.store()),
    }
}

fn load_key(key: v1::TimerKey, job: &Job) -> Result<TimerKey, Defect> {
    Ok(match (key, job) {
        (v1::TimerKey::Line(), Job::Run { code, .. }) => TimerKey::of_line(code.site()),
        (v1::TimerKey::Unique | v1::TimerKey::Line(), _) => TimerKey::Unique,
        (v1::TimerKey::Event(name), _) => TimerKey::Event(Stored::load(name)?),
        (v1::TimerKey::State(name), _) => TimerKey::State(Stored::load(name)?),
        (v1::TimerKey::Fade, _) => TimerKey::Fade,
        (v1::TimerKey::GetUp, _) => TimerKey::GetUp,
        (v1::TimerKey::Land, _) => TimerKey::Land,
        (v1::TimerKey::Chore, _) => TimerKey::Device,
        (v1::TimerKey::Hurt(victim), _) => TimerKey::Hurt(Stored::load(victim)?),
    })
}

fn store_job(job: &Job) -> v1::Job {
    match job {
        Job::Run { context, .. } => v1::Job::Run { context: context.store() },
        Job::Raise(event) => v1::Job::Raise(event.store()),
        Job::Store { key, value, rest } => {
            v1::Job::Store { key: key.store(), value: value.store(), rest: rest.store() }
        }
        Job::Animate { name, is_known } => v1::Job::Animate { name: name.store(), is_known: *is_known },
        Job::Device(action) => v1::Job::Chore(action.store()),
        Job::Send(letter) => v1::Job::Send(letter.store()),
        Job::Delete => v1::Job::Delete,
        Job::GetUp => v1::Job::GetUp,
        Job::Land => v1::Job::Land,
    }
}

fn load_job(job: v1::Job, codes: &mut Codes) -> Result<Job, Defect> {
    Ok(match job {
        v1::Job::Run { context } => {
            Job::Run { code: codes.next().ok_or("a timer has no code")?, context: Stored::load(context)? }
        }
        v1::Job::Raise(event) => Job::Raise(Stored::load(event)?),
        v1::Job::Store { key, value, rest } => {
            Job::Store { key: Stored::load(key)?, value: Stored::load(value)?, rest: Stored::load(rest)? }
        }
        v1::Job::Animate { name, is_known } => Job::Animate { name: Stored::load(name)?, is_known },
        v1::Job::Chore(action) => Job::Device(Stored::load(action)?),
        v1::Job::Send(letter) => Job::Send(Stored::load(letter)?),
        v1::Job::Delete => Job::Delete,
        v1::Job::GetUp => Job::GetUp,
        v1::Job::Land => Job::Land,
    })
}
