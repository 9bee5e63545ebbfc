use std::any::Any;
use std::fmt;
use std::net::SocketAddr;

use crate::time::Instant;

/// Carries datagrams between a server and its clients.
///
/// A transport may lose, repeat, delay and reorder datagrams: the core mends all of that. It must
/// not join, split or cut them, and no call may block. Dropping it releases its sockets.
///
/// Each frame the core calls [`receive`](Self::receive) until that returns `None` (or the core has
/// read its fill), later [`send`](Self::send) any number of times, then [`flush`](Self::flush).
pub trait Transport: Any + Send {
    /// What this transport can do. The answer must never change.
    fn description(&self) -> Description;

    /// The next thing that has arrived, or `None` if there is nothing for now.
    ///
    /// An error means that the whole transport is dead, and the core drops it. Trouble with one
    /// peer is [`Arrival::Closed`], and a bad datagram is skipped.
    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError>;

    /// Queues one datagram. One that cannot be sent, for whatever reason, is dropped.
    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]);

    /// Hands all that is queued to the network. An error means that the whole transport is dead.
    fn flush(&mut self, now: Instant) -> Result<(), TransportError>;

    /// Lets go of whatever is held for `peer`, after trying to send what is queued for it.
    ///
    /// No [`Arrival::Closed`] need follow. A transport without connections does nothing.
    fn close(&mut self, peer: Peer);

    /// How many more bytes may be sent to `peer` before they would only wait in a queue.
    ///
    /// A transport that queues where a network would drop (a stream, say) must answer this. The
    /// core then drops unreliable data and holds reliable data back. It may still overshoot by a
    /// datagram, and sends acknowledgements and keep-alives regardless.
    fn send_capacity_bytes(&self, _peer: Peer) -> usize {
        usize::MAX
    }
}

impl Transport for Box<dyn Transport> {
    fn description(&self) -> Description {
        (**self).description()
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        (**self).receive(now)
    }

    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
        (**self).send(now, to, datagram);
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        (**self).flush(now)
    }

    fn close(&mut self, peer: Peer) {
        (**self).close(peer);
    }

    fn send_capacity_bytes(&self, peer: Peer) -> usize {
        (**self).send_capacity_bytes(peer)
    }
}

/// The other end of a datagram.
///
/// It is a plain value, so that a transport needs to remember nothing about a stranger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Peer {
    /// The only peer of a client's transport.
    Server,
    /// A client known by its network address.
    Address(SocketAddr),
    /// A client known by a number that the transport chose, such as a relay's user id.
    Handle(u64),
}

impl fmt::Display for Peer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Server => formatter.write_str("the server"),
            Self::Address(address) => address.fmt(formatter),
            Self::Handle(handle) => write!(formatter, "peer {handle}"),
        }
    }
}

/// What [`Transport::receive`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arrival<'a> {
    /// One whole datagram.
    Datagram {
        /// Who sent it.
        from: Peer,
        /// Its content, borrowed from the transport's buffer.
        bytes: &'a [u8],
    },
    /// The transport's own connection to this peer has ended, or could not be made.
    Closed(Peer),
}

/// What a [`Transport`] can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// A short name for logs, such as `"udp"`.
    pub name: &'static str,
    /// The largest datagram that arrives whole. The core needs at least 380 bytes.
    pub max_datagram_bytes: usize,
    /// It resends what is lost by itself, so the core is slower to do so.
    pub reliable: bool,
    /// It encrypts and authenticates by itself, so the core need not.
    pub encrypted: bool,
}

impl Description {
    /// An unreliable transport without encryption.
    pub const fn new(name: &'static str, max_datagram_bytes: usize) -> Self {
        Self { name, max_datagram_bytes, reliable: false, encrypted: false }
    }

    /// Sets [`reliable`](Self::reliable).
    #[must_use]
    pub const fn with_reliable(self, reliable: bool) -> Self {
        Self { reliable, ..self }
    }

    /// Sets [`encrypted`](Self::encrypted).
    #[must_use]
    pub const fn with_encrypted(self, encrypted: bool) -> Self {
        Self { encrypted, ..self }
    }
}

/// The failure of a whole transport, wrapping the back end's own error.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct TransportError(Box<dyn std::error::Error + Send + Sync>);

impl TransportError {
    /// Wraps an error, or a message.
    pub fn new(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self(cause.into())
    }
}

impl From<std::io::Error> for TransportError {
    fn from(cause: std::io::Error) -> Self {
        Self::new(cause)
    }
}
