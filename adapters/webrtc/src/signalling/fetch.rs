//! The client's side: posts an offer and reads the answer.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use socket2::Type;

use super::http::{Response, parse_response, write_request};
use super::stream::Stream;
use crate::WebRtcError;
use crate::socket::new_socket;

/// How long an address may leave a connection unanswered, if there is another to try.
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_REASON_CHARS: usize = 200;

pub(crate) enum Fetched {
    Pending,
    Answer(String),
    /// No address took the connection, or it ended before the response did.
    Unreachable,
}

/// Tries the server's addresses in turn.
pub(crate) struct Fetch {
    offer: String,
    untried: VecDeque<SocketAddr>,
    attempt: Option<(Stream, Instant)>,
}

impl Fetch {
    pub(crate) fn new(addresses: impl IntoIterator<Item = SocketAddr>, offer: String) -> Self {
        Self { offer, untried: addresses.into_iter().collect(), attempt: None }
    }

    pub(crate) fn poll(&mut self, now: Instant) -> Result<Fetched, WebRtcError> {
        while self.attempt.is_some() || !self.untried.is_empty() {
            match self.advance(now) {
                Ok(outcome) => return outcome,
                Err(error) => tracing::debug!(%error, "a signalling address failed"),
            }
            self.attempt = None;
        }
        Ok(Fetched::Unreachable)
    }

    /// The outer error rules out this address only.
    fn advance(&mut self, now: Instant) -> io::Result<Result<Fetched, WebRtcError>> {
        let (stream, began_at) = match &mut self.attempt {
            Some(attempt) => attempt,
            none => {
                let address = self.untried.pop_front().ok_or(ErrorKind::NotFound)?;
                none.insert((dial(address, &self.offer)?, now))
            }
        };
        if let Some(error) = stream.socket.take_error()? {
            return Err(error);
        }
        if !stream.outgoing.is_empty() && stream.socket.peer_addr().is_err() {
            let moves_on = now - *began_at >= PATIENCE && !self.untried.is_empty();
            return if moves_on {
                Err(ErrorKind::TimedOut.into())
            } else {
                Ok(Ok(Fetched::Pending))
            };
        }
        stream.write()?;
        let is_open = stream.read();
        Ok(match parse_response(&stream.incoming) {
            Ok(None) if is_open => Ok(Fetched::Pending),
            Ok(None) => return Err(ErrorKind::UnexpectedEof.into()),
            Ok(Some(Response { status: 200, body })) => Ok(Fetched::Answer(body.into())),
            Ok(Some(Response { status, body })) => {
                let line = body.chars().take_while(|letter| !letter.is_control());
                Err(WebRtcError::Refused { status, reason: line.take(MAX_REASON_CHARS).collect() })
            }
            Err(refusal) => Err(WebRtcError::Response(refusal.reason)),
        })
    }
}

fn dial(address: SocketAddr, offer: &str) -> io::Result<Stream> {
    let socket = new_socket(address, Type::STREAM)?;
    match socket.connect(&address.into()) {
        Err(error) if !is_in_progress(&error) => return Err(error),
        _ => {}
    }
    Ok(Stream { outgoing: write_request(address, offer).into(), ..Stream::new(socket.into()) })
}

fn is_in_progress(error: &io::Error) -> bool {
    #[cfg(unix)]
    if error.raw_os_error() == Some(libc::EINPROGRESS) {
        return true;
    }
    error.kind() == ErrorKind::WouldBlock
}
