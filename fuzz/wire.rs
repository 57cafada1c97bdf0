//! Holds the request reader to prost on arbitrary bytes.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    game_analyzer::conformance::check(bytes);
    // As one packed field too, since chance rarely hits on a matching length.
    if bytes.len() < 1 << 14 {
        let key_and_length = [10, bytes.len() as u8 | 0x80, (bytes.len() >> 7) as u8];
        game_analyzer::conformance::check(&[&key_and_length, bytes].concat());
    }
});
