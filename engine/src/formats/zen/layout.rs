//! Which field of an object is which. The game goes by their order and never looks at the keys, so other
//! programs, ZenKit among them, write keys of their own.

use std::collections::VecDeque;

use brisance_rules::Symbol;

use super::archive::{Object, Value};

/// Each class's own fields, as `key:type`. The types are text, whole number, switch, and figures (floats or raw bytes).
/// A `2` after the type marks a field that only Gothic 2 has.
const CLASSES: &[(&str, &str)] = &[
    ("zCVob", "pack:w"),
    (
        "zCTrigger",
        "triggerTarget:t flags:f filterFlags:f respondToVobName:t numCanBeActivated:w retriggerWaitSec:f \
         damageThreshold:f fireDelaySec:f",
    ),
    (
        "zCMover",
        "moverBehavior:w touchBlockerDamage:f stayOpenTimeSec:f moverLocked:s autoLinkEnabled:s autoRotate:s2 \
         numKeyframes:w sfxOpenStart:t sfxOpenEnd:t sfxMoving:t sfxCloseStart:t sfxCloseEnd:t sfxLock:t sfxUnlock:t \
         sfxUseLocked:t",
    ),
    ("zCTriggerList", "listProcess:w numTarget:w"),
    ("oCTriggerScript", "scriptFunc:t"),
    ("oCTriggerChangeLevel", "levelName:t startVobName:t"),
    ("zCTriggerTeleport", "sfxTeleport:t"),
    ("zCTriggerUntouch", "triggerTarget:t"),
    ("zCTriggerWorldStart", "triggerTarget:t fireOnlyFirstTime:s"),
    (
        "zCCodeMaster",
        "triggerTarget:t orderRelevant:s firstFalseIsFailure:s triggerTargetFailure:t untriggerCancels:s numSlaves:w",
    ),
    ("zCMessageFilter", "triggerTarget:t onTrigger:w onUntrigger:w"),
    ("zCMoverControler", "triggerTarget:t moverMessage:w gotoFixedKey:w"),
    ("zCTouchDamage", "damage:f damageTypeDefault:s damageRepeatDelaySec:f damageVolDownScale:f damageCollType:w"),
    (
        "oCMOB",
        "focusName:t hitpoints:w damage:w moveable:s takeable:s focusOverride:s soundMaterial:w visualDestroyed:t \
         owner:t ownerGuild:t isDestroyed:s",
    ),
    ("oCMobInter", "stateNum:w triggerTarget:t useWithItem:t conditionFunc:t onStateFunc:t rewind:s"),
    ("oCMobDoor", "locked:s keyInstance:t pickLockStr:t"),
    ("oCMobContainer", "locked:s keyInstance:t pickLockStr:t contains:t"),
    ("oCMobFire", "fireSlot:t fireVobtreeName:t"),
    ("oCItem", "itemInstance:t"),
    ("oCZoneMusic", "enabled:s priority:w ellipsoid:s reverbLevel:f volumeLevel:f loop:s"),
    ("zCZoneReverb", "reverbPreset:w reverbWeight:f innerRangePerc:f"),
    ("zCZoneZFog", "fogRangeCenter:f innerRangePerc:f fogColor:f fadeOutSky:s2 overrideColor:s2"),
    ("zCZoneVobFarPlane", "vobFarPlaneZ:f innerRangePerc:f"),
    (
        "zCVobSound",
        "sndVolume:f sndMode:w sndRandDelay:f sndRandDelayVar:f sndStartOn:s sndAmbient3D:s sndObstruction:s \
         sndConeAngle:f sndVolType:w sndRadius:f sndName:t",
    ),
    ("zCVobSoundDaytime", "sndStartTime:f sndEndTime:f sndName2:t"),
    (
        "zCVobLight",
        "lightPresetInUse:t lightType:w range:f color:f spotConeAngle:f lightStatic:s lightQuality:w lensflareFX:t",
    ),
    ("zCVobLensFlare", "lensflareFX:t"),
    ("zCPFXControler", "pfxName:t killVobWhenDone:s pfxStartOn:s"),
    ("zCEarthquake", "radius:f timeSec:f amplitudeCM:f"),
    ("zCVobAnimate", "startOn:s"),
    ("zCTouchAnimateSound", "sfxTouch:t"),
    (
        "zCCSCamera",
        "camTrjFOR:w targetTrjFOR:w loopMode:w splLerpMode:w ignoreFORVobRotCam:s ignoreFORVobRotTarget:s \
         adaptToSurroundings:s easeToFirstKey:s easeFromLastKey:s totalTime:f autoCamFocusVobName:t \
         autoCamPlayerMovable:s autoCamUntriggerOnLastKey:s autoCamUntriggerOnLastKeyDelay:f numPos:w numTargets:w",
    ),
    ("zCWaypoint", "wpName:t waterDepth:w underWater:s position:f direction:f"),
];
const UNPACKED: &str = "presetName:t bbox3DWS:f trafoOSToWSRot:f trafoOSToWSPos:f vobName:t visual:t showVisual:s \
    visualCamAlign:w visualAniMode:w2 visualAniModeStrength:f2 vobFarClipZScale:f2 cdStatic:s cdDyn:s staticVob:s \
    dynShadow:w zbias:w2 isAmbient:s2";
const KEYFRAMES: &str = "moveSpeed:f posLerpType:w speedType:w keyframes:f";
const MOVING_LIGHT: &str = "turnedOn:s rangeAniScale:t rangeAniFPS:f rangeAniSmooth:s colorAniList:t colorAniFPS:f \
    colorAniSmooth:s canMove:s2";
/// `oCTouchDamage` has these in place of its parent's one type of damage.
const DAMAGE_TYPES: &str = "Barrier:s Blunt:s Edge:s Fire:s Fly:s Magic:s Point:s Fall:s";

#[derive(Clone, Copy)]
struct Slot {
    key: &'static str,
    sort: u8,
}

/// The fields that are still to come.
struct Layout<'o> {
    object: &'o Object,
    slots: VecDeque<Slot>,
    is_gothic_2: bool,
}

/// The game's key for each field of `object`.
pub fn keys(object: &Object) -> Vec<&str> {
    let whole = [true, false].into_iter().find_map(|is_gothic_2| Layout::of(object, is_gothic_2).keys_by_position());
    whole.unwrap_or_else(|| Layout::of(object, true).keys_of_abridged())
}

impl<'o> Layout<'o> {
    fn of(object: &'o Object, is_gothic_2: bool) -> Self {
        let mut layout = Self { object, slots: VecDeque::new(), is_gothic_2 };
        let has_types = object.classes().any(|class| class.eq_ignore_ascii_case("oCTouchDamage"));
        for class in object.classes() {
            match CLASSES.iter().find(|(name, _)| name.eq_ignore_ascii_case(class)) {
                Some(("zCTouchDamage", fields)) if has_types => {
                    layout.expect_next(Symbol::new(&fields.replace("damageTypeDefault:s", DAMAGE_TYPES)).as_str());
                }
                Some((_, fields)) => layout.expect_next(fields),
                None => {}
            }
        }
        layout
    }

    fn expect_next(&mut self, fields: &'static str) {
        for (key, sort) in fields.split_whitespace().rev().filter_map(|field| field.split_once(':')) {
            if self.is_gothic_2 || !sort.ends_with('2') {
                self.slots.push_front(Slot { key, sort: sort.as_bytes()[0] });
            }
        }
    }

    /// Some fields say which ones come next.
    fn follow(&mut self, key: &str, value: &Value) {
        let count =
            if let Value::Whole(count) = value { (*count).clamp(0, self.object.fields.len() as i64) } else { 0 };
        match (key, value) {
            ("pack", _) => self.expect_next(if count == 0 { UNPACKED } else { "dataRaw:f" }),
            ("dataRaw", Value::Raw(bytes)) => {
                let present = bytes.get(73).copied().unwrap_or_default();
                let names = [(4, "visual:t"), (2, "vobName:t"), (1, "presetName:t")];
                names.into_iter().filter(|(bit, _)| present & bit != 0).for_each(|(_, field)| self.expect_next(field));
            }
            ("numKeyframes", _) if count > 0 => self.expect_next(KEYFRAMES),
            ("numTarget", _) => self.expect_series("triggerTarget#:t fireDelay#:f", count),
            ("numSlaves", _) => self.expect_series("slaveVobName#:t", count),
            ("lensflareFX", _) if self.has_moving_light() => self.expect_next(MOVING_LIGHT),
            _ => {}
        }
    }

    fn expect_series(&mut self, fields: &str, count: i64) {
        for index in (0..count).rev() {
            self.expect_next(Symbol::new(&fields.replace('#', &index.to_string())).as_str());
        }
    }

    /// A static light's fields end with its lens flare, and a moving one's with a switch.
    fn has_moving_light(&self) -> bool {
        self.object.classes().any(|class| class.eq_ignore_ascii_case("zCVobLight"))
            && matches!(self.object.fields.last(), Some((_, Value::Switch(_))))
    }

    /// `None` unless the object has every field, each of its type. Those of a class that isn't known keep their keys.
    fn keys_by_position(mut self) -> Option<Vec<&'o str>> {
        let mut keys = Vec::with_capacity(self.object.fields.len());
        for (written, value) in &self.object.fields {
            let key = match self.slots.pop_front() {
                Some(slot) => slot.takes(value).then_some(slot.key)?,
                None => written,
            };
            self.follow(key, value);
            keys.push(key);
        }
        self.slots.is_empty().then_some(keys)
    }

    /// A file that was written by hand may leave fields out, so there the keys count. A field whose key is unknown, or is
    /// used twice, is the one after its neighbour.
    fn keys_of_abridged(mut self) -> Vec<&'o str> {
        let fields = &self.object.fields;
        let mut uses = rustc_hash::FxHashMap::<Symbol, usize>::default();
        fields.iter().for_each(|(key, _)| *uses.entry(Symbol::new(key)).or_default() += 1);
        let uses = |key: &str| uses.get(&Symbol::new(key)).copied().unwrap_or_default();
        let further = [UNPACKED, KEYFRAMES, MOVING_LIGHT].into_iter().flat_map(str::split_whitespace);
        let known: Vec<_> =
            further.filter_map(|field| field.split(':').next()).chain(self.slots.iter().map(|slot| slot.key)).collect();
        let is_numbered = |key: &str| key.ends_with(|last: char| last.is_ascii_digit());
        let is_known = |key: &str| is_numbered(key) || known.iter().any(|known| known.eq_ignore_ascii_case(key));
        let mut has_neighbour = false;
        let key_of = |(written, value): &'o (String, Value)| {
            let named = self.slots.iter().position(|slot| slot.key.eq_ignore_ascii_case(written));
            let follows =
                self.slots.front().is_some_and(|next| has_neighbour && next.takes(value) && uses(next.key) != 1);
            let index = if follows && (uses(written) > 1 || !is_known(written)) { Some(0) } else { named };
            let key =
                index.and_then(|index| self.slots.drain(..=index).next_back()).map_or(&**written, |slot| slot.key);
            has_neighbour = index.is_some();
            self.follow(key, value);
            key
        };
        fields.iter().map(key_of).collect()
    }
}

impl Slot {
    fn takes(self, value: &Value) -> bool {
        let sort = match value {
            Value::Text(_) => b't',
            Value::Whole(_) => b'w',
            Value::Switch(_) => b's',
            Value::Floats(_) | Value::Raw(_) => b'f',
        };
        self.sort == sort
    }
}
