//! What a service is doing, with whom, and how well.

use std::ffi::c_char;

use netcore::service::{Mode, SendError};
use netcore::transport::Peer;
use netcore::{ClientId, State, Tick};

use super::event::reason_of;
use super::{NcReason, NcService, client_number, nanoseconds, party};
use crate::arguments::{Tagged, fill, tagged_structs, write_tagged};
use crate::handle::with;
use crate::protocol::message_id;
use crate::status::{Error, terminated};
use crate::{NcKey, NcStatus};

/// What a service is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcState {
    /// Nothing runs, and it can be started.
    Stopped,
    /// A client is on its way in.
    Connecting,
    /// A client is in.
    Connected,
    /// A server or a host is running.
    Serving,
    /// It is delivering its last messages and its goodbyes.
    Stopping,
}

/// What a service was started as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcMode {
    /// It is stopped.
    None,
    /// A server alone.
    Server,
    /// A client alone.
    Client,
    /// A server with a client of its own.
    Host,
}

/// A service at one moment. What it does not have is zero.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcServiceInfo {
    /// How much of it was filled.
    pub struct_size: u32,
    /// What it is doing.
    pub state: NcState,
    /// What it was started as.
    pub mode: NcMode,
    /// Why its client is no longer connected, or never got in.
    pub reason: NcReason,
    /// The id of its own client.
    pub client: u64,
    /// When a server's next tick is due, so that it knows how long it may sleep.
    pub next_tick_at_ns: u64,
    /// The server's tick rate. A client learns it, and the tick, when it gets in.
    pub tick_rate_hz: u32,
    /// The server's current tick: its own, or a client's estimate.
    pub tick: u32,
    /// How much of that tick has passed, from 0 up to 1.
    pub tick_fraction: f64,
    /// The newest tick from which its client has received a message.
    pub last_received_tick: u32,
    /// A server's key, for clients to pin.
    pub public_key: NcKey,
    /// Whether a server is open to newcomers.
    pub is_admitting: u8,
    /// Whether its client is suspended, and only a new transport can bring it back. `nc_resume_over` gives one.
    pub needs_transport: u8,
}

/// What a server knows of a client. What it points to lasts until the service's next call.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcClientInfo {
    /// How much of it was filled.
    pub struct_size: u32,
    /// Whether it is the host's own client.
    pub is_local: u8,
    /// Whether it has a ticket.
    pub has_ticket: u8,
    /// Its address as text, ending in a zero.
    pub address: [c_char; 64],
    /// The name of its transport, ending in a zero.
    pub transport: [c_char; 16],
    /// Its number, on a transport that knows clients by numbers.
    pub handle: u64,
    /// Its ticket's account.
    pub account: u64,
    /// When its ticket expires.
    pub expires_at_unix_s: u64,
    /// Its ticket's user data.
    pub user_data: *const u8,
    /// Their length.
    pub user_data_bytes: usize,
    /// Its join data, which nobody vouches for.
    pub join_data: *const u8,
    /// Their length.
    pub join_data_bytes: usize,
}

/// How one connection is doing. Counts run from its start.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcConnectionStats {
    /// How much of it was filled.
    pub struct_size: u32,
    /// The game's feature bits that both sides set.
    pub features: u32,
    /// The smoothed round trip.
    pub round_trip_ms: f64,
    /// The smoothed difference between one round trip and the next.
    pub jitter_ms: f64,
    /// The share of recent outgoing datagrams that were lost, from 0 to 1.
    pub loss: f64,
    /// The rate that congestion control allows now.
    pub allowed_bits_per_second: u64,
    /// How many more bytes of messages the next flush can send without dropping any.
    pub send_budget_bytes: u64,
    /// The largest datagram that the two sides agreed on.
    pub max_datagram_bytes: u64,
    /// The room that unacknowledged reliable messages take in their queue.
    pub reliable_queued_bytes: u64,
    /// The size of that queue.
    pub reliable_limit_bytes: u64,
    /// Datagrams sent.
    pub sent: NcTraffic,
    /// Datagrams received.
    pub received: NcTraffic,
    /// Outgoing datagrams that were lost.
    pub lost_datagrams: u64,
    /// Bytes of reliable messages that were sent again.
    pub resent_bytes: u64,
    /// Unreliable messages that were never sent, for lack of budget or room.
    pub dropped_messages: u64,
    /// Incoming messages that were unknown, malformed or not the peer's to send.
    pub invalid_messages: u64,
    /// Incoming datagrams that the rate limit ignored.
    pub rate_limited_datagrams: u64,
    /// Whether the core encrypts it. If not, its transport may.
    pub is_encrypted: u8,
    /// Whether the peer says that it is loading.
    pub is_loading: u8,
}

/// A number of datagrams or messages, and their size in all.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcTraffic {
    /// How many there were.
    pub count: u64,
    /// Their bytes, with this library's headers.
    pub bytes: u64,
}

/// What one connection has carried of one type of message.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcMessageTraffic {
    /// The type's id.
    pub message: u32,
    /// Its name, ending in a zero.
    pub name: [c_char; 44],
    /// What was queued for sending.
    pub sent: NcTraffic,
    /// What arrived.
    pub received: NcTraffic,
}

tagged_structs! {
    NcServiceInfo..=needs_transport;
    NcClientInfo..=join_data_bytes;
    NcConnectionStats..=is_loading;
}

fn traffic(core: netcore::connection::Traffic) -> NcTraffic {
    NcTraffic { count: core.count, bytes: core.bytes }
}

pub(super) fn not_connected(peer: u64) -> Error {
    SendError::NotConnected(party(peer)).into()
}

/// Fills a struct of `size` bytes with what the service is doing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_service_info(
    service: *mut NcService,
    out: *mut NcServiceInfo,
    size: usize,
) -> NcStatus {
    with(service, |service| {
        let network = &service.network;
        let info = NcServiceInfo {
            struct_size: 0,
            state: match network.state() {
                State::Connecting => NcState::Connecting,
                State::Connected => NcState::Connected,
                State::Serving => NcState::Serving,
                State::Stopping => NcState::Stopping,
                _ => NcState::Stopped,
            },
            mode: match network.mode() {
                Some(Mode::Server) => NcMode::Server,
                Some(Mode::Client) => NcMode::Client,
                Some(Mode::Host) => NcMode::Host,
                _ => NcMode::None,
            },
            reason: network.disconnect_reason().map_or(NcReason::None, |cause| reason_of(cause).0),
            client: client_number(network.client_id()),
            next_tick_at_ns: network.next_tick_at().map_or(0, nanoseconds),
            tick_rate_hz: network.tick_rate().map_or(0, |rate| rate.hertz()),
            tick: network.tick().map_or(0, Tick::get),
            tick_fraction: network.server_time().map_or(0.0, |time| time.fraction()),
            last_received_tick: network.last_received_tick().map_or(0, Tick::get),
            is_admitting: network.is_admitting().into(),
            needs_transport: network.needs_transport().into(),
            public_key: NcKey { bytes: network.public_key().map_or([0; 32], |key| key.to_bytes()) },
        };
        write_tagged(info, out, size)
    })
}

/// Lists a server's connected clients, oldest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_clients(
    service: *mut NcService,
    out: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with(service, |service| {
        fill(service.network.clients().map(ClientId::get), out, capacity, count)
    })
}

/// Fills a struct of `size` bytes, from a client's first event until its last has been polled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_client_info(
    service: *mut NcService,
    client: u64,
    out: *mut NcClientInfo,
    size: usize,
) -> NcStatus {
    with(service, |service| {
        let core = service
            .network
            .client_info(ClientId::new(client))
            .ok_or_else(|| not_connected(client))?;
        let mut info = NcClientInfo {
            is_local: core.is_local.into(),
            address: terminated(&core.peer.to_string()),
            transport: terminated(core.transport),
            handle: if let Peer::Handle(handle) = core.peer { handle } else { 0 },
            join_data: core.join_data.as_ptr(),
            join_data_bytes: core.join_data.len(),
            ..NcClientInfo::defaults()
        };
        if let Some(ticket) = &core.ticket {
            (info.has_ticket, info.account) = (1, ticket.account);
            info.expires_at_unix_s = ticket.expires_at_unix_s;
            (info.user_data, info.user_data_bytes) =
                (ticket.user_data.as_ptr(), ticket.user_data.len());
        }
        write_tagged(info, out, size)
    })
}

/// Fills a struct of `size` bytes for the connection to a client or `NC_SERVER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_connection_stats(
    service: *mut NcService,
    peer: u64,
    out: *mut NcConnectionStats,
    size: usize,
) -> NcStatus {
    with(service, |service| {
        let (network, party) = (&service.network, party(peer));
        let core = network.stats(party).ok_or_else(|| not_connected(peer))?;
        let stats = NcConnectionStats {
            struct_size: 0,
            features: network.features(party).unwrap_or(0),
            round_trip_ms: core.round_trip.as_secs_f64() * 1e3,
            jitter_ms: core.jitter.as_secs_f64() * 1e3,
            loss: core.loss,
            allowed_bits_per_second: core.allowed_bits_per_second,
            send_budget_bytes: network.send_budget_bytes(party).unwrap_or(0) as u64,
            max_datagram_bytes: core.max_datagram_bytes as u64,
            reliable_queued_bytes: core.reliable_queued_bytes as u64,
            reliable_limit_bytes: core.reliable_limit_bytes as u64,
            sent: traffic(core.sent),
            received: traffic(core.received),
            lost_datagrams: core.lost_datagrams,
            resent_bytes: core.resent_bytes,
            dropped_messages: core.dropped_messages,
            invalid_messages: core.invalid_messages,
            rate_limited_datagrams: core.rate_limited_datagrams,
            is_encrypted: core.encrypted.into(),
            is_loading: (network.is_loading(party) == Some(true)).into(),
        };
        write_tagged(stats, out, size)
    })
}

/// Lists what the connection to a client or `NC_SERVER` has carried of each type of message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_message_traffic(
    service: *mut NcService,
    peer: u64,
    out: *mut NcMessageTraffic,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    with(service, |service| {
        service.network.stats(party(peer)).ok_or_else(|| not_connected(peer))?;
        let types = service.network.message_traffic(party(peer)).map(|core| NcMessageTraffic {
            message: message_id(core.id),
            name: terminated(core.name),
            sent: traffic(core.sent),
            received: traffic(core.received),
        });
        fill(types, out, capacity, count)
    })
}
