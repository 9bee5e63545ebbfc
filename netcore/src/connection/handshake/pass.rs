//! Proves that a new handshake comes from the two ends of an earlier one.

use blake2::Blake2sMac;
use blake2::digest::consts::U16;
use blake2::digest::{KeyInit, Mac};

use super::datagram::{CONNECT_FIELD_BYTES, RESUME, RESUME_BYTES};
use crate::connection::parse;
use crate::wire::DecodeError;

const PROOF_BYTES: usize = 16;
/// A connect's fields, the client's id and the serial.
const SIGNED_BYTES: usize = CONNECT_FIELD_BYTES + 8 + 4;

/// What both ends of a session keep, so that it can outlive its address and its keys.
#[derive(Clone)]
pub(crate) struct Pass {
    client: u64,
    secret: [u8; 32],
    /// Of the latest attempt. Each has a higher one, so that none counts twice.
    serial: u32,
}

/// A request's assertion that it holds a session's pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Claim {
    pub(crate) client: u64,
    serial: u32,
    signed: [u8; SIGNED_BYTES],
    proof: [u8; PROOF_BYTES],
}

impl Claim {
    pub(super) fn read(mut datagram: &[u8]) -> Result<Self, DecodeError> {
        let signed: [u8; SIGNED_BYTES] = parse::array(&mut datagram)?;
        let fields = &mut &signed[CONNECT_FIELD_BYTES..];
        Ok(Self {
            client: u64::from_le_bytes(parse::array(fields)?),
            serial: u32::from_le_bytes(parse::array(fields)?),
            signed,
            proof: parse::array(&mut datagram)?,
        })
    }
}

impl Pass {
    pub(crate) fn new(client: u64, secret: [u8; 32]) -> Self {
        Self { client, secret, serial: 0 }
    }

    /// A client's copy for one more attempt.
    pub(crate) fn for_next_attempt(&mut self) -> Self {
        self.serial = self.serial.saturating_add(1);
        self.clone()
    }

    pub(crate) fn is_proved_by(&self, claim: &Claim) -> bool {
        self.mac(&claim.signed).verify_slice(&claim.proof).is_ok()
    }

    /// Whether the claim is later than any that was [spent](Self::spend).
    pub(crate) fn is_fresh(&self, claim: &Claim) -> bool {
        claim.serial > self.serial
    }

    pub(crate) fn spend(&mut self, claim: &Claim) {
        self.serial = claim.serial;
    }

    /// Turns a connect into a resume. The proof covers the cookie, and so the address.
    pub(super) fn sign_request(&self, connect: &mut Vec<u8>) {
        connect.truncate(CONNECT_FIELD_BYTES);
        connect[0] = RESUME;
        connect.extend(self.client.to_le_bytes());
        connect.extend(self.serial.to_le_bytes());
        self.sign(connect);
        connect.resize(RESUME_BYTES, 0);
    }

    /// Appends the proof of a datagram, whose first byte tells a request's from an answer's.
    pub(crate) fn sign(&self, datagram: &mut Vec<u8>) {
        datagram.extend(self.mac(datagram).finalize().into_bytes());
    }

    /// The datagram without its proof, if that is right.
    pub(super) fn verify<'a>(&self, datagram: &'a [u8]) -> Option<&'a [u8]> {
        let (signed, proof) = datagram.split_last_chunk::<PROOF_BYTES>()?;
        self.mac(signed).verify_slice(proof).ok().map(|()| signed)
    }

    fn mac(&self, bytes: &[u8]) -> Blake2sMac<U16> {
        <Blake2sMac<U16> as KeyInit>::new(&self.secret.into()).chain_update(bytes)
    }
}
