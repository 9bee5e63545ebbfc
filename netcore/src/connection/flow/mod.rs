//! Measures the link, and decides how much may be sent.

mod budget;
mod congestion;
mod delay;
mod round_trip;

pub(super) use budget::{Budget, Demand};
pub(super) use congestion::Congestion;
pub(super) use round_trip::RoundTrip;

/// What IPv4 and UDP add to a datagram. A link's capacity is spent on those bytes too.
pub(super) const LINK_HEADER_BYTES: usize = 28;
