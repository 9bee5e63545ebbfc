//! One stream: its framing, and what waits to be written.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr};
use std::ops::Range;

use mio::net::TcpStream;

use super::{Framing, socket};
use crate::TcpConfig;

const READ_BYTES: usize = 16 << 10;
/// Bounds the time that a peer who never stops writing can take from a frame.
pub(super) const MAX_READS_PER_FRAME: u32 = 32;
/// Room beyond the queue's cap for what a framing says by itself, such as a certificate chain.
const FRAMING_ALLOWANCE_BYTES: usize = 64 << 10;

/// The latest read. All of a server's connections share one, and each empties it in its turn.
pub(super) struct Intake {
    bytes: Box<[u8]>,
    undecoded: Range<usize>,
    pub(super) datagram: Vec<u8>,
}

impl Intake {
    pub(super) fn new(config: &TcpConfig) -> Self {
        let datagram = Vec::with_capacity(config.max_datagram_bytes);
        Self { bytes: vec![0; READ_BYTES].into(), undecoded: 0..0, datagram }
    }
}

pub(super) struct Connection {
    stream: TcpStream,
    /// `None` once it is closing.
    framing: Option<Box<dyn Framing>>,
    output: Vec<u8>,
    /// The system refused some of the output at the last flush.
    is_backed_up: bool,
    can_write: bool,
}

impl Connection {
    pub(super) fn new(stream: TcpStream, mut framing: Box<dyn Framing>) -> io::Result<Self> {
        socket::keep_prompt(&stream)?;
        let mut output = Vec::new();
        framing.decode(&mut &[][..], &mut Vec::new(), &mut output)?;
        Ok(Self { stream, framing: Some(framing), output, is_backed_up: false, can_write: true })
    }

    pub(super) fn local_addr(&self) -> Option<SocketAddr> {
        self.stream.local_addr().ok()
    }

    pub(super) fn is_open(&self) -> bool {
        self.framing.as_ref().is_some_and(|framing| framing.is_open())
    }

    pub(super) fn is_closing(&self) -> bool {
        self.framing.is_none()
    }

    pub(super) fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    /// Reads once, and returns whether there was anything. The end of the stream is an error.
    pub(super) fn read(&mut self, intake: &mut Intake) -> io::Result<bool> {
        match retry(|| self.stream.read(&mut intake.bytes)) {
            Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
            Ok(length) => {
                intake.undecoded = 0..length;
                Ok(true)
            }
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Whether the latest read gave one more datagram. A closing connection gives none.
    pub(super) fn decode(&mut self, intake: &mut Intake, config: &TcpConfig) -> io::Result<bool> {
        let Some(framing) = &mut self.framing else { return Ok(false) };
        let mut input = &intake.bytes[intake.undecoded.clone()];
        let found = framing.decode(&mut input, &mut intake.datagram, &mut self.output)?;
        intake.undecoded.start = intake.undecoded.end - input.len();
        if self.output.len().saturating_sub(FRAMING_ALLOWANCE_BYTES) > config.max_queued_bytes() {
            return Err(io::Error::new(ErrorKind::InvalidData, "the peer asks, but does not read"));
        }
        Ok(found)
    }

    pub(super) fn capacity_bytes(&self, config: &TcpConfig) -> usize {
        if self.is_backed_up || !self.can_write {
            return 0;
        }
        config.send_queue_bytes.saturating_sub(self.output.len())
    }

    pub(super) fn send(&mut self, datagram: &[u8], config: &TcpConfig) {
        let fits = datagram.len() <= config.max_datagram_bytes
            && self.output.len() + datagram.len() <= config.max_queued_bytes();
        if let Some(framing) = self.framing.as_mut().filter(|_| fits && self.can_write)
            && let Err(error) = framing.encode(datagram, &mut self.output)
        {
            tracing::debug!(%error, "a datagram could not be framed");
        }
    }

    /// A failure is left for reading to find, after whatever the peer sent before it.
    pub(super) fn flush(&mut self) {
        let mut written_bytes = 0;
        while self.can_write && written_bytes < self.output.len() {
            match retry(|| self.stream.write(&self.output[written_bytes..])) {
                Ok(length @ 1..) => written_bytes += length,
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Ok(0) | Err(_) => self.can_write = false,
            }
        }
        self.output.drain(..if self.can_write { written_bytes } else { self.output.len() });
        self.is_backed_up = self.has_output();
        if self.is_closing() && !self.has_output() && std::mem::take(&mut self.can_write) {
            // It fails only if the peer has gone already.
            let _ = self.stream.shutdown(Shutdown::Write);
        }
    }

    /// Ends the stream after what is queued. Keep flushing and reading until the peer ends it too.
    pub(super) fn close(&mut self) {
        if let Some(mut framing) = self.framing.take() {
            framing.end(&mut self.output);
            self.flush();
        }
        if self.has_output() {
            socket::make_room(&self.stream, self.output.len());
            self.flush();
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.close();
        // Closing a socket with unread input resets it, which discards what is still to be sent.
        let mut unread = [0; READ_BYTES];
        for _ in 0..MAX_READS_PER_FRAME {
            if !matches!(self.stream.read(&mut unread), Ok(1..)) {
                break;
            }
        }
    }
}

fn retry(mut call: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
    loop {
        match call() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}
