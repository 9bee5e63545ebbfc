//! netcore on a naia server or client that the game owns and drives.
//!
//! The game holds a bridge and the service holds its transport. They share the queues, so a goodbye
//! still goes out after the service has dropped the transport.

mod transport;

use std::hash::Hash;

use naia_client::Client;
use naia_server::Server;
use netcore::transport::Peer;

pub use self::transport::BridgeTransport;
use self::transport::SharedQueues;
use crate::client::PACKETS_PER_SEND;
use crate::{NetcoreChannel, user_of};

/// Three quarters of what naia lets a connection send by default.
const DEFAULT_BYTES_PER_SECOND: u32 = 48_000;

/// Passes netcore's datagrams through the game's `naia_server::Server`.
///
/// Peers are naia's users: see [`peer_of`](crate::peer_of). Up to 16,384 datagrams wait in each
/// direction, and further ones are dropped. The [crate's page](crate) has an example.
#[derive(Clone, Debug)]
pub struct ServerBridge(SharedQueues);

impl ServerBridge {
    /// A bridge that keeps netcore to this rate for each user. The default is 48,000.
    ///
    /// Leave room for the game's own traffic below naia's `target_bytes_per_sec`.
    pub fn new(bytes_per_second: u32) -> Self {
        Self(SharedQueues::new(bytes_per_second, None))
    }

    /// The transport to start the service with. Make a new one for each start, and use one at a time.
    pub fn transport(&self) -> BridgeTransport {
        self.0.transport()
    }

    /// Takes netcore's messages out of `events`, and notices who has left. Call it every frame.
    pub fn receive<E: Copy + Eq + Hash + Send + Sync>(
        &self,
        server: &Server<E>,
        events: &mut naia_server::Events<E>,
    ) {
        let queues = &mut *self.0.lock();
        let peers = &mut queues.peers;
        queues.inbox.take_from_server(events, |peer| _ = peers.entry(peer).or_default());
        queues.close_unless(|peer| user_of(peer).is_some_and(|user| server.user_exists(&user)));
    }

    /// Gives naia what netcore has sent. Call it before `send_all_packets`.
    pub fn send<E: Copy + Eq + Hash + Send + Sync>(&self, server: &mut Server<E>) {
        for (peer, datagram) in self.0.lock().outbox.drain(..) {
            if let Some(user) = user_of(peer) {
                _ = server.send_message::<NetcoreChannel, _>(&user, &datagram);
            }
        }
    }
}

impl Default for ServerBridge {
    fn default() -> Self {
        Self::new(DEFAULT_BYTES_PER_SECOND)
    }
}

/// Passes netcore's datagrams through the game's `naia_client::Client`.
///
/// It drops them while naia is not connected, and tells netcore when naia's attempt or connection
/// has ended. The [crate's page](crate) has an example.
#[derive(Clone, Debug)]
pub struct ClientBridge(SharedQueues);

impl ClientBridge {
    /// A bridge that keeps netcore to this rate, as [`ServerBridge::new`] does.
    pub fn new(bytes_per_second: u32) -> Self {
        // The core may overshoot by a datagram, and the game needs a packet too.
        Self(SharedQueues::new(bytes_per_second, Some(PACKETS_PER_SEND - 2)))
    }

    /// The transport to start the service with. Make a new one for each start, and use one at a time.
    pub fn transport(&self) -> BridgeTransport {
        self.0.transport()
    }

    /// Takes netcore's messages out of `events`, and notices a disconnect. Call it every frame.
    pub fn receive<E: Copy + Eq + Hash + Send + Sync>(
        &self,
        client: &Client<E>,
        events: &mut naia_client::Events<E>,
    ) {
        let mut queues = self.0.lock();
        queues.inbox.take_from_client(events);
        if client.connection_status().is_disconnected() {
            queues.close_unless(|_| false);
        } else {
            queues.peers.entry(Peer::Server).or_default();
        }
    }

    /// Gives naia what netcore has sent. Call it before `send_all_packets`.
    pub fn send<E: Copy + Eq + Hash + Send + Sync>(&self, client: &mut Client<E>) {
        let is_connected = client.connection_status().is_connected();
        for (_, datagram) in self.0.lock().outbox.drain(..).filter(|_| is_connected) {
            _ = client.send_message::<NetcoreChannel, _>(&datagram);
        }
    }
}

impl Default for ClientBridge {
    fn default() -> Self {
        Self::new(DEFAULT_BYTES_PER_SECOND)
    }
}
