use std::ffi::c_void;

use netcore::transport::{Arrival, Description, Peer, TransportError};
use netcore::{Instant, Transport};

use super::{Holder, NcTransport};
use crate::arguments::{tagged, tagged_structs};
use crate::handle::create;
use crate::service::nanoseconds;
use crate::status::require;
use crate::{NC_SERVER, NcStatus};

/// A transport's `receive` has nothing for now.
pub const NC_ARRIVAL_NONE: i32 = 0;
/// It has written a datagram, its length and its sender.
pub const NC_ARRIVAL_DATAGRAM: i32 = 1;
/// Its own connection to the peer that it has written has ended.
pub const NC_ARRIVAL_CLOSED: i32 = 2;

/// A transport of the game's own, such as a platform's relay.
///
/// It may lose, repeat and reorder datagrams, but not join or cut them. No call may block or unwind.
/// Calls come from within the service's own, on that thread. A client's only peer is `NC_SERVER`,
/// and a server's are any numbers that the transport chooses.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcTransportCallbacks {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// The largest datagram that arrives whole, from 380 to 65,535.
    pub max_datagram_bytes: u32,
    /// Whether it is a server's.
    pub is_server: u8,
    /// Whether it resends what is lost by itself.
    pub is_reliable: u8,
    /// Whether it encrypts and authenticates by itself, so that the core need not.
    pub is_encrypted: u8,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Returns an `NC_ARRIVAL_`, or less than 0 if the whole transport is dead.
    pub receive: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            now_ns: u64,
            buffer: *mut u8,
            capacity: usize,
            count: *mut usize,
            from: *mut u64,
        ) -> i32,
    >,
    /// Sends or queues one datagram, or drops it.
    pub send: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            now_ns: u64,
            to: u64,
            bytes: *const u8,
            count: usize,
        ),
    >,
    /// Sends what is queued, and returns less than 0 if the transport is dead. It may be null.
    pub flush: Option<unsafe extern "C" fn(user: *mut c_void, now_ns: u64) -> i32>,
    /// Lets go of what is held for a peer. It may be null.
    pub close: Option<unsafe extern "C" fn(user: *mut c_void, peer: u64)>,
    /// How many more bytes would not just wait in a queue. It may be null if nothing ever waits.
    pub send_capacity_bytes: Option<unsafe extern "C" fn(user: *mut c_void, peer: u64) -> usize>,
    /// The last call, once the transport has been made. It may be null.
    pub destroy: Option<unsafe extern "C" fn(user: *mut c_void)>,
}

tagged_structs!(NcTransportCallbacks..=destroy;);

struct Foreign {
    callbacks: NcTransportCallbacks,
    buffer: Box<[u8]>,
}

// SAFETY: the callbacks run on whichever thread the game calls the service from.
unsafe impl Send for Foreign {}

fn number(peer: Peer) -> u64 {
    if let Peer::Handle(handle) = peer { handle } else { NC_SERVER }
}

fn failure(callback: &str, code: i32) -> TransportError {
    TransportError::new(format!("`{callback}` returned {code}"))
}

#[expect(
    clippy::undocumented_unsafe_blocks,
    reason = "each calls the game as it asked to be called"
)]
impl Transport for Foreign {
    fn description(&self) -> Description {
        Description::new("custom", self.buffer.len())
            .with_reliable(self.callbacks.is_reliable != 0)
            .with_encrypted(self.callbacks.is_encrypted != 0)
    }

    fn receive(&mut self, now: Instant) -> Result<Option<Arrival<'_>>, TransportError> {
        let NcTransportCallbacks { user, receive, is_server, .. } = self.callbacks;
        let (buffer, mut count, mut from) = (&mut *self.buffer, 0, NC_SERVER);
        let code = receive.map_or(NC_ARRIVAL_NONE, |receive| unsafe {
            receive(
                user,
                nanoseconds(now),
                buffer.as_mut_ptr(),
                buffer.len(),
                &raw mut count,
                &raw mut from,
            )
        });
        let from = if is_server == 0 { Peer::Server } else { Peer::Handle(from) };
        match code {
            NC_ARRIVAL_NONE => Ok(None),
            // One that was cut short counts as empty, which the core skips.
            NC_ARRIVAL_DATAGRAM => {
                Ok(Some(Arrival::Datagram { from, bytes: buffer.get(..count).unwrap_or_default() }))
            }
            NC_ARRIVAL_CLOSED => Ok(Some(Arrival::Closed(from))),
            _ => Err(failure("receive", code)),
        }
    }

    fn send(&mut self, now: Instant, to: Peer, datagram: &[u8]) {
        if let NcTransportCallbacks { user, send: Some(send), .. } = self.callbacks {
            unsafe { send(user, nanoseconds(now), number(to), datagram.as_ptr(), datagram.len()) };
        }
    }

    fn flush(&mut self, now: Instant) -> Result<(), TransportError> {
        match self
            .callbacks
            .flush
            .map(|flush| unsafe { flush(self.callbacks.user, nanoseconds(now)) })
        {
            Some(code @ ..0) => Err(failure("flush", code)),
            _ => Ok(()),
        }
    }

    fn close(&mut self, peer: Peer) {
        if let Some(close) = self.callbacks.close {
            unsafe { close(self.callbacks.user, number(peer)) };
        }
    }

    fn send_capacity_bytes(&self, peer: Peer) -> usize {
        let capacity = self.callbacks.send_capacity_bytes;
        capacity
            .map_or(usize::MAX, |capacity| unsafe { capacity(self.callbacks.user, number(peer)) })
    }
}

impl Drop for Foreign {
    fn drop(&mut self) {
        if let Some(destroy) = self.callbacks.destroy {
            // SAFETY: the game asked for this call, and none follows it.
            unsafe { destroy(self.callbacks.user) };
        }
    }
}

/// Makes a transport from the game's callbacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_transport_from_callbacks(
    callbacks: *const NcTransportCallbacks,
    out: *mut *mut NcTransport,
) -> NcStatus {
    create(out, || {
        let callbacks = tagged(callbacks)?;
        let bytes = callbacks.max_datagram_bytes as usize;
        require(
            callbacks.receive.is_some() && callbacks.send.is_some(),
            "`receive` or `send` is null",
        )?;
        require((380..=65_535).contains(&bytes), "max_datagram_bytes must be from 380 to 65535")?;
        Ok(Holder::new(Foreign { callbacks, buffer: vec![0; bytes].into() }, 0))
    })
}
