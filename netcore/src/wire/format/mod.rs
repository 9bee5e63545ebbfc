//! Wire formats that are described at run time, for bindings to other languages.
//!
//! ```
//! use netcore::wire::Encode;
//! use netcore::wire::format::{Format, IntegerCodec, IntegerType};
//!
//! #[derive(netcore::Wire)]
//! struct Score {
//!     #[wire(varint)]
//!     points: u32,
//! }
//!
//! let points = Format::Integer(IntegerType::U32, IntegerCodec::Varint);
//! assert_eq!(Format::Struct(vec![("points".into(), points)]).layout(), Score::LAYOUT);
//! ```

mod number;
mod transfer;

pub use number::{FloatCodec, IntegerCodec, IntegerType};
pub use transfer::{Item, Sink, Source};

use super::{Angle16, DEFAULT_MAX_LEN, Encode, Half3, Layout, MaxLen, PackedRotation, PackedYaw};

/// A type with its `#[wire(..)]` attributes, described at run time.
///
/// It has the [`layout`](Self::layout) and the bytes of the Rust type that it describes, so the
/// two can talk. Each variant names the [`Item`] that it is written from and read into.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Format {
    /// `bool`: an [`Item::Bool`].
    Bool,
    /// An [`Item::Integer`].
    Integer(IntegerType, IntegerCodec),
    /// `f32`: an [`Item::Float`].
    F32(FloatCodec),
    /// `f64`: an [`Item::Float`].
    F64(FloatCodec),
    /// A string, with its `max_len` if it has one: an [`Item::Text`].
    Text(Option<MaxLen>),
    /// A run of `u8`, with its `max_len` if it has one: an [`Item::Bytes`].
    Bytes(Option<MaxLen>),
    /// [`Half3`]: an [`Item::Vector`].
    Half3,
    /// [`PackedYaw`]: an [`Item::Float`] in degrees.
    PackedYaw,
    /// [`Angle16`]: an [`Item::Float`] in degrees.
    Angle16,
    /// [`PackedRotation`]: an [`Item::Rotation`].
    PackedRotation,
    /// A [`FlagByte`](super::FlagByte) of this many switches: an [`Item::Integer`].
    Flags(u32),
    /// A `u32` whose Rust type has this layout, such as a [`Tick`](crate::Tick): an [`Item::Integer`].
    Counter(Layout),
    /// An id that travels as a varint, such as a [`ClientId`](crate::ClientId): an [`Item::Integer`].
    Id {
        /// That of its Rust type.
        layout: Layout,
        /// The lowest that is valid: 1 for an entity's.
        min: u64,
    },
    /// An [`Item::Bool`], and part 0 if that is true.
    Option(Box<Self>),
    /// This many parts.
    Array(Box<Self>, usize),
    /// A `Vec`, with its `max_len` if it has one: an [`Item::Count`], and that many parts.
    List(Box<Self>, Option<MaxLen>),
    /// [`Records`](super::Records): an [`Item::Count`], and that many parts.
    Records(Box<Self>),
    /// A part for each field. The fields of a tuple struct have empty names.
    Struct(Fields),
    /// An [`Item::Variant`], and a part for each field of that variant.
    Enum(Vec<(String, Fields)>),
}

/// The names and formats of a struct's or a variant's fields, in order.
pub type Fields = Vec<(String, Format)>;

impl Format {
    /// What [`Encode::LAYOUT`] is for the type, or adds for a field of that type.
    pub fn layout(&self) -> Layout {
        self.with_attributes(self.type_layout())
    }

    fn type_layout(&self) -> Layout {
        let variant = |name: &str, fields: &Fields| {
            let add = |layout: Layout, (name, format): &(String, Self)| {
                layout.with_name(name).with(format.layout())
            };
            fields.iter().fold(Layout::named(name), add)
        };
        match self {
            Self::Bool => bool::LAYOUT,
            Self::Integer(integer, _) => integer.layout(),
            Self::F32(_) => f32::LAYOUT,
            Self::F64(_) => f64::LAYOUT,
            Self::Text(_) => str::LAYOUT,
            Self::Bytes(_) => <[u8]>::LAYOUT,
            Self::Half3 => Half3::LAYOUT,
            Self::PackedYaw => PackedYaw::LAYOUT,
            Self::Angle16 => Angle16::LAYOUT,
            Self::PackedRotation => PackedRotation::LAYOUT,
            Self::Flags(count) => Layout::named("flags").with_number((*count).into()),
            Self::Counter(layout) | Self::Id { layout, .. } => *layout,
            Self::Option(item) => Layout::named("option").with(item.type_layout()),
            Self::Array(item, count) => {
                Layout::named("array").with_number(*count as u64).with(item.type_layout())
            }
            Self::List(item, _) => Layout::named("list").with(item.type_layout()),
            Self::Records(item) => Layout::named("records").with(item.layout()),
            Self::Struct(fields) => Layout::named("variants").with(variant("", fields)),
            Self::Enum(variants) => (variants.iter())
                .fold(Layout::named("variants"), |all, (name, fields)| {
                    all.with(variant(name, fields))
                }),
        }
    }

    /// In Rust the attributes stand on the field, however deep the values that they apply to.
    fn with_attributes(&self, layout: Layout) -> Layout {
        let attribute = match self {
            Self::Option(item) | Self::Array(item, _) => return item.with_attributes(layout),
            Self::List(item, None) if item.with_attributes(layout) == layout => None,
            Self::List(item, limit) => {
                return item.with_attributes(layout.with(or_default(*limit).layout()));
            }
            Self::Integer(_, codec) => codec.layout(),
            Self::F32(codec) | Self::F64(codec) => codec.layout(),
            Self::Text(limit) | Self::Bytes(limit) => limit.as_ref().map(MaxLen::layout),
            _ => None,
        };
        attribute.map_or(layout, |attribute| layout.with(attribute))
    }
}

fn or_default(limit: Option<MaxLen>) -> MaxLen {
    limit.unwrap_or(MaxLen(DEFAULT_MAX_LEN))
}
