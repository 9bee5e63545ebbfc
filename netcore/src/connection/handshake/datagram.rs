//! The datagrams that come before there are keys.

use super::cookie::Cookie;
use super::{Claim, Terms};
use crate::connection::security::SEALED;
use crate::connection::{MIN_CLIENT_MESSAGE_BYTES, parse};
use crate::wire::DecodeError;

pub(crate) const WIRE_VERSION: u16 = 1;
pub(crate) const MAGIC: [u8; 7] = *b"netcore";
/// Requests are padded past the size of any answer, so a forged address gains an attacker nothing.
const HELLO_BYTES: usize = 64;
const CONNECT_BYTES: usize = 128;
pub(super) const RESUME_BYTES: usize = 144;
/// A connect without its padding.
pub(super) const CONNECT_FIELD_BYTES: usize = 76;

const HELLO: u8 = 1;
const COOKIE: u8 = 2;
const REFUSAL: u8 = 3;
const CONNECT: u8 = 4;
const ACCEPT: u8 = 5;
pub(super) const RESUME: u8 = 6;
pub(crate) const STATUS_QUERY: u8 = 7;
pub(crate) const STATUS: u8 = 8;

/// The client's random name for one attempt. Answers echo it, which a blind forger cannot.
pub(super) type Nonce = [u8; 8];

pub(crate) fn is_sealed(datagram: &[u8]) -> bool {
    datagram.first() == Some(&SEALED)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "a stranger must cause no allocation")]
pub(super) enum Request {
    Hello { version: u16, nonce: Nonce },
    Connect(Connect),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Connect {
    pub(super) nonce: Nonce,
    pub(super) cookie: Cookie,
    pub(super) terms: Terms,
    /// The first Noise message, unless the client asks for no encryption.
    pub(super) ephemeral_key: Option<[u8; 32]>,
    /// Read from a resume. A client adds it by [signing](super::Pass::sign_request) a connect.
    pub(super) claim: Option<Claim>,
}

impl Connect {
    /// What the key exchange binds, so that nobody on the path can change it.
    pub(super) fn prologue(nonce: Nonce, terms: Terms) -> Vec<u8> {
        let mut prologue = [&MAGIC[..], &WIRE_VERSION.to_le_bytes(), &nonce].concat();
        terms.write(&mut prologue);
        prologue
    }

    fn read(input: &mut &[u8], claim: Option<Claim>) -> Result<Self, DecodeError> {
        Ok(Self {
            nonce: parse::array(input)?,
            cookie: parse::array(input)?,
            terms: Some(Terms::read(input)?)
                .filter(|terms| terms.message_bytes >= MIN_CLIENT_MESSAGE_BYTES)
                .ok_or(DecodeError::Invalid("terms"))?,
            ephemeral_key: match parse::array(input)? {
                [0] => None,
                [1] => Some(parse::array(input)?),
                _ => return Err(DecodeError::Invalid("protection")),
            },
            claim,
        })
    }
}

impl Request {
    pub(super) fn to_bytes(self) -> Vec<u8> {
        match self {
            Self::Hello { version, nonce } => {
                let mut out = [&[HELLO][..], &MAGIC, &version.to_le_bytes(), &nonce].concat();
                out.resize(HELLO_BYTES, 0);
                out
            }
            Self::Connect(Connect { nonce, cookie, terms, ephemeral_key, .. }) => {
                let mut out = [&[CONNECT][..], &nonce, &cookie].concat();
                terms.write(&mut out);
                out.push(ephemeral_key.is_some().into());
                out.extend(ephemeral_key.unwrap_or_default());
                out.resize(CONNECT_BYTES, 0);
                out
            }
        }
    }

    pub(super) fn read(datagram: &[u8]) -> Result<Self, DecodeError> {
        let input = &mut &*datagram;
        match parse::array(input)? {
            [HELLO] if datagram.len() >= HELLO_BYTES && parse::array(input)? == MAGIC => {
                let version = u16::from_le_bytes(parse::array(input)?);
                Ok(Self::Hello { version, nonce: parse::array(input)? })
            }
            [CONNECT] if datagram.len() >= CONNECT_BYTES => {
                Connect::read(input, None).map(Self::Connect)
            }
            [RESUME] if datagram.len() >= RESUME_BYTES => {
                Connect::read(input, Some(Claim::read(datagram)?)).map(Self::Connect)
            }
            _ => Err(DecodeError::Invalid("request")),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer<'a> {
    Cookie(Cookie),
    /// Holds a disconnect reason.
    Refusal(&'a [u8]),
    /// Holds the second Noise message, or without encryption the terms and a session id.
    Accept(&'a [u8]),
}

impl<'a> Answer<'a> {
    pub(super) fn write(self, nonce: Nonce, out: &mut Vec<u8>) {
        let (kind, body) = match &self {
            Self::Cookie(cookie) => (COOKIE, &cookie[..]),
            Self::Refusal(reason) => (REFUSAL, *reason),
            Self::Accept(body) => (ACCEPT, *body),
        };
        out.clear();
        out.push(kind);
        out.extend_from_slice(&nonce);
        out.extend_from_slice(body);
    }

    /// The answer in `datagram`, if it is one to the attempt with this nonce.
    pub(super) fn read(datagram: &'a [u8], nonce: Nonce) -> Option<Self> {
        let (&kind, rest) = datagram.split_first()?;
        let body = rest.strip_prefix(&nonce)?;
        match kind {
            COOKIE => body.try_into().ok().map(Self::Cookie),
            REFUSAL => Some(Self::Refusal(body)),
            ACCEPT => Some(Self::Accept(body)),
            _ => None,
        }
    }
}
