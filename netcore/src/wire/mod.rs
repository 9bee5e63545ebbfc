//! Turns values into bits and back.

mod bits;
mod codec;
mod error;
pub(crate) mod varint;

pub use bits::{BitReader, BitWriter};
pub use codec::{Decode, Encode, Layout, decode, encode};
pub use error::{DecodeError, EncodeError};
