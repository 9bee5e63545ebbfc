//! Keys and tickets.

use std::time::{Duration, SystemTime};

use netcore::Seed;
use netcore::connection::{ServerKey, Ticket, TicketKey};
use netcore::service::TicketPolicy;

use crate::arguments::{fill, input, inputs, output, tagged, tagged_structs};
use crate::status::{Result, guard};
use crate::{NcStatus, nc_now_ns};

/// A secret key, a public key or a seed.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct NcKey {
    /// Its bytes.
    pub bytes: [u8; 32],
}

impl std::fmt::Debug for NcKey {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("NcKey").finish_non_exhaustive()
    }
}

/// A secret that the game's back end shares with its servers.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcTicketKey {
    /// Tells it from others while keys rotate.
    pub id: u32,
    /// From `nc_key_generate`.
    pub secret: NcKey,
}

/// What the game's back end vouches for.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcTicket {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// The player's account.
    pub account: u64,
    /// The Unix time from which it admits nobody.
    pub expires_at_unix_s: u64,
    /// Anything else that the server should know.
    pub user_data: *const u8,
    /// Its length. Sealed, a ticket may take 16 KiB.
    pub user_data_bytes: usize,
}

/// Which tickets a server takes.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct NcTicketPolicy {
    /// Its `sizeof`.
    pub struct_size: u32,
    /// The keys that a ticket may be sealed with.
    pub keys: *const NcTicketKey,
    /// Their number.
    pub key_count: usize,
    /// The Unix time at which the game's `now_ns` was 0. Leave it 0 if that is `nc_now_ns`.
    pub unix_time_at_origin_ns: u64,
}

tagged_structs! {
    NcTicket..=user_data_bytes;
    NcTicketPolicy..=unix_time_at_origin_ns;
}

/// Makes a secret from the system's random source, for a server or for tickets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_key_generate(secret: *mut NcKey) -> NcStatus {
    guard(|| {
        let bytes = ServerKey::generate(system_seed()?).to_bytes();
        output(secret, "secret")?.write(NcKey { bytes });
        Ok(())
    })
}

/// The half of a server's key that clients pin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_key_public(secret: *const NcKey, out: *mut NcKey) -> NcStatus {
    guard(|| {
        let bytes = ServerKey::from_bytes(input(secret, "secret")?.bytes).public_key().to_bytes();
        output(out, "out")?.write(NcKey { bytes });
        Ok(())
    })
}

/// Makes the bytes that a client carries, and can neither read nor change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nc_ticket_seal(
    ticket: *const NcTicket,
    key: *const NcTicketKey,
    out: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> NcStatus {
    guard(|| {
        let ticket = tagged(ticket)?;
        let sealed = Ticket::new(ticket.account, ticket.expires_at_unix_s)
            .with_user_data(inputs(ticket.user_data, ticket.user_data_bytes, "user_data")?)
            .seal(&ticket_key(input(key, "key")?), system_seed()?);
        fill(sealed.into_iter(), out, capacity, count)
    })
}

pub(crate) fn system_seed() -> Result<Seed> {
    Seed::from_system().map_err(|error| NcStatus::System.because(error))
}

fn ticket_key(key: &NcTicketKey) -> TicketKey {
    TicketKey::new(key.id, key.secret.bytes)
}

pub(crate) unsafe fn ticket_policy(policy: *const NcTicketPolicy) -> Result<Option<TicketPolicy>> {
    if policy.is_null() {
        return Ok(None);
    }
    let policy = tagged(policy)?;
    let keys: Vec<_> =
        inputs(policy.keys, policy.key_count, "keys")?.iter().map(ticket_key).collect();
    let origin = match policy.unix_time_at_origin_ns {
        0 => (SystemTime::UNIX_EPOCH.elapsed().map_err(|error| NcStatus::System.because(error))?)
            .saturating_sub(Duration::from_nanos(nc_now_ns())),
        given => Duration::from_nanos(given),
    };
    Ok(Some(TicketPolicy::new(keys, origin)))
}
