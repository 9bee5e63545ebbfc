//! What has arrived, until `receive` hands it out.

use std::collections::VecDeque;

use bytes::BytesMut;
use netcore::transport::{Arrival, Peer};

/// It is emptied before another packet is read, which keeps it small.
#[derive(Default)]
pub(crate) struct Inbox {
    /// `None` stands for the end of a connection.
    arrivals: VecDeque<(Peer, Option<BytesMut>)>,
    lent: BytesMut,
    pub(crate) received_datagrams: u64,
}

impl Inbox {
    pub(crate) fn is_empty(&self) -> bool {
        self.arrivals.is_empty()
    }

    pub(crate) fn push_datagram(&mut self, from: Peer, datagram: BytesMut) {
        self.arrivals.push_back((from, Some(datagram)));
    }

    pub(crate) fn push_closed(&mut self, peer: Peer) {
        self.arrivals.push_back((peer, None));
    }

    pub(crate) fn discard(&mut self, peer: Peer) {
        self.arrivals.retain(|(from, _)| *from != peer);
    }

    pub(crate) fn pop(&mut self) -> Option<Arrival<'_>> {
        let (from, datagram) = self.arrivals.pop_front()?;
        let Some(datagram) = datagram else { return Some(Arrival::Closed(from)) };
        self.lent = datagram;
        self.received_datagrams += 1;
        Some(Arrival::Datagram { from, bytes: &self.lent })
    }
}
