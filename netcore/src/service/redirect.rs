use std::fmt;

use super::config::MAX_JOIN_FIELD_BYTES;
use super::{ClientConfig, UnknownClient};
use crate::connection::{PublicKey, parse};
use crate::wire::DecodeError;

const MAX_ADDRESS_BYTES: usize = 1024;

/// Where a server sends a client next, and what lets it in there.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Redirect {
    /// Whatever the client's game makes a transport from, such as a host and port or a URL. Up to
    /// 1 KiB.
    pub address: String,
    /// A [sealed ticket](crate::connection::Ticket::seal) for that server, or nothing. Up to 16 KiB.
    pub ticket: Vec<u8>,
    /// That server's key, for the client to pin.
    pub pinned_key: Option<PublicKey>,
}

impl Redirect {
    /// A redirect without a ticket or a key.
    pub fn new(address: impl Into<String>) -> Self {
        Self { address: address.into(), ticket: Vec::new(), pinned_key: None }
    }

    /// Sets [`ticket`](Self::ticket).
    #[must_use]
    pub fn with_ticket(self, ticket: impl Into<Vec<u8>>) -> Self {
        Self { ticket: ticket.into(), ..self }
    }

    /// Sets [`pinned_key`](Self::pinned_key).
    #[must_use]
    pub fn with_pinned_key(self, key: PublicKey) -> Self {
        Self { pinned_key: Some(key), ..self }
    }

    /// The settings with this ticket and this key. Where it has none, those of `config` stay.
    pub fn apply_to(&self, mut config: ClientConfig) -> ClientConfig {
        if !self.ticket.is_empty() {
            config.ticket.clone_from(&self.ticket);
        }
        config.pinned_key = self.pinned_key.or(config.pinned_key);
        config
    }

    pub(super) fn fits(&self) -> bool {
        self.address.len() <= MAX_ADDRESS_BYTES && self.ticket.len() <= MAX_JOIN_FIELD_BYTES
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        parse::push_run(out, self.address.as_bytes());
        parse::push_run(out, &self.ticket);
        let key = self.pinned_key.map(PublicKey::to_bytes);
        parse::push_run(out, key.as_ref().map_or(&[], |key| key));
    }

    pub(super) fn read(input: &mut &[u8]) -> Result<Self, DecodeError> {
        const INVALID: DecodeError = DecodeError::Invalid("redirect");
        let redirect = Self {
            address: str::from_utf8(parse::run(input)?).map_err(|_| INVALID)?.to_owned(),
            ticket: parse::run(input)?.to_vec(),
            pinned_key: match parse::run(input)? {
                [] => None,
                key => Some(PublicKey::from_bytes(key.try_into().map_err(|_| INVALID)?)),
            },
        };
        Some(redirect).filter(Self::fits).ok_or(INVALID)
    }
}

/// Leaves out the ticket, which admits whoever reads it.
impl fmt::Debug for Redirect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Redirect");
        fields.field("address", &self.address).field("pinned_key", &self.pinned_key);
        fields.finish_non_exhaustive()
    }
}

/// Why a client was not sent on. It is as connected as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RedirectError {
    /// The client is not connected.
    #[error(transparent)]
    UnknownClient(#[from] UnknownClient),
    /// The address or the ticket is over its limit.
    #[error("a redirect's address must be at most 1 KiB, and its ticket at most 16 KiB")]
    TooLarge,
}
