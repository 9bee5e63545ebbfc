use std::net::IpAddr;
use std::time::Duration;

use blake2::Blake2sMac;
use blake2::digest::consts::U16;
use blake2::digest::{KeyInit, Mac};

use super::datagram::Nonce;
use crate::time::Instant;
use crate::transport::Peer;

const LIFETIME: Duration = Duration::from_secs(10);

/// When it was issued, and a tag that proves its bearer can receive at its address.
pub(super) type Cookie = [u8; 24];

/// Issues and checks cookies, remembering none.
pub(super) struct CookieJar {
    keyed: Blake2sMac<U16>,
    /// Added to the time in a cookie, which would otherwise tell anyone the server's uptime.
    time_mask_ms: u64,
}

impl CookieJar {
    pub(super) fn new(secret: [u8; 32], time_mask_ms: u64) -> Self {
        Self { keyed: KeyInit::new(&secret.into()), time_mask_ms }
    }

    pub(super) fn issue(&self, now: Instant, peer: Peer, nonce: Nonce) -> Cookie {
        let now_ms = now.since_origin().as_millis() as u64;
        let issued = now_ms.wrapping_add(self.time_mask_ms).to_le_bytes();
        let mut cookie = [0; 24];
        cookie[..8].copy_from_slice(&issued);
        cookie[8..].copy_from_slice(&self.mac(issued, peer, nonce).finalize().into_bytes());
        cookie
    }

    /// When the cookie was issued, if it is genuine and fresh.
    pub(super) fn check(
        &self,
        now: Instant,
        peer: Peer,
        nonce: Nonce,
        cookie: &Cookie,
    ) -> Option<Instant> {
        let (&issued, tag) = cookie.split_first_chunk()?;
        self.mac(issued, peer, nonce).verify_slice(tag).ok()?;
        let issued_ms = u64::from_le_bytes(issued).wrapping_sub(self.time_mask_ms);
        let issued_at = Instant::from(Duration::from_millis(issued_ms));
        (now - issued_at <= LIFETIME).then_some(issued_at)
    }

    fn mac(&self, issued: [u8; 8], peer: Peer, nonce: Nonce) -> Blake2sMac<U16> {
        let mac = self.keyed.clone().chain_update(issued).chain_update(nonce);
        // Each kind of peer has a length of its own, so no two give the same input.
        match peer {
            Peer::Server => mac,
            Peer::Handle(handle) => mac.chain_update(handle.to_le_bytes()),
            Peer::Address(address) => match address.ip() {
                IpAddr::V4(ip) => mac.chain_update(ip.octets()),
                IpAddr::V6(ip) => mac.chain_update(ip.octets()),
            }
            .chain_update(address.port().to_le_bytes()),
        }
    }
}
