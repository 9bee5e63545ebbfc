//! Reads batches from a socket, and hands them out one datagram at a time.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, SocketAddr};
use std::ops::Range;

use netcore_socket::leaves_socket_usable;
use quinn_udp::{BATCH_SIZE, RecvMeta, is_msg_size_err};

use crate::UdpCounters;
use crate::socket::Socket;

/// Holds any datagram, and any block of them that the system has joined, so nothing is ever cut.
const SLOT_BYTES: usize = 1 << 16;
/// Bounds one call, which a flood of unwanted datagrams could otherwise keep busy for ever.
const MAX_READS_PER_CALL: usize = 256;

pub(crate) struct Received {
    pub(crate) from: SocketAddr,
    pub(crate) local_ip: Option<IpAddr>,
    span: Range<usize>,
}

pub(crate) struct Inbox {
    /// The system backs only the pages that get written, so most of this costs nothing.
    slots: Box<[u8]>,
    blocks: [RecvMeta; BATCH_SIZE],
    unread_blocks: Range<usize>,
    read_bytes_of_block: usize,
    max_datagram_bytes: usize,
}

impl Inbox {
    pub(crate) fn new(slot_count: usize, max_datagram_bytes: usize) -> Self {
        Self {
            slots: vec![0; slot_count.min(BATCH_SIZE) * SLOT_BYTES].into(),
            blocks: [RecvMeta::default(); BATCH_SIZE],
            unread_blocks: 0..0,
            read_bytes_of_block: 0,
            max_datagram_bytes,
        }
    }

    /// The next datagram of a legal size from a `wanted` sender.
    pub(crate) fn next(
        &mut self,
        socket: &Socket,
        counters: &mut UdpCounters,
        wanted: impl Fn(SocketAddr) -> bool,
    ) -> io::Result<Option<Received>> {
        let mut reads = 0;
        loop {
            while let Some(received) = self.split_off() {
                counters.received_datagrams += 1;
                if received.span.len() <= self.max_datagram_bytes && wanted(received.from) {
                    return Ok(Some(received));
                }
                counters.skipped_datagrams += 1;
            }
            if reads == MAX_READS_PER_CALL {
                return Ok(None);
            }
            reads += 1;
            counters.receive_calls += 1;
            match self.read(socket) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
                Err(error) if leaves_socket_usable(&error) || is_msg_size_err(&error) => {}
                Err(error) => return Err(error),
                Ok(()) => {}
            }
        }
    }

    pub(crate) fn bytes(&self, received: Received) -> &[u8] {
        &self.slots[received.span]
    }

    fn split_off(&mut self) -> Option<Received> {
        let index = self.unread_blocks.clone().next()?;
        let block = &self.blocks[index];
        let start = self.read_bytes_of_block;
        let end = if block.stride == 0 { block.len } else { block.len.min(start + block.stride) };
        self.read_bytes_of_block = end;
        if end == block.len {
            self.unread_blocks.start += 1;
            self.read_bytes_of_block = 0;
        }
        let slot = index * SLOT_BYTES;
        Some(Received { from: block.addr, local_ip: block.dst_ip, span: slot + start..slot + end })
    }

    fn read(&mut self, socket: &Socket) -> io::Result<()> {
        let slot_count = self.slots.len() / SLOT_BYTES;
        let mut slots = self.slots.chunks_exact_mut(SLOT_BYTES);
        let mut buffers: [_; BATCH_SIZE] =
            std::array::from_fn(|_| IoSliceMut::new(slots.next().unwrap_or_default()));
        let count = socket.state.recv(
            (&socket.handle).into(),
            &mut buffers[..slot_count],
            &mut self.blocks,
        )?;
        self.unread_blocks = 0..count;
        Ok(())
    }
}
