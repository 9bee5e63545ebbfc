//! A non-blocking UDP socket for the back ends that handle one datagram at a time.

use std::fmt::Debug;
use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};

use socket2::{Domain, Socket, Type};

use crate::{
    SocketError, ask_for_buffer, check_route, leaves_socket_usable, local_toward, reachable,
    resolve,
};

/// What to ask for in each direction.
const BUFFER_BYTES: usize = 4 << 20;
/// A flood of errors must not hold the game's frame up.
const MAX_ERRORS_PER_RECEIVE: usize = 1024;

/// A UDP socket that never blocks and outlives its peers' errors.
#[derive(Debug)]
pub struct PlainSocket {
    handle: UdpSocket,
    local_address: SocketAddr,
}

impl PlainSocket {
    /// Opens a server's socket. Of a name's addresses it takes the first IPv4 one, if there is any.
    pub fn listen(address: impl ToSocketAddrs + Debug) -> Result<Self, SocketError> {
        Self::open(pick(address, true)?)
    }

    /// Opens a client's socket, on `local` if given, and returns it with the server's address.
    ///
    /// A client of a server on this machine stays on loopback.
    pub fn toward(
        server: impl ToSocketAddrs + Debug,
        local: Option<SocketAddr>,
    ) -> Result<(Self, SocketAddr), SocketError> {
        let server = reachable(pick(server, local.is_none_or(|local| local.is_ipv4()))?);
        let local = local.unwrap_or(local_toward(server));
        check_route(local, server)?;
        Ok((Self::open(local)?, server))
    }

    /// The address that it is bound to.
    pub fn local_addr(&self) -> SocketAddr {
        self.local_address
    }

    /// The next datagram and its sender. One that fills `buffer` may be cut short, and is skipped.
    pub fn receive<'a>(&self, buffer: &'a mut [u8]) -> io::Result<Option<(&'a [u8], SocketAddr)>> {
        for _ in 0..MAX_ERRORS_PER_RECEIVE {
            match self.handle.recv_from(buffer) {
                Ok((length, from)) if length < buffer.len() => {
                    return Ok(Some((&buffer[..length], from)));
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) if !leaves_socket_usable(&error) => return Err(error),
                Ok(_) | Err(_) => {}
            }
        }
        Ok(None)
    }

    /// Sends a datagram at once, and returns whether the system took it.
    pub fn send(&self, to: SocketAddr, datagram: &[u8]) -> bool {
        let sent = self.handle.send_to(datagram, to);
        sent.inspect_err(|error| tracing::trace!(%to, %error, "a datagram was not sent")).is_ok()
    }

    fn open(address: SocketAddr) -> Result<Self, SocketError> {
        Self::try_open(address).map_err(|cause| SocketError::of_binding(address, cause))
    }

    fn try_open(address: SocketAddr) -> io::Result<Self> {
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        socket.set_nonblocking(true)?;
        if address.is_ipv6() {
            socket.set_only_v6(true)?;
        }
        ask_for_buffer(BUFFER_BYTES, |bytes| socket.set_recv_buffer_size(bytes));
        ask_for_buffer(BUFFER_BYTES, |bytes| socket.set_send_buffer_size(bytes));
        socket.bind(&address.into())?;
        let handle = UdpSocket::from(socket);
        Ok(Self { local_address: handle.local_addr()?, handle })
    }
}

fn pick(name: impl ToSocketAddrs + Debug, prefer_ipv4: bool) -> Result<SocketAddr, SocketError> {
    let addresses = resolve(name)?;
    Ok(*addresses.iter().find(|address| address.is_ipv4() == prefer_ipv4).unwrap_or(&addresses[0]))
}
