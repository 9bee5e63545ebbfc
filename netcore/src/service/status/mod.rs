//! What a server tells anyone who asks, without a connection.

mod query;

use std::time::Duration;

pub use query::{StatusError, StatusQuery};

use crate::connection::{MAGIC, MIN_DATAGRAM_BYTES, STATUS, STATUS_QUERY, WIRE_VERSION, parse};
use crate::wire::DecodeError;

/// The most of [the game's own bytes](super::Network::set_status_data) that a status holds.
pub const MAX_STATUS_DATA_BYTES: usize = 320;
/// Every transport carries this, and no answer is as long.
pub(super) const QUERY_BYTES: usize = MIN_DATAGRAM_BYTES;

/// A server's answer to a [`StatusQuery`]. Nothing vouches for it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServerStatus {
    /// The places that are taken: by clients that play, are suspended or await the game's decision.
    pub clients: u32,
    /// The server's [`max_clients`](super::ServerConfig::max_clients).
    pub max_clients: u32,
    /// The [version](super::Protocol::set_version) of the server's game.
    pub version: u32,
    /// Whether the server speaks the same wire protocol as this build of the library.
    pub is_compatible: bool,
    /// Whether it [admits](super::Network::set_admitting) newcomers.
    pub is_admitting: bool,
    /// What the server's game has set, such as a name and a map.
    pub data: Vec<u8>,
    /// From sending the query that was answered to the poll that read the answer.
    pub round_trip: Duration,
}

/// A status as a server writes it.
pub(super) struct Report<'a> {
    pub(super) clients: usize,
    pub(super) max_clients: usize,
    pub(super) version: u32,
    pub(super) is_admitting: bool,
    pub(super) data: &'a [u8],
}

impl Report<'_> {
    pub(super) fn write(&self, nonce: u64, out: &mut Vec<u8>) {
        out.clear();
        out.push(STATUS);
        out.extend(nonce.to_le_bytes());
        out.extend(WIRE_VERSION.to_le_bytes());
        out.extend(self.version.to_le_bytes());
        for count in [self.clients, self.max_clients] {
            out.extend(u32::try_from(count).unwrap_or(u32::MAX).to_le_bytes());
        }
        out.push(self.is_admitting.into());
        parse::push_run(out, self.data);
    }
}

/// The nonce and the status in an answer.
fn read_answer(mut datagram: &[u8]) -> Result<(u64, ServerStatus), DecodeError> {
    const INVALID: DecodeError = DecodeError::Invalid("status");
    let input = &mut datagram;
    if parse::array(input)? != [STATUS] {
        return Err(INVALID);
    }
    let nonce = u64::from_le_bytes(parse::array(input)?);
    let status = ServerStatus {
        is_compatible: u16::from_le_bytes(parse::array(input)?) == WIRE_VERSION,
        version: u32::from_le_bytes(parse::array(input)?),
        clients: u32::from_le_bytes(parse::array(input)?),
        max_clients: u32::from_le_bytes(parse::array(input)?),
        is_admitting: u8::from_le_bytes(parse::array(input)?) & 1 == 1,
        data: Some(parse::run(input)?)
            .filter(|data| data.len() <= MAX_STATUS_DATA_BYTES)
            .ok_or(INVALID)?
            .to_vec(),
        round_trip: Duration::ZERO,
    };
    Ok((nonce, status))
}

fn write_query(nonce: u64) -> Vec<u8> {
    let mut query = [&[STATUS_QUERY][..], &MAGIC, &nonce.to_le_bytes()].concat();
    query.resize(QUERY_BYTES, 0);
    query
}

/// The nonce, if the datagram is a query.
pub(super) fn read_query(datagram: &[u8]) -> Option<u64> {
    let rest = datagram.get(..QUERY_BYTES)?.strip_prefix(&[STATUS_QUERY])?.strip_prefix(&MAGIC)?;
    rest.first_chunk().copied().map(u64::from_le_bytes)
}
