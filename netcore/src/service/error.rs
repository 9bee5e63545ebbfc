use super::{ClientId, MessageId, Party, State};
use crate::wire::EncodeError;

/// Why a message type or a receiver could not be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProtocolError {
    /// Two different types have one id.
    #[error("`{added}` and `{existing}` both have {id}")]
    IdTaken {
        /// The id that they share.
        id: MessageId,
        /// The type that was being added.
        added: &'static str,
        /// The type that has the id.
        existing: &'static str,
    },
    /// A protocol holds at most 4,096 messages, components and prefabs in all.
    #[error("a protocol holds at most 4096 messages, components and prefabs")]
    TooManyMessages,
    /// A host's server and client were given different definitions of one component or prefab.
    #[error("two modules define one component or prefab differently")]
    RegistriesDiffer,
    /// The named type was never added to the protocol.
    #[error("`{0}` was not added to the protocol")]
    NotInProtocol(&'static str),
    /// The named type never travels to the side that the receiver is for.
    #[error("`{0}` never reaches this side")]
    WrongDirection(&'static str),
    /// The protocol cannot change under live connections.
    #[error("modules can be added only while the service is stopped")]
    Running,
}

/// Why a service could not be started, or a running one could not be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ServiceError {
    /// The service must be stopped first.
    #[error("the service is still {0}")]
    NotStopped(State),
    /// The call is for a running server.
    #[error("no server is running")]
    NoServer,
    /// Only a client that is in, and is not a host's own, can resume.
    #[error("there is no session to resume")]
    NoSession,
    /// A setting breaks the stated rule.
    #[error("{0}")]
    InvalidConfig(&'static str),
    /// The transport's datagrams are too small for the protocol.
    #[error("the {transport} transport carries {bytes} bytes a datagram, and 380 are needed")]
    DatagramsTooSmall {
        /// The transport's name.
        transport: &'static str,
        /// Its largest datagram.
        bytes: usize,
    },
}

/// Why a message was not sent. None of it was queued, and later sends are unaffected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// The named type was never added to the protocol.
    #[error("`{0}` was not added to the protocol")]
    NotInProtocol(&'static str),
    /// The named type may not travel this way.
    #[error("this side may not send `{0}`")]
    WrongDirection(&'static str),
    /// Only a running server can broadcast.
    #[error("no server is running")]
    NoServer,
    /// There is no connection to this party, or no longer one.
    #[error("{0} is not connected")]
    NotConnected(Party),
    /// The message is too large for its channel.
    #[error("`{message}` is larger than the limit of {limit_bytes} bytes")]
    TooLarge {
        /// The type's name.
        message: &'static str,
        /// The largest message that the channel takes.
        limit_bytes: usize,
    },
    /// The connection's queue has no room for the message now.
    #[error("`{message}` does not fit in the send queue, whose limit is {limit_bytes} bytes")]
    QueueFull {
        /// The type's name.
        message: &'static str,
        /// The size of the queue.
        limit_bytes: usize,
    },
    /// The message holds a value that its format cannot carry.
    #[error("`{message}` cannot be encoded: {cause}")]
    Encode {
        /// The type's name.
        message: &'static str,
        /// What is wrong with the value.
        cause: EncodeError,
    },
}

/// The client has gone, or is not at the stage that the call is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0} has gone, or is not at that stage")]
#[non_exhaustive]
pub struct UnknownClient(pub ClientId);

impl SendError {
    /// Why a message did not encode, given room for `limit_bytes`.
    pub(crate) fn of_encoding(
        message: &'static str,
        limit_bytes: usize,
        cause: EncodeError,
    ) -> Self {
        match cause {
            EncodeError::BufferFull => Self::TooLarge { message, limit_bytes },
            cause => Self::Encode { message, cause },
        }
    }
}
