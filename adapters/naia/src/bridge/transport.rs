//! The service's side of a bridge, and the queues between the two.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};

use crate::inbox::{Inbox, Letter};
use crate::plugin::DESCRIPTION;
use crate::socket::lock;
use crate::{MAX_DATAGRAM_BYTES, NetcoreDatagram};

const MAX_UNSENT_DATAGRAMS: usize = 16_384;
/// What naia's packet adds to a datagram that travels alone.
const OVERHEAD_BYTES: usize = 16;
/// How far netcore may run ahead of its rate, and so the longest wait that it causes in naia.
const BURST: Duration = Duration::from_millis(100);

#[derive(Debug, Default)]
pub(super) struct Queues {
    pub(super) inbox: Inbox,
    pub(super) outbox: Vec<(Peer, NetcoreDatagram)>,
    /// Each peer that naia has, and when all that was sent to it will have left at the set rate.
    pub(super) peers: BTreeMap<Peer, Option<Instant>>,
    transports: usize,
}

impl Queues {
    pub(super) fn close_unless(&mut self, is_there: impl Fn(Peer) -> bool) {
        for (peer, _) in self.peers.extract_if(.., |&peer, _| !is_there(peer)) {
            self.inbox.push_closed(peer);
        }
        if self.transports == 0 {
            self.inbox.clear();
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct SharedQueues {
    queues: Arc<Mutex<Queues>>,
    bytes_per_second: f64,
    max_datagrams_per_frame: Option<usize>,
}

impl SharedQueues {
    pub(super) fn new(bytes_per_second: u32, max_datagrams_per_frame: Option<usize>) -> Self {
        let bytes_per_second = bytes_per_second.max(1).into();
        Self { queues: Arc::default(), bytes_per_second, max_datagrams_per_frame }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Queues> {
        lock(&self.queues)
    }

    pub(super) fn transport(&self) -> BridgeTransport {
        let mut queues = self.lock();
        queues.transports += 1;
        queues.inbox.clear();
        // A new service may count its time from another origin.
        queues.peers.values_mut().for_each(|busy_until| *busy_until = None);
        BridgeTransport { shared: self.clone(), latest: None, now: Instant::ZERO }
    }
}

/// The service's side of a [`ServerBridge`](crate::ServerBridge) or a [`ClientBridge`](crate::ClientBridge).
///
/// Closing a peer does nothing, since the naia connection is the game's.
#[derive(Debug)]
pub struct BridgeTransport {
    shared: SharedQueues,
    /// Owns the datagram that was last handed out.
    latest: Option<Letter>,
    now: Instant,
}

impl Transport for BridgeTransport {
    fn description(&self) -> Description {
        DESCRIPTION
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        self.now = now;
        self.latest = self.shared.lock().inbox.pop();
        Ok(self.latest.as_ref().map(Letter::arrival))
    }

    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
        self.now = now;
        let Queues { outbox, peers, .. } = &mut *self.shared.lock();
        if outbox.len() < MAX_UNSENT_DATAGRAMS
            && let Some(busy_until) = peers.get_mut(&to)
            && let Some(message) = NetcoreDatagram::new(datagram)
        {
            let seconds = (datagram.len() + OVERHEAD_BYTES) as f64 / self.shared.bytes_per_second;
            let begins = busy_until.map_or(now, |busy_until| busy_until.max(now));
            *busy_until = Some(begins + Duration::from_secs_f64(seconds));
            outbox.push((to, message));
        }
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        self.now = now;
        Ok(())
    }

    fn close(&mut self, _peer: Peer) {}

    fn send_capacity_bytes(&self, peer: Peer) -> usize {
        let queues = self.shared.lock();
        let busy_until = queues.peers.get(&peer).copied().flatten();
        let backlog = busy_until.map_or(Duration::ZERO, |until| until.max(self.now) - self.now);
        let rate = self.shared.bytes_per_second;
        // However low the rate, a whole datagram must fit now and then.
        let burst_bytes = (BURST.as_secs_f64() * rate).max(MAX_DATAGRAM_BYTES as f64);
        let by_rate = (burst_bytes - backlog.as_secs_f64() * rate) as usize;
        self.shared.max_datagrams_per_frame.map_or(by_rate, |most| {
            by_rate.min(most.saturating_sub(queues.outbox.len()) * MAX_DATAGRAM_BYTES)
        })
    }
}

impl Drop for BridgeTransport {
    fn drop(&mut self) {
        self.shared.lock().transports -= 1;
    }
}
