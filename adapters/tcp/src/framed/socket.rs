//! Sets sockets up.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;

use mio::net::{TcpListener, TcpStream};
use socket2::{Domain, Protocol, SockRef, Socket, Type};

const LISTEN_BACKLOG: i32 = 1024;
#[cfg(any(target_os = "linux", target_os = "android"))]
const UNSENT_BYTES: u32 = 16 << 10;
/// This also bounds what is in flight, so it cannot be as small as the limit on unsent data.
const SEND_BUFFER_BYTES: usize = 64 << 10;

pub(super) fn listen(address: SocketAddr, dual_stack: bool) -> io::Result<TcpListener> {
    let socket = bind(address, dual_stack)?;
    socket.listen(LISTEN_BACKLOG)?;
    Ok(TcpListener::from_std(socket.into()))
}

pub(super) fn bind(address: SocketAddr, dual_stack: bool) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, Some(Protocol::TCP))?;
    if address.is_ipv6() {
        socket.set_only_v6(!dual_stack)?;
    }
    // Lets a program restart at once. Windows allows that anyway, and there this would share the port.
    socket.set_reuse_address(cfg!(unix))?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    Ok(socket)
}

/// Begins to connect. Returns `false` if an earlier connection between the two addresses is in the way.
pub(super) fn connect(socket: &Socket, server: SocketAddr) -> io::Result<bool> {
    let Err(error) = socket.connect(&server.into()) else { return Ok(true) };
    match error.kind() {
        #[cfg(unix)]
        _ if error.raw_os_error() == Some(libc::EINPROGRESS) => Ok(true),
        ErrorKind::WouldBlock => Ok(true),
        ErrorKind::AddrInUse | ErrorKind::AddrNotAvailable => Ok(false),
        _ => Err(error),
    }
}

/// Has the system send at once and hold little, so that a backlog shows where it can be acted on.
pub(super) fn keep_prompt(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let socket = SockRef::from(stream);
    #[cfg(any(target_os = "linux", target_os = "android"))]
    if socket.set_tcp_notsent_lowat(UNSENT_BYTES).is_ok() {
        return Ok(());
    }
    socket.set_send_buffer_size(SEND_BUFFER_BYTES)
}

/// Undoes [`keep_prompt`] as far as the system allows, so that it takes the last bytes.
pub(super) fn make_room(stream: &TcpStream, bytes: usize) {
    let socket = SockRef::from(stream);
    #[cfg(any(target_os = "linux", target_os = "android"))]
    let _ = socket.set_tcp_notsent_lowat(i32::MAX as u32);
    if let Ok(present_bytes) = socket.send_buffer_size() {
        let _ = socket.set_send_buffer_size(present_bytes.saturating_add(bytes).min(1 << 30));
    }
}
