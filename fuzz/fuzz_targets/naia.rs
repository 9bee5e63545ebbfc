//! Gives bytes to the naia sockets' frame parser, and to their checks of naia's own packets.
//!
//! It takes those files by path, so that naia's server and client are not built for it.

#![no_main]
#![allow(dead_code, reason = "the rest of the adapter uses it")]

#[path = "../../adapters/naia/src/socket/frame.rs"]
mod frame;
#[path = "../../adapters/naia/src/socket/packet.rs"]
mod packet;
#[path = "../../adapters/naia/src/plugin.rs"]
mod plugin;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(written) = packet::parse_for_fuzzing(bytes) {
        assert_eq!(written, bytes);
    }
});
