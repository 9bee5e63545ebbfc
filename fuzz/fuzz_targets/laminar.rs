//! Gives bytes to the code that tells netcore's laminar packets from others.

#![no_main]

const PREFIX: &[u8] = b"\x54\x09\0\0\0\xffnc1";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert_eq!(netcore_laminar::parse_for_fuzzing(bytes).as_deref(), bytes.strip_prefix(PREFIX));
});
