//! A game that runs naia itself, with its own message and login, and netcore bridged in.

use std::net::SocketAddr;
use std::time::Duration;

use naia_client::{Client, ClientConfig, JitterBufferType};
use naia_server::{AuthEvent, Server, ServerConfig};
use naia_shared::default_channels::OrderedReliableChannel;
use naia_shared::{BandwidthConfig, ConnectionConfig, Message, Protocol};
use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};
use netcore_naia::{
    BridgeTransport, ClientBridge, ClientSocket, EmptyWorld, NaiaConfig, NetcorePlugin,
    ServerBridge, ServerSocket,
};

#[derive(Message)]
pub(crate) struct Chat {
    pub(crate) text: String,
}

fn protocol() -> Protocol {
    Protocol::builder()
        .add_default_channels()
        .add_message::<Chat>()
        .add_plugin(NetcorePlugin)
        .build()
}

fn uncapped() -> ConnectionConfig {
    let bandwidth = BandwidthConfig { target_bytes_per_sec: u32::MAX };
    ConnectionConfig { bandwidth, ..Default::default() }
}

/// Lets in those who know the password, and echoes their chat in capitals.
pub(crate) struct GameServer {
    pub(crate) address: SocketAddr,
    pub(crate) naia: Server<()>,
    bridge: ServerBridge,
    transport: BridgeTransport,
}

impl GameServer {
    pub(crate) fn new(bytes_per_second: u32) -> Self {
        let socket = ServerSocket::bind("127.0.0.1:0").unwrap();
        let (address, bridge) = (socket.local_addr(), ServerBridge::new(bytes_per_second));
        let config = ServerConfig { connection: uncapped(), ..Default::default() };
        let mut naia = Server::new(config, protocol());
        naia.listen(socket);
        Self { address, naia, transport: bridge.transport(), bridge }
    }

    fn run_naia(&mut self) {
        self.bridge.send(&mut self.naia);
        self.naia.send_all_packets(EmptyWorld);
        self.naia.receive_all_packets();
        self.naia.process_all_packets(EmptyWorld, &naia_shared::Instant::now());
        self.naia.take_tick_events(&naia_shared::Instant::now());
        let mut events = self.naia.take_world_events();
        self.bridge.receive(&self.naia, &mut events);
        for (user, password) in events.read::<AuthEvent<Chat>>() {
            match password.text.as_str() {
                "sesame" => self.naia.accept_connection(&user),
                _ => self.naia.reject_connection(&user),
            }
        }
        for (user, chat) in events.read::<naia_server::MessageEvent<OrderedReliableChannel, Chat>>()
        {
            let echo = Chat { text: chat.text.to_uppercase() };
            self.naia.send_message::<OrderedReliableChannel, _>(&user, &echo).unwrap();
        }
    }
}

pub(crate) struct GameClient {
    pub(crate) address: SocketAddr,
    pub(crate) naia: Client<()>,
    pub(crate) chat: Vec<String>,
    bridge: ClientBridge,
    transport: BridgeTransport,
}

impl GameClient {
    pub(crate) fn new(server: SocketAddr, from: Option<SocketAddr>, password: &str) -> Self {
        let config = from.into_iter().fold(NaiaConfig::default(), NaiaConfig::with_client_address);
        let socket = ClientSocket::connect_with(server, config).unwrap();
        let (address, bridge) = (socket.local_addr(), ClientBridge::new(4_000_000));
        let config = ClientConfig {
            connection: uncapped(),
            send_handshake_interval: Duration::from_millis(5),
            handshake_pings: 2,
            jitter_buffer: JitterBufferType::Bypass,
            ..Default::default()
        };
        let mut naia = Client::new(config, protocol());
        naia.auth(Chat { text: password.into() });
        naia.connect(socket);
        Self { address, naia, chat: Vec::new(), transport: bridge.transport(), bridge }
    }

    fn run_naia(&mut self) {
        self.bridge.send(&mut self.naia);
        self.naia.send_all_packets(EmptyWorld);
        self.naia.receive_all_packets();
        self.naia.take_tick_events(&naia_shared::Instant::now());
        self.naia.process_all_packets(EmptyWorld, &naia_shared::Instant::now());
        let mut events = self.naia.take_world_events();
        self.bridge.receive(&self.naia, &mut events);
        let chat = events.read::<naia_client::MessageEvent<OrderedReliableChannel, Chat>>();
        self.chat.extend(chat.map(|chat| chat.text));
    }
}

/// naia's connection is the game's to end.
impl Drop for GameClient {
    fn drop(&mut self) {
        if self.naia.connection_status().is_connected() {
            self.bridge.send(&mut self.naia);
            self.naia.send_all_packets(EmptyWorld);
            self.naia.disconnect();
        }
    }
}

/// Makes a game a transport that runs naia's frame in each flush, so that one loop drives both.
macro_rules! transport {
    ($($game:ty),*) => {$(
        impl Transport for $game {
            fn description(&self) -> Description {
                self.transport.description()
            }

            fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
                self.transport.receive(now)
            }

            fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
                self.transport.send(now, to, datagram);
            }

            fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
                self.run_naia();
                self.transport.flush(now)
            }

            fn close(&mut self, peer: Peer) {
                self.transport.close(peer);
            }

            fn send_capacity_bytes(&self, peer: Peer) -> usize {
                self.transport.send_capacity_bytes(peer)
            }
        }
    )*};
}

transport!(GameServer, GameClient);
