//! Where systems differ in how a UDP socket behaves.

use std::io::{self, ErrorKind};

const WINDOWS_DATAGRAM_TOO_LONG: i32 = 10_040;
const WINDOWS_TIME_TO_LIVE_EXPIRED: i32 = 10_052;

/// Whether a failed read concerns one datagram alone.
///
/// Systems report an ICMP message about an earlier datagram as a failed read, and anyone can forge one.
pub fn leaves_socket_usable(error: &io::Error) -> bool {
    let is_of_windows = matches!(
        error.raw_os_error(),
        Some(WINDOWS_DATAGRAM_TOO_LONG | WINDOWS_TIME_TO_LIVE_EXPIRED)
    );
    matches!(
        error.kind(),
        ErrorKind::ConnectionReset
            | ErrorKind::ConnectionRefused
            | ErrorKind::HostUnreachable
            | ErrorKind::NetworkUnreachable
            | ErrorKind::NetworkDown
            | ErrorKind::Interrupted
            | ErrorKind::OutOfMemory
    ) || (cfg!(windows) && is_of_windows)
}

/// Sets a buffer as near its wanted size as the system allows.
///
/// Linux trims a request that is too large, but the BSDs and macOS refuse it.
pub fn ask_for_buffer(wanted_bytes: usize, set: impl Fn(usize) -> io::Result<()>) {
    let mut bytes = wanted_bytes.min(1 << 30);
    while bytes > 0 && set(bytes).is_err() {
        bytes /= 2;
    }
}
