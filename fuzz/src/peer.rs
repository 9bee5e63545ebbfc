//! A service whose only peer is the fuzzer, on a link without encryption.

use std::time::Duration;

use netcore::connection::{Encryption, TicketKey};
use netcore::service::TicketPolicy;
use netcore::transport::{Arrival, MemoryTransport};
use netcore::{
    ClientConfig, Event, Instant, Message, NetworkService, Party, Protocol, Seed, ServerConfig,
    Transport,
};

/// The one message of the protocol.
#[derive(Message)]
#[message(id = 1)]
pub struct Text<'a>(pub &'a str);

/// A service, and a check that its events come in a possible order.
pub struct Subject {
    pub service: NetworkService,
    pub now: Instant,
    /// How many connections have begun, and how many of them have ended.
    pub connections: (u32, u32),
    is_suspended: bool,
}

impl Subject {
    pub fn server(transport: MemoryTransport, demands_tickets: bool) -> Self {
        let mut config = ServerConfig::default();
        (config.connection.encryption, config.max_pending) = (Encryption::Off, 2);
        config.grace_period = Duration::from_secs(20);
        config.tickets = demands_tickets
            .then(|| TicketPolicy::new([TicketKey::new(0, [0; 32])], Duration::ZERO));
        let mut subject = Self::stopped(0);
        subject.service.start_server(transport, config).unwrap();
        subject
    }

    pub fn client(transport: MemoryTransport, encryption: Encryption) -> Self {
        let mut config = ClientConfig::default();
        config.connection.encryption = encryption;
        let mut subject = Self::stopped(1);
        subject.service.start_client(transport, config).unwrap();
        subject
    }

    fn stopped(seed: u64) -> Self {
        let mut protocol = Protocol::new();
        protocol.add::<Text>().unwrap();
        let service = NetworkService::new(protocol, Seed::insecure(seed));
        Self { service, now: Instant::ZERO, connections: (0, 0), is_suspended: false }
    }

    /// Runs a frame after `pause_ms`, and sends each valid message back so that acks have work to do.
    pub fn step(&mut self, pause_ms: u64) {
        self.now += Duration::from_millis(pause_ms);
        self.service.receive(self.now);
        let (begun, ended) = &mut self.connections;
        while let Some(event) = self.service.poll(&mut ()) {
            match event {
                Event::Connected(_) | Event::ClientConnected(_) => *begun += 1,
                Event::Disconnected(_) | Event::ClientDisconnected(..) => {
                    (*ended, self.is_suspended) = (*ended + 1, false);
                }
                Event::Suspended | Event::ClientSuspended(_) => {
                    assert!(!std::mem::replace(&mut self.is_suspended, true));
                }
                Event::Resumed | Event::ClientResumed(_) => {
                    assert!(std::mem::take(&mut self.is_suspended));
                }
                Event::Message(message) => {
                    assert!(begun > ended, "a message came from outside any connection");
                    assert!(!self.is_suspended, "a message came during a suspension");
                    let (channel, sender) = (message.channel(), message.sender());
                    if let Ok(text) = message.decode::<Text>().map(|text| text.0.to_owned()) {
                        // The sender may have gone since, or its queue may be full.
                        _ = self.service.send_on(channel, sender.into(), &Text(&text));
                    }
                }
                _ => {}
            }
            assert!(ended <= begun, "a connection ended twice");
        }
        self.service.flush(self.now);
    }

    /// Lets every timeout pass, and checks that each connection has ended.
    pub fn fall_silent(mut self) {
        // It reads what is left, times out, and sees out the grace period.
        (0..3).for_each(|_| self.step(1_000_000));
        // A client's grace period is whatever its server said.
        let is_waiting = self.service.is_suspended(Party::Server) == Some(true);
        assert_eq!(self.connections.0, self.connections.1 + u32::from(is_waiting));
    }
}

/// Takes all that has arrived.
pub fn drain(link: &mut MemoryTransport) -> Vec<Vec<u8>> {
    let next = || match link.receive(Instant::ZERO).unwrap()? {
        Arrival::Datagram { bytes, .. } => Some(bytes.to_vec()),
        _ => None,
    };
    std::iter::from_fn(next).collect()
}

/// Splits the input into steps: a byte of choices, a byte of length, and up to that much data.
pub fn steps(mut input: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || {
        let (&[choices, length], rest) = input.split_first_chunk()?;
        // The top lengths stand for long ones, so that a chunk can reach its limit and pass it.
        let length = if length < 250 { length.into() } else { usize::from(length - 247) * 100 };
        let (data, rest) = rest.split_at(length.min(rest.len()));
        input = rest;
        Some((choices, data))
    })
}

/// A pause from two bits: none, a frame, past a resend, or past a cookie's life.
pub fn pause_ms(choices: u8) -> u64 {
    [0, 16, 400, 11_000][usize::from(choices & 3)]
}
