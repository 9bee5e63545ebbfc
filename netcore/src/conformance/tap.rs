//! Sits between the link simulator and the transport under test.

use crate::time::Instant;
use crate::transport::{Arrival, Description, Peer, Transport, TransportError};

/// Tells the transport the harness's time, so that the core's clock may run ahead of it.
pub(super) struct Tap<T> {
    /// A check takes it away to end a peer without a word.
    pub(super) transport: Option<T>,
    pub(super) now: Instant,
    /// While this is `Some`, it gains a copy of each datagram that is sent.
    pub(super) captured: Option<Vec<Vec<u8>>>,
    description: Description,
}

impl<T: Transport> Tap<T> {
    pub(super) fn new(transport: T, now: Instant) -> Self {
        let description = transport.description();
        Self { transport: Some(transport), now, captured: None, description }
    }
}

impl<T: Transport> Transport for Tap<T> {
    fn description(&self) -> Description {
        self.description
    }

    fn receive(&mut self, _now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        self.transport.as_mut().map_or(Ok(None), |transport| transport.receive(self.now))
    }

    fn send(&mut self, _now: Instant, to: Peer, datagram: &[u8]) {
        if let Some(captured) = &mut self.captured {
            captured.push(datagram.to_vec());
        }
        if let Some(transport) = &mut self.transport {
            transport.send(self.now, to, datagram);
        }
    }

    fn flush(&mut self, _now: Instant) -> Result<(), TransportError> {
        self.transport.as_mut().map_or(Ok(()), |transport| transport.flush(self.now))
    }

    fn close(&mut self, peer: Peer) {
        if let Some(transport) = &mut self.transport {
            transport.close(peer);
        }
    }

    fn send_capacity_bytes(&self, peer: Peer) -> usize {
        self.transport.as_ref().map_or(0, |transport| transport.send_capacity_bytes(peer))
    }
}
