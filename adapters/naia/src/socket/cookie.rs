//! Cookies, which prove that a client hears at its address and cost the server no memory.

use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, Instant};

use super::frame::{Cookie, SessionId};
use crate::NaiaError;

const LIFETIME: Duration = Duration::from_secs(10);

pub(super) struct Cookies {
    key: [u8; 32],
    origin: Instant,
}

impl Cookies {
    pub(super) fn new() -> Result<Self, NaiaError> {
        Ok(Self { key: super::random()?, origin: Instant::now() })
    }

    pub(super) fn issue(&self, to: SocketAddr, session: SessionId) -> Cookie {
        self.bake(self.origin.elapsed().as_micros() as u64, to, session).to_le_bytes()
    }

    /// When `cookie` was issued, if it is fresh and was issued for this address and session.
    pub(super) fn verify(
        &self,
        cookie: &Cookie,
        from: SocketAddr,
        session: SessionId,
    ) -> Option<Duration> {
        let cookie = u128::from_le_bytes(*cookie);
        let issued_micros = cookie as u64;
        let issued = Duration::from_micros(issued_micros);
        let is_fresh = self.origin.elapsed().checked_sub(issued)? < LIFETIME;
        (is_fresh && cookie == self.bake(issued_micros, from, session)).then_some(issued)
    }

    fn bake(&self, issued_micros: u64, address: SocketAddr, session: SessionId) -> u128 {
        let ip = match address.ip() {
            IpAddr::V4(ip) => ip.to_ipv6_mapped(),
            IpAddr::V6(ip) => ip,
        };
        let mut mac = [0; 8];
        blake3::Hasher::new_keyed(&self.key)
            .update(&issued_micros.to_le_bytes())
            .update(&session)
            .update(&ip.octets())
            .update(&address.port().to_le_bytes())
            .finalize_xof()
            .fill(&mut mac);
        u128::from(u64::from_le_bytes(mac)) << 64 | u128::from(issued_micros)
    }
}
