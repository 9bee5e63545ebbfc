//! Gathers datagrams into blocks, and sends them in as few system calls as it can.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};

use crate::{UdpConfig, UdpCounters};

/// Sending this much early keeps the queue within the processor's cache.
const EARLY_FLUSH_BYTES: usize = 128 << 10;
/// A block crosses the network stack as one packet, so it has a packet's size limit.
const MAX_BLOCK_BYTES: usize = 65_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Route {
    pub(crate) to: SocketAddr,
    /// The local address to send from, where the socket has several.
    pub(crate) source: Option<IpAddr>,
}

/// Datagrams for one route, all `segment_bytes` long except that the last may be shorter.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub(crate) route: Route,
    pub(crate) bytes: usize,
    pub(crate) segment_bytes: usize,
    pub(crate) datagrams: usize,
}

impl Block {
    fn single(route: Route, bytes: usize) -> Self {
        Self { route, bytes, segment_bytes: bytes, datagrams: 1 }
    }
}

/// The sending half of a socket. Tests stand in for the refusals that loopback never makes.
pub(crate) trait BlockSink {
    fn max_block_datagrams(&self) -> usize;

    /// Makes one system call. Returns how many blocks went, at least one, or why the first did not.
    fn send_some(&self, blocks: &[Block], contents: &[u8]) -> io::Result<usize>;
}

pub(crate) struct Outbox {
    /// The blocks' contents, end to end.
    contents: Vec<u8>,
    blocks: Vec<Block>,
    /// What the system had no room for at the last flush.
    backlog_bytes: usize,
    max_block_datagrams: usize,
    config: UdpConfig,
}

impl Outbox {
    pub(crate) fn new(socket: &impl BlockSink, config: UdpConfig) -> Self {
        let max_block_datagrams =
            if config.batched_sends { socket.max_block_datagrams() } else { 1 };
        Self {
            contents: Vec::new(),
            blocks: Vec::new(),
            backlog_bytes: 0,
            max_block_datagrams,
            config,
        }
    }

    pub(crate) fn push(
        &mut self,
        socket: &impl BlockSink,
        counters: &mut UdpCounters,
        route: Route,
        datagram: &[u8],
    ) {
        if self.queued_bytes() - self.backlog_bytes
            >= EARLY_FLUSH_BYTES.min(self.config.send_queue_bytes).max(1)
        {
            self.flush(socket, counters);
        }
        if datagram.len() > self.config.max_datagram_bytes
            || self.queued_bytes() > self.config.send_queue_bytes
        {
            counters.unsent_datagrams += 1;
            return;
        }
        self.contents.extend_from_slice(datagram);
        let length = datagram.len();
        match self.blocks.last_mut() {
            Some(last)
                if last.route == route
                    && (1..=last.segment_bytes).contains(&length)
                    && last.bytes == last.datagrams * last.segment_bytes
                    && last.datagrams < self.max_block_datagrams
                    && last.bytes + length <= MAX_BLOCK_BYTES =>
            {
                last.bytes += length;
                last.datagrams += 1;
            }
            _ => self.blocks.push(Block {
                route,
                bytes: length,
                segment_bytes: length,
                datagrams: 1,
            }),
        }
    }

    /// Sends until the queue is empty or the system's buffer is full.
    pub(crate) fn flush(&mut self, socket: &impl BlockSink, counters: &mut UdpCounters) {
        let (mut done_blocks, mut done_bytes) = (0, 0);
        while let Some(&first) = self.blocks.get(done_blocks) {
            counters.send_calls += 1;
            let (blocks, contents) = (&self.blocks[done_blocks..], &self.contents[done_bytes..]);
            let blocks = if self.config.batched_sends { blocks } else { &blocks[..1] };
            let finished = match socket.send_some(blocks, contents) {
                Ok(sent) => {
                    counters.sent_datagrams +=
                        blocks[..sent].iter().map(|block| block.datagrams as u64).sum::<u64>();
                    sent
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) => {
                    tracing::debug!(to = %first.route.to, %error, "a send failed");
                    if first.datagrams == 1 {
                        counters.unsent_datagrams += 1;
                    } else if send_singly(socket, counters, first, contents)
                        && is_lack_of_offload(&error)
                    {
                        self.max_block_datagrams = 1;
                    }
                    1
                }
            };
            done_bytes += blocks[..finished].iter().map(|block| block.bytes).sum::<usize>();
            done_blocks += finished;
        }
        self.blocks.drain(..done_blocks);
        self.contents.drain(..done_bytes);
        self.backlog_bytes = self.queued_bytes();
    }

    /// Blocks count too, so that empty datagrams also fill the queue.
    fn queued_bytes(&self) -> usize {
        self.contents.len() + size_of_val(self.blocks.as_slice())
    }
}

/// Sends the datagrams of a refused block one by one. Returns whether they all went.
fn send_singly(
    socket: &impl BlockSink,
    counters: &mut UdpCounters,
    block: Block,
    contents: &[u8],
) -> bool {
    let datagrams = contents[..block.bytes].chunks(block.segment_bytes);
    let sent = datagrams
        .filter(|datagram| {
            socket.send_some(&[Block::single(block.route, datagram.len())], datagram).is_ok()
        })
        .count();
    counters.send_calls += block.datagrams as u64;
    counters.sent_datagrams += sent as u64;
    counters.unsent_datagrams += (block.datagrams - sent) as u64;
    sent == block.datagrams
}

/// Some drivers cannot split a block, and only a failed send reveals it.
fn is_lack_of_offload(error: &io::Error) -> bool {
    const UNIX_IO_ERROR: i32 = 5;
    error.kind() == ErrorKind::InvalidInput
        || (cfg!(unix) && error.raw_os_error() == Some(UNIX_IO_ERROR))
}

#[cfg(test)]
mod tests {
    use std::cell::{Cell, RefCell};

    use super::*;

    #[derive(Default)]
    struct Driver {
        room_blocks: Cell<usize>,
        lacks_offload: bool,
        refusals: Cell<usize>,
        sent: RefCell<Vec<Vec<u8>>>,
    }

    impl BlockSink for Driver {
        fn max_block_datagrams(&self) -> usize {
            4
        }

        fn send_some(&self, blocks: &[Block], contents: &[u8]) -> io::Result<usize> {
            if self.lacks_offload && blocks[0].datagrams > 1 {
                self.refusals.update(|count| count + 1);
                return Err(ErrorKind::InvalidInput.into());
            }
            self.room_blocks
                .set(self.room_blocks.get().checked_sub(1).ok_or(ErrorKind::WouldBlock)?);
            let datagrams = contents[..blocks[0].bytes].chunks(blocks[0].segment_bytes);
            self.sent.borrow_mut().extend(datagrams.map(<[u8]>::to_vec));
            Ok(1)
        }
    }

    fn route() -> Route {
        Route { to: SocketAddr::from(([127, 0, 0, 1], 1)), source: None }
    }

    fn datagrams(count: u8) -> Vec<Vec<u8>> {
        (0..count).map(|number| vec![number; 1000]).collect()
    }

    #[test]
    fn what_a_full_socket_refuses_waits_in_order_up_to_the_cap() {
        let (driver, mut counters) = (Driver::default(), UdpCounters::default());
        let mut outbox = Outbox::new(&driver, UdpConfig::default().with_send_queue_bytes(20_000));
        datagrams(50)
            .iter()
            .for_each(|datagram| outbox.push(&driver, &mut counters, route(), datagram));
        for _ in 0..10 {
            driver.room_blocks.set(2);
            outbox.flush(&driver, &mut counters);
        }
        assert_eq!(driver.sent.take(), datagrams(20));
        assert_eq!((counters.sent_datagrams, counters.unsent_datagrams), (20, 30));
    }

    #[test]
    fn a_driver_without_offload_loses_nothing_and_is_asked_once() {
        let driver =
            Driver { room_blocks: Cell::new(usize::MAX), lacks_offload: true, ..Driver::default() };
        let (mut outbox, mut counters) =
            (Outbox::new(&driver, UdpConfig::default()), UdpCounters::default());
        for tick in datagrams(12).chunks(4) {
            tick.iter().for_each(|datagram| outbox.push(&driver, &mut counters, route(), datagram));
            outbox.flush(&driver, &mut counters);
        }
        assert_eq!((driver.sent.take(), driver.refusals.get()), (datagrams(12), 1));
    }
}
