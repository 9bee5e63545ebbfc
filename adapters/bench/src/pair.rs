//! A server and its client on one thread, driven alike whatever they are made of.

use std::time::{Duration, Instant};

use crate::Result;

/// Every back end takes this in one packet.
pub(crate) const MESSAGE: [u8; 256] = [0x5a; 256];

const TIMEOUT: Duration = Duration::from_secs(20);
/// Longer than any step of a handshake, so that nothing of one is left to be measured.
const SETTLING: Duration = Duration::from_millis(300);

/// One end of a connection. No call blocks.
pub(crate) trait End {
    /// Sends or queues [`MESSAGE`], and returns `false` if there is no room for it yet.
    fn send(&mut self) -> Result<bool>;

    /// Hands what is queued to the system.
    fn flush(&mut self) -> Result;

    /// Takes all that has arrived, and returns the bytes of its messages.
    fn receive(&mut self) -> Result<usize>;
}

pub(crate) struct Pair {
    server: Box<dyn End>,
    client: Box<dyn End>,
}

impl Pair {
    /// Polls both ends until the server has heard the client, and nothing is under way.
    pub(crate) fn connect(server: impl End + 'static, client: impl End + 'static) -> Result<Self> {
        let mut pair = Self { server: Box::new(server), client: Box::new(client) };
        let began = Instant::now();
        while pair.idle_frame()? == 0 {
            if began.elapsed() > TIMEOUT {
                return Err("the client did not connect".into());
            }
            pair.client.send()?;
        }
        let connected = Instant::now();
        while connected.elapsed() < SETTLING {
            pair.idle_frame()?;
        }
        Ok(pair)
    }

    /// Sends a burst to the server, and when all of it has arrived, one back.
    pub(crate) fn round_trip(&mut self, messages: usize) -> Result {
        deliver(&mut *self.client, &mut *self.server, messages)?;
        deliver(&mut *self.server, &mut *self.client, messages)
    }

    /// Returns the bytes that reached the server.
    fn idle_frame(&mut self) -> Result<usize> {
        std::thread::sleep(Duration::from_millis(1));
        self.server.flush()?;
        self.client.receive()?;
        self.client.flush()?;
        self.server.receive()
    }
}

fn deliver(from: &mut dyn End, to: &mut dyn End, messages: usize) -> Result {
    let (mut unsent, mut awaited_bytes) = (messages, messages * MESSAGE.len());
    let mut waiting_since = None;
    loop {
        while unsent > 0 && from.send()? {
            unsent -= 1;
        }
        from.flush()?;
        awaited_bytes = awaited_bytes.checked_sub(to.receive()?).ok_or("too much arrived")?;
        if awaited_bytes == 0 {
            return Ok(());
        }
        // The sender may be waiting for acknowledgements.
        to.flush()?;
        from.receive()?;
        if waiting_since.get_or_insert_with(Instant::now).elapsed() > TIMEOUT {
            return Err("a message was lost".into());
        }
    }
}
