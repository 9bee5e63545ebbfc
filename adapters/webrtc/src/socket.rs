//! Moves the UDP packets beneath the data channels.

use std::io::{self, ErrorKind, IoSliceMut};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::ops::Range;

use bytes::BytesMut;
use netcore_socket::{SocketError, ask_for_buffer, leaves_socket_usable};
use quinn_udp::{RecvMeta, Transmit, UdpSocketState, is_msg_size_err};
use socket2::{Domain, Type};

/// The most that one `receive` reads in search of a datagram, so that a flood cannot hold it.
pub(crate) const PACKETS_PER_ROUND: usize = 4096;
const SYSTEM_BUFFER_BYTES: usize = 4 << 20;
/// The system may hand over several packets from one sender as a block of up to this size.
const BLOCK_BYTES: usize = 1 << 16;

pub(crate) struct Packet {
    pub(crate) from: SocketAddr,
    /// Which of this machine's addresses it was sent to, if the system says.
    pub(crate) local_ip: Option<IpAddr>,
    pub(crate) bytes: BytesMut,
}

/// A non-blocking UDP socket.
pub(crate) struct Socket {
    handle: UdpSocket,
    state: UdpSocketState,
    block: Box<[u8]>,
    meta: RecvMeta,
    unread: Range<usize>,
    pub(crate) local_address: SocketAddr,
    pub(crate) unsent_packets: u64,
}

impl Socket {
    pub(crate) fn open(address: SocketAddr) -> Result<Self, SocketError> {
        Self::bind(address).map_err(|cause| SocketError::of_binding(address, cause))
    }

    fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = new_socket(address, Type::DGRAM)?;
        ask_for_buffer(SYSTEM_BUFFER_BYTES, |bytes| socket.set_recv_buffer_size(bytes));
        ask_for_buffer(SYSTEM_BUFFER_BYTES, |bytes| socket.set_send_buffer_size(bytes));
        socket.bind(&address.into())?;
        let handle = UdpSocket::from(socket);
        Ok(Self {
            state: UdpSocketState::new((&handle).into())?,
            block: vec![0; BLOCK_BYTES].into(),
            meta: RecvMeta::default(),
            unread: 0..0,
            local_address: handle.local_addr()?,
            unsent_packets: 0,
            handle,
        })
    }

    pub(crate) fn receive(&mut self) -> io::Result<Option<Packet>> {
        if self.unread.is_empty() {
            let (block, meta) = (IoSliceMut::new(&mut self.block), &mut self.meta);
            match self.state.recv((&self.handle).into(), &mut [block], std::slice::from_mut(meta)) {
                Ok(_) => self.unread = 0..self.meta.len,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
                Err(error) if leaves_socket_usable(&error) || is_msg_size_err(&error) => {
                    return Ok(None);
                }
                Err(error) => return Err(error),
            }
        }
        let Range { start, end } = self.unread;
        self.unread.start = end.min(start + self.meta.stride.max(1));
        Ok(Some(Packet {
            // Without a scope or flow label, which ICE's text form of an address does not keep.
            from: SocketAddr::new(self.meta.addr.ip(), self.meta.addr.port()),
            local_ip: self.meta.dst_ip.filter(|_| self.local_address.ip().is_unspecified()),
            bytes: BytesMut::from(&self.block[start..self.unread.start]),
        }))
    }

    /// A packet that the system will not take is lost, as on any network.
    pub(crate) fn send(&mut self, to: SocketAddr, src_ip: Option<IpAddr>, contents: &[u8]) {
        let packet = Transmit { destination: to, ecn: None, contents, segment_size: None, src_ip };
        if self.state.try_send((&self.handle).into(), &packet).is_err() {
            self.unsent_packets += 1;
        }
    }
}

/// A non-blocking socket for the IP version of `address` alone.
pub(crate) fn new_socket(address: SocketAddr, kind: Type) -> io::Result<socket2::Socket> {
    let socket = socket2::Socket::new(Domain::for_address(address), kind, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(true)?;
    }
    socket.set_nonblocking(true)?;
    Ok(socket)
}
