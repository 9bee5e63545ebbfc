//! Tries a server's addresses in turn, without waiting for any.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use mio::net::TcpStream;
use mio::{Events, Interest, Poll, Token};
use netcore::Instant;

/// How long a silent address keeps the next one waiting. It covers one lost first segment.
const TURN: Duration = Duration::from_secs(2);

pub(super) struct Dialer {
    untried: std::vec::IntoIter<SocketAddr>,
    attempt: io::Result<Attempt>,
}

impl Dialer {
    pub(super) fn new(addresses: Vec<SocketAddr>) -> Self {
        let mut untried = addresses.into_iter();
        let first = untried.next().ok_or(ErrorKind::NotFound.into());
        Self { untried, attempt: first.and_then(Attempt::begin) }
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
            self.attempt = Attempt::begin(self.untried.next().ok_or(error)?);
        }
    }
}

struct Attempt {
    stream: TcpStream,
    poll: Poll,
    events: Events,
    began_at: Option<Instant>,
}

impl Attempt {
    fn begin(mut address: SocketAddr) -> io::Result<Self> {
        // A server that listens on every address reports one of these, which here means this machine.
        match address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        let (poll, mut stream) = (Poll::new()?, TcpStream::connect(address)?);
        poll.registry().register(&mut stream, Token(0), Interest::WRITABLE)?;
        Ok(Self { stream, poll, events: Events::with_capacity(1), began_at: None })
    }

    fn has_connected(&mut self) -> io::Result<bool> {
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
