//! Names, numbers, handles and flags.

use std::sync::Arc;

use brisance_rules::vocabulary::{Argument, ComponentFlags, Cue, Event, VolumeFlags};
use brisance_rules::{Symbol, Table, Tags};
use serde::Serialize;

use super::stored::{Defect, Stored};
use crate::dice::Dice;
use crate::entity::{EntityId, Marks, Value};
use crate::geometry::Vector;
use crate::journal::{Cause, Source};
use crate::model::{Heeds, Isometry, MAX_LENGTH, Rotation, Vec3, isometry};
use crate::physics::MassProperties;
use crate::snapshot::v1;

stored_as!(Symbol as v1::Text: |symbol| symbol.as_str().into(), |text| Symbol::new(&text));
stored_as!(&'static str as v1::Text: |text| (*text).into(), |text| Symbol::new(&text).as_str());
stored_as!(Arc<str> as v1::Text: |text| text.to_string().into(), |text| (*text).into());
stored_as!(Box<str> as v1::Text: |text| text.to_string().into(), |text| text.into());
stored_as!(Value as v1::Text: |value| value.as_str().into(), |text| Value::from(&*text));
stored_as!(Tags as Vec<v1::Text>: |tags| tags.iter().map(|tag| tag.store()).collect(), |texts| texts.iter().map(|text| Symbol::new(text)).collect());
stored_as!(Table as v1::Table: |table| table.points().into(), |points| Table::new(points).ok_or("a table has no points")?);
stored_as!(Event as v1::Event: |event| [*event, event.general().unwrap_or(*event)].map(|event| event.key().into()), |[key, _]| Event::from_key(&key));

stored_as!(Vec3 as v1::Vector: |vector| (*vector).into(), |vector| vector.into());
stored_as!(Vector as v1::Vector: |vector| (*vector).into(), |vector| vector.into());
stored_as!(Rotation as v1::Quaternion: |rotation| rotation.coords.into(), |coords| Rotation::new_unchecked(coords.into()));
stored_as!(Isometry as v1::Pose:
    |pose| v1::Pose { rotation: pose.rotation.store(), translation: pose.translation.vector.into() },
    |pose| isometry(pose.translation.into(), Stored::load(pose.rotation)?)
);
stored_as!(EntityId as v1::Handle:
    |id| v1::Handle { idx: id.to_bits() as u32, version: (id.to_bits() >> 32) as u32 },
    |handle| EntityId::from_bits(u64::from(handle.version) << 32 | u64::from(handle.idx))
);

stored_flags!(Marks as u32:
    DEAD DELETED INACTIVE FALLEN IGNITED BURNED OPERATABLE AUTO_OPERATABLE MOVING UPSIDE_DOWN KNOCKED_DOWN THROWN
    THROWN_TO_DEATH DETONATED EMPTIED HIDDEN PLACED DEBRIS RESTED DISPLACED KICKED CARRIES CARRIED MESSAGED
    PIERCED RICOCHETED EXPLODED
);
stored_flags!(VolumeFlags as u32:
    VISIBLE BULLET OVERLAP OBSTACLE CONTACT CONTACT_GROUND BLAST WINDOW THROWING SELECT HOLE HOLED TOUCH FLOAT NOLOOK
    NOWOUNDDECAL BLOCKCAMERA
);
stored_flags!(ComponentFlags as u8: WORK REPAIR BREAK_BY_PIERCE);
stored_flags!(Heeds as u8: TRIGGER TOUCH DAMAGE OBJECTS PLAYERS CHARACTERS);

stored_struct!(Cue as Cue { name, args });
stored_as!(Argument as v1::Argument:
    |argument| match *argument {
        Argument::Number(number) => v1::Argument::Number(number),
        text => v1::Argument::Text(Symbol::new(&text.to_string()).store()),
    },
    |record| match record {
        v1::Argument::Number(number) => Argument::Number(number),
        v1::Argument::Text(text) => Argument::Text(Stored::load(text)?),
    }
);
stored_struct!(Cause as Cause { source, attacker });
stored_enum!(Source as Source { Rule, Round { round }, Blast { round, energy }, Fire, Collision { with }, Ground, Blow, Message, Hazard });

/// The generator shows its two numbers only to serde.
impl Stored for Dice {
    type Record = v1::Dice;

    fn store(&self) -> v1::Dice {
        transcode(&self.0).expect("a generator is two numbers")
    }

    fn load(record: v1::Dice) -> Result<Self, Defect> {
        transcode(&record).map(Self).ok_or("a random stream is impossible")
    }
}

fn transcode<T: serde::de::DeserializeOwned>(value: &impl Serialize) -> Option<T> {
    let mut bytes = [0; 32];
    rmp_serde::encode::write(&mut &mut bytes[..], value).ok()?;
    rmp_serde::from_slice(&bytes).ok()
}

impl Stored for MassProperties {
    type Record = v1::Mass;

    fn store(&self) -> v1::Mass {
        v1::Mass {
            centre: self.local_com.into(),
            inverse: self.inv_mass,
            inverse_inertia: self.inv_principal_inertia.into(),
            axes: self.principal_inertia_local_frame.into(),
        }
    }

    fn load(v1::Mass { centre, inverse, inverse_inertia, axes }: v1::Mass) -> Result<Self, Defect> {
        let axes = Rotation::load(axes)?;
        let is_sound = inverse_inertia.iter().chain([&inverse]).all(|x| (0.0..f32::MAX).contains(x))
            && centre.iter().all(|x| x.abs() <= 4.0 * MAX_LENGTH)
            && (axes.coords.norm() - 1.0).abs() < 0.01;
        if !is_sound {
            return Err("a mass is impossible");
        }
        Ok(Self {
            local_com: centre.into(),
            inv_mass: inverse,
            inv_principal_inertia: inverse_inertia.into(),
            principal_inertia_local_frame: axes.into(),
        })
    }
}
