//! The wire formats, the derives and the city's payloads, through the public API.

#[cfg(feature = "city")]
mod batches;
mod bits;
mod derive;
mod described;
mod formats;
mod limits;
mod packed;
#[cfg(feature = "city")]
mod payloads;
mod records;
mod sample;
mod support;
