//! A network inside one process.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Arrival, Description, Peer, Transport, TransportError};
use crate::time::Instant;

const DEFAULT_QUEUE_BYTES: usize = 8 << 20;
/// What a datagram costs a queue beyond its content, so that empty ones fill it too.
const ENVELOPE_BYTES: usize = 48;

/// Joins one server and any number of clients without a socket. Clones are the same network.
///
/// A datagram arrives at once and in order. As on UDP, it is dropped without a word if it is too
/// large, if nobody is there, or if the receiver's queue is full.
///
/// ```
/// use netcore::Instant;
/// use netcore::transport::{Arrival, MemoryNetwork, Peer, Transport};
///
/// let network = MemoryNetwork::new();
/// let (mut server, mut client) = (network.server(), network.client());
/// client.send(Instant::ZERO, Peer::Server, b"hello");
/// let expected = Arrival::Datagram { from: client.identity(), bytes: b"hello" };
/// assert_eq!(server.receive(Instant::ZERO)?, Some(expected));
/// # Ok::<(), netcore::transport::TransportError>(())
/// ```
#[derive(Clone)]
pub struct MemoryNetwork {
    description: Description,
    switchboard: Arc<Mutex<Switchboard>>,
}

impl MemoryNetwork {
    /// A network that describes itself like UDP: 1,200 bytes a datagram, unreliable, unencrypted.
    pub fn new() -> Self {
        Self::with_description(Description::new("memory", 1200))
    }

    /// A network whose endpoints give this description, and keep to its datagram size.
    ///
    /// If it says `reliable`, [`Transport::send_capacity_bytes`] is the room left in the
    /// receiver's queue.
    pub fn with_description(description: Description) -> Self {
        let switchboard = Switchboard {
            inboxes: BTreeMap::new(),
            queue_bytes: DEFAULT_QUEUE_BYTES,
            next_handle: 0,
            next_serial: 0,
        };
        Self { description, switchboard: Arc::new(Mutex::new(switchboard)) }
    }

    /// Sets how much each endpoint's queue holds: 8 MiB by default.
    ///
    /// A datagram counts as its length plus 48 bytes. A queue takes memory only as it fills.
    #[must_use]
    pub fn with_queue_bytes(self, queue_bytes: usize) -> Self {
        self.lock().queue_bytes = queue_bytes;
        self
    }

    /// The server's endpoint. It takes over from any earlier one, which falls silent.
    pub fn server(&self) -> MemoryTransport {
        self.attach(&mut self.lock(), Place::Server)
    }

    /// A client's endpoint, which the server sees as a fresh [`Peer::Handle`].
    pub fn client(&self) -> MemoryTransport {
        let mut switchboard = self.lock();
        loop {
            let place = Place::Client(Peer::Handle(switchboard.next_handle));
            switchboard.next_handle += 1;
            if !switchboard.inboxes.contains_key(&place) {
                return self.attach(&mut switchboard, place);
            }
        }
    }

    /// A client's endpoint, which the server sees as `identity`.
    ///
    /// Like a restarted program on the same port, it starts with an empty queue and takes over
    /// from any earlier endpoint of that identity, which falls silent.
    pub fn client_at(&self, identity: Peer) -> MemoryTransport {
        self.attach(&mut self.lock(), Place::Client(identity))
    }

    fn attach(&self, switchboard: &mut Switchboard, place: Place) -> MemoryTransport {
        let serial = switchboard.next_serial;
        switchboard.next_serial += 1;
        switchboard.inboxes.insert(place, Inbox { serial, ..Inbox::default() });
        let received = Vec::with_capacity(self.description.max_datagram_bytes.min(2048));
        MemoryTransport { network: self.clone(), place, serial, received }
    }

    fn lock(&self) -> MutexGuard<'_, Switchboard> {
        // None of the caller's code runs under the lock, so a panic elsewhere leaves it whole.
        self.switchboard.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for MemoryNetwork {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for MemoryNetwork {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("MemoryNetwork")
            .field("description", &self.description)
            .finish_non_exhaustive()
    }
}

/// One endpoint of a [`MemoryNetwork`]. Dropping it tells nobody.
#[derive(Debug)]
pub struct MemoryTransport {
    network: MemoryNetwork,
    place: Place,
    serial: u64,
    received: Vec<u8>,
}

impl MemoryTransport {
    /// The peer that the other side sees this endpoint as.
    pub fn identity(&self) -> Peer {
        match self.place {
            Place::Server => Peer::Server,
            Place::Client(identity) => identity,
        }
    }

    fn place_of(&self, peer: Peer) -> Option<Place> {
        match self.place {
            Place::Server => Some(Place::Client(peer)),
            Place::Client(_) => (peer == Peer::Server).then_some(Place::Server),
        }
    }
}

impl Transport for MemoryTransport {
    fn description(&self) -> Description {
        self.network.description
    }

    fn receive(&mut self, _now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        let mut switchboard = self.network.lock();
        let from = switchboard
            .own_inbox(self.place, self.serial)
            .and_then(|inbox| inbox.pop(&mut self.received));
        Ok(from.map(|from| Arrival::Datagram { from, bytes: &self.received }))
    }

    fn send(&mut self, _now: Instant, to: Peer, datagram: &[u8]) {
        let Some(place) = self.place_of(to) else { return };
        let mut switchboard = self.network.lock();
        let replaced = switchboard.own_inbox(self.place, self.serial).is_none();
        if replaced || datagram.len() > self.network.description.max_datagram_bytes {
            return;
        }
        let queue_bytes = switchboard.queue_bytes;
        if let Some(inbox) = switchboard.inboxes.get_mut(&place)
            && inbox.room_bytes(queue_bytes).is_some_and(|room| datagram.len() <= room)
        {
            inbox.envelopes.push_back((self.identity(), datagram.len()));
            inbox.contents.extend(datagram);
        }
    }

    fn flush(&mut self, _now: Instant) -> Result<(), TransportError> {
        Ok(())
    }

    fn close(&mut self, _peer: Peer) {}

    fn send_capacity_bytes(&self, peer: Peer) -> usize {
        if !self.network.description.reliable {
            return usize::MAX;
        }
        let switchboard = self.network.lock();
        let inbox = self.place_of(peer).and_then(|place| switchboard.inboxes.get(&place));
        inbox.and_then(|inbox| inbox.room_bytes(switchboard.queue_bytes)).unwrap_or(0)
    }
}

impl Drop for MemoryTransport {
    fn drop(&mut self) {
        let mut switchboard = self.network.lock();
        if switchboard.own_inbox(self.place, self.serial).is_some() {
            switchboard.inboxes.remove(&self.place);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Server,
    Client(Peer),
}

struct Switchboard {
    inboxes: BTreeMap<Place, Inbox>,
    queue_bytes: usize,
    next_handle: u64,
    next_serial: u64,
}

impl Switchboard {
    /// The inbox at `place`, unless a later endpoint has taken the place over.
    fn own_inbox(&mut self, place: Place, serial: u64) -> Option<&mut Inbox> {
        self.inboxes.get_mut(&place).filter(|inbox| inbox.serial == serial)
    }
}

#[derive(Default)]
struct Inbox {
    serial: u64,
    /// The sender and length of each datagram in `contents`.
    envelopes: VecDeque<(Peer, usize)>,
    contents: VecDeque<u8>,
}

impl Inbox {
    /// The longest datagram that still fits, if any does.
    fn room_bytes(&self, queue_bytes: usize) -> Option<usize> {
        queue_bytes.checked_sub(self.contents.len() + (self.envelopes.len() + 1) * ENVELOPE_BYTES)
    }

    fn pop(&mut self, datagram: &mut Vec<u8>) -> Option<Peer> {
        let (from, length) = self.envelopes.pop_front()?;
        let (front, back) = self.contents.as_slices();
        let in_front = length.min(front.len());
        datagram.clear();
        datagram.extend_from_slice(&front[..in_front]);
        datagram.extend_from_slice(&back[..length - in_front]);
        self.contents.drain(..length);
        Some(from)
    }
}
