//! Starting, stopping, ticks, and who may play.

use std::ffi::c_char;

use netcore::{ClientId, Tick};

use super::{NcClientConfig, NcServerConfig, NcService};
use crate::arguments::{output, string};
use crate::handle::{answer, with};
use crate::keys::ticket_policy;
use crate::transport::take;
use crate::{NcStatus, NcTicketPolicy, NcTransport};

/// Starts accepting clients. A null `config` stands for the defaults.
///
/// Like the next three, it uses the transport up, even if the core then refuses to start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_start_server(
    service: *mut NcService,
    transport: *mut NcTransport,
    config: *const NcServerConfig,
) -> NcStatus {
    with(service, |service| {
        let config = service.server_config(config)?;
        Ok(service.network.start_server(take(transport)?, config)?)
    })
}

/// Starts connecting. The outcome is an event. A null `config` stands for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_start_client(
    service: *mut NcService,
    transport: *mut NcTransport,
    config: *const NcClientConfig,
) -> NcStatus {
    with(service, |service| {
        let config = service.client_config(config)?;
        Ok(service.network.start_client(take(transport)?, config)?)
    })
}

/// Starts a server, and a client of its own that joins within a few frames. Configs may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_start_host(
    service: *mut NcService,
    transport: *mut NcTransport,
    server: *const NcServerConfig,
    client: *const NcClientConfig,
) -> NcStatus {
    with(service, |service| {
        let (server, client) = (service.server_config(server)?, service.client_config(client)?);
        Ok(service.network.start_host(take(transport)?, server, client)?)
    })
}

/// Lets a running server accept clients on one more transport.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_add_transport(
    service: *mut NcService,
    transport: *mut NcTransport,
) -> NcStatus {
    with(service, |service| Ok(service.network.add_transport(take(transport)?)?))
}

/// Says goodbye with this text. Keep the frames going until the state is `NC_STATE_STOPPED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_stop(service: *mut NcService, text: *const c_char) -> NcStatus {
    with(service, |service| string(text, "text").map(|text| service.network.stop(text)))
}

/// Stops now. What is queued is dropped, and the goodbye may be lost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_abort(service: *mut NcService) -> NcStatus {
    with(service, |service| {
        service.network.abort();
        Ok(())
    })
}

/// Tells every peer that this side may fall silent. Flush once before blocking.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_set_loading(service: *mut NcService, is_loading: u8) -> NcStatus {
    with(service, |service| {
        service.network.set_loading(is_loading != 0);
        Ok(())
    })
}

/// Begins a server's next tick if it is due. Call it until `has_begun` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_next_tick(
    service: *mut NcService,
    has_begun: *mut u8,
    tick: *mut u32,
) -> NcStatus {
    with(service, |service| {
        let (has_begun, tick) = (output(has_begun, "has_begun")?, output(tick, "tick")?);
        let next = match service.systems.node() {
            Some(node) => node.next_tick(&mut service.network)?,
            None => service.network.next_tick(),
        };
        has_begun.write(next.is_some().into());
        tick.write(service.tick().map_or(0, Tick::get));
        Ok(())
    })
}

/// Begins a server's next tick now, for an engine that has its own fixed step at the tick rate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_advance_tick(service: *mut NcService, out: *mut u32) -> NcStatus {
    answer(service, out, |service| {
        if service.systems.node().is_some() {
            return Err(NcStatus::InvalidState.because("a mesh has a clock of its own"));
        }
        let tick = service.network.advance_tick();
        tick.map(Tick::get).ok_or_else(|| NcStatus::InvalidState.because("no server is running"))
    })
}

/// Lets in a client that asked to join.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_accept(service: *mut NcService, client: u64) -> NcStatus {
    with(service, |service| Ok(service.network.accept(ClientId::new(client))?))
}

/// Turns away a client that asked to join, with this text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_reject(
    service: *mut NcService,
    client: u64,
    text: *const c_char,
) -> NcStatus {
    with(service, |service| {
        Ok(service.network.reject(ClientId::new(client), string(text, "text")?)?)
    })
}

/// Disconnects a client. It still gets the reliable messages sent so far, then this text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_kick(
    service: *mut NcService,
    client: u64,
    text: *const c_char,
) -> NcStatus {
    with(service, |service| {
        Ok(service.network.kick(ClientId::new(client), string(text, "text")?)?)
    })
}

/// Changes which tickets the running server takes. With null it needs none. Clients stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_set_tickets(
    service: *mut NcService,
    policy: *const NcTicketPolicy,
) -> NcStatus {
    with(service, |service| Ok(service.network.set_tickets(ticket_policy(policy)?)?))
}
