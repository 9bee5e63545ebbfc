//! The WebRTC transport for netcore: unordered, unreliable data channels, for games in a browser.
//!
//! Choose it when players join from a web page and a lost packet must not hold up the next, as it
//! does over a WebSocket. Native players are better served by `netcore-udp`, on the same server.
//! It is built on [`rtc`], has no thread and no async runtime, and contacts no STUN server.
//!
//! ```
//! use netcore::{NetworkService, Protocol, Seed};
//! use netcore_webrtc::{WebRtcClient, WebRtcServer};
//!
//! // One port number: TCP takes the offers, and UDP carries every client's data.
//! let transport = WebRtcServer::bind("127.0.0.1:0")?;
//! let address = transport.signalling_addr().expect("signalling is on by default");
//!
//! let mut server = NetworkService::<()>::new(Protocol::new(), Seed::from_system()?);
//! server.start_server(transport, Default::default())?;
//! let mut client = NetworkService::<()>::new(Protocol::new(), Seed::from_system()?);
//! client.start_client(WebRtcClient::connect(address)?, Default::default())?;
//!
//! // The game loop drives everything, HTTP included.
//! let start = std::time::Instant::now();
//! while client.client_id().is_none() {
//! #   assert!(start.elapsed().as_secs() < 30);
//!     for network in [&mut server, &mut client] {
//!         let now = start.elapsed().into();
//!         network.receive(now);
//!         while let Some(event) = network.poll(&mut ()) {
//!             println!("{event:?}");
//!         }
//!         network.flush(now);
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # From a browser
//!
//! The npm package of `docs/browser.md` takes the signalling address as a URL, such as
//! `http://localhost:7777/`. `protocol/webrtc.md` says what any other client must do.
//!
//! # Deploying
//!
//! - Open the port for UDP and for TCP. Behind NAT or in a container, name the outer address with
//!   [`WebRtcConfig::with_public_address`].
//! - A page served over HTTPS may not post to plain HTTP. Put a proxy that speaks HTTPS in front of
//!   [`Signalling::At`] a loopback address, and move the
//!   [rate limit](WebRtcConfig::with_request_rate) to the proxy.
//! - A game with a lobby of its own sets [`Signalling::Off`] and calls [`WebRtcServer::answer`].
//!
//! # Encryption
//!
//! DTLS encrypts the channel, so the core leaves its own encryption out. But each end knows the
//! other's certificate only from the offer and the answer, so **the channel is as trustworthy as the
//! signalling**. Over plain HTTP it stops an eavesdropper, but not someone who can alter that one
//! request: they can then read and change everything, tickets included. Either signal over HTTPS,
//! or set [`ClientConfig::pinned_key`](netcore::ClientConfig::pinned_key), which runs the core's
//! authenticated encryption inside the channel.
//!
//! # Back-pressure
//!
//! SCTP, beneath the channel, has a congestion window of its own and queues what does not fit. The
//! adapter reports that backlog, and past [4 KiB](WebRtcConfig::with_send_queue_bytes) the core drops
//! unreliable data instead of adding to it. A sender that ignores this loses what exceeds a further
//! 256 KiB. With 1,000 bytes offered at 60 Hz, 10% loss each way and a 100 ms round trip:
//!
//! | the sender | median latency | 95th percentile | delivered a second |
//! | --- | --- | --- | --- |
//! | heeds the backlog, as the core does | 134 ms | 454 ms | 18 |
//! | ignores it | 7,488 ms | 10,636 ms | 22 |
//!
//! These are from 30 s of virtual time, one way, through the link simulator. They and the times
//! below are printed by `cargo test -p netcore-webrtc -- --nocapture`.
//!
//! # Limits
//!
//! - A datagram holds 1,160 bytes.
//! - SCTP takes all loss for congestion, so a lossy link carries far less than it does over UDP.
//! - `rtc` allocates many times for each datagram. `docs/adapters.md` has the counts.
//! - With a 100 ms round trip, the first datagram arrives 0.9 s after the answer. A packet lost in
//!   that time can add a second or more. The core's connect timeout has to cover this.
//! - There is no TURN relay and no ICE restart. A player whose network blocks UDP needs WebSocket,
//!   and one whose address changes needs a new transport to resume over.
//! - A server listens on IPv4 or on IPv6. For both, add two to one service.
//! - The native client speaks plain HTTP. For HTTPS, post its [offer](WebRtcClient::offer) yourself.
//! - Packets from strangers are parsed by `rtc`. A panic there ends only that peer, unless panics
//!   abort. What a connected peer can make `rtc` allocate, such as more SCTP streams, has only
//!   `rtc`'s own limits.

mod client;
mod clock;
mod config;
mod counters;
mod error;
mod inbox;
mod sdp;
mod server;
mod session;
mod signalling;
mod socket;

pub use client::WebRtcClient;
pub use config::{Signalling, WebRtcConfig};
pub use counters::WebRtcCounters;
pub use error::WebRtcError;
pub use netcore_socket::SocketError;
pub use server::WebRtcServer;
