//! The game's own laminar packets, on the adapter's socket.

use std::collections::{HashMap, VecDeque};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use laminar::{
    Config, Connection, ConnectionMessenger, DeliveryGuarantee, OrderingGuarantee, Packet,
    SocketEvent, VirtualConnection,
};
use netcore_socket::PlainSocket;

use crate::codec::{HEADER, Messenger, is_laminar, is_netcore};
use crate::{GameSendError, LaminarConfig};

const SEQUENCING_HEADER_BYTES: usize = 3;

/// Sends and receives the game's own laminar packets, as a `laminar::Socket` would.
///
/// It has a real laminar connection for each peer, up to
/// [`with_game_connections`](LaminarConfig::with_game_connections). Packets from further peers are
/// skipped. Strangers that the game has not answered hold at most laminar's
/// `max_unestablished_connections`, and give way to a peer that the game writes to.
///
/// While `socket_event_buffer_size` events wait for [`recv`](Self::recv), packets are skipped
/// before laminar can acknowledge them. Connections time out on the real clock, and have no tie to
/// netcore's own. The [crate's page](crate) has an example.
#[derive(Debug)]
pub struct GameTraffic {
    connections: HashMap<SocketAddr, Link>,
    max_connections: usize,
    outlet: Outlet,
}

#[derive(Debug)]
struct Link {
    connection: VirtualConnection,
    /// The game has written to this peer.
    wanted: bool,
}

#[derive(Debug)]
struct Outlet {
    socket: Arc<PlainSocket>,
    config: Config,
    events: VecDeque<SocketEvent>,
}

impl Outlet {
    fn messenger(&mut self) -> impl ConnectionMessenger<SocketEvent> {
        let Self { socket, config, events } = self;
        Messenger {
            config,
            on_packet: |to, bytes: &[u8]| _ = socket.send(to, bytes),
            on_event: |event| events.push_back(event),
        }
    }

    fn open(&self, peer: SocketAddr) -> Link {
        let connection = VirtualConnection::new(peer, &self.config, Instant::now());
        Link { connection, wanted: false }
    }
}

impl GameTraffic {
    /// Sends a packet at once, with the guarantees that it asks for.
    pub fn send(&mut self, packet: Packet) -> Result<(), GameSendError> {
        let (peer, bytes, max_bytes) =
            (packet.addr(), packet.payload().len(), self.max_payload_bytes(&packet));
        if is_netcore(&packet) {
            return Err(GameSendError::BeginsWithTag);
        }
        if bytes > max_bytes {
            return Err(GameSendError::TooLong { bytes, max_bytes });
        }
        if !self.connections.contains_key(&peer) && self.is_full() {
            let oldest = self.strangers().min_by_key(|stranger| stranger.last_heard);
            let oldest = oldest.ok_or(GameSendError::NoConnectionLeft(self.max_connections))?;
            self.forget(oldest.remote_address);
        }
        let link = self.connections.entry(peer).or_insert_with(|| self.outlet.open(peer));
        link.wanted = true;
        link.connection.process_event(&mut self.outlet.messenger(), packet, Instant::now());
        Ok(())
    }

    /// The next of laminar's events. They gather while the service receives and flushes.
    pub fn recv(&mut self) -> Option<SocketEvent> {
        self.outlet.events.pop_front()
    }

    /// Drops a peer's laminar connection without an event, and returns whether there was one.
    ///
    /// Call it when a peer leaves, so that it can start afresh from the same port.
    pub fn forget(&mut self, peer: SocketAddr) -> bool {
        self.connections.remove(&peer).is_some()
    }

    /// The peers that have a laminar connection, in no order.
    pub fn peers(&self) -> impl Iterator<Item = SocketAddr> {
        self.connections.keys().copied()
    }

    pub(crate) fn new(socket: Arc<PlainSocket>, config: LaminarConfig) -> Self {
        let outlet = Outlet { socket, config: config.laminar, events: VecDeque::new() };
        Self { connections: HashMap::new(), max_connections: config.game_connections, outlet }
    }

    pub(crate) fn take_in(&mut self, from: SocketAddr, bytes: &[u8]) {
        let Outlet { config, events, .. } = &self.outlet;
        if !is_laminar(bytes) || events.len() >= config.socket_event_buffer_size {
            return;
        }
        let max_strangers = config.max_unestablished_connections.into();
        if !self.connections.contains_key(&from)
            && (self.is_full() || self.strangers().count() >= max_strangers)
        {
            return;
        }
        let link = self.connections.entry(from).or_insert_with(|| self.outlet.open(from));
        link.connection.process_packet(&mut self.outlet.messenger(), bytes, Instant::now());
    }

    /// netcore's packets keep a connection alive, as they do on a stock socket at the other end.
    pub(crate) fn heard_from(&mut self, peer: SocketAddr) {
        if let Some(link) = self.connections.get_mut(&peer) {
            link.connection.last_heard = Instant::now();
        }
    }

    /// Resends, sends heartbeats and times connections out.
    pub(crate) fn update(&mut self) {
        let (mut messenger, now) = (self.outlet.messenger(), Instant::now());
        self.connections.retain(|_, Link { connection, .. }| {
            connection.update(&mut messenger, now);
            !connection.should_drop(&mut messenger, now)
        });
    }

    fn is_full(&self) -> bool {
        self.connections.len() >= self.max_connections
    }

    fn strangers(&self) -> impl Iterator<Item = &VirtualConnection> {
        self.connections.values().filter(|link| !link.wanted).map(|link| &link.connection)
    }

    fn max_payload_bytes(&self, packet: &Packet) -> usize {
        let config = &self.outlet.config;
        let unfragmented = config.receive_buffer_max_size.saturating_sub(HEADER.len());
        match (packet.delivery_guarantee(), packet.order_guarantee()) {
            (DeliveryGuarantee::Reliable, _) => {
                config.fragment_size.saturating_mul(config.max_fragments.into()).into()
            }
            (DeliveryGuarantee::Unreliable, OrderingGuarantee::None) => unfragmented,
            (DeliveryGuarantee::Unreliable, _) => {
                unfragmented.saturating_sub(SEQUENCING_HEADER_BYTES)
            }
        }
    }
}
