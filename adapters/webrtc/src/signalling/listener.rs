//! The server's side: takes offers, within limits, and replies with answers.

use std::io;
use std::net::{IpAddr, Shutdown, SocketAddr, TcpListener};
use std::time::{Duration, Instant};

use netcore_socket::SocketError;
use socket2::Type;

use super::http::{Refusal, Request, parse_request, write_response};
use super::rate::RateLimiter;
use super::stream::Stream;
use crate::socket::new_socket;
use crate::{WebRtcConfig, WebRtcError};

const LISTEN_QUEUE: i32 = 1024;
/// Bounds what a crowd of newcomers can add to one frame.
const ACCEPTS_PER_POLL: usize = 16;

const FORBIDDEN: Refusal = Refusal::new("403 Forbidden", "pages from this origin may not connect");
const TOO_MANY: Refusal = Refusal::new("429 Too Many Requests", "too many requests; try later");
const FULL: Refusal = Refusal::new("503 Service Unavailable", "the server is full");
const FAILED: Refusal = Refusal::new("500 Internal Server Error", "the server cannot answer");

pub(crate) struct Listener {
    socket: TcpListener,
    exchanges: Vec<Exchange>,
    rate: RateLimiter,
    max_exchanges: usize,
    timeout: Duration,
    allowed_origins: Option<Vec<String>>,
    pub(crate) local_address: SocketAddr,
    pub(crate) refused_requests: u64,
}

/// One connection.
struct Exchange {
    stream: Stream,
    local_ip: IpAddr,
    accepted_at: Instant,
    is_over_rate: bool,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Reading,
    Writing,
    /// Closing with unread bytes would reset the connection, and could destroy the response.
    Draining,
}

impl Listener {
    pub(crate) fn bind(address: SocketAddr, config: &WebRtcConfig) -> Result<Self, SocketError> {
        let (local_address, socket) =
            listen(address).map_err(|cause| SocketError::of_binding(address, cause))?;
        Ok(Self {
            socket,
            exchanges: Vec::new(),
            rate: RateLimiter::new(config.request_burst, config.request_interval),
            max_exchanges: config.max_requests,
            timeout: config.request_timeout,
            allowed_origins: config.allowed_origins.clone(),
            local_address,
            refused_requests: 0,
        })
    }

    /// Calls `answer` with each offer that has arrived, and the local address that it came to.
    pub(crate) fn poll(
        &mut self,
        now: Instant,
        mut answer: impl FnMut(&str, IpAddr) -> Result<String, WebRtcError>,
    ) {
        self.accept(now);
        let mut exchanges = std::mem::take(&mut self.exchanges);
        exchanges.retain_mut(|exchange| {
            let is_open = self.advance(exchange, &mut answer);
            let is_kept = is_open && now - exchange.accepted_at < self.timeout;
            self.refused_requests += u64::from(!is_kept && exchange.phase == Phase::Reading);
            is_kept
        });
        self.exchanges = exchanges;
    }

    fn accept(&mut self, now: Instant) {
        for _ in 0..ACCEPTS_PER_POLL {
            let mut displaced = None;
            if self.exchanges.len() >= self.max_exchanges {
                let is_spare = |old: &Exchange| old.is_over_rate || old.phase == Phase::Draining;
                let Some(index) = self.exchanges.iter().position(is_spare) else { return };
                displaced = Some(index);
            }
            // Any failure, such as a lack of file descriptors, may be over by the next frame.
            let Ok((socket, from)) = self.socket.accept() else { return };
            let Ok(local) = socket.set_nonblocking(true).and_then(|()| socket.local_addr()) else {
                continue;
            };
            displaced.map(|index| self.exchanges.remove(index));
            self.exchanges.push(Exchange {
                stream: Stream::new(socket),
                local_ip: local.ip(),
                accepted_at: now,
                is_over_rate: !self.rate.admit(now, from.ip()),
                phase: Phase::Reading,
            });
        }
    }

    /// Says whether the connection is still of use.
    fn advance(
        &mut self,
        exchange: &mut Exchange,
        answer: &mut impl FnMut(&str, IpAddr) -> Result<String, WebRtcError>,
    ) -> bool {
        let Exchange { stream, phase, local_ip, is_over_rate, .. } = exchange;
        if *phase == Phase::Reading {
            let is_open = stream.read();
            let Some(request) = parse_request(&stream.incoming).transpose() else { return is_open };
            let response = self.respond(request, *is_over_rate, |offer| answer(offer, *local_ip));
            (stream.outgoing, *phase) = (response.into_bytes(), Phase::Writing);
        }
        if *phase == Phase::Writing {
            match stream.write() {
                Ok(true) if stream.socket.shutdown(Shutdown::Write).is_ok() => {}
                outcome => return matches!(outcome, Ok(false)),
            }
            *phase = Phase::Draining;
        }
        stream.incoming.clear();
        stream.read()
    }

    fn respond(
        &mut self,
        request: Result<Request<'_>, Refusal>,
        is_over_rate: bool,
        answer: impl FnOnce(&str) -> Result<String, WebRtcError>,
    ) -> String {
        let origin = request.as_ref().ok().and_then(|request| request.origin);
        let allowed_origin = self.allowed_origins.as_ref().map_or(Some("*"), |origins| {
            origins.iter().map(String::as_str).find(|allowed| Some(allowed.as_bytes()) == origin)
        });
        let reply = request.and_then(|request| match request.offer {
            _ if origin.is_some() && allowed_origin.is_none() => Err(FORBIDDEN),
            // A page cannot see why its preflight failed, so the offer that follows is refused.
            None => Ok(String::new()),
            Some(_) if is_over_rate => Err(TOO_MANY),
            Some(offer) => answer(offer).map_err(refusal_for),
        });
        self.refused_requests += u64::from(reply.is_err());
        write_response(reply.as_deref().map_err(|refusal| *refusal), allowed_origin)
    }
}

fn refusal_for(error: WebRtcError) -> Refusal {
    match error {
        WebRtcError::Description(reason) => Refusal::malformed(reason),
        WebRtcError::Full => FULL,
        _ => {
            tracing::warn!(%error, "an offer was not answered");
            FAILED
        }
    }
}

fn listen(address: SocketAddr) -> io::Result<(SocketAddr, TcpListener)> {
    let socket = new_socket(address, Type::STREAM)?;
    // A restart must not wait for old connections. On Windows this would share the port instead.
    socket.set_reuse_address(cfg!(unix))?;
    socket.bind(&address.into())?;
    socket.listen(LISTEN_QUEUE)?;
    let listener = TcpListener::from(socket);
    Ok((listener.local_addr()?, listener))
}
