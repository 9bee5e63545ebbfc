use std::mem::MaybeUninit;
use std::ptr::null;

use netcore::connection::{ConnectionConfig, Encryption, PublicKey, ServerKey};
use netcore::service::{Admission, RateLimit, SecondLogin};
use netcore::time::TickRate;
use netcore::{ClientConfig, Seed, ServerConfig, Tick};

use super::Service;
use crate::arguments::{
    choose, config, input, inputs, milliseconds, tagged_structs, to_milliseconds, write_defaults,
};
use crate::keys::{system_seed, ticket_policy};
use crate::status::{Result, invalid};
use crate::{NcKey, NcStatus, NcTicketPolicy};

/// What holds for every connection of a service. Start from `nc_service_config_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcServiceConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// The game's feature bits. A connection has those that both sides set.
    pub features: u32,
    /// The source of all its secrets, so that a test can replay. Default: null, for the system's.
    pub seed: *const NcKey,
    /// The largest datagram to send, if the transport takes it. Default: 1,200.
    pub max_datagram_bytes: u32,
    /// The largest reliable message. Default: 1 MiB.
    pub max_message_bytes: u32,
    /// The most reliable data that may await acknowledgement. Default: 4 MiB.
    pub reliable_queue_bytes: u32,
    /// The most unreliable data that may await one flush. Default: 1 MiB.
    pub unreliable_queue_bytes: u32,
    /// How long joining may take. Default: 10 s.
    pub connect_timeout_ms: u32,
    /// How long the peer may be silent. Default: 10 s.
    pub timeout_ms: u32,
    /// The same, while either side says that it is loading. Default: 120 s.
    pub loading_timeout_ms: u32,
    /// Whether a client sends in the clear, and a server allows that. Default: no.
    pub is_unencrypted: u8,
    /// The sending rate before anything is known of the link. Default: 1 Mbit/s.
    pub initial_bits_per_second: u64,
    /// The sending rate that congestion control never exceeds. Default: 100 Mbit/s.
    pub max_bits_per_second: u64,
}

/// What a second login of one account does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum NcSecondLogin {
    /// The earlier connection ends.
    Replace,
    /// The new one is rejected.
    Reject,
    /// Both play.
    Allow,
}

const SECOND_LOGINS: [(NcSecondLogin, SecondLogin); 3] = [
    (NcSecondLogin::Replace, SecondLogin::Replace),
    (NcSecondLogin::Reject, SecondLogin::Reject),
    (NcSecondLogin::Allow, SecondLogin::Allow),
];

/// How a server runs. Start from `nc_server_config_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcServerConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// From 1 to 1,000. Default: 20.
    pub tick_rate_hz: u32,
    /// The tick to start at.
    pub first_tick: u32,
    /// How many clients may be connected or await the game's decision. Default: 64.
    pub max_clients: u32,
    /// How many more connections may be joining or leaving. Default: 256.
    pub max_pending: u32,
    /// How many key exchanges one `nc_receive` may do. Default: 16.
    pub handshakes_per_receive: u32,
    /// What each client may send. With both rates 0 there is no limit. Default: 512 KiB.
    pub client_bytes_per_second: u32,
    /// The same in messages. Default: 10,000.
    pub client_messages_per_second: u32,
    /// The secret whose public half clients can pin. Default: null, for a new one at each start.
    pub key: *const NcKey,
    /// If not null, a client needs a ticket.
    pub tickets: *const NcTicketPolicy,
    /// What happens when a ticket's account is already playing.
    pub second_login: MaybeUninit<NcSecondLogin>,
    /// Whether each client waits for `nc_accept` or `nc_reject`. Default: no.
    pub admits_manually: u8,
    /// How long a client that has timed out or lost its transport may still resume. Default: 0.
    pub grace_period_ms: u32,
    /// How many connections may be joining or leaving from one address. Default: 32.
    pub max_pending_per_address: u32,
    /// How many status queries are answered in a second. Default: 1,000.
    pub status_answers_per_second: u32,
}

/// How a client connects. Start from `nc_client_config_default`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcClientConfig {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// If not null, only the server with this public key is told anything.
    pub pinned_key: *const NcKey,
    /// A sealed ticket from the game's back end.
    pub ticket: *const u8,
    /// Its length, up to 16 KiB.
    pub ticket_bytes: usize,
    /// What the server's game reads before it admits the client, such as a name.
    pub join_data: *const u8,
    /// Its length, up to 16 KiB.
    pub join_data_bytes: usize,
}

tagged_structs! {
    NcServiceConfig..=max_bits_per_second = {
        let core = ConnectionConfig::default();
        Self {
            struct_size: 0,
            features: 0,
            seed: null(),
            max_datagram_bytes: core.max_datagram_bytes as u32,
            max_message_bytes: core.max_message_bytes as u32,
            reliable_queue_bytes: core.reliable_queue_bytes as u32,
            unreliable_queue_bytes: core.unreliable_queue_bytes as u32,
            connect_timeout_ms: to_milliseconds(core.connect_timeout),
            timeout_ms: to_milliseconds(core.timeout),
            loading_timeout_ms: to_milliseconds(core.loading_timeout),
            is_unencrypted: 0,
            initial_bits_per_second: core.initial_bits_per_second,
            max_bits_per_second: core.max_bits_per_second,
        }
    };
    NcServerConfig..=status_answers_per_second = {
        let core = ServerConfig::default();
        let limit = core.rate_limit.unwrap_or(RateLimit::new(0, 0));
        Self {
            struct_size: 0,
            tick_rate_hz: core.tick_rate.hertz(),
            first_tick: core.first_tick.get(),
            max_clients: core.max_clients as u32,
            max_pending: core.max_pending as u32,
            handshakes_per_receive: core.handshakes_per_receive as u32,
            client_bytes_per_second: limit.bytes_per_second,
            client_messages_per_second: limit.messages_per_second,
            key: null(),
            tickets: null(),
            second_login: MaybeUninit::new(NcSecondLogin::Replace),
            admits_manually: 0,
            grace_period_ms: to_milliseconds(core.grace_period),
            max_pending_per_address: core.max_pending_per_address as u32,
            status_answers_per_second: core.status_answers_per_second,
        }
    };
    NcClientConfig..=join_data_bytes;
}

unsafe fn key_or_none(key: *const NcKey) -> Result<Option<[u8; 32]>> {
    (!key.is_null()).then(|| Ok(input(key, "key")?.bytes)).transpose()
}

impl NcServiceConfig {
    pub(super) unsafe fn seed(&self) -> Result<Seed> {
        key_or_none(self.seed)?.map_or_else(system_seed, |bytes| Ok(Seed::from_bytes(bytes)))
    }

    pub(super) fn connection(&self) -> ConnectionConfig {
        let mut core = ConnectionConfig::default();
        core.max_datagram_bytes = self.max_datagram_bytes as usize;
        core.max_message_bytes = self.max_message_bytes as usize;
        core.reliable_queue_bytes = self.reliable_queue_bytes as usize;
        core.unreliable_queue_bytes = self.unreliable_queue_bytes as usize;
        core.connect_timeout = milliseconds(self.connect_timeout_ms);
        core.timeout = milliseconds(self.timeout_ms);
        core.loading_timeout = milliseconds(self.loading_timeout_ms);
        core.initial_bits_per_second = self.initial_bits_per_second;
        core.max_bits_per_second = self.max_bits_per_second;
        if self.is_unencrypted != 0 {
            core.encryption = Encryption::Off;
        }
        core
    }
}

impl Service {
    pub(super) unsafe fn server_config(
        &self,
        given: *const NcServerConfig,
    ) -> Result<ServerConfig> {
        let (given, mut core) = (config(given)?, ServerConfig::default());
        (core.connection, core.features) = (self.connection.clone(), self.features);
        core.tick_rate = TickRate::new(given.tick_rate_hz)
            .ok_or_else(|| invalid("tick_rate_hz must be from 1 to 1000"))?;
        core.first_tick = Tick::new(given.first_tick);
        core.max_clients = given.max_clients as usize;
        core.grace_period = milliseconds(given.grace_period_ms);
        core.max_pending_per_address = given.max_pending_per_address as usize;
        core.status_answers_per_second = given.status_answers_per_second;
        core.max_pending = given.max_pending as usize;
        core.handshakes_per_receive = given.handshakes_per_receive as usize;
        core.rate_limit = match (given.client_bytes_per_second, given.client_messages_per_second) {
            (0, 0) => None,
            (bytes, messages) => Some(RateLimit::new(bytes, messages)),
        };
        core.key = key_or_none(given.key)?.map(ServerKey::from_bytes);
        core.tickets = ticket_policy(given.tickets)?;
        core.second_login = choose(given.second_login, "second_login", &SECOND_LOGINS)?;
        if given.admits_manually != 0 {
            core.admission = Admission::Manual;
        }
        Ok(core)
    }

    pub(super) unsafe fn client_config(
        &self,
        given: *const NcClientConfig,
    ) -> Result<ClientConfig> {
        let (given, mut core) = (config(given)?, ClientConfig::default());
        (core.connection, core.features) = (self.connection.clone(), self.features);
        core.pinned_key = key_or_none(given.pinned_key)?.map(PublicKey::from_bytes);
        core.ticket = inputs(given.ticket, given.ticket_bytes, "ticket")?.to_vec();
        core.join_data = inputs(given.join_data, given.join_data_bytes, "join_data")?.to_vec();
        Ok(core)
    }
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_service_config_default(
    out: *mut NcServiceConfig,
    size: usize,
) -> NcStatus {
    write_defaults(out, size)
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_server_config_default(
    out: *mut NcServerConfig,
    size: usize,
) -> NcStatus {
    write_defaults(out, size)
}

/// Fills a struct of `size` bytes with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_client_config_default(
    out: *mut NcClientConfig,
    size: usize,
) -> NcStatus {
    write_defaults(out, size)
}
