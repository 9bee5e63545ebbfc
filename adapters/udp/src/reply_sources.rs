//! Remembers which of the machine's addresses each peer wrote to.
//!
//! A server bound to every address must answer from the same one, or the client and its router
//! take the answer for a stranger's.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};

/// Fills a table of 2¹⁴ buckets exactly.
const PEERS_PER_GENERATION: usize = 14_336;

/// Two generations of fixed size, so that strangers never cause an allocation.
///
/// A peer is forgotten only when a whole generation of others has come since it was last heard or
/// answered. Until it writes again, the system then picks the source.
pub(crate) struct ReplySources {
    young: HashMap<SocketAddr, IpAddr>,
    old: HashMap<SocketAddr, IpAddr>,
    /// Datagrams come and go in runs for one peer, which this serves without hashing.
    latest: Option<(SocketAddr, IpAddr)>,
}

impl ReplySources {
    pub(crate) fn new() -> Self {
        let generation = || HashMap::with_capacity(PEERS_PER_GENERATION);
        Self { young: generation(), old: generation(), latest: None }
    }

    pub(crate) fn remember(&mut self, peer: SocketAddr, local_ip: IpAddr) {
        if self.latest == Some((peer, local_ip)) {
            return;
        }
        if self.young.len() == PEERS_PER_GENERATION {
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
        }
        self.young.insert(peer, local_ip);
        self.latest = Some((peer, local_ip));
    }

    pub(crate) fn source_for(&mut self, peer: SocketAddr) -> Option<IpAddr> {
        if let Some((_, local_ip)) = self.latest.filter(|latest| latest.0 == peer) {
            return Some(local_ip);
        }
        if let Some(&local_ip) = self.young.get(&peer) {
            self.latest = Some((peer, local_ip));
            return Some(local_ip);
        }
        let local_ip = *self.old.get(&peer)?;
        self.remember(peer, local_ip);
        Some(local_ip)
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    #[test]
    fn an_answered_peer_outlasts_any_number_of_strangers_without_allocation() {
        let peer = |number: u32| SocketAddr::from((Ipv4Addr::from_bits(number), 1));
        let local_ip = IpAddr::from([127, 0, 0, 2]);
        let mut sources = ReplySources::new();
        let allocations = netcore_test_support::allocations_during(|| {
            for number in 0..100_000 {
                sources.remember(peer(number), local_ip);
                if number % 10_000 == 0 {
                    assert_eq!(sources.source_for(peer(0)), Some(local_ip));
                }
            }
        });
        assert_eq!((allocations, sources.source_for(peer(1))), (0, None));
    }
}
