//! A server's connections: who gets a place, and for how long.

use std::collections::{HashMap, VecDeque};
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use netcore::Instant;
use netcore::transport::Peer;
use slab::Slab;

use super::connection::Connection;
use crate::TcpConfig;

/// How long a closing connection may take to deliver its last bytes.
const LINGER: Duration = Duration::from_secs(5);

pub(super) struct Seat {
    pub(super) connection: Connection,
    pub(super) address: SocketAddr,
    pub(super) awaits_read: bool,
    pub(super) awaits_flush: bool,
    standing: Standing,
    deadline: Instant,
}

/// In the order in which they give way to a newcomer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Closing,
    /// It has sent no datagram, so the core has never heard of it.
    Stranger,
    Known,
}

#[derive(Default)]
pub(super) struct Roster {
    pub(super) seats: Slab<Seat>,
    /// Known peers that have gone, and that the core has yet to hear of.
    pub(super) departed: VecDeque<Peer>,
    known: HashMap<SocketAddr, usize>,
    count_by_host: HashMap<IpAddr, usize>,
}

impl Roster {
    pub(super) fn key_of(&self, peer: Peer) -> Option<usize> {
        let Peer::Address(address) = peer else { return None };
        self.known.get(&address).copied()
    }

    /// Whether there is a place for `address`, after one that matters less has given way.
    pub(super) fn make_room(&mut self, address: SocketAddr, config: &TcpConfig) -> bool {
        let host = host_of(address);
        let host_is_full = self.count_by_host.get(&host) >= Some(&config.max_peers_per_ip);
        if !host_is_full && self.seats.len() < config.max_peers {
            return true;
        }
        let yielding = self.seats.iter().filter(|(_, seat)| {
            seat.standing != Standing::Known && (!host_is_full || host_of(seat.address) == host)
        });
        let first = yielding.min_by_key(|(_, seat)| (seat.standing, seat.deadline));
        first.map(|(key, _)| key).map(|key| self.remove(key)).is_some()
    }

    pub(super) fn seat(&mut self, connection: Connection, address: SocketAddr, deadline: Instant) {
        *self.count_by_host.entry(host_of(address)).or_default() += 1;
        let (awaits_read, awaits_flush, standing) = (false, false, Standing::Stranger);
        self.seats.insert(Seat {
            connection,
            address,
            awaits_read,
            awaits_flush,
            standing,
            deadline,
        });
    }

    /// Notes that a datagram has come, and returns from whom.
    pub(super) fn hear(&mut self, key: usize, deadline: Instant) -> Peer {
        let seat = &mut self.seats[key];
        let (address, was) = (seat.address, std::mem::replace(&mut seat.standing, Standing::Known));
        seat.deadline = deadline;
        // As on UDP, the core sorts out a client that is back at the same address.
        if was == Standing::Stranger
            && let Some(earlier) = self.known.insert(address, key)
        {
            self.seats[earlier].standing = Standing::Closing;
            self.remove(earlier);
        }
        Peer::Address(address)
    }

    /// Begins to close a connection, and returns its peer if the core knew of it.
    pub(super) fn close(&mut self, key: usize, now: Instant) -> Option<Peer> {
        let seat = &mut self.seats[key];
        seat.connection.close();
        seat.deadline = now + LINGER;
        self.forget(key)
    }

    pub(super) fn remove(&mut self, key: usize) {
        let peer = self.forget(key);
        self.departed.extend(peer);
        let host = host_of(self.seats.remove(key).address);
        match self.count_by_host.get_mut(&host) {
            Some(count @ 2..) => *count -= 1,
            _ => drop(self.count_by_host.remove(&host)),
        }
    }

    pub(super) fn remove_overdue(&mut self, now: Instant) {
        let overdue = self.seats.iter().filter(|(_, seat)| now >= seat.deadline);
        for key in overdue.map(|(key, _)| key).collect::<Vec<_>>() {
            self.remove(key);
        }
    }

    fn forget(&mut self, key: usize) -> Option<Peer> {
        let seat = &mut self.seats[key];
        let was_known = std::mem::replace(&mut seat.standing, Standing::Closing) == Standing::Known;
        was_known.then(|| {
            self.known.remove(&seat.address);
            Peer::Address(seat.address)
        })
    }
}

/// One IPv6 subscriber has a whole /64 to choose addresses from.
fn host_of(address: SocketAddr) -> IpAddr {
    match address.ip() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip @ IpAddr::V4(_) => ip,
    }
}
