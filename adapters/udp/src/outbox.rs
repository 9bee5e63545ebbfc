//! Gathers datagrams into blocks, and sends them in as few system calls as it can.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};

use quinn_udp::Transmit;

use crate::socket::Socket;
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
    pub(crate) fn new(socket: &Socket, config: UdpConfig) -> Self {
        let max_block_datagrams =
            if config.batched_sends { socket.state.max_gso_segments() } else { 1 };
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
        socket: &Socket,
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
    pub(crate) fn flush(&mut self, socket: &Socket, counters: &mut UdpCounters) {
        let (mut done_blocks, mut done_bytes) = (0, 0);
        while let Some(&first) = self.blocks.get(done_blocks) {
            counters.send_calls += 1;
            let (blocks, contents) = (&self.blocks[done_blocks..], &self.contents[done_bytes..]);
            let finished = match self.send_some(socket, blocks, contents) {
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

    /// Makes one system call. Returns how many blocks went, or why the first did not.
    fn send_some(&self, socket: &Socket, blocks: &[Block], contents: &[u8]) -> io::Result<usize> {
        #[cfg(target_os = "linux")]
        if self.config.batched_sends && blocks.len() > 1 {
            return crate::send_many::send_many(&socket.handle, blocks, contents);
        }
        let block = blocks[0];
        let segment_bytes = (block.datagrams > 1).then_some(block.segment_bytes);
        send_one(socket, block.route, &contents[..block.bytes], segment_bytes).map(|()| 1)
    }

    /// Blocks count too, so that empty datagrams also fill the queue.
    fn queued_bytes(&self) -> usize {
        self.contents.len() + size_of_val(self.blocks.as_slice())
    }
}

fn send_one(
    socket: &Socket,
    route: Route,
    contents: &[u8],
    segment_size: Option<usize>,
) -> io::Result<()> {
    let transmit =
        Transmit { destination: route.to, ecn: None, contents, segment_size, src_ip: route.source };
    socket.state.try_send((&socket.handle).into(), &transmit)
}

/// Sends the datagrams of a refused block one by one. Returns whether they all went.
fn send_singly(socket: &Socket, counters: &mut UdpCounters, block: Block, contents: &[u8]) -> bool {
    let datagrams = contents[..block.bytes].chunks(block.segment_bytes);
    let sent =
        datagrams.filter(|datagram| send_one(socket, block.route, datagram, None).is_ok()).count();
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
