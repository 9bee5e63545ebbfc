//! Components and prefabs as bytes, from which a reader without the game's code can rebuild them.

use super::{Audience, FieldKind, FieldOptions, Motion, Prefab, Registry, Schema, Strategy};
use crate::connection::parse;
use crate::replication::{ComponentId, PrefabId};
use crate::service::Key;
use crate::wire::{DecodeError, Layout, Quantizer, varint};

/// In the order of their numbers.
const STRATEGIES: [Strategy; 5] = [
    Strategy::Authoritative,
    Strategy::Interpolated,
    Strategy::Predicted,
    Strategy::OwnerAuthoritative,
    Strategy::Input,
];
const AUDIENCES: [Audience; 4] =
    [Audience::Everyone, Audience::Owner, Audience::Others, Audience::Predictors];
const MOTIONS: [Motion; 3] = [Motion::None, Motion::Yaw, Motion::Full];
/// A component's name is copied for each of its fields.
const MAX_COMPONENT_NAME_BYTES: usize = 256;

/// Why stored bytes cannot be used.
#[derive(Debug)]
pub(crate) enum Flaw {
    Invalid(DecodeError),
    /// A later release has given this thing this number.
    TooNew(&'static str, u64),
}

impl From<DecodeError> for Flaw {
    fn from(error: DecodeError) -> Self {
        Self::Invalid(error)
    }
}

impl Registry {
    /// Each definition's key and description.
    pub(super) fn describe(&self) -> impl Iterator<Item = (Key, Vec<u8>)> {
        let components =
            self.components.iter().map(|schema| (Key::component(schema.id.0), schema.describe()));
        let prefabs = self.prefabs.iter().map(|prefab| {
            let mut out = vec![prefab.motion as u8];
            parse::push_run(&mut out, prefab.name.as_bytes());
            (Key::prefab(prefab.id.get()), out)
        });
        components.chain(prefabs)
    }

    /// Adds what [`describe`](Self::describe) gave.
    pub(crate) fn add_described(&mut self, key: u32, mut input: &[u8]) -> Result<(), Flaw> {
        let (input, id) = (&mut input, key as u16);
        let added = match key >> 16 {
            1 => self.add_schema(Schema::from_description(ComponentId(id), input)?),
            2 => {
                let motion = one_of("motion", &MOTIONS, input)?;
                self.add_prefab(Prefab::new(PrefabId::new(id), text(input)?).with_motion(motion))
            }
            0 => return Err(DecodeError::Invalid("key").into()),
            later => return Err(Flaw::TooNew("a definition of kind", later.into())),
        };
        added.map(drop).or(Err(DecodeError::Invalid("definition: its id is taken").into()))
    }
}

impl Schema {
    pub(crate) fn field_name(&self, field: usize) -> &str {
        &self.labels[field].0[self.name.len() + 1..]
    }

    fn audience(&self, field: usize) -> Audience {
        match [true, false].map(|is_owner| self.visible_fields(is_owner) >> field & 1 == 1) {
            [true, true] => Audience::Everyone,
            [true, false] => Audience::Owner,
            [false, true] => Audience::Others,
            [false, false] => Audience::Predictors,
        }
    }

    fn describe(&self) -> Vec<u8> {
        let mut out = vec![self.strategy as u8];
        let name = &self.name[..self.name.floor_char_boundary(MAX_COMPONENT_NAME_BYTES)];
        parse::push_run(&mut out, name.as_bytes());
        varint::push(&mut out, self.fields.len() as u64);
        for (field, kind) in self.fields.iter().enumerate() {
            let mut entry = Vec::new();
            parse::push_run(&mut entry, self.field_name(field).as_bytes());
            entry.extend([self.audience(field) as u8, (self.press_fields >> field & 1) as u8]);
            kind.describe(&mut entry);
            parse::push_run(&mut out, &entry);
        }
        out
    }

    fn from_description(id: ComponentId, input: &mut &[u8]) -> Result<Self, Flaw> {
        let (strategy, name) = (one_of("strategy", &STRATEGIES, input)?, text(input)?);
        if name.len() > MAX_COMPONENT_NAME_BYTES {
            return Err(DecodeError::Invalid("name").into());
        }
        let mut schema = Self::new(id, name, strategy);
        for _ in 0..varint::take(input)? {
            let entry = &mut parse::run(input)?;
            let mut options = FieldOptions::named(text(entry)?);
            options.audience = one_of("audience", &AUDIENCES, entry)?;
            options.press = one_of("a press of kind", &[false, true], entry)?;
            let kind = FieldKind::from_description(entry)?;
            schema.add_field(&options, kind).or(Err(DecodeError::Invalid("field")))?;
        }
        Ok(schema)
    }
}

impl FieldKind {
    fn describe(&self, out: &mut Vec<u8>) {
        match *self {
            Self::Bool => out.push(0),
            Self::Integer { min, max } => {
                out.push(1);
                out.extend([min, max].map(i128::to_le_bytes).as_flattened());
            }
            Self::F32 => out.push(2),
            Self::F64 => out.push(3),
            Self::Quantized(quantizer) => {
                out.push(4);
                out.extend(quantizer.parameters().map(f64::to_le_bytes).as_flattened());
            }
            Self::Angle => out.push(5),
            Self::Rotation => out.push(6),
            Self::Entity => out.push(7),
            Self::Text { max_bytes } => {
                out.push(8);
                varint::push(out, max_bytes as u64);
            }
            Self::Bytes { max_bytes, layout } => {
                out.push(9);
                varint::push(out, max_bytes as u64);
                out.extend(layout.to_bits().to_le_bytes());
            }
        }
    }

    fn from_description(input: &mut &[u8]) -> Result<Self, Flaw> {
        let integer = |input: &mut &[u8]| parse::array(input).map(i128::from_le_bytes);
        let float = |input: &mut &[u8]| parse::array(input).map(f64::from_le_bytes);
        Ok(match varint::take(input)? {
            0 => Self::Bool,
            1 => Self::Integer { min: integer(input)?, max: integer(input)? },
            2 => Self::F32,
            3 => Self::F64,
            4 => Self::Quantized(
                Quantizer::new(float(input)?, float(input)?, float(input)?)
                    .or(Err(DecodeError::Invalid("quantiser")))?,
            ),
            5 => Self::Angle,
            6 => Self::Rotation,
            7 => Self::Entity,
            8 => Self::Text { max_bytes: parse::number(input)? },
            9 => Self::Bytes {
                max_bytes: parse::number(input)?,
                layout: Layout::from_bits(u64::from_le_bytes(parse::array(input)?)),
            },
            later => return Err(Flaw::TooNew("a field of kind", later)),
        })
    }
}

pub(crate) fn text<'a>(input: &mut &'a [u8]) -> Result<&'a str, DecodeError> {
    str::from_utf8(parse::run(input)?).or(Err(DecodeError::Invalid("UTF-8")))
}

/// The choice that a varint numbers.
fn one_of<T: Copy>(what: &'static str, choices: &[T], input: &mut &[u8]) -> Result<T, Flaw> {
    let number: usize = parse::number(input)?;
    choices.get(number).copied().ok_or(Flaw::TooNew(what, number as u64))
}
