//! The formats that the server writes and the client reads.
//!
//! Every packet parses on its own, whatever was lost or reordered before it. Ticks here are counted
//! in an `i64`, from any origin, so that nothing wraps; the wire holds only differences.

pub(crate) mod codes;
pub(super) mod fields;
mod header;
pub(crate) mod messages;
mod scale;
mod segment;

pub(super) use header::{Header, RecordKind, Status};
pub(super) use scale::Scale;
pub(super) use segment::{Course, Segment};

/// An age beyond this is sent as this, where all that matters is that it is long past.
pub(super) const LONG_AGO_TICKS: i64 = 255;
/// How many segments of each entity the server keeps to code against.
pub(super) const SERVER_SEGMENTS: usize = 8;
/// Twice the server's. Then a record that arrives too late to find its base is also too old to
/// become one, and its acknowledgement does no harm.
pub(super) const CLIENT_SEGMENTS: usize = 2 * SERVER_SEGMENTS;
