//! A transport that shows a test every datagram, and takes more from it.

use netcore::transport::{Arrival, Description, MemoryTransport, Peer, TransportError};
use netcore::{Instant, Transport};

pub(crate) struct Tap {
    pub inner: MemoryTransport,
    pub sent: Vec<Vec<u8>>,
    pub received: Vec<Vec<u8>>,
    /// Handed to the core next, as if from the server.
    pub forged: Vec<Vec<u8>>,
    pub closed: Vec<Peer>,
    pub capacity_bytes: usize,
    pub broken: bool,
    /// Reported next as closed.
    pub hang_up: Option<Peer>,
    /// Whether what is sent is only noted.
    pub is_muted: bool,
}

impl Tap {
    pub(crate) fn new(inner: MemoryTransport) -> Self {
        let (sent, received, forged, closed, broken, hang_up, is_muted) = Default::default();
        Self {
            inner,
            sent,
            received,
            forged,
            closed,
            capacity_bytes: usize::MAX,
            broken,
            hang_up,
            is_muted,
        }
    }
}

impl Transport for Tap {
    fn description(&self) -> Description {
        self.inner.description()
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        if self.broken {
            return Err(TransportError::new("the cable is cut"));
        }
        if let Some(peer) = self.hang_up.take() {
            return Ok(Some(Arrival::Closed(peer)));
        }
        if !self.forged.is_empty() {
            self.received.push(self.forged.remove(0));
            return Ok(self
                .received
                .last()
                .map(|bytes| Arrival::Datagram { from: Peer::Server, bytes }));
        }
        let arrival = self.inner.receive(now)?;
        if let Some(Arrival::Datagram { bytes, .. }) = arrival {
            self.received.push(bytes.to_vec());
        }
        Ok(arrival)
    }

    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
        self.sent.push(datagram.to_vec());
        if !self.is_muted {
            self.inner.send(now, to, datagram);
        }
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        self.inner.flush(now)
    }

    fn close(&mut self, peer: Peer) {
        self.closed.push(peer);
    }

    fn send_capacity_bytes(&self, _: Peer) -> usize {
        self.capacity_bytes
    }
}

pub(crate) fn next_datagram(link: &mut MemoryTransport) -> Option<Vec<u8>> {
    match link.receive(Instant::ZERO).unwrap()? {
        Arrival::Datagram { bytes, .. } => Some(bytes.to_vec()),
        other => panic!("{other:?}"),
    }
}

/// Takes all that has arrived.
pub(crate) fn drain(link: &mut MemoryTransport) -> Vec<Vec<u8>> {
    std::iter::from_fn(|| next_datagram(link)).collect()
}

pub(crate) fn tap(node: &mut crate::rig::Node) -> &mut Tap {
    node.transport_mut().unwrap()
}
