//! A server and its clients on real sockets, with a virtual clock.

use std::net::SocketAddr;
use std::time::Duration;

use netcore::Instant;
use netcore::transport::{Arrival, Peer, Transport};
use netcore_webrtc::{WebRtcClient, WebRtcConfig, WebRtcServer};

const FRAME: Duration = Duration::from_millis(2);
const MAX_FRAMES: usize = 15_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Seen {
    Datagram(Peer, Vec<u8>),
    Closed(Peer),
    Error(String),
}

pub(crate) struct End<T> {
    pub(crate) transport: T,
    pub(crate) seen: Vec<Seen>,
}

impl<T: Transport> End<T> {
    pub(crate) fn new(transport: T) -> Self {
        Self { transport, seen: Vec::new() }
    }

    pub(crate) fn poll(&mut self, now: Instant) {
        while let Some(arrival) = self.transport.receive(now).transpose() {
            self.seen.push(match arrival {
                Ok(Arrival::Datagram { from, bytes }) => Seen::Datagram(from, bytes.to_vec()),
                Ok(Arrival::Closed(peer)) => Seen::Closed(peer),
                Ok(other) => panic!("{other:?} arrived"),
                Err(error) => Seen::Error(error.to_string()),
            });
        }
        if let Err(error) = self.transport.flush(now) {
            self.seen.push(Seen::Error(error.to_string()));
        }
    }
}

pub(crate) struct Rig {
    pub(crate) server: End<WebRtcServer>,
    pub(crate) clients: Vec<End<WebRtcClient>>,
    pub(crate) now: Instant,
}

impl Rig {
    pub(crate) fn new(config: WebRtcConfig) -> Self {
        Self::at("127.0.0.1:0", config)
    }

    pub(crate) fn at(address: &str, config: WebRtcConfig) -> Self {
        let server = End::new(WebRtcServer::bind_with(address, config).unwrap());
        let mut rig = Self { server, clients: Vec::new(), now: Instant::ZERO };
        rig.frame();
        rig
    }

    /// With one client, and the server's name for it.
    pub(crate) fn pair(config: WebRtcConfig) -> (Self, Peer) {
        let mut rig = Self::new(config);
        let peer = rig.join();
        (rig, peer)
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.server.transport.signalling_addr().unwrap()
    }

    pub(crate) fn frame(&mut self) {
        self.now += FRAME;
        self.clients.iter_mut().for_each(|client| client.poll(self.now));
        self.server.poll(self.now);
    }

    pub(crate) fn skip(&mut self, duration: Duration) {
        self.now += duration;
        self.frame();
    }

    #[track_caller]
    pub(crate) fn until(&mut self, mut holds: impl FnMut(&mut Self) -> bool) {
        for _ in 0..MAX_FRAMES {
            if holds(self) {
                return;
            }
            self.frame();
            std::thread::sleep(Duration::from_micros(300));
        }
        panic!("waited in vain; the server saw {:?}", self.server.seen);
    }

    pub(crate) fn join(&mut self) -> Peer {
        self.admit(WebRtcClient::connect(self.address()).unwrap())
    }

    /// Adds the client, and waits until a datagram has crossed each way.
    pub(crate) fn admit(&mut self, client: WebRtcClient) -> Peer {
        let index = self.clients.len();
        self.clients.push(End::new(client));
        self.until(|rig| rig.clients[index].transport.is_open());
        self.round_trip(index)
    }

    pub(crate) fn round_trip(&mut self, client: usize) -> Peer {
        self.clients[client].transport.send(self.now, Peer::Server, b"ping");
        let Seen::Datagram(peer, ping) = self.next_at_server() else { panic!("no datagram came") };
        assert_eq!(ping, b"ping");
        self.server.transport.send(self.now, peer, b"pong");
        assert_eq!(self.next_at_client(client), Seen::Datagram(Peer::Server, b"pong".to_vec()));
        peer
    }

    #[track_caller]
    pub(crate) fn next_at_server(&mut self) -> Seen {
        self.until(|rig| !rig.server.seen.is_empty());
        self.server.seen.remove(0)
    }

    #[track_caller]
    pub(crate) fn next_at_client(&mut self, client: usize) -> Seen {
        self.until(|rig| !rig.clients[client].seen.is_empty());
        self.clients[client].seen.remove(0)
    }

    /// How a client that cannot connect ends.
    pub(crate) fn fate_of(&mut self, client: WebRtcClient) -> Seen {
        self.clients.push(End::new(client));
        self.next_at_client(self.clients.len() - 1)
    }
}

pub(crate) fn config() -> WebRtcConfig {
    WebRtcConfig::default()
}

pub(crate) fn new_offer() -> String {
    WebRtcClient::offer(config()).unwrap().1
}

/// The rest of the first line that starts with `prefix`.
pub(crate) fn field<'a>(text: &'a str, prefix: &str) -> &'a str {
    let found = text.lines().find_map(|line| line.strip_prefix(prefix));
    found.unwrap_or_else(|| panic!("no {prefix:?} in {text:?}"))
}
