//! What can be wrong with a trace.

use std::{fmt, io};

/// Why a trace cannot be read or written: one line that names the file and, if it applies, the tick.
#[derive(Debug)]
pub struct TraceError {
    name: String,
    tick: Option<u32>,
    fault: Fault,
}

impl fmt::Display for TraceError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, tick, fault } = self;
        match tick {
            Some(tick) => write!(formatter, "{name}: tick {tick}: {fault}"),
            None => write!(formatter, "{name}: {fault}"),
        }
    }
}

impl std::error::Error for TraceError {}

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("cannot read the trace: {0}")]
    Unreadable(io::Error),
    #[error("cannot write the trace: {0}")]
    Unwritable(io::Error),
    #[error("a trace is read twice, so it must be a file and not a pipe")]
    NotRewindable,
    #[error("not a CTR1 trace")]
    WrongMagic,
    #[error("the trace is cut short")]
    CutShort,
    #[error("the trace has no ticks")]
    NoTicks,
    #[error("the trace goes on after the {0} ticks that its header promises")]
    TooLong(u32),
    #[error("{what} is {value}, outside {min} to {max}")]
    OutOfRange { what: &'static str, value: u64, min: u32, max: u32 },
    #[error("id {0} is repeated or out of order")]
    Unsorted(u32),
    #[error("id {0} has a position, yaw or speed that is not finite")]
    NotFinite(u32),
    #[error("the frame has {found} lights, but the header says {expected}")]
    LightCount { found: usize, expected: usize },
}

impl Fault {
    pub(super) fn at(self, name: &str, tick: Option<u32>) -> TraceError {
        TraceError { name: name.to_owned(), tick, fault: self }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof {
            Self::CutShort
        } else {
            Self::Unreadable(error)
        }
    }
}
