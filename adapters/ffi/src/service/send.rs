use std::ffi::c_void;
use std::mem::MaybeUninit;

use netcore::{Channel, ClientId, Recipient};

use super::{NcService, Service, client_or_none, party};
use crate::arguments::{tagged, tagged_structs};
use crate::handle::{answer, with};
use crate::protocol::channel;
use crate::status::{Result, require};
use crate::{NcDelivery, NcStatus};

/// Where a recipient is asked for, stands for every connected client.
pub const NC_ALL_CLIENTS: u64 = 0xffff_ffff_ffff_ffff;

/// Whom a message is for, and how it gets there.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcRoute {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// A client, `NC_SERVER` or `NC_ALL_CLIENTS`.
    pub to: u64,
    /// If not 0, the client that `NC_ALL_CLIENTS` leaves out.
    pub except: u64,
    /// Whether the next two take the place of the message's own.
    pub has_channel: u8,
    /// From 0 to 15.
    pub lane: u8,
    /// How it travels.
    pub delivery: MaybeUninit<NcDelivery>,
}

tagged_structs!(NcRoute..=delivery;);

fn recipient(to: u64, except: Option<ClientId>) -> Recipient {
    match to {
        NC_ALL_CLIENTS => except.map_or(Recipient::AllClients, Recipient::AllClientsExcept),
        one => party(one).into(),
    }
}

impl Service {
    #[inline]
    unsafe fn send(
        &mut self,
        to: Recipient,
        channel: Option<Channel>,
        message: u32,
        value: *const c_void,
        size: usize,
    ) -> Result {
        let definition = self.definitions.message(message)?;
        let outgoing = definition.outgoing(value, size, &mut self.scratch)?;
        Ok(self.network.send_on(channel.unwrap_or(definition.kind.channel), to, &outgoing)?)
    }
}

/// Queues the struct at `value`, of `size` bytes, for a client, `NC_SERVER` or `NC_ALL_CLIENTS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_send(
    service: *mut NcService,
    to: u64,
    message: u32,
    value: *const c_void,
    size: usize,
) -> NcStatus {
    with(service, |service| service.send(recipient(to, None), None, message, value, size))
}

/// As `nc_send`, leaving a client out or on another channel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_send_routed(
    service: *mut NcService,
    route: *const NcRoute,
    message: u32,
    value: *const c_void,
    size: usize,
) -> NcStatus {
    with(service, |service| {
        let NcRoute { to, except, has_channel, lane, delivery, .. } = tagged(route)?;
        require(except == 0 || to == NC_ALL_CLIENTS, "`except` goes with NC_ALL_CLIENTS")?;
        let channel = (has_channel != 0).then(|| channel(delivery, lane)).transpose()?;
        service.send(recipient(to, client_or_none(except)), channel, message, value, size)
    })
}

/// The largest message that reaches a client, `NC_SERVER` or `NC_ALL_CLIENTS` with this delivery.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_max_message_bytes(
    service: *mut NcService,
    to: u64,
    delivery: MaybeUninit<NcDelivery>,
    out: *mut usize,
) -> NcStatus {
    answer(service, out, |service| {
        let limit = service.network.max_message_bytes(channel(delivery, 0)?, recipient(to, None));
        limit.ok_or_else(|| NcStatus::NotFound.because("the recipient is not connected"))
    })
}

/// Whether a client or `NC_SERVER` has the message too, which only an optional one may not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_shares_message(
    service: *mut NcService,
    peer: u64,
    message: u32,
    out: *mut u8,
) -> NcStatus {
    answer(service, out, |service| {
        let kind = &service.definitions.message(message)?.kind;
        let shares = service.network.shares_type(kind, party(peer));
        shares.map(u8::from).ok_or_else(|| super::query::not_connected(peer))
    })
}
