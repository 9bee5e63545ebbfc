//! The core's view of a `Link`, which `ts/link` makes from a data channel or a WebSocket.

use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};
use wasm_bindgen::prelude::*;

/// What `take` returns when the link has closed. Any other negative number means "nothing yet".
const CLOSED: i32 = -2;

#[wasm_bindgen]
extern "C" {
    pub type Link;

    #[wasm_bindgen(method, getter)]
    fn description(this: &Link) -> LinkDescription;
    #[wasm_bindgen(method)]
    fn take(this: &Link, into: &mut [u8]) -> i32;
    #[wasm_bindgen(method)]
    fn send(this: &Link, datagram: &[u8]);
    #[wasm_bindgen(method, js_name = capacityBytes)]
    fn capacity_bytes(this: &Link) -> usize;

    type LinkDescription;

    #[wasm_bindgen(method, getter)]
    fn name(this: &LinkDescription) -> String;
    #[wasm_bindgen(method, getter, js_name = maxDatagramBytes)]
    fn max_datagram_bytes(this: &LinkDescription) -> usize;
    #[wasm_bindgen(method, getter, js_name = isEncrypted)]
    fn is_encrypted(this: &LinkDescription) -> bool;
}

pub(crate) struct LinkTransport {
    link: Link,
    description: Description,
    datagram: Vec<u8>,
    is_closed: bool,
}

impl LinkTransport {
    pub(crate) fn new(link: Link) -> Self {
        let given = link.description();
        let is_stream = given.name() == "websocket";
        let name = if is_stream { "websocket" } else { "webrtc" };
        let description = Description::new(name, given.max_datagram_bytes())
            .with_reliable(is_stream)
            .with_encrypted(given.is_encrypted());
        let datagram = vec![0; description.max_datagram_bytes];
        Self { link, description, datagram, is_closed: false }
    }
}

impl Transport for LinkTransport {
    fn description(&self) -> Description {
        self.description
    }

    fn receive(&mut self, _: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        let taken = self.link.take(&mut self.datagram);
        if taken == CLOSED && !std::mem::replace(&mut self.is_closed, true) {
            return Ok(Some(Arrival::Closed(Peer::Server)));
        }
        let bytes = usize::try_from(taken).ok().map(|length| &self.datagram[..length]);
        Ok(bytes.map(|bytes| Arrival::Datagram { from: Peer::Server, bytes }))
    }

    fn send(&mut self, _: Instant, _: Peer, datagram: &[u8]) {
        self.link.send(datagram);
    }

    fn flush(&mut self, _: Instant) -> Result<(), TransportError> {
        Ok(())
    }

    /// The link's owner closes it, once the service has stopped.
    fn close(&mut self, _: Peer) {}

    fn send_capacity_bytes(&self, _: Peer) -> usize {
        self.link.capacity_bytes()
    }
}
