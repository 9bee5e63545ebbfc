//! A server's transport and its clients', driven without the core.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Harness;
use super::report::{Verdict, ensure};
use super::rig::{PATIENCE, Rig, pattern};
use crate::transport::{Arrival, Peer, Transport};

/// Any transport may lose a datagram, so what is missing is sent again this often.
const FRAMES_BETWEEN_TRIES: usize = 20;
/// Few enough for the smallest socket buffer.
const WINDOW_BYTES: usize = 24 << 10;
const WINDOW_DATAGRAMS: usize = 32;
const MAX_ARRIVALS_PER_FRAME: usize = 1_000_000;

/// One direction between the server and the client with this number.
#[derive(Clone, Copy, Debug)]
pub(super) enum Way {
    ToServer(usize),
    ToClient(usize),
}

pub(super) struct End<T> {
    pub(super) transport: T,
    /// What has arrived since this was last emptied.
    pub(super) arrived: Vec<(Peer, Vec<u8>)>,
}

impl<T: Transport> End<T> {
    fn new(transport: T) -> Self {
        Self { transport, arrived: Vec::new() }
    }

    pub(super) fn poll<H>(&mut self, rig: &Rig<'_, H>) -> Verdict {
        let mut count = 0;
        while let Some(arrival) = self.transport.receive(rig.now)? {
            if let Arrival::Datagram { from, bytes } = arrival {
                self.arrived.push((from, bytes.to_vec()));
            }
            count += 1;
            ensure!(count < MAX_ARRIVALS_PER_FRAME, "`receive` never returns `None`");
        }
        Ok(self.transport.flush(rig.now)?)
    }
}

pub(super) struct Raw<'a, H: Harness> {
    pub(super) rig: Rig<'a, H>,
    pub(super) server: End<H::Server>,
    /// `None` for one that has been dropped or is not being polled.
    pub(super) clients: Vec<Option<End<H::Client>>>,
    /// Each client as the server sees it.
    pub(super) peers: Vec<Peer>,
    /// Every datagram that was sent, to tell a late copy from a damaged one.
    sent: BTreeSet<Vec<u8>>,
}

impl<'a, H: Harness> Raw<'a, H> {
    pub(super) fn with_clients(rig: Rig<'a, H>, count: usize) -> Verdict<Self> {
        let server = End::new(rig.harness.server()?);
        let (clients, peers, sent) = Default::default();
        let mut raw = Self { rig, server, clients, peers, sent };
        (0..count).try_for_each(|_| raw.join().map(drop))?;
        Ok(raw)
    }

    /// Adds a client, and returns its number once a datagram has crossed each way.
    pub(super) fn join(&mut self) -> Verdict<usize> {
        let client = self.clients.len();
        self.clients.push(Some(End::new(self.rig.harness.client(&mut self.server.transport)?)));
        let greeting = self.fresh_datagram(24);
        let since = self.rig.waited;
        let peer = loop {
            self.send(Way::ToServer(client), &greeting);
            if self.arrives_within(Way::ToServer(client), &greeting, Duration::from_millis(20))? {
                let mut copies = self.server.arrived.iter().filter(|(_, bytes)| *bytes == greeting);
                break copies.next().map_or(Peer::Server, |(from, _)| *from);
            }
            self.rig.keep_waiting(since, "a new client's first datagram to arrive unchanged")?;
        };
        ensure!(peer != Peer::Server, "the server sees a client as `Peer::Server`");
        self.peers.push(peer);
        self.carry_one(Way::ToClient(client))?;
        Ok(client)
    }

    /// A datagram unlike any that was sent before.
    pub(super) fn fresh_datagram(&self, length: usize) -> Vec<u8> {
        pattern(self.sent.len() as u32, length)
    }

    /// The transport that sends this way, and the peer that it sends to.
    pub(super) fn sender(&mut self, way: Way) -> (&mut dyn Transport, Peer) {
        match way {
            Way::ToClient(client) => (&mut self.server.transport, self.peers[client]),
            Way::ToServer(client) => {
                let end = self.clients[client].as_mut().expect("the check still has this client");
                (&mut end.transport, Peer::Server)
            }
        }
    }

    /// The largest datagram that both ends claim to carry.
    pub(super) fn largest_bytes(&mut self) -> usize {
        let client = self.sender(Way::ToServer(0)).0.description();
        client.max_datagram_bytes.min(self.server.transport.description().max_datagram_bytes)
    }

    pub(super) fn capacity_bytes(&mut self, way: Way) -> usize {
        let (transport, to) = self.sender(way);
        transport.send_capacity_bytes(to)
    }

    pub(super) fn send(&mut self, way: Way, datagram: &[u8]) {
        self.sent.insert(datagram.to_vec());
        let now = self.rig.now;
        let (transport, to) = self.sender(way);
        transport.send(now, to, datagram);
    }

    pub(super) fn arrived(&mut self, way: Way) -> &mut Vec<(Peer, Vec<u8>)> {
        match way {
            Way::ToServer(_) => &mut self.server.arrived,
            Way::ToClient(client) => {
                &mut self.clients[client].as_mut().expect("the check still has this client").arrived
            }
        }
    }

    pub(super) fn poll_clients(&mut self) -> Verdict {
        self.clients.iter_mut().flatten().try_for_each(|client| client.poll(&self.rig))
    }

    pub(super) fn frame(&mut self) -> Verdict {
        self.poll_clients()?;
        self.server.poll(&self.rig)?;
        self.rig.pause();
        Ok(())
    }

    pub(super) fn arrives_within(
        &mut self,
        way: Way,
        datagram: &[u8],
        limit: Duration,
    ) -> Verdict<bool> {
        let since = self.rig.waited;
        while self.rig.waited - since < limit.min(PATIENCE) {
            self.frame()?;
            if self.arrived(way).iter().any(|(_, bytes)| bytes == datagram) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn carry_one(&mut self, way: Way) -> Verdict {
        self.carry(way, vec![self.fresh_datagram(32)])
    }

    /// Sends these until each has arrived from the right peer. Nothing damaged may arrive meanwhile.
    pub(super) fn carry(&mut self, way: Way, mut missing: Vec<Vec<u8>>) -> Verdict {
        let sender = match way {
            Way::ToServer(client) => self.peers[client],
            Way::ToClient(_) => Peer::Server,
        };
        let (mut since, mut in_flight, mut quiet_frames) = (self.rig.waited, 0, 0);
        while let Some(first) = missing.first() {
            let what = format!("a datagram of {} bytes to arrive ({way:?})", first.len());
            self.rig.keep_waiting(since, &what)?;
            if in_flight == 0 || quiet_frames >= FRAMES_BETWEEN_TRIES {
                (in_flight, quiet_frames) = (self.send_window(way, &missing), 0);
            }
            self.frame()?;
            quiet_frames += 1;
            for (from, bytes) in std::mem::take(self.arrived(way)) {
                let length = bytes.len();
                ensure!(
                    self.sent.contains(&bytes),
                    "{length} bytes arrived that were never sent as one datagram ({way:?})"
                );
                if let Some(index) = missing.iter().position(|wanted| *wanted == bytes) {
                    ensure!(from == sender, "a datagram from {sender} arrived as from {from}");
                    missing.remove(index);
                    (since, in_flight) = (self.rig.waited, in_flight.saturating_sub(1));
                }
            }
        }
        Ok(())
    }

    fn send_window(&mut self, way: Way, datagrams: &[Vec<u8>]) -> usize {
        let mut room_bytes = self.capacity_bytes(way).min(WINDOW_BYTES);
        let mut count = 0;
        for datagram in datagrams.iter().take(WINDOW_DATAGRAMS) {
            if room_bytes == 0 {
                break;
            }
            self.send(way, datagram);
            (room_bytes, count) = (room_bytes.saturating_sub(datagram.len()), count + 1);
        }
        count
    }
}
