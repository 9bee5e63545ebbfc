//! Resuming, taking a server out of service, redirects and status queries.

use std::ffi::c_char;
use std::sync::Mutex;

use netcore::ClientId;
use netcore::connection::PublicKey;
use netcore::service::{Redirect, RedirectError, ServerStatus, StatusQuery};

use super::{NcService, instant, party};
use crate::arguments::{input, inputs, milliseconds, string, tagged_structs, write_tagged};
use crate::handle::{answer, create, destroy, handle, with};
use crate::keys::system_seed;
use crate::status::statuses;
use crate::transport::take;
use crate::{NcKey, NcStatus, NcTransport};

statuses! {
    RedirectError {
        RedirectError::UnknownClient(_) => NotFound,
        _ => TooLarge,
    }
}

/// Carries a client's session on over a new transport to the same server, and uses that up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_resume_over(
    service: *mut NcService,
    transport: *mut NcTransport,
) -> NcStatus {
    with(service, |service| Ok(service.network.resume_over(take(transport)?)?))
}

/// Whether a client, or with `NC_SERVER` the server, is away and may yet resume.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_is_suspended(
    service: *mut NcService,
    peer: u64,
    out: *mut u8,
) -> NcStatus {
    answer(service, out, |service| {
        Ok((service.network.is_suspended(party(peer)) == Some(true)).into())
    })
}

/// Opens or closes a server to newcomers. Opening it calls a drain off.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_set_admitting(service: *mut NcService, is_admitting: u8) -> NcStatus {
    with(service, |service| Ok(service.network.set_admitting(is_admitting != 0)?))
}

/// Closes a server to newcomers, and stops it with this text when its last client has gone, or after `within_ms`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_drain(
    service: *mut NcService,
    text: *const c_char,
    within_ms: u32,
) -> NcStatus {
    with(service, |service| {
        Ok(service.network.drain(string(text, "text")?, milliseconds(within_ms))?)
    })
}

/// Sends a client on to another server, with a sealed ticket and that server's public key, or null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_redirect(
    service: *mut NcService,
    client: u64,
    address: *const c_char,
    ticket: *const u8,
    ticket_bytes: usize,
    pinned_key: *const NcKey,
) -> NcStatus {
    with(service, |service| {
        let mut to = Redirect::new(string(address, "address")?).with_ticket(inputs(
            ticket,
            ticket_bytes,
            "ticket",
        )?);
        if !pinned_key.is_null() {
            to = to.with_pinned_key(PublicKey::from_bytes(input(pinned_key, "pinned_key")?.bytes));
        }
        Ok(service.network.redirect(ClientId::new(client), &to)?)
    })
}

/// Where a server has sent a client. What it points to lasts until the service starts again.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcRedirection {
    /// How much of it was filled.
    pub struct_size: u32,
    /// Whether the server named the next one's key.
    pub has_pinned_key: u8,
    /// That key, to pin.
    pub pinned_key: NcKey,
    /// The address in UTF-8, without a final zero.
    pub address: *const u8,
    /// Its length.
    pub address_bytes: usize,
    /// The ticket to show there.
    pub ticket: *const u8,
    /// Its length.
    pub ticket_bytes: usize,
}

/// What a server says of itself. What it points to lasts as long as the query.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcServerStatus {
    /// How much of it was filled.
    pub struct_size: u32,
    /// Its clients.
    pub clients: u32,
    /// How many it takes.
    pub max_clients: u32,
    /// The game's version.
    pub version: u32,
    /// The time that the answer took.
    pub round_trip_ns: u64,
    /// The game's own bytes, which nobody vouches for.
    pub data: *const u8,
    /// Their length.
    pub data_bytes: usize,
    /// Whether the answer has come. Until then all else is zero.
    pub has_answered: u8,
    /// Whether it lets newcomers in.
    pub is_admitting: u8,
    /// Whether it speaks this library's wire protocol.
    pub is_compatible: u8,
}

tagged_structs!(NcRedirection..=ticket_bytes; NcServerStatus..=is_compatible;);

/// Fills a struct of `size` bytes after `NC_REASON_REDIRECTED`. The game connects there itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_redirection(
    service: *mut NcService,
    out: *mut NcRedirection,
    size: usize,
) -> NcStatus {
    with(service, |service| {
        let to = service
            .network
            .redirection()
            .ok_or_else(|| NcStatus::NotFound.because("the client was not redirected"))?;
        let redirection = NcRedirection {
            struct_size: 0,
            has_pinned_key: to.pinned_key.is_some().into(),
            pinned_key: NcKey { bytes: to.pinned_key.map_or([0; 32], PublicKey::to_bytes) },
            address: to.address.as_ptr(),
            address_bytes: to.address.len(),
            ticket: to.ticket.as_ptr(),
            ticket_bytes: to.ticket.len(),
        };
        write_tagged(redirection, out, size)
    })
}

/// Sets the game's own part of a server's status: up to 320 bytes, which anyone can read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_set_status_data(
    service: *mut NcService,
    data: *const u8,
    count: usize,
) -> NcStatus {
    with(service, |service| Ok(service.network.set_status_data(inputs(data, count, "data")?)?))
}

/// Asks one server for its status, without joining.
pub struct NcStatusQuery(Mutex<Query>);
handle!(NcStatusQuery(Query), "query");

pub(crate) struct Query {
    asking: StatusQuery,
    answer: Option<ServerStatus>,
}

/// Makes a query over a client's transport, and uses that up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_query_create(
    transport: *mut NcTransport,
    out: *mut *mut NcStatusQuery,
) -> NcStatus {
    create(out, || {
        Ok(Query { asking: StatusQuery::new(take(transport)?, system_seed()?), answer: None })
    })
}

/// Frees a query, or with null nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_query_destroy(query: *mut NcStatusQuery) -> NcStatus {
    destroy(query)
}

/// Fills a struct of `size` bytes. Call it every frame until the server has answered. After three seconds without, it is `NC_STATUS_NOT_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_query_poll(
    query: *mut NcStatusQuery,
    now_ns: u64,
    out: *mut NcServerStatus,
    size: usize,
) -> NcStatus {
    with(query, |Query { asking, answer }| {
        if answer.is_none() {
            *answer = asking
                .poll(instant(now_ns))
                .transpose()
                .map_err(|reason| NcStatus::NotFound.because(reason))?;
        }
        let describe = |status: &ServerStatus| NcServerStatus {
            struct_size: 0,
            clients: status.clients,
            max_clients: status.max_clients,
            version: status.version,
            round_trip_ns: status.round_trip.as_nanos() as u64,
            data: status.data.as_ptr(),
            data_bytes: status.data.len(),
            has_answered: 1,
            is_admitting: status.is_admitting.into(),
            is_compatible: status.is_compatible.into(),
        };
        write_tagged(
            answer.as_ref().map_or_else(crate::arguments::Tagged::defaults, describe),
            out,
            size,
        )
    })
}
