//! Whom a server lets in, and how long it keeps a silent client's place.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use clap::{Args, value_parser};
use netcore::connection::{Ticket, TicketKey};
use netcore::service::TicketPolicy;
use netcore::{Seed, ServerConfig};

use crate::Result;

const TICKET_LIFE: Duration = Duration::from_secs(60);

#[derive(Debug, Default, Args)]
pub(crate) struct AdmissionOptions {
    /// Give up on a client that is silent for this long [default: 10000]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(500..=600_000))]
    timeout_ms: Option<u64>,
    /// Keep its place for this long after that, so that it can resume
    #[arg(long, value_name = "S", default_value_t = 0)]
    grace_s: u16,
    /// A file of 32 random bytes that servers share; `redirect` seals tickets with it
    #[arg(long, value_name = "FILE")]
    ticket_key: Option<PathBuf>,
    /// Admit only clients that a server with the same key has sent here
    #[arg(long, requires = "ticket_key")]
    require_ticket: bool,
}

/// Seals tickets, if the server has a key.
pub(crate) struct Tickets(Option<TicketKey>);

impl AdmissionOptions {
    /// Call it as the server's clock starts.
    pub(crate) fn apply_to(&self, config: &mut ServerConfig) -> Result<Tickets> {
        if let Some(timeout_ms) = self.timeout_ms {
            config.connection.timeout = Duration::from_millis(timeout_ms);
        }
        config.grace_period = Duration::from_secs(self.grace_s.into());
        let key = self.ticket_key.as_deref().map(read_key).transpose()?;
        if let Some(key) = key.clone().filter(|_| self.require_ticket) {
            config.tickets = Some(TicketPolicy::new([key], SystemTime::UNIX_EPOCH.elapsed()?));
        }
        Ok(Tickets(key))
    }
}

impl Tickets {
    /// Empty without a key. The demo has no logins, so each is for a new account.
    pub(crate) fn issue(&self) -> Result<Vec<u8>> {
        let Some(key) = &self.0 else { return Ok(Vec::new()) };
        let account = getrandom::u64().map_err(|error| error.to_string())?;
        let expiry = SystemTime::UNIX_EPOCH.elapsed()? + TICKET_LIFE;
        Ok(Ticket::new(account, expiry.as_secs()).seal(key, Seed::from_system()?))
    }
}

fn read_key(path: &Path) -> Result<TicketKey> {
    let (name, mut secret) = (path.display(), Vec::new());
    let read = File::open(path).and_then(|file| file.take(33).read_to_end(&mut secret));
    read.map_err(|error| format!("cannot read {name}: {error}"))?;
    let secret = secret.try_into().map_err(|_| format!("the key in {name} is not 32 bytes"))?;
    Ok(TicketKey::new(1, secret))
}
