use std::net::{IpAddr, Ipv6Addr};

use crate::transport::Peer;

/// A peer of one of the server's transports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address {
    pub(super) door: usize,
    pub(super) peer: Peer,
}

/// The addresses that one machine can have for nothing, and which therefore share a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Origin {
    /// Any port, on any transport. For IPv6, any address of the /64.
    Ip(IpAddr),
    Opaque(usize, Peer),
}

impl Address {
    pub(super) fn origin(self) -> Origin {
        let Peer::Address(address) = self.peer else { return Origin::Opaque(self.door, self.peer) };
        Origin::Ip(match address.ip().to_canonical() {
            IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
            ip => ip,
        })
    }
}
