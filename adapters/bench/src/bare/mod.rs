//! Each back end, used as a game without netcore would use it.

mod laminar;
mod naia;
mod sockets;
mod webrtc;

use std::io;

pub(crate) use self::laminar::laminar;
pub(crate) use self::naia::naia;
pub(crate) use self::sockets::{tcp, udp, websocket};
pub(crate) use self::webrtc::webrtc;

/// `None` if the socket has nothing for now.
fn ready<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
        outcome => outcome.map(Some),
    }
}
