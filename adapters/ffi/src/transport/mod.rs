//! Transports: ours, the game's own, and the link simulator round either.

mod callbacks;
mod simulator;
mod sockets;

use std::sync::{Arc, Mutex};

use netcore::Transport;
use netcore::transport::MemoryNetwork;

pub use callbacks::*;
pub use simulator::*;
pub use sockets::*;

use crate::NcStatus;
use crate::handle::{answer, borrow, create, destroy, handle};
use crate::status::Result;

/// Carries datagrams. A service that starts on it takes its content, and the handle stays the
/// game's: to ask for the port, to steer a simulated link, and to destroy.
pub struct NcTransport(Mutex<Holder>);
handle!(NcTransport(Holder), "transport");

pub(crate) struct Holder {
    transport: Option<Box<dyn Transport>>,
    port: u16,
    link: Option<Arc<Mutex<Controls>>>,
}

impl Holder {
    fn new(transport: impl Transport, port: u16) -> Self {
        Self { transport: Some(Box::new(transport)), port, link: None }
    }

    fn take(&mut self) -> Result<Box<dyn Transport>> {
        self.transport
            .take()
            .ok_or_else(|| NcStatus::InvalidState.because("the transport is used up"))
    }
}

pub(crate) unsafe fn take(transport: *mut NcTransport) -> Result<Box<dyn Transport>> {
    borrow(transport, Holder::take)
}

/// Joins one server and any number of clients without a socket.
pub struct NcMemoryNetwork(Mutex<MemoryNetwork>);
handle!(NcMemoryNetwork(MemoryNetwork), "network");

/// Frees a handle, or with null nothing. A service that was started on it is not disturbed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_transport_destroy(transport: *mut NcTransport) -> NcStatus {
    destroy(transport)
}

/// The port that clients connect to, or 0 if it does not listen on one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_transport_port(transport: *mut NcTransport, out: *mut u16) -> NcStatus {
    answer(transport, out, |holder| Ok(holder.port))
}

/// Makes a network in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_memory_network_create(out: *mut *mut NcMemoryNetwork) -> NcStatus {
    create(out, || Ok(MemoryNetwork::new()))
}

/// Frees a handle, or with null nothing. The network's transports go on working.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_memory_network_destroy(network: *mut NcMemoryNetwork) -> NcStatus {
    destroy(network)
}

/// Makes the server's transport. It takes over from any earlier one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_memory_network_server(
    network: *mut NcMemoryNetwork,
    out: *mut *mut NcTransport,
) -> NcStatus {
    create(out, || borrow(network, |network| Ok(Holder::new(network.server(), 0))))
}

/// Makes a client's transport.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_memory_network_client(
    network: *mut NcMemoryNetwork,
    out: *mut *mut NcTransport,
) -> NcStatus {
    create(out, || borrow(network, |network| Ok(Holder::new(network.client(), 0))))
}
