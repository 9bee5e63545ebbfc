use std::fmt;
use std::str::FromStr;

use super::{Entropy, Seed, noise};

/// A server's secret identity. Keep it, and clients can pin its [`PublicKey`].
#[derive(Clone)]
pub struct ServerKey([u8; 32]);

impl ServerKey {
    /// A new key.
    pub fn generate(seed: Seed) -> Self {
        Self(Entropy::new(seed).array())
    }

    /// The key that [`to_bytes`](Self::to_bytes) stored: an X25519 private key.
    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The secret, for storage.
    pub const fn to_bytes(&self) -> [u8; 32] {
        self.0
    }

    /// The half that clients may know.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(noise::public_key(&self.0))
    }
}

impl fmt::Debug for ServerKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "ServerKey(public {})", self.public_key())
    }
}

/// What a client pins to be sure of its server. It displays as hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PublicKey([u8; 32]);

impl PublicKey {
    /// The key with these bytes: an X25519 public key.
    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The key's bytes.
    pub const fn to_bytes(self) -> [u8; 32] {
        self.0
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}

/// Reads what [`Display`](fmt::Display) writes, as a settings file or a server list would hold it.
impl FromStr for PublicKey {
    type Err = ParseKeyError;

    fn from_str(text: &str) -> Result<Self, ParseKeyError> {
        let mut digits = text.chars().map(|digit| digit.to_digit(16));
        let mut bytes = [0; 32];
        for byte in &mut bytes {
            let (high, low) =
                digits.next().flatten().zip(digits.next().flatten()).ok_or(ParseKeyError)?;
            *byte = (high << 4 | low) as u8;
        }
        digits.next().is_none().then_some(Self(bytes)).ok_or(ParseKeyError)
    }
}

/// The text is not a [`PublicKey`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a public key is 64 hexadecimal digits")]
#[non_exhaustive]
pub struct ParseKeyError;
