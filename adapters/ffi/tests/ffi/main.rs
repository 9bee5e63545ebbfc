//! The header, and what only Rust can check. `tests/interop/c.sh` runs the tests written in C.

#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, reason = "it calls the C interface")]

mod etcd;
mod header;
mod host;
mod runtime;
