//! Agrees on keys and limits in two round trips, of which the first leaves the server no state.

mod cookie;
mod datagram;
mod dialer;
mod gate;
mod pass;
mod terms;

pub(crate) use datagram::{MAGIC, STATUS, STATUS_QUERY, WIRE_VERSION, is_sealed};
pub(crate) use dialer::Dialer;
pub(crate) use gate::{Attempt, Gate, Knock};
pub(crate) use pass::{Claim, Pass};
pub(crate) use terms::Terms;

/// What a finished key exchange leaves each side with.
pub(crate) struct Agreement {
    pub(crate) protection: super::security::Protection,
    pub(crate) terms: Terms,
}
