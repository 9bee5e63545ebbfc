//! Records what a server receives, so that it can run again with no client on the machine.

use std::collections::VecDeque;

use netcore::transport::{Arrival, Description, MemoryTransport, Peer, TransportError};
use netcore::{Instant, Transport};

pub type Recording = VecDeque<(Instant, Peer, Vec<u8>)>;

pub struct Tape {
    inner: MemoryTransport,
    pub recording: Recording,
    is_playing: bool,
    /// The last datagram played, or the last one sent, as a socket would have to copy it.
    datagram: Vec<u8>,
}

impl Tape {
    /// Plays the recording, or without one makes one.
    pub fn new(inner: MemoryTransport, recording: Option<Recording>) -> Self {
        let is_playing = recording.is_some();
        Self { inner, recording: recording.unwrap_or_default(), is_playing, datagram: Vec::new() }
    }
}

impl Transport for Tape {
    fn description(&self) -> Description {
        self.inner.description()
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        if self.is_playing {
            let Some((_, from, bytes)) = self.recording.pop_front_if(|(at, ..)| *at <= now) else {
                return Ok(None);
            };
            self.datagram.clone_from(&bytes);
            return Ok(Some(Arrival::Datagram { from, bytes: &self.datagram }));
        }
        let arrival = self.inner.receive(now)?;
        if let Some(Arrival::Datagram { from, bytes }) = arrival {
            self.recording.push_back((now, from, bytes.to_vec()));
        }
        Ok(arrival)
    }

    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
        if self.is_playing {
            datagram.clone_into(&mut self.datagram)
        } else {
            self.inner.send(now, to, datagram)
        }
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        self.inner.flush(now)
    }

    fn close(&mut self, _: Peer) {}
}
