//! Turns values into bits and back.
//!
//! Most types get their format from [`#[derive(Message)]`](macro@crate::Message) or
//! [`#[derive(Wire)]`](macro@crate::Wire). Decoding validates everything, and no input makes it
//! panic.
//!
//! ```
//! use netcore::{Wire, wire};
//!
//! #[derive(Wire, Debug, PartialEq)]
//! struct Marker<'a> {
//!     #[wire(min = -500, max = 500, precision = 0.25)]
//!     position: [f32; 2],
//!     #[wire(max_len = 32)]
//!     label: &'a str,
//! }
//!
//! let marker = Marker { position: [12.5, -80.0], label: "bank" };
//! let mut buffer = [0; 64];
//! let bytes = wire::encode(&marker, &mut buffer)?;
//! assert_eq!(bytes.len(), 8);
//! assert_eq!(wire::decode::<Marker>(bytes)?, marker);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod angle;
mod bits;
mod bounded;
mod bulk;
mod codec;
mod compound;
mod error;
mod flag_byte;
pub mod format;
mod half3;
mod integer;
mod list;
mod primitive;
mod quantizer;
mod record;
mod records;
mod rotation;
mod shape;
mod simd;
pub(crate) mod varint;

pub use angle::{Angle16, PackedYaw};
pub use bits::{BitReader, BitWriter};
pub use bounded::Bounded;
pub(crate) use codec::encode_growing;
pub use codec::{Codec, Decode, Encode, Layout, decode, encode};
pub use error::{DecodeError, EncodeError, ParameterError};
pub use flag_byte::FlagByte;
pub use half3::Half3;
pub use integer::{Bits, Varint};
pub use list::{DEFAULT_MAX_LEN, ListOf, MaxLen};
pub use netcore_derive::Record;
pub use quantizer::Quantizer;
pub use record::Record;
pub use records::{Records, RecordsIter};
pub use rotation::{PackedRotation, SmallestThree};
#[doc(hidden)]
pub use shape::{Mirror, Shape};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/messages.md")]
struct Manual;
