//! The ready-made client: a naia client that carries netcore and nothing else.

use std::fmt::{self, Debug};
use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use naia_client::{Client, ClientConfig, ConnectEvent, JitterBufferType};
use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};

use crate::inbox::{Inbox, Letter};
use crate::plugin::{DESCRIPTION, netcore_alone};
use crate::socket::Failure;
use crate::{ClientSocket, EmptyWorld, NaiaConfig, NaiaError, NetcoreChannel, NetcoreDatagram};

/// The most that naia's client sends in one `send_all_packets`.
pub(crate) const PACKETS_PER_SEND: usize = 6;
/// naia takes each step of its handshake on this beat, and remembers 32 unanswered pings.
const HANDSHAKE_INTERVAL: Duration = Duration::from_millis(50);

/// A client's naia transport. Its only peer is [`Peer::Server`].
///
/// It connects while it is polled, and drops the datagrams that it is given until then. A closed
/// port counts as silence. Closing or dropping it sends what is queued and then naia's disconnect.
pub struct NaiaClient {
    naia: Client<()>,
    addresses: (SocketAddr, SocketAddr),
    failure: Failure,
    inbox: Inbox,
    /// What was last handed out. `None` once the core has had all that naia gave.
    latest: Option<Letter>,
    queued_datagrams: usize,
    has_ended: bool,
}

impl NaiaClient {
    /// Makes a transport to the server at `address`, such as `"localhost:7777"`. It sends nothing yet.
    ///
    /// A host name is resolved here, which may block.
    pub fn connect(address: impl ToSocketAddrs + Debug) -> Result<Self, NaiaError> {
        Self::connect_with(address, NaiaConfig::default())
    }

    /// Like [`connect`](Self::connect), with other settings.
    pub fn connect_with(
        address: impl ToSocketAddrs + Debug,
        config: NaiaConfig,
    ) -> Result<Self, NaiaError> {
        let socket = ClientSocket::connect_with(address, config)?;
        let (addresses, failure) = ((socket.local_addr(), socket.server_addr()), socket.failure());
        let naia_config = ClientConfig {
            connection: config.connection(),
            send_handshake_interval: HANDSHAKE_INTERVAL,
            // netcore keeps its own clock and its own buffer, so naia's need not be good.
            handshake_pings: 1,
            jitter_buffer: JitterBufferType::Bypass,
            ..Default::default()
        };
        let mut naia = Client::new(naia_config, netcore_alone());
        naia.connect(socket);
        let inbox = Inbox::default();
        Ok(Self {
            naia,
            addresses,
            failure,
            inbox,
            latest: None,
            queued_datagrams: 0,
            has_ended: false,
        })
    }

    /// The address that it sends from.
    pub fn local_addr(&self) -> SocketAddr {
        self.addresses.0
    }

    /// The server's address.
    pub fn server_addr(&self) -> SocketAddr {
        self.addresses.1
    }

    /// Whether naia's own connection is up, so that datagrams are sent.
    pub fn is_connected(&self) -> bool {
        !self.has_ended && self.naia.connection_status().is_connected()
    }

    fn read(&mut self) {
        let now = naia_shared::Instant::now();
        self.naia.receive_all_packets();
        // This is where naia unpacks what it has received.
        self.naia.take_tick_events(&now);
        self.naia.process_all_packets(EmptyWorld, &now);
        let mut events = self.naia.take_world_events();
        self.inbox.take_from_client(&mut events);
        if self.naia.connection_status().is_disconnected() {
            self.has_ended = true;
            self.inbox.push_closed(Peer::Server);
        } else if events.has::<ConnectEvent>() {
            // A connection's first send only starts its bandwidth clock.
            self.write();
        }
    }

    fn write(&mut self) {
        if !self.has_ended {
            self.naia.send_all_packets(EmptyWorld);
            self.queued_datagrams = 0;
        }
    }
}

impl Transport for NaiaClient {
    fn description(&self) -> Description {
        DESCRIPTION
    }

    fn receive(&mut self, _now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        if self.latest.is_none() && !self.has_ended {
            self.failure.check()?;
            self.read();
        }
        self.latest = self.inbox.pop();
        Ok(self.latest.as_ref().map(Letter::arrival))
    }

    fn send(&mut self, _now: Instant, to: Peer, datagram: &[u8]) {
        if self.queued_datagrams == PACKETS_PER_SEND {
            self.write();
        }
        // Before it has connected, naia would keep every message without limit.
        if to == Peer::Server
            && self.is_connected()
            && let Some(message) = NetcoreDatagram::new(datagram)
            && self.naia.send_message::<NetcoreChannel, _>(&message).is_ok()
        {
            self.queued_datagrams += 1;
        }
    }

    fn flush(&mut self, _now: Instant) -> Result<(), TransportError> {
        self.write();
        Ok(())
    }

    fn close(&mut self, peer: Peer) {
        if peer == Peer::Server {
            if self.is_connected() {
                self.write();
                self.naia.disconnect();
            }
            self.has_ended = true;
        }
    }
}

impl Drop for NaiaClient {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.close(Peer::Server);
        }
    }
}

impl Debug for NaiaClient {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("NaiaClient").field(&self.server_addr()).finish()
    }
}
