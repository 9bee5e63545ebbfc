//! The city's payloads and systems.

mod caster;
mod client;
mod client_events;
mod crowd;
mod mirror;
mod payload_ids;
mod payloads;
mod players;
mod rules;
mod server;
mod server_events;
mod shown;
mod sound;

use netcore::city::CityError;

pub use caster::*;
pub use client::*;
pub use client_events::*;
pub use crowd::*;
pub use payload_ids::*;
pub use payloads::*;
pub use players::*;
pub use rules::*;
pub use server::*;
pub use server_events::*;
pub use shown::*;
pub use sound::*;

use crate::NcStatus;
use crate::status::Error;

impl From<CityError> for Error {
    fn from(error: CityError) -> Self {
        use CityError::*;
        let status = match error {
            Replication(cause) => return cause.into(),
            Send(cause) => return cause.into(),
            NoVehicle(_) | NoPedestrian(_) | NoPlayer(_) => NcStatus::NotFound,
            NoLocalPlayer => NcStatus::InvalidState,
            _ => NcStatus::InvalidArgument,
        };
        status.because(error)
    }
}
