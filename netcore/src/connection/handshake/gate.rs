use super::cookie::CookieJar;
use super::datagram::{Answer, Connect, Nonce, Request, WIRE_VERSION};
use super::{Agreement, Claim, Terms};
use crate::connection::security::{Entropy, Protection, noise};
use crate::connection::{ConnectionConfig, DisconnectReason, Encryption, Rejection, ServerKey};
use crate::time::Instant;
use crate::transport::{Description, Peer};

/// The server's half of the handshake, for one transport. It keeps nothing about any client.
pub(crate) struct Gate {
    cookies: CookieJar,
    terms: Terms,
    allows_plain: bool,
    reason: Vec<u8>,
    answer: Vec<u8>,
}

/// What a datagram from outside any connection turned out to be.
#[expect(clippy::large_enum_variant, reason = "a stranger must cause no allocation")]
pub(crate) enum Knock<'a> {
    /// Send this back, and forget the matter.
    Answer(&'a [u8]),
    /// A client that has proved its address wants keys.
    Attempt(Attempt),
    /// A request whose cookie is stale, or not its own.
    Stale,
    Garbage,
}

/// One client's request for a connection. A repeat of the datagram gives an equal value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Attempt {
    connect: Connect,
    pub(crate) began_at: Instant,
}

impl Gate {
    pub(crate) fn new(
        config: &ConnectionConfig,
        transport: Description,
        entropy: &mut Entropy,
    ) -> Self {
        Self {
            cookies: CookieJar::new(entropy.array(), u64::from_le_bytes(entropy.array())),
            terms: Terms::offered(config, transport),
            allows_plain: transport.encrypted || config.encryption == Encryption::Off,
            reason: Vec::with_capacity(8),
            answer: Vec::with_capacity(64),
        }
    }

    pub(crate) fn knock(&mut self, now: Instant, from: Peer, datagram: &[u8]) -> Knock<'_> {
        match Request::read(datagram) {
            Ok(Request::Hello { version: WIRE_VERSION, nonce }) => {
                Answer::Cookie(self.cookies.issue(now, from, nonce)).write(nonce, &mut self.answer);
                Knock::Answer(&self.answer)
            }
            Ok(Request::Hello { nonce, .. }) => {
                let rejection = Rejection::WireVersion { server: WIRE_VERSION.into() };
                Knock::Answer(self.refusal(nonce, rejection))
            }
            Ok(Request::Connect(connect)) => {
                match self.cookies.check(now, from, connect.nonce, &connect.cookie) {
                    None => Knock::Stale,
                    Some(_) if connect.ephemeral_key.is_none() && !self.allows_plain => {
                        Knock::Answer(self.refusal(connect.nonce, Rejection::Encryption))
                    }
                    Some(began_at) => Knock::Attempt(Attempt { connect, began_at }),
                }
            }
            Err(_) => Knock::Garbage,
        }
    }

    /// Does the costly key exchange. Returns its result and the datagram that tells the client.
    pub(crate) fn accept(
        &self,
        attempt: &Attempt,
        key: &ServerKey,
        entropy: &mut Entropy,
    ) -> Option<(Agreement, Vec<u8>)> {
        let Connect { nonce, terms, ephemeral_key, .. } = attempt.connect;
        let mut body = Vec::new();
        self.terms.write(&mut body);
        let protection = if let Some(first_message) = ephemeral_key {
            let mut noise = noise::responder(entropy, &Connect::prologue(nonce, terms), key);
            noise.read_message(&first_message, &mut []).ok()?;
            let mut second_message = [0; 128];
            let length = noise.write_message(&body, &mut second_message).ok()?;
            body = second_message[..length].to_vec();
            Protection::Encrypted(noise.into_stateless_transport_mode().ok()?)
        } else {
            let session_id = entropy.array();
            body.extend(session_id);
            Protection::Plain { session_id }
        };
        let mut datagram = Vec::new();
        Answer::Accept(&body).write(nonce, &mut datagram);
        Some((Agreement { protection, terms: self.terms.agree(terms) }, datagram))
    }

    /// The datagram that turns the attempt down.
    pub(crate) fn refuse(&mut self, attempt: &Attempt, rejection: Rejection) -> &[u8] {
        self.refusal(attempt.connect.nonce, rejection)
    }

    fn refusal(&mut self, nonce: Nonce, rejection: Rejection) -> &[u8] {
        self.reason.clear();
        DisconnectReason::Rejected(rejection).write(&mut self.reason);
        Answer::Refusal(&self.reason).write(nonce, &mut self.answer);
        &self.answer
    }
}

impl Attempt {
    /// Present if it asks to resume a session.
    pub(crate) fn claim(&self) -> Option<&Claim> {
        self.connect.claim.as_ref()
    }

    /// Whether both come from one run of a client, which may have fetched a second cookie.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.connect.nonce == other.connect.nonce
    }
}
