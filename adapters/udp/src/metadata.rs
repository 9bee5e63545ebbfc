//! Tells Linux not to describe each datagram in ways that nothing here reads.

#![allow(unsafe_code, reason = "socket2 does not wrap all of these options")]

use std::net::{SocketAddr, UdpSocket};
use std::os::fd::AsRawFd;

/// Takes back what quinn-udp asks for. A refusal costs only time, so it is ignored.
pub(crate) fn decline_unused(socket: &UdpSocket, local_address: SocketAddr) {
    let turn_off = |level, option| {
        let off: libc::c_int = 0;
        let (value, bytes) = (std::ptr::from_ref(&off).cast(), size_of_val(&off) as _);
        // SAFETY: `value` points to that many bytes, which the system only reads.
        unsafe { libc::setsockopt(socket.as_raw_fd(), level, option, value, bytes) };
    };
    turn_off(libc::SOL_SOCKET, libc::SO_TIMESTAMPNS);
    turn_off(libc::IPPROTO_IP, libc::IP_RECVTOS);
    turn_off(libc::IPPROTO_IPV6, libc::IPV6_RECVTCLASS);
    // Only a socket with several addresses needs to know which one a datagram was for.
    if !local_address.ip().is_unspecified() {
        turn_off(libc::IPPROTO_IP, libc::IP_PKTINFO);
        turn_off(libc::IPPROTO_IPV6, libc::IPV6_RECVPKTINFO);
    }
}
