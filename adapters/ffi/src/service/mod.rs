//! A server, a client or a host, with whatever is enabled on it.

mod capture;
mod config;
mod deployment;
mod event;
mod lifecycle;
mod query;
mod send;
mod systems;

use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use bumpalo::Bump;
use netcore::character::Riders;
use netcore::connection::ConnectionConfig;
use netcore::{ClientId, Instant, NetworkService, Party, Tick};

pub use capture::*;
pub use config::*;
pub use deployment::*;
pub use event::*;
pub use lifecycle::*;
pub use query::*;
pub use send::*;
pub(crate) use systems::{Held, System, Systems};

use crate::handle::{borrow, create, destroy, handle, with};
use crate::protocol::{Definitions, arena};
use crate::{NcProtocol, NcStatus, arguments};

/// Where a client's id is asked for, stands for the server. A server counts its clients from 1.
pub const NC_SERVER: u64 = 0;

/// A server, a client or a host.
///
/// Each frame, call `nc_receive`, then `nc_poll` until nothing is left, send, and call `nc_flush`.
pub struct NcService(Mutex<Service>);
handle!(NcService(Service), "service");

pub(crate) struct Service {
    pub(crate) network: NetworkService<Systems>,
    pub(crate) systems: Systems,
    /// Once the game has asked for them.
    pub(crate) riders: Option<Riders>,
    /// What the latest event points to.
    pub(crate) event_arena: Bump,
    /// What the latest reading of components points to.
    pub(crate) value_arena: Bump,
    /// The same for inputs, which a step holds beside its components.
    pub(crate) input_arena: Bump,
    /// For the length of one call.
    pub(crate) scratch: Bump,
    /// The bytes of a capture that were last handed out.
    captured: Vec<u8>,
    connection: ConnectionConfig,
    features: u32,
    /// Dropped last, because the others borrow its names.
    pub(crate) definitions: Definitions,
}

impl Service {
    pub(crate) fn tick(&mut self) -> Option<Tick> {
        self.systems.worker().map_or(&*self.network, |worker| worker.network()).tick()
    }
}

pub(crate) fn instant(now_ns: u64) -> Instant {
    Duration::from_nanos(now_ns).into()
}

pub(crate) fn nanoseconds(instant: Instant) -> u64 {
    instant.since_origin().as_nanos() as u64
}

pub(crate) fn client_or_none(id: u64) -> Option<ClientId> {
    (id != NC_SERVER).then(|| ClientId::new(id))
}

pub(crate) fn client_number(client: Option<ClientId>) -> u64 {
    client.map_or(NC_SERVER, ClientId::get)
}

fn party(id: u64) -> Party {
    client_or_none(id).map_or(Party::Server, Party::Client)
}

/// A monotonic clock that counts from its first call. Any other will do, a virtual one too.
#[unsafe(no_mangle)]
pub extern "C" fn nc_now_ns() -> u64 {
    static ORIGIN: LazyLock<std::time::Instant> = LazyLock::new(std::time::Instant::now);
    ORIGIN.elapsed().as_nanos() as u64
}

/// Makes a stopped service, with a copy of `protocol`. A null `config` stands for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_service_create(
    protocol: *mut NcProtocol,
    config: *const NcServiceConfig,
    out: *mut *mut NcService,
) -> NcStatus {
    create(out, || {
        let definitions = borrow(protocol, |builder| Ok(builder.definitions.clone()))?;
        let config = arguments::config(config)?;
        Ok(Service {
            network: NetworkService::new(definitions.protocol.clone(), config.seed()?),
            systems: Systems::default(),
            riders: None,
            event_arena: arena(),
            value_arena: arena(),
            input_arena: arena(),
            scratch: arena(),
            captured: Vec::new(),
            connection: config.connection(),
            features: config.features,
            definitions,
        })
    })
}

/// Aborts and frees a service, or with null nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_service_destroy(service: *mut NcService) -> NcStatus {
    destroy(service)
}

/// Reads what has arrived, and notices who has timed out. What it finds waits for `nc_poll`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_receive(service: *mut NcService, now_ns: u64) -> NcStatus {
    with(service, |service| {
        service.systems.node().into_iter().for_each(|node| node.receive(instant(now_ns)));
        service.network.receive(instant(now_ns));
        Ok(())
    })
}

/// Sends what is queued, with acknowledgements and keep-alives. Call it every frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_flush(service: *mut NcService, now_ns: u64) -> NcStatus {
    with(service, |service| {
        service.systems.node().into_iter().for_each(|node| node.flush(instant(now_ns)));
        service.network.flush(instant(now_ns));
        Ok(())
    })
}
