//! The datagrams that the two sockets exchange.

use std::net::SocketAddr;

use naia_shared::MTU_SIZE_BYTES;
use netcore_socket::PlainSocket;

pub(super) const TOKEN_BYTES: usize = 32;
/// The longest frame, and a spare byte that shows up a longer one.
pub(super) const BUFFER_BYTES: usize =
    1 + size_of::<SessionId>() + size_of::<Cookie>() + MTU_SIZE_BYTES + 1;

/// A client's random name for one attempt, which those off its path cannot guess.
pub(super) type SessionId = [u8; 8];
pub(super) type Cookie = [u8; 16];

const PACKET: u8 = 0xa0;
const KNOCK: u8 = 0xa1;
const CHALLENGE: u8 = 0xa2;
const ADMIT: u8 = 0xa3;
const REFUSE: u8 = 0xa4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Frame<'a> {
    pub(super) session: SessionId,
    pub(super) body: Body<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Body<'a> {
    Packet(&'a [u8]),
    Knock { cookie: &'a Cookie, auth: &'a [u8] },
    Challenge(&'a Cookie),
    Admit { token: &'a str },
    Refuse,
}

impl<'a> Frame<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (&kind, rest) = bytes.split_first()?;
        let (&session, rest) = rest.split_first_chunk()?;
        let body = match (kind, rest.len()) {
            (PACKET, 1..=MTU_SIZE_BYTES) => Body::Packet(rest),
            (KNOCK, _) => {
                let (cookie, auth) = rest.split_first_chunk()?;
                (auth.len() <= MTU_SIZE_BYTES).then_some(Body::Knock { cookie, auth })?
            }
            (CHALLENGE, _) => Body::Challenge(rest.try_into().ok()?),
            (ADMIT, TOKEN_BYTES) => Body::Admit { token: str::from_utf8(rest).ok()? },
            (REFUSE, 0) => Body::Refuse,
            _ => return None,
        };
        Some(Self { session, body })
    }

    /// A body that is too long comes out as a frame that does not parse.
    pub(super) fn write(self, buffer: &mut [u8; BUFFER_BYTES]) -> &[u8] {
        let (kind, first, second): (u8, &[u8], &[u8]) = match self.body {
            Body::Packet(packet) => (PACKET, packet, &[]),
            Body::Knock { cookie, auth } => (KNOCK, cookie, auth),
            Body::Challenge(cookie) => (CHALLENGE, cookie, &[]),
            Body::Admit { token } => (ADMIT, token.as_bytes(), &[]),
            Body::Refuse => (REFUSE, &[], &[]),
        };
        let mut length = 0;
        for part in [&[kind][..], &self.session, first, second] {
            let taken = part.len().min(BUFFER_BYTES - length);
            buffer[length..][..taken].copy_from_slice(&part[..taken]);
            length += taken;
        }
        &buffer[..length]
    }
}

/// Sends one frame. One that the system refuses is lost, like any other datagram.
pub(super) fn send(socket: &PlainSocket, to: SocketAddr, session: SessionId, body: Body<'_>) {
    socket.send(to, Frame { session, body }.write(&mut [0; BUFFER_BYTES]));
}
