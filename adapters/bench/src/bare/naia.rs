//! A naia server and client, with a message of bytes on an unordered, unreliable channel.
//!
//! They use the adapter's sockets, because naia's stock client contacts a public address.

use std::time::Duration;

use naia_shared::{
    BandwidthConfig, Channel, ChannelDirection, ChannelMode, ConnectionConfig, Instant, Message,
    Protocol,
};
use netcore_naia::naia_client::{self, Client, ClientConfig, JitterBufferType};
use netcore_naia::naia_server::{self, Server, ServerConfig, UserKey};
use netcore_naia::{ClientSocket, EmptyWorld, ServerSocket};

use crate::ANY_PORT;
use crate::pair::{End, MESSAGE, Pair};

/// The most that naia's client sends in one `send_all_packets`.
const PACKETS_PER_SEND: usize = 6;

#[derive(Channel)]
struct Unreliable;

#[derive(Message)]
struct Payload {
    bytes: Box<[u8]>,
}

fn payload() -> Payload {
    Payload { bytes: MESSAGE.into() }
}

fn protocol() -> Protocol {
    let (direction, mode) = (ChannelDirection::Bidirectional, ChannelMode::UnorderedUnreliable);
    Protocol::builder().add_channel::<Unreliable>(direction, mode).add_message::<Payload>().build()
}

fn uncapped() -> ConnectionConfig {
    let bandwidth = BandwidthConfig { target_bytes_per_sec: u32::MAX };
    ConnectionConfig { bandwidth, ..Default::default() }
}

pub(crate) fn naia() -> crate::Result<Pair> {
    let config = ClientConfig {
        connection: uncapped(),
        send_handshake_interval: Duration::from_millis(50),
        handshake_pings: 1,
        jitter_buffer: JitterBufferType::Bypass,
        ..Default::default()
    };
    let (socket, mut client) = (ServerSocket::bind(ANY_PORT)?, Client::new(config, protocol()));
    client.connect(ClientSocket::connect(socket.local_addr())?);
    let config = ServerConfig { require_auth: false, connection: uncapped(), ..Default::default() };
    let mut server = Server::new(config, protocol());
    server.listen(socket);
    Pair::connect(NaiaServer { naia: server, user: None }, NaiaClient { naia: client, queued: 0 })
}

struct NaiaServer {
    naia: Server<()>,
    user: Option<UserKey>,
}

impl End for NaiaServer {
    fn send(&mut self) -> crate::Result<bool> {
        let Some(user) = self.user else { return Ok(false) };
        self.naia.send_message::<Unreliable, _>(&user, &payload())?;
        Ok(true)
    }

    fn flush(&mut self) -> crate::Result {
        self.naia.send_all_packets(EmptyWorld);
        Ok(())
    }

    fn receive(&mut self) -> crate::Result<usize> {
        let (now, mut total_bytes) = (Instant::now(), 0);
        self.naia.receive_all_packets();
        self.naia.process_all_packets(EmptyWorld, &now);
        self.naia.take_tick_events(&now);
        let mut events = self.naia.take_world_events();
        for (user, message) in events.read::<naia_server::MessageEvent<Unreliable, Payload>>() {
            self.user = Some(user);
            total_bytes += message.bytes.len();
        }
        Ok(total_bytes)
    }
}

struct NaiaClient {
    naia: Client<()>,
    queued: usize,
}

impl End for NaiaClient {
    fn send(&mut self) -> crate::Result<bool> {
        if !self.naia.connection_status().is_connected() {
            return Ok(false);
        }
        if self.queued == PACKETS_PER_SEND {
            self.flush()?;
        }
        self.naia.send_message::<Unreliable, _>(&payload())?;
        self.queued += 1;
        Ok(true)
    }

    fn flush(&mut self) -> crate::Result {
        self.naia.send_all_packets(EmptyWorld);
        self.queued = 0;
        Ok(())
    }

    fn receive(&mut self) -> crate::Result<usize> {
        let now = Instant::now();
        self.naia.receive_all_packets();
        self.naia.take_tick_events(&now);
        self.naia.process_all_packets(EmptyWorld, &now);
        let mut events = self.naia.take_world_events();
        let messages = events.read::<naia_client::MessageEvent<Unreliable, Payload>>();
        Ok(messages.map(|message| message.bytes.len()).sum())
    }
}
