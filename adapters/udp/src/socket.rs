//! Opens sockets, and sends on them.

use std::io;
use std::net::{SocketAddr, UdpSocket};

use netcore_socket::{SocketError, ask_for_buffer};
use quinn_udp::{Transmit, UdpSocketState};
use socket2::{Domain, Protocol, Type};

use crate::UdpConfig;
use crate::outbox::{Block, BlockSink};

/// A non-blocking socket, set up for batched calls.
#[derive(Debug)]
pub(crate) struct Socket {
    pub(crate) handle: UdpSocket,
    pub(crate) state: UdpSocketState,
    pub(crate) local_address: SocketAddr,
}

impl Socket {
    pub(crate) fn open(address: SocketAddr, config: &UdpConfig) -> Result<Self, SocketError> {
        Self::bind(address, config).map_err(|cause| SocketError::of_binding(address, cause))
    }

    fn bind(address: SocketAddr, config: &UdpConfig) -> io::Result<Self> {
        let socket =
            socket2::Socket::new(Domain::for_address(address), Type::DGRAM, Some(Protocol::UDP))?;
        if address.is_ipv6() {
            socket.set_only_v6(!config.dual_stack)?;
        }
        ask_for_buffer(config.receive_buffer_bytes, |bytes| socket.set_recv_buffer_size(bytes));
        ask_for_buffer(config.send_buffer_bytes, |bytes| socket.set_send_buffer_size(bytes));
        socket.bind(&address.into())?;
        let handle = UdpSocket::from(socket);
        let (state, local_address) = (UdpSocketState::new((&handle).into())?, handle.local_addr()?);
        #[cfg(target_os = "linux")]
        crate::metadata::decline_unused(&handle, local_address);
        Ok(Self { handle, state, local_address })
    }

    pub(crate) fn receive_buffer_bytes(&self) -> io::Result<usize> {
        self.state.recv_buffer_size((&self.handle).into())
    }
}

impl BlockSink for Socket {
    fn max_block_datagrams(&self) -> usize {
        self.state.max_gso_segments()
    }

    fn send_some(&self, blocks: &[Block], contents: &[u8]) -> io::Result<usize> {
        #[cfg(target_os = "linux")]
        if blocks.len() > 1 {
            return crate::send_many::send_many(&self.handle, blocks, contents);
        }
        let Block { route, bytes, segment_bytes, datagrams } = blocks[0];
        let transmit = Transmit {
            destination: route.to,
            ecn: None,
            contents: &contents[..bytes],
            segment_size: (datagrams > 1).then_some(segment_bytes),
            src_ip: route.source,
        };
        self.state.try_send((&self.handle).into(), &transmit).map(|()| 1)
    }
}

/// Turns `::ffff:a.b.c.d`, as a dual-stack socket reports an IPv4 peer, into `a.b.c.d`.
pub(crate) fn unmapped(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}
