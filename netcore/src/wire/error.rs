/// Why a value could not be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EncodeError {
    /// The output buffer has no room for the value.
    #[error("the buffer is full")]
    BufferFull,
    /// A string, byte run or list is longer than its field allows.
    #[error("a length of {length} is over the limit of {limit}")]
    TooLong {
        /// The length that was offered.
        length: usize,
        /// The most that the field holds.
        limit: usize,
    },
    /// A float is NaN or infinite.
    #[error("a number is NaN or infinite")]
    NotFinite,
    /// An integer is outside the range of its field.
    #[error("a number is outside the range of its field")]
    OutOfRange,
    /// A value is not of the kind that its run-time [`Format`](super::format::Format) calls for.
    #[error("a value is not of its field's type")]
    Mismatch,
}

/// Why a codec could not be built from the parameters given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParameterError(pub(super) &'static str);

impl ParameterError {
    /// The rule that the parameters break.
    pub const fn reason(self) -> &'static str {
        self.0
    }
}

/// Why bytes could not be read as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end in the middle of the value.
    #[error("the data is cut short")]
    CutShort,
    /// Something other than zero padding follows the value.
    #[error("there is data after the end of the value")]
    TrailingData,
    /// The bits stand for no value of the type.
    #[error("invalid {0}")]
    Invalid(&'static str),
}
