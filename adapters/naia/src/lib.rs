//! Carries netcore as messages on an unordered, unreliable [naia](naia_shared) channel.
//!
//! Choose it for a game that already runs naia and wants netcore on the same connections. A new game
//! is better served by `netcore-udp`, whose datagrams are three times as large and cost no allocation.
//!
//! | The game has | Use | naia belongs to |
//! |---|---|---|
//! | no naia of its own | [`NaiaServer`], [`NaiaClient`] | the adapter |
//! | a naia server and client | [`NetcorePlugin`], [`ServerBridge`], [`ClientBridge`] | the game |
//!
//! The bridges work over any of naia's sockets. [`ServerSocket`] and [`ClientSocket`] are the UDP
//! sockets of the ready-made pair, and a game may plug them into its own naia.
//!
//! # The ready-made pair
//!
//! ```
//! use netcore::{NetworkService, Protocol, Seed, State};
//! use netcore_naia::{NaiaClient, NaiaServer};
//!
//! let [mut server, mut client] = [Seed::from_system()?, Seed::from_system()?]
//!     .map(|seed| NetworkService::<()>::new(Protocol::new(), seed));
//! let transport = NaiaServer::bind("127.0.0.1:0")?;
//! client.start_client(NaiaClient::connect(transport.local_addr())?, Default::default())?;
//! server.start_server(transport, Default::default())?;
//!
//! let began = std::time::Instant::now();
//! while client.state() == State::Connecting {
//!     let now = began.elapsed().into();
//!     for service in [&mut server, &mut client] {
//!         service.receive(now);
//!         while service.poll(&mut ()).is_some() {}
//!         service.flush(now);
//!     }
//! }
//! assert_eq!(client.state(), State::Connected);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Beside a game's own naia messages
//!
//! Add the plugin to the protocol at both ends, and two calls to the frame. The game keeps its
//! connections: when netcore has finished with a peer, that peer stays connected to naia.
//!
//! ```
//! use netcore::{NetworkService, Seed};
//! use netcore_naia::naia_server::{Server, ServerConfig};
//! use netcore_naia::naia_shared::{Instant, Protocol};
//! use netcore_naia::{EmptyWorld, NetcorePlugin, ServerBridge, ServerSocket};
//!
//! let protocol = Protocol::builder().add_default_channels().add_plugin(NetcorePlugin).build();
//! let mut naia = Server::<()>::new(ServerConfig::default(), protocol);
//! naia.listen(ServerSocket::bind("127.0.0.1:0")?);
//!
//! let bridge = ServerBridge::default();
//! let mut service = NetworkService::<()>::new(netcore::Protocol::new(), Seed::from_system()?);
//! service.start_server(bridge.transport(), Default::default())?;
//!
//! // Each frame, with the game's own world if it has naia entities:
//! # let now = netcore::Instant::ZERO;
//! naia.receive_all_packets();
//! naia.process_all_packets(EmptyWorld, &Instant::now());
//! let mut events = naia.take_world_events();
//! bridge.receive(&naia, &mut events); // Takes netcore's messages and leaves the rest.
//! service.receive(now);
//! while service.poll(&mut ()).is_some() {}
//! service.flush(now);
//! bridge.send(&mut naia);
//! naia.send_all_packets(EmptyWorld);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A client does the same. It should bypass naia's jitter buffer if it can, since that holds every
//! message back for a tick or more and netcore has a buffer of its own.
//!
//! ```
//! use netcore::{NetworkService, Seed};
//! use netcore_naia::naia_client::{Client, ClientConfig, JitterBufferType};
//! use netcore_naia::naia_shared::{Instant, Protocol};
//! use netcore_naia::{ClientBridge, ClientSocket, EmptyWorld, NetcorePlugin};
//!
//! # let server = netcore_naia::ServerSocket::bind("127.0.0.1:0")?;
//! # let server_address = server.local_addr();
//! let protocol = Protocol::builder().add_default_channels().add_plugin(NetcorePlugin).build();
//! let config = ClientConfig { jitter_buffer: JitterBufferType::Bypass, ..Default::default() };
//! let mut naia = Client::<()>::new(config, protocol);
//! naia.connect(ClientSocket::connect(server_address)?);
//!
//! let bridge = ClientBridge::default();
//! let mut service = NetworkService::<()>::new(netcore::Protocol::new(), Seed::from_system()?);
//! service.start_client(bridge.transport(), Default::default())?;
//!
//! // Each frame:
//! # let now = netcore::Instant::ZERO;
//! naia.receive_all_packets();
//! let ticks = naia.take_tick_events(&Instant::now());
//! naia.process_all_packets(EmptyWorld, &Instant::now());
//! let mut events = naia.take_world_events();
//! bridge.receive(&naia, &mut events);
//! service.receive(now);
//! while service.poll(&mut ()).is_some() {}
//! service.flush(now);
//! bridge.send(&mut naia);
//! naia.send_all_packets(EmptyWorld);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Limits
//!
//! - A datagram holds [396 bytes](MAX_DATAGRAM_BYTES), since naia's packets hold 430.
//! - naia allocates for each message. `docs/adapters.md` has the counts.
//! - naia-server depends on the smol runtime, which this crate never starts.
//! - naia's handshake comes before netcore's. The ready-made pair's takes five round trips, the
//!   last three of them on a beat of 50 ms.
//! - naia reads the real clock, so this adapter cannot run on virtual time.
//! - netcore encrypts its own datagrams. The game's naia messages are as safe as its socket.
//! - The two sockets speak only to each other, not to naia's stock ones. They need naia without its
//!   `transport_udp` feature and without compression, both of which change its handshake.
//! - A name with several addresses stands for its first IPv4 one. A server on a machine with
//!   several addresses should bind the one that its clients write to.
//!
//! # Beneath the adapter
//!
//! These are naia 0.25's own faults.
//!
//! - **One malformed datagram can abort a naia server**: it allocates whatever length a packet
//!   claims, and panics on an unknown message kind or a short ping. [`ServerSocket`] lets only
//!   well-formed handshakes and pings through, from an address that has proved itself.
//!   [`NaiaServer`] checks data packets too. A game's own server stays open to any connected client
//!   and to a malformed auth message, and on another socket to anyone. A client trusts its server.
//! - **Its stock UDP client and browser socket contact public addresses**, to learn their own and
//!   for STUN. This crate enables neither, and its sockets write only to their peers.
//! - It sends 64 kB/s on a connection by default, and queues the rest for seconds. A bridge keeps
//!   netcore below a [set rate](ServerBridge::new), and the ready-made pair lifts the cap.
//! - A client sends at most six packets for each `send_all_packets`. A [`ClientBridge`] keeps to
//!   that, and [`NaiaClient`] calls it as often as it takes.
//! - It drops the messages that arrive in the same frame as a disconnect. The two sockets hold the
//!   disconnect back for a frame, so that netcore's goodbye gets through.
//! - It delivers duplicates, which netcore discards. Its reliable channels lose messages after
//!   65,536 packets and panic on one of 16 KiB, so netcore uses none.

mod bridge;
mod client;
mod config;
mod error;
mod inbox;
mod plugin;
mod server;
mod socket;
mod world;

pub use bridge::{BridgeTransport, ClientBridge, ServerBridge};
pub use client::NaiaClient;
pub use config::NaiaConfig;
pub use error::NaiaError;
pub use inbox::{peer_of, user_of};
pub use netcore_socket::SocketError;
pub use plugin::{MAX_DATAGRAM_BYTES, NetcoreChannel, NetcoreDatagram, NetcorePlugin};
pub use server::NaiaServer;
#[doc(hidden)]
pub use socket::parse_for_fuzzing;
pub use socket::{ClientSocket, ServerSocket};
pub use world::EmptyWorld;
pub use {naia_client, naia_server, naia_shared};
