use std::fmt;
use std::time::Duration;

use super::ServiceError;
use crate::connection::{
    ConnectionConfig, MIN_CLIENT_MESSAGE_BYTES, MIN_DATAGRAM_BYTES, PublicKey, ServerKey, TicketKey,
};
use crate::time::{Tick, TickRate};
use crate::transport::Description;

pub(super) const MAX_JOIN_FIELD_BYTES: usize = 16 << 10;

/// How a server runs. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerConfig {
    /// The limits and timeouts of each connection.
    pub connection: ConnectionConfig,
    /// The rate of [`next_tick`](super::Network::next_tick), told to clients. Default: 20 Hz.
    pub tick_rate: TickRate,
    /// The tick to start at. Default: 0.
    pub first_tick: Tick,
    /// How many clients may be connected or await the game's decision. Default: 64.
    pub max_clients: usize,
    /// How many more connections may be joining or leaving. Beyond it one that is leaving, or is
    /// from an address with more of them, is cut short; or else newcomers try again. Default: 256.
    pub max_pending: usize,
    /// How many of those may be from one IPv4 address or IPv6 /64. Default: 32.
    pub max_pending_per_address: usize,
    /// How long a client that has timed out or lost its transport stays
    /// [suspended](super::Event::ClientSuspended) before it is disconnected. Clients learn it as
    /// they join. Default: zero, since an absent player's place is the game's to give.
    pub grace_period: Duration,
    /// How many [status queries](super::StatusQuery) are answered in a second, of which 10 from one
    /// address. Zero answers none. Default: 1,000.
    pub status_answers_per_second: u32,
    /// How many key exchanges, of about 0.2 ms each, one `receive` may do. Default: 16.
    pub handshakes_per_receive: usize,
    /// What each client may send. Default: 512 KiB and 10,000 messages a second.
    pub rate_limit: Option<RateLimit>,
    /// The key that clients can pin. Default: a new one at each start.
    pub key: Option<ServerKey>,
    /// If set, a client needs a ticket. Default: none.
    pub tickets: Option<TicketPolicy>,
    /// Who decides on a client that passes the checks. Default: [`Admission::Automatic`].
    pub admission: Admission,
    /// What happens when a ticket's account is already playing. Default: [`SecondLogin::Replace`].
    pub second_login: SecondLogin,
    /// The game's feature bits. A connection has those that both sides set. Default: none.
    pub features: u32,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            connection: ConnectionConfig::default(),
            tick_rate: TickRate::default(),
            first_tick: Tick::default(),
            max_clients: 64,
            max_pending: 256,
            max_pending_per_address: 32,
            grace_period: Duration::ZERO,
            status_answers_per_second: 1000,
            handshakes_per_receive: 16,
            rate_limit: Some(RateLimit::new(512 << 10, 10_000)),
            key: None,
            tickets: None,
            admission: Admission::Automatic,
            second_login: SecondLogin::Replace,
            features: 0,
        }
    }
}

impl ServerConfig {
    pub(super) fn check(&self) -> Result<(), ServiceError> {
        let positive = |limit: RateLimit| limit.bytes_per_second.min(limit.messages_per_second) > 0;
        require(self.max_pending > 0, "max_pending must be at least 1")?;
        require(self.max_pending_per_address > 0, "max_pending_per_address must be at least 1")?;
        require(self.handshakes_per_receive > 0, "handshakes_per_receive must be at least 1")?;
        require(self.rate_limit.is_none_or(positive), "a rate limit must be at least 1")?;
        check_connection(&self.connection)
    }
}

/// How a client connects. Start from [`default`](Self::default) and set fields.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ClientConfig {
    /// The connection's limits and timeouts.
    pub connection: ConnectionConfig,
    /// If set, only the server with this key is told anything. Without it, someone on the path
    /// could pose as the server.
    pub pinned_key: Option<PublicKey>,
    /// A [sealed ticket](crate::connection::Ticket::seal) from the game's back end, up to 16 KiB.
    pub ticket: Vec<u8>,
    /// What the server's game reads before it admits the client, such as a name. Up to 16 KiB.
    pub join_data: Vec<u8>,
    /// The game's feature bits. A connection has those that both sides set.
    pub features: u32,
}

/// Leaves out the ticket and the join data, which may admit whoever reads them.
impl fmt::Debug for ClientConfig {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("ClientConfig");
        fields.field("connection", &self.connection).field("pinned_key", &self.pinned_key);
        fields.field("features", &self.features).finish_non_exhaustive()
    }
}

impl ClientConfig {
    pub(super) fn check(&self) -> Result<(), ServiceError> {
        require(self.ticket.len() <= MAX_JOIN_FIELD_BYTES, "ticket must be at most 16 KiB")?;
        require(self.join_data.len() <= MAX_JOIN_FIELD_BYTES, "join_data must be at most 16 KiB")?;
        require(
            self.connection.max_message_bytes >= MIN_CLIENT_MESSAGE_BYTES,
            "a client's max_message_bytes must be at least 1 KiB",
        )?;
        check_connection(&self.connection)
    }
}

/// How much a client may send, with a second's worth at once.
///
/// Beyond it the client's messages are ignored: unreliable ones are lost, and reliable ones come
/// again later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RateLimit {
    /// Bytes of datagrams that carry messages.
    pub bytes_per_second: u32,
    /// Messages of any type.
    pub messages_per_second: u32,
}

impl RateLimit {
    /// The limit with these two rates.
    pub const fn new(bytes_per_second: u32, messages_per_second: u32) -> Self {
        Self { bytes_per_second, messages_per_second }
    }
}

/// Which tickets a server takes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TicketPolicy {
    /// The keys that a ticket may be sealed with.
    pub keys: Vec<TicketKey>,
    /// The Unix time at [`Instant::ZERO`](crate::Instant::ZERO), since the core reads no clock.
    pub unix_time_at_origin: Duration,
}

impl TicketPolicy {
    /// The policy with these keys and this origin.
    pub fn new(keys: impl Into<Vec<TicketKey>>, unix_time_at_origin: Duration) -> Self {
        Self { keys: keys.into(), unix_time_at_origin }
    }
}

/// Who decides on a client that has passed the library's checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Admission {
    /// It is let in.
    Automatic,
    /// The game gets [`Event::JoinRequested`](super::Event::JoinRequested), and answers at any time
    /// within the connect timeout.
    Manual,
}

/// What a second login of one account does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SecondLogin {
    /// The earlier connection ends when the new one is accepted.
    Replace,
    /// The new one is rejected, unless the earlier one is suspended.
    Reject,
    /// Both play.
    Allow,
}

pub(super) fn check_transport(description: Description) -> Result<(), ServiceError> {
    let (transport, bytes) = (description.name, description.max_datagram_bytes);
    (bytes >= MIN_DATAGRAM_BYTES)
        .then_some(())
        .ok_or(ServiceError::DatagramsTooSmall { transport, bytes })
}

fn check_connection(config: &ConnectionConfig) -> Result<(), ServiceError> {
    config.broken_rule().map_or(Ok(()), |rule| Err(ServiceError::InvalidConfig(rule)))
}

fn require(holds: bool, rule: &'static str) -> Result<(), ServiceError> {
    holds.then_some(()).ok_or(ServiceError::InvalidConfig(rule))
}
