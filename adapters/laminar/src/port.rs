//! What both ends have in common: a socket whose packets are sorted into netcore's and the game's.

use std::fmt;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use laminar::Packet;
use netcore::transport::Description;
use netcore_socket::PlainSocket;

use crate::codec::{Codec, HEADER, TAG, datagram_in};
use crate::config::DATAGRAM_BYTES;
use crate::{GameTraffic, LaminarConfig, LaminarError};

/// A flood of others' packets must not hold the game's frame up.
const MAX_READS_PER_RECEIVE: usize = 4096;

pub(crate) struct Port {
    pub(crate) description: Description,
    pub(crate) game_traffic: GameTraffic,
    socket: Arc<PlainSocket>,
    codec: Codec,
    buffer: Box<[u8]>,
    /// Owns the datagram that was last handed out.
    latest: Option<Packet>,
}

impl Port {
    pub(crate) fn new(socket: PlainSocket, config: LaminarConfig) -> Result<Self, LaminarError> {
        let description = config.description();
        if !DATAGRAM_BYTES.contains(&description.max_datagram_bytes) {
            return Err(LaminarError::DatagramSize(description.max_datagram_bytes));
        }
        let netcore_bytes = HEADER.len() + TAG.len() + DATAGRAM_BYTES.end();
        let longest_bytes = config.laminar.receive_buffer_max_size.clamp(netcore_bytes, 1 << 16);
        let socket = Arc::new(socket);
        Ok(Self {
            description,
            game_traffic: GameTraffic::new(Arc::clone(&socket), config),
            socket,
            codec: Codec::new(),
            // The spare byte shows up a datagram that laminar's own socket would silently cut.
            buffer: vec![0; longest_bytes + 1].into(),
            latest: None,
        })
    }

    pub(crate) fn local_addr(&self) -> SocketAddr {
        self.socket.local_addr()
    }

    /// The next netcore datagram from a welcome address. The game's packets are set aside on the way.
    pub(crate) fn receive(
        &mut self,
        is_welcome: impl Fn(SocketAddr) -> bool,
    ) -> io::Result<Option<(SocketAddr, &[u8])>> {
        for _ in 0..MAX_READS_PER_RECEIVE {
            let Some((bytes, from)) = self.socket.receive(&mut self.buffer)? else { break };
            match self.codec.decode(from, bytes) {
                Some(packet) if is_welcome(from) => {
                    self.game_traffic.heard_from(from);
                    return Ok(Some((from, datagram_in(self.latest.insert(packet)))));
                }
                Some(_) => {}
                None => self.game_traffic.take_in(from, bytes),
            }
        }
        Ok(None)
    }

    pub(crate) fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        if datagram.len() <= self.description.max_datagram_bytes {
            self.codec.encode(to, datagram, |to, bytes| _ = self.socket.send(to, bytes));
        }
    }
}

impl fmt::Debug for Port {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.local_addr().fmt(formatter)
    }
}
