use std::fmt;
use std::time::Duration;

use chacha20poly1305::{AeadInOut, KeyInit, XChaCha20Poly1305};

use super::{Entropy, Seed};
use crate::connection::parse;

const FORMAT: u8 = 1;
/// The format and the key's id: readable by all, but covered by the tag.
const HEADER_BYTES: usize = 5;
const TAG_BYTES: usize = 16;

/// What the game's back end vouches for. A client carries it sealed, and cannot read or change it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ticket {
    /// The player's account.
    pub account: u64,
    /// The Unix time, in whole seconds, from which the ticket no longer admits anyone.
    pub expires_at_unix_s: u64,
    /// Anything else that the server should know. Sealed, a ticket may take up to 16 KiB.
    pub user_data: Vec<u8>,
}

impl Ticket {
    /// A ticket without user data.
    pub const fn new(account: u64, expires_at_unix_s: u64) -> Self {
        Self { account, expires_at_unix_s, user_data: Vec::new() }
    }

    /// Sets [`user_data`](Self::user_data).
    #[must_use]
    pub fn with_user_data(self, user_data: impl Into<Vec<u8>>) -> Self {
        Self { user_data: user_data.into(), ..self }
    }

    /// The bytes to hand to the client. The seed must be a fresh one.
    pub fn seal(&self, key: &TicketKey, seed: Seed) -> Vec<u8> {
        let nonce: [u8; 24] = Entropy::new(seed).array();
        let header = [&[FORMAT][..], &key.id.to_le_bytes()].concat();
        let (account, expiry) = (self.account.to_le_bytes(), self.expires_at_unix_s.to_le_bytes());
        let mut body = [&account[..], &expiry, &self.user_data].concat();
        let tag = key
            .cipher()
            .encrypt_inout_detached(&nonce.into(), &header, body.as_mut_slice().into())
            .expect("a ticket is far smaller than the cipher's limit");
        [&header[..], &nonce, &body, &tag].concat()
    }

    /// Checks and reads a sealed ticket, as a server does.
    pub fn open(
        sealed: &[u8],
        keys: &[TicketKey],
        unix_time: Duration,
    ) -> Result<Self, TicketError> {
        if sealed.is_empty() {
            return Err(TicketError::Missing);
        }
        let mut rest = sealed;
        let header @ [FORMAT, key_id @ ..] = field::<HEADER_BYTES>(&mut rest)? else {
            return Err(TicketError::Invalid);
        };
        let key = keys.iter().find(|key| key.id == u32::from_le_bytes(key_id));
        let cipher = key.ok_or(TicketError::UnknownKey)?.cipher();
        let nonce = field::<24>(&mut rest)?;
        let (body, &tag) = rest.split_last_chunk::<TAG_BYTES>().ok_or(TicketError::Invalid)?;
        let mut body = body.to_vec();
        cipher
            .decrypt_inout_detached(&nonce.into(), &header, body.as_mut_slice().into(), &tag.into())
            .map_err(|_| TicketError::Invalid)?;

        let mut rest = &body[..];
        let account = u64::from_le_bytes(field(&mut rest)?);
        let expires_at_unix_s = u64::from_le_bytes(field(&mut rest)?);
        if unix_time.as_secs() >= expires_at_unix_s {
            return Err(TicketError::Expired);
        }
        Ok(Self { account, expires_at_unix_s, user_data: rest.to_vec() })
    }
}

fn field<const N: usize>(input: &mut &[u8]) -> Result<[u8; N], TicketError> {
    parse::array(input).map_err(|_| TicketError::Invalid)
}

/// A secret that the game's back end shares with its servers.
#[derive(Clone)]
pub struct TicketKey {
    id: u32,
    secret: [u8; 32],
}

impl TicketKey {
    /// The key with 32 random bytes as its secret. Its id tells it from others while keys rotate.
    pub const fn new(id: u32, secret: [u8; 32]) -> Self {
        Self { id, secret }
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&self.secret.into())
    }
}

impl fmt::Debug for TicketKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("TicketKey").field("id", &self.id).finish_non_exhaustive()
    }
}

/// What is wrong with a ticket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TicketError {
    /// The client sent none.
    #[error("the server demands a ticket")]
    Missing,
    /// It was sealed with a key that the server does not have.
    #[error("the ticket's key is unknown to the server")]
    UnknownKey,
    /// It is damaged or forged.
    #[error("the ticket is invalid")]
    Invalid,
    /// Its time has passed.
    #[error("the ticket has expired")]
    Expired,
}
