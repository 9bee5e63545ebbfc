//! Status codes, the last error's text, and the wall that panics stop at.

use std::cell::Cell;
use std::ffi::c_char;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use netcore::replication::{ReplicationError, SchemaError};
use netcore::service::{ProtocolError, SendError, ServiceError, UnknownClient};
use netcore::wire::{DecodeError, EncodeError, ParameterError};

const ERROR_BYTES: usize = 512;

thread_local! {
    // It has no destructor, so an editor can unload the library while its threads live on.
    static LAST_ERROR: Cell<[c_char; ERROR_BYTES]> = const { Cell::new([0; ERROR_BYTES]) };
}

/// How a call went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcStatus {
    /// It did what was asked.
    Ok,
    /// A pointer is null, or an argument or a setting breaks a rule.
    InvalidArgument,
    /// The call does not fit what the service is doing, or needs a part that was not enabled.
    InvalidState,
    /// There is no such client, entity, message, component or prefab, or no longer one.
    NotFound,
    /// A value is NaN, infinite, too long or out of its field's range.
    InvalidValue,
    /// The bytes are no message of this type.
    Malformed,
    /// The message is too large for its channel.
    TooLarge,
    /// A queue or a table has reached its limit.
    Full,
    /// The output has no room for all that there is.
    BufferTooSmall,
    /// This side may not send the message, or write the entity.
    NotAllowed,
    /// The system refused a socket, a name or random bytes.
    System,
    /// The library was built without the feature.
    Unsupported,
    /// The handle is in use, by another thread or by the call that runs this callback.
    Busy,
    /// A bug in the library. The handle can only be destroyed.
    Panic,
}

/// Why this thread's latest failed call failed. It is never null, and lasts until the next failure.
#[unsafe(no_mangle)]
pub extern "C" fn nc_last_error() -> *const c_char {
    LAST_ERROR.with(|text| text.as_ptr().cast_const().cast::<c_char>())
}

#[derive(Debug)]
pub(crate) struct Error {
    status: NcStatus,
    text: String,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

impl NcStatus {
    #[cold]
    pub(crate) fn because(self, reason: impl Display) -> Error {
        Error { status: self, text: reason.to_string() }
    }
}

impl Error {
    #[cold]
    pub(crate) fn within(self, context: impl Display) -> Self {
        self.status.because(format_args!("{context}: {}", self.text))
    }
}

pub(crate) fn invalid(reason: impl Display) -> Error {
    NcStatus::InvalidArgument.because(reason)
}

pub(crate) fn require(holds: bool, rule: &str) -> Result {
    if holds { Ok(()) } else { Err(invalid(rule)) }
}

/// Runs the body of an exported function.
#[inline]
pub(crate) fn guard(body: impl FnOnce() -> Result) -> NcStatus {
    let error = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return NcStatus::Ok,
        Ok(Err(error)) => error,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            NcStatus::Panic.because(text.or(panic.downcast_ref().copied()).unwrap_or("a panic"))
        }
    };
    LAST_ERROR.set(terminated(&error.text));
    error.status
}

/// As much of `text` as fits before a final zero.
pub(crate) fn terminated<const BYTES: usize>(text: &str) -> [c_char; BYTES] {
    let (mut bytes, length) = ([0; BYTES], text.floor_char_boundary(BYTES - 1));
    bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
    bytes.map(|byte: u8| byte as c_char)
}

/// Converts each of the core's errors, with its own text and the status that fits.
macro_rules! statuses {
    ($($error:ty { $($case:pat => $status:ident,)* })*) => {$(
        impl From<$error> for $crate::status::Error {
            fn from(error: $error) -> Self {
                match error { $($case => $crate::NcStatus::$status,)* }.because(error)
            }
        }
    )*};
}
pub(crate) use statuses;

statuses! {
    DecodeError { _ => Malformed, }
    ParameterError { _ => InvalidArgument, }
    SchemaError { _ => InvalidArgument, }
    UnknownClient { _ => NotFound, }
    EncodeError {
        EncodeError::BufferFull => BufferTooSmall,
        _ => InvalidValue,
    }
    ProtocolError {
        ProtocolError::Running => InvalidState,
        ProtocolError::TooManyMessages => Full,
        _ => InvalidArgument,
    }
    ServiceError {
        ServiceError::NotStopped(_) | ServiceError::NoServer => InvalidState,
        _ => InvalidArgument,
    }
    SendError {
        SendError::NotInProtocol(_) | SendError::NotConnected(_) => NotFound,
        SendError::WrongDirection(_) => NotAllowed,
        SendError::TooLarge { .. } => TooLarge,
        SendError::QueueFull { .. } => Full,
        SendError::Encode { .. } => InvalidValue,
        _ => InvalidState,
    }
}

impl From<ReplicationError> for Error {
    fn from(error: ReplicationError) -> Self {
        use ReplicationError::*;
        let status = match error {
            Send(cause) => return cause.into(),
            NoEntity(_) | NoClient(_) | UnknownComponent(_) | UnknownPrefab(_) => {
                NcStatus::NotFound
            }
            Value(..) => NcStatus::InvalidValue,
            NoAuthority(_) | ReadOnly(_) => NcStatus::NotAllowed,
            Full(_) => NcStatus::Full,
            _ => NcStatus::InvalidArgument,
        };
        status.because(error)
    }
}
