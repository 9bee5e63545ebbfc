//! Gives bytes to the naia sockets' frame parser, and to their checks of naia's own packets.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(written) = netcore_naia::parse_for_fuzzing(bytes) {
        assert_eq!(written, bytes);
    }
});
