//! UDP sockets for naia, plugged in through its transport traits. `protocol/naia.md` has the format.
//!
//! naia expects a second channel on which a client asks for an identity token. These sockets fetch
//! it over the same UDP port, once a cookie has proved the client's address.

mod client;
mod cookie;
mod door;
mod frame;
mod packet;
mod server;

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use self::client::ClientSocket;
pub use self::packet::parse_for_fuzzing;
pub use self::server::ServerSocket;
use crate::NaiaError;

/// naia reads until a socket has no more, so a flood would otherwise hold the game's frame up.
const MAX_READS_PER_PASS: usize = 4096;

/// Keeps a socket's fatal error. naia would read again for ever if it were told.
#[derive(Clone, Debug, Default)]
pub(crate) struct Failure(Arc<Mutex<Option<io::Error>>>);

impl Failure {
    pub(crate) fn check(&self) -> io::Result<()> {
        lock(&self.0).take().map_or(Ok(()), Err)
    }

    fn catch<T>(&self, result: io::Result<Option<T>>) -> Option<T> {
        result.map_err(|error| *lock(&self.0) = Some(error)).ok().flatten()
    }
}

/// No holder leaves its data half changed, so a panic elsewhere is no reason to give up.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn random<const BYTES: usize>() -> Result<[u8; BYTES], NaiaError> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|error| NaiaError::Entropy(error.to_string()))?;
    Ok(bytes)
}
