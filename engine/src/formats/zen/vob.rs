//! One object of a world: its fields by name, and where it is.

use brisance_rules::Symbol;
use nalgebra::Quaternion;

use super::archive::{Object, Value, floats};
use super::layout;
use crate::model::{Isometry, MAX_LENGTH, Rotation, Vec3, isometry};

pub const METRES_PER_UNIT: f32 = 0.01;

pub struct Vob<'a> {
    pub object: &'a Object,
    /// With those that were packed into `dataRaw`.
    pub fields: Vec<(&'a str, Value)>,
}

impl<'a> Vob<'a> {
    pub fn new(object: &'a Object) -> Self {
        let mut fields = Vec::new();
        for (key, (_, value)) in layout::keys(object).into_iter().zip(&object.fields) {
            match value {
                Value::Raw(bytes) if key == "dataRaw" && bytes.len() >= 74 => {
                    let bits = |shift: u8, mask: u8| Value::Whole((bytes[72] >> shift & mask).into());
                    fields.extend([
                        ("bbox3DWS", Value::Floats(floats(&bytes[..24]))),
                        ("trafoOSToWSRot", Value::Raw(bytes[36..72].to_vec())),
                        ("trafoOSToWSPos", Value::Floats(floats(&bytes[24..36]))),
                        ("showVisual", bits(0, 1)),
                        ("visualCamAlign", bits(1, 3)),
                        ("cdStatic", bits(3, 1)),
                        ("cdDyn", bits(4, 1)),
                        ("staticVob", bits(5, 1)),
                        ("dynShadow", bits(6, 3)),
                    ]);
                }
                _ if key == "pack" => {}
                _ => fields.push((key, value.clone())),
            }
        }
        Self { object, fields }
    }

    fn value(&self, key: &str) -> Option<&Value> {
        self.fields.iter().find(|(known, _)| known.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    }

    /// `None` if it is empty.
    pub fn name(&self, key: &str) -> Option<Symbol> {
        match self.value(key)? {
            Value::Text(text) if !text.is_empty() => Some(Symbol::new(text)),
            _ => None,
        }
    }

    pub fn floats(&self, key: &str) -> Vec<f32> {
        match self.value(key) {
            Some(Value::Floats(numbers)) => numbers.clone(),
            Some(Value::Raw(bytes)) => floats(bytes),
            Some(&Value::Whole(number)) => vec![number as f32],
            Some(&Value::Switch(is_on)) => vec![u8::from(is_on).into()],
            _ => Vec::new(),
        }
    }

    pub fn maybe_number(&self, key: &str) -> Option<f32> {
        match self.value(key)? {
            Value::Raw(bytes) => bytes.first().map(|&byte| byte.into()),
            _ => self.floats(key).first().copied().filter(|number| number.is_finite()),
        }
    }

    /// 0 if it is missing or negative.
    pub fn amount(&self, key: &str) -> f32 {
        self.maybe_number(key).unwrap_or_default().max(0.0)
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.maybe_number(key).is_some_and(|number| number != 0.0)
    }

    /// The entry of `choices` that the field counts to, or else the first.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[T]) -> T {
        *choices.get(self.amount(key) as usize).unwrap_or(&choices[0])
    }

    /// `KEY0`, `KEY1` and so on, as many as the field `count` says.
    pub fn series(&self, count: &str) -> std::ops::Range<usize> {
        0..(self.amount(count) as usize).min(self.fields.len())
    }

    /// `None` if it is nowhere that can be simulated.
    pub fn pose(&self) -> Option<Isometry> {
        let position = self.value("trafoOSToWSPos").map_or("position", |_| "trafoOSToWSPos");
        let (position, matrix) = (self.floats(position), self.floats("trafoOSToWSRot"));
        let (forward, up) = match *matrix {
            [_, up_x, x, _, up_y, y, _, up_z, z] => (Vec3::new(x, z, y), Vec3::new(up_x, up_z, up_y)),
            _ => (point(&self.floats("direction")).unwrap_or(Vec3::y()), Vec3::z()),
        };
        // Editors leave matrices a little askew, and sometimes scaled.
        let axes = forward.try_normalize(1e-9).and_then(|y| Some((y.cross(&up).try_normalize(1e-9)?, y)));
        let rotation = axes
            .filter(|(x, _)| x.norm().is_finite())
            .map(|(x, y)| Rotation::from_basis_unchecked(&[x, y, x.cross(&y)]));
        let position = if position.is_empty() { Vec3::zeros() } else { point(&position)? };
        Some(isometry(position, rotation.map_or(Rotation::identity(), |turn| Rotation::new_normalize(*turn))))
    }

    /// The middle and the size of its box, along the world's axes.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        let numbers = self.floats("bbox3DWS");
        let (min, max) = (point(&numbers)?, point(numbers.get(3..)?)?);
        Some(((min + max) / 2.0, (max - min).abs()))
    }

    /// In the world's frame.
    pub fn keyframes(&self) -> Option<Vec<Isometry>> {
        // The file has the conjugate, and swapping two axes conjugates it back.
        let key = |key: &[f32; 7]| {
            let rotation = Rotation::try_new(Quaternion::new(key[6], key[3], key[5], key[4]), 1e-6);
            Some(isometry(point(key)?, rotation.filter(|turn| turn.norm().is_finite()).unwrap_or_default()))
        };
        self.floats("keyframes").as_chunks().0.iter().map(key).collect()
    }
}

/// From centimetres with Y up.
fn point(numbers: &[f32]) -> Option<Vec3> {
    let &[x, y, z] = numbers.first_chunk()?;
    Some(Vec3::new(x, z, y) * METRES_PER_UNIT).filter(|point| point.iter().all(|x| x.abs() <= MAX_LENGTH / 2.0))
}
