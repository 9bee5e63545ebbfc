//! Sends every datagram back, and closes a peer that says `bye`. The browser test runs against it.
//!
//! It listens on loopback, prints its signalling address, and then names each peer that leaves.
//! Any arguments are the origins to allow.

use std::time::Duration;

use netcore::transport::{Arrival, Transport};
use netcore_webrtc::{WebRtcConfig, WebRtcServer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut config = WebRtcConfig::default();
    if std::env::args().len() > 1 {
        config = config.with_allowed_origins(std::env::args().skip(1));
    }
    let mut server = WebRtcServer::bind_with("127.0.0.1:0", config)?;
    println!("http://{}/", server.signalling_addr().ok_or("signalling is off")?);

    let start = std::time::Instant::now();
    loop {
        let now = start.elapsed().into();
        while let Some(arrival) = server.receive(now)? {
            match arrival {
                Arrival::Datagram { from, bytes } => {
                    let datagram = bytes.to_vec();
                    server.send(now, from, &datagram);
                    if datagram == b"bye" {
                        server.close(from);
                    }
                }
                Arrival::Closed(peer) => println!("{peer} left"),
                _ => {}
            }
        }
        server.flush(now)?;
        std::thread::sleep(Duration::from_millis(1));
    }
}
