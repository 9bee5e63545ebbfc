//! The C interface to netcore: a shared and a static library, and `include/netcore.h`.
//!
//! `docs/c.md` is the guide. The header is generated from this crate, comments included.
//!
//! # Safety
//! Every function has the same contract, which the header's preamble states: a pointer is null or
//! valid for the call, an array has the length given, and a handle has not been destroyed.

// With one contract for the whole crate, a block and a comment at each use would only repeat it.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]

mod arguments;
mod city;
mod handle;
mod hit;
mod keys;
mod log;
mod mesh;
mod packed;
mod prediction;
mod protocol;
mod replication;
mod service;
mod status;
mod transport;

pub use city::*;
pub use hit::*;
pub use keys::*;
pub use log::*;
pub use mesh::*;
pub use packed::*;
pub use prediction::*;
pub use protocol::*;
pub use replication::*;
pub use service::*;
pub use status::*;
pub use transport::*;

/// Rises with each change that breaks a program built against an older header.
pub const NC_ABI_VERSION: u32 = 1;

/// The library's `NC_ABI_VERSION`, to compare with the header's.
#[unsafe(no_mangle)]
pub extern "C" fn nc_abi_version() -> u32 {
    NC_ABI_VERSION
}
