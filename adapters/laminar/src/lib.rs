//! Carries netcore in [laminar]'s packets, with no thread and no async runtime.
//!
//! Choose it for a game that already speaks laminar and wants netcore on the same port. A new game
//! is better served by `netcore-udp`, which batches its system calls and never allocates.
//!
//! | The game has | Use | The socket belongs to |
//! |---|---|---|
//! | no laminar traffic of its own | [`LaminarServer`], [`LaminarClient`] | the adapter |
//! | laminar traffic, and can give up its `Socket` | the same, with [`GameTraffic`] | the adapter |
//! | a `laminar::Socket` that it must keep | [`LaminarBridge`] | the game |
//!
//! All three speak one format, so the two ends choose freely.
//!
//! # netcore alone
//!
//! ```
//! use netcore::{NetworkService, Protocol, Seed, State};
//! use netcore_laminar::{LaminarClient, LaminarServer};
//!
//! let transport = LaminarServer::bind("127.0.0.1:0")?;
//! let mut client = NetworkService::<()>::new(Protocol::new(), Seed::from_system()?);
//! client.start_client(LaminarClient::connect(transport.local_addr())?, Default::default())?;
//! let mut server = NetworkService::<()>::new(Protocol::new(), Seed::from_system()?);
//! server.start_server(transport, Default::default())?;
//!
//! let began = std::time::Instant::now();
//! while client.state() == State::Connecting {
//!     for service in [&mut client, &mut server] {
//!         service.receive(began.elapsed().into());
//!         while service.poll(&mut ()).is_some() {}
//!         service.flush(began.elapsed().into());
//!     }
//! }
//! assert_eq!(client.state(), State::Connected);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # The game's own packets on the adapter's socket
//!
//! [`GameTraffic`] has the `send` and `recv` of a `laminar::Socket`, and the service's frame takes
//! the place of `manual_poll`. The other end may be a stock socket that knows nothing of netcore.
//!
//! ```
//! use netcore::{NetworkService, Protocol, Seed};
//! use netcore_laminar::laminar::{Packet, Socket, SocketEvent};
//! use netcore_laminar::{LaminarConfig, LaminarServer};
//!
//! let config = LaminarConfig::default().with_game_connections(16);
//! let transport = LaminarServer::bind_with("127.0.0.1:0", config)?;
//! let mut old_client = Socket::bind("127.0.0.1:0")?;
//! old_client.send(Packet::reliable_unordered(transport.local_addr(), b"hello".to_vec()))?;
//! old_client.manual_poll(std::time::Instant::now());
//!
//! let mut server = NetworkService::<()>::new(Protocol::new(), Seed::from_system()?);
//! server.start_server(transport, Default::default())?;
//! let began = std::time::Instant::now();
//! loop {
//!     server.receive(began.elapsed().into());
//!     let traffic = server.transport_mut::<LaminarServer>().ok_or("stopped")?.game_traffic();
//!     if let Some(SocketEvent::Packet(packet)) = traffic.recv() {
//!         assert_eq!(packet.payload(), b"hello");
//!         break traffic.send(Packet::reliable_unordered(packet.addr(), b"welcome".to_vec()))?;
//!     }
//!     server.flush(began.elapsed().into());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # netcore on the game's socket
//!
//! The game polls its socket as before, on any thread, and shows each event to the bridge first.
//!
//! ```
//! use netcore::{NetworkService, Protocol, Seed};
//! use netcore_laminar::LaminarBridge;
//! use netcore_laminar::laminar::Socket;
//!
//! let mut socket = Socket::bind("127.0.0.1:0")?;
//! let bridge = LaminarBridge::server(socket.get_packet_sender());
//! let mut server = NetworkService::<()>::new(Protocol::new(), Seed::from_system()?);
//! server.start_server(bridge.transport(), Default::default())?;
//!
//! // Each frame:
//! # let now = netcore::Instant::ZERO;
//! socket.manual_poll(std::time::Instant::now());
//! while let Some(event) = socket.recv() {
//!     if let Some(own) = bridge.filter(event) {
//!         println!("the game's own: {own:?}");
//!     }
//! }
//! server.receive(now);
//! while server.poll(&mut ()).is_some() {}
//! server.flush(now);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Limits
//!
//! - A datagram holds 1,191 bytes by default and at most 1,443, with 9 bytes of headers on top.
//! - laminar allocates for each packet. `docs/adapters.md` has the counts.
//! - netcore encrypts its own datagrams. The game's laminar packets travel in the clear.
//! - One laminar connection takes 1.9 MB. The adapter has a single one for all of netcore's peers,
//!   and keeps nothing for any address. So its memory stays under 2 MB whoever writes to it, and a
//!   client can come back from the same port at once.
//! - Each [game connection](LaminarConfig::with_game_connections) adds 2 MB at most, besides the
//!   packets that laminar holds in it for ordering and resending.
//! - An unreliable, unordered packet of the game's must not begin with [`TAG`].
//! - A name with several addresses stands for its first IPv4 one. A server on a machine with
//!   several addresses should bind the one that its clients write to.
//!
//! # Beneath the adapter
//!
//! netcore uses only laminar's unreliable, unordered packets, and brings its own reliability. The
//! game's packets get laminar 0.5's, faults included:
//!
//! - It has no resend timer, so a lost last packet never arrives. It delivers duplicates, and drops
//!   a connection with 513 unanswered reliable packets.
//! - It joins fragments in the order of their arrival, which corrupts a reliable packet of more than
//!   1,024 bytes on a link that reorders.
//! - It has no handshake, so a peer that restarts on its old port meets its old ordering state
//!   until that times out. [`GameTraffic::forget`] clears it.
//! - It keeps every ordered packet that comes before its turn, however many a peer sends.
//! - A stock `Socket`, and so a [`LaminarBridge`], builds a connection for each stranger, and keeps
//!   all that are answered until they time out. netcore answers every request to connect, so **a
//!   bridged server has no cap on memory**. Use a [`LaminarServer`] on the open internet.

mod bridge;
mod client;
mod codec;
mod config;
mod error;
mod game_traffic;
mod port;
mod server;

pub use bridge::{BridgeTransport, LaminarBridge};
pub use client::LaminarClient;
pub use codec::TAG;
#[doc(hidden)]
pub use codec::parse_for_fuzzing;
pub use config::LaminarConfig;
pub use crossbeam_channel;
pub use error::{GameSendError, LaminarError};
pub use game_traffic::GameTraffic;
pub use laminar;
pub use netcore_socket::SocketError;
pub use server::LaminarServer;
