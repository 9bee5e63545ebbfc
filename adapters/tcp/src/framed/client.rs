//! The client's end: one connection, from dialling to its close.

use std::fmt::{self, Debug};
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs};

use netcore::Instant;
use netcore::transport::{Arrival, Description, Peer, Transport, TransportError};
use netcore_socket::resolve;

use super::Framer;
use super::connection::{Connection, Intake, MAX_READS_PER_FRAME};
use super::dialer::Dialer;
use crate::{TcpConfig, TcpError};

/// What an early datagram costs beyond its content, so that empty ones fill the queue too.
const ENVELOPE_BYTES: usize = 32;

/// A client's transport over TCP, with any [`Framing`](super::Framing).
pub struct FramedClient {
    phase: Phase,
    /// `None` once the connection has opened.
    opening: Option<Opening>,
    intake: Intake,
    reads_this_frame: u32,
    config: TcpConfig,
    framer: Framer,
}

enum Phase {
    Dialling(Dialer),
    Connected(Connection),
    /// With the cause, until `receive` has reported it.
    Ended(Option<io::Error>),
}

#[derive(Default)]
struct Opening {
    began_at: Option<Instant>,
    early_datagrams: Vec<Vec<u8>>,
    early_bytes: usize,
}

impl FramedClient {
    /// As [`TcpClient::connect_with`](crate::TcpClient::connect_with), with another framing.
    pub fn connect(
        address: impl ToSocketAddrs + Debug,
        config: TcpConfig,
        framer: Framer,
    ) -> Result<Self, TcpError> {
        config.check()?;
        let addresses = resolve(address)?;
        Ok(Self {
            phase: Phase::Dialling(Dialer::new(addresses, config.client_address)?),
            opening: Some(Opening::default()),
            intake: Intake::new(&config),
            reads_this_frame: 0,
            config,
            framer,
        })
    }

    /// The address that it connects from, until the connection has failed or ended.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        match &self.phase {
            Phase::Dialling(dialer) => dialer.local_addr(),
            Phase::Connected(connection) => connection.local_addr(),
            Phase::Ended(_) => None,
        }
    }

    /// Moves towards an open connection, and gives it what was sent before.
    fn advance(&mut self, now: Instant) -> io::Result<()> {
        if let Phase::Dialling(dialer) = &mut self.phase
            && let Some(stream) = dialer.advance(now)?
        {
            self.phase = Phase::Connected(Connection::new(stream, (self.framer.make)()?)?);
        }
        if let Phase::Connected(connection) = &mut self.phase
            && let Some(opening) = self.opening.take_if(|_| connection.is_open())
        {
            opening.early_datagrams.iter().for_each(|early| connection.send(early, &self.config));
        }
        Ok(())
    }

    /// Whether a datagram has been put in the intake.
    fn find_datagram(&mut self, now: Instant) -> io::Result<bool> {
        self.advance(now)?;
        match &mut self.phase {
            Phase::Ended(cause) => return cause.take().map_or(Ok(false), Err),
            Phase::Dialling(_) => {}
            Phase::Connected(connection) => loop {
                if connection.decode(&mut self.intake, &self.config)? {
                    return Ok(true);
                }
                self.reads_this_frame += 1;
                if self.reads_this_frame > MAX_READS_PER_FRAME
                    || !connection.read(&mut self.intake)?
                {
                    break;
                }
            },
        }
        self.reads_this_frame = 0;
        self.advance(now)?;
        let began_at = self.opening.as_mut().map(|opening| *opening.began_at.get_or_insert(now));
        if began_at.is_some_and(|began_at| now - began_at >= self.config.connect_timeout) {
            return Err(ErrorKind::TimedOut.into());
        }
        Ok(false)
    }

    fn end(&mut self, unreported: Option<io::Error>) {
        (self.phase, self.opening) = (Phase::Ended(unreported), None);
    }
}

impl Transport for FramedClient {
    fn description(&self) -> Description {
        self.framer.description
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        match self.find_datagram(now) {
            Ok(found) => {
                let bytes = &self.intake.datagram;
                Ok(found.then_some(Arrival::Datagram { from: Peer::Server, bytes }))
            }
            Err(error) => {
                tracing::debug!(%error, "the stream to the server ended");
                self.end(None);
                // Only an error carries a text, which a bad certificate or the wrong kind of server needs.
                match error.kind() {
                    ErrorKind::InvalidData => Err(error.into()),
                    _ => Ok(Some(Arrival::Closed(Peer::Server))),
                }
            }
        }
    }

    fn send(&mut self, _now: Instant, to: Peer, datagram: &[u8]) {
        let has_room = self.send_capacity_bytes(to) > 0;
        match (&mut self.opening, &mut self.phase) {
            (Some(opening), _) if has_room && datagram.len() <= self.config.max_datagram_bytes => {
                opening.early_bytes += datagram.len() + ENVELOPE_BYTES;
                opening.early_datagrams.push(datagram.to_vec());
            }
            (None, Phase::Connected(connection)) if to == Peer::Server => {
                connection.send(datagram, &self.config);
            }
            _ => {}
        }
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        if let Err(error) = self.advance(now) {
            self.end(Some(error));
        }
        if let Phase::Connected(connection) = &mut self.phase {
            connection.flush();
        }
        Ok(())
    }

    fn close(&mut self, peer: Peer) {
        if peer != Peer::Server {
            return;
        }
        // A connection that was made since the last call can still carry what waited for it.
        let has_opened = self.advance(Instant::ZERO).is_ok() && self.opening.is_none();
        match &mut self.phase {
            Phase::Connected(connection) if has_opened => connection.close(),
            _ => self.end(None),
        }
    }

    fn send_capacity_bytes(&self, peer: Peer) -> usize {
        match (&self.opening, &self.phase) {
            _ if peer != Peer::Server => 0,
            (Some(opening), _) => self.config.send_queue_bytes.saturating_sub(opening.early_bytes),
            (None, Phase::Connected(connection)) => connection.capacity_bytes(&self.config),
            (None, _) => 0,
        }
    }
}

impl Drop for FramedClient {
    fn drop(&mut self) {
        self.close(Peer::Server);
    }
}

impl Debug for FramedClient {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self.phase {
            Phase::Ended(_) => "ended",
            _ if self.opening.is_some() => "opening",
            _ => "open",
        })
    }
}
