//! Tries a server's addresses in turn, without waiting for any.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::Duration;

use mio::net::TcpStream;
use mio::{Events, Interest, Poll, Token};
use netcore::Instant;
use netcore_socket::{SocketError, check_route, reachable};
use socket2::Socket;

use super::socket;

/// How long a silent address keeps the next one waiting. It covers one lost first segment.
const TURN: Duration = Duration::from_secs(2);

pub(super) struct Dialer {
    untried: std::vec::IntoIter<SocketAddr>,
    from: Option<SocketAddr>,
    attempt: io::Result<Attempt>,
}

impl Dialer {
    pub(super) fn new(
        mut addresses: Vec<SocketAddr>,
        from: Option<SocketAddr>,
    ) -> Result<Self, SocketError> {
        let check = |&to: &SocketAddr| check_route(from.unwrap_or(to), to);
        if !addresses.iter().any(|to| check(to).is_ok()) {
            addresses.iter().try_for_each(check)?;
        }
        addresses.retain(|to| check(to).is_ok());
        let claim = |from| bind(from).map_err(|cause| SocketError::of_binding(from, cause));
        let bound = from.map(claim).transpose()?;
        let mut untried = addresses.into_iter();
        let first = untried.next().ok_or(ErrorKind::NotFound.into());
        Ok(Self { untried, from, attempt: first.and_then(|to| Attempt::begin(to, bound)) })
    }

    pub(super) fn local_addr(&self) -> Option<SocketAddr> {
        self.attempt.as_ref().ok()?.stream.local_addr().ok()
    }

    /// The stream, once there is one, or the last address's error. Neither may be followed by a call.
    pub(super) fn advance(&mut self, now: Instant) -> io::Result<Option<TcpStream>> {
        loop {
            let attempt = std::mem::replace(&mut self.attempt, Err(ErrorKind::NotFound.into()));
            let error = match attempt.and_then(|mut it| Ok((it.has_connected()?, it))) {
                Ok((true, attempt)) => return attempt.into_stream().map(Some),
                Ok((false, mut attempt)) => {
                    let waited = now - *attempt.began_at.get_or_insert(now);
                    if waited < TURN || self.untried.len() == 0 {
                        self.attempt = Ok(attempt);
                        return Ok(None);
                    }
                    ErrorKind::TimedOut.into()
                }
                Err(error) => error,
            };
            let to = self.untried.next().ok_or(error)?;
            self.attempt = Attempt::begin(to, self.from.map(bind).transpose()?);
        }
    }
}

fn bind(address: SocketAddr) -> io::Result<Socket> {
    socket::bind(address, false)
}

struct Attempt {
    stream: TcpStream,
    poll: Poll,
    events: Events,
    began_at: Option<Instant>,
    /// The server, while an earlier connection to it from the same port is in the way.
    held_up: Option<SocketAddr>,
}

impl Attempt {
    fn begin(address: SocketAddr, bound: Option<Socket>) -> io::Result<Self> {
        let address = reachable(address);
        let (has_begun, mut stream) = match bound {
            Some(bound) => (socket::connect(&bound, address)?, TcpStream::from_std(bound.into())),
            None => (true, TcpStream::connect(address)?),
        };
        let (poll, held_up) = (Poll::new()?, (!has_begun).then_some(address));
        poll.registry().register(&mut stream, Token(0), Interest::WRITABLE)?;
        Ok(Self { stream, poll, events: Events::with_capacity(1), began_at: None, held_up })
    }

    fn has_connected(&mut self) -> io::Result<bool> {
        if let Some(to) = self.held_up {
            // Not every system lets a socket connect again after a failure.
            let bound = bind(self.stream.local_addr()?)?;
            *self = Self { began_at: self.began_at, ..Self::begin(to, Some(bound))? };
        }
        match self.poll.poll(&mut self.events, Some(Duration::ZERO)) {
            Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
            _ if self.events.is_empty() => return Ok(false),
            _ => {}
        }
        self.stream.take_error()?.map_or_else(|| Ok(self.stream.peer_addr().is_ok()), Err)
    }

    fn into_stream(mut self) -> io::Result<TcpStream> {
        self.poll.registry().deregister(&mut self.stream)?;
        Ok(self.stream)
    }
}
