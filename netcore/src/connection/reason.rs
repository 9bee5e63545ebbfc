use super::TicketError;
use crate::wire::{DecodeError, varint};

/// So that a goodbye fits in the smallest datagram.
const MAX_TEXT_BYTES: usize = 256;

/// Why a connection ended, or never began. Both sides get the same reason if the goodbye arrives.
///
/// A text is cut to 256 bytes on the wire. It comes from the peer: escape it before showing it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DisconnectReason {
    /// The client said goodbye.
    #[error("the client left{}", after_colon(.0))]
    Left(String),
    /// The server said goodbye to everyone.
    #[error("the server stopped{}", after_colon(.0))]
    ServerStopped(String),
    /// The server's game removed this client.
    #[error("kicked{}", after_colon(.0))]
    Kicked(String),
    /// The server did not let the client in.
    #[error("rejected: {0}")]
    Rejected(Rejection),
    /// Nothing was heard for too long, or joining took too long.
    #[error("the connection timed out")]
    TimedOut,
    /// No server ever answered.
    #[error("the server did not answer")]
    NoAnswer,
    /// The server does not hold the key that the client pinned.
    #[error("the server's key is not the pinned one")]
    WrongServerKey,
    /// A new connection was made from the same address.
    #[error("a new connection from the same address took over")]
    Replaced,
    /// The same account connected again.
    #[error("the account logged in elsewhere")]
    LoggedInElsewhere,
    /// A reliable broadcast found the client's queue full.
    #[error("the client fell too far behind")]
    Backlog,
    /// One side sent what the protocol or the other's limits forbid.
    #[error("protocol violation{}", after_colon(.0))]
    Violation(String),
    /// The transport lost its own connection, or failed altogether.
    #[error("the transport closed{}", after_colon(.0))]
    TransportClosed(String),
    /// The server sent the client on to [another](crate::Network::redirection).
    #[error("sent on to another server")]
    Redirected,
    /// The peer gave a reason that this version does not know.
    #[error("reason {0}{text}", text = after_colon(.1))]
    Unknown(u8, String),
}

/// Why a server did not let a client in.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// Every place is taken.
    #[error("the server is full")]
    Full,
    /// The server's build of this library speaks another wire protocol.
    #[error("the server speaks version {server} of the wire protocol")]
    WireVersion {
        /// The version that the server speaks.
        server: u32,
    },
    /// The server runs another [version](crate::Protocol::set_version) of the game.
    #[error("the server runs version {server} of the game")]
    Version {
        /// The version that the server runs.
        server: u32,
    },
    /// The two sides' messages differ. The text names the first difference.
    #[error("{0}")]
    Schema(String),
    /// The client offered no encryption, and the server requires it.
    #[error("the server requires encryption")]
    Encryption,
    /// The server demands a ticket, and the client has no good one.
    #[error(transparent)]
    Ticket(TicketError),
    /// The ticket's account is already playing.
    #[error("the account is already logged in")]
    AlreadyLoggedIn,
    /// The server has [stopped admitting](crate::Network::set_admitting), or is draining.
    #[error("the server admits nobody now")]
    NotAdmitting,
    /// The client came back to a server that has ended its session, or never had it.
    #[error("the server no longer holds the session")]
    UnknownSession,
    /// The game refused, in these words.
    #[error("{0}")]
    Game(String),
}

impl DisconnectReason {
    /// The reason as a server takes it from a client, which must not speak in the server's name.
    pub(crate) fn given_by_client(self) -> Self {
        match self {
            Self::Left(_)
            | Self::TimedOut
            | Self::Violation(_)
            | Self::TransportClosed(_)
            | Self::Unknown(..) => self,
            _ => DecodeError::Invalid("reason: only a server gives it").into(),
        }
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        let (code, number, text): (u8, u32, &str) = match self {
            Self::Left(text) => (0, 0, text),
            Self::ServerStopped(text) => (1, 0, text),
            Self::Kicked(text) => (2, 0, text),
            Self::TimedOut | Self::NoAnswer => (3, 0, ""),
            Self::WrongServerKey => (4, 0, ""),
            Self::Replaced => (5, 0, ""),
            Self::LoggedInElsewhere => (6, 0, ""),
            Self::Backlog => (7, 0, ""),
            Self::Violation(text) => (8, 0, text),
            Self::TransportClosed(text) => (9, 0, text),
            Self::Redirected => (10, 0, ""),
            Self::Unknown(code, text) => (*code, 0, text),
            Self::Rejected(Rejection::Full) => (32, 0, ""),
            Self::Rejected(Rejection::WireVersion { server }) => (33, *server, ""),
            Self::Rejected(Rejection::Version { server }) => (34, *server, ""),
            Self::Rejected(Rejection::Schema(text)) => (35, 0, text),
            Self::Rejected(Rejection::Encryption) => (36, 0, ""),
            Self::Rejected(Rejection::AlreadyLoggedIn) => (37, 0, ""),
            Self::Rejected(Rejection::Game(text)) => (38, 0, text),
            Self::Rejected(Rejection::Ticket(TicketError::Missing)) => (39, 0, ""),
            Self::Rejected(Rejection::Ticket(TicketError::UnknownKey)) => (40, 0, ""),
            Self::Rejected(Rejection::Ticket(TicketError::Invalid)) => (41, 0, ""),
            Self::Rejected(Rejection::Ticket(TicketError::Expired)) => (42, 0, ""),
            Self::Rejected(Rejection::UnknownSession) => (43, 0, ""),
            Self::Rejected(Rejection::NotAdmitting) => (44, 0, ""),
        };
        out.push(code);
        varint::push(out, number.into());
        out.extend_from_slice(&text.as_bytes()[..text.floor_char_boundary(MAX_TEXT_BYTES)]);
    }

    pub(crate) fn read(mut bytes: &[u8]) -> Result<Self, DecodeError> {
        let code = *bytes.split_off_first().ok_or(DecodeError::CutShort)?;
        let server = super::parse::number(&mut bytes)?;
        let text = str::from_utf8(bytes).ok().filter(|text| text.len() <= MAX_TEXT_BYTES);
        let text = text.ok_or(DecodeError::Invalid("text"))?.to_owned();
        Ok(match code {
            0 => Self::Left(text),
            1 => Self::ServerStopped(text),
            2 => Self::Kicked(text),
            3 => Self::TimedOut,
            4 => Self::WrongServerKey,
            5 => Self::Replaced,
            6 => Self::LoggedInElsewhere,
            7 => Self::Backlog,
            8 => Self::Violation(text),
            9 => Self::TransportClosed(text),
            10 => Self::Redirected,
            32 => Self::Rejected(Rejection::Full),
            33 => Self::Rejected(Rejection::WireVersion { server }),
            34 => Self::Rejected(Rejection::Version { server }),
            35 => Self::Rejected(Rejection::Schema(text)),
            36 => Self::Rejected(Rejection::Encryption),
            37 => Self::Rejected(Rejection::AlreadyLoggedIn),
            38 => Self::Rejected(Rejection::Game(text)),
            39 => Self::Rejected(Rejection::Ticket(TicketError::Missing)),
            40 => Self::Rejected(Rejection::Ticket(TicketError::UnknownKey)),
            41 => Self::Rejected(Rejection::Ticket(TicketError::Invalid)),
            42 => Self::Rejected(Rejection::Ticket(TicketError::Expired)),
            43 => Self::Rejected(Rejection::UnknownSession),
            44 => Self::Rejected(Rejection::NotAdmitting),
            _ => Self::Unknown(code, text),
        })
    }
}

impl From<DecodeError> for DisconnectReason {
    fn from(error: DecodeError) -> Self {
        Self::Violation(error.to_string())
    }
}

fn after_colon(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!(": {text}") }
}
