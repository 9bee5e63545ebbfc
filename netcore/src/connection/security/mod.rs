//! Keys, tickets and the sealing of packets. All cryptography is `snow`'s and RustCrypto's.

mod keys;
pub(super) mod noise;
mod protection;
mod seed;
mod ticket;

pub use keys::{ParseKeyError, PublicKey, ServerKey};
pub(crate) use protection::Protection;
pub(super) use protection::{MAX_SEAL_BYTES, SEALED};
pub(crate) use seed::Entropy;
pub use seed::Seed;
pub use ticket::{Ticket, TicketError, TicketKey};
