//! The server's end: accepts connections, and reads in turns those that have something.

use std::collections::VecDeque;
use std::fmt::{self, Debug};
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use mio::net::{TcpListener, TcpStream};
use mio::{Events, Interest, Poll, Token};
use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};
use netcore_socket::{SocketError, bind_first};

use super::connection::{Connection, Intake, MAX_READS_PER_FRAME};
use super::roster::Roster;
use super::{Framer, socket};
use crate::{TcpConfig, TcpError};

const LISTENER: Token = Token(usize::MAX);
/// Each may bring a TLS handshake. The rest wait in the system's backlog.
const MAX_ACCEPTS_PER_FRAME: usize = 64;
const MAX_EVENTS_PER_FRAME: usize = 16_384;
const SWEEP_INTERVAL: Duration = Duration::from_millis(250);

/// A server's transport over TCP, with any [`Framing`](super::Framing).
pub struct FramedServer {
    listener: TcpListener,
    local_address: SocketAddr,
    poll: Poll,
    events: Events,
    roster: Roster,
    intake: Intake,
    /// The connection whose bytes are in the intake.
    decoding: Option<usize>,
    /// Connections to read in this frame, each with how often it has been.
    turns: VecDeque<(usize, u32)>,
    /// Those that had more than one frame may read.
    postponed: Vec<usize>,
    unflushed: Vec<usize>,
    /// The system has been asked what is ready since `receive` last returned `None`.
    has_polled: bool,
    has_callers: bool,
    swept_at: Instant,
    /// The latest time seen, for `close`, which is given none.
    now: Instant,
    config: TcpConfig,
    framer: Framer,
}

impl FramedServer {
    /// As [`TcpServer::bind_with`](crate::TcpServer::bind_with), with another framing.
    pub fn bind(
        address: impl ToSocketAddrs + Debug,
        config: TcpConfig,
        framer: Framer,
    ) -> Result<Self, TcpError> {
        config.check()?;
        let (local_address, listener, poll) =
            bind_first(address, |address| Self::listen(address, &config))?;
        Ok(Self {
            listener,
            local_address,
            poll,
            events: Events::with_capacity(config.max_peers.min(MAX_EVENTS_PER_FRAME) + 1),
            roster: Roster::default(),
            intake: Intake::new(&config),
            decoding: None,
            turns: VecDeque::new(),
            postponed: Vec::new(),
            unflushed: Vec::new(),
            has_polled: false,
            has_callers: false,
            swept_at: Instant::ZERO,
            now: Instant::ZERO,
            config,
            framer,
        })
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.local_address
    }

    /// How many connections it holds, those that are opening or closing included.
    pub fn peer_count(&self) -> usize {
        self.roster.seats.len()
    }

    fn listen(
        address: SocketAddr,
        config: &TcpConfig,
    ) -> Result<(SocketAddr, TcpListener, Poll), SocketError> {
        let opened = socket::listen(address, config.dual_stack).and_then(|mut listener| {
            let poll = Poll::new()?;
            poll.registry().register(&mut listener, LISTENER, Interest::READABLE)?;
            Ok((listener.local_addr()?, listener, poll))
        });
        opened.map_err(|cause| SocketError::of_binding(address, cause))
    }

    fn find_ready(&mut self) -> io::Result<()> {
        match self.poll.poll(&mut self.events, Some(Duration::ZERO)) {
            Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
            _ => {}
        }
        self.turns.extend(self.postponed.drain(..).map(|key| (key, 0)));
        for token in self.events.iter().map(|event| event.token()) {
            self.has_callers |= token == LISTENER;
            if let Some(seat) = self.roster.seats.get_mut(token.0)
                && !std::mem::replace(&mut seat.awaits_read, true)
            {
                self.turns.push_back((token.0, 0));
            }
        }
        Ok(())
    }

    fn accept_callers(&mut self) {
        for _ in 0..MAX_ACCEPTS_PER_FRAME {
            if !self.has_callers {
                return;
            }
            match self.listener.accept().and_then(|(stream, from)| self.admit(stream, from)) {
                Ok(()) => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => self.has_callers = false,
                // A caller has hung up, or descriptors have run out. Neither harms the others.
                Err(error) => tracing::debug!(%error, "a connection could not be accepted"),
            }
        }
    }

    fn admit(&mut self, mut stream: TcpStream, mut from: SocketAddr) -> io::Result<()> {
        from.set_ip(from.ip().to_canonical());
        if !self.roster.make_room(from, &self.config) {
            tracing::debug!(%from, "a connection was turned away at the cap");
            return Ok(());
        }
        let key = self.roster.seats.vacant_key();
        self.poll.registry().register(&mut stream, Token(key), Interest::READABLE)?;
        let connection = Connection::new(stream, (self.framer.make)()?)?;
        self.roster.seat(connection, from, self.now + self.config.connect_timeout);
        self.note_output(key);
        Ok(())
    }

    /// The sender of the next datagram in the latest read, if that holds one more.
    fn decode(&mut self, key: usize) -> Option<Peer> {
        let connection = &mut self.roster.seats.get_mut(key)?.connection;
        let outcome = connection.decode(&mut self.intake, &self.config);
        if let Err(error) = &outcome {
            tracing::debug!(%error, from = %self.roster.seats[key].address, "a stream ended");
            let peer = self.roster.close(key, self.now);
            self.roster.departed.extend(peer);
        }
        self.note_output(key);
        outcome.ok()?.then(|| self.roster.hear(key, self.now + self.config.idle_timeout))
    }

    /// A key that has outlived its connection costs its new holder one needless read.
    fn read(&mut self, key: usize, reads: u32) {
        let Some(seat) = self.roster.seats.get_mut(key) else { return };
        if reads == MAX_READS_PER_FRAME {
            return self.postponed.push(key);
        }
        match seat.connection.read(&mut self.intake) {
            Ok(true) => {
                self.decoding = Some(key);
                self.turns.push_back((key, reads + 1));
            }
            Ok(false) => seat.awaits_read = false,
            Err(_) => self.roster.remove(key),
        }
    }

    fn note_output(&mut self, key: usize) {
        let seat = &mut self.roster.seats[key];
        if seat.connection.has_output() && !std::mem::replace(&mut seat.awaits_flush, true) {
            self.unflushed.push(key);
        }
    }
}

impl Transport for FramedServer {
    fn description(&self) -> Description {
        self.framer.description
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        self.now = now;
        loop {
            if let Some(peer) = self.roster.departed.pop_front() {
                return Ok(Some(Arrival::Closed(peer)));
            } else if let Some(key) = self.decoding {
                match self.decode(key) {
                    Some(from) => {
                        return Ok(Some(Arrival::Datagram { from, bytes: &self.intake.datagram }));
                    }
                    None => self.decoding = None,
                }
            } else if let Some((key, reads)) = self.turns.pop_front() {
                self.read(key, reads);
            } else if !std::mem::replace(&mut self.has_polled, true) {
                self.find_ready()?;
            } else if now - self.swept_at >= SWEEP_INTERVAL {
                // Only after reading, so that nobody is timed out because this side was slow.
                self.swept_at = now;
                self.roster.remove_overdue(now);
            } else {
                // Likewise, so that nobody gives way as a stranger whose datagram had arrived.
                self.accept_callers();
                self.has_polled = false;
                return Ok(None);
            }
        }
    }

    fn send(&mut self, _now: Instant, to: Peer, datagram: &[u8]) {
        if let Some(key) = self.roster.key_of(to) {
            self.roster.seats[key].connection.send(datagram, &self.config);
            self.note_output(key);
        }
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        self.now = now;
        self.unflushed.retain(|&key| {
            self.roster.seats.get_mut(key).is_some_and(|seat| {
                seat.connection.flush();
                seat.awaits_flush = seat.connection.has_output();
                seat.awaits_flush
            })
        });
        Ok(())
    }

    fn close(&mut self, peer: Peer) {
        if let Some(key) = self.roster.key_of(peer) {
            self.roster.close(key, self.now);
            self.note_output(key);
        }
    }

    fn send_capacity_bytes(&self, peer: Peer) -> usize {
        let key = self.roster.key_of(peer);
        key.map_or(0, |key| self.roster.seats[key].connection.capacity_bytes(&self.config))
    }
}

impl Debug for FramedServer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Debug::fmt(&self.local_address, formatter)
    }
}
