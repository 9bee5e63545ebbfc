use std::time::Duration;

use snow::HandshakeState;

use super::datagram::{Answer, Connect, Nonce, Request, WIRE_VERSION};
use super::{Agreement, Pass, Terms};
use crate::connection::security::{Entropy, Protection, noise};
use crate::connection::{ConnectionConfig, DisconnectReason, Encryption, PublicKey};
use crate::time::Instant;
use crate::transport::Description;

const RESEND_INTERVAL: Duration = Duration::from_millis(100);
/// A cookie expires, and dies with its server, so one that opens no door is given up.
const SENDS_PER_COOKIE: u32 = 30;

/// The client's half of the handshake.
pub(crate) struct Dialer {
    nonce: Nonce,
    terms: Terms,
    pinned_key: Option<PublicKey>,
    /// Set if this resumes a session.
    pass: Option<Pass>,
    noise: Option<Box<HandshakeState>>,
    ephemeral_key: Option<[u8; 32]>,
    request: Request,
    sends: u32,
    next_send_at: Instant,
    answered: bool,
}

impl Dialer {
    pub(crate) fn new(
        config: &ConnectionConfig,
        transport: Description,
        pinned_key: Option<PublicKey>,
        entropy: &mut Entropy,
    ) -> Self {
        let (nonce, terms) = (entropy.array(), Terms::offered(config, transport));
        let plain_will_do = transport.encrypted || config.encryption == Encryption::Off;
        let mut noise = (pinned_key.is_some() || !plain_will_do)
            .then(|| Box::new(noise::initiator(entropy, &Connect::prologue(nonce, terms))));
        let ephemeral_key = noise.as_mut().map(|noise| {
            let mut message = [0; 64];
            noise.write_message(&[], &mut message).expect("the first message is one key");
            std::array::from_fn(|index| message[index])
        });
        Self {
            nonce,
            terms,
            pinned_key,
            pass: None,
            noise,
            ephemeral_key,
            request: Request::Hello { version: WIRE_VERSION, nonce },
            sends: 0,
            next_send_at: Instant::ZERO,
            answered: false,
        }
    }

    pub(crate) fn resuming(self, pass: Pass) -> Self {
        Self { pass: Some(pass), ..self }
    }

    /// Whether it has asked in vain for as long as one cookie is tried.
    pub(crate) fn is_spent(&self) -> bool {
        self.sends == SENDS_PER_COOKIE
    }

    pub(crate) fn was_answered(&self) -> bool {
        self.answered
    }

    /// The datagram to send now, if one is due.
    pub(crate) fn transmit(&mut self, now: Instant) -> Option<Vec<u8>> {
        if now < self.next_send_at {
            return None;
        }
        if self.is_spent() {
            self.ask(Request::Hello { version: WIRE_VERSION, nonce: self.nonce });
        }
        self.sends += 1;
        self.next_send_at = now + RESEND_INTERVAL;
        let mut datagram = self.request.to_bytes();
        if let (Some(pass), Request::Connect(_)) = (&self.pass, self.request) {
            pass.sign_request(&mut datagram);
        }
        Some(datagram)
    }

    /// The outcome, if this datagram ends the handshake.
    pub(crate) fn receive(
        &mut self,
        datagram: &[u8],
    ) -> Option<Result<Agreement, DisconnectReason>> {
        let mut answer = Answer::read(datagram, self.nonce)?;
        if let (Some(pass), Answer::Accept(_)) = (&self.pass, answer) {
            answer = Answer::read(pass.verify(datagram)?, self.nonce)?;
        }
        self.answered = true;
        match answer {
            Answer::Cookie(cookie) => {
                if let Request::Hello { nonce, .. } = self.request {
                    let (terms, ephemeral_key) = (self.terms, self.ephemeral_key);
                    let connect = Connect { nonce, cookie, terms, ephemeral_key, claim: None };
                    self.ask(Request::Connect(connect));
                }
                None
            }
            Answer::Refusal(reason) => DisconnectReason::read(reason).ok().map(Err),
            Answer::Accept(body) if self.ephemeral_key.is_some() => self.finish_encrypted(body),
            Answer::Accept(mut body) => {
                let terms = self.terms.agree(Terms::read(&mut body).ok()?);
                let protection = Protection::Plain { session_id: body.try_into().ok()? };
                Some(Ok(Agreement { protection, terms }))
            }
        }
    }

    fn finish_encrypted(&mut self, body: &[u8]) -> Option<Result<Agreement, DisconnectReason>> {
        let mut offer = [0; Terms::WIRE_BYTES];
        let noise = self.noise.as_mut()?;
        let length = noise.read_message(body, &mut offer).ok()?;
        let server_key = noise.get_remote_static()?;
        if self.pinned_key.is_some_and(|pinned| pinned.to_bytes() != server_key) {
            return Some(Err(DisconnectReason::WrongServerKey));
        }
        let keys = self.noise.take()?.into_stateless_transport_mode().ok()?;
        let offer = Terms::read(&mut &offer[..length]).map_err(DisconnectReason::from);
        let protection = Protection::Encrypted(keys);
        Some(offer.map(|offer| Agreement { protection, terms: self.terms.agree(offer) }))
    }

    fn ask(&mut self, request: Request) {
        (self.request, self.sends, self.next_send_at) = (request, 0, Instant::ZERO);
    }
}
